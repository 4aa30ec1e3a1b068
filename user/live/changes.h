/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs and PMUs that come and go during a run, as the kernel announces them. */
#ifndef PSTAT_LIVE_CHANGES_H
#define PSTAT_LIVE_CHANGES_H

#include "pmu/machine.h"
#include "source/source.h"

#define CHANGE_CPU	BIT(0)	/* one went offline or came online */
#define CHANGE_NEWCOMER	BIT(1)	/* one of those belongs in the run, but is not in it */
#define CHANGE_PMU	BIT(2)	/* a driver has registered one */

/* The CPUs that are online, and that a run of the whole machine does not know. */
struct newcomers {
	struct cpuset set;
	int nr;
	bool hot_added;		/* one was not even in plan.spare_cpus */
	u64 until;		/* monotonic time at which the last one left, or UINT64_MAX */
};

/*
 * A descriptor that raises SIGIO, since polling it would cost 1% of a short interval. It is -1 in a
 * sandbox that allows none.
 */
int changes_open(void);
/* All that was announced since the last call, as CHANGE_* bits. */
unsigned int changes_read(int fd, const struct plan *plan, struct newcomers *newcomers);

/* Mark the readings of @source's snapshot that lack the newcomers. Returns whether any do. */
bool newcomers_mark(const struct newcomers *newcomers, struct source *source);

#endif
