/* SPDX-License-Identifier: GPL-2.0 */
/* The gains of whole runs or of one phase, added up by scope in each view, and by task. */
#ifndef PSTAT_AGGR_TOTALS_H
#define PSTAT_AGGR_TOTALS_H

#include "core/delta.h"
#include "aggr/audit.h"
#include "aggr/summary.h"
#include "aggr/task_view.h"

enum { VIEW_SHOWN, VIEW_SOCKETS, NR_VIEWS };

struct scope_totals {
	struct audit audit;
	struct interval step;	/* from the last deadline but one to the last */
	struct interval run;	/* so far */
	struct summary summary;	/* of the runs that have ended */
};

struct totals {
	const struct view *views;
	int nr_views;
	struct scope_totals of[NR_VIEWS];
	struct hist tasks[NR_TASK_KINDS];	/* with --by: only that kind is kept */
	struct samples samples;	/* of all runs */
	struct counts pending;	/* what was added since the last deadline */
	bool has_pending;
	bool counted;		/* it has a step in this run */
	/* private */
	bool is_one_total;
	struct counts so_far;
};

void totals_init(struct totals *totals, const struct view *views, int nr_views,
		 const struct selection *selection);
void totals_free(struct totals *totals);

/* A deadline has come, at @time. Make the steps of a raw @gain or, with NULL, of what is pending. */
void totals_step(struct totals *totals, const struct targets *targets, struct snapshot *gain, u64 time);
/* Add the steps to the run. */
void totals_keep_step(struct totals *totals);
/* Add the run to the summary if it was counted, and start the next. */
void totals_end_run(struct totals *totals, const struct outcome *outcome, struct sink *sinks);
/* Once, after the last run. Returns the first of the @results, or NULL if none was counted. */
struct result *totals_finish(struct totals *totals, struct result results[NR_VIEWS]);

#endif
