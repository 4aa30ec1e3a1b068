// SPDX-License-Identifier: GPL-2.0
/* Adding events that were not named: the memory controllers', and the leaders of groups. */
#include <stdlib.h>

#include "pmu/topology.h"
#include "pmu/memory.h"
#include "pmu/defaults.h"
#include "pmu/pmu.h"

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
