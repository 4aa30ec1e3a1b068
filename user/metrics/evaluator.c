// SPDX-License-Identifier: GPL-2.0
/* Scheduling the steps that the shown metrics need, and tracing each back to its counts. */
#include <stdlib.h>

#include "metrics/bind.h"
#include "metrics/evaluator.h"

static void indices_add(struct indices *indices, int index)
{
	indices->list = xreallocarray(indices->list, indices->nr + 1, sizeof(index));
	indices->list[indices->nr++] = index;
}

static void add_operands(struct indices *operands, const struct program *program,
			 const struct indices *steps)
{
	for (int i = 0; i < steps->nr; i++) {
		const struct step *step = &program->steps[steps->list[i]];

		if (step->op == OP_OPERAND && step->operand >= 0)
			indices_add(operands, step->operand);
	}
}

/* Whether @other is a share of the same slots as @share, and on its level or above. */
static bool stands_with(const struct binding *share, const struct binding *other)
{
	return other->metric->level && other->metric->level <= share->metric->level &&
	       other->context == share->context;
}

/* @percentage_at gives, for each step, the percentage that has it for its value, or -1. */
static void trace(struct sources *sources, struct metrics *metrics, const struct binding *binding,
		  const int *percentage_at)
{
	int degree = metrics->program.steps[binding->value].degree;
	const char *parent = binding->metric->parent;
	struct indices steps = {};
	struct indices roots = {};

	*sources = (struct sources){ .is_ratio = !degree || binding->metric->level, .parent = -1 };
	indices_add(&roots, binding->value);
	for (int i = 0; binding->metric->level && i < metrics->nr; i++) {
		const struct binding *other = &metrics->bindings[i];

		if (!stands_with(binding, other))
			continue;
		if (binding->metric->level <= LAST_EXACT_LEVEL)
			indices_add(&roots, other->value);
		if (parent && other->metric->level < binding->metric->level &&
		    !strcmp(other->metric->id, parent))
			sources->parent = i;
	}
	program_reach(&metrics->program, roots.list, roots.nr, &steps);
	add_operands(&sources->operands, &metrics->program, &steps);
	for (int i = 0; !binding->metric->level && i < steps.nr; i++) {
		int other = percentage_at[steps.list[i]];

		sources->is_rate |= degree ? degree == 1 && steps.list[i] == metrics->seconds :
				    metrics->clock >= 0 && metrics->program.steps[steps.list[i]].op == OP_OPERAND &&
				    operands_first_event(&metrics->operands, steps.list[i]) == metrics->clock;
		if (other >= 0 && other != binding_index(metrics, binding))
			indices_add(&sources->percentages, other);
	}
	free(steps.list);
	free(roots.list);
}

static void trace_all(struct evaluator *evaluator, struct metrics *metrics)
{
	int *percentage_at = xcalloc(metrics->program.nr, sizeof(int));

	memset(percentage_at, -1, metrics->program.nr * sizeof(int));
	for (int i = 0; i < metrics->nr; i++)
		if (metrics->bindings[i].metric->flags & METRIC_PERCENT &&
		    metrics->bindings[i].value != STEP_UNKNOWN)
			percentage_at[metrics->bindings[i].value] = i;
	for (int i = 0; i < metrics->nr; i++)
		trace(&evaluator->sources[i], metrics, &metrics->bindings[i], percentage_at);
	free(percentage_at);
}

/* The shown bindings, and those whose figures decide their doubt. To be freed. */
static bool *find_needed(const struct evaluator *evaluator, const struct metrics *metrics,
			 bool for_rows)
{
	bool *needed = xcalloc(metrics->nr, sizeof(*needed));

	for (int i = 0; i < metrics->nr; i++) {
		const struct indices *percentages = &evaluator->sources[i].percentages;

		if (!metrics->bindings[i].shown ||
		    (for_rows && !binding_in_rows(&metrics->bindings[i])))
			continue;
		needed[i] = true;
		for (int j = 0; j < percentages->nr; j++)
			needed[percentages->list[j]] = true;
	}
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *binding = &metrics->bindings[i];

		for (int j = 0; needed[i] && binding->metric->level && j < metrics->nr; j++)
			needed[j] |= stands_with(binding, &metrics->bindings[j]);
	}
	return needed;
}

static int by_tree(const void *a, const void *b, void *bindings)
{
	const struct binding *x = (struct binding *)bindings + *(const int *)a;
	const struct binding *y = (struct binding *)bindings + *(const int *)b;

	return x->context - y->context ?: x->metric->level - y->metric->level ?: (int)(x - y);
}

static void add_code(struct schedule *schedule, const struct program *program,
		     const struct indices *steps)
{
	schedule->code = xcalloc(steps->nr, sizeof(*schedule->code));
	for (int i = 0; i < steps->nr; i++) {
		const struct step *step = &program->steps[steps->list[i]];
		const int *args = step->args;

		if (args[0] >= 0)
			schedule->code[schedule->nr_instructions++] = (struct instruction){
				step->op, steps->list[i], args[0],
				args[1] < 0 ? STEP_UNKNOWN : args[1],
				args[2] < 0 ? STEP_UNKNOWN : args[2]
			};
	}
}

static void schedule_init(struct schedule *schedule, const struct evaluator *evaluator,
			  struct metrics *metrics, bool for_rows)
{
	bool *needed = find_needed(evaluator, metrics, for_rows);
	struct indices steps = {};
	struct indices roots = {};

	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *binding = &metrics->bindings[i];

		if (!needed[i])
			continue;
		indices_add(binding->metric->level ? &schedule->shares : &schedule->others, i);
		indices_add(&roots, binding->value);
		indices_add(&roots, binding->whole);
		indices_add(&roots, binding->threshold);
	}
	if (schedule->shares.nr)
		qsort_r(schedule->shares.list, schedule->shares.nr, sizeof(int), by_tree,
			metrics->bindings);
	program_reach(&metrics->program, roots.list, roots.nr, &steps);
	add_operands(&schedule->operands, &metrics->program, &steps);
	add_code(schedule, &metrics->program, &steps);
	free(steps.list);
	free(roots.list);
	free(needed);
}

static void schedule_free(struct schedule *schedule)
{
	free(schedule->operands.list);
	free(schedule->code);
	free(schedule->shares.list);
	free(schedule->others.list);
}

struct evaluator *evaluator_new(struct metrics *metrics)
{
	struct evaluator *evaluator = xcalloc(1, sizeof(*evaluator));

	evaluator->nr_bindings = metrics->nr;
	evaluator->sources = xcalloc(metrics->nr, sizeof(*evaluator->sources));
	evaluator->doubts = xcalloc(metrics->nr, sizeof(*evaluator->doubts));
	evaluator->values = xcalloc(metrics->program.nr, sizeof(*evaluator->values));
	for (int i = 0; i < metrics->program.nr; i++)
		evaluator->values[i] = metrics->program.steps[i].constant;
	trace_all(evaluator, metrics);
	schedule_init(&evaluator->all, evaluator, metrics, false);
	schedule_init(&evaluator->for_rows, evaluator, metrics, true);
	return evaluator;
}

void evaluator_free(struct evaluator *evaluator)
{
	if (!evaluator)
		return;
	schedule_free(&evaluator->all);
	schedule_free(&evaluator->for_rows);
	for (int i = 0; i < evaluator->nr_bindings; i++) {
		free(evaluator->sources[i].operands.list);
		free(evaluator->sources[i].percentages.list);
	}
	free(evaluator->sources);
	free(evaluator->scaled);
	free(evaluator->doubts);
	free(evaluator->values);
	free(evaluator);
}
