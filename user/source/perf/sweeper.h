/* SPDX-License-Identifier: GPL-2.0 */
/* Starting and reading all of a run's groups, through hotplug and sleep. */
#ifndef PSTAT_SOURCE_PERF_SWEEPER_H
#define PSTAT_SOURCE_PERF_SWEEPER_H

#include "source/perf/scout.h"

struct sweeper {
	const struct plan *plan;
	struct watches *watches;
	struct scouts scouts;
	struct reading *before;	/* of the last sweep, for tasks on a hybrid part; or NULL */
	struct reading *carried;	/* from dissolved bundles to the next sweep; or NULL */
	int faults_fd;		/* the module's count of them, or -1 */
	unsigned long faults;
	u64 asleep;		/* for has_slept() */
	u64 swept;		/* when the last sweep ended */
};

void sweeper_init(struct sweeper *sweeper, const struct plan *plan, struct watches *watches);
void sweeper_free(struct sweeper *sweeper);

/* These return 0, or -1 after printing an error. Times are those of the monotonic clock. */

/* Start counting. The readings are zero at *@zero. */
int sweeper_start(struct sweeper *sweeper, u64 *zero);
/*
 * Bring the readings up to date, and tell the time that they stand for. @deadline is the one that
 * has just passed, or 0 if the sweep has another cause.
 */
int sweeper_read(struct sweeper *sweeper, u64 deadline, u64 *when);
/* Count each cgroup that has been made again. A sweep does this too. */
int sweeper_follow_cgroups(struct sweeper *sweeper);

/* A CPU has come or gone. */
int sweeper_refresh(struct sweeper *sweeper);

#endif
