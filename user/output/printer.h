/* SPDX-License-Identifier: GPL-2.0 */
/* What the layouts share. */
#ifndef PSTAT_OUTPUT_PRINTER_H
#define PSTAT_OUTPUT_PRINTER_H

#include "core/record.h"
#include "output/fit.h"
#include "output/layout.h"
#include "output/rows.h"

struct printer;

struct printer_ops {
	void (*header)(struct printer *printer);	/* or NULL; called once for each width */
	void (*print)(struct printer *printer, const struct result *result);
};

struct printer {
	struct sink sink;
	const struct printer_ops *ops;
	const struct view *view;
	struct roster *roster;	/* with --by, and @view is its own */
	int limit;
	struct style style;
	struct stream stream;
	struct buf *out;
	struct buf header;
	struct numerals numerals;
	int width;		/* of the terminal that text goes to, or 0 */
	bool colour;
	bool has_header;	/* this file already has one */
	int since_header, header_every;	/* intervals */
	bool tree_in_totals;	/* in the place of their table, or after their rows */
	int nr_blocks;		/* of trees, which have a blank line between them */
	bool has_summary;	/* it was printed, so those of the phases are too */
	bool has_phases;	/* CSV has their fields */
	struct mark mark;	/* the last of @nr_marks since an interval was printed */
	u64 mark_time, nr_marks;
	const char *steady;	/* in CSV: the phase that all of the interval in hand lies in, or NULL */
	struct rows rows;
	struct columns columns;
	struct fit fit;
	int field_widths[3];	/* on a terminal: of the scope, the cgroup and the PMU */
};

extern const struct printer_ops rows_text, rows_csv, rows_json;
extern const struct printer_ops columns_text, columns_csv, columns_json;
extern const struct printer_ops tree_text, owners_text, terminal_text;

#define DATA_DECIMALS		6
#define NOISE_SUFFIX		"_stddev"
#define PHASE_KEY		"phase"
#define PHASE_COUNT_KEY		"phase_count"
#define TABLE_TIME_WIDTH	8
#define TIMESTAMP_WIDTH		((int)sizeof("2026-01-02T03:04:05.678Z"))

/* For text. */
void print_header_start(struct printer *printer);
void print_timestamp(struct printer *printer, const struct interval *interval);
void print_banner(struct printer *printer, const struct result *result);
/* The phase that has begun since the last interval. */
void print_marks(struct printer *printer);
void print_footer(struct printer *printer, const struct result *result);
void print_verdict(struct printer *printer, const struct result *result);
/* After the totals of --per-channel. */
void print_balance(struct printer *printer, const struct result *result);
/* Above a table, if any of its columns is taken as perf printed it. */
void print_printed_legend(struct printer *printer);
/* It needs printer->columns. After rows, it leaves out the figures that are no shares. */
void print_tree(struct printer *printer, const struct result *result);
/* Whether a tree with more than two levels is shown. */
bool tree_is_deep(const struct metrics *metrics);

static inline void begin_colour(struct printer *printer, enum colour colour)
{
	if (printer->colour && colour != COLOUR_NONE)
		buf_text(printer->out, colour == COLOUR_GREEN ? "\033[32m" : "\033[31m");
}

static inline void end_colour(struct printer *printer, enum colour colour)
{
	if (printer->colour && colour != COLOUR_NONE)
		buf_text(printer->out, "\033[0m");
}

/* A figure in its colour, with @suffix after it unless that is 0. */
static inline void print_coloured(struct printer *printer, enum colour colour, double value,
				  int decimals, int width, char suffix)
{
	begin_colour(printer, colour);
	buf_fixed(printer->out, value, decimals, width, &printer->numerals);
	if (suffix)
		buf_char(printer->out, suffix);
	end_colour(printer, colour);
}

/* Whether @result is the summary that comes after printed intervals. */
static inline bool follows_intervals(const struct printer *printer, const struct result *result)
{
	return result->nr_runs && printer->style.intervals;
}

/* The phase that all of @result lies in, or NULL. */
static inline const char *phase_of(const struct printer *printer, const struct result *result)
{
	return result->phase ?: printer->view->phase;
}

/* It is a mean over the runs, and mostly a whole number. */
static inline void put_phase_count(struct buf *out, const struct result *result)
{
	buf_fixed(out, result->phase_count, result->phase_count == floor(result->phase_count) ? 0 : 2,
		  0, NULL);
}

/* The first column of a table. */
static inline void print_time(struct printer *printer, const struct result *result)
{
	u64 time = result->interval->time;

	if (follows_intervals(printer, result) || !time)
		buf_printf(printer->out, "%*s", TABLE_TIME_WIDTH, "summary");
	else
		buf_decimal(printer->out, ((u128)time + NSEC_PER_MSEC / 2) / NSEC_PER_MSEC, 3,
			    TABLE_TIME_WIDTH, NULL);
}

/* The CPUs that the row's event is counted on. */
static inline unsigned int row_cpus(const struct printer *printer, const struct row *row)
{
	const unsigned int *cpus = printer->view->scopes.list[row->scope].cpus;
	unsigned int nr = cpus[row->rplan - printer->rows.rplans];

	for (int next = row->rplan->next; next; next = printer->rows.rplans[next].next)
		nr += cpus[next];
	return nr;
}

/* What heads the scopes' names. */
static inline const char *scope_heading(const struct scopes *scopes)
{
	if (scopes->aggr == AGGR_TASK)
		return task_kind_names[scopes->by];
	return scopes->aggr == AGGR_CPU ? "CPU" : aggr_names[scopes->aggr];
}

/* Whether a scope holds several CPUs, whose number is then printed. */
static inline bool counts_cpus(const struct scopes *scopes)
{
	return scopes->aggr != AGGR_GLOBAL && scopes->aggr < AGGR_CPU;
}

#endif
