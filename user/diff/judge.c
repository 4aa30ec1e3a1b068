// SPDX-License-Identifier: GPL-2.0
/* Applying gates to a comparison. A gate passes only on values that are known to be sound. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/gate.h"

/* Whatever its limit, a gate need not tell less than this part of the baseline from no change. */
#define LEAST_TO_CATCH	0.1
/* The noise of further runs may be larger than that of the first. */
#define SPARE_RUNS	1.25

/*
 * The interval of how far the new mean is above the limit that each old run sets or, without
 * @by_limit, above the old mean.
 */
static struct bounds excess(const struct comparison *comparison, const struct gate_result *result, bool by_limit,
			    double tail)
{
	const struct gate *gate = result->gate;
	const struct mean *new = &result->pair->items[NEW]->mean;
	/* A limit without a sign is the same for any runs. */
	const struct mean *old = gate->kind == GATE_VALUE ? new : &result->pair->items[OLD]->mean;
	struct mean limits = mean_transformed(old, gate->kind == GATE_PERCENT ? 1 + gate->number / 100 :
					      gate->kind == GATE_DELTA, gate_limit(gate, 0));
	struct bounds bounds = shift_bounds(by_limit ? &limits : old, new,
					    comparison->alternated || gate->kind == GATE_VALUE, tail);

	mean_free(&limits);
	return bounds;
}

/*
 * The new mean is held against the baseline's. But a gate such as 'elapsed>-10%' is tripped by no
 * change at all, and 'ipc<1.5' names none, so for those it is held against the limit.
 */
static bool goes_by_limit(const struct gate_result *result)
{
	return result->gate->kind == GATE_VALUE || gate_trips(result->gate, result->values[OLD], result->values[OLD]);
}

/* The excess that must not pass for none. */
static double must_catch(const struct gate_result *result)
{
	double old = result->values[OLD], allowed = fabs(result->limit - old);

	if (result->gate->kind == GATE_VALUE)
		return LEAST_TO_CATCH * fabs(result->limit);
	return fmax(goes_by_limit(result) ? allowed : 2 * allowed, LEAST_TO_CATCH * fabs(old));
}

/* Any one gate fails the job, so they share its risk of a false alarm (Bonferroni). */
static double tail_of_gate(const struct comparison *comparison)
{
	return comparison->tail / comparison->nr_results;
}

struct bounds gate_excess(const struct comparison *comparison, const struct gate_result *result, double part)
{
	return excess(comparison, result, true, part * tail_of_gate(comparison));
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
	       !(gate->kind == GATE_DELTA && (item_is_usage(pair_item(pair)) || pair_item(pair)->function));
}

static bool can_judge(const struct gate *gate, const struct dataset *sets, const struct pair *pair,
		      struct reason *why)
{
	if (!dataset_is_sound(&sets[OLD], why) || !dataset_is_sound(&sets[NEW], why) ||
	    !item_is_sound(&sets[NEW], pair->items[NEW], why))
		return false;
	/* It may only have been renamed. */
	if (pair_item(pair)->function && pair->values[NEW] == 0)
		return refuse(why, false, "it has no samples in %s", sets[NEW].replay->in->name);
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

/* A measure of the same work that shows the change which a gate on time is after, or NULL. */
static const struct pair *find_steadier(const struct comparison *comparison, const struct gate_result *result)
{
	static const char * const names[] = { "instructions", "cycles", "task-clock", "user" };
	enum item_kind kind = pair_item(result->pair)->kind;

	for (size_t i = 0; kind <= ITEM_CPU_TIME && !comparison->of_levels && i < ARRAY_SIZE(names); i++) {
		const struct pair *pair = pair_find(comparison, names[i]);

		if (pair && pair != result->pair && pair_is_significant(pair) && !pair_is_doubtful(pair) &&
		    (result->gate->above ? 1 : -1) * change_size(pair) >= LEAST_CHANGE)
			return pair;
	}
	return NULL;
}

/* An interval narrows with the root of the runs. This is rounded up to two digits. */
static void write_runs_needed(struct buf *out, const struct comparison *comparison, const struct gate_result *result,
			      struct bounds bounds)
{
	double runs = result->pair->items[NEW]->mean.runs, unit;

	runs *= SPARE_RUNS * pow(fmax(2 * bounds_margin(bounds) / must_catch(result), 1), 2);
	unit = pow(10, fmax(floor(log10(runs)) - 1, 0));
	if (comparison->of_levels)
		buf_text(out, "; that noise is between the files, and diff --run has none of it");
	else if (runs <= MAX_RUNS)
		buf_printf(out, "; about %.0f runs of each would do", ceil(runs / unit) * unit);
	else
		buf_printf(out, "; even %d runs would not do", MAX_RUNS);
}

static enum gate_status explain_undecided(const struct comparison *comparison, struct gate_result *result,
					  struct bounds bounds)
{
	const struct pair *steadier = find_steadier(comparison, result), *pair = result->pair;
	struct buf text = {};

	if (goes_by_limit(result)) {
		buf_text(&text, "the runs cannot tell the limit from ");
		change_write_amount(&text, pair_item(pair),
				    result->limit + (result->gate->above ? 1 : -1) * must_catch(result), USUAL_DIGITS);
	} else {
		buf_text(&text, "the runs cannot tell no change from ");
		change_write(&text, pair, (result->gate->above ? 1 : -1) * must_catch(result), false);
	}
	write_runs_needed(&text, comparison, result, bounds);
	if (steadier) {
		buf_text(&text, "; ");
		pair_label(steadier, &text);
		buf_text(&text, " is steadier, and shows ");
		change_write(&text, steadier, steadier->delta, false);
	}
	reason_set(&result->why, "%s", buf_string(&text));
	buf_free(&text);
	return GATE_UNDECIDED;
}

static bool noise_of_both_is_known(const struct comparison *comparison, const struct gate_result *result,
				   struct reason *why)
{
	const struct dataset *sets = comparison->sets;

	return (result->gate->kind == GATE_VALUE || noise_is_known(&sets[OLD], result->pair->items[OLD], why)) &&
	       noise_is_known(&sets[NEW], result->pair->items[NEW], why);
}

static enum gate_status weigh_noise(const struct comparison *comparison, struct gate_result *result)
{
	bool above = result->gate->above, trips = gate_trips(result->gate, result->values[OLD], result->values[NEW]);
	double tail = tail_of_gate(comparison);
	struct bounds bounds = excess(comparison, result, goes_by_limit(result), tail);
	struct reason *why = &result->why;

	if (trips && (above ? bounds.low > 0 : bounds.high < 0))
		return refuse(why, GATE_TRIPPED, "beyond the noise");
	if ((above ? bounds.high : -bounds.low) > must_catch(result))
		return explain_undecided(comparison, result, bounds);
	return !trips ? GATE_PASSED :
	       refuse(why, GATE_PASSED, "past the limit, but within the noise at %.4g%% confidence", 100 * (1 - 2 * tail));
}

static enum gate_status judge_pair(const struct comparison *comparison, struct gate_result *result)
{
	const struct dataset *new = &comparison->sets[NEW];
	struct reason why;

	if (!can_judge(result->gate, comparison->sets, result->pair, &result->why))
		return GATE_ERROR;
	if (!comparison->significant && gate_trips(result->gate, result->values[OLD], result->values[NEW])) {
		if (result->pair->within_noise)
			reason_set(&result->why, "the change is within the noise");
		return GATE_TRIPPED;
	}
	if (!comparison->significant && !comparison->alternated)
		return GATE_PASSED;
	if (noise_of_both_is_known(comparison, result, &why))
		return weigh_noise(comparison, result);
	if (comparison->alternated && new->runs < MIN(new->replay->plan.nr_runs, LEAST_RUNS))
		return refuse(&result->why, GATE_UNDECIDED, "--max-time left room for %d run%s of each; about %d runs would do",
			      new->runs, new->runs > 1 ? "s" : "", new->replay->plan.nr_runs);
	return comparison->significant ? refuse(&result->why, GATE_ERROR, "%s", why.text) : GATE_PASSED;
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
	else if (strstr(name, "()") && !comparison->functions)
		reason_set(why, "a gate on a function needs the samples of two recordings; %s --by function",
			   comparison->options->run ? "add" : "record them with");
	else if (*hint.best)
		reason_set(why, "it is missing from both files; did you mean %s?", hint.best);
	else if (strstr(name, "()"))
		reason_set(why, "it has no samples in either build");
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
		choose_values(&result, comparison->significant);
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

static void add_rows(struct comparison *comparison, const struct gate *gate, const char *name, bool elsewhere)
{
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (ran_elsewhere(gate, pair) == elsewhere &&
		    (item_is(pair->items[OLD], name) || item_is(pair->items[NEW], name)))
			add_case(comparison, gate, pair);
	}
}

static void add_cases(struct comparison *comparison, const struct gate *gate)
{
	char *function = xasprintf("%s()", gate->name);
	int first = comparison->nr_results;

	add_rows(comparison, gate, gate->name, false);
	if (comparison->nr_results == first)
		add_rows(comparison, gate, gate->name, true);
	/* A function needs its brackets only if something else has its name. */
	if (comparison->nr_results == first)
		add_rows(comparison, gate, function, false);
	free(function);
	if (comparison->nr_results == first)
		add_case(comparison, gate, NULL);
}

enum gate_status gates_judge(struct comparison *comparison, const struct gate *gates, int nr)
{
	enum gate_status worst = GATE_PASSED;

	for (int i = 0; i < nr; i++)
		add_cases(comparison, &gates[i]);
	for (int i = 0; i < comparison->nr_results; i++) {
		struct gate_result *result = &comparison->results[i];

		result->status = result->pair ? judge_pair(comparison, result) : judge_missing(comparison, result);
		worst = MAX(worst, result->status);
	}
	return worst;
}
