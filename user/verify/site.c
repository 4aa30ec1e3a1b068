// SPDX-License-Identifier: GPL-2.0
/* Choosing the CPUs to check, running on them, and noticing who else does. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "pmu/machine.h"
#include "pmu/pmu.h"
#include "verify/loops.h"
#include "verify/site.h"

/* Ten of the ticks that /proc/stat counts in. */
#define SURVEY_US	100000

#define NR_MASKS	(MAX_CPUS / CPU_SETSIZE)

/* The ns for which each CPU has run tasks; all zero without /proc. To be freed. */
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

static u64 *survey_busy_times(void)
{
	u64 *before = read_busy_times(), *times;

	usleep(SURVEY_US);
	times = read_busy_times();
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		times[cpu] = times[cpu] > before[cpu] ? times[cpu] - before[cpu] : 0;
	free(before);
	return times;
}

/* Arm numbers its cores within each cluster, so the ids alone do not make siblings. */
static bool share_core(const struct plan *plan, const struct target *a, const struct target *b)
{
	return a == b || (plan->machine.smt == 1 && !target_id_compare(&a->id, &b->id, AGGR_CORE));
}

static u64 core_time(const struct plan *plan, const struct target *target, const u64 *times)
{
	u64 sum = 0;

	for (int i = 0; i < plan->targets.nr; i++)
		if (share_core(plan, target, &plan->targets.list[i]))
			sum += times[plan->targets.list[i].id.cpu];
	return sum;
}

/* Among equals the last one wins, as CPU 0 tends to get the most interrupts. */
static void choose_cpu(struct site *site, const struct plan *plan, const u64 *times)
{
	char *list = sysfs_text(PMU_DIR "/%s/cpus", site->pmu.name);
	const struct target *best = NULL;
	cpu_set_t allowed[NR_MASKS] = {};
	u64 least = UINT64_MAX;
	struct cpuset served;
	bool limited = list && cpuset_parse(&served, list);

	free(list);
	sched_getaffinity(0, sizeof(allowed), allowed);
	for (int i = 0; i < plan->targets.nr; i++) {
		const struct target *target = &plan->targets.list[i];
		int cpu = target->id.cpu;
		u64 time = core_time(plan, target, times);

		if ((!limited || served.has[cpu]) && CPU_ISSET_S(cpu, sizeof(allowed), allowed) &&
		    time <= least) {
			best = target;
			least = time;
		}
	}
	site->cpu = best ? best->id.cpu : -1;
	for (int i = 0; best && i < plan->targets.nr; i++)
		site->core.has[plan->targets.list[i].id.cpu] = share_core(plan, best, &plan->targets.list[i]);
}

static void add_sites(struct sites *sites, const struct plan *plan)
{
	u64 *times = survey_busy_times();

	sites->nr = plan->machine.cores.nr;
	sites->list = xcalloc(sites->nr, sizeof(*sites->list));
	for (int i = 0; i < sites->nr; i++) {
		sites->list[i].pmu = plan->machine.cores.list[i];
		choose_cpu(&sites->list[i], plan, times);
	}
	free(times);
}

void sites_find(struct sites *sites)
{
	struct plan plan;

	*sites = (struct sites){};
	plan_init(&plan);
	if (machine_describe(&plan, NULL))
		reason_set(&sites->why, SEE_STDERR);
	else if (!plan.machine.cores.nr)
		reason_set(&sites->why, NO_CORE_PMU);
	else if (!loops_native())
		reason_set(&sites->why, "the known loops exist only for x86-64 and arm64");
	else
		add_sites(sites, &plan);
	plan_free(&plan);
}

void sites_free(struct sites *sites)
{
	free(sites->list);
}

struct errand {
	int cpu;
	const char *name;
	void (*work)(void *arg);
	void *arg;
	int err;
};

static void *run_errand(void *arg)
{
	struct errand *errand = arg;
	cpu_set_t only[NR_MASKS] = {};

	CPU_SET_S(errand->cpu, sizeof(only), only);
	if (sched_setaffinity(0, sizeof(only), only)) {
		errand->err = errno;
		return NULL;
	}
	prctl(PR_SET_NAME, errand->name);
	errand->work(errand->arg);
	return NULL;
}

int site_run(const struct site *site, const char *name, void (*work)(void *arg), void *arg,
	     struct reason *why)
{
	struct errand errand = { site->cpu, name, work, arg, 0 };
	pthread_t thread;
	int err;

	if (site->cpu < 0)
		return refuse(why, -1, "no CPU of %s is online and open to this process; see taskset",
			      site->pmu.name);
	err = pthread_create(&thread, NULL, run_errand, &errand);
	err = err ?: pthread_join(thread, NULL) ?: errand.err;
	return err ? refuse(why, -1, "cannot run a thread on CPU %d: %s", site->cpu, strerror(err)) : 0;
}

static u64 siblings_time(const struct site *site)
{
	u64 *times = read_busy_times(), sum = 0;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (site->core.has[cpu] && cpu != site->cpu)
			sum += times[cpu];
	free(times);
	return sum;
}

void company_begin(struct company *company, const struct site *site)
{
	company->site = site;
	company->siblings = siblings_time(site);
	company->wall = clock_ns(CLOCK_MONOTONIC);
	company->own = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static double part_of_time(const struct company *company, double ns)
{
	return ns / (double)(clock_ns(CLOCK_MONOTONIC) - company->wall);
}

double company_on_cpu(const struct company *company)
{
	return 1 - part_of_time(company, (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - company->own));
}

double company_on_siblings(const struct company *company)
{
	return part_of_time(company, (double)siblings_time(company->site) - (double)company->siblings);
}
