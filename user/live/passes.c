// SPDX-License-Identifier: GPL-2.0
/*
 * An event of one pass keeps its count and its time, and one that every pass has gives its mean.
 * Topdown divides by cycles, so its events are scaled to the mean of the passes' cycles, in their
 * scope and on their kind of core: each node is then that of the pass that counted it.
 *
 * The passes' marks do not fall at the same times. So in the mean run each phase is one stretch,
 * which begins with as many marks as a pass had of it.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "live/passes.h"
#include "core/scope.h"
#include "aggr/phases.h"

/* The longest pass may take this much longer than the shortest, in percent. */
#define USUAL_SPREAD	25

enum { PART_WHOLE, PART_UNMARKED, FIRST_PHASE };

struct pass_part {
	struct mark mark;
	u64 nr_marks;		/* in all passes */
	struct counts *of_pass;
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

static int add_part(struct passes *passes)
{
	struct pass_part *part;

	passes->parts = xreallocarray(passes->parts, passes->nr_parts + 1, sizeof(*part));
	part = &passes->parts[passes->nr_parts];
	*part = (struct pass_part){ .of_pass = xcalloc(passes->plan->nr_sets, sizeof(*part->of_pass)) };
	for (int i = 0; i < passes->plan->nr_sets; i++)
		counts_follow(&part->of_pass[i], &passes->plan->targets);
	return passes->nr_parts++;
}

void passes_init(struct passes *passes, const struct plan *plan)
{
	*passes = (struct passes){ .plan = plan, .outcomes = xcalloc(plan->nr_sets, sizeof(struct outcome)) };
	delta_init(&passes->delta, plan);
	add_part(passes);
	passes->current = add_part(passes);
}

void passes_free(struct passes *passes)
{
	for (struct pass_part *part = passes->parts; part < passes->parts + passes->nr_parts; part++) {
		for (int i = 0; i < passes->plan->nr_sets; i++)
			counts_free(&part->of_pass[i]);
		free(part->of_pass);
	}
	free(passes->parts);
	free(passes->outcomes);
	delta_free(&passes->delta);
}

static void add_gain(struct passes *passes, int part, const struct snapshot *gain)
{
	struct counts *sum = &passes->parts[part].of_pass[passes->nr];

	/* Only the last reading counts, so an earlier one's being late does not matter. */
	for (int i = 0; i < sum->nr; i++)
		sum->snapshot.readings[i].flags &= ~READING_LATE;
	counts_add(sum, passes->plan, &passes->plan->targets, gain, NULL);
}

static int find_phase(struct passes *passes, const char *name)
{
	int index;

	for (index = FIRST_PHASE; index < passes->nr_parts; index++)
		if (!strcmp(passes->parts[index].mark.name, name))
			return index;
	if (index - FIRST_PHASE >= MAX_PHASES && strcmp(name, OTHER_PHASE) != 0)
		return find_phase(passes, OTHER_PHASE);
	index = add_part(passes);
	mark_init(&passes->parts[index].mark, name);
	return index;
}

static void add_mark(struct passes *passes, const struct mark *mark)
{
	struct pass_part *part;

	passes->current = find_phase(passes, mark->name);
	part = &passes->parts[passes->current];
	part->mark.overrun |= mark->overrun;
	part->mark.lost |= mark->lost;
	part->mark.cost = (part->mark.cost * part->nr_marks + mark->cost) / (part->nr_marks + 1);
	part->nr_marks++;
}

void passes_add(struct passes *passes, const struct record *record)
{
	const struct snapshot *gain;

	if (record->type == RECORD_MARK) {
		add_mark(passes, &record->mark);
	} else if (record->type == RECORD_RUN_END) {
		passes->outcomes[passes->nr++] = record->outcome;
		passes->current = PART_UNMARKED;
		delta_restart(&passes->delta);
	} else {
		gain = delta_take(&passes->delta, record->targets, &record->snapshot);
		add_gain(passes, PART_WHOLE, gain);
		add_gain(passes, passes->current, gain);
	}
}

static u64 counted_time(const struct counts *pass)
{
	return pass->snapshot.time - pass->snapshot.paused;
}

/* Where the cycles of each pass are that go with an event in a scope. */
static u64 *cycles_for(const struct passes *passes, u64 *cycles, int scope, const struct event *event)
{
	return cycles + ((size_t)scope * (passes->plan->machine.cores.nr + 1) + event->encoding.core) * passes->nr;
}

/* To be freed. */
static u64 *add_up_cycles(const struct passes *passes, const struct counts *of_pass,
			  const struct scopes *scopes)
{
	const struct plan *plan = passes->plan;
	u64 *cycles = xcalloc((size_t)scopes->nr * (plan->machine.cores.nr + 1) * passes->nr, sizeof(u64));

	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i]) {
			const struct event *event = &plan->events[counter->event];
			u64 *own = cycles_for(passes, cycles, scopes->of_target[i], event);

			if (event_id_is(&event->id, "cycles") && !event->encoding.set)
				for (int pass = 0; pass < passes->nr; pass++)
					own[pass] += of_pass[pass].snapshot.readings[counter->reading].count;
		}
	}
	return cycles;
}

static u64 scaled(u64 value, u64 to, u64 from)
{
	return from ? (u64)((u128)value * to / from) : value;
}

/* The mean of a counter's passes, which have counted for a mean @time. */
static struct reading merge_reading(const struct passes *passes, const struct counts *of_pass,
				    const struct counter *counter, const u64 *cycles, u64 time)
{
	const struct event *event = &passes->plan->events[counter->event];
	u128 count = 0, enabled = 0, running = 0;
	struct reading merged = { .enabled = time };
	int nr = 0, nr_counted = 0;
	u64 all_cycles = 0;

	for (int i = 0; i < passes->nr; i++) {
		all_cycles += cycles[i];
		nr_counted += !!counted_time(&of_pass[i]);
	}
	for (int i = 0; i < passes->nr; i++) {
		const struct reading *reading = &of_pass[i].snapshot.readings[counter->reading];
		u64 own_time = counted_time(&of_pass[i]);

		if (!own_time || (event->encoding.set && event->encoding.set != i + 1))
			continue;
		nr++;
		count += event->paced ? scaled(reading->count, all_cycles / MAX(nr_counted, 1), cycles[i]) :
					reading->count;
		enabled += scaled(reading->enabled, time, event->pass ? time : own_time);
		running += scaled(reading->running, time, event->pass ? time : own_time);
		merged.flags |= reading->flags;
	}
	return nr ? (struct reading){ count / nr, enabled / nr, running / nr, 0, merged.flags, 0 } : merged;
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

/* Add the mean of a part's passes to @sum, whose flags become the part's. */
static void add_mean(const struct passes *passes, const struct counts *of_pass, struct snapshot *sum)
{
	const struct plan *plan = passes->plan;
	struct reading *mean = xcalloc(plan->targets.nr_readings, sizeof(*mean));
	u64 time = 0, nr = 0, *cycles;
	struct scopes scopes;

	for (int i = 0; i < passes->nr; i++) {
		time += counted_time(&of_pass[i]);
		nr += !!counted_time(&of_pass[i]);
	}
	time /= MAX(nr, 1);
	scopes_init(&scopes, plan, plan->paced_by);
	cycles = add_up_cycles(passes, of_pass, &scopes);
	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i]) {
			const u64 *own = cycles_for(passes, cycles, scopes.of_target[i], &plan->events[counter->event]);

			mean[counter->reading] = merge_reading(passes, of_pass, counter, own, time);
			sum->readings[counter->reading].flags = 0;
		}
		level_times(plan, &plan->targets.list[i], mean);
	}
	readings_add(sum->readings, mean, plan->targets.nr_readings);
	sum->time += time;
	scopes_free(&scopes);
	free(cycles);
	free(mean);
}

/* Set the mean @outcome and time disabled, and the last @wall. False if no pass has counted. */
static bool merge_outcomes(const struct passes *passes, struct outcome *outcome, u64 *paused, u64 *wall)
{
	struct outcome sum = {};
	int nr = 0;

	for (int i = 0; i < passes->nr; i++) {
		const struct counts *pass = &passes->parts[PART_WHOLE].of_pass[i];

		*outcome = passes->outcomes[i];
		if (!counted_time(pass))
			continue;
		outcome_add(&sum, nr++, outcome);
		*paused += pass->snapshot.paused;
		*wall = pass->snapshot.wall;
	}
	if (!nr)
		return false;
	*paused /= nr;
	outcome_divide(&sum, nr);
	sum.status = outcome->status;
	sum.timed_out = outcome->timed_out;
	*outcome = sum;
	return true;
}

static void note_spread(const struct passes *passes)
{
	u64 least = UINT64_MAX, most = 0;

	for (int i = 0; i < passes->nr; i++) {
		least = MIN(least, counted_time(&passes->parts[PART_WHOLE].of_pass[i]));
		most = MAX(most, counted_time(&passes->parts[PART_WHOLE].of_pass[i]));
	}
	if (passes->nr == passes->plan->nr_sets && most - least > least / 100 * USUAL_SPREAD)
		note("the runs took from %.3f to %.3f s, so counts from different runs may not agree",
		     (double)least / NSEC_PER_SEC, (double)most / NSEC_PER_SEC);
}

int passes_replay(struct passes *passes, struct outcome *outcome, bool advises,
		  int (*take)(void *arg, const struct record *record), void *arg)
{
	struct record record = { .targets = &passes->plan->targets, .snapshot.on_demand = true };
	struct snapshot *sum = &record.snapshot;
	u64 paused = 0, nr_passes = passes->nr;
	int err = 0;

	if (!merge_outcomes(passes, outcome, &paused, &sum->wall))
		return 0;
	if (advises)
		note_spread(passes);
	snapshot_grow(sum, 0, passes->plan->targets.nr_readings);
	for (int i = PART_UNMARKED; !err && i < passes->nr_parts; i++) {
		const struct pass_part *part = &passes->parts[i];
		u64 nr_marks = i >= FIRST_PHASE ? MAX((part->nr_marks + nr_passes / 2) / nr_passes, 1) : 0;

		record.type = RECORD_MARK;
		record.mark = part->mark;
		while (!err && nr_marks--)
			err = take(arg, &record);
		add_mean(passes, part->of_pass, sum);
		if (i + 1 == passes->nr_parts) {
			sum->seq = 1;
			sum->on_demand = false;
			sum->paused = paused;
			sum->time += paused;
		}
		record.type = RECORD_SNAPSHOT;
		err = err ?: take(arg, &record);
	}
	free(sum->readings);
	return err;
}
