/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report is what a command has to say: tables, plots, findings and the text between them.
 * A renderer turns it into one format, and knows nothing else.
 */
#ifndef PSTAT_REPORT_REPORT_H
#define PSTAT_REPORT_REPORT_H

#include <math.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "util/names.h"

enum cell_type {
	CELL_ABSENT,		/* it does not apply: blank, and JSON leaves the key out */
	CELL_UNKNOWN,		/* "-", empty or null */
	CELL_NUMBER,
	CELL_INTEGER,
	CELL_WIDE,		/* an integer of more than 64 bits */
	CELL_SECONDS,		/* .integer, in ns */
	CELL_FLAG,		/* .integer */
	CELL_TEXT,		/* anyone's; CSV too replaces what cannot be printed */
	CELL_LABEL,
	CELL_HISTORY,		/* only for text */
};

#define CELL_NEGATIVE	BIT(0)	/* of an integer */
/* Only text shows these. */
#define CELL_DOUBTFUL	BIT(1)
#define CELL_ESTIMATE	BIT(2)
#define CELL_PERCENT	BIT(3)
#define CELL_SIGNED	BIT(4)	/* with a '+' if it is positive */
#define CELL_GOOD	BIT(5)
#define CELL_BAD	BIT(6)
#define CELL_BOLD	BIT(7)
#define CELL_SPANS	BIT(8)	/* it is never cut, and runs on over the absent cells after it */
#define CELL_CHOSEN	BIT(9)	/* by the user, on a screen */

/* A text that is in many rows, and so is made safe for its format only once. Starts as all zero. */
struct label {
	char *text;
	/* the renderer's */
	struct buf rendered;
	int width;
};

/* Recent values, oldest first, for a row of bars. The highest bar is @full, or the largest value. */
struct history {
	const double *values;
	int nr;
	double full;
};

struct cell {
	union {
		double number;
		u64 integer;
		const u128 *wide;
		const char *text;
		struct label *label;
		const struct history *history;
	};
	unsigned short type;
	unsigned short decimals;	/* where its column has OWN_DECIMALS */
	unsigned int flags;
};

#define OWN_DECIMALS	(-1)
#define DATA_DECIMALS	6	/* the usual ones in CSV and JSON */

/*
 * How text shows a column.
 * With a width of 0 it is as wide as its title and its cells, and with -N at least N.
 */
struct form {
	const char *title;
	int width;
	int decimals;
	int divisor;		/* for a larger unit, or 0 */
	bool no_percent;	/* the title has the sign */
};

#define NR_FORMS	3
#define FORM(title_, width_, decimals_)	{ .title = (title_), .width = (width_), .decimals = (decimals_) }

#define COLUMN_LEFT	BIT(0)	/* aligned to the left */
#define COLUMN_PLAIN	BIT(1)	/* its numbers are ids, whose digits are never grouped */
#define COLUMN_ELASTIC	BIT(2)	/* on a terminal it takes the room that is left, and at least its width */
#define COLUMN_CUT	BIT(3)	/* on a terminal, a text that is too long loses its beginning */
#define COLUMN_SQUEEZED	BIT(4)	/* and a number its decimals, and then it gets a k, M or G */
#define COLUMN_BREAKS	BIT(5)	/* it begins a further line, unless all the rest fits */
#define COLUMN_POINTS	BIT(6)	/* as in perf, two and three decimals have their points in line */
/*
 * It has no heading, and stands unpadded at the end of its row. A flag that is set prints its
 * title or, where that has no room, the title of the second form.
 */
#define COLUMN_NOTE	BIT(7)
#define COLUMN_OPTIONAL	BIT(8)	/* CSV has no field where its cell is absent */
#define COLUMN_PADDED	BIT(9)	/* CSV pads it to the width of its first form, as perf does the time */
#define COLUMN_QUOTED	BIT(10)	/* JSON has its numbers as strings, with decimals even if whole */
#define COLUMN_REPEATS	BIT(11)	/* a cell is mostly the same as the one above it */

/* What a table that is too wide gives up first has the lowest. Any between these may be used. */
#define PRIORITY_SPARE	(-1)	/* left out as soon as titles have to be short */
#define PRIORITY_PINNED	100	/* stays, and stays on the first line */

struct column {
	const char *key;	/* in CSV, JSON and Prometheus, which leave it out if this is NULL */
	int decimals;		/* there */
	/*
	 * For people, who do not get it if the first has no title. Each is shorter than the one
	 * before, or has no title and is the same.
	 */
	struct form forms[NR_FORMS];
	int priority;
	unsigned int flags;
	const char *before, *after;	/* around each value, or NULL; CSV has only @after */
	const char *mark;	/* one character after its title, or NULL */
};

enum headings {
	HEADINGS_NONE,
	HEADINGS_ALWAYS,
	/* The table is shown again and again, with new rows. CSV has them once, and text now and then. */
	HEADINGS_STREAM,
	HEADINGS_BLOCKS,	/* the same, and text sets each showing apart */
};

/* How a renderer has laid a column out. */
struct placement {
	const struct form *form;
	int start, width, decimals;
	int line;		/* from 0; -1 if it is left out */
	unsigned int flags;	/* of its column */
	bool is_plain;		/* its numbers need nothing but their digits */
	struct buf text;	/* what comes before each value */
	struct cell last;	/* with COLUMN_REPEATS */
	char last_text[BUF_BLOCK];
	unsigned int last_len;
};

/* Starts as all zero. */
struct table {
	enum headings headings;
	int indent;
	bool tight;		/* text has one blank between its columns, and not two */
	bool commented;		/* its headings begin with a '#', so that a script can pass over them */
	bool drops;		/* columns that do not fit are left out, and get no further line */
	const char *caption;	/* whole lines of text above the headings, or NULL */
	const char *name, *help;	/* as a family of Prometheus's; "_total" makes it a counter */

	struct column *columns;
	int nr_columns;
	struct cell *cells;	/* row by row */
	size_t nr_cells;

	/* the renderer's */
	struct placement *placements;	/* per column; NULL until it is first shown */
	struct buf header;
	int fitted_to, nr_lines, hanging, text_width;
	/* private */
	size_t room;
	struct names held[2];	/* for as long as the rows, and as the table */
};

/* Before its first row. Returns the index of the first that it adds. */
int table_add_columns(struct table *table, const struct column *columns, int nr);
void table_free(struct table *table);
/* Drop the rows. */
void table_clear(struct table *table);

void table_grow(struct table *table, size_t more);

#define SPARE_CELLS	5	/* after the last, so that rows can be copied in blocks of a constant length */

/* Room for @nr more cells, which are not set. It may move those that are there. */
static inline struct cell *table_extend(struct table *table, size_t nr)
{
	if (table->nr_cells + nr > table->room)
		table_grow(table, nr);
	table->nr_cells += nr;
	return table->cells + table->nr_cells - nr;
}

/* A further row of absent cells. */
static inline struct cell *table_add_row(struct table *table)
{
	return memset(table_extend(table, table->nr_columns), 0,
		      table->nr_columns * sizeof(struct cell));
}

/* Give the next column its cell. The last column's ends the row. */
static inline void table_put(struct table *table, struct cell cell)
{
	*table_extend(table, 1) = cell;
}

/* A cell with a text that the table holds until its rows are dropped. */
__printf(2, 3) struct cell table_printf(struct table *table, const char *fmt, ...);
/* A copy that lasts as long as the table, for a title or a caption. */
const char *table_keep(struct table *table, const char *text);
struct cell table_wide(struct table *table, u128 integer);

static inline struct cell cell_integer(u64 integer)
{
	return (struct cell){ .integer = integer, .type = CELL_INTEGER };
}

static inline struct cell table_integer(struct table *table, u128 integer)
{
	return integer >> 64 ? table_wide(table, integer) : cell_integer(integer);
}

/* NAN is unknown. */
static inline struct cell cell_number(double number, int decimals, unsigned int flags)
{
	return (struct cell){
		.number = number,
		.type = isnan(number) ? CELL_UNKNOWN : CELL_NUMBER,
		.decimals = decimals,
		.flags = flags,
	};
}

/* 0 is unknown. */
static inline struct cell cell_seconds(u64 ns)
{
	return (struct cell){ .integer = ns, .type = ns ? CELL_SECONDS : CELL_UNKNOWN };
}

static inline struct cell cell_flag(bool flag)
{
	return (struct cell){ .integer = flag, .type = CELL_FLAG };
}

/* It borrows @text. NULL is absent. */
static inline struct cell cell_text(const char *text)
{
	return (struct cell){ .text = text, .type = text ? CELL_TEXT : CELL_ABSENT };
}

static inline struct cell cell_label(struct label *label)
{
	return (struct cell){ .label = label, .type = CELL_LABEL };
}

#define ABSENT_CELL	((struct cell){ .type = CELL_ABSENT })
#define UNKNOWN_CELL	((struct cell){ .type = CELL_UNKNOWN })

void label_set(struct label *label, const char *text);
void label_free(struct label *label);

enum part_type {
	PART_TEXT,		/* whole lines, for people */
	PART_FINDING,		/* the same, with what the values mean */
	PART_FOOTER,		/* the same, for the foot of a screen */
	PART_NAME,		/* anyone's word, within a line that the text around it has */
	PART_TABLE,
	PART_PLOT,
};

struct plot;

struct part {
	enum part_type type;
	size_t start;		/* in report.text, up to where the next part starts */
	const char *id;		/* what a finding is about */
	struct table *table;
	const struct plot *plot;
};

/* Starts as all zero. It borrows its tables and plots. */
struct report {
	struct part *parts;
	int nr, room;
	struct buf text;
	bool is_final;		/* it has totals, which no later report replaces */
};

static inline size_t report_part_length(const struct report *report, const struct part *part)
{
	return (part + 1 < report->parts + report->nr ? part[1].start : report->text.len) - part->start;
}

/* The text of a new part is to be added to the buffer that this returns. */
struct buf *report_add(struct report *report, struct part part);
void report_free(struct report *report);

static inline struct buf *report_text(struct report *report)
{
	return report_add(report, (struct part){ .type = PART_TEXT });
}

static inline struct buf *report_finding(struct report *report, const char *id)
{
	return report_add(report, (struct part){ .type = PART_FINDING, .id = id });
}

static inline void report_table(struct report *report, struct table *table)
{
	report_add(report, (struct part){ .type = PART_TABLE, .table = table });
}

enum toggle {
	TOGGLE_AUTO,
	TOGGLE_ON,
	TOGGLE_OFF,
};

/* Which of a command's fields a renderer is to be given. */
enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

struct renderer;

/* They return 0, or -1 after printing an error, or STREAM_CLOSED when nobody reads any more. */
struct renderer_ops {
	int (*render)(struct renderer *renderer, const struct report *report);
	/* The rest may be NULL. */
	int (*flush)(struct renderer *renderer);
	/* Bring the width and the height up to date. */
	void (*measure)(struct renderer *renderer);
	/* Whether @table has the headings of the file that is being appended to. */
	bool (*continues)(struct renderer *renderer, struct table *table);
	/* Frees the renderer. */
	int (*close)(struct renderer *renderer);
};

struct renderer {
	const struct renderer_ops *ops;
	enum format format;
	struct numerals numerals;	/* for the numbers in a report's text */
	int width, height;		/* of a terminal; otherwise 0 */
	bool utf8;		/* a screen can show more than ASCII */
};

/* Hand the report over, and then empty it and its tables. */
int report_render(struct report *report, struct renderer *renderer);

static inline int renderer_flush(struct renderer *renderer)
{
	return renderer->ops->flush ? renderer->ops->flush(renderer) : 0;
}

static inline int renderer_close(struct renderer *renderer)
{
	return renderer ? renderer->ops->close(renderer) : 0;
}

#endif
