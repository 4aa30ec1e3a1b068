/* SPDX-License-Identifier: GPL-2.0 */
/* The counter that the NMI watchdog holds. */
#ifndef PSTAT_PMU_WATCHDOG_H
#define PSTAT_PMU_WATCHDOG_H

#include "core/interval.h"

bool watchdog_is_on(void);

/* Say so if that counter would have spared a live run the multiplexing seen in @total. */
void watchdog_check(const struct plan *plan, const struct interval *total);

#endif
