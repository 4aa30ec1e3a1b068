// SPDX-License-Identifier: GPL-2.0
/* Choosing the events behind bandwidth and topdown on this machine. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "metrics/family.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/plan.h"
#include "platform/pmu.h"

#define INTEL_CYCLES	0x3c

/* The first event that counts the same as @wanted, or -1. */
static int find_event(const struct run *run, const struct meaning *wanted)
{
	struct meaning held;

	for (int i = 0; wanted->quantity && i < run->nr_events; i++) {
		meaning_of(run->events[i].meaning, &held);
		if (held.quantity == wanted->quantity && held.exclude == wanted->exclude &&
		    (!*wanted->pmu || !strcmp(held.pmu, wanted->pmu)))
			return i;
	}
	return -1;
}

int plan_event_once(struct run *run, const char *name)
{
	struct meaning meaning;

	meaning_of(name, &meaning);
	return find_event(run, &meaning) >= 0 || !plan_events(run, name) ? 0 : -1;
}

static int plan_alias(struct run *run, const char *pmu, const char *alias)
{
	char *name = strcmp(pmu, "cpu") ? xasprintf("%s/%s/", pmu, alias) : xstrdup(alias);
	int err = plan_event_once(run, name);

	free(name);
	return err;
}

int plan_memory(struct run *run, const struct memory_driver *driver)
{
	char *events;
	int err;

	/* No name in sysfs stands for both schedulers. */
	if (driver_is_split(driver))
		events = xasprintf("%s,%s", quantity_name(Q_MEM_READS), quantity_name(Q_MEM_WRITES));
	else
		events = xasprintf("%s/%s/,%s/%s/", driver->pmu, driver->reads[0], driver->pmu,
				   driver->writes[0]);
	err = plan_events(run, events);
	free(events);
	return err ? -1 : 0;
}

int plan_bandwidth(struct run *run, struct reason *why)
{
	const struct memory_driver *driver = memory_driver_find();

	return driver ? plan_memory(run, driver) : memory_explain_absence(why);
}

static bool has_aliases(const char *pmu, const enum quantity *needs)
{
	for (; *needs; needs++)
		if (!pmu_has_alias(pmu, quantity_name(*needs)))
			return false;
	return true;
}

static int plan_needs(struct run *run, const char *pmu, const enum quantity *needs)
{
	const struct family *family = family_of(&run->cpu);
	int err = 0;

	for (; !err && *needs; needs++) {
		const struct raw_event *raw = family_event(family, NULL, *needs);

		/* It would read zero, and take the counter that avoids multiplexing. */
		if (*needs == Q_ZEN_SMT && !run->smt)
			continue;
		err = plan_alias(run, pmu, raw ? raw->name : quantity_name(*needs));
	}
	return err;
}

/* Without SMT, total slots are cycles scaled, and only one fixed counter counts those. */
static void share_cycles(struct run *run, int first_new)
{
	int cycles = find_event(run, &(struct meaning){ .quantity = Q_CYCLES, .pmu = "" });
	int slots = find_event(run, &(struct meaning){ .quantity = Q_TOTAL_SLOTS, .pmu = "" });
	struct event *event;

	if (cycles < 0 || slots < first_new || run->events[slots].counter.config[0] != INTEL_CYCLES)
		return;
	event = &run->events[slots];
	event->twin = cycles;
	memset(event->cpus, 0, run->nr_places * sizeof(*event->cpus));
}

/* An event can share only an earlier one's counter, so cycles go before total slots. */
static int plan_cycles_first(struct run *run, const enum quantity *needs)
{
	for (; *needs; needs++)
		if (*needs == Q_CYCLES)
			return plan_event_once(run, "cycles");
	return 0;
}

/* Returns the deepest level that @pmu has, whether or not @level asks for it, or -1. */
static int plan_pmu(struct run *run, const char *pmu, int level)
{
	const struct family *family = family_of(&run->cpu);
	const struct level2 *level2 = NULL;
	const struct level1 *level1;
	int first_new = run->nr_events, depth;

	if (has_aliases(pmu, level1_slots.needs)) {
		if (pmu_has_alias(pmu, "slots") && plan_alias(run, pmu, "slots"))
			return -1;
		level1 = &level1_slots;
		level2 = has_aliases(pmu, level2_slots.needs) ? &level2_slots : NULL;
	} else if (has_aliases(pmu, level1_bubbles.needs)) {
		level1 = &level1_bubbles;
		level2 = family ? family->level2 : NULL;
	} else if (family && family->level1 != &level1_bubbles) {
		level1 = family->level1;
	} else {
		return 0;
	}
	depth = level2 ? 2 : 1;
	if (level == 1)
		level2 = NULL;
	if (level2 && plan_cycles_first(run, level2->needs))
		return -1;
	if (plan_needs(run, pmu, level1->needs) || (level2 && plan_needs(run, pmu, level2->needs)))
		return -1;
	share_cycles(run, first_new);
	return depth;
}

static int explain_no_topdown(const struct cpu_id *cpu, struct reason *why)
{
	if (!pmu_has_core())
		return refuse(why, -ENODEV, NO_CORE_PMU);
	if (!strcmp(cpu->vendor, AMD) && cpu->family <= 0x19)
		return refuse(why, -ENODEV,
			      "this CPU is Zen 3 or older, and AMD's topdown events begin with Zen 4");
	if (!strcmp(cpu->vendor, INTEL))
		return refuse(why, -ENODEV, "the kernel offers no topdown events for this CPU%s",
			      machine_is_virtual() ? ", as the hypervisor hides them" : "");
	return refuse(why, -EOPNOTSUPP, "pstat has no topdown formulas for this CPU");
}

int plan_topdown(struct run *run, int level, struct reason *why)
{
	int deepest = 0, got = 0;
	struct names cores;

	pmu_list_cores(&cores);
	for (int i = 0; got >= 0 && i < cores.nr; i++) {
		got = plan_pmu(run, cores.list[i], level);
		deepest = MAX(deepest, got);
	}
	names_free(&cores);
	if (got < 0 || plan_slots_groups(run))
		return -1;
	if (!deepest)
		return explain_no_topdown(&run->cpu, why);
	run->only_level1 = deepest == 1;
	if (deepest >= level)
		return 0;
	if (!*run->cpu.vendor)
		return refuse(why, -EOPNOTSUPP, "the CPU's model is unknown: mount /proc");
	return refuse(why, -EOPNOTSUPP, "pstat has only level 1 for this CPU");
}

bool plan_topdown_needs_group(void)
{
	struct names cores;
	bool found = false;

	pmu_list_cores(&cores);
	for (int i = 0; i < cores.nr; i++)
		found |= pmu_has_alias(cores.list[i], "slots");
	names_free(&cores);
	return found;
}

static int add_slots(struct run *run, const char *pmu, unsigned int exclude)
{
	const char *modifiers = exclude_modifiers(exclude);
	char *spec = *pmu ? xasprintf("%s/slots/%s", pmu, modifiers) :
			    xasprintf("slots%s", modifiers);
	int err = plan_events(run, spec);

	free(spec);
	return err ? -1 : run->nr_events - 1;
}

/* Make @slots the leader of its own group and of @member's. */
static void join_slots(struct run *run, int slots, int member)
{
	int old_slots = run->events[slots].counter.leader;
	int old_member = run->events[member].counter.leader;

	for (int i = 0; i < run->nr_events; i++) {
		int *leader = &run->events[i].counter.leader;

		if (i == slots || i == member ||
		    (*leader >= 0 && (*leader == old_slots || *leader == old_member)))
			*leader = slots;
	}
}

static bool is_slots(const struct run *run, int index)
{
	struct meaning meaning;

	if (index < 0)
		return false;
	meaning_of(run->events[index].meaning, &meaning);
	return meaning.quantity == Q_SLOTS;
}

int plan_slots_groups(struct run *run)
{
	for (int i = 0; i < run->nr_events; i++) {
		struct meaning meaning;
		int slots;

		meaning_of(run->events[i].meaning, &meaning);
		if (meaning.quantity < Q_RETIRING || meaning.quantity > Q_MEM_BOUND ||
		    !pmu_has_alias(*meaning.pmu ? meaning.pmu : "cpu", "slots") ||
		    is_slots(run, run->events[i].counter.leader))
			continue;
		meaning.quantity = Q_SLOTS;
		slots = find_event(run, &meaning);
		if (slots < 0)
			slots = add_slots(run, meaning.pmu, meaning.exclude);
		if (slots < 0)
			return -1;
		join_slots(run, slots, i);
	}
	return 0;
}
