/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the memory: a thread on each CPU, and the buffer that each goes over. */
#ifndef PSTAT_PEAK_WORKERS_H
#define PSTAT_PEAK_WORKERS_H

#include "peak/peak.h"

#define NO_NODE		(-1)

/* The kernel's masks of nodes, at the largest that it can be built with. */
#define NODE_MASK_BITS	1024
#define LONG_BITS	64
#define NODE_MASK_LONGS	(NODE_MASK_BITS / LONG_BITS)

/* A thread looks at the clock after this much. At 256 KiB, that costs a tenth of the rate. */
#define STRIDE_MIB	4

struct worker {
	int cpu;
	int node;		/* NO_NODE if the CPU's node has no memory that we may use */
};

struct workers {
	struct worker *list;
	int nr;
	bool numa;		/* more than one node has memory */
	u64 mib;		/* of each worker's buffer, a multiple of STRIDE_MIB */
	u64 cache_mib;		/* of all the workers' caches; 0 if unknown */
	struct reason partial;	/* why this is not the whole machine; empty if it is */
};

/* Notes what is left out. Returns 0, or -1 after printing an error. Free ->list either way. */
int workers_init(struct workers *workers);
int workers_on_node(const struct workers *workers, int node);

/*
 * Takes about ten seconds. @progress, unless it is NULL, is called before each step, and at the
 * end with no @step. Notes what may have lowered the rates. Returns 0, or -1 after printing
 * an error.
 */
int measure_memory(const struct workers *workers, struct calibration *calibration,
		   void (*progress)(int percent, const char *step));

#define EXERCISE_PASSES	4

/* One thread that moves a known number of bytes to and from DRAM. */
struct exercise {
	char *buffer;
	u64 mib;		/* of the buffer */
	u64 cache_mib;		/* of the last-level cache; 0 if unknown */
};

/* Pins the caller to its CPU. @mib 0 chooses a size. Returns 0, or -1 with @why. */
int exercise_init(struct exercise *exercise, u64 mib, struct reason *why);
void exercise_free(struct exercise *exercise);

/* Each goes over the buffer EXERCISE_PASSES times. */
void exercise_read(const struct exercise *exercise);
void exercise_write(const struct exercise *exercise);

#endif
