// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel rotates whole groups. So a few full groups come round much sooner than as many single
 * events would, and a load that changes is sampled more evenly.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/vendor.h"
#include "pmu/counters.h"
#include "pmu/turns.h"

/* What the planning of one PMU makes of an event. */
enum role {
	ROLE_NONE,
	ROLE_RESIDENT,	/* it is counted all the time */
	ROLE_GROUPED,	/* it leads a group that the user wrote */
	ROLE_PACKED,
};

struct turns {
	struct plan *plan;
	struct turn_rules rules;
	struct metrics metrics;
	bool watchdog;
	/* For one PMU: */
	const char *pmu;
	enum role *roles;	/* per event */
	int *events;		/* per item */
	struct packing packing;
};

void plan_twins(struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		struct event *event = &plan->events[i];

		if (event->encoding.on_device || event->encoding.leader >= 0 ||
		    event->encoding.pinned)
			continue;
		for (int j = 0; event->twin < 0 && j < i; j++) {
			if (plan->events[j].twin < 0 && counters_same(plan, event, &plan->events[j])) {
				event->twin = j;
				targets_drop_counters(&plan->targets, i);
			}
		}
	}
}

static bool forbids_groups(const struct turns *turns, const char *constraint)
{
	if (!constraint)
		return false;
	if (strstr(constraint, "_NMI"))
		return turns->watchdog;
	return strstr(constraint, "_SMT") ? turns->plan->machine.smt == 1 : skip_prefix(constraint, "NO_GROUP") != NULL;
}

static bool wants_groups(const struct turns *turns)
{
	for (int i = 0; i < turns->metrics.nr_shown; i++) {
		const struct metric *metric = turns->metrics.shown[i]->metric;

		if (!forbids_groups(turns, metric->constraint))
			return true;
	}
	return turns->rules.in_runs;
}

/* Whether the group of @leader needs a general counter. */
static bool takes_general(const struct plan *plan, int leader)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];

		if (event->encoding.leader == leader && counters_pmu_of(plan, event) &&
		    counters_fixed(plan, event) < 0 &&
		    !(event->id.traits & EVENT_UNDER_SLOTS &&
		      event_id_is(&plan->events[leader].id, "slots")))
			return true;
	}
	return false;
}

/* @fixed has the fixed counters that are taken, and is updated. */
static enum role role_of(struct turns *turns, int index, u32 *fixed)
{
	const struct plan *plan = turns->plan;
	const struct event *event = &plan->events[index];
	bool cycles = event_id_is(&event->id, "cycles") && !event->encoding.on_device;
	int leader = event->encoding.leader, own = counters_fixed(plan, event);

	if (event->twin >= 0 || strcmp(counters_pmu_of(plan, event) ?: "", turns->pmu) != 0 ||
	    (leader >= 0 && leader != index))
		return ROLE_NONE;
	if (leader >= 0)
		return takes_general(plan, leader) && !event->encoding.pinned ? ROLE_GROUPED :
										ROLE_RESIDENT;
	if (own >= 0 && !(*fixed & BIT(own))) {
		*fixed |= BIT(own);
		/* The watchdog has the fixed counter for cycles, so ours takes a general one. */
		turns->packing.reserved += cycles && turns->watchdog;
		return ROLE_RESIDENT;
	}
	/* Separate runs of a workload are held against each other by their cycles. */
	if (event->encoding.pinned ||
	    (cycles && turns->rules.in_runs && metrics_depth(&turns->metrics))) {
		turns->packing.reserved++;
		return ROLE_RESIDENT;
	}
	return ROLE_PACKED;
}

static void find_items(struct turns *turns)
{
	struct packing *packing = &turns->packing;
	const struct plan *plan = turns->plan;
	u32 fixed = 0;

	/* AMD's cores have no fixed counter for the watchdog. */
	packing->reserved += turns->watchdog && !strcmp(plan->machine.cpu.vendor, AMD) &&
			     cores_find(&plan->machine.cores, turns->pmu);
	for (int i = 0; i < plan->nr_events; i++) {
		turns->roles[i] = role_of(turns, i, &fixed);
		if (turns->roles[i] != ROLE_PACKED)
			continue;
		turns->events[packing->nr] = i;
		packing->items[packing->nr++] =
			counters_item(plan, &plan->events[i], turns->pmu, packing->nr_counters);
	}
}

static void find_ratios(struct turns *turns)
{
	struct packing *packing = &turns->packing;
	const struct plan *plan = turns->plan;

	for (int i = 0; i < turns->metrics.nr_shown; i++) {
		const struct binding *binding = turns->metrics.shown[i];
		struct ratio *ratio = &packing->ratios[packing->nr_ratios];
		bool *used;

		if (forbids_groups(turns, binding->metric->constraint))
			continue;
		used = xcalloc(plan->nr_events, sizeof(*used));
		metrics_mark_events(&turns->metrics, binding, used);
		for (int event = 0; event < plan->nr_events; event++)
			used[plan_counted_as(plan, event)] |= used[event];
		*ratio = (struct ratio){ xcalloc(packing->nr, sizeof(int)), 0 };
		for (int item = 0; item < packing->nr; item++)
			if (used[plan->events[turns->events[item]].head])
				ratio->items[ratio->nr++] = item;
		packing->nr_ratios++;
		free(used);
	}
}

static void make_groups(struct turns *turns, int nr_sets)
{
	const struct item *items = turns->packing.items;
	struct plan *plan = turns->plan;

	for (int i = 0; i < turns->packing.nr; i++) {
		struct encoding *encoding = &plan->events[turns->events[i]].encoding;
		int first = 0;

		while (items[first].set != items[i].set)
			first++;
		encoding->set = items[i].set + 1;
		if (first != i) {
			encoding->leader = turns->events[first];
			plan->events[encoding->leader].encoding.leader = encoding->leader;
		}
	}
	for (int i = 0; i < plan->nr_events; i++) {
		/* A cgroup and its parent count at once, and cannot both keep a fixed counter. */
		plan->events[i].encoding.pinned |= turns->roles[i] == ROLE_RESIDENT &&
						   plan->cgroups.nr <= 1;
		if (turns->roles[i] != ROLE_GROUPED)
			continue;
		nr_sets++;
		for (int member = 0; member < plan->nr_events; member++)
			if (plan->events[member].encoding.leader == i)
				plan->events[member].encoding.set = nr_sets;
	}
	plan->nr_sets = MAX(plan->nr_sets, nr_sets);
}

/*
 * An event that halves its thread's counters halves the sibling's too, whichever set has its turn
 * there. Siblings rotate in step, so it would be the same set that never fits. Single events do.
 */
static int split_if_halved(struct packing *packing, int nr_sets)
{
	bool halved = false;

	for (int i = 0; i < packing->nr; i++)
		halved |= packing->items[i].halves;
	if (!halved || nr_sets < 2)
		return nr_sets;
	for (int i = 0; i < packing->nr; i++)
		packing->items[i].set = i;
	return packing->nr;
}

static void plan_pmu(struct turns *turns, const char *pmu)
{
	struct packing *packing = &turns->packing;
	int nr_events = turns->plan->nr_events, nr_sets, grouped = 0;

	*packing = (struct packing){
		.nr_counters = counters_general(turns->plan, pmu),
		.reserved = turns->rules.withheld,
	};
	if (!packing->nr_counters)
		return;
	turns->pmu = pmu;
	packing->items = xcalloc(nr_events, sizeof(*packing->items));
	packing->ratios = xcalloc(turns->metrics.nr_shown, sizeof(*packing->ratios));
	find_items(turns);
	find_ratios(turns);
	nr_sets = pack(packing);
	if (!turns->rules.in_runs)
		nr_sets = split_if_halved(packing, nr_sets);
	for (int i = 0; i < nr_events; i++)
		grouped += turns->roles[i] == ROLE_GROUPED;
	/* Even a single set is tried out, if a run has to do without multiplexing. */
	if (nr_sets + grouped > !turns->rules.in_runs)
		make_groups(turns, nr_sets);
	for (int i = 0; i < packing->nr_ratios; i++)
		free(packing->ratios[i].items);
	free(packing->ratios);
	free(packing->items);
}

int plan_turns(struct plan *plan, const struct metric_choice *choice, struct turn_rules rules)
{
	struct turns turns = {
		.plan = plan,
		.rules = rules,
		.watchdog = watchdog_is_on(),
		.roles = xcalloc(plan->nr_events, sizeof(*turns.roles)),
		.events = xcalloc(plan->nr_events, sizeof(*turns.events)),
	};
	int err = metrics_init(&turns.metrics, plan, choice);
	bool grouped = !err && wants_groups(&turns);
	struct names done = {};

	plan->nr_sets = 0;
	for (int i = 0; grouped && i < plan->nr_events; i++) {
		const char *pmu = counters_pmu_of(plan, &plan->events[i]);

		if (pmu && names_find(&done, pmu) < 0) {
			names_add(&done, pmu);
			plan_pmu(&turns, pmu);
		}
	}
	names_free(&done);
	metrics_free(&turns.metrics);
	free(turns.events);
	free(turns.roles);
	return err ?: vendor_any_broken() ? -1 : 0;
}
