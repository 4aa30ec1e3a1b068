// SPDX-License-Identifier: GPL-2.0
/* Choosing the CPUs to check, running on them, and noticing who else does. */
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pmu/machine.h"
#include "pmu/pmu.h"
#include "verify/cpu.h"
#include "verify/loops.h"

/* Ten of the ticks that /proc/stat counts in. */
#define SAMPLE_US	100000

/*
 * The ns for which each CPU has run tasks; all zero without /proc. To be freed. With sysfs_field()
 * the kernel would have to write the whole file again for each CPU.
 */
static u64 *read_busy_times(void)
{
	u64 *times = xcalloc(MAX_CPUS, sizeof(*times));
	FILE *file = fopen("/proc/stat", "re");
	char line[512], *at;

	while (file && fgets(line, sizeof(line), file) && skip_prefix(line, "cpu")) {
		unsigned long cpu = strtoul(line + strlen("cpu"), &at, 10);

		if (skip_prefix(line, "cpu ") || cpu >= MAX_CPUS)
			continue;
		/* User, nice and system. */
		for (int i = 0; i < 3; i++)
			times[cpu] += strtoull(at, &at, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	}
	if (file)
		fclose(file);
	return times;
}

static u64 *sample_busy_times(void)
{
	u64 *before = read_busy_times(), *times;

	usleep(SAMPLE_US);
	times = read_busy_times();
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		times[cpu] = times[cpu] > before[cpu] ? times[cpu] - before[cpu] : 0;
	free(before);
	return times;
}

/* Arm numbers its cores within each cluster, so the ids alone do not make siblings. */
static void find_siblings(struct cpuset *siblings, const struct plan *plan, const struct target *of)
{
	*siblings = (struct cpuset){};
	for (int i = 0; plan->machine.smt == 1 && i < plan->targets.nr; i++) {
		const struct target *target = &plan->targets.list[i];

		siblings->has[target->id.cpu] = target != of &&
						!target_id_compare(&target->id, &of->id, AGGR_CORE);
	}
}

static u64 sum_of(const struct cpuset *set, const u64 *times)
{
	u64 sum = 0;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		sum += set->has[cpu] ? times[cpu] : 0;
	return sum;
}

/* Among equals the last one wins, as CPU 0 tends to get the most interrupts. */
static void choose_cpu(struct test_cpu *best, const struct plan *plan, const u64 *times)
{
	struct cpuset served, allowed, siblings;
	bool limited = sysfs_cpus(&served, PMU_DIR "/%s/cpus", best->pmu.name) &&
		       cpuset_count(&served);
	u64 least = UINT64_MAX;

	cpuset_allowed(&allowed);
	for (int i = 0; i < plan->targets.nr; i++) {
		int cpu = plan->targets.list[i].id.cpu;
		u64 time;

		find_siblings(&siblings, plan, &plan->targets.list[i]);
		time = times[cpu] + sum_of(&siblings, times);
		if ((!limited || served.has[cpu]) && allowed.has[cpu] && time <= least) {
			best->id = cpu;
			best->siblings = siblings;
			least = time;
		}
	}
}

static void choose_cpus(struct test_cpus *cpus, const struct plan *plan)
{
	u64 *times = sample_busy_times();

	cpus->nr = plan->machine.cores.nr;
	cpus->list = xcalloc(cpus->nr, sizeof(*cpus->list));
	for (int i = 0; i < cpus->nr; i++) {
		cpus->list[i] = (struct test_cpu){ .pmu = plan->machine.cores.list[i], .id = -1 };
		choose_cpu(&cpus->list[i], plan, times);
	}
	free(times);
}

void test_cpus_find(struct test_cpus *cpus)
{
	struct plan plan;

	plan_init(&plan);
	if (machine_describe(&plan, NULL))
		reason_set(&cpus->why, SEE_STDERR);
	else if (!plan.machine.cores.nr)
		reason_set(&cpus->why, NO_CORE_PMU);
	else if (!loops_native())
		reason_set(&cpus->why, "the known loops exist only for x86-64 and arm64");
	else
		choose_cpus(cpus, &plan);
	plan_free(&plan);
}

int test_cpu_pin(const struct test_cpu *cpu, struct reason *why)
{
	cpu_set_t only[MAX_CPUS / CPU_SETSIZE] = {};

	if (cpu->id < 0)
		return refuse(why, -1, "no CPU of %s is online and open to this process; see taskset",
			      cpu->pmu.name);
	CPU_SET_S(cpu->id, sizeof(only), only);
	if (sched_setaffinity(0, sizeof(only), only))
		return refuse(why, -1, "cannot run a thread on CPU %d: %s", cpu->id, strerror(errno));
	return 0;
}

static u64 siblings_time(const struct test_cpu *cpu)
{
	u64 *times = read_busy_times(), sum = sum_of(&cpu->siblings, times);

	free(times);
	return sum;
}

struct contention contention_begin(const struct test_cpu *cpu)
{
	struct contention now = { .cpu = cpu, .siblings = siblings_time(cpu) };

	now.wall = clock_ns(CLOCK_MONOTONIC);
	now.own = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	return now;
}

static double part_of_time(const struct contention *since, double ns)
{
	return ns / (double)(clock_ns(CLOCK_MONOTONIC) - since->wall);
}

double contention_on_cpu(const struct contention *since)
{
	return 1 - part_of_time(since, (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - since->own));
}

double contention_on_siblings(const struct contention *since)
{
	return part_of_time(since, (double)siblings_time(since->cpu) - (double)since->siblings);
}
