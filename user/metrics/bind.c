// SPDX-License-Identifier: GPL-2.0
/* Finding, once per plan, which metrics its events allow. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "core/generic.h"
#include "metrics/compiler.h"
#include "metrics/internal.h"

struct binder {
	struct compiler compiler;
	struct metrics *metrics;
	struct context *contexts;
	int nr_contexts;
	int context;		/* the one that is being compiled for */
	int subject;		/* the event that EACH_EVENT stands for, or -1 */
	bool *has_metric;	/* per event: it gives one, so its rate is of little interest */
};

static void add_context(struct binder *binder, const struct pmu *pmu, unsigned int exclude)
{
	for (int i = 0; i < binder->nr_contexts; i++)
		if (!strcmp(pmu_label(binder->contexts[i].pmu), pmu_label(pmu)) &&
		    binder->contexts[i].exclude == exclude)
			return;
	binder->contexts[binder->nr_contexts++] = (struct context){ pmu, exclude };
}

/*
 * List the contexts: each pair of a core PMU and a set of modifiers that some event has. Those
 * of the well-known events come first, so that counting a further event does not reorder the
 * columns.
 */
static void find_contexts(struct binder *binder)
{
	const struct plan *plan = binder->metrics->plan;

	binder->contexts = xcalloc(plan->nr_events + 1, sizeof(*binder->contexts));
	for (int pass = 0; pass < 2; pass++) {
		for (int i = 0; i < plan->nr_events; i++) {
			const struct event_id *id = &plan->events[i].id;
			bool wanted = pass ? id->kind == PMU_CORE || id->kind == PMU_SOFTWARE :
					     id->kind == PMU_CORE && catalog_event_name(id);

			if (wanted && event_is_usable(plan, i))
				add_context(binder, id->pmu.hybrid ? &id->pmu : &any_core,
					    id->exclude);
		}
	}
	if (!binder->nr_contexts)
		add_context(binder, &any_core, 0);
}

static int find_event(struct compiler *compiler, enum query query, const char *name,
		      const struct metric *metric)
{
	struct binder *binder = container_of(compiler, struct binder, compiler);

	if (binder->subject >= 0 && !strcmp(name, EACH_EVENT))
		return operand_of_event(binder->metrics, binder->subject);
	return operand_find(binder->metrics, &binder->contexts[binder->context], query, name, metric);
}

static int event_named(struct binder *binder, const struct metric *metric, const char *name)
{
	int step = name ? find_event(&binder->compiler, QUERY_VALUE, name, metric) : -1;

	return step < 0 ? -1 : step_first_event(binder->metrics, step);
}

/* Compile a formula that a metric need not have, such as its threshold. Returns a step, or -1. */
static int compile_optional(struct binder *binder, const struct metric *metric, const char *text)
{
	int step = text ? compile_text(&binder->compiler, metric, text) : STEP_UNKNOWN;

	return step >= 0 && step_is_missing(&binder->metrics->program, step) ? STEP_UNKNOWN : step;
}

/* NULL after printing an error. */
static struct binding *add_binding(struct binder *binder, const struct metric *metric, int value)
{
	struct metrics *metrics = binder->metrics;
	struct binding binding = {
		.metric = metric,
		.pmu = &any_core,
		.context = binder->context,
		.event = event_named(binder, metric, metric->beside),
		.usual = !(metric->flags & METRIC_ON_REQUEST),
		.group = metric->flags & METRIC_USERS ? 0 : catalog_group_of(metric->id),
		.value = value,
		.scale = metric->scale == 0 ? 1 : metric->scale,
		.whole = compile_optional(binder, metric, metric->whole),
		.threshold = compile_optional(binder, metric, metric->threshold),
	};

	if (binding.whole < 0 || binding.threshold < 0)
		return NULL;
	if (binding.event < 0)
		binding.event = step_first_event(metrics, value);
	binding.id = xstrdup(metric->id);
	binding.title = xstrdup(metric_title(metric));
	metrics->bindings = xreallocarray(metrics->bindings, metrics->nr + 1, sizeof(binding));
	metrics->bindings[metrics->nr] = binding;
	return &metrics->bindings[metrics->nr++];
}

/*
 * Once a deeper level of topdown is counted at all, each of its nodes keeps its column
 * for as long as the event that it stands beside is there, though it may then be unknown.
 */
static bool keeps_its_column(struct binder *binder, const struct metric *metric)
{
	const struct metric *first = binder->metrics->list.list;

	if (metric->level < 2)
		return false;
	while (first->level != metric->level || !compiler_applies(&binder->compiler, first))
		first++;
	return event_named(binder, first, first->beside) >= 0 &&
	       event_named(binder, metric, metric->beside) >= 0;
}

/*
 * Remember what a formula lacks, for the error message. The context in which it compiled
 * furthest names the most useful event.
 */
static void remember_lack(struct metrics *metrics, int index, int step)
{
	const struct step *missing = &metrics->program.steps[step];

	if (missing->column > metrics->lacks[index].column)
		metrics->lacks[index] = (struct lack){
			metrics->program.missing.list[missing->name], missing->column
		};
}

static bool is_bound(const struct metrics *metrics, const struct metric *metric,
		     const struct context *context)
{
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *other = &metrics->bindings[i];
		bool same = other->metric == metric || (metric->flags & METRIC_FALLBACK &&
							!strcmp(other->metric->id, metric->id));

		if (same && other->exclude == context->exclude &&
		    !strcmp(pmu_label(other->pmu), pmu_label(context->pmu)))
			return true;
	}
	return false;
}

static int bind_metric(struct binder *binder, int index)
{
	struct context context = binder->contexts[binder->context];
	struct metrics *metrics = binder->metrics;
	const struct metric *metric = &metrics->list.list[index];
	int step = compile_metric(&binder->compiler, index);
	struct binding *binding;
	unsigned int traits;

	if (step < 0)
		return -1;
	if (step_is_missing(&metrics->program, step)) {
		remember_lack(metrics, index, step);
		if (!keeps_its_column(binder, metric))
			return 0;
		step = compile_leniently(&binder->compiler, index);
		if (step < 0)
			return -1;
	}
	/* A formula that would be the same in another context is bound only in the first. */
	traits = metric->level ? BY_PMU | BY_MODIFIERS : metrics->program.steps[step].traits;
	if (!(traits & BY_PMU) && !metric->pmu)
		context.pmu = &any_core;
	if (!(traits & BY_MODIFIERS))
		context.exclude = 0;
	/* "cycles:k / cycles" divides by the cycles of every mode, never by cycles:k. */
	if ((traits & OWN_MODIFIERS && context.exclude) || is_bound(metrics, metric, &context))
		return 0;

	binding = add_binding(binder, metric, step);
	if (!binding)
		return -1;
	binding->pmu = context.pmu;
	binding->exclude = context.exclude;
	if (binding->event >= 0 && !(metric->flags & (METRIC_RESTATES | METRIC_USERS)))
		binder->has_metric[binding->event] = true;
	if (metric->flags & METRIC_VENDORS)
		metrics_mark_events(metrics, binding, binder->has_metric);
	return 0;
}

static void mark_topdown_events(struct binder *binder)
{
	const struct plan *plan = binder->metrics->plan;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct event_id *id = &plan->events[i].id;

		if (catalog_is_topdown(&plan->machine.cpu, id) &&
		    event_named(binder, &(struct metric){}, id->base) == i)
			binder->has_metric[i] = true;
	}
}

static int bind_context(struct binder *binder, int context)
{
	const struct metric_list *list = &binder->metrics->list;

	binder->context = context;
	if (compiler_begin(&binder->compiler, binder->contexts[context].pmu))
		return -1;
	for (int i = 0; i < list->nr; i++)
		if (!(list->list[i].flags & (METRIC_HELPER | METRIC_EACH_EVENT)) &&
		    compiler_applies(&binder->compiler, &list->list[i]) && bind_metric(binder, i))
			return -1;
	if (binder->compiler.method)
		mark_topdown_events(binder);
	return 0;
}

/* A rate is the metric of last resort, for an event that gives no other. */
static bool wants_rate(const struct binder *binder, int index)
{
	const struct plan *plan = binder->metrics->plan;
	const struct event *event = &plan->events[index];

	/* Unless they were named, these are there for a formula or for the estimate of traffic. */
	if (plan->request != REQUEST_EVENTS && event->id.kind == PMU_CORE &&
	    (plan->split || (plan->request == REQUEST_TOPDOWN &&
			     !generic_find(event->id.base, &(struct generic_event){}))))
		return false;
	/* And these for the busy time. */
	if ((plan->request == REQUEST_DEFAULT || plan->request == REQUEST_TOPDOWN) &&
	    (!strcmp(event->id.base, "ref-cycles") || !strcmp(event->id.pmu.name, "msr")))
		return false;
	/* Its watts are that rate. */
	if (plan->groups & GROUP_POWER && plan->request != REQUEST_EVENTS &&
	    event->id.kind == PMU_POWER)
		return false;
	/* A single scheduler's event has a rate of its own, beside the bandwidth. */
	if (event->id.memory.driver)
		return driver_is_split(event->id.memory.driver) &&
		       strcmp(event->name, event->id.usual);
	return !(event->id.traits & (EVENT_CLOCK | EVENT_TRAFFIC)) &&
	       !timer_find(event->id.base, NULL) && !binder->has_metric[index];
}

static void put_event_name(char **text, const char *name)
{
	char *pattern = *text;

	*text = xasprintf("%s%s", name, skip_prefix(pattern, EACH_EVENT) ?: pattern);
	free(pattern);
}

/* "cs" has the same rate as "context-switches", but a name with a PMU or from name= stays. */
static void name_rate(struct binding *binding, const struct event *event)
{
	const char *name = catalog_event_name(&event->id);

	if (name && !event->id.memory.driver && !strcmp(event->name, event->spelling))
		binding->exclude = event->id.exclude;
	else
		name = event->name;
	put_event_name(&binding->id, name);
	put_event_name(&binding->title, name);
	for (char *dash = strchr(binding->id, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	if (event->id.pmu.hybrid)
		binding->pmu = &event->id.pmu;
}

static int bind_each_event(struct binder *binder, const struct metric *metric)
{
	const struct plan *plan = binder->metrics->plan;

	for (int i = 0; i < plan->nr_events; i++) {
		struct binding *binding;
		int step;

		if (!event_is_usable(plan, i) || plan->events[i].gauge ||
		    plan->events[i].id.traits & EVENT_PRINTED)
			continue;
		binder->subject = i;
		step = compile_optional(binder, metric, metric->formula);
		binding = step < 0 ? NULL : add_binding(binder, metric, step);
		if (!binding)
			return -1;
		binding->event = i;
		binding->usual = wants_rate(binder, i);
		name_rate(binding, &plan->events[i]);
	}
	return 0;
}

/*
 * Two methods of topdown node their ids, and an id keeps the place of its first row. The nodes
 * stand together, a level after the other.
 */
static int place_of(const struct metric_list *list, const struct metric *metric)
{
	const struct metric *first = list->list;
	int own = (int)(metric_list_find(list, metric->id) - first);

	if (!metric->level)
		return own * MAX_LEVELS * list->nr;
	while (!first->level)
		first++;
	return ((int)(first - list->list) * MAX_LEVELS + metric->level) * list->nr + own;
}

static int by_column(const void *a, const void *b)
{
	const struct binding *x = a, *y = b;

	return x->place - y->place ?: x->context - y->context ?: x->event - y->event;
}

int metrics_bind(struct metrics *metrics)
{
	const struct metric_list *list = &metrics->list;
	struct binder binder = {
		.compiler = {
			.program = &metrics->program,
			.metrics = list,
			.plan = metrics->plan,
			.event = find_event,
			.seconds = program_operand(&metrics->program, -1, 0, 0),
			.peak = program_operand(&metrics->program, -1, 0, 0),
		},
		.metrics = metrics,
		.subject = -1,
		.has_metric = xcalloc(metrics->plan->nr_events, sizeof(bool)),
	};
	int err = 0;

	metrics->seconds = binder.compiler.seconds;
	metrics->peak = binder.compiler.peak;
	metrics->lacks = xcalloc(list->nr, sizeof(*metrics->lacks));
	find_contexts(&binder);
	for (int i = 0; !err && i < binder.nr_contexts; i++)
		err = bind_context(&binder, i);
	for (int i = 0; !err && i < list->nr; i++)
		if (list->list[i].flags & METRIC_EACH_EVENT)
			err = bind_each_event(&binder, &list->list[i]);
	for (int i = 0; i < metrics->nr; i++)
		metrics->bindings[i].place = place_of(list, metrics->bindings[i].metric);
	if (metrics->nr)
		qsort(metrics->bindings, metrics->nr, sizeof(*metrics->bindings), by_column);
	compiler_free(&binder.compiler);
	free(binder.contexts);
	free(binder.has_metric);
	return err;
}
