// SPDX-License-Identifier: GPL-2.0
/* A phase is measured at each deadline just as a whole run is, so its totals are those of --phase. */
#include "aggr/totals.h"

void totals_init(struct totals *totals, const struct view *views, int nr_views,
		 const struct selection *selection)
{
	*totals = (struct totals){
		.views = views,
		.nr_views = nr_views,
		.samples = NO_SAMPLES,
		.is_one_total = !selection->merge && !selection->from && !selection->to,
	};
	for (int i = 0; i < nr_views; i++) {
		audit_init(&totals->of[i].audit, views->plan, &views[i].scopes);
		scopes_init_interval(&views[i].scopes, views->plan, &totals->of[i].step);
		scopes_init_interval(&views[i].scopes, views->plan, &totals->of[i].run);
		summary_init(&totals->of[i].summary, &views[i]);
	}
	if (views->by)
		hist_init(&totals->tasks[views->by], views->plan, views->by);
}

void totals_free(struct totals *totals)
{
	for (int i = 0; i < NR_VIEWS; i++) {
		audit_free(&totals->of[i].audit);
		interval_free(&totals->of[i].step);
		interval_free(&totals->of[i].run);
		summary_free(&totals->of[i].summary);
	}
	for (int kind = 0; kind < NR_TASK_KINDS; kind++)
		hist_free(&totals->tasks[kind]);
	samples_free(&totals->samples);
	counts_free(&totals->pending);
	counts_free(&totals->so_far);
	*totals = (struct totals){};
}

void totals_step(struct totals *totals, const struct targets *targets, struct snapshot *gain, u64 time)
{
	const struct plan *plan = totals->views->plan;

	if (!gain) {
		counts_follow(&totals->pending, targets);
		gain = &totals->pending.snapshot;
	}
	if (totals->is_one_total)
		counts_follow(&totals->so_far, targets);
	if (!plan->prescaled)
		scale_gain(plan, gain, targets->nr_readings, totals->is_one_total ? &totals->so_far : NULL);
	for (int i = 0; i < totals->nr_views; i++) {
		scopes_add_up(&totals->views[i].scopes, plan, gain, &totals->of[i].step);
		totals->of[i].step.time = time;
		audit_interval(&totals->of[i].audit, &totals->of[i].step);
	}
	if (totals->has_pending)
		counts_clear(&totals->pending);
	totals->has_pending = false;
}

void totals_keep_step(struct totals *totals)
{
	for (int i = 0; i < totals->nr_views; i++)
		interval_add(&totals->of[i].run, &totals->of[i].step);
	totals->counted = true;
}

void totals_end_run(struct totals *totals, const struct outcome *outcome, struct sink *sinks)
{
	const struct view *view = totals->views;
	struct result result = {
		.view = view,
		.interval = &totals->of->run,
		.mvals = totals->of->summary.mvals,
		.samples = &totals->samples,
		.nr_runs = 1,
		.outcome = *outcome,
	};

	for (int i = 0; totals->counted && i < totals->nr_views; i++)
		summary_add(&totals->of[i].summary, &totals->of[i].run, outcome);
	if (totals->counted && view->by)
		task_view_close(view->tasks[view->by], &totals->tasks[view->by], &result);
	for (; totals->counted && sinks; sinks = sinks->next)
		if (sinks->ops->run)
			sinks->ops->run(sinks, &result);
	for (int i = 0; i < totals->nr_views; i++)
		interval_clear(&totals->of[i].run);
	counts_clear(&totals->pending);
	counts_clear(&totals->so_far);
	totals->has_pending = false;
	totals->counted = false;
}

struct result *totals_finish(struct totals *totals, struct result results[NR_VIEWS])
{
	if (!totals->of->summary.nr_runs)
		return NULL;
	for (int i = 0; i < totals->nr_views; i++)
		summary_finish(&totals->of[i].summary, &results[i]);
	results->tasks = totals->tasks;
	results->samples = &totals->samples;
	if (totals->nr_views > VIEW_SOCKETS)
		results->sockets = &results[VIEW_SOCKETS];
	else if (totals->views->sockets == totals->views)
		results->sockets = results;
	return results;
}
