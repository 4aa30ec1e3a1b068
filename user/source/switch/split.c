// SPDX-License-Identifier: GPL-2.0
/*
 * The direct source keeps the deadlines and counts the devices. At each of its snapshots every lane
 * is cut, and a probe tells whose the last stretch was, since a busy task may never switch.
 */
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "util/descriptors.h"
#include "util/sleep.h"
#include "pmu/machine.h"
#include "source/perf/attr.h"
#include "source/perf/direct.h"
#include "source/switch/records.h"
#include "source/switch/split.h"

/*
 * A turn takes several system calls for each CPU, so with more CPUs it lasts longer. The first are
 * shorter, and double with each round, so that a brief command has every event counted.
 */
#define FIRST_TURN	(2 * NSEC_PER_MSEC)
#define SHORTEST_TURN	(50 * NSEC_PER_MSEC)
#define TURN_PER_CPU	(5 * NSEC_PER_MSEC)
/* resctrl misses a thread until it is moved, so then the lanes are looked at more often. */
#define SHORTEST_LOOK	(20 * NSEC_PER_MSEC)

#define LONGEST_WAIT	(500 * NSEC_PER_MSEC)

/* So many owners that have ended are handed on at once, which keeps our memory flat. */
#define MOST_ENDED	256
#define SWEEP_EVERY	(900 * NSEC_PER_MSEC)

struct split {
	struct source source;
	struct plan *plan;
	struct source *direct;
	int nr_cpus;		/* the run's first targets */
	struct rota *rotas;
	int nr_rotas;
	struct records records;
	int timer_fd;
	u64 turn, full_turn, next_turn;	/* 0 if no event takes turns */
	int nr_sets;
	u64 nr_turns;
	u64 asleep, swept, start;
	bool gave;		/* a snapshot, which has been used by the next call */
	bool due;		/* the snapshot of a cut has been taken, and not yet given */
	bool stopped;
};

/* Declares "feed". */
#define for_each_feed(split)					\
	for (struct feed *feed = (split)->records.feeds;	\
	     feed < (split)->records.feeds + (split)->records.nr_feeds; feed++)

static struct split *to_split(struct source *source)
{
	return container_of(source, struct split, source);
}

static int open_feed(struct split *split, struct feed *feed)
{
	struct epoll_event input = { .events = EPOLLIN };
	int err = lane_open(&feed->lane);

	if (!err && epoll_ctl(split->source.fd, EPOLL_CTL_ADD, feed->lane.sampler_fd, &input))
		err = -errno;
	return err;
}

static void give_up(struct split *split, struct feed *feed)
{
	records_drain(&split->records);
	records_abandon(&split->records, feed);
	lane_close(&feed->lane);
	feed->lane.faulty = true;
}

static void reopen_closed(struct split *split)
{
	struct cpuset online;
	bool asked = false;

	for_each_feed(split) {
		if (lane_is_open(&feed->lane))
			continue;
		if (!asked && !machine_online(&online))
			return;
		asked = true;
		if (online.has[feed->lane.cpu]) {
			open_feed(split, feed);
			feed->lane.faulty = true;
		}
	}
}

/* Cut each lane, and return the middle of that time. */
static u64 cut_all(struct split *split)
{
	u64 begin = clock_ns(CLOCK_MONOTONIC);

	for_each_feed(split) {
		if (lane_is_open(&feed->lane) && !lane_cut(&feed->lane))
			feed->broken = true;
		feed->closed_at = clock_ns(CLOCK_MONOTONIC);
	}
	return begin + (clock_ns(CLOCK_MONOTONIC) - begin) / 2;
}

static void close_broken(struct split *split)
{
	for_each_feed(split) {
		if (feed->broken)
			give_up(split, feed);
		feed->broken = false;
	}
}

/* Probe just the lanes whose cut has no owner yet. Returns whether there are any. */
static bool probe_unclosed(struct split *split)
{
	bool any = false;

	for_each_feed(split) {
		lane_probe(&feed->lane, feed->closing && !feed->closed);
		any |= feed->closing && !feed->closed;
	}
	return any;
}

/* If a CPU does not answer in time, its last stretch goes to the next interval, and is marked. */
static u64 end_interval(struct split *split)
{
	u64 time = cut_all(split), pause = PROBE_PERIOD_NS;

	for_each_feed(split)
		feed->closing = lane_is_open(&feed->lane) && !feed->broken;
	for (; probe_unclosed(split) && pause < LONGEST_WAIT; pause *= 2) {
		struct timespec span = to_timespec(pause);

		nanosleep(&span, NULL);
		records_drain(&split->records);
	}
	/* Closing a lane drains them all, so the others must still stop at their cuts. */
	for_each_feed(split)
		feed->closed |= feed->closing;
	probe_unclosed(split);
	close_broken(split);
	for_each_feed(split) {
		feed->closing = false;
		feed->closed = false;
	}
	return time;
}

/* What the counters hold after a sleep is not a count. */
static void drop_if_slept(struct split *split)
{
	if (!has_slept(&split->asleep))
		return;
	for_each_feed(split) {
		feed->lane.faulty |= lane_is_open(&feed->lane);
		lane_close(&feed->lane);
		records_abandon(&split->records, feed);
	}
	reopen_closed(split);
}

static void take_turns(struct split *split)
{
	for_each_feed(split)
		if (lane_is_open(&feed->lane) && feed->lane.rota->nr_sets)
			feed->broken = !lane_turn(&feed->lane);
	records_drain(&split->records);
	close_broken(split);
}

static int set_timer(struct split *split)
{
	u64 look = MAX(SHORTEST_LOOK, split->nr_cpus * TURN_PER_CPU);
	u64 period = !split->records.measure ? split->turn : split->turn ? MIN(look, split->turn) : look;
	struct itimerspec times = { to_timespec(period), to_timespec(period / 2) };

	return timerfd_settime(split->timer_fd, 0, &times, NULL);
}

static void on_timer(struct split *split)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (split->turn && now >= split->next_turn) {
		take_turns(split);
		split->next_turn = now + split->turn - split->turn / 8;
		if (split->turn < split->full_turn && ++split->nr_turns % split->nr_sets == 0) {
			split->turn = MIN(2 * split->turn, split->full_turn);
			set_timer(split);
		}
	}
	if (split->records.measure)
		end_interval(split);
}

static int start_timer(struct split *split)
{
	for (int i = 0; i < split->nr_rotas; i++)
		split->nr_sets = MAX(split->nr_sets, split->rotas[i].nr_sets);
	split->full_turn = split->nr_sets ? MAX(SHORTEST_TURN, split->nr_cpus * TURN_PER_CPU) : 0;
	/* Each set is to have a turn in each interval. */
	if (split->nr_sets && split->plan->interval)
		split->full_turn = MAX(MIN(split->full_turn, split->plan->interval / split->nr_sets / 2),
				       NSEC_PER_MSEC);
	split->turn = MIN(split->full_turn, MAX(FIRST_TURN, split->full_turn / 32));
	return set_timer(split) ? fail("cannot set a timer: %s", strerror(errno)) : 0;
}

/* Let those that are busy already get their monitors, so that the first interval is measured. */
static void warm_up(struct split *split)
{
	struct records *records = &split->records;
	struct timespec span = to_timespec(4 * SHORTEST_LOOK);
	int pid = records->tasks.workload;

	if (pid && split->plan->measured_by != TASK_CGROUP && !split->plan->pids && !split->plan->tids &&
	    !split->plan->cgroups.nr) {
		struct task *task = tasks_get(&records->tasks, pid, pid, clock_ns(CLOCK_MONOTONIC));

		measure_reserve(records->measure, task,
				split->plan->measured_by == TASK_THREAD ? task->thread : task->process);
	}
	nanosleep(&span, NULL);
	end_interval(split);
}

static int split_attach(struct source *source, int pid, bool at_exec)
{
	(void)at_exec;
	to_split(source)->records.tasks.workload = pid;
	return 0;
}

static int split_start(struct source *source)
{
	struct split *split = to_split(source);
	struct records *records = &split->records;

	holder_get_target(&records->holders, records->nobody);
	if (records->measure)
		warm_up(split);
	records_drain(records);
	if (split->direct->ops->start(split->direct))
		return -1;
	split->start = end_interval(split);
	if (records->measure)
		measure_read(records->measure, true);
	holders_move_on(&records->holders);
	snapshot_clear(&source->record.snapshot, split->plan->targets.nr_readings);
	records->lost = false;
	return start_timer(split);
}

static void copy_devices(struct split *split)
{
	const struct snapshot *from = &split->direct->record.snapshot;
	struct snapshot *to = &split->source.record.snapshot;

	for (int i = 0; i < split->nr_cpus; i++)
		for_each_counter(counter, &split->plan->targets.list[i])
			if (split->plan->events[counter->event].encoding.on_device)
				to->readings[counter->reading] = from->readings[counter->reading];
}

static void mark(struct split *split)
{
	struct records *records = &split->records;
	struct reading *readings = split->source.record.snapshot.readings;
	const struct target *targets = split->plan->targets.list;

	for_each_feed(split) {
		for_each_counter(counter, &targets[feed->lane.target])
			if ((feed->lane.faulty || (records->lost && split->plan->follows)) &&
			    !split->plan->events[counter->event].encoding.on_device)
				readings[counter->reading].flags |= READING_FAULTY;
		feed->lane.faulty = false;
	}
	if (!records->lost)
		return;
	for_each_counter(counter, &targets[records->nobody->target])
		readings[counter->reading].flags |= READING_FAULTY;
	records->lost = false;
}

static void take_snapshot(struct split *split)
{
	struct snapshot *snapshot = &split->source.record.snapshot;
	struct records *records = &split->records;
	u64 time = end_interval(split);

	snapshot->seq = split->direct->record.snapshot.seq;
	snapshot->time = time - split->start;
	snapshot->interim = split->direct->record.snapshot.interim;
	if (time - split->swept >= SWEEP_EVERY) {
		split->swept = time;
		tasks_sweep(&records->tasks, time);
		cgroups_sweep(&records->cgroups);
	}
	if (records->measure)
		measure_read(records->measure, true);
	copy_devices(split);
	reopen_closed(split);
	mark(split);
}

static void catch_up(struct split *split)
{
	u64 expirations;

	drop_if_slept(split);
	records_drain(&split->records);
	if (read(split->timer_fd, &expirations, sizeof(expirations)) > 0)
		on_timer(split);
}

static void move_on(struct split *split)
{
	if (split->gave)
		holders_move_on(&split->records.holders);
	split->gave = false;
}

static enum record_type split_next(struct source *source)
{
	struct split *split = to_split(source);
	struct records *records = &split->records;
	bool gave = split->gave;
	int ret;

	if (split->due) {
		split->due = false;
		split->gave = true;
		return 1;
	}
	move_on(split);
	if (!gave && !split->stopped)
		catch_up(split);
	ret = split->direct->ops->next(split->direct);
	if (ret > 0) {
		take_snapshot(split);
	} else if (!ret && !split->stopped && records->holders.nr_ended >= MOST_ENDED) {
		source->record.snapshot.interim = true;
		if (records->measure)
			measure_read(records->measure, false);
		ret = 1;
	}
	split->gave = ret > 0;
	return ret;
}

static int split_cut(struct source *source)
{
	struct split *split = to_split(source);
	struct source *direct = split->direct;

	move_on(split);
	catch_up(split);
	if (direct->ops->read_now(direct) || direct->ops->next(direct) < 0)
		return -1;
	take_snapshot(split);
	split->due = true;
	return 0;
}

static int split_stop(struct source *source)
{
	struct split *split = to_split(source);

	move_on(split);
	catch_up(split);
	split->stopped = true;
	return split->direct->ops->stop(split->direct);
}

static int split_refresh(struct source *source)
{
	struct split *split = to_split(source);

	move_on(split);
	drop_if_slept(split);
	records_drain(&split->records);
	cut_all(split);
	records_drain(&split->records);
	close_broken(split);
	reopen_closed(split);
	return split->direct->ops->refresh(split->direct);
}

static void split_close(struct source *source)
{
	struct split *split = to_split(source);

	records_free(&split->records);
	for (int i = 0; i < split->nr_rotas; i++)
		rota_free(&split->rotas[i]);
	split->direct->ops->close(split->direct);
	if (split->timer_fd >= 0)
		close(split->timer_fd);
	if (source->fd >= 0)
		close(source->fd);
	free(source->record.snapshot.readings);
	free(split->rotas);
	free(split);
}

static const struct source_ops split_ops = {
	.attach = split_attach,
	.start = split_start,
	.next = split_next,
	.read_now = split_cut,
	.stop = split_stop,
	.refresh = split_refresh,
	.close = split_close,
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

/* All are planned before any lane takes its CPU's counters. */
static int add_feeds(struct split *split, struct reason *why)
{
	struct plan *plan = split->plan;
	int err = 0;

	for (int i = 0; !err && i < split->nr_cpus; i++) {
		struct rota *rota = split->rotas, *end = rota + split->nr_rotas;

		while (rota < end && !rota_serves(rota, plan, &plan->targets.list[i]))
			rota++;
		if (rota == end)
			err = rota_plan(&split->rotas[split->nr_rotas++], plan, &plan->targets.list[i], why);
		records_add_feed(&split->records, i, rota);
	}
	for_each_feed(split) {
		int ret = err ? 0 : open_feed(split, feed);

		if (ret)
			err = explain(ret, why);
	}
	return err;
}

static void settle_events(struct split *split)
{
	struct plan *plan = split->plan;
	bool estimated = false;

	for (int i = 0; i < plan->nr_events; i++) {
		struct event *event = &plan->events[i];

		estimated |= event->encoding.last_level && !event->unsupported;
		if (!strcmp(event->spelling, TRAFFIC_ESTIMATED))
			event->unsupported = !estimated;
		else if (!strcmp(event->spelling, TRAFFIC_MEASURED))
			event->unsupported = !split->records.measure;
	}
}

static int open_descriptors(struct split *split, struct reason *why)
{
	struct epoll_event input = { .events = EPOLLIN };
	int fd = epoll_create1(EPOLL_CLOEXEC);

	split->source.fd = fd;
	split->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (epoll_ctl(fd, EPOLL_CTL_ADD, split->timer_fd, &input) ||
	    epoll_ctl(fd, EPOLL_CTL_ADD, split->direct->fd, &input))
		return refuse(why, -EIO, "cannot make a timer: %s", strerror(errno));
	return 0;
}

int source_open_split(struct source **source, struct plan *plan, struct reason *why)
{
	struct source *direct;
	struct split *split;
	int err = source_open_direct(&direct, plan, why);

	if (err)
		return err;
	split = xcalloc(1, sizeof(*split));
	*split = (struct split){
		.source = { .ops = &split_ops, .plan = plan },
		.plan = plan,
		.direct = direct,
		.rotas = xcalloc(plan->targets.nr, sizeof(*split->rotas)),
	};
	while (split->nr_cpus < plan->targets.nr && !plan->targets.list[split->nr_cpus].of_task)
		split->nr_cpus++;
	descriptors_make_room(plan->targets.nr_readings + 2 * plan->targets.nr + MOST_MONITORS);
	snapshot_grow(&split->source.record.snapshot, 0, plan->targets.nr_readings);
	has_slept(&split->asleep);
	records_init(&split->records, plan, &split->source.record.snapshot);
	err = open_descriptors(split, why) ?: add_feeds(split, why);
	if (err) {
		split_close(&split->source);
		return err;
	}
	settle_events(split);
	if (cgroups_are_needed(plan))
		cgroups_note_if_merged();
	*source = &split->source;
	return 0;
}
