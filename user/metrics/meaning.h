/* SPDX-License-Identifier: GPL-2.0 */
/* What an event's name says that it counts. */
#ifndef PSTAT_METRICS_MEANING_H
#define PSTAT_METRICS_MEANING_H

#include "model/run.h"

/* The quantities that metrics are computed from. */
enum quantity {
	Q_NONE,
	Q_CLOCK,
	Q_CONTEXT_SWITCHES,
	Q_MIGRATIONS,
	Q_PAGE_FAULTS,
	Q_MEM_READS,
	Q_MEM_WRITES,
	/* From here on they belong to one core PMU and one set of modifiers. */
	Q_CYCLES,
	Q_INSTRUCTIONS,
	Q_BRANCHES,
	Q_BRANCH_MISSES,
	Q_CACHE_REFERENCES,
	Q_CACHE_MISSES,
	Q_STALLED_FRONTEND,
	Q_STALLED_BACKEND,
	Q_L1D_LOADS,
	Q_L1D_MISSES,
	Q_L1I_LOADS,
	Q_L1I_MISSES,
	Q_LLC_LOADS,
	Q_LLC_MISSES,
	Q_DTLB_LOADS,
	Q_DTLB_MISSES,
	Q_ITLB_LOADS,
	Q_ITLB_MISSES,
	/* Ice Lake and later */
	Q_SLOTS,
	Q_RETIRING,
	Q_BAD_SPEC,
	Q_FE_BOUND,
	Q_BE_BOUND,
	Q_HEAVY_OPS,
	Q_BR_MISPREDICT,
	Q_FETCH_LAT,
	Q_MEM_BOUND,
	/* Sandy Bridge to Comet Lake, level 1 */
	Q_TOTAL_SLOTS,
	Q_SLOTS_ISSUED,
	Q_SLOTS_RETIRED,
	Q_FETCH_BUBBLES,
	Q_RECOVERY_BUBBLES,
	/* The same, level 2 */
	Q_NOTHING_DELIVERED,
	Q_MISPREDICTS,
	Q_MACHINE_CLEARS,
	Q_MICROCODE_UOPS,
	Q_MACRO_FUSED,
	Q_STALLS_MEMORY,
	Q_STALLS_STORES,
	Q_STALLS_TOTAL,
	Q_EXECUTED_GE_1,
	Q_EXECUTED_GE_2,
	Q_EXECUTED_GE_3,
	Q_RS_EMPTY,
	Q_ONE_PORT,
	Q_TWO_PORTS,
	/* Zen */
	Q_ZEN_FRONTEND,
	Q_ZEN_BACKEND,
	Q_ZEN_SMT,
	Q_ZEN_DISPATCHED,
	Q_ZEN_RETIRED,
	NR_QUANTITIES,
};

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

/* The core PMUs of hybrid parts, biggest cores first. */
#define NR_HYBRID_PMUS	3
extern const char * const hybrid_pmus[NR_HYBRID_PMUS];

/* The index of @pmu among them, or -1. */
int hybrid_index(const char *pmu);

struct meaning {
	enum quantity quantity;
	const char *pmu;	/* one of hybrid_pmus[], or "" */
	unsigned int exclude;	/* EXCLUDE_* and INCLUDE_GUEST */
	/* Of memory events only: */
	const struct memory_driver *driver;
	int rank;		/* the lowest in a run gives its bandwidth */
	int scheduler;
};

void meaning_of(const char *name, struct meaning *meaning);

/* The usual name of a quantity other than Q_NONE: "cycles", "data_reads". */
const char *quantity_name(enum quantity quantity);

/* For a memory event; NAN if its unit is unknown. */
double memory_mib_per_count(const struct event *event);

/* Whether a name that the user typed, such as "cs" or "data_reads", means @event. */
bool event_matches(const struct event *event, const char *typed);

/* EXCLUDE_* bits for modifiers such as "uk". */
unsigned int modifiers_exclude(const char *letters);
/* And back: ":uk", or "" if nothing is excluded. */
const char *exclude_modifiers(unsigned int exclude);

#endif
