/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An entity is a process, a thread, a cgroup or a CPU that counts are credited to. It becomes a
 * target when it first has counts, and that target goes once a snapshot has had its last ones.
 */
#ifndef PSTAT_SOURCE_SWITCH_ENTITIES_H
#define PSTAT_SOURCE_SWITCH_ENTITIES_H

#include "core/plan.h"
#include "core/record.h"

struct monitor;

struct entity {
	struct task_id task;
	int target;		/* -1 if it has none */
	int nr_users;
	u64 ran;		/* ns, in all */
	u64 ran_before;		/* of those, before the period in which monitors are given out */
	u64 period;
	struct monitor *monitor;	/* that measures its traffic, or NULL */
	struct entity *next_ended;
};

struct entities {
	const struct plan *plan;
	struct targets *targets;	/* the present ones, which are the only ones to look at */
	struct snapshot *snapshot;
	int *events, nr_events;	/* of each entity's counters */
	int *counter_of;	/* per event: its index among those, or -1 */
	struct entity *ended;	/* they still have their targets */
	int nr_ended;
	/* private */
	int *free_targets, nr_free_targets;
	int nr_readings;	/* that the snapshot has room for */
};

/* @snapshot has readings for the present counters, and gets more. */
void entities_init(struct entities *entities, const struct plan *plan, struct targets *targets,
		   struct snapshot *snapshot);
void entities_free(struct entities *entities);

/* It has one user. @id is copied. */
struct entity *entity_new(const struct task_id *id);
/* The one for all of a kind that our namespaces do not show. */
struct entity *entity_new_outside(enum task_kind kind);
void entity_rename(struct entities *entities, struct entity *entity, const char *name);
/* It ends with its last user. */
void entity_put(struct entities *entities, struct entity *entity);

/* False if there is no room for another target. */
bool entity_get_target(struct entities *entities, struct entity *entity);

/* Of an entity that has a target. */
static inline struct reading *entity_reading(const struct entities *entities,
					     const struct entity *entity, int event)
{
	const struct target *target = &entities->targets->list[entity->target];

	return &entities->snapshot->readings[target->counters[entities->counter_of[event]].reading];
}

/* The last snapshot has been used: let the ended go, and clear what described only that one. */
void entities_move_on(struct entities *entities);

#endif
