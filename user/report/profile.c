// SPDX-License-Identifier: GPL-2.0
/* A profile for people: its table, and the lines that say how far it can be trusted. */
#include <inttypes.h>

#include "report/profile.h"

#define MOST_CALLERS		3
#define LEAST_CALLER_PERCENT	5
#define LEAST_NAME_WIDTH	24
#define MOST_OBJECT_WIDTH	17

/* What a narrow terminal gives up, from the first on. */
enum { KEEPS_LATER_SAMPLES = 1, KEEPS_OBJECT, KEEPS_LATER_EVENTS, KEEPS_SORTED };

void profile_put_symbol(struct buf *out, const struct sample_view *view, const struct frame *frame,
			bool namesake)
{
	buf_text(out, sample_name(view, frame->symbol) ?: UNKNOWN_SYMBOL);
	if (namesake || !frame->symbol)
		buf_text(out, sample_name(view, frame->variant) ?: "");
	buf_text(out, frame->flags & FRAME_INLINED ? " (inlined)" : "");
}

static void add_number_column(struct table *table, const char *title, int decimals, int priority)
{
	table_add_columns(table,
			  &(struct column){ .forms = { FORM(title, 0, decimals) }, .priority = priority }, 1);
}

static int object_width(const struct sample_view *view)
{
	int width = (int)strlen("Object");

	for (int i = 0; i < view->nr_rows; i++)
		width = MAX(width, text_width(sample_name(view, view->rows[i]->frame.object) ?: ""));
	return MIN(width, MOST_OBJECT_WIDTH);
}

static void add_columns(struct table *table, const struct sample_view *view, bool has_time)
{
	const struct column names[] = {
		{ .forms = { FORM("Shared Object", 0, 0), FORM("Object", object_width(view), 0) },
		  .priority = KEEPS_OBJECT, .flags = COLUMN_LEFT | COLUMN_CUT },
		{ .forms = { FORM(view->key == SORT_LINE ? "Line" : NULL, 0, 0) }, .priority = PRIORITY_PINNED,
		  .flags = COLUMN_LEFT },
		{ .forms = { FORM(view->key == SORT_DATA ? "Data" : "Function", LEAST_NAME_WIDTH, 0) },
		  .priority = PRIORITY_PINNED, .flags = COLUMN_LEFT | COLUMN_ELASTIC | COLUMN_CUT },
	};

	add_number_column(table, has_time ? "time" : NULL, 3, PRIORITY_PINNED);
	for (int i = 0; i < view->nr_columns; i++) {
		bool sorts = i == view->sort_column;

		add_number_column(table, view->columns[i].name, 2,
				  sorts ? PRIORITY_PINNED : KEEPS_LATER_EVENTS);
		add_number_column(table, "samples", 0, sorts ? KEEPS_SORTED : KEEPS_LATER_SAMPLES);
		add_number_column(table, sorts && view->has_children ? "children" : NULL, 2, KEEPS_SORTED);
	}
	add_number_column(table, view->has_traffic ? "MiB/s" : NULL, OWN_DECIMALS, KEEPS_SORTED);
	table_add_columns(table, names, ARRAY_SIZE(names));
	table->headings = HEADINGS_ALWAYS;
	table->drops = true;
	table->indent = 1;
}

static struct cell percent_cell(const struct sample_view *view, int column, struct weight weight)
{
	if (!weight.samples)
		return ABSENT_CELL;
	return cell_number(sample_percent(view, column, weight), 2,
			   CELL_PERCENT | (sample_is_doubtful(view, column, weight) ? CELL_DOUBTFUL : 0));
}

static struct cell traffic_cell(const struct sample_view *view, const struct sample_row *row, u64 duration)
{
	bool doubtful;
	double rate = sample_traffic(view, row, duration, &doubtful);

	return rate > 0 ? cell_number(rate, rate < 9.95, CELL_ESTIMATE | (doubtful ? CELL_DOUBTFUL : 0)) : ABSENT_CELL;
}

static void add_row(struct table *table, const struct sample_view *view, const struct sample_row *row,
		    u64 duration, struct buf *name)
{
	const struct frame *frame = &row->frame;

	for (int i = 0; i < view->nr_columns; i++) {
		const struct sample_cell *cell = &row->cells[i];

		table_put(table, percent_cell(view, i, cell->self));
		table_put(table, cell->self.samples ? cell_integer(cell->self.samples) : ABSENT_CELL);
		table_put(table, percent_cell(view, i, cell->children));
	}
	table_put(table, traffic_cell(view, row, duration));
	table_put(table, cell_text(sample_name(view, frame->object)));
	table_put(table, frame->line ? table_printf(table, "%s:%u", sample_file(view, frame), frame->line) :
				       row->is_others ? ABSENT_CELL : UNKNOWN_CELL);
	name->len = 0;
	profile_put_symbol(name, view, frame, row->has_namesake);
	table_put(table, row->is_others ? cell_text(OTHER_ROWS) : table_printf(table, "%s", buf_string(name)));
}

static void add_callers(struct table *table, const struct sample_view *view, const struct sample_row *row,
			struct buf *name)
{
	const struct sample_cell *cell = &row->cells[view->sort_column];
	struct weight all = view->has_children ? cell->children : cell->self;

	for (u32 i = 0; all.samples >= LEAST_SAMPLES && i < MIN(cell->nr_callers, MOST_CALLERS); i++) {
		const struct caller *caller = &sample_callers(view, cell)[i];
		double percent = 100 * (double)caller->weight.period / (double)all.period;
		struct cell text;

		if (!(percent >= LEAST_CALLER_PERCENT))
			return;
		name->len = 0;
		profile_put_symbol(name, view, &caller->frame, false);
		if (caller->frame.line)
			buf_printf(name, ", %s:%u", sample_file(view, &caller->frame), caller->frame.line);
		text = table_printf(table, "  %3.0f%% %s %s", percent, view->has_children ? "from" : "in",
				    buf_string(name));
		table_add_row(table)[table->nr_columns - 1] = text;
	}
}

void profile_fill_table(struct table *table, const struct sample_view *view, u64 duration, struct cell time,
			bool has_callers)
{
	struct buf name = {};

	add_columns(table, view, time.type != CELL_ABSENT);
	for (int i = 0; i < view->nr_rows; i++) {
		table_put(table, time);
		add_row(table, view, view->rows[i], duration, &name);
		if (has_callers)
			add_callers(table, view, view->rows[i], &name);
	}
	buf_free(&name);
}

void profile_put_losses(struct buf *out, const struct sample_view *view)
{
	size_t start = out->len;

	if (view->lost)
		buf_printf(out, "at least %" PRIu64 " records were lost", view->lost);
	for (const struct sample_column *column = view->columns; column < view->columns + view->nr_columns;
	     column++) {
		if (!column->throttled)
			continue;
		buf_text(out, out->len > start ? "; the kernel throttled " : "the kernel throttled ");
		buf_label(out, column->name, 0);
		buf_printf(out, " %" PRIu64 " time%s", column->throttled, column->throttled > 1 ? "s" : "");
	}
}

static void put_method(struct buf *out, const struct sample_view *view, const struct sample_column *column,
		       const struct numerals *numerals)
{
	static const char * const precisions[] = {
		[PRECISION_TIMER] = "by a timer, so a line may be the one after the slow instruction",
		[PRECISION_EXACT] = "at the exact instruction",
		[PRECISION_SKID] = "not precise, so a line may be some way after the cause",
		"precise (:p)", "precise (:pp)", "precise (:ppp)",
	};
	int period = column->event->encoding.period;

	buf_char(out, ' ');
	buf_label(out, column->name, 0);
	buf_text(out, ": ");
	buf_decimal(out, column->total.samples, 0, 0, numerals);
	buf_text(out, column->total.samples == 1 ? " sample" : " samples");
	if (period > 1)
		buf_printf(out, " of one in %d", period);
	else if (period)
		buf_text(out, " of every one");
	else
		buf_printf(out, " at %d Hz", view->plan->sampling.frequency);
	buf_printf(out, ", %s.\n", precisions[column->event->precision]);
}

static bool has_few(const struct sample_view *view)
{
	for (int i = 0; i < view->nr_rows; i++)
		for (int column = 0; column < view->nr_columns; column++) {
			const struct sample_cell *cell = &view->rows[i]->cells[column];
			struct weight least = cell->self.samples ? cell->self : cell->children;

			if (least.samples && sample_is_doubtful(view, column, least))
				return true;
		}
	return false;
}

void profile_put_legend(struct buf *out, const struct sample_view *view, const struct numerals *numerals)
{
	struct buf losses = {};
	bool is_spoilt = false;

	for (int i = 0; i < view->nr_columns; i++) {
		put_method(out, view, &view->columns[i], numerals);
		is_spoilt |= view->columns[i].doubtful;
	}
	profile_put_losses(&losses, view);
	if (losses.len)
		buf_printf(out, " %s %s%s.\n", is_spoilt ? "? is doubtful, as" : "It does not matter that",
			   buf_string(&losses), is_spoilt ? ": try a lower -F" : "");
	if (!is_spoilt && has_few(view))
		buf_printf(out, " ? is doubtful, with fewer than %d samples.\n", LEAST_SAMPLES);
	if (view->has_traffic)
		buf_text(out, " " ESTIMATE_LEGEND ".\n");
	buf_free(&losses);
}
