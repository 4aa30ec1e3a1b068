// SPDX-License-Identifier: GPL-2.0
/* The sink behind --svg: chooses the tracks, and turns each interval into their bins. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/layout.h"
#include "report/plot.h"
#include "report/topdown.h"

#define MOST_SOCKETS	64
#define MOST_METRICS	16

/* Where a panel's values come from. */
struct origin {
	const struct view *view;
	int scope;
	bool of_socket;
};

struct timeline {
	struct sink sink;
	struct renderer *renderer;
	const struct plan *plan;
	const char *phase;	/* the only one that is plotted, or NULL */
	struct plot plot;
	struct origin *origins;	/* per panel */
	/* Per track */
	int *bindings;
	struct bin *bins;
	int nr_tracks;

	struct band early;	/* the marks of the interval that is going on, on the run's time */
	bool in_run;		/* it has had an interval */
	bool counting;		/* at the end of the last one */
	u64 nr_intervals;
	u64 time;		/* the end of the last interval */
	u64 started;		/* ns since 1970, or 0 */
};

/* Its title begins with its scope's name. */
static struct panel *add_panel(struct timeline *timeline, const struct origin *origin, const char *title)
{
	const struct scope *scope = &origin->view->scopes.list[origin->scope];
	struct plot *plot = &timeline->plot;
	struct panel *panel;

	plot->panels = xreallocarray(plot->panels, plot->nr_panels + 1, sizeof(*panel));
	timeline->origins = xreallocarray(timeline->origins, plot->nr_panels + 1, sizeof(*origin));
	timeline->origins[plot->nr_panels] = *origin;
	panel = &plot->panels[plot->nr_panels++];
	*panel = (struct panel){ .first = timeline->nr_tracks, .peak = NAN };
	snprintf(panel->title, sizeof(panel->title), "%.12s%s%.80s", scope->name,
		 *scope->name ? ": " : "", title);
	return panel;
}

static void add_track(struct timeline *timeline, struct panel *panel, const struct metrics *metrics,
		      const struct binding *binding)
{
	if (!binding)
		return;
	timeline->plot.series = xreallocarray(timeline->plot.series, timeline->nr_tracks + 1, sizeof(struct series));
	timeline->bindings = xreallocarray(timeline->bindings, timeline->nr_tracks + 1, sizeof(*timeline->bindings));
	timeline->plot.series[timeline->nr_tracks] =
		(struct series){ binding->metric->id, metric_title(binding->metric) };
	timeline->bindings[timeline->nr_tracks++] = binding_index(metrics, binding);
	panel->nr++;
}

/* It is the sum that comes up against the peak. */
static void add_bandwidth(struct timeline *timeline, const struct origin *origin)
{
	const struct scope *scope = &origin->view->scopes.list[origin->scope];
	const struct metrics *metrics = &origin->view->metrics;
	const struct binding *reads = metrics_find(metrics, "read_mib");
	const struct binding *writes = metrics_find(metrics, "write_mib");
	const struct binding *total = metrics_find(metrics, "total_mib");
	const struct binding *any = reads ?: writes ?: total;
	struct panel *panel;

	if (!any || (origin->of_socket && !scope->cpus[any->event]))
		return;
	panel = add_panel(timeline, origin, "DRAM bandwidth (MiB/s)");
	if (total)
		panel->peak = scope->peak;
	panel->peak_words = peak_adjective(timeline->plan->machine.peak.basis);
	add_track(timeline, panel, metrics, reads);
	add_track(timeline, panel, metrics, writes);
	add_track(timeline, panel, metrics, any == total || !isnan(panel->peak) ? total : NULL);
}

static bool is_in_stack(const struct binding *node, const struct binding *lead, int level)
{
	return node->metric->level == level && node->context == lead->context;
}

/* The parts of each node of level 1 lie where that node does in its own panel. */
static void add_parts(struct timeline *timeline, struct panel *panel, const struct metrics *metrics,
		      const struct binding *node)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (is_part_of(metrics->shown[i], node))
			add_track(timeline, panel, metrics, metrics->shown[i]);
}

/*
 * Shares add up only within one PMU and one set of modifiers, so each gets a panel.
 * It has them all, since a stack of some would not reach 100%.
 */
static void add_topdown(struct timeline *timeline, const struct origin *origin, const struct binding *lead,
			int level)
{
	const struct metrics *metrics = &origin->view->metrics;
	char *title = xasprintf("%s%s slots%s (%%)%s", lead->pmu->hybrid ? lead->pmu->name : "Pipeline",
				lead->exclude & EXCLUDE_KERNEL ? " user" :
				lead->exclude & EXCLUDE_USER ? " kernel" : "",
				level > 1 ? ", level 2" : "",
				binding_is_printed(metrics, lead) ? ", " PRINTED_LABEL : "");
	struct panel *panel = add_panel(timeline, origin, title);

	panel->level = level;
	for (const struct binding *node = metrics->bindings; node < metrics->bindings + metrics->nr;
	     node++) {
		int had = panel->nr;

		if (!is_in_stack(node, lead, 1))
			continue;
		if (level > 1)
			add_parts(timeline, panel, metrics, node);
		if (panel->nr == had)
			add_track(timeline, panel, metrics, node);
	}
	free(title);
}

/* Whether it is shown, and no node of it is missing that the others would take the place of. */
static bool has_level2(const struct metrics *metrics, const struct binding *lead)
{
	bool any = false;

	for (const struct binding *node = metrics->bindings; node < metrics->bindings + metrics->nr;
	     node++) {
		if (is_in_stack(node, lead, 2) && !node->shown)
			return false;
		any |= is_in_stack(node, lead, 2);
	}
	return any;
}

/* Each gets a panel, as their units differ. The CPUs that a machine has utilized are its number. */
static void add_metrics(struct timeline *timeline, const struct origin *origin)
{
	const struct metrics *metrics = &origin->view->metrics;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];
		struct panel *panel;
		char *title;

		if (!binding->asked && !timeline->plan->follows && metrics->nr_shown > 1 &&
		    !strcmp(binding->metric->id, CPU_METRIC))
			continue;
		if (timeline->nr_tracks == MOST_METRICS) {
			note("--svg plots the first %d metrics: choose others with -M or -e", MOST_METRICS);
			return;
		}
		title = xasprintf("%s%s%s", binding->title, binding->pmu->hybrid ? " of " : "",
				  binding->pmu->hybrid ? binding->pmu->name : "");
		panel = add_panel(timeline, origin, title);
		panel->plain = true;
		add_track(timeline, panel, metrics, binding);
		free(title);
	}
}

static void add_scope(struct timeline *timeline, const struct origin *origin)
{
	const struct view *sockets = origin->view->sockets;
	const struct metrics *metrics = &origin->view->metrics;

	add_bandwidth(timeline, origin);
	for (int level = 1; level <= 2; level++)
		for (int i = 0; i < metrics->nr_shown; i++)
			if (metrics_leads_level1(metrics, i) &&
			    (level == 1 || has_level2(metrics, metrics->shown[i])))
				add_topdown(timeline, origin, metrics->shown[i], level);
	for (int i = 0; sockets != origin->view && i < sockets->scopes.nr; i++)
		add_bandwidth(timeline, &(struct origin){ sockets, i, true });
}

static bool has_unplotted(const struct metrics *metrics)
{
	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];

		if ((binding->asked || binding->group & GROUP_POWER) && !binding->metric->level &&
		    !strstr(binding->metric->id, "mib"))
			return true;
	}
	return false;
}

static int timeline_begin(struct sink *sink, const struct view *view)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);

	timeline->plan = view->plan;
	timeline->phase = view->phase;
	if (view->sockets->scopes.nr > MOST_SOCKETS)
		return fail("--svg plots up to %d sockets, and this file has %d", MOST_SOCKETS,
			    view->sockets->scopes.nr);
	for (int scope = 0; scope < view->scopes.nr; scope++)
		add_scope(timeline, &(struct origin){ view, scope, false });
	for (int scope = 0, nr = timeline->nr_tracks ? 0 : view->scopes.nr; scope < nr; scope++)
		add_metrics(timeline, &(struct origin){ view, scope, false });
	if (!timeline->nr_tracks)
		return fail("nothing to plot: these events give no metric; add one with --metric ID=FORMULA");
	if (!timeline->plot.panels->plain && has_unplotted(&view->metrics))
		note("beside the traffic and topdown levels 1 and 2, --svg plots no metrics: choose those alone with -M");
	timeline->bins = xcalloc(timeline->nr_tracks, sizeof(*timeline->bins));
	strip_init(&timeline->plot.strip, timeline->nr_tracks);
	return 0;
}

static struct bin bin_from(const struct metric_value *mval, const struct panel *panel, double seconds,
			   unsigned int marks)
{
	if (mval->doubtful)
		marks |= MARK_DOUBTFUL;
	/* Weighted by slots, a column's node is that of its whole stretch of time. */
	if (panel->level)
		return bin_of(fmin(fmax(mval->value, 0), 100), mval->slots, marks);
	return bin_of(panel->plain ? fmax(mval->value, 0) : mval->value / seconds, seconds, marks);
}

static void fill_bins(struct timeline *timeline, int index, const struct result *result, double seconds,
		      unsigned int marks)
{
	const struct origin *origin = &timeline->origins[index];
	const struct result *own = origin->of_socket ? result->sockets : result;
	const struct metric_value *mvals = own ? result_mvals(own, origin->scope) : NULL;
	struct panel *panel = &timeline->plot.panels[index];
	int end = panel->first + panel->nr;
	bool whole = mvals;

	panel->peak_doubtful = origin->view->metrics.peak_exceeded;
	for (int i = panel->first; whole && i < end; i++)
		whole = !isnan(mvals[timeline->bindings[i]].value);
	for (int i = panel->first; i < end; i++) {
		const struct metric_value *mval = mvals ? &mvals[timeline->bindings[i]] : NULL;

		/* A stack that lacks a layer would put the others in the wrong place. */
		if (!mval || (panel->level ? !whole : isnan(mval->value)))
			timeline->bins[i] = bin_of(0, 0, marks | MARK_GAP);
		else
			timeline->bins[i] = bin_from(mval, panel, seconds, marks);
	}
}

static void append_pause(struct timeline *timeline, u64 ns, unsigned int marks)
{
	if (!ns)
		return;
	timeline->counting = false;
	for (int i = 0; i < timeline->nr_tracks; i++)
		timeline->bins[i] = bin_of(0, 0, marks | MARK_PAUSED);
	strip_append(&timeline->plot.strip, (double)ns / 1e9, timeline->bins);
}

static void timeline_mark(struct sink *sink, const struct mark *mark, u64 time)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);
	struct stretch stretch = { .start = (double)time / 1e9, .kind = STRETCH_PHASE };

	if (mark) {
		snprintf(stretch.name, sizeof(stretch.name), "%s", mark->name);
		band_add(&timeline->early, &stretch);
		return;
	}
	timeline->early.nr = 0;
	timeline->in_run = false;
	timeline->counting = false;
	if (timeline->plot.band.nr)
		band_add(&timeline->plot.band, &(struct stretch){ .start = timeline->plot.strip.length });
}

/* The strip's end is the run's time @start. */
static void place_marks(struct timeline *timeline, u64 start)
{
	for (int i = 0; i < timeline->early.nr; i++) {
		struct stretch stretch = timeline->early.list[i];

		stretch.start = timeline->plot.strip.length + fmax(stretch.start - (double)start / 1e9, 0);
		band_add(&timeline->plot.band, &stretch);
	}
	timeline->early.nr = 0;
}

static int timeline_interval(struct sink *sink, const struct result *result)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);
	const struct interval *interval = result->interval;
	double seconds = (double)interval->duration / 1e9;
	unsigned int marks = interval->gap ? MARK_GAP : 0;
	u64 start = interval_start(interval), paused_after;
	/* --phase leaves out the intervals that have none of it. */
	u64 left_out = timeline->in_run && timeline->phase && start > timeline->time ? start - timeline->time : 0;

	if (start == interval->time)
		return 0;
	if (!timeline->nr_intervals++) {
		timeline->plot.origin = (double)start / 1e9;
		timeline->started = interval->wall ? interval->wall - interval->time : 0;
	} else if (start < timeline->time) {
		marks |= MARK_NEW_RUN;
	}
	timeline->time = interval->time;
	timeline->in_run = true;

	place_marks(timeline, start - left_out);
	append_pause(timeline, left_out, 0);
	/* An interval does not tell which of its parts was counted. Mostly there is one change. */
	paused_after = timeline->counting && interval->duration ? interval->paused : 0;
	append_pause(timeline, interval->paused - paused_after, marks);
	if (!interval->duration)
		return 0;
	for (int i = 0; i < timeline->plot.nr_panels; i++)
		fill_bins(timeline, i, result, seconds, marks);
	strip_append(&timeline->plot.strip, seconds, timeline->bins);
	timeline->counting = true;
	append_pause(timeline, paused_after, 0);
	return 0;
}

static void describe(const struct timeline *timeline, int nr_runs, struct buf *text)
{
	if (*timeline->plan->machine.cpu.name)
		buf_printf(text, "%s, ", timeline->plan->machine.cpu.name);
	if (timeline->phase)
		buf_printf(text, "phase '%s', ", timeline->phase);
	if (timeline->plan->cpu_list)
		buf_printf(text, "CPUs %s, ", timeline->plan->cpu_list);
	buf_printf(text, "%" PRIu64 " interval%s", timeline->nr_intervals,
		   timeline->nr_intervals == 1 ? "" : "s");
	if (nr_runs > 1)
		buf_printf(text, " in %d runs, end to end", nr_runs);
	if (timeline->started) {
		buf_text(text, ", started ");
		buf_utc(text, timeline->started);
	}
}

static void name_subject(const struct plan *plan, struct buf *title)
{
	if (plan->pids || plan->tids)
		buf_printf(title, "%s %s", plan->pids ? "Process" : "Thread", plan->pids ?: plan->tids);
	else if (plan->cgroups.nr && (plan->follows || !plan->command))
		buf_text(title, plan->cgroups.list[0]);
	else if (plan->command)
		buf_text(title, plan->command);
	else
		buf_text(title, plan->target_unstated || plan->per_task ? "Counters" :
									  "System-wide counters");
}

static int timeline_summary(struct sink *sink, const struct result *result)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);
	struct buf title = {}, subtitle = {};
	struct report report = {};
	int err;

	if (!timeline->nr_intervals)
		return fail("nothing to plot: no interval in the file has a length");
	describe(timeline, result->nr_runs, &subtitle);
	name_subject(timeline->plan, &title);
	timeline->plot.title = buf_string(&title);
	timeline->plot.subtitle = buf_string(&subtitle);
	band_fold(&timeline->plot.band, timeline->plot.strip.length / MAX_COLUMNS);
	report_add(&report, (struct part){ .type = PART_PLOT, .plot = &timeline->plot });
	err = report_render(&report, timeline->renderer);
	report_free(&report);
	buf_free(&subtitle);
	buf_free(&title);
	return err;
}

static int timeline_close(struct sink *sink)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);

	renderer_close(timeline->renderer);
	strip_free(&timeline->plot.strip);
	band_free(&timeline->plot.band);
	band_free(&timeline->early);
	free(timeline->plot.series);
	free(timeline->plot.panels);
	free(timeline->origins);
	free(timeline->bindings);
	free(timeline->bins);
	free(timeline);
	return 0;
}

static const struct sink_ops timeline_ops = {
	.begin = timeline_begin,
	.interval = timeline_interval,
	.summary = timeline_summary,
	.mark = timeline_mark,
	.close = timeline_close,
};

struct sink *timeline_sink(struct renderer *renderer)
{
	struct timeline *timeline = xcalloc(1, sizeof(*timeline));

	timeline->sink.ops = &timeline_ops;
	timeline->sink.wants_sockets = WANT_ALWAYS;
	timeline->renderer = renderer;
	return &timeline->sink;
}
