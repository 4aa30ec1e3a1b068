// SPDX-License-Identifier: GPL-2.0
/* Finding the events that a name in a formula means. */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "metrics/internal.h"

bool event_is_usable(const struct plan *plan, int index)
{
	return plan->events[index].head == index &&
	       !plan->events[plan_counted_as(plan, index)].unsupported;
}

void terms_add(struct terms *terms, struct term term)
{
	terms->list = xreallocarray(terms->list, terms->nr + 1, sizeof(term));
	terms->list[terms->nr++] = term;
}

/* An event that was listed twice is added once. */
static void add_event(struct terms *terms, const struct plan *plan, int event)
{
	for (int i = 0; i < terms->nr; i++)
		if (!strcmp(plan->events[event].spelling,
			    plan->events[terms->list[i].event].spelling))
			return;
	terms_add(terms, (struct term){ event, .factor = plan->events[event].scale });
}

/* Some kernels name one of two schedulers cas_count_read, as if it were the whole channel. */
static bool lacks_a_scheduler(const struct plan *plan, const struct memory_role *role)
{
	if (!driver_is_split(role->driver))
		return role->driver->per_channel && cpu_has_two_schedulers(&plan->machine.cpu);
	for (int i = 0; i < plan->nr_events; i++) {
		const struct memory_role *other = &plan->events[i].id.memory;

		if (other->driver && other->flow == role->flow && other->rank == role->rank &&
		    other->scheduler != role->scheduler && !plan->events[i].unsupported)
			return false;
	}
	return true;
}

static void find_traffic(struct terms *terms, const struct plan *plan, enum flow flow)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (event_is_usable(plan, i) && plan->events[i].id.memory.flow == flow &&
		    plan_takes_traffic_from(plan, i))
			add_event(terms, plan, i);
	for (int i = 0; i < terms->nr; i++) {
		struct term *term = &terms->list[i];

		term->factor = event_mib_per_count(&plan->events[term->event]);
		term->partial = lacks_a_scheduler(plan, &plan->events[terms->list->event].id.memory);
	}
}

static bool is_meant(const struct plan *plan, int index, const struct context *context,
		     const struct event_id *wanted)
{
	const char *pmu = pmu_label(wanted->pmu.hybrid ? &wanted->pmu : context->pmu);
	const struct event_id *id = &plan->events[index].id;

	return id->kind == wanted->kind && event_is_usable(plan, index) &&
	       event_id_alike(wanted, id) &&
	       (id->kind != PMU_CORE || !strcmp(pmu_label(&id->pmu), pmu)) &&
	       (id->traits & EVENT_CLOCK || id->exclude == (wanted->exclude ?: context->exclude));
}

/*
 * How far it is in the list of events to the nearest that is among @names and was multiplexed like
 * @event; INT_MAX if there is none.
 */
static int partner_distance(const struct plan *plan, int event, const struct context *context,
			    const struct names *names)
{
	u64 cohort = plan->events[event].cohort;
	int distance = INT_MAX;
	struct event_id wanted;

	for (int name = 0; cohort && name < names->nr; name++) {
		event_identify(&wanted, names->list[name], &plan->machine.cores);
		if (event_id_alike(&wanted, &plan->events[event].id))
			continue;
		for (int i = 0; i < plan->nr_events; i++)
			if (plan->events[i].cohort == cohort && is_meant(plan, i, context, &wanted))
				distance = MIN(distance, abs(i - event));
	}
	return distance;
}

/*
 * perf counts an event once for each group that needs it. A ratio holds only for counts of the
 * same time, so of @first and its later copies take one that ran with another event of the
 * formula. The lowest cohort wins, so that all the names of a formula choose the same one.
 */
static int choose_copy(const struct plan *plan, int first, const struct context *context,
		       const struct event_id *wanted, const char *formula)
{
	int best = first, nearest = INT_MAX;
	struct expr_error error;
	struct names names = {};

	expr_names(formula, &names, &error);
	for (int i = first; i < plan->nr_events; i++) {
		u64 cohort = plan->events[i].cohort, lowest = plan->events[best].cohort;
		int distance = is_meant(plan, i, context, wanted) ?
			       partner_distance(plan, i, context, &names) : INT_MAX;

		if (distance < INT_MAX && (nearest == INT_MAX || cohort < lowest ||
					   (cohort == lowest && distance < nearest))) {
			best = i;
			nearest = distance;
		}
	}
	names_free(&names);
	return best;
}

static void find_on_cores(struct operand *operand, const struct plan *plan,
			  const struct context *context, const struct event_id *wanted,
			  const struct metric *metric)
{
	const struct event_id *id;
	int event = 0;

	while (event < plan->nr_events && !is_meant(plan, event, context, wanted))
		event++;
	if (event == plan->nr_events)
		return;
	/* The nodes of topdown are spread over several formulas, which must agree. */
	if (plan->events[event].cohort && metric->formula && !metric->method)
		event = choose_copy(plan, event, context, wanted, metric->formula);
	id = &plan->events[event].id;
	if (!(id->traits & EVENT_CLOCK))
		operand->traits = wanted->exclude ? OWN_MODIFIERS : BY_MODIFIERS;
	if (id->kind == PMU_CORE && !wanted->pmu.hybrid)
		operand->traits |= BY_PMU;
	add_event(&operand->terms, plan, event);
}

static bool is_on_device(const struct event_id *id)
{
	return id->kind != PMU_CORE && id->kind != PMU_SOFTWARE;
}

/* An event that is printed under this very name already adds up all that the name means. */
static void find_on_devices(struct terms *terms, const struct plan *plan, const char *name,
			    const struct event_id *wanted)
{
	for (int i = 0; i < plan->nr_events && !terms->nr; i++)
		if (event_is_usable(plan, i) && is_on_device(&plan->events[i].id) &&
		    !strcasecmp(name, plan->events[i].name))
			add_event(terms, plan, i);
	if (terms->nr)
		return;
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event_id *id = &plan->events[i].id;

		if (event_is_usable(plan, i) && is_on_device(id) &&
		    !strcasecmp(wanted->base, id->base) && id->exclude == wanted->exclude &&
		    (!*wanted->pmu.name || pmu_is_instance(id->pmu.name, wanted->pmu.name) ||
		     pmu_is_instance(skip_prefix(id->pmu.name, "uncore_") ?: "", wanted->pmu.name)))
			add_event(terms, plan, i);
	}
}

static void find_by_label(struct terms *terms, const struct plan *plan, const char *name,
			  const struct event_id *wanted)
{
	for (int i = 0; i < plan->nr_events && !terms->nr; i++)
		if (event_is_usable(plan, i) && !strcmp(name, plan->events[i].name) &&
		    !event_id_alike(wanted, &plan->events[i].id))
			add_event(terms, plan, i);
}

static bool is_same(const struct operand *a, const struct operand *b)
{
	const struct term *x = a->terms.list, *y = b->terms.list;

	if (a->query != b->query || a->traits != b->traits || a->terms.nr != b->terms.nr)
		return false;
	for (int i = 0; i < a->terms.nr; i++)
		if (x[i].event != y[i].event || x[i].factor != y[i].factor ||
		    x[i].partial != y[i].partial)
			return false;
	return true;
}

/* Takes the terms over. Each count is loaded once, however many formulas name it. */
static int add_operand(struct metrics *metrics, struct operand operand)
{
	for (int i = 0; i < metrics->nr_operands; i++) {
		if (is_same(&metrics->operands[i], &operand)) {
			free(operand.terms.list);
			return metrics->operands[i].step;
		}
	}
	operand.step = program_operand(&metrics->program, metrics->nr_operands,
				       operand.query != QUERY_AGGR_NR, operand.traits);
	metrics->operands = xreallocarray(metrics->operands, metrics->nr_operands + 1,
					  sizeof(operand));
	metrics->operands[metrics->nr_operands++] = operand;
	return operand.step;
}

/* The PMUs that are added up in @terms. */
static int count_sources(const struct plan *plan, const struct terms *terms)
{
	int nr = 0;

	for (int term = 0; term < terms->nr; term++)
		for (int i = 0; i < plan->nr_events; i++)
			nr += plan->events[i].head == terms->list[term].event &&
			      (!plan->events[i].id.memory.scheduler || (!term && !nr));
	return nr;
}

/* A value that perf printed is its count over its weight. Takes the terms of @count over. */
static int add_printed(struct metrics *metrics, struct operand count)
{
	struct operand weight = { .query = QUERY_ENABLED_NS, .traits = count.traits };
	int event = count.terms.list->event, step = add_operand(metrics, count);
	bool unweighted = metrics->plan->events[event].id.traits & EVENT_UNWEIGHTED;

	terms_add(&weight.terms, (struct term){ event, .unweighted = unweighted, .factor = 1 });
	return program_apply(&metrics->program, OP_DIVIDE, step, add_operand(metrics, weight));
}

int operand_find(struct metrics *metrics, const struct context *context, enum query query,
		 const char *name, const struct metric *metric)
{
	struct operand operand = { .query = query };
	const struct plan *plan = metrics->plan;
	struct terms *terms = &operand.terms;
	struct event_id wanted;
	int step;

	event_identify(&wanted, name, &plan->machine.cores);
	if (!*wanted.pmu.name && wanted.usual && wanted.memory.driver &&
	    !strcmp(wanted.base, wanted.usual))
		find_traffic(terms, plan, wanted.memory.flow);
	else if (!is_on_device(&wanted))
		find_on_cores(&operand, plan, context, &wanted, metric);
	if (!terms->nr && (is_on_device(&wanted) || !(wanted.usual || *wanted.pmu.name)))
		find_on_devices(terms, plan, name, &wanted);
	if (!terms->nr && metric->flags & METRIC_USERS)
		find_by_label(terms, plan, name, &wanted);
	if (!terms->nr)
		return -1;

	if (query == QUERY_VALUE && plan->events[terms->list->event].id.traits & EVENT_PRINTED)
		return add_printed(metrics, operand);
	for (int i = 0; metric->flags & METRIC_VENDORS && i < terms->nr; i++)
		terms->list[i].factor = 1;
	if (query == QUERY_SOURCE_COUNT)
		step = program_constant(&metrics->program, count_sources(plan, terms));
	else if (query == QUERY_ENABLED_NS && plan->ratio_only)
		step = STEP_UNKNOWN;
	else
		return add_operand(metrics, operand);
	free(terms->list);
	return step;
}

int operand_of_event(struct metrics *metrics, int event)
{
	struct operand operand = { .query = QUERY_VALUE };

	add_event(&operand.terms, metrics->plan, event);
	return add_operand(metrics, operand);
}

int step_first_event(const struct metrics *metrics, int step)
{
	int operand = metrics->program.steps[step].operand;

	return operand < 0 ? -1 : metrics->operands[operand].terms.list->event;
}
