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

/* Software events look too, between one counter and the next. That is not noted. */
static struct software_pmu {
	const char *symbol;
	struct pmu *pmu, real;
} software[] = { { "perf_cpu_clock" }, { "perf_task_clock" }, { "perf_swevent" } };

static const struct pmu *real_pmu(const struct perf_event *event)
{
	const struct software_pmu *sw = software;

	while (sw->pmu != event->pmu)
		sw++;
	return &sw->real;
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
	for (struct software_pmu *sw = software; sw < software + ARRAY_SIZE(software); sw++) {
		sw->pmu = find_symbol(sw->symbol);
		if (!sw->pmu)
			return -ENOENT;
		sw->real = *sw->pmu;
		sw->pmu->read = read_unnoted;
		sw->pmu->add = add_unnoted;
		sw->pmu->del = del_unnoted;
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
