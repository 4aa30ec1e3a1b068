/* SPDX-License-Identifier: GPL-2.0 */
/* Spreading a table's columns over as few lines as the terminal's width allows. */
#ifndef PSTAT_OUTPUT_FIT_H
#define PSTAT_OUTPUT_FIT_H

#include "output/brief.h"
#include "output/columns.h"

struct fitted {
	int column;		/* index into columns.list */
	int line;		/* from 0 */
	struct brief brief;
};

/* Starts as all zero. */
struct fit {
	struct fitted *list;
	int nr;
	int nr_lines;
	int indent;		/* of each line but the first */
};

/* What a line has beside its columns. */
struct margins {
	int left;
	int right;		/* of the first line only */
	enum brevity least;
};

/* Off a terminal, everything goes on one line. Columns that have a row of their own are left out. */
void fit_table(struct printer *printer, struct margins margins);

/* Each prints the columns of one @line, and for any but the first begins that line too. */
void fit_put_titles(struct printer *printer, int line);
void fit_put_figures(struct printer *printer, const struct flat *record, int line, bool noise);
/* "(doubtful)" if the record is, and the line that began at @start has room. */
void print_doubt(struct printer *printer, const struct flat *record, size_t start);

#endif
