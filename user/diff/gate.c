// SPDX-License-Identifier: GPL-2.0
/* Reading and applying gates. A gate passes only on values that are known to be sound. */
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
 * Whether the runs bear out a gate that the means trip, as chance does with a probability of @tail.
 * The new mean is held against the baseline's. But a gate such as 'elapsed>-10%' is tripped by no
 * change at all, and 'ipc<1.5' names none, so for those it is held against the limit.
 */
static bool beyond_noise(const struct gate *gate, const struct mean *old, const struct mean *new,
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

static bool item_is_sound(const struct dataset *set, const struct item *item, struct reason *why)
{
	const char *name = set->replay->in->name;

	if (!item)
		return refuse(why, false, "it is missing from %s", name);
	if (isnan(item->value))
		return refuse(why, false, "it is %s in %s", item->unknown, name);
	if (item->doubtful)
		return refuse(why, false, "it is doubtful in %s", name);
	return true;
}

/* A count of zero may come from a counter that does not work, but a run may well have no system time or I/O. */
static bool lacks_baseline(const struct gate *gate, const struct pair *pair)
{
	return pair->values[OLD] == 0 &&
	       !(gate->kind == GATE_DELTA && item_is_usage(pair_item(pair)));
}

static bool can_judge(const struct gate *gate, const struct dataset *sets, const struct pair *pair,
		      struct reason *why)
{
	if (!dataset_is_sound(&sets[OLD], why) || !dataset_is_sound(&sets[NEW], why) ||
	    !item_is_sound(&sets[NEW], pair->items[NEW], why))
		return false;
	if (gate->kind == GATE_VALUE)
		return true;
	if (!item_is_sound(&sets[OLD], pair->items[OLD], why))
		return false;
	if (pair_formulas_differ(pair))
		return refuse(why, false, "the two files define it differently; give one formula with --metric");
	if (lacks_baseline(gate, pair))
		return refuse(why, false, "the baseline is zero; use a limit without a sign");
	return true;
}

static bool noise_is_known(const struct dataset *set, const struct item *item, struct reason *why)
{
	const char *name = set->replay->in->name;

	if (!item->mean.runs)
		return refuse(why, false, "%s does not say how many runs it holds, as perf's text would",
			      name);
	if (item->mean.runs < LEAST_RUNS)
		return refuse(why, false, "too few runs to tell it from noise: %d in %s; use -r %d or more",
			      item->mean.runs, name, LEAST_RUNS);
	if (!mean_can_be_tested(&item->mean))
		return refuse(why, false, "perf printed no spread for it in %s", name);
	return true;
}

static enum gate_status weigh_noise(const struct comparison *comparison, struct gate_result *result,
				    double tail)
{
	const struct dataset *sets = comparison->sets;
	const struct item *old = result->pair->items[OLD], *new = result->pair->items[NEW];
	const struct gate *gate = result->gate;
	struct reason *why = &result->why;

	if ((gate->kind != GATE_VALUE && !noise_is_known(&sets[OLD], old, why)) ||
	    !noise_is_known(&sets[NEW], new, why))
		return GATE_ERROR;
	if (!gate_trips(gate, result->values[OLD], result->values[NEW]))
		return GATE_PASSED;
	if (beyond_noise(gate, old ? &old->mean : NULL, &new->mean, comparison->alternated, tail))
		return refuse(why, GATE_TRIPPED, "beyond the noise");
	return refuse(why, GATE_PASSED, "past the limit, but within the noise at %.4g%% confidence",
		      100 * (1 - 2 * tail));
}

static enum gate_status judge_pair(const struct comparison *comparison, struct gate_result *result,
				   double tail)
{
	if (!can_judge(result->gate, comparison->sets, result->pair, &result->why))
		return GATE_ERROR;
	if (comparison->options->significant)
		return weigh_noise(comparison, result, tail);
	if (!gate_trips(result->gate, result->values[OLD], result->values[NEW]))
		return GATE_PASSED;
	if (result->pair->within_noise)
		reason_set(&result->why, "the change is within the noise");
	return GATE_TRIPPED;
}

static enum gate_status judge_missing(const struct comparison *comparison, struct gate_result *result)
{
	const char *name = result->gate->name;
	struct suggestion hint = { .typed = name };
	struct reason *why = &result->why;

	for (int i = 0; i < comparison->nr_pairs; i++)
		suggestion_offer(&hint, pair_item(&comparison->pairs[i])->name);
	if (!strcmp(name, "user_time") || !strcmp(name, "system_time"))
		reason_set(why, "it is missing from both files; %.*s has that time in seconds",
			   (int)strcspn(name, "_"), name);
	else if (*hint.best)
		reason_set(why, "it is missing from both files; did you mean %s?", hint.best);
	else if (comparison->options->run)
		reason_set(why, "it was not counted; add it with -e or -M, and -a for memory's traffic");
	else
		reason_set(why, "it is missing from both files");
	return GATE_ERROR;
}

/* A plain gate also trips on the plain means, so that it still catches runs that are rarely slow. */
static void choose_values(struct gate_result *result, bool significant)
{
	const struct pair *pair = result->pair;
	double plain[NR_SETS];

	for (int set = OLD; set < NR_SETS; set++) {
		const struct item *item = pair->items[set];

		result->values[set] = significant && item ? item->mean.value : pair->values[set];
		plain[set] = item ? item->value : NAN;
	}
	if (!significant && gate_trips(result->gate, plain[OLD], plain[NEW]))
		memcpy(result->values, plain, sizeof(plain));
}

static void add_case(struct comparison *comparison, const struct gate *gate, const struct pair *pair)
{
	struct gate_result result = { .gate = gate, .pair = pair, .values = { NAN, NAN } };

	if (pair)
		choose_values(&result, comparison->options->significant);
	result.limit = gate_limit(gate, pair && lacks_baseline(gate, pair) ? NAN : result.values[OLD]);
	comparison->results = xreallocarray(comparison->results, comparison->nr_results + 1,
					    sizeof(result));
	comparison->results[comparison->nr_results++] = result;
}

/* Whether the row is of a kind of core on which a run that the gate looks at did not run. */
static bool ran_elsewhere(const struct gate *gate, const struct pair *pair)
{
	return (pair->items[NEW] && pair->items[NEW]->elsewhere) ||
	       (gate->kind != GATE_VALUE && pair->items[OLD] && pair->items[OLD]->elsewhere);
}

static void add_rows(struct comparison *comparison, const struct gate *gate, bool elsewhere)
{
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (ran_elsewhere(gate, pair) == elsewhere &&
		    (item_is(pair->items[OLD], gate->name) || item_is(pair->items[NEW], gate->name)))
			add_case(comparison, gate, pair);
	}
}

static void add_cases(struct comparison *comparison, const struct gate *gate)
{
	int first = comparison->nr_results;

	add_rows(comparison, gate, false);
	if (comparison->nr_results == first)
		add_rows(comparison, gate, true);
	if (comparison->nr_results == first)
		add_case(comparison, gate, NULL);
}

enum gate_status gates_judge(struct comparison *comparison)
{
	enum gate_status worst = GATE_PASSED;

	for (int i = 0; i < comparison->options->gates.nr; i++)
		add_cases(comparison, &comparison->gates[i]);
	for (int i = 0; i < comparison->nr_results; i++) {
		struct gate_result *result = &comparison->results[i];
		/* Any one gate fails the job, so they share its risk of a false alarm (Bonferroni). */
		double tail = USUAL_TAIL / comparison->nr_results;

		result->status = result->pair ? judge_pair(comparison, result, tail) :
						judge_missing(comparison, result);
		worst = MAX(worst, result->status);
	}
	return worst;
}
