/* SPDX-License-Identifier: GPL-2.0 */
/* The source of --by: one set of counters on each CPU, split at its context switches. */
#ifndef PSTAT_SOURCE_SWITCH_SPLIT_H
#define PSTAT_SOURCE_SWITCH_SPLIT_H

#include "source/source.h"

/*
 * Its snapshots have the run's CPUs, and beside them a detail for each owner of the kinds in
 * plan->split, which it adds to @plan and takes away again. Returns as source_open_direct() does.
 */
int source_open_split(struct source **source, struct plan *plan, struct reason *why);

#endif
