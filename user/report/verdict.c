// SPDX-License-Identifier: GPL-2.0
/*
 * The sentences that end a summary in text. The first speaks for all that was counted, and a
 * socket or a kind of core gets its own where that would say something else.
 */
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"

#include "report/fields.h"
#include "report/verdict.h"

/* A tenth of one CPU that issues four slots a cycle at 2 GHz. */
#define IDLE_SLOTS_PER_SECOND	8e8

/* With less of a CPU than this, its stalls are not what makes a program slow. */
#define MOSTLY_WAITING		0.5
/* In a shorter run, that may be only its start. */
#define LEAST_SECONDS		0.1

enum load {
	LOAD_UNKNOWN,		/* there is no peak, or the traffic is doubtful */
	LOAD_LIGHT,
	LOAD_MODERATE,
	LOAD_SATURATED,
	LOAD_PAST_PEAK,		/* so the peak is wrong */
};

/* What topdown says of the same time and place. */
enum stalls {
	STALLS_ELSEWHERE,
	STALLS_BACK_END,	/* and there is no level 2 to say more */
	STALLS_MEMORY,		/* and there is no level 3 */
	STALLS_CACHES,
	STALLS_DRAM,
};

struct saturation {
	enum load load;
	double percent;		/* of the peak */
	double mib_per_s;	/* NAN if it is unknown or doubtful */
};

/* Percent of the peak. Queues, and so latency, grow steeply from here on. */
#define SATURATED		80
/* Refresh and turning the bus round keep any load some 10 to 25% below the DIMMs' value. */
#define SATURATED_DIMMS		70
#define LIGHT			40
/* One channel of DDR3-1066 moves four times this. */
#define LIGHT_ANYWHERE		2000

#define CALIBRATE		"'pstat-read --calibrate'"

struct writing {
	const struct view *view;
	struct buf *out;
	const struct numerals *numerals;
	bool explains;		/* the time has been spoken of, and the tree has been followed */
};

static const struct metric_value *find_mval(const struct metrics *metrics, const struct metric_value *mvals,
					    const char *id)
{
	static const struct metric_value unknown = { .value = NAN };
	const struct binding *binding = metrics_find(metrics, id);

	return binding ? &mvals[binding_index(metrics, binding)] : &unknown;
}

static struct saturation saturation_of(const struct metrics *metrics, const struct metric_value *mvals)
{
	const struct metric_value *percent = find_mval(metrics, mvals, "percent_of_peak");
	const struct metric_value *rate = find_mval(metrics, mvals, "mib_per_s");
	struct saturation found = { LOAD_UNKNOWN, percent->value, rate->doubtful ? NAN : rate->value };

	if (isnan(percent->value) || rate->doubtful)
		return found;
	if (metrics->peak_exceeded || percent->value > PEAK_EXCEEDED)
		found.load = LOAD_PAST_PEAK;
	else if (percent->doubtful)
		found.load = LOAD_UNKNOWN;
	else if (percent->value >= (metrics->plan->machine.peak.basis == PEAK_DIMMS ? SATURATED_DIMMS : SATURATED))
		found.load = LOAD_SATURATED;
	else
		found.load = percent->value < LIGHT ? LOAD_LIGHT : LOAD_MODERATE;
	return found;
}

static void put_percent(const struct writing *to, const char *before, double percent)
{
	buf_text(to->out, before);
	buf_fixed(to->out, percent, percent < 9.95, 0, to->numerals);
	buf_printf(to->out, "%% of the %s peak", peak_adjective(to->view->plan->machine.peak.basis));
}

static void blame_latency(struct buf *out, enum stalls stalls)
{
	if (stalls == STALLS_BACK_END)
		buf_text(out, ", so bandwidth is not the cause: any stalls on memory come from latency or the caches.");
	else if (stalls == STALLS_MEMORY)
		buf_text(out, ", so the stalls come from latency or the caches, not from bandwidth. Try --td-level 3, which tells those apart on Intel.");
	else if (stalls == STALLS_CACHES)
		buf_text(out, ", so the stalls come from latency or the caches, not from bandwidth. Try a smaller working set, or a more regular order of access.");
	else
		buf_text(out, ", so the stalls come from latency, not from bandwidth. Try huge pages, prefetching, or memory on the local node.");
}

static void put_without_peak(const struct writing *to, double mib_per_s, enum stalls stalls)
{
	if (stalls < STALLS_MEMORY || isnan(mib_per_s) || to->view->plan->machine.peak.basis)
		return;
	if (mib_per_s < LIGHT_ANYWHERE && !to->view->plan->machine.cpu.midr) {
		buf_text(to->out, " That is little traffic for any machine");
		blame_latency(to->out, stalls);
	} else {
		buf_text(to->out, " To learn whether that is near its limit, run " CALIBRATE
			 " first, or give --peak.");
	}
}

/*
 * Add a sentence on it and on what to try, with a blank before it, if there is anything to say.
 * With @room_elsewhere, another socket's memory is lightly loaded.
 */
static void put_saturation(const struct writing *to,
			   struct saturation saturation, enum stalls stalls, bool room_elsewhere)
{
	struct buf *out = to->out;

	if (saturation.load == LOAD_UNKNOWN) {
		put_without_peak(to, saturation.mib_per_s, stalls);
	} else if (saturation.load == LOAD_PAST_PEAK) {
		buf_printf(out, " The traffic has clearly exceeded the %s peak, so that is doubtful: run "
			   CALIBRATE " while the machine is idle.",
			   peak_adjective(to->view->plan->machine.peak.basis));
	} else if (saturation.load == LOAD_SATURATED) {
		put_percent(to, " Memory is saturated: ", saturation.percent);
		buf_text(out, room_elsewhere ?
			 ". Another socket has room: try 'numactl --interleave=all', or move work there." :
			 ". More threads will not help. Try to move less data, and see who causes the traffic with --by process.");
	} else if (!stalls) {
		put_percent(to, " Memory traffic is ", saturation.percent);
		buf_char(out, '.');
	} else if (saturation.load == LOAD_LIGHT) {
		put_percent(to, " The traffic is only ", saturation.percent);
		blame_latency(out, stalls);
	} else {
		put_percent(to, " The traffic is ", saturation.percent);
		buf_text(out, ", so there is room on average. Try -I 100, which shows whether bursts reach the peak.");
	}
}

struct verdict {
	const struct writing *to;
	const struct metrics *metrics;
	const struct metric_value *mvals;
	double seconds;
	double on_cpu;			/* the CPU time of a task or a cgroup, over @seconds; or NAN */
	const struct binding *useful;	/* the node of useful work, on the PMU that it is for */
};

static const struct metric_value *mval_of(const struct verdict *verdict, const struct binding *binding)
{
	return &verdict->mvals[binding_index(verdict->metrics, binding)];
}

static bool is_idle(const struct verdict *verdict)
{
	const struct metric_value *useful = mval_of(verdict, verdict->useful);

	return useful->slots < IDLE_SLOTS_PER_SECOND * verdict->seconds && !useful->doubtful;
}

/* The same verdict for @pmu, or else for the busiest one. It has no node if that has no slots. */
static struct verdict for_pmu(struct verdict verdict, const struct pmu *pmu)
{
	verdict.useful = busiest_node(verdict.metrics, verdict.mvals, pmu);
	return verdict;
}

/* Below level 2, some nodes are parts of the slots and others of the cycles. */
static void put_value(const struct verdict *verdict, const struct binding *node)
{
	const struct writing *to = verdict->to;

	buf_fixed(to->out, mval_of(verdict, node)->value, 1, 0, to->numerals);
	buf_printf(to->out, "%%%s%s%s)",
		   node->metric->level <= LAST_BUILT_IN_LEVEL ? " of slots" : "",
		   node->pmu->hybrid ? " on " : "", pmu_label(node->pmu));
}

static void put_title(const struct verdict *verdict, const struct binding *node)
{
	buf_text(verdict->to->out, " (");
	buf_label(verdict->to->out, metric_title(node->metric), 0);
	buf_text(verdict->to->out, ", ");
	put_value(verdict, node);
}

static void put_node(const struct verdict *verdict, const struct binding *node)
{
	const struct metric *metric = node->metric;
	struct buf *out = verdict->to->out;

	buf_label(out, metric->cause ?: metric_title(metric), 0);
	if (metric->cause) {
		put_title(verdict, node);
		return;
	}
	buf_text(out, " (");
	put_value(verdict, node);
	if (metric->meaning && *metric->meaning) {
		buf_text(out, ": ");
		buf_label(out, metric->meaning, 0);
	}
}

static void put_bandwidth(const struct verdict *verdict)
{
	const struct binding *binding = metrics_find(verdict->metrics, "mib_per_s");
	const struct metric_value *rate = binding ? mval_of(verdict, binding) : NULL;
	const struct writing *to = verdict->to;

	if (!rate || isnan(rate->value) || rate->doubtful) {
		buf_text(to->out, ", and its bandwidth is not known");
		return;
	}
	buf_text(to->out, ", at ");
	buf_fixed(to->out, rate->value, 1, 0, to->numerals);
	buf_text(to->out, verdict->metrics->plan->follows ? " MiB/s on the whole machine" : " MiB/s");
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
	struct path path = path_find(metrics, verdict->mvals, verdict->useful->context);
	const struct binding *top = path.nr ? path.nodes[0] : verdict->useful;
	const struct binding *part = largest_part(metrics, verdict->mvals, top);
	struct buf *out = verdict->to->out;

	if (isnan(mval_of(verdict, top)->value)) {
		buf_text(out, "No verdict: some of topdown's events were not counted");
		return;
	}
	if (mval_of(verdict, verdict->useful)->doubtful ||
	    (part && mval_of(verdict, part)->doubtful &&
	     metrics_depth(metrics) <= LAST_BUILT_IN_LEVEL)) {
		buf_text(out, "No verdict: topdown is doubtful");
		return;
	}
	if (top == verdict->useful) {
		buf_text(out, "No kind of stall stands out");
		put_title(verdict, top);
		if (path.nr > LAST_BUILT_IN_LEVEL) {
			buf_text(out, "; the most to gain is in ");
			put_node(verdict, path.nodes[path.nr - 1]);
		}
		return;
	}
	buf_text(out, mostly_waits(verdict) ? "While it runs, the bottleneck is " :
					      "The main bottleneck is ");
	put_node(verdict, path.nodes[path.nr - 1]);
	if (leads_to_memory(&path) && (!metrics->plan->follows || machine_legend(verdict->to->view)))
		put_bandwidth(verdict);
	if (!part && !verdict->to->explains && metrics_may_have_level2(metrics, top))
		buf_text(out, "; --td-level 2 narrows it down, on CPUs that have level 2");
}

/* The node that it blames; NULL if there is no verdict, or no kind of stall stands out. */
static const struct binding *culprit_of(const struct verdict *verdict, struct path *path)
{
	if (!verdict->useful || is_idle(verdict) || mval_of(verdict, verdict->useful)->doubtful)
		return NULL;
	*path = path_find(verdict->metrics, verdict->mvals, verdict->useful->context);
	return path->nr && path->nodes[0] != verdict->useful ? path->nodes[path->nr - 1] : NULL;
}

static enum stalls stalls_of(const struct verdict *verdict)
{
	struct path path;

	if (!culprit_of(verdict, &path) || strcmp(path.nodes[0]->metric->id, "backend_bound") != 0)
		return STALLS_ELSEWHERE;
	if (path.nr == 1)
		return largest_part(verdict->metrics, verdict->mvals, path.nodes[0]) ?
		       STALLS_ELSEWHERE : STALLS_BACK_END;
	if (strcmp(path.nodes[1]->metric->id, "memory_bound") != 0)
		return STALLS_ELSEWHERE;
	if (metrics_depth(verdict->metrics) <= LAST_BUILT_IN_LEVEL)
		return verdict->to->explains ? STALLS_CACHES : STALLS_MEMORY;
	return path.nr > 2 && leads_to_memory(&path) ? STALLS_DRAM : STALLS_CACHES;
}

/* A kind of core that has only level 1 agrees with one that goes on from the same node. */
static bool differs(const struct verdict *part, const struct verdict *whole)
{
	struct path own, other;
	bool blames = culprit_of(part, &own), blamed = culprit_of(whole, &other);

	if (!part->useful || is_idle(part) || mval_of(part, part->useful)->doubtful)
		return false;
	for (int i = 0; blames && blamed && i < own.nr && i < other.nr; i++)
		if (strcmp(own.nodes[i]->metric->id, other.nodes[i]->metric->id) != 0)
			return true;
	return blames != blamed;
}

static void put_waiting(const struct verdict *verdict)
{
	buf_text(verdict->to->out, "It mostly waits: it was on a CPU for ");
	buf_fixed(verdict->to->out, 100 * verdict->on_cpu, 1, 0, verdict->to->numerals);
	buf_text(verdict->to->out, "% of the time.");
}

static void put_sentence(const struct verdict *verdict)
{
	const struct writing *to = verdict->to;

	buf_char(to->out, ' ');
	if (mostly_waits(verdict)) {
		put_waiting(verdict);
		if (is_idle(verdict))
			return;
		buf_char(to->out, ' ');
	}
	if (is_idle(verdict))
		buf_printf(to->out, "No verdict: %s nearly idle",
			   to->view->plan->follows ? "what was counted was" : "the CPUs were");
	else
		name_cause(verdict);
	buf_char(to->out, '.');
}

/* A line for the busiest PMU and for memory, and one for each PMU that has another bottleneck. */
static void put_lines(const struct verdict *verdict, const char *label,
		      struct saturation saturation, bool room_elsewhere)
{
	const struct metrics *metrics = verdict->metrics;
	struct buf *out = verdict->to->out;
	size_t start = out->len, text;

	if (*label)
		buf_printf(out, " %s:", label);
	text = out->len;
	if (verdict->useful)
		put_sentence(verdict);
	if (verdict->useful && !*label) {
		buf_char(out, '\n');
		start = out->len;
		text = start;
	}
	put_saturation(verdict->to, saturation, stalls_of(verdict), room_elsewhere);
	if (out->len == text)
		out->len = start;
	else
		buf_char(out, '\n');
	for (int i = 0; verdict->useful && i < metrics->nr_shown; i++) {
		const struct binding *node = metrics->shown[i];
		struct verdict other = for_pmu(*verdict, node->pmu);

		if (node != other.useful || !differs(&other, verdict))
			continue;
		if (*label)
			buf_printf(out, " %s:", label);
		put_sentence(&other);
		buf_char(out, '\n');
	}
}

static struct verdict for_socket(struct verdict verdict, const struct result *result, int socket)
{
	verdict.metrics = &verdict.to->view->sockets->metrics;
	verdict.mvals = result_mvals(result->sockets, socket);
	return for_pmu(verdict, NULL);
}

/* Returns whether any socket differs from the @whole, and sets the @loads that they have, as bits. */
static bool sockets_differ(const struct verdict *whole, const struct result *result,
			   unsigned int *loads)
{
	const struct scopes *sockets = &whole->to->view->sockets->scopes;
	bool any = false;

	for (int i = 0; result->sockets && sockets->aggr == AGGR_SOCKET && i < sockets->nr; i++) {
		struct verdict socket = for_socket(*whole, result, i);

		any |= differs(&socket, whole);
		*loads |= BIT(saturation_of(socket.metrics, socket.mvals).load);
	}
	*loads &= ~BIT(LOAD_UNKNOWN);
	return any || __builtin_popcount(*loads) > 1;
}

static void put_whole_and_sockets(const struct verdict *whole, const struct result *result)
{
	const struct scopes *sockets = &whole->to->view->sockets->scopes;
	unsigned int loads = 0;

	if (!sockets_differ(whole, result, &loads)) {
		put_lines(whole, "", saturation_of(whole->metrics, whole->mvals), false);
		return;
	}
	/* The mean of the sockets' memory says nothing of either. */
	put_lines(whole, "", (struct saturation){ .mib_per_s = NAN }, false);
	for (int i = 0; i < sockets->nr; i++) {
		struct verdict socket = for_socket(*whole, result, i);

		put_lines(&socket, sockets->list[i].name,
			  saturation_of(socket.metrics, socket.mvals), loads & BIT(LOAD_LIGHT));
	}
}

/* The counters of a task or a cgroup are enabled only while it runs. Kinds of core divide that time. */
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

/* Without topdown, only a run of the default events gets a sentence. */
static bool may_only_wait(const struct verdict *verdict)
{
	const struct plan *plan = verdict->metrics->plan;

	return !verdict->useful && mostly_waits(verdict) && plan->request == REQUEST_DEFAULT && !plan->from_perf_stat &&
	       verdict->seconds >= LEAST_SECONDS;
}

struct finding verdict_find(const struct view *view, const struct result *result, const struct numerals *numerals,
			    struct path *path)
{
	struct finding finding = NO_FINDING;
	struct writing to = { view, &finding.text, numerals, path };
	struct metric_value *mvals = whole_compute(&view->metrics, result->interval);
	struct verdict whole = for_pmu((struct verdict){
		.to = &to,
		.metrics = &view->metrics,
		.mvals = mvals,
		.seconds = (double)result->interval->duration / NSEC_PER_SEC,
		.on_cpu = path ? NAN : time_on_cpus(view, result->interval) / (double)result->interval->duration,
	}, NULL);
	struct path own;
	const struct binding *culprit = culprit_of(&whole, path ?: &own);

	if (may_only_wait(&whole)) {
		buf_char(to.out, ' ');
		put_waiting(&whole);
		buf_text(to.out, " --explain says for what.\n");
	}
	put_whole_and_sockets(&whole, result);
	if (culprit) {
		finding.id = culprit->metric->id;
		finding.pmu = culprit->pmu->hybrid ? culprit->pmu->name : NULL;
		finding.percent = mval_of(&whole, culprit)->value;
	}
	free(mvals);
	return finding;
}

void verdict_add(struct layout *layout, const struct result *result)
{
	struct finding finding;

	/* Cgroups may overlap, and tasks have each their own bottleneck. */
	if (layout->view->plan->cgroups.nr > 1 || layout->tasks)
		return;
	finding = verdict_find(layout->view, result, layout->numerals, NULL);
	finding_report(&layout->report, &finding);
	finding_free(&finding);
}
