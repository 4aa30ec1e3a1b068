/* SPDX-License-Identifier: GPL-2.0 */
/* One of the files that are compared: its totals and metrics, and whether they can be trusted. */
#ifndef PSTAT_DIFF_DATASET_H
#define PSTAT_DIFF_DATASET_H

#include "aggr/aggr.h"
#include "diff/stats.h"

enum item_kind {
	ITEM_TIME,
	ITEM_CPU_TIME,		/* the workload's user or system time */
	ITEM_SIZE,		/* its peak memory, or its I/O */
	ITEM_EVENT,
	ITEM_METRIC,
	ITEM_FUNCTION,		/* what its own samples stand for in a run */
};

struct function;

struct item {
	enum item_kind kind;
	char *name;		/* an event's, or a metric's id */
	char *title;		/* a metric's display name, or the name again */
	char *meaning;		/* the same for the same thing, however it is spelt */
	char *formula;		/* of a metric that a user has defined; else NULL */
	const char *pmu;
	const char *cgroup;	/* may be empty */
	const char *unit;
	const struct event *event;	/* of ITEM_EVENT */
	const struct function *function;	/* of ITEM_FUNCTION */

	double value;		/* NAN if unknown */
	double noise;		/* standard error over runs, in the value's unit */
	double running;		/* the percentage of the time in which its event was */
	struct mean mean;	/* of the runs' own values, where @value is from rounded mean counts */
	bool whole;		/* a plain count, which @count has exactly */
	u128 count;
	int decimals;
	bool is_percent;	/* so it changes in points */
	bool asked;		/* by -M or --metric */
	bool doubtful;
	bool printed;		/* it is taken as perf printed it */
	bool redundant;		/* other items say the same, or say it better */
	bool additive;		/* the PMUs of a hybrid part each have a part of it */
	bool is_sum;		/* of those parts */
	bool in_sum;		/* it is one of them */
	bool elsewhere;		/* nothing ran on its kind of core, but on another */
	const char *unknown;	/* why @value is NAN */

	/* Of a topdown node: */
	int level;		/* from 1; 0 for any other item */
	char *parent;		/* the id of the node that it is a part of, or NULL */
	double slots;		/* that 100% stands for */
};

/* Whether it comes from what the kernel tells of a workload that has ended. */
static inline bool item_is_usage(const struct item *item)
{
	return item->kind == ITEM_CPU_TIME || item->kind == ITEM_SIZE;
}

struct run_hits {
	struct hit *list;
	u32 nr;
};

struct dataset {
	struct replay *replay;
	struct item *items;	/* the elapsed time comes first */
	int nr_items;
	int runs;		/* that the values are means of; 0 if perf does not say how many */
	bool has_printed;
	int status;		/* the workload's */
	const char *flaw;	/* why its phase is not to be trusted, or NULL */
	/* With selection.keeps_samples: */
	struct samples samples;	/* of all runs */
	struct run_hits *hits;	/* of each */
	int nr_hits;
};

/* Its command as it was typed, or NULL. */
const char *dataset_command(const struct dataset *set);

static inline bool dataset_is_repeated(const struct dataset *set)
{
	return set->runs != 1;
}

/* Whether the file is whole, and its workload succeeded. */
bool dataset_is_sound(const struct dataset *set, struct reason *why);

/*
 * Whether @name, as a gate or -M has it, means @item, which may be NULL. A count is the sum of the
 * PMUs, unless one is named.
 */
bool item_is(const struct item *item, const char *name);

/* Returns 0, or -1 or -EXIT_USAGE after printing an error. It borrows @replay, and dataset_free() is due either way. */
int dataset_load(struct dataset *set, struct replay *replay, const struct selection *selection);
void dataset_free(struct dataset *set);
void item_free(struct item *item);

#endif
