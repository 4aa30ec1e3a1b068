// SPDX-License-Identifier: GPL-2.0
/* A comparison for people: what changed comes first, and no row repeats another. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/functions.h"
#include "util/fold.h"

#define LEAST_LABEL	10
/* More would not be read in a comment on a pull request. */
#define MARKDOWN_ROWS	15
#define MARKDOWN_NAMES	12
#define MOST_FUNCTIONS	10

enum { LABEL, OLD_VALUE, OLD_SPREAD, NEW_VALUE, NEW_SPREAD, CHANGE, BOUNDS, NR_COLUMNS };

struct builder {
	const struct comparison *comparison;
	struct report *report;
	struct table *table;
	int width;			/* that text may take; 0 for Markdown */
	const struct pair **rows;
	int nr_rows;
	int nr_leading;			/* the elapsed time, and what has changed */
	const char *steady_title;	/* of the other rows */
	bool has_bounds;
};

static struct buf *add_name(struct report *report)
{
	return report_add(report, (struct part){ .type = PART_NAME });
}

static void add_subject(const struct builder *builder, int index)
{
	static const char *const titles[][NR_SETS] = {
		{ "Baseline: ", "New: " },
		{ "Baseline  ", "New       " },	/* text has the names in line */
	};
	const struct comparison *comparison = builder->comparison;
	const struct dataset *set = &comparison->sets[index];
	const char *other = comparison->sets[!index].replay->plan.command;
	const char *command = set->replay->plan.command, *name = set->replay->in->name;
	const char *title = titles[builder->width > 0][index];
	char runs[32] = " (several runs)";
	int room;

	/* The files tell apart two builds of one command. */
	if (command && (!other || strcmp(command, other) != 0 || comparison->options->run))
		name = dataset_command(set);
	name = set->replay->plan.label ?: name;
	if (set->runs)
		snprintf(runs, sizeof(runs), " (%d run%s)", set->runs, set->runs > 1 ? "s" : "");
	room = (builder->width ?: INT_MAX) - (int)(strlen(title) + strlen(runs));
	buf_text(report_text(builder->report), title);
	buf_label_end(add_name(builder->report), name, MAX(room, LEAST_LABEL));
	buf_printf(report_text(builder->report), "%s\n%s", runs, index == NEW ? "\n" : "");
}

static bool is_shown(const struct pair *pair, const struct options *options)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];

	if (old && old->function)
		return false;
	/* Most commands read or write nothing, and older files do not tell. */
	if (pair_item(pair)->kind == ITEM_SIZE && !(pair->values[OLD] + pair->values[NEW] > 0))
		return false;
	return pair_is_wanted(pair, options) && !(old && old->redundant) && !(new && new->redundant) &&
	       !(old && old->elsewhere && new && new->elsewhere);
}

static bool is_leading(const struct pair *pair)
{
	return pair_item(pair)->kind == ITEM_TIME || change_is_real(pair);
}

/* The time comes first, then its functions, the CPU time, counts and metrics, and then topdown from level 1 down. */
static int group_of(const struct pair *pair)
{
	const struct item *item = pair_item(pair);

	return item->kind == ITEM_TIME ? 0 : item->function ? 1 : item_is_usage(item) ? 2 : 3 + item->level;
}

/* Functions go by how much they have changed, and the others of them by how much they have. */
static int by_weight(const void *a, const void *b)
{
	const struct pair *x = *(const struct pair **)a, *y = *(const struct pair **)b;

	return is_leading(y) - is_leading(x) ?:
	       (is_leading(x) ? compare_results(x->delta, y->delta) : compare_results(x->values[NEW], y->values[NEW])) ?:
	       x->rank - y->rank;
}

/* The pairs are in one array, whose order is that of -c + where that was given. */
static int by_interest(const void *a, const void *b, void *sorted)
{
	const struct pair *x = *(const struct pair **)a, *y = *(const struct pair **)b;
	int order = is_leading(y) - is_leading(x);

	if (!order && !*(bool *)sorted)
		order = group_of(x) - group_of(y);
	if (!order && !*(bool *)sorted && pair_item(x)->function)
		order = by_weight(a, b);
	if (!order && !*(bool *)sorted && is_leading(x))
		order = compare_results(change_size(x), change_size(y));
	return order ?: (x > y) - (x < y);
}

static void choose_functions(struct builder *builder)
{
	const struct comparison *comparison = builder->comparison;

	for (const struct pair *pair = comparison->pairs; pair < comparison->pairs + comparison->nr_pairs; pair++) {
		const struct function *function = pair_item(pair)->function;

		if (function && !function->is_rare && (function->entries[OLD] || !comparison->options->baseline_only))
			builder->rows[builder->nr_rows++] = pair;
	}
	qsort(builder->rows, builder->nr_rows, sizeof(const struct pair *), by_weight);
	builder->nr_rows = MIN(builder->nr_rows, MOST_FUNCTIONS);
}

/* A row that cannot be compared is only named in a remark, unless it was asked for. */
static void choose_rows(struct builder *builder)
{
	const struct comparison *comparison = builder->comparison;
	bool sorted = wants_sorted(comparison->options), noisy = false;

	builder->rows = xcalloc(comparison->nr_pairs, sizeof(const struct pair *));
	choose_functions(builder);
	for (const struct pair *pair = comparison->pairs; pair < comparison->pairs + comparison->nr_pairs; pair++)
		if (is_shown(pair, comparison->options) && (isfinite(pair->delta) || pair_item(pair)->asked))
			builder->rows[builder->nr_rows++] = pair;
	for (int i = 0; i < builder->nr_rows; i++) {
		const struct pair *pair = builder->rows[i];

		builder->nr_leading += is_leading(pair);
		builder->has_bounds |= pair_has_bounds(pair);
		noisy |= pair->within_noise;
	}
	qsort_r(builder->rows, builder->nr_rows, sizeof(const struct pair *), by_interest, &sorted);
	builder->steady_title = builder->has_bounds ? "Within the noise" :
				noisy ? "Within 1% or the noise" : "Within 1%";
}

/* The spreads give way first, and then the intervals. Markdown has a spread with its value. */
static void add_columns(const struct builder *builder)
{
	const char *change = wants_ratio(builder->comparison->options) ? "Ratio" : "Change";
	const char *spread = builder->width ? "" : NULL;
	struct column columns[NR_COLUMNS] = {
		TEXT_COLUMN(builder->width ? "" : "Name", NULL),
		NUMBER_COLUMN("Baseline", NULL),
		{ .forms = { FORM(spread, 0, 0) }, .priority = PRIORITY_SPARE, .flags = COLUMN_LEFT },
		NUMBER_COLUMN("New", NULL),
		{ .forms = { FORM(spread, 0, 0) }, .priority = PRIORITY_SPARE, .flags = COLUMN_LEFT },
		NUMBER_COLUMN(change, NULL),
		{ .forms = { FORM(builder->has_bounds ? "95% interval" : NULL, 0, 0) } },
	};

	/* Only a spread is as close as one blank. */
	columns[LABEL].after = " ";
	columns[NEW_VALUE].before = " ";
	columns[CHANGE].before = " ";
	columns[BOUNDS].before = " ";
	*builder->table = (struct table){ .headings = HEADINGS_ALWAYS, .tight = true, .drops = true };
	table_add_columns(builder->table, columns, NR_COLUMNS);
}

static void fill_row(const struct builder *builder, struct cell *row, const struct pair *pair)
{
	double delta = change_value(pair, NEW) - change_value(pair, OLD);
	bool ratio = wants_ratio(builder->comparison->options);
	struct buf texts[NR_COLUMNS] = {};

	pair_label(pair, &texts[LABEL]);
	for (int set = OLD; set < NR_SETS; set++) {
		struct buf *text = &texts[set == OLD ? OLD_VALUE : NEW_VALUE];

		if (isnan(pair->values[set]))
			continue;
		change_write_amount(text, pair->items[set], change_value(pair, set), USUAL_DIGITS);
		change_write_spread(builder->width ? text + 1 : text, builder->width ? "+-" : " ± ",
				    pair->items[set]);
	}
	if (isfinite(delta)) {
		change_write(&texts[CHANGE], pair, delta, ratio);
		buf_text(&texts[CHANGE], pair_item(pair)->is_percent && !ratio ? " pt" : "");
	}
	if (pair_has_bounds(pair))
		change_write_bounds(&texts[BOUNDS], pair, ratio);
	for (int i = 0; i < NR_COLUMNS; i++)
		row[i] = take_cell(builder->table, &texts[i]);
	row[LABEL].flags = pair_is_doubtful(pair) ? CELL_DOUBTFUL : 0;
}

/* What the terminal has left for a label, beside all the other cells of @nr @rows. */
static int label_room(const struct builder *builder, struct cell (*rows)[NR_COLUMNS], int nr)
{
	int room = builder->width - 1;

	for (int column = OLD_VALUE; column < NR_COLUMNS; column++) {
		const char *title = builder->table->columns[column].forms->title ?: "";
		int width = text_width(title);

		for (int i = 0; i < nr; i++)
			width = MAX(width, text_width(rows[i][column].text ?: ""));
		room -= width ? width + (*title ? 2 : 1) : 0;
	}
	return MAX(room, LEAST_LABEL);
}

static void add_line(const struct builder *builder, const char *text, unsigned int flags)
{
	struct cell *row = table_add_row(builder->table);
	struct buf line = {};

	buf_label_end(&line, text, builder->width - 1);
	*row = take_cell(builder->table, &line);
	row->flags = flags | CELL_SPANS;
}

/* A label that leaves no room for its values gets a line of its own. */
static void add_rows(const struct builder *builder, int nr)
{
	struct cell (*rows)[NR_COLUMNS] = xcalloc(nr, sizeof(*rows));
	int room;

	for (int i = 0; i < nr; i++)
		fill_row(builder, rows[i], builder->rows[i]);
	room = builder->width ? label_room(builder, rows, nr) : INT_MAX;
	for (int i = 0; i < nr; i++) {
		struct cell *label = &rows[i][LABEL];

		if (i == builder->nr_leading) {
			struct cell title = table_printf(builder->table, "%s:", builder->steady_title);

			table_add_row(builder->table);
			add_line(builder, title.text, 0);
		}
		if (text_width(label->text ?: "") > room) {
			add_line(builder, label->text, label->flags);
			*label = ABSENT_CELL;
		}
		memcpy(table_add_row(builder->table), rows[i], sizeof(rows[i]));
	}
	report_table(builder->report, builder->table);
	free(rows);
}

/* "TITLE: a, b, c" */
static void add_list(const struct builder *builder, const char *title, const struct pair **pairs,
		     int nr)
{
	int named = builder->width ? nr : MIN(nr, MARKDOWN_NAMES);

	if (!nr)
		return;
	buf_printf(report_text(builder->report), "%c%s: ", toupper(*title), title + 1);
	for (int i = 0; i < named; i++) {
		pair_label(pairs[i], add_name(builder->report));
		buf_text(report_text(builder->report), i + 1 < named ? ", " : "");
	}
	if (nr > named)
		buf_printf(&builder->report->text, " and %d more", nr - named);
	buf_char(&builder->report->text, '\n');
}

/* One list for each thing that there is to say, such as "Only in new". */
static void add_remarks(const struct builder *builder)
{
	const struct comparison *comparison = builder->comparison;
	const struct pair **pairs = xcalloc(comparison->nr_pairs, sizeof(const struct pair *));
	int *remark_of = xcalloc(comparison->nr_pairs, sizeof(*remark_of));
	struct names remarks = {};
	struct buf text = {};

	for (int i = 0; i < comparison->nr_pairs; i++) {
		text.len = 0;
		if (is_shown(&comparison->pairs[i], comparison->options))
			pair_remarks(&comparison->pairs[i], &text);
		remark_of[i] = names_find_exact(&remarks, buf_string(&text));
		if (remark_of[i] < 0 && text.len)
			remark_of[i] = names_add(&remarks, buf_string(&text));
	}
	buf_text(report_text(builder->report), remarks.nr ? "\n" : "");
	for (int remark = 0; remark < remarks.nr; remark++) {
		int nr = 0;

		for (int i = 0; i < comparison->nr_pairs; i++)
			if (remark_of[i] == remark)
				pairs[nr++] = &comparison->pairs[i];
		add_list(builder, remarks.list[remark] + strlen(", "), pairs, nr);
	}
	buf_free(&text);
	names_free(&remarks);
	free(remark_of);
	free(pairs);
}

void report_summary(struct report *report, struct table *table, const struct comparison *comparison,
		    int width)
{
	struct builder builder = { .comparison = comparison, .report = report, .table = table,
				   .width = width };
	int nr;

	add_subject(&builder, OLD);
	add_subject(&builder, NEW);
	choose_rows(&builder);
	nr = width ? builder.nr_rows : MIN(builder.nr_leading, MARKDOWN_ROWS);
	add_columns(&builder);
	add_rows(&builder, nr);
	if (!width) {
		add_list(&builder, "Also changed", builder.rows + nr, builder.nr_leading - nr);
		add_list(&builder, builder.steady_title, builder.rows + builder.nr_leading,
			 builder.nr_rows - builder.nr_leading);
	}
	add_remarks(&builder);
	free(builder.rows);
}
