/* SPDX-License-Identifier: GPL-2.0 */
/* A scout: a thread that reads one CPU's groups on that CPU, which takes no interrupts. */
#ifndef PSTAT_SOURCE_PERF_SCOUT_H
#define PSTAT_SOURCE_PERF_SCOUT_H

#include <stdatomic.h>

#include "source/perf/watch.h"

/* A run's scouts. This starts out as zeros, with none. Times are those of the monotonic clock. */
struct scouts {
	struct scout *first;
	bool cover_all;		/* they leave the reader nothing to read, so it may be late */
	bool of_cgroups;	/* some read the events of a cgroup */
	u64 interval;
	u64 saved;		/* how long it takes to read all their groups from afar */
	atomic_ullong zero;	/* the deadlines count from here; 0 until that is known */
	atomic_ullong since;	/* the sweep wants readings that are no older than this */
	atomic_uint calls;	/* a futex: each change sends all scouts on a round */
	atomic_uint awaited;	/* a futex: how many of them the sweep still waits for */
	atomic_bool dismissed;
};

/*
 * Give a scout to each CPU that has none, and that costs several interrupts to read. A CPU that
 * we may not run on gets none, and nor does any if threads are not to be had.
 */
void scouts_post(struct scouts *scouts, const struct watches *watches, u64 interval);
/* From now on they make a round by themselves at each deadline. */
void scouts_set_zero(struct scouts *scouts, u64 zero);
void scouts_dismiss(struct scouts *scouts);

/*
 * Begin a sweep. It uses their round of @deadline, unless that is 0 or too long before @now, and
 * then they are sent on another. Returns a time that no reading of the sweep will be older than.
 */
u64 scouts_summon(struct scouts *scouts, u64 deadline, u64 now);
/* Wait for that round, but only briefly. */
void scouts_await(struct scouts *scouts);

/* Only between these two may a watch that has a scout be read, closed, opened or shelved. */
void scouts_hold(struct scouts *scouts);
void scouts_release(struct scouts *scouts);

/* While they are held: the time that the watch's answer stands for, or 0 if it is of no use. */
u64 scout_answered_at(const struct watch *watch);
/* While they are held: when the last answer that is of use came, or 0. */
u64 scouts_last_answer(const struct scouts *scouts);

#endif
