/* SPDX-License-Identifier: GPL-2.0 */
/* The built-in tables of CPUs, their events and their metrics. Each ends with an empty row. */
#ifndef PSTAT_CATALOG_CATALOG_H
#define PSTAT_CATALOG_CATALOG_H

#include "core/plan.h"

#define LAST_BUILT_IN_LEVEL	2

struct raw_event {
	const char *name;	/* the vendor's; recordings store it */
	u64 config;
};

/* CPUs whose topdown needs events that the kernel does not list in sysfs. */
struct family {
	const char *name;
	const char *vendor;
	int cpu_family;
	struct {
		int first, last;
	} models[6];			/* up to an empty range */
	const struct raw_event *events;
	const struct metric *level1;
	const struct metric *level2;	/* or NULL */
};

/*
 * Level 1 for a file that does not name its CPU, and so not the slots of a cycle. Each slot
 * is counted by just one event, so the sum of them all tells.
 */
struct modelless_topdown {
	const char *name;
	const char *events[6];	/* that the vendor's own formulas name, up to NULL */
	const char *rest;	/* the event that counts the remaining slots */
	const struct metric *level1;
};

/* A vendor's name for one of our nodes. */
struct node_name {
	const char *name;
	const char *id;
};

/* The metrics that are the same on every CPU, in the order of their columns. */
extern const struct metric general_metrics[];
/* Every topdown node that perf may print. The import gives each its formula and its event. */
extern const struct metric printed_nodes[];
/* Those of level 2, in the catalogue and in perf's output. */
extern const struct node_name amd_node_names[];
extern const struct modelless_topdown modelless_topdown[];

/* NULL for a CPU that has no row. */
const struct family *family_of(const struct cpu_id *cpu);
/* Whether it would have one with no_perf_metrics. */
bool cpu_has_guest_family(const struct cpu_id *cpu);
/* NULL if @family, which may be NULL too, has no event of that name. */
const struct raw_event *family_event(const struct family *family, const char *name);

/* Whether each memory channel has two schedulers, which count their traffic apart. */
bool cpu_has_two_schedulers(const struct cpu_id *cpu);

/* The MiB/s that the memory event @id cannot have counted on @cpu. */
double traffic_ceiling(const struct cpu_id *cpu, const struct event_id *id);

/* One spelling for each event that is well known or in a family's table; otherwise NULL. */
const char *catalog_event_name(const struct event_id *id);
/* Whether the event is of no use but for topdown. */
bool catalog_is_topdown(const struct cpu_id *cpu, const struct event_id *id);
/* Whether a hypervisor may filter the event, and any work would otherwise make it count. */
bool catalog_zero_is_suspect(const struct cpu_id *cpu, const struct event_id *id);

/* The built-in topdown node that has this id, or NULL. */
const struct metric *catalog_node(const char *id);
/* The GROUP_* that the metric @id belongs to, or 0. */
unsigned int catalog_group_of(const char *id);
/* Whether @id is that of a built-in metric other than a node. */
bool catalog_is_general(const char *id);

/*
 * Add to the empty list @metrics all that may apply to @plan, in the order of their columns:
 * those that a recording came with, the built-in ones that it lacks, those that it has adopted,
 * and those that the user has @defined, which may be NULL. Topdown's built-in methods come in
 * the order of preference.
 */
void catalog_metrics_for(struct metric_list *metrics, const struct plan *plan,
			 const struct metric_list *defined);

/* Add the built-in methods of topdown for @cpu, unless @metrics has one, and their helpers. */
void catalog_add_topdown(struct metric_list *metrics, const struct cpu_id *cpu);
/* Add one row for each built-in topdown node. */
void catalog_all_nodes(struct metric_list *metrics);

/* Add to the empty list @metrics one row for each id that a user can see, on any CPU. */
void catalog_all_metrics(struct metric_list *metrics);

#endif
