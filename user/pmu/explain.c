// SPDX-License-Identifier: GPL-2.0
/* A plan cannot change, so it has all that the way down topdown's tree may call for. */
#include <stdlib.h>

#include "core/generic.h"
#include "metrics/adopt.h"
#include "pmu/events.h"
#include "pmu/explain.h"
#include "pmu/lookup.h"

#define SAMPLE_WITH	"Sample with: "
#define PRECISE_SUFFIX	"_PS"
/* In the place of a name: the first event of the last-level cache's misses. */
#define LAST_LEVEL	"*"

/* Where the vendor names no event, or none that the machine has. A node without any takes its parent's. */
static const char * const fallbacks[][2] = {
	{ "bad_speculation", "branch-misses" },
	{ "branch_mispredict", "branch-misses" },
	{ "frontend_bound", "topdown-fetch-bubbles;idq_uops_not_delivered.core;topdown_fe_bound.all;de_no_dispatch_per_slot.no_ops_from_frontend;stall_frontend" },
	{ "memory_bound", LAST_LEVEL },
	{ "tma_dram_bound", LAST_LEVEL },
	{ "tma_mem_scheduler", LAST_LEVEL },
};

int plan_timers(struct plan *plan, enum timer first, enum timer last)
{
	int err = 0;

	for (enum timer timer = first; !err && timer <= last; timer++)
		if (plan_find_spelling(plan, timer_names[timer]) < 0)
			err = resolve_events(plan, timer_names[timer]);
	return err;
}

bool plan_has_states(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].encoding.type == TYPE_TIMER && timer_is_state(plan->events[i].encoding.config[0]))
			return true;
	return false;
}

/* The group of "slots" needs no counters that others could use, and stays as it is. */
static void put_on_demand(struct plan *plan, struct metrics *metrics)
{
	bool *deep = xcalloc(2 * (size_t)plan->nr_events, sizeof(*deep)), *steady = deep + plan->nr_events;

	for (int i = 0; i < metrics->nr_shown; i++)
		metrics_mark_events(metrics, metrics->shown[i], metrics->shown[i]->metric->level > 1 ? deep :
				    metrics->shown[i]->metric->flags & METRIC_EACH_EVENT ? deep : steady);
	for (int i = 0; i < plan->nr_events; i++) {
		deep[plan_counted_as(plan, i)] |= deep[i];
		steady[plan_counted_as(plan, i)] |= steady[i];
	}
	for (int i = 0; i < plan->nr_events; i++)
		plan->events[i].encoding.on_demand = deep[i] && !steady[i] && plan->events[i].id.kind == PMU_CORE &&
						     plan->events[i].encoding.leader < 0 && plan->events[i].twin < 0;
	free(deep);
}

static const struct pmu *core_of(const struct plan *plan, const struct binding *node)
{
	return node->pmu->hybrid ? node->pmu : plan->machine.cores.list;
}

/* The events that its description ends with, as in "Sample with: A_PS;B. Related metrics: ..."; or nothing. */
static char *vendors_choice(const struct plan *plan, const struct binding *node)
{
	const struct pmu *core = core_of(plan, node);
	const struct entry *entry;
	const char *text = NULL;
	size_t len;

	for (int at = 0; node->metric->alias && !text &&
	     (entry = entries_next(&plan_vendor(plan)->metrics, span_of(node->metric->alias), &at));)
		text = entry_is_for_core(entry, core) ? strstr(entry_description(entry, true), SAMPLE_WITH) : NULL;
	text = text ? text + strlen(SAMPLE_WITH) : "";
	len = strcspn(text, " ");
	return xstrndup(text, len - (len && text[len - 1] == '.'));
}

static const char *our_choice(const struct binding *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(fallbacks); i++)
		if (!strcmp(fallbacks[i][0], node->metric->id))
			return fallbacks[i][1];
	return "";
}

static int find_last_level(struct plan *events, const struct binding *node)
{
	int err = plan_last_level(events, true);

	for (int i = 0; !err && i < events->nr_events; i++)
		if (events->events[i].encoding.last_level &&
		    !strcmp(pmu_label(&events->events[i].id.pmu), pmu_label(node->pmu)))
			return i;
	return -1;
}

/* Add the event that is called @word on the node's kind of core. Returns its index, or -1. */
static int add_named(struct plan *events, const struct pmu *core, struct span word)
{
	size_t suffix = strlen(PRECISE_SUFFIX);
	bool is_precise = word.len > suffix && skip_prefix(span_end(word) - suffix, PRECISE_SUFFIX);
	char *base = lower_case(xstrndup(word.at, word.len - (is_precise ? suffix : 0)));
	char *name = pmu_must_be_named(events) ? xasprintf("%s/%s/", core->name, base) : xstrdup(base);
	int index = plan_find(events, name);

	if (index < 0 && lookup_probe(events, core, base, true) && !resolve_events(events, name))
		index = events->nr_events - 1;
	free(name);
	free(base);
	return index;
}

static void add_locator(struct plan *plan, const struct binding *node, const char *choice)
{
	const struct pmu *core = core_of(plan, node);
	struct plan *events = plan->sampling.plan;
	int index = -1;
	char *before;

	/* Each name adds up to two events for each kind of core, and the timers have yet to come. */
	while (index < 0 && *choice && events->nr_events + 2 * plan->machine.cores.nr < MAX_SAMPLED - TIMER_SLEEP) {
		struct span word = next_item(&choice, ';');

		index = span_is(word, LAST_LEVEL) ? find_last_level(events, node) : add_named(events, core, word);
	}
	if (index < 0)
		return;
	before = events->events[index].locates;
	events->events[index].locates = xasprintf("%s%s%s", before ?: "", before ? ";" : "", node->metric->id);
	free(before);
}

/* The vendor's events come first, so that ours are used only where the kernel refuses those. */
int plan_descent(struct plan *plan)
{
	struct plan *events = plan->sampling.plan;
	int first = events->nr_events;
	struct metrics metrics;
	int err = metrics_init(&metrics, plan, &(struct metric_choice){});

	for (int i = 0; !err && i < 2 * metrics.nr_shown; i++) {
		const struct binding *node = metrics.shown[i % metrics.nr_shown];
		char *choice;

		if (!node->metric->level || node->metric->flags & METRIC_GOOD)
			continue;
		choice = i < metrics.nr_shown ? vendors_choice(plan, node) : xstrdup(our_choice(node));
		add_locator(plan, node, choice);
		free(choice);
	}
	for (int i = first; i < events->nr_events; i++)
		events->events[i].encoding.on_demand = true;
	if (!err)
		put_on_demand(plan, &metrics);
	metrics_free(&metrics);
	return err ?: vendor_any_broken() ? -1 : 0;
}
