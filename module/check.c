// SPDX-License-Identifier: GPL-2.0
/*
 * Holding fast readings against perf_event_read_value().
 *
 * A kernel can change what perf's structures mean, and the module would still compile.
 * So a fast reading is taken between two of perf's, and must lie between them. That alone
 * would pass a count or a clock that only perf brings up to date, since the first of the
 * three has just done so. Such a value is told from one that seldom moves by waiting: it
 * stands still however long the fast reading is put off, and moves right after it.
 */
#include <linux/delay.h>

#include "check.h"
#include "readout.h"

#define MAX_TRIES	16
/*
 * A count of random events stands still for one time, and moves in a quarter as long, with
 * a chance of at most 8%. Six such tries, and none that agrees, have one of 3 in 10^7.
 */
#define WAIT_RATIO	4
#define MIN_DIFFERENCES	6
#define MAX_WAIT_US	5000

/* From best to worst. */
enum result { AGREES, STOOD_STILL, DIFFERS };

static bool has_differed;

static enum result compare(u64 before, u64 fast, u64 after)
{
	/* Modulo 2^64. A count that has gone back, as a temperature may, allows nearly any. */
	if (fast - before > after - before)
		return DIFFERS;
	return fast == before && after != before ? STOOD_STILL : AGREES;
}

static enum result compare_values(const struct perf_event *event, const struct pstat_value *before,
				  const struct pstat_value *fast, const struct pstat_value *after)
{
	enum result count = compare(before->count, fast->count, after->count);
	enum result enabled = compare(before->enabled, fast->enabled, after->enabled);
	enum result running = compare(before->running, fast->running, after->running);

	/* A topdown metric of 8 bits can round to nothing over a long time, and not over a short one. */
	if (count == STOOD_STILL && pstat_perf_is_topdown_metric(event))
		count = AGREES;
	return max3(count, enabled, running);
}

/*
 * @counter is read as it is at a deadline: behind its group's leader, if that is @first.
 * Returns false if it differs. One that has no fast reading just now is left unchecked.
 */
static bool check_counter(const struct pstat_counter *first, struct pstat_counter *counter,
			  struct pstat_value *scratch)
{
	unsigned int tries, differences = 0, nr = counter - first + 1;
	s64 wait_us = 0;

	for (tries = 0; tries < MAX_TRIES && differences < MIN_DIFFERENCES; tries++) {
		struct pstat_value before, after;
		enum result result;
		ktime_t start;
		s64 took_us;

		before.count = perf_event_read_value(counter->event, &before.enabled,
						     &before.running);
		if (wait_us)
			fsleep(wait_us);
		start = ktime_get();
		if (pstat_readout_group(first, counter + 1, scratch) < nr) {
			if (!tries)
				break;
			continue;
		}
		after.count = perf_event_read_value(counter->event, &after.enabled, &after.running);
		took_us = ktime_us_delta(ktime_get(), start) + 1;

		result = compare_values(counter->event, &before, &scratch[nr - 1], &after);
		if (result == AGREES) {
			counter->checked = true;
			break;
		}
		/* If this CPU was held up, anything may have moved meanwhile. */
		if (result == DIFFERS || wait_us >= WAIT_RATIO * took_us)
			differences++;
		if (result == STOOD_STILL)
			wait_us = min_t(s64, 2 * WAIT_RATIO * took_us, MAX_WAIT_US);
	}
	return differences < MIN_DIFFERENCES;
}

/* Check those that have not been. Returns false if one differs. @scratch has room for @nr. */
bool pstat_check_counters(struct pstat_counter *counters, unsigned int nr,
			  struct pstat_value *scratch)
{
	struct pstat_counter *counter, *first = NULL;

	for (counter = counters; counter < counters + nr; counter++) {
		/* Our own events are not read through perf's structures. */
		if (!counter->event || counter->is_imc)
			continue;
		if (!first || !pstat_perf_leads(first->event, counter->event))
			first = counter;
		if (counter->checked || check_counter(first, counter, scratch))
			continue;

		WRITE_ONCE(has_differed, true);
		pr_warn_once("fast readings of PMU %s differ from perf's: sessions that find so read through perf, in a thread\n",
			     pstat_perf_pmu_name(counter->event));
		return false;
	}
	return true;
}

/* The slowest way that a session has had to take since the module was loaded. */
enum pstat_readout pstat_check_readout(void)
{
	return READ_ONCE(has_differed) || !pstat_perf_has_time_offset() ? PSTAT_READOUT_SLOW :
									   PSTAT_READOUT_FAST;
}
