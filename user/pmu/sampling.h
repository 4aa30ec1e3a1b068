/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing what is sampled, and how often. */
#ifndef PSTAT_PMU_SAMPLING_H
#define PSTAT_PMU_SAMPLING_H

#include "core/plan.h"

/* These return as resolve_events() does, and are for a plan whose sampling.plan is described. */

/* Add the events that are sampled when none is named. Without @counters, they are the kernel's own. */
int sampling_add_defaults(struct sampling *sampling, bool counters);
/* Once it has all its events: give each its period and the best precision that it might have. */
int sampling_settle(struct plan *plan);

#endif
