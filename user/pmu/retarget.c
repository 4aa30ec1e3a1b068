// SPDX-License-Identifier: GPL-2.0
/* Moving a planned run's counters from its CPUs to tasks, or to cgroups on those CPUs. */
#include <limits.h>
#include <stdlib.h>

#include "pmu/cgroups.h"
#include "pmu/retarget.h"
#include "pmu/tasks.h"

/* An event that each of the named cgroups counts. */
#define EVERY_CGROUP	(-1)

/* The targets that a run was planned for. */
struct planned {
	struct target *cpus;
	int nr;
	bool keeps_devices;	/* their counters stay on those */
};

static struct planned take_targets(struct plan *plan)
{
	struct planned planned = { .cpus = plan->targets.list, .nr = plan->targets.nr };

	plan->targets.list = NULL;
	plan->targets.nr = 0;
	plan->targets.nr_readings = 0;
	plan->targets.nr_free_readings = 0;
	plan->machine.nr_spare_cpus = 0;
	plan->follows = true;
	plan->timed = false;
	return planned;
}

static void free_targets(struct planned *planned)
{
	for (int i = 0; i < planned->nr; i++)
		free(planned->cpus[i].counters);
	free(planned->cpus);
}

static bool is_planned(const struct planned *planned, int event)
{
	for (int i = 0; i < planned->nr; i++)
		if (target_counter(&planned->cpus[i], event))
			return true;
	return false;
}

/* Takes the name of @task over. */
static int add_task(struct plan *plan, const struct planned *planned, struct task_id task)
{
	struct target_id id = NO_TARGET_ID;
	int index;

	id.thread = task.tid ?: -1;
	index = plan_add_target(plan, id);
	if (index < 0) {
		free(task.name);
		return -1;
	}
	plan->targets.list[index].kind = TARGET_TASK;
	plan->targets.list[index].task = task;
	for (int i = 0; i < plan->nr_events; i++) {
		bool timer = plan->events[i].encoding.type == TYPE_TIMER;

		if (timer ? !index : is_planned(planned, i) && !(planned->keeps_devices && plan->events[i].encoding.on_device))
			targets_add_counter(&plan->targets, index, i)->parts = timer;
	}
	return 0;
}

static int add_thread(struct plan *plan, const struct planned *planned, int pid, int tid)
{
	for (int i = 0; i < plan->targets.nr; i++)
		if (plan->targets.list[i].id.thread == tid)
			return 0;
	return add_task(plan, planned, (struct task_id){ TASK_THREAD, pid, tid, task_name(pid, tid) });
}

static int add_listed(struct plan *plan, const struct planned *planned, const char *word)
{
	const char *flag = plan->pids ? "-p" : "-t", *what = plan->pids ? "process" : "thread";
	int *tids, nr, pid, err = 0;
	u64 id;

	if (!parse_u64(word, 10, &id) || !id || id > INT_MAX)
		return refuse_usage("%s takes %s ids with commas between them, not '%s'", flag, what,
				    plan->pids ?: plan->tids);
	pid = task_process((int)id);
	if (!pid && !tasks_are_shown())
		return fail("cannot look %s %s up, as /proc does not show this PID namespace: run 'mount -t proc none /proc'",
			    what, word);
	if (!pid)
		return fail("there is no %s %s", what, word);
	if (plan->tids)
		return add_thread(plan, planned, pid, (int)id);
	tids = task_threads(pid, &nr);
	for (int i = 0; !err && i < nr; i++)
		err = add_thread(plan, planned, pid, tids[i]);
	free(tids);
	return nr ? err : fail("there is no process %s", word);
}

/*
 * Switches and migrations happen in the kernel, so in user mode perf counts none. A workload's own
 * number of switches is known, but only for its whole life.
 */
static void replace_unseen(struct plan *plan, bool whole_life)
{
	for (int i = 0; i < plan->nr_events; i++) {
		struct event *event = &plan->events[i];
		bool switches = event_id_is(&event->id, "context-switches");

		if (event->encoding.type == TYPE_TIMER)
			event->unsupported |= event->encoding.config[0] == TIMER_IDLE;
		if (!(event->id.exclude & EXCLUDE_KERNEL) ||
		    !(switches || event_id_is(&event->id, "cpu-migrations")))
			continue;
		if (switches && whole_life && event->encoding.leader < 0)
			event->encoding = (struct encoding){ TYPE_TIMER, { TIMER_SWITCHES }, .leader = -1 };
		else
			event->unsupported = true;
	}
}

static int add_all_listed(struct plan *plan, const struct planned *planned)
{
	char *copy = xstrdup(plan->pids ?: plan->tids), *rest = copy;
	int err = 0;

	while (!err && rest)
		err = add_listed(plan, planned, strsep(&rest, ","));
	free(copy);
	return err;
}

int retarget_within(struct plan *plan, const char *cgroup)
{
	int nr_cpus = plan->targets.nr, err = 0;

	plan->follows = true;
	plan->timed = false;
	replace_unseen(plan, false);
	for (int i = 0; i < plan->nr_events; i++)
		plan->events[i].unsupported |= plan->events[i].encoding.on_device;
	for (struct target *cpu = plan->targets.list; cpu < plan->targets.list + nr_cpus; cpu++)
		for (int i = 0; i < cpu->nr_counters; i++)
			cpu->counters[i].parts =
				plan->events[cpu->counters[i].event].encoding.type == TYPE_TIMER;
	if (cgroup)
		return *cgroup ? cgroups_add(cgroup, &plan->cgroups) : refuse_usage("-G names no cgroup");
	if (plan->pids || plan->tids)
		err = add_all_listed(plan, &(struct planned){});
	for (int i = nr_cpus; i < plan->targets.nr; i++)
		plan->targets.list[i].of_task = true;
	return err;
}

static int add_devices_on(struct plan *plan, const struct target *cpu)
{
	int index = -1;

	for_each_counter(counter, cpu) {
		if (!plan->events[counter->event].encoding.on_device)
			continue;
		index = index < 0 ? plan_add_target(plan, cpu->id) : index;
		if (index < 0)
			return -1;
		targets_add_counter(&plan->targets, index, counter->event);
	}
	return 0;
}

int retarget_to_tasks(struct plan *plan, bool whole_life, bool keeps_devices)
{
	bool listed = plan->pids || plan->tids;
	struct planned planned = take_targets(plan);
	int err;

	planned.keeps_devices = keeps_devices;
	replace_unseen(plan, whole_life);
	err = listed ? add_all_listed(plan, &planned) : add_task(plan, &planned, (struct task_id){});
	plan->grain = listed ? AGGR_TASK : AGGR_GLOBAL;
	for (int i = 0; !err && keeps_devices && i < planned.nr; i++)
		err = add_devices_on(plan, &planned.cpus[i]);
	for (int i = 0; !keeps_devices && i < plan->nr_events; i++)
		plan->events[i].unsupported |= plan->events[i].encoding.on_device;
	free_targets(&planned);
	return err;
}

static int add_cgroup_on(struct plan *plan, const struct target *cpu, int cgroup, const int *homes)
{
	bool named = *plan->cgroups.list[cgroup];
	int index = -1;

	for_each_counter(counter, cpu) {
		int home = homes[counter->event];

		if (home != cgroup && !(home == EVERY_CGROUP && named))
			continue;
		if (index < 0)
			index = plan_add_target(plan, cpu->id);
		if (index < 0)
			return -1;
		plan->targets.list[index].kind = named ? TARGET_CGROUP : TARGET_CPUS;
		plan->targets.list[index].id.cgroup = cgroup;
		targets_add_counter(&plan->targets, index, counter->event)->parts =
			!named || plan->events[counter->event].encoding.type == TYPE_TIMER;
	}
	return 0;
}

/* @homes has each event's cgroup. What cannot count for one gets the line of none, as times do that are not split. */
static int spread(struct plan *plan, int *homes)
{
	struct planned planned = take_targets(plan);
	int err = 0;

	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].encoding.on_device ||
		    (plan->events[i].encoding.type == TYPE_TIMER && !plan->sampling.has_waits))
			homes[i] = cgroups_add("", &plan->cgroups);
	for (int cgroup = 0; cgroup < plan->cgroups.nr; cgroup++)
		for (int i = 0; !err && i < planned.nr; i++)
			err = add_cgroup_on(plan, &planned.cpus[i], cgroup, homes);
	free_targets(&planned);
	return err;
}

static int *all_in_every_cgroup(const struct plan *plan)
{
	int *homes = xcalloc(plan->nr_events, sizeof(*homes));

	for (int i = 0; i < plan->nr_events; i++)
		homes[i] = EVERY_CGROUP;
	return homes;
}

int retarget_to_each_cgroup(struct plan *plan, const char *list)
{
	int *homes = all_in_every_cgroup(plan);
	int err = cgroups_expand(list, &plan->cgroups) ?: spread(plan, homes);

	free(homes);
	return err;
}

static bool is_joined(const struct plan *plan, const int *homes, int head, int home)
{
	for (int i = head; i < plan->nr_events; i++)
		if (plan->events[i].head == head && homes[i] == home)
			return true;
	return false;
}

/* "-e cycles,cycles -G a,b" is one event in two cgroups, so that each has its metrics. */
static void join_copies(struct plan *plan, const int *homes, int nr_named)
{
	for (int i = 0; i < nr_named; i++) {
		struct event *event = &plan->events[i];

		for (int j = 0; event->head == i && event->twin < 0 && j < i; j++) {
			const struct event *first = &plan->events[j];

			if (first->head == j && first->twin < 0 && !event->encoding.on_device &&
			    !strcmp(first->name, event->name) &&
			    !strcmp(first->spelling, event->spelling) &&
			    !is_joined(plan, homes, j, homes[i]))
				event->head = j;
		}
	}
}

static int pair_with_events(struct plan *plan, const struct names *list, int nr_named, int *homes)
{
	if (list->nr > plan->events[nr_named - 1].encoding.place + 1)
		return refuse_usage("-G pairs cgroups with the events of -e, which are fewer: use --for-each-cgroup to count each event in each");
	for (int i = 0; i < nr_named; i++) {
		const struct event *event = &plan->events[i];
		int place = event->encoding.place;

		if (event->encoding.on_device && place < list->nr && *list->list[place])
			return refuse_usage("%s counts for the whole machine, not for a cgroup: leave its place in -G empty",
					    event->name);
		homes[i] = cgroups_add(place < list->nr ? list->list[place] : "", &plan->cgroups);
		if (homes[i] < 0)
			return homes[i];
	}
	join_copies(plan, homes, nr_named);
	return 0;
}

int retarget_to_cgroups(struct plan *plan, const struct names *list, int nr_named)
{
	int *homes = all_in_every_cgroup(plan), ret = 0;

	if (list->nr > 1 && nr_named)
		ret = pair_with_events(plan, list, nr_named, homes);
	else
		for (int i = 0; ret >= 0 && i < list->nr; i++)
			if (*list->list[i])
				ret = cgroups_add(list->list[i], &plan->cgroups);
	if (ret >= 0 && (!plan->cgroups.nr || (plan->cgroups.nr == 1 && !*plan->cgroups.list[0])))
		ret = refuse_usage("-G names no cgroup");
	if (ret >= 0)
		ret = spread(plan, homes);
	free(homes);
	return ret;
}
