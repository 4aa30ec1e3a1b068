// SPDX-License-Identifier: GPL-2.0
/* Looking for a driver of the memory controllers, and saying what it would take to have one. */
#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/pmu.h"

#define BRIDGE_DIR	"/sys/bus/pci/devices/0000:00:00.0"
#define VENDOR_INTEL	0x8086

/* The host bridges that the module knows. */
static const struct bridge supported[] = {
#define PSTAT_BRIDGE(device, family, inferred, ...) { VENDOR_INTEL, device, family, inferred },
#include "pstat_bridges.h"
#undef PSTAT_BRIDGE
};

/*
 * Kernels before 6.12.78 name only a channel's first scheduler, and call that
 * cas_count_read and cas_count_write. The second differs in its event code alone.
 */
static const char * const unnamed[NR_FLOWS][MAX_PARTS] = {
	{ "cas_count_read,event=0x05", "cas_count_read,event=0x06" },
	{ "cas_count_write,event=0x05", "cas_count_write,event=0x06" },
};

/* Controllers for which, unless a driver's row fits, no source states the bytes to a count. */
static const char * const doubtful_pmus[] = {
	"amd_df", "arm_cmn", "arm_dmc620", "ampere_mcu_pmu", "nvidia_scf_pmu", "hisi_sccl,ddrc",
	"imx8_ddr", "imx9_ddr", "meson_ddr_bw", "mrvl_ddr_pmu", "uncore_dmc", "uncore_edc_eclk",
};

char *memory_terms(const struct memory_role *role, const char *pmu)
{
	const struct memory_driver *driver = role->driver;
	const char *terms = driver->events[role->flow][role->scheduler];

	if (driver->channels)
		return xasprintf("event=%#x,%s", driver->first_event + CHANNEL_STEP * role->channel,
				 terms);
	if (driver_is_split(driver) && !pmu_has_alias(pmu, terms))
		terms = unnamed[role->flow][role->scheduler];
	return xstrdup(terms);
}

/* The same terms mean something else on another chip, and an old kernel has no room for them. */
static bool takes_terms(const struct memory_driver *driver, const char *pmu)
{
	struct memory_role last = {
		.driver = driver,
		.flow = driver->events[FLOW_BOTH][0] ? FLOW_BOTH : FLOW_WRITES,
		.channel = driver->channels - 1,
	};
	char *identifier = sysfs_text(PMU_DIR "/%s/identifier", pmu);
	char *terms = memory_terms(&last, pmu);
	struct event event = {};
	struct reason why;
	bool takes;

	takes = (!driver->cpus || cpu_id_matches(machine_cpu(), driver->cpus) > 0) &&
		(!driver->identifier || !strcmp(driver->identifier, identifier ?: "")) &&
		!pmu_configure(pmu, terms, &event, &why);
	free(terms);
	free(event.unit);
	free(identifier);
	return takes;
}

static bool serves(const struct memory_driver *driver, const char *pmu)
{
	if (driver->bytes)
		return takes_terms(driver, pmu);
	if (driver->per_channel && pmu_has_alias(pmu, "cas_count_read") &&
	    cpu_has_two_schedulers(machine_cpu()))
		return driver_is_split(driver);
	return pmu_has_alias(pmu, driver->events[FLOW_READS][0]);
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

static const struct memory_driver *find_driver(bool additional)
{
	for (const struct memory_driver *driver = memory_drivers; driver->pmu; driver++)
		if (driver->additional == additional && memory_driver_present(driver))
			return driver;
	return NULL;
}

const struct memory_driver *memory_driver_find(void)
{
	return find_driver(false);
}

const struct memory_driver *memory_driver_find_additional(void)
{
	return find_driver(true);
}

void memory_list_unconverted(struct names *pmus)
{
	const struct memory_driver *driver = memory_driver_find();
	struct names found;

	*pmus = (struct names){};
	for (size_t i = 0; i < ARRAY_SIZE(doubtful_pmus); i++) {
		/* With amd_umc, the fabric has nothing to add. */
		if (driver && (!strcmp(driver->pmu, doubtful_pmus[i]) ||
			       !strcmp(driver->pmu, "amd_umc")))
			continue;
		pmu_list_instances(doubtful_pmus[i], &found);
		for (int j = 0; j < found.nr; j++)
			names_add(pmus, found.list[j]);
		names_free(&found);
	}
}

void bridge_identify(struct bridge *bridge)
{
	*bridge = (struct bridge){
		.vendor = sysfs_number(0, BRIDGE_DIR "/vendor"),
		.device = sysfs_number(0, BRIDGE_DIR "/device"),
	};
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (supported[i].vendor == bridge->vendor && supported[i].device == bridge->device)
			*bridge = supported[i];
}

static bool wants_signatures(void)
{
	char *lockdown = sysfs_text("/sys/kernel/security/lockdown");
	char *enforce = sysfs_text("/sys/module/module/parameters/sig_enforce");
	bool wants = (lockdown && !strstr(lockdown, "[none]")) || (enforce && *enforce == 'Y');

	free(enforce);
	free(lockdown);
	return wants;
}

bool loading_is_possible(void)
{
	char *alias = sysfs_text(CPU_DIR "/modalias");
	struct utsname kernel;
	bool x86;

	/* Not every architecture has that file. */
	if (!alias)
		return !uname(&kernel) && !strcmp(kernel.machine, "x86_64");
	x86 = skip_prefix(alias, "cpu:type:x86");
	free(alias);
	return x86;
}

/* Advise insmod only where the kernel would take the module. */
const char *loading_advice(void)
{
	if (!loading_is_possible())
		return "it exists only for x86-64, and the direct source does without it";
	if (sysfs_number(0, "/proc/sys/kernel/modules_disabled"))
		return "kernel.modules_disabled is set, so load it early in the next boot, from /etc/modules-load.d";
	if (wants_signatures())
		return "this kernel loads only signed modules, so sign it with an enrolled key; install.rst explains signing under Secure Boot";
	return "run 'insmod pstat_uncore.ko' or 'modprobe pstat_uncore' as root";
}

static bool explain_unconverted(struct reason *why)
{
	struct names pmus;
	bool any;

	memory_list_unconverted(&pmus);
	any = pmus.nr;
	if (any)
		reason_set(why, "pstat cannot turn the counts of %s%s into bytes: %s", *pmus.list,
			   pmus.nr > 1 ? " and its like" : "",
			   strcmp(*pmus.list, "amd_df") ?
			   "count its events with -e, and scale them with --metric" :
			   "on this CPU that takes a kernel with amd_umc");
	names_free(&pmus);
	return any;
}

static int explain_other_vendor(const struct cpu_id *cpu, struct reason *why)
{
	if (strcmp(cpu->vendor, AMD) != 0)
		return refuse(why, -EOPNOTSUPP, "the kernel shows no memory controller that pstat knows");
	if (cpu->family < 0x17)
		return refuse(why, -EOPNOTSUPP, "pstat reads AMD's memory controllers from Zen on");
	return refuse(why, -ENOPKG, "AMD's memory counters are not loaded: run 'sudo modprobe amd-uncore'");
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

	bridge_identify(&bridge);
	if (bridge.generation)
		return explain_known_bridge(&bridge, why);
	if (explain_unconverted(why))
		return -EOPNOTSUPP;
	if (machine_is_virtual())
		return refuse(why, -ENODEV,
			      "a virtual machine cannot see the memory controller: measure on its host");
	if (bridge.vendor != VENDOR_INTEL && strcmp(machine_cpu()->vendor, INTEL) != 0)
		return explain_other_vendor(machine_cpu(), why);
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

int memory_explain_lack(enum flow flow, struct reason *why)
{
	if (!memory_driver_find())
		return memory_explain_absence(why);
	if (flow == FLOW_BOTH)
		return refuse(why, -ENODEV, "these controllers count " MEMORY_READS " and " MEMORY_WRITES
			      " apart: total_mib adds them up");
	return refuse(why, -ENODEV, "these controllers count reads and writes as one: use "
		      MEMORY_TRAFFIC ", total_mib or mib_per_s");
}
