// SPDX-License-Identifier: GPL-2.0
/* The differences of readings, corrected for multiplexing and added up per scope. */
#include <stdlib.h>

#include "core/meter.h"

/* An event that waits for longer than this has not missed its turn, but lost its counter. */
#define LONGEST_ROUND	(250 * NSEC_PER_MSEC)

struct route {
	int reading;
	int value;
};

static void add_route(struct meter *meter, int scope, const struct counter *counter)
{
	const struct event *event = &meter->plan->events[counter->event];
	int value = scope * meter->plan->nr_events + event->head;

	if (!counter->cpus || event->twin >= 0)
		return;
	if (event->unsupported) {
		meter->blank[value].flags |= VALUE_PRESENT | VALUE_UNSUPPORTED;
		return;
	}
	if (meter->plan->follows && !counter->parts)
		meter->blank[value].flags |= VALUE_FOLLOWS;
	if (event->gauge) {
		meter->blank[value].flags |= VALUE_GAUGE;
		meter->has_gauges = true;
	}
	meter->routes[meter->nr_routes++] = (struct route){ counter->reading, value };
}

void meter_update(struct meter *meter)
{
	const struct plan *plan = meter->plan;

	snapshot_grow(&meter->last, meter->nr_readings, plan->targets.nr_readings);
	meter->nr_readings = plan->targets.nr_readings;
	meter->routes = xreallocarray(meter->routes, plan->targets.nr_readings, sizeof(*meter->routes));
	meter->nr_routes = 0;
	free(meter->waited);
	meter->waited = xcalloc(plan->targets.nr_readings, sizeof(*meter->waited));
	free(meter->blank);
	meter->blank = xcalloc((size_t)meter->scopes->nr * plan->nr_events, sizeof(*meter->blank));
	for (int i = 0; i < plan->targets.nr; i++) {
		const struct target *target = &plan->targets.list[i];

		for_each_counter(counter, target) {
			/* A new target may have taken over the readings of one that has gone. */
			if (target->since > meter->generation)
				meter->last.readings[counter->reading] = (struct reading){};
			if (target_in_scopes(target) && scope_of(meter->scopes, i, counter) >= 0)
				add_route(meter, scope_of(meter->scopes, i, counter), counter);
		}
	}
	meter->generation = plan->targets.generation;
}

void meter_init(struct meter *meter, const struct plan *plan, const struct scopes *scopes)
{
	*meter = (struct meter){ .plan = plan, .scopes = scopes, .last.time = plan->start };
	for (int i = 0; i < plan->nr_events; i++)
		meter->has_twins |= plan->events[i].twin >= 0;
	meter_update(meter);
}

void meter_free(struct meter *meter)
{
	free(meter->last.readings);
	free(meter->waited);
	free(meter->routes);
	free(meter->blank);
}

void meter_restart(struct meter *meter)
{
	snapshot_clear(&meter->last, meter->nr_readings);
	memset(meter->waited, 0, meter->nr_readings * sizeof(*meter->waited));
}

static inline void add_difference(struct value *value, const struct reading *last,
				  const struct reading *now, bool prescaled, bool unscaled)
{
	unsigned int flags = VALUE_PRESENT | (now->flags & READING_MARKS);
	u64 enabled = now->enabled - last->enabled;
	u64 running = now->running - last->running;
	u64 count = now->count - last->count, starved = now->starved - last->starved;

	if (!prescaled) {
		count = unscaled ? count : scale_count(count, enabled, running);
		starved += running ? 0 : enabled;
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
	value_add_count(value, count, now->noise);
}

/*
 * A recording is read often, so an event may miss its turn in an interval that nobody has asked for.
 * A total takes that time at the counter's own rate, as it does if the run is read only once.
 */
static void fill_in(struct value *value, const struct reading *last, const struct reading *now,
		    u64 *waited)
{
	bool ran = now->running != last->running;
	u64 missed = !ran ? now->enabled - last->enabled : last->running ? 0 : last->enabled;

	*waited = ran ? 0 : *waited + missed;
	if (!missed || !now->running || missed > LONGEST_ROUND || *waited > LONGEST_ROUND ||
	    now->flags & (READING_ABSENT | READING_MARKS))
		return;
	value->count += (u128)now->count * missed / now->running;
	value->starved -= missed;
	if (!value->starved)
		value->flags &= ~VALUE_STARVED;
}

static noinline void copy_twins(const struct plan *plan, struct interval *interval)
{
	for (int i = 0; i < plan->nr_events; i++) {
		int twin = plan->events[i].twin;

		for (int at = 0; twin >= 0 && at < interval->nr_values; at += plan->nr_events)
			interval->values[at + i] = interval->values[at + twin];
	}
}

/* A gauge's value is its whole reading, which is its difference from zero. */
static noinline void forget_gauges(struct meter *meter)
{
	for (int i = 0; i < meter->nr_routes; i++)
		if (meter->blank[meter->routes[i].value].flags & VALUE_GAUGE)
			meter->last.readings[meter->routes[i].reading].count = 0;
}

void meter_read(struct meter *meter, const struct snapshot *now, struct interval *interval)
{
	const struct route *route = meter->routes, *end = route + meter->nr_routes;
	struct snapshot *last = &meter->last;
	u64 from = last->time - last->paused, to = now->time - now->paused;
	bool prescaled = meter->plan->prescaled, unscaled = meter->plan->unscaled;

	interval->time = now->time;
	interval->duration = to > from ? to - from : 0;
	interval->paused = now->paused - last->paused;
	interval->wall = now->wall;
	interval->gap = now->seq - last->seq > 1;
	memcpy(interval->values, meter->blank, interval->nr_values * sizeof(*meter->blank));
	for (; route < end; route++)
		if (!(now->readings[route->reading].flags & READING_ABSENT))
			add_difference(&interval->values[route->value],
				       &last->readings[route->reading],
				       &now->readings[route->reading], prescaled, unscaled);
	for (route = meter->routes; meter->for_total && !prescaled && !unscaled && route < end; route++)
		fill_in(&interval->values[route->value], &last->readings[route->reading],
			&now->readings[route->reading], &meter->waited[route->reading]);
	if (meter->has_twins)
		copy_twins(meter->plan, interval);

	last->seq = now->seq;
	last->time = now->time;
	last->paused = now->paused;
	memcpy(last->readings, now->readings, meter->nr_readings * sizeof(*now->readings));
	if (meter->has_gauges)
		forget_gauges(meter);
}
