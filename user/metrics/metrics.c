// SPDX-License-Identifier: GPL-2.0
/* Setting a run's metrics up, and questions about them. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "metrics/bind.h"

int metrics_init(struct metrics *metrics, const struct plan *plan, const struct metric_choice *choice)
{
	*metrics = (struct metrics){ .plan = plan, .clock = -1 };
	for (int i = plan->nr_events - 1; i >= 0; i--)
		if (event_is_usable(plan, i) && plan->events[i].id.traits & EVENT_CLOCK)
			metrics->clock = i;
	metrics->zero_is_suspect = xcalloc(plan->nr_events, sizeof(bool));
	for (int i = 0; i < plan->nr_events; i++)
		metrics->zero_is_suspect[i] = catalog_zero_is_suspect(&plan->machine.cpu, &plan->events[i].id);
	catalog_metrics_for(&metrics->list, plan, &choice->defined);
	program_init(&metrics->program);
	operands_init(&metrics->operands, plan, &metrics->program);
	if (metrics_bind(metrics) || metrics_select(metrics, choice))
		return choice->defined.nr ? -EXIT_USAGE : -1;
	for (int i = 0; i < metrics->nr; i++)
		metrics->adopts |= metrics->bindings[i].metric->flags & METRIC_VENDORS;
	metrics->evaluator = evaluator_new(metrics);
	return 0;
}

void metrics_free(struct metrics *metrics)
{
	evaluator_free(metrics->evaluator);
	for (int i = 0; i < metrics->nr; i++) {
		free(metrics->bindings[i].id);
		free(metrics->bindings[i].title);
	}
	free(metrics->bindings);
	free(metrics->shown);
	free(metrics->event_shown);
	free(metrics->lacks);
	free(metrics->zero_is_suspect);
	operands_free(&metrics->operands);
	program_free(&metrics->program);
	metric_list_free(&metrics->list);
	*metrics = (struct metrics){};
}

const struct binding *metrics_find(const struct metrics *metrics, const char *id)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (!strcmp(metrics->shown[i]->metric->id, id))
			return metrics->shown[i];
	return NULL;
}

bool binding_gives_way(const struct metrics *metrics, const struct binding *binding)
{
	static const char * const pairs[][2] = {
		{ "read_mib", "read_mib_per_s" }, { "write_mib", "write_mib_per_s" },
		{ "ghz", "busy_ghz" },
	};

	for (size_t i = 0; !binding->asked && i < ARRAY_SIZE(pairs); i++)
		if (!strcmp(binding->id, pairs[i][0]))
			return metrics_find(metrics, pairs[i][1]);
	return false;
}

void metrics_mark_events(struct metrics *metrics, const struct binding *binding, bool *events)
{
	struct indices steps = {};

	program_reach(&metrics->program, &binding->value, 1, &steps);
	for (int i = 0; i < steps.nr; i++) {
		int event = operands_first_event(&metrics->operands, steps.list[i]);

		if (event >= 0)
			events[event] = true;
	}
	free(steps.list);
}

bool count_is_filtered(const struct metrics *metrics, const struct value *values, int event)
{
	const struct plan *plan = metrics->plan;

	if (!metrics->zero_is_suspect[event] || values[event].count || !value_counted(&values[event]))
		return false;
	for (int i = 0; i < plan->nr_events; i++)
		if (values[i].count && plan->events[i].id.kind == PMU_CORE &&
		    plan->events[i].id.exclude == plan->events[event].id.exclude)
			return true;
	return false;
}

int metrics_depth(const struct metrics *metrics)
{
	int depth = 0;

	for (int i = 0; i < metrics->nr_shown; i++)
		depth = MAX(depth, metrics->shown[i]->metric->level);
	return depth;
}

bool metrics_leads_level1(const struct metrics *metrics, int nth)
{
	for (int i = 0; i < nth; i++)
		if (metrics->shown[i]->metric->level == 1 &&
		    metrics->shown[i]->context == metrics->shown[nth]->context)
			return false;
	return metrics->shown[nth]->metric->level == 1;
}

const char *metrics_missing_level(const struct metrics *metrics, int level)
{
	static const char * const below[] = {
		NULL, "topdown level 2", "topdown level 3", "topdown level 4", "topdown level 5",
		"topdown level 6",
	};
	size_t depth = metrics_depth(metrics);

	if (!metrics_find(metrics, "retiring"))
		return "topdown";
	if (level >= 2 && !metrics->adopts && !metrics_find(metrics, "memory_bound"))
		return below[1];
	return depth < (size_t)level && depth < ARRAY_SIZE(below) ? below[depth] : NULL;
}

bool metrics_may_have_level2(const struct metrics *metrics, const struct binding *share)
{
	const struct family *family = family_of(&metrics->plan->machine.cpu);

	return !metrics->plan->machine.only_level1 && !share->pmu->small && (!family || family->level2);
}
