/* SPDX-License-Identifier: GPL-2.0 */
/* What an event's name says that it counts. */
#ifndef PSTAT_METRICS_MEANING_H
#define PSTAT_METRICS_MEANING_H

#include "core/run.h"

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

/* A driver of memory controllers; @pmu may have instances, @pmu_0 and so on. */
struct memory_driver {
	const char *pmu;
	const char *reads;
	const char *writes;
};

/* In order of preference, up to an empty entry. */
extern const struct memory_driver memory_drivers[];

struct meaning {
	enum quantity quantity;
	const char *pmu;	/* on a hybrid part "cpu_core" or "cpu_atom", else "" */
	unsigned int exclude;	/* EXCLUDE_* */
	int driver;		/* of memory events: the lowest in a run is used */
};

void meaning_of(const char *name, struct meaning *meaning);

/* The usual name of a quantity other than Q_NONE: "cycles", "data_reads". */
const char *quantity_name(enum quantity quantity);

/* Whether a name that the user typed, such as "cs" or "data_reads", means @event. */
bool event_matches(const struct event *event, const char *typed);

/* EXCLUDE_* bits for modifiers such as "uk". */
unsigned int modifiers_exclude(const char *letters);
/* And back: ":uk", or "" if nothing is excluded. */
const char *exclude_modifiers(unsigned int exclude);

#endif
