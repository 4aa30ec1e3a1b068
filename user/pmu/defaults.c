// SPDX-License-Identifier: GPL-2.0
/* Adding events that were not named: of memory traffic and power, and the leaders of groups. */
#include <stdlib.h>

#include "pmu/events.h"
#include "pmu/machine.h"
#include "pmu/memory.h"

static bool counts_the_same(const struct event_id *wanted, const struct event_id *id)
{
	/* Two names on a device may add up other instances of it, however alike they are. */
	if (*wanted->pmu.name && wanted->pmu.kind != PMU_CORE)
		return false;
	return id->kind == wanted->kind && id->exclude == wanted->exclude &&
	       event_id_alike(wanted, id) &&
	       (!wanted->pmu.hybrid || !strcmp(id->pmu.name, wanted->pmu.name));
}

int plan_find(const struct plan *plan, const char *name)
{
	struct event_id wanted;

	event_identify(&wanted, name, &plan->machine.cores);
	if (plan->mode && !wanted.exclude &&
	    (wanted.kind == PMU_CORE || wanted.kind == PMU_SOFTWARE))
		wanted.exclude = modifiers_exclude((char[]){ plan->mode, '\0' });
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];

		/* An event may go by a well-known name and count something else. */
		if (counts_the_same(&wanted, &event->id) ||
		    (!wanted.usual && !strcmp(name, event->name)))
			return i;
	}
	return -1;
}

int plan_event_once(struct plan *plan, const char *name)
{
	return plan_find(plan, name) >= 0 ? 0 : resolve_events(plan, name);
}

int plan_memory(struct plan *plan, const struct memory_driver *driver)
{
	/* No name in sysfs stands for several parts, or for two kinds of memory. */
	bool in_sysfs = !driver->bytes && !driver_is_split(driver) &&
			!memory_driver_find_additional();
	int err = 0;

	for (enum flow flow = 0; !err && flow < NR_FLOWS; flow++) {
		char *event;

		if (!driver->events[flow][0])
			continue;
		event = in_sysfs ? xasprintf("%s/%s/", driver->pmu, driver->events[flow][0]) :
				   xstrdup(flow_names[flow]);
		err = resolve_events(plan, event);
		free(event);
	}
	return err ? -1 : 0;
}

int plan_bandwidth(struct plan *plan, struct reason *why)
{
	const struct memory_driver *driver = memory_driver_find();
	int nr_flows = 0, err = 0;

	if (!driver)
		return memory_explain_absence(why);
	for (enum flow flow = 0; flow < NR_FLOWS; flow++)
		nr_flows += plan_find(plan, flow_names[flow]) >= 0;
	if (!nr_flows)
		return plan_memory(plan, driver);
	for (enum flow flow = 0; !err && flow < NR_FLOWS; flow++)
		if (driver->events[flow][0])
			err = plan_event_once(plan, flow_names[flow]);
	return err ? -1 : 0;
}

int plan_power(struct plan *plan, struct reason *why)
{
	static const char * const events[] = { "energy-pkg", "energy-ram" };
	int err = 0;

	if (!pmu_has_alias("power", events[0]))
		return pmu_exists("power") || machine_is_virtual() || plan->machine.cpu.midr ?
		       refuse(why, -ENODEV, "this machine shows no RAPL counter for its package") :
		       refuse(why, -ENOPKG, "there is no PMU 'power': run 'sudo modprobe rapl'");
	for (size_t i = 0; !err && i < ARRAY_SIZE(events); i++) {
		char *name = xasprintf("power/%s/", events[i]);

		if (pmu_has_alias("power", events[i]))
			err = plan_event_once(plan, name);
		free(name);
	}
	return err ? -1 : 0;
}

bool plan_topdown_needs_group(const struct plan *plan)
{
	for (int i = 0; i < plan->machine.cores.nr; i++)
		if (pmu_has_alias(plan->machine.cores.list[i].name, "slots"))
			return true;
	return false;
}

/* The index of the "slots" event for @member, which is added if need be; or -1. */
static int find_slots(struct plan *plan, const struct event_id *member)
{
	const char *modifiers = exclude_modifiers(member->exclude);
	char *name = member->pmu.hybrid ? xasprintf("%s/slots/%s", member->pmu.name,
						    modifiers + !!*modifiers) :
					  xasprintf("slots%s", modifiers);
	int slots = plan_event_once(plan, name) ? -1 : plan_find(plan, name);

	free(name);
	return slots;
}

/* Make @slots the leader of its own group and of @member's. */
static void join_slots(struct plan *plan, int slots, int member)
{
	int old_slots = plan->events[slots].encoding.leader;
	int old_member = plan->events[member].encoding.leader;

	for (int i = 0; i < plan->nr_events; i++) {
		int *leader = &plan->events[i].encoding.leader;

		if (i == slots || i == member ||
		    (*leader >= 0 && (*leader == old_slots || *leader == old_member)))
			*leader = slots;
	}
}

int plan_slots_groups(struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];
		int leader = event->encoding.leader, slots;

		if (!(event->id.traits & EVENT_UNDER_SLOTS) ||
		    !pmu_has_alias(event->id.pmu.name, "slots") ||
		    (leader >= 0 && event_id_is(&plan->events[leader].id, "slots")))
			continue;
		slots = find_slots(plan, &event->id);
		if (slots < 0)
			return -1;
		join_slots(plan, slots, i);
	}
	return 0;
}

/*
 * The fills of the L1 from local and remote DRAM: from Zen 3 on all of them, and before only on
 * demand. The L2 prefetches by itself, which is most of what a streaming loop moves.
 */
#define ZEN_FILLS(event)	"cpu/event=" event ",umask=0x48,name=dram-fills/"
#define ZEN_PREFETCHES		"cpu/event=0x72,umask=0x1f,name=l2-prefetch-misses/"
#define MAX_MISSES		2

/* The events whose sum that is. On AMD and Arm, the kernel's cache-misses are of a nearer cache. */
static void last_level_misses(const struct plan *plan, const char *names[MAX_MISSES])
{
	const struct cpu_id *cpu = &plan->machine.cpu;

	if (!plan->machine.cores.nr)
		return;
	if (cpu->midr) {
		if (pmu_has_alias(plan->machine.cores.list->name, "ll_cache_miss_rd"))
			names[0] = "ll_cache_miss_rd";
	} else if (strcmp(cpu->vendor, AMD) != 0) {
		names[0] = "cache-misses";
	} else if (cpu->family >= 0x1a) {
		/* These are the fills of the L2, whoever asked for them. */
		names[0] = ZEN_FILLS("0x165");
	} else if (cpu->family >= 0x17) {
		names[0] = cpu->family == 0x19 ? ZEN_FILLS("0x44") : ZEN_FILLS("0x43");
		names[1] = ZEN_PREFETCHES;
	}
}

static int add_traffic(struct plan *plan, const char *name)
{
	int index = plan_add_event(plan, name);

	if (index < 0)
		return -1;
	event_set_unit(&plan->events[index], "MiB", 1 / BYTES_PER_MIB);
	plan->events[index].encoding.type = TYPE_TRAFFIC;
	return 0;
}

static int plan_misses(struct plan *plan, const char *name)
{
	int first = plan->nr_events, err = plan_event_once(plan, name);
	int found = err || plan->nr_events == first ? plan_find(plan, name) : first;

	if (err)
		return err;
	/* A hybrid part has one for each kind of core. */
	for (int i = found; i < plan->nr_events; i++)
		plan->events[i].encoding.last_level |=
			plan->events[i].encoding.place == plan->events[found].encoding.place;
	return 0;
}

static int plan_all_misses(struct plan *plan, const char *misses[MAX_MISSES])
{
	int err = 0;

	for (int i = 0; !err && i < MAX_MISSES && misses[i]; i++)
		err = plan_misses(plan, misses[i]);
	return err;
}

int plan_last_level(struct plan *plan, bool adds)
{
	const char *misses[MAX_MISSES] = {};

	last_level_misses(plan, misses);
	for (int i = 0; !adds && i < MAX_MISSES && misses[i]; i++)
		if (plan_find(plan, misses[i]) < 0)
			return 0;
	return plan_all_misses(plan, misses);
}

int plan_traffic(struct plan *plan, struct reason *why)
{
	const char *misses[MAX_MISSES] = {};
	int err = 0;

	last_level_misses(plan, misses);
	if (*misses)
		err = plan_all_misses(plan, misses) ?: add_traffic(plan, TRAFFIC_ESTIMATED);
	else
		reason_set(why, plan->machine.cores.nr ? "these cores do not count last-level misses" :
							 "it needs hardware counters");
	return err || !plan->measured_by ? err : add_traffic(plan, TRAFFIC_MEASURED);
}
