// SPDX-License-Identifier: GPL-2.0
/* Sorting a run's targets into scopes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/channel.h"
#include "core/scope.h"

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
static int *sorted_targets(const struct plan *plan, enum aggr aggr, int *nr)
{
	struct ordering by = { plan->targets.list, aggr };
	int *order = xcalloc(plan->targets.nr, sizeof(*order));

	*nr = 0;
	for (int i = 0; i < plan->targets.nr; i++)
		if (target_in_scopes(&plan->targets.list[i]))
			order[(*nr)++] = i;
	qsort_r(order, *nr, sizeof(*order), compare_indices, &by);
	return order;
}

static bool id_is_known(const struct target_id *id, enum aggr aggr)
{
	if (aggr == AGGR_TASK)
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
	const struct task_id *task = &scope->task;
	int id = task->tid ?: task->pid;

	if (task->kind != TASK_CGROUP)
		snprintf(scope->name, sizeof(scope->name), "%.63s%s%.0d", task_id_name(task),
			 id ? "-" : "", id);
}

const char *scope_cgroup(const struct scopes *scopes, const struct plan *plan, int index)
{
	if (scopes->by == TASK_CGROUP)
		return task_id_name(&scopes->list[index].task);
	return plan->cgroups.nr ? plan->cgroups.list[scopes->list[index].id.cgroup] : NULL;
}

static struct scope *add_scope(struct scopes *scopes, const struct plan *plan, struct target_id id)
{
	struct scope *scope;

	scopes->list = xreallocarray(scopes->list, scopes->nr + 1, sizeof(*scope));
	scope = &scopes->list[scopes->nr++];
	*scope = (struct scope){
		.id = id,
		.peak = NAN,
		.cpus = xcalloc(plan->nr_events, sizeof(*scope->cpus)),
		.parts = xcalloc(plan->nr_events, sizeof(*scope->parts)),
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
static void join_events(struct scope *scope, const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		int counted = plan_counted_as(plan, i);

		scope->cpus[i] = scope->cpus[counted];
		scope->parts[i] = plan->events[counted].unsupported ? 0 : scope->parts[counted];
	}
	for (int i = 0; i < plan->nr_events; i++) {
		int head = plan->events[i].head;

		if (head == i)
			continue;
		scope->cpus[head] = MAX(scope->cpus[head], scope->cpus[i]);
		scope->parts[head] += scope->parts[i];
		scope->parts[i] = 0;
	}
}

static void find_half_cores(struct scopes *scopes, const struct plan *plan)
{
	int nr, *order = sorted_targets(plan, AGGR_CORE, &nr);

	for (int first = 0, end; first < nr; first = end) {
		const struct target_id *core = &plan->targets.list[order[first]].id;

		for (end = first + 1; end < nr; end++)
			if (target_id_compare(core, &plan->targets.list[order[end]].id, AGGR_CORE))
				break;
		if (end - first > 1 && scopes->aggr != AGGR_CPU)
			continue;
		for (int i = first; i < end; i++)
			scopes->list[scopes->of_target[order[i]]].half_core = true;
	}
	free(order);
}

static int check_aggr(const struct plan *plan, enum aggr aggr)
{
	if (aggr == AGGR_TASK && plan->grain != AGGR_TASK)
		return fail("these counts are not per thread: those take 'record -p' or 'record -t'");
	if (aggr != AGGR_GLOBAL && aggr != AGGR_TASK && plan->follows && plan->per_task)
		return fail("these counts follow tasks to any CPU, and cannot be shown per %s",
			    aggr_names[aggr]);
	if (aggr > plan->grain)
		return fail("these counts were added up per %s, and cannot be shown per %s",
			    aggr_names[plan->grain], aggr_names[aggr]);
	for (int i = 0; i < plan->targets.nr; i++)
		if (target_in_scopes(&plan->targets.list[i]) && !id_is_known(&plan->targets.list[i].id, aggr))
			return fail("these counts do not say which %s they are from: ask for another aggregation",
				    aggr_names[aggr]);
	return 0;
}

int scopes_count_sockets(const struct plan *plan)
{
	int nr, *order = sorted_targets(plan, AGGR_SOCKET, &nr), sockets = 0;

	for (int i = 0; i < nr; i++)
		sockets += !i || plan->targets.list[order[i]].id.socket != plan->targets.list[order[i - 1]].id.socket;
	if (plan->grain < AGGR_SOCKET || plan->follows || (nr && plan->targets.list[*order].id.socket < 0))
		sockets = 0;
	free(order);
	return sockets;
}

static int add_channels(struct scopes *scopes, const struct plan *plan)
{
	struct channel_counter *list;
	int nr = channel_counters(plan, &list);
	bool with_die = channels_span_dies(list, nr);
	struct scope *scope = NULL;

	scopes->of_reading = xcalloc(plan->targets.nr_readings, sizeof(*scopes->of_reading));
	memset(scopes->of_reading, -1, plan->targets.nr_readings * sizeof(*scopes->of_reading));
	for (int i = 0; i < nr; i++) {
		const struct counter *counter = list[i].counter;

		if (!i || channel_compare(&list[i - 1], &list[i])) {
			scope = add_scope(scopes, plan, list[i].target->id);
			scope->controller = list[i].event;
			scope->nr_cpus = 1;
			channel_name(scope->name, sizeof(scope->name), &list[i], with_die);
		}
		scopes->of_reading[counter->reading] = scopes->nr - 1;
		scope->cpus[counter->event] += counter->cpus;
		scope->parts[counter->event] += counter->parts;
	}
	for (int i = 0; i < scopes->nr; i++)
		join_events(&scopes->list[i], plan);
	free(list);
	return nr < 0 ? -1 : 0;
}

static void share_peak(struct scopes *scopes, const struct plan *plan)
{
	double *parts = xcalloc(plan->targets.nr, sizeof(*parts));

	plan_peak_divide(plan, parts);
	for (int i = 0; i < plan->targets.nr; i++) {
		struct scope *scope = parts[i] > 0 ? &scopes->list[scopes->of_target[i]] : NULL;

		if (scope)
			scope->peak = fmax(scope->peak, 0) + parts[i];
	}
	free(parts);
}

int scopes_init(struct scopes *scopes, const struct plan *plan, enum aggr aggr)
{
	struct scope *scope = NULL;
	int *order, nr;

	*scopes = (struct scopes){ .aggr = aggr, .by = aggr == AGGR_TASK ? TASK_THREAD : TASK_NONE };
	if (aggr == AGGR_CHANNEL)
		return add_channels(scopes, plan);
	if (check_aggr(plan, aggr))
		return -1;
	scopes->of_target = xcalloc(plan->targets.nr, sizeof(*scopes->of_target));
	memset(scopes->of_target, -1, plan->targets.nr * sizeof(*scopes->of_target));
	/* The machine is there even while no target is. */
	if (aggr == AGGR_GLOBAL)
		scope = add_scope(scopes, plan, NO_TARGET_ID);
	order = sorted_targets(plan, aggr, &nr);
	for (int i = 0; i < nr; i++) {
		const struct target *target = &plan->targets.list[order[i]];

		if (!scope || target_id_compare(&scope->id, &target->id, aggr))
			scope = add_scope(scopes, plan, target->id);
		scopes->of_target[order[i]] = scopes->nr - 1;
		add_target(scope, target);
		if (aggr != AGGR_TASK)
			continue;
		scope->task = target->task;
		scope_name_by_owner(scope);
	}
	free(order);
	for (int i = 0; i < scopes->nr; i++)
		join_events(&scopes->list[i], plan);
	if (plan->machine.peak.basis)
		share_peak(scopes, plan);
	if (plan->machine.smt == 1 && plan->grain == AGGR_CPU)
		find_half_cores(scopes, plan);
	/* Nothing tells what ran on the other thread of a task's core. */
	for (int i = 0; plan->machine.smt == 1 && plan->follows && i < scopes->nr; i++)
		scopes->list[i].half_core = true;
	return 0;
}

int scopes_update(struct scopes *scopes, const struct plan *plan)
{
	struct scopes now;
	bool same;

	if (scopes_init(&now, plan, scopes->aggr)) {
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
