/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running totals as Prometheus's series. All are counters in base units, never rates or shares,
 * so that any scrape period averages rightly.
 */
#ifndef PSTAT_OUTPUT_SERIES_H
#define PSTAT_OUTPUT_SERIES_H

#include "util/buffer.h"
#include "aggr/sink.h"

enum export_id {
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
	NR_EXPORTS,
};

struct series;

/* Each series has a total in each slot. A slot is a scope's, or with --by a cgroup's. */
struct series_set {
	const struct view *view;
	struct series *list;
	int nr;
	char **slots;		/* the labels of each; NULL while it is free */
	int nr_slots;
};

/* The slots are free at first. */
void series_init(struct series_set *set, const struct view *view, int nr_slots);
void series_free(struct series_set *set);
/* Let @slot start from zero with a copy of these @labels or, with NULL, be free. */
void series_assign(struct series_set *set, int slot, const char *labels);

/* Add a scope's interval to @slot. Returns the exports that it was not sound for, as bits. */
unsigned int series_count(struct series_set *set, const struct result *result, int scope, int slot);
/* Returns the exports that have any known total, as bits. */
unsigned int series_print(const struct series_set *set, struct buf *text);

const char *export_name(enum export_id id);
void export_add_label(struct buf *labels, const char *key, const char *value);
void export_print_heading(struct buf *text, const char *name, const char *type, const char *help);

#endif
