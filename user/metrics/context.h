/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by binding and computing: the events that may meet in one metric. */
#ifndef PSTAT_METRICS_CONTEXT_H
#define PSTAT_METRICS_CONTEXT_H

#include "metrics/topdown.h"

/* One core PMU with one set of modifiers. */
struct metric_context {
	const char *pmu;
	unsigned int exclude;
	int event[NR_QUANTITIES];	/* -1 if not counted */
	int binding[NR_METRICS];	/* -1 if not bound */
	const struct level1 *level1;
	const struct level2 *level2;
};

struct memory_event {
	int event;
	bool reads;
	bool half;		/* the run lacks one of the channels' two schedulers */
	double to_mib;		/* from a count */
};

#endif
