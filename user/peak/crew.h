/* SPDX-License-Identifier: GPL-2.0 */
/* Who takes part in a calibration: a thread on each CPU, and the memory that each goes over. */
#ifndef PSTAT_PEAK_CREW_H
#define PSTAT_PEAK_CREW_H

#include "core/peak.h"

#define NO_NODE		(-1)

/* The kernel's masks of nodes, at the largest that it can be built with. */
#define NODE_MASK_BITS	1024
#define LONG_BITS	64
#define NODE_MASK_LONGS	(NODE_MASK_BITS / LONG_BITS)

/* A thread looks at the clock after this much. At 256 KiB, that costs a tenth of the rate. */
#define STRIDE_MIB	4

struct member {
	int cpu;
	int node;		/* NO_NODE if the CPU's node has no memory that we may use */
};

struct crew {
	struct member *members;
	int nr;
	bool numa;		/* more than one node has memory */
	u64 mib;		/* of each member's buffer, a multiple of STRIDE_MIB */
	u64 cache_mib;		/* of all the members' caches; 0 if unknown */
	struct reason partial;	/* why this is not the whole machine; empty if it is */
};

/* Notes what is left out. Returns 0, or -1 after printing an error. Free @crew either way. */
int crew_gather(struct crew *crew);
void crew_free(struct crew *crew);

/* The members on @node. */
int crew_count(const struct crew *crew, int node);

#endif
