/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A holder is an owner as the source keeps it. It becomes a target of the run when it first has
 * counts, and that target goes once a snapshot has had its last ones.
 */
#ifndef PSTAT_SOURCE_SWITCH_HOLDERS_H
#define PSTAT_SOURCE_SWITCH_HOLDERS_H

#include "core/plan.h"
#include "core/record.h"

struct monitor;

struct holder {
	struct task_id task;
	int target;		/* -1 if it has none */
	int nr_users;
	u64 ran;		/* ns, in all */
	u64 ran_before;		/* of those, before the period in which monitors are given out */
	u64 period;
	struct monitor *monitor;	/* that measures its traffic, or NULL */
	struct holder *next_ended;
};

struct holders {
	struct plan *plan;
	struct snapshot *snapshot;
	int *events, nr_events;	/* of each holder's counters */
	int *counter_of;	/* per event: its index among those, or -1 */
	struct holder *ended;	/* they still have their targets */
	int nr_ended;
	/* private */
	int *free_targets, nr_free_targets;
	int nr_readings;	/* that the snapshot has room for */
	int nr_in_use;
};

/* @snapshot has readings for the run's present counters, and gets more. */
void holders_init(struct holders *holders, struct plan *plan, struct snapshot *snapshot);
void holders_free(struct holders *holders);

/* It has one user. @owner is copied. */
struct holder *holder_new(const struct task_id *owner);
/* The one for all of a kind that our namespaces do not show. */
struct holder *holder_new_outside(enum task_kind kind);
void holder_rename(struct holders *holders, struct holder *holder, const char *name);
/* It ends with its last user. */
void holder_put(struct holders *holders, struct holder *holder);

/* False if the run has no room for another target. */
bool holder_get_target(struct holders *holders, struct holder *holder);

/* Of a holder that has a target. */
static inline struct reading *holder_reading(const struct holders *holders,
					     const struct holder *holder, int event)
{
	const struct target *target = &holders->plan->targets.list[holder->target];

	return &holders->snapshot->readings[target->counters[holders->counter_of[event]].reading];
}

/* The last snapshot has been used: let the ended go, and clear what described only that one. */
void holders_move_on(struct holders *holders);

#endif
