// SPDX-License-Identifier: GPL-2.0
/* Snapshots in; intervals and a summary out. */
#include <stdlib.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "aggr/pipeline.h"

static int sink_said(struct pipeline *pipe, int answer)
{
	if (answer == SINK_CLOSED && !pipe->outlives_readers)
		pipe->closed = true;
	return answer < 0 ? -1 : 0;
}

static int add_rosters(struct pipeline *pipe)
{
	struct order order = pipe->selection.order;
	struct view *view = &pipe->view;
	int err = 0;

	for (order.by = 0; !err && order.by < NR_TASK_KINDS; order.by++) {
		struct roster *roster;

		if (!(view->plan->split & BIT(order.by)))
			continue;
		roster = xcalloc(1, sizeof(*roster));
		view->rosters[order.by] = roster;
		err = roster_init(roster, view->plan, &order, &pipe->selection.metrics);
		roster->view.phase = view->phase;
		roster->ledger.keeps[PERIOD_INTERVAL] = pipe->selection.merge;
	}
	return err;
}

static bool has_asked(const struct metrics *metrics)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->asked)
			return true;
	return false;
}

int pipeline_init(struct pipeline *pipe, const struct plan *plan, const struct selection *selection)
{
	struct metric_choice choice = selection->metrics;
	struct view *view = &pipe->view;
	int err;

	*pipe = (struct pipeline){
		.view = {
			.plan = plan,
			.sockets = view,
			.phase = selection->phase,
			.by = selection->order.by,
		},
		.selection = *selection,
		.is_cut = selection->phase,
	};
	sluice_init(&pipe->sluice, plan);
	phases_init(&pipe->phases, view, &pipe->selection);
	choice.for_channels = selection->aggr == AGGR_CHANNEL;
	/* The selection is then the owners', and they need the machine's traffic beside it. */
	if (view->by) {
		choice.keeps_the_rest = true;
		choice.narrows_events = false;
		choice.hidden = NULL;
	}
	err = scopes_init(&view->scopes, plan, selection->aggr) ?:
	      metrics_init(&view->metrics, plan, &choice) ?: (view->by ? add_rosters(pipe) : 0);
	if (err)
		return err;
	if (choice.for_channels && choice.selected.nr && !has_asked(&view->metrics))
		return refuse_usage("--per-channel shows only memory traffic: drop -M, or use --per-socket");
	meter_init(&pipe->meter, plan, &view->scopes);
	pipe->meter.for_total = selection_is_one_total(selection);
	pipe->figures = xcalloc((size_t)view->scopes.nr * view->metrics.nr, sizeof(*pipe->figures));
	interval_init(&pipe->step, plan, &view->scopes);
	interval_init(&pipe->merged, plan, &view->scopes);
	interval_init(&pipe->total, plan, &view->scopes);
	summary_init(&pipe->summary, view);
	audit_init(&pipe->audit, plan, &view->scopes);
	pipe->of_peak = metrics_find(&view->metrics, "percent_of_peak");
	return 0;
}

static int add_sockets(struct pipeline *pipe, enum want want)
{
	struct selection selection = pipe->selection;
	int nr = scopes_count_sockets(pipe->view.plan);

	if (!want || pipe->view.by || pipe->view.plan->follows || selection.aggr == AGGR_SOCKET ||
	    selection.aggr == AGGR_CHANNEL || (selection.aggr == AGGR_GLOBAL && nr <= 1))
		return 0;
	selection.aggr = nr ? AGGR_SOCKET : AGGR_GLOBAL;
	selection.count = 0;
	selection.merge = want == WANT_ALWAYS ? selection.merge : 0;
	pipe->sockets = xcalloc(1, sizeof(*pipe->sockets));
	pipe->view.sockets = &pipe->sockets->view;
	return pipeline_init(pipe->sockets, pipe->view.plan, &selection);
}

static const struct metric_value *socket_figures(const struct pipeline *pipe, bool summary)
{
	if (pipe->sockets && pipe->sockets->closed)
		return NULL;
	pipe = pipe->sockets ?: pipe;
	return summary ? pipe->summary.figures : pipe->figures;
}

int pipeline_begin(struct pipeline *pipe, struct sink *sinks)
{
	enum want want = WANT_NONE;

	pipe->sinks = sinks;
	for (struct sink *sink = sinks; sink; sink = sink->next)
		want = MAX(want, sink->wants_sockets);
	if (add_sockets(pipe, want))
		return -1;
	pipe->for_rows = !pipe->view.by;
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next) {
		if (sink->ops->begin && sink_said(pipe, sink->ops->begin(sink, &pipe->view)))
			return -1;
		pipe->for_rows &= sink->prints_rows;
		pipe->phases.keeps_totals |= sink->wants_phases && !pipe->selection.phase;
	}
	if (pipe->sockets)
		pipe->sockets->phases.keeps_totals = pipe->phases.keeps_totals;
	return 0;
}

void pipeline_skip_total(struct pipeline *pipe)
{
	pipe->skips_total = true;
	if (pipe->sockets)
		pipeline_skip_total(pipe->sockets);
	for_each_roster(roster, &pipe->view)
		roster->ledger.keeps[PERIOD_RUN] = false;
}

static noinline int follow_targets(struct pipeline *pipe)
{
	if (scopes_update(&pipe->view.scopes, pipe->view.plan))
		return -1;
	meter_update(&pipe->meter);
	audit_update(&pipe->audit, pipe->view.plan, &pipe->view.scopes);
	return 0;
}

static noinline void close_rosters(struct pipeline *pipe, enum period period,
				   const struct result *result)
{
	for_each_roster(roster, &pipe->view)
		roster_close(roster, period, &pipe->view, result);
}

/* A single scope may only have been idle during the event's turns. */
static bool is_filtered_everywhere(const struct view *view, const struct interval *interval,
				   int event)
{
	bool filtered = false;

	for (int first = 0; first < interval->nr_values; first += view->plan->nr_events) {
		if (interval->values[first + event].count)
			return false;
		filtered |= count_is_filtered(&view->metrics, &interval->values[first], event);
	}
	return filtered;
}

static void note_filtered(struct pipeline *pipe, const struct interval *interval)
{
	const struct plan *plan = pipe->view.plan;
	struct buf names = {};

	if (!plan->machine.cpu.no_perf_metrics || pipe->noted_filtered || !pipe->sinks)
		return;
	for (int i = 0; i < plan->nr_events; i++)
		if (is_filtered_everywhere(&pipe->view, interval, i))
			buf_printf(&names, "%s%s", names.len ? ", " : "", plan->events[i].name);
	pipe->noted_filtered = names.len;
	if (names.len)
		note("%s counted 0 while the CPUs worked, as when the hypervisor filters an event, so the figures built on that are doubtful",
		     buf_string(&names));
	buf_free(&names);
}

static int show(struct pipeline *pipe, const struct interval *interval)
{
	struct result result = {
		.interval = interval,
		.figures = pipe->figures,
		.socket_figures = socket_figures(pipe, false),
	};

	if (pipe->selection.phase && !interval->duration)
		return 0;
	pipe->nr_shown++;
	note_filtered(pipe, interval);
	view_compute(&pipe->view, interval, pipe->for_rows, pipe->figures);
	if (pipe->view.by)
		close_rosters(pipe, PERIOD_INTERVAL, &result);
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
	u64 middle = interval->time - (interval->duration + interval->paused) / 2;

	return middle >= selection->from && (!selection->to || middle < selection->to);
}

/* The same for the interval that @snapshot ends, or lies in. */
static bool is_wanted(const struct pipeline *pipe, const struct snapshot *snapshot)
{
	u64 last = pipe->meter.last.time, length = pipe->view.plan->interval;
	struct interval span = { .time = snapshot->time, .duration = snapshot->time - last };

	if (snapshot->interim)
		span = (struct interval){ .time = last + length, .duration = length };
	return in_time_range(&pipe->selection, &span);
}

static noinline void feed_rosters(struct pipeline *pipe, const struct snapshot *snapshot)
{
	for_each_roster(roster, &pipe->view)
		roster_take(roster, &roster->ledger, snapshot, is_wanted(pipe, snapshot));
}

/* The sluice leaves out the other phases, and keeps the flags of a cut for its interval. */
static noinline const struct snapshot *feed_phases(struct pipeline *pipe,
						   const struct snapshot *snapshot)
{
	pipe->is_cut |= snapshot->time != pipe->meter.last.time;
	if (!pipe->is_cut)
		return snapshot;
	phases_take(&pipe->phases, snapshot, is_wanted(pipe, snapshot));
	return sluice_take(&pipe->sluice, snapshot, phases_in_selected(&pipe->phases));
}

static bool traffic_is_sound(const struct pipeline *pipe, size_t scope)
{
	const struct plan *plan = pipe->view.plan;
	const struct value *values = &pipe->step.values[scope * plan->nr_events];

	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.memory.driver &&
		    value_unsound(&pipe->view.metrics, &values[i], pipe->step.duration))
			return false;
	return true;
}

/* From the first interval that clearly exceeds the peak on, no percentage of it can be trusted. */
static noinline void watch_peak(struct pipeline *pipe)
{
	struct result result = { .figures = pipe->figures };
	struct view *view = &pipe->view;

	/* A measured interval may be a little shorter than the one that was asked for. */
	if (pipe->step.duration < SHORTEST_WINDOW - SHORTEST_WINDOW / 10)
		return;
	view_compute(view, &pipe->step, false, pipe->figures);
	for (int i = 0; i < view->scopes.nr; i++)
		if (result_figure(view, &result, i, pipe->of_peak)->value > PEAK_EXCEEDED &&
		    traffic_is_sound(pipe, i))
			view->metrics.peak_exceeded = true;
	if (view->metrics.peak_exceeded)
		pipe->of_peak = NULL;
}

/* Nobody has asked for the sockets, so it is no error if one comes or goes. */
static noinline int feed_sockets(struct pipeline *sockets, const struct snapshot *snapshot)
{
	const struct view *view = &sockets->view;

	if (sockets->meter.generation != view->plan->targets.generation && view->scopes.aggr == AGGR_SOCKET)
		sockets->closed |= scopes_count_sockets(view->plan) != view->scopes.nr;
	return pipeline_feed(sockets, snapshot);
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
	if (pipe->sockets && feed_sockets(pipe->sockets, snapshot))
		return -1;
	if (pipe->is_cut || snapshot->interim)
		snapshot = feed_phases(pipe, snapshot);
	if (pipe->view.by)
		feed_rosters(pipe, snapshot);
	if (snapshot->interim)
		return 0;
	if (pipe->meter.generation != pipe->view.plan->targets.generation && follow_targets(pipe))
		return -1;
	meter_read(&pipe->meter, snapshot, &pipe->step);
	audit_interval(&pipe->audit, &pipe->step);
	if (pipe->is_cut)
		phases_end_interval(&pipe->phases, in_time_range(&pipe->selection, &pipe->step));
	if (!in_time_range(&pipe->selection, &pipe->step)) {
		pipe->left_out = true;
		return 0;
	}
	pipe->nr_steps++;
	if (pipe->of_peak)
		watch_peak(pipe);
	if (!pipe->skips_total)
		interval_add(&pipe->total, &pipe->step);
	if (pipe->selection.phase)
		phases_doubt_selected(&pipe->phases, &pipe->total, &pipe->step);
	if (merge <= 1)
		return merge ? show(pipe, &pipe->step) : 0;

	interval_add(&pipe->merged, &pipe->step);
	pipe->nr_merged += snapshot->seq - last_seq;
	return snapshot->seq / merge > last_seq / merge ? show_merged(pipe) : 0;
}

static void tell_mark(struct pipeline *pipe, const struct mark *mark, u64 time)
{
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->mark)
			sink->ops->mark(sink, mark, time);
}

int pipeline_mark(struct pipeline *pipe, const struct mark *mark, const struct snapshot *snapshot)
{
	bool had_too_many = pipe->phases.too_many;

	if (pipeline_satisfied(pipe))
		return 0;
	if (pipe->sockets && pipeline_mark(pipe->sockets, mark, snapshot))
		return -1;
	if (pipe->meter.generation != pipe->view.plan->targets.generation && follow_targets(pipe))
		return -1;
	pipe->is_cut = true;
	phases_mark(&pipe->phases, mark, snapshot);
	tell_mark(pipe, mark, snapshot->time);
	if (pipe->phases.too_many && !had_too_many && pipe->phases.keeps_totals && pipe->sinks)
		note("phases past the first %d names are added up as " OTHER_PHASE "; in a recording, --phase finds each",
		     MAX_PHASES);
	return 0;
}

int pipeline_flush(struct pipeline *pipe)
{
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->flush && sink_said(pipe, sink->ops->flush(sink)))
			return -1;
	return 0;
}

/* The kernel ends a user's counters where their task gains privileges. */
static void check_cpu_time(struct pipeline *pipe, const struct outcome *outcome)
{
	if (!audit_cpu_time(&pipe->audit, &pipe->total, outcome))
		return;
	phases_lack_marks(&pipe->phases, "some of the workload went uncounted");
	if (!pipe->noted_uncounted)
		note("the workload took more CPU time than was counted, so its figures are doubtful: counting stops at a setuid program; use -a as root");
	pipe->noted_uncounted = true;
}

static void add_run(struct pipeline *pipe, const struct outcome *outcome)
{
	struct result result = {
		.interval = &pipe->total,
		.figures = pipe->summary.figures,
		.nr_runs = 1,
		.outcome = *outcome,
	};

	note_filtered(pipe, &pipe->total);
	summary_add(&pipe->summary, &pipe->total, outcome);
	close_rosters(pipe, PERIOD_RUN, &result);
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->run)
			sink->ops->run(sink, &result);
}

int pipeline_end_run(struct pipeline *pipe, const struct outcome *outcome)
{
	int err = (pipe->sockets ? pipeline_end_run(pipe->sockets, outcome) : 0) ?:
		  pipe->nr_merged ? show_merged(pipe) : 0;
	struct outcome shown = *outcome;
	bool counted = pipe->selection.phase ? pipe->total.duration : pipe->nr_steps;

	tell_mark(pipe, NULL, pipe->meter.last.time);
	if (!pipe->left_out && !pipe->total.paused && !pipe->selection.phase)
		check_cpu_time(pipe, outcome);
	phases_end_run(&pipe->phases, pipe->meter.last.time, &pipe->total);
	pipe->disabled += pipe->total.paused;
	shown.status = outcome_failure(outcome);
	/* The workload's CPU time is that of its whole life. */
	shown.has_usage &= !pipe->left_out && !pipe->total.paused && !pipe->selection.phase;
	/* A run that left no counts may still have failed. */
	if (counted)
		add_run(pipe, &shown);
	else if (!pipe->summary.outcome.status)
		pipe->summary.outcome.status = shown.status;

	interval_clear(&pipe->total);
	meter_restart(&pipe->meter);
	sluice_restart(&pipe->sluice);
	pipe->nr_shown = 0;
	pipe->nr_steps = 0;
	pipe->left_out = false;
	return err ?: counted ? pipeline_flush(pipe) : 0;
}

static int show_phase(struct pipeline *pipe, int index)
{
	struct pipeline *sockets = pipe->sockets;
	struct result result, of_sockets = {};

	if (!phases_finish(&pipe->phases, index, &result))
		return 0;
	if (sockets && !sockets->closed)
		phases_finish(&sockets->phases, index, &of_sockets);
	result.socket_figures = sockets ? of_sockets.figures : result.figures;
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->wants_phases && sink_said(pipe, sink->ops->summary(sink, &result)))
			return -1;
	return 0;
}

static int show_summary(struct pipeline *pipe)
{
	struct result result;

	if (pipe->sockets)
		summary_finish(&pipe->sockets->summary, &result);
	summary_finish(&pipe->summary, &result);
	result.socket_figures = socket_figures(pipe, true);
	result.disabled = pipe->disabled / pipe->summary.nr_runs;
	result.has_phases = pipe->phases.keeps_totals && pipe->phases.nr;
	result.phase = pipe->selection.phase;
	result.flaw = result.phase ? pipe->phases.flaw : NULL;
	result.brief = phases_selected_is_brief(&pipe->phases);
	result.phase_count = (double)phases_times_selected(&pipe->phases) / pipe->summary.nr_runs;
	for (struct sink *sink = pipe->sinks; sink; sink = sink->next)
		if (sink->ops->summary && sink_said(pipe, sink->ops->summary(sink, &result)))
			return -1;
	for (int i = 0; i < pipe->phases.nr; i++)
		if (show_phase(pipe, i))
			return -1;
	return 0;
}

static void forget_runs(struct pipeline *pipe)
{
	bool keeps_totals = pipe->phases.keeps_totals;

	phases_free(&pipe->phases);
	phases_init(&pipe->phases, &pipe->view, &pipe->selection);
	pipe->phases.keeps_totals = keeps_totals;
	summary_free(&pipe->summary);
	summary_init(&pipe->summary, &pipe->view);
	pipe->disabled = 0;
}

int pipeline_start_over(struct pipeline *pipe)
{
	int err = pipe->summary.nr_runs ? show_summary(pipe) : 0;

	forget_runs(pipe);
	if (pipe->sockets)
		forget_runs(pipe->sockets);
	return err ?: pipeline_flush(pipe);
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
	if (pipe->sockets)
		pipeline_close(pipe->sockets, true);
	free(pipe->sockets);
	phases_free(&pipe->phases);
	sluice_free(&pipe->sluice);
	for_each_roster(roster, &pipe->view)
		roster_free(roster);
	for (int kind = 0; kind < NR_TASK_KINDS; kind++)
		free(pipe->view.rosters[kind]);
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
