// SPDX-License-Identifier: GPL-2.0
/* Comparing the totals and metrics of two runs. */
#include <stdlib.h>

#include "diff/pair.h"

static int by_result(const void *a, const void *b, void *ratio)
{
	const struct pair *x = a, *y = b;
	int order = *(bool *)ratio ? compare_results(x->ratio, y->ratio) :
				     compare_results(x->delta, y->delta);

	return order ?: x->rank - y->rank;
}

static void add_value(struct table *table, const struct item *item)
{
	if (item && item->whole)
		table_count(table, item->count, false, false);
	else
		table_figure(table, item ? item->value : NAN,
			     (struct figure_style){ .decimals = item ? item->decimals : 0 });
}

static void add_delta(struct table *table, const struct pair *pair)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];

	if (old && new && old->whole && new->whole)
		table_count(table, old->count > new->count ? old->count - new->count :
			    new->count - old->count, old->count > new->count, true);
	else
		table_figure(table, pair->delta,
			     (struct figure_style){ pair_item(pair)->decimals, true, NULL });
}

static bool is_doubtful(const struct pair *pair)
{
	return (pair->items[OLD] && pair->items[OLD]->doubtful) ||
	       (pair->items[NEW] && pair->items[NEW]->doubtful);
}

static bool is_printed(const struct pair *pair, int side)
{
	return pair->items[side] && pair->items[side]->printed;
}

static void add_note(struct table *table, const struct pair *pair)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];
	struct buf text = {};

	if (!old || !new)
		buf_printf(&text, ", only in %s", old ? "baseline" : "new");
	if (old && isnan(old->value))
		buf_printf(&text, ", %s%s", old->unknown,
			   isnan(pair->values[NEW]) ? "" : " in baseline");
	else if (new && isnan(new->value))
		buf_printf(&text, ", %s%s", new->unknown, old ? " in new" : "");
	if (is_doubtful(pair))
		buf_text(&text, ", doubtful");
	if (is_printed(pair, OLD) || is_printed(pair, NEW))
		buf_printf(&text, ", " PRINTED_LABEL "%s", !old || !new || old->printed == new->printed ?
			   "" : old->printed ? " in baseline" : " in new");
	if (pair_formulas_differ(pair))
		buf_text(&text, ", the formulas differ");
	if (pair->within_noise)
		buf_text(&text, ", within noise");
	table_text(table, text.len ? buf_string(&text) + 2 : "");
	buf_free(&text);
}

static void add_row(struct table *table, const struct pair *pair, bool ratio)
{
	static const char *const kinds[] = {
		[ITEM_TIME] = "metric", [ITEM_EVENT] = "event", [ITEM_METRIC] = "metric",
	};
	const struct item *item = pair_item(pair);
	char *label = pair_label(pair);

	table_text(table, label);
	table_text(table, item->name);
	table_text(table, item->unit);
	add_value(table, pair->items[OLD]);
	add_value(table, pair->items[NEW]);
	if (ratio)
		table_figure(table, pair->ratio, (struct figure_style){ .decimals = 3 });
	else
		add_delta(table, pair);
	/* A share has no change in percent: its delta already gives the change in points. */
	table_figure(table, item->share ? NAN : 100 * (pair->ratio - 1),
		     (struct figure_style){ 2, true, "%" });
	add_note(table, pair);
	table_flag(table, pair->within_noise);
	table_flag(table, is_doubtful(pair));
	table_text(table, kinds[item->kind]);
	table_text(table, item->pmu);
	table_text(table, item->cgroup);
	table_flag(table, is_printed(pair, OLD) || is_printed(pair, NEW));
	free(label);
}

static int print_pairs(const struct diff_options *options, const struct side sides[NR_SIDES],
		       struct pair *pairs, int nr)
{
	bool ratio = options->ratio;
	const struct table_column columns[] = {
		{ "Name", NULL, false },
		{ NULL, "name", false },
		{ "Unit", "unit", false },
		{ "Baseline", "old", true },
		{ "New", "new", true },
		{ ratio ? "Ratio" : "Delta", ratio ? "ratio" : "delta", true },
		{ ratio ? NULL : "Change", "percent", true },
		{ "", NULL, false },
		{ NULL, "within_noise", false },
		{ NULL, "doubtful", false },
		{ NULL, "kind", false },
		{ NULL, "pmu", false },
		{ NULL, cgroup_key(sides), false },
		{ NULL, sides[OLD].has_printed || sides[NEW].has_printed ? "printed" : NULL, false },
	};
	struct table table;

	if (options->sorted)
		qsort_r(pairs, nr, sizeof(*pairs), by_result, &ratio);
	table_init(&table, &options->style, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < nr; i++)
		if ((pairs[i].items[OLD] || !options->baseline_only) &&
		    (pair_item(&pairs[i])->asked || !options->selection.metrics.selected.nr))
			add_row(&table, &pairs[i], ratio);
	return table_finish(&table);
}

static bool has_row(const char *id, const struct pair *pairs, int nr)
{
	for (int i = 0; i < nr; i++)
		if (pair_item(&pairs[i])->asked && item_is(pair_item(&pairs[i]), id))
			return true;
	note("neither file gives the metric %s", id);
	return false;
}

static bool has_all_asked(const struct metric_choice *choice, const struct pair *pairs, int nr)
{
	bool all = true;

	for (int i = 0; all && i < choice->selected.nr; i++)
		all = has_row(choice->selected.list[i], pairs, nr);
	for (int i = 0; all && i < choice->defined.nr; i++)
		all = has_row(choice->defined.list[i].id, pairs, nr);
	return all;
}

int diff_counts(const struct diff_options *options, struct input inputs[NR_SIDES])
{
	struct side sides[NR_SIDES] = {};
	int status, nr;
	struct pair *pairs;

	status = -(side_load(&sides[OLD], &inputs[OLD], &options->selection) ?:
		   side_load(&sides[NEW], &inputs[NEW], &options->selection));
	if (status)
		goto free_sides;
	side_warn_unlike(&sides[OLD], &sides[NEW]);
	pairs = pair_up(sides, &nr);
	if (!has_all_asked(&options->selection.metrics, pairs, nr) ||
	    print_pairs(options, sides, pairs, nr))
		status = EXIT_FAILURE;
	else
		status = gates_judge(options, sides, pairs, nr);
	free(pairs);
free_sides:
	side_free(&sides[NEW]);
	side_free(&sides[OLD]);
	return status;
}
