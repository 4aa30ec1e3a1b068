/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping the metrics that perf printed. Each becomes an event with EVENT_PRINTED, and a
 * metric of the plan that is shown where no formula gives the same id from the counts.
 */
#ifndef PSTAT_SOURCE_IMPORT_PRINTED_H
#define PSTAT_SOURCE_IMPORT_PRINTED_H

#include "source/import/counter_map.h"

struct printed_event {
	struct printed_value title;	/* of TITLE_NONE for a count, or a metric that is dropped */
	double least, most;
	int decimals;		/* that its values need */
	bool in_table;
	double offset;		/* is added to keep the count from being negative */
	int weight_event;		/* the event that weighs it, or -1 */
};

struct printed {
	struct counter_map *map;
	struct plan *plan;
	/* private */
	struct printed_event events[MAX_EVENTS];	/* as the plan's */
	char group_pmu[64];		/* of the last group, which perf names only once */
	unsigned int core_exclude;	/* of the last event of the cores */
	/* In the second pass, per reading: what this interval's row gave. */
	struct printed_reading {
		double amount;
		double ratio;	/* the part of the time that a metric ran; -1: doubtful */
	} *readings;
};

/*
 * Take the metrics of @row, in either pass. @counter is that of its own count, or NULL.
 * Returns 0, or -1 after naming the limit that was passed.
 */
int printed_add(struct printed *printed, const struct perf_row *row, const struct counter *counter);
/* After the last row, add the metrics to the plan. @name is the file's. Returns 0 or -1. */
int printed_finish(struct printed *printed, const char *name);

/* Whether perf printed the metric @id anywhere. */
bool printed_has(const struct printed *printed, const char *id);

/* Add the metrics of an interval of @duration ns to @readings. */
void printed_end_interval(struct printed *printed, struct reading *readings, u64 duration);

#endif
