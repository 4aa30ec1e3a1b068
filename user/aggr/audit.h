/* SPDX-License-Identifier: GPL-2.0 */
/* Marking counts that their source vouches for, but that cannot be right. */
#ifndef PSTAT_AGGR_AUDIT_H
#define PSTAT_AGGR_AUDIT_H

#include "core/scope.h"

/*
 * Traffic is held against a limit over at least this long. Over less, a late reading could
 * pass for impossible speed.
 */
#define SHORTEST_WINDOW	(100 * NSEC_PER_MSEC)

struct traffic_limit;

struct audit {
	const struct plan *plan;
	bool finer_than_paced;	/* the cycles that events were scaled by are those of larger scopes */
	bool timed;		/* enabled times can be held against the clock */
	bool may_become_timed;	/* not if it follows tasks, which are enabled only as they run */
	double *counters;	/* per value: how many of the kernel's it adds up */
	int *references;	/* per value of a task or cgroup: the one whose time it must have */
	struct traffic_limit *limits;
	int nr_limits;
};

void audit_init(struct audit *audit, const struct plan *plan, const struct scopes *scopes);
/* After targets have come or gone, and the scopes have been updated. */
void audit_update(struct audit *audit, const struct plan *plan, const struct scopes *scopes);
void audit_free(struct audit *audit);

/*
 * Mark the @total of a workload, if the CPU time in its @outcome shows that some of it went
 * uncounted. Returns whether it does.
 */
bool audit_cpu_time(const struct audit *audit, struct interval *total, const struct outcome *outcome);
/* Each interval in its turn, before it is shown or added to another. */
void audit_interval(struct audit *audit, struct interval *interval);

#endif
