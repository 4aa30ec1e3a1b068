/* SPDX-License-Identifier: GPL-2.0 */
/* The events and places of a file, and which of them each row belongs to. */
#ifndef PSTAT_IMPORT_LAYOUT_H
#define PSTAT_IMPORT_LAYOUT_H

#include "import/row.h"

struct layout_place;

struct layout {
	struct run *run;
	int nr_cells;		/* pairs of place and event that have a row */
	/* private */
	void *names, *labels;	/* for tsearch() */
	struct layout_place *places;
	int namesake[MAX_EVENTS];	/* the next event of the same name, or 0 */
	bool fractional[MAX_EVENTS];
};

struct cell {
	int place;
	int event;
};

void layout_free(struct layout *layout);

/* Until the next call, a name that comes again in one place is another event. */
void layout_next_interval(struct layout *layout);

/* Whether the layout has a cell for @row that this interval has not used. */
bool layout_find(struct layout *layout, const struct row *row, struct cell *cell);

/* Take @row into the layout. Returns 0, or -1 after naming the limit that was passed. */
int layout_add(struct layout *layout, const struct row *row);

/* Settle units and scales after the last row. @raw: no scale has been applied to the counts. */
void layout_finish(struct layout *layout, bool raw);

/* The count of @row in the units of its event's scale. False if it is too large. */
bool layout_count(const struct layout *layout, const struct row *row, int event, u64 *count);

#endif
