// SPDX-License-Identifier: GPL-2.0
/* CPU time from /proc, in the kernel's ticks, and at a workload's end exactly. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "live/timers.h"
#include "platform/sysfs.h"

enum { USER, SYSTEM };

/*
 * A process's are with those of the children that it has waited for. Its name, which may hold
 * anything, comes before.
 */
static bool ticks_of_task(pid_t id, bool thread, u64 ticks[2])
{
	char *line = thread ? sysfs_text("/proc/%d/task/%d/stat", id, id) :
			      sysfs_text("/proc/%d/stat", id);
	char *at = line ? strrchr(line, ')') : NULL;

	for (int field = 2; at && field < 14; field++)
		at = strchr(at + 1, ' ');
	for (int field = 0; at && field < (thread ? 2 : 4); field++)
		ticks[field % 2] += strtoull(at, &at, 10);
	free(line);
	return at;
}

static bool ticks_of_targets(const struct run *run, u64 ticks[2])
{
	bool known = true;

	for (int i = 0; i < run->nr_targets; i++) {
		const struct owner *task = &run->targets[i].owner;

		if (run->tids || task->pid == task->tid)
			known &= ticks_of_task(task->tid, run->tids, ticks);
	}
	return known;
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
	bool others = run->pids || run->tids;
	bool known = others ? ticks_of_targets(run, ticks) :
		     workload->pid ? ticks_of_task(workload->pid, false, ticks) :
		     !workload->argv && ticks_of_cpus(run, ticks);

	ns[USER] = known ? ticks[USER] * tick : workload->outcome.user;
	ns[SYSTEM] = known ? ticks[SYSTEM] * tick : workload->outcome.system;
	return known || (workload->outcome.has_usage && !others);
}

void timers_start(struct timers *timers, const struct run *run, const struct workload *workload)
{
	*timers = (struct timers){};
	for (int i = 0; i < run->nr_events; i++)
		timers->any |= run->events[i].encoding.type == TYPE_TIMER;
	if (timers->any)
		cpu_times(run, workload, timers->zero);
}

/* They are all on one target. */
static const struct target *home_of_timers(const struct run *run)
{
	for (int i = 0; i < run->nr_targets; i++)
		for_each_counter(counter, &run->targets[i])
			if (run->events[counter->event].encoding.type == TYPE_TIMER)
				return &run->targets[i];
	return run->targets;
}

void timers_read(const struct timers *timers, const struct run *run,
		 const struct workload *workload, struct snapshot *snapshot)
{
	const struct target *home = home_of_timers(run);
	u64 ns[2];
	bool known = cpu_times(run, workload, ns);

	for_each_counter(counter, home) {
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
