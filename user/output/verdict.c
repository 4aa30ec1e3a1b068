// SPDX-License-Identifier: GPL-2.0
/*
 * The sentences that end a summary in text. The first speaks for all that was counted, and a
 * socket or a kind of core gets its own where that would say something else.
 */
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "output/path.h"
#include "output/saturation.h"

/* A tenth of one CPU that issues four slots a cycle at 2 GHz. */
#define IDLE_SLOTS_PER_SECOND	8e8

/* With less of a CPU than this, its stalls are not what makes a program slow. */
#define MOSTLY_WAITING		0.5

struct verdict {
	struct printer *printer;
	const struct metrics *metrics;
	const struct metric_value *figures;
	double seconds;
	double on_cpu;			/* the CPU time of a task or a cgroup, over @seconds; or NAN */
	const struct binding *useful;	/* the share of useful work, on the PMU that it is for */
};

static const struct metric_value *figure_of(const struct verdict *verdict, const struct binding *binding)
{
	return &verdict->figures[binding_index(verdict->metrics, binding)];
}

/* To be freed. */
static struct metric_value *compute_whole(const struct view *view, const struct interval *interval)
{
	struct metric_value *figures = xcalloc(view->metrics.nr, sizeof(*figures));
	const struct plan *plan = view->plan;
	struct value *sums = xcalloc(plan->nr_events, sizeof(*sums));
	struct scopes whole;

	scopes_init(&whole, plan, AGGR_GLOBAL);
	for (int i = 0; i < interval->nr_values; i++)
		value_add(&sums[i % plan->nr_events], &interval->values[i]);
	metrics_compute(&view->metrics, whole.list, sums, interval->duration, false, figures);
	scopes_free(&whole);
	free(sums);
	return figures;
}

static bool is_idle(const struct verdict *verdict)
{
	const struct metric_value *useful = figure_of(verdict, verdict->useful);

	return useful->slots < IDLE_SLOTS_PER_SECOND * verdict->seconds && !useful->doubtful;
}

/* The same verdict for @pmu, or else for the busiest one. It has no share if that has no slots. */
static struct verdict for_pmu(struct verdict verdict, const struct pmu *pmu)
{
	verdict.useful = busiest_share(verdict.metrics, verdict.figures, pmu);
	return verdict;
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
	const struct metric_value *rate = binding ? figure_of(verdict, binding) : NULL;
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

static bool mostly_waits(const struct verdict *verdict)
{
	return verdict->on_cpu < MOSTLY_WAITING;
}

static void name_cause(const struct verdict *verdict)
{
	const struct metrics *metrics = verdict->metrics;
	struct path path = path_find(metrics, verdict->figures, verdict->useful->context);
	const struct binding *top = path.nr ? path.nodes[0] : verdict->useful;
	const struct binding *part = largest_part(metrics, verdict->figures, top);
	struct buf *out = verdict->printer->out;

	if (isnan(figure_of(verdict, top)->value)) {
		buf_text(out, "No verdict: some of topdown's events were not counted");
		return;
	}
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
	buf_text(out, mostly_waits(verdict) ? "While it runs, the bottleneck is " :
					      "The main bottleneck is ");
	print_node(verdict, path.nodes[path.nr - 1]);
	if (leads_to_memory(&path) && !metrics->plan->follows)
		print_bandwidth(verdict);
	if (!part && metrics_may_have_level2(metrics, top))
		buf_text(out, "; --td-level 2 narrows it down, on CPUs that have level 2");
}

/* The share that it blames; NULL if there is no verdict, or no kind of stall stands out. */
static const struct binding *culprit_of(const struct verdict *verdict, struct path *path)
{
	if (!verdict->useful || is_idle(verdict) || figure_of(verdict, verdict->useful)->doubtful)
		return NULL;
	*path = path_find(verdict->metrics, verdict->figures, verdict->useful->context);
	return path->nr && path->nodes[0] != verdict->useful ? path->nodes[path->nr - 1] : NULL;
}

static enum stalls stalls_of(const struct verdict *verdict)
{
	struct path path;

	if (!culprit_of(verdict, &path) || strcmp(path.nodes[0]->metric->id, "backend_bound") != 0)
		return STALLS_ELSEWHERE;
	if (path.nr == 1)
		return largest_part(verdict->metrics, verdict->figures, path.nodes[0]) ?
		       STALLS_ELSEWHERE : STALLS_BACK_END;
	if (strcmp(path.nodes[1]->metric->id, "memory_bound") != 0)
		return STALLS_ELSEWHERE;
	if (metrics_depth(verdict->metrics) <= LAST_BUILT_IN_LEVEL)
		return STALLS_MEMORY;
	return path.nr > 2 && leads_to_memory(&path) ? STALLS_DRAM : STALLS_CACHES;
}

/* A kind of core that has only level 1 agrees with one that goes on from the same share. */
static bool differs(const struct verdict *part, const struct verdict *whole)
{
	struct path own, other;
	bool blames = culprit_of(part, &own), blamed = culprit_of(whole, &other);

	if (!part->useful || is_idle(part) || figure_of(part, part->useful)->doubtful)
		return false;
	for (int i = 0; blames && blamed && i < own.nr && i < other.nr; i++)
		if (strcmp(own.nodes[i]->metric->id, other.nodes[i]->metric->id) != 0)
			return true;
	return blames != blamed;
}

static void print_sentence(const struct verdict *verdict)
{
	struct printer *printer = verdict->printer;

	buf_char(printer->out, ' ');
	if (mostly_waits(verdict)) {
		buf_text(printer->out, "It mostly waits: it was on a CPU for ");
		buf_fixed(printer->out, 100 * verdict->on_cpu, 1, 0, &printer->numerals);
		buf_text(printer->out, "% of the time.");
		if (is_idle(verdict))
			return;
		buf_char(printer->out, ' ');
	}
	if (is_idle(verdict))
		buf_printf(printer->out, "No verdict: %s nearly idle",
			   printer->view->plan->follows ? "what was counted was" : "the CPUs were");
	else
		name_cause(verdict);
	buf_char(printer->out, '.');
}

/* A line for the busiest PMU and for memory, and one for each PMU that has another bottleneck. */
static void print_lines(const struct verdict *verdict, const char *label,
			struct saturation saturation, bool room_elsewhere)
{
	const struct metrics *metrics = verdict->metrics;
	struct buf *out = verdict->printer->out;
	size_t start = out->len, text;

	if (*label)
		buf_printf(out, " %s:", label);
	text = out->len;
	if (verdict->useful)
		print_sentence(verdict);
	/* Scripts know the machine's first line as it is. */
	if (verdict->useful && !*label) {
		buf_char(out, '\n');
		start = out->len;
		text = start;
	}
	print_saturation(verdict->printer, saturation, stalls_of(verdict), room_elsewhere);
	if (out->len == text)
		out->len = start;
	else
		buf_char(out, '\n');
	for (int i = 0; verdict->useful && i < metrics->nr_shown; i++) {
		const struct binding *share = metrics->shown[i];
		struct verdict other = for_pmu(*verdict, share->pmu);

		if (share != other.useful || !differs(&other, verdict))
			continue;
		if (*label)
			buf_printf(out, " %s:", label);
		print_sentence(&other);
		buf_char(out, '\n');
	}
}

static struct verdict for_socket(struct verdict verdict, const struct result *result, size_t socket)
{
	verdict.metrics = &verdict.printer->view->sockets->metrics;
	verdict.figures = &result->socket_figures[socket * verdict.metrics->nr];
	return for_pmu(verdict, NULL);
}

/* Returns whether any socket differs from the @whole, and sets the @loads that they have, as bits. */
static bool sockets_differ(const struct verdict *whole, const struct result *result,
			   unsigned int *loads)
{
	const struct scopes *sockets = &whole->printer->view->sockets->scopes;
	bool any = false;

	for (int i = 0; result->socket_figures && sockets->aggr == AGGR_SOCKET && i < sockets->nr; i++) {
		struct verdict socket = for_socket(*whole, result, i);

		any |= differs(&socket, whole);
		*loads |= BIT(saturation_of(socket.metrics, socket.figures).load);
	}
	*loads &= ~BIT(LOAD_UNKNOWN);
	return any || __builtin_popcount(*loads) > 1;
}

static void print_whole_and_sockets(const struct verdict *whole, const struct result *result)
{
	const struct scopes *sockets = &whole->printer->view->sockets->scopes;
	unsigned int loads = 0;

	if (!sockets_differ(whole, result, &loads)) {
		print_lines(whole, "", saturation_of(whole->metrics, whole->figures), false);
		return;
	}
	/* The mean of the sockets' memory says nothing of either. */
	print_lines(whole, "", (struct saturation){ .mib_per_s = NAN }, false);
	for (int i = 0; i < sockets->nr; i++) {
		struct verdict socket = for_socket(*whole, result, i);

		print_lines(&socket, sockets->list[i].name,
			    saturation_of(socket.metrics, socket.figures), loads & BIT(LOAD_LIGHT));
	}
}

/* The counters of a task or a cgroup are enabled only while it runs. Kinds of core share that time. */
static double time_on_cpus(const struct view *view, const struct interval *interval)
{
	const struct plan *plan = view->plan;
	int clock = view->metrics.clock;
	double ns = 0;

	if (!plan->follows)
		return NAN;
	for (int event = 0; event < plan->nr_events; event++) {
		bool counts = clock >= 0 ? event == clock :
			      plan->events[event].twin < 0 && event_id_is(&plan->events[event].id, "cycles");

		for (int i = event; counts && i < interval->nr_values; i += plan->nr_events)
			ns += wide_to_double(interval->values[i].enabled);
	}
	return ns > 0 ? ns : NAN;
}

void print_verdict(struct printer *printer, const struct result *result)
{
	struct verdict whole = {
		.printer = printer,
		.metrics = &printer->view->metrics,
		.seconds = (double)result->interval->duration / NSEC_PER_SEC,
		.on_cpu = time_on_cpus(printer->view, result->interval) /
			  (double)result->interval->duration,
	};
	struct metric_value *figures;

	/* Cgroups may overlap, and owners have each their own bottleneck. */
	if (printer->view->plan->cgroups.nr > 1 || printer->roster)
		return;
	figures = compute_whole(printer->view, result->interval);
	whole.figures = figures;
	whole = for_pmu(whole, NULL);
	print_whole_and_sockets(&whole, result);
	free(figures);
}
