// SPDX-License-Identifier: GPL-2.0
/* CSV, and JSON with an object to a line. */
#include <ctype.h>

#include "util/json.h"
#include "render/printer.h"

#define JSON_COMMA	", "

static void put_number(struct buf *out, const struct column *column, const struct cell *cell, int width)
{
	int decimals = cell->type == CELL_NUMBER ? cell_decimals(cell, column->decimals) : 0;
	u64 units;

	if (!width && short_units(cell, decimals, &units)) {
		char *at = buf_room(out, BUF_BLOCK);

		out->len += put_short(at, short_number(units, decimals)) - at;
	} else if (cell->type == CELL_NUMBER) {
		buf_fixed(out, cell->number, decimals, width, NULL);
	} else if (cell->type == CELL_SECONDS) {
		buf_decimal(out, cell->integer, 9, width, NULL);
	} else {
		if (cell->flags & CELL_NEGATIVE)
			buf_char(out, '-');
		buf_decimal(out, cell_magnitude(cell), 0, 0, NULL);
	}
}

/* Padding could be taken for a part of a separator that has a blank, and perf has none with these. */
static bool allows_padding(const char *separator)
{
	for (; *separator; separator++)
		if (isalpha((unsigned char)*separator) || strchr(" /<>%:", *separator))
			return false;
	return true;
}

static void csv_lay_out(struct printer *printer, struct table *table)
{
	const char *separator = printer->style.separator;

	for (int i = 0; i < table->nr_columns; i++) {
		const struct column *column = &table->columns[i];

		if (column->flags & COLUMN_PADDED && allows_padding(separator))
			table->placements[i].width = column->forms->width;
		table->placements[i].decimals = column->decimals;
		table->placements[i].is_plain = column->key && !column->after && !separator[1] &&
						!(column->flags & COLUMN_REPEATS);
		if (!column->key || !table->headings)
			continue;
		buf_text(&table->header, table->header.len ? separator : "");
		buf_csv(&table->header, column->key, separator);
	}
	if (table->header.len)
		buf_char(&table->header, '\n');
}

static void put_field(struct buf *out, const char *separator, const struct column *column,
			       const struct cell *cell, int width)
{
	if (!column->key || (cell->type == CELL_ABSENT && column->flags & COLUMN_OPTIONAL))
		return;
	if (cell->type == CELL_TEXT) {
		buf_spaces(out, width ? width - text_width(cell->text) : 0);
		buf_csv_label(out, cell->text, separator);
	} else if (cell->type == CELL_LABEL) {
		buf_csv(out, cell->label->text, separator);
	} else if (cell->type > CELL_UNKNOWN) {
		put_number(out, column, cell, width);
		buf_text(out, column->after ?: "");
	}
	buf_text(out, separator);
}

/* Any cell. What is likely to come again is kept. */
static noinline void put_any_field(struct printer *printer, const struct table *table,
				   struct placement *place, const struct cell *cell)
{
	const struct column *column = &table->columns[place - table->placements];
	struct buf *text = printer->out;

	if (cell->type == CELL_LABEL) {
		text = &cell->label->rendered;
	} else if (column->flags & COLUMN_REPEATS && cell->type != CELL_TEXT && cell->type != CELL_WIDE) {
		text = &place->text;
		place->last = *cell;
	}
	text->len = text == printer->out ? text->len : 0;
	put_field(text, printer->style.separator, column, cell, place->width);
	if (text != printer->out)
		buf_append(printer->out, text);
}

/*
 * The usual cells cost little more than their digits, since eight events make 72 of them. This
 * writes at most a block at @at, and returns the end, or NULL if the cell is none of those.
 */
static inline char *put_usual_field(char *at, const struct placement *place, const struct cell *cell,
				    char separator)
{
	const struct buf *text = &place->text;
	int decimals;
	u64 units;

	if (cell->type == CELL_LABEL) {
		text = &cell->label->rendered;
	} else if (place->is_plain) {
		decimals = cell->type == CELL_NUMBER ? cell_decimals(cell, place->decimals) : 0;
		if (!short_units(cell, decimals, &units))
			return NULL;
		at = put_short(at, short_number(units, decimals));
		*at = separator;
		return at + 1;
	} else if (cell->integer != place->last.integer || cell->type != place->last.type) {
		return NULL;
	}
	if (text->len - 1 >= BUF_BLOCK)
		return NULL;
	return (char *)memcpy(at, text->data, BUF_BLOCK) + text->len;
}

static void csv_rows(struct printer *printer, struct table *table)
{
	struct placement *first = table->placements, *last = first + table->nr_columns;
	const struct cell *cell = table->cells, *end = cell + table->nr_cells;
	size_t room = (table->nr_columns + 1) * BUF_BLOCK, separator_len = strlen(printer->style.separator);
	char separator = *printer->style.separator;
	struct buf *out = printer->out;

	while (cell < end) {
		char *at = buf_room(out, room);

		for (struct placement *place = first; place < last; place++, cell++) {
			char *next = put_usual_field(at, place, cell, separator);

			if (!next) {
				out->len = at - out->data;
				put_any_field(printer, table, place, cell);
				next = buf_room(out, room);
			}
			at = next;
		}
		at -= separator_len;
		*at++ = '\n';
		out->len = at - out->data;
	}
}

const struct syntax csv_syntax = { .format = FORMAT_CSV, .lay_out = csv_lay_out, .rows = csv_rows };

/* A column's text is all that comes before its value, from the comma on. */
static void json_lay_out(struct printer *printer, struct table *table)
{
	(void)printer;
	for (int i = 0; i < table->nr_columns; i++) {
		struct buf *text = &table->placements[i].text;

		text->len = 0;
		buf_text(text, JSON_COMMA);
		jsonw_key(&(struct json_writer){ .out = text }, table->columns[i].key);
	}
}

static inline void put_value(struct buf *out, const struct column *column, const struct cell *cell)
{
	if (cell->type == CELL_LABEL) {
		if (!cell->label->rendered.len)
			buf_json(&cell->label->rendered, cell->label->text);
		buf_append(out, &cell->label->rendered);
	} else if (cell->type == CELL_TEXT) {
		buf_json(out, cell->text);
	} else if (cell->type == CELL_FLAG) {
		buf_text(out, cell->integer ? "true" : "false");
	} else if (cell->type == CELL_UNKNOWN) {
		buf_text(out, "null");
	} else if (column->flags & COLUMN_QUOTED) {
		buf_char(out, '"');
		put_number(out, column, cell, 0);
		if (cell->type != CELL_NUMBER)
			buf_add(out, ".000000000", 1 + column->decimals);
		buf_char(out, '"');
	} else {
		put_number(out, column, cell, 0);
	}
}

static void json_rows(struct printer *printer, struct table *table)
{
	const struct column *first = table->columns, *last = first + table->nr_columns;
	const struct cell *cell = table->cells, *end = cell + table->nr_cells;
	struct buf *out = printer->out;

	while (cell < end) {
		const struct placement *place = table->placements;
		bool is_first = true;

		for (const struct column *column = first; column < last; column++, place++, cell++) {
			if (cell->type == CELL_ABSENT || !column->key)
				continue;
			if (is_first) {
				buf_char(out, '{');
				buf_add(out, place->text.data + strlen(JSON_COMMA), place->text.len - strlen(JSON_COMMA));
			} else {
				buf_append(out, &place->text);
			}
			is_first = false;
			put_value(out, column, cell);
		}
		buf_text(out, is_first ? "{}\n" : "}\n");
	}
}

const struct syntax json_syntax = { .format = FORMAT_JSON, .lay_out = json_lay_out, .rows = json_rows };
