/* SPDX-License-Identifier: GPL-2.0 */
/* The two lines on top of the screen, for the whole machine. */
#ifndef PSTAT_SCREEN_GAUGES_H
#define PSTAT_SCREEN_GAUGES_H

#include "pipeline/sink.h"

#define GAUGE_LINES	2
#define HISTORY		256	/* intervals */
#define NR_SHARES	4

struct gauges {
	struct figure bandwidth, ipc, shares[NR_SHARES];
	const char *pmu;	/* of the shares; empty unless the cores are of several kinds */
	int nr_cpus;
	double bandwidths[HISTORY], loads[HISTORY];	/* the last is the newest */
	int nr;
};

void gauges_take(struct gauges *gauges, const struct view *view, const struct result *result);
void gauges_draw(const struct gauges *gauges);

#endif
