// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel rotates whole groups. So a few full groups come round much sooner than as many single
 * events would, and a load that changes is sampled more evenly. Those sets are packed by
 * what is known of the counters, since keeping a metric's events together takes thousands of tries.
 *
 * A source that samples its group at context switches cannot leave the rotation to the kernel. Its
 * sets are found by trial, which allows for the counters that others hold.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/vendor.h"
#include "pmu/counters.h"
#include "pmu/groups.h"

/* A set that has refused this many events is full. */
#define MAX_REFUSALS	16

/* The order within a group. In a rotation, only RANK_OTHER ever gives up its counter. */
enum rank {
	RANK_SLOTS,		/* it must lead, and its group takes no general counter */
	RANK_UNDER_SLOTS,
	RANK_TRAFFIC,
	RANK_IPC,
	RANK_OTHER,
	RANK_SOFTWARE,		/* it takes no counter, and a group lives on its leader's PMU */
};

/* What the planning of one PMU makes of an event. */
enum role {
	ROLE_NONE,
	ROLE_RESIDENT,	/* it is counted all the time */
	ROLE_GROUPED,	/* it leads a group that the user wrote */
	ROLE_PACKED,
};

struct planner {
	struct plan *plan;
	struct set_rules rules;
	struct metrics metrics;
	bool watchdog;
	/* For one PMU: */
	const char *pmu;
	enum role *roles;	/* per event */
	int *events;		/* per item */
	struct packing packing;
};

static enum rank rank_of(const struct plan *plan, const struct event *event)
{
	if (!counters_pmu_of(plan, event))
		return RANK_SOFTWARE;
	if (event_id_is(&event->id, "slots"))
		return RANK_SLOTS;
	if (event->id.traits & EVENT_UNDER_SLOTS && event->encoding.leader >= 0 &&
	    event_id_is(&plan->events[event->encoding.leader].id, "slots"))
		return RANK_UNDER_SLOTS;
	if (event->encoding.last_level)
		return RANK_TRAFFIC;
	if (event_id_is(&event->id, "cycles") || event_id_is(&event->id, "instructions"))
		return RANK_IPC;
	return RANK_OTHER;
}

int groups_compare(const struct plan *plan, const struct event *a, const struct event *b)
{
	return (int)rank_of(plan, a) - (int)rank_of(plan, b) ?: (int)(a - b);
}

/* A leader need not come before its members in the plan. */
int groups_next_member(const struct plan *plan, int leader, int index)
{
	if (plan->events[leader].encoding.leader < 0)
		return -1;
	for (int i = index == leader ? 0 : index + 1; i < plan->nr_events; i++)
		if (i != leader && plan->events[i].encoding.leader == leader)
			return i;
	return -1;
}

void plan_twins(struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		struct event *event = &plan->events[i];

		if (event->encoding.on_device || event->encoding.leader >= 0 ||
		    event->encoding.pinned)
			continue;
		for (int j = 0; event->twin < 0 && j < i; j++) {
			if (plan->events[j].twin < 0 &&
			    counters_same(plan, event, &plan->events[j])) {
				event->twin = j;
				targets_drop_counters(&plan->targets, i);
			}
		}
	}
}

static bool forbids_groups(const struct planner *planner, const char *constraint)
{
	if (!constraint)
		return false;
	if (strstr(constraint, "_NMI"))
		return planner->watchdog;
	if (strstr(constraint, "_SMT"))
		return planner->plan->machine.smt == 1;
	return skip_prefix(constraint, "NO_GROUP");
}

static bool wants_groups(const struct planner *planner)
{
	for (int i = 0; i < planner->metrics.nr_shown; i++) {
		const struct metric *metric = planner->metrics.shown[i]->metric;

		if (!forbids_groups(planner, metric->constraint))
			return true;
	}
	return planner->rules.in_runs;
}

/* Whether the group of @leader needs a general counter. */
static bool takes_general(const struct plan *plan, int leader)
{
	for (int i = leader; i >= 0; i = groups_next_member(plan, leader, i)) {
		enum rank rank = rank_of(plan, &plan->events[i]);

		if (rank != RANK_SOFTWARE && rank != RANK_UNDER_SLOTS &&
		    counters_fixed(plan, &plan->events[i]) < 0)
			return true;
	}
	return false;
}

/* @fixed has the fixed counters that are taken, and is updated. */
static enum role role_of(struct planner *planner, int index, u32 *fixed)
{
	const struct plan *plan = planner->plan;
	const struct event *event = &plan->events[index];
	bool cycles = event_id_is(&event->id, "cycles") && !event->encoding.on_device;
	int leader = event->encoding.leader, own = counters_fixed(plan, event);

	if (event->twin >= 0 || strcmp(counters_pmu_of(plan, event) ?: "", planner->pmu) != 0 ||
	    !groups_leads(plan, index))
		return ROLE_NONE;
	if (leader >= 0)
		return takes_general(plan, leader) && !event->encoding.pinned ? ROLE_GROUPED :
										ROLE_RESIDENT;
	if (own >= 0 && !(*fixed & BIT(own))) {
		*fixed |= BIT(own);
		/* The watchdog has the fixed counter for cycles, so ours takes a general one. */
		planner->packing.reserved += cycles && planner->watchdog;
		return ROLE_RESIDENT;
	}
	/* Separate runs of a workload are held against each other by their cycles. */
	if (event->encoding.pinned ||
	    (cycles && planner->rules.in_runs && metrics_depth(&planner->metrics))) {
		planner->packing.reserved++;
		return ROLE_RESIDENT;
	}
	return ROLE_PACKED;
}

static void find_items(struct planner *planner)
{
	struct packing *packing = &planner->packing;
	const struct plan *plan = planner->plan;
	u32 fixed = 0;

	/* AMD's cores have no fixed counter for the watchdog. */
	packing->reserved += planner->watchdog && !strcmp(plan->machine.cpu.vendor, AMD) &&
			     cores_find(&plan->machine.cores, planner->pmu);
	for (int i = 0; i < plan->nr_events; i++) {
		planner->roles[i] = role_of(planner, i, &fixed);
		if (planner->roles[i] != ROLE_PACKED)
			continue;
		planner->events[packing->nr] = i;
		packing->items[packing->nr++] =
			counters_item(plan, &plan->events[i], planner->pmu, packing->nr_counters);
	}
}

static void find_ratios(struct planner *planner)
{
	struct packing *packing = &planner->packing;
	const struct plan *plan = planner->plan;

	for (int i = 0; i < planner->metrics.nr_shown; i++) {
		const struct binding *binding = planner->metrics.shown[i];
		struct ratio *ratio = &packing->ratios[packing->nr_ratios];
		bool *used;

		if (forbids_groups(planner, binding->metric->constraint))
			continue;
		used = xcalloc(plan->nr_events, sizeof(*used));
		metrics_mark_events(&planner->metrics, binding, used);
		for (int event = 0; event < plan->nr_events; event++)
			used[plan_counted_as(plan, event)] |= used[event];
		*ratio = (struct ratio){ xcalloc(packing->nr, sizeof(int)), 0 };
		for (int item = 0; item < packing->nr; item++)
			if (used[plan->events[planner->events[item]].head])
				ratio->items[ratio->nr++] = item;
		packing->nr_ratios++;
		free(used);
	}
}

static void make_groups(struct planner *planner, int nr_sets)
{
	const struct item *items = planner->packing.items;
	struct plan *plan = planner->plan;

	for (int i = 0; i < planner->packing.nr; i++) {
		struct encoding *encoding = &plan->events[planner->events[i]].encoding;
		int first = 0;

		while (items[first].set != items[i].set)
			first++;
		encoding->set = items[i].set + 1;
		if (first != i) {
			encoding->leader = planner->events[first];
			plan->events[encoding->leader].encoding.leader = encoding->leader;
		}
	}
	for (int i = 0; i < plan->nr_events; i++) {
		/* A cgroup and its parent count at once, and cannot both keep a fixed counter. */
		plan->events[i].encoding.pinned |= planner->roles[i] == ROLE_RESIDENT &&
						   plan->cgroups.nr <= 1;
		if (planner->roles[i] != ROLE_GROUPED)
			continue;
		nr_sets++;
		for (int member = i; member >= 0; member = groups_next_member(plan, i, member))
			plan->events[member].encoding.set = nr_sets;
	}
	plan->nr_sets = MAX(plan->nr_sets, nr_sets);
}

/*
 * An event that halves its thread's counters halves the sibling's too, whichever set is counting
 * there. Siblings rotate in step, so it would be the same set that never fits. Single events do.
 */
static bool is_halved(const struct packing *packing)
{
	bool halved = false;

	for (int i = 0; i < packing->nr; i++)
		halved |= packing->items[i].halves;
	return halved;
}

static int split_up(struct packing *packing)
{
	for (int i = 0; i < packing->nr; i++)
		packing->items[i].set = i;
	return packing->nr;
}

static void plan_pmu(struct planner *planner, const char *pmu)
{
	struct packing *packing = &planner->packing;
	int nr_events = planner->plan->nr_events, nr_sets, grouped = 0;

	*packing = (struct packing){
		.nr_counters = counters_general(planner->plan, pmu),
		.reserved = planner->rules.withheld,
	};
	if (!packing->nr_counters)
		return;
	planner->pmu = pmu;
	packing->items = xcalloc(nr_events, sizeof(*packing->items));
	packing->ratios = xcalloc(planner->metrics.nr_shown, sizeof(*packing->ratios));
	find_items(planner);
	find_ratios(planner);
	/* Events that are counted on demand are switched one by one. */
	nr_sets = planner->plan->explains ? split_up(packing) : pack(packing);
	if (!planner->rules.in_runs && nr_sets > 1 && is_halved(packing))
		nr_sets = split_up(packing);
	for (int i = 0; i < nr_events; i++)
		grouped += planner->roles[i] == ROLE_GROUPED;
	/* Even a single set is tried out, if a run has to do without multiplexing. */
	if (nr_sets + grouped > !planner->rules.in_runs)
		make_groups(planner, nr_sets);
	for (int i = 0; i < packing->nr_ratios; i++)
		free(packing->ratios[i].items);
	free(packing->ratios);
	free(packing->items);
}

int groups_plan_sets(struct plan *plan, const struct metric_choice *choice, struct set_rules rules)
{
	struct planner planner = {
		.plan = plan,
		.rules = rules,
		.watchdog = watchdog_is_on(),
		.roles = xcalloc(plan->nr_events, sizeof(*planner.roles)),
		.events = xcalloc(plan->nr_events, sizeof(*planner.events)),
	};
	int err = metrics_init(&planner.metrics, plan, choice);
	bool grouped = !err && wants_groups(&planner);
	struct names done = {};

	plan->nr_sets = 0;
	for (int i = 0; grouped && i < plan->nr_events; i++) {
		const char *pmu = counters_pmu_of(plan, &plan->events[i]);

		if (pmu && names_find(&done, pmu) < 0) {
			names_add(&done, pmu);
			plan_pmu(&planner, pmu);
		}
	}
	names_free(&done);
	metrics_free(&planner.metrics);
	free(planner.events);
	free(planner.roles);
	return err ?: vendor_any_broken() ? -1 : 0;
}

static int compare_indices(const void *a, const void *b, void *arg)
{
	const struct plan *plan = *(const struct plan **)arg;

	return groups_compare(plan, &plan->events[*(const int *)a], &plan->events[*(const int *)b]);
}

/* A group that is to hold hardware events needs one of them to lead it for good. */
static void add_to_rotation(struct rotation *rotation, const struct plan *plan, int index,
			    struct group_trial *trial)
{
	const struct event *event = &plan->events[index];
	enum rank rank = rank_of(plan, event);
	int err = trial->add(trial, event);

	if (err == -EBUSY && rank != RANK_OTHER)
		note("%s gets no counter: another program holds them, as a second --by or --top does",
		     event->name);
	if (err)
		return;
	if (rank == RANK_OTHER && rotation->has_leader) {
		rotation->rotating[rotation->nr_rotating++] = index;
		trial->truncate(trial, rotation->nr_residents);
	} else {
		rotation->residents[rotation->nr_residents++] = index;
		rotation->has_leader |= rank != RANK_SOFTWARE;
	}
}

/*
 * The events that are in the fewest sets so far come first, as @uses has it. Returns how many of
 * the new set's were in none.
 */
static int add_set(struct rotation *rotation, const struct plan *plan, int *uses,
		   struct group_trial *trial)
{
	size_t nr = rotation->nr_rotating;
	int nr_new = 0, refusals = 0;
	bool *set;

	rotation->in_set = xreallocarray(rotation->in_set, (rotation->nr_sets + 1) * nr,
					 sizeof(*set));
	set = memset(&rotation->in_set[rotation->nr_sets * nr], 0, nr * sizeof(*set));
	for (int had = 0; had <= rotation->nr_sets; had++) {
		for (size_t n = 0; n < nr && refusals < MAX_REFUSALS; n++) {
			if (set[n] || uses[n] != had)
				continue;
			set[n] = !trial->add(trial, &plan->events[rotation->rotating[n]]);
			refusals += !set[n];
			nr_new += set[n] && !had;
			uses[n] += set[n];
		}
	}
	rotation->nr_sets++;
	trial->truncate(trial, rotation->nr_residents);
	return nr_new;
}

void rotation_plan(struct rotation *rotation, const struct plan *plan, int *events, int nr,
		   struct group_trial *trial)
{
	int *uses = xcalloc(nr, sizeof(*uses));
	int left, added;

	*rotation = (struct rotation){
		.residents = xcalloc(nr, sizeof(int)),
		.rotating = xcalloc(nr, sizeof(int)),
	};
	qsort_r(events, nr, sizeof(*events), compare_indices, &plan);
	for (int i = 0; i < nr; i++)
		add_to_rotation(rotation, plan, events[i], trial);
	left = rotation->nr_rotating;
	do {
		added = add_set(rotation, plan, uses, trial);
		left -= added;
	} while (left && added);
	trial->truncate(trial, 0);
	free(uses);
}

bool rotation_has(const struct rotation *rotation, int event)
{
	bool found = false;

	for (int n = 0; n < rotation->nr_residents; n++)
		found |= rotation->residents[n] == event;
	for (int n = 0; n < rotation->nr_rotating; n++)
		found |= rotation->rotating[n] == event;
	return found;
}

void rotation_free(struct rotation *rotation)
{
	free(rotation->residents);
	free(rotation->rotating);
	free(rotation->in_set);
}
