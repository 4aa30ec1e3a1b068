// SPDX-License-Identifier: GPL-2.0
/* The arithmetic of counts: differences, multiplexing and sums. */
#include <stdlib.h>
#include <string.h>

#include "model/interval.h"

/* A sum of intervals is sound while at most 1 / this of its time went unmeasured. */
#define STARVED_TOLERANCE	100

void interval_init(struct interval *interval, const struct run *run, const struct scopes *scopes)
{
	*interval = (struct interval){ .nr_values = scopes->nr * run->nr_events };
	interval->values = xcalloc(interval->nr_values, sizeof(*interval->values));
}

void interval_free(struct interval *interval)
{
	free(interval->values);
	interval->values = NULL;
}

void interval_clear(struct interval *interval)
{
	*interval = (struct interval){
		.nr_values = interval->nr_values,
		.values = interval->values,
	};
	memset(interval->values, 0, interval->nr_values * sizeof(*interval->values));
}

/* Weighted by count: as if the parts rose and fell together, which is the most it can be. */
static noinline void add_noisy_count(struct value *sum, u128 count, float noise)
{
	double held = wide_to_double(sum->count), added = wide_to_double(count);

	if (held + added > 0)
		sum->noise = (float)((sum->noise * held + noise * added) / (held + added));
	sum->count += count;
}

static inline void add_count(struct value *sum, u128 count, float noise)
{
	if (sum->noise + noise > 0)
		add_noisy_count(sum, count, noise);
	else
		sum->count += count;
}

static void add_difference(struct value *value, const struct reading *last,
			   const struct reading *now, bool prescaled)
{
	unsigned int flags = VALUE_PRESENT | (now->flags & READING_MARKS);
	u64 enabled = now->enabled - last->enabled;
	u64 running = now->running - last->running;
	u64 count, starved;

	if (prescaled) {
		count = now->scaled - last->scaled;
		starved = now->starved - last->starved;
	} else {
		count = scale_count(now->count - last->count, enabled, running);
		starved = running ? 0 : enabled;
	}
	/* No counter gets halfway round in one interval, so this one went backwards. */
	if (count > INT64_MAX)
		flags |= READING_FAULTY;
	if (now->flags & READING_NOT_SUPPORTED)
		flags |= VALUE_UNSUPPORTED;
	if (starved) {
		value->starved += starved;
		flags |= VALUE_STARVED;
	}
	value->flags |= flags;
	value->enabled += enabled;
	/* A frozen counter has not measured zero. */
	if (count || !(flags & READING_DEAD))
		value->running += running;
	add_count(value, count, now->noise);
}

static noinline void add_row(struct interval *interval, const struct run *run,
			     const struct scopes *scopes, const struct snapshot *last,
			     const struct snapshot *now, size_t row)
{
	size_t scope = now->bucketed ? row : (size_t)scopes->of_place[row];
	struct value *values = &interval->values[scope * run->nr_events];
	const struct reading *before = &last->readings[row * run->nr_events];
	const struct reading *after = &now->readings[row * run->nr_events];
	const unsigned int *scope_cpus = now->bucketed ? scopes->list[row].cpus : NULL;
	bool prescaled = now->bucketed || run->prescaled;
	const struct event *event = run->events;

	for (int i = 0, nr = run->nr_events; i < nr; i++, event++) {
		if (event->twin >= 0)
			values[i] = values[event->twin];
		else if (!(scope_cpus ? scope_cpus[i] : event->cpus[row]))
			continue;
		else if (event->unsupported)
			values[event->head].flags |= VALUE_PRESENT | VALUE_UNSUPPORTED;
		else if (!(after[i].flags & READING_ABSENT))
			add_difference(&values[event->head], &before[i], &after[i], prescaled);
	}
}

void interval_between(struct interval *interval, const struct run *run,
		      const struct scopes *scopes, struct snapshot *last,
		      const struct snapshot *now)
{
	size_t nr_rows = now->bucketed ? scopes->nr : run->nr_places;

	interval_clear(interval);
	interval->time = now->time;
	interval->duration = now->time > last->time ? now->time - last->time : 0;
	interval->wall = now->wall;
	interval->gap = now->seq - last->seq > 1;
	for (size_t row = 0; row < nr_rows; row++)
		add_row(interval, run, scopes, last, now, row);

	last->seq = now->seq;
	last->time = now->time;
	memcpy(last->readings, now->readings, nr_rows * run->nr_events * sizeof(*now->readings));
}

/* The marks that a sum can outgrow. */
#define PASSING_MARKS	(READING_LATE | VALUE_STARVED | VALUE_MISTIMED)

/* A late reading only moves counts to the next interval, which the sum may or may not hold. */
static noinline void review_marks(struct value *sum)
{
	bool starved = sum->starved * STARVED_TOLERANCE > sum->enabled;

	sum->flags &= ~PASSING_MARKS;
	if (starved)
		sum->flags |= VALUE_STARVED;
	if (skew_matters(sum, sum->skew))
		sum->flags |= VALUE_MISTIMED;
}

void value_add(struct value *sum, const struct value *value)
{
	bool first = !sum->flags;

	add_count(sum, value->count, value->noise);
	sum->enabled += value->enabled;
	sum->running += value->running;
	sum->starved += value->starved;
	sum->skew += value->skew;
	sum->flags |= value->flags;
	if (sum->flags & PASSING_MARKS && !first)
		review_marks(sum);
}

void interval_add(struct interval *sum, const struct interval *next)
{
	sum->time = next->time;
	sum->duration += next->duration;
	sum->wall = next->wall;
	for (int i = 0; i < sum->nr_values; i++)
		value_add(&sum->values[i], &next->values[i]);
}
