// SPDX-License-Identifier: GPL-2.0
/* Ordering targets, and finding their counters. */
#include <stdlib.h>
#include <string.h>

#include "model/target.h"

const char * const aggr_names[NR_AGGRS] = {
	[AGGR_GLOBAL] = "machine", [AGGR_SOCKET] = "socket", [AGGR_DIE] = "die",
	[AGGR_CORE] = "core", [AGGR_CPU] = "cpu", [AGGR_NODE] = "node", [AGGR_OWNER] = "thread",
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
	if (aggr == AGGR_OWNER)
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
