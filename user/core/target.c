// SPDX-License-Identifier: GPL-2.0
/* The keys that targets are added up by, and the table of targets with their counters. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/target.h"

#define ID(member)	offsetof(struct target_id, member)

const struct aggr_key aggr_keys[] = {
	{ "machine", AGGR_GLOBAL, "", 0, {}, true },
	{ "node", AGGR_NODE, "N%d", 1, { ID(node) }, false },
	{ "socket", AGGR_SOCKET, "S%d", 1, { ID(socket) }, true },
	{ "die", AGGR_DIE, "S%d-D%d", 2, { ID(socket), ID(die) }, true },
	{ "cache", AGGR_CACHE, "S%d-D%d-L%d-ID%d", 4,
	  { ID(socket), ID(die), ID(cache_level), ID(cache) }, false },
	{ "cluster", AGGR_CLUSTER, "S%d-D%d-CLS%d", 3, { ID(socket), ID(die), ID(cluster) }, false },
	{ "core", AGGR_CORE, "S%d-D%d-C%d", 3, { ID(socket), ID(die), ID(core) }, true },
	{ "cpu", AGGR_CPU, "CPU%d", 1, { ID(cpu) }, true },
	{ "thread", AGGR_TASK, "", 1, { ID(thread) }, false },
	{ "channel", AGGR_CHANNEL, "", 0, {}, false },
	{}
};

bool aggr_find(const char *name, enum aggr *aggr)
{
	for (int i = 0; aggr_keys[i].name; i++) {
		if (!strcmp(name, aggr_keys[i].name)) {
			*aggr = i;
			return true;
		}
	}
	return false;
}

bool aggr_parse(const char *name, enum aggr *aggr)
{
	enum aggr found;

	return aggr_find(name, &found) && aggr_keys[found].is_summed && aggr_find(name, aggr);
}

static int id_at(const struct target_id *id, size_t offset)
{
	return *(const int *)((const char *)id + offset);
}

static int compare_ints(int a, int b)
{
	return (a > b) - (a < b);
}

int target_id_compare(const struct target_id *a, const struct target_id *b, enum aggr aggr)
{
	const struct aggr_key *key = &aggr_keys[aggr];
	int order = compare_ints(a->cgroup, b->cgroup);

	for (int i = 0; !order && i < key->nr_ids; i++)
		order = compare_ints(id_at(a, key->ids[i]), id_at(b, key->ids[i]));
	return order;
}

/* Without dies, a socket is its own die 0. */
bool target_id_is_known(const struct target_id *id, enum aggr aggr)
{
	const struct aggr_key *key = &aggr_keys[aggr];

	for (const size_t *at = key->ids; at < key->ids + key->nr_ids; at++)
		if (*at == ID(cache) || *at == ID(cluster) ? !id->cache_level :
							     *at != ID(die) && id_at(id, *at) < 0)
			return false;
	return true;
}

void target_id_name(char *name, size_t size, const struct target_id *id, enum aggr aggr)
{
	const struct aggr_key *key = &aggr_keys[aggr];
	int ids[MAX_KEY_IDS] = {};

	for (int i = 0; i < key->nr_ids; i++)
		ids[i] = key->ids[i] == ID(die) && id->die < 0 ? 0 : id_at(id, key->ids[i]);
	snprintf(name, size, key->format, ids[0], ids[1], ids[2], ids[3]);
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

void targets_copy(struct targets *to, const struct targets *from)
{
	*to = *from;
	to->list = xmemdup(from->list, from->nr * sizeof(*from->list));
	to->free_readings = xmemdup(from->free_readings, from->nr_free_readings * sizeof(int));
	for (struct target *target = to->list; target && target < to->list + to->nr; target++) {
		target->counters = xmemdup(target->counters, target->nr_counters * sizeof(struct counter));
		target->task.name = target->task.name ? xstrdup(target->task.name) : NULL;
	}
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
