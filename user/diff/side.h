/* SPDX-License-Identifier: GPL-2.0 */
/* One of the two files: its totals and metrics, and whether they can be trusted. */
#ifndef PSTAT_DIFF_SIDE_H
#define PSTAT_DIFF_SIDE_H

#include "pipeline/replay.h"

enum item_kind {
	ITEM_TIME,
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
	bool whole;		/* a plain count, which @count has exactly */
	u128 count;
	int decimals;
	bool share;
	bool asked;		/* by -M or --metric */
	bool doubtful;
	bool printed;		/* it is taken as perf printed it */
	const char *unknown;	/* why @value is NAN */
};

struct side {
	struct replay *replay;
	struct item *items;
	int nr_items;
	bool repeated;		/* the values are means over runs */
	bool has_printed;
	int status;		/* the workload's */
};

/* Whether @name, as a gate or -M has it, means @item, which may be NULL. */
bool item_is(const struct item *item, const char *name);

/* Returns 0, or -1 or -EXIT_USAGE after printing an error. side_free() is due either way. */
int side_load(struct side *side, struct input *in, const struct selection *selection);
void side_free(struct side *side);

/* Warn where the two were not measured alike. */
void side_warn_unlike(const struct side *old, const struct side *new);

#endif
