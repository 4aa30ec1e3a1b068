/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers of memory controllers, and the events by which each counts traffic. */
#ifndef PSTAT_MODEL_MEMORY_H
#define PSTAT_MODEL_MEMORY_H

#include "lib/util.h"

/* These two names stand for the machine's traffic, whichever driver counts it. */
#define MEMORY_READS	"data_reads"
#define MEMORY_WRITES	"data_writes"

#define BYTES_PER_MIB	(1024.0 * 1024.0)
#define MIB_PER_LINE	(64 / BYTES_PER_MIB)
#define MAX_SCHEDULERS	2

/* A driver of memory controllers; @pmu may have instances, @pmu_0 and so on. */
struct memory_driver {
	const char *pmu;
	/* Its events. Where a channel has two schedulers, the traffic is the sum of both. */
	const char *reads[MAX_SCHEDULERS];
	const char *writes[MAX_SCHEDULERS];
	double ceiling;		/* MiB/s that no machine with such controllers can move */
	bool per_channel;	/* its events are those of DRAM channels */
};

static inline bool driver_is_split(const struct memory_driver *driver)
{
	return driver->reads[1];
}

/* In order of preference, up to an empty entry. */
extern const struct memory_driver memory_drivers[];

/* The part that an event plays in counting traffic. */
struct memory_role {
	const struct memory_driver *driver;	/* NULL if it counts no traffic */
	bool reads;
	int scheduler;
	bool vendors;		/* the event has a vendor's name, and counts lines without a scale */
	int rank;		/* of a run's events, those of the lowest rank give its bandwidth */
};

/* Of event @base on @pmu, which is empty if the event's name has none. */
struct memory_role memory_role_of(const char *pmu, const char *base);
/* The same for the names of perf's pmu-events files, which a live run does not look for. */
struct memory_role memory_vendor_role_of(const char *pmu, const char *base);

#endif
