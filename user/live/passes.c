// SPDX-License-Identifier: GPL-2.0
/*
 * An event of one pass keeps its count and its time, and one that every pass has gives its mean.
 * Topdown divides by cycles, so its events are scaled to the mean of the passes' cycles, in their
 * scope and on their kind of core: each share is then that of the pass that counted it.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "live/passes.h"
#include "core/scope.h"

/* The longest pass may take this much longer than the shortest, in percent. */
#define USUAL_SPREAD	25

struct pass {
	struct snapshot last;	/* its .time is without the paused part */
	struct outcome outcome;
};

void passes_assign(struct plan *plan, int first_paced, enum aggr aggr)
{
	plan->paced_by = aggr == AGGR_CHANNEL ? AGGR_GLOBAL : aggr;
	for (int i = 0; i < plan->nr_events; i++) {
		const struct encoding *encoding = &plan->events[plan_counted_as(plan, i)].encoding;

		if (plan_counted_as(plan, i) < first_paced || encoding->on_device)
			plan->events[i].pass = encoding->set;
		else
			plan->events[i].paced = encoding->set;
		plan->in_passes |= encoding->set;
	}
}

void passes_init(struct passes *passes, const struct plan *plan)
{
	*passes = (struct passes){ .plan = plan };
	passes->list = xcalloc(plan->nr_sets, sizeof(*passes->list));
	snapshot_grow(&passes->merged, 0, plan->targets.nr_readings);
	for (int i = 0; i < plan->nr_sets; i++)
		snapshot_grow(&passes->list[i].last, 0, plan->targets.nr_readings);
}

void passes_free(struct passes *passes)
{
	for (int i = 0; i < passes->plan->nr_sets; i++)
		free(passes->list[i].last.readings);
	free(passes->list);
	free(passes->merged.readings);
}

void passes_take(struct passes *passes, const struct snapshot *snapshot)
{
	struct snapshot *last = &passes->list[passes->nr].last;

	last->time = snapshot->time - snapshot->paused;
	last->paused = snapshot->paused;
	last->wall = snapshot->wall;
	for (int i = 0; i < passes->plan->targets.nr_readings; i++) {
		/* Only the last reading counts, so an earlier one's being late does not matter. */
		unsigned int marks = last->readings[i].flags & ~READING_LATE;

		last->readings[i] = snapshot->readings[i];
		last->readings[i].flags |= marks;
	}
}

void passes_end_one(struct passes *passes, const struct outcome *outcome)
{
	passes->list[passes->nr++].outcome = *outcome;
}

/* Where the cycles of each pass are that go with an event in a scope. */
static u64 *cycles_for(const struct passes *passes, u64 *cycles, int scope, const struct event *event)
{
	return cycles + ((size_t)scope * (passes->plan->machine.cores.nr + 1) + event->encoding.core) * passes->nr;
}

/* To be freed. */
static u64 *add_up_cycles(const struct passes *passes, const struct scopes *scopes)
{
	const struct plan *plan = passes->plan;
	u64 *cycles = xcalloc((size_t)scopes->nr * (plan->machine.cores.nr + 1) * passes->nr, sizeof(u64));

	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i]) {
			const struct event *event = &plan->events[counter->event];
			u64 *own = cycles_for(passes, cycles, scopes->of_target[i], event);

			if (event_id_is(&event->id, "cycles") && !event->encoding.set)
				for (int pass = 0; pass < passes->nr; pass++)
					own[pass] += passes->list[pass].last.readings[counter->reading].count;
		}
	}
	return cycles;
}

static u64 scaled(u64 value, u64 to, u64 from)
{
	return from ? (u64)((u128)value * to / from) : value;
}

static void merge_reading(struct passes *passes, const struct counter *counter, const u64 *cycles)
{
	const struct event *event = &passes->plan->events[counter->event];
	int index = counter->reading, turn = event->encoding.set;
	struct reading *merged = &passes->merged.readings[index];
	u128 count = 0, enabled = 0, running = 0;
	u64 time = passes->merged.time, all_cycles = 0;
	int nr = 0, nr_counted = 0;

	for (int i = 0; i < passes->nr; i++) {
		all_cycles += cycles[i];
		nr_counted += !!passes->list[i].last.time;
	}
	for (const struct pass *pass = passes->list; pass < passes->list + passes->nr; pass++) {
		const struct reading *reading = &pass->last.readings[index];

		if (!pass->last.time || (turn && turn != pass - passes->list + 1))
			continue;
		nr++;
		count += event->paced ? scaled(reading->count, all_cycles / MAX(nr_counted, 1),
					       cycles[pass - passes->list]) : reading->count;
		enabled += scaled(reading->enabled, time, event->pass ? time : pass->last.time);
		running += scaled(reading->running, time, event->pass ? time : pass->last.time);
		merged->flags |= reading->flags;
	}
	merged->count = nr ? count / nr : 0;
	merged->enabled = nr ? enabled / nr : time;
	merged->running = nr ? running / nr : 0;
}

/* A task runs for another time in each pass, which must not pass for counters that disagree. */
static void level_times(const struct plan *plan, const struct target *target, struct reading *readings)
{
	u64 enabled = 0;

	for_each_counter(counter, target) {
		struct reading *reading = &readings[counter->reading];

		if (counter->parts || !reading->running || plan->events[counter->event].pass ||
		    plan->events[counter->event].encoding.core)
			continue;
		enabled = enabled ?: reading->enabled;
		reading->running = scaled(reading->running, enabled, reading->enabled);
		reading->enabled = enabled;
	}
}

struct snapshot *passes_merge(struct passes *passes, struct outcome *outcome)
{
	const struct plan *plan = passes->plan;
	u64 time = 0, paused = 0, user = 0, system = 0, nr = 0, *cycles;
	struct scopes scopes;
	bool has_usage = true;

	for (const struct pass *pass = passes->list; pass < passes->list + passes->nr; pass++) {
		*outcome = pass->outcome;
		if (!pass->last.time)
			continue;
		nr++;
		time += pass->last.time;
		paused += pass->last.paused;
		user += pass->outcome.user;
		system += pass->outcome.system;
		has_usage &= pass->outcome.has_usage;
		passes->merged.wall = pass->last.wall;
	}
	if (!nr)
		return NULL;
	outcome->has_usage = has_usage;
	outcome->user = user / nr;
	outcome->system = system / nr;
	passes->merged.seq = 1;
	passes->merged.time = time / nr;
	scopes_init(&scopes, plan, plan->paced_by);
	cycles = add_up_cycles(passes, &scopes);
	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i])
			merge_reading(passes, counter, cycles_for(passes, cycles, scopes.of_target[i],
								  &plan->events[counter->event]));
		level_times(plan, &plan->targets.list[i], passes->merged.readings);
	}
	free(cycles);
	scopes_free(&scopes);
	passes->merged.paused = paused / nr;
	passes->merged.time += passes->merged.paused;
	return &passes->merged;
}

void passes_note_spread(const struct passes *passes)
{
	u64 least = UINT64_MAX, most = 0;

	for (int i = 0; i < passes->nr; i++) {
		least = MIN(least, passes->list[i].last.time);
		most = MAX(most, passes->list[i].last.time);
	}
	if (passes->nr == passes->plan->nr_sets && most - least > least / 100 * USUAL_SPREAD)
		note("the runs took from %.3f to %.3f s, so counts from different runs may not agree",
		     (double)least / NSEC_PER_SEC, (double)most / NSEC_PER_SEC);
}
