// SPDX-License-Identifier: GPL-2.0
/* Ordering targets, and finding their counters. */
#include <stdlib.h>
#include <string.h>

#include "core/target.h"

const char * const aggr_names[NR_AGGRS] = {
	[AGGR_GLOBAL] = "machine", [AGGR_SOCKET] = "socket", [AGGR_DIE] = "die",
	[AGGR_CORE] = "core", [AGGR_CPU] = "cpu", [AGGR_NODE] = "node", [AGGR_TASK] = "thread",
	[AGGR_CHANNEL] = "channel", [AGGR_CACHE] = "cache", [AGGR_CLUSTER] = "cluster",
};

bool aggr_parse(const char *name, enum aggr *aggr)
{
	for (int i = 0; i <= AGGR_CPU; i++) {
		if (!aggr_is_readers_own(i) && !strcmp(name, aggr_names[i])) {
			*aggr = i;
			return true;
		}
	}
	return false;
}

static int compare_ints(int a, int b)
{
	return (a > b) - (a < b);
}

int target_id_compare(const struct target_id *a, const struct target_id *b, enum aggr aggr)
{
	int order = compare_ints(a->cgroup, b->cgroup);

	if (order)
		return order;
	if (aggr == AGGR_TASK)
		return compare_ints(a->thread, b->thread);
	if (aggr == AGGR_CPU)
		return compare_ints(a->cpu, b->cpu);
	if (aggr == AGGR_NODE)
		return compare_ints(a->node, b->node);
	if (aggr >= AGGR_SOCKET)
		order = compare_ints(a->socket, b->socket);
	if (!order && aggr >= AGGR_DIE)
		order = compare_ints(a->die, b->die);
	if (!order && aggr == AGGR_CACHE)
		order = compare_ints(a->cache_level, b->cache_level) ?: compare_ints(a->cache, b->cache);
	if (!order && aggr == AGGR_CLUSTER)
		order = compare_ints(a->cluster, b->cluster);
	if (!order && aggr >= AGGR_CORE)
		order = compare_ints(a->core, b->core);
	return order;
}

static int by_event(const void *event, const void *counter)
{
	return compare_ints(*(const int *)event, ((const struct counter *)counter)->event);
}

struct counter *target_counter(const struct target *target, int event)
{
	if (!target->nr_counters)
		return NULL;
	return bsearch(&event, target->counters, target->nr_counters, sizeof(struct counter),
		       by_event);
}

void targets_free(struct targets *targets)
{
	for_each_target(target, targets) {
		free(target->counters);
		free(target->task.name);
	}
	free(targets->list);
	free(targets->free_readings);
	*targets = (struct targets){};
}

struct counter *targets_add_counter(struct targets *targets, int index, int event)
{
	struct target *target = &targets->list[index];
	struct counter *counter = target_counter(target, event);

	if (counter)
		return counter;
	target->counters = xreallocarray(target->counters, target->nr_counters + 1, sizeof(*counter));
	counter = &target->counters[target->nr_counters++];
	for (; counter > target->counters && counter[-1].event > event; counter--)
		*counter = counter[-1];
	*counter = (struct counter){ .event = event, .cpus = 1, .parts = 1 };
	counter->reading = targets->nr_free_readings ?
			   targets->free_readings[--targets->nr_free_readings] : targets->nr_readings++;
	return counter;
}

static void free_reading(struct targets *targets, int reading)
{
	targets->free_readings = xreallocarray(targets->free_readings, targets->nr_readings,
					       sizeof(reading));
	targets->free_readings[targets->nr_free_readings++] = reading;
}

void targets_drop_counters(struct targets *targets, int event)
{
	for (int i = 0; i < targets->nr; i++) {
		struct target *target = &targets->list[i];
		struct counter *counter = target_counter(target, event);

		if (!counter)
			continue;
		free_reading(targets, counter->reading);
		target->nr_counters--;
		memmove(counter, counter + 1,
			(target->counters + target->nr_counters - counter) * sizeof(*counter));
	}
}

void targets_go(struct targets *targets, int index)
{
	struct target *target = &targets->list[index];

	for_each_counter(counter, target)
		free_reading(targets, counter->reading);
	free(target->counters);
	free(target->task.name);
	*target = (struct target){ .id = NO_TARGET_ID, .gone = true };
	targets->generation++;
}

struct target *targets_come(struct targets *targets, int index)
{
	if (index >= targets->nr)
		targets->list = xreallocarray(targets->list, index + 1, sizeof(*targets->list));
	while (targets->nr <= index)
		targets->list[targets->nr++] = (struct target){ .id = NO_TARGET_ID, .gone = true };
	targets_go(targets, index);
	targets->list[index].gone = false;
	targets->list[index].since = targets->generation;
	return &targets->list[index];
}
