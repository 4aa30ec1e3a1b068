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
#include "aggr/audit.h"

/*
 * A task's CPU time includes its start and its exit, which perf does not see, and the kernel splits
 * it between the modes by its ticks.
 */
#define CPU_TIME_SLACK		(20.0 * NSEC_PER_MSEC)
#define MOST_USER_TIME		1.1	/* over the time that was counted */
#define MOST_CPU_TIME		2.5

struct traffic_limit {
	int value;
	double counts_per_ns;
	bool stuck;		/* it jumped, and has not moved since */
};

static void add_limits(struct audit *audit, const struct plan *plan, int nr_scopes, int index)
{
	const struct event *event = &plan->events[index];

	for (int scope = 0; event->id.memory.driver && scope < nr_scopes; scope++) {
		int value = scope * plan->nr_events + index;

		if (!audit->counters[value])
			continue;
		audit->limits = xreallocarray(audit->limits, audit->nr_limits + 1,
					      sizeof(*audit->limits));
		audit->limits[audit->nr_limits++] = (struct traffic_limit){
			.value = value,
			.counts_per_ns = traffic_ceiling(&plan->machine.cpu, &event->id) / NSEC_PER_SEC /
					 event_mib_per_count(event),
		};
	}
}

/* The first event that the scope counts in the same places as event @index. */
static int first_alike(const struct plan *plan, const struct scope *scope, int index)
{
	const char *pmu = pmu_label(&plan->events[index].id.pmu);

	for (int i = 0; i < index; i++)
		if (scope->cpus[i] == scope->cpus[index] && !scope->parts[i] && !plan->events[i].pass &&
		    plan->events[i].head == i && !plan->events[i].unsupported &&
		    !strcmp(pmu_label(&plan->events[i].id.pmu), pmu))
			return i;
	return index;
}

void audit_update(struct audit *audit, const struct plan *plan, const struct scopes *scopes)
{
	for (int scope = 0; scope < scopes->nr; scope++) {
		int first = scope * plan->nr_events;

		for (int i = 0; i < plan->nr_events; i++) {
			audit->counters[first + i] = scopes->list[scope].parts[i];
			if (audit->references)
				audit->references[first + i] =
					first + first_alike(plan, &scopes->list[scope], i);
		}
	}
}

void audit_init(struct audit *audit, const struct plan *plan, const struct scopes *scopes)
{
	*audit = (struct audit){
		.plan = plan,
		.finer_than_paced = aggr_keys[scopes->aggr].grain > aggr_keys[plan->paced_by].grain && scopes->nr > 1,
		.timed = plan->timed,
		.may_become_timed = !plan->per_task && !plan->follows,
		.counters = xcalloc((size_t)scopes->nr * plan->nr_events, sizeof(*audit->counters)),
	};
	if (plan->follows)
		audit->references = xcalloc((size_t)scopes->nr * plan->nr_events, sizeof(int));
	audit_update(audit, plan, scopes);
	for (int i = 0; i < plan->nr_events; i++)
		add_limits(audit, plan, scopes->nr, i);
}

void audit_free(struct audit *audit)
{
	free(audit->counters);
	free(audit->references);
	free(audit->limits);
}

static void check_times(const struct audit *audit, struct interval *interval)
{
	struct value *value = interval->values, *end = value + interval->nr_values;
	double duration = (double)interval->duration;

	for (const double *counters = audit->counters; value < end; value++) {
		value->skew = wide_to_double(value->enabled) - duration * *counters++;
		if (skew_matters(value, value->skew))
			value->flags |= VALUE_MISTIMED;
	}
}

static noinline void check_followed(const struct audit *audit, struct interval *interval)
{
	for (int i = 0; i < interval->nr_values; i++) {
		struct value *value = &interval->values[i];
		const struct value *reference = &interval->values[audit->references[i]];

		if (audit->plan->events[i % audit->plan->nr_events].pass)
			continue;
		/* The rest are devices, and what the reader measures itself, some of it only at the end. */
		if (value->flags & VALUE_FOLLOWS)
			value->skew = wide_to_double(value->enabled) - wide_to_double(reference->enabled);
		else if (audit->plan->per_task && audit->counters[i])
			value->skew = wide_to_double(value->enabled) -
				      (double)interval->duration * audit->counters[i];
		else
			continue;
		if (skew_matters(value, value->skew))
			value->flags |= VALUE_MISTIMED;
		/* A thread that ran for a moment may never have been scheduled on a counter. */
		if (!starving_matters(value))
			value->flags &= ~VALUE_STARVED;
	}
}

/* The time of the mean pass, on the kind of core of @event. Some event may have been in them all. */
static double mean_time(const struct plan *plan, const struct value *values, const struct event *event)
{
	double sum = 0;
	int nr = 0, last = 0;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *other = &plan->events[i];

		if (!(values[i].flags & VALUE_FOLLOWS) || !value_counted(&values[i]) ||
		    strcmp(pmu_label(&other->id.pmu), pmu_label(&event->id.pmu)) != 0)
			continue;
		if (!other->pass)
			return wide_to_double(values[i].enabled);
		if (other->pass > last) {
			sum += wide_to_double(values[i].enabled);
			last = other->pass;
			nr++;
		}
	}
	return sum / MAX(nr, 1);
}

/* Passes differ in length, which is no fault. A rate is then one over its own. */
static noinline void time_passes(const struct audit *audit, struct interval *interval)
{
	const struct plan *plan = audit->plan;

	for (int i = 0; i < interval->nr_values; i++) {
		const struct event *event = &plan->events[i % plan->nr_events];
		struct value *value = &interval->values[i];

		if (event->paced && audit->finer_than_paced && value_counted(value))
			value->flags |= READING_DOUBTFUL;
		if (!event->pass || !value_counted(value))
			continue;
		if (value->flags & VALUE_FOLLOWS)
			value->skew = wide_to_double(value->enabled) -
				      mean_time(plan, value - i % plan->nr_events, event);
		value->flags = (value->flags & ~VALUE_MISTIMED) | VALUE_OWN_TIME;
	}
}

/* How long the threads of a workload were counted for; infinite if its events do not tell. */
static double counted_time(const struct plan *plan, const struct value *values)
{
	double longest = 0, of_cores = 0;

	for (int i = 0; i < plan->nr_events; i++)
		if (values[i].flags & VALUE_FOLLOWS && !plan->events[i].id.pmu.hybrid)
			longest = fmax(longest, wide_to_double(values[i].enabled));
	for (const struct pmu *core = plan->machine.cores.list; !longest && core &&
	     core < plan->machine.cores.list + plan->machine.cores.nr; core++) {
		double of_core = -1;

		for (int i = 0; i < plan->nr_events; i++)
			if (values[i].flags & VALUE_FOLLOWS && !strcmp(plan->events[i].id.pmu.name, core->name))
				of_core = fmax(of_core, wide_to_double(values[i].enabled));
		of_cores += of_core < 0 ? INFINITY : of_core;
	}
	return longest ?: of_cores ?: INFINITY;
}

bool audit_cpu_time(const struct audit *audit, struct interval *total, const struct outcome *outcome)
{
	const struct plan *plan = audit->plan;
	double counted;

	if (!plan->per_task || !plan->follows || plan->no_inherit || !outcome->has_usage)
		return false;
	counted = counted_time(plan, total->values) + CPU_TIME_SLACK;
	if ((double)outcome->user <= MOST_USER_TIME * counted &&
	    (double)(outcome->user + outcome->system) <= MOST_CPU_TIME * counted)
		return false;
	for (int i = 0; i < total->nr_values; i++)
		if (total->values[i].flags & VALUE_FOLLOWS)
			total->values[i].flags |= READING_FAULTY;
	return true;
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
	/* Some recordings have lost counts as late ones, and only the times tell which. */
	if (!audit->timed && audit->may_become_timed)
		audit->timed = any_late(interval);
	if (audit->timed)
		check_times(audit, interval);
	else if (audit->references)
		check_followed(audit, interval);
	if (audit->plan->in_passes)
		time_passes(audit, interval);
	if (interval->duration && audit->nr_limits)
		check_traffic(audit, interval);
}
