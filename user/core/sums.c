// SPDX-License-Identifier: GPL-2.0
/* Describing the sums of a run's counters. */
#include <stdlib.h>

#include "core/sums.h"

static void add_target(struct plan *summed, const struct scope *scope)
{
	enum aggr aggr = summed->grain;
	struct target *target = &summed->targets.list[summed->targets.nr++];

	*target = (struct target){
		.id = {
			.cpu = aggr >= AGGR_CPU ? scope->id.cpu : -1,
			.socket = aggr >= AGGR_SOCKET ? scope->id.socket : -1,
			.die = aggr >= AGGR_DIE ? scope->id.die : -1,
			.core = aggr >= AGGR_CORE ? scope->id.core : -1,
			.thread = -1,
			.cgroup = scope->id.cgroup,
			.node = aggr >= AGGR_CORE ? scope->id.node : -1,
			.cache_level = aggr >= AGGR_CORE ? scope->id.cache_level : 0,
			.cache = scope->id.cache,
			.cluster = scope->id.cluster,
		},
		.nr_cpus = scope->nr_cpus,
		.half_core = scope->half_core,
	};
}

static void add_counter(struct sums *sums, int index, const struct counter *part, bool join)
{
	int event = join ? sums->plan.events[part->event].head : part->event;
	bool first = !target_counter(&sums->plan.targets.list[index], event);
	struct counter *sum = targets_add_counter(&sums->plan.targets, index, event);

	sum->parts = (first ? 0 : sum->parts) + part->parts;
	if (join)
		sum->cpus = sums->scopes.list[index].cpus[event];
	else
		sum->cpus = (first ? 0 : sum->cpus) + part->cpus;
}

int sums_init(struct sums *sums, const struct plan *plan, enum aggr aggr, bool join_controllers)
{
	struct plan *summed = &sums->plan;

	*sums = (struct sums){};
	if (scopes_init(&sums->scopes, plan, aggr))
		return -1;
	*summed = *plan;
	summed->targets.list = xcalloc(sums->scopes.nr, sizeof(*summed->targets.list));
	summed->targets.nr = 0;
	summed->targets.nr_readings = 0;
	summed->targets.free_readings = NULL;
	summed->targets.nr_free_readings = 0;
	summed->grain = aggr;
	summed->prescaled = true;
	for (int i = 0; i < sums->scopes.nr; i++)
		add_target(summed, &sums->scopes.list[i]);
	for (int i = 0; i < plan->targets.nr; i++)
		for_each_counter(counter, &plan->targets.list[i])
			add_counter(sums, sums->scopes.of_target[i], counter, join_controllers);
	return 0;
}

void sums_free(struct sums *sums)
{
	for (int i = 0; i < sums->plan.targets.nr; i++)
		free(sums->plan.targets.list[i].counters);
	free(sums->plan.targets.list);
	scopes_free(&sums->scopes);
	*sums = (struct sums){};
}
