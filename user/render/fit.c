// SPDX-License-Identifier: GPL-2.0
/* Short titles first, then larger units, and only then a further line or fewer columns. */
#include <limits.h>

#include "render/fit.h"

#define MOST_HANGING	17	/* the indent of a further line */
#define MOST_ELASTIC	60	/* unless it is the last column, or a history */

static int measure(struct printer *printer, const struct table *table, int index,
		   const struct form *form)
{
	const struct column *column = &table->columns[index];
	int width = MAX(table->headings ? text_width(form->title) : 0, -form->width);
	struct buf *text = printer->scratch;

	for (size_t i = index; i < table->nr_cells; i += table->nr_columns) {
		if (table->cells[i].flags & CELL_SPANS)
			continue;
		text->len = 0;
		text_put_cell(text, printer, &table->cells[i], form, column->flags);
		width = MAX(width, text_width(buf_string(text)));
	}
	return width + (int)(strlen(column->before ?: "") + strlen(column->after ?: ""));
}

static void choose_forms(struct printer *printer, struct table *table, int shortness)
{
	for (int i = 0; i < table->nr_columns; i++) {
		const struct column *column = &table->columns[i];
		const struct form *form = &column->forms[shortness];
		struct placement *place = &table->placements[i];

		while (form > column->forms && !form->title)
			form--;
		place->form = form;
		place->line = !form->title || (shortness && column->priority < 0) ? -1 : 0;
		place->width = form->width > 0 || place->line || column->flags & COLUMN_NOTE ?
			       form->width : measure(printer, table, i, form);
	}
}

static int room_for(const struct table *table, int index)
{
	const struct placement *place = &table->placements[index];

	return place->line < 0 || !place->width ? 0 : table_gap(table) + place->width;
}

static bool is_pinned(const struct table *table, int index)
{
	return table->columns[index].priority >= PRIORITY_PINNED ||
	       table->columns[index].flags & COLUMN_NOTE;
}

static int room_from(const struct table *table, int first, bool pinned)
{
	int room = 0;

	for (int i = first; i < table->nr_columns; i++)
		room += is_pinned(table, i) == pinned ? room_for(table, i) : 0;
	return room;
}

/* What the first line has left, if all columns are on it. One column is for a last mark of doubt. */
static int spare_room(const struct table *table, int width)
{
	return width - table->indent + table_gap(table) - 1 - room_from(table, 0, true) -
	       room_from(table, 0, false);
}

/* Returns how many of the columns that may move have stayed on the first line. */
static int break_lines(struct table *table, int width)
{
	int room = spare_room(table, width) + room_from(table, 0, false), on_first = 0;

	table->nr_lines = 1;
	table->hanging = table->indent - 1;
	for (int i = 0; i < table->nr_columns && (is_pinned(table, i) || !room_for(table, i)); i++)
		table->hanging = MIN(table->hanging + room_for(table, i), MOST_HANGING);
	table->hanging = MAX(table->hanging, 0) + 1;
	for (int i = 0; i < table->nr_columns; i++) {
		bool breaks = table->columns[i].flags & COLUMN_BREAKS;

		if (is_pinned(table, i) || table->placements[i].line < 0)
			continue;
		if (on_first && (breaks ? room_from(table, i, false) : room_for(table, i)) > room) {
			table->nr_lines++;
			room = width - table->hanging + table_gap(table) - 1;
		}
		table->placements[i].line = table->nr_lines - 1;
		room -= room_for(table, i);
		on_first += table->nr_lines == 1;
	}
	return on_first;
}

static void drop_columns(struct table *table, int width)
{
	while (spare_room(table, width) < 0) {
		int least = -1;

		for (int i = 0; i < table->nr_columns; i++)
			if (!is_pinned(table, i) && !table->placements[i].line &&
			    (least < 0 || table->columns[i].priority <= table->columns[least].priority))
				least = i;
		if (least < 0)
			return;
		table->placements[least].line = -1;
	}
}

static int choose_shortness(struct printer *printer, struct table *table, int width)
{
	int best = 0, fewest_lines = INT_MAX, most_on_first = 0;

	for (int shortness = 0; shortness < NR_FORMS; shortness++) {
		int on_first;

		choose_forms(printer, table, shortness);
		if (spare_room(table, width) >= 0)
			return shortness;
		on_first = break_lines(table, width);
		if (table->drops || table->nr_lines == 1 || table->nr_lines < fewest_lines ||
		    (table->nr_lines == fewest_lines && on_first > most_on_first)) {
			best = shortness;
			fewest_lines = table->nr_lines;
			most_on_first = on_first;
		}
	}
	return best;
}

static void stretch(struct table *table, int width)
{
	int spare = spare_room(table, width) + 1;
	bool is_last = true;

	for (int i = 0; i < table->nr_columns; i++)
		spare += table->placements[i].line > 0 ? room_for(table, i) : 0;
	for (int i = table->nr_columns - 1; i >= 0; i--) {
		const struct column *column = &table->columns[i];
		struct placement *place = &table->placements[i];
		bool is_name = !is_last && table->headings;

		if (column->flags & COLUMN_ELASTIC)
			place->width = MAX(MIN(place->width + spare - !is_last,
					       is_name ? MOST_ELASTIC : INT_MAX), 0);
		is_last &= place->line || column->flags & COLUMN_NOTE;
	}
}

void fit_table(struct printer *printer, struct table *table)
{
	int width = printer->renderer.width;

	choose_forms(printer, table, width ? choose_shortness(printer, table, width) : 0);
	table->nr_lines = 1;
	if (!width)
		return;
	if (table->drops)
		drop_columns(table, width);
	else
		break_lines(table, width);
	stretch(table, width);
}
