// SPDX-License-Identifier: GPL-2.0
/*
 * Opening a plan's events on its targets, and finding out which of them the machine lacks. Each
 * target is opened by its own kind, so a plan may follow a task and count devices beside it.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "util/descriptors.h"
#include "pmu/cgroups.h"
#include "pmu/groups.h"
#include "pmu/pmu.h"
#include "pmu/machine.h"
#include "pstat.h"
#include "source/perf/evlist.h"

#define TOO_FEW_COUNTERS	"there are too few free counters for the group of %s"

/* A merged group and its parts are open together for a moment, on the few spare descriptors. */
#define MAX_MERGED		32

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
	fd = attr_open_dummy(group->pid);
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
		if (!(event->id.traits & EVENT_TOPDOWN) ||
		    !event_id_is(&plan->events[leader].id, "slots"))
			event->encoding.leader = -1;
	}
	return -EAGAIN;
}

static int add_member(struct group *group, const struct open_args *args, int index,
		      struct reading *reading, struct reason *why)
{
	const struct event *event = &args->plan->events[index];
	int err;

	if (group->nr && !group->open) {
		group_add_closed(group, event, reading);
		return 0;
	}
	err = group_add(group, event, reading);
	/* A thread may have ended since it was listed. */
	if (!err || err == -ESRCH)
		return 0;
	if (!attr_is_lacking(err) && !is_out_of_reach(err, args->plan, group, event))
		return group_explain(err, event, why);
	if (!args->draft || is_offline(group->cpu)) {
		group_close(group);
		group_add_closed(group, event, reading);
		return 0;
	}
	if (group->nr && event->encoding.weak && group_opens_alone(group, event))
		return break_up(args->draft, event->encoding.leader);
	if (group->nr && event->encoding.set && group_opens_alone(group, event))
		return refuse(why, -E2BIG, TOO_FEW_COUNTERS, event->name);
	args->draft->events[index].unsupported = true;
	return 0;
}

static int add_group(struct evlist *evlist, const struct open_args *args,
		     const struct target *target, int leader, struct reason *why)
{
	const struct plan *plan = evlist->plan;
	struct group *group = &evlist->groups[evlist->nr];
	bool of_task = target->kind == TARGET_TASK;
	int err = 0;

	*group = (struct group){
		.members = evlist->members + evlist->nr_members,
		.cpu = of_task ? -1 : target->id.cpu,
		.pid = of_task ? target->task.tid : -1,
		.inherit = of_task && !plan->no_inherit,
		.is_off = plan->events[leader].encoding.on_demand,
	};
	if (target->kind == TARGET_CGROUP)
		group->pid = evlist->cgroup_fds[target->id.cgroup];
	for (int i = leader; !err && i >= 0; i = groups_next_member(plan, leader, i)) {
		const struct counter *counter = target_counter(target, i);

		if (counter && open_wants(args, &plan->events[i]))
			err = add_member(group, args, i, &evlist->readings[counter->reading], why);
	}
	evlist->nr_members += group->nr;
	evlist->nr += group->nr > 0;
	return err;
}

static int add_groups(struct evlist *evlist, const struct open_args *args, bool on_device,
		      struct reason *why)
{
	const struct plan *plan = evlist->plan;
	int err = 0;

	for_each_target(target, &plan->targets)
		for (int i = 0; !err && i < plan->nr_events; i++)
			if (plan->events[i].encoding.on_device == on_device && groups_leads(plan, i))
				err = add_group(evlist, args, target, i, why);
	return err;
}

/* A group that opens may still never be counted, if others hold counters. One CPU tells. */
static int try_sets(const struct evlist *evlist, struct reason *why)
{
	const struct plan *plan = evlist->plan;
	bool *tried = xcalloc(plan->nr_events, sizeof(*tried));
	int err = 0;

	for (int pinned = 1; pinned >= 0; pinned--) {
		for_each_group(evlist) {
			const struct event *leader = group->members->event;

			if (err || !group->open || tried[leader - plan->events] ||
			    leader->encoding.pinned != pinned)
				continue;
			/* A task may be on the other kind of core just now. */
			if (group_is_of_task(group) && leader->id.pmu.hybrid)
				continue;
			tried[leader - plan->events] = true;
			if (pinned)
				group_start(group);
			else if (leader->encoding.set && group->nr > 1 && !group_gets_counters(group))
				err = refuse(why, -E2BIG, TOO_FEW_COUNTERS, leader->name);
		}
	}
	free(tried);
	return err;
}

/* Any folder above a cgroup may be made again with it, so inotify is told of each. */
static int open_cgroup(const struct evlist *evlist, const char *name)
{
	char *path = cgroup_path(name);

	for (char *end = path + strlen(cgroups_root()); end; end = strchr(end + 1, '/')) {
		*end = '\0';
		inotify_add_watch(evlist->inotify_fd, path, IN_CREATE | IN_MOVED_TO);
		*end = '/';
	}
	free(path);
	return cgroup_open(name);
}

static int open_cgroups(struct evlist *evlist, struct reason *why)
{
	const struct names *names = &evlist->plan->cgroups;

	for (int i = 0; i < names->nr; i++) {
		const char *name = names->list[i];
		int fd = *name ? open_cgroup(evlist, name) : -1;

		if (*name && fd < 0)
			return refuse(why, -EIO, "cannot open the cgroup %s: %s", name, strerror(-fd));
		evlist->cgroup_fds[evlist->nr_cgroups++] = fd;
	}
	return 0;
}

int evlist_open(struct evlist *evlist, const struct open_args *args, struct reason *why)
{
	long imc_type = sysfs_number(-1, PMU_DIR "/" PSTAT_PMU_NAME "/type");
	const struct plan *plan = args->plan;
	size_t nr = plan->targets.nr_readings;
	int err;

	descriptors_make_room(nr + plan->cgroups.nr);
	/* Each target may get a merged group, in which its counters are members a second time. */
	*evlist = (struct evlist){
		.plan = plan,
		.groups = xcalloc(nr + plan->targets.nr + 1, sizeof(*evlist->groups)),
		.members = xcalloc(2 * nr, sizeof(*evlist->members)),
		.readings = xcalloc(nr, sizeof(*evlist->readings)),
		.nr_readings = plan->targets.nr_readings,
		.cgroup_fds = xcalloc(plan->cgroups.nr, sizeof(*evlist->cgroup_fds)),
		.inotify_fd = plan->cgroups.nr ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1,
	};
	err = open_cgroups(evlist, why) ?: add_groups(evlist, args, true, why);
	evlist->nr_on_devices = evlist->nr;
	/* With --by, the rest is the switch source's. */
	if (!err && !plan->split)
		err = add_groups(evlist, args, false, why);
	if (!err && plan->nr_sets && args->draft)
		err = try_sets(evlist, why);
	if (err) {
		evlist_close(evlist);
		return err == -EAGAIN ? evlist_open(evlist, args, why) : err;
	}
	for_each_group(evlist) {
		group->is_imc = group->members->event->encoding.type == imc_type;
		/*
		 * A workload's groups were only tried, on ourselves. It would inherit them, and they
		 * would hold its counters until it has run its program, when its own need them.
		 */
		if (group_is_of_task(group) && !group->pid)
			group_close(group);
	}
	return 0;
}

void evlist_close(struct evlist *evlist)
{
	while (evlist->nr)
		group_close(&evlist->groups[--evlist->nr]);
	for (int i = 0; i < evlist->nr_cgroups; i++)
		close_fd(&evlist->cgroup_fds[i]);
	close_fd(&evlist->inotify_fd);
	free(evlist->cgroup_fds);
	free(evlist->readings);
	free(evlist->members);
	free(evlist->groups);
}

static int compare_members(const void *a, const void *b, void *evlist)
{
	return groups_compare(((const struct evlist *)evlist)->plan,
			      ((const struct member *)a)->event, ((const struct member *)b)->event);
}

/* Reading another CPU's group interrupts that CPU once, however many members the group has. */
static void merge(struct evlist *evlist, struct group *parts, int nr)
{
	struct group merged = {
		.members = evlist->members + evlist->nr_members,
		.cpu = parts->cpu,
		.pid = -1,
		.whole = true,
		.parts = parts,
		.nr_parts = nr,
	};

	for (const struct group *part = parts; part < parts + nr; part++) {
		if (!part->open || part->members->event->encoding.pinned || part->is_off ||
		    merged.nr + part->nr > MAX_MERGED)
			return;
		for_each_member(part)
			group_add_closed(&merged, member->event, member->reading);
	}
	qsort_r(merged.members, merged.nr, sizeof(*merged.members), compare_members, evlist);
	/* The kernel opens a group without a thought for the counters that others hold. */
	if (group_open(&merged) || !group_gets_counters(&merged)) {
		group_close(&merged);
		return;
	}
	for (int i = 0; i < nr; i++) {
		group_close(&parts[i]);
		parts[i].replaced = true;
	}
	evlist->groups[evlist->nr++] = merged;
	evlist->nr_members += merged.nr;
}

void evlist_merge(struct evlist *evlist)
{
	struct group *first = evlist->groups + evlist->nr_on_devices, *next;
	const struct group *end = evlist->groups + evlist->nr;

	for (; first < end && !evlist->nr_cgroups; first = next) {
		for (next = first; next < end && next->cpu == first->cpu;)
			next++;
		if (next - first > 1 && !group_is_of_task(first))
			merge(evlist, first, (int)(next - first));
	}
}

/*
 * Opening and closing are slow, so both stay out of the time in which nothing counts. A part that
 * does not open, as on a CPU that has gone, is left like any group that has stopped.
 */
int evlist_unmerge(const struct evlist *evlist, struct group *merged, struct reading *carried)
{
	u64 stopped;
	int err;

	for (int i = 0; i < merged->nr_parts; i++)
		group_open(&merged->parts[i]);
	err = group_stop(merged);
	stopped = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; !err && i < merged->nr_parts; i++) {
		struct group *part = &merged->parts[i];
		u64 gap;

		err = group_start(part);
		gap = part->open ? clock_ns(CLOCK_MONOTONIC) - stopped : 0;
		for_each_member(part)
			carried[member->reading - evlist->readings].enabled += gap;
		part->last_enabled = part->members->reading->enabled;
		part->replaced = false;
	}
	for_each_member(merged)
		member->reading = &carried[member->reading - evlist->readings];
	err = err ?: group_read(merged);
	group_close(merged);
	merged->replaced = true;
	return err;
}

/* Linux 6.12 starts a running cgroup's clock only when its CPU next switches to another cgroup. */
static void start_cgroup_clocks(const struct evlist *evlist)
{
	struct cpuset cpus = {};

	for_each_group(evlist)
		if (group_is_of_cgroup(group))
			cpus.has[group->cpu] = true;
	cpuset_visit(&cpus);
}

int evlist_start(const struct evlist *evlist)
{
	for_each_group(evlist)
		if (group_start(group))
			return -1;
	if (evlist->nr_cgroups)
		start_cgroup_clocks(evlist);
	return 0;
}

/* A user has only so many inotify descriptors. Without one, there may always be a change. */
bool evlist_cgroups_changed(const struct evlist *evlist)
{
	char events[sizeof(struct inotify_event) + NAME_MAX + 1];
	bool any = evlist->inotify_fd < 0;

	while (read(evlist->inotify_fd, events, sizeof(events)) > 0)
		any = true;
	return any;
}

/* What the cgroup has run so far went uncounted, which matters as that of a starved event does. */
static int count_again(const struct evlist *evlist, int cgroup)
{
	int fd = evlist->cgroup_fds[cgroup], nr_cpus = 0;
	u64 missed;
	bool known;

	for_each_group(evlist) {
		if (group->pid != fd)
			continue;
		if (group_read(group))
			return -1;
		group_close(group);
		group_reopen(group);
	}
	known = cgroup_cpu_time(evlist->plan->cgroups.list[cgroup], &missed);
	start_cgroup_clocks(evlist);

	for_each_target(target, &evlist->plan->targets)
		nr_cpus += target->id.cgroup == cgroup;
	for_each_group(evlist) {
		if (group->pid != fd)
			continue;
		group->faulty |= !known;
		for_each_member(group)
			member->reading->starved += missed / MAX(nr_cpus, 1);
	}
	return 0;
}

int evlist_follow_cgroups(const struct evlist *evlist)
{
	for (int i = 0; i < evlist->nr_cgroups; i++) {
		const char *name = evlist->plan->cgroups.list[i];
		int held = evlist->cgroup_fds[i], fd;
		struct stat st;

		if (held < 0 || fstat(held, &st) || cgroup_id(name) == st.st_ino)
			continue;
		fd = open_cgroup(evlist, name);
		if (fd < 0)
			continue;
		dup3(fd, held, O_CLOEXEC);
		close(fd);
		if (count_again(evlist, i))
			return -1;
	}
	return 0;
}
