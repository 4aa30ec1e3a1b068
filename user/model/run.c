// SPDX-License-Identifier: GPL-2.0
/* Building a run's description within the stated limits. */
#include <stdlib.h>

#include "model/run.h"

void run_init(struct run *run)
{
	*run = (struct run){ .nr_runs = 1, .smt = -1 };
}

void run_free(struct run *run)
{
	for (int i = 0; i < run->nr_events; i++) {
		free(run->events[i].name);
		free(run->events[i].spelling);
		free(run->events[i].unit);
	}
	for (int i = 0; i < run->nr_targets; i++) {
		free(run->targets[i].counters);
		free(run->targets[i].owner.name);
	}
	free(run->events);
	free(run->targets);
	free(run->free_readings);
	free(run->spare_cpus);
	free(run->cores.list);
	constants_free(&run->constants);
	free(run->cpu_list);
	free(run->command);
	free(run->experiment);
	free(run->pids);
	free(run->tids);
	metric_list_free(&run->metrics);
	names_free(&run->selected);
	metric_list_free(&run->adopted);
	names_free(&run->asked);
	names_free(&run->optional);
	names_free(&run->cgroups);
	run_init(run);
}

static int check_followed(int nr_targets, int nr_events)
{
	if (nr_targets <= MAX_TARGETS && nr_targets * nr_events <= MAX_COUNTERS)
		return 0;
	return fail("too many threads, or cgroups times CPUs: the limits are %d of them and %d counters; --by has none",
		    MAX_TARGETS, MAX_COUNTERS);
}

static int check_limits(const struct run *run, int nr_targets, int nr_events)
{
	if (run->follows && nr_events <= MAX_EVENTS)
		return check_followed(nr_targets, nr_events);
	if (nr_targets > MAX_CPUS)
		return fail("too many CPUs: the limit is %d", MAX_CPUS);
	if (nr_events > MAX_EVENTS)
		return fail("too many events: the limit is %d", MAX_EVENTS);
	if (nr_targets * nr_events > MAX_COUNTERS)
		return fail("%d events on %d CPUs are too many: the limit is %d counters",
			    nr_events, nr_targets, MAX_COUNTERS);
	return 0;
}

int run_add_target(struct run *run, struct target_id id)
{
	if (check_limits(run, run->nr_targets + 1, run->nr_events))
		return -1;
	run->targets = xreallocarray(run->targets, run->nr_targets + 1, sizeof(*run->targets));
	run->targets[run->nr_targets] = (struct target){
		.kind = id.thread < 0 ? TARGET_CPUS : TARGET_TASK,
		.id = id,
	};
	return run->nr_targets++;
}

int run_add_event(struct run *run, const char *name)
{
	int index = run->nr_events;

	if (strlen(name) > MAX_NAME)
		return fail("event name '%.40s...' is too long: the limit is %d bytes",
			    name, MAX_NAME);
	if (check_limits(run, run->nr_targets, index + 1))
		return -1;
	run->events = xreallocarray(run->events, index + 1, sizeof(*run->events));
	run->events[index] = (struct event){
		.name = xstrdup(name),
		.unit = xstrdup(""),
		.scale = 1,
		.head = index,
		.twin = -1,
		.encoding.leader = -1,
	};
	event_set_spelling(&run->events[index], name, &run->cores);
	return run->nr_events++;
}

int run_find_spelling(const struct run *run, const char *spelling)
{
	for (int i = 0; i < run->nr_events; i++)
		if (!strcmp(run->events[i].spelling, spelling))
			return i;
	return -1;
}

bool run_takes_traffic_from(const struct run *run, int index)
{
	const struct memory_role *role = &run->events[run->events[index].head].id.memory;

	for (int i = 0; role->driver && i < run->nr_events; i++) {
		const struct memory_role *other = &run->events[i].id.memory;

		if (other->driver && other->flow == role->flow && other->rank < role->rank &&
		    other->driver->additional == role->driver->additional &&
		    run->events[i].head == i && !run->events[run_counted_as(run, i)].unsupported)
			return false;
	}
	return role->driver;
}

bool run_has_cpu(const struct run *run, int cpu)
{
	for (int i = 0; i < run->nr_targets; i++)
		if (run->targets[i].id.cpu == cpu)
			return true;
	return false;
}

struct counter *run_add_counter(struct run *run, int target, int event)
{
	struct target *owner = &run->targets[target];
	struct counter *counter = target_counter(owner, event);

	if (counter)
		return counter;
	owner->counters = xreallocarray(owner->counters, owner->nr_counters + 1, sizeof(*counter));
	counter = &owner->counters[owner->nr_counters++];
	for (; counter > owner->counters && counter[-1].event > event; counter--)
		*counter = counter[-1];
	*counter = (struct counter){ .event = event, .cpus = 1, .parts = 1 };
	counter->reading = run->nr_free_readings ? run->free_readings[--run->nr_free_readings] :
						   run->nr_readings++;
	return counter;
}

static void free_reading(struct run *run, int reading)
{
	run->free_readings = xreallocarray(run->free_readings, run->nr_readings, sizeof(reading));
	run->free_readings[run->nr_free_readings++] = reading;
}

void run_drop_counters(struct run *run, int event)
{
	for (int i = 0; i < run->nr_targets; i++) {
		struct target *target = &run->targets[i];
		struct counter *counter = target_counter(target, event);

		if (!counter)
			continue;
		free_reading(run, counter->reading);
		target->nr_counters--;
		memmove(counter, counter + 1,
			(target->counters + target->nr_counters - counter) * sizeof(*counter));
	}
}

static bool is_counted(const struct run *run, int event)
{
	for (int i = 0; i < run->nr_targets; i++)
		if (target_counter(&run->targets[i], event))
			return true;
	return false;
}

static void add_pmu_to_name(struct event *event)
{
	char *name = event->name;

	event->name = xasprintf("%.*s [%s]", (int)(MAX_NAME - sizeof(event->id.pmu.name) - 2), name,
				event->id.pmu.name);
	free(name);
}

/* The two schedulers of one controller stay added up. */
void run_unmerge(struct run *run)
{
	for (int head = 0; head < run->nr_events; head++) {
		struct event *last = &run->events[head];

		for (int i = head + 1; i < run->nr_events; i++) {
			struct event *event = &run->events[i];

			if (event->head != head || !is_counted(run, i))
				continue;
			if (strcmp(event->id.pmu.name, last->id.pmu.name) != 0) {
				if (last == &run->events[head])
					add_pmu_to_name(last);
				add_pmu_to_name(event);
				last = event;
			}
			event->head = (int)(last - run->events);
		}
	}
}

void run_keep_cgroup(struct run *run, int index)
{
	struct names kept = {};

	for (int i = 0; i < run->nr_targets; i++) {
		run->targets[i].detail |= run->targets[i].id.cgroup != index;
		run->targets[i].id.cgroup = 0;
	}
	names_add(&kept, run->cgroups.list[index]);
	names_free(&run->cgroups);
	run->cgroups = kept;
}

void run_target_goes(struct run *run, int index)
{
	struct target *target = &run->targets[index];

	for_each_counter(counter, target)
		free_reading(run, counter->reading);
	free(target->counters);
	free(target->owner.name);
	*target = (struct target){ .id = NO_TARGET_ID, .gone = true };
	run->generation++;
}

struct target *run_target_comes(struct run *run, int index)
{
	if (index >= run->nr_targets)
		run->targets = xreallocarray(run->targets, index + 1, sizeof(*run->targets));
	while (run->nr_targets <= index)
		run->targets[run->nr_targets++] = (struct target){ .id = NO_TARGET_ID,
								   .gone = true };
	run_target_goes(run, index);
	run->targets[index].gone = false;
	run->targets[index].since = run->generation;
	return &run->targets[index];
}
