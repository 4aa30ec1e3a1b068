// SPDX-License-Identifier: GPL-2.0
/* Giving entities targets and readings, and taking those back for the next. */
#include <stdlib.h>
#include <sys/param.h>

#include "source/switch/entities.h"

static bool is_held(const struct event *event)
{
	return !event->encoding.on_device && event->encoding.type != TYPE_TIMER && event->twin < 0;
}

void entities_init(struct entities *entities, const struct plan *plan, struct targets *targets,
		   struct snapshot *snapshot)
{
	*entities = (struct entities){
		.plan = plan,
		.targets = targets,
		.snapshot = snapshot,
		.events = xcalloc(plan->nr_events, sizeof(int)),
		.counter_of = xcalloc(plan->nr_events, sizeof(int)),
		.nr_readings = targets->nr_readings,
	};
	for (int i = 0; i < plan->nr_events; i++) {
		entities->counter_of[i] = is_held(&plan->events[i]) ? entities->nr_events : -1;
		if (entities->counter_of[i] >= 0)
			entities->events[entities->nr_events++] = i;
	}
}

void entities_free(struct entities *entities)
{
	entities_move_on(entities);
	free(entities->free_targets);
	free(entities->counter_of);
	free(entities->events);
}

struct entity *entity_new(const struct task_id *id)
{
	struct entity *entity = xcalloc(1, sizeof(*entity));

	task_id_copy(&entity->task, id);
	entity->target = -1;
	entity->nr_users = 1;
	return entity;
}

struct entity *entity_new_outside(enum task_kind kind)
{
	struct entity *entity = entity_new(&(struct task_id){ .kind = kind });

	task_id_rename(&entity->task, "(outside)");
	return entity;
}

void entity_rename(struct entities *entities, struct entity *entity, const char *name)
{
	struct target *target;

	task_id_rename(&entity->task, name);
	if (entity->target < 0)
		return;
	target = &entities->targets->list[entity->target];
	task_id_rename(&target->task, name);
	target->renamed = true;
}

static void entity_free(struct entity *entity)
{
	free(entity->task.name);
	free(entity);
}

void entity_put(struct entities *entities, struct entity *entity)
{
	if (!entity || --entity->nr_users)
		return;
	if (entity->target < 0) {
		entity_free(entity);
		return;
	}
	entity->next_ended = entities->ended;
	entities->ended = entity;
	entities->nr_ended++;
}

static enum target_kind kind_of(const struct task_id *id)
{
	if (id->kind == TASK_CGROUP)
		return TARGET_CGROUP;
	return id->pid ? TARGET_TASK : TARGET_CPUS;
}

bool entity_get_target(struct entities *entities, struct entity *entity)
{
	struct targets *targets = entities->targets;
	struct target *target;

	if (entity->target >= 0)
		return true;
	if (targets->nr - entities->nr_free_targets == MAX_TARGETS ||
	    targets->nr_readings - targets->nr_free_readings + entities->nr_events > MAX_COUNTERS)
		return false;
	entity->target = entities->nr_free_targets ?
			 entities->free_targets[--entities->nr_free_targets] : targets->nr;
	target = targets_come(targets, entity->target);
	target->kind = kind_of(&entity->task);
	target->of_task = true;
	task_id_copy(&target->task, &entity->task);
	for (int i = 0; i < entities->nr_events; i++)
		targets_add_counter(targets, entity->target, entities->events[i])->parts = 0;
	if (targets->nr_readings > entities->nr_readings) {
		snapshot_grow(entities->snapshot, entities->nr_readings, 2 * targets->nr_readings);
		entities->nr_readings = 2 * targets->nr_readings;
	}
	for_each_counter(counter, target)
		entities->snapshot->readings[counter->reading] = (struct reading){};
	return true;
}

void entities_move_on(struct entities *entities)
{
	struct targets *targets = entities->targets;

	entities->free_targets = xreallocarray(entities->free_targets,
					       entities->nr_free_targets + entities->nr_ended,
					       sizeof(*entities->free_targets));
	while (entities->ended) {
		struct entity *entity = entities->ended;

		entities->ended = entity->next_ended;
		targets_go(targets, entity->target);
		entities->free_targets[entities->nr_free_targets++] = entity->target;
		entity_free(entity);
	}
	entities->nr_ended = 0;
	for (int i = 0; i < targets->nr; i++)
		targets->list[i].renamed = false;
	for (int i = 0; i < targets->nr_readings; i++)
		entities->snapshot->readings[i].flags = 0;
}
