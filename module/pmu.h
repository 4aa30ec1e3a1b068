/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_PMU_H
#define PSTAT_PMU_H

#include <linux/perf_event.h>

int pstat_pmu_init(void);
void pstat_pmu_uninit(void);
int pstat_pmu_type(void);
bool pstat_pmu_owns(const struct perf_event *event);
u64 pstat_pmu_read(const struct perf_event *event);

#endif
