/* SPDX-License-Identifier: GPL-2.0 */
/* The events and targets of a file, and which of them each row belongs to. */
#ifndef PSTAT_SOURCE_IMPORT_COUNTER_MAP_H
#define PSTAT_SOURCE_IMPORT_COUNTER_MAP_H

#include "source/import/row.h"

struct counter_map {
	struct plan *plan;
	/* A name that comes again in one target is another event, until the caller raises this. */
	u64 interval;
	/* private */
	void *names, *labels, *cgroups;	/* for tsearch() */
	u64 *used_in;			/* per reading: the last interval that had its row */
	int namesake[MAX_EVENTS];	/* the next event of the same name, or 0 */
	bool fractional[MAX_EVENTS];
};

void counter_map_free(struct counter_map *map);

/*
 * The next counter called @name on the target of @row, or NULL. With @add, what is missing is
 * added, which may move other counters, and NULL comes after naming the limit that was passed.
 */
struct counter *counter_map_get(struct counter_map *map, const struct perf_row *row,
				const char *name, bool add);

/* Note what the count in @row tells of its event. */
void counter_map_describe(struct counter_map *map, const struct perf_row *row,
			  const struct counter *counter);
/* Settle units and scales after the last row. @raw: no scale has been applied to the counts. */
void counter_map_finish(struct counter_map *map, bool raw);

/* The count of @row in the units of its event's scale. False if it is too large. */
bool counter_map_count(const struct counter_map *map, const struct perf_row *row, int event,
		       u64 *count);

#endif
