/* SPDX-License-Identifier: GPL-2.0 */
/* The source that counts through perf_event_open(). */
#ifndef PSTAT_SOURCE_PERF_DIRECT_H
#define PSTAT_SOURCE_PERF_DIRECT_H

#include "source/source.h"

/*
 * Open the run's counters, not yet counting, and set .unsupported on the events that the
 * machine cannot count. Once the run is settled, what cannot be opened just stays uncounted.
 *
 * Returns 0, or a negative errno with the cause and the fix in @why. -EPERM or -EACCES is a
 * missing permission, and -E2BIG a planned turn for which the PMU has too few counters.
 */
int source_open_direct(struct source **source, struct plan *plan, struct reason *why);

#endif
