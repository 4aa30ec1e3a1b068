/* SPDX-License-Identifier: GPL-2.0 */
/* Adding events to a plan: those that were named, and what this machine has for the rest. */
#ifndef PSTAT_PMU_EVENTS_H
#define PSTAT_PMU_EVENTS_H

#include <errno.h>

#include "metrics/metrics.h"
#include "pmu/pmu.h"

/*
 * Add the events of one -e argument to a described plan. After printing an
 * error it returns -1, or -EXIT_USAGE if @list is at fault.
 */
int resolve_events(struct plan *plan, const char *list);

/* The first event of the plan that counts the same as @name, or -1. */
int plan_find(const struct plan *plan, const char *name);
/* Add the event @name, unless plan_find() has it. Returns as resolve_events() does. */
int plan_event_once(struct plan *plan, const char *name);

/* Each flow of a driver that is present. -1 after printing an error. */
int plan_memory(struct plan *plan, const struct memory_driver *driver);

/*
 * Add what the machine has. These return 0, or -1 after printing an error, or an
 * errno with the cause and the fix in @why: -ENODEV if the machine lacks it,
 * -ENOPKG if a module is not loaded, and -EOPNOTSUPP if it is pstat that lacks it.
 * plan_topdown() adds the levels that there are even when it fails for want of a deeper
 * one. @level 0 is the deepest that needs no catalogue.
 */
int plan_bandwidth(struct plan *plan, struct reason *why);
int plan_power(struct plan *plan, struct reason *why);
int plan_topdown(struct plan *plan, int level, struct reason *why);

static inline bool plan_lacks(int err)
{
	return err == -ENODEV || err == -ENOPKG || err == -EOPNOTSUPP;
}

/* The events behind -M and --metric, after adopt_named(). Returns as resolve_events() does. */
int plan_metrics(struct plan *plan, const struct metric_choice *choice);

/* Whether topdown's events open only under "slots". */
bool plan_topdown_needs_group(const struct plan *plan);
/* Last of all: give each event that opens only under "slots" that leader. */
int plan_slots_groups(struct plan *plan);

#define BYTES_PER_MISS	64

/* Mark the events that count the last-level cache's misses, if the plan has them all or this @adds them. */
int plan_last_level(struct plan *plan, bool adds);

/*
 * Add the misses of the last-level cache with the estimate that is made of them, and with
 * plan->measured_by the measurement. If there is no estimate, @why says so. Returns as
 * resolve_events() does.
 */
int plan_traffic(struct plan *plan, struct reason *why);

#endif
