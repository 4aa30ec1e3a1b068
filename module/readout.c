// SPDX-License-Identifier: GPL-2.0
/*
 * Reading counters, and scaling their differences.
 *
 * perf_event_read_value() sleeps, and perf_event_read_local() is not exported. But an
 * event that is counting on this CPU cannot be moved while interrupts are off. Its PMU
 * may then be asked for the count, and both of its times have grown by as much as its
 * context's clock has since perf last noted them. As in perf, that is done under the
 * context's lock, since other CPUs may read an event that counts for a whole socket.
 */
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "pmu.h"
#include "queue.h"
#include "readout.h"

/* A group can be missed both counting and waiting, if its turn ends or begins in between. */
#define GROUP_TRIES	3

/* These bring a running clock up to date, which leaves its offset from local_clock() as it is. */
#ifdef PERF_PMU_CAP_MEDIATED_VPMU
static inline bool advance_clock(struct perf_event_context *ctx, u64 *now)
{
	u64 stamp = local_clock();

	*now = ctx->time.time + (stamp - ctx->time.stamp);
	ctx->time.stamp = stamp;
	WRITE_ONCE(ctx->time.time, *now);
	/* Once a guest has had the PMU, only perf knows whose times leave the guest's out. */
	return !ctx->timeguest.time;
}
#else
static inline bool advance_clock(struct perf_event_context *ctx, u64 *now)
{
	u64 stamp = local_clock();

	*now = ctx->time + (stamp - ctx->timestamp);
	ctx->timestamp = stamp;
	ctx->time = *now;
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
 * Read @first, which is counting on this @cpu, and those behind it that are too and share its
 * context. They all get the same time. Returns how many counters that has dealt with.
 */
static unsigned int read_context(const struct pstat_counter *first, const struct pstat_counter *end,
				 struct pstat_value *raw, int cpu)
{
	struct perf_event_context *ctx = first->event->ctx;
	const struct pstat_counter *counter = first;
	const struct perf_event *leader = NULL;
	u64 now;

	raw_spin_lock(&ctx->lock);
	if (!advance_clock(ctx, &now))
		end = first;
	for (; counter < end; counter++, raw++) {
		struct perf_event *event = counter->event;

		if (!event)
			continue;
		if (counter->is_imc || !is_counting_here(event, cpu) || event->ctx != ctx)
			break;
		if (event->nr_siblings) {
			if (!update_group(event))
				break;
			leader = event;
		} else if (event->group_leader != leader) {
			event->pmu->read(event);
		}
		raw->count = local64_read(&event->count);
		raw->enabled = event->total_time_enabled + (now - event->tstamp);
		raw->running = event->total_time_running + (now - event->tstamp);
	}
	raw_spin_unlock(&ctx->lock);
	return counter - first;
}

/* With interrupts off, deal with one counter or more. Returns 0 if only perf can read @first. */
static inline unsigned int read_here(const struct pstat_counter *first,
				     const struct pstat_counter *end, struct pstat_value *raw)
{
	int cpu = smp_processor_id();

	if (!first->event)
		return 1;
	if (!first->is_imc)
		return is_counting_here(first->event, cpu) ? read_context(first, end, raw, cpu) : 0;

	/* Our own events never wait for a counter, and any CPU can read them. */
	raw->enabled = ktime_get_ns();
	raw->running = raw->enabled;
	raw->count = pstat_pmu_read(first->event);
	return 1;
}

/* With interrupts off. Returns false, and no count is lost, if one of them is beyond that. */
bool pstat_readout_here(const struct pstat_counter *counters, unsigned int nr,
			struct pstat_value *raw)
{
	const struct pstat_counter *end = counters + nr;

	lockdep_assert_irqs_disabled();

	for (; nr && counters < end; counters += nr, raw += nr)
		nr = read_here(counters, end, raw);
	return counters == end;
}

struct group_readout {
	const struct pstat_counter *leader, *end;
	struct pstat_value *raw;
	unsigned int nr;	/* counters that have been dealt with */
};

static void read_counting_group(void *data)
{
	struct group_readout *group = data;

	group->nr = read_here(group->leader, group->end, group->raw);
}

/* Whether @event waits in @leader's group, and is timed by the same clock of @ctx. */
static bool waits_with(const struct perf_event *event, const struct perf_event *leader,
		       const struct perf_event_context *ctx)
{
	return event && event->group_leader == leader && event->ctx == ctx &&
	       event->attach_state & PERF_ATTACH_CONTEXT &&
	       event->state == PERF_EVENT_STATE_INACTIVE &&
	       event->attr.exclude_guest == leader->attr.exclude_guest;
}

/* Only the enabled times grow. Have perf note the leader's, and take the others at that moment. */
static void read_waiting_group(struct group_readout *group)
{
	const struct pstat_counter *counter = group->leader;
	struct perf_event *leader = counter->event;
	struct pstat_value *raw = group->raw;
	struct perf_event_context *ctx;

	perf_event_read_value(leader, &raw->enabled, &raw->running);
	ctx = READ_ONCE(leader->ctx);

	raw_spin_lock_irq(&ctx->lock);
	for (; counter < group->end && waits_with(counter->event, leader, ctx); counter++, raw++) {
		struct perf_event *event = counter->event;

		raw->count = local64_read(&event->count);
		raw->enabled = event->total_time_enabled + (leader->tstamp - event->tstamp);
		raw->running = event->total_time_running;
	}
	raw_spin_unlock_irq(&ctx->lock);
	group->nr = counter - group->leader;
}

/* Read the group that @first leads, if any, at one moment. Returns how many counters were read. */
static unsigned int read_group(const struct pstat_counter *first, const struct pstat_counter *end,
			       struct pstat_value *raw)
{
	struct group_readout group = { .leader = first, .end = end, .raw = raw };
	int tries = READ_ONCE(first->event->nr_siblings) ? GROUP_TRIES : 0;

	while (tries-- && !group.nr) {
		int cpu = READ_ONCE(first->event->oncpu);

		if (cpu < 0)
			read_waiting_group(&group);
		else
			smp_call_function_single(cpu, read_counting_group, &group, true);
	}
	return group.nr;
}

/* A pinned event that finds no counter stops, and so do its times, which would hide that. */
static bool has_lost_its_counter(const struct perf_event *event)
{
	return event->attr.pinned && READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
}

/*
 * May sleep, and interrupts another CPU for each group or lone counter that is counting there.
 * Returns false if one of them has stopped for want of a counter.
 */
bool pstat_readout(const struct pstat_counter *counters, unsigned int nr, struct pstat_value *raw)
{
	const struct pstat_counter *end = counters + nr;
	bool whole = true;

	for (; counters < end; counters += nr, raw += nr) {
		local_irq_disable();
		nr = read_here(counters, end, raw);
		local_irq_enable();
		if (!nr)
			nr = read_group(counters, end, raw);
		if (nr)
			continue;
		raw->count = perf_event_read_value(counters->event, &raw->enabled, &raw->running);
		whole &= !has_lost_its_counter(counters->event);
		nr = 1;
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
