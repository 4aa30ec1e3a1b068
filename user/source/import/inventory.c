// SPDX-License-Identifier: GPL-2.0
/* Building a run's description from the rows of a file. */
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/import/inventory.h"

#define MAX_KEY		(MAX_NAME + 128)

/* The events that have had a row in this interval, as a bitmap. */
struct inventory_target {
	u32 used[MAX_EVENTS / 32];
};

struct key {
	const char *text;
	int index;
	char copy[];
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct key *)a)->text, ((const struct key *)b)->text);
}

static int key_find(void *const *tree, const char *text)
{
	struct key wanted = { .text = text };
	struct key **found = tfind(&wanted, tree, compare_keys);

	return found ? (*found)->index : -1;
}

static int key_add(void **tree, const char *text, int index)
{
	struct key *key = xcalloc(1, sizeof(*key) + strlen(text) + 1);

	key->text = memcpy(key->copy, text, strlen(text) + 1);
	key->index = index;
	if (tsearch(key, tree, compare_keys))
		return index;
	free(key);
	return fail("out of memory");
}

static bool test_bit(const u32 *map, int bit)
{
	return map[bit / 32] & BIT(bit % 32);
}

static void set_bit(u32 *map, int bit)
{
	map[bit / 32] |= BIT(bit % 32);
}

void inventory_free(struct inventory *inventory)
{
	tdestroy(inventory->names, free);
	tdestroy(inventory->labels, free);
	tdestroy(inventory->cgroups, free);
	free(inventory->targets);
}

void inventory_next_interval(struct inventory *inventory)
{
	for (int i = 0; i < inventory->plan->targets.nr; i++)
		memset(inventory->targets[i].used, 0, sizeof(inventory->targets[i].used));
}

/* The first event called @name that @target has not used, or -1; *@last is the last tried. */
static int free_event(const struct inventory *inventory, int target, const char *name, int *last)
{
	int event = key_find(&inventory->names, name);

	*last = -1;
	while (event >= 0 && test_bit(inventory->targets[target].used, event)) {
		*last = event;
		event = inventory->namesake[event] ?: -1;
	}
	return event;
}

/* A target is a label in a cgroup. @room is for its key, if that is more than the label. */
static const char *target_key(const struct perf_row *row, char room[MAX_KEY])
{
	if (!*row->cgroup)
		return row->label;
	snprintf(room, MAX_KEY, "%s\n%s", row->label, row->cgroup);
	return room;
}

bool inventory_find(struct inventory *inventory, const struct perf_row *row,
		    struct position *position)
{
	char room[MAX_KEY];
	int last;

	position->target = key_find(&inventory->labels, target_key(row, room));
	if (position->target < 0)
		return false;
	position->event = free_event(inventory, position->target, row->event, &last);
	if (position->event < 0 || !inventory_counter(inventory, position))
		return false;
	set_bit(inventory->targets[position->target].used, position->event);
	return true;
}

static int add_cgroup(struct inventory *inventory, const char *name)
{
	int index = key_find(&inventory->cgroups, name);

	if (index >= 0)
		return index;
	if (strlen(name) > MAX_NAME)
		return fail("cgroup name '%.40s...' is too long: the limit is %d bytes", name,
			    MAX_NAME);
	return key_add(&inventory->cgroups, name, names_add(&inventory->plan->cgroups, name));
}

static int add_target(struct inventory *inventory, const struct perf_row *row, const char *key)
{
	struct target_id id = row->target;
	struct plan *plan = inventory->plan;
	int target;

	id.cgroup = add_cgroup(inventory, row->cgroup);
	/* The limits on targets are then those of threads and cgroups, and not of CPUs. */
	plan->follows = id.thread >= 0 || plan->cgroups.nr > 1;
	target = id.cgroup < 0 ? -1 : plan_add_target(plan, id);
	plan->follows = false;
	if (target < 0)
		return -1;
	/* Rows of different grains have only the whole machine in common. */
	plan->grain = !target || plan->grain == row->grain ? row->grain : AGGR_GLOBAL;
	inventory->targets = xreallocarray(inventory->targets, target + 1,
					   sizeof(*inventory->targets));
	inventory->targets[target] = (struct inventory_target){};
	return key_add(&inventory->labels, key, target);
}

static int add_event(struct inventory *inventory, const struct perf_row *row, int namesake)
{
	int event = plan_add_event(inventory->plan, row->event);

	if (event < 0)
		return -1;
	inventory->plan->events[event].unsupported = true;
	if (namesake < 0)
		return key_add(&inventory->names, row->event, event);
	inventory->namesake[namesake] = event;
	return event;
}

static void describe(struct inventory *inventory, const struct perf_row *row,
		     const struct position *position)
{
	struct event *event = &inventory->plan->events[position->event];
	struct counter *counter = inventory_counter(inventory, position);
	unsigned int cpus = row->cpus ?: !row->flags;

	if (!counter) {
		counter = targets_add_counter(&inventory->plan->targets, position->target, position->event);
		counter->cpus = 0;
	}
	if (!*event->unit && *row->unit)
		event_set_unit(event, row->unit, 1);
	counter->cpus = MAX(counter->cpus, cpus);
	counter->parts = counter->cpus;
	/* Events of one group have the same times in every row. */
	if (!row->flags && row_share(row) < 1)
		event->cohort += row->running + llround(1e4 * row_share(row)) + 1;
	event->unsupported &= row->flags == READING_NOT_SUPPORTED;
	inventory->fractional[position->event] |= row->count.billionths ||
						  row->count.decimals > 1 ||
						  unit_has_decimals(row->unit);
}

int inventory_add(struct inventory *inventory, const struct perf_row *row,
		  struct position *position)
{
	char room[MAX_KEY];
	const char *key = target_key(row, room);
	int last;

	position->target = key_find(&inventory->labels, key);
	if (position->target < 0)
		position->target = add_target(inventory, row, key);
	if (position->target < 0)
		return -1;
	position->event = free_event(inventory, position->target, row->event, &last);
	if (position->event < 0)
		position->event = add_event(inventory, row, last);
	if (position->event < 0)
		return -1;

	set_bit(inventory->targets[position->target].used, position->event);
	describe(inventory, row, position);
	return 0;
}

/* A dump has no scales. Supply those that are the same on every machine. */
static void scale_raw(struct event *event)
{
	if (event->id.memory.driver) {
		event_set_unit(event, "MiB", MIB_PER_LINE);
	} else if (event_id_is(&event->id, "topdown-total-slots") ||
		   event_id_is(&event->id, "topdown-recovery-bubbles")) {
		note("a dump does not say whether to multiply %s by 2 or by 4, so it gives no topdown shares",
		     event->name);
		event_set_spelling(event, "", NULL);
	}
}

void inventory_finish(struct inventory *inventory, bool raw)
{
	struct names *cgroups = &inventory->plan->cgroups;

	if (cgroups->nr == 1 && !*cgroups->list[0])
		names_free(cgroups);
	for (int i = 0; i < inventory->plan->nr_events; i++) {
		struct event *event = &inventory->plan->events[i];

		if (inventory->fractional[i])
			event->scale = 1.0 / MILLION;
		/* Without a unit a clock is in ns, or in old versions in ms with decimals. */
		if (event->id.traits & EVENT_CLOCK && !*event->unit)
			event_set_unit(event, "msec", 1.0 / MILLION);
		/*
		 * A count of cache lines is a whole number, so one with decimals is in MiB and
		 * has lost its unit.
		 */
		else if (event->id.memory.driver && !*event->unit && inventory->fractional[i])
			event_set_unit(event, "MiB", 1.0 / MILLION);
		else if (raw)
			scale_raw(event);
	}
}

bool inventory_count(const struct inventory *inventory, const struct perf_row *row, int event,
		     u64 *count)
{
	*count = row->count.whole;
	return !inventory->fractional[event] ||
	       (!__builtin_mul_overflow(*count, MILLION, count) &&
		!__builtin_add_overflow(*count, row->count.billionths / 1000, count));
}
