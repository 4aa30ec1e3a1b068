// SPDX-License-Identifier: GPL-2.0
/* CPU time from /proc, in the kernel's ticks, and at a workload's end exactly. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "live/timers.h"
#include "pmu/sysfs.h"
#include "pmu/tasks.h"

enum { USER, SYSTEM };

/*
 * A process's are with those of the children that it has waited for. Its name, which may hold
 * anything, comes before.
 */
static bool ticks_of_task(pid_t pid, pid_t tid, bool thread, u64 ticks[2])
{
	int id = task_in_proc(pid, tid);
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

static bool ticks_of_targets(const struct plan *plan, u64 ticks[2])
{
	bool known = true;

	for (int i = 0; i < plan->targets.nr; i++) {
		const struct task_id *task = &plan->targets.list[i].task;

		if (task->tid && !plan->targets.list[i].since && (plan->tids || task->pid == task->tid))
			known &= ticks_of_task(task->pid, task->tid, plan->tids, ticks);
	}
	return known;
}

/* The first columns of /proc/stat. */
enum { STAT_USER, STAT_NICE, STAT_SYSTEM, STAT_IDLE, STAT_IOWAIT, NR_STATS };

/* Read on to the next line of a CPU, and return its number; or -1 after the last. */
static int next_cpu(FILE *file, u64 ticks[NR_STATS])
{
	char line[512], *at;

	while (fgets(line, sizeof(line), file) && skip_prefix(line, "cpu")) {
		int cpu = (int)strtol(line + 3, &at, 10);

		if (!is_digit(line[3]))
			continue;
		for (int field = 0; field < NR_STATS; field++)
			ticks[field] = strtoull(at, &at, 10);
		return cpu;
	}
	return -1;
}

static u64 tick_ns(void)
{
	return NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

/* Set each target's idle time in @ns. That of a CPU which is offline stays as it is. */
static void read_idle(const struct plan *plan, u64 *ns)
{
	FILE *file = fopen("/proc/stat", "re");
	u64 ticks[NR_STATS];
	int at = 0, cpu;

	while (file && (cpu = next_cpu(file, ticks)) >= 0)
		for (; at < plan->targets.nr && plan->targets.list[at].id.cpu <= cpu; at++)
			if (plan->targets.list[at].id.cpu == cpu)
				ns[at] = (ticks[STAT_IDLE] + ticks[STAT_IOWAIT]) * tick_ns();
	if (file)
		fclose(file);
}

static bool ticks_of_cpus(const struct plan *plan, u64 ticks[2])
{
	FILE *file = fopen("/proc/stat", "re");
	u64 own[NR_STATS];

	if (!file)
		return false;
	for (int cpu; (cpu = next_cpu(file, own)) >= 0;) {
		if (!plan_has_cpu(plan, cpu))
			continue;
		ticks[USER] += own[STAT_USER] + own[STAT_NICE];
		ticks[SYSTEM] += own[STAT_SYSTEM];
	}
	fclose(file);
	return true;
}

static bool cpu_times(const struct plan *plan, const struct workload *workload, u64 ns[2])
{
	u64 ticks[2] = {}, tick = tick_ns();
	bool others = plan->pids || plan->tids;
	bool known = others ? ticks_of_targets(plan, ticks) :
		     workload->pid ? ticks_of_task(workload->pid, workload->pid, false, ticks) :
		     !workload->argv && ticks_of_cpus(plan, ticks);

	ns[USER] = known ? ticks[USER] * tick : workload->outcome.user;
	ns[SYSTEM] = known ? ticks[SYSTEM] * tick : workload->outcome.system;
	return known || (workload->outcome.has_usage && !others);
}

void timers_start(struct timers *timers, const struct plan *plan, const struct workload *workload)
{
	*timers = (struct timers){ .idle = -1 };
	for (int i = 0; i < plan->nr_events; i++) {
		const struct encoding *encoding = &plan->events[i].encoding;

		if (encoding->type != TYPE_TIMER || plan->events[i].unsupported)
			continue;
		timers->any = true;
		timers->of_cpu_time |= encoding->config[0] == TIMER_USER ||
				       encoding->config[0] == TIMER_SYSTEM;
		timers->idle = encoding->config[0] == TIMER_IDLE ? i : timers->idle;
	}
	if (timers->of_cpu_time)
		cpu_times(plan, workload, timers->zero);
	if (timers->idle < 0)
		return;
	timers->idle_before = xcalloc(2 * (size_t)plan->targets.nr, sizeof(u64));
	read_idle(plan, timers->idle_before);
}

void timers_free(struct timers *timers)
{
	free(timers->idle_before);
}

/* A CPU that /proc/stat leaves out is not counted meanwhile. */
static void add_idle(struct timers *timers, const struct plan *plan, struct snapshot *snapshot)
{
	u64 *before = timers->idle_before, *now = before + plan->targets.nr;

	memset(now, 0, plan->targets.nr * sizeof(*now));
	read_idle(plan, now);
	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i]) {
			const struct encoding *encoding = &plan->events[counter->event].encoding;
			struct reading *reading = &snapshot->readings[counter->reading];

			if (encoding->type != TYPE_TIMER || encoding->config[0] != TIMER_IDLE)
				continue;
			if (now[i] && before[i]) {
				reading->count += now[i] - MIN(before[i], now[i]);
				reading->running += snapshot->time - reading->enabled;
			}
			reading->enabled = snapshot->time;
		}
		before[i] = now[i] ? MAX(before[i], now[i]) : 0;
	}
}

/* The others are all on one target. */
static const struct target *home_of_timers(const struct plan *plan)
{
	for (int i = 0; i < plan->targets.nr; i++)
		for_each_counter(counter, &plan->targets.list[i])
			if (plan->events[counter->event].encoding.type == TYPE_TIMER)
				return &plan->targets.list[i];
	return plan->targets.list;
}

void timers_read(struct timers *timers, const struct plan *plan,
		 const struct workload *workload, struct snapshot *snapshot)
{
	const struct target *home = home_of_timers(plan);
	u64 ns[2] = {};
	bool known = timers->of_cpu_time && cpu_times(plan, workload, ns);

	if (timers->idle >= 0)
		add_idle(timers, plan, snapshot);
	for_each_counter(counter, home) {
		const struct encoding *encoding = &plan->events[counter->event].encoding;
		struct reading *reading = &snapshot->readings[counter->reading];
		int kind = encoding->config[0] == TIMER_USER ? USER : SYSTEM;

		if (encoding->type != TYPE_TIMER || encoding->config[0] == TIMER_IDLE ||
		    (encoding->config[0] == TIMER_SWITCHES && !workload->outcome.has_usage))
			continue;
		reading->enabled = snapshot->time;
		if (encoding->config[0] == TIMER_DURATION)
			reading->count = snapshot->time;
		else if (encoding->config[0] == TIMER_SWITCHES)
			reading->count = workload->switches;
		else if (!known)
			continue;
		else if (ns[kind] > timers->zero[kind] + reading->count)
			reading->count = ns[kind] - timers->zero[kind];
		reading->running = snapshot->time;
	}
}
