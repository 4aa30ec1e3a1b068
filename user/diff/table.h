/* SPDX-License-Identifier: GPL-2.0 */
/* A table as aligned text, CSV under a header, or a JSON object per row. */
#ifndef PSTAT_DIFF_TABLE_H
#define PSTAT_DIFF_TABLE_H

#include <math.h>
#include <stdio.h>

#include "util/buffer.h"

/* All zero: text. */
struct table_style {
	const char *separator;
	bool json;
	bool aside;		/* text, on standard error */
};

/* A column is left out of the formats that it has no name for. */
struct table_column {
	const char *title;	/* text */
	const char *key;	/* CSV and JSON */
	bool numeric;
};

struct diff_table {
	struct table_style style;
	/* private */
	const struct table_column *columns;
	int nr_columns, next;
	struct numerals numerals;
	struct buf cell, line;
	struct libscols_table *text;
	struct libscols_line *row;
	int nr_shown;
	bool failed;
};

/* How text shows a number; CSV and JSON always have it plain. */
struct figure_style {
	int decimals;
	bool sign;
	const char *suffix;
};

static inline bool table_is_text(const struct table_style *style)
{
	return !style->separator && !style->json;
}

void diff_table_init(struct diff_table *table, const struct table_style *style,
		     const struct table_column *columns, int nr_columns);

/* Each gives the next column its value, and the last column's ends the row. */
void diff_table_text(struct diff_table *table, const char *text);
void diff_table_flag(struct diff_table *table, bool flag);
void diff_table_count(struct diff_table *table, u128 count, bool negative, bool sign);
/* NAN is unknown. */
void diff_table_figure(struct diff_table *table, double value, struct figure_style style);

/* Prints what is held, and frees. Returns 0, or -1 after printing an error. */
int diff_table_finish(struct diff_table *table);

#endif
