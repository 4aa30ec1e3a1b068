/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of targets that values are shown for: --per-core and its kin. */
#ifndef PSTAT_CORE_SCOPE_H
#define PSTAT_CORE_SCOPE_H

#include "core/interval.h"

struct scope {
	char name[80];		/* "CPU3", "S0-D0-C1", "sh-42"; empty for the machine or a cgroup */
	struct target_id id;	/* that of its first target */
	struct task_id task;	/* with AGGR_OWNER; it borrows the name */
	enum basis basis;	/* of the task's traffic */
	unsigned int *cpus;	/* per event: CPUs counted here, 0 if none */
	unsigned int *parts;	/* per event: the kernel's counters that its value adds up */
	double peak;		/* MiB/s that the memory counted here can move; NAN if unknown */
	const struct event *controller;	/* with AGGR_CHANNEL: one of its events */
	unsigned int nr_cpus;
	bool half_core;		/* holds one thread of a core without its sibling */
};

struct route;

struct scopes {
	enum aggr aggr;
	enum task_kind by;	/* with AGGR_OWNER */
	int nr;
	struct scope *list;	/* in the order of their ids */
	int *of_target;		/* index into @list; -1 unless target_in_scopes() */
	/* private */
	struct route *routes;	/* from each counter's reading to its scope's value */
	int nr_routes;
	struct value *blank;	/* the values of an interval before any reading is added */
	bool has_twins;
	int *of_reading;	/* in the place of @of_target, with AGGR_CHANNEL */
};

/* Fails, with a message, if the run's targets are too coarse for @aggr. */
int scopes_init(struct scopes *scopes, const struct plan *plan, enum aggr aggr);
/* After targets have come or gone. Fails, with a message, if that makes other scopes. */
int scopes_update(struct scopes *scopes, const struct plan *plan, const struct targets *targets);
void scopes_free(struct scopes *scopes);

/* An empty @interval with a value for each scope and event. */
void scopes_init_interval(const struct scopes *scopes, const struct plan *plan,
			  struct interval *interval);
/* Set @interval to a @gain that scale_gain() has corrected. It is taken to begin at time 0. */
void scopes_add_up(const struct scopes *scopes, const struct plan *plan, const struct snapshot *gain,
		   struct interval *interval);

/* How many sockets the run can be shown by; 0 if it cannot. */
int scopes_count_sockets(const struct plan *plan);

/* As perf names a thread. This is other people's text. */
void scope_name_by_task(struct scope *scope);

static inline bool scopes_are_named(const struct scopes *scopes)
{
	return scopes->aggr != AGGR_GLOBAL && scopes->by != TASK_CGROUP;
}

static inline bool scopes_are_tasks(const struct scopes *scopes)
{
	return scopes->by == TASK_PROCESS || scopes->by == TASK_THREAD;
}

static inline bool scopes_have_cgroups(const struct scopes *scopes, const struct plan *plan)
{
	return plan->cgroups.nr || scopes->by == TASK_CGROUP;
}

/* NULL unless scopes_have_cgroups(). */
const char *scope_cgroup(const struct scopes *scopes, const struct plan *plan, int index);

#endif
