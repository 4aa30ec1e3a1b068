// SPDX-License-Identifier: GPL-2.0
/*
 * The source of --by: one group of counters on each CPU, split at its context switches.
 *
 * The direct source keeps the deadlines and counts the devices. At each of its snapshots every
 * CPU's group is read, and a tick tells who was running, since a busy task may never switch.
 */
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "util/descriptors.h"
#include "util/sleep.h"
#include "pmu/machine.h"
#include "source/open.h"
#include "source/switch/records.h"

/*
 * A rotation takes several system calls for each CPU, so with more CPUs a set's time slice is
 * longer. The first are shorter, and double with each round, so that a brief command has every
 * event counted.
 */
#define FIRST_SLICE	(2 * NSEC_PER_MSEC)
#define MIN_SLICE	(50 * NSEC_PER_MSEC)
#define SLICE_PER_CPU	(5 * NSEC_PER_MSEC)
/* resctrl misses a thread until it is moved, so then the CPUs are looked at more often. */
#define MIN_POLL	(20 * NSEC_PER_MSEC)

#define LONGEST_WAIT	(500 * NSEC_PER_MSEC)

/* So many entities that have ended are handed on at once, which keeps our memory flat. */
#define MAX_ENDED	256
#define PRUNE_EVERY	(900 * NSEC_PER_MSEC)

struct switch_source {
	struct source source;
	struct targets targets;	/* the CPUs first; tasks and cgroups come and go */
	struct source *direct;
	struct rotation *rotations;	/* one for each kind of CPU */
	int nr_rotations;
	struct records records;
	int timer_fd;
	u64 slice, full_slice, slice_end;	/* 0 if all events are counted at once */
	int nr_sets;
	u64 nr_slices;
	u64 asleep, pruned, start;
	bool gave;		/* a snapshot, which has been used by the next call */
	bool due;		/* the snapshot of an on-demand read is yet to be given */
	bool stopped;
};

struct trial {
	struct group_trial ops;
	struct group group;
	int err;		/* the first that was not for want of a counter */
	struct reason *why;
};

static struct switch_source *to_switch(struct source *source)
{
	return container_of(source, struct switch_source, source);
}

static int open_cpu(struct switch_source *sw, struct percpu *cpu)
{
	struct epoll_event input = { .events = EPOLLIN };
	int fd = percpu_open(cpu);

	if (fd < 0)
		return fd;
	return epoll_ctl(sw->source.fd, EPOLL_CTL_ADD, fd, &input) ? -errno : 0;
}

static void reopen_closed(struct switch_source *sw)
{
	struct cpuset online;
	bool asked = false;

	for_each_cpu(&sw->records) {
		if (cpu->group.open)
			continue;
		if (!asked && !machine_online(&online))
			return;
		asked = true;
		if (online.has[cpu->group.cpu]) {
			open_cpu(sw, cpu);
			cpu->group.faulty = true;
		}
	}
}

/* Read each CPU's group, and return the middle of that time. */
static u64 read_all(struct switch_source *sw)
{
	u64 begin = clock_ns(CLOCK_MONOTONIC);

	for_each_cpu(&sw->records) {
		if (cpu->group.open && !percpu_read(cpu))
			cpu->broken = true;
		cpu->closed_at = clock_ns(CLOCK_MONOTONIC);
	}
	return begin + (clock_ns(CLOCK_MONOTONIC) - begin) / 2;
}

static void close_broken(struct switch_source *sw)
{
	for_each_cpu(&sw->records) {
		if (!cpu->broken)
			continue;
		records_drain(&sw->records);
		records_abandon(&sw->records, cpu);
		percpu_close(cpu);
		cpu->group.faulty = true;
		cpu->broken = false;
	}
}

/* Tick on just the CPUs whose read has no task yet. Returns whether there are any. */
static bool tick_unclosed(struct switch_source *sw)
{
	bool any = false;

	for_each_cpu(&sw->records) {
		percpu_tick(cpu, cpu->closing && !cpu->closed);
		any |= cpu->closing && !cpu->closed;
	}
	return any;
}

/* If a CPU does not answer in time, what is pending goes to the next interval, and is flagged. */
static u64 end_interval(struct switch_source *sw)
{
	u64 time = read_all(sw), pause = TICK_PERIOD_NS;

	for_each_cpu(&sw->records)
		cpu->closing = cpu->group.open && !cpu->broken;
	for (; tick_unclosed(sw) && pause < LONGEST_WAIT; pause *= 2) {
		struct timespec span = to_timespec(pause);

		nanosleep(&span, NULL);
		records_drain(&sw->records);
	}
	/* Closing one CPU drains them all, so the others must still stop at their reads. */
	for_each_cpu(&sw->records)
		cpu->closed |= cpu->closing;
	tick_unclosed(sw);
	close_broken(sw);
	for_each_cpu(&sw->records) {
		cpu->closing = false;
		cpu->closed = false;
	}
	return time;
}

/* What the counters hold after a sleep is not a count. */
static void drop_if_slept(struct switch_source *sw)
{
	if (!has_slept(&sw->asleep))
		return;
	for_each_cpu(&sw->records) {
		cpu->group.faulty |= cpu->group.open;
		percpu_close(cpu);
		records_abandon(&sw->records, cpu);
	}
	reopen_closed(sw);
}

static void rotate(struct switch_source *sw)
{
	for_each_cpu(&sw->records)
		if (cpu->group.open && cpu->rotation->nr_sets > 1)
			cpu->broken = !percpu_rotate(cpu);
	records_drain(&sw->records);
	close_broken(sw);
}

static int set_timer(struct switch_source *sw)
{
	u64 poll = MAX(MIN_POLL, sw->records.nr_cpus * SLICE_PER_CPU);
	u64 period = sw->records.mbm ? MIN(poll, sw->slice ?: poll) : sw->slice;
	struct itimerspec times = { to_timespec(period), to_timespec(period / 2) };

	return timerfd_settime(sw->timer_fd, 0, &times, NULL);
}

static void on_timer(struct switch_source *sw)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (sw->slice && now >= sw->slice_end) {
		rotate(sw);
		sw->slice_end = now + sw->slice - sw->slice / 8;
		if (sw->slice < sw->full_slice && ++sw->nr_slices % sw->nr_sets == 0) {
			sw->slice = MIN(2 * sw->slice, sw->full_slice);
			set_timer(sw);
		}
	}
	if (sw->records.mbm)
		end_interval(sw);
}

static int start_timer(struct switch_source *sw)
{
	u64 interval = sw->source.plan->interval;
	u64 slice = MAX(MIN_SLICE, sw->records.nr_cpus * SLICE_PER_CPU);

	/* Each set is to be counted in each interval. */
	if (sw->nr_sets > 1 && interval)
		slice = MAX(MIN(slice, interval / sw->nr_sets / 2), NSEC_PER_MSEC);
	sw->full_slice = sw->nr_sets > 1 ? slice : 0;
	sw->slice = MIN(sw->full_slice, MAX(FIRST_SLICE, sw->full_slice / 32));
	return set_timer(sw) ? fail("cannot set a timer: %s", strerror(errno)) : 0;
}

/* Let those that are busy already get their monitors, so that the first interval is measured. */
static void warm_up(struct switch_source *sw)
{
	const struct plan *plan = sw->source.plan;
	struct records *records = &sw->records;
	struct timespec span = to_timespec(4 * MIN_POLL);
	int pid = records->tasks.workload;

	if (pid && plan->measured_by != TASK_CGROUP && !plan->pids && !plan->tids &&
	    !plan->cgroups.nr) {
		struct task *task = tasks_get(&records->tasks, pid, pid, clock_ns(CLOCK_MONOTONIC));

		mbm_reserve(records->mbm, task,
			    plan->measured_by == TASK_THREAD ? task->thread : task->process);
	}
	nanosleep(&span, NULL);
	end_interval(sw);
}

static int switch_attach(struct source *source, int pid, bool at_exec)
{
	(void)at_exec;
	to_switch(source)->records.tasks.workload = pid;
	return 0;
}

static int switch_start(struct source *source)
{
	struct switch_source *sw = to_switch(source);
	struct records *records = &sw->records;

	entity_get_target(&records->entities, records->nobody);
	if (records->mbm)
		warm_up(sw);
	records_drain(records);
	if (sw->direct->ops->start(sw->direct))
		return -1;
	sw->start = end_interval(sw);
	if (records->mbm)
		mbm_read(records->mbm, true);
	entities_move_on(&records->entities);
	snapshot_clear(&source->record.snapshot, sw->targets.nr_readings);
	records->lost = false;
	return start_timer(sw);
}

static void copy_devices(struct switch_source *sw)
{
	const struct snapshot *from = &sw->direct->record.snapshot;
	struct snapshot *to = &sw->source.record.snapshot;

	for (int i = 0; i < sw->records.nr_cpus; i++)
		for_each_counter(counter, &sw->targets.list[i])
			if (sw->source.plan->events[counter->event].encoding.on_device)
				to->readings[counter->reading] = from->readings[counter->reading];
}

static void flag_faulty(struct switch_source *sw)
{
	struct records *records = &sw->records;
	struct reading *readings = sw->source.record.snapshot.readings;
	const struct target *targets = sw->targets.list;

	for_each_cpu(&sw->records) {
		for_each_counter(counter, &targets[cpu->target])
			if ((cpu->group.faulty || (records->lost && sw->source.plan->follows)) &&
			    !sw->source.plan->events[counter->event].encoding.on_device)
				readings[counter->reading].flags |= READING_FAULTY;
		cpu->group.faulty = false;
	}
	if (!records->lost)
		return;
	for_each_counter(counter, &targets[records->nobody->target])
		readings[counter->reading].flags |= READING_FAULTY;
	records->lost = false;
}

static void take_snapshot(struct switch_source *sw)
{
	struct snapshot *snapshot = &sw->source.record.snapshot;
	struct records *records = &sw->records;
	u64 time = end_interval(sw);

	snapshot->seq = sw->direct->record.snapshot.seq;
	snapshot->time = time - sw->start;
	snapshot->interim = sw->direct->record.snapshot.interim;
	if (time - sw->pruned >= PRUNE_EVERY) {
		sw->pruned = time;
		tasks_prune(&records->tasks, time);
		cgroups_prune(&records->cgroups);
	}
	if (records->mbm)
		mbm_read(records->mbm, true);
	copy_devices(sw);
	reopen_closed(sw);
		flag_faulty(sw);
}

static void catch_up(struct switch_source *sw)
{
	u64 expirations;

	drop_if_slept(sw);
	records_drain(&sw->records);
	if (read(sw->timer_fd, &expirations, sizeof(expirations)) > 0)
		on_timer(sw);
}

static void move_on(struct switch_source *sw)
{
	if (sw->gave)
		entities_move_on(&sw->records.entities);
	sw->gave = false;
}

static enum record_type switch_next(struct source *source)
{
	struct switch_source *sw = to_switch(source);
	struct records *records = &sw->records;
	bool gave = sw->gave;
	int ret;

	if (sw->due) {
		sw->due = false;
		sw->gave = true;
		return RECORD_SNAPSHOT;
	}
	move_on(sw);
	if (!gave && !sw->stopped)
		catch_up(sw);
	ret = sw->direct->ops->next(sw->direct);
	if (ret > 0) {
		take_snapshot(sw);
	} else if (!ret && !sw->stopped && records->entities.nr_ended >= MAX_ENDED) {
		source->record.snapshot.interim = true;
		if (records->mbm)
			mbm_read(records->mbm, false);
		ret = RECORD_SNAPSHOT;
	}
	sw->gave = ret > 0;
	return ret;
}

static int switch_read_now(struct source *source)
{
	struct switch_source *sw = to_switch(source);
	struct source *direct = sw->direct;

	move_on(sw);
	catch_up(sw);
	if (direct->ops->read_now(direct) || direct->ops->next(direct) < 0)
		return -1;
	take_snapshot(sw);
	sw->due = true;
	return 0;
}

static int switch_stop(struct source *source)
{
	struct switch_source *sw = to_switch(source);

	move_on(sw);
	catch_up(sw);
	sw->stopped = true;
	return sw->direct->ops->stop(sw->direct);
}

static int switch_refresh(struct source *source)
{
	struct switch_source *sw = to_switch(source);

	move_on(sw);
	drop_if_slept(sw);
	records_drain(&sw->records);
	read_all(sw);
	records_drain(&sw->records);
	close_broken(sw);
	reopen_closed(sw);
	return sw->direct->ops->refresh(sw->direct);
}

static void switch_close(struct source *source)
{
	struct switch_source *sw = to_switch(source);

	records_free(&sw->records);
	for (int i = 0; i < sw->nr_rotations; i++)
		rotation_free(&sw->rotations[i]);
	source_close(sw->direct);
	close_fd(&sw->timer_fd);
	close_fd(&source->fd);
	free(source->record.snapshot.readings);
	targets_free(&sw->targets);
	free(sw->rotations);
	free(sw);
}

static const struct source_ops switch_ops = {
	.attach = switch_attach,
	.start = switch_start,
	.next = switch_next,
	.read_now = switch_read_now,
	.stop = switch_stop,
	.refresh = switch_refresh,
	.close = switch_close,
};

static int explain(int err, struct reason *why)
{
	if (err == -ENOMEM)
		return refuse(why, err, "cannot lock the memory for the records of switches: raise 'ulimit -l' or kernel.perf_event_mlock_kb, or run as root");
	if (err == -EMFILE)
		return refuse(why, err, "too many open files: each event takes one per CPU; raise 'ulimit -n', or count fewer");
	if (err == -EINVAL)
		return refuse(why, err, "the kernel cannot sample the counters at context switches; --by cgroup takes Linux 5.7 and CONFIG_CGROUP_PERF");
	return refuse(why, err, "cannot sample the context switches: %s", strerror(-err));
}

/* A pinned group that does not get its counters stops, until it is enabled again. */
static int trial_add(struct group_trial *ops, const struct event *event)
{
	struct trial *trial = container_of(ops, struct trial, ops);
	struct group *group = &trial->group;
	u64 values[MAX_GROUP_VALUES];
	int err = group_add(group, event, NULL);

	if (err && !attr_is_lacking(err) && !trial->err)
		trial->err = group_explain(err, event, trial->why);
	if (err || group_fetch(group, (void *)values) > 0)
		return err;
	group_remove(group, group->nr - 1);
	if (group->nr)
		group_enable(group);
	return -EBUSY;
}

static void trial_truncate(struct group_trial *ops, int nr)
{
	struct group *group = &container_of(ops, struct trial, ops)->group;

	while (group->nr > nr)
		group_remove(group, group->nr - 1);
}

/* Whether the kernel counts the event in a CPU's group. The clock is the group's own time. */
static bool is_member(const struct event *event)
{
	return !event->encoding.on_device && event->encoding.type != TYPE_TIMER &&
	       !(event->id.traits & (EVENT_CLOCK | EVENT_TRAFFIC));
}

static int plan_cpu(struct rotation *rotation, const struct open_args *args,
		    const struct target *cpu, struct reason *why)
{
	struct trial trial = {
		.ops = { trial_add, trial_truncate },
		.group = {
			.members = xcalloc(cpu->nr_counters, sizeof(struct member)),
			.cpu = cpu->id.cpu,
			.pid = -1,
			.at_once = true,
			.whole = true,
			.pinned = true,
		},
		.why = why,
	};
	int *events = xcalloc(cpu->nr_counters, sizeof(*events)), nr = 0;

	for_each_counter(counter, cpu) {
		const struct event *event = &args->plan->events[counter->event];

		if (is_member(event) && !event->unsupported)
			events[nr++] = counter->event;
	}
	rotation_plan(rotation, args->plan, events, nr, &trial.ops);
	for (int i = 0; args->draft && i < nr; i++)
		args->draft->events[events[i]].unsupported = !rotation_has(rotation, events[i]);
	free(trial.group.members);
	free(events);
	return trial.err;
}

static bool have_same_members(const struct plan *plan, const struct target *a,
			      const struct target *b)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (is_member(&plan->events[i]) && !target_counter(a, i) != !target_counter(b, i))
			return false;
	return true;
}

/* All are planned before any takes its CPU's counters. */
static int add_cpus(struct switch_source *sw, const struct open_args *args, struct reason *why)
{
	const struct target *targets = sw->targets.list;
	int err = 0;

	for (int i = 0; !err && i < sw->targets.nr && target_in_scopes(&targets[i]); i++) {
		struct rotation *new = &sw->rotations[sw->nr_rotations];
		int alike = 0;

		while (!have_same_members(args->plan, &targets[alike], &targets[i]))
			alike++;
		if (alike == i) {
			err = plan_cpu(new, args, &targets[i], why);
			sw->nr_rotations++;
			sw->nr_sets = MAX(sw->nr_sets, new->nr_sets);
		}
		records_add_cpu(&sw->records, alike == i ? new : sw->records.cpus[alike].rotation);
	}
	for_each_cpu(&sw->records) {
		int ret = err ? 0 : open_cpu(sw, cpu);

		if (ret)
			err = explain(ret, why);
	}
	return err;
}

static void complete_traffic(struct plan *plan, bool measured)
{
	bool estimated = false;

	for (int i = 0; i < plan->nr_events; i++) {
		struct event *event = &plan->events[i];

		estimated |= event->encoding.last_level && !event->unsupported;
		if (!strcmp(event->spelling, TRAFFIC_ESTIMATED))
			event->unsupported = !estimated;
		else if (!strcmp(event->spelling, TRAFFIC_MEASURED))
			event->unsupported = !measured;
	}
}

static int open_descriptors(struct switch_source *sw, struct reason *why)
{
	struct epoll_event input = { .events = EPOLLIN };
	int fd = epoll_create1(EPOLL_CLOEXEC);

	sw->source.fd = fd;
	sw->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (epoll_ctl(fd, EPOLL_CTL_ADD, sw->timer_fd, &input) ||
	    epoll_ctl(fd, EPOLL_CTL_ADD, sw->direct->fd, &input))
		return refuse(why, -EIO, "cannot make a timer: %s", strerror(errno));
	return 0;
}

int source_open_switch(struct source **source, const struct open_args *args, struct reason *why)
{
	const struct plan *plan = args->plan;
	struct switch_source *sw;
	struct source *direct;
	int err = source_open_direct(&direct, args, why);

	if (err)
		return err;
	sw = xcalloc(1, sizeof(*sw));
	sw->source = (struct source){ .ops = &switch_ops, .plan = plan };
	sw->direct = direct;
	targets_copy(&sw->targets, &plan->targets);
	sw->source.record.targets = &sw->targets;
	sw->rotations = xcalloc(sw->targets.nr, sizeof(*sw->rotations));
	descriptors_make_room(sw->targets.nr_readings + 2 * sw->targets.nr + MAX_MONITORS);
	snapshot_grow(&sw->source.record.snapshot, 0, sw->targets.nr_readings);
	has_slept(&sw->asleep);
	records_init(&sw->records, plan, &sw->targets, &sw->source.record.snapshot);
	err = open_descriptors(sw, why) ?: add_cpus(sw, args, why);
	if (err) {
		switch_close(&sw->source);
		return err;
	}
	if (args->draft)
		complete_traffic(args->draft, sw->records.mbm);
	if (cgroups_are_needed(plan))
		cgroups_note_if_merged();
	*source = &sw->source;
	return 0;
}
