/* SPDX-License-Identifier: GPL-2.0 */
/* An event: what is counted, whichever way its name is spelt. */
#ifndef PSTAT_CORE_EVENT_H
#define PSTAT_CORE_EVENT_H

#include "core/event_name.h"
#include "core/memory.h"
#include "core/pmu.h"
#include "core/samples.h"

#define MAX_EVENTS	1024

#define EVENT_CLOCK		BIT(0)	/* counts CPU time, in every mode whatever its modifiers */
#define EVENT_TOPDOWN		BIT(1)	/* is of no use but for topdown */
#define EVENT_UNDER_SLOTS	BIT(2)	/* opens only in a group that "slots" leads */
/* It is no count, but a value that perf printed: its count over its enabled time is that. */
#define EVENT_PRINTED		BIT(3)
#define EVENT_UNWEIGHTED	BIT(4)	/* printed, and nothing tells how to add its targets up */
#define EVENT_TRAFFIC		BIT(5)	/* a task's or cgroup's; see core/task.h */

/* What the layouts put in the place of an EVENT_PRINTED's name. */
#define PRINTED_LABEL		"as perf printed"

struct event_id {
	struct pmu pmu;			/* its name is empty if the spelling has none */
	enum pmu_kind kind;		/* known also where the spelling has no PMU */
	char base[MAX_NAME + 2];	/* as spelt, without the PMU and the modifiers */
	const char *usual;		/* "cycles" for "cpu-cycles"; NULL if not well known */
	unsigned int traits;		/* EVENT_* */
	unsigned int exclude;		/* EXCLUDE_* and INCLUDE_GUEST */
	struct memory_role memory;
};

/* Any text has an identity. @cores may be NULL. */
void event_identify(struct event_id *id, const char *spelling, const struct cores *cores);
/* Take a vendor's event, such as UNC_M_CAS_COUNT.RD, for the memory traffic that it counts. */
void event_identify_vendor_traffic(struct event_id *id);

/* Whether the two count the same thing, on whichever PMU and with whichever modifiers. */
bool event_id_alike(const struct event_id *a, const struct event_id *b);

static inline bool event_id_is(const struct event_id *id, const char *usual)
{
	return id->usual && !strcmp(id->usual, usual);
}

/* The well-known names, in the order in which a run lists them. NULL past the last. */
const char *event_usual_name(size_t n);

/* The type of the events that the reader measures itself. Their config is an enum timer. */
#define TYPE_TIMER	(UINT32_MAX - 1)
/* And that of those with EVENT_TRAFFIC. */
#define TYPE_TRAFFIC	(UINT32_MAX - 2)

enum timer {
	TIMER_DURATION,
	TIMER_USER,
	TIMER_SYSTEM,
	TIMER_IDLE,
	TIMER_STEAL,
	TIMER_CPU_PRESSURE,
	TIMER_IO_PRESSURE,
	TIMER_MEMORY_PRESSURE,
	/* The states that the elapsed time is split into. Each is also a sampled event, with stacks. */
	TIMER_IN_USER,
	TIMER_IN_KERNEL,
	TIMER_RUNNABLE,
	TIMER_IO_WAIT,
	TIMER_LOCK_WAIT,
	TIMER_SLEEP,
	TIMER_SWITCHES,		/* a workload's, where perf may not count in the kernel; it has no name */
};

static inline bool timer_is_state(enum timer timer)
{
	return timer >= TIMER_IN_USER && timer <= TIMER_SLEEP;
}

/* How the kernel is asked for an event. A recording has only @on_demand, and of a sampled one @period and @last_level. */
struct encoding {
	u32 type;
	u64 config[3];
	bool exclude_guest;
	bool may_exclude_guest;	/* if the kernel refuses to count them */
	u64 own_config;		/* of a generic event on its PMU of type @own_type; or 0 */
	u32 own_type;
	bool weak;		/* its group may be broken up if the kernel refuses that */
	const char *filter;	/* of a tracepoint, or NULL */
	int core;		/* of a hybrid part: its PMU's index in plan.cores, from 1; or 0 */
	bool pinned;		/* it keeps its counter, and is not multiplexed */
	int set;		/* the set of counters that it is planned in, from 1; or 0 */
	bool on_device;		/* counts for a device or a socket, not for its CPU */
	int leader;		/* index of its group's leader, or -1 */
	int place;		/* of its name, among all that the run's lists have */
	bool last_level;	/* it counts some of the misses that traffic is estimated from */
	int period;		/* of its samples; 0 if they come at the plan's frequency */
	bool any_cpu;		/* also wanted on CPUs that come online later */
	bool on_demand;		/* it is off until the source is told to select it */
};

struct event {
	char *name;		/* as printed */
	char *spelling;		/* says what it counts, which a name from name= does not */
	struct event_id id;	/* of @spelling */
	char *unit;		/* may be empty */
	double scale;		/* count x scale is in @unit */
	bool gauge;		/* a reading is a present amount, such as a cache's occupancy */
	/*
	 * The event that this one is added to: its own index, except for the
	 * later controllers of an event that several PMUs serve.
	 */
	int head;
	int twin;		/* -1, or the event whose counters this one shares */
	bool unsupported;
	int pass;		/* the only run of --no-multiplex that its count is from, from 1; or 0 */
	bool paced;		/* it is from one too, and is scaled to the cycles of them all */
	u64 cohort;		/* in perf's output, the same for events multiplexed alike; or 0 */
	enum precision precision;	/* if it is sampled */
	char *locates;		/* then the topdown nodes that it finds, with ';' between them; or NULL */
	struct encoding encoding;
};

void event_set_spelling(struct event *event, const char *spelling, const struct cores *cores);
void event_set_unit(struct event *event, const char *unit, double scale);

/* For a memory event; NAN if its unit is unknown. */
double event_mib_per_count(const struct event *event);

/* Whether a name that the user typed, such as "cs" or "data_reads", means @event. */
bool event_matches(const struct event *event, const char *typed);

#endif
