// SPDX-License-Identifier: GPL-2.0
/* Any of it may be missing: a file may be perf's, and only root has samples of the kernel. */
#include <stdlib.h>

#include "core/generic.h"
#include "report/evidence.h"

/* With less, the CPU time in a call is not that of a wait in it. */
#define LEAST_WAIT_PERCENT	1
#define LEAST_FUTEX_PERCENT	5
/* A call that takes more than so many times its time in the kernel does work of its own. */
#define MOST_IN_WRAPPER		1.5

double evidence_metric(const struct evidence *evidence, const char *id)
{
	const struct binding *binding = metrics_find(&evidence->view.metrics, id);
	const struct metric_value *mval = binding ? &evidence->mvals[binding_index(&evidence->view.metrics, binding)] : NULL;

	return mval && !mval->doubtful ? mval->value : NAN;
}

/* The first event of @plan, which may be NULL, that has this well-known name, or timer's; or -1. */
static int find_event(const struct plan *plan, const char *name)
{
	for (int i = 0; plan && i < plan->nr_events; i++)
		if (!plan->events[i].unsupported && !strcmp(plan->events[i].id.usual ?: plan->events[i].id.base, name))
			return i;
	return -1;
}

static double count_of(const struct evidence *evidence, const char *name)
{
	const struct result *result = evidence->result;
	int event = find_event(result->view->plan, name);
	struct value sum = {};

	for (int scope = 0; event >= 0 && scope < result->view->scopes.nr; scope++)
		value_add(&sum, &result_values(result, scope)[event]);
	return value_counted(&sum) ? wide_to_double(sum.count) : NAN;
}

static int sampled(const struct evidence *evidence, const char *name)
{
	return find_event(evidence->view.plan->sampling.plan, name);
}

static struct sample_choice on_cpu(const struct evidence *evidence, enum sample_kind kind)
{
	int event = sampled(evidence, "cpu-clock");

	event = event < 0 ? sampled(evidence, "task-clock") : event;
	return (struct sample_choice){ event < 0 ? sampled(evidence, "cycles") : event, kind, NULL };
}

/* NAN if the @whole has too few samples. */
static double part_of(const struct evidence *evidence, struct sample_choice part, struct sample_choice whole)
{
	struct weight all = locator_weigh(&evidence->locator, whole);

	return all.samples < LEAST_SAMPLES ? NAN :
	       (double)locator_weigh(&evidence->locator, part).period / (double)all.period;
}

static bool sees_kernel(const struct evidence *evidence)
{
	return locator_weigh(&evidence->locator, on_cpu(evidence, IN_KERNEL)).samples;
}

/* A machine's clock runs while it is idle too. */
static double cpus_busy(const struct evidence *evidence)
{
	const struct plan *plan = evidence->view.plan;

	if (plan->follows || plan->per_task || find_event(plan, "task-clock") >= 0)
		return evidence_metric(evidence, CPU_METRIC);
	if (sampled(evidence, "cpu-clock") >= 0)
		return (double)locator_weigh(&evidence->locator, on_cpu(evidence, ANY_SAMPLE)).period /
		       (double)result_sampled_time(evidence->result);
	return evidence_metric(evidence, "busy_percent") / 100 * evidence_metric(evidence, CPU_METRIC);
}

/* What wait4() has told is of the workload, which need not be what was counted. */
static struct time_use time_use_of(const struct evidence *evidence)
{
	const struct outcome *outcome = &evidence->result->outcome;
	const struct plan *plan = evidence->view.plan;
	double seconds = (double)evidence->result->interval->duration / NSEC_PER_SEC;
	double in_kernel = evidence_metric(evidence, "kernel_percent") / evidence_metric(evidence, "on_cpu_percent");
	bool is_own = outcome->has_usage && (plan->per_task || plan->target_unstated || plan->request == REQUEST_NOTHING);
	struct time_use use = {
		.cpus = cpus_busy(evidence),
		.user = is_own ? (double)outcome->user / NSEC_PER_SEC : NAN,
		.system = is_own ? (double)outcome->system / NSEC_PER_SEC : NAN,
		.faults = count_of(evidence, "page-faults"),
		.in_faults = part_of(evidence, on_cpu(evidence, IN_FAULT), on_cpu(evidence, IN_KERNEL)),
	};

	if (isnan(use.cpus) && seconds > 0)
		use.cpus = (use.user + use.system) / seconds;
	if (isfinite(in_kernel * use.cpus)) {
		use.system = in_kernel * use.cpus * seconds;
		use.user = use.cpus * seconds - use.system;
	}
	/* It takes callers, and the kernel's symbols, to find even one. */
	if (!plan->sampling.call_graph || !(use.in_faults > 0))
		use.in_faults = NAN;
	for (int cause = CAUSE_RUNNABLE; cause < NR_CAUSES; cause++)
		use.measured[cause] = evidence_metric(evidence, causes[cause].metric);
	return use;
}

/* Whether most faults are those of tasks that end before their first sample. A period starts anew in each. */
static bool misses_faults(const struct evidence *evidence)
{
	struct sample_choice faults = { .event = sampled(evidence, "page-faults") };

	return faults.event >= 0 && evidence->view.plan->per_task && !evidence->result->samples->lost &&
	       2 * (double)locator_weigh(&evidence->locator, faults).period < evidence->use.faults * evidence->result->nr_runs;
}

/* Without samples of the kernel, it is the calls of libraries that lead there. */
struct locations evidence_locate(struct evidence *evidence, enum cause cause)
{
	enum sample_kind in_kernel = sees_kernel(evidence) ? NOT_IN_FAULT : IN_LIBRARY;
	const struct sample_choice choices[NR_CAUSES] = {
		[CAUSE_CPU] = on_cpu(evidence, IN_USER_MODE),
		[CAUSE_KERNEL] = on_cpu(evidence, in_kernel),
		[CAUSE_PAGE_FAULTS] = { .event = sampled(evidence, "page-faults") },
		[CAUSE_RUNNABLE] = on_cpu(evidence, ANY_SAMPLE),
		[CAUSE_IO] = { .event = sampled(evidence, timer_names[TIMER_IO_WAIT]) },
		[CAUSE_LOCK] = { .event = sampled(evidence, timer_names[TIMER_LOCK_WAIT]) },
		[CAUSE_SLEEP] = { .event = sampled(evidence, timer_names[TIMER_SLEEP]) },
	};

	return locator_find(&evidence->locator, choices[cause == CAUSE_LOCK && evidence->locks_in_kernel ? CAUSE_KERNEL : cause]);
}

struct locations evidence_locate_path(struct evidence *evidence, const struct path *path)
{
	struct sample_choice choice = { .event = -1 };

	for (struct path above = *path; above.nr; above.nr--) {
		choice.event = path_sampled_event(evidence->view.plan, &above);
		if (locator_weigh(&evidence->locator, choice).samples >= LEAST_SAMPLES)
			return locator_find(&evidence->locator, choice);
	}
	return evidence_locate(evidence, CAUSE_CPU);
}

static void move_weight(struct evidence *evidence, enum cause from, enum cause to, double part)
{
	double moved = evidence->weights[from] * fmax(part, 0);

	evidence->weights[from] -= moved;
	evidence->weights[to] += moved;
}

/* Without samples of the kernel, long calls leave few in user mode. So one is taken to be in this call. */
static double kernel_part_in(const struct evidence *evidence, const char *call)
{
	struct sample_choice all = on_cpu(evidence, sees_kernel(evidence) ? IN_KERNEL : IN_LIBRARY), own = all;

	own.call = call;
	return (double)(locator_weigh(&evidence->locator, own).samples + 1) /
	       (double)(locator_weigh(&evidence->locator, all).samples + 1);
}

/*
 * The call that a wait is in, or NULL. A lock that is held very briefly is free again before the
 * kernel gets to wait for it, but only a contended one enters the kernel at all.
 */
static const char *call_of(struct evidence *evidence, enum cause wait)
{
	const char *call;

	if (evidence->percents[wait] >= LEAST_WAIT_PERCENT)
		return evidence_locate(evidence, wait).list->call;
	if (wait != CAUSE_LOCK || evidence->percents[CAUSE_KERNEL] < LEAST_FUTEX_PERCENT ||
	    !causes_know_waits(&evidence->use) || !(evidence->percents[wait] > 0 || sees_kernel(evidence)))
		return NULL;
	call = evidence_locate(evidence, CAUSE_KERNEL).list->call;
	evidence->locks_in_kernel = call && call_is_locking(call);
	return evidence->locks_in_kernel ? call : NULL;
}

/*
 * A contended lock, or a sync of a fast disk, costs as much CPU time in its call as it waits there.
 * Mending the one cause saves that too.
 */
static void weigh_call(struct evidence *evidence, enum cause wait)
{
	struct sample_choice all = on_cpu(evidence, IN_USER_MODE), own = all;

	own.call = call_of(evidence, wait);
	if (!own.call)
		return;
	move_weight(evidence, CAUSE_CPU, wait, part_of(evidence, own, all));
	move_weight(evidence, CAUSE_KERNEL, wait, kernel_part_in(evidence, own.call));
}

/*
 * While some wait for a lock, another runs with it, and two threads that only take turns would make
 * it a tie. Those that a lock wakes, or that spin on it, also fill the queues for the CPUs.
 */
static void weigh_lock(struct evidence *evidence)
{
	double *weights = evidence->weights, others;

	weigh_call(evidence, CAUSE_LOCK);
	others = weights[CAUSE_CPU] + weights[CAUSE_KERNEL] + weights[CAUSE_PAGE_FAULTS];
	move_weight(evidence, CAUSE_RUNNABLE, CAUSE_LOCK, weights[CAUSE_LOCK] / (weights[CAUSE_LOCK] + others));
	if (evidence->percents[CAUSE_LOCK] > 0)
		move_weight(evidence, CAUSE_CPU, CAUSE_LOCK, fmin(evidence->percents[CAUSE_LOCK] / weights[CAUSE_CPU], 1) / 2);
}

/* Entering and leaving the kernel is a good part of a brief call, and half of that is in user mode. */
static void weigh_kernel(struct evidence *evidence)
{
	struct sample_choice own = on_cpu(evidence, IN_LIBRARY);
	double part;

	own.call = evidence_locate(evidence, CAUSE_KERNEL).list->call;
	part = own.call ? part_of(evidence, own, on_cpu(evidence, IN_USER_MODE)) : 0;
	if (part * evidence->weights[CAUSE_CPU] <= MOST_IN_WRAPPER * evidence->weights[CAUSE_KERNEL])
		move_weight(evidence, CAUSE_CPU, CAUSE_KERNEL, part);
}

static int by_weight(const void *a, const void *b, void *weights)
{
	double x = ((double *)weights)[*(const enum cause *)a], y = ((double *)weights)[*(const enum cause *)b];

	return (x < y) - (x > y) ?: (int)*(const enum cause *)a - (int)*(const enum cause *)b;
}

static void weigh(struct evidence *evidence)
{
	memcpy(evidence->weights, evidence->percents, sizeof(evidence->weights));
	weigh_lock(evidence);
	weigh_call(evidence, CAUSE_IO);
	weigh_kernel(evidence);
	for (int cause = 0; cause < NR_CAUSES; cause++)
		evidence->order[cause] = cause;
	qsort_r(evidence->order, NR_CAUSES, sizeof(*evidence->order), by_weight, evidence->weights);
}

void evidence_init(struct evidence *evidence, const struct result *result)
{
	*evidence = (struct evidence){ .result = result, .view = *result->view };
	whole_metrics_init(&evidence->view.metrics, result->view->plan);
	evidence->view.metrics.peak_exceeded = result->view->metrics.peak_exceeded;
	evidence->mvals = whole_compute(&evidence->view.metrics, result->interval);
	locator_init(&evidence->locator, result);
	evidence->use = time_use_of(evidence);
	evidence->has_split = causes_split(&evidence->use, evidence->percents);
	/* Starting and ending a process takes many faults, but they are only a small part of its cost. */
	evidence->has_brief_tasks = evidence->percents[CAUSE_PAGE_FAULTS] > evidence->percents[CAUSE_KERNEL] &&
				    misses_faults(evidence);
	if (evidence->has_brief_tasks) {
		evidence->percents[CAUSE_KERNEL] += evidence->percents[CAUSE_PAGE_FAULTS];
		evidence->percents[CAUSE_PAGE_FAULTS] = 0;
	}
	weigh(evidence);
}

void evidence_free(struct evidence *evidence)
{
	locator_free(&evidence->locator);
	metrics_free(&evidence->view.metrics);
	free(evidence->mvals);
}
