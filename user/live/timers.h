/* SPDX-License-Identifier: GPL-2.0 */
/* duration_time and its kin, which the reader measures itself. */
#ifndef PSTAT_LIVE_TIMERS_H
#define PSTAT_LIVE_TIMERS_H

#include "live/workload.h"
#include "core/record.h"
#include "pmu/procstat.h"

struct timers {
	unsigned int kinds;	/* that the run has, as bits */
	/* private */
	struct timer_state *states;	/* by counter.reading */
	struct cpu_times *cpus, mean;	/* the former by number */
	int nr_cpus;
	struct cpu_times used;
};

void timers_start(struct timers *timers, const struct plan *plan, const struct workload *workload);
void timers_free(struct timers *timers);
/* Put their readings into the snapshot of @record. */
void timers_read(struct timers *timers, const struct plan *plan, const struct workload *workload,
		 struct record *record);

#endif
