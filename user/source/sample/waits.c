// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler counts exactly for how long each thread has run or been runnable, and the rest of its
 * life it has waited. Looking at it now and then tells only for what. So the cost does not grow with
 * the rate of switches, and it does no harm that we get to look mostly while a CPU is free.
 *
 * The threads that have work to do share each moment, whether they run or wait to. Only a moment in
 * which none has is one of sleep, so the idle threads of a pool do not count.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/generic.h"
#include "source/perf/attr.h"
#include "source/sample/waits.h"

/* On average; it varies, so as not to keep step with a loop. */
#define POLL_EVERY	(4 * NSEC_PER_MSEC)
/* Once no thread has begun a wait for this long, it is less often. */
#define CALM_AFTER	(100 * NSEC_PER_MSEC)
#define CALM_POLL_EVERY	(16 * NSEC_PER_MSEC)
/* Polling takes at most 1 / this of a CPU, however many threads there are. */
#define POLL_PART	64
#define SPLIT_EVERY	(40 * NSEC_PER_MSEC)
#define LIST_EVERY	NSEC_PER_SEC
/* Waits may be too brief to be seen each time. For this long, they are taken to be like the last. */
#define LIKE_LAST_FOR	NSEC_PER_SEC
/* Threads that fell asleep within this time of each other did so together. */
#define TOGETHER	(20 * NSEC_PER_MSEC)
/* The kernel's counts lag by up to a tick. */
#define MOST_LAG	(10.0 * NSEC_PER_MSEC)

/* The time that one thread has spent in one wait. */
struct part {
	struct seen_wait seen;
	double ns;
	u64 ran_at;
};

struct split {
	double running, runnable;
	struct part *parts;
	size_t nr;
};

void waits_init(struct waits *waits, const struct plan *plan, struct stacks *stacks, struct processes *processes)
{
	*waits = (struct waits){ .threads = { .plan = plan, .stacks = stacks, .processes = processes } };
	for (int i = 0; plan->sampling.has_waits && i < NR_STATES; i++)
		waits->events[i] = plan_find_spelling(plan->sampling.plan, timer_names[TIMER_IN_USER + i]);
}

void waits_free(struct waits *waits)
{
	threads_free(&waits->threads);
	while (waits->nr_clocks)
		close(waits->clocks[--waits->nr_clocks]);
	free(waits->clocks);
}

/* Its clock also has the children that come and go between two looks. */
void waits_follow(struct waits *waits, int pid, int tid)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_TASK_CLOCK);
	int fd;

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.inherit = !waits->threads.plan->no_inherit;
	fd = attr_open(&attr, tid, -1, -1, 0);
	if (fd < 0)
		return;
	waits->clocks = xgrow(waits->clocks, waits->nr_clocks, sizeof(fd));
	waits->clocks[waits->nr_clocks++] = fd;
	threads_add(&waits->threads, pid, tid);
}

/* Since the last call. A machine's clock would run while it is idle, so there the samples tell. */
static double time_running(struct waits *waits)
{
	u64 before = waits->ran, ns;

	if (!waits->threads.plan->per_task)
		return (double)(waits->in_user_mode + waits->in_kernel);
	waits->ran = 0;
	for (int i = 0; i < waits->nr_clocks; i++)
		waits->ran += read(waits->clocks[i], &ns, sizeof(ns)) == sizeof(ns) ? ns : 0;
	return (double)(waits->ran - MIN(before, waits->ran));
}

/* Where the kernel may not be sampled, it has the time that has no samples. */
static double time_in_user_mode(struct waits *waits, double running)
{
	double sampled = (double)waits->in_user_mode + waits->excess_in_user_mode;
	double all = (double)(waits->in_user_mode + waits->in_kernel);
	double ns = waits->threads.plan->mode || all <= 0 ? fmin(sampled, running) :
							    running * (double)waits->in_user_mode / all;

	waits->excess_in_user_mode = waits->threads.plan->mode ? fmin(sampled - ns, MOST_LAG) : 0;
	waits->in_user_mode = 0;
	waits->in_kernel = 0;
	return ns;
}

/*
 * What is left of a thread that is never seen to wait was stolen by the host, or throttled, or is
 * still being spent in a queue. If it is negative, some has been taken for that before.
 */
static void take_thread(struct split *split, struct thread *thread, u64 now)
{
	int64_t taken;
	u32 nr_seen = 0;

	if (!thread->nr_waits && thread->last_at && now - thread->last_at < LIKE_LAST_FOR)
		thread->waits[thread->nr_waits++] = (struct seen_wait){ thread->last, 1 };
	taken = MAX(thread->rest, thread->nr_waits ? 0 : -(int64_t)thread->runnable);
	split->runnable += (double)thread->runnable + (thread->nr_waits ? 0 : (double)taken);
	for (int i = 0; i < thread->nr_waits; i++)
		nr_seen += thread->waits[i].nr;
	for (int i = 0; taken && i < thread->nr_waits; i++) {
		split->parts = xgrow(split->parts, split->nr, sizeof(*split->parts));
		split->parts[split->nr++] = (struct part){
			thread->waits[i], (double)taken * thread->waits[i].nr / nr_seen, thread->ran_at
		};
	}
	thread->rest -= taken;
	thread->runnable = 0;
	thread->nr_waits = 0;
}

static void add_time(const struct waits *waits, struct samples *samples, struct seen_wait seen, double ns)
{
	if (ns >= 1)
		samples_add_hit(samples, &(struct hit){ seen.wait.node, waits->events[seen.wait.state - TIMER_IN_USER],
							seen.nr, (u64)round(ns) });
}

static struct seen_wait nowhere(enum timer state)
{
	return (struct seen_wait){ { .state = state }, 1 };
}

static bool is_asleep(const struct part *part)
{
	return part->seen.wait.state == TIMER_SLEEP;
}

static int interest_of(const struct part *part, u64 last_ran_at)
{
	enum sleep_kind kind = part->seen.wait.kind;

	if (!is_asleep(part))
		return -1;
	return kind == SLEEP_FOR_CHILD ? 0 : (int)kind + (part->ran_at + TOGETHER >= last_ran_at ? SLEEP_OTHER : 0);
}

/* All sleep, and it is those that fell asleep last which the others wait for. */
static void add_sleep(const struct waits *waits, struct samples *samples, const struct split *split, double ns)
{
	const struct part *end = split->parts + split->nr;
	u64 last_ran_at = 0;
	double sum = 0;
	int most = 0;

	for (const struct part *part = split->parts; part < end; part++)
		if (is_asleep(part) && part->seen.wait.kind != SLEEP_FOR_CHILD)
			last_ran_at = MAX(last_ran_at, part->ran_at);
	for (const struct part *part = split->parts; part < end; part++)
		most = MAX(most, interest_of(part, last_ran_at));
	for (const struct part *part = split->parts; part < end; part++)
		sum += interest_of(part, last_ran_at) == most ? part->ns : 0;
	for (const struct part *part = split->parts; part < end; part++)
		if (interest_of(part, last_ran_at) == most)
			add_time(waits, samples, part->seen, ns * part->ns / sum);
	if (sum <= 0)
		add_time(waits, samples, nowhere(TIMER_SLEEP), ns);
}

static void split_time(struct waits *waits, struct samples *samples, u64 now)
{
	struct split split = { .running = time_running(waits) };
	double in_user_mode = time_in_user_mode(waits, split.running);
	double elapsed = (double)(now - waits->since), busy, asleep, scale;
	bool has_sleeper = false;

	for (size_t i = 0; i < waits->threads.nr; i++)
		take_thread(&split, waits->threads.list[i], now);
	threads_reap(&waits->threads);
	busy = split.running + split.runnable;
	for (size_t i = 0; i < split.nr; i++) {
		busy += is_asleep(&split.parts[i]) ? 0 : split.parts[i].ns;
		has_sleeper |= is_asleep(&split.parts[i]);
	}
	asleep = busy > 0 ? fmax(elapsed - busy - waits->excess, 0) : elapsed;
	/* perf's clock leaves out a part of each switch. */
	if (!has_sleeper && asleep < busy)
		asleep = 0;
	waits->excess = fmin(fmax(busy + waits->excess - elapsed, 0), MOST_LAG);
	waits->since = now;
	scale = busy > 0 ? (elapsed - asleep) / busy : 0;
	add_time(waits, samples, nowhere(TIMER_IN_USER), scale * in_user_mode);
	add_time(waits, samples, nowhere(TIMER_IN_KERNEL), scale * (split.running - in_user_mode));
	add_time(waits, samples, nowhere(TIMER_RUNNABLE), scale * split.runnable);
	for (size_t i = 0; i < split.nr; i++)
		if (!is_asleep(&split.parts[i]))
			add_time(waits, samples, split.parts[i].seen, scale * split.parts[i].ns);
	add_sleep(waits, samples, &split, asleep);
	free(split.parts);
}

void waits_poll(struct waits *waits, struct samples *samples, bool ends)
{
	u64 now = clock_ns(CLOCK_MONOTONIC), cost, period;

	if (!waits->due || (now < waits->due && !ends))
		return;
	cost = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (!waits->threads.plan->per_task && now - waits->listed_at >= LIST_EVERY) {
		threads_list(&waits->threads);
		now = clock_ns(CLOCK_MONOTONIC);
		waits->listed_at = now;
	}
	if (threads_poll(&waits->threads, now))
		waits->stirred_at = now;
	if (ends || now - waits->since >= SPLIT_EVERY)
		split_time(waits, samples, now);
	cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cost;
	period = MAX(now - waits->stirred_at < CALM_AFTER ? POLL_EVERY : CALM_POLL_EVERY, MIN(cost * POLL_PART, LIST_EVERY));
	waits->due = now + (u64)((double)period * (0.5 + erand48(waits->seed)));
}

void waits_start(struct waits *waits)
{
	struct samples before = NO_SAMPLES;

	waits->since = clock_ns(CLOCK_MONOTONIC);
	waits->due = waits->since;
	waits->stirred_at = waits->since;
	waits_poll(waits, &before, true);
	waits->due = waits->since + POLL_EVERY / 2;
	waits->excess = 0;
	threads_forget_waits(&waits->threads);
	samples_free(&before);
}
