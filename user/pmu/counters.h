/* SPDX-License-Identifier: GPL-2.0 */
/* The counters that a PMU has, and which of them an event can use. */
#ifndef PSTAT_PMU_COUNTERS_H
#define PSTAT_PMU_COUNTERS_H

#include "core/interval.h"
#include "pmu/packing.h"

/* The PMU whose counters the event competes for; NULL if it takes none, as software events. */
const char *counters_pmu_of(const struct plan *plan, const struct event *event);

/* Whether the two have the kernel count the very same thing. */
bool counters_same(const struct plan *plan, const struct event *a, const struct event *b);

/* The number, from 0, of the counter that only this event can use; or -1. */
int counters_fixed(const struct plan *plan, const struct event *event);

/* How many general counters @pmu has, or 0 if that is not known. */
int counters_general(const struct plan *plan, const char *pmu);

/* What the event asks of the @nr general counters of @pmu. */
struct item counters_item(const struct plan *plan, const struct event *event, const char *pmu,
			  int nr);

/* The NMI watchdog holds a counter. */
bool watchdog_is_on(void);
/* Say so if that counter would have spared a live run the multiplexing seen in @total. */
void watchdog_check(const struct plan *plan, const struct interval *total);

#endif
