// SPDX-License-Identifier: GPL-2.0
/*
 * The model's time. perf looks at the clock and then reads the counters, and on silicon next to
 * nothing happens in between. Here the host may hold a CPU up for milliseconds. So the registers
 * show the moment at which their CPU last looked at the clock, and a count is exactly its rate
 * times the running time that perf has for it.
 */
#include "cpu.h"

DEFINE_PER_CPU(u64, last_clock);
DEFINE_PER_CPU(unsigned int, clock_holds);

static const u64 *clock_offset;

/* What local_clock() and sched_clock_cpu() give where the TSC is stable, as it is here. */
static notrace u64 noted_clock(void)
{
	u64 now = sched_clock() + *clock_offset;

	if (!this_cpu_read(clock_holds))
		this_cpu_write(last_clock, now);
	return now;
}

/* cpu-clock and task-clock look too, between one counter and the next. That is not noted. */
static struct software_clock {
	const char *symbol;
	struct pmu *pmu, real;
} clocks[] = { { "perf_cpu_clock" }, { "perf_task_clock" } };

static const struct pmu *real_pmu(const struct perf_event *event)
{
	return &clocks[event->pmu == clocks[1].pmu].real;
}

static void read_unnoted(struct perf_event *event)
{
	hold_clock();
	real_pmu(event)->read(event);
	release_clock();
}

static int add_unnoted(struct perf_event *event, int flags)
{
	int err;

	hold_clock();
	err = real_pmu(event)->add(event, flags);
	release_clock();
	return err;
}

static void del_unnoted(struct perf_event *event, int flags)
{
	hold_clock();
	real_pmu(event)->del(event, flags);
	release_clock();
}

int clock_init(void)
{
	for (struct software_clock *clock = clocks; clock < clocks + ARRAY_SIZE(clocks); clock++) {
		clock->pmu = find_symbol(clock->symbol);
		if (!clock->pmu)
			return -ENOENT;
		clock->real = *clock->pmu;
		clock->pmu->read = read_unnoted;
		clock->pmu->add = add_unnoted;
		clock->pmu->del = del_unnoted;
	}
	clock_offset = find_symbol("__sched_clock_offset");
	if (!clock_offset)
		return -ENOENT;
#ifdef HAVE_LOCAL_CLOCK_CALL
	return divert(local_clock, noted_clock) ?: divert(sched_clock_cpu, noted_clock);
#else
	return divert(sched_clock_cpu, noted_clock);
#endif
}
