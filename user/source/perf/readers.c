// SPDX-License-Identifier: GPL-2.0
/*
 * perf reads a CPU's counters by moving itself there. It then stalls on a CPU that a real-time
 * task holds, and has to queue on each busy one. These threads stay on their CPUs instead, and
 * their own timers wake them all at once. Only the last to finish wakes the main thread.
 *
 * The main thread never depends on them, which is why they share semaphores with it and no
 * condition variable. The kernel's counts are cumulative, so values that are late can be dropped,
 * and that CPU is then read remotely. Raw futexes save no switch or interrupt over the semaphores.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "core/interval.h"
#include "source/perf/readers.h"

#define STACK_SIZE	((size_t)256 * 1024)
/* Enough for any thread that can run at all, and not long to hold the output up for. */
#define AMPLE_WAIT	(2 * NSEC_PER_MSEC)
#define ARRIVAL_WAIT	(20 * NSEC_PER_MSEC)
#define MAX_LAG		(NSEC_PER_MSEC / 20)

struct reader {
	struct reader *next;
	struct readers *all;
	int cpu;
	struct group **groups;	/* all on that CPU, with those of devices first */
	int nr;
	pthread_t thread;
	sem_t wake;
	pthread_mutex_t lock;	/* of the groups, and of these three times */
	u64 began;		/* its last fetch; 0 if the values are void */
	u64 read_devices;
	u64 ended;
	atomic_ullong served;	/* when it last set about one, even if it then read nothing */
	atomic_bool awaited;
};

/* Declares "reader". */
#define for_each_reader(readers) \
	for (struct reader *reader = (readers)->first; reader; reader = reader->next)

/* False if the monotonic clock reaches @end first. */
static bool wait_until(sem_t *sem, u64 end)
{
	struct timespec limit = to_timespec(end);

	return !sem_clockwait(sem, CLOCK_MONOTONIC, &limit) || errno == EINTR;
}

static bool on_device(const struct group *group)
{
	return group->members->event->encoding.on_device;
}

static void fetch_all(struct reader *reader)
{
	struct group **group = reader->groups, **end = group + reader->nr;

	for (; group < end && on_device(*group); group++)
		(*group)->fetched_size = group_fetch(*group, (*group)->fetched);
	reader->read_devices = clock_ns(CLOCK_MONOTONIC);
	for (; group < end; group++)
		(*group)->fetched_size = group_fetch(*group, (*group)->fetched);
	reader->ended = clock_ns(CLOCK_MONOTONIC);
}

/* Whether it was the last one that the main thread waited for. */
static bool tick_off(struct reader *reader)
{
	return atomic_exchange(&reader->awaited, false) && !--reader->all->nr_awaited;
}

/* Hotplug, a change of our cpuset, or the main thread may have moved it off its CPU. */
static void serve(struct reader *reader)
{
	bool at_home = sched_getcpu() == reader->cpu || cpuset_pin(pthread_self(), reader->cpu);
	u64 began = clock_ns(CLOCK_MONOTONIC);

	if (at_home && !pthread_mutex_trylock(&reader->lock)) {
		reader->began = began;
		fetch_all(reader);
		pthread_mutex_unlock(&reader->lock);
	}
	reader->served = began;
	if (began >= reader->all->since && tick_off(reader))
		sem_post(&reader->all->done);
}

/* Deadlines pass unheeded while the main thread is held up, so these cannot be what starves it. */
static void sleep_until_needed(struct reader *reader)
{
	const struct readers *all = reader->all;
	u64 zero = all->zero, interval = all->interval, deadline;

	do {
		u64 now = clock_ns(CLOCK_MONOTONIC);

		deadline = zero ? now + interval - (now + interval - zero) % interval : INT64_MAX;
	} while (!wait_until(&reader->wake, deadline) && deadline >= all->since + 3 * interval);
	/* One fetch serves all the requests that have piled up. */
	while (!sem_trywait(&reader->wake))
		continue;
}

static void *reader_main(void *arg)
{
	struct reader *reader = arg;

	/* It has to be prompt. Like the module's sampler, it gives way only to real-time tasks. */
	prctl(PR_SET_TIMERSLACK, 1);
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	cpuset_pin(pthread_self(), reader->cpu);
	while (!reader->all->stopping) {
		serve(reader);
		sleep_until_needed(reader);
	}
	return NULL;
}

static void reader_free(struct reader *reader)
{
	for (int i = 0; i < reader->nr; i++) {
		free(reader->groups[i]->fetched);
		reader->groups[i]->reader = NULL;
	}
	free(reader->groups);
	free(reader);
}

static void add_reader(struct readers *readers, const struct evlist *evlist, int cpu)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));
	u64 remote_time = UINT64_MAX;

	*reader = (struct reader){ readers->first, readers, cpu, .lock = PTHREAD_MUTEX_INITIALIZER };
	sem_init(&reader->wake, 0, 0);
	for (struct group *group = evlist->groups; group < evlist->groups + evlist->nr; group++) {
		if (group->cpu != cpu)
			continue;
		group->reader = reader;
		group->fetched = xcalloc(1, group_values_size(group->nr));
		reader->groups = xreallocarray(reader->groups, reader->nr + 1, sizeof(group));
		reader->groups[reader->nr++] = group;
		readers->of_cgroups |= group_is_of_cgroup(group);
	}
	/* The better of two tries, as the first finds the caches cold. */
	for (int i = 0; i < 2; i++) {
		u64 began = clock_ns(CLOCK_MONOTONIC);

		fetch_all(reader);
		remote_time = MIN(remote_time, reader->ended - began);
	}
	if (thread_start(&reader->thread, STACK_SIZE, reader_main, reader)) {
		reader_free(reader);
		return;
	}
	readers->first = reader;
	readers->remote_time += remote_time;
}

static void wake_all(struct readers *readers)
{
	for_each_reader(readers)
		sem_post(&reader->wake);
}

static void wait_for_all(struct readers *readers, u64 ns)
{
	u64 end = clock_ns(CLOCK_MONOTONIC) + ns;

	for_each_reader(readers) {
		readers->nr_awaited++;
		reader->awaited = true;
		if (reader->served >= readers->since)
			tick_off(reader);
	}
	while (readers->nr_awaited && wait_until(&readers->done, end))
		continue;
	for_each_reader(readers)
		tick_off(reader);
}

void readers_start(struct readers *readers, const struct evlist *evlist)
{
	int *interrupts = xcalloc(MAX_CPUS, sizeof(*interrupts));
	const struct reader *had = readers->first;
	struct cpuset allowed;

	if (!had) {
		readers->interval = evlist->plan->interval;
		sem_init(&readers->done, 0, 0);
	}
	cpuset_allowed(&allowed);
	/* The module's PMU is read on whichever CPU asks, and a task has no CPU of its own. */
	for_each_group(evlist)
		if (!group->reader && !group->is_imc && !group_is_of_task(group))
			interrupts[group->cpu]++;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (interrupts[cpu] > 1 && allowed.has[cpu])
			add_reader(readers, evlist, cpu);
	free(interrupts);
	readers->cover_all = true;
	for_each_group(evlist)
		if (!group->reader)
			readers->cover_all = false;
	/* A new thread takes a while to get to its CPU, and would miss the next snapshot. */
	if (readers->first != had) {
		readers_request(readers, 0, clock_ns(CLOCK_MONOTONIC));
		wait_for_all(readers, MIN(readers->interval / 2, ARRIVAL_WAIT));
	}
}

/*
 * How far apart a snapshot's readings may be. Two such lags in opposite directions are still within
 * the tolerance of an interval. Reading remotely would spread them too, so it is at least that.
 */
static u64 max_skew(const struct readers *readers)
{
	u64 harmless = MIN(readers->interval / TIME_TOLERANCE / 2, AMPLE_WAIT);

	return MIN(MAX(harmless, readers->remote_time), readers->interval / 2);
}

/*
 * The threads wake just after the main one. That on its CPU then tends to finish last, and wakes it
 * without an interrupt. With 80 events on 4 CPUs this saves 0.7 of 1.8 interrupts per interval.
 */
void readers_set_zero(struct readers *readers, u64 zero)
{
	readers->zero = zero + MIN(max_skew(readers) / 4, MAX_LAG);
	wake_all(readers);
}

u64 readers_request(struct readers *readers, u64 deadline, u64 now)
{
	u64 max_age = readers->cover_all ? readers->interval : max_skew(readers);
	bool on_time = readers->first && deadline && now - deadline <= max_age;

	readers->since = on_time ? deadline : now;
	if (!on_time)
		wake_all(readers);
	return readers->since;
}

/*
 * Linux 6.1 stops a running cgroup's clock while its events are multiplexed out. Read remotely,
 * their counts are then ahead of their times. The switch to our thread brings the clock up.
 */
void readers_wait(struct readers *readers)
{
	u64 least = readers->of_cgroups ? MIN(readers->interval / 2, ARRIVAL_WAIT) : 0;

	wait_for_all(readers, MAX(max_skew(readers), least));
}

/* Another task may hold the thread's CPU for as long as it likes. Ours is known to be free. */
static void move_here(const struct reader *reader)
{
	cpuset_pin(reader->thread, sched_getcpu());
}

static struct timespec in_a_while(u64 ns)
{
	return to_timespec(clock_ns(CLOCK_REALTIME) + ns);
}

/* One that is in the middle of a fetch may hold a lock of the kernel's too, so it has to finish. */
void readers_lock(struct readers *readers)
{
	struct timespec limit = {};

	for_each_reader(readers) {
		if (!pthread_mutex_trylock(&reader->lock))
			continue;
		if (!limit.tv_sec)
			limit = in_a_while(max_skew(readers));
		if (!pthread_mutex_timedlock(&reader->lock, &limit))
			continue;
		move_here(reader);
		pthread_mutex_lock(&reader->lock);
		reader->began = 0;
	}
}

void readers_unlock(struct readers *readers)
{
	for_each_reader(readers) {
		reader->began = 0;
		pthread_mutex_unlock(&reader->lock);
	}
}

u64 readers_fetched_at(const struct group *group)
{
	const struct reader *reader = group->reader;

	if (!reader || reader->began < reader->all->since)
		return 0;
	return on_device(group) ? reader->read_devices :
				  reader->began + (reader->ended - reader->began) / 2;
}

u64 readers_last_fetch(const struct readers *readers)
{
	u64 last = 0;

	for_each_reader(readers)
		if (reader->began >= readers->since)
			last = MAX(last, reader->ended);
	return last;
}

static bool has_ended(const struct reader *reader)
{
	struct timespec limit = in_a_while(AMPLE_WAIT);

	return pthread_timedjoin_np(reader->thread, NULL, &limit) != ETIMEDOUT;
}

void readers_stop(struct readers *readers)
{
	readers->stopping = true;
	wake_all(readers);
	while (readers->first) {
		struct reader *reader = readers->first;

		while (!has_ended(reader))
			move_here(reader);
		readers->first = reader->next;
		reader_free(reader);
	}
}
