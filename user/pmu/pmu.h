/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that the kernel lists in sysfs. */
#ifndef PSTAT_PMU_PMU_H
#define PSTAT_PMU_PMU_H

#include "core/plan.h"

#define PMU_DIR		"/sys/bus/event_source/devices"
#define WILDCARDS	"*?["
#define CPU_TERM	"cpu="

#define NO_CORE_PMU \
	"the kernel sees no hardware counters; a virtual machine needs its PMU passed through"

/* The names of all PMUs, up to a NULL. One that is loaded later shows after pmu_rescan(). */
char * const *pmu_names(void);
void pmu_rescan(void);
#define for_each_pmu(pmu) \
	for (char * const *at_ = pmu_names(), *(pmu); ((pmu) = *at_); at_++)

/* These list names in natural order. */
void pmu_list(struct names *pmus);
void pmu_list_aliases(const char *pmu, struct names *aliases);
/* @name itself if it exists, else each that pmu_is_called() it, else each with "uncore_" too. */
void pmu_list_instances(const char *name, struct names *pmus);

/* Fill the empty @cores. There are none if the cores have no counters. */
void pmu_find_cores(struct cores *cores);
/*
 * Whether each core event has to name its PMU. Intel's kernel driver hands a generic or raw event
 * to the biggest cores. Arm's picks the PMU of the event's CPU, and the first for that of a task.
 */
bool pmu_must_be_named(const struct plan *plan);

/*
 * Whether @pmu is @name with or without a number after it, or matches its wildcards. Commas
 * separate parts that each may have a number, as in the catalogue's "hisi_sccl,ddrc".
 */
bool pmu_is_called(const char *pmu, const char *name);

bool pmu_exists(const char *pmu);
bool pmu_has_alias(const char *pmu, const char *alias);

/* Whether @pmu has an event or a format for @term, which may have its "=VALUE". */
bool pmu_has_term(const char *pmu, struct span term);

/* Offer the names in its @folder, which is "events" or "format". */
void pmu_suggest(const char *pmu, const char *folder, struct suggestion *hint);

/* Whether @word is a raw event such as r1c2. An event or term of @pmu, such as "read", is not. */
bool pmu_parse_raw(const char *pmu, const char *word, u64 *config);

/*
 * Set the type, configs, unit and scale of @event from "alias,term=N,...". Returns 0, or with @why
 * -1, or -EXIT_USAGE if @terms are at fault.
 */
int pmu_configure(const char *pmu, const char *terms, struct event *event, struct reason *why);

#endif
