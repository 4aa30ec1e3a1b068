/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_PERF_H
#define PSTAT_PERF_H

#include <linux/netlink.h>
#include <linux/perf_event.h>

#include "pstat.h"

/* One event on one CPU, and its last reading. */
struct pstat_counter {
	struct perf_event *event;	/* NULL while closed */
	struct file *file;		/* holds an event that the client opened */
	bool is_imc;
	bool wears;			/* it is of PSTAT_STOPPING_PMU */
	bool shared;			/* others may have its PMU read it on another CPU */
	bool checked;			/* a fast reading of it has agreed with perf */
	u64 count;
	u64 enabled;
	u64 running;
};

/* Without it, as in the first releases of Linux 5.10, reading a context's clock takes its lock. */
static inline bool pstat_perf_has_time_offset(void)
{
	return __is_defined(PSTAT_HAS_PERF_TIME_CTX) || __is_defined(PSTAT_HAS_TIMEOFFSET);
}

struct perf_event *pstat_perf_event_of(const struct file *file, unsigned int cpu,
				       struct netlink_ext_ack *extack);
const char *pstat_perf_pmu_name(const struct perf_event *event);
bool pstat_perf_has_aux(struct perf_event *event);
bool pstat_perf_reads_on_any_cpu(const struct perf_event *event);
bool pstat_perf_is_topdown_metric(const struct perf_event *event);
bool pstat_perf_leads(const struct perf_event *leader, const struct perf_event *event);
bool pstat_perf_has_siblings(const struct perf_event *event);
bool pstat_perf_is_detached(const struct perf_event *event);
bool pstat_perf_has_lost_its_counter(const struct perf_event *event);
int pstat_perf_oncpu(const struct perf_event *event);

/* Both fill @raw for the counters from @first on that they can read, and return how many. */
unsigned int pstat_perf_read_active(const struct pstat_counter *first,
				    const struct pstat_counter *end, struct pstat_value *raw,
				    u64 clock);
unsigned int pstat_perf_read_inactive(const struct pstat_counter *first,
				      const struct pstat_counter *end, struct pstat_value *raw);

#endif
