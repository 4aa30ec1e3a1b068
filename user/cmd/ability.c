// SPDX-License-Identifier: GPL-2.0
/*
 * Hardware is looked for first, in sysfs, which anyone can read. The kernel
 * checks permission before it looks at an event, so its refusal says nothing of that.
 */
#include <errno.h>

#include "cmd/ability.h"
#include "live/choice.h"
#include "pmu/machine.h"
#include "pmu/events.h"
#include "pmu/pmu.h"
#include "source/module/client.h"

static const char * const bridge_faults[] = {
	[PSTAT_BRIDGE_MCHBAR_DISABLED] =
		"the firmware has disabled the bridge's MCHBAR window: try a firmware update",
	[PSTAT_BRIDGE_MCHBAR_INVALID] =
		"the firmware gave the bridge no usable MCHBAR address: try a firmware update",
	[PSTAT_BRIDGE_DEAD] = "the memory controller has stopped answering: reboot",
	[PSTAT_BRIDGE_REMOVED] = "the bridge was removed: rescan the PCI bus and reload the module",
};

/* What the module finds wrong with the bridge, if it is loaded and will tell us. */
static const char *bridge_fault(void)
{
	struct module_description description;
	struct client client;
	struct reason why;
	int err;

	if (client_open(&client, &why))
		return NULL;
	err = client_describe(&client, &description, &why);
	client_close(&client);
	if (err || description.bridge_state >= ARRAY_SIZE(bridge_faults))
		return NULL;
	return bridge_faults[description.bridge_state];
}

/* The obstacle that an error from a plan_*() function stands for. */
static enum obstacle obstacle_of(int err)
{
	switch (err) {
	case 0:
		return OBSTACLE_NONE;
	case -ENOPKG:
		return OBSTACLE_DRIVER;
	case -ENODEV:
		return OBSTACLE_HARDWARE;
	case -EOPNOTSUPP:
		return OBSTACLE_UNSUPPORTED;
	default:
		return OBSTACLE_ERROR;
	}
}

static int find_bandwidth(struct plan *plan, struct reason *why)
{
	const char *fault = bridge_fault();
	int err = plan_bandwidth(plan, why);

	if (fault && (err || pmu_exists(PSTAT_PMU_NAME)))
		return refuse(why, -ENODEV, "%s", fault);
	return err;
}

static int find(struct plan *plan, enum ability_id id, struct reason *why)
{
	switch (id) {
	case ABILITY_BANDWIDTH:
		return find_bandwidth(plan, why);
	case ABILITY_CYCLES:
		if (!plan->machine.cores.nr)
			return refuse(why, -ENODEV, NO_CORE_PMU);
		return resolve_events(plan, "cycles,instructions") ? -1 : 0;
	case ABILITY_POWER:
		return plan_power(plan, why);
	case ABILITY_SOFTWARE:
		return resolve_events(plan, "cpu-clock,context-switches,page-faults") ? -1 : 0;
	default:
		return plan_topdown(plan, id == ABILITY_LEVEL1 ? 1 : 2, why);
	}
}

static enum obstacle try_open(struct plan *plan, struct ability *ability)
{
	struct source *source;
	struct source_request request = {};
	int err = source_open(&source, &request, plan, &ability->why);

	ability->source = request.choice;
	if (err)
		return err == -EPERM || err == -EACCES ? OBSTACLE_PERMISSION : OBSTACLE_ERROR;
	source->ops->close(source);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].unsupported)
			return refuse(&ability->why, OBSTACLE_HARDWARE,
				      "the kernel cannot count %s on this CPU", plan->events[i].name);
	return OBSTACLE_NONE;
}

/* Some emulators and hypervisors offer the cycle counter alone. */
static void credit_ghz(struct ability *ability, const struct plan *plan)
{
	int cycles = plan_find(plan, "cycles");

	if (cycles < 0 || plan->events[cycles].unsupported)
		return;
	ability->part = "GHz only";
	reason_set(&ability->why,
		   "the kernel counts cycles on this CPU but not instructions, so there is GHz but no IPC");
}

void ability_probe(struct ability *ability, enum ability_id id)
{
	struct plan plan;

	*ability = (struct ability){ .obstacle = OBSTACLE_ERROR, .source = SOURCE_AUTO };
	reason_set(&ability->why, "its events could not be set up; see the message on stderr");
	plan_init(&plan);
	if (!machine_describe(&plan, NULL))
		ability->obstacle = obstacle_of(find(&plan, id, &ability->why)) ?:
				    try_open(&plan, ability);
	if (id == ABILITY_CYCLES && ability->obstacle == OBSTACLE_HARDWARE)
		credit_ghz(ability, &plan);
	plan_free(&plan);
}
