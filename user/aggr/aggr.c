// SPDX-License-Identifier: GPL-2.0
/* Records in; intervals and summaries out. Each snapshot is subtracted once, for every key. */
#include <stdlib.h>
#include <sys/param.h>

#include "aggr/aggr.h"
#include "aggr/sample_view.h"

static int sink_said(struct aggregate *aggr, int answer)
{
	if (answer == STREAM_CLOSED && !aggr->outlives_readers)
		aggr->closed = true;
	return answer < 0 ? -1 : 0;
}

static int add_task_views(struct aggregate *aggr)
{
	struct order order = aggr->selection.order;
	struct view *view = aggr->views;
	int err = 0;

	for (order.by = 0; !err && order.by < NR_TASK_KINDS; order.by++) {
		if (!(view->plan->split & BIT(order.by)))
			continue;
		view->tasks[order.by] = xcalloc(1, sizeof(struct task_view));
		err = task_view_init(view->tasks[order.by], view->plan, &order, &aggr->selection.metrics);
		view->tasks[order.by]->view.phase = view->phase;
		if (aggr->selection.merge)
			hist_init(&aggr->tasks[order.by], view->plan, order.by);
	}
	return err;
}

static int add_view(struct aggregate *aggr, int index, const struct plan *plan, enum aggr key)
{
	struct metric_choice choice = aggr->selection.metrics;
	struct view *view = &aggr->views[index];
	int err;

	*view = (struct view){
		.plan = plan, .sockets = view, .phase = aggr->selection.phase, .by = aggr->selection.order.by,
	};
	choice.for_channels = key == AGGR_CHANNEL;
	/* The selection is then the tasks', and they need the machine's traffic beside it. */
	if (view->by) {
		choice.keeps_the_rest = true;
		choice.narrows_events = false;
		choice.hidden = NULL;
	}
	err = scopes_init(&view->scopes, plan, key) ?: metrics_init(&view->metrics, plan, &choice);
	if (err)
		return err;
	aggr->mvals[index] = xcalloc((size_t)view->scopes.nr * view->metrics.nr, sizeof(**aggr->mvals));
	aggr->of_peak[index] = metrics_find(&view->metrics, "percent_of_peak");
	scopes_init_interval(&view->scopes, plan, &aggr->merged[index]);
	return 0;
}

static bool has_asked(const struct metrics *metrics)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->asked)
			return true;
	return false;
}

int aggr_init(struct aggregate *aggr, const struct plan *plan, const struct selection *selection)
{
	int err;

	*aggr = (struct aggregate){
		.selection = *selection,
		.phases.selection = &aggr->selection,
		.generation = plan->targets.generation,
		.deadline = plan->start,
		.in_parts = selection->phase,
		.samples = NO_SAMPLES,
	};
	delta_init(&aggr->delta, plan);
	err = add_view(aggr, VIEW_SHOWN, plan, selection->aggr);
	if (!err && selection->aggr == AGGR_CHANNEL && selection->metrics.selected.nr &&
	    !has_asked(&aggr->views->metrics))
		return refuse_usage("--per-channel shows only memory traffic: drop -M, or use --per-socket");
	if (!err && (selection->order.key || plan->sampling.awaits_focus)) {
		aggr->views->samples = xcalloc(1, sizeof(struct sample_view));
		err = sample_view_init(aggr->views->samples, plan, &selection->order);
	}
	return err ?: selection->order.by ? add_task_views(aggr) : 0;
}

static int add_sockets(struct aggregate *aggr)
{
	const struct plan *plan = aggr->views->plan;
	enum aggr key = aggr->selection.aggr;
	int nr = scopes_count_sockets(plan);

	if (aggr->views->by || plan->follows || key == AGGR_SOCKET || key == AGGR_CHANNEL ||
	    (key == AGGR_GLOBAL && nr <= 1))
		return 0;
	aggr->views->sockets = &aggr->views[VIEW_SOCKETS];
	return add_view(aggr, VIEW_SOCKETS, plan, nr ? AGGR_SOCKET : AGGR_GLOBAL);
}

int aggr_begin(struct aggregate *aggr, struct sink *sinks)
{
	bool wants_sockets = false;

	aggr->sinks = sinks;
	for (struct sink *sink = sinks; sink; sink = sink->next)
		wants_sockets |= sink->wants_sockets;
	if (wants_sockets && add_sockets(aggr))
		return -1;
	totals_init(&aggr->whole, aggr->views, 1 + (aggr->views->sockets != aggr->views), &aggr->selection);
	aggr->for_rows = !aggr->views->by;
	for (struct sink *sink = sinks; sink; sink = sink->next) {
		if (sink->ops->begin && sink_said(aggr, sink->ops->begin(sink, aggr->views)))
			return -1;
		aggr->for_rows &= sink->prints_rows;
		aggr->keeps_phases |= sink->wants_phases && !aggr->selection.phase;
		aggr->shows_sockets |= sink->wants_sockets == WANT_ALWAYS;
	}
	return 0;
}

/* The whole run's, and then each phase's. NULL after the last. */
static struct totals *nth_totals(struct aggregate *aggr, int nth)
{
	return !nth ? &aggr->whole : nth <= aggr->phases.nr ? aggr->phases.list[nth - 1].totals : NULL;
}

static noinline int follow_targets(struct aggregate *aggr, const struct targets *targets)
{
	struct plan present = *aggr->views->plan;
	struct view *sockets = &aggr->views[VIEW_SOCKETS];
	int nr_views = aggr->whole.nr_views;
	struct totals *totals;

	/* Nobody has asked for the sockets, so it is no error if one comes or goes. */
	present.targets = *targets;
	if (sockets->scopes.aggr == AGGR_SOCKET && scopes_count_sockets(&present) != sockets->scopes.nr)
		nr_views = 1;
	for (int i = 0; i < nr_views; i++)
		if (scopes_update(&aggr->views[i].scopes, aggr->views->plan, targets))
			return -1;
	for (int nth = 0; (totals = nth_totals(aggr, nth)); nth++) {
		totals->nr_views = nr_views;
		for (int i = 0; i < nr_views; i++)
			audit_update(&totals->of[i].audit, aggr->views->plan, &aggr->views[i].scopes);
	}
	aggr->generation = targets->generation;
	return 0;
}

/* A single scope may only have been idle while the event ran. */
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

static noinline void note_filtered(struct aggregate *aggr, const struct interval *interval)
{
	const struct plan *plan = aggr->views->plan;
	struct buf names = {};

	for (int i = 0; !aggr->noted_filtered && aggr->sinks && i < plan->nr_events; i++)
		if (is_filtered_everywhere(aggr->views, interval, i))
			buf_printf(&names, "%s%s", names.len ? ", " : "", plan->events[i].name);
	aggr->noted_filtered |= names.len;
	if (names.len)
		note("%s counted 0 while the CPUs worked, as when the hypervisor filters an event, so the metrics built on that are doubtful",
		     buf_string(&names));
	buf_free(&names);
}

static struct result compute(struct aggregate *aggr, int view, const struct interval *interval,
			     bool for_rows)
{
	view_compute(&aggr->views[view], interval, for_rows, aggr->mvals[view]);
	return (struct result){ .view = &aggr->views[view], .interval = interval, .mvals = aggr->mvals[view] };
}

static int show(struct aggregate *aggr, const struct targets *targets, const struct interval *interval,
		const struct interval *by_socket)
{
	struct result result, sockets;

	if (aggr->selection.phase && !interval->duration)
		return 0;
	aggr->nr_shown++;
	if (aggr->views->plan->machine.cpu.no_perf_metrics)
		note_filtered(aggr, interval);
	result = compute(aggr, VIEW_SHOWN, interval, aggr->for_rows);
	result.targets = targets;
	result.tasks = aggr->tasks;
	result.samples = &aggr->samples;
	result.sockets = aggr->views->sockets == aggr->views ? &result : NULL;
	if (aggr->shows_sockets && aggr->whole.nr_views > VIEW_SOCKETS) {
		sockets = compute(aggr, VIEW_SOCKETS, by_socket, false);
		result.sockets = &sockets;
	}
	for (int kind = 0; aggr->views->by && kind < NR_TASK_KINDS; kind++)
		if (aggr->views->tasks[kind])
			task_view_close(aggr->views->tasks[kind], &aggr->tasks[kind], &result);
	for (struct sink *sink = aggr->sinks; sink; sink = sink->next)
		if (sink->ops->interval && sink_said(aggr, sink->ops->interval(sink, &result)))
			return -1;
	if (aggr->views->samples)
		samples_clear(&aggr->samples);
	return 0;
}

static int show_merged(struct aggregate *aggr, const struct targets *targets)
{
	int err;

	aggr->merged->gap = aggr->nr_merged > aggr->selection.merge;
	err = show(aggr, targets, aggr->merged, &aggr->merged[VIEW_SOCKETS]);
	for (int i = 0; i < aggr->whole.nr_views; i++)
		interval_clear(&aggr->merged[i]);
	aggr->nr_merged = 0;
	return err;
}

/*
 * Whether the interval that @snapshot ends, or lies in, is inside --time. It is if its middle is:
 * measured ends fall a little after the round numbers that people type.
 */
static bool is_wanted(const struct aggregate *aggr, const struct snapshot *snapshot)
{
	u64 end = snapshot->on_demand ? aggr->deadline + aggr->views->plan->interval : snapshot->time;
	u64 middle = end - (end - MIN(aggr->deadline, end)) / 2;

	return middle >= aggr->selection.from && (!aggr->selection.to || middle < aggr->selection.to);
}

static noinline void add_by_task(struct aggregate *aggr, const struct targets *targets,
				 const struct snapshot *gain)
{
	struct totals *phase = aggr->phases.current ? aggr->phases.current->totals : NULL;
	const struct view *view = aggr->views;

	for (int kind = 0; kind < NR_TASK_KINDS; kind++)
		if (aggr->tasks[kind].plan)
			task_view_add(view->tasks[kind], &aggr->tasks[kind], targets, gain);
	if (!aggr->skips_totals)
		task_view_add(view->tasks[view->by], &aggr->whole.tasks[view->by], targets, gain);
	if (phase)
		task_view_add(view->tasks[view->by], &phase->tasks[view->by], targets, gain);
}

static noinline void add_samples(struct aggregate *aggr, const struct samples *samples)
{
	struct totals *phase = aggr->phases.current ? aggr->phases.current->totals : NULL;

	if (aggr->selection.merge && aggr->views->samples)
		samples_add(&aggr->samples, samples);
	if (!aggr->skips_totals)
		samples_add(&aggr->whole.samples, samples);
	if (phase)
		samples_add(&phase->samples, samples);
}

static noinline void add_by_phase(struct aggregate *aggr, const struct targets *targets,
				  const struct snapshot *gain)
{
	struct totals *phase = aggr->phases.current ? aggr->phases.current->totals : NULL;

	if (phases_in_selected(&aggr->phases))
		counts_add(&aggr->whole.pending, aggr->views->plan, targets, gain, NULL);
	else
		counts_skip(&aggr->whole.pending, targets, gain);
	aggr->whole.has_pending = true;
	if (!phase)
		return;
	counts_add(&phase->pending, aggr->views->plan, targets, gain, NULL);
	phase->has_pending = true;
}

static noinline void step_phases(struct aggregate *aggr, const struct record *record, bool wanted)
{
	struct totals *totals;

	for (int nth = 1; (totals = nth_totals(aggr, nth)); nth++) {
		if (!totals->has_pending)
			continue;
		totals_step(totals, record->targets, NULL, record->snapshot.time);
		if (wanted)
			totals_keep_step(totals);
	}
}

static bool traffic_is_sound(const struct result *result, int scope)
{
	const struct plan *plan = result->view->plan;

	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.memory.driver &&
		    value_unsound(&result->view->metrics, &result_values(result, scope)[i],
				  result->interval->duration))
			return false;
	return true;
}

/* From the first interval that clearly exceeds the peak on, no percentage of it can be trusted. */
static noinline void check_peak(struct aggregate *aggr, int view)
{
	const struct interval *step = &aggr->whole.of[view].step;
	struct metrics *metrics = &aggr->views[view].metrics;
	struct result result;

	/* A measured interval may be a little shorter than the one that was asked for. */
	if (step->duration < SHORTEST_WINDOW - SHORTEST_WINDOW / 10)
		return;
	result = compute(aggr, view, step, false);
	for (int i = 0; i < result.view->scopes.nr; i++)
		if (result_mval(&result, i, aggr->of_peak[view])->value > PEAK_EXCEEDED &&
		    traffic_is_sound(&result, i))
			metrics->peak_exceeded = true;
	if (metrics->peak_exceeded)
		aggr->of_peak[view] = NULL;
}

/* The steps are those from deadline @last_seq on. */
static int use_steps(struct aggregate *aggr, const struct targets *targets, u64 last_seq)
{
	struct scope_totals *of = aggr->whole.of;
	u64 merge = aggr->selection.merge;

	if (!aggr->skips_totals)
		totals_keep_step(&aggr->whole);
	for (int i = 0; i < aggr->whole.nr_views; i++) {
		if (aggr->of_peak[i])
			check_peak(aggr, i);
		if (aggr->selection.phase)
			phases_doubt(&aggr->phases, aggr->phases.selected, aggr->views->plan, &of[i].run,
				     &of[i].step);
		if (merge > 1)
			interval_add(&aggr->merged[i], &of[i].step);
	}
	if (merge <= 1)
		return merge ? show(aggr, targets, &of->step, &of[VIEW_SOCKETS].step) : 0;
	aggr->nr_merged += aggr->seq - last_seq;
	return aggr->seq / merge > last_seq / merge ? show_merged(aggr, targets) : 0;
}

static int add_snapshot(struct aggregate *aggr, const struct record *record)
{
	const struct snapshot *snapshot = &record->snapshot;
	struct snapshot *gain = delta_take(&aggr->delta, record->targets, snapshot);
	bool wanted = is_wanted(aggr, snapshot);
	u64 last_seq = aggr->seq;

	if (aggr->views->by && wanted && phases_in_selected(&aggr->phases))
		add_by_task(aggr, record->targets, gain);
	if (record->samples && (aggr->views->samples || aggr->selection.keeps_samples) && wanted &&
	    phases_in_selected(&aggr->phases))
		add_samples(aggr, record->samples);
	aggr->in_parts |= snapshot->on_demand;
	if (aggr->in_parts)
		add_by_phase(aggr, record->targets, gain);
	if (snapshot->on_demand)
		return 0;
	if (aggr->generation != record->targets->generation && follow_targets(aggr, record->targets))
		return -1;
	aggr->deadline = snapshot->time;
	aggr->seq = snapshot->seq;
	totals_step(&aggr->whole, record->targets, aggr->in_parts ? NULL : gain, snapshot->time);
	if (aggr->phases.nr)
		step_phases(aggr, record, wanted);
	aggr->left_out |= !wanted;
	return wanted ? use_steps(aggr, record->targets, last_seq) : 0;
}

static void mark(struct aggregate *aggr, const struct mark *mark, u64 time)
{
	struct phases *phases = &aggr->phases;
	bool had_too_many = phases->too_many;

	phases_mark(phases, mark, time);
	aggr->in_parts |= !!mark;
	if (mark && aggr->keeps_phases && !phases->current->totals) {
		phases->current->totals = xcalloc(1, sizeof(struct totals));
		totals_init(phases->current->totals, aggr->views, aggr->whole.nr_views, &aggr->selection);
	}
	for (struct sink *sink = aggr->sinks; sink; sink = sink->next)
		if (sink->ops->mark)
			sink->ops->mark(sink, mark, time);
	if (phases->too_many && !had_too_many && aggr->keeps_phases)
		note("phases past the first %d names are added up as " OTHER_PHASE "; in a recording, --phase finds each",
		     MAX_PHASES);
}

int aggr_flush(struct aggregate *aggr)
{
	for (struct sink *sink = aggr->sinks; sink; sink = sink->next)
		if (sink->ops->flush && sink_said(aggr, sink->ops->flush(sink)))
			return -1;
	return 0;
}

/* The kernel ends a user's counters where their task gains privileges. */
static void check_cpu_time(struct aggregate *aggr, const struct outcome *outcome)
{
	if (!audit_cpu_time(&aggr->whole.of->audit, &aggr->whole.of->run, outcome))
		return;
	phases_lack_marks(&aggr->phases, "some of the workload went uncounted");
	if (!aggr->noted_uncounted)
		note("the workload took more CPU time than was counted, so its counts are doubtful: counting stops at a setuid program; use -a as root");
	aggr->noted_uncounted = true;
}

static void end_phases(struct aggregate *aggr)
{
	for (int nth = 0; nth < aggr->phases.nr; nth++) {
		struct phase *phase = &aggr->phases.list[nth];
		struct totals *totals = phase == aggr->phases.selected ? &aggr->whole : phase->totals;

		for (int i = 0; totals && i < totals->nr_views; i++)
			phases_settle(&aggr->phases, phase, aggr->views->plan, &totals->of[i].run);
		if (phase->totals)
			totals_end_run(phase->totals, &(struct outcome){}, NULL);
	}
	phases_end_run(&aggr->phases);
}

static int end_run(struct aggregate *aggr, const struct record *record)
{
	int err = aggr->nr_merged ? show_merged(aggr, record->targets) : 0;
	struct scope_totals *of = aggr->whole.of;
	bool is_whole = !aggr->left_out && !of->run.paused && !aggr->selection.phase;
	bool counted = aggr->whole.counted && (!aggr->selection.phase || of->run.duration);
	struct outcome outcome = record->outcome;

	mark(aggr, NULL, aggr->deadline);
	if (is_whole && !aggr->skips_totals)
		check_cpu_time(aggr, &outcome);
	end_phases(aggr);
	aggr->disabled += of->run.paused;
	outcome.status = outcome_failure(&outcome);
	/* The workload's CPU time is that of its whole life. */
	outcome.has_usage &= is_whole;
	aggr->whole.counted = counted;
	if (counted && aggr->views->plan->machine.cpu.no_perf_metrics)
		note_filtered(aggr, &of->run);
	totals_end_run(&aggr->whole, &outcome, aggr->sinks);
	/* A run that left no counts may still have failed. */
	of->summary.outcome.status = of->summary.outcome.status ?: outcome.status;

	delta_restart(&aggr->delta);
	aggr->deadline = 0;
	aggr->seq = 0;
	aggr->nr_shown = 0;
	aggr->left_out = false;
	return err ?: counted ? aggr_flush(aggr) : 0;
}

int aggr_add(struct aggregate *aggr, const struct record *record)
{
	if (record->type == RECORD_RUN_END)
		return end_run(aggr, record);
	if (aggr_satisfied(aggr))
		aggr->left_out |= record->type == RECORD_SNAPSHOT;
	else if (record->type == RECORD_MARK)
		mark(aggr, &record->mark, record->snapshot.time);
	else
		return add_snapshot(aggr, record);
	return 0;
}

static int show_summaries(struct aggregate *aggr)
{
	int nr_runs = aggr->whole.of->summary.nr_runs;
	struct result results[NR_VIEWS], *result;
	struct totals *totals;

	for (int nth = 0; nr_runs && (totals = nth_totals(aggr, nth)); nth++) {
		const struct phase *phase = nth ? &aggr->phases.list[nth - 1] : aggr->phases.selected;

		result = totals_finish(totals, results);
		if (!result)
			continue;
		if (phase) {
			result->phase = phase->mark.name;
			result->phase_count = (double)phase->nr_times / (nth ? result->nr_runs : nr_runs);
			result->flaw = aggr->phases.flaw;
			result->brief = phase->brief;
		}
		result->disabled = nth ? 0 : aggr->disabled / nr_runs;
		result->has_phases = !nth && nth_totals(aggr, 1);
		for (struct sink *sink = aggr->sinks; sink; sink = sink->next)
			if (sink->ops->summary && (!nth || sink->wants_phases) &&
			    sink_said(aggr, sink->ops->summary(sink, result)))
				return -1;
	}
	return 0;
}

static void forget_runs(struct aggregate *aggr)
{
	struct totals *totals;

	for (int nth = 0; (totals = nth_totals(aggr, nth)); nth++)
		totals_free(totals);
	for (int i = 0; i < aggr->phases.nr; i++)
		free(aggr->phases.list[i].totals);
	free(aggr->phases.list);
	aggr->phases = (struct phases){ .selection = &aggr->selection };
	aggr->disabled = 0;
}

int aggr_start_over(struct aggregate *aggr)
{
	int err = show_summaries(aggr), nr_views = aggr->whole.nr_views;

	forget_runs(aggr);
	totals_init(&aggr->whole, aggr->views, nr_views, &aggr->selection);
	return err ?: aggr_flush(aggr);
}

int aggr_close(struct aggregate *aggr, bool failed)
{
	int err = failed ? 0 : show_summaries(aggr);

	while (aggr->sinks) {
		struct sink *sink = aggr->sinks;

		aggr->sinks = sink->next;
		if (sink->ops->close)
			err |= sink_said(aggr, sink->ops->close(sink));
	}
	forget_runs(aggr);
	for (int kind = 0; kind < NR_TASK_KINDS; kind++) {
		if (aggr->views->tasks[kind])
			task_view_free(aggr->views->tasks[kind]);
		free(aggr->views->tasks[kind]);
		hist_free(&aggr->tasks[kind]);
	}
	if (aggr->views->samples)
		sample_view_free(aggr->views->samples);
	free(aggr->views->samples);
	samples_free(&aggr->samples);
	for (int i = 0; i < NR_VIEWS; i++) {
		interval_free(&aggr->merged[i]);
		free(aggr->mvals[i]);
		metrics_free(&aggr->views[i].metrics);
		scopes_free(&aggr->views[i].scopes);
	}
	delta_free(&aggr->delta);
	*aggr = (struct aggregate){};
	return err;
}
