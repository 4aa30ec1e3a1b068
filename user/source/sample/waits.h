/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Splitting a target's elapsed time into running, runnable, waiting for I/O or a lock, and asleep.
 * The result is samples of the sampled plan's timers, whose periods add up to that time.
 */
#ifndef PSTAT_SOURCE_SAMPLE_WAITS_H
#define PSTAT_SOURCE_SAMPLE_WAITS_H

#include "source/sample/threads.h"

#define NR_STATES	(TIMER_SLEEP - TIMER_IN_USER + 1)

/* All of this is under the lock of the stacks. */
struct waits {
	struct threads threads;
	/* The ns that the samples of the CPU's clock stand for. The caller adds to them. */
	u64 in_user_mode, in_kernel;
	u64 due;		/* when waits_poll() has work; 0 until the start */
	/* private */
	int events[NR_STATES];
	int *clocks, nr_clocks;
	u64 since, listed_at, stirred_at, ran;
	double excess, excess_in_user_mode;
	unsigned short seed[3];
};

void waits_init(struct waits *waits, const struct plan *plan, struct stacks *stacks, struct processes *processes);
void waits_free(struct waits *waits);

/* A thread of a plan that follows tasks. Its children come by themselves. */
void waits_follow(struct waits *waits, int pid, int tid);
/* Time zero is now. */
void waits_start(struct waits *waits);
/* Look at the threads if that is due. With @ends, do so anyway, and add all the time until now to @samples. */
void waits_poll(struct waits *waits, struct samples *samples, bool ends);

#endif
