// SPDX-License-Identifier: GPL-2.0
/* Giving holders targets and readings, and taking those back for the next. */
#include <stdlib.h>
#include <sys/param.h>

#include "source/split/holders.h"

static bool is_held(const struct event *event)
{
	return !event->encoding.on_device && event->encoding.type != TYPE_TIMER && event->twin < 0;
}

void holders_init(struct holders *holders, struct run *run, struct snapshot *snapshot)
{
	*holders = (struct holders){
		.run = run,
		.snapshot = snapshot,
		.events = xcalloc(run->nr_events, sizeof(int)),
		.counter_of = xcalloc(run->nr_events, sizeof(int)),
		.nr_readings = run->nr_readings,
		.nr_in_use = run->nr_targets,
	};
	for (int i = 0; i < run->nr_events; i++) {
		holders->counter_of[i] = is_held(&run->events[i]) ? holders->nr_events : -1;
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

struct holder *holder_new(const struct owner *owner)
{
	struct holder *holder = xcalloc(1, sizeof(*holder));

	owner_copy(&holder->owner, owner);
	holder->target = -1;
	holder->nr_users = 1;
	return holder;
}

struct holder *holder_new_outside(enum owner_kind kind)
{
	struct holder *holder = holder_new(&(struct owner){ .kind = kind });

	owner_rename(&holder->owner, "(outside)");
	return holder;
}

void holder_rename(struct holders *holders, struct holder *holder, const char *name)
{
	struct target *target = holder->target < 0 ? NULL : &holders->run->targets[holder->target];

	owner_rename(&holder->owner, name);
	if (!target)
		return;
	owner_rename(&target->owner, name);
	target->renamed = true;
}

static void holder_free(struct holder *holder)
{
	free(holder->owner.name);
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

static enum target_kind kind_of(const struct owner *owner)
{
	if (owner->kind == OWNER_CGROUP)
		return TARGET_CGROUP;
	return owner->pid ? TARGET_TASK : TARGET_CPUS;
}

bool holder_get_target(struct holders *holders, struct holder *holder)
{
	struct run *run = holders->run;
	struct target *target;

	if (holder->target >= 0)
		return true;
	if (holders->nr_in_use == MAX_TARGETS ||
	    run->nr_readings - run->nr_free_readings + holders->nr_events > MAX_COUNTERS)
		return false;
	holders->nr_in_use++;
	holder->target = holders->nr_free_targets ?
			 holders->free_targets[--holders->nr_free_targets] : run->nr_targets;
	target = run_target_comes(run, holder->target);
	target->kind = kind_of(&holder->owner);
	target->detail = true;
	owner_copy(&target->owner, &holder->owner);
	for (int i = 0; i < holders->nr_events; i++)
		run_add_counter(run, holder->target, holders->events[i])->parts = 0;
	if (run->nr_readings > holders->nr_readings) {
		snapshot_grow(holders->snapshot, holders->nr_readings, 2 * run->nr_readings);
		holders->nr_readings = 2 * run->nr_readings;
	}
	for_each_counter(counter, target)
		holders->snapshot->readings[counter->reading] = (struct reading){};
	return true;
}

void holders_move_on(struct holders *holders)
{
	struct run *run = holders->run;

	holders->free_targets = xreallocarray(holders->free_targets,
					      holders->nr_free_targets + holders->nr_ended,
					      sizeof(*holders->free_targets));
	while (holders->ended) {
		struct holder *holder = holders->ended;

		holders->ended = holder->next_ended;
		run_target_goes(run, holder->target);
		holders->free_targets[holders->nr_free_targets++] = holder->target;
		holders->nr_in_use--;
		holder_free(holder);
	}
	holders->nr_ended = 0;
	for (int i = 0; i < run->nr_targets; i++)
		run->targets[i].renamed = false;
	for (int i = 0; i < run->nr_readings; i++)
		holders->snapshot->readings[i].flags = 0;
}
