/* SPDX-License-Identifier: GPL-2.0 */
/* One of the two files: its totals and metrics, and whether they can be trusted. */
#ifndef PSTAT_DIFF_SIDE_H
#define PSTAT_DIFF_SIDE_H

#include "diff/shift.h"
#include "aggr/aggr.h"

enum item_kind {
	ITEM_TIME,
	ITEM_CPU_TIME,		/* the workload's user or system time */
	ITEM_EVENT,
	ITEM_METRIC,
};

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

	double value;		/* NAN if unknown */
	double noise;		/* standard error over runs, in the value's unit */
	double running;		/* the percentage of the time in which its event was */
	struct mean mean;	/* of the runs' own values, where @value is from rounded mean counts */
	bool whole;		/* a plain count, which @count has exactly */
	u128 count;
	int decimals;
	bool share;
	bool asked;		/* by -M or --metric */
	bool doubtful;
	bool printed;		/* it is taken as perf printed it */
	bool redundant;		/* other items say the same, or say it better */
	bool additive;		/* the PMUs of a hybrid part each have a part of it */
	bool is_sum;		/* of those parts */
	bool in_sum;		/* it is one of them */
	bool elsewhere;		/* nothing ran on its kind of core, but on another */
	const char *unknown;	/* why @value is NAN */

	/* Of a share of topdown: */
	int level;		/* from 1; 0 for any other item */
	char *parent;		/* the id of the share that it is a part of, or NULL */
	double slots;		/* that 100% stands for */
};

struct side {
	struct replay *replay;
	struct item *items;
	int nr_items;
	int runs;		/* that the values are means of; 0 if perf does not say how many */
	bool has_printed;
	int status;		/* the workload's */
	const char *flaw;	/* why its phase is not to be trusted, or NULL */
};

static inline bool side_is_repeated(const struct side *side)
{
	return side->runs != 1;
}

/* Whether the file is whole, and its workload succeeded. */
bool side_is_sound(const struct side *side, struct reason *why);

/*
 * Whether @name, as a gate or -M has it, means @item, which may be NULL. A count is the sum of the
 * PMUs, unless one is named.
 */
bool item_is(const struct item *item, const char *name);

/* Returns 0, or -1 or -EXIT_USAGE after printing an error. side_free() is due either way. */
int side_load(struct side *side, struct input *in, const struct selection *selection);
void side_free(struct side *side);

/* After the last item of a scope, which begin at @first: add the sums over a hybrid part's PMUs. */
void side_add_sums(struct side *side, int first);

/* Warn where the two were not measured alike. With @any_commands, theirs are meant to differ. */
void side_warn_unlike(const struct side *old, const struct side *new, bool any_commands);

#endif
