// SPDX-License-Identifier: GPL-2.0
/* Planning, opening and reading the counters of a check. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/delta.h"
#include "pmu/events.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/retarget.h"
#include "verify/probe.h"

/*
 * In percent. A thread's events on a hybrid part all get one enabled time, although they are read
 * one after the other, so they may fall just short of it without having been multiplexed.
 */
#define NEARLY_ALWAYS	99.5

const struct level1_name level1_names[NR_LEVEL1] = {
	[RETIRING] = { "retiring", "Retiring" },
	[BAD_SPECULATION] = { "bad_speculation", "Bad Speculation" },
	[FRONTEND_BOUND] = { "frontend_bound", "Frontend Bound" },
	[BACKEND_BOUND] = { "backend_bound", "Backend Bound" },
};

/* AMD's fabric is multiplexed, so it is too rough to be held against the UMCs. */
static int plan_drivers(struct plan *plan, struct reason *why)
{
	int err = machine_describe(plan, NULL);

	for (const struct memory_driver *d = memory_drivers; d->pmu && !err; d++)
		if (d->bytes ? d == memory_driver_find() : memory_driver_present(d))
			err = plan_memory(plan, d);
	return err ? refuse(why, -EINVAL, SEE_STDERR) : 0;
}

static int plan_cpu(struct probe *probe, bool whole_core, struct reason *why)
{
	struct plan *plan = &probe->plan;
	struct buf cpus = {};
	int err;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpu == probe->cpu->id || (whole_core && probe->cpu->siblings.has[cpu]))
			buf_printf(&cpus, "%s%d", cpus.len ? "," : "", cpu);
	err = machine_describe(plan, buf_string(&cpus));
	buf_free(&cpus);
	reason_set(why, "its events could not be set up; see the message on stderr");
	if (err)
		return err;
	plan->mode = 'u';
	if (probe->own_thread) {
		plan->per_task = true;
		plan->no_inherit = true;
		plan->tids = xasprintf("%d", gettid());
		constants_set(&plan->machine.constants, "core_wide", !plan->machine.smt);
	}
	err = probe->events ? resolve_events(plan, probe->events) : plan_topdown(plan, 1, why);
	if (!err && probe->own_thread)
		err = retarget_to_tasks(plan, false, false);
	return err;
}

/* A hybrid part has each event and each topdown node once for every kind of core. */
static bool is_our_pmu(const struct probe *probe, const struct pmu *pmu)
{
	return !pmu->hybrid || !strcmp(pmu->name, probe->cpu->pmu.name);
}

static bool is_level1(const struct probe *probe, const struct binding *binding)
{
	return binding->metric->level == 1 && is_our_pmu(probe, binding->pmu);
}

static const struct binding *find_node(const struct probe *probe, enum level1 node)
{
	for (int i = 0; i < probe->metrics.nr; i++) {
		const struct binding *binding = &probe->metrics.bindings[i];

		if (is_level1(probe, binding) && !strcmp(binding->metric->id, level1_names[node].id))
			return binding;
	}
	return NULL;
}

static int require_topdown(const struct probe *probe, struct reason *why)
{
	for (int i = 0; i < probe->plan.nr_events; i++) {
		const struct event *event = &probe->plan.events[i];

		if (event->unsupported && is_our_pmu(probe, &event->id.pmu))
			return refuse(why, -ENODEV, "the kernel does not count %s here", event->name);
	}
	for (int node = 0; node < NR_LEVEL1; node++)
		if (!find_node(probe, node))
			return refuse(why, -ENODEV, "pstat has no topdown for %s",
				      probe->cpu->pmu.name);
	return 0;
}

static int open_counters(struct probe *probe, bool whole_core, struct reason *why)
{
	static const struct metric_choice level1 = { .level = 1 };
	struct plan *plan = &probe->plan;
	int err;

	plan_init(plan);
	err = probe->cpu ? plan_cpu(probe, whole_core, why) : plan_drivers(plan, why);
	err = err ?: source_open(&probe->source, &probe->request, plan, why);
	if (!err && (scopes_init(&probe->scopes, plan, AGGR_GLOBAL) ||
		     metrics_init(&probe->metrics, plan, &level1)))
		err = refuse(why, -EINVAL, SEE_STDERR);
	if (!err && probe->cpu && !probe->events)
		err = require_topdown(probe, why);
	if (err)
		probe_close(probe);
	else
		scopes_init_interval(&probe->scopes, plan, &probe->counted);
	return err;
}

/* Before Ice Lake, Intel's topdown holds only for both threads of a core together. */
static bool needs_whole_core(const struct probe *probe)
{
	const struct binding *node = probe->cpu ? find_node(probe, RETIRING) : NULL;

	return node && node->metric->flags & METRIC_WHOLE_CORES && probe->plan.machine.smt == 1;
}

int probe_open(struct probe *probe, struct reason *why)
{
	int err;

	if (probe->cpu && test_cpu_pin(probe->cpu, why))
		return -ENODEV;
	err = open_counters(probe, false, why);
	if (err || !needs_whole_core(probe))
		return err;
	probe_close(probe);
	if (probe->own_thread)
		return refuse(why, -ENODEV, "with SMT, this CPU has topdown only for whole cores");
	return open_counters(probe, true, why);
}

void probe_close(struct probe *probe)
{
	source_close(probe->source);
	interval_free(&probe->counted);
	if (probe->metrics.plan)
		metrics_free(&probe->metrics);
	scopes_free(&probe->scopes);
	plan_free(&probe->plan);
	*probe = (struct probe){
		.cpu = probe->cpu,
		.events = probe->events,
		.request.choice = probe->request.choice,
		.own_thread = probe->own_thread,
	};
}

struct origin probe_origin(const struct probe *probe)
{
	const char *source = probe->request.choice == SOURCE_MODULE ? "module" : "direct";

	return (struct origin){ probe->cpu, probe->source ? source : NULL, probe->own_thread };
}

int probe_start(struct probe *probe)
{
	return probe->source->ops->start(probe->source);
}

int probe_stop(struct probe *probe)
{
	struct source *source = probe->source;
	int got = source->ops->stop(source) ?: source->ops->next(source);
	const struct plan *plan = source->plan;

	if (got <= 0)
		return got ?: fail("the counters gave no reading");
	/* A first snapshot is its own delta. */
	scale_gain(plan, &source->record.snapshot, plan->targets.nr_readings, NULL);
	scopes_add_up(&probe->scopes, plan, &source->record.snapshot, &probe->counted);
	return 0;
}

static int find_event(const struct probe *probe, const char *name)
{
	for (int i = 0; i < probe->plan.nr_events; i++) {
		const struct event *event = &probe->plan.events[i];

		if (event_id_is(&event->id, name) && is_our_pmu(probe, &event->id.pmu) &&
		    !event->unsupported)
			return i;
	}
	return -1;
}

bool probe_has(const struct probe *probe, const char *event, struct reason *why)
{
	return find_event(probe, event) >= 0 ||
	       refuse(why, false, "the kernel does not count %s here", event);
}

double probe_count(const struct probe *probe, const char *event)
{
	int index = find_event(probe, event);

	if (index < 0 || !value_counted(&probe->counted.values[index]))
		return NAN;
	return wide_to_double(probe->counted.values[index].count);
}

double probe_topdown(const struct probe *probe, double percents[NR_LEVEL1])
{
	const struct metrics *metrics = &probe->metrics;
	struct metric_value *values = xcalloc(metrics->nr, sizeof(*values));
	double sum = 0;

	metrics_compute(metrics, probe->scopes.list, probe->counted.values, probe->counted.duration,
			false, values);
	for (int node = 0; node < NR_LEVEL1; node++)
		percents[node] = values[binding_index(metrics, find_node(probe, node))].value;
	for (int i = 0; i < metrics->nr; i++)
		if (is_level1(probe, &metrics->bindings[i]))
			sum += values[i].value;
	free(values);
	return sum;
}

bool probe_was_multiplexed(const struct probe *probe)
{
	for (int i = 0; i < probe->counted.nr_values; i++)
		if (value_percent_running(&probe->counted.values[i]) < NEARLY_ALWAYS)
			return true;
	return false;
}

const struct event *probe_filtered_event(const struct probe *probe)
{
	for (int i = 0; i < probe->plan.nr_events; i++)
		if (count_is_filtered(&probe->metrics, probe->counted.values, i))
			return &probe->plan.events[i];
	return NULL;
}

bool probe_is_unsound(const struct probe *probe)
{
	for (int i = 0; i < probe->counted.nr_values; i++)
		if (count_unsound(&probe->metrics, &probe->counted.values[i], probe->counted.duration))
			return true;
	return false;
}
