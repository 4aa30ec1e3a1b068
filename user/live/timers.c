// SPDX-License-Identifier: GPL-2.0
/* CPU time from /proc, in the kernel's ticks, and at a workload's end exactly. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "live/timers.h"
#include "platform/sysfs.h"

enum { USER, SYSTEM };

/* With the children that it has waited for. Its name, which may hold anything, comes before. */
static bool ticks_of_process(pid_t pid, u64 ticks[2])
{
	char *line = sysfs_text("/proc/%d/stat", pid), *at = line ? strrchr(line, ')') : NULL;

	for (int field = 2; at && field < 14; field++)
		at = strchr(at + 1, ' ');
	for (int field = 0; at && field < 4; field++)
		ticks[field % 2] += strtoull(at, &at, 10);
	free(line);
	return at;
}

static bool ticks_of_cpus(const struct run *run, u64 ticks[2])
{
	FILE *file = fopen("/proc/stat", "re");
	char line[512], *at;

	if (!file)
		return false;
	while (fgets(line, sizeof(line), file) && skip_prefix(line, "cpu")) {
		if (!is_digit(line[3]) || !run_has_cpu(run, (int)strtol(line + 3, &at, 10)))
			continue;
		/* User, nice, and system. */
		for (int field = 0; field < 3; field++)
			ticks[field / 2] += strtoull(at, &at, 10);
	}
	fclose(file);
	return true;
}

static bool cpu_times(const struct run *run, const struct workload *workload, u64 ns[2])
{
	u64 ticks[2] = {}, tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	bool known = workload->pid ? ticks_of_process(workload->pid, ticks) :
		     !workload->argv && ticks_of_cpus(run, ticks);

	ns[USER] = known ? ticks[USER] * tick : workload->outcome.user;
	ns[SYSTEM] = known ? ticks[SYSTEM] * tick : workload->outcome.system;
	return known || workload->outcome.has_usage;
}

void timers_start(struct timers *timers, const struct run *run, const struct workload *workload)
{
	*timers = (struct timers){};
	for (int i = 0; i < run->nr_events; i++)
		timers->any |= run->events[i].encoding.type == TYPE_TIMER;
	if (timers->any)
		cpu_times(run, workload, timers->zero);
}

void timers_read(const struct timers *timers, const struct run *run,
		 const struct workload *workload, struct snapshot *snapshot)
{
	u64 ns[2];
	bool known = cpu_times(run, workload, ns);

	for_each_counter(counter, run->targets) {
		const struct encoding *encoding = &run->events[counter->event].encoding;
		struct reading *reading = &snapshot->readings[counter->reading];
		int kind = encoding->config[0] == TIMER_USER ? USER : SYSTEM;

		if (encoding->type != TYPE_TIMER)
			continue;
		reading->enabled = snapshot->time;
		if (encoding->config[0] == TIMER_DURATION)
			reading->count = snapshot->time;
		else if (!known)
			continue;
		else if (ns[kind] > timers->zero[kind] + reading->count)
			reading->count = ns[kind] - timers->zero[kind];
		reading->running = snapshot->time;
	}
}
