/* SPDX-License-Identifier: GPL-2.0 */
/* From an event's name to the counters that this machine has for it. */
#ifndef PSTAT_PMU_RESOLVE_H
#define PSTAT_PMU_RESOLVE_H

#include "core/plan.h"

/*
 * Add the events of one -e argument to a described run. After printing an
 * error it returns -1, or -EXIT_USAGE if @list is at fault.
 */
int resolve_events(struct plan *plan, const char *list);

#endif
