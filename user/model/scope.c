// SPDX-License-Identifier: GPL-2.0
/* Sorting a run's targets into scopes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/channel.h"
#include "model/scope.h"

struct ordering {
	const struct target *targets;
	enum aggr aggr;
};

static int compare_indices(const void *a, const void *b, void *arg)
{
	const struct ordering *by = arg;
	int i = *(const int *)a, j = *(const int *)b;

	return target_id_compare(&by->targets[i].id, &by->targets[j].id, by->aggr) ?: i - j;
}

/* The indices of the *@nr targets that scopes hold, to be freed. */
static int *sorted_targets(const struct run *run, enum aggr aggr, int *nr)
{
	struct ordering by = { run->targets, aggr };
	int *order = xcalloc(run->nr_targets, sizeof(*order));

	*nr = 0;
	for (int i = 0; i < run->nr_targets; i++)
		if (target_in_scopes(&run->targets[i]))
			order[(*nr)++] = i;
	qsort_r(order, *nr, sizeof(*order), compare_indices, &by);
	return order;
}

static bool id_is_known(const struct target_id *id, enum aggr aggr)
{
	if (aggr == AGGR_OWNER)
		return id->thread >= 0;
	if (aggr == AGGR_CPU)
		return id->cpu >= 0;
	if (aggr == AGGR_NODE)
		return id->node >= 0;
	if (aggr == AGGR_CACHE || aggr == AGGR_CLUSTER)
		return id->cache_level;
	return aggr == AGGR_GLOBAL || (id->socket >= 0 && (aggr < AGGR_CORE || id->core >= 0));
}

static void name_scope(struct scope *scope, enum aggr aggr)
{
	const struct target_id *id = &scope->id;
	size_t size = sizeof(scope->name);
	int die = MAX(id->die, 0);

	if (aggr == AGGR_CPU)
		snprintf(scope->name, size, "CPU%d", id->cpu);
	else if (aggr == AGGR_CORE)
		snprintf(scope->name, size, "S%d-D%d-C%d", id->socket, die, id->core);
	else if (aggr == AGGR_CLUSTER)
		snprintf(scope->name, size, "S%d-D%d-CLS%d", id->socket, die, id->cluster);
	else if (aggr == AGGR_CACHE)
		snprintf(scope->name, size, "S%d-D%d-L%d-ID%d", id->socket, die, id->cache_level, id->cache);
	else if (aggr == AGGR_DIE)
		snprintf(scope->name, size, "S%d-D%d", id->socket, die);
	else if (aggr == AGGR_SOCKET)
		snprintf(scope->name, size, "S%d", id->socket);
	else if (aggr == AGGR_NODE)
		snprintf(scope->name, size, "N%d", id->node);
}

void scope_name_by_owner(struct scope *scope)
{
	const struct owner *owner = &scope->owner;
	int id = owner->tid ?: owner->pid;

	if (owner->kind != OWNER_CGROUP)
		snprintf(scope->name, sizeof(scope->name), "%.63s%s%.0d", owner_name(owner),
			 id ? "-" : "", id);
}

const char *scope_cgroup(const struct scopes *scopes, const struct run *run, int index)
{
	if (scopes->by == OWNER_CGROUP)
		return owner_name(&scopes->list[index].owner);
	return run->cgroups.nr ? run->cgroups.list[scopes->list[index].id.cgroup] : NULL;
}

static struct scope *add_scope(struct scopes *scopes, const struct run *run, struct target_id id)
{
	struct scope *scope;

	scopes->list = xreallocarray(scopes->list, scopes->nr + 1, sizeof(*scope));
	scope = &scopes->list[scopes->nr++];
	*scope = (struct scope){
		.id = id,
		.peak = NAN,
		.cpus = xcalloc(run->nr_events, sizeof(*scope->cpus)),
		.parts = xcalloc(run->nr_events, sizeof(*scope->parts)),
	};
	name_scope(scope, scopes->aggr);
	return scope;
}

static void add_target(struct scope *scope, const struct target *target)
{
	unsigned int most = MAX(target->nr_cpus, 1);

	for_each_counter(counter, target) {
		scope->cpus[counter->event] += counter->cpus;
		scope->parts[counter->event] += counter->parts;
		most = MAX(most, counter->cpus);
	}
	scope->nr_cpus += most;
	scope->half_core |= target->half_core;
}

/* Controllers may each be read on other CPUs. Their sum is wherever any one of them is. */
static void join_events(struct scope *scope, const struct run *run)
{
	for (int i = 0; i < run->nr_events; i++) {
		int counted = run_counted_as(run, i);

		scope->cpus[i] = scope->cpus[counted];
		scope->parts[i] = run->events[counted].unsupported ? 0 : scope->parts[counted];
	}
	for (int i = 0; i < run->nr_events; i++) {
		int head = run->events[i].head;

		if (head == i)
			continue;
		scope->cpus[head] = MAX(scope->cpus[head], scope->cpus[i]);
		scope->parts[head] += scope->parts[i];
		scope->parts[i] = 0;
	}
}

static void find_half_cores(struct scopes *scopes, const struct run *run)
{
	int nr, *order = sorted_targets(run, AGGR_CORE, &nr);

	for (int first = 0, end; first < nr; first = end) {
		const struct target_id *core = &run->targets[order[first]].id;

		for (end = first + 1; end < nr; end++)
			if (target_id_compare(core, &run->targets[order[end]].id, AGGR_CORE))
				break;
		if (end - first > 1 && scopes->aggr != AGGR_CPU)
			continue;
		for (int i = first; i < end; i++)
			scopes->list[scopes->of_target[order[i]]].half_core = true;
	}
	free(order);
}

static int check_aggr(const struct run *run, enum aggr aggr)
{
	if (aggr == AGGR_OWNER && run->grain != AGGR_OWNER)
		return fail("these counts are not per thread: those take 'record -p' or 'record -t'");
	if (aggr != AGGR_GLOBAL && aggr != AGGR_OWNER && run->follows && run->per_task)
		return fail("these counts follow tasks to any CPU, and cannot be shown per %s",
			    aggr_names[aggr]);
	if (aggr > run->grain)
		return fail("these counts were added up per %s, and cannot be shown per %s",
			    aggr_names[run->grain], aggr_names[aggr]);
	for (int i = 0; i < run->nr_targets; i++)
		if (target_in_scopes(&run->targets[i]) && !id_is_known(&run->targets[i].id, aggr))
			return fail("these counts do not say which %s they are from: ask for another aggregation",
				    aggr_names[aggr]);
	return 0;
}

int scopes_count_sockets(const struct run *run)
{
	int nr, *order = sorted_targets(run, AGGR_SOCKET, &nr), sockets = 0;

	for (int i = 0; i < nr; i++)
		sockets += !i || run->targets[order[i]].id.socket != run->targets[order[i - 1]].id.socket;
	if (run->grain < AGGR_SOCKET || run->follows || (nr && run->targets[*order].id.socket < 0))
		sockets = 0;
	free(order);
	return sockets;
}

static int add_channels(struct scopes *scopes, const struct run *run)
{
	struct channel_counter *list;
	int nr = channel_counters(run, &list);
	bool with_die = channels_span_dies(list, nr);
	struct scope *scope = NULL;

	scopes->of_reading = xcalloc(run->nr_readings, sizeof(*scopes->of_reading));
	memset(scopes->of_reading, -1, run->nr_readings * sizeof(*scopes->of_reading));
	for (int i = 0; i < nr; i++) {
		const struct counter *counter = list[i].counter;

		if (!i || channel_compare(&list[i - 1], &list[i])) {
			scope = add_scope(scopes, run, list[i].target->id);
			scope->controller = list[i].event;
			scope->nr_cpus = 1;
			channel_name(scope->name, sizeof(scope->name), &list[i], with_die);
		}
		scopes->of_reading[counter->reading] = scopes->nr - 1;
		scope->cpus[counter->event] += counter->cpus;
		scope->parts[counter->event] += counter->parts;
	}
	for (int i = 0; i < scopes->nr; i++)
		join_events(&scopes->list[i], run);
	free(list);
	return nr < 0 ? -1 : 0;
}

static void share_peak(struct scopes *scopes, const struct run *run)
{
	double *parts = xcalloc(run->nr_targets, sizeof(*parts));

	run_peak_divide(run, parts);
	for (int i = 0; i < run->nr_targets; i++) {
		struct scope *scope = parts[i] > 0 ? &scopes->list[scopes->of_target[i]] : NULL;

		if (scope)
			scope->peak = fmax(scope->peak, 0) + parts[i];
	}
	free(parts);
}

int scopes_init(struct scopes *scopes, const struct run *run, enum aggr aggr)
{
	struct scope *scope = NULL;
	int *order, nr;

	*scopes = (struct scopes){ .aggr = aggr, .by = aggr == AGGR_OWNER ? OWNER_THREAD : OWNER_NONE };
	if (aggr == AGGR_CHANNEL)
		return add_channels(scopes, run);
	if (check_aggr(run, aggr))
		return -1;
	scopes->of_target = xcalloc(run->nr_targets, sizeof(*scopes->of_target));
	memset(scopes->of_target, -1, run->nr_targets * sizeof(*scopes->of_target));
	/* The machine is there even while no target is. */
	if (aggr == AGGR_GLOBAL)
		scope = add_scope(scopes, run, NO_TARGET_ID);
	order = sorted_targets(run, aggr, &nr);
	for (int i = 0; i < nr; i++) {
		const struct target *target = &run->targets[order[i]];

		if (!scope || target_id_compare(&scope->id, &target->id, aggr))
			scope = add_scope(scopes, run, target->id);
		scopes->of_target[order[i]] = scopes->nr - 1;
		add_target(scope, target);
		if (aggr != AGGR_OWNER)
			continue;
		scope->owner = target->owner;
		scope_name_by_owner(scope);
	}
	free(order);
	for (int i = 0; i < scopes->nr; i++)
		join_events(&scopes->list[i], run);
	if (run->peak.basis)
		share_peak(scopes, run);
	if (run->smt == 1 && run->grain == AGGR_CPU)
		find_half_cores(scopes, run);
	/* Nothing tells what ran on the other thread of a task's core. */
	for (int i = 0; run->smt == 1 && run->follows && i < scopes->nr; i++)
		scopes->list[i].half_core = true;
	return 0;
}

int scopes_update(struct scopes *scopes, const struct run *run)
{
	struct scopes now;
	bool same;

	if (scopes_init(&now, run, scopes->aggr)) {
		scopes_free(&now);
		return -1;
	}
	same = now.nr == scopes->nr;
	for (int i = 0; same && i < now.nr; i++)
		same = !target_id_compare(&now.list[i].id, &scopes->list[i].id, now.aggr);
	if (!same) {
		scopes_free(&now);
		return fail("a %s comes or goes during this run, so it can be shown only in larger scopes",
			    aggr_names[scopes->aggr]);
	}
	scopes_free(scopes);
	*scopes = now;
	return 0;
}

void scopes_free(struct scopes *scopes)
{
	for (int i = 0; i < scopes->nr; i++) {
		free(scopes->list[i].cpus);
		free(scopes->list[i].parts);
	}
	free(scopes->list);
	free(scopes->of_target);
	free(scopes->of_reading);
	*scopes = (struct scopes){};
}
