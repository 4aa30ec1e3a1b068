/* SPDX-License-Identifier: GPL-2.0 */
/* A task's time on each kind of core. */
#ifndef PSTAT_SOURCE_PERF_HYBRID_H
#define PSTAT_SOURCE_PERF_HYBRID_H

#include "core/plan.h"
#include "core/record.h"

/* Whether some event of @plan counts on only one kind of core. */
bool hybrid_applies(const struct plan *plan);

/* Cut the enabled time that tasks' events have gained since @before to that on their own kind. */
void hybrid_share_time(const struct plan *plan, const struct reading *before, struct reading *now);

#endif
