// SPDX-License-Identifier: GPL-2.0
/* Choosing between rows and columns, and what text has around the totals. */
#include <inttypes.h>
#include <stdlib.h>

#include "aggr/task_view.h"
#include "report/profile.h"
#include "report/topdown.h"

#define TERMINAL_LIMIT	20	/* rows of --by, so that an interval fits the screen */

static struct layout *to_layout(struct sink *sink)
{
	return container_of(sink, struct layout, sink);
}

bool layout_has_columns(const struct layout_options *options, bool text, enum request request,
			bool by_task)
{
	if (options->metric_only != TOGGLE_AUTO || options->explains)
		return options->metric_only != TOGGLE_OFF;
	if (by_task || options->merges_hybrid)
		return !options->merges_hybrid;
	return text && request != REQUEST_EVENTS && request != REQUEST_NOTHING &&
	       (request != REQUEST_DEFAULT || options->intervals);
}

static bool needs_trees(const struct layout *layout, bool columns)
{
	const struct metrics *metrics = &layout->view->metrics;

	if (layout->format != FORMAT_TEXT || layout->options.metric_only != TOGGLE_AUTO)
		return false;
	if (!columns || layout->tasks)
		return tree_is_deep(metrics);
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->metric->flags & METRIC_VENDORS && metrics->shown[i]->asked)
			return true;
	return metrics_depth(metrics) > 1;
}

static void init_tables(struct layout *layout)
{
	struct field_table *tables[] = { &layout->intervals, &layout->totals };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		fields_free(tables[i]);
		(layout->view->samples ? profile_init_records :
		 layout->rows	       ? rows_init_table :
					 flat_init_table)(layout, tables[i]);
	}
}

static int check_continues(struct layout *layout)
{
	struct renderer *renderer = layout->renderer;

	if (layout->rows || renderer->ops->continues(renderer, &layout->intervals.table))
		return 0;
	/* Only one of the two runs may have had the fields of phases. */
	layout->has_phases = !layout->has_phases || layout->view->phase;
	init_tables(layout);
	if (renderer->ops->continues(renderer, &layout->intervals.table))
		return 0;
	return fail("%s has other columns than this run: append to another file", layout->path);
}

/* The headings come before it is known whether there are marks, whose totals must fit them. */
static bool may_get_phases(const struct layout *layout)
{
	const struct plan *plan = layout->view->plan;

	return layout->format == FORMAT_CSV && layout->options.intervals && layout->sink.wants_phases &&
	       !plan->from_perf_stat && (plan->command || plan->controlled);
}

static int begin_profile(struct layout *layout, const struct view *view)
{
	layout->limit = view->samples->limit ?: layout->renderer->width ? TERMINAL_LIMIT : DEFAULT_LIMIT;
	layout->has_phases = view->phase || may_get_phases(layout);
	init_tables(layout);
	return check_continues(layout);
}

static int layout_begin(struct sink *sink, const struct view *view)
{
	struct layout *layout = to_layout(sink);
	const struct plan *plan = view->plan;
	bool columns = layout_has_columns(&layout->options, layout->format == FORMAT_TEXT, plan->request, view->by);

	sink->wants_phases = layout_has_summary(&layout->options, plan->nr_runs) && !layout->options.explains;
	layout->view = view;
	if (layout->options.explains && !layout->options.intervals)
		return 0;
	if (view->samples)
		return begin_profile(layout, view);
	layout->tasks = view->tasks[view->by];
	layout->view = layout->tasks ? &layout->tasks->view : view;
	if (layout->tasks)
		layout->limit = layout->tasks->order.limit ?: layout->renderer->width ? TERMINAL_LIMIT :
											DEFAULT_LIMIT;
	layout->has_trees = needs_trees(layout, columns);
	layout->has_deep_trees = columns && layout->has_trees && tree_is_deep(&layout->view->metrics);
	layout->rows = columns ? NULL : rows_new(layout);
	layout->flat = columns || layout->has_trees ? flat_new(layout) : NULL;
	if (columns && !flat_count_columns(layout->flat))
		return fail("these events give no metric to print: use --no-metric-only for their counts");
	sink->prints_rows = !columns;
	if (columns && flat_have_sockets(layout->flat))
		sink->wants_sockets = WANT_ALWAYS;
	layout->has_phases = view->phase || (columns && may_get_phases(layout));
	init_tables(layout);
	return check_continues(layout);
}

static void add_table(struct layout *layout, struct field_table *table, const struct result *result)
{
	(layout->rows ? rows_add : flat_add)(layout, table, result);
	report_table(&layout->report, &table->table);
}

static noinline void add_profile(struct layout *layout, struct field_table *table, const struct result *result)
{
	struct sample_view *view = layout->view->samples;
	struct buf losses = {};

	sample_view_sort(view, result->samples, layout->limit, !view->limit);
	if (layout->format != FORMAT_TEXT) {
		profile_add_records(layout, table, result);
		report_table(&layout->report, &table->table);
		return;
	}
	if (layout->options.timestamp && result->interval->wall) {
		buf_text(report_text(&layout->report), "# ");
		buf_utc(&layout->report.text, result->interval->wall);
		buf_char(&layout->report.text, '\n');
	}
	table_free(&layout->profile);
	profile_fill_table(&layout->profile, view, result_sampled_time(result),
			   result->nr_runs ? ABSENT_CELL : cell_seconds(result->interval->time), true);
	if (view->nr_rows)
		report_table(&layout->report, &layout->profile);
	else if (result->nr_runs)
		buf_text(report_text(&layout->report), " There are no samples.\n");
	else
		buf_printf(report_text(&layout->report), "# There are no samples up to %.3f s.\n",
			   (double)result->interval->time / NSEC_PER_SEC);
	profile_put_losses(&losses, view);
	if (losses.len && !result->nr_runs)
		buf_printf(report_text(&layout->report), "# In this interval, %s.\n", buf_string(&losses));
	buf_char(report_text(&layout->report), '\n');
	if (result->nr_runs && (!result->phase || layout->view->phase))
		profile_put_legend(&layout->report.text, view, layout->numerals);
	buf_free(&losses);
}

static noinline void add_marks(struct layout *layout)
{
	struct buf *out = report_text(&layout->report);

	buf_text(out, "# Phase '");
	buf_label(out, layout->mark.name, 0);
	buf_printf(out, "' began at %.3f s", (double)layout->mark_time / NSEC_PER_SEC);
	if (layout->nr_marks > 1)
		buf_printf(out, ", with the last of %" PRIu64 " marks", layout->nr_marks);
	buf_text(out, ".\n");
}

static int layout_interval(struct sink *sink, const struct result *result)
{
	struct layout *layout = to_layout(sink);

	if (!layout->options.intervals)
		return 0;
	if (layout->tasks)
		result = task_view_sort(layout->tasks, &result->tasks[layout->tasks->order.by], NULL,
					layout->limit);
	if (layout->nr_marks)
		add_marks(layout);
	if (layout->view->samples)
		add_profile(layout, &layout->intervals, result);
	else if (layout->has_deep_trees)
		trees_add(layout, result);
	else
		add_table(layout, &layout->intervals, result);
	layout->nr_marks = 0;
	layout->report.is_final = false;
	return report_render(&layout->report, layout->renderer);
}

static void layout_mark(struct sink *sink, const struct mark *mark, u64 time)
{
	struct layout *layout = to_layout(sink);

	if (layout->view->phase)
		return;
	layout->nr_marks = mark ? layout->nr_marks + 1 : 0;
	layout->mark_time = time;
	layout->mark = mark ? *mark : (struct mark){};
}

static void put_subject(struct layout *layout)
{
	const struct plan *plan = layout->view->plan;
	const char *quote = plan->target_unstated ? "" : "'", *ids = plan->pids ?: plan->tids;
	struct buf *out = &layout->report.text;

	if ((plan->split || plan->sampling.plan) && plan->cgroups.nr) {
		ids = plan->cgroups.list[0];
		buf_text(out, "cgroup ");
	} else if (ids) {
		buf_text(out, plan->pids ? "process id " : "thread id ");
	}
	buf_text(out, quote);
	if (ids) {
		buf_label(out, ids, 0);
	} else if (plan->target_unstated) {
		buf_text(out, "an unstated target");
	} else if ((plan->per_task || plan->request == REQUEST_NOTHING) && plan->command) {
		buf_label(out, plan->command, 0);
	} else if (plan->cpu_list) {
		buf_text(out, "CPU(s) ");
		buf_label(out, plan->cpu_list, 0);
	} else {
		buf_text(out, plan->per_task ? "a workload" : "system wide");
	}
	buf_text(out, quote);
}

static void add_banner(struct layout *layout, const struct result *result)
{
	const struct plan *plan = layout->view->plan;
	struct buf *out = report_text(&layout->report);

	/* After the whole run's totals, the subject is known. */
	if (result->phase && !layout->view->phase) {
		buf_text(out, "\n Phase '");
	} else {
		if (plan->label) {
			buf_text(out, "# label: ");
			buf_label(out, plan->label, 0);
			buf_char(out, '\n');
		}
		buf_text(out, layout->view->samples ? "\n Profile of " : "\n Performance counter stats for ");
		put_subject(layout);
		buf_text(out, result->phase ? ", phase '" : "");
	}
	if (result->phase) {
		buf_label(out, result->phase, 0);
		buf_text(out, "', ");
		buf_printf(out, "%.*f", phase_count_decimals(result), result->phase_count);
		buf_text(out, result->phase_count == 1 ? " time" : " times");
	}
	if (layout->tasks)
		buf_printf(out, ", by %s", task_kind_names[layout->view->scopes.by]);
	if (layout->view->samples)
		buf_printf(out, ", by %s", sort_key_words[layout->view->samples->key]);
	if (result->nr_runs > 1 && plan->repeats != REPEATS_UNKNOWN)
		buf_printf(out, " (%d runs)", result->nr_runs);
	buf_text(out, ":\n\n");
}

static void put_seconds(struct layout *layout, u64 ns, const char *what)
{
	struct numerals numerals = *layout->numerals;

	*numerals.separator = '\0';
	buf_decimal(&layout->report.text, ns, 9, 18, &numerals);
	buf_text(&layout->report.text, what);
}

/* As in perf, a bar grows with the run's distance from the mean, by a '#' for each 5%. */
static void put_runs(struct layout *layout, const struct result *result)
{
	double mean = (double)result->interval->duration / NSEC_PER_SEC;
	struct buf *out = &layout->report.text;

	buf_text(out, "           # Table of individual measurements:\n");
	for (int i = 0; i < result->nr_runs; i++) {
		double offset = (double)result->durations[i] / NSEC_PER_SEC - mean;

		put_seconds(layout, result->durations[i], offset < 0 ? " (-" : " (+");
		buf_fixed(out, fabs(offset), 9, 0, layout->numerals);
		buf_printf(out, ") %.*s\n", 1 + (int)fmin(fabs(offset) / mean * 20, 19), "####################");
	}
	buf_text(out, "\n           # Final result:\n");
}

/* As a comment, a line cannot be taken for the row of an event. */
static void put_amount(struct layout *layout, double amount, const char *unit, const char *words, bool doubtful)
{
	buf_char(&layout->report.text, '#');
	buf_fixed(&layout->report.text, amount, 2, 17, layout->numerals);
	buf_printf(&layout->report.text, " %s %s%s\n", unit, words, doubtful ? "  (doubtful)" : "");
}

/* What a table leaves out of its columns, over all of its scopes. */
static void put_amounts(struct layout *layout, const struct result *result)
{
	static const struct {
		const char *id, *unit, *words;
	} amounts[] = {
		{ "read_mib", "MiB", "read" }, { "write_mib", "MiB", "written" },
		{ "package_joules", "Joules", "in the package" }, { "dram_joules", "Joules", "in DRAM" },
	};
	const struct view *view = layout->view;
	size_t start = layout->report.text.len;

	for (size_t i = 0; i < ARRAY_SIZE(amounts); i++) {
		const struct binding *binding = metrics_find(&view->metrics, amounts[i].id);
		bool doubtful = false, known = false;
		double sum = 0;

		if (!binding || flat_have(layout->flat, binding->id))
			continue;
		for (int scope = 0; scope < view->scopes.nr; scope++) {
			const struct metric_value *mval = result_mval(result, scope, binding);

			if (!view->scopes.list[scope].cpus[binding->event])
				continue;
			sum += fmax(mval->value, 0);
			known |= !isnan(mval->value);
			doubtful |= mval->doubtful || isnan(mval->value);
		}
		if (known)
			put_amount(layout, sum, amounts[i].unit, amounts[i].words, doubtful);
	}
	if (layout->report.text.len > start)
		buf_char(&layout->report.text, '\n');
}

static void put_sizes(struct layout *layout, const struct outcome *outcome)
{
	static const char * const words[] = { "resident at most", "read from storage", "written to storage" };

	for (int i = 0; i < NR_SIZES; i++)
		if (!isnan(outcome_mib(outcome, i)))
			put_amount(layout, outcome_mib(outcome, i), "MiB", words[i], false);
	buf_char(&layout->report.text, '\n');
}

static void add_footer(struct layout *layout, const struct result *result)
{
	u64 elapsed = result->interval->duration;
	struct buf *out = report_text(&layout->report);

	if (!layout->view->samples || !result->phase || layout->view->phase)
		buf_char(out, '\n');
	if (layout->flat && !layout->rows)
		put_amounts(layout, result);
	if (elapsed && layout->options.lists_runs && result->durations)
		put_runs(layout, result);
	if (elapsed && result->nr_runs > 1) {
		put_seconds(layout, elapsed, " +- ");
		buf_fixed(out, result->elapsed_noise, 9, 0, layout->numerals);
		buf_text(out, " seconds time elapsed  ( +-");
		buf_fixed(out, 100 * result->elapsed_noise * NSEC_PER_SEC / (double)elapsed, 2, 6,
			  layout->numerals);
		buf_text(out, "% )\n\n");
	} else if (elapsed) {
		put_seconds(layout, elapsed, " seconds time elapsed\n\n");
	}
	if (result->disabled)
		put_seconds(layout, result->disabled, " seconds disabled, and left out\n\n");
	if (result->outcome.has_usage) {
		put_seconds(layout, result->outcome.user, " seconds user\n");
		put_seconds(layout, result->outcome.system, " seconds sys\n\n");
	}
	if (result->outcome.has_usage && result->outcome.has_resources)
		put_sizes(layout, &result->outcome);
	if (machine_legend(layout->view) && (!result->phase || layout->view->phase))
		buf_printf(out, " %s\n", machine_legend(layout->view));
}

static int layout_summary(struct sink *sink, const struct result *result)
{
	struct layout *layout = to_layout(sink);
	bool text = layout->format == FORMAT_TEXT;

	if (layout->options.explains)
		return explain_render(layout, result);
	layout->has_summary |= layout_has_summary(&layout->options, result->nr_runs);
	if (!layout->has_summary)
		return 0;
	/* Only a mark tells that there are phases. If headings have been printed by then, new ones follow. */
	if (result->has_phases && !layout->has_phases) {
		layout->has_phases = true;
		init_tables(layout);
	}
	if (layout->tasks)
		result = task_view_sort(layout->tasks, &result->tasks[layout->tasks->order.by], result,
					layout->limit);
	add_banner(layout, result);
	if (layout->view->samples)
		add_profile(layout, &layout->totals, result);
	else if (layout->rows || !layout->has_trees)
		add_table(layout, &layout->totals, result);
	layout->nr_blocks = !!layout->rows;
	if (layout->has_trees)
		trees_add(layout, result);
	if (text)
		add_footer(layout, result);
	if (text && !layout->view->samples)
		verdict_add(layout, result);
	if (text && layout->view->scopes.aggr == AGGR_CHANNEL)
		balance_add(layout, result);
	layout->report.is_final = true;
	return report_render(&layout->report, layout->renderer);
}

static int layout_flush(struct sink *sink)
{
	return renderer_flush(to_layout(sink)->renderer);
}

static int layout_close(struct sink *sink)
{
	struct layout *layout = to_layout(sink);
	int ret = renderer_close(layout->renderer);

	fields_free(&layout->intervals);
	fields_free(&layout->totals);
	table_free(&layout->profile);
	trees_free(layout);
	rows_free(layout->rows);
	flat_free(layout->flat);
	report_free(&layout->report);
	free(layout);
	return ret;
}

struct sink *layout_sink(const struct layout_options *options, struct renderer *renderer,
			 const char *path)
{
	static const struct sink_ops ops = {
		.begin = layout_begin,
		.interval = layout_interval,
		.summary = layout_summary,
		.mark = layout_mark,
		.flush = layout_flush,
		.close = layout_close,
	};
	struct layout *layout = xcalloc(1, sizeof(*layout));

	*layout = (struct layout){
		/* The verdict may give a socket a line. */
		.sink = { .ops = &ops, .wants_sockets = renderer->format == FORMAT_TEXT || options->explains ?
							WANT_IN_SUMMARY : WANT_NONE },
		.options = *options,
		.renderer = renderer,
		.path = path,
		.format = renderer->format,
		.numerals = &renderer->numerals,
	};
	return &layout->sink;
}
