// SPDX-License-Identifier: GPL-2.0
/* Gates against rows. A gate passes only on figures that are known to be sound. */
#include "diff/change.h"
#include "diff/judge.h"

static bool item_is_sound(const struct side *side, const struct item *item, struct reason *why)
{
	const char *name = side->replay->in->name;

	if (!item)
		return refuse(why, false, "it is missing from %s", name);
	if (isnan(item->value))
		return refuse(why, false, "it is %s in %s", item->unknown, name);
	if (item->doubtful)
		return refuse(why, false, "it is doubtful in %s", name);
	return true;
}

/* A count of zero may come from a counter that does not work, but a short run has no system time. */
static bool lacks_baseline(const struct gate *gate, const struct pair *pair)
{
	return pair->values[OLD] == 0 &&
	       !(gate->kind == GATE_DELTA && pair_item(pair)->kind == ITEM_CPU_TIME);
}

static bool can_judge(const struct gate *gate, const struct side *sides, const struct pair *pair,
		      struct reason *why)
{
	if (!side_is_sound(&sides[OLD], why) || !side_is_sound(&sides[NEW], why) ||
	    !item_is_sound(&sides[NEW], pair->items[NEW], why))
		return false;
	if (gate->kind == GATE_VALUE)
		return true;
	if (!item_is_sound(&sides[OLD], pair->items[OLD], why))
		return false;
	if (pair_formulas_differ(pair))
		return refuse(why, false, "the two files define it differently; give one formula with --metric");
	if (lacks_baseline(gate, pair))
		return refuse(why, false, "the baseline is zero; use a limit without a sign");
	return true;
}

static bool noise_is_known(const struct side *side, const struct item *item, struct reason *why)
{
	const char *name = side->replay->in->name;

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

static enum finding weigh_noise(const struct comparison *comparison, struct ruling *ruling,
				double tail)
{
	const struct side *sides = comparison->sides;
	const struct item *old = ruling->pair->items[OLD], *new = ruling->pair->items[NEW];
	const struct gate *gate = ruling->gate;
	struct reason *why = &ruling->why;

	if ((gate->kind != GATE_VALUE && !noise_is_known(&sides[OLD], old, why)) ||
	    !noise_is_known(&sides[NEW], new, why))
		return FINDING_ERROR;
	if (!gate_trips(gate, ruling->values[OLD], ruling->values[NEW]))
		return FINDING_PASSED;
	if (gate_beyond_noise(gate, old ? &old->mean : NULL, &new->mean, comparison->alternated, tail))
		return refuse(why, FINDING_TRIPPED, "beyond the noise");
	return refuse(why, FINDING_PASSED, "past the limit, but within the noise at %.4g%% confidence",
		      100 * (1 - 2 * tail));
}

static enum finding judge_pair(const struct comparison *comparison, struct ruling *ruling,
			       double tail)
{
	if (!can_judge(ruling->gate, comparison->sides, ruling->pair, &ruling->why))
		return FINDING_ERROR;
	if (comparison->options->significant)
		return weigh_noise(comparison, ruling, tail);
	if (!gate_trips(ruling->gate, ruling->values[OLD], ruling->values[NEW]))
		return FINDING_PASSED;
	if (ruling->pair->within_noise)
		reason_set(&ruling->why, "the change is within the noise");
	return FINDING_TRIPPED;
}

static enum finding judge_missing(const struct comparison *comparison, struct ruling *ruling)
{
	const char *name = ruling->gate->name;
	struct suggestion hint = { .typed = name };
	struct reason *why = &ruling->why;

	for (int i = 0; i < comparison->nr_pairs; i++)
		suggestion_offer(&hint, pair_item(&comparison->pairs[i])->name);
	if (!strcmp(name, "user_time") || !strcmp(name, "system_time"))
		reason_set(why, "it is missing from both files; %.*s has that time in seconds",
			   (int)strcspn(name, "_"), name);
	else if (*hint.best)
		reason_set(why, "it is missing from both files; did you mean %s?", hint.best);
	else if (comparison->options->experiment)
		reason_set(why, "it was not counted; add it with -e or -M, and -a for memory's traffic");
	else
		reason_set(why, "it is missing from both files");
	return FINDING_ERROR;
}

/* A plain gate also trips on the plain means, so that it still catches runs that are rarely slow. */
static void choose_values(struct ruling *ruling, bool significant)
{
	const struct pair *pair = ruling->pair;
	double plain[NR_SIDES];

	for (int side = OLD; side < NR_SIDES; side++) {
		const struct item *item = pair->items[side];

		ruling->values[side] = significant && item ? item->mean.value : pair->values[side];
		plain[side] = item ? item->value : NAN;
	}
	if (!significant && gate_trips(ruling->gate, plain[OLD], plain[NEW]))
		memcpy(ruling->values, plain, sizeof(plain));
}

static void add_case(struct rulings *rulings, const struct comparison *comparison,
		     const struct gate *gate, const struct pair *pair)
{
	struct ruling ruling = { .gate = gate, .pair = pair, .values = { NAN, NAN } };

	if (pair)
		choose_values(&ruling, comparison->options->significant);
	ruling.limit = gate_limit(gate, pair && lacks_baseline(gate, pair) ? NAN : ruling.values[OLD]);
	rulings->list = xreallocarray(rulings->list, rulings->nr + 1, sizeof(*rulings->list));
	rulings->list[rulings->nr++] = ruling;
}

/* Whether the row is of a kind of core on which a run that the gate looks at did not run. */
static bool ran_elsewhere(const struct gate *gate, const struct pair *pair)
{
	return (pair->items[NEW] && pair->items[NEW]->elsewhere) ||
	       (gate->kind != GATE_VALUE && pair->items[OLD] && pair->items[OLD]->elsewhere);
}

static void add_rows(struct rulings *rulings, const struct comparison *comparison,
		     const struct gate *gate, bool elsewhere)
{
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (ran_elsewhere(gate, pair) == elsewhere &&
		    (item_is(pair->items[OLD], gate->name) || item_is(pair->items[NEW], gate->name)))
			add_case(rulings, comparison, gate, pair);
	}
}

static void add_cases(struct rulings *rulings, const struct comparison *comparison,
		      const struct gate *gate)
{
	int first = rulings->nr;

	add_rows(rulings, comparison, gate, false);
	if (rulings->nr == first)
		add_rows(rulings, comparison, gate, true);
	if (rulings->nr == first)
		add_case(rulings, comparison, gate, NULL);
}

struct rulings gates_judge(const struct comparison *comparison)
{
	const struct diff_options *options = comparison->options;
	struct rulings rulings = {};

	for (int i = 0; i < options->nr_gates; i++)
		add_cases(&rulings, comparison, &options->gates[i]);
	for (int i = 0; i < rulings.nr; i++) {
		struct ruling *ruling = &rulings.list[i];
		/* Any one gate fails the job, so they share its risk of a false alarm (Bonferroni). */
		double tail = USUAL_TAIL / rulings.nr;

		ruling->finding = ruling->pair ? judge_pair(comparison, ruling, tail) :
						 judge_missing(comparison, ruling);
		if (ruling->finding > rulings.worst)
			rulings.worst = ruling->finding;
	}
	return rulings;
}
