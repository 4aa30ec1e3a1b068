// SPDX-License-Identifier: GPL-2.0
/*
 * Checks that hold for every source, and so for a replay too.
 *
 * A counter is enabled for as long as its interval lasts. If the two times differ,
 * it stopped, or it was read at another moment than the clock. A task's or a cgroup's
 * is enabled only while that runs, so there the counters are held against each other.
 *
 * Memory cannot be faster than its driver's ceiling. A count above that is a
 * register that was reset, or that reads all ones.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "pipeline/audit.h"

struct traffic_limit {
	int value;
	double counts_per_ns;
	bool stuck;		/* it jumped, and has not moved since */
};

static void add_limits(struct audit *audit, const struct run *run, int nr_scopes, int index)
{
	const struct event *event = &run->events[index];

	for (int scope = 0; event->id.memory.driver && scope < nr_scopes; scope++) {
		int value = scope * run->nr_events + index;

		if (!audit->counters[value])
			continue;
		audit->limits = xreallocarray(audit->limits, audit->nr_limits + 1,
					      sizeof(*audit->limits));
		audit->limits[audit->nr_limits++] = (struct traffic_limit){
			.value = value,
			.counts_per_ns = traffic_ceiling(&run->cpu, &event->id) / NSEC_PER_SEC /
					 event_mib_per_count(event),
		};
	}
}

/* The first event that the scope counts in the same places as event @index. */
static int first_alike(const struct run *run, const struct scope *scope, int index)
{
	const char *pmu = pmu_label(&run->events[index].id.pmu);

	for (int i = 0; i < index; i++)
		if (scope->cpus[i] == scope->cpus[index] && !scope->parts[i] &&
		    run->events[i].head == i && !run->events[i].unsupported &&
		    !strcmp(pmu_label(&run->events[i].id.pmu), pmu))
			return i;
	return index;
}

void audit_update(struct audit *audit, const struct run *run, const struct scopes *scopes)
{
	for (int scope = 0; scope < scopes->nr; scope++) {
		int first = scope * run->nr_events;

		for (int i = 0; i < run->nr_events; i++) {
			audit->counters[first + i] = scopes->list[scope].parts[i];
			if (audit->references)
				audit->references[first + i] =
					first + first_alike(run, &scopes->list[scope], i);
		}
	}
}

void audit_init(struct audit *audit, const struct run *run, const struct scopes *scopes)
{
	*audit = (struct audit){
		.timed = run->timed,
		.may_become_timed = !run->per_task && !run->follows,
		.counters = xcalloc((size_t)scopes->nr * run->nr_events, sizeof(*audit->counters)),
	};
	if (run->follows)
		audit->references = xcalloc((size_t)scopes->nr * run->nr_events, sizeof(int));
	audit_update(audit, run, scopes);
	for (int i = 0; i < run->nr_events; i++)
		add_limits(audit, run, scopes->nr, i);
}

void audit_free(struct audit *audit)
{
	free(audit->counters);
	free(audit->references);
	free(audit->limits);
}

static void check_times(const struct audit *audit, struct interval *interval)
{
	double duration = (double)interval->duration;

	for (int i = 0; i < interval->nr_values; i++) {
		struct value *value = &interval->values[i];

		value->skew = wide_to_double(value->enabled) - duration * audit->counters[i];
		if (skew_matters(value, value->skew))
			value->flags |= VALUE_MISTIMED;
	}
}

static noinline void check_followed(const struct audit *audit, struct interval *interval)
{
	for (int i = 0; i < interval->nr_values; i++) {
		struct value *value = &interval->values[i];
		const struct value *reference = &interval->values[audit->references[i]];

		if (!(value->flags & VALUE_FOLLOWS))
			continue;
		value->skew = wide_to_double(value->enabled) - wide_to_double(reference->enabled);
		if (skew_matters(value, value->skew))
			value->flags |= VALUE_MISTIMED;
		/* A thread that ran for a moment may never have had its turn on a counter. */
		if (!starving_matters(value))
			value->flags &= ~VALUE_STARVED;
	}
}

static void check_traffic(struct audit *audit, struct interval *interval)
{
	double window = (double)MAX(interval->duration, SHORTEST_WINDOW);

	for (struct traffic_limit *limit = audit->limits; limit < audit->limits + audit->nr_limits;
	     limit++) {
		struct value *value = &interval->values[limit->value];

		if (value->count)
			limit->stuck = wide_to_double(value->count) > limit->counts_per_ns * window;
		if (limit->stuck)
			value->flags |= READING_FAULTY;
	}
}

static bool any_late(const struct interval *interval)
{
	for (int i = 0; i < interval->nr_values; i++)
		if (interval->values[i].flags & READING_LATE)
			return true;
	return false;
}

void audit_interval(struct audit *audit, struct interval *interval)
{
	/* The first release recorded lost counts as late ones, and only the times tell which. */
	if (!audit->timed && audit->may_become_timed)
		audit->timed = any_late(interval);
	if (audit->timed)
		check_times(audit, interval);
	else if (audit->references)
		check_followed(audit, interval);
	if (interval->duration && audit->nr_limits)
		check_traffic(audit, interval);
}
