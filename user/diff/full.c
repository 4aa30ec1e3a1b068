// SPDX-License-Identifier: GPL-2.0
/* The two tables. Their columns and keys are promises, so new ones go last. */
#include <stdlib.h>

#include "diff/full.h"
#include "diff/sentence.h"

static void add_value(struct diff_table *table, const struct pair *pair, int side)
{
	const struct item *item = pair->items[side];

	if (item && item->whole && !pair->trimmed)
		diff_table_count(table, item->count, false, false);
	else
		diff_table_figure(table, pair->values[side],
				  (struct figure_style){ .decimals = item ? item->decimals : 0 });
}

static void add_delta(struct diff_table *table, const struct pair *pair)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];

	if (old && new && old->whole && new->whole && !pair->trimmed)
		diff_table_count(table, old->count > new->count ? old->count - new->count :
				 new->count - old->count, old->count > new->count, true);
	else
		diff_table_figure(table, pair->delta,
				  (struct figure_style){ pair_item(pair)->decimals, true, NULL });
}

/* The cells that say how sure the change is. Text has them before its note, and data at its end. */
static void add_noise(struct diff_table *table, const struct pair *pair)
{
	struct figure_style style = { .decimals = pair_item(pair)->decimals };

	for (int side = OLD; side < NR_SIDES; side++) {
		const struct item *item = pair->items[side];

		diff_table_figure(table, item ? item->mean.deviation : NAN, style);
	}
	for (int side = OLD; side < NR_SIDES; side++) {
		if (pair->items[side] && pair->items[side]->mean.runs && !isnan(pair->values[side]))
			diff_table_count(table, pair->items[side]->mean.runs, false, false);
		else
			diff_table_figure(table, NAN, style);
	}
	style.sign = true;
	diff_table_figure(table, pair->bounds.low, style);
	diff_table_figure(table, pair->bounds.high, style);
	if (pair_has_bounds(pair))
		diff_table_flag(table, pair_is_significant(pair));
	else
		diff_table_figure(table, NAN, style);
}

static void add_note(struct diff_table *table, const struct pair *pair)
{
	struct buf text = {};

	pair_remarks(pair, &text);
	if (pair->within_noise)
		buf_text(&text, ", within noise");
	diff_table_text(table, text.len ? buf_string(&text) + 2 : "");
	buf_free(&text);
}

static void add_row(struct diff_table *table, const struct pair *pair, const struct diff_options *options)
{
	const struct item *item = pair_item(pair);
	char *label = pair_label(pair);

	diff_table_text(table, label);
	diff_table_text(table, item->name);
	diff_table_text(table, item->unit);
	add_value(table, pair, OLD);
	add_value(table, pair, NEW);
	if (options->ratio)
		diff_table_figure(table, pair->ratio, (struct figure_style){ .decimals = 3 });
	else
		add_delta(table, pair);
	/* A share has no change in percent: its delta already gives the change in points. */
	diff_table_figure(table, item->share ? NAN : 100 * (pair->ratio - 1),
			  (struct figure_style){ 2, true, "%" });
	diff_table_flag(table, pair->within_noise);
	diff_table_flag(table, pair_is_doubtful(pair));
	diff_table_text(table, item->kind == ITEM_EVENT ? "event" : "metric");
	diff_table_text(table, item->pmu);
	diff_table_text(table, item->cgroup);
	diff_table_flag(table, pair_is_printed(pair));
	add_noise(table, pair);
	add_note(table, pair);
	free(label);
}

static bool is_detail(const struct pair *pair)
{
	for (int side = OLD; side < NR_SIDES; side++)
		if (pair->items[side] && !pair->items[side]->is_sum &&
		    pair->items[side]->kind != ITEM_CPU_TIME)
			return false;
	return true;
}

static int print_pairs(const struct comparison *comparison)
{
	const struct diff_options *options = comparison->options;
	const struct side *sides = comparison->sides;
	bool ratio = options->ratio, details = wants_details(options);
	bool keys = details || (side_is_repeated(&sides[OLD]) && side_is_repeated(&sides[NEW]));
	const struct table_column columns[] = {
		{ "Name", NULL, false },
		{ NULL, "name", false },
		{ "Unit", "unit", false },
		{ "Baseline", "old", true },
		{ "New", "new", true },
		{ ratio ? "Ratio" : "Delta", ratio ? "ratio" : "delta", true },
		{ ratio ? NULL : "Change", "percent", true },
		{ NULL, "within_noise", false },
		{ NULL, "doubtful", false },
		{ NULL, "kind", false },
		{ NULL, "pmu", false },
		{ NULL, cgroup_key(sides), false },
		{ NULL, sides[OLD].has_printed || sides[NEW].has_printed ? "printed" : NULL, false },
		{ details ? "OldSpread" : NULL, keys ? "old_spread" : NULL, true },
		{ details ? "NewSpread" : NULL, keys ? "new_spread" : NULL, true },
		{ details ? "OldRuns" : NULL, keys ? "old_runs" : NULL, true },
		{ details ? "NewRuns" : NULL, keys ? "new_runs" : NULL, true },
		{ details ? "DeltaLow" : NULL, keys ? "delta_low" : NULL, true },
		{ details ? "DeltaHigh" : NULL, keys ? "delta_high" : NULL, true },
		{ NULL, keys ? "significant" : NULL, false },
		{ "", NULL, false },
	};
	struct diff_table table;

	diff_table_init(&table, &options->style, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (pair_is_wanted(pair, options) && (details || !is_detail(pair)))
			add_row(&table, pair, options);
	}
	return diff_table_finish(&table);
}

static void add_ruling(struct diff_table *table, const struct ruling *ruling)
{
	static const char *const findings[] = { "passed", "tripped", "error" };
	const struct item *item = ruling->pair ? pair_item(ruling->pair) : NULL;
	struct figure_style style = { .decimals = item ? item->decimals : 2 };
	double old = ruling->values[OLD], new = ruling->values[NEW];
	const struct gate *gate = ruling->gate;
	char *label = item ? pair_label(ruling->pair) : xstrdup(gate->name);

	/* Show as many digits as it takes to see on which side of the limit the value is. */
	while (style.decimals < 9 && gate_trips(gate, old, new) &&
	       fabs(new - ruling->limit) * pow(10, style.decimals) < 1)
		style.decimals++;
	diff_table_text(table, gate->text);
	diff_table_text(table, label);
	diff_table_text(table, item ? item->name : gate->name);
	diff_table_figure(table, old, style);
	diff_table_figure(table, new, style);
	diff_table_figure(table, ruling->limit, style);
	diff_table_text(table, findings[ruling->finding]);
	diff_table_text(table, ruling->why.text);
	diff_table_text(table, "gate");
	diff_table_text(table, item ? item->pmu : "");
	diff_table_text(table, item ? item->cgroup : "");
	free(label);
}

static int print_rulings(const struct comparison *comparison, const struct rulings *rulings)
{
	const struct diff_options *options = comparison->options;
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
		{ NULL, cgroup_key(comparison->sides), false },
	};
	/* A CSV file has one header, so its gates go to standard error as text. */
	struct table_style style = {
		.json = options->style.json,
		.aside = options->style.separator,
	};
	struct diff_table table;

	if (table_is_text(&options->style))
		putchar('\n');
	diff_table_init(&table, &style, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < rulings->nr; i++)
		add_ruling(&table, &rulings->list[i]);
	return diff_table_finish(&table);
}

int full_print(const struct comparison *comparison, const struct rulings *rulings)
{
	const struct diff_options *options = comparison->options;
	struct buf sentence = {};

	if (print_pairs(comparison) || (rulings->nr && print_rulings(comparison, rulings)))
		return -1;
	if (wants_details(options) && table_is_text(&options->style)) {
		sentence_write(&sentence, comparison);
		printf("\n%s\n", buf_string(&sentence));
		buf_free(&sentence);
	}
	return 0;
}
