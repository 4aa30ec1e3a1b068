// SPDX-License-Identifier: GPL-2.0
/* Giving holders targets and readings, and taking those back for the next. */
#include <stdlib.h>
#include <sys/param.h>

#include "source/switch/holders.h"

static bool is_held(const struct event *event)
{
	return !event->encoding.on_device && event->encoding.type != TYPE_TIMER && event->twin < 0;
}

void holders_init(struct holders *holders, struct plan *plan, struct snapshot *snapshot)
{
	*holders = (struct holders){
		.plan = plan,
		.snapshot = snapshot,
		.events = xcalloc(plan->nr_events, sizeof(int)),
		.counter_of = xcalloc(plan->nr_events, sizeof(int)),
		.nr_readings = plan->targets.nr_readings,
		.nr_in_use = plan->targets.nr,
	};
	for (int i = 0; i < plan->nr_events; i++) {
		holders->counter_of[i] = is_held(&plan->events[i]) ? holders->nr_events : -1;
		if (holders->counter_of[i] >= 0)
			holders->events[holders->nr_events++] = i;
	}
}

void holders_free(struct holders *holders)
{
	holders_move_on(holders);
	free(holders->free_targets);
	free(holders->counter_of);
	free(holders->events);
}

struct holder *holder_new(const struct task_id *owner)
{
	struct holder *holder = xcalloc(1, sizeof(*holder));

	task_id_copy(&holder->task, owner);
	holder->target = -1;
	holder->nr_users = 1;
	return holder;
}

struct holder *holder_new_outside(enum task_kind kind)
{
	struct holder *holder = holder_new(&(struct task_id){ .kind = kind });

	task_id_rename(&holder->task, "(outside)");
	return holder;
}

void holder_rename(struct holders *holders, struct holder *holder, const char *name)
{
	struct target *target = holder->target < 0 ? NULL : &holders->plan->targets.list[holder->target];

	task_id_rename(&holder->task, name);
	if (!target)
		return;
	task_id_rename(&target->task, name);
	target->renamed = true;
}

static void holder_free(struct holder *holder)
{
	free(holder->task.name);
	free(holder);
}

void holder_put(struct holders *holders, struct holder *holder)
{
	if (!holder || --holder->nr_users)
		return;
	if (holder->target < 0) {
		holder_free(holder);
		return;
	}
	holder->next_ended = holders->ended;
	holders->ended = holder;
	holders->nr_ended++;
}

static enum target_kind kind_of(const struct task_id *owner)
{
	if (owner->kind == TASK_CGROUP)
		return TARGET_CGROUP;
	return owner->pid ? TARGET_TASK : TARGET_CPUS;
}

bool holder_get_target(struct holders *holders, struct holder *holder)
{
	struct plan *plan = holders->plan;
	struct target *target;

	if (holder->target >= 0)
		return true;
	if (holders->nr_in_use == MAX_TARGETS ||
	    plan->targets.nr_readings - plan->targets.nr_free_readings + holders->nr_events > MAX_COUNTERS)
		return false;
	holders->nr_in_use++;
	holder->target = holders->nr_free_targets ?
			 holders->free_targets[--holders->nr_free_targets] : plan->targets.nr;
	target = targets_come(&plan->targets, holder->target);
	target->kind = kind_of(&holder->task);
	target->of_task = true;
	task_id_copy(&target->task, &holder->task);
	for (int i = 0; i < holders->nr_events; i++)
		targets_add_counter(&plan->targets, holder->target, holders->events[i])->parts = 0;
	if (plan->targets.nr_readings > holders->nr_readings) {
		snapshot_grow(holders->snapshot, holders->nr_readings, 2 * plan->targets.nr_readings);
		holders->nr_readings = 2 * plan->targets.nr_readings;
	}
	for_each_counter(counter, target)
		holders->snapshot->readings[counter->reading] = (struct reading){};
	return true;
}

void holders_move_on(struct holders *holders)
{
	struct plan *plan = holders->plan;

	holders->free_targets = xreallocarray(holders->free_targets,
					      holders->nr_free_targets + holders->nr_ended,
					      sizeof(*holders->free_targets));
	while (holders->ended) {
		struct holder *holder = holders->ended;

		holders->ended = holder->next_ended;
		targets_go(&plan->targets, holder->target);
		holders->free_targets[holders->nr_free_targets++] = holder->target;
		holders->nr_in_use--;
		holder_free(holder);
	}
	holders->nr_ended = 0;
	for (int i = 0; i < plan->targets.nr; i++)
		plan->targets.list[i].renamed = false;
	for (int i = 0; i < plan->targets.nr_readings; i++)
		holders->snapshot->readings[i].flags = 0;
}
