/* SPDX-License-Identifier: GPL-2.0 */
/* Any number of intervals, folded into the fixed number of columns that a plot has room for. */
#ifndef PSTAT_OUTPUT_STRIP_H
#define PSTAT_OUTPUT_STRIP_H

#include "util/util.h"

#define MAX_COLUMNS	1024

/* A column keeps the marks of every interval in it. */
#define MARK_GAP	BIT(0)
#define MARK_DOUBTFUL	BIT(1)
#define MARK_NEW_RUN	BIT(2)
#define MARK_PAUSED	BIT(3)

/* One track in one column. */
struct bin {
	double sum;		/* of value x weight */
	double weight;		/* 0: no value */
	double low, high;
	unsigned int marks;
};

struct strip {
	struct bin *bins;	/* [column * nr_tracks + track] */
	int nr_tracks;
	int nr_columns;		/* in use: at least half, once there is an interval */
	double step;		/* seconds to a column */
	double length;		/* seconds in all */
};

void strip_init(struct strip *strip, int nr_tracks);
void strip_free(struct strip *strip);

/* Append @seconds, more than 0, with a bin for each track. */
void strip_append(struct strip *strip, double seconds, const struct bin *bins);

static inline struct bin *strip_bin(const struct strip *strip, int column, int track)
{
	return &strip->bins[column * strip->nr_tracks + track];
}

/* The bin of a single interval. */
static inline struct bin bin_of(double value, double weight, unsigned int marks)
{
	return (struct bin){ value * weight, weight, value, value, marks };
}

#endif
