// SPDX-License-Identifier: GPL-2.0
/* Snapshots in; intervals and a summary out. */
#include <stdlib.h>

#include "pipeline/pipeline.h"

static int sink_said(struct pipeline *pipe, int answer)
{
	if (answer == SINK_CLOSED && !pipe->outlives_readers)
		pipe->closed = true;
	return answer < 0 ? -1 : 0;
}

int pipeline_init(struct pipeline *pipe, const struct run *run, const struct selection *selection)
{
	struct view *view = &pipe->view;
	int err;

	*pipe = (struct pipeline){ .view.run = run, .selection = *selection };
	err = scopes_init(&view->scopes, run, selection->aggr) ?:
	      metrics_init(&view->metrics, run, &selection->metrics);
	if (err)
		return err;
	meter_init(&pipe->meter, run, &view->scopes);
	pipe->figures = xcalloc((size_t)view->scopes.nr * view->metrics.nr, sizeof(*pipe->figures));
	interval_init(&pipe->step, run, &view->scopes);
	interval_init(&pipe->merged, run, &view->scopes);
	interval_init(&pipe->total, run, &view->scopes);
	summary_init(&pipe->summary, view);
	audit_init(&pipe->audit, run, &view->scopes);
	return 0;
}

int pipeline_begin(struct pipeline *pipe, struct sink *sinks)
{
	pipe->sinks = sinks;
	pipe->for_rows = true;
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next) {
		if (sink->ops->begin && sink_said(pipe, sink->ops->begin(sink, &pipe->view)))
			return -1;
		pipe->for_rows &= sink->prints_rows;
	}
	return 0;
}

void pipeline_skip_total(struct pipeline *pipe)
{
	pipe->skips_total = true;
}

static noinline int follow_targets(struct pipeline *pipe)
{
	if (scopes_update(&pipe->view.scopes, pipe->view.run))
		return -1;
	meter_update(&pipe->meter);
	audit_update(&pipe->audit, pipe->view.run, &pipe->view.scopes);
	return 0;
}

static int show(struct pipeline *pipe, const struct interval *interval)
{
	struct result result = { .interval = interval, .figures = pipe->figures };

	pipe->nr_shown++;
	view_compute(&pipe->view, interval, pipe->for_rows, pipe->figures);
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->interval && sink_said(pipe, sink->ops->interval(sink, &result)))
			return -1;
	return 0;
}

static int show_merged(struct pipeline *pipe)
{
	int err;

	pipe->merged.gap = pipe->nr_merged > pipe->selection.merge;
	err = show(pipe, &pipe->merged);
	interval_clear(&pipe->merged);
	pipe->nr_merged = 0;
	return err;
}

/*
 * An interval is inside --time if its middle is: measured ends fall a little after the round
 * numbers that people type.
 */
static bool in_time_range(const struct selection *selection, const struct interval *interval)
{
	u64 middle = interval->time - interval->duration / 2;

	return middle >= selection->from && (!selection->to || middle < selection->to);
}

bool pipeline_satisfied(const struct pipeline *pipe)
{
	return pipe->closed || (pipe->selection.count && pipe->nr_shown >= pipe->selection.count);
}

int pipeline_feed(struct pipeline *pipe, const struct snapshot *snapshot)
{
	u64 merge = pipe->selection.merge, last_seq = pipe->meter.last.seq;

	if (pipeline_satisfied(pipe)) {
		pipe->left_out = true;
		return 0;
	}
	if (pipe->meter.generation != pipe->view.run->generation && follow_targets(pipe))
		return -1;
	meter_read(&pipe->meter, snapshot, &pipe->step);
	audit_interval(&pipe->audit, &pipe->step);
	if (!in_time_range(&pipe->selection, &pipe->step)) {
		pipe->left_out = true;
		return 0;
	}
	pipe->nr_steps++;
	if (!pipe->skips_total)
		interval_add(&pipe->total, &pipe->step);
	if (merge <= 1)
		return merge ? show(pipe, &pipe->step) : 0;

	interval_add(&pipe->merged, &pipe->step);
	pipe->nr_merged += snapshot->seq - last_seq;
	return snapshot->seq / merge > last_seq / merge ? show_merged(pipe) : 0;
}

int pipeline_flush(struct pipeline *pipe)
{
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->flush && sink_said(pipe, sink->ops->flush(sink)))
			return -1;
	return 0;
}

int pipeline_end_run(struct pipeline *pipe, const struct outcome *outcome)
{
	int err = pipe->nr_merged ? show_merged(pipe) : 0;
	struct outcome shown = *outcome;
	bool counted = pipe->nr_steps;

	shown.status = outcome_failure(outcome);
	/* The workload's CPU time is that of its whole life. */
	shown.has_usage &= !pipe->left_out;
	/* A run that left no counts may still have failed. */
	if (counted)
		summary_add(&pipe->summary, &pipe->total, &shown);
	else if (!pipe->summary.outcome.status)
		pipe->summary.outcome.status = shown.status;

	interval_clear(&pipe->total);
	meter_restart(&pipe->meter);
	pipe->nr_shown = 0;
	pipe->nr_steps = 0;
	pipe->left_out = false;
	return err ?: counted ? pipeline_flush(pipe) : 0;
}

static int show_summary(struct pipeline *pipe)
{
	struct result result;

	summary_finish(&pipe->summary, &result);
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->summary && sink_said(pipe, sink->ops->summary(sink, &result)))
			return -1;
	return 0;
}

int pipeline_close(struct pipeline *pipe, bool failed)
{
	int err = !failed && pipe->summary.nr_runs ? show_summary(pipe) : 0;

	while (pipe->sinks) {
		struct sink *sink = pipe->sinks;

		pipe->sinks = sink->next;
		if (sink->ops->close)
			err |= sink_said(pipe, sink->ops->close(sink));
	}
	audit_free(&pipe->audit);
	summary_free(&pipe->summary);
	interval_free(&pipe->total);
	interval_free(&pipe->merged);
	interval_free(&pipe->step);
	free(pipe->figures);
	meter_free(&pipe->meter);
	metrics_free(&pipe->view.metrics);
	scopes_free(&pipe->view.scopes);
	*pipe = (struct pipeline){};
	return err;
}
