// SPDX-License-Identifier: GPL-2.0
/* Building a run's description within the stated limits. */
#include <stdlib.h>

#include "core/plan.h"

void plan_init(struct plan *plan)
{
	*plan = (struct plan){ .nr_runs = 1, .machine.smt = -1 };
}

void plan_free(struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		free(plan->events[i].name);
		free(plan->events[i].spelling);
		free(plan->events[i].unit);
		free(plan->events[i].locates);
	}
	free(plan->events);
	if (plan->sampling.plan)
		plan_free(plan->sampling.plan);
	free(plan->sampling.plan);
	targets_free(&plan->targets);
	machine_free(&plan->machine);
	free(plan->cpu_list);
	free(plan->command);
	free(plan->experiment);
	free(plan->label);
	free(plan->pids);
	free(plan->tids);
	metric_list_free(&plan->formulas.recorded);
	names_free(&plan->formulas.selected);
	metric_list_free(&plan->formulas.adopted);
	names_free(&plan->formulas.asked);
	names_free(&plan->formulas.optional);
	names_free(&plan->cgroups);
	plan_init(plan);
}

static int check_followed(int nr_targets, int nr_events)
{
	if (nr_targets <= MAX_TARGETS && nr_targets * nr_events <= MAX_COUNTERS)
		return 0;
	return fail("too many threads, or cgroups times CPUs: the limits are %d of them and %d counters; --by has none",
		    MAX_TARGETS, MAX_COUNTERS);
}

static int check_limits(const struct plan *plan, int nr_targets, int nr_events)
{
	if (plan->follows && nr_events <= MAX_EVENTS)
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

int plan_add_target(struct plan *plan, struct target_id id)
{
	if (check_limits(plan, plan->targets.nr + 1, plan->nr_events))
		return -1;
	plan->targets.list = xreallocarray(plan->targets.list, plan->targets.nr + 1, sizeof(*plan->targets.list));
	plan->targets.list[plan->targets.nr] = (struct target){
		.kind = id.thread < 0 ? TARGET_CPUS : TARGET_TASK,
		.id = id,
	};
	return plan->targets.nr++;
}

int plan_add_event(struct plan *plan, const char *name)
{
	int index = plan->nr_events;

	if (strlen(name) > MAX_NAME)
		return fail("event name '%.40s...' is too long: the limit is %d bytes",
			    name, MAX_NAME);
	if (check_limits(plan, plan->targets.nr, index + 1))
		return -1;
	plan->events = xreallocarray(plan->events, index + 1, sizeof(*plan->events));
	plan->events[index] = (struct event){
		.name = xstrdup(name),
		.unit = xstrdup(""),
		.scale = 1,
		.head = index,
		.twin = -1,
		.encoding.leader = -1,
	};
	event_set_spelling(&plan->events[index], name, &plan->machine.cores);
	return plan->nr_events++;
}

int plan_find_spelling(const struct plan *plan, const char *spelling)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (!strcmp(plan->events[i].spelling, spelling))
			return i;
	return -1;
}

int plan_find_counted(const struct plan *plan, const char *spelling)
{
	int event = plan_find_spelling(plan, spelling);

	return event < 0 || plan->events[event].unsupported ? -1 : event;
}

bool plan_takes_traffic_from(const struct plan *plan, int index)
{
	const struct memory_role *role = &plan->events[plan->events[index].head].id.memory;

	for (int i = 0; role->driver && i < plan->nr_events; i++) {
		const struct memory_role *other = &plan->events[i].id.memory;

		if (other->driver && other->flow == role->flow && other->rank < role->rank &&
		    other->driver->additional == role->driver->additional &&
		    plan->events[i].head == i && !plan->events[plan_counted_as(plan, i)].unsupported)
			return false;
	}
	return role->driver;
}

bool plan_has_supported(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (!plan->events[i].unsupported)
			return true;
	return false;
}

bool plan_has_cpu(const struct plan *plan, int cpu)
{
	for (int i = 0; i < plan->targets.nr; i++)
		if (plan->targets.list[i].id.cpu == cpu)
			return true;
	return false;
}

static bool is_counted(const struct plan *plan, int event)
{
	for (int i = 0; i < plan->targets.nr; i++)
		if (target_counter(&plan->targets.list[i], event))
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
void plan_unmerge(struct plan *plan)
{
	for (int head = 0; head < plan->nr_events; head++) {
		struct event *last = &plan->events[head];

		for (int i = head + 1; i < plan->nr_events; i++) {
			struct event *event = &plan->events[i];

			if (event->head != head || !is_counted(plan, i))
				continue;
			if (strcmp(event->id.pmu.name, last->id.pmu.name) != 0) {
				if (last == &plan->events[head])
					add_pmu_to_name(last);
				add_pmu_to_name(event);
				last = event;
			}
			event->head = (int)(last - plan->events);
		}
	}
}

void plan_keep_cgroup(struct plan *plan, int index)
{
	struct names kept = {};

	for (int i = 0; i < plan->targets.nr; i++) {
		plan->targets.list[i].of_task |= plan->targets.list[i].id.cgroup != index;
		plan->targets.list[i].id.cgroup = 0;
	}
	names_add(&kept, plan->cgroups.list[index]);
	names_free(&plan->cgroups);
	plan->cgroups = kept;
}
