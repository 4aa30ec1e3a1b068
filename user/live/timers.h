/* SPDX-License-Identifier: GPL-2.0 */
/* duration_time and its kin, which the reader measures itself. */
#ifndef PSTAT_LIVE_TIMERS_H
#define PSTAT_LIVE_TIMERS_H

#include "live/workload.h"
#include "core/record.h"

struct timers {
	bool any;		/* the run has such an event */
	/* private */
	bool of_cpu_time;
	u64 zero[2];		/* user and system time when counting began */
	int idle;		/* an event of idle_time, or -1 */
	u64 *idle_before;	/* per target, or 0 if unknown; and then room for as many more */
};

void timers_start(struct timers *timers, const struct plan *plan, const struct workload *workload);

void timers_free(struct timers *timers);
/* Put their readings into @snapshot. CPU time is that of -p or -t, the workload's, or the CPUs'. */
void timers_read(struct timers *timers, const struct plan *plan,
		 const struct workload *workload, struct snapshot *snapshot);

#endif
