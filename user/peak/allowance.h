/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory and CPU time this process can have. */
#ifndef PSTAT_PEAK_ALLOWANCE_H
#define PSTAT_PEAK_ALLOWANCE_H

#include "util/util.h"

/* All that the kernel manages. */
u64 allowance_total_mib(void);
/* What can be taken without swapping, within the limits of our cgroups. */
u64 allowance_mib(void);
/* What one NUMA node has free or can reclaim. */
u64 allowance_node_mib(int node);
/* How many CPUs our cgroups' quotas can keep busy; INFINITY if there is none. */
double allowance_cpus(void);

#endif
