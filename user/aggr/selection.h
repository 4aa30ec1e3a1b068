/* SPDX-License-Identifier: GPL-2.0 */
/* What is wanted of a run. */
#ifndef PSTAT_AGGR_SELECTION_H
#define PSTAT_AGGR_SELECTION_H

#include "aggr/roster.h"

/* All zero: the whole of every run, for the whole machine, as a summary only. */
struct selection {
	enum aggr aggr;
	struct metric_choice metrics;
	struct order order;
	u64 merge;		/* snapshots to an interval; 0: no intervals */
	u64 count;		/* intervals per run; 0: all */
	u64 from, to;		/* --time, ns; @to 0: the end */
	const char *phase;	/* only what was counted in this one; or NULL */
};

static inline bool selection_is_one_total(const struct selection *selection)
{
	return !selection->merge && !selection->from && !selection->to;
}

#endif
