// SPDX-License-Identifier: GPL-2.0
/* Reading a gate, and the limit that it sets. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "diff/gate.h"
#include "util/span.h"

static bool names_percentage(const char *name)
{
	struct span id = { name, strcspn(name, ":") };
	struct metric_list all = {};
	bool percent = false;

	catalog_all_metrics(&all);
	for (const struct metric *metric = all.list; metric < all.list + all.nr; metric++)
		if (span_is_any_case(id, metric->id) || span_is_any_case(id, metric_title(metric)))
			percent = metric->flags & METRIC_PERCENT;
	metric_list_free(&all);
	return percent;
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
	if (gate->kind == GATE_PERCENT && names_percentage(gate->name))
		return fail("--fail-if '%s': %s is a percentage, which changes in points: leave out the %%",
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

/* 105 against 100 is not more than +5%, whatever the last bits say. */
bool gate_trips(const struct gate *gate, double old, double new)
{
	double limit = gate_limit(gate, old);
	double slack = ROUNDING * (fabs(new) + (gate->kind == GATE_VALUE ? 0 : fabs(old)));

	return gate->above ? new > limit + slack : new < limit - slack;
}
