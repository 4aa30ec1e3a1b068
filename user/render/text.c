// SPDX-License-Identifier: GPL-2.0
/* Tables as aligned text. A cell that is too wide pushes only as many others as it must. */
#include "util/fold.h"
#include "render/fit.h"

#define LOOKS		(CELL_GOOD | CELL_BAD | CELL_BOLD | CELL_CHOSEN)
#define NR_BARS		8

struct line {
	struct printer *printer;
	struct buf *out;
	int at;			/* the columns that it has so far */
	int edge;		/* where its last cell should end */
	int gap;		/* the blanks that the next cell needs before it, at least */
};

static bool has_percent(const struct cell *cell, const struct form *form)
{
	return cell->flags & CELL_PERCENT && !form->no_percent;
}

static bool takes_room(const struct placement *place, int line)
{
	return place->line == line && place->width && !(place->flags & COLUMN_NOTE);
}

static double number_of(const struct cell *cell, const struct form *form)
{
	double number = cell->type == CELL_SECONDS ? (double)cell->integer / NSEC_PER_SEC : cell->number;

	return form->divisor ? number / form->divisor : number;
}

static const struct numerals *numerals_of(const struct printer *printer, const struct cell *cell,
					  unsigned int column_flags)
{
	return column_flags & COLUMN_PLAIN || cell->type == CELL_SECONDS ? NULL :
									   &printer->renderer.numerals;
}

static void put_bars(struct buf *out, const struct printer *printer, const struct history *history,
		     int width)
{
	static const char * const blocks[NR_BARS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char * const plain[NR_BARS] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	const double *end = history->values + history->nr, *first = end - MIN(history->nr, width);
	double full = history->full;

	for (const double *value = first; value < end; value++)
		full = fmax(full, *value);
	for (const double *value = first; value < end; value++)
		buf_text(out, isnan(*value) ? " " :
			      (printer->renderer.utf8 ? blocks : plain)[lround(*value / full * (NR_BARS - 1))]);
}

void text_put_cell(struct buf *out, const struct printer *printer, const struct cell *cell,
		   const struct form *form, unsigned int column_flags)
{
	const struct numerals *numerals = numerals_of(printer, cell, column_flags);
	int decimals = cell_decimals(cell, form->decimals);

	if (cell->type == CELL_ABSENT || cell->type == CELL_HISTORY)
		return;
	if (cell->type == CELL_UNKNOWN) {
		buf_char(out, '-');
	} else if (cell->type == CELL_FLAG) {
		buf_text(out, cell->integer ? "yes" : "no");
	} else if (cell->type == CELL_TEXT || cell->type == CELL_LABEL) {
		buf_label(out, cell->type == CELL_TEXT ? cell->text : cell->label->text, 0);
	} else if (cell->type == CELL_SECONDS && decimals == 9) {
		buf_decimal(out, cell->integer, decimals, 0, NULL);
	} else {
		bool whole = cell->type == CELL_INTEGER || cell->type == CELL_WIDE;

		if (cell->flags & CELL_ESTIMATE)
			buf_char(out, '~');
		if (cell->flags & CELL_NEGATIVE)
			buf_char(out, '-');
		else if (cell->flags & CELL_SIGNED && (whole || cell->number * (double)tens[decimals] > -0.5))
			buf_char(out, '+');
		if (whole)
			buf_decimal(out, cell_magnitude(cell), 0, 0, numerals);
		else
			buf_fixed(out, number_of(cell, form), decimals, 0, numerals);
		if (has_percent(cell, form))
			buf_char(out, '%');
	}
}

/* Fewer decimals, and then thousands, millions and so on, until @text is at most @width wide. */
static void squeeze(struct buf *text, const struct printer *printer, const struct cell *cell,
		    const struct form *form, int width)
{
	int most_decimals = cell_decimals(cell, form->decimals);
	double number = number_of(cell, form);

	for (const char *prefix = " kMGTPE"; *prefix; prefix++, number /= 1000, most_decimals = 2) {
		if (*prefix != ' ' && prefix[1] && fabs(number) >= 1000)
			continue;
		for (int decimals = most_decimals; decimals >= 0; decimals--) {
			text->len = 0;
			buf_text(text, cell->flags & CELL_ESTIMATE ? "~" : "");
			buf_fixed(text, number, decimals, 0, numerals_of(printer, cell, 0));
			if (*prefix != ' ')
				buf_char(text, *prefix);
			buf_text(text, has_percent(cell, form) ? "%" : "");
			if (text_width(buf_string(text)) <= width)
				return;
		}
	}
}

/* Any cell, in at least @room columns if it is aligned to the right. Returns how many it takes. */
static int put_any(struct printer *printer, const struct column *column,
			    const struct placement *place, const struct cell *cell, int room)
{
	struct buf *text = printer->scratch, *out = printer->out;
	bool narrow = printer->renderer.width && !(cell->flags & CELL_SPANS);
	int width;

	if (cell->type == CELL_LABEL && cell->label->rendered.data) {
		text = &cell->label->rendered;
		width = cell->label->width;
	} else {
		text->len = 0;
		if (cell->type == CELL_HISTORY)
			put_bars(text, printer, cell->history, room);
		text_put_cell(text, printer, cell, place->form, column->flags);
		width = text_width(buf_string(text));
	}
	if (cell->type == CELL_LABEL && !cell->label->rendered.data) {
		buf_room(&cell->label->rendered, 1);
		buf_append(&cell->label->rendered, text);
		cell->label->width = width;
	}
	if (narrow && width > place->width && column->flags & COLUMN_CUT) {
		buf_label_end(out, buf_string(text), place->width);
		return MAX(place->width, (int)strlen("..."));
	}
	if (narrow && width > place->width && column->flags & COLUMN_SQUEEZED &&
	    (cell->type == CELL_NUMBER || cell->type == CELL_SECONDS)) {
		squeeze(text, printer, cell, place->form, place->width);
		width = text_width(buf_string(text));
	}
	if (column->flags & COLUMN_POINTS)
		room += has_percent(cell, place->form) - (cell_decimals(cell, place->decimals) == 2);
	room = column->flags & COLUMN_LEFT || cell->flags & CELL_SPANS ? width : MAX(room, width);
	buf_spaces(out, room - width);
	buf_append(out, text);
	return room;
}

static void begin_look(struct buf *out, unsigned int flags)
{
	buf_text(out, flags & CELL_CHOSEN ? "\033[7m" : flags & CELL_BOLD ? "\033[1m" :
		      flags & CELL_GOOD ? "\033[32m" : "\033[31m");
}

/* It stands in the gap, which keeps the columns straight. */
static void put_mark(struct line *line, const char *mark)
{
	buf_text(line->out, mark);
	line->at++;
	line->gap = 1;
}

static noinline void put_cell(struct line *line, int gap, const struct column *column,
			    const struct placement *place, const struct cell *cell)
{
	bool has_look = cell->flags & LOOKS && line->printer->colour;
	int start = place->start;

	line->edge = start + place->width;
	if (cell->type == CELL_ABSENT)
		return;
	start = MAX(start, line->at + line->gap);
	buf_spaces(line->out, start - line->at);
	if (column->before) {
		buf_text(line->out, column->before);
		start += (int)strlen(column->before);
	}
	if (has_look)
		begin_look(line->out, cell->flags);
	line->at = start + put_any(line->printer, column, place, cell, line->edge - start);
	if (has_look)
		buf_text(line->out, "\033[0m");
	line->gap = gap;
	if (cell->flags & CELL_DOUBTFUL)
		put_mark(line, "?");
}

static void add_note(struct line *line, struct buf *notes, const struct column *column,
		     const struct placement *place, const struct cell *cell)
{
	int width = line->printer->renderer.width;
	const char *words = column->forms->title;

	if (cell->type != CELL_FLAG) {
		buf_text(notes, column->before ?: "");
		text_put_cell(notes, line->printer, cell, place->form, column->flags);
		buf_text(notes, column->after ?: "");
		return;
	}
	if (width && line->at + (int)(notes->len + strlen(words)) > width)
		words = column->forms[1].title ?: words;
	buf_text(notes, words);
}

/* On a terminal, notes move left into the padding before them. */
static noinline void put_notes(struct line *line, const struct table *table, const struct cell *row)
{
	int width = line->printer->renderer.width, padding = line->edge - line->at;
	struct buf *notes = &line->printer->scratch[1];

	notes->len = 0;
	for (int i = 0; i < table->nr_columns; i++)
		if (table->columns[i].flags & COLUMN_NOTE && table->placements[i].line >= 0 &&
		    row[i].type != CELL_ABSENT && (row[i].type != CELL_FLAG || row[i].integer))
			add_note(line, notes, &table->columns[i], &table->placements[i], &row[i]);
	if (width)
		padding = MIN(padding, width - line->at - text_width(buf_string(notes)));
	/* Only perf's rows have their notes in line. */
	buf_spaces(line->out, table->tight ? padding : 0);
	buf_append(line->out, notes);
}

/*
 * A plain number, or a label in ASCII, that fits in its column, which begins at @at in a line of
 * blanks. Returns its end, or NULL for any other cell. It may spoil a block after the end.
 */
static __always_inline char *put_usual_cell(char *at, struct placement *place, const struct cell *cell)
{
	int decimals = cell_decimals(cell, place->decimals), room = place->width, len;
	struct short_number number;
	bool percent;
	u64 units;

	if (cell->type == CELL_LABEL) {
		len = cell->label->width;
		if (!(place->flags & COLUMN_LEFT) || !cell->label->rendered.data ||
		    cell->label->rendered.len != (size_t)len || len > MIN(room, BUF_BLOCK))
			return NULL;
		return (char *)memcpy(at, cell->label->rendered.data, BUF_BLOCK) + len;
	}
	if (same_number(cell, &place->last))
		return (char *)memcpy(at, place->last_text, BUF_BLOCK) + room;
	if (place->flags & COLUMN_LEFT)
		return NULL;
	if (cell->type == CELL_SECONDS && decimals == 9) {
		if (!is_short_time(cell->integer) || room > 16 || put_time(at, cell->integer, room) != at + room)
			return NULL;
		keep_last(place, cell, at, at + room);
		return at + room;
	}
	if (cell->type == CELL_INTEGER)
		decimals = 0;
	if (cell->type != CELL_SECONDS ? !short_units(cell, decimals, &units) :
	    !round_quickly(number_of(cell, place->form), decimals, &units) || !is_short(units, decimals))
		return NULL;
	number = short_number(units, decimals);
	percent = has_percent(cell, place->form);
	len = short_length(number) + percent;
	if (place->flags & COLUMN_POINTS)
		room += percent - (decimals == 2);
	if (len + (int)place->text.len > room || room > place->width)
		return NULL;
	if (place->text.len)
		memcpy(at, place->text.data, 2);
	*put_short(at + room - len, number) = '%';
	return at + room;
}

/* Begin a line with the usual cells, each straight in its place. Returns how many it has dealt with. */
static __always_inline int put_usual_cells(struct line *line, const struct table *table,
					   const struct cell *row, int nth)
{
	unsigned int unusual = (line->printer->colour ? LOOKS : 0) | CELL_DOUBTFUL | CELL_ESTIMATE | CELL_SIGNED;
	struct placement *place = table->placements, *last = place + table->nr_columns;
	size_t room = table->text_width + 2 * BUF_BLOCK;
	char *start = memset(buf_room(line->out, room), ' ', room), *end = start, *next;
	const struct cell *cell = row;

	for (; place < last; place++, cell++) {
		if (cell->type == CELL_ABSENT || place->line != nth || (cell->type == CELL_FLAG && !cell->integer &&
									place->flags & COLUMN_NOTE))
			continue;
		if (!place->is_plain || cell->flags & unusual)
			break;
		next = put_usual_cell(start + place->start, place, cell);
		if (!next)
			break;
		end = memset(next, ' ', BUF_BLOCK);
	}
	line->at = (int)(end - start);
	line->out->len += line->at;
	return (int)(cell - row);
}

static noinline void put_other_cells(struct line *line, const struct table *table, const struct cell *row,
				     int nth, int first)
{
	line->gap = line->at ? table_gap(table) : 0;
	for (int i = 0; i < table->nr_columns; i++)
		if (takes_room(&table->placements[i], nth))
			put_cell(line, table_gap(table), &table->columns[i], &table->placements[i],
				 i < first ? &ABSENT_CELL : &row[i]);
	if (!nth)
		put_notes(line, table, row);
}

/* A further line that would be empty is left out. */
static void put_line(struct printer *printer, const struct table *table, const struct cell *row, int nth)
{
	struct line line = { .printer = printer, .out = printer->out };
	int done = put_usual_cells(&line, table, row, nth);

	if (done < table->nr_columns)
		put_other_cells(&line, table, row, nth, done);
	if (line.at || !nth)
		buf_end_line(printer->out);
}

static void put_titles(struct printer *printer, struct table *table, int nth)
{
	struct line line = { .printer = printer, .out = printer->out };
	size_t start = printer->out->len;

	for (int i = 0; i < table->nr_columns; i++) {
		const struct placement *place = &table->placements[i];
		struct column column = { .flags = place->flags & COLUMN_LEFT };
		struct cell title = cell_text(place->line == nth && *place->form->title ?
					      place->form->title : NULL);

		if (!takes_room(place, nth))
			continue;
		put_cell(&line, table_gap(table), &column, place, &title);
		if (table->columns[i].mark)
			put_mark(&line, table->columns[i].mark);
	}
	buf_end_line(printer->out);
	if (table->commented && printer->out->data[start] == ' ')
		printer->out->data[start] = '#';
}

static void place_line(const struct printer *printer, struct table *table, int nth)
{
	int start = nth ? table->hanging : table->indent;

	for (int i = 0; i < table->nr_columns; i++) {
		const struct column *column = &table->columns[i];
		struct placement *place = &table->placements[i];

		if (place->line != nth)
			continue;
		place->decimals = place->form->decimals;
		place->text.len = 0;
		buf_text(&place->text, column->before ?: "");
		place->is_plain = takes_room(place, nth) && !place->form->divisor && !(column->flags & COLUMN_CUT) &&
				  (column->flags & COLUMN_LEFT ? !column->before :
				   !printer->renderer.numerals.local && (!column->before || place->text.len == 2));
		place->start = start;
		if (takes_room(place, nth))
			start += place->width + table_gap(table);
	}
	table->text_width = MAX(table->text_width, start);
}

static void text_lay_out(struct printer *printer, struct table *table)
{
	struct buf *out = printer->out;

	fit_table(printer, table);
	table->text_width = 0;
	for (int nth = 0; nth < table->nr_lines; nth++)
		place_line(printer, table, nth);
	printer->out = &table->header;
	buf_text(printer->out, table->caption ?: "");
	for (int nth = 0; table->headings && nth < table->nr_lines; nth++)
		put_titles(printer, table, nth);
	printer->out = out;
}

static void text_rows(struct printer *printer, struct table *table)
{
	for (size_t i = 0; i < table->nr_cells; i += table->nr_columns)
		for (int nth = 0; nth < table->nr_lines; nth++)
			put_line(printer, table, &table->cells[i], nth);
}

static void text_lines(struct printer *printer, enum part_type type, const char *text, size_t len)
{
	(void)type;
	if (len)
		buf_add(printer->out, text, len);
}

const struct syntax text_syntax = {
	.format = FORMAT_TEXT, .lay_out = text_lay_out, .rows = text_rows, .text = text_lines,
};
