/* SPDX-License-Identifier: GPL-2.0 */
/* Known mistakes in the kernel's pmu-events. A catalogue without them is left as it is. */
#ifndef PSTAT_CATALOG_ERRATA_H
#define PSTAT_CATALOG_ERRATA_H

#include "core/plan.h"

/* The folder that is right for @cpu, to which the mapfile has given @folder. */
const char *errata_folder(const struct cpu_id *cpu, const char *folder);

/* The formula that is right for the metric @name. To be freed. */
char *errata_formula(const char *name, const char *formula);

#endif
