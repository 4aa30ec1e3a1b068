// SPDX-License-Identifier: GPL-2.0
/* Looking for a driver of the memory controllers. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "platform/bridge.h"
#include "platform/loading.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/pmu.h"

/*
 * Kernels before 6.12.78 name only a channel's first scheduler, and call that
 * cas_count_read and cas_count_write. The second differs in its event code alone.
 */
static const char * const unnamed_reads[MAX_SCHEDULERS] = {
	"cas_count_read,event=0x05", "cas_count_read,event=0x06"
};

static const char * const unnamed_writes[MAX_SCHEDULERS] = {
	"cas_count_write,event=0x05", "cas_count_write,event=0x06"
};

static bool has_unnamed_schedulers(const char *pmu)
{
	struct cpu_id cpu;

	if (!pmu_has_alias(pmu, "cas_count_read"))
		return false;
	machine_cpu_id(&cpu);
	return cpu_has_two_schedulers(&cpu);
}

static bool serves(const struct memory_driver *driver, const char *pmu)
{
	if (driver->per_channel && has_unnamed_schedulers(pmu))
		return driver_is_split(driver);
	return pmu_has_alias(pmu, driver->reads[0]);
}

bool memory_driver_present(const struct memory_driver *driver)
{
	struct names pmus;
	bool present;

	pmu_list_instances(driver->pmu, &pmus);
	present = pmus.nr && serves(driver, pmus.list[0]);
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

const char *memory_terms(const struct memory_driver *driver, const char *pmu, bool reads,
			 int scheduler)
{
	const char *alias = (reads ? driver->reads : driver->writes)[scheduler];

	if (!driver_is_split(driver) || pmu_has_alias(pmu, alias))
		return alias;
	return (reads ? unnamed_reads : unnamed_writes)[scheduler];
}

static int explain_known_bridge(const struct bridge *bridge, struct reason *why)
{
	if (access("/sys/module/pstat_uncore", F_OK))
		return refuse(why, -ENOPKG, "the module is not loaded: %s", loading_advice());
	return refuse(why, -ENODEV,
		      "the module could not use host bridge %04x:%04x: 'pstat-read info' as root, or dmesg, says why",
		      bridge->vendor, bridge->device);
}

int memory_explain_absence(struct reason *why)
{
	struct bridge bridge;
	struct cpu_id cpu;

	bridge_identify(&bridge);
	if (bridge.generation)
		return explain_known_bridge(&bridge, why);
	if (machine_is_virtual())
		return refuse(why, -ENODEV,
			      "a virtual machine cannot see the memory controller: measure on its host");
	machine_cpu_id(&cpu);
	if (bridge.vendor != VENDOR_INTEL && strcmp(cpu.vendor, INTEL) != 0)
		return refuse(why, -EOPNOTSUPP, "pstat reads only Intel's memory controllers");
	if (!bridge.vendor)
		return refuse(why, -ENODEV, "this machine shows no memory controller");
	if (bridge.vendor == VENDOR_INTEL && access("/sys/module/intel_uncore", F_OK))
		return refuse(why, -ENOPKG,
			      "only the kernel's own intel_uncore driver could serve host bridge %04x:%04x, and it is not loaded",
			      bridge.vendor, bridge.device);
	return refuse(why, bridge.vendor == VENDOR_INTEL ? -EOPNOTSUPP : -ENODEV,
		      "no driver offers memory counters that pstat knows for host bridge %04x:%04x",
		      bridge.vendor, bridge.device);
}
