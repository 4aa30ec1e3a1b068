/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run is planned for the machine's CPUs. Once it has all its events, one of these moves their
 * counters. They return 0, or -1 or -EXIT_USAGE after printing an error.
 */
#ifndef PSTAT_PMU_RETARGET_H
#define PSTAT_PMU_RETARGET_H

#include "core/plan.h"

/*
 * To the threads of plan->pids or plan->tids, or else to a workload that is yet to start. With
 * @whole_life, all that the workload and its children do goes into one total. With @keeps_devices,
 * those go on counting for the whole machine.
 */
int retarget_to_tasks(struct plan *plan, bool whole_life, bool keeps_devices);

/*
 * For --by, whose counters stay on the CPUs: have them take in only the run's tasks, or else the
 * @cgroup. Each thread of plan->pids or plan->tids becomes a target without counters.
 */
int retarget_within(struct plan *plan, const char *cgroup);

/* To each cgroup of --for-each-cgroup's @list. */
int retarget_to_each_cgroup(struct plan *plan, const char *list);
/*
 * To the cgroups of -G's @list. One cgroup takes every event. Of several, each takes the event in
 * its own place among the first @nr_named, and all take those that were not named.
 */
int retarget_to_cgroups(struct plan *plan, const struct names *list, int nr_named);

#endif
