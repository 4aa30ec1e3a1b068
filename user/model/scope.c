// SPDX-License-Identifier: GPL-2.0
/* Sorting a run's places into scopes. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/scope.h"

const char *aggr_name(enum aggr aggr)
{
	static const char * const names[] = {
		[AGGR_GLOBAL] = "machine", [AGGR_SOCKET] = "socket", [AGGR_DIE] = "die",
		[AGGR_CORE] = "core", [AGGR_CPU] = "cpu",
	};

	return names[aggr];
}

static int compare_ids(int a, int b)
{
	return (a > b) - (a < b);
}

static int compare_places(const struct place *a, const struct place *b, enum aggr aggr)
{
	int order = 0;

	if (aggr == AGGR_CPU)
		return compare_ids(a->cpu, b->cpu);
	if (aggr >= AGGR_SOCKET)
		order = compare_ids(a->socket, b->socket);
	if (!order && aggr >= AGGR_DIE)
		order = compare_ids(a->die, b->die);
	if (!order && aggr >= AGGR_CORE)
		order = compare_ids(a->core, b->core);
	return order;
}

struct ordering {
	const struct place *places;
	enum aggr aggr;
};

static int compare_indices(const void *a, const void *b, void *arg)
{
	const struct ordering *by = arg;
	int i = *(const int *)a, j = *(const int *)b;

	return compare_places(&by->places[i], &by->places[j], by->aggr) ?: compare_ids(i, j);
}

static int *sorted_places(const struct run *run, enum aggr aggr)
{
	struct ordering by = { run->places, aggr };
	int *order = xcalloc(run->nr_places, sizeof(*order));

	for (int i = 0; i < run->nr_places; i++)
		order[i] = i;
	qsort_r(order, run->nr_places, sizeof(*order), compare_indices, &by);
	return order;
}

static bool place_is_known(const struct place *place, enum aggr aggr)
{
	if (aggr == AGGR_CPU)
		return place->cpu >= 0;
	return aggr == AGGR_GLOBAL || (place->socket >= 0 && (aggr < AGGR_CORE || place->core >= 0));
}

static void name_scope(struct scope *scope, enum aggr aggr)
{
	const struct place *id = &scope->id;
	size_t size = sizeof(scope->name);
	int die = MAX(id->die, 0);

	if (aggr == AGGR_CPU)
		snprintf(scope->name, size, "CPU%d", id->cpu);
	else if (aggr == AGGR_CORE)
		snprintf(scope->name, size, "S%d-D%d-C%d", id->socket, die, id->core);
	else if (aggr == AGGR_DIE)
		snprintf(scope->name, size, "S%d-D%d", id->socket, die);
	else if (aggr == AGGR_SOCKET)
		snprintf(scope->name, size, "S%d", id->socket);
}

static void add_place(struct scope *scope, const struct run *run, int place)
{
	unsigned int most = 1;

	for (int i = 0; i < run->nr_events; i++) {
		const struct event *event = &run->events[i];
		unsigned int cpus = run->events[event->twin < 0 ? i : event->twin].cpus[place];

		scope->cpus[i] += cpus;
		most = MAX(most, cpus);
	}
	scope->nr_cpus += most;
}

/* Controllers may each be read on other CPUs. Their sum is wherever any one of them is. */
static void place_sums(struct scope *scope, const struct run *run)
{
	for (int i = 0; i < run->nr_events; i++) {
		unsigned int *sum = &scope->cpus[run->events[i].head];

		*sum = MAX(*sum, scope->cpus[i]);
	}
}

static void find_half_cores(struct scopes *scopes, const struct run *run)
{
	int *order = sorted_places(run, AGGR_CORE);
	int first, end;

	for (first = 0; first < run->nr_places; first = end) {
		const struct place *core = &run->places[order[first]];

		for (end = first + 1; end < run->nr_places; end++)
			if (compare_places(core, &run->places[order[end]], AGGR_CORE))
				break;
		if (end - first > 1 && scopes->aggr != AGGR_CPU)
			continue;
		for (int i = first; i < end; i++)
			scopes->list[scopes->of_place[order[i]]].half_core = true;
	}
	free(order);
}

int scopes_init(struct scopes *scopes, const struct run *run, enum aggr aggr)
{
	struct scope *scope = NULL;
	int *order;

	*scopes = (struct scopes){ .aggr = aggr };
	if (aggr > run->grain)
		return fail("these counts were added up per %s, and cannot be shown per %s",
			    aggr_name(run->grain), aggr_name(aggr));
	for (int i = 0; i < run->nr_places; i++)
		if (!place_is_known(&run->places[i], aggr))
			return fail("these counts do not say which %s they are from: ask for another aggregation",
				    aggr_name(aggr));

	scopes->list = xcalloc(run->nr_places, sizeof(*scopes->list));
	scopes->of_place = xcalloc(run->nr_places, sizeof(*scopes->of_place));
	order = sorted_places(run, aggr);
	for (int i = 0; i < run->nr_places; i++) {
		const struct place *place = &run->places[order[i]];

		if (!scope || compare_places(&scope->id, place, aggr)) {
			scope = &scopes->list[scopes->nr++];
			scope->id = *place;
			scope->cpus = xcalloc(run->nr_events, sizeof(*scope->cpus));
			name_scope(scope, aggr);
		}
		scopes->of_place[order[i]] = scopes->nr - 1;
		add_place(scope, run, order[i]);
	}
	free(order);
	for (int i = 0; i < scopes->nr; i++)
		place_sums(&scopes->list[i], run);
	if (run->smt == 1)
		find_half_cores(scopes, run);
	return 0;
}

void scopes_free(struct scopes *scopes)
{
	for (int i = 0; i < scopes->nr; i++)
		free(scopes->list[i].cpus);
	free(scopes->list);
	free(scopes->of_place);
	*scopes = (struct scopes){};
}
