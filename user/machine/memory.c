// SPDX-License-Identifier: GPL-2.0
/* Looking for a driver of the memory controllers. */
#include <unistd.h>

#include "machine/machine.h"
#include "machine/memory.h"
#include "machine/pmu.h"

#define BRIDGE_DIR	"/sys/bus/pci/devices/0000:00:00.0"
#define VENDOR_INTEL	0x8086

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

static bool module_knows(long device)
{
	static const long devices[] = {
#define PSTAT_BRIDGE(device, family, inferred) (device),
#include "pstat_bridges.h"
#undef PSTAT_BRIDGE
	};

	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		if (devices[i] == device)
			return true;
	return false;
}

void memory_explain_absence(struct reason *why)
{
	long vendor = sysfs_number(0, BRIDGE_DIR "/vendor");
	long device = sysfs_number(0, BRIDGE_DIR "/device");

	if (!vendor)
		reason_set(why, "this machine shows no memory controller");
	else if (vendor != VENDOR_INTEL || !module_knows(device))
		reason_set(why, "no driver offers memory counters for host bridge %04lx:%04lx",
			   vendor, device);
	else if (access("/sys/module/pstat_uncore", F_OK))
		reason_set(why, "the module is not loaded: run 'insmod pstat_uncore.ko' or 'modprobe pstat_uncore' as root");
	else
		reason_set(why, "the module could not use host bridge %04lx:%04lx: 'pstat-read info' says why",
			   vendor, device);
}
