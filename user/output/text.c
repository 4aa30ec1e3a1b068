// SPDX-License-Identifier: GPL-2.0
/* The parts that both text layouts have. */
#include <inttypes.h>

#include "output/printer.h"

void print_header_start(struct printer *printer)
{
	buf_char(printer->out, '#');
	if (printer->style.timestamp)
		buf_label(printer->out, " timestamp", TIMESTAMP_WIDTH);
}

void print_printed_legend(struct printer *printer)
{
	const char *lead = "# Taken as perf printed them, not computed from counts: ";

	if (!printer->columns.printed.len)
		return;
	for (int i = 0; i < printer->columns.nr; i++) {
		if (!printer->columns.list[i].printed)
			continue;
		buf_text(printer->out, lead);
		buf_label(printer->out, printer->columns.list[i].named->title, 0);
		lead = ", ";
	}
	buf_char(printer->out, '\n');
}

void print_timestamp(struct printer *printer, const struct interval *interval)
{
	if (!printer->style.timestamp)
		return;
	if (!interval->wall) {
		buf_label(printer->out, "-", TIMESTAMP_WIDTH);
		return;
	}
	buf_utc(printer->out, interval->wall);
	buf_char(printer->out, ' ');
}

static void print_subject(struct printer *printer)
{
	const struct plan *plan = printer->view->plan;
	const char *quote = plan->target_unstated ? "" : "'", *ids = plan->pids ?: plan->tids;
	struct buf *out = printer->out;

	if (plan->split && plan->cgroups.nr) {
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

void print_banner(struct printer *printer, const struct result *result)
{
	const struct plan *plan = printer->view->plan;
	struct buf *out = printer->out;

	/* After the whole run's totals, the subject is known. */
	if (result->phase && !printer->view->phase) {
		buf_text(out, "\n Phase '");
	} else {
		buf_text(out, "\n Performance counter stats for ");
		print_subject(printer);
		buf_text(out, result->phase ? ", phase '" : "");
	}
	if (result->phase) {
		buf_label(out, result->phase, 0);
		buf_text(out, "', ");
		put_phase_count(out, result);
		buf_text(out, result->phase_count == 1 ? " time" : " times");
	}
	if (printer->roster)
		buf_printf(out, ", by %s", task_kind_names[printer->view->scopes.by]);
	if (result->nr_runs > 1 && plan->repeats != REPEATS_UNKNOWN)
		buf_printf(out, " (%d runs)", result->nr_runs);
	buf_text(out, ":\n\n");
}

void print_marks(struct printer *printer)
{
	struct buf *out = printer->out;

	buf_text(out, "# Phase '");
	buf_label(out, printer->mark.name, 0);
	buf_text(out, "' began at ");
	buf_fixed(out, (double)printer->mark_time / NSEC_PER_SEC, 3, 0, NULL);
	buf_text(out, " s");
	if (printer->nr_marks > 1)
		buf_printf(out, ", with the last of %" PRIu64 " marks", printer->nr_marks);
	buf_text(out, ".\n");
	printer->nr_marks = 0;
}

static void print_seconds(struct printer *printer, u64 ns, const char *what)
{
	struct numerals numerals = printer->numerals;

	*numerals.separator = '\0';
	buf_decimal(printer->out, ns, 9, 18, &numerals);
	buf_text(printer->out, what);
}

/* As in perf, a bar grows with the run's distance from the mean, by a '#' for each 5%. */
static void print_runs(struct printer *printer, const struct result *result)
{
	double mean = (double)result->interval->duration / NSEC_PER_SEC;
	struct buf *out = printer->out;

	buf_text(out, "           # Table of individual measurements:\n");
	for (int i = 0; i < result->nr_runs; i++) {
		double offset = (double)result->durations[i] / NSEC_PER_SEC - mean;

		print_seconds(printer, result->durations[i], offset < 0 ? " (-" : " (+");
		buf_fixed(out, fabs(offset), 9, 0, &printer->numerals);
		buf_printf(out, ") %.*s\n", 1 + (int)fmin(fabs(offset) / mean * 20, 19), "####################");
	}
	buf_text(out, "\n           # Final result:\n");
}

/* What a table leaves out of its columns, over all of its scopes. */
static void print_amounts(struct printer *printer, const struct result *result)
{
	static const struct {
		const char *id, *words;
	} amounts[] = {
		{ "read_mib", "MiB read" }, { "write_mib", "MiB written" },
		{ "package_joules", "Joules in the package" }, { "dram_joules", "Joules in DRAM" },
	};
	const struct view *view = printer->view;
	size_t start = printer->out->len;

	for (size_t i = 0; i < ARRAY_SIZE(amounts); i++) {
		const struct binding *binding = metrics_find(&view->metrics, amounts[i].id);
		bool doubtful = false, known = false;
		double sum = 0;

		if (!binding || columns_have(&printer->columns, binding))
			continue;
		for (int scope = 0; scope < view->scopes.nr; scope++) {
			const struct metric_value *figure = result_figure(view, result, scope, binding);

			if (!view->scopes.list[scope].cpus[binding->event])
				continue;
			sum += fmax(figure->value, 0);
			known |= !isnan(figure->value);
			doubtful |= figure->doubtful || isnan(figure->value);
		}
		if (!known)
			continue;
		buf_fixed(printer->out, sum, 2, 18, &printer->numerals);
		buf_printf(printer->out, " %s%s\n", amounts[i].words, doubtful ? "  (doubtful)" : "");
	}
	if (printer->out->len > start)
		buf_char(printer->out, '\n');
}

void print_footer(struct printer *printer, const struct result *result)
{
	u64 elapsed = result->interval->duration;
	struct buf *out = printer->out;

	buf_char(out, '\n');
	if (!printer->sink.prints_rows)
		print_amounts(printer, result);
	if (elapsed && printer->style.lists_runs && result->durations)
		print_runs(printer, result);
	if (elapsed && result->nr_runs > 1) {
		print_seconds(printer, elapsed, " +- ");
		buf_fixed(out, result->elapsed_noise, 9, 0, &printer->numerals);
		buf_text(out, " seconds time elapsed  ( +-");
		buf_fixed(out, 100 * result->elapsed_noise * NSEC_PER_SEC / (double)elapsed, 2, 6,
			  &printer->numerals);
		buf_text(out, "% )\n\n");
	} else if (elapsed) {
		print_seconds(printer, elapsed, " seconds time elapsed\n\n");
	}
	if (result->disabled)
		print_seconds(printer, result->disabled, " seconds disabled, and left out\n\n");
	if (result->outcome.has_usage) {
		print_seconds(printer, result->outcome.user, " seconds user\n");
		print_seconds(printer, result->outcome.system, " seconds sys\n\n");
	}
}
