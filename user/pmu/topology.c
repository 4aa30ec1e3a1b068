// SPDX-License-Identifier: GPL-2.0
/* The CPU's model and the machine's topology. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "catalog/catalog.h"
#include "pmu/topology.h"
#include "pmu/pmu.h"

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
	return (u32)sysfs_number(0, CPU_DIR "/cpu%ld/regs/identification/midr_el1", cpu);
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

void machine_cpu_id(struct cpu_id *id)
{
	read_cpuinfo(id);
	id->no_perf_metrics = cpu_has_guest_family(id) && pmu_exists("cpu") &&
			      !pmu_has_alias("cpu", "slots");
}

bool machine_is_virtual(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	bool found = false;
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 1)
		found = skip_prefix(line, "flags") && strstr(line, " hypervisor");
	free(line);
	fclose(file);
	return found;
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

/* Whether the run has every sibling of its CPUs, of all @nr @online ones. */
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
static void find_nodes(struct plan *plan)
{
	char *list = sysfs_text(NODE_DIR "/online");
	struct cpuset nodes = {}, cpus;

	if (list)
		cpuset_parse(&nodes, list);
	free(list);
	for (int i = 0; i < plan->targets.nr; i++)
		plan->targets.list[i].id.node = 0;
	for (int node = 1; node < MAX_CPUS; node++) {
		list = nodes.has[node] ? sysfs_text(NODE_DIR "/node%d/cpulist", node) : NULL;
		if (list && cpuset_parse(&cpus, list))
			for (int i = 0; i < plan->targets.nr; i++)
				if (cpus.has[plan->targets.list[i].id.cpu])
					plan->targets.list[i].id.node = node;
		free(list);
	}
}

#define CACHE_DIR	CPU_DIR "/cpu%d/cache/index%d"

void machine_find_caches(struct plan *plan, int level)
{
	for (struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr; target++) {
		struct target_id *id = &target->id;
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
	constants_set(&plan->machine.constants, "core_wide", has_whole_cores(plan, &wanted, ids, nr));
	free(ids);
	return err;
}

static bool read_cpus(const char *state, struct cpuset *set)
{
	char *list = sysfs_text(CPU_DIR "/%s", state);
	bool found = list && cpuset_parse(set, list);

	free(list);
	return found;
}

bool machine_online(struct cpuset *set)
{
	return read_cpus("online", set);
}

static void add_spares(struct plan *plan)
{
	struct cpuset offline, present;

	if (!read_cpus("offline", &offline) || !read_cpus("present", &present))
		return;
	plan->machine.spare_cpus = xcalloc(MAX_CPUS, sizeof(*plan->machine.spare_cpus));
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (offline.has[cpu] && present.has[cpu])
			plan->machine.spare_cpus[plan->machine.nr_spare_cpus++] = cpu;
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

static void add_constants(struct plan *plan)
{
	long slots = !plan->machine.cores.nr ? 0 :
		     sysfs_number(0, PMU_DIR "/%s/caps/slots", plan->machine.cores.list->name);
	struct constants *constants = &plan->machine.constants;
	struct cpuset present = {};
	int nr = 0;

	read_cpus("present", &present);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		nr += present.has[cpu];
	constants_set(constants, "num_cpus", nr ? (double)nr : NAN);
	constants_set(constants, "system_tsc_freq", tsc_hz(&plan->machine.cpu));
	constants_set(constants, "slots", slots ? (double)slots : NAN);
	constants_set(constants, "has_pmem", !access("/sys/firmware/acpi/tables/NFIT", F_OK));
}

int machine_describe(struct plan *plan, const char *cpu_list)
{
	char *online = sysfs_text(CPU_DIR "/online");
	int err;

	if (!online)
		return fail("cannot read " CPU_DIR "/online: %s; is /sys mounted?", strerror(errno));
	machine_cpu_id(&plan->machine.cpu);
	plan->machine.smt = sysfs_number(0, CPU_DIR "/smt/active") == 1;
	plan->grain = AGGR_CPU;
	plan->cpu_list = cpu_list ? xstrdup(cpu_list) : NULL;
	pmu_find_cores(&plan->machine.cores);
	err = add_targets(plan, cpu_list, online);
	add_constants(plan);
	find_nodes(plan);
	free(online);
	if (!cpu_list)
		add_spares(plan);
	return err;
}
