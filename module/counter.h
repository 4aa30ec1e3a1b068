/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_COUNTER_H
#define PSTAT_COUNTER_H

#include <linux/cpumask.h>

#include "perf.h"

/* What a client asked to count. */
struct pstat_event {
	u64 config;
	u32 type;
	u32 exclude;
	bool attached;		/* the client opens its counters, and the above are unused */
	cpumask_var_t cpus;
	int error;		/* with which perf rejected it at OPEN */
};

/* From pstat_counter_open(), for a PMU that traces. No PMU returns it. */
#define PSTAT_ETRACING	EPROTOTYPE

int pstat_counter_open(struct pstat_counter *counter, const struct pstat_event *event,
		       unsigned int cpu);
int pstat_counter_adopt(struct pstat_counter *counter, int fd, unsigned int cpu,
			struct netlink_ext_ack *extack);
void pstat_counter_close(struct pstat_counter *counter);
bool pstat_counter_is_worn(const struct pstat_counter *counter);

#endif
