// SPDX-License-Identifier: GPL-2.0
/*
 * Reading counters, and scaling their differences.
 *
 * perf_event_read_value() sleeps, and perf_event_read_local() is not exported. But an
 * event that is counting on this CPU cannot be moved while interrupts are off. Its PMU
 * may then be asked for the count, and both of its times have grown by as much as its
 * context's clock has since perf last noted them.
 */
#include <linux/math64.h>
#include <linux/sched/clock.h>

#include "pmu.h"
#include "queue.h"
#include "readout.h"

#ifdef PERF_PMU_CAP_MEDIATED_VPMU
/* Once a guest has had the PMU, only perf knows whose times leave the guest's out. */
static inline bool read_clock(const struct perf_event *event, u64 *now)
{
	*now = local_clock() + READ_ONCE(event->ctx->time.offset);
	return !READ_ONCE(event->ctx->timeguest.time);
}
#else
static inline bool read_clock(const struct perf_event *event, u64 *now)
{
	*now = local_clock() + READ_ONCE(event->ctx->timeoffset);
	return true;
}
#endif

static inline bool is_counting_here(const struct perf_event *event, int cpu)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE && READ_ONCE(event->oncpu) == cpu;
}

/* In one transaction, so that Intel's slots and their shares are of the same moment. */
static noinline bool update_group(struct perf_event *leader)
{
	struct pmu *pmu = leader->pmu;
	struct perf_event *sibling;

	pmu->start_txn(pmu, PERF_PMU_TXN_READ);
	pmu->read(leader);
	for_each_sibling_event(sibling, leader) {
		if (sibling->state == PERF_EVENT_STATE_ACTIVE)
			sibling->pmu->read(sibling);
	}
	return !pmu->commit_txn(pmu);
}

/*
 * Read the open counter at @first, with those behind it that it leads. Returns how many
 * that makes, or 0 if only perf can read it. Interrupts must be off.
 */
static __always_inline unsigned int read_here(const struct pstat_counter *first,
					      const struct pstat_counter *end,
					      struct pstat_value *raw, int cpu)
{
	const struct pstat_counter *counter = first;
	struct perf_event *event = first->event;
	u64 now;

	/* Our own events never wait for a counter, and any CPU can read them. */
	if (first->is_imc) {
		raw->enabled = ktime_get_ns();
		raw->running = raw->enabled;
		raw->count = pstat_pmu_read(event);
		return 1;
	}

	if (!is_counting_here(event, cpu) || !read_clock(event, &now))
		return 0;
	if (!event->nr_siblings)
		event->pmu->read(event);
	else if (!update_group(event))
		return 0;

	do {
		raw->count = local64_read(&event->count);
		raw->enabled = event->total_time_enabled + (now - event->tstamp);
		raw->running = event->total_time_running + (now - event->tstamp);
		raw++;
		if (++counter == end || !first->event->nr_siblings)
			break;
		event = counter->event;
	} while (event && !counter->is_imc && is_counting_here(event, cpu) &&
		 event->group_leader == first->event);
	return counter - first;
}

/* With interrupts off. Returns false, and no count is lost, if one of them is beyond that. */
bool pstat_readout_here(const struct pstat_counter *counters, unsigned int nr,
			struct pstat_value *raw)
{
	const struct pstat_counter *end = counters + nr;
	int cpu = smp_processor_id();

	lockdep_assert_irqs_disabled();

	for (; counters < end; counters += nr, raw += nr) {
		nr = counters->event ? read_here(counters, end, raw, cpu) : 1;
		if (!nr)
			return false;
	}
	return true;
}

/* May sleep, and interrupts another CPU for each counter that is counting there. */
void pstat_readout(const struct pstat_counter *counters, unsigned int nr, struct pstat_value *raw)
{
	const struct pstat_counter *end = counters + nr;

	for (; counters < end; counters += nr, raw += nr) {
		local_irq_disable();
		nr = counters->event ? read_here(counters, end, raw, smp_processor_id()) : 1;
		local_irq_enable();
		if (nr)
			continue;
		raw->count = perf_event_read_value(counters->event, &raw->enabled, &raw->running);
		nr = 1;
	}
}

/* Count from now on. May sleep. */
void pstat_readout_baseline(struct pstat_counter *counter)
{
	struct pstat_value raw = { };

	pstat_readout(counter, 1, &raw);
	counter->count = raw.count;
	counter->enabled = raw.enabled;
	counter->running = raw.running;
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

		if (counters->event)
			delta = delta_to(counters, raw, defer, &whole);
		*raw = pstat_value_add(last, &delta);
	}
	return whole;
}
