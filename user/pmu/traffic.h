/* SPDX-License-Identifier: GPL-2.0 */
/* The events behind an owner's memory traffic. */
#ifndef PSTAT_PMU_TRAFFIC_H
#define PSTAT_PMU_TRAFFIC_H

#include "core/plan.h"

#define BYTES_PER_MISS	64

/*
 * Add the misses of the last-level cache with the estimate that is made of them, and with
 * plan->measured_by the measurement. If there is no estimate, @why says so. Returns as
 * resolve_events() does.
 */
int plan_traffic(struct plan *plan, struct reason *why);

#endif
