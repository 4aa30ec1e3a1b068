// SPDX-License-Identifier: GPL-2.0
/* Sorting targets into scopes, and adding their counts up by those. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "core/scope.h"

struct route {
	int reading;
	int value;
};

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

void scope_name_by_task(struct scope *scope)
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
	target_id_name(scope->name, sizeof(scope->name), &id, scopes->aggr);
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
		return fail("these counts follow tasks to any CPU, and cannot be shown per %s: record with -a",
			    aggr_keys[aggr].name);
	if (aggr_keys[aggr].grain > plan->grain)
		return fail("these counts were added up per %s, and cannot be shown per %s",
			    aggr_keys[plan->grain].name, aggr_keys[aggr].name);
	for (int i = 0; i < plan->targets.nr; i++)
		if (target_in_scopes(&plan->targets.list[i]) && !target_id_is_known(&plan->targets.list[i].id, aggr))
			return fail("these counts do not say which %s they are from: ask for another aggregation",
				    aggr_keys[aggr].name);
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

/* A counter of memory traffic, and where it is. A channel is one memory controller of one socket. */
struct channel_counter {
	const struct target *target;
	const struct counter *counter;
	const struct event *event;
};


static int channel_compare(const void *a, const void *b)
{
	const struct channel_counter *x = a, *y = b;
	const struct event_id *first = &x->event->id, *second = &y->event->id;

	return target_id_compare(&x->target->id, &y->target->id, AGGR_DIE) ?:
	       first->memory.driver->additional - second->memory.driver->additional ?:
	       strverscmp(first->pmu.name, second->pmu.name) ?:
	       first->memory.channel - second->memory.channel;
}

/* Set *@list, which is to be freed, to the counters of the traffic. -1 after saying why there is none. */
static int channel_counters(const struct plan *plan, struct channel_counter **list)
{
	int nr = 0;

	*list = xcalloc(plan->targets.nr_readings, sizeof(**list));
	if (plan->prescaled && !plan->from_perf_stat)
		return fail("--store %s has added the memory controllers up: record without it for --per-channel",
			    aggr_keys[plan->grain].name);
	for (const struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr;
	     target++) {
		for_each_counter(counter, target) {
			const struct event *event = &plan->events[counter->event];

			if (target_in_scopes(target) && counter->cpus && event->id.memory.driver &&
			    *event->id.pmu.name && plan_takes_traffic_from(plan, counter->event))
				(*list)[nr++] = (struct channel_counter){ target, counter, event };
		}
	}
	if (!nr)
		return fail("these counts have no single memory controller's traffic, so they cannot be shown per channel");
	qsort(*list, nr, sizeof(**list), channel_compare);
	return nr;
}

static bool channels_span_dies(const struct channel_counter *list, int nr)
{
	for (int i = 1; i < nr; i++)
		if (list[i].target->id.socket == list[i - 1].target->id.socket &&
		    list[i].target->id.die != list[i - 1].target->id.die)
			return true;
	return false;
}

/* "S1-imc_3", or "S1-D0-imc_3". */
static void channel_name(char *name, size_t size, const struct channel_counter *of, bool with_die)
{
	const struct event_id *id = &of->event->id;
	const char *pmu = id->pmu.name;
	struct buf text = {};

	if (of->target->id.socket >= 0)
		buf_printf(&text, "S%d-", of->target->id.socket);
	if (with_die)
		buf_printf(&text, "D%d-", of->target->id.die);
	/* The client's free-running counters are the only ones of their controllers in a run. */
	if (skip_prefix(pmu, "uncore_imc_free_running"))
		buf_printf(&text, "imc%s", skip_prefix(pmu, "uncore_imc_free_running"));
	else
		buf_text(&text, skip_prefix(pmu, "uncore_") ?: skip_prefix(pmu, "amd_") ?: pmu);
	if (id->memory.driver->channels)
		buf_printf(&text, "_%d", id->memory.channel);
	snprintf(name, size, "%s", buf_string(&text));
	buf_free(&text);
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

static int sort_targets(struct scopes *scopes, const struct plan *plan, enum aggr aggr)
{
	struct scope *scope = NULL;
	int *order, nr;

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
		scope_name_by_task(scope);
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

static void add_route(struct scopes *scopes, const struct plan *plan, int scope,
		      const struct counter *counter)
{
	const struct event *event = &plan->events[counter->event];
	int value = scope * plan->nr_events + event->head;

	if (scope < 0 || !counter->cpus || event->twin >= 0)
		return;
	if (event->unsupported) {
		scopes->blank[value].flags |= VALUE_PRESENT | VALUE_UNSUPPORTED;
		return;
	}
	if (plan->follows && !counter->parts)
		scopes->blank[value].flags |= VALUE_FOLLOWS;
	if (event->gauge)
		scopes->blank[value].flags |= VALUE_GAUGE;
	scopes->routes[scopes->nr_routes++] = (struct route){ counter->reading, value };
}

int scopes_init(struct scopes *scopes, const struct plan *plan, enum aggr aggr)
{
	*scopes = (struct scopes){ .aggr = aggr, .by = aggr == AGGR_TASK ? TASK_THREAD : TASK_NONE };
	if (aggr == AGGR_CHANNEL ? add_channels(scopes, plan) : sort_targets(scopes, plan, aggr))
		return -1;
	scopes->routes = xcalloc(plan->targets.nr_readings, sizeof(*scopes->routes));
	scopes->blank = xcalloc((size_t)scopes->nr * plan->nr_events, sizeof(*scopes->blank));
	for (int i = 0; i < plan->targets.nr; i++)
		for_each_counter(counter, &plan->targets.list[i])
			add_route(scopes, plan, scopes->of_reading ? scopes->of_reading[counter->reading] :
								     scopes->of_target[i], counter);
	for (int i = 0; i < plan->nr_events; i++)
		scopes->has_twins |= plan->events[i].twin >= 0;
	return 0;
}

void scopes_init_interval(const struct scopes *scopes, const struct plan *plan,
			  struct interval *interval)
{
	*interval = (struct interval){ .nr_values = scopes->nr * plan->nr_events };
	interval->values = xcalloc(interval->nr_values, sizeof(*interval->values));
}

static inline void add_gain(struct value *value, const struct reading *gain)
{
	unsigned int flags = VALUE_PRESENT | (gain->flags & READING_MARKS);

	/* No counter gets halfway round in one interval, so this one went backwards. */
	if (gain->count > INT64_MAX)
		flags |= READING_FAULTY;
	if (gain->flags & READING_NOT_SUPPORTED)
		flags |= VALUE_UNSUPPORTED;
	if (gain->starved) {
		/* It is negative where time that was starved before has been filled in. */
		value->starved += (int64_t)gain->starved;
		flags |= (int64_t)gain->starved > 0 ? VALUE_STARVED : 0;
	}
	value->flags |= flags;
	value->enabled += gain->enabled;
	/* A frozen counter has not measured zero. */
	if (gain->count || !(flags & READING_DEAD))
		value->running += gain->running;
	value_add_count(value, gain->count, gain->noise);
}

static noinline void copy_twins(const struct plan *plan, struct interval *interval)
{
	for (int i = 0; i < plan->nr_events; i++) {
		int twin = plan->events[i].twin;

		for (int at = 0; twin >= 0 && at < interval->nr_values; at += plan->nr_events)
			interval->values[at + i] = interval->values[at + twin];
	}
}

void scopes_add_up(const struct scopes *scopes, const struct plan *plan, const struct snapshot *gain,
		   struct interval *interval)
{
	const struct route *route = scopes->routes, *end = route + scopes->nr_routes;

	interval->time = gain->time;
	interval->duration = MAX((int64_t)(gain->time - gain->paused), 0);
	interval->paused = gain->paused;
	interval->wall = gain->wall;
	interval->gap = gain->seq > 1;
	memcpy(interval->values, scopes->blank, interval->nr_values * sizeof(*scopes->blank));
	for (; route < end; route++)
		if (!(gain->readings[route->reading].flags & READING_ABSENT))
			add_gain(&interval->values[route->value], &gain->readings[route->reading]);
	if (scopes->has_twins)
		copy_twins(plan, interval);
}

int scopes_update(struct scopes *scopes, const struct plan *plan, const struct targets *targets)
{
	struct plan present = *plan;
	struct scopes now;
	bool same;

	present.targets = *targets;
	if (scopes_init(&now, &present, scopes->aggr)) {
		scopes_free(&now);
		return -1;
	}
	same = now.nr == scopes->nr;
	for (int i = 0; same && i < now.nr; i++)
		same = !target_id_compare(&now.list[i].id, &scopes->list[i].id, now.aggr);
	if (!same) {
		scopes_free(&now);
		return fail("a %s comes or goes during this run, so it can be shown only in larger scopes",
			    aggr_keys[scopes->aggr].name);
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
	free(scopes->routes);
	free(scopes->blank);
	*scopes = (struct scopes){};
}
