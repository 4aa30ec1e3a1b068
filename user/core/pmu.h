/* SPDX-License-Identifier: GPL-2.0 */
/* A PMU: one of the kernel's sources of events. */
#ifndef PSTAT_CORE_PMU_H
#define PSTAT_CORE_PMU_H

#include "util/util.h"

enum pmu_kind {
	PMU_OTHER,
	PMU_CORE,
	PMU_MEMORY,
	PMU_POWER,
	PMU_SOFTWARE,
};

struct pmu {
	char name[64];
	enum pmu_kind kind;
	/* It serves one of several kinds of core, whose values are kept apart. */
	bool hybrid;
	bool small;		/* hybrid, and not of the biggest cores */
};

/* The core PMUs of a machine, in the order of pmu_compare(). */
struct cores {
	struct pmu *list;
	int nr;
};

/* Whether @name is @stem itself or one of its instances, as in uncore_imc_3. */
bool pmu_is_instance(const char *name, const char *stem);

/* Stands for the cores where their kinds are not told apart. */
extern const struct pmu any_core;

/* Whether @name could be a PMU's, and so needs no quoting anywhere. */
bool pmu_name_is_plain(const char *name);

bool pmu_is_arm_core(const char *name);

/* Take a PMU from @cores. Any other, and all of a file that lists none, are told by name. */
void pmu_identify(struct pmu *pmu, const char *name, const struct cores *cores);

/* The name that stands beside its values, which is empty unless it is hybrid. */
static inline const char *pmu_label(const struct pmu *pmu)
{
	return pmu->hybrid ? pmu->name : "";
}

/* For qsort() on struct pmu: the biggest cores first. */
int pmu_compare(const void *a, const void *b);

void cores_add(struct cores *cores, const struct pmu *pmu);
/* The one called @name, or NULL. */
const struct pmu *cores_find(const struct cores *cores, const char *name);

#endif
