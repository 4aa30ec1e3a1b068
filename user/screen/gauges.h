/* SPDX-License-Identifier: GPL-2.0 */
/* The two lines on top of the screen, for the whole machine. */
#ifndef PSTAT_SCREEN_GAUGES_H
#define PSTAT_SCREEN_GAUGES_H

#include "aggr/sink.h"

#define GAUGE_LINES	2
#define HISTORY		256	/* intervals */
#define NR_SHARES	4

struct gauges {
	struct metric_value bandwidth, of_peak, package_watts, dram_watts, ipc, shares[NR_SHARES];
	const char *pmu;	/* of the shares; empty unless the cores are of several kinds */
	double peak;		/* MiB/s, or 0 */
	int nr_cpus;
	double bandwidths[HISTORY], loads[HISTORY];	/* the last is the newest */
	int nr;
};

void gauges_take(struct gauges *gauges, const struct view *view, const struct result *result);
void gauges_draw(const struct gauges *gauges);

#endif
