/* SPDX-License-Identifier: GPL-2.0 */
/* The renderers that print to a stream, in the format that the command line has chosen. */
#ifndef PSTAT_RENDER_PRINTER_H
#define PSTAT_RENDER_PRINTER_H

#include "util/digits.h"
#include "util/stream.h"
#include "report/report.h"

/* All zero: text. */
struct style {
	const struct syntax *syntax;
	const char *separator;	/* of CSV */
	enum toggle big_num;	/* by default digits are grouped */
	enum toggle colour;
	bool clears;		/* the screen, before each showing of a stream's table */
};

bool style_wants_colour(const struct style *style, int fd);

struct printer;

/* A format. It adds to printer->out. */
struct syntax {
	const char *flag;	/* that asks for it */
	enum format format;
	/* Once for a table, and again for each width: set its placements and its header. */
	void (*lay_out)(struct printer *printer, struct table *table);
	void (*rows)(struct printer *printer, struct table *table);
	/* NULL if the format has only data. */
	void (*text)(struct printer *printer, enum part_type type, const char *text, size_t len);
};

extern const struct syntax text_syntax, markdown_syntax;

/* For a @flag that has one. */
const struct syntax *syntax_find(const char *flag);

static inline bool style_is_text(const struct style *style)
{
	return !style->syntax || style->syntax->format == FORMAT_TEXT;
}

static inline bool style_is_json(const struct style *style)
{
	return style->syntax && style->syntax->format == FORMAT_JSON;
}

struct printer {
	struct renderer renderer;
	const struct syntax *syntax;
	struct style style;
	struct stream stream;
	struct buf *out;
	bool colour;
	struct buf header;	/* the last that was printed; empty if the file is to get one */
	bool has_header;
	int since_header;	/* showings of a stream's table */
	struct buf scratch[2];
};

/* It takes @stream over. */
struct renderer *printer_new(const struct style *style, const struct stream *stream);
/* For a descriptor that we were handed. NULL after printing an error. */
struct renderer *printer_for(const struct style *style, int fd);
/* After log rotation. Returns 0, or -1 after printing an error. */
int printer_reopen(struct renderer *renderer);
/* Print all of a report on standard output, and free it but not its tables. Returns the exit status. */
int print_report(const struct style *style, struct report *report);

/* Set its placements and its header, for the present width. */
void printer_lay_out(struct printer *printer, struct table *table);

static inline int cell_decimals(const struct cell *cell, int of_column)
{
	return of_column == OWN_DECIMALS ? cell->decimals : of_column;
}

/* Whether @cell is a number that is_short() with these @decimals, and then its @units. */
static __always_inline bool short_units(const struct cell *cell, int decimals, u64 *units)
{
	*units = cell->integer;
	if (cell->type == CELL_NUMBER)
		return round_quickly(cell->number, decimals, units) && is_short(*units, decimals);
	return cell->type == CELL_INTEGER && !(cell->flags & CELL_NEGATIVE) && is_short(*units, 0);
}

#define NO_CELL		0xffff	/* a type that none has */

static inline bool same_number(const struct cell *cell, const struct cell *last)
{
	return cell->type == last->type && cell->integer == last->integer;
}

/* @cell, a number or a time, has been written from @text to @end, which is at most a block. */
static inline void keep_last(struct placement *place, const struct cell *cell, const char *text,
			     const char *end)
{
	place->last = *cell;
	place->last_len = end - text;
	memcpy(place->last_text, text, BUF_BLOCK);
}

static inline u128 cell_magnitude(const struct cell *cell)
{
	return cell->type == CELL_WIDE ? *cell->wide : cell->integer;
}

/* One cell as text shows it in @form, unpadded and without colour. */
void text_put_cell(struct buf *out, const struct printer *printer, const struct cell *cell,
		   const struct form *form, unsigned int column_flags);

#endif
