/* SPDX-License-Identifier: GPL-2.0 */
/* Planning how events take turns on the counters, where there are too many for them. */
#ifndef PSTAT_PMU_TURNS_H
#define PSTAT_PMU_TURNS_H

#include "metrics/metrics.h"

/* Have each of the cores' events that is already counted under another name share that counter. */
void plan_twins(struct plan *plan);

struct turn_rules {
	bool in_runs;	/* each turn is a whole run of the workload */
	int withheld;	/* counters that a PMU has proved to lack */
};

/*
 * Give each event that needs a general counter its turn, and make a group of each turn. Pin those
 * that have fixed counters. A PMU whose events all fit is left alone. Returns 0, or -1 after
 * printing an error.
 */
int plan_turns(struct plan *plan, const struct metric_choice *choice, struct turn_rules rules);

#endif
