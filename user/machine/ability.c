// SPDX-License-Identifier: GPL-2.0
/*
 * Hardware is looked for first, in sysfs, which anyone can read. The kernel
 * checks permission before it looks at an event, so its refusal says nothing of that.
 */
#include <errno.h>
#include <unistd.h>

#include "machine/ability.h"
#include "machine/machine.h"
#include "machine/plan.h"
#include "machine/pmu.h"
#include "source/client.h"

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

static enum obstacle find_bandwidth(struct run *run, const struct survey *survey,
				    struct reason *why)
{
	const struct bridge *bridge = &survey->bridge;
	const char *fault = bridge_fault();
	int err = plan_bandwidth(run, why);

	if (fault && (err || pmu_exists(PSTAT_PMU_NAME)))
		return refuse(why, OBSTACLE_HARDWARE, "%s", fault);
	if (err != -ENODEV)
		return err ? OBSTACLE_ERROR : OBSTACLE_NONE;
	if (bridge->family && !survey->loaded)
		return OBSTACLE_DRIVER;
	if (bridge->family)
		return refuse(why, OBSTACLE_HARDWARE,
			      "the module could not use the bridge: run 'pstat-read info' as root, or see dmesg, for the cause");
	if (survey->virtual)
		return refuse(why, OBSTACLE_HARDWARE,
			      "a virtual machine cannot see the memory controller: measure on its host");
	if (bridge->vendor == VENDOR_INTEL && access("/sys/module/intel_uncore", F_OK))
		return refuse(why, OBSTACLE_DRIVER,
			      "only the kernel's own intel_uncore driver could serve this bridge, and it is not loaded");
	return OBSTACLE_HARDWARE;
}

static enum obstacle find_cycles(struct run *run, struct reason *why)
{
	struct names cores;
	int nr;

	pmu_list_cores(&cores);
	nr = cores.nr;
	names_free(&cores);
	if (!nr)
		return refuse(why, OBSTACLE_HARDWARE, NO_CORE_PMU);
	return plan_events(run, "cycles,instructions") ? OBSTACLE_ERROR : OBSTACLE_NONE;
}

static enum obstacle find(struct run *run, enum ability_id id, const struct survey *survey,
			  struct reason *why)
{
	int err;

	if (id == ABILITY_BANDWIDTH)
		return find_bandwidth(run, survey, why);
	if (id == ABILITY_CYCLES)
		return find_cycles(run, why);
	if (id == ABILITY_SOFTWARE)
		err = plan_events(run, "cpu-clock,context-switches,page-faults");
	else
		err = plan_topdown(run, id == ABILITY_LEVEL1 ? 1 : 2, why);
	if (!err)
		return OBSTACLE_NONE;
	return err == -ENODEV ? OBSTACLE_HARDWARE : OBSTACLE_ERROR;
}

static enum obstacle try_open(struct run *run, struct ability *ability)
{
	struct source *source;
	int err = source_try(&source, &ability->source, run, NULL, &ability->why);

	if (err)
		return err == -EPERM || err == -EACCES ? OBSTACLE_PERMISSION : OBSTACLE_ERROR;
	source->ops->close(source);
	for (int i = 0; i < run->nr_events; i++)
		if (run->events[i].unsupported)
			return refuse(&ability->why, OBSTACLE_HARDWARE,
				      "the kernel cannot count %s on this CPU", run->events[i].name);
	return OBSTACLE_NONE;
}

void ability_probe(struct ability *ability, enum ability_id id, const struct survey *survey)
{
	struct run run;

	*ability = (struct ability){ .obstacle = OBSTACLE_ERROR, .source = SOURCE_AUTO };
	reason_set(&ability->why, "its events could not be set up; see the message on stderr");
	run_init(&run);
	if (!machine_describe(&run, NULL))
		ability->obstacle = find(&run, id, survey, &ability->why) ?: try_open(&run, ability);
	run_free(&run);
}
