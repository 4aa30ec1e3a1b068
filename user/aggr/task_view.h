/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sorted view of one kind of task. It has a scope for each of the first tasks, one for the
 * others if there are any, and in a run of all tasks a last one for what is unattributed.
 */
#ifndef PSTAT_AGGR_TASK_VIEW_H
#define PSTAT_AGGR_TASK_VIEW_H

#include "aggr/hist.h"
#include "aggr/result.h"

struct task_view {
	struct view view;	/* its scopes are those of the last sorting */
	struct order order;	/* @sort is the id of a binding that is shown; a sink may change it */
	/* private */
	struct result result;
	struct interval interval;
	struct metric_value *mvals;
	unsigned int *cpus, *parts;
	int room;		/* for scopes */
	bool noted_loss, noted_mixing;
};

/* Fails as metrics_init() does. @tasks must not move, and task_view_free() is due either way. */
int task_view_init(struct task_view *tasks, const struct plan *plan, const struct order *order,
		   const struct metric_choice *choice);
void task_view_free(struct task_view *tasks);

/* As hist_add(), in bounded memory. */
void task_view_add(struct task_view *tasks, struct hist *hist, const struct targets *targets,
		   const struct snapshot *gain);
/* As hist_close(), for a period in which the whole machine had this @result. */
void task_view_close(struct task_view *tasks, struct hist *hist, const struct result *result);

/*
 * The first @limit tasks of a @hist that is closed. If it is of totals, @totals has those of the
 * machine, and is otherwise NULL. The result holds until the view is used again.
 */
const struct result *task_view_sort(struct task_view *tasks, struct hist *hist,
				    const struct result *totals, int limit);

/* A scope's metric with this @id, for the kind of core that it ran on most; NULL if none is shown. */
const struct metric_value *task_view_mval(const struct task_view *tasks, int scope, const char *id);

#endif
