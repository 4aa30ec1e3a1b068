// SPDX-License-Identifier: GPL-2.0
/* Looking for a driver of the memory controllers. */
#include <unistd.h>

#include "machine/bridge.h"
#include "machine/memory.h"
#include "machine/pmu.h"

bool memory_driver_present(const struct memory_driver *driver)
{
	struct names pmus;
	bool present;

	pmu_list_instances(driver->pmu, &pmus);
	present = pmus.nr && pmu_has_alias(pmus.list[0], driver->reads);
	names_free(&pmus);
	return present;
}

const struct memory_driver *memory_driver_find(void)
{
	for (const struct memory_driver *driver = memory_drivers; driver->pmu; driver++)
		if (memory_driver_present(driver))
			return driver;
	return NULL;
}

void memory_explain_absence(struct reason *why)
{
	struct bridge bridge;

	bridge_identify(&bridge);
	if (!bridge.vendor)
		reason_set(why, "this machine shows no memory controller");
	else if (!bridge.family)
		reason_set(why, "no driver offers memory counters for host bridge %04x:%04x",
			   bridge.vendor, bridge.device);
	else if (access("/sys/module/pstat_uncore", F_OK))
		reason_set(why, "the module is not loaded: run 'insmod pstat_uncore.ko' or 'modprobe pstat_uncore' as root");
	else
		reason_set(why, "the module could not use host bridge %04x:%04x: 'pstat-read info' says why",
			   bridge.vendor, bridge.device);
}
