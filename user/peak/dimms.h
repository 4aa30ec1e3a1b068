/* SPDX-License-Identifier: GPL-2.0 */
/* What the DIMMs' channels could move if they never paused. */
#ifndef PSTAT_PEAK_DIMMS_H
#define PSTAT_PEAK_DIMMS_H

#include "util/util.h"

/*
 * Both return MiB/s, or 0 where that is in any doubt. @why then has a clause about the machine,
 * such as "its DIMMs do not say which channel they are on".
 */
double dimms_peak(struct reason *why);
/* @memory_mib is what the kernel found, or 0 if the firmware may be a hypervisor's. */
double dimms_peak_of(const void *table, size_t len, u64 memory_mib, struct reason *why);

#endif
