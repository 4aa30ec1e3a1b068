// SPDX-License-Identifier: GPL-2.0
/* The sentence that ends a summary in text. It speaks for all that was counted. */
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "output/path.h"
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

/* Below level 2, some nodes are parts of the slots and others of the cycles. */
static void print_figure(const struct verdict *verdict, const struct binding *share)
{
	struct printer *printer = verdict->printer;

	buf_fixed(printer->out, figure_of(verdict, share)->value, 1, 0, &printer->numerals);
	buf_printf(printer->out, "%%%s%s%s)",
		   share->metric->level <= LAST_BUILT_IN_LEVEL ? " of slots" : "",
		   share->pmu->hybrid ? " on " : "", pmu_label(share->pmu));
}

static void print_share(const struct verdict *verdict, const struct binding *share)
{
	buf_text(verdict->printer->out, " (");
	buf_label(verdict->printer->out, metric_title(share->metric), 0);
	buf_text(verdict->printer->out, ", ");
	print_figure(verdict, share);
}

static void print_node(const struct verdict *verdict, const struct binding *node)
{
	const struct metric *metric = node->metric;
	struct buf *out = verdict->printer->out;

	buf_label(out, metric->cause ?: metric_title(metric), 0);
	if (metric->cause) {
		print_share(verdict, node);
		return;
	}
	buf_text(out, " (");
	print_figure(verdict, node);
	if (metric->meaning && *metric->meaning) {
		buf_text(out, ": ");
		buf_label(out, metric->meaning, 0);
	}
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

/* Whether the traffic says something of the bottleneck at the end of @path. */
static bool leads_to_memory(const struct path *path)
{
	return path->nr >= 2 && !strcmp(path->nodes[1]->metric->id, "memory_bound") &&
	       (path->nr == 2 || !strcmp(path->nodes[2]->metric->id, "tma_dram_bound"));
}

static void name_cause(const struct verdict *verdict)
{
	const struct metrics *metrics = verdict->metrics;
	struct path path = path_find(metrics, verdict->figures, verdict->useful->context);
	const struct binding *top = path.nr ? path.nodes[0] : verdict->useful;
	const struct binding *part = largest_part(metrics, verdict->figures, top);
	struct buf *out = verdict->printer->out;

	if (figure_of(verdict, verdict->useful)->doubtful ||
	    (part && figure_of(verdict, part)->doubtful &&
	     metrics_depth(metrics) <= LAST_BUILT_IN_LEVEL)) {
		buf_text(out, "No verdict: the shares are doubtful");
		return;
	}
	if (top == verdict->useful) {
		buf_text(out, "No kind of stall stands out");
		print_share(verdict, top);
		if (path.nr > LAST_BUILT_IN_LEVEL) {
			buf_text(out, "; the most to gain is in ");
			print_node(verdict, path.nodes[path.nr - 1]);
		}
		return;
	}
	buf_text(out, "The main bottleneck is ");
	print_node(verdict, path.nodes[path.nr - 1]);
	if (leads_to_memory(&path) && !metrics->run->follows)
		print_bandwidth(verdict);
	if (!part && metrics_may_have_level2(metrics, top))
		buf_text(out, "; --td-level 2 narrows it down, on CPUs that have level 2");
}

void print_verdict(struct printer *printer, const struct result *result)
{
	struct verdict verdict = { .printer = printer, .metrics = &printer->view->metrics };
	double seconds = (double)result->interval->duration / NSEC_PER_SEC, slots;

	/* Cgroups may overlap, and owners have each their own bottleneck. */
	if (printer->view->run->cgroups.nr > 1 || printer->roster)
		return;
	verdict.figures = xcalloc(verdict.metrics->nr, sizeof(*verdict.figures));
	compute_whole(&verdict, result->interval);
	slots = find_busiest(&verdict);
	if (verdict.useful) {
		buf_char(printer->out, ' ');
		if (slots < IDLE_SLOTS_PER_SECOND * seconds &&
		    !figure_of(&verdict, verdict.useful)->doubtful)
			buf_printf(printer->out, "No verdict: %s nearly idle",
				   printer->view->run->follows ? "what was counted was" : "the CPUs were");
		else
			name_cause(&verdict);
		buf_text(printer->out, ".\n");
	}
	free(verdict.figures);
}
