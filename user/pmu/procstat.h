/* SPDX-License-Identifier: GPL-2.0 */
/* The times that the kernel keeps by itself, of tasks, CPUs and cgroups. All are in ns. */
#ifndef PSTAT_PMU_PROCSTAT_H
#define PSTAT_PMU_PROCSTAT_H

#include "util/util.h"

struct cpu_times {
	bool is_known;
	u64 user, system, idle, steal;
};

/*
 * Add a thread's user and system time to @sum, or else its process's, with that of the children that
 * it has waited for. False if it has gone.
 */
bool procstat_add_task(struct cpu_times *sum, int pid, int tid, bool thread);
/* Set the first @nr @cpus, by their numbers, and return the mean of all that are online. */
struct cpu_times procstat_cpus(struct cpu_times *cpus, int nr);
/* For how long some task has lacked "cpu", "io" or "memory", in a @cgroup or with NULL anywhere. */
bool procstat_pressure(const char *resource, const char *cgroup, u64 *ns);

#endif
