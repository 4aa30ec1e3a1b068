/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of a plan's target, with what the scheduler has counted for each and where it was seen to wait. */
#ifndef PSTAT_SOURCE_SAMPLE_THREADS_H
#define PSTAT_SOURCE_SAMPLE_THREADS_H

#include "core/plan.h"
#include "source/sample/blocked.h"

#define MAX_WAITS	8

struct seen_wait {
	struct wait wait;
	u32 nr;
};

struct thread {
	int tid, pid;
	/* These are for the user to clear. */
	u64 runnable;		/* ns */
	int64_t rest;		/* ns in which it has neither run nor been runnable, as far as the kernel has told yet */
	struct seen_wait waits[MAX_WAITS];
	int nr_waits;

	struct wait last;	/* the last one that it was seen in */
	u64 last_at;		/* when that was, or 0 */
	u64 ran_at;		/* when it was last found to have run, or 0 */
	bool has_ended;

	/* private */
	int in_proc, fd;
	u64 read_at, counts[3];
	struct wait known[MAX_WAITS];	/* the last ones that were seen whole */
	unsigned int nr_known;
	bool is_waiting, is_listed;
};

/* Starts as all zero but for the first members. */
struct threads {
	const struct plan *plan;
	struct stacks *stacks;
	struct processes *processes;
	struct thread **list;
	size_t nr;
	/* private */
	void *tree;
};

/* Leaves it empty, and fit for use. */
void threads_free(struct threads *threads);

void threads_add(struct threads *threads, int pid, int tid);
/* A PERF_RECORD_FORK, made at that @time. */
void threads_take_fork(struct threads *threads, const struct task_record *record, u64 time);
/* For a cgroup or the machine, whose threads may also come and go without a record. */
void threads_list(struct threads *threads);

/* With the lock of the stacks held: bring each up to date. Returns whether any may have begun a wait. */
bool threads_poll(struct threads *threads, u64 now);
/* Where they have waited so far says nothing of what is to come. */
void threads_forget_waits(struct threads *threads);
/* Forget those that have ended. */
void threads_reap(struct threads *threads);

#endif
