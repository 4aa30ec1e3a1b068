/* SPDX-License-Identifier: GPL-2.0 */
/* What --explain adds to a plan. Those that return a number do so as resolve_events() does. */
#ifndef PSTAT_PMU_EXPLAIN_H
#define PSTAT_PMU_EXPLAIN_H

#include "core/plan.h"

/* The timers from @first to @last that the plan lacks. */
int plan_timers(struct plan *plan, enum timer first, enum timer last);
/* Whether any of its events is a state that the elapsed time is split into. */
bool plan_has_states(const struct plan *plan);

/*
 * Once it has all its events, and sampling.plan: put those that only the nodes below level 1 need
 * on demand, and add the events to sample for each node.
 */
int plan_descent(struct plan *plan);

#endif
