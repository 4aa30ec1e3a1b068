/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that the kernel lists in sysfs. */
#ifndef PSTAT_PLATFORM_PMU_H
#define PSTAT_PLATFORM_PMU_H

#include "model/run.h"

#define PMU_DIR		"/sys/bus/event_source/devices"

/* Names in natural order. */
struct names {
	char **list;
	int nr;
};

void names_free(struct names *names);
void pmu_list(struct names *pmus);
void pmu_list_aliases(const char *pmu, struct names *aliases);
/* @name itself if it exists, else each @name_N. */
void pmu_list_instances(const char *name, struct names *pmus);

/* The PMUs of the cores: "cpu", those of a hybrid part, or none. */
void pmu_list_cores(struct names *pmus);
/* Whether the cores have counters at all, under whatever name. */
bool pmu_has_core(void);

bool pmu_exists(const char *pmu);
bool pmu_has_alias(const char *pmu, const char *alias);

/* Whether @word is a raw event such as r1c2. An event or term of @pmu, such as "read", is not. */
bool pmu_parse_raw(const char *pmu, const char *word, u64 *config);

/* Set the type, configs, unit and scale of @event from "alias,term=N,...". */
int pmu_configure(const char *pmu, const char *terms, struct event *event);

/* Choose the places to open @event on. @pmu NULL: every CPU. */
void pmu_place(const char *pmu, const struct run *run, struct event *event);

#endif
