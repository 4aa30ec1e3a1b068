/* SPDX-License-Identifier: GPL-2.0 */
/* When an experiment has had runs enough. */
#ifndef PSTAT_DIFF_STOPPING_H
#define PSTAT_DIFF_STOPPING_H

#include "diff/compare.h"

/*
 * Each look at the runs so far is a chance of a false alarm. So the result gets half of the usual
 * chance, and the looks share the other half. From 10 runs to MAX_RUNS there are at most 32 of them.
 */
#define RESULTS_PART	0.5
#define LOOKS_PART	(1.0 / 32)	/* of the result's, for each */

/* The runs of each command at the look after that at @runs. They are even, so that a drift cancels. */
static inline int stopping_next_look(int runs)
{
	return runs + 2 * ((runs + 5) / 6);
}

/* Whether further runs would change nothing that is to be said of the data sets of @diff. */
bool stopping_is_due(const struct diff *diff);

#endif
