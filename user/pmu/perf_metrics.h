/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the PERF_METRICS register that sysfs promises is there. */
#ifndef PSTAT_PMU_PERF_METRICS_H
#define PSTAT_PMU_PERF_METRICS_H

#include <stdbool.h>

/* Whether its events are refused or count nothing. False if the reader may not try them. */
bool perf_metrics_are_dead(void);

#endif
