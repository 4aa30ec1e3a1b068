// SPDX-License-Identifier: GPL-2.0
/* Finding the events that a name in a formula means. */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "metrics/operands.h"

bool event_is_usable(const struct plan *plan, int index)
{
	return plan->events[index].head == index &&
	       !plan->events[plan_counted_as(plan, index)].unsupported;
}

void operands_init(struct operands *operands, const struct plan *plan, struct program *program)
{
	*operands = (struct operands){ .plan = plan, .program = program };
	operands->last_of_event = xcalloc(plan->nr_events, sizeof(int));
	memset(operands->last_of_event, -1, plan->nr_events * sizeof(int));
}

void operands_free(struct operands *operands)
{
	for (int i = 0; i < operands->nr; i++)
		free(operands->list[i].terms);
	free(operands->list);
	free(operands->last_of_event);
}

/* An event that was listed twice is added once. */
static void add_term(struct operand *operand, const struct plan *plan, int event, double factor)
{
	for (int i = 0; i < operand->nr_terms; i++)
		if (!strcmp(plan->events[event].spelling,
			    plan->events[operand->terms[i].event].spelling))
			return;
	operand->terms = xreallocarray(operand->terms, operand->nr_terms + 1, sizeof(struct term));
	operand->terms[operand->nr_terms++] = (struct term){ event, factor };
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

static void find_traffic(struct operand *operand, const struct plan *plan, enum flow flow)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];

		if (!event_is_usable(plan, i) || event->id.memory.flow != flow ||
		    !plan_takes_traffic_from(plan, i))
			continue;
		if (!operand->nr_terms)
			operand->partial = lacks_a_scheduler(plan, &event->id.memory);
		add_term(operand, plan, i, event_mib_per_count(event));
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

/* A search, among the events that a formula names, for one that was multiplexed like @event. */
struct partner_search {
	struct resolver resolver;
	const struct plan *plan;
	const struct context *context;
	int event;
	int distance;		/* in the list of events, to the nearest; INT_MAX if there is none */
};

static int try_partner(struct resolver *resolver, enum query query, const char *name, int column,
		       struct reason *why)
{
	struct partner_search *search = container_of(resolver, struct partner_search, resolver);
	const struct plan *plan = search->plan;
	const struct event *event = &plan->events[search->event];
	struct event_id wanted;

	(void)column;
	(void)why;
	event_identify(&wanted, name, &plan->machine.cores);
	if (query != QUERY_VALUE || event_id_alike(&wanted, &event->id))
		return STEP_UNKNOWN;
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].cohort == event->cohort &&
		    is_meant(plan, i, search->context, &wanted))
			search->distance = MIN(search->distance, abs(i - search->event));
	return STEP_UNKNOWN;
}

static int partner_distance(const struct plan *plan, int event, const struct context *context,
			    const char *formula)
{
	struct partner_search search = { { try_partner }, plan, context, event, INT_MAX };
	struct expr_error error;
	struct program scratch;

	if (!plan->events[event].cohort)
		return INT_MAX;
	program_init(&scratch);
	expr_compile(&scratch, formula, &search.resolver, &error);
	program_free(&scratch);
	return search.distance;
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

	for (int i = first; i < plan->nr_events; i++) {
		u64 cohort = plan->events[i].cohort, lowest = plan->events[best].cohort;
		int distance = is_meant(plan, i, context, wanted) ?
			       partner_distance(plan, i, context, formula) : INT_MAX;

		if (distance < INT_MAX && (nearest == INT_MAX || cohort < lowest ||
					   (cohort == lowest && distance < nearest))) {
			best = i;
			nearest = distance;
		}
	}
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
	/* The shares of topdown are spread over several formulas, which must agree. */
	if (plan->events[event].cohort && metric->formula && !metric->method)
		event = choose_copy(plan, event, context, wanted, metric->formula);
	id = &plan->events[event].id;
	if (!(id->traits & EVENT_CLOCK))
		operand->traits = wanted->exclude ? OWN_MODIFIERS : BY_MODIFIERS;
	if (id->kind == PMU_CORE && !wanted->pmu.hybrid)
		operand->traits |= BY_PMU;
	add_term(operand, plan, event, plan->events[event].scale);
}

static bool is_on_device(const struct event_id *id)
{
	return id->kind != PMU_CORE && id->kind != PMU_SOFTWARE;
}

/* An event that is printed under this very name already adds up all that the name means. */
static void find_on_devices(struct operand *operand, const struct plan *plan, const char *name,
			    const struct event_id *wanted)
{
	for (int i = 0; i < plan->nr_events && !operand->nr_terms; i++)
		if (event_is_usable(plan, i) && is_on_device(&plan->events[i].id) &&
		    !strcasecmp(name, plan->events[i].name))
			add_term(operand, plan, i, plan->events[i].scale);
	if (operand->nr_terms)
		return;
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event_id *id = &plan->events[i].id;

		if (event_is_usable(plan, i) && is_on_device(id) &&
		    !strcasecmp(wanted->base, id->base) && id->exclude == wanted->exclude &&
		    (!*wanted->pmu.name || pmu_is_instance(id->pmu.name, wanted->pmu.name) ||
		     pmu_is_instance(skip_prefix(id->pmu.name, "uncore_") ?: "", wanted->pmu.name)))
			add_term(operand, plan, i, plan->events[i].scale);
	}
}

static void find_by_label(struct operand *operand, const struct plan *plan, const char *name,
			  const struct event_id *wanted)
{
	for (int i = 0; i < plan->nr_events && !operand->nr_terms; i++)
		if (event_is_usable(plan, i) && !strcmp(name, plan->events[i].name) &&
		    !event_id_alike(wanted, &plan->events[i].id))
			add_term(operand, plan, i, plan->events[i].scale);
}

static bool is_same(const struct operand *a, const struct operand *b)
{
	if (a->query != b->query || a->traits != b->traits || a->partial != b->partial ||
	    a->nr_terms != b->nr_terms)
		return false;
	for (int i = 0; i < a->nr_terms; i++)
		if (a->terms[i].event != b->terms[i].event ||
		    a->terms[i].factor != b->terms[i].factor)
			return false;
	return true;
}

/* Takes the terms over. Each count is loaded once, however many formulas name it. */
static int add_operand(struct operands *operands, struct operand operand)
{
	int *last = &operands->last_of_event[operand.terms->event];

	for (int i = *last; i >= 0; i = operands->list[i].next) {
		if (is_same(&operands->list[i], &operand)) {
			free(operand.terms);
			return operands->list[i].step;
		}
	}
	operand.step = program_operand(operands->program, operands->nr,
				       operand.query != QUERY_AGGR_NR, operand.traits);
	operand.next = *last;
	*last = operands->nr;
	operands->list = xreallocarray(operands->list, operands->nr + 1, sizeof(operand));
	operands->list[operands->nr++] = operand;
	return operand.step;
}

/* The PMUs that are added up in @operand. */
static int count_sources(const struct plan *plan, const struct operand *operand)
{
	int nr = 0;

	for (int term = 0; term < operand->nr_terms; term++)
		for (int i = 0; i < plan->nr_events; i++)
			nr += plan->events[i].head == operand->terms[term].event &&
			      (!plan->events[i].id.memory.scheduler || (!term && !nr));
	return nr;
}

/* A figure that perf printed is its count over its weight. Takes the terms of @count over. */
static int add_printed(struct operands *operands, struct operand count)
{
	struct operand weight = { .query = QUERY_ENABLED_NS, .traits = count.traits };
	int event = count.terms->event, step = add_operand(operands, count);

	weight.unweighted = operands->plan->events[event].id.traits & EVENT_UNWEIGHTED;
	add_term(&weight, operands->plan, event, 1);
	return program_apply(operands->program, OP_DIVIDE, step, add_operand(operands, weight), -1);
}

int operands_find(struct operands *operands, const struct context *context, enum query query,
		  const char *name, const struct metric *metric)
{
	struct operand operand = { .query = query };
	const struct plan *plan = operands->plan;
	struct event_id wanted;
	int step;

	event_identify(&wanted, name, &plan->machine.cores);
	if (!*wanted.pmu.name && wanted.usual && wanted.memory.driver &&
	    !strcmp(wanted.base, wanted.usual))
		find_traffic(&operand, plan, wanted.memory.flow);
	else if (!is_on_device(&wanted))
		find_on_cores(&operand, plan, context, &wanted, metric);
	if (!operand.nr_terms && (is_on_device(&wanted) || !(wanted.usual || *wanted.pmu.name)))
		find_on_devices(&operand, plan, name, &wanted);
	if (!operand.nr_terms && metric->flags & METRIC_USERS)
		find_by_label(&operand, plan, name, &wanted);
	if (!operand.nr_terms)
		return -1;

	if (query == QUERY_VALUE && plan->events[operand.terms->event].id.traits & EVENT_PRINTED)
		return add_printed(operands, operand);
	for (int i = 0; metric->flags & METRIC_VENDORS && i < operand.nr_terms; i++)
		operand.terms[i].factor = 1;
	if (query == QUERY_SOURCE_COUNT)
		step = program_constant(operands->program, count_sources(plan, &operand));
	else if (query == QUERY_ENABLED_NS && plan->ratio_only)
		step = STEP_UNKNOWN;
	else
		return add_operand(operands, operand);
	free(operand.terms);
	return step;
}

int operands_of_event(struct operands *operands, int event)
{
	struct operand operand = { .query = QUERY_VALUE };

	add_term(&operand, operands->plan, event, operands->plan->events[event].scale);
	return add_operand(operands, operand);
}

int operands_first_event(const struct operands *operands, int step)
{
	int operand = operands->program->steps[step].operand;

	return operand < 0 ? -1 : operands->list[operand].terms->event;
}
