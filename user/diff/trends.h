/* SPDX-License-Identifier: GPL-2.0 */
/* Three files or more: each item across all of them, and the tables that show that. */
#ifndef PSTAT_DIFF_TRENDS_H
#define PSTAT_DIFF_TRENDS_H

#include "diff/compare.h"

/* An item in one file. What is not known is NAN. */
struct point {
	const struct item *item;	/* or NULL */
	double value;			/* without outliers among its runs */
	double reference;		/* what it is held against */
	double level;			/* its own, or that which it shares with its neighbours */
	struct bounds bounds;		/* of the level less the reference */
	bool is_sound;
	bool changed;			/* it is the first of a new level */
	bool is_gradual, is_outlier;
};

struct trend {
	const struct item *item;	/* from the first file that has it */
	struct point *points;		/* per file */
	double noise;			/* in a history: that of one file, as a part of its value; or 0 */
	bool is_shown;			/* gates also see the others */
};

struct trends {
	const struct diff *diff;
	struct trend *list;		/* the elapsed time comes first */
	int nr;
	/* Of a ranking, per file; else NULL. */
	int *order, *ranks;
};

void trends_init(struct trends *trends, const struct diff *diff);
void trends_free(struct trends *trends);

/* As it was recorded, or else the file's name; in a ranking, its command. */
const char *trends_label(const struct trends *trends, int file);
/* The change from a point's reference to its level, as "+5.1%" or "+3.0 pt". With @bounds, its interval. */
void point_write_change(struct buf *out, const struct point *point, bool bounds);

/* It fills @table, which the report borrows. */
void report_trends(struct report *report, struct table *table, const struct trends *trends);

#endif
