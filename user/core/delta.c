// SPDX-License-Identifier: GPL-2.0
/* Subtracting readings, adding the gains up, and correcting them for multiplexing. */
#include <stdlib.h>

#include "core/delta.h"

/* An event that waits for longer than this is not just multiplexed, but has lost its counter. */
#define LONGEST_ROTATION	(250 * NSEC_PER_MSEC)

void counts_follow(struct counts *counts, const struct targets *targets)
{
	/* There is always one, so that a snapshot has readings to point to. */
	if (counts->nr <= targets->nr_readings) {
		snapshot_grow(&counts->snapshot, counts->nr, targets->nr_readings + 1);
		counts->nr = targets->nr_readings + 1;
	}
	if (counts->generation == targets->generation)
		return;
	for_each_target(target, targets)
		if (target->since > counts->generation)
			for_each_counter(counter, target)
				counts->snapshot.readings[counter->reading] = (struct reading){};
	counts->generation = targets->generation;
}

void counts_clear(struct counts *counts)
{
	if (counts->nr)
		snapshot_clear(&counts->snapshot, counts->nr);
}

void counts_free(struct counts *counts)
{
	free(counts->snapshot.readings);
	*counts = (struct counts){};
}

void counts_skip(struct counts *sum, const struct targets *targets, const struct snapshot *gain)
{
	counts_follow(sum, targets);
	sum->snapshot.seq += gain->seq;
	sum->snapshot.time += gain->time;
	sum->snapshot.paused += gain->time;
	sum->snapshot.wall = gain->wall;
	sum->snapshot.on_demand = gain->on_demand;
}

void counts_add(struct counts *sum, const struct plan *plan, const struct targets *targets,
		const struct snapshot *gain, const bool *shut)
{
	counts_skip(sum, targets, gain);
	sum->snapshot.paused -= gain->time - gain->paused;
	for_each_target(target, targets) {
		bool is_stale = gain->on_demand && !gain->time && !target->of_task;

		for_each_counter(counter, target) {
			struct reading *to = &sum->snapshot.readings[counter->reading];
			unsigned int flags = to->flags;

			if (shut && shut[counter->event])
				continue;
			if (plan->events[counter->event].gauge)
				to->count = 0;
			readings_add(to, &gain->readings[counter->reading], 1);
			to->flags = is_stale ? flags : to->flags;
		}
	}
}

void delta_init(struct delta *delta, const struct plan *plan)
{
	*delta = (struct delta){ .plan = plan, .last.snapshot.time = plan->start };
	for (int i = 0; i < plan->nr_events; i++)
		delta->has_gauges |= plan->events[i].gauge;
}

void delta_free(struct delta *delta)
{
	counts_free(&delta->last);
	counts_free(&delta->gain);
}

void delta_restart(struct delta *delta)
{
	counts_clear(&delta->last);
}

static noinline void prepare(struct delta *delta, const struct targets *targets)
{
	counts_follow(&delta->last, targets);
	counts_follow(&delta->gain, targets);
	for_each_target(target, targets)
		for_each_counter(counter, target)
			if (delta->has_gauges && delta->plan->events[counter->event].gauge)
				delta->last.snapshot.readings[counter->reading].count = 0;
}

struct snapshot *delta_take(struct delta *delta, const struct targets *targets,
			    const struct snapshot *now)
{
	struct snapshot *last = &delta->last.snapshot, *gain = &delta->gain.snapshot;
	const struct reading *reading = now->readings, *end = reading + targets->nr_readings;

	if (delta->last.generation != targets->generation || !delta->last.nr || delta->has_gauges)
		prepare(delta, targets);
	for (struct reading *old = last->readings, *to = gain->readings; reading < end; old++, to++) {
		struct reading new = *reading++;

		*to = (struct reading){
			new.count - old->count, new.enabled - old->enabled, new.running - old->running,
			new.starved - old->starved, new.flags, new.noise,
		};
		*old = new;
	}
	gain->seq = now->seq - last->seq;
	gain->time = now->time - last->time;
	gain->paused = now->paused - last->paused;
	gain->wall = now->wall;
	gain->on_demand = now->on_demand;
	last->seq = now->seq;
	last->time = now->time;
	last->paused = now->paused;
	return gain;
}

/*
 * A recording is read often, so an event may not run in an interval that nobody has asked for.
 * A total takes that time at the counter's own rate, as it does if the run is read only once.
 * @so_far has the raw gains up to this one, and as .starved the time since the event last ran.
 */
static void fill_in(struct reading *gain, u64 raw_count, struct reading *so_far)
{
	u64 missed = !gain->running ? gain->enabled : so_far->running ? 0 : so_far->enabled;

	so_far->count += raw_count;
	so_far->enabled += gain->enabled;
	so_far->running += gain->running;
	so_far->starved = gain->running ? 0 : so_far->starved + missed;
	if (!missed || !so_far->running || missed > LONGEST_ROTATION ||
	    so_far->starved > LONGEST_ROTATION || gain->flags & (READING_ABSENT | READING_MARKS) ||
	    gain->count > INT64_MAX)
		return;
	gain->count += (u128)so_far->count * missed / so_far->running;
	gain->starved -= missed;
}

void scale_gain(const struct plan *plan, struct snapshot *gain, int nr, struct counts *so_far)
{
	for (int i = 0; !plan->prescaled && i < nr; i++) {
		struct reading *reading = &gain->readings[i];
		u64 raw_count = reading->count;

		reading->starved += reading->running ? 0 : reading->enabled;
		if (plan->unscaled)
			continue;
		reading->count = scale_count(raw_count, reading->enabled, reading->running);
		if (so_far)
			fill_in(reading, raw_count, &so_far->snapshot.readings[i]);
	}
}
