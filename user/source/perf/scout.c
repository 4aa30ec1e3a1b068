// SPDX-License-Identifier: GPL-2.0
/*
 * perf reads a CPU's counters by moving itself there. It then stalls on a CPU that a real-time
 * task holds, and waits for its turn on each busy one. Scouts stay on their CPUs instead, and
 * their own timers wake them all at once. Only the last to finish wakes the reader.
 *
 * The reader never depends on a scout. The kernel's counts are cumulative, so an answer that is
 * late can be dropped, and that CPU is then read from afar.
 */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/interval.h"
#include "source/perf/scout.h"

#define STACK_SIZE	((size_t)256 * 1024)
/* Enough for any scout that can run at all, and not long to hold the figures up for. */
#define AMPLE_WAIT	(2 * NSEC_PER_MSEC)
#define ARRIVAL_WAIT	(20 * NSEC_PER_MSEC)

struct scout {
	struct scout *next;
	struct scouts *all;
	int cpu;
	struct watch **watches;	/* all on that CPU, with those of devices first */
	int nr;
	pthread_t thread;
	pthread_mutex_t lock;	/* of the watches, and of these three times */
	u64 began;		/* its last round; 0 if the answers are void */
	u64 read_devices;
	u64 ended;
	atomic_ullong served;	/* when the last round that is over began, even if it read nothing */
	atomic_bool awaited;
};

/* Sleep while *@word is @value, for at most @ns unless that is 0. True if the time ran out. */
static bool futex_wait(atomic_uint *word, unsigned int value, u64 ns)
{
	struct timespec limit = to_timespec(ns);

	return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, ns ? &limit : NULL, NULL, 0) &&
	       errno == ETIMEDOUT;
}

static void futex_wake(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static bool on_device(const struct watch *watch)
{
	return watch->group.members->event->encoding.on_device;
}

static void ask_all(struct scout *scout)
{
	int i = 0;

	for (; i < scout->nr && on_device(scout->watches[i]); i++)
		group_ask(&scout->watches[i]->group, &scout->watches[i]->answer);
	scout->read_devices = clock_ns(CLOCK_MONOTONIC);
	for (; i < scout->nr; i++)
		group_ask(&scout->watches[i]->group, &scout->watches[i]->answer);
	scout->ended = clock_ns(CLOCK_MONOTONIC);
}

/* Whether it was the last one that the sweep waited for. */
static bool tick_off(struct scout *scout)
{
	return atomic_exchange(&scout->awaited, false) && !--scout->all->awaited;
}

/* Hotplug, a change of our cpuset, or the reader may have moved the scout off its CPU. */
static void make_round(struct scout *scout)
{
	bool at_home = sched_getcpu() == scout->cpu || cpuset_pin(pthread_self(), scout->cpu);
	u64 began = clock_ns(CLOCK_MONOTONIC);

	if (at_home && !pthread_mutex_trylock(&scout->lock)) {
		scout->began = began;
		ask_all(scout);
		pthread_mutex_unlock(&scout->lock);
	}
	scout->served = began;
	if (began >= scout->all->since && tick_off(scout))
		futex_wake(&scout->all->awaited);
}

/* Deadlines pass unheeded while the reader is held up, so scouts cannot be what starves it. */
static void await_round(struct scouts *all, unsigned int calls)
{
	for (;;) {
		u64 zero = all->zero, now = clock_ns(CLOCK_MONOTONIC);
		u64 left = zero ? all->interval - (now - zero) % all->interval : 0;

		if (!futex_wait(&all->calls, calls, left) ||
		    now + left <= all->since + 2 * all->interval)
			return;
	}
}

/* A reading has to be prompt. Like the module's sampler, it gives way only to real-time tasks. */
static void ask_for_priority(void)
{
	prctl(PR_SET_TIMERSLACK, 1);
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
}

static void *scout_main(void *arg)
{
	struct scout *scout = arg;
	struct scouts *all = scout->all;

	ask_for_priority();
	cpuset_pin(pthread_self(), scout->cpu);
	for (unsigned int calls = all->calls; !all->dismissed; calls = all->calls) {
		make_round(scout);
		await_round(all, calls);
	}
	return NULL;
}

/* Signals are for the reader, whose system calls they are meant to interrupt. */
static bool start_thread(struct scout *scout)
{
	sigset_t all, before;
	pthread_attr_t attr;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = pthread_create(&scout->thread, &attr, scout_main, scout);
	pthread_attr_destroy(&attr);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !err;
}

static void scout_free(struct scout *scout)
{
	for (int i = 0; i < scout->nr; i++) {
		free(scout->watches[i]->answer.data);
		scout->watches[i]->scout = NULL;
	}
	free(scout->watches);
	free(scout);
}

/* The better of two tries, as the first finds the caches cold. */
static u64 time_from_afar(struct scout *scout)
{
	u64 least = UINT64_MAX;

	for (int i = 0; i < 2; i++) {
		u64 began = clock_ns(CLOCK_MONOTONIC);

		ask_all(scout);
		least = MIN(least, scout->ended - began);
	}
	return least;
}

static void post(struct scouts *scouts, const struct watches *watches, int cpu)
{
	struct scout *scout = xcalloc(1, sizeof(*scout));
	u64 saved;

	*scout = (struct scout){ scouts->first, scouts, cpu, .lock = PTHREAD_MUTEX_INITIALIZER };
	for (struct watch *watch = watches->list; watch < watches->list + watches->nr; watch++) {
		if (watch->group.place.cpu != cpu)
			continue;
		watch->scout = scout;
		watch->answer.data = xcalloc(ANSWER_HEAD + watch->group.nr, sizeof(u64));
		scout->watches = xreallocarray(scout->watches, scout->nr + 1, sizeof(watch));
		scout->watches[scout->nr++] = watch;
		scouts->of_cgroups |= group_is_of_cgroup(&watch->group);
	}
	saved = time_from_afar(scout);
	if (!start_thread(scout)) {
		scout_free(scout);
		return;
	}
	scouts->first = scout;
	scouts->saved += saved;
}

static void call(struct scouts *scouts)
{
	scouts->calls++;
	if (scouts->first)
		futex_wake(&scouts->calls);
}

static void await_answers(struct scouts *scouts, u64 ns)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), end = now + ns;
	unsigned int left;

	for (struct scout *scout = scouts->first; scout; scout = scout->next) {
		scouts->awaited++;
		scout->awaited = true;
		if (scout->served >= scouts->since)
			tick_off(scout);
	}
	while ((left = scouts->awaited) && now < end &&
	       !futex_wait(&scouts->awaited, left, end - now))
		now = clock_ns(CLOCK_MONOTONIC);
	for (struct scout *scout = scouts->first; scout; scout = scout->next)
		tick_off(scout);
}

void scouts_post(struct scouts *scouts, const struct watches *watches, u64 interval)
{
	int *interrupts = xcalloc(MAX_CPUS, sizeof(*interrupts));
	const struct scout *had = scouts->first;
	struct cpuset allowed;

	if (!scouts->first)
		scouts->interval = interval;
	cpuset_allowed(&allowed);
	/* The module's PMU is read where the reader is. */
	for_each_watch(watches)
		interrupts[watch->group.place.cpu] += !watch->scout && !watch->is_imc;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (interrupts[cpu] > 1 && allowed.has[cpu])
			post(scouts, watches, cpu);
	free(interrupts);
	scouts->cover_all = true;
	for_each_watch(watches)
		if (!watch->scout)
			scouts->cover_all = false;
	/* A new thread takes a while to get to its CPU, and would miss the sweep that comes next. */
	if (scouts->first != had) {
		scouts_summon(scouts, 0, clock_ns(CLOCK_MONOTONIC));
		await_answers(scouts, MIN(scouts->interval / 2, ARRIVAL_WAIT));
	}
}

void scouts_set_zero(struct scouts *scouts, u64 zero)
{
	scouts->zero = zero;
	call(scouts);
}

/*
 * How far apart a sweep's readings may be. Two such lags in opposite directions are still within
 * the tolerance of an interval. Reading from afar would spread them too, so it is at least that.
 */
static u64 patience(const struct scouts *scouts)
{
	u64 harmless = MIN(scouts->interval / TIME_TOLERANCE / 2, AMPLE_WAIT);

	return MIN(MAX(harmless, scouts->saved), scouts->interval / 2);
}

u64 scouts_summon(struct scouts *scouts, u64 deadline, u64 now)
{
	u64 most_age = scouts->cover_all ? scouts->interval : patience(scouts);
	bool on_time = scouts->first && deadline && now - deadline <= most_age;

	scouts->since = on_time ? deadline : now;
	if (!on_time)
		call(scouts);
	return scouts->since;
}

/*
 * Linux 6.1 stops a running cgroup's clock between the turns of its events. Read from afar, their
 * counts are then up to a turn ahead of their times. The switch to a scout brings the clock up.
 */
void scouts_await(struct scouts *scouts)
{
	u64 least = scouts->of_cgroups ? MIN(scouts->interval / 2, ARRIVAL_WAIT) : 0;

	await_answers(scouts, MAX(patience(scouts), least));
}

/* Another task may hold the scout's CPU for as long as it likes. Ours is known to be free. */
static void fetch(const struct scout *scout)
{
	cpuset_pin(scout->thread, sched_getcpu());
}

static struct timespec in_a_while(u64 ns)
{
	return to_timespec(clock_ns(CLOCK_REALTIME) + ns);
}

/* One that is in the middle of a round may hold a lock of the kernel's too, so it has to finish. */
void scouts_hold(struct scouts *scouts)
{
	struct timespec limit = {};

	for (struct scout *scout = scouts->first; scout; scout = scout->next) {
		if (!pthread_mutex_trylock(&scout->lock))
			continue;
		if (!limit.tv_sec)
			limit = in_a_while(patience(scouts));
		if (!pthread_mutex_timedlock(&scout->lock, &limit))
			continue;
		fetch(scout);
		pthread_mutex_lock(&scout->lock);
		scout->began = 0;
	}
}

void scouts_release(struct scouts *scouts)
{
	for (struct scout *scout = scouts->first; scout; scout = scout->next) {
		scout->began = 0;
		pthread_mutex_unlock(&scout->lock);
	}
}

u64 scout_answered_at(const struct watch *watch)
{
	const struct scout *scout = watch->scout;

	if (!scout || scout->began < scout->all->since)
		return 0;
	return on_device(watch) ? scout->read_devices :
				  scout->began + (scout->ended - scout->began) / 2;
}

u64 scouts_last_answer(const struct scouts *scouts)
{
	u64 last = 0;

	for (const struct scout *scout = scouts->first; scout; scout = scout->next)
		if (scout->began >= scouts->since)
			last = MAX(last, scout->ended);
	return last;
}

static bool has_ended(const struct scout *scout)
{
	struct timespec limit = in_a_while(AMPLE_WAIT);

	return pthread_timedjoin_np(scout->thread, NULL, &limit) != ETIMEDOUT;
}

void scouts_dismiss(struct scouts *scouts)
{
	scouts->dismissed = true;
	call(scouts);
	while (scouts->first) {
		struct scout *scout = scouts->first;

		while (!has_ended(scout))
			fetch(scout);
		scouts->first = scout->next;
		scout_free(scout);
	}
}
