// SPDX-License-Identifier: GPL-2.0
/* The sentence that ends a summary in text. It speaks for the whole machine. */
#include <math.h>
#include <stdlib.h>

#include "metrics/topdown.h"
#include "output/printer.h"

/* A tenth of one CPU that issues four slots a cycle at 2 GHz. */
#define IDLE_SLOTS_PER_SECOND	8e8

static const char * const causes[NR_METRICS] = {
	[M_BAD_SPECULATION] = "wasted speculation",
	[M_FRONTEND_BOUND] = "the front end",
	[M_BACKEND_BOUND] = "the back end",
	[M_BRANCH_MISPREDICT] = "mispredicted branches",
	[M_MACHINE_CLEARS] = "pipeline flushes",
	[M_FETCH_LATENCY] = "waiting for instructions",
	[M_FETCH_BANDWIDTH] = "slow decoding of instructions",
	[M_MEMORY_BOUND] = "memory",
	[M_CORE_BOUND] = "the execution units",
};

struct verdict {
	struct printer *printer;
	const struct metrics *metrics;
	struct figure *figures;
	const struct binding *busiest;	/* Retiring, of the PMU with the most slots */
};

static const struct figure *figure_of(const struct verdict *verdict, enum metric_id id)
{
	static const struct figure unknown = { .value = NAN };

	for (int i = 0; i < verdict->metrics->nr; i++) {
		const struct binding *binding = &verdict->metrics->bindings[i];

		if (binding->metric == id &&
		    (!metric_table[id].level || binding->context == verdict->busiest->context))
			return &verdict->figures[i];
	}
	return &unknown;
}

static void compute_whole(struct verdict *verdict, const struct interval *interval)
{
	const struct run *run = verdict->printer->view->run;
	struct value *sums = xcalloc(run->nr_events, sizeof(*sums));
	struct scopes whole;

	scopes_init(&whole, run, AGGR_GLOBAL);
	for (int i = 0; i < interval->nr_values; i++)
		value_add(&sums[i % run->nr_events], &interval->values[i]);
	metrics_compute(verdict->metrics, whole.list, sums, interval->duration, true,
			verdict->figures);
	scopes_free(&whole);
	free(sums);
}

static double find_busiest(struct verdict *verdict)
{
	double most = 0;

	for (int i = 0; i < verdict->metrics->nr; i++) {
		if (verdict->metrics->bindings[i].metric == M_RETIRING &&
		    verdict->figures[i].slots > most) {
			most = verdict->figures[i].slots;
			verdict->busiest = &verdict->metrics->bindings[i];
		}
	}
	return most;
}

/* The largest level-1 share that is past its threshold, or M_RETIRING if none is. */
static enum metric_id worst_share(const struct verdict *verdict)
{
	enum metric_id worst = M_RETIRING;

	for (int id = M_BAD_SPECULATION; id <= M_BACKEND_BOUND; id++)
		if (figure_of(verdict, id)->colour == COLOUR_RED &&
		    (worst == M_RETIRING ||
		     figure_of(verdict, id)->value > figure_of(verdict, worst)->value))
			worst = id;
	return worst;
}

static void print_share(const struct verdict *verdict, enum metric_id id)
{
	struct printer *printer = verdict->printer;

	buf_printf(printer->out, " (%s, ", metric_table[id].title);
	buf_fixed(printer->out, figure_of(verdict, id)->value, 1, 0, &printer->numerals);
	buf_printf(printer->out, "%% of slots%s%s)", *verdict->busiest->pmu ? " on " : "",
		   verdict->busiest->pmu);
}

static void print_bandwidth(const struct verdict *verdict)
{
	const struct figure *rate = figure_of(verdict, M_MIB_PER_S);
	struct printer *printer = verdict->printer;

	if (isnan(rate->value) || rate->doubtful) {
		buf_text(printer->out, ", and its bandwidth is not known");
		return;
	}
	buf_text(printer->out, ", at ");
	buf_fixed(printer->out, rate->value, 1, 0, &printer->numerals);
	buf_text(printer->out, " MiB/s");
}

static void name_cause(const struct verdict *verdict)
{
	enum metric_id cause = worst_share(verdict), child = topdown_first_child(cause);
	const struct figure *first = figure_of(verdict, child);
	struct buf *out = verdict->printer->out;

	if (figure_of(verdict, M_RETIRING)->doubtful || first->doubtful) {
		buf_text(out, "No verdict: the shares are doubtful");
		return;
	}
	if (cause == M_RETIRING) {
		buf_text(out, "No kind of stall stands out");
		print_share(verdict, cause);
		return;
	}
	if (!isnan(first->value))
		cause = child + (figure_of(verdict, child + 1)->value > first->value);
	buf_printf(out, "The main bottleneck is %s", causes[cause]);
	print_share(verdict, cause);
	if (cause == M_MEMORY_BOUND)
		print_bandwidth(verdict);
	if (metric_table[cause].level == 1 && metrics_may_have_level2(verdict->metrics, verdict->busiest))
		buf_text(out, "; --td-level 2 narrows it down, on CPUs that have level 2");
}

void print_verdict(struct printer *printer, const struct result *result)
{
	struct verdict verdict = { .printer = printer, .metrics = &printer->view->metrics };
	double seconds = (double)result->interval->duration / NSEC_PER_SEC, slots;

	verdict.figures = xcalloc(verdict.metrics->nr, sizeof(*verdict.figures));
	compute_whole(&verdict, result->interval);
	slots = find_busiest(&verdict);
	if (verdict.busiest) {
		buf_char(printer->out, ' ');
		if (slots < IDLE_SLOTS_PER_SECOND * seconds &&
		    !figure_of(&verdict, M_RETIRING)->doubtful)
			buf_text(printer->out, "No verdict: the CPUs were nearly idle");
		else
			name_cause(&verdict);
		buf_text(printer->out, ".\n");
	}
	free(verdict.figures);
}
