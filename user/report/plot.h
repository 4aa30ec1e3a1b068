/* SPDX-License-Identifier: GPL-2.0 */
/* A plot: series over time, in panels above each other. Its size does not grow with its length. */
#ifndef PSTAT_REPORT_PLOT_H
#define PSTAT_REPORT_PLOT_H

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

/* Any number of intervals, folded into the fixed number of columns that a plot has room for. */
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

#define MAX_STRETCH_NAME	64	/* bytes */

enum stretch_kind {
	STRETCH_NONE,		/* no phase is going on */
	STRETCH_PHASE,
	STRETCH_MIXED,		/* several that are too brief to show */
};

/* It lasts until the next begins. */
struct stretch {
	double start;		/* seconds */
	enum stretch_kind kind;
	char name[MAX_STRETCH_NAME + 1];
};

/* Any number of marks, as no more stretches than a plot can tell apart. Starts as all zero. */
struct band {
	struct stretch *list;
	int nr;
};

void band_add(struct band *band, const struct stretch *stretch);
/* Make one of any neighbours that are each shorter than @least seconds. */
void band_fold(struct band *band, double least);
void band_free(struct band *band);

/* Neighbouring tracks on one y axis: rates as lines, or nodes as a stack. */
struct panel {
	char title[96];
	int level;		/* of the nodes; 0 for rates */
	bool plain;		/* it has one value as it is, which its title names */
	double peak;		/* MiB/s that the rates' sum can reach; NAN if unknown */
	const char *peak_words;	/* what stands before "peak" */
	bool peak_doubtful;
	int first;
	int nr;
};

struct series {
	const char *id, *title;
};

struct plot {
	const char *title;
	const char *subtitle;
	double origin;			/* the time axis starts here, seconds */
	struct strip strip;
	struct band band;		/* on the strip's time; empty without marks */
	struct series *series;		/* per track */
	struct panel *panels;
	int nr_panels;
};

#endif
