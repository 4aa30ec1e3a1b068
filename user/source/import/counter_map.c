// SPDX-License-Identifier: GPL-2.0
/* Building a plan's events and targets from the rows of a file. */
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/import/counter_map.h"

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

void counter_map_free(struct counter_map *map)
{
	tdestroy(map->names, free);
	tdestroy(map->labels, free);
	tdestroy(map->cgroups, free);
	free(map->used_in);
}

static int add_cgroup(struct counter_map *map, const char *name)
{
	int index = key_find(&map->cgroups, name);

	if (index >= 0)
		return index;
	if (strlen(name) > MAX_NAME)
		return fail("cgroup name '%.40s...' is too long: the limit is %d bytes", name,
			    MAX_NAME);
	return key_add(&map->cgroups, name, names_add(&map->plan->cgroups, name));
}

static int add_target(struct counter_map *map, const struct perf_row *row, const char *key)
{
	struct target_id id = row->target;
	struct plan *plan = map->plan;
	int target;

	id.cgroup = add_cgroup(map, row->cgroup);
	/* The limits on targets are then those of threads and cgroups, and not of CPUs. */
	plan->follows = id.thread >= 0 || plan->cgroups.nr > 1;
	target = id.cgroup < 0 ? -1 : plan_add_target(plan, id);
	plan->follows = false;
	if (target < 0)
		return -1;
	/* Rows of different grains have only the whole machine in common. */
	plan->grain = !target || plan->grain == row->grain ? row->grain : AGGR_GLOBAL;
	return key_add(&map->labels, key, target);
}

/* A target is a label in a cgroup. */
static int get_target(struct counter_map *map, const struct perf_row *row, bool add)
{
	char both[sizeof(row->label) + sizeof(row->cgroup)];
	const char *key = *row->cgroup ? both : row->label;
	int target;

	if (*row->cgroup)
		snprintf(both, sizeof(both), "%s\n%s", row->label, row->cgroup);
	target = key_find(&map->labels, key);
	return target < 0 && add ? add_target(map, row, key) : target;
}

static int add_event(struct counter_map *map, const char *name, int namesake)
{
	int event = plan_add_event(map->plan, name);

	if (event < 0)
		return -1;
	map->plan->events[event].unsupported = true;
	if (namesake < 0)
		return key_add(&map->names, name, event);
	map->namesake[namesake] = event;
	return event;
}

struct counter *counter_map_get(struct counter_map *map, const struct perf_row *row,
				const char *name, bool add)
{
	int target = get_target(map, row, add), event = key_find(&map->names, name);
	struct targets *targets = &map->plan->targets;
	struct counter *counter = NULL;
	int last = -1;

	if (target < 0)
		return NULL;
	while (event >= 0 && (counter = target_counter(&targets->list[target], event)) &&
	       map->used_in[counter->reading] == map->interval) {
		last = event;
		event = map->namesake[event] ?: -1;
	}
	if (event < 0 || !counter) {
		if (add && event < 0)
			event = add_event(map, name, last);
		if (!add || event < 0)
			return NULL;
		counter = targets_add_counter(targets, target, event);
		counter->cpus = 0;
		map->used_in = xreallocarray(map->used_in, targets->nr_readings,
					     sizeof(*map->used_in));
	}
	map->used_in[counter->reading] = map->interval;
	if (add) {
		counter->cpus = MAX(counter->cpus, row->cpus ?: !row->flags);
		counter->parts = counter->cpus;
		map->plan->events[event].unsupported &= row->flags == READING_NOT_SUPPORTED;
	}
	return counter;
}

void counter_map_describe(struct counter_map *map, const struct perf_row *row,
			  const struct counter *counter)
{
	struct event *event = &map->plan->events[counter->event];

	if (!*event->unit && *row->unit)
		event_set_unit(event, row->unit, 1);
	/* Events of one group have the same times in every row. */
	if (!row->flags && row_running_ratio(row) < 1)
		event->cohort += row->running + llround(1e4 * row_running_ratio(row)) + 1;
	map->fractional[counter->event] |= row->count.billionths || row->count.decimals > 1 ||
					   unit_has_decimals(row->unit);
}

/* A dump has no scales. Supply those that are the same on every machine. */
static void scale_raw(struct event *event)
{
	if (event->id.memory.driver) {
		event_set_unit(event, "MiB", MIB_PER_LINE);
	} else if (event_id_is(&event->id, "topdown-total-slots") ||
		   event_id_is(&event->id, "topdown-recovery-bubbles")) {
		note("a dump does not say whether to multiply %s by 2 or by 4, so it gives no topdown",
		     event->name);
		event_set_spelling(event, "", NULL);
	}
}

void counter_map_finish(struct counter_map *map, bool raw)
{
	struct names *cgroups = &map->plan->cgroups;

	if (cgroups->nr == 1 && !*cgroups->list[0])
		names_free(cgroups);
	for (int i = 0; i < map->plan->nr_events; i++) {
		struct event *event = &map->plan->events[i];

		if (map->fractional[i])
			event->scale = 1.0 / MILLION;
		/* Without a unit a clock is in ns, or in old versions in ms with decimals. */
		if (event->id.traits & EVENT_CLOCK && !*event->unit)
			event_set_unit(event, "msec", 1.0 / MILLION);
		/*
		 * A count of cache lines is a whole number, so one with decimals is in MiB and
		 * has lost its unit.
		 */
		else if (event->id.memory.driver && !*event->unit && map->fractional[i])
			event_set_unit(event, "MiB", 1.0 / MILLION);
		else if (raw)
			scale_raw(event);
	}
}

bool counter_map_count(const struct counter_map *map, const struct perf_row *row, int event,
		       u64 *count)
{
	*count = row->count.whole;
	return !map->fractional[event] ||
	       (!__builtin_mul_overflow(*count, MILLION, count) &&
		!__builtin_add_overflow(*count, row->count.billionths / 1000, count));
}
