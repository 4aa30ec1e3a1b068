/* SPDX-License-Identifier: GPL-2.0 */
/* Any number of intervals, folded into the fixed number of columns that a plot has room for. */
#ifndef PSTAT_OUTPUT_TIMELINE_H
#define PSTAT_OUTPUT_TIMELINE_H

#include "core/util.h"

#define TIMELINE_COLUMNS	1024

/* A column keeps the marks of every interval in it. */
#define MARK_GAP	BIT(0)
#define MARK_DOUBTFUL	BIT(1)
#define MARK_NEW_RUN	BIT(2)

/* One track in one column. */
struct cell {
	double sum;		/* of value x weight */
	double weight;		/* 0: no value */
	double low, high;
	unsigned int marks;
};

struct timeline {
	struct cell *cells;	/* [column * nr_tracks + track] */
	int nr_tracks;
	int nr_columns;		/* in use: at least half, once there is an interval */
	double step;		/* seconds to a column */
	double length;		/* seconds in all */
};

void timeline_init(struct timeline *line, int nr_tracks);
void timeline_free(struct timeline *line);

/* Append @seconds, more than 0, with a cell for each track. */
void timeline_append(struct timeline *line, double seconds, const struct cell *cells);

static inline struct cell *timeline_cell(const struct timeline *line, int column, int track)
{
	return &line->cells[column * line->nr_tracks + track];
}

/* The cell of a single interval. */
static inline struct cell cell_of(double value, double weight, unsigned int marks)
{
	return (struct cell){ value * weight, weight, value, value, marks };
}

#endif
