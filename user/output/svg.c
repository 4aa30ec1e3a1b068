// SPDX-License-Identifier: GPL-2.0
/* The sink behind --svg: chooses the tracks, and turns each interval into their bins. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/stream.h"
#include "output/path.h"
#include "output/plot.h"
#include "output/svg.h"

#define MOST_SOCKETS	64
#define MOST_FIGURES	16

/* Where a panel's figures come from. */
struct origin {
	const struct view *view;
	int scope;
	bool of_socket;
};

struct svg {
	struct sink sink;
	const char *path;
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
static struct panel *add_panel(struct svg *svg, const struct origin *origin, const char *title)
{
	const struct scope *scope = &origin->view->scopes.list[origin->scope];
	struct plot *plot = &svg->plot;
	struct panel *panel;

	plot->panels = xreallocarray(plot->panels, plot->nr_panels + 1, sizeof(*panel));
	svg->origins = xreallocarray(svg->origins, plot->nr_panels + 1, sizeof(*origin));
	svg->origins[plot->nr_panels] = *origin;
	panel = &plot->panels[plot->nr_panels++];
	*panel = (struct panel){ .first = svg->nr_tracks, .peak = NAN };
	snprintf(panel->title, sizeof(panel->title), "%.12s%s%.80s", scope->name,
		 *scope->name ? ": " : "", title);
	return panel;
}

static void add_track(struct svg *svg, struct panel *panel, const struct metrics *metrics,
		      const struct binding *binding)
{
	if (!binding)
		return;
	svg->plot.metrics = xreallocarray(svg->plot.metrics, svg->nr_tracks + 1,
					  sizeof(const struct metric *));
	svg->bindings = xreallocarray(svg->bindings, svg->nr_tracks + 1, sizeof(*svg->bindings));
	svg->plot.metrics[svg->nr_tracks] = binding->metric;
	svg->bindings[svg->nr_tracks++] = binding_index(metrics, binding);
	panel->nr++;
}

/* It is the sum that comes up against the peak. */
static void add_bandwidth(struct svg *svg, const struct origin *origin)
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
	panel = add_panel(svg, origin, "DRAM bandwidth (MiB/s)");
	if (total)
		panel->peak = scope->peak;
	panel->peak_words = peak_adjective(svg->plan->machine.peak.basis);
	add_track(svg, panel, metrics, reads);
	add_track(svg, panel, metrics, writes);
	add_track(svg, panel, metrics, any == total || !isnan(panel->peak) ? total : NULL);
}

static bool is_in_stack(const struct binding *share, const struct binding *lead, int level)
{
	return share->metric->level == level && share->context == lead->context;
}

/* The parts of each share of level 1 lie where that share does in its own panel. */
static void add_parts(struct svg *svg, struct panel *panel, const struct metrics *metrics,
		      const struct binding *share)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (is_part_of(metrics->shown[i], share))
			add_track(svg, panel, metrics, metrics->shown[i]);
}

/*
 * Shares add up only within one PMU and one set of modifiers, so each gets a panel.
 * It has them all, since a stack of some would not reach 100%.
 */
static void add_topdown(struct svg *svg, const struct origin *origin, const struct binding *lead,
			int level)
{
	const struct metrics *metrics = &origin->view->metrics;
	char *title = xasprintf("%s%s slots%s (%%)%s", lead->pmu->hybrid ? lead->pmu->name : "Pipeline",
				lead->exclude & EXCLUDE_KERNEL ? " user" :
				lead->exclude & EXCLUDE_USER ? " kernel" : "",
				level > 1 ? ", level 2" : "",
				binding_is_printed(metrics, lead) ? ", " PRINTED_LABEL : "");
	struct panel *panel = add_panel(svg, origin, title);

	panel->level = level;
	for (const struct binding *share = metrics->bindings; share < metrics->bindings + metrics->nr;
	     share++) {
		int had = panel->nr;

		if (!is_in_stack(share, lead, 1))
			continue;
		if (level > 1)
			add_parts(svg, panel, metrics, share);
		if (panel->nr == had)
			add_track(svg, panel, metrics, share);
	}
	free(title);
}

/* Whether it is shown, and no share of it is missing that the others would take the place of. */
static bool has_level2(const struct metrics *metrics, const struct binding *lead)
{
	bool any = false;

	for (const struct binding *share = metrics->bindings; share < metrics->bindings + metrics->nr;
	     share++) {
		if (is_in_stack(share, lead, 2) && !share->shown)
			return false;
		any |= is_in_stack(share, lead, 2);
	}
	return any;
}

/* Each gets a panel, as their units differ. The CPUs that a machine has utilized are its number. */
static void add_figures(struct svg *svg, const struct origin *origin)
{
	const struct metrics *metrics = &origin->view->metrics;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];
		struct panel *panel;
		char *title;

		if (!binding->asked && !svg->plan->follows && metrics->nr_shown > 1 &&
		    !strcmp(binding->metric->id, CPU_METRIC))
			continue;
		if (svg->nr_tracks == MOST_FIGURES) {
			note("--svg plots the first %d metrics: choose others with -M or -e", MOST_FIGURES);
			return;
		}
		title = xasprintf("%s%s%s", binding->title, binding->pmu->hybrid ? " of " : "",
				  binding->pmu->hybrid ? binding->pmu->name : "");
		panel = add_panel(svg, origin, title);
		panel->plain = true;
		add_track(svg, panel, metrics, binding);
		free(title);
	}
}

static void add_scope(struct svg *svg, const struct origin *origin)
{
	const struct view *sockets = origin->view->sockets;
	const struct metrics *metrics = &origin->view->metrics;

	add_bandwidth(svg, origin);
	for (int level = 1; level <= 2; level++)
		for (int i = 0; i < metrics->nr_shown; i++)
			if (metrics_leads_level1(metrics, i) &&
			    (level == 1 || has_level2(metrics, metrics->shown[i])))
				add_topdown(svg, origin, metrics->shown[i], level);
	for (int i = 0; sockets != origin->view && i < sockets->scopes.nr; i++)
		add_bandwidth(svg, &(struct origin){ sockets, i, true });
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

static int svg_begin(struct sink *sink, const struct view *view)
{
	struct svg *svg = container_of(sink, struct svg, sink);

	svg->plan = view->plan;
	svg->phase = view->phase;
	if (view->sockets->scopes.nr > MOST_SOCKETS)
		return fail("--svg plots up to %d sockets, and this file has %d", MOST_SOCKETS,
			    view->sockets->scopes.nr);
	for (int scope = 0; scope < view->scopes.nr; scope++)
		add_scope(svg, &(struct origin){ view, scope, false });
	for (int scope = 0, nr = svg->nr_tracks ? 0 : view->scopes.nr; scope < nr; scope++)
		add_figures(svg, &(struct origin){ view, scope, false });
	if (!svg->nr_tracks)
		return fail("nothing to plot: these events give no metric; add one with --metric ID=FORMULA");
	if (!svg->plot.panels->plain && has_unplotted(&view->metrics))
		note("beside the traffic and topdown levels 1 and 2, --svg plots no metrics: choose those alone with -M");
	svg->bins = xcalloc(svg->nr_tracks, sizeof(*svg->bins));
	strip_init(&svg->plot.strip, svg->nr_tracks);
	return 0;
}

static struct bin bin_from(const struct metric_value *figure, const struct panel *panel, double seconds,
			   unsigned int marks)
{
	if (figure->doubtful)
		marks |= MARK_DOUBTFUL;
	/* Weighted by slots, a column's share is that of its whole stretch of time. */
	if (panel->level)
		return bin_of(fmin(fmax(figure->value, 0), 100), figure->slots, marks);
	return bin_of(panel->plain ? fmax(figure->value, 0) : figure->value / seconds, seconds, marks);
}

static void fill_bins(struct svg *svg, int index, const struct result *result, double seconds,
		      unsigned int marks)
{
	const struct origin *origin = &svg->origins[index];
	const struct metric_value *figures = origin->of_socket ? result->socket_figures : result->figures;
	size_t first = (size_t)origin->scope * origin->view->metrics.nr;
	struct panel *panel = &svg->plot.panels[index];
	int end = panel->first + panel->nr;
	bool whole = figures;

	panel->peak_doubtful = origin->view->metrics.peak_exceeded;
	for (int i = panel->first; whole && i < end; i++)
		whole = !isnan(figures[first + svg->bindings[i]].value);
	for (int i = panel->first; i < end; i++) {
		const struct metric_value *figure = figures ? &figures[first + svg->bindings[i]] : NULL;

		/* A stack that lacks a layer would put the others in the wrong place. */
		if (!figure || (panel->level ? !whole : isnan(figure->value)))
			svg->bins[i] = bin_of(0, 0, marks | MARK_GAP);
		else
			svg->bins[i] = bin_from(figure, panel, seconds, marks);
	}
}

static void append_pause(struct svg *svg, u64 ns, unsigned int marks)
{
	if (!ns)
		return;
	svg->counting = false;
	for (int i = 0; i < svg->nr_tracks; i++)
		svg->bins[i] = bin_of(0, 0, marks | MARK_PAUSED);
	strip_append(&svg->plot.strip, (double)ns / 1e9, svg->bins);
}

static void svg_mark(struct sink *sink, const struct mark *mark, u64 time)
{
	struct svg *svg = container_of(sink, struct svg, sink);

	if (mark) {
		band_add(&svg->early, &(struct stretch){ (double)time / 1e9, STRETCH_PHASE, *mark });
		return;
	}
	svg->early.nr = 0;
	svg->in_run = false;
	svg->counting = false;
	if (svg->plot.band.nr)
		band_add(&svg->plot.band, &(struct stretch){ .start = svg->plot.strip.length });
}

/* The strip's end is the run's time @start. */
static void place_marks(struct svg *svg, u64 start)
{
	for (int i = 0; i < svg->early.nr; i++) {
		struct stretch stretch = svg->early.list[i];

		stretch.start = svg->plot.strip.length + fmax(stretch.start - (double)start / 1e9, 0);
		band_add(&svg->plot.band, &stretch);
	}
	svg->early.nr = 0;
}

static int svg_interval(struct sink *sink, const struct result *result)
{
	struct svg *svg = container_of(sink, struct svg, sink);
	const struct interval *interval = result->interval;
	double seconds = (double)interval->duration / 1e9;
	unsigned int marks = interval->gap ? MARK_GAP : 0;
	u64 start = interval_start(interval), paused_after;
	/* --phase leaves out the intervals that have none of it. */
	u64 left_out = svg->in_run && svg->phase && start > svg->time ? start - svg->time : 0;

	if (start == interval->time)
		return 0;
	if (!svg->nr_intervals++) {
		svg->plot.origin = (double)start / 1e9;
		svg->started = interval->wall ? interval->wall - interval->time : 0;
	} else if (start < svg->time) {
		marks |= MARK_NEW_RUN;
	}
	svg->time = interval->time;
	svg->in_run = true;

	place_marks(svg, start - left_out);
	append_pause(svg, left_out, 0);
	/* An interval does not tell which of its parts was counted. Mostly there is one change. */
	paused_after = svg->counting && interval->duration ? interval->paused : 0;
	append_pause(svg, interval->paused - paused_after, marks);
	if (!interval->duration)
		return 0;
	for (int i = 0; i < svg->plot.nr_panels; i++)
		fill_bins(svg, i, result, seconds, marks);
	strip_append(&svg->plot.strip, seconds, svg->bins);
	svg->counting = true;
	append_pause(svg, paused_after, 0);
	return 0;
}

static void describe(const struct svg *svg, int nr_runs, struct buf *text)
{
	if (*svg->plan->machine.cpu.name)
		buf_printf(text, "%s, ", svg->plan->machine.cpu.name);
	if (svg->phase)
		buf_printf(text, "phase '%s', ", svg->phase);
	if (svg->plan->cpu_list)
		buf_printf(text, "CPUs %s, ", svg->plan->cpu_list);
	buf_printf(text, "%" PRIu64 " interval%s", svg->nr_intervals,
		   svg->nr_intervals == 1 ? "" : "s");
	if (nr_runs > 1)
		buf_printf(text, " in %d runs, end to end", nr_runs);
	if (svg->started) {
		buf_text(text, ", started ");
		buf_utc(text, svg->started);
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

static int svg_summary(struct sink *sink, const struct result *result)
{
	struct svg *svg = container_of(sink, struct svg, sink);
	struct buf title = {}, subtitle = {};
	struct stream stream;

	if (!svg->nr_intervals)
		return fail("nothing to plot: no interval in the file has a length");
	if (stream_open(&stream, svg->path, false))
		return -1;
	describe(svg, result->nr_runs, &subtitle);
	name_subject(svg->plan, &title);
	svg->plot.title = buf_string(&title);
	svg->plot.subtitle = buf_string(&subtitle);
	band_fold(&svg->plot.band, svg->plot.strip.length / MAX_COLUMNS);
	plot_draw(&svg->plot, &stream.buf);
	buf_free(&subtitle);
	buf_free(&title);
	return stream_close(&stream);
}

static int svg_close(struct sink *sink)
{
	struct svg *svg = container_of(sink, struct svg, sink);

	strip_free(&svg->plot.strip);
	band_free(&svg->plot.band);
	band_free(&svg->early);
	free(svg->plot.metrics);
	free(svg->plot.panels);
	free(svg->origins);
	free(svg->bindings);
	free(svg->bins);
	free(svg);
	return 0;
}

static const struct sink_ops svg_ops = {
	.begin = svg_begin,
	.interval = svg_interval,
	.summary = svg_summary,
	.mark = svg_mark,
	.close = svg_close,
};

struct sink *svg_sink(const char *path)
{
	struct svg *svg = xcalloc(1, sizeof(*svg));

	svg->sink.ops = &svg_ops;
	svg->sink.wants_sockets = WANT_ALWAYS;
	svg->path = path;
	return &svg->sink;
}
