// SPDX-License-Identifier: GPL-2.0
/* The CPU's model and the machine's topology. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "catalog/catalog.h"
#include "pmu/machine.h"
#include "pmu/pmu.h"

#define MIDR_FILE	CPU_DIR "/cpu%d/regs/identification/midr_el1"

/*
 * Without /proc, sysfs still tells all of the CPU but its name. The kernel numbers the
 * vendors: Intel is 0 and AMD 2.
 */
static void read_modalias(struct cpu_id *id)
{
	char *alias = sysfs_text(CPU_DIR "/modalias");
	unsigned int vendor, family, model;

	if (alias && sscanf(alias, "cpu:type:x86,ven%4xfam%4xmod%4x", &vendor, &family, &model) == 3) {
		snprintf(id->vendor, sizeof(id->vendor), "%s",
			 vendor == 0 ? INTEL : vendor == 2 ? AMD : "unknown");
		id->family = (int)family;
		id->model = (int)model;
	}
	free(alias);
}

/* Arm's id. Where the cores are of several kinds, it is that of the first core PMU's. */
static u64 read_midr(void)
{
	struct cores cores = {};
	long cpu = 0;

	if (access(CPU_DIR "/cpu0/regs", F_OK))
		return 0;
	pmu_find_cores(&cores);
	if (cores.nr)
		cpu = sysfs_number(0, PMU_DIR "/%s/cpus", cores.list->name);
	free(cores.list);
	return (u32)sysfs_number(0, MIDR_FILE, (int)cpu);
}

static void read_cpuinfo(struct cpu_id *id)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	bool done = false;
	char line[256];

	*id = (struct cpu_id){ .midr = read_midr() };
	if (!file) {
		read_modalias(id);
		return;
	}
	/* The first CPU's stepping is the last line that is needed. */
	while (!done && fgets(line, sizeof(line), file)) {
		char *value = strstr(line, ": ");

		done = *line == '\n' || skip_prefix(line, "stepping\t");
		if (!value)
			continue;
		value += 2;
		value[strcspn(value, "\n")] = '\0';
		if (skip_prefix(line, "vendor_id\t"))
			snprintf(id->vendor, sizeof(id->vendor), "%s", value);
		else if (skip_prefix(line, "cpu family\t"))
			id->family = (int)strtol(value, NULL, 10);
		else if (skip_prefix(line, "model\t"))
			id->model = (int)strtol(value, NULL, 10);
		else if (skip_prefix(line, "model name\t"))
			snprintf(id->name, sizeof(id->name), "%s", value);
		else if (done)
			id->stepping = (int)strtol(value, NULL, 10);
	}
	fclose(file);
}

const struct cpu_id *machine_cpu(void)
{
	static struct cpu_id id;
	static bool known;

	if (!known) {
		read_cpuinfo(&id);
		id.no_perf_metrics = cpu_has_guest_family(&id) && pmu_exists("cpu") &&
				     !pmu_has_alias("cpu", "slots");
		known = true;
	}
	return &id;
}

bool machine_is_virtual(void)
{
	char *flags = sysfs_field("flags", "/proc/cpuinfo");
	bool found = flags && strstr(flags, " hypervisor");

	free(flags);
	return found;
}

u64 machine_memory_mib(void)
{
	return (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
}

static int topology_id(int cpu, const char *name)
{
	long id = sysfs_number(0, CPU_DIR "/cpu%d/topology/%s", cpu, name);

	return (int)MAX(id, 0);
}

struct target_id machine_locate(int cpu)
{
	return (struct target_id){
		.cpu = cpu,
		.socket = topology_id(cpu, "physical_package_id"),
		.die = topology_id(cpu, "die_id"),
		.core = topology_id(cpu, "core_id"),
		.thread = -1,
		.node = -1,
	};
}

/* Whether the plan has every sibling of its CPUs, of all @nr @online ones. */
static bool has_whole_cores(const struct plan *plan, const struct cpuset *wanted,
			    const struct target_id *online, int nr)
{
	for (int i = 0; i < nr; i++)
		for (int j = 0; !wanted->has[online[i].cpu] && j < plan->targets.nr; j++)
			if (!target_id_compare(&online[i], &plan->targets.list[j].id, AGGR_CORE))
				return false;
	return true;
}

/* A kernel without NUMA lists no node, and then there is one. */
static void find_nodes(struct targets *targets)
{
	struct cpuset nodes, cpus;

	sysfs_cpus(&nodes, NODE_DIR "/online");
	for (int i = 0; i < targets->nr; i++)
		targets->list[i].id.node = 0;
	for (int node = 1; node < MAX_CPUS; node++) {
		if (!nodes.has[node] || !sysfs_cpus(&cpus, NODE_DIR "/node%d/cpulist", node))
			continue;
		for (int i = 0; i < targets->nr; i++)
			if (cpus.has[targets->list[i].id.cpu])
				targets->list[i].id.node = node;
	}
}

void machine_find_caches(struct plan *plan, int level)
{
	for (int target = 0; target < plan->targets.nr; target++) {
		struct target_id *id = &plan->targets.list[target].id;
		int found, last = -1;

		/* The kernel lists them from the nearest on. */
		id->cache_level = level ?: 1;
		for (int i = 0; (found = (int)sysfs_number(0, CACHE_DIR "/level", id->cpu, i)); i++) {
			if (level && found != level)
				continue;
			id->cache_level = found;
			last = i;
		}
		id->cache = (int)sysfs_number(-1, CACHE_DIR "/shared_cpu_list", id->cpu, last);
		id->cluster = (int)sysfs_number(-1, CPU_DIR "/cpu%d/topology/cluster_id", id->cpu);
	}
}

static int add_targets(struct plan *plan, const char *cpu_list, const char *online_list)
{
	struct cpuset online, wanted;
	struct target_id *ids;
	int nr = 0, err = 0;

	if (!cpuset_parse(&online, online_list))
		return fail("the online CPUs are %s, but the limit is %d CPUs", online_list,
			    MAX_CPUS);
	if (!cpuset_parse(&wanted, cpu_list ?: online_list))
		return refuse_usage("-C takes a list such as 0-2,5, not '%s'", cpu_list);
	ids = xcalloc(MAX_CPUS, sizeof(*ids));
	for (int cpu = 0; !err && cpu < MAX_CPUS; cpu++) {
		if (online.has[cpu])
			ids[nr++] = machine_locate(cpu);
		if (wanted.has[cpu] && !online.has[cpu])
			err = refuse_usage("CPU %d is not online: choose from %s", cpu,
					   online_list);
		else if (wanted.has[cpu] && plan_add_target(plan, ids[nr - 1]) < 0)
			err = -1;
	}
	constants_count_cpus(&plan->machine.constants, ids, nr);
	constants_set(&plan->machine.constants, "core_wide",
		      has_whole_cores(plan, &wanted, ids, nr));
	free(ids);
	return err;
}

bool machine_online(struct cpuset *set)
{
	return sysfs_cpus(set, CPU_DIR "/online");
}

static void add_spares(struct machine *machine, const struct cpuset *present)
{
	struct cpuset offline;

	if (!sysfs_cpus(&offline, CPU_DIR "/offline") || !cpuset_count(&offline))
		return;
	machine->spare_cpus = xcalloc(MAX_CPUS, sizeof(*machine->spare_cpus));
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (offline.has[cpu] && present->has[cpu])
			machine->spare_cpus[machine->nr_spare_cpus++] = cpu;
}

/* From the crystal's ratio, or before Skylake from the "@ 2.40GHz" in the CPU's name. */
static double tsc_hz(const struct cpu_id *cpu)
{
	const char *nominal = strstr(cpu->name, " @ ");
#ifdef __x86_64__
	unsigned int below, above, crystal_hz, unused;

	if (!strcmp(cpu->vendor, INTEL) &&
	    __get_cpuid(0x15, &below, &above, &crystal_hz, &unused) && below && above && crystal_hz)
		return (double)crystal_hz * above / below;
#endif
	return nominal && strstr(nominal, "GHz") ? strtod(nominal + 3, NULL) * 1e9 : NAN;
}

static void add_constants(struct machine *machine, int nr_present)
{
	long slots = !machine->cores.nr ? 0 :
		     sysfs_number(0, PMU_DIR "/%s/caps/slots", machine->cores.list->name);
	struct constants *constants = &machine->constants;

	constants_set(constants, "num_cpus", nr_present ? (double)nr_present : NAN);
	constants_set(constants, "system_tsc_freq", tsc_hz(&machine->cpu));
	constants_set(constants, "slots", slots ? (double)slots : NAN);
	constants_set(constants, "has_pmem", !access("/sys/firmware/acpi/tables/NFIT", F_OK));
}

int machine_describe(struct plan *plan, const char *cpu_list)
{
	char *online = sysfs_text(CPU_DIR "/online");
	struct cpuset present;
	int err;

	if (!online)
		return fail("cannot read " CPU_DIR "/online: %s; is /sys mounted?", strerror(errno));
	pmu_rescan();
	plan->machine.cpu = *machine_cpu();
	plan->machine.smt = sysfs_number(0, CPU_DIR "/smt/active") == 1;
	plan->grain = AGGR_CPU;
	plan->cpu_list = cpu_list ? xstrdup(cpu_list) : NULL;
	pmu_find_cores(&plan->machine.cores);
	err = add_targets(plan, cpu_list, online);
	sysfs_cpus(&present, CPU_DIR "/present");
	add_constants(&plan->machine, cpuset_count(&present));
	find_nodes(&plan->targets);
	free(online);
	if (!cpu_list)
		add_spares(&plan->machine, &present);
	return err;
}

/* The fields and numbers of the MIDR are those of the kernel's arch/arm64/include/asm/cputype.h. */
static const char * const implementers[256] = {
	[0x41] = "Arm", [0x42] = "Broadcom", [0x43] = "Cavium", [0x46] = "Fujitsu",
	[0x48] = "HiSilicon", [0x4e] = "NVIDIA", [0x50] = "APM", [0x51] = "Qualcomm",
	[0x61] = "Apple", [0x6d] = "Microsoft", [0xc0] = "Ampere",
};

static const struct part {
	unsigned int implementer;
	unsigned int number;
	const char *name;
} parts[] = {
	{ 0x41, 0xd03, "Cortex-A53" },
	{ 0x41, 0xd04, "Cortex-A35" },
	{ 0x41, 0xd05, "Cortex-A55" },
	{ 0x41, 0xd07, "Cortex-A57" },
	{ 0x41, 0xd08, "Cortex-A72" },
	{ 0x41, 0xd09, "Cortex-A73" },
	{ 0x41, 0xd0a, "Cortex-A75" },
	{ 0x41, 0xd0b, "Cortex-A76" },
	{ 0x41, 0xd0c, "Neoverse N1" },
	{ 0x41, 0xd0d, "Cortex-A77" },
	{ 0x41, 0xd40, "Neoverse V1" },
	{ 0x41, 0xd41, "Cortex-A78" },
	{ 0x41, 0xd44, "Cortex-X1" },
	{ 0x41, 0xd46, "Cortex-A510" },
	{ 0x41, 0xd47, "Cortex-A710" },
	{ 0x41, 0xd48, "Cortex-X2" },
	{ 0x41, 0xd49, "Neoverse N2" },
	{ 0x41, 0xd4d, "Cortex-A715" },
	{ 0x41, 0xd4e, "Cortex-X3" },
	{ 0x41, 0xd4f, "Neoverse V2" },
	{ 0x41, 0xd80, "Cortex-A520" },
	{ 0x41, 0xd81, "Cortex-A720" },
	{ 0x41, 0xd82, "Cortex-X4" },
	{ 0x41, 0xd84, "Neoverse V3" },
	{ 0x41, 0xd85, "Cortex-X925" },
	{ 0x41, 0xd87, "Cortex-A725" },
	{ 0x41, 0xd8e, "Neoverse N3" },
	{ 0x43, 0x0af, "ThunderX2" },
	{ 0x46, 0x001, "A64FX" },
	{ 0x48, 0xd01, "TSV110" },
	{ 0x6d, 0xd49, "Azure Cobalt 100" },
	{ 0xc0, 0xac3, "AmpereOne" },
	{ 0xc0, 0xac4, "AmpereOne X" },
};

/* Files, and how they begin in a guest. The first is the device tree of QEMU, kvmtool and others. */
static const struct sign {
	const char *path;
	const char *text;
} guest_signs[] = {
	{ "/sys/firmware/devicetree/base/compatible", "linux,dummy-virt" },
	{ "/sys/hypervisor/type", "xen" },
	{ DMI_DIR "/sys_vendor", "QEMU" },
	{ DMI_DIR "/product_name", "KVM" },
	{ DMI_DIR "/product_name", "VMware" },
	{ DMI_DIR "/product_name", "Virtual Machine" },
};

static void count_cpu(struct arm_kinds *kinds, unsigned int midr)
{
	int i = 0;

	while (i < kinds->nr && kinds->list[i].midr != midr)
		i++;
	if (i == MAX_ARM_KINDS)
		return;
	if (i == kinds->nr)
		kinds->list[kinds->nr++].midr = midr;
	kinds->list[i].nr_cpus++;
}

void arm_find_kinds(struct arm_kinds *kinds, const struct plan *plan)
{
	*kinds = (struct arm_kinds){};
	for (int i = 0; i < plan->targets.nr; i++) {
		long midr = sysfs_number(-1, MIDR_FILE, plan->targets.list[i].id.cpu);

		if (midr >= 0)
			count_cpu(kinds, (unsigned int)midr);
	}
}

void arm_name_core(struct buf *name, unsigned int midr)
{
	unsigned int implementer = midr >> 24, number = midr >> 4 & 0xfff;
	const char *part = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].implementer == implementer && parts[i].number == number)
			part = parts[i].name;
	if (implementers[implementer])
		buf_printf(name, "%s ", implementers[implementer]);
	else
		buf_printf(name, "implementer 0x%02x ", implementer);
	if (part)
		buf_text(name, part);
	else
		buf_printf(name, "part 0x%03x", number);
	buf_printf(name, " r%up%u", midr >> 20 & 0xf, midr & 0xf);
}

bool arm_is_virtual(void)
{
	bool found = false;

	for (size_t i = 0; !found && i < ARRAY_SIZE(guest_signs); i++) {
		char *text = sysfs_text("%s", guest_signs[i].path);

		found = text && skip_prefix(text, guest_signs[i].text);
		free(text);
	}
	return found;
}
