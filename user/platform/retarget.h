/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run is planned for the machine's CPUs. Once it has all its events, one of these moves their
 * counters. They return 0, or -1 or -EXIT_USAGE after printing an error.
 */
#ifndef PSTAT_PLATFORM_RETARGET_H
#define PSTAT_PLATFORM_RETARGET_H

#include "model/run.h"

/* To the threads of run->pids or run->tids, or else to a workload that is yet to start. */
int retarget_to_tasks(struct run *run);

/* To each cgroup of --for-each-cgroup's @list. */
int retarget_to_each_cgroup(struct run *run, const char *list);
/*
 * To the cgroups of -G's @list. One cgroup takes every event. Of several, each takes the event in
 * its own place among the first @nr_named, and all take those that were not named.
 */
int retarget_to_cgroups(struct run *run, const struct names *list, int nr_named);

#endif
