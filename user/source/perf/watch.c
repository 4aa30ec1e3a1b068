// SPDX-License-Identifier: GPL-2.0
/* Opening a run's events on its targets, and finding out which of them the machine lacks. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/descriptors.h"
#include "pmu/machine.h"
#include "pmu/pmu.h"
#include "pstat.h"
#include "source/perf/attr.h"
#include "source/perf/watch.h"

#define TOO_FEW_COUNTERS	"there are too few free counters for the group of %s"

static int explain(int err, const struct event *event, struct reason *why)
{
	if (err == -EMFILE)
		return refuse(why, err, "too many open files: each event takes one per CPU or thread; raise 'ulimit -n', or count fewer");
	if (err == -EFILTER)
		return refuse(why, err, BAD_FILTER, event->encoding.filter, event->name);
	if (err == -ENOSPC && event->encoding.type == PERF_TYPE_BREAKPOINT)
		return refuse(why, err, "the CPU has no debug register left for %s: count fewer breakpoints",
			      event->name);
	return refuse(why, err, "cannot open %s: %s", event->name, strerror(-err));
}

/*
 * Some events take privilege even in user mode, such as those of a whole core. Where others open,
 * such a one is as good as absent, unless it was asked to count in the kernel.
 */
static bool is_out_of_reach(int err, const struct plan *plan, const struct group *group,
			    const struct event *event)
{
	int fd;

	if (!attr_is_denied(err) || !group_is_of_task(group) || plan->mode != 'u' ||
	    (event->id.exclude && !(event->id.exclude & EXCLUDE_KERNEL)))
		return false;
	fd = attr_open_dummy(group->place.pid);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool is_offline(int cpu)
{
	struct cpuset online;

	return cpu >= 0 && machine_online(&online) && !online.has[cpu];
}

/* The events that open only under "slots" stay there. Returns -EAGAIN, to start again. */
static int break_up(struct plan *plan, int leader)
{
	for (int i = 0; i < plan->nr_events; i++) {
		struct event *event = &plan->events[i];

		if (event->encoding.leader != leader)
			continue;
		event->encoding.weak = false;
		if (!(event->id.traits & EVENT_TOPDOWN) || !event_id_is(&plan->events[leader].id, "slots"))
			event->encoding.leader = -1;
	}
	return -EAGAIN;
}

static int add_member(struct watches *watches, struct plan *plan, struct group *group, int target,
		      int index, struct reason *why)
{
	const struct counter *counter = target_counter(&plan->targets.list[target], index);
	struct event *event = &plan->events[index];
	struct reading *reading;
	int err;

	if (!counter || !plan_opens(plan, event))
		return 0;
	reading = &watches->readings[counter->reading];
	if (!group->nr || group->open) {
		err = group_add(group, event, reading);
		/* A thread may have ended since it was listed. */
		if (!err || err == -ESRCH)
			return 0;
		if (!attr_is_lacking(err) && !is_out_of_reach(err, plan, group, event))
			return explain(err, event, why);
		if (!plan->settled && !is_offline(group->place.cpu)) {
			if (group->nr && event->encoding.weak && group_opens_alone(group, event))
				return break_up(plan, event->encoding.leader);
			if (group->nr && event->encoding.set && group_opens_alone(group, event))
				return refuse(why, -E2BIG, TOO_FEW_COUNTERS, event->name);
			event->unsupported = true;
			return 0;
		}
		group_close(group);
	}
	group_add_closed(group, event, reading);
	return 0;
}

static struct place place_of(const struct watches *watches, const struct plan *plan,
			     const struct target *target)
{
	if (target->kind == TARGET_TASK)
		return (struct place){ -1, target->task.tid, !plan->no_inherit, false };
	return (struct place){
		.cpu = target->id.cpu,
		.pid = target->kind == TARGET_CGROUP ? watches->cgroups.fds[target->id.cgroup] : -1,
	};
}

static int add_group(struct watches *watches, struct plan *plan, int target, int first,
		     struct reason *why)
{
	struct group *group = &watches->list[watches->nr].group;
	int err;

	*group = (struct group){
		.members = watches->members + watches->nr_members,
		.place = place_of(watches, plan, &plan->targets.list[target]),
	};
	err = add_member(watches, plan, group, target, first, why);
	for (int i = 0; !err && plan->events[first].encoding.leader >= 0 && i < plan->nr_events; i++)
		if (i != first && plan->events[i].encoding.leader == first)
			err = add_member(watches, plan, group, target, i, why);
	watches->nr_members += group->nr;
	watches->nr += group->nr > 0;
	return err;
}

static int add_groups(struct watches *watches, struct plan *plan, bool on_device, struct reason *why)
{
	int err = 0;

	for (int target = 0; target < plan->targets.nr; target++) {
		for (int i = 0; !err && i < plan->nr_events; i++) {
			const struct encoding *encoding = &plan->events[i].encoding;

			if (encoding->on_device == on_device &&
			    (encoding->leader < 0 || encoding->leader == i))
				err = add_group(watches, plan, target, i, why);
		}
	}
	return err;
}

/* A group that opens may still never be counted, if others hold counters. One CPU tells. */
static int try_turns(struct watches *watches, const struct plan *plan, struct reason *why)
{
	bool *tried = xcalloc(plan->nr_events, sizeof(*tried));
	int err = 0;

	for (int pinned = 1; pinned >= 0; pinned--) {
		for_each_watch(watches) {
			const struct event *leader = watch->group.members->event;

			if (err || !watch->group.open || tried[leader - plan->events] ||
			    leader->encoding.pinned != pinned)
				continue;
			/* A task may be on the other kind of core just now. */
			if (group_is_of_task(&watch->group) && leader->id.pmu.hybrid)
				continue;
			tried[leader - plan->events] = true;
			if (pinned)
				group_start(&watch->group);
			else if (leader->encoding.set && watch->group.nr > 1 &&
				 !group_gets_counters(&watch->group))
				err = refuse(why, -E2BIG, TOO_FEW_COUNTERS, leader->name);
		}
	}
	free(tried);
	return err;
}

static void find_imc(struct watches *watches)
{
	long type = sysfs_number(-1, PMU_DIR "/" PSTAT_PMU_NAME "/type");

	for_each_watch(watches)
		watch->is_imc = watch->group.members->event->encoding.type == type;
}

int watches_open(struct watches *watches, struct plan *plan, struct reason *why)
{
	size_t nr = plan->targets.nr_readings;
	int err;

	descriptors_make_room(nr + plan->cgroups.nr);
	/* Each target may get a bundle, in which its counters are members a second time. */
	*watches = (struct watches){
		.list = xcalloc(nr + plan->targets.nr + 1, sizeof(*watches->list)),
		.members = xcalloc(2 * nr, sizeof(*watches->members)),
		.readings = xcalloc(nr, sizeof(*watches->readings)),
		.nr_readings = plan->targets.nr_readings,
	};
	err = folders_open(&watches->cgroups, &plan->cgroups, why) ?: add_groups(watches, plan, true, why);
	watches->nr_on_devices = watches->nr;
	if (!err && !plan->split)
		err = add_groups(watches, plan, false, why);
	if (!err && plan->nr_sets && !plan->settled)
		err = try_turns(watches, plan, why);
	if (err) {
		watches_close(watches);
		return err == -EAGAIN ? watches_open(watches, plan, why) : err;
	}
	find_imc(watches);
	/*
	 * A workload's groups were only tried, on the reader itself. The workload would inherit them,
	 * and they would hold its counters until it has run its program, when its own need them.
	 */
	for_each_watch(watches)
		if (group_is_of_task(&watch->group) && !watch->group.place.pid)
			group_close(&watch->group);
	return 0;
}

void watches_close(struct watches *watches)
{
	while (watches->nr)
		group_close(&watches->list[--watches->nr].group);
	folders_close(&watches->cgroups);
	free(watches->readings);
	free(watches->members);
	free(watches->list);
}
