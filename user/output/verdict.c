// SPDX-License-Identifier: GPL-2.0
/* The sentence that ends a summary in text. It speaks for the whole machine. */
#include <math.h>
#include <stdlib.h>

#include "output/printer.h"

/* A tenth of one CPU that issues four slots a cycle at 2 GHz. */
#define IDLE_SLOTS_PER_SECOND	8e8

struct verdict {
	struct printer *printer;
	const struct metrics *metrics;
	struct figure *figures;
	const struct binding *useful;	/* the share of useful work, on the busiest PMU */
};

static const struct figure *figure_of(const struct verdict *verdict, const struct binding *binding)
{
	return &verdict->figures[binding_index(verdict->metrics, binding)];
}

static void compute_whole(struct verdict *verdict, const struct interval *interval)
{
	const struct run *run = verdict->printer->view->run;
	struct value *sums = xcalloc(run->nr_events, sizeof(*sums));
	struct scopes whole;

	scopes_init(&whole, run, AGGR_GLOBAL);
	for (int i = 0; i < interval->nr_values; i++)
		value_add(&sums[i % run->nr_events], &interval->values[i]);
	metrics_compute(verdict->metrics, whole.list, sums, interval->duration, false,
			verdict->figures);
	scopes_free(&whole);
	free(sums);
}

/* Sets verdict->useful, and returns that PMU's slots. */
static double find_busiest(struct verdict *verdict)
{
	double most = 0;

	for (int i = 0; i < verdict->metrics->nr_shown; i++) {
		const struct binding *share = verdict->metrics->shown[i];

		if (share->metric->level == 1 && share->metric->flags & METRIC_GOOD &&
		    figure_of(verdict, share)->slots > most) {
			most = figure_of(verdict, share)->slots;
			verdict->useful = share;
		}
	}
	return most;
}

/* The largest level-1 stall that is past its threshold, whether or not it is shown; or NULL. */
static const struct binding *worst_stall(const struct verdict *verdict)
{
	const struct binding *worst = NULL;

	for (int i = 0; i < verdict->metrics->nr; i++) {
		const struct binding *share = &verdict->metrics->bindings[i];
		const struct figure *figure = figure_of(verdict, share);

		if (share->metric->level == 1 && share->context == verdict->useful->context &&
		    figure->colour == COLOUR_RED &&
		    (!worst || figure->value > figure_of(verdict, worst)->value))
			worst = share;
	}
	return worst;
}

/* The largest known part of @parent; NULL if there is none, or if no part is shown. */
static const struct binding *largest_part(const struct verdict *verdict,
					  const struct binding *parent)
{
	const struct binding *largest = NULL;
	bool any_shown = false;

	for (int i = 0; i < verdict->metrics->nr; i++) {
		const struct binding *part = &verdict->metrics->bindings[i];
		const struct metric *metric = part->metric;
		double value = figure_of(verdict, part)->value;

		if (metric->level != parent->metric->level + 1 ||
		    part->context != parent->context || !metric->parent ||
		    strcmp(metric->parent, parent->metric->id) != 0)
			continue;
		any_shown |= part->shown;
		if (!isnan(value) && (!largest || value > figure_of(verdict, largest)->value))
			largest = part;
	}
	return any_shown ? largest : NULL;
}

static void print_share(const struct verdict *verdict, const struct binding *share)
{
	struct printer *printer = verdict->printer;

	buf_text(printer->out, " (");
	buf_label(printer->out, metric_title(share->metric), 0);
	buf_text(printer->out, ", ");
	buf_fixed(printer->out, figure_of(verdict, share)->value, 1, 0, &printer->numerals);
	buf_printf(printer->out, "%% of slots%s%s)", share->pmu->hybrid ? " on " : "",
		   pmu_label(share->pmu));
}

static void print_bandwidth(const struct verdict *verdict)
{
	const struct binding *binding = metrics_find(verdict->metrics, "mib_per_s");
	const struct figure *rate = binding ? figure_of(verdict, binding) : NULL;
	struct printer *printer = verdict->printer;

	if (!rate || isnan(rate->value) || rate->doubtful) {
		buf_text(printer->out, ", and its bandwidth is not known");
		return;
	}
	buf_text(printer->out, ", at ");
	buf_fixed(printer->out, rate->value, 1, 0, &printer->numerals);
	buf_text(printer->out, " MiB/s");
}

static void name_cause(const struct verdict *verdict)
{
	const struct binding *cause = worst_stall(verdict);
	const struct binding *part = largest_part(verdict, cause ?: verdict->useful);
	struct buf *out = verdict->printer->out;

	if (figure_of(verdict, verdict->useful)->doubtful ||
	    (part && figure_of(verdict, part)->doubtful)) {
		buf_text(out, "No verdict: the shares are doubtful");
		return;
	}
	if (!cause) {
		buf_text(out, "No kind of stall stands out");
		print_share(verdict, verdict->useful);
		return;
	}
	cause = part ?: cause;
	buf_text(out, "The main bottleneck is ");
	buf_label(out, cause->metric->cause ?: metric_title(cause->metric), 0);
	print_share(verdict, cause);
	if (!strcmp(cause->metric->id, "memory_bound"))
		print_bandwidth(verdict);
	if (!part && metrics_may_have_level2(verdict->metrics, cause))
		buf_text(out, "; --td-level 2 narrows it down, on CPUs that have level 2");
}

void print_verdict(struct printer *printer, const struct result *result)
{
	struct verdict verdict = { .printer = printer, .metrics = &printer->view->metrics };
	double seconds = (double)result->interval->duration / NSEC_PER_SEC, slots;

	verdict.figures = xcalloc(verdict.metrics->nr, sizeof(*verdict.figures));
	compute_whole(&verdict, result->interval);
	slots = find_busiest(&verdict);
	if (verdict.useful) {
		buf_char(printer->out, ' ');
		if (slots < IDLE_SLOTS_PER_SECOND * seconds &&
		    !figure_of(&verdict, verdict.useful)->doubtful)
			buf_text(printer->out, "No verdict: the CPUs were nearly idle");
		else
			name_cause(&verdict);
		buf_text(printer->out, ".\n");
	}
	free(verdict.figures);
}
