/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that we run on, from /proc and /sys. */
#ifndef PSTAT_PLATFORM_MACHINE_H
#define PSTAT_PLATFORM_MACHINE_H

#include "model/run.h"

#define CPU_DIR		"/sys/devices/system/cpu"

struct cpuset {
	bool has[MAX_CPUS];
};

/* "0-3,8". False if malformed or past MAX_CPUS. */
bool cpuset_parse(struct cpuset *set, const char *list);

/* A small file's first line, to be freed, or NULL with errno set. */
__printf(1, 2) char *sysfs_text(const char *path_fmt, ...);
/* The number in such a file, or @fallback. */
__printf(2, 3) long sysfs_number(long fallback, const char *path_fmt, ...);

void machine_cpu_id(struct cpu_id *id);
bool machine_is_virtual(void);
/* False if sysfs does not tell. */
bool machine_online(struct cpuset *set);
void machine_place(int cpu, struct place *place);

/* Give @run the CPU model, SMT, and a place for each CPU of @cpu_list (NULL: all online). */
int machine_describe(struct run *run, const char *cpu_list);

#endif
