/* SPDX-License-Identifier: GPL-2.0 */
/* duration_time, user_time and system_time, which the reader measures itself. */
#ifndef PSTAT_LIVE_TIMERS_H
#define PSTAT_LIVE_TIMERS_H

#include "live/workload.h"
#include "model/snapshot.h"

struct timers {
	bool any;		/* the run has such an event */
	u64 zero[2];		/* user and system time when counting began */
};

void timers_start(struct timers *timers, const struct run *run, const struct workload *workload);

/* Put their readings into @snapshot. CPU time is that of -p or -t, the workload's, or the CPUs'. */
void timers_read(const struct timers *timers, const struct run *run,
		 const struct workload *workload, struct snapshot *snapshot);

#endif
