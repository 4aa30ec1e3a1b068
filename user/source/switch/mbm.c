// SPDX-License-Identifier: GPL-2.0
/*
 * RMIDs are few, so they go to those that use the CPUs most. A thread is moved only once it has
 * been seen to run, and a child is born in its parent's group. The readings keep account of both,
 * so traffic is called measured only if its monitor had nearly all of its threads, and no others.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/resctrl/resctrl.h"
#include "source/switch/mbm.h"

/* AMD's RMIDs share as few as 64 counters, two to a group, and with more they miscount. */
#define MAX_ON_AMD		30

/* Entities are compared by their CPU time in this long. A monitor takes a hundredth of that. */
#define PERIOD			NSEC_PER_SEC
#define BUSY_ENOUGH		(PERIOD / 100)
#define IDLE_PERIODS		5

struct monitor {
	struct resctrl_group group;
	struct entity *entity;	/* NULL if it is free */
	u64 serial;
	u64 inside;		/* its entity's running time, when it was last read */
	u64 ran;		/* the entity's, when the period began */
	u64 busy;		/* in the period before */
	int idle_periods;
};

/* The entity counts as a user until then. */
struct move {
	int tid;
	struct entity *entity;
};

struct mbm {
	struct entities *entities;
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

struct mbm *mbm_open(struct entities *entities, struct tasks *tasks)
{
	const struct plan *plan = entities->plan;
	int max_monitors = strcmp(plan->machine.cpu.vendor, AMD) ? MAX_MONITORS : MAX_ON_AMD;
	struct mbm *mbm;
	struct reason why;
	int nr_rmids = resctrl_prepare(&why);

	if (!nr_rmids) {
		note("--resctrl measures nothing, so any traffic is an estimate: %s", why.text);
		return NULL;
	}
	mbm = xcalloc(1, sizeof(*mbm));
	*mbm = (struct mbm){
		.entities = entities,
		.tasks = tasks,
		.event = plan_find_spelling(plan, TRAFFIC_MEASURED),
		.nr_monitors = MIN(nr_rmids, max_monitors),
		.period_start = clock_ns(CLOCK_MONOTONIC),
	};
	mbm->monitors = xcalloc(mbm->nr_monitors, sizeof(*mbm->monitors));
	return mbm;
}

/* The first that is in use, from @monitor on; or NULL. */
static struct monitor *in_use(const struct mbm *mbm, struct monitor *monitor)
{
	for (; monitor < mbm->monitors + mbm->nr_monitors; monitor++)
		if (monitor->entity)
			return monitor;
	return NULL;
}

/* Declares "monitor". */
#define for_each_monitor(mbm)							\
	for (struct monitor *monitor = in_use(mbm, (mbm)->monitors); monitor;	\
	     monitor = in_use(mbm, monitor + 1))

static struct reading *reading_of(const struct mbm *mbm, const struct entity *entity)
{
	return entity_reading(mbm->entities, entity, mbm->event);
}

static void read_monitor(struct mbm *mbm, struct monitor *monitor)
{
	struct reading *reading = reading_of(mbm, monitor->entity);

	if (!resctrl_group_read(&monitor->group, &reading->count))
		reading->starved += reading->running - MIN(monitor->inside, reading->running);
	monitor->inside = reading->running;
}

static void remove_monitor(struct mbm *mbm, struct monitor *monitor)
{
	resctrl_group_remove(&monitor->group);
	monitor->entity->monitor = NULL;
	monitor->entity = NULL;
	mbm->full_until = 0;
}

void mbm_close(struct mbm *mbm)
{
	if (!mbm)
		return;
	for_each_monitor(mbm)
		remove_monitor(mbm, monitor);
	for (int i = 0; i < mbm->nr_moves; i++)
		entity_put(mbm->entities, mbm->moves[i].entity);
	free(mbm->moves);
	free(mbm->monitors);
	free(mbm);
}

static struct monitor *find_monitor(const struct mbm *mbm, u64 serial)
{
	for_each_monitor(mbm)
		if (monitor->serial == serial)
			return monitor;
	return NULL;
}

static u64 busy_now(const struct mbm *mbm, const struct entity *entity)
{
	return entity->period == mbm->period ? entity->ran - entity->ran_before : 0;
}

static void queue_move(struct mbm *mbm, struct task *task, struct entity *entity)
{
	if (task->placement.queued)
		return;
	task->placement.queued = true;
	if (mbm->nr_moves == mbm->room) {
		mbm->room = 2 * mbm->room + 16;
		mbm->moves = xreallocarray(mbm->moves, mbm->room, sizeof(struct move));
	}
	entity->nr_users++;
	mbm->moves[mbm->nr_moves++] = (struct move){ task->tid, entity };
}

void mbm_ran(struct mbm *mbm, struct task *task, struct entity *entity, u64 ns, u64 time)
{
	struct placement *placement = &task->placement;
	struct monitor *host = placement->monitor ? find_monitor(mbm, placement->monitor) : NULL;
	u64 inside = host && time > placement->since ? MIN(ns, time - placement->since) : 0;
	bool due = time > placement->checked + PERIOD, wants_one;

	if (entity->period != mbm->period) {
		entity->period = mbm->period;
		entity->ran_before = entity->ran - ns;
	}
	reading_of(mbm, entity)->enabled += ns;
	if (host && host->entity == entity)
		reading_of(mbm, entity)->running += inside;
	else if (host)
		reading_of(mbm, host->entity)->starved += inside;

	wants_one = !entity->monitor && busy_now(mbm, entity) >= BUSY_ENOUGH &&
		    time >= mbm->full_until;
	if (placement->taken ? due : host != entity->monitor || wants_one || (host && due))
		queue_move(mbm, task, entity);
}

static u64 busy_lately(const struct mbm *mbm, const struct monitor *monitor)
{
	return MAX(monitor->busy, busy_now(mbm, monitor->entity));
}

/* An RMID that is freed may be of use only a second later, once its lines have left the cache. */
static void run_short(struct mbm *mbm, const struct entity *needy)
{
	struct monitor *least = NULL;
	int nr = 0;

	for_each_monitor(mbm) {
		nr++;
		if (!least || busy_lately(mbm, monitor) < busy_lately(mbm, least))
			least = monitor;
	}
	if (!mbm->noted_full)
		note("resctrl is out of RMIDs or counters after %d groups: the busiest are measured, and the rest estimated",
		     nr);
	mbm->noted_full = true;
	if (least && busy_lately(mbm, least) * 2 < busy_now(mbm, needy)) {
		read_monitor(mbm, least);
		remove_monitor(mbm, least);
	}
	mbm->full_until = clock_ns(CLOCK_MONOTONIC) + PERIOD / 4;
}

static void make_monitor(struct mbm *mbm, struct entity *entity, const char *control)
{
	struct monitor *monitor = mbm->monitors, *end = monitor + mbm->nr_monitors;
	int err;

	while (monitor < end && monitor->entity)
		monitor++;
	err = monitor < end ? resctrl_group_make(&monitor->group, control) : -ENOSPC;
	if (err == -ENOSPC || err == -EBUSY) {
		run_short(mbm, entity);
	} else if (err && err != -EAGAIN) {
		note("cannot make a resctrl group, so further traffic is an estimate: %s",
		     strerror(-err));
		mbm->full_until = UINT64_MAX;
	}
	if (err)
		return;
	*monitor = (struct monitor){
		.group = monitor->group,
		.entity = entity,
		.serial = ++mbm->nr_made,
		.inside = reading_of(mbm, entity)->running,
		.ran = entity->ran,
		.busy = busy_now(mbm, entity),
	};
	entity->monitor = monitor;
}

static void leave_alone(struct mbm *mbm, struct task *task)
{
	struct monitor *host = find_monitor(mbm, task->placement.monitor);

	/* It was taken from us, and nothing tells when. */
	if (host)
		reading_of(mbm, host->entity)->flags |= READING_FAULTY;
	if (!mbm->noted_taken)
		note("some threads are in another monitor's resctrl group, and stay there: their traffic is an estimate");
	mbm->noted_taken = true;
	task->placement.monitor = 0;
	task->placement.taken = true;
}

static void place(struct mbm *mbm, struct task *task, struct entity *entity,
		  const struct resctrl_location *location, bool wants_one)
{
	struct placement *placement = &task->placement;
	const struct monitor *monitor;

	if (resctrl_location_is_taken(location)) {
		leave_alone(mbm, task);
		return;
	}
	if (!entity->monitor && wants_one)
		make_monitor(mbm, entity, location->control);
	monitor = entity->monitor;
	/* Moving it to another control group would change its part of the cache. */
	placement->taken = monitor && strcmp(monitor->group.control, location->control) != 0;
	if (monitor && !placement->taken) {
		if (placement->monitor == monitor->serial &&
		    !strcmp(location->monitor, monitor->group.name))
			return;
		placement->monitor = resctrl_join(&monitor->group, task->tid) ? monitor->serial : 0;
		placement->since = clock_ns(CLOCK_MONOTONIC);
	} else if (!*location->monitor || resctrl_leave(location, task->tid)) {
		placement->monitor = 0;
	}
}

static void locate_and_place(struct mbm *mbm, struct task *task, struct entity *entity,
			     bool wants_one)
{
	struct resctrl_location location;

	task->placement.checked = clock_ns(CLOCK_MONOTONIC);
	if (resctrl_locate(task->pid, task->tid, &location))
		place(mbm, task, entity, &location, wants_one);
}

void mbm_reserve(struct mbm *mbm, struct task *task, struct entity *entity)
{
	if (entity_get_target(mbm->entities, entity))
		locate_and_place(mbm, task, entity, true);
}

static void end_period(struct mbm *mbm, u64 now)
{
	for_each_monitor(mbm) {
		monitor->busy = monitor->entity->ran - monitor->ran;
		monitor->ran = monitor->entity->ran;
		monitor->idle_periods = monitor->busy ? 0 : monitor->idle_periods + 1;
		if (monitor->idle_periods < IDLE_PERIODS)
			continue;
		read_monitor(mbm, monitor);
		remove_monitor(mbm, monitor);
	}
	mbm->period++;
	mbm->period_start = now;
}

static int busiest_first(const void *a, const void *b, void *mbm)
{
	u64 x = busy_now(mbm, ((const struct move *)a)->entity);
	u64 y = busy_now(mbm, ((const struct move *)b)->entity);

	return compare_u64(y, x);
}

void mbm_arrange(struct mbm *mbm)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (mbm->nr_moves)
		qsort_r(mbm->moves, mbm->nr_moves, sizeof(struct move), busiest_first, mbm);
	for (int i = 0; i < mbm->nr_moves; i++) {
		struct task *task = tasks_find(mbm->tasks, mbm->moves[i].tid);
		struct entity *entity = mbm->moves[i].entity;

		if (task && task->placement.queued && !task->exited)
			locate_and_place(mbm, task, entity,
					 busy_now(mbm, entity) >= BUSY_ENOUGH &&
					 now >= mbm->full_until);
		if (task)
			task->placement.queued = false;
		entity_put(mbm->entities, entity);
	}
	mbm->nr_moves = 0;
	if (now - mbm->period_start >= PERIOD)
		end_period(mbm, now);
}

void mbm_read(struct mbm *mbm, bool all)
{
	for_each_monitor(mbm) {
		bool ended = !monitor->entity->nr_users;

		if (all || ended)
			read_monitor(mbm, monitor);
		if (ended)
			remove_monitor(mbm, monitor);
	}
}
