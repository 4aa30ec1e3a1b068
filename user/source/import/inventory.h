/* SPDX-License-Identifier: GPL-2.0 */
/* The events and targets of a file, and which of them each row belongs to. */
#ifndef PSTAT_SOURCE_IMPORT_INVENTORY_H
#define PSTAT_SOURCE_IMPORT_INVENTORY_H

#include "source/import/row.h"

struct inventory_target;

struct inventory {
	struct plan *plan;
	/* private */
	void *names, *labels, *cgroups;	/* for tsearch() */
	struct inventory_target *targets;
	int namesake[MAX_EVENTS];	/* the next event of the same name, or 0 */
	bool fractional[MAX_EVENTS];
};

struct position {
	int target;
	int event;
};

/* NULL if no row has stood at @position. */
static inline struct counter *inventory_counter(const struct inventory *inventory,
						const struct position *position)
{
	return target_counter(&inventory->plan->targets.list[position->target], position->event);
}

void inventory_free(struct inventory *inventory);

/* Until the next call, a name that comes again in one target is another event. */
void inventory_next_interval(struct inventory *inventory);

/* Whether the inventory has a position for @row that this interval has not used. */
bool inventory_find(struct inventory *inventory, const struct perf_row *row,
		    struct position *position);

/* Give @row a position. Returns 0, or -1 after naming the limit that was passed. */
int inventory_add(struct inventory *inventory, const struct perf_row *row,
		  struct position *position);

/* Settle units and scales after the last row. @raw: no scale has been applied to the counts. */
void inventory_finish(struct inventory *inventory, bool raw);

/* The count of @row in the units of its event's scale. False if it is too large. */
bool inventory_count(const struct inventory *inventory, const struct perf_row *row, int event,
		     u64 *count);

#endif
