/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the most that this machine's memory can move. */
#ifndef PSTAT_PEAK_PEAK_H
#define PSTAT_PEAK_PEAK_H

#include "core/peak.h"

enum direction {
	DIRECTION_READ,
	DIRECTION_WRITE,
	NR_DIRECTIONS,
};

/* As keys, in what is printed and in the cache. */
#define DIRECTION_KEY(direction) \
	((direction) == DIRECTION_READ ? "read_mib_per_s" : "write_mib_per_s")

struct throughput {
	int nr_cpus;		/* 0 if it was not measured */
	double mib_per_s[NR_DIRECTIONS];
};

struct calibration {
	struct throughput whole;
	struct throughput of_node[MAX_NODES];
	bool disturbed;		/* other work ran beside it, so the rates may be low */
};

/*
 * This machine's cached calibration, or else what its DIMMs could move. Returns 0, or -1
 * with the cause and the fix in @why. It prints nothing.
 */
int peak_find(struct peak *peak, struct reason *why);

/* Returns the file's path, to be freed, or NULL after printing an error. */
char *peak_cache_save(const struct calibration *calibration);
/* Returns 0, or -1 with only the cause in @why. */
int peak_cache_load(struct calibration *calibration, struct reason *why);

/*
 * What the DIMMs' channels could move if they never paused.
 * Both return MiB/s, or 0 where that is in any doubt. @why then has a clause about the machine,
 * such as "its DIMMs do not say which channel they are on".
 */
double dimms_peak(struct reason *why);
/* @memory_mib is what the kernel found, or 0 if the firmware may be a hypervisor's. */
double dimms_peak_of(const void *table, size_t len, u64 memory_mib, struct reason *why);

#endif
