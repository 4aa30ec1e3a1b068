// SPDX-License-Identifier: GPL-2.0
/* Events that perf's pmu-events files name, where there is no CPU model to look them up by. */
#include "catalog/families.h"
#include "source/import/vendor.h"

/* An Arm machine's core PMU has a name of its own even if there is only one kind of core. */
static void find_only_core(struct plan *plan)
{
	struct pmu only = {};

	for (int i = 0; i < plan->nr_events; i++) {
		const struct pmu *pmu = &plan->events[i].id.pmu;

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
	cores_add(&plan->machine.cores, &only);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.pmu.hybrid)
			plan->events[i].id.pmu = only;
}

/* Where reads and writes are counted apart, an event for both would only say it again. */
static void prefer_directions(struct plan *plan)
{
	bool has[NR_FLOWS] = {};

	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.memory.driver && !plan->events[i].unsupported)
			has[plan->events[i].id.memory.flow] = true;
	for (struct event *event = plan->events; event < plan->events + plan->nr_events; event++)
		if (has[FLOW_READS] && has[FLOW_WRITES] && event->id.memory.vendors &&
		    event->id.memory.flow == FLOW_BOTH)
			event_identify(&event->id, event->spelling, &plan->machine.cores);
}

void vendor_identify(struct plan *plan)
{
	find_only_core(plan);
	for (int i = 0; i < plan->nr_events; i++)
		event_identify_vendor_traffic(&plan->events[i].id);
	prefer_directions(plan);
}

static bool has_event(const struct plan *plan, const char *name)
{
	struct event_id wanted;

	event_identify(&wanted, name, NULL);
	for (int i = 0; i < plan->nr_events; i++)
		if (!plan->events[i].unsupported && event_id_alike(&wanted, &plan->events[i].id))
			return true;
	return false;
}

static bool has_all(const struct plan *plan, const char *const *names)
{
	while (*names && has_event(plan, *names))
		names++;
	return !*names;
}

/* Whether perf printed all of level 1, in which it went by the CPU's model. */
static bool has_printed_topdown(const struct plan *plan)
{
	const struct metric *retiring = metric_list_find(&plan->formulas.recorded, "retiring");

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

void vendor_add_topdown(struct plan *plan, const char *name)
{
	struct metric_list metrics = {};

	if (has_printed_topdown(plan))
		return;
	for (const struct modelless_topdown *method = modelless_topdown; method->name; method++) {
		if (!has_all(plan, method->events))
			continue;
		if (has_event(plan, method->rest))
			add_method(&metrics, method);
		else
			note("%s does not say how many slots its %s core has, so its counts give no topdown: count %s too, or let perf print the shares with -M",
			     name, method->name, method->rest);
	}
	/* These come before a level 1 that perf printed only a part of. */
	for (int i = 0; i < plan->formulas.recorded.nr; i++)
		metric_list_add(&metrics, &plan->formulas.recorded.list[i]);
	metric_list_free(&plan->formulas.recorded);
	plan->formulas.recorded = metrics;
}
