/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs whose topdown needs events that the kernel does not list in sysfs. */
#ifndef PSTAT_CATALOG_FAMILIES_H
#define PSTAT_CATALOG_FAMILIES_H

#include "core/plan.h"

struct raw_event {
	const char *name;	/* the vendor's; recordings store it */
	u64 config;
};

/* Each of its tables ends with an empty row. */
struct family {
	const char *name;
	const char *vendor;
	int cpu_family;
	struct {
		int first, last;
	} models[6];			/* up to an empty range */
	const struct raw_event *events;
	const struct metric *level1;
	const struct metric *level2;	/* or NULL */
};

/* Up to an empty row. */
extern const struct family families[];
/* The same for CPUs with no_perf_metrics, whose topdown takes general counters. */
extern const struct family guest_families[];
/* Those of their events that a real load may never cause. Up to NULL. */
extern const char * const rare_events[];
/* What the names of that register's events, and of its slots, mean in formulas on those. */
extern const struct metric perf_metrics_equivalents[];

/*
 * Level 1 for a file that does not name its CPU, and so not the slots of a cycle. Each slot
 * is counted by just one event, so the sum of them all tells.
 */
struct modelless_topdown {
	const char *name;
	const char *events[6];	/* that the vendor's own formulas name, up to NULL */
	const char *rest;	/* the event that counts the remaining slots */
	const struct metric *level1;
};

/* Up to an empty row. */
extern const struct modelless_topdown modelless_topdown[];

#endif
