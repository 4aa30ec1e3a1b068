// SPDX-License-Identifier: GPL-2.0
/* Names of the events that need no PMU to be named. */
#include <string.h>

#include "core/generic.h"

#define HARDWARE(name, alias, id)	{ name, alias, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id }
#define SOFTWARE(name, alias, id)	{ name, alias, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id }

static const struct generic_event plain[] = {
	HARDWARE("cycles", "cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", NULL, INSTRUCTIONS),
	HARDWARE("cache-references", NULL, CACHE_REFERENCES),
	HARDWARE("cache-misses", NULL, CACHE_MISSES),
	HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", NULL, BRANCH_MISSES),
	HARDWARE("bus-cycles", NULL, BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES),
	SOFTWARE("cpu-clock", NULL, CPU_CLOCK),
	SOFTWARE("task-clock", NULL, TASK_CLOCK),
	SOFTWARE("page-faults", "faults", PAGE_FAULTS),
	SOFTWARE("context-switches", "cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", "migrations", CPU_MIGRATIONS),
	SOFTWARE("minor-faults", NULL, PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", NULL, PAGE_FAULTS_MAJ),
	SOFTWARE("alignment-faults", NULL, ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", NULL, EMULATION_FAULTS),
	SOFTWARE("dummy", NULL, DUMMY),
	SOFTWARE("cgroup-switches", NULL, CGROUP_SWITCHES),
};

/* In the order of enum perf_hw_cache_id. */
static const char * const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

/* For each of enum perf_hw_cache_op_id, its accesses and then its misses. */
static const char * const outcomes[] = {
	"-loads", "-load-misses", "-stores", "-store-misses", "-prefetches", "-prefetch-misses",
};

bool generic_nth(size_t n, struct generic_event *event)
{
	size_t cache, outcome;

	if (n < ARRAY_SIZE(plain)) {
		*event = plain[n];
		return true;
	}
	cache = (n - ARRAY_SIZE(plain)) / ARRAY_SIZE(outcomes);
	outcome = (n - ARRAY_SIZE(plain)) % ARRAY_SIZE(outcomes);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	stpcpy(stpcpy(event->name, caches[cache]), outcomes[outcome]);
	event->alias = NULL;
	event->type = PERF_TYPE_HW_CACHE;
	event->config = cache | (outcome / 2) << 8 | (outcome % 2) << 16;
	return true;
}

bool generic_find(const char *name, struct generic_event *event)
{
	for (size_t n = 0; generic_nth(n, event); n++)
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias)))
			return true;
	return false;
}

const char * const timer_names[] = {
	[TIMER_DURATION] = "duration_time", [TIMER_USER] = "user_time",
	[TIMER_SYSTEM] = "system_time", [TIMER_IDLE] = "idle_time", [TIMER_STEAL] = "steal_time",
	[TIMER_CPU_PRESSURE] = "cpu_pressure_time", [TIMER_IO_PRESSURE] = "io_pressure_time",
	[TIMER_MEMORY_PRESSURE] = "memory_pressure_time", [TIMER_IN_USER] = "in_user_time",
	[TIMER_IN_KERNEL] = "in_kernel_time", [TIMER_RUNNABLE] = "runnable_time",
	[TIMER_IO_WAIT] = "io_wait_time", [TIMER_LOCK_WAIT] = "lock_wait_time",
	[TIMER_SLEEP] = "sleep_time", NULL
};

const char *timer_resource(enum timer timer)
{
	return timer == TIMER_CPU_PRESSURE ? "cpu" : timer == TIMER_IO_PRESSURE ? "io" :
	       timer == TIMER_MEMORY_PRESSURE ? "memory" : NULL;
}

bool timer_find(const char *name, enum timer *timer)
{
	for (int i = 0; timer_names[i]; i++) {
		if (!strcasecmp(name, timer_names[i])) {
			if (timer)
				*timer = i;
			return true;
		}
	}
	return false;
}
