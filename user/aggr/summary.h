/* SPDX-License-Identifier: GPL-2.0 */
/* The mean and the noise over a workload's runs. */
#ifndef PSTAT_AGGR_SUMMARY_H
#define PSTAT_AGGR_SUMMARY_H

#include "util/spread.h"
#include "aggr/result.h"

/* Over the runs. A run that does not know a metric is left out of that one. */
struct spreads {
	struct spread elapsed;			/* seconds */
	struct spread *values;			/* of the counts; as interval.values */
	struct spread *mvals;			/* as result.mvals */
};

struct summary {
	const struct view *view;
	int nr_runs;
	struct interval sum;
	struct outcome outcome;
	u64 *durations;			/* per run */
	struct metric_value *mvals;
	struct spreads spreads;
};

void summary_init(struct summary *summary, const struct view *view);
void summary_free(struct summary *summary);
void summary_add(struct summary *summary, const struct interval *total,
		 const struct outcome *outcome);
/* Once, after at least one run. @result points into @summary. */
void summary_finish(struct summary *summary, struct result *result);

/* Every scope's metrics for @interval, as metrics_compute() gives them. */
void view_compute(const struct view *view, const struct interval *interval, bool for_rows,
		  struct metric_value *mvals);

#endif
