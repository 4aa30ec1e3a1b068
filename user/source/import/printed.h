/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping the figures that perf printed. Each becomes an event with EVENT_PRINTED, and a
 * metric of the run that is shown where no formula gives the same id from the counts.
 */
#ifndef PSTAT_SOURCE_IMPORT_PRINTED_H
#define PSTAT_SOURCE_IMPORT_PRINTED_H

#include "source/import/inventory.h"

struct printed_event;

struct printed {
	struct inventory *inventory;
	/* private */
	struct printed_event *events;	/* as the run's */
	int nr_events;
	struct perf_row row;		/* what the inventory is told of a figure */
	char group_pmu[64];		/* of the last group, which perf names only once */
	unsigned int core_exclude;	/* of the last event of the cores */
	double *amounts;		/* per reading: what this interval's row gave */
	double *shares;			/* the part of the time that a figure ran; -1: doubtful */
};

void printed_free(struct printed *printed);

/* First pass: take the figures of @row. Returns 0, or -1 after naming the limit it passed. */
int printed_add(struct printed *printed, const struct perf_row *row);
/* After the last row, add the metrics to the run. @name is the file's. Returns 0 or -1. */
int printed_finish(struct printed *printed, const char *name);

/* Whether perf printed the figure @id anywhere. */
bool printed_has(const struct printed *printed, const char *id);

/* Second pass. @counter is that of the row's own count, or NULL. */
void printed_take(struct printed *printed, const struct perf_row *row,
		  const struct counter *counter);
/* Add the figures of an interval of @duration ns to @readings. */
void printed_end_interval(struct printed *printed, struct reading *readings, u64 duration);

#endif
