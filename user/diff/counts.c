// SPDX-License-Identifier: GPL-2.0
/* Comparing the totals and metrics of two files. Programs rely on the columns, so new ones go last. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/functions.h"

static struct cell delta_cell(struct table *table, const struct style *style, const struct pair *pair)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];
	struct cell cell;

	if (!old || !new || !old->whole || !new->whole || pair->trimmed)
		return value_cell(style, pair->delta, pair_item(pair)->decimals, CELL_SIGNED);
	cell = table_integer(table, MAX(old->count, new->count) - MIN(old->count, new->count));
	if (new->count != old->count)
		cell.flags = new->count < old->count ? CELL_NEGATIVE : CELL_SIGNED;
	return cell;
}

/* The cells that say how sure the change is. */
static void put_noise(struct table *table, const struct style *style, const struct pair *pair)
{
	const struct item *const *items = pair->items;
	struct cell unknown = value_cell(style, NAN, 0, 0);
	int decimals = pair_item(pair)->decimals;

	for (int i = OLD; i < NR_SETS; i++)
		table_put(table, items[i] ? value_cell(style, items[i]->mean.deviation, decimals, 0) :
					    unknown);
	for (int i = OLD; i < NR_SETS; i++)
		table_put(table, items[i] && items[i]->mean.runs && !isnan(pair->values[i]) ?
				 cell_integer(items[i]->mean.runs) : unknown);
	table_put(table, value_cell(style, pair->bounds.low, decimals, CELL_SIGNED));
	table_put(table, value_cell(style, pair->bounds.high, decimals, CELL_SIGNED));
	table_put(table, pair_has_bounds(pair) ? flag_cell(style, pair_is_significant(pair)) : unknown);
}

static void add_pair(struct table *table, const struct options *options, const struct pair *pair)
{
	const struct style *style = &options->style;
	const struct item *item = pair_item(pair);
	struct buf text = {};

	pair_label(pair, &text);
	table_put(table, take_cell(table, &text));
	table_put(table, cell_text(item->name));
	table_put(table, cell_text(item->unit));
	for (int i = OLD; i < NR_SETS; i++) {
		const struct item *own = pair->items[i];

		table_put(table, own && own->whole && !pair->trimmed ?
				 table_integer(table, own->count) :
				 value_cell(style, pair->values[i], own ? own->decimals : 0, 0));
	}
	table_put(table, wants_ratio(options) ? value_cell(style, pair->ratio, 3, 0) :
						delta_cell(table, style, pair));
	/* The delta of a percentage already gives its change, in points. */
	table_put(table, value_cell(style, item->is_percent ? NAN : 100 * (pair->ratio - 1), 2,
				    CELL_SIGNED | CELL_PERCENT));
	table_put(table, flag_cell(style, pair->within_noise));
	table_put(table, flag_cell(style, pair_is_doubtful(pair)));
	table_put(table, cell_text(item->kind == ITEM_EVENT ? "event" : "metric"));
	table_put(table, cell_text(item->pmu));
	table_put(table, cell_text(item->cgroup));
	table_put(table, flag_cell(style, pair_is_printed(pair)));
	put_noise(table, style, pair);
	pair_remarks(pair, &text);
	buf_text(&text, pair->within_noise ? ", within noise" : "");
	table_put(table, text.len ? table_printf(table, "%s", buf_string(&text) + strlen(", ")) :
				    ABSENT_CELL);
	buf_free(&text);
}

static bool is_usage_or_sum(const struct item *item)
{
	return !item || item->is_sum || item_is_usage(item);
}

/* CSV and JSON have the usage and the sums over PMUs only with --significant or --run. */
static void fill_pairs(struct table *table, const struct comparison *comparison)
{
	const struct options *options = comparison->options;
	const struct dataset *sets = comparison->sets, *old = &sets[OLD], *new = &sets[NEW];
	bool ratio = wants_ratio(options), extended = comparison->significant || options->run;
	bool keys = extended || (dataset_is_repeated(old) && dataset_is_repeated(new));
	bool runs = dataset_is_repeated(old) || dataset_is_repeated(new);
	const struct column columns[] = {
		TEXT_COLUMN("Name", NULL),
		TEXT_COLUMN(NULL, "name"),
		TEXT_COLUMN("Unit", "unit"),
		NUMBER_COLUMN("Baseline", "old"),
		NUMBER_COLUMN("New", "new"),
		NUMBER_COLUMN(ratio ? "Ratio" : "Delta", ratio ? "ratio" : "delta"),
		NUMBER_COLUMN(ratio ? NULL : "Change", "percent"),
		TEXT_COLUMN(NULL, "within_noise"),
		TEXT_COLUMN(NULL, "doubtful"),
		TEXT_COLUMN(NULL, "kind"),
		TEXT_COLUMN(NULL, "pmu"),
		TEXT_COLUMN(NULL, cgroup_key(sets, NR_SETS)),
		TEXT_COLUMN(NULL, old->has_printed || new->has_printed ? "printed" : NULL),
		NUMBER_COLUMN(runs ? "OldSpread" : NULL, keys ? "old_spread" : NULL),
		NUMBER_COLUMN(runs ? "NewSpread" : NULL, keys ? "new_spread" : NULL),
		NUMBER_COLUMN(runs ? "OldRuns" : NULL, keys ? "old_runs" : NULL),
		NUMBER_COLUMN(runs ? "NewRuns" : NULL, keys ? "new_runs" : NULL),
		NUMBER_COLUMN(runs ? "DeltaLow" : NULL, keys ? "delta_low" : NULL),
		NUMBER_COLUMN(runs ? "DeltaHigh" : NULL, keys ? "delta_high" : NULL),
		TEXT_COLUMN(NULL, keys ? "significant" : NULL),
		TEXT_COLUMN("", NULL),
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (pair_is_wanted(pair, options) && !pair_item(pair)->function &&
		    (extended || style_is_text(&options->style) ||
		     !is_usage_or_sum(pair->items[OLD]) || !is_usage_or_sum(pair->items[NEW])))
			add_pair(table, options, pair);
	}
}

static int by_result(const void *a, const void *b, void *ratio)
{
	const struct pair *x = a, *y = b;
	int order = *(bool *)ratio ? compare_results(x->ratio, y->ratio) :
				     compare_results(x->delta, y->delta);

	return order ?: x->rank - y->rank;
}

/* CSV has one table: that of the functions if they were asked for, and else that of the counts. */
static void report_rows(struct report *report, struct table tables[2], const struct diff *diff,
			const struct comparison *comparison)
{
	bool is_csv = diff->options->style.separator;

	if (comparison->functions && (diff->is_profile || !is_csv)) {
		report_profiles(report, &tables[1], comparison);
		if (is_csv)
			return;
		buf_char(report_text(report), '\n');
	}
	tables->headings = HEADINGS_ALWAYS;
	fill_pairs(tables, comparison);
	report_table(report, tables);
}

static int judge_and_print(const struct diff *diff, struct comparison *comparison)
{
	struct table tables[2] = {};
	struct report report = {};
	struct finding finding;
	int status;

	gates_judge(comparison, diff->gates, diff->options->gates.nr);
	if (wants_summary(diff->options))
		report_summary(&report, tables, comparison, summary_width(diff->options));
	else
		report_rows(&report, tables, diff, comparison);
	find_change(&finding, comparison);
	status = diff_conclude(diff, &report, comparison, 1, &finding);
	table_free(&tables[1]);
	table_free(&tables[0]);
	return status;
}

/* The samples of --explain are no profile, unless one is asked for. */
int diff_counts(struct diff *diff)
{
	const struct options *options = diff->options;
	bool ratio = wants_ratio(options);
	struct comparison comparison;
	int status;

	warn_unlike(diff);
	warn_disturbed(diff);
	comparison_init(&comparison, options, &diff->sets[OLD], &diff->sets[NEW], 1);
	pair_up(&comparison);
	if (diff->is_profile ||
	    !(diff->sets[OLD].replay->plan.sampling.has_waits || diff->sets[NEW].replay->plan.sampling.has_waits))
		functions_add(&comparison, diff->gates);
	if (wants_sorted(options))
		qsort_r(comparison.pairs, comparison.nr_pairs, sizeof(struct pair), by_result, &ratio);
	status = judge_and_print(diff, &comparison);
	comparison_free(&comparison);
	return status;
}
