// SPDX-License-Identifier: GPL-2.0
/*
 * The direct source reads all groups at each deadline of a timer, and flags the readings that are
 * not sound.
 *
 * perf stops a CPU's counters for good when it goes offline, and sleep resets them behind perf's
 * back. Both are noticed here, and the counters are opened again. A task's counters suffer from
 * neither, as they are off the CPU then.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "util/sleep.h"
#include "core/interval.h"
#include "pmu/pmu.h"
#include "pmu/machine.h"
#include "pstat.h"
#include "source/perf/readers.h"

/* Times are those of the monotonic clock. */
struct direct {
	struct source source;
	struct evlist evlist;
	struct readers readers;
	struct reading *before;		/* the last snapshot, for tasks on a hybrid part; or NULL */
	struct reading *carried;	/* from unmerged groups to the next snapshot; or NULL */
	int timer_fd;			/* which is source.fd too, unless there are cgroups */
	int faults_fd;			/* the module's count of them, or -1 */
	unsigned long faults;
	u64 asleep;			/* for has_slept() */
	u64 start;
	u64 last_read;			/* when reading all groups last ended */
	bool just_gave;
	bool stopped;
	bool due;			/* the snapshot has been taken, and not yet given */
};

/* When the groups of one snapshot were read. */
struct read_times {
	u64 since;		/* no reading is older */
	u64 until;		/* and none is newer */
	u64 now;		/* as the clock last gave it */
	/* For the mean, counted from @since. [1] is of the devices, and [0] of the rest. */
	u64 sum[2];
	int nr[2];
};

static struct direct *to_direct(struct source *source)
{
	return container_of(source, struct direct, source);
}

/* What the counters hold after a sleep is not a count, so they are closed unread. */
static void drop_if_slept(struct direct *direct)
{
	if (!has_slept(&direct->asleep))
		return;
	readers_lock(&direct->readers);
	for_each_group(&direct->evlist) {
		if (group_is_of_task(group))
			continue;
		group->faulty |= group->open;
		group_close(group);
	}
	readers_unlock(&direct->readers);
}

/* Nothing tells how long their CPU has run uncounted, so their readings are flagged. */
static void reopen_closed(const struct evlist *evlist)
{
	struct cpuset online;
	bool asked = false;

	for_each_group(evlist) {
		if (group->open || group_is_of_task(group))
			continue;
		if (!asked && !machine_online(&online))
			return;
		asked = true;
		if (online.has[group->cpu]) {
			group_reopen(group);
			group->faulty = true;
		}
	}
}

static int follow_cgroups(struct direct *direct)
{
	int err;

	if (!direct->evlist.nr_cgroups || !evlist_cgroups_changed(&direct->evlist))
		return 0;
	readers_lock(&direct->readers);
	err = evlist_follow_cgroups(&direct->evlist);
	readers_unlock(&direct->readers);
	return err;
}

/* A CPU's counter that is running gains at least the time @between two snapshots. */
static int close_stopped(const struct evlist *evlist, u64 between)
{
	for_each_group(evlist) {
		const struct reading *leader = group->members->reading;

		/* perf's clock may be a little slower than ours. */
		if (leader->enabled - group->last_enabled < between - between / 256 &&
		    group->pid < 0 && group_check(group))
			return -1;
		group->last_enabled = leader->enabled;
	}
	return 0;
}

/* The new counter starts before the old one is last read, and both count that moment. */
static noinline int renew(struct group *group)
{
	struct member *members = xcalloc(group->nr, sizeof(*members));
	struct group old = *group;
	int err;

	old.members = memcpy(members, group->members, group->nr * sizeof(*members));
	err = group_open(group) ? 0 : group_read(&old) ?: group_start(group);
	group_close(&old);
	free(members);
	return err;
}

static int renew_nearly_full(const struct evlist *evlist)
{
	for (int i = 0; i < evlist->nr_on_devices; i++) {
		struct group *group = &evlist->groups[i];

		for_each_member(group)
			if (member->count >= PSTAT_RENEW_AT && group->open &&
			    pmu_is_instance(member->event->id.pmu.name, PSTAT_STOPPING_PMU) &&
			    renew(group))
				return -1;
	}
	return 0;
}

static bool imc_had_fault(struct direct *direct)
{
	unsigned long before = direct->faults;
	char text[16] = "";

	if (direct->faults_fd >= 0 && pread(direct->faults_fd, text, sizeof(text) - 1, 0) > 0)
		direct->faults = strtoul(text, NULL, 10);
	return direct->faults != before;
}

/* The kind of core that a counter is for, from 1; or 0 if it is for any. */
static int core_kind(const struct plan *plan, const struct counter *counter)
{
	const struct event *event = &plan->events[counter->event];

	return event->unsupported ? 0 : event->encoding.core;
}

/* The longest that any of the task's events on a @kind of core has run. False if it has none. */
static bool time_on_kind(const struct direct *direct, const struct target *task, int kind, u64 *ns)
{
	bool counted = false;

	*ns = 0;
	for_each_counter(counter, task) {
		if (core_kind(direct->source.plan, counter) != kind)
			continue;
		counted = true;
		*ns = MAX(*ns, direct->evlist.readings[counter->reading].running -
			       direct->before[counter->reading].running);
	}
	return counted;
}

/*
 * While a task is on the other kind of core, the kernel has its events enabled but not running,
 * just as if they were multiplexed. Scaling would then make up counts for time in which there were
 * none. So the enabled time is divided as the running time of the kinds is.
 */
static noinline void divide_hybrid_time(struct direct *direct, const struct target *task)
{
	const struct plan *plan = direct->source.plan;
	bool all_counted = true;
	u64 sum = 0, own;

	for (int kind = 1; kind <= plan->machine.cores.nr; kind++) {
		all_counted &= time_on_kind(direct, task, kind, &own);
		sum += own;
	}
	/* With no counter on any kind, the events have starved, and that must show. */
	for (int kind = 1; (sum || !all_counted) && kind <= plan->machine.cores.nr; kind++) {
		time_on_kind(direct, task, kind, &own);
		for_each_counter(counter, task) {
			u64 *enabled = &direct->evlist.readings[counter->reading].enabled;
			u64 was = direct->before[counter->reading].enabled;

			if (core_kind(plan, counter) != kind)
				continue;
			*enabled = was + (all_counted ? scale_count(own, *enabled - was, sum) : own);
		}
	}
}

/* The first event that is always counted in the same places as @event, or NULL. */
static const struct counter *steady_beside(const struct plan *plan, const struct target *target,
					   const struct event *event)
{
	for_each_counter(counter, target) {
		const struct event *other = &plan->events[counter->event];

		if (!other->unsupported && !other->encoding.on_demand && other->encoding.type != TYPE_TIMER &&
		    !other->encoding.on_device && other->encoding.core == event->encoding.core)
			return counter;
	}
	return NULL;
}

/* While an event is off, it is as if it had no counter. So its count is scaled, or marked, as any other is. */
static noinline void enable_throughout(const struct evlist *evlist)
{
	for_each_target(target, &evlist->plan->targets) {
		for_each_counter(counter, target) {
			const struct event *event = &evlist->plan->events[counter->event];
			const struct counter *steady = event->encoding.on_demand ?
						       steady_beside(evlist->plan, target, event) : NULL;

			if (steady)
				evlist->readings[counter->reading].enabled = evlist->readings[steady->reading].enabled;
		}
	}
}

/*
 * A merged group may have lost its counters for good, and not to multiplexing. Scaling would then
 * take the start of the interval for all of it.
 */
static bool spoils_interval(const struct direct *direct, u64 enabled, u64 running)
{
	return enabled > running + direct->source.plan->interval / TIME_TOLERANCE;
}

/*
 * A group counts only while all of it has counters, so it suffers more than its parts would when
 * someone else comes for them. A merged one therefore lasts only for as long as it runs all the
 * time. This snapshot's counts stay as they are.
 */
static int unmerge_crowded(struct direct *direct)
{
	const struct evlist *evlist = &direct->evlist;

	for_each_group(evlist) {
		const struct member *leader = group->members;

		if (!group->parts || leader->enabled <= leader->running)
			continue;
		if (spoils_interval(direct, leader->enabled, leader->running))
			for_each_member(group)
				member->reading->flags |= READING_FAULTY;
		if (!direct->carried)
			direct->carried = xcalloc(evlist->nr_readings, sizeof(*direct->carried));
		if (evlist_unmerge(evlist, group, direct->carried))
			return -1;
	}
	return 0;
}

static noinline void add_carried(struct direct *direct)
{
	struct reading *carried = direct->carried;

	for (int i = 0; i < direct->evlist.nr_readings; i++)
		if (spoils_interval(direct, carried[i].enabled, carried[i].running))
			carried[i].flags = READING_FAULTY;
	readings_add(direct->evlist.readings, carried, direct->evlist.nr_readings);
	free(carried);
	direct->carried = NULL;
}

/* With the readers locked, once all has been read. */
static int check_readings(struct direct *direct, const struct read_times *times)
{
	const struct evlist *evlist = &direct->evlist;
	const struct plan *plan = evlist->plan;
	unsigned int late, dead;

	for (int i = 0; direct->before && i < plan->targets.nr; i++)
		if (plan->targets.list[i].kind == TARGET_TASK)
			divide_hybrid_time(direct, &plan->targets.list[i]);
	if (plan->explains)
		enable_throughout(evlist);
	if (close_stopped(evlist, direct->last_read ? times->since - direct->last_read : 0) ||
	    renew_nearly_full(evlist))
		return -1;
	reopen_closed(evlist);
	direct->last_read = MAX(times->since, times->until);
	late = plan->interval && direct->last_read - times->since > plan->interval / 2 ?
	       READING_LATE : 0;
	dead = imc_had_fault(direct) ? READING_DEAD : 0;
	for_each_group(evlist) {
		for_each_member(group)
			member->reading->flags = late | (group->is_imc ? dead : 0) |
						 (group->faulty ? READING_FAULTY : 0);
		group->faulty = false;
	}
	if (direct->carried)
		add_carried(direct);
	return unmerge_crowded(direct);
}

static void add_time(struct read_times *times, bool devices, u64 time, int nr)
{
	times->sum[devices] += (time - times->since) * nr;
	times->nr[devices] += nr;
}

/* Read the devices or the rest, of the CPUs that have a reader thread or of those without. */
static int read_some(const struct evlist *evlist, struct read_times *times, bool devices,
		     bool threaded)
{
	int end = devices ? evlist->nr_on_devices : evlist->nr, nr_remote = 0;
	u64 began = times->now;

	for (int i = devices ? 0 : evlist->nr_on_devices; i < end; i++) {
		struct group *group = &evlist->groups[i];
		u64 fetched;

		if (group->replaced || (bool)group->reader != threaded)
			continue;
		fetched = threaded ? readers_fetched_at(group) : 0;
		if (fetched ? group_take_fetched(group) : group_read(group))
			return -1;
		if (fetched)
			add_time(times, devices, fetched, 1);
		else
			nr_remote++;
	}
	if (!nr_remote)
		return 0;
	times->now = clock_ns(CLOCK_MONOTONIC);
	times->until = times->now;
	add_time(times, devices, devices ? times->now : began + (times->now - began) / 2, nr_remote);
	return 0;
}

/* Bandwidth divides by the time, so that is the devices' if there are any. */
static u64 mean_time(const struct read_times *times)
{
	bool devices = times->nr[true];

	return times->since + times->sum[devices] / MAX(times->nr[devices], 1);
}

/*
 * Bring the readings up to date, and tell the time that they stand for. @deadline is the one that
 * has just passed, or 0 if there is another cause.
 */
static int read_all(struct direct *direct, u64 deadline, u64 *when)
{
	const struct evlist *evlist = &direct->evlist;
	struct readers *readers = &direct->readers;
	struct read_times times = {};
	int err;

	drop_if_slept(direct);
	if (follow_cgroups(direct))
		return -1;
	if (direct->before)
		memcpy(direct->before, evlist->readings,
		       evlist->nr_readings * sizeof(struct reading));
	times.now = clock_ns(CLOCK_MONOTONIC);
	times.since = readers_request(readers, deadline > direct->last_read ? deadline : 0,
				      times.now);
	err = read_some(evlist, &times, true, false) ?: read_some(evlist, &times, false, false);
	if (err)
		return err;
	if (readers->first) {
		readers_wait(readers);
		readers_lock(readers);
		times.until = MAX(times.until, readers_last_fetch(readers));
		times.now = clock_ns(CLOCK_MONOTONIC);
		err = read_some(evlist, &times, true, true) ?: read_some(evlist, &times, false, true);
	}
	err = err ?: check_readings(direct, &times);
	readers_unlock(readers);
	*when = mean_time(&times);
	/* A CPU whose groups have just been unmerged costs several interrupts again. */
	if (direct->carried)
		readers_start(readers, evlist);
	return err;
}

/* The events have been tried on ourselves, as the workload was not yet there. */
static int direct_attach(struct source *source, int pid, bool at_exec)
{
	for_each_group(&to_direct(source)->evlist) {
		int err;

		if (!group_is_of_task(group) || group->pid)
			continue;
		group->pid = pid;
		group->at_exec = at_exec;
		err = group_open(group);
		if (err)
			return fail("cannot count %s for the command: %s",
				    group->members->event->name, strerror(-err));
	}
	return 0;
}

/* Whether the groups are read again and again, on a machine where that takes interrupts. */
static bool keeps_interrupting(const struct plan *plan)
{
	struct cpuset online;

	return plan->interval && plan->interval < UPKEEP_INTERVAL && !plan->split &&
	       machine_online(&online) && cpuset_count(&online) > 1;
}

static int direct_start(struct source *source)
{
	struct direct *direct = to_direct(source);
	struct evlist *evlist = &direct->evlist;
	bool sparing = keeps_interrupting(source->plan);
	u64 interval = source->plan->interval;
	struct itimerspec timer;

	if (sparing)
		evlist_merge(evlist);
	if (evlist_start(evlist))
		return -1;
	if (sparing)
		readers_start(&direct->readers, evlist);
	/* Enabling is slow, so time zero is a snapshot like any later one. */
	if (read_all(direct, 0, &direct->start))
		return -1;
	readers_set_zero(&direct->readers, direct->start);
	snapshot_clear(&source->record.snapshot, evlist->nr_readings);
	for_each_group(evlist)
		group->last_enabled = 0;
	direct->stopped = false;
	direct->just_gave = false;

	timer.it_interval = to_timespec(interval);
	timer.it_value = to_timespec(direct->start + interval);
	if (interval && timerfd_settime(direct->timer_fd, TFD_TIMER_ABSTIME, &timer, NULL))
		return fail("cannot set the interval timer: %s", strerror(errno));
	return 0;
}

static int take_snapshot(struct direct *direct, u64 deadlines)
{
	struct snapshot *snapshot = &direct->source.record.snapshot;
	u64 deadline = direct->start + (snapshot->seq + deadlines) * direct->source.plan->interval;
	bool timely = deadlines && !direct->stopped;

	if (read_all(direct, timely ? deadline : 0, &snapshot->time))
		return -1;
	snapshot->time -= direct->start;
	snapshot->seq += deadlines;
	snapshot->on_demand = !deadlines;
	return 0;
}

static u64 deadlines_passed(const struct direct *direct)
{
	u64 nr;

	return read(direct->timer_fd, &nr, sizeof(nr)) == sizeof(nr) ? nr : 0;
}

static enum record_type direct_next(struct source *source)
{
	struct direct *direct = to_direct(source);
	u64 deadlines;

	if (direct->stopped || direct->due) {
		bool due = direct->due;

		direct->due = false;
		return due ? RECORD_SNAPSHOT : RECORD_NONE;
	}
	/*
	 * Give one snapshot for each wake-up, so that signals are seen even if reading takes
	 * longer than the interval.
	 */
	deadlines = direct->just_gave ? 0 : deadlines_passed(direct);
	direct->just_gave = deadlines;
	if (!deadlines)
		return follow_cgroups(direct) ? RECORD_ERROR : RECORD_NONE;
	return take_snapshot(direct, deadlines) ? RECORD_ERROR : RECORD_SNAPSHOT;
}

static int direct_read_now(struct source *source)
{
	struct direct *direct = to_direct(source);

	direct->due = true;
	return take_snapshot(direct, 0);
}

static int direct_stop(struct source *source)
{
	struct direct *direct = to_direct(source);

	direct->stopped = true;
	direct->due = true;
	return take_snapshot(direct, deadlines_passed(direct) ?: 1);
}

static int direct_refresh(struct source *source)
{
	struct direct *direct = to_direct(source);
	int err = 0;

	drop_if_slept(direct);
	readers_lock(&direct->readers);
	/* One whose cgroup is not running passes for stopped too, and is opened again. */
	for_each_group(&direct->evlist)
		if (!err && !group_is_of_task(group))
			err = group_check(group);
	if (!err)
		reopen_closed(&direct->evlist);
	readers_unlock(&direct->readers);
	return err;
}

static int direct_select(struct source *source, const bool *counted, const bool *sampled)
{
	(void)sampled;
	for_each_group(&to_direct(source)->evlist) {
		const struct event *leader = group->members->event;

		if (!leader->encoding.on_demand || group->is_off != counted[leader - source->plan->events])
			continue;
		group->is_off = !group->is_off;
		group->at_exec = false;
		if (group->is_off ? group_stop(group) : group_start(group))
			return -1;
	}
	return 0;
}

static void direct_close(struct source *source)
{
	struct direct *direct = to_direct(source);

	readers_stop(&direct->readers);
	evlist_close(&direct->evlist);
	close_fd(&direct->faults_fd);
	if (source->fd != direct->timer_fd)
		close(source->fd);
	close(direct->timer_fd);
	free(direct->carried);
	free(direct->before);
	free(direct);
}

static const struct source_ops direct_ops = {
	.attach = direct_attach,
	.start = direct_start,
	.next = direct_next,
	.read_now = direct_read_now,
	.stop = direct_stop,
	.refresh = direct_refresh,
	.select = direct_select,
	.close = direct_close,
};

/* A descriptor that is readable when either is; or else @timer. */
static int join(int timer, int other)
{
	struct epoll_event input = { .events = EPOLLIN };
	int fd = other < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC);

	if (fd < 0)
		return timer;
	epoll_ctl(fd, EPOLL_CTL_ADD, timer, &input);
	epoll_ctl(fd, EPOLL_CTL_ADD, other, &input);
	return fd;
}

int source_open_direct(struct source **source, const struct open_args *args, struct reason *why)
{
	int err, timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	struct direct *direct;
	struct evlist evlist;

	if (timer < 0)
		return refuse(why, -EIO, "cannot make a timer: %s", strerror(errno));
	err = evlist_open(&evlist, args, why);
	if (err) {
		close(timer);
		return err;
	}
	direct = xcalloc(1, sizeof(*direct));
	*direct = (struct direct){
		.source = {
			.ops = &direct_ops,
			.plan = args->plan,
			.fd = join(timer, evlist.inotify_fd),
			.record.snapshot.readings = evlist.readings,
		},
		.evlist = evlist,
		.timer_fd = timer,
		.faults_fd = -1,
	};
	has_slept(&direct->asleep);
	for_each_group(&evlist) {
		if (group->is_imc && direct->faults_fd < 0)
			direct->faults_fd = open(PMU_DIR "/" PSTAT_PMU_NAME "/faults",
						 O_RDONLY | O_CLOEXEC);
		for_each_member(group)
			if (group_is_of_task(group) && member->event->encoding.core &&
			    !direct->before)
				direct->before = xcalloc(evlist.nr_readings, sizeof(*direct->before));
	}
	*source = &direct->source;
	return 0;
}
