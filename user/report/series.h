/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running totals as Prometheus's series. All are counters in base units, never rates or percentages,
 * so that any scrape period averages rightly.
 */
#ifndef PSTAT_REPORT_SERIES_H
#define PSTAT_REPORT_SERIES_H

#include "aggr/result.h"
#include "report/report.h"

enum family_id {
	X_MEMORY,
	X_LEVEL1,
	X_LEVEL2,
	X_EVENTS,
	X_EVENT_BYTES,
	X_EVENT_SECONDS,
	X_EVENT_JOULES,
	X_ENABLED,
	X_RUNNING,
	X_CGROUP_SECONDS,
	X_CGROUP_TRAFFIC,
	X_CGROUP_EVENTS,
	X_CGROUP_LEVEL1,
	X_DOUBTFUL,
	X_PEAK,
	X_PERCENT_OF_PEAK,
	X_CGROUP_DOUBTFUL,
	X_UPDATED,
	NR_FAMILIES,
};

/* In the order in which they are printed. Those from L_SCOPE on are a slot's. */
enum label_id {
	L_METRIC, L_DIRECTION, L_CATEGORY, L_PMU, L_MODE, L_EVENT, L_UNIT, L_BASIS, L_COPY,
	L_SCOPE, L_CGROUP, L_INDEX,
	NR_LABELS,
};

/* Each is NULL where it does not apply. */
struct labels {
	const char *of[NR_LABELS];
};

struct counter_series;

/* Each series has a total in each slot. A slot is a scope's, or with --by a cgroup's. */
struct series_set {
	const struct view *view;
	struct counter_series *list;
	int nr;
	struct labels *slots;
	int nr_slots;
	struct names held;	/* the labels that are no one else's */
};

/* Choose the series of a @view. The slots have no labels at first. */
void series_init(struct series_set *set, const struct view *view, int nr_slots);
void series_free(struct series_set *set);
/* Let @slot start from zero. */
void series_reset(struct series_set *set, int slot);
/* Add a scope's interval to @slot. Returns the families that it was not sound for, as bits. */
unsigned int series_count(struct series_set *set, const struct result *result, int scope, int slot);
/* Give the table of each family a row for each total that is known. */
void series_put(const struct series_set *set, struct table tables[NR_FAMILIES]);

/* @scope is the name of the label L_SCOPE. */
void families_init(struct table tables[NR_FAMILIES], const char *scope);
/* A row with the labels of both @own and @slot, which may be NULL. */
void family_put(struct table tables[NR_FAMILIES], enum family_id id, const struct labels *own,
		const struct labels *slot, double value);

#endif
