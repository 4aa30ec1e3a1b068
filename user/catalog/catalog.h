/* SPDX-License-Identifier: GPL-2.0 */
/* Looking up what pstat knows of CPUs, their events and their metrics. */
#ifndef PSTAT_CATALOG_CATALOG_H
#define PSTAT_CATALOG_CATALOG_H

#include "catalog/families.h"

#define LAST_BUILT_IN_LEVEL	2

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

/* One spelling for each event that is well known or in a table of families[]; otherwise NULL. */
const char *catalog_event_name(const struct event_id *id);
/* Whether the event is of no use but for topdown. */
bool catalog_is_topdown(const struct cpu_id *cpu, const struct event_id *id);
/* Whether a hypervisor may filter the event, and any work would otherwise make it count. */
bool catalog_zero_is_suspect(const struct cpu_id *cpu, const struct event_id *id);

/* The built-in share of topdown that has this id, or NULL. */
const struct metric *catalog_share(const char *id);
/* The GROUP_* that the metric @id belongs to, or 0. */
unsigned int catalog_group_of(const char *id);
/* Whether @id is that of a built-in metric other than a share. */
bool catalog_is_general(const char *id);

/*
 * Add to the empty list @metrics all that may apply to @plan, in the order of their columns:
 * those that a recording came with, the built-in ones that it lacks, those that it has adopted,
 * and those that the user has @defined, which may be NULL. Topdown's built-in methods come in
 * the order of preference.
 */
void catalog_metrics_for(struct metric_list *metrics, const struct plan *plan,
			 const struct metric_list *defined);

/* Add to the empty list @metrics one row for each id that a user can see, on any CPU. */
void catalog_all_metrics(struct metric_list *metrics);

#endif
