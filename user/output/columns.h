/* SPDX-License-Identifier: GPL-2.0 */
/* The layout with a column per metric: what is in a record, whatever its format. */
#ifndef PSTAT_OUTPUT_COLUMNS_H
#define PSTAT_OUTPUT_COLUMNS_H

#include "lib/buffer.h"
#include "pipeline/sink.h"

struct column {
	const struct binding *named;	/* gives it its id and title */
	int shared;			/* the binding that is no one PMU's, or -1 */
	int of_pmu[NR_HYBRID_PMUS];	/* on a hybrid part each PMU's, or -1 */
	int width;			/* these three in text */
	int decimals;
	char suffix;
	struct buf key;			/* its id as a JSON string */
};

struct columns {
	struct column *list;
	int nr;
	bool hybrid;		/* each scope has a record per PMU */
	int pmu_width;		/* of the longest PMU's name */
	const struct figure **cells;
};

struct record {
	const struct result *result;
	int scope;
	const char *pmu;
	const struct figure **cells;	/* per column */
	bool doubtful;			/* any of them */
};

struct printer;

void columns_init(struct columns *columns, const struct view *view, bool text);
void columns_free(struct columns *columns);
void columns_walk(struct printer *printer, const struct result *result,
		  void (*print)(struct printer *printer, const struct record *record));

/* A cell's spread over runs, or NAN if it has none. */
double record_noise(const struct record *record, int column);

#endif
