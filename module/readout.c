// SPDX-License-Identifier: GPL-2.0
/* Reading counters, and scaling their differences. */
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "pmu.h"
#include "queue.h"
#include "readout.h"

/* A group can be missed both counting and waiting, if its turn ends or begins in between. */
#define GROUP_TRIES	3

/* Our own events never wait for a counter, and any CPU can read them. */
static void read_imc(const struct pstat_counter *counter, struct pstat_value *raw)
{
	raw->enabled = ktime_get_ns();
	raw->running = raw->enabled;
	raw->count = pstat_pmu_read(counter->event);
}

/*
 * With interrupts off, read up to the first counter that is not counting on this CPU, and
 * return how many that is. As in perf, the time is taken once, and before any count.
 */
static inline unsigned int read_here(const struct pstat_counter *first,
				     const struct pstat_counter *end, struct pstat_value *raw)
{
	const struct pstat_counter *counter = first;
	u64 clock = local_clock();
	unsigned int nr;

	for (; counter < end; counter += nr, raw += nr) {
		nr = 1;
		if (!counter->event)
			continue;
		if (counter->is_imc)
			read_imc(counter, raw);
		else
			nr = pstat_perf_read_active(counter, end, raw, clock);
		if (!nr)
			break;
	}
	return counter - first;
}

/* With interrupts off. Returns false, and no count is lost, if one of them is beyond that. */
bool pstat_readout_here(const struct pstat_counter *counters, unsigned int nr,
			struct pstat_value *raw)
{
	lockdep_assert_irqs_disabled();

	return read_here(counters, counters + nr, raw) == nr;
}

struct remote_readout {
	const struct pstat_counter *first, *end;
	struct pstat_value *raw;
	unsigned int nr;	/* counters that have been dealt with */
};

static void read_remote(void *data)
{
	struct remote_readout *remote = data;

	remote->nr = read_here(remote->first, remote->end, remote->raw);
}

/* The fast way from any CPU, for @first and any group that it leads. Returns as read_here(). */
unsigned int pstat_readout_group(const struct pstat_counter *first,
				 const struct pstat_counter *end, struct pstat_value *raw)
{
	struct remote_readout remote = { .first = first, .end = end, .raw = raw };
	int tries = GROUP_TRIES;

	while (tries-- && !remote.nr) {
		int cpu = pstat_perf_oncpu(first->event);

		if (cpu >= 0)
			smp_call_function_single(cpu, read_remote, &remote, true);
		else if (pstat_perf_has_siblings(first->event))
			remote.nr = pstat_perf_read_inactive(first, end, raw);
	}
	return remote.nr;
}

/* Deal with @first and maybe more. Returns 0 if only perf can read it. */
static unsigned int read_fast(const struct pstat_counter *first, const struct pstat_counter *end,
			      struct pstat_value *raw)
{
	unsigned int nr;

	local_irq_disable();
	nr = read_here(first, end, raw);
	local_irq_enable();
	if (!nr && pstat_perf_has_siblings(first->event))
		nr = pstat_readout_group(first, end, raw);
	return nr;
}

/*
 * May sleep, and interrupts another CPU for each group or lone counter that is counting there.
 * With @slow, every counter of another PMU than ours is left to perf. Returns false if one of
 * them has stopped for want of a counter.
 */
bool pstat_readout(const struct pstat_counter *counters, unsigned int nr, struct pstat_value *raw,
		   bool slow)
{
	const struct pstat_counter *end = counters + nr;
	bool whole = true;

	for (; counters < end; counters += nr, raw += nr) {
		nr = slow ? 0 : read_fast(counters, end, raw);
		if (nr)
			continue;
		nr = 1;
		if (!counters->event)
			continue;
		if (counters->is_imc) {
			read_imc(counters, raw);
			continue;
		}
		raw->count = perf_event_read_value(counters->event, &raw->enabled, &raw->running);
		whole &= !pstat_perf_has_lost_its_counter(counters->event);
	}
	return whole;
}

static u64 scale(u64 count, u64 enabled, u64 running)
{
	if (!running)
		return 0;
	if (running >= enabled)
		return count;
	/* x86 traps on a quotient that needs more than 64 bits. */
	if (mul_u64_u64_shr(count, enabled, 64) >= running)
		return U64_MAX;
	return mul_u64_u64_div_u64(count, enabled, running);
}

/* What happened since the counter's last reading. Clears @whole if the counter was reset. */
static struct pstat_value delta_to(struct pstat_counter *counter, const struct pstat_value *raw,
				   bool defer, bool *whole)
{
	struct pstat_value delta;

	delta.count = raw->count - counter->count;
	/* A waiting counter is timed by the reading CPU, whose clock may lag its own. */
	delta.enabled = max_t(s64, raw->enabled - counter->enabled, 0);
	delta.running = max_t(s64, raw->running - counter->running, 0);
	if (!delta.running && defer)
		return (struct pstat_value){ };

	counter->count += delta.count;
	counter->enabled += delta.enabled;
	counter->running += delta.running;

	if (unlikely((s64)delta.count < 0)) {
		delta.count = 0;
		delta.running = 0;
		*whole = false;
	}
	delta.scaled = scale(delta.count, delta.enabled, delta.running);
	delta.starved = delta.running ? 0 : delta.enabled;
	return delta;
}

/* The usual case, of a counter that has counted all the time, needs no scaling and no doubt. */
static inline bool steady_delta(struct pstat_counter *counter, const struct pstat_value *raw,
				struct pstat_value *delta)
{
	s64 count = raw->count - counter->count, time = raw->enabled - counter->enabled;

	if (unlikely(count < 0 || time <= 0 || raw->running - counter->running != time))
		return false;
	counter->count = raw->count;
	counter->enabled = raw->enabled;
	counter->running = raw->running;
	*delta = (struct pstat_value){
		.count = count, .scaled = count, .enabled = time, .running = time
	};
	return true;
}

/*
 * Replace the readout in @raw with the sums that follow @last. Returns false if a
 * counter went backwards, which adds nothing to its sums but time. With @defer, one
 * that has not run since its last reading is left for its next.
 */
bool pstat_readout_to_sums(struct pstat_counter *counters, unsigned int nr,
			   const struct pstat_value *last, struct pstat_value *raw, bool defer)
{
	bool whole = true;

	for (; nr; nr--, counters++, last++, raw++) {
		struct pstat_value delta = { };

		if (counters->event && !steady_delta(counters, raw, &delta))
			delta = delta_to(counters, raw, defer, &whole);
		*raw = pstat_value_add(last, &delta);
	}
	return whole;
}
