// SPDX-License-Identifier: GPL-2.0
/* Events that perf's pmu-events files name, where there is no CPU model to look them up by. */
#include "catalog/families.h"
#include "source/import/vendor.h"

/* An Arm machine's core PMU has a name of its own even if there is only one kind of core. */
static void find_only_core(struct run *run)
{
	struct pmu only = {};

	for (int i = 0; i < run->nr_events; i++) {
		const struct pmu *pmu = &run->events[i].id.pmu;

		if (!pmu->hybrid)
			continue;
		if (!pmu_is_arm_core(pmu->name) ||
		    (only.hybrid && strcmp(only.name, pmu->name) != 0))
			return;
		only = *pmu;
	}
	if (!only.hybrid)
		return;
	only.hybrid = false;
	only.small = false;
	cores_add(&run->cores, &only);
	for (int i = 0; i < run->nr_events; i++)
		if (run->events[i].id.pmu.hybrid)
			run->events[i].id.pmu = only;
}

/* Where reads and writes are counted apart, an event for both would only say it again. */
static void prefer_directions(struct run *run)
{
	bool has[NR_FLOWS] = {};

	for (int i = 0; i < run->nr_events; i++)
		if (run->events[i].id.memory.driver && !run->events[i].unsupported)
			has[run->events[i].id.memory.flow] = true;
	for (struct event *event = run->events; event < run->events + run->nr_events; event++)
		if (has[FLOW_READS] && has[FLOW_WRITES] && event->id.memory.vendors &&
		    event->id.memory.flow == FLOW_BOTH)
			event_identify(&event->id, event->spelling, &run->cores);
}

void vendor_identify(struct run *run)
{
	find_only_core(run);
	for (int i = 0; i < run->nr_events; i++)
		event_identify_vendor_traffic(&run->events[i].id);
	prefer_directions(run);
}

static bool has_event(const struct run *run, const char *name)
{
	struct event_id wanted;

	event_identify(&wanted, name, NULL);
	for (int i = 0; i < run->nr_events; i++)
		if (!run->events[i].unsupported && event_id_alike(&wanted, &run->events[i].id))
			return true;
	return false;
}

static bool has_all(const struct run *run, const char *const *names)
{
	while (*names && has_event(run, *names))
		names++;
	return !*names;
}

/* Whether perf printed all of level 1, in which it went by the CPU's model. */
static bool has_printed_topdown(const struct run *run)
{
	const struct metric *retiring = metric_list_find(&run->metrics, "retiring");

	return retiring && retiring->whole;
}

static void add_method(struct metric_list *metrics, const struct modelless_topdown *method)
{
	for (const struct metric *share = method->level1; share->id; share++) {
		struct metric row = *share;

		row.method = method->name;
		row.flags |= METRIC_FALLBACK;
		metric_list_add(metrics, &row);
	}
}

void vendor_add_topdown(struct run *run, const char *name)
{
	struct metric_list metrics = {};

	if (has_printed_topdown(run))
		return;
	for (const struct modelless_topdown *method = modelless_topdown; method->name; method++) {
		if (!has_all(run, method->events))
			continue;
		if (has_event(run, method->rest))
			add_method(&metrics, method);
		else
			note("%s does not say how many slots its %s core has, so its counts give no topdown: count %s too, or let perf print the shares with -M",
			     name, method->name, method->rest);
	}
	/* These come before a level 1 that perf printed only a part of. */
	for (int i = 0; i < run->metrics.nr; i++)
		metric_list_add(&metrics, &run->metrics.list[i]);
	metric_list_free(&run->metrics);
	run->metrics = metrics;
}
