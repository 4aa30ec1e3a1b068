/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that we run on, from /proc and /sys. */
#ifndef PSTAT_PMU_TOPOLOGY_H
#define PSTAT_PMU_TOPOLOGY_H

#include "core/plan.h"
#include "pmu/sysfs.h"

#define CPU_DIR		"/sys/devices/system/cpu"
#define NODE_DIR	"/sys/devices/system/node"

void machine_cpu_id(struct cpu_id *id);
bool machine_is_virtual(void);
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

#endif
