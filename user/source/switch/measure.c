// SPDX-License-Identifier: GPL-2.0
/*
 * RMIDs are few, so they go to those that use the CPUs most. A thread is moved only once it has
 * been seen to run, and a child is born in its parent's group. The readings keep account of both,
 * so a figure is called measured only if its monitor had nearly all of its threads, and no others.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/resctrl/resctrl.h"
#include "source/switch/measure.h"

/* AMD's RMIDs share as few as 64 counters, two to a group, and with more they miscount. */
#define MOST_ON_AMD		30

/* Holders are compared by their CPU time in this long. A monitor takes a hundredth of that. */
#define PERIOD			NSEC_PER_SEC
#define BUSY_ENOUGH		(PERIOD / 100)
#define IDLE_PERIODS		5

struct monitor {
	struct resctrl_group group;
	struct holder *holder;	/* NULL if it is free */
	u64 serial;
	u64 inside;		/* its holder's running time, when it was last read */
	u64 ran;		/* the holder's, when the period began */
	u64 busy;		/* in the period before */
	int idle_periods;
};

/* The holder counts as a user until then. */
struct move {
	int tid;
	struct holder *holder;
};

struct measure {
	struct holders *holders;
	struct tasks *tasks;
	int event;
	struct monitor *monitors;
	int nr_monitors;
	u64 nr_made;
	struct move *moves;
	int nr_moves, room;
	u64 period, period_start;
	u64 full_until;
	bool noted_full, noted_taken;
};

struct measure *measure_open(struct holders *holders, struct tasks *tasks)
{
	const struct plan *plan = holders->plan;
	struct measure *measure;
	struct reason why;
	int nr_rmids = resctrl_prepare(&why);

	if (!nr_rmids) {
		note("--resctrl measures nothing, so any traffic is an estimate: %s", why.text);
		return NULL;
	}
	measure = xcalloc(1, sizeof(*measure));
	*measure = (struct measure){
		.holders = holders,
		.tasks = tasks,
		.event = plan_find_spelling(plan, TRAFFIC_MEASURED),
		.nr_monitors = MIN(nr_rmids, strcmp(plan->machine.cpu.vendor, AMD) ? MOST_MONITORS : MOST_ON_AMD),
		.period_start = clock_ns(CLOCK_MONOTONIC),
	};
	measure->monitors = xcalloc(measure->nr_monitors, sizeof(*measure->monitors));
	return measure;
}

/* The first that is in use, from @monitor on; or NULL. */
static struct monitor *in_use(const struct measure *measure, struct monitor *monitor)
{
	for (; monitor < measure->monitors + measure->nr_monitors; monitor++)
		if (monitor->holder)
			return monitor;
	return NULL;
}

/* Declares "monitor". */
#define for_each_monitor(measure)							\
	for (struct monitor *monitor = in_use(measure, (measure)->monitors); monitor;	\
	     monitor = in_use(measure, monitor + 1))

static struct reading *reading_of(const struct measure *measure, const struct holder *holder)
{
	return holder_reading(measure->holders, holder, measure->event);
}

static void read_monitor(struct measure *measure, struct monitor *monitor)
{
	struct reading *reading = reading_of(measure, monitor->holder);

	if (!resctrl_group_read(&monitor->group, &reading->count))
		reading->starved += reading->running - MIN(monitor->inside, reading->running);
	monitor->inside = reading->running;
}

static void remove_monitor(struct measure *measure, struct monitor *monitor)
{
	resctrl_group_remove(&monitor->group);
	monitor->holder->monitor = NULL;
	monitor->holder = NULL;
	measure->full_until = 0;
}

void measure_close(struct measure *measure)
{
	if (!measure)
		return;
	for_each_monitor(measure)
		remove_monitor(measure, monitor);
	for (int i = 0; i < measure->nr_moves; i++)
		holder_put(measure->holders, measure->moves[i].holder);
	free(measure->moves);
	free(measure->monitors);
	free(measure);
}

static struct monitor *find_monitor(const struct measure *measure, u64 serial)
{
	for_each_monitor(measure)
		if (monitor->serial == serial)
			return monitor;
	return NULL;
}

static u64 busy_now(const struct measure *measure, const struct holder *holder)
{
	return holder->period == measure->period ? holder->ran - holder->ran_before : 0;
}

static void queue_move(struct measure *measure, struct task *task, struct holder *holder)
{
	if (task->placement.queued)
		return;
	task->placement.queued = true;
	if (measure->nr_moves == measure->room) {
		measure->room = 2 * measure->room + 16;
		measure->moves = xreallocarray(measure->moves, measure->room, sizeof(struct move));
	}
	holder->nr_users++;
	measure->moves[measure->nr_moves++] = (struct move){ task->tid, holder };
}

void measure_ran(struct measure *measure, struct task *task, struct holder *holder, u64 ns, u64 time)
{
	struct placement *placement = &task->placement;
	struct monitor *host = placement->monitor ? find_monitor(measure, placement->monitor) : NULL;
	u64 inside = host && time > placement->since ? MIN(ns, time - placement->since) : 0;
	bool due = time > placement->checked + PERIOD, wants_one;

	if (holder->period != measure->period) {
		holder->period = measure->period;
		holder->ran_before = holder->ran - ns;
	}
	reading_of(measure, holder)->enabled += ns;
	if (host && host->holder == holder)
		reading_of(measure, holder)->running += inside;
	else if (host)
		reading_of(measure, host->holder)->starved += inside;

	wants_one = !holder->monitor && busy_now(measure, holder) >= BUSY_ENOUGH &&
		    time >= measure->full_until;
	if (placement->taken ? due : host != holder->monitor || wants_one || (host && due))
		queue_move(measure, task, holder);
}

static u64 busy_lately(const struct measure *measure, const struct monitor *monitor)
{
	return MAX(monitor->busy, busy_now(measure, monitor->holder));
}

/* An RMID that is freed may be of use only a second later, once its lines have left the cache. */
static void run_short(struct measure *measure, const struct holder *needy)
{
	struct monitor *least = NULL;
	int nr = 0;

	for_each_monitor(measure) {
		nr++;
		if (!least || busy_lately(measure, monitor) < busy_lately(measure, least))
			least = monitor;
	}
	if (!measure->noted_full)
		note("resctrl is out of RMIDs or counters after %d groups: the busiest are measured, and the rest estimated",
		     nr);
	measure->noted_full = true;
	if (least && busy_lately(measure, least) * 2 < busy_now(measure, needy)) {
		read_monitor(measure, least);
		remove_monitor(measure, least);
	}
	measure->full_until = clock_ns(CLOCK_MONOTONIC) + PERIOD / 4;
}

static void make_monitor(struct measure *measure, struct holder *holder, const char *control)
{
	struct monitor *monitor = measure->monitors, *end = monitor + measure->nr_monitors;
	int err;

	while (monitor < end && monitor->holder)
		monitor++;
	err = monitor < end ? resctrl_group_make(&monitor->group, control) : -ENOSPC;
	if (err == -ENOSPC || err == -EBUSY) {
		run_short(measure, holder);
	} else if (err && err != -EAGAIN) {
		note("cannot make a resctrl group, so further traffic is an estimate: %s",
		     strerror(-err));
		measure->full_until = UINT64_MAX;
	}
	if (err)
		return;
	*monitor = (struct monitor){
		.group = monitor->group,
		.holder = holder,
		.serial = ++measure->nr_made,
		.inside = reading_of(measure, holder)->running,
		.ran = holder->ran,
		.busy = busy_now(measure, holder),
	};
	holder->monitor = monitor;
}

static void leave_alone(struct measure *measure, struct task *task)
{
	struct monitor *host = find_monitor(measure, task->placement.monitor);

	/* It was taken from us, and nothing tells when. */
	if (host)
		reading_of(measure, host->holder)->flags |= READING_FAULTY;
	if (!measure->noted_taken)
		note("some threads are in another monitor's resctrl group, and stay there: their traffic is an estimate");
	measure->noted_taken = true;
	task->placement.monitor = 0;
	task->placement.taken = true;
}

static void place(struct measure *measure, struct task *task, struct holder *holder,
		  const struct resctrl_seat *seat, bool wants_one)
{
	struct placement *placement = &task->placement;
	const struct monitor *monitor;

	if (resctrl_seat_is_taken(seat)) {
		leave_alone(measure, task);
		return;
	}
	if (!holder->monitor && wants_one)
		make_monitor(measure, holder, seat->control);
	monitor = holder->monitor;
	/* Moving it to another control group would change its share of the cache. */
	placement->taken = monitor && strcmp(monitor->group.control, seat->control) != 0;
	if (monitor && !placement->taken) {
		if (placement->monitor == monitor->serial && !strcmp(seat->monitor, monitor->group.name))
			return;
		placement->monitor = resctrl_join(&monitor->group, task->tid) ? monitor->serial : 0;
		placement->since = clock_ns(CLOCK_MONOTONIC);
	} else if (!*seat->monitor || resctrl_leave(seat, task->tid)) {
		placement->monitor = 0;
	}
}

static void locate_and_place(struct measure *measure, struct task *task, struct holder *holder,
			     bool wants_one)
{
	struct resctrl_seat seat;

	task->placement.checked = clock_ns(CLOCK_MONOTONIC);
	if (resctrl_locate(task->pid, task->tid, &seat))
		place(measure, task, holder, &seat, wants_one);
	resctrl_seat_free(&seat);
}

void measure_reserve(struct measure *measure, struct task *task, struct holder *holder)
{
	if (holder_get_target(measure->holders, holder))
		locate_and_place(measure, task, holder, true);
}

static void end_period(struct measure *measure, u64 now)
{
	for_each_monitor(measure) {
		monitor->busy = monitor->holder->ran - monitor->ran;
		monitor->ran = monitor->holder->ran;
		monitor->idle_periods = monitor->busy ? 0 : monitor->idle_periods + 1;
		if (monitor->idle_periods < IDLE_PERIODS)
			continue;
		read_monitor(measure, monitor);
		remove_monitor(measure, monitor);
	}
	measure->period++;
	measure->period_start = now;
}

static int busiest_first(const void *a, const void *b, void *measure)
{
	u64 x = busy_now(measure, ((const struct move *)a)->holder);
	u64 y = busy_now(measure, ((const struct move *)b)->holder);

	return (x < y) - (x > y);
}

void measure_arrange(struct measure *measure)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (measure->nr_moves)
		qsort_r(measure->moves, measure->nr_moves, sizeof(struct move), busiest_first, measure);
	for (int i = 0; i < measure->nr_moves; i++) {
		struct task *task = tasks_find(measure->tasks, measure->moves[i].tid);
		struct holder *holder = measure->moves[i].holder;

		if (task && task->placement.queued && !task->exited)
			locate_and_place(measure, task, holder,
					 busy_now(measure, holder) >= BUSY_ENOUGH &&
					 now >= measure->full_until);
		if (task)
			task->placement.queued = false;
		holder_put(measure->holders, holder);
	}
	measure->nr_moves = 0;
	if (now - measure->period_start >= PERIOD)
		end_period(measure, now);
}

void measure_read(struct measure *measure, bool all)
{
	for_each_monitor(measure) {
		bool ended = !monitor->holder->nr_users;

		if (all || ended)
			read_monitor(measure, monitor);
		if (ended)
			remove_monitor(measure, monitor);
	}
}
