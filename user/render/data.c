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
		table->placements[i].is_plain = column->key && !column->after && !separator[1];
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

static noinline void put_any_field(struct printer *printer, const struct table *table,
				   const struct placement *place, const struct cell *cell)
{
	const struct column *column = &table->columns[place - table->placements];
	struct buf *text = cell->type == CELL_LABEL ? &cell->label->rendered : printer->out;

	if (text == printer->out || !text->len)
		put_field(text, printer->style.separator, column, cell, place->width);
	if (text != printer->out)
		buf_append(printer->out, text);
}

/*
 * The usual cells cost little more than their digits, since eight events make 72 of them. This
 * writes at most a block at @at, and returns how much, or -1 if the cell is none of those.
 */
static inline ssize_t put_usual_field(char *at, struct placement *place, const struct cell *cell,
				      char separator)
{
	char *end = at;
	int decimals;
	u64 units;

	if (cell->type == CELL_LABEL) {
		size_t len = cell->label->rendered.len;

		if (len - 1 >= BUF_BLOCK)
			return -1;
		memcpy(at, cell->label->rendered.data, BUF_BLOCK);
		return (ssize_t)len;
	}
	if (same_number(cell, &place->last)) {
		memcpy(at, place->last_text, BUF_BLOCK);
		return place->last_len;
	}
	if (!place->is_plain)
		return -1;
	decimals = cell_decimals(cell, place->decimals);
	if (cell->type == CELL_INTEGER && short_units(cell, 0, &units))
		end = put_short(at, short_number(units, 0));
	else if (cell->type == CELL_NUMBER && short_units(cell, decimals, &units))
		end = put_short(at, short_number(units, decimals));
	else if (cell->type == CELL_SECONDS && is_short_time(cell->integer))
		end = put_time(at, cell->integer, place->width);
	else if (cell->type == CELL_ABSENT && place->flags & COLUMN_OPTIONAL)
		return 0;
	else if (cell->type > CELL_UNKNOWN)
		return -1;
	*end++ = separator;
	if (place->flags & COLUMN_REPEATS)
		keep_last(place, cell, at, end);
	return (unsigned int)(end - at);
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
			ssize_t len = put_usual_field(at, place, cell, separator);

			if (len >= 0) {
				at += len;
				continue;
			}
			out->len = at - out->data;
			put_any_field(printer, table, place, cell);
			at = buf_room(out, room);
		}
		at -= separator_len;
		*at++ = '\n';
		out->len = at - out->data;
	}
}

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

static inline void put_member(struct buf *out, const struct column *column, struct placement *place,
			      const struct cell *cell)
{
	size_t start = out->len;

	if (same_number(cell, &place->last)) {
		memcpy(buf_room(out, BUF_BLOCK), place->last_text, BUF_BLOCK);
		out->len += place->last_len;
		return;
	}
	put_value(out, column, cell);
	if (place->flags & COLUMN_REPEATS && cell->type <= CELL_SECONDS && cell->type != CELL_WIDE &&
	    out->len - start <= BUF_BLOCK)
		keep_last(place, cell, out->data + start, out->data + out->len);
}

static void json_rows(struct printer *printer, struct table *table)
{
	const struct column *first = table->columns, *last = first + table->nr_columns;
	const struct cell *cell = table->cells, *end = cell + table->nr_cells;
	struct buf *out = printer->out;

	while (cell < end) {
		struct placement *place = table->placements;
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
			put_member(out, column, place, cell);
		}
		buf_text(out, is_first ? "{}\n" : "}\n");
	}
}

static const struct syntax data_syntaxes[] = {
	{ "field-separator", FORMAT_CSV, csv_lay_out, csv_rows, NULL },
	{ "json-output", FORMAT_JSON, json_lay_out, json_rows, NULL },
};

const struct syntax *syntax_find(const char *flag)
{
	for (size_t i = 0; i < ARRAY_SIZE(data_syntaxes); i++)
		if (!strcmp(flag, data_syntaxes[i].flag))
			return &data_syntaxes[i];
	return strcmp(flag, markdown_syntax.flag) ? &text_syntax : &markdown_syntax;
}
