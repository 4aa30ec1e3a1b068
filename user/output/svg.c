// SPDX-License-Identifier: GPL-2.0
/* The sink behind --svg: chooses the tracks, and turns each interval into their bins. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/stream.h"
#include "output/plot.h"
#include "output/svg.h"

struct svg {
	struct sink sink;
	const char *path;
	const struct run *run;
	struct plot plot;
	/* Per track */
	int *bindings;
	struct bin *bins;
	int nr_tracks;

	u64 nr_intervals;
	u64 time;		/* the end of the last interval */
	u64 started;		/* ns since 1970, or 0 */
};

static struct panel *next_panel(struct svg *svg)
{
	struct panel *panel = &svg->plot.panels[svg->plot.nr_panels++];

	panel->first = svg->nr_tracks;
	return panel;
}

static void add_track(struct svg *svg, struct panel *panel, const struct metrics *metrics,
		      const struct binding *binding)
{
	if (!binding)
		return;
	svg->plot.metrics[svg->nr_tracks] = binding->metric;
	svg->bindings[svg->nr_tracks++] = binding_index(metrics, binding);
	panel->nr++;
}

static void add_bandwidth(struct svg *svg, const struct metrics *metrics)
{
	const struct binding *reads = metrics_find(metrics, "read_mib");
	const struct binding *writes = metrics_find(metrics, "write_mib");
	struct panel *panel;

	if (!reads && !writes)
		return;
	panel = next_panel(svg);
	snprintf(panel->title, sizeof(panel->title), "DRAM bandwidth (MiB/s)");
	add_track(svg, panel, metrics, reads);
	add_track(svg, panel, metrics, writes);
}

/*
 * Shares add up only within one PMU and one set of modifiers, so each gets a panel.
 * It has them all, since a stack of some would not reach 100%.
 */
static void add_topdown(struct svg *svg, const struct metrics *metrics, const struct binding *lead)
{
	struct panel *panel = next_panel(svg);

	panel->stacked = true;
	snprintf(panel->title, sizeof(panel->title), "%.48s%s slots (%%)%s",
		 lead->pmu->hybrid ? lead->pmu->name : "Pipeline",
		 lead->exclude & EXCLUDE_KERNEL ? " user" :
		 lead->exclude & EXCLUDE_USER ? " kernel" : "",
		 binding_is_printed(metrics, lead) ? ", " PRINTED_LABEL : "");
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *binding = &metrics->bindings[i];

		if (binding->metric->level == 1 && binding->context == lead->context)
			add_track(svg, panel, metrics, binding);
	}
}

static int svg_begin(struct sink *sink, const struct view *view)
{
	struct svg *svg = container_of(sink, struct svg, sink);
	const struct metrics *metrics = &view->metrics;

	svg->run = view->run;
	svg->bindings = xcalloc(metrics->nr, sizeof(*svg->bindings));
	svg->bins = xcalloc(metrics->nr, sizeof(*svg->bins));
	svg->plot.metrics = xcalloc(metrics->nr, sizeof(const struct metric *));
	svg->plot.panels = xcalloc(metrics->nr, sizeof(*svg->plot.panels));

	add_bandwidth(svg, metrics);
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics_leads_level1(metrics, i))
			add_topdown(svg, metrics, metrics->shown[i]);
	if (!svg->nr_tracks && metrics->selective)
		return fail("nothing to plot among the metrics of -M: %s",
			    "select read_mib,write_mib or a share, or add --topdown");
	if (!svg->nr_tracks)
		return fail("nothing to plot: the file has neither memory nor topdown events; %s",
			    "record without -e, or with --topdown");
	strip_init(&svg->plot.strip, svg->nr_tracks);
	return 0;
}

static struct bin bin_from(const struct figure *figure, bool share, double seconds,
			     unsigned int marks)
{
	if (figure->doubtful)
		marks |= MARK_DOUBTFUL;
	/* Weighted by slots, a column's share is that of its whole stretch of time. */
	if (share)
		return bin_of(fmin(fmax(figure->value, 0), 100), figure->slots, marks);
	return bin_of(figure->value / seconds, seconds, marks);
}

static void fill_bins(struct svg *svg, const struct panel *panel, const struct figure *figures,
		       double seconds, unsigned int marks)
{
	int end = panel->first + panel->nr;
	bool whole = true;

	for (int i = panel->first; i < end; i++)
		whole &= !isnan(figures[svg->bindings[i]].value);
	for (int i = panel->first; i < end; i++) {
		const struct figure *figure = &figures[svg->bindings[i]];

		/* A stack that lacks a layer would put the others in the wrong place. */
		if (panel->stacked ? !whole : isnan(figure->value))
			svg->bins[i] = bin_of(0, 0, marks | MARK_GAP);
		else
			svg->bins[i] = bin_from(figure, panel->stacked, seconds, marks);
	}
}

static int svg_interval(struct sink *sink, const struct result *result)
{
	struct svg *svg = container_of(sink, struct svg, sink);
	const struct interval *interval = result->interval;
	double seconds = (double)interval->duration / 1e9;
	unsigned int marks = interval->gap ? MARK_GAP : 0;
	u64 start = interval->time - interval->duration;

	if (!interval->duration)
		return 0;
	if (!svg->nr_intervals++) {
		svg->plot.origin = (double)start / 1e9;
		svg->started = interval->wall ? interval->wall - interval->time : 0;
	} else if (start < svg->time) {
		marks |= MARK_NEW_RUN;
	}
	svg->time = interval->time;

	for (int i = 0; i < svg->plot.nr_panels; i++)
		fill_bins(svg, &svg->plot.panels[i], result->figures, seconds, marks);
	strip_append(&svg->plot.strip, seconds, svg->bins);
	return 0;
}

static void describe(const struct svg *svg, int nr_runs, struct buf *text)
{
	if (*svg->run->cpu.name)
		buf_printf(text, "%s, ", svg->run->cpu.name);
	if (svg->run->cpu_list)
		buf_printf(text, "CPUs %s, ", svg->run->cpu_list);
	buf_printf(text, "%" PRIu64 " interval%s", svg->nr_intervals,
		   svg->nr_intervals == 1 ? "" : "s");
	if (nr_runs > 1)
		buf_printf(text, " in %d runs, end to end", nr_runs);
	if (svg->started) {
		buf_text(text, ", started ");
		buf_utc(text, svg->started);
	}
}

static void name_subject(const struct run *run, struct buf *title)
{
	if (run->pids || run->tids)
		buf_printf(title, "%s %s", run->pids ? "Process" : "Thread", run->pids ?: run->tids);
	else if (run->cgroups.nr && (run->follows || !run->command))
		buf_text(title, run->cgroups.list[0]);
	else if (run->command)
		buf_text(title, run->command);
	else
		buf_text(title, run->target_unstated || run->per_task ? "Counters" :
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
	name_subject(svg->run, &title);
	svg->plot.title = buf_string(&title);
	svg->plot.subtitle = buf_string(&subtitle);
	plot_draw(&svg->plot, &stream.buf);
	buf_free(&subtitle);
	buf_free(&title);
	return stream_close(&stream);
}

static int svg_close(struct sink *sink)
{
	struct svg *svg = container_of(sink, struct svg, sink);

	strip_free(&svg->plot.strip);
	free(svg->plot.metrics);
	free(svg->plot.panels);
	free(svg->bindings);
	free(svg->bins);
	free(svg);
	return 0;
}

static const struct sink_ops svg_ops = {
	.begin = svg_begin,
	.interval = svg_interval,
	.summary = svg_summary,
	.close = svg_close,
};

struct sink *svg_sink(const char *path)
{
	struct svg *svg = xcalloc(1, sizeof(*svg));

	svg->sink.ops = &svg_ops;
	svg->path = path;
	return &svg->sink;
}
