// SPDX-License-Identifier: GPL-2.0
/*
 * A sweep reads all of a run's groups, and marks the readings that are not sound.
 *
 * perf stops a CPU's counters for good when it goes offline, and sleep resets them
 * behind perf's back. Both are noticed here, and the counters are opened again. A task's
 * counters suffer from neither, as they are off the CPU then.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/sleep.h"
#include "core/interval.h"
#include "pmu/cgroups.h"
#include "pmu/machine.h"
#include "pmu/pmu.h"
#include "pstat.h"
#include "source/perf/bundle.h"
#include "source/perf/hybrid.h"
#include "source/perf/sweeper.h"

/* The times of some readings, each counted from sweep.since, for taking their mean. */
struct times {
	u64 sum;
	int nr;
};

struct sweep {
	u64 since;	/* no reading is older */
	u64 until;	/* and none is newer */
	u64 now;	/* as the clock last gave it */
	struct times devices, others;
};

/* What the counters hold after a sleep is not a count, so they are closed unread. */
static void drop_if_slept(struct sweeper *sweeper)
{
	if (!has_slept(&sweeper->asleep) || sweeper->plan->per_task)
		return;
	scouts_hold(&sweeper->scouts);
	for_each_watch(sweeper->watches) {
		watch->group.faulty |= watch->group.open;
		group_close(&watch->group);
	}
	scouts_release(&sweeper->scouts);
}

/*
 * Open again the counters that had stopped. Nothing tells how long their CPU has run
 * uncounted, so their readings are marked.
 */
static void reopen_closed(struct sweeper *sweeper)
{
	struct cpuset online;
	bool asked = false;

	for_each_watch(sweeper->watches) {
		if (watch->group.open || group_is_of_task(&watch->group))
			continue;
		if (!asked && !machine_online(&online))
			return;
		asked = true;
		if (online.has[watch->group.place.cpu]) {
			group_reopen(&watch->group);
			watch->group.faulty = true;
		}
	}
}

int sweeper_refresh(struct sweeper *sweeper)
{
	int err = 0;

	drop_if_slept(sweeper);
	scouts_hold(&sweeper->scouts);
	/* One whose cgroup is not running passes for stopped too, and is opened again. */
	for_each_watch(sweeper->watches)
		if (!err && !group_is_of_task(&watch->group))
			err = group_check(&watch->group);
	if (!err)
		reopen_closed(sweeper);
	scouts_release(&sweeper->scouts);
	return err;
}

/* Linux 6.12 starts a running cgroup's clock only when its CPU next switches to another cgroup. */
static void start_cgroup_clocks(const struct watches *watches)
{
	struct cpuset cpus = {};

	for_each_watch(watches)
		if (group_is_of_cgroup(&watch->group))
			cpus.has[watch->group.place.cpu] = true;
	cpuset_visit(&cpus);
}

/* What the cgroup has run so far went uncounted, which matters as that of a starved event does. */
static int count_again(struct sweeper *sweeper, int cgroup)
{
	const struct watches *watches = sweeper->watches;
	int fd = watches->cgroups.fds[cgroup], nr_cpus = 0;
	u64 missed;
	bool known;

	for_each_watch(watches) {
		if (watch->group.place.pid != fd)
			continue;
		if (group_read(&watch->group))
			return -1;
		group_close(&watch->group);
		group_reopen(&watch->group);
	}
	known = cgroup_cpu_time(sweeper->plan->cgroups.list[cgroup], &missed);
	start_cgroup_clocks(watches);

	for (int i = 0; i < sweeper->plan->targets.nr; i++)
		nr_cpus += sweeper->plan->targets.list[i].id.cgroup == cgroup;
	for_each_watch(watches) {
		if (watch->group.place.pid != fd)
			continue;
		watch->group.faulty |= !known;
		for (int i = 0; i < watch->group.nr; i++)
			watch->group.members[i].reading->starved += missed / MAX(nr_cpus, 1);
	}
	return 0;
}

int sweeper_follow_cgroups(struct sweeper *sweeper)
{
	struct folders *cgroups = &sweeper->watches->cgroups;
	int err = 0;

	if (!cgroups->nr || !folders_have_news(cgroups))
		return 0;
	scouts_hold(&sweeper->scouts);
	for (int i = 0; i < cgroups->nr && !err; i++)
		if (folders_follow(cgroups, i))
			err = count_again(sweeper, i);
	scouts_release(&sweeper->scouts);
	return err;
	for (int i = 0; i < cgroups->nr; i++)
		if (folders_follow(cgroups, i) && count_again(sweeper, i))
			return -1;
	return 0;
}

/* A CPU's counter that is running gains at least the time between two sweeps. */
static int close_stopped(struct sweeper *sweeper, u64 between)
{
	for_each_watch(sweeper->watches) {
		const struct reading *leader = watch->group.members->reading;

		/* perf's clock may be a little slower than ours. */
		if (leader->enabled - watch->swept_enabled < between - between / 256 &&
		    watch->group.place.pid < 0 &&
		    group_check(&watch->group))
			return -1;
		watch->swept_enabled = leader->enabled;
	}
	return 0;
}

/* The new counter starts before the old one is read for the last time, and both count that moment. */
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

static int renew_worn(struct sweeper *sweeper)
{
	const struct watches *watches = sweeper->watches;

	for (int i = 0; i < watches->nr_on_devices; i++) {
		struct group *group = &watches->list[i].group;

		for (const struct member *member = group->members; member < group->members + group->nr;
		     member++)
			if (member->count >= PSTAT_RENEW_AT && group->open &&
			    pmu_is_instance(member->event->id.pmu.name, PSTAT_STOPPING_PMU) &&
			    renew(group))
				return -1;
	}
	return 0;
}

static bool imc_had_fault(struct sweeper *sweeper)
{
	unsigned long before = sweeper->faults;
	char text[16] = "";

	if (sweeper->faults_fd >= 0 && pread(sweeper->faults_fd, text, sizeof(text) - 1, 0) > 0)
		sweeper->faults = strtoul(text, NULL, 10);
	return sweeper->faults != before;
}

static void mark(struct group *group, unsigned int flags)
{
	for (int i = 0; i < group->nr; i++)
		group->members[i].reading->flags = flags | (group->faulty ? READING_FAULTY : 0);
	group->faulty = false;
}

static void add_times(struct times *times, const struct sweep *sweep, u64 time, int nr)
{
	times->sum += (time - sweep->since) * nr;
	times->nr += nr;
}

/* Read the devices or the rest, of the CPUs that have a scout or of those that have none. */
static int read_some(const struct watches *watches, struct sweep *sweep, bool devices, bool scouted)
{
	struct times *times = devices ? &sweep->devices : &sweep->others;
	int end = devices ? watches->nr_on_devices : watches->nr, nr_from_afar = 0;
	u64 began = sweep->now;

	for (int i = devices ? 0 : watches->nr_on_devices; i < end; i++) {
		struct watch *watch = &watches->list[i];
		u64 answered;

		if (watch->shelved || (bool)watch->scout != scouted)
			continue;
		answered = scouted ? scout_answered_at(watch) : 0;
		if (answered ? group_take(&watch->group, &watch->answer) : group_read(&watch->group))
			return -1;
		if (answered)
			add_times(times, sweep, answered, 1);
		else
			nr_from_afar++;
	}
	if (!nr_from_afar)
		return 0;
	sweep->now = clock_ns(CLOCK_MONOTONIC);
	sweep->until = sweep->now;
	add_times(times, sweep, devices ? sweep->now : began + (sweep->now - began) / 2,
		  nr_from_afar);
	return 0;
}

static int read_all(const struct watches *watches, struct sweep *sweep, bool scouted)
{
	return read_some(watches, sweep, true, scouted) ?: read_some(watches, sweep, false, scouted);
}

/* Bandwidth divides by the time, so that is the devices'. Without any, it is the sweep's middle. */
static u64 time_of(const struct sweep *sweep)
{
	const struct times *times = sweep->devices.nr ? &sweep->devices : &sweep->others;

	return sweep->since + (times->nr ? times->sum / times->nr : 0);
}

/*
 * A bundle may have lost its counters for good, and not by turns. Scaling would then take the
 * start of the interval for all of it.
 */
static bool spoils_interval(const struct sweeper *sweeper, u64 time_lost)
{
	return time_lost > sweeper->plan->interval / TIME_TOLERANCE;
}

/* Dissolve the bundles that someone has crowded out. This sweep's readings stay as they are. */
static int dissolve_crowded(struct sweeper *sweeper)
{
	const struct watches *watches = sweeper->watches;

	for_each_watch(watches) {
		if (!watch->parts || !bundle_time_lost(watch))
			continue;
		if (spoils_interval(sweeper, bundle_time_lost(watch)))
			for (int i = 0; i < watch->group.nr; i++)
				watch->group.members[i].reading->flags |= READING_FAULTY;
		if (!sweeper->carried)
			sweeper->carried = xcalloc(watches->nr_readings, sizeof(*sweeper->carried));
		if (bundle_dissolve(watches, watch, sweeper->carried))
			return -1;
	}
	return 0;
}

static noinline void add_carried(struct sweeper *sweeper)
{
	const struct watches *watches = sweeper->watches;
	struct reading *carried = sweeper->carried;

	for (int i = 0; i < watches->nr_readings; i++)
		if (spoils_interval(sweeper, carried[i].enabled - MIN(carried[i].enabled,
								      carried[i].running)))
			carried[i].flags = READING_FAULTY;
	readings_add(watches->readings, carried, watches->nr_readings);
	free(carried);
	sweeper->carried = NULL;
}

/* With the scouts held, once all has been read. */
static int check_readings(struct sweeper *sweeper, const struct sweep *sweep)
{
	u64 interval = sweeper->plan->interval;
	unsigned int late, dead;

	if (sweeper->before)
		hybrid_share_time(sweeper->plan, sweeper->before, sweeper->watches->readings);
	if (close_stopped(sweeper, sweeper->swept ? sweep->since - sweeper->swept : 0) ||
	    renew_worn(sweeper))
		return -1;
	reopen_closed(sweeper);
	sweeper->swept = MAX(sweep->since, sweep->until);
	late = interval && sweeper->swept - sweep->since > interval / 2 ? READING_LATE : 0;
	dead = imc_had_fault(sweeper) ? READING_DEAD : 0;
	for_each_watch(sweeper->watches)
		mark(&watch->group, late | (watch->is_imc ? dead : 0));
	if (sweeper->carried)
		add_carried(sweeper);
	return dissolve_crowded(sweeper);
}

int sweeper_read(struct sweeper *sweeper, u64 deadline, u64 *when)
{
	const struct watches *watches = sweeper->watches;
	struct scouts *scouts = &sweeper->scouts;
	struct sweep sweep = {};
	int err = 0;

	drop_if_slept(sweeper);
	if (sweeper_follow_cgroups(sweeper))
		return -1;
	if (sweeper->before)
		memcpy(sweeper->before, watches->readings,
		       watches->nr_readings * sizeof(*watches->readings));
	sweep.now = clock_ns(CLOCK_MONOTONIC);
	sweep.since = scouts_summon(scouts, deadline > sweeper->swept ? deadline : 0, sweep.now);
	if (read_all(watches, &sweep, false))
		return -1;
	if (scouts->first) {
		scouts_await(scouts);
		scouts_hold(scouts);
		sweep.until = MAX(sweep.until, scouts_last_answer(scouts));
		sweep.now = clock_ns(CLOCK_MONOTONIC);
		err = read_all(watches, &sweep, true);
	}
	err = err ?: check_readings(sweeper, &sweep);
	scouts_release(scouts);
	*when = time_of(&sweep);
	/* A CPU whose bundle has just been dissolved costs several interrupts again. */
	if (sweeper->carried)
		scouts_post(scouts, watches, sweeper->plan->interval);
	return err;
}

/* Whether CPUs or cgroups are read again and again, on a machine where that takes interrupts. */
static bool keeps_interrupting(const struct plan *plan)
{
	struct cpuset online;

	return plan->interval && plan->interval < UPKEEP_INTERVAL && !plan->per_task &&
	       !plan->split && machine_online(&online) && cpuset_count(&online) > 1;
}

int sweeper_start(struct sweeper *sweeper, u64 *zero)
{
	struct watches *watches = sweeper->watches;
	bool sparing = keeps_interrupting(sweeper->plan);

	if (sparing && !watches->cgroups.nr)
		bundles_form(watches);
	for_each_watch(watches)
		if (group_start(&watch->group))
			return -1;
	if (watches->cgroups.nr)
		start_cgroup_clocks(watches);
	if (sparing)
		scouts_post(&sweeper->scouts, watches, sweeper->plan->interval);
	/* Enabling is slow, so time zero is a sweep like any later one. */
	if (sweeper_read(sweeper, 0, zero))
		return -1;
	scouts_set_zero(&sweeper->scouts, *zero);
	memset(watches->readings, 0, watches->nr_readings * sizeof(*watches->readings));
	for_each_watch(watches)
		watch->swept_enabled = 0;
	return 0;
}

void sweeper_init(struct sweeper *sweeper, const struct plan *plan, struct watches *watches)
{
	*sweeper = (struct sweeper){ .plan = plan, .watches = watches, .faults_fd = -1 };
	if (plan_opens_on_tasks(plan) && hybrid_applies(plan))
		sweeper->before = xcalloc(plan->targets.nr_readings, sizeof(*sweeper->before));
	has_slept(&sweeper->asleep);
	for_each_watch(watches)
		if (watch->is_imc && sweeper->faults_fd < 0)
			sweeper->faults_fd = open(PMU_DIR "/" PSTAT_PMU_NAME "/faults",
						  O_RDONLY | O_CLOEXEC);
}

void sweeper_free(struct sweeper *sweeper)
{
	scouts_dismiss(&sweeper->scouts);
	if (sweeper->faults_fd >= 0)
		close(sweeper->faults_fd);
	free(sweeper->carried);
	free(sweeper->before);
}
