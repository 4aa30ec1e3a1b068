/* SPDX-License-Identifier: GPL-2.0 */
/* Reader threads. Each reads one CPU's groups on that CPU, which takes no interrupts. */
#ifndef PSTAT_SOURCE_PERF_READERS_H
#define PSTAT_SOURCE_PERF_READERS_H

#include <semaphore.h>
#include <stdatomic.h>

#include "source/perf/evlist.h"

/* This starts out as zeros, with no thread. Times are those of the monotonic clock. */
struct readers {
	struct reader *first;
	bool cover_all;		/* they leave the main thread nothing to read, so it may be late */
	bool of_cgroups;	/* some read the events of a cgroup */
	u64 interval;
	u64 remote_time;	/* how long it takes to read all their groups from another CPU */
	atomic_ullong zero;	/* the deadlines count from here; 0 until that is known */
	atomic_ullong since;	/* the snapshot wants values that are no older than this */
	atomic_uint nr_awaited;
	sem_t done;		/* posted by the last of those */
	atomic_bool stopping;
};

/*
 * Give a thread to each CPU that has none, and that costs several interrupts to read. A CPU that
 * we may not run on gets none, and nor does any if threads are not to be had.
 */
void readers_start(struct readers *readers, const struct evlist *evlist);
/* From here on they read by themselves at each deadline. */
void readers_set_zero(struct readers *readers, u64 zero);
void readers_stop(struct readers *readers);

/*
 * Begin a snapshot. It uses what they read at @deadline, unless that is 0 or too long before @now,
 * and then they are woken to read again. Returns a time that none of its values is older than.
 */
u64 readers_request(struct readers *readers, u64 deadline, u64 now);
/* Wait for those values, but only briefly. */
void readers_wait(struct readers *readers);

/* Only between these two may a group that has a reader be read, closed, opened or replaced. */
void readers_lock(struct readers *readers);
void readers_unlock(struct readers *readers);

/* While they are locked: the time that group.fetched stands for, or 0 if it is of no use. */
u64 readers_fetched_at(const struct group *group);
/* While they are locked: when the last values that are of use came, or 0. */
u64 readers_last_fetch(const struct readers *readers);

#endif
