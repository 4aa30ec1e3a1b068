// SPDX-License-Identifier: GPL-2.0
/* Reading and applying one gate. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "diff/gate.h"
#include "util/span.h"

/* 105 against 100 is not more than +5%, whatever the last bits say. */
#define ROUNDING	(16 * DBL_EPSILON)

static bool names_share(const char *name)
{
	struct span id = { name, strcspn(name, ":") };
	struct metric_list all = {};
	bool share = false;

	catalog_all_metrics(&all);
	for (const struct metric *metric = all.list; metric < all.list + all.nr; metric++)
		if (span_is_any_case(id, metric->id) || span_is_any_case(id, metric_title(metric)))
			share = metric->flags & METRIC_PERCENT;
	metric_list_free(&all);
	return share;
}

/* "[+|-]N[%]" */
static int read_limit(struct gate *gate, const char *text)
{
	bool sign = *text == '+' || *text == '-';
	const char *rest;
	char *end;

	gate->number = strtod(text, &end);
	rest = skip_blanks(end);
	/* strtod() also takes "nan" and hexadecimal. */
	if (end == text || text + strspn(text, DIGITS "+-.eE") < end || !isfinite(gate->number) ||
	    *skip_blanks(rest + (*rest == '%')))
		return fail("--fail-if '%s': a number such as 60, +3 or -2.5%% must follow the %c",
			    gate->text, gate->above ? '>' : '<');
	gate->kind = *rest == '%' ? GATE_PERCENT : sign ? GATE_DELTA : GATE_VALUE;
	if (gate->kind == GATE_PERCENT && names_share(gate->name))
		return fail("--fail-if '%s': %s is a share, which changes in points: leave out the %%",
			    gate->text, gate->name);
	if (gate->kind == GATE_PERCENT && !sign)
		return fail("--fail-if '%s': %% is a change from the baseline, and needs a sign, as in %c%g%%",
			    gate->text, gate->above ? '+' : '-', gate->number);
	return 0;
}

int gate_parse(struct gate *gate, const char *text)
{
	const char *op = NULL;
	struct span name = {};

	/* The operator is the last '<' or '>', since an event's name may hold either. */
	for (const char *at = strpbrk(text, "<>"); at; at = strpbrk(at + 1, "<>"))
		op = at;
	if (op)
		name = span_trim(span_between(text, op));
	if (!name.len)
		return fail("--fail-if takes NAME>LIMIT or NAME<LIMIT, in quotes, as in 'total_mib>+5%%': not '%s'",
			    text);

	*gate = (struct gate){
		.text = text,
		.name = xstrndup(name.at, name.len),
		.above = *op == '>',
	};
	if (!read_limit(gate, skip_blanks(op + 1)))
		return 0;
	gate_free(gate);
	return -1;
}

void gate_free(struct gate *gate)
{
	free(gate->name);
}

double gate_limit(const struct gate *gate, double old)
{
	if (gate->kind == GATE_VALUE)
		return gate->number;
	return old + (gate->kind == GATE_PERCENT ? old * gate->number / 100 : gate->number);
}

bool gate_trips(const struct gate *gate, double old, double new)
{
	double limit = gate_limit(gate, old);
	double slack = ROUNDING * (fabs(new) + (gate->kind == GATE_VALUE ? 0 : fabs(old)));

	return gate->above ? new > limit + slack : new < limit - slack;
}

/* The limit that each run of @old sets. For GATE_VALUE, any runs will do. */
static struct mean limits_of(const struct gate *gate, const struct mean *old)
{
	double scale = gate->kind == GATE_PERCENT ? fabs(1 + gate->number / 100) :
		       gate->kind == GATE_DELTA;
	struct mean mean;
	double *limits;

	if (!old->series)
		return mean_as_printed(gate_limit(gate, old->value), scale * old->error, old->runs);
	limits = xcalloc(old->runs, sizeof(*limits));
	for (int i = 0; i < old->runs; i++)
		limits[i] = gate_limit(gate, old->series[i]);
	mean = mean_of_runs(limits, old->runs);
	free(limits);
	return mean;
}

/*
 * The new mean is held against the baseline's. But a gate such as 'elapsed>-10%' is tripped by no
 * change at all, and 'ipc<1.5' names none, so for those it is held against the limit.
 */
bool gate_beyond_noise(const struct gate *gate, const struct mean *old, const struct mean *new,
		       bool paired, double tail)
{
	const struct mean *base = gate->kind == GATE_VALUE ? new : old;
	bool by_limit = gate->kind == GATE_VALUE || gate_trips(gate, old->value, old->value);
	struct mean limits = limits_of(gate, base);
	struct bounds bounds = shift_bounds(by_limit ? &limits : old, new,
					    paired || gate->kind == GATE_VALUE, tail);

	mean_free(&limits);
	return gate->above ? bounds.low > 0 : bounds.high < 0;
}
