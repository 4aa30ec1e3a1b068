// SPDX-License-Identifier: GPL-2.0
/* Building a run's description within the stated limits. */
#include <stdlib.h>
#include <string.h>

#include "model/run.h"

void run_init(struct run *run)
{
	*run = (struct run){ .nr_runs = 1, .smt = -1 };
}

void run_free(struct run *run)
{
	for (int i = 0; i < run->nr_events; i++) {
		free(run->events[i].name);
		free(run->events[i].meaning);
		free(run->events[i].unit);
		free(run->events[i].cpus);
	}
	free(run->events);
	free(run->places);
	free(run->spare_cpus);
	free(run->cpu_list);
	free(run->command);
	run_init(run);
}

static int check_limits(int nr_places, int nr_events)
{
	if (nr_places > MAX_CPUS)
		return fail("too many CPUs: the limit is %d", MAX_CPUS);
	if (nr_events > MAX_EVENTS)
		return fail("too many events: the limit is %d", MAX_EVENTS);
	if (nr_places * nr_events > MAX_COUNTERS)
		return fail("%d events on %d CPUs are too many: the limit is %d counters",
			    nr_events, nr_places, MAX_COUNTERS);
	return 0;
}

int run_add_place(struct run *run)
{
	int index = run->nr_places;

	if (check_limits(index + 1, run->nr_events))
		return -1;
	run->places = xreallocarray(run->places, index + 1, sizeof(*run->places));
	run->places[index] = (struct place){ -1, -1, -1, -1, -1 };
	for (int i = 0; i < run->nr_events; i++) {
		struct event *event = &run->events[i];

		event->cpus = xreallocarray(event->cpus, index + 1, sizeof(*event->cpus));
		event->cpus[index] = 0;
	}
	return run->nr_places++;
}

int run_add_event(struct run *run, const char *name)
{
	int index = run->nr_events;

	if (strlen(name) > MAX_NAME)
		return fail("event name '%.40s...' is too long: the limit is %d bytes",
			    name, MAX_NAME);
	if (check_limits(run->nr_places, index + 1))
		return -1;
	run->events = xreallocarray(run->events, index + 1, sizeof(*run->events));
	run->events[index] = (struct event){
		.name = xstrdup(name),
		.meaning = xstrdup(name),
		.unit = xstrdup(""),
		.scale = 1,
		.cpus = xcalloc(run->nr_places, sizeof(*run->events->cpus)),
		.head = index,
		.twin = -1,
		.counter.leader = -1,
	};
	return run->nr_events++;
}

void event_set_unit(struct event *event, const char *unit, double scale)
{
	free(event->unit);
	event->unit = xstrdup(unit);
	event->scale = scale;
}
