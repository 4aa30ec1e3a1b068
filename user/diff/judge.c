// SPDX-License-Identifier: GPL-2.0
/* Gates against rows. A gate passes only on figures that are known to be sound. */
#include <stdlib.h>

#include "diff/pair.h"

enum ruling {
	RULING_PASSED,
	RULING_TRIPPED,
	RULING_ERROR,
};

static const char *const ruling_names[] = { "passed", "tripped", "error" };

struct court {
	const struct side *sides;
	const struct pair *pairs;
	int nr_pairs;
	struct table table;
	enum ruling worst;
};

static bool file_is_sound(const struct side *side, struct reason *why)
{
	const char *name = side->replay->in->name;

	if (side->replay->damaged)
		return refuse(why, false, "%s is damaged", name);
	if (side->replay->cut)
		return refuse(why, false, "%s is cut short", name);
	if (side->status)
		return refuse(why, false, "the workload in %s failed, with status %d", name,
			      side->status);
	return true;
}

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

static bool can_judge(const struct gate *gate, const struct side *sides, const struct pair *pair,
		      struct reason *why)
{
	if (!file_is_sound(&sides[OLD], why) || !file_is_sound(&sides[NEW], why) ||
	    !item_is_sound(&sides[NEW], pair->items[NEW], why))
		return false;
	if (gate->kind == GATE_VALUE)
		return true;
	if (!item_is_sound(&sides[OLD], pair->items[OLD], why))
		return false;
	if (pair_formulas_differ(pair))
		return refuse(why, false, "the two files define it differently; give one formula with --metric");
	if (pair->values[OLD] == 0)
		return refuse(why, false, "the baseline is zero; use a limit without a sign");
	return true;
}

static void print_ruling(struct court *court, const struct gate *gate, const struct pair *pair,
			  enum ruling ruling, const char *reason)
{
	struct figure_style style = { .decimals = pair ? pair_item(pair)->decimals : 2 };
	double old = pair ? pair->values[OLD] : NAN, new = pair ? pair->values[NEW] : NAN;
	double limit = gate_limit(gate, old == 0 ? NAN : old);
	char *label = pair ? pair_label(pair) : xstrdup(gate->name);
	struct table *table = &court->table;

	/* Show as many digits as it takes to see on which side of the limit the value is. */
	while (style.decimals < 9 && gate_trips(gate, old, new) &&
	       fabs(new - limit) * pow(10, style.decimals) < 1)
		style.decimals++;
	table_text(table, gate->text);
	table_text(table, label);
	table_text(table, pair ? pair_item(pair)->name : gate->name);
	table_figure(table, old, style);
	table_figure(table, new, style);
	table_figure(table, limit, style);
	table_text(table, ruling_names[ruling]);
	table_text(table, reason);
	table_text(table, "gate");
	table_text(table, pair ? pair_item(pair)->pmu : "");
	table_text(table, pair ? pair_item(pair)->cgroup : "");
	free(label);

	if (ruling > court->worst)
		court->worst = ruling;
}

static void judge_pair(struct court *court, const struct gate *gate, const struct pair *pair)
{
	struct reason why;

	if (!can_judge(gate, court->sides, pair, &why))
		print_ruling(court, gate, pair, RULING_ERROR, why.text);
	else if (gate_trips(gate, pair->values[OLD], pair->values[NEW]))
		print_ruling(court, gate, pair, RULING_TRIPPED,
			      pair->within_noise ? "the change is within the noise" : "");
	else
		print_ruling(court, gate, pair, RULING_PASSED, "");
}

static void judge_missing(struct court *court, const struct gate *gate)
{
	struct suggestion hint = { .typed = gate->name };
	struct reason why;

	for (int i = 0; i < court->nr_pairs; i++)
		suggestion_offer(&hint, pair_item(&court->pairs[i])->name);
	if (*hint.best)
		reason_set(&why, "it is missing from both files; did you mean %s?", hint.best);
	else
		reason_set(&why, "it is missing from both files");
	print_ruling(court, gate, NULL, RULING_ERROR, why.text);
}

static void judge_gate(struct court *court, const struct gate *gate)
{
	bool found = false;

	for (int i = 0; i < court->nr_pairs; i++) {
		const struct pair *pair = &court->pairs[i];

		if (item_is(pair->items[OLD], gate->name) || item_is(pair->items[NEW], gate->name)) {
			judge_pair(court, gate, pair);
			found = true;
		}
	}
	if (!found)
		judge_missing(court, gate);
}

int gates_judge(const struct diff_options *options, const struct side sides[NR_SIDES],
		const struct pair *pairs, int nr_pairs)
{
	const struct table_column columns[] = {
		{ "Gate", "gate", false },
		{ "Name", NULL, false },
		{ NULL, "name", false },
		{ "Baseline", "old", true },
		{ "New", "new", true },
		{ "Limit", "limit", true },
		{ "Result", "result", false },
		{ "", "reason", false },
		{ NULL, "kind", false },
		{ NULL, "pmu", false },
		{ NULL, cgroup_key(sides), false },
	};
	/* A CSV file has one header, so its gates go to standard error as text. */
	struct table_style style = {
		.json = options->style.json,
		.aside = options->style.separator,
	};
	struct court court = { .sides = sides, .pairs = pairs, .nr_pairs = nr_pairs };

	if (!options->nr_gates)
		return EXIT_SUCCESS;
	if (table_is_text(&options->style))
		putchar('\n');
	table_init(&court.table, &style, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < options->nr_gates; i++)
		judge_gate(&court, &options->gates[i]);
	if (table_finish(&court.table))
		return EXIT_FAILURE;
	if (court.worst == RULING_ERROR) {
		note("a gate cannot be judged on these files");
		return EXIT_FAILURE;
	}
	return court.worst == RULING_TRIPPED ? EXIT_GATE : EXIT_SUCCESS;
}
