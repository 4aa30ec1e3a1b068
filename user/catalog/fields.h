/* SPDX-License-Identifier: GPL-2.0 */
/* What the fields of a catalogue's entry mean to the kernel. */
#ifndef PSTAT_CATALOG_FIELDS_H
#define PSTAT_CATALOG_FIELDS_H

#include "catalog/vendor.h"

#define MAX_UNIT	64	/* bytes */

/*
 * The PMU that an entry is for, as "uncore_cha" or "cpu_atom". It is empty for the only kind
 * of core. Commas separate parts of the name, as in "hisi_sccl,ddrc".
 */
void entry_pmu(const struct entry *entry, char pmu[MAX_UNIT]);

/* Whether @pmu, from entry_pmu(), is a kind of core. */
static inline bool unit_is_core(const char *pmu)
{
	return !*pmu || skip_prefix(pmu, "cpu_");
}

/* Whether the entry is for @core. A hybrid part without its small cores has a plain "cpu". */
bool entry_is_for_core(const struct entry *entry, const struct pmu *core);

/* An event as "event=0xd1,umask=0x20", to be freed. NULL after printing an error. */
char *entry_terms(struct vendor *vendor, const struct entry *entry);

/* Split "6.1e-5MiB". Without the field, they are 1 and "". -1 after printing an error. */
int entry_scale(struct vendor *vendor, const struct entry *entry, double *scale, const char **unit);

/* The general counters that can count an event, as bits; 0 if the entry does not say. */
u32 entry_counters(const struct entry *entry);
/* How many registers there are for the event's MSRValue. *@first is the first one's number. */
int entry_registers(const struct entry *entry, u32 *first);

#endif
