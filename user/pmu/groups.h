/* SPDX-License-Identifier: GPL-2.0 */
/* The group planner: which events are opened together, in what order, and which share counters. */
#ifndef PSTAT_PMU_GROUPS_H
#define PSTAT_PMU_GROUPS_H

#include "metrics/metrics.h"

/* Whether event @index is the first of its group, which may have no other. */
static inline bool groups_leads(const struct plan *plan, int index)
{
	return plan->events[index].encoding.leader < 0 ||
	       plan->events[index].encoding.leader == index;
}

/* The member that follows event @index in the group of @leader, or -1. */
int groups_next_member(const struct plan *plan, int leader, int index);
/* The order of two events in a group that holds all of a CPU's. The first can lead the others. */
int groups_compare(const struct plan *plan, const struct event *a, const struct event *b);

/* Have each of the cores' events that is already counted under another name share that counter. */
void plan_twins(struct plan *plan);

struct set_rules {
	bool in_runs;	/* each set has a whole run of the workload */
	int withheld;	/* counters that a PMU has proved to lack */
};

/*
 * For the kernel to multiplex: put each event that needs a general counter in an event set, and
 * make a group of each set. Pin those that have fixed counters. A PMU whose events all fit is left
 * alone. Returns 0, or -1 after printing an error.
 */
int groups_plan_sets(struct plan *plan, const struct metric_choice *choice, struct set_rules rules);

/* For a source that multiplexes by itself: the members of one pinned group. */
struct rotation {
	int *residents, nr_residents;	/* events that are counted all the time */
	bool has_leader;		/* the first of those is a hardware event */
	int *rotating, nr_rotating;
	bool *in_set;			/* [set * nr_rotating + n], for rotating[n] */
	int nr_sets;			/* at least 1 */
};

/* A pinned group on the CPU, by which the kernel tells what fits. */
struct group_trial {
	/* Returns 0, -EBUSY if the event opens and gets no counter, or another negative errno. */
	int (*add)(struct group_trial *trial, const struct event *event);
	/* Keep the first @nr members. */
	void (*truncate)(struct group_trial *trial, int nr);
};

/* Plan for the @nr @events, whose order is changed. Those that get no counter are left out. */
void rotation_plan(struct rotation *rotation, const struct plan *plan, int *events, int nr,
		   struct group_trial *trial);
bool rotation_has(const struct rotation *rotation, int event);
void rotation_free(struct rotation *rotation);

#endif
