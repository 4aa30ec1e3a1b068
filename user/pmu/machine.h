/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that we run on, from /proc and /sys. */
#ifndef PSTAT_PMU_MACHINE_H
#define PSTAT_PMU_MACHINE_H

#include "util/buffer.h"
#include "core/plan.h"
#include "pmu/sysfs.h"

/* Takes a CPU and an index. */
#define CACHE_DIR	CPU_DIR "/cpu%d/cache/index%d"

const struct cpu_id *machine_cpu(void);
bool machine_is_virtual(void);
/* All that the kernel manages. */
u64 machine_memory_mib(void);
/* False if sysfs does not tell. */
bool machine_online(struct cpuset *set);
struct target_id machine_locate(int cpu);

/*
 * Give @plan the CPU model, SMT, the core PMUs, the constants of formulas, and a target
 * for each CPU of @cpu_list (NULL: all online).
 */
int machine_describe(struct plan *plan, const char *cpu_list);
/* Give each target its cluster, and its cache of @level; with 0, its last. */
void machine_find_caches(struct plan *plan, int level);

/* Phones have up to four kinds of core. */
#define MAX_ARM_KINDS	8

/*
 * On arm64, /proc/cpuinfo names neither the cores nor a hypervisor. These are the kinds of core,
 * in the order of their first CPUs. Other architectures have none.
 */
struct arm_kinds {
	struct arm_kind {
		unsigned int midr;	/* the Main ID Register */
		int nr_cpus;
	} list[MAX_ARM_KINDS];
	int nr;
};

/* Look at the CPUs that are @plan's targets. */
void arm_find_kinds(struct arm_kinds *kinds, const struct plan *plan);
/* Append a name such as "Arm Neoverse N1 r4p1", with numbers where the names are not known. */
void arm_name_core(struct buf *name, unsigned int midr);
/* False also where the firmware does not tell. */
bool arm_is_virtual(void);

#endif
