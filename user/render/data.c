// SPDX-License-Identifier: GPL-2.0
/* CSV, and JSON with an object to a line. Each field is written with the separator that follows it. */
#include <ctype.h>

#include "util/json.h"
#include "render/printer.h"

#define JSON_COMMA	", "

static void put_number(struct buf *out, const struct column *column, const struct cell *cell, int width)
{
	if (cell->type == CELL_NUMBER) {
		buf_fixed(out, cell->number, cell_decimals(cell, column->decimals), width, NULL);
	} else if (cell->type == CELL_SECONDS) {
		buf_decimal(out, cell->integer, 9, width, NULL);
	} else {
		if (cell->flags & CELL_NEGATIVE)
			buf_char(out, '-');
		buf_integer(out, cell_magnitude(cell));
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
		if (!column->key || !table->headings)
			continue;
		buf_text(&table->header, table->header.len ? separator : "");
		buf_csv(&table->header, column->key, separator);
	}
	if (table->header.len)
		buf_char(&table->header, '\n');
}

static noinline void put_field(struct buf *out, const char *separator, const struct column *column,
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

/* The usual cells cost no more than their digits, since eight events make 64 of them. */
static void csv_rows(struct printer *printer, struct table *table)
{
	const struct column *first = table->columns, *last = first + table->nr_columns;
	const struct cell *cell = table->cells, *end = cell + table->nr_cells;
	const char *separator = printer->style.separator;
	size_t separator_len = strlen(separator);
	struct buf *out = printer->out;

	while (cell < end) {
		struct placement *place = table->placements;

		for (const struct column *column = first; column < last; column++, place++, cell++) {
			if (cell->type == CELL_LABEL) {
				if (!cell->label->rendered.len)
					put_field(&cell->label->rendered, separator, column, cell, 0);
				buf_append(out, &cell->label->rendered);
			} else if (column->flags & COLUMN_REPEATS && cell->type != CELL_TEXT) {
				if (cell->integer != place->last.integer || cell->type != place->last.type ||
				    cell->type == CELL_WIDE || !place->text.len) {
					place->last = *cell;
					place->text.len = 0;
					put_field(&place->text, separator, column, cell, place->width);
				}
				buf_append(out, &place->text);
			} else if ((cell->type == CELL_NUMBER || cell->type == CELL_INTEGER) && column->key &&
				   !column->after && separator_len == 1) {
				put_number(out, column, cell, 0);
				buf_char(out, *separator);
			} else {
				put_field(out, separator, column, cell, place->width);
			}
		}
		out->len -= separator_len;
		buf_char(out, '\n');
	}
}

const struct syntax csv_syntax = { .format = FORMAT_CSV, .lay_out = csv_lay_out, .rows = csv_rows };

static void json_lay_out(struct printer *printer, struct table *table)
{
	(void)printer;
	for (int i = 0; i < table->nr_columns; i++)
		if (table->columns[i].key && !table->placements[i].text.len)
			jsonw_key(&(struct json_writer){ .out = &table->placements[i].text },
				  table->columns[i].key);
}

static void put_value(struct buf *out, const struct column *column, const struct cell *cell)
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
	struct buf *out = printer->out;

	for (const struct cell *cell = table->cells; cell < table->cells + table->nr_cells;) {
		buf_char(out, '{');
		for (int i = 0; i < table->nr_columns; i++, cell++) {
			if (cell->type == CELL_ABSENT || !table->columns[i].key)
				continue;
			buf_append(out, &table->placements[i].text);
			put_value(out, &table->columns[i], cell);
			buf_text(out, JSON_COMMA);
		}
		out->len -= out->data[out->len - 1] == '{' ? 0 : strlen(JSON_COMMA);
		buf_text(out, "}\n");
	}
}

const struct syntax json_syntax = { .format = FORMAT_JSON, .lay_out = json_lay_out, .rows = json_rows };
