// SPDX-License-Identifier: GPL-2.0
/* /proc has CPU times in ticks of a hundredth of a second, and pressure in microseconds. */
#include <stdlib.h>
#include <unistd.h>

#include "util/span.h"
#include "pmu/cgroups.h"
#include "pmu/procstat.h"
#include "pmu/sysfs.h"
#include "pmu/tasks.h"

#define NSEC_PER_USEC	1000
#define UTIME_FIELD	14

/* The first columns of /proc/stat. */
enum { STAT_USER, STAT_NICE, STAT_SYSTEM, STAT_IDLE, STAT_IOWAIT, STAT_IRQ, STAT_SOFTIRQ, STAT_STEAL, NR_STATS };

static u64 tick_ns(void)
{
	return NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

/* Its name, which may hold anything, comes before the times. */
bool procstat_add_task(struct cpu_times *sum, int pid, int tid, bool thread)
{
	int id = task_in_proc(pid, tid);
	char *line = thread ? sysfs_text("/proc/%d/task/%d/stat", id, id) :
			      sysfs_text("/proc/%d/stat", id);
	char *at = line ? strrchr(line, ')') : NULL;

	for (int field = 2; at && field < UTIME_FIELD; field++)
		at = strchr(at + 1, ' ');
	for (int field = 0; at && field < (thread ? 2 : 4); field++)
		*(field % 2 ? &sum->system : &sum->user) += strtoull(at, &at, 10) * tick_ns();
	free(line);
	return at;
}

static struct cpu_times parse_cpu(char *at)
{
	u64 ns[NR_STATS], tick = tick_ns();

	for (int field = 0; field < NR_STATS; field++)
		ns[field] = strtoull(at, &at, 10) * tick;
	return (struct cpu_times){ true, ns[STAT_USER] + ns[STAT_NICE], ns[STAT_SYSTEM],
				   ns[STAT_IDLE] + ns[STAT_IOWAIT], ns[STAT_STEAL] };
}

struct cpu_times procstat_cpus(struct cpu_times *cpus, int nr)
{
	FILE *file = fopen("/proc/stat", "re");
	struct cpu_times all = {};
	char line[512], *at;
	u64 nr_online = 0;

	memset(cpus, 0, nr * sizeof(*cpus));
	while (file && fgets(line, sizeof(line), file) && skip_prefix(line, "cpu")) {
		long cpu = strtol(line + 3, &at, 10);

		if (!is_digit(line[3]))
			all = parse_cpu(line + 3);
		else if (cpu < nr)
			cpus[cpu] = parse_cpu(at);
		nr_online += is_digit(line[3]);
	}
	if (file)
		fclose(file);
	return !nr_online ? (struct cpu_times){} :
	       (struct cpu_times){ true, all.user / nr_online, all.system / nr_online, all.idle / nr_online,
				   all.steal / nr_online };
}

bool procstat_pressure(const char *resource, const char *cgroup, u64 *ns)
{
	char *path = cgroup ? cgroup_path(cgroup) : NULL;
	char *line = path ? sysfs_text("%s/%s.pressure", path, resource) : sysfs_text("/proc/pressure/%s", resource);
	const char *total = line ? strstr(line, "total=") : NULL;

	*ns = total ? strtoull(total + strlen("total="), NULL, 10) * NSEC_PER_USEC : 0;
	free(line);
	free(path);
	return total;
}
