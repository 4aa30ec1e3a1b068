/* SPDX-License-Identifier: GPL-2.0 */
/* The counter that the NMI watchdog holds. */
#ifndef PSTAT_PLATFORM_WATCHDOG_H
#define PSTAT_PLATFORM_WATCHDOG_H

#include "model/interval.h"

bool watchdog_is_on(void);

/* Say so if that counter would have spared a live run the multiplexing seen in @total. */
void watchdog_check(const struct run *run, const struct interval *total);

#endif
