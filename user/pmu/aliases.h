/* SPDX-License-Identifier: GPL-2.0 */
/* The catalogue's events on the PMUs of this machine. */
#ifndef PSTAT_PMU_ALIASES_H
#define PSTAT_PMU_ALIASES_H

#include "catalog/vendor.h"

/* Whether @entry is for @pmu: it is of that kind and, on some Arm devices, of that version. */
bool alias_is_for(const struct plan *plan, const struct entry *entry, const char *pmu);

/* The catalogue's event @name on @pmu, or NULL. It reads no further file for it. */
const struct entry *alias_find_loaded(const struct plan *plan, const char *pmu, struct span name);

/* Set @pmus to those that have the catalogue's event @name. */
void alias_list_pmus(const struct plan *plan, const char *name, struct names *pmus);

/* Whether @pmu has every one of @terms, and every term of a catalogue's event among them. */
bool alias_accepts(const struct plan *plan, const char *pmu, const char *terms);

/* As pmu_configure(), where one of @terms may be an event of the catalogue. */
int alias_configure(const struct plan *plan, const char *pmu, const char *terms, struct event *event);

#endif
