// SPDX-License-Identifier: GPL-2.0
/* What the names in a formula stand for: other metrics, constants and events. */
#include <ctype.h>
#include <stdlib.h>

#include "catalog/vendor.h"
#include "util/buffer.h"
#include "metrics/compiler.h"

/* In compiler.steps. */
#define NOT_COMPILED	(-1)
#define IN_PROGRESS	(-2)

#define QUOTED_LENGTH	160

void formula_note(const char *id, const char *text, int column, const char *cause)
{
	char *start = xstrndup(text, QUOTED_LENGTH);
	struct buf quoted = {};

	buf_label(&quoted, start, 0);
	note("metric %s: column %d of '%s%s': %s", id, column, buf_string(&quoted),
	     strlen(text) > QUOTED_LENGTH ? "..." : "", cause);
	buf_free(&quoted);
	free(start);
}

const char *formula_dash_hint(const char *text, int column, const char *name)
{
	const char *rest = column > 0 && (size_t)column <= strlen(text) ?
			   skip_prefix(text + column - 1, name) : NULL;

	if (rest && *rest == '-' && isalpha((unsigned char)rest[1]))
		return "; a '-' in a name is written \\-";
	return "";
}

bool compiler_applies(const struct compiler *compiler, const struct metric *metric)
{
	if (metric->pmu && strcmp(metric->pmu, pmu_label(compiler->core)) != 0)
		return false;
	return !metric->method || (compiler->method && !strcmp(metric->method, compiler->method));
}

/* In any case. Most names are those of events, and this rules them out at little cost. */
static bool starts_alike(const char *a, const char *b)
{
	return a && !((*a ^ *b) & ~0x20);
}

/* A user's ids cannot change what a built-in formula means. */
static int find_metric(const struct compiler *compiler, const char *name)
{
	for (int i = 0; i < compiler->metrics->nr; i++) {
		const struct metric *metric = &compiler->metrics->list[i];

		if ((starts_alike(metric->id, name) || starts_alike(metric->alias, name)) &&
		    metric_is_called(metric, name) && compiler_applies(compiler, metric) &&
		    !(metric->flags & METRIC_EACH_EVENT) &&
		    !(metric->flags & ~compiler->current->flags & METRIC_USERS))
			return i;
	}
	return -1;
}

static int missing(struct compiler *compiler, const char *name, int column)
{
	return compiler->lenient ? STEP_UNKNOWN : program_missing(compiler->program, name, column);
}

static int refer(struct compiler *compiler, int index, int column, struct reason *why)
{
	const struct metric *metric = &compiler->metrics->list[index];
	struct program *program = compiler->program;
	int step;

	if (compiler->steps[index] == IN_PROGRESS)
		return refuse(why, -1, "%s is defined by way of itself", metric->id);
	if (compiler->depth > MAX_REFERENCES)
		return refuse(why, -1, "metrics name each other too deeply: the limit is %d",
			      MAX_REFERENCES);
	step = compile_metric(compiler, index);
	if (step < 0)
		return -1;
	if (step_is_missing(program, step))
		return missing(compiler, program->missing.list[program->steps[step].name], column);
	if (!(compiler->current->flags & METRIC_USERS) || metric->scale == 0)
		return step;
	return program_apply(program, OP_MULTIPLY, program_constant(program, metric->scale), step);
}

/* A rate's id has '_' where its event has '-'. Returns -1 if @name is no rate. */
static int find_rate(struct compiler *compiler, const char *name)
{
	size_t len = strlen(name) - strlen(RATE_SUFFIX);
	char *stem;
	int step;

	if (strlen(name) <= strlen(RATE_SUFFIX) || strcasecmp(name + len, RATE_SUFFIX) != 0)
		return -1;
	stem = xstrndup(name, len);
	step = compiler->event(compiler, QUERY_VALUE, stem, compiler->current);
	for (char *c = strchr(stem, '_'); c; c = strchr(c, '_'))
		*c = '-';
	if (step < 0)
		step = compiler->event(compiler, QUERY_VALUE, stem, compiler->current);
	free(stem);
	if (step < 0)
		return -1;
	return program_apply(compiler->program, OP_DIVIDE, step, compiler->seconds);
}

static int resolve_value(struct compiler *compiler, const char *name, int column,
			 struct reason *why)
{
	int index = find_metric(compiler, name), step;

	if (index >= 0)
		return refer(compiler, index, column, why);
	if (!strcasecmp(name, "duration_time"))
		return compiler->seconds;
	step = compiler->event(compiler, QUERY_VALUE, name, compiler->current);
	if (step < 0)
		step = find_rate(compiler, name);
	return step < 0 ? missing(compiler, name, column) : step;
}

static int resolve_constant(struct compiler *compiler, const char *name, int column)
{
	const struct plan *plan = compiler->plan;
	const double *value = constants_find(&plan->machine.constants, name);
	char *spelt;
	int step;

	if (!strcasecmp(name, "hybrid"))
		return program_constant(compiler->program, compiler->core->hybrid);
	if (!strcasecmp(name, "has_times"))
		return program_constant(compiler->program, !plan->ratio_only);
	if (!strcasecmp(name, "smt_on") && plan->machine.smt >= 0)
		return program_constant(compiler->program, plan->machine.smt);
	if (!strcasecmp(name, PEAK_KEY) && plan->machine.peak.basis)
		return compiler->peak;
	/* Unless the formula is the user's, it is more use to learn which constant is unknown. */
	if (value && (!isnan(*value) ||
		      !(compiler->current->flags & (METRIC_VENDORS | METRIC_ON_REQUEST))))
		return program_constant(compiler->program, *value);
	spelt = xasprintf("#%s", name);
	step = missing(compiler, spelt, column);
	free(spelt);
	return step;
}

static int resolve(struct resolver *resolver, enum query query, const char *name, int column,
		   struct reason *why)
{
	struct compiler *compiler = container_of(resolver, struct compiler, resolver);
	const struct cpu_id *cpu = &compiler->plan->machine.cpu;
	struct program *program = compiler->program;
	int step;

	switch (query) {
	case QUERY_VALUE:
		return resolve_value(compiler, name, column, why);
	case QUERY_CONSTANT:
		return resolve_constant(compiler, name, column);
	case QUERY_STRCMP_CPUID_STR:
		return cpu_is_known(cpu) ? program_constant(program, cpu_id_matches(cpu, name) > 0) :
					   STEP_UNKNOWN;
	case QUERY_HAS_EVENT:
		step = compiler->event(compiler, QUERY_VALUE, name, compiler->current);
		return program_constant(program, step >= 0);
	default:
		step = compiler->event(compiler, query, name, compiler->current);
		return step < 0 ? missing(compiler, name, column) : step;
	}
}

int compile_text(struct compiler *compiler, const struct metric *metric, const char *text)
{
	const struct metric *outer = compiler->current;
	struct expr_error error;
	int step;

	compiler->current = metric;
	compiler->depth++;
	step = expr_compile(compiler->program, text, &compiler->resolver, &error);
	compiler->depth--;
	compiler->current = outer;
	/* Only the innermost formula is at fault. */
	if (step < 0 && !compiler->reported)
		formula_note(metric->id, text, error.column, error.why.text);
	compiler->reported |= step < 0;
	return step;
}

int compile_metric(struct compiler *compiler, int index)
{
	const struct metric *metric = &compiler->metrics->list[index];

	if (compiler->steps[index] == NOT_COMPILED) {
		compiler->steps[index] = IN_PROGRESS;
		compiler->steps[index] = compile_text(compiler, metric, metric->formula);
	}
	return compiler->steps[index];
}

int compile_leniently(struct compiler *compiler, int index)
{
	compiler->steps[index] = NOT_COMPILED;
	compiler->lenient = true;
	compile_metric(compiler, index);
	compiler->lenient = false;
	return compiler->steps[index];
}

int compile_id(struct compiler *compiler, const char *id)
{
	const struct metric asker = { .id = id, .flags = METRIC_USERS };
	struct reason why;
	int index, step;

	compiler->current = &asker;
	index = find_metric(compiler, id);
	step = index < 0 ? resolve_value(compiler, id, 1, &why) : compile_metric(compiler, index);
	compiler->current = NULL;
	return step;
}

/* Use @method, which may be NULL. Returns 1 if it has all of level 1, 0 if not, or -1. */
static int try_method(struct compiler *compiler, const char *method)
{
	int found = 0;

	compiler->method = method;
	for (int i = 0; i < compiler->metrics->nr; i++)
		compiler->steps[i] = NOT_COMPILED;
	for (int i = 0; method && i < compiler->metrics->nr; i++) {
		const struct metric *metric = &compiler->metrics->list[i];
		int step;

		if (metric->level != 1 || metric->flags & METRIC_SMT_ONLY ||
		    !compiler_applies(compiler, metric))
			continue;
		step = compile_metric(compiler, i);
		if (step < 0 || step_is_missing(compiler->program, step))
			return step < 0 ? -1 : 0;
		found = 1;
	}
	return found;
}

int compiler_begin(struct compiler *compiler, const struct pmu *core)
{
	int found;

	compiler->resolver.resolve = resolve;
	compiler->core = core;
	compiler->steps = xreallocarray(compiler->steps, compiler->metrics->nr, sizeof(int));
	found = try_method(compiler, CATALOG_METHOD);
	for (int i = 0; !found && i < compiler->metrics->nr; i++) {
		const char *method = compiler->metrics->list[i].method;

		if (method && strcmp(method, compiler->method) != 0)
			found = try_method(compiler, method);
	}
	if (!found)
		try_method(compiler, NULL);
	return found < 0 ? -1 : 0;
}

void compiler_free(struct compiler *compiler)
{
	free(compiler->steps);
	compiler->steps = NULL;
}
