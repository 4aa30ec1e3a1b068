// SPDX-License-Identifier: GPL-2.0
/*
 * People get a line for each file, with a column for each item. Scripts get a record for each item of
 * each file, and rely on its keys, so new ones go last.
 */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/trends.h"
#include "util/fold.h"

/* A longer history is shown by its end and its changes. */
#define MOST_LINES	60
#define LAST_LINES	20
#define MARKDOWN_COLUMNS	6
#define LABEL_WIDTH	16
#define MOST_LABEL	40

static int file_at(const struct trends *trends, int place)
{
	return trends->order ? trends->order[place] : place;
}

static void add_record(struct table *table, const struct trends *trends, int file, const struct trend *trend)
{
	const struct style *style = &trends->diff->options->style;
	const struct point *point = &trend->points[file];
	const struct item *item = point->item;
	double delta = point->level - point->reference;

	table_put(table, cell_text(trends_label(trends, file)));
	table_put(table, cell_text(trends->diff->sets[file].replay->in->name));
	table_put(table, cell_integer(trends->ranks ? trends->ranks[file] : 0));
	table_put(table, cell_text(trend->item->name));
	table_put(table, cell_text(item->unit));
	table_put(table, value_cell(style, point->value, item->decimals, 0));
	table_put(table, flag_cell(style, point->changed));
	table_put(table, value_cell(style, point->level, item->decimals, 0));
	table_put(table, value_cell(style, delta, item->decimals, 0));
	table_put(table, value_cell(style, item->is_percent ? NAN : 100 * delta / point->reference, 2, 0));
	table_put(table, value_cell(style, point->bounds.low, item->decimals, 0));
	table_put(table, value_cell(style, point->bounds.high, item->decimals, 0));
	table_put(table, flag_cell(style, point->is_outlier));
	table_put(table, flag_cell(style, !point->is_sound && !isnan(point->value)));
	table_put(table, cell_text(item->kind == ITEM_EVENT ? "event" : "metric"));
	table_put(table, cell_text(item->pmu));
	table_put(table, cell_text(item->cgroup));
	table_put(table, value_cell(style, item->mean.deviation, item->decimals, 0));
	table_put(table, item->mean.runs ? cell_integer(item->mean.runs) : UNKNOWN_CELL);
}

static void fill_records(struct table *table, const struct trends *trends)
{
	const struct diff *diff = trends->diff;
	bool ranks = trends->ranks;
	const char * const keys[] = {
		"label", ranks ? NULL : "file", ranks ? "rank" : NULL, "name", "unit", "value", "changed",
		ranks ? NULL : "level", "delta", "percent", ranks ? "delta_low" : NULL, ranks ? "delta_high" : NULL,
		ranks ? NULL : "outlier", "doubtful", "kind", "pmu", cgroup_key(diff->sets, diff->nr), "spread", "runs",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		table_add_columns(table, &(struct column)NUMBER_COLUMN(NULL, keys[i]), 1);
	for (int place = 0; place < diff->nr; place++)
		for (const struct trend *trend = trends->list; trend < trends->list + trends->nr; trend++)
			if (trend->is_shown && trend->points[file_at(trends, place)].item)
				add_record(table, trends, file_at(trends, place), trend);
}

/* When there is no room for all, those stay that a gate names or that have changed. */
static int priority_of(const struct trends *trends, const struct trend *trend)
{
	const struct diff *diff = trends->diff;
	bool changed = false, is_gated = false, is_zero = true;

	for (int i = 0; i < diff->nr; i++) {
		changed |= trend->points[i].changed;
		is_zero &= !(fabs(trend->points[i].value) > 0);
	}
	for (int i = 0; i < diff->options->gates.nr; i++)
		is_gated |= item_is(trend->item, diff->gates[i].name);
	if (!trend->is_shown || (!diff->options->verbose && !is_gated && !trend->item->asked &&
				 (is_zero || trend->item->redundant)))
		return 0;
	return trend == trends->list ? PRIORITY_PINNED : is_gated || trend->item->asked ? 3 : changed ? 2 : 1;
}

/* A new array of each trend's priority, which is 0 if it gets no column. */
static int *choose_columns(const struct trends *trends)
{
	int *priorities = xcalloc(trends->nr, sizeof(*priorities)), nr = 0;

	for (int i = 0; i < trends->nr; i++) {
		priorities[i] = priority_of(trends, &trends->list[i]);
		nr += !!priorities[i];
	}
	for (int least = 1; !summary_width(trends->diff->options) && least < PRIORITY_PINNED; least++) {
		for (int i = trends->nr; nr > MARKDOWN_COLUMNS && i--;) {
			nr -= priorities[i] == least;
			priorities[i] = priorities[i] == least ? 0 : priorities[i];
		}
	}
	return priorities;
}

static void add_columns(struct table *table, const struct trends *trends, const int *priorities)
{
	const struct column first[] = {
		NUMBER_COLUMN(trends->ranks ? "Rank" : NULL, NULL),
		{ .forms = { FORM(trends->ranks ? "Command" : "File", 0, 0) }, .priority = PRIORITY_PINNED,
		  .flags = COLUMN_LEFT },
	};
	const struct column ranked[] = {
		NUMBER_COLUMN("Change", NULL),
		{ .forms = { FORM("95% interval", 0, 0) }, .priority = 4 },
	};
	struct buf title = {};

	table_add_columns(table, first, ARRAY_SIZE(first));
	for (int i = 0; i < trends->nr; i++) {
		title.len = 0;
		item_label(trends->list[i].item, &title);
		if (priorities[i])
			table_add_columns(table, &(struct column){ .forms = { FORM(table_keep(table, buf_string(&title)), 0, 0) },
								   .priority = priorities[i] }, 1);
		if (!i && trends->ranks)
			table_add_columns(table, ranked, ARRAY_SIZE(ranked));
	}
	buf_free(&title);
}

/* The mark comes first, so that the values stay in line. */
static struct cell point_cell(struct table *table, const struct trends *trends, const struct point *point)
{
	struct buf text = {};
	struct cell cell;

	if (isnan(point->value))
		return UNKNOWN_CELL;
	if (point->changed && !trends->ranks) {
		buf_char(&text, '(');
		point_write_change(&text, point, false);
		buf_text(&text, ") ");
	}
	buf_text(&text, point->is_outlier ? "(outlier) " : "");
	change_write_amount(&text, point->item, point->value, USUAL_DIGITS);
	if (trends->ranks && point->item->kind == ITEM_TIME)
		change_write_spread(&text, summary_width(trends->diff->options) ? " +-" : " ± ", point->item);
	cell = take_cell(table, &text);
	cell.flags = point->is_sound ? 0 : CELL_DOUBTFUL;
	return cell;
}

static void put_against_fastest(struct table *table, const struct point *point, bool is_fastest)
{
	for (int bounds = false; bounds <= true; bounds++) {
		struct buf text = {};

		if (!is_fastest && isfinite(bounds ? point->bounds.low : point->level - point->reference))
			point_write_change(&text, point, bounds);
		table_put(table, take_cell(table, &text));
	}
}

static void add_line(struct table *table, const struct trends *trends, const int *priorities, int place)
{
	int file = file_at(trends, place), width = summary_width(trends->diff->options) ?: INT_MAX;
	struct buf label = {};

	buf_label_end(&label, trends_label(trends, file), width == INT_MAX ? width : MIN(MAX(width / 3, LABEL_WIDTH), MOST_LABEL));
	table_put(table, cell_integer(trends->ranks ? trends->ranks[file] : 0));
	table_put(table, take_cell(table, &label));
	for (int i = 0; i < trends->nr; i++) {
		if (priorities[i])
			table_put(table, point_cell(table, trends, &trends->list[i].points[file]));
		if (!i && trends->ranks)
			put_against_fastest(table, &trends->list->points[file], !place);
	}
}

static bool has_line(const struct trends *trends, const int *priorities, int place)
{
	int nr = trends->diff->nr;

	if (trends->ranks || trends->diff->options->verbose || nr <= MOST_LINES || !place || place >= nr - LAST_LINES)
		return true;
	for (int i = 0; i < trends->nr; i++)
		if (priorities[i] && (trends->list[i].points[place].changed || trends->list[i].points[place + 1].changed))
			return true;
	return false;
}

static void fill_lines(struct table *table, const struct trends *trends)
{
	int *priorities = choose_columns(trends), left_out = 0;

	table->drops = !trends->diff->options->verbose;
	add_columns(table, trends, priorities);
	for (int place = 0; place < trends->diff->nr; place++) {
		if (!has_line(trends, priorities, place)) {
			left_out++;
			continue;
		}
		if (left_out) {
			struct cell gap = table_printf(table, "(%d more)", left_out);

			table_add_row(table)[1] = gap;
		}
		left_out = 0;
		add_line(table, trends, priorities, place);
	}
	free(priorities);
}

void report_trends(struct report *report, struct table *table, const struct trends *trends)
{
	*table = (struct table){ .headings = HEADINGS_ALWAYS };
	if (style_is_text(&trends->diff->options->style))
		fill_lines(table, trends);
	else
		fill_records(table, trends);
	report_table(report, table);
}
