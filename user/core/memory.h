/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers of memory controllers, and the events by which each counts traffic. */
#ifndef PSTAT_CORE_MEMORY_H
#define PSTAT_CORE_MEMORY_H

#include "util/util.h"
#include "pstat.h"

/* These names stand for the machine's traffic, whichever driver counts it. */
#define MEMORY_READS	"data_reads"
#define MEMORY_WRITES	"data_writes"
#define MEMORY_TRAFFIC	"data_traffic"	/* only where reads and writes are counted as one */

enum flow {
	FLOW_READS,
	FLOW_WRITES,
	FLOW_BOTH,
	NR_FLOWS,
};

extern const char * const flow_names[NR_FLOWS];
/* NR_FLOWS if @name is none of those. */
enum flow flow_of(const char *name);

#define BYTES_PER_MIB	(1024.0 * 1024.0)
#define MIB_PER_LINE	(64 / BYTES_PER_MIB)
#define MAX_PARTS	2
#define CHANNEL_STEP	0x40

/*
 * The ceilings in MiB/s lie well above two channels of DDR4, the widest LPDDR5X
 * client and a server with 16 sockets.
 */
#define CLIENT_CEILING	PSTAT_MAX_IMC_MIB_PER_S
#define LPDDR5_CEILING	PSTAT_MAX_WIDE_IMC_MIB_PER_S
#define SERVER_CEILING	(16 << 20)

/* A driver of memory controllers; @pmu may have instances, @pmu_0 and so on. */
struct memory_driver {
	const char *pmu;
	/* The events whose sum is each flow, as those of a channel's two schedulers are. */
	const char *events[NR_FLOWS][MAX_PARTS];
	double ceiling;		/* MiB/s that no machine with such controllers can move */
	bool per_channel;	/* its events are those of DRAM channels */

	/* The rest is for a driver whose events have no scale in sysfs. They are terms. */
	bool additional;	/* its memory is there beside that of another driver */
	bool has_remote;	/* the second part counts what other sockets ask for */
	int bytes;		/* to a count */
	int channels;		/* on one PMU, if there are several */
	int first_event;	/* the first of those channels' code, which goes up by CHANNEL_STEP */
	const char *cpus;	/* that it holds for, as in the catalogue's mapfile; or NULL */
	const char *identifier;	/* that the PMU must have, or NULL */
};

/* Whether sysfs names each of a channel's two schedulers, and nothing for their sum. */
static inline bool driver_is_split(const struct memory_driver *driver)
{
	return !driver->bytes && (driver->events[FLOW_READS][1] || driver->events[FLOW_BOTH][1]);
}

/* In order of preference, up to an empty entry. */
extern const struct memory_driver memory_drivers[];

/* The part that an event plays in counting traffic. */
struct memory_role {
	const struct memory_driver *driver;	/* NULL if it counts no traffic */
	enum flow flow;
	int scheduler;
	int channel;		/* of a PMU that has several */
	bool vendors;		/* the event has a vendor's name, and counts lines without a scale */
	int rank;		/* of a run's events, those of the lowest rank give its bandwidth */
};

/* What an event of a driver with @bytes is spelt as, after its PMU. To be freed. */
char *memory_base(const struct memory_driver *driver, enum flow flow, int channel);

/* Of event @base on @pmu, which is empty if the event's name has none. */
struct memory_role memory_role_of(const char *pmu, const char *base);
/* The same for the names of perf's pmu-events files, which a live run does not look for. */
struct memory_role memory_vendor_role_of(const char *pmu, const char *base);

#endif
