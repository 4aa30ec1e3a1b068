/* SPDX-License-Identifier: GPL-2.0 */
/* Figures derived from counts. Pure: the same counts give the same figures anywhere. */
#ifndef PSTAT_METRICS_METRICS_H
#define PSTAT_METRICS_METRICS_H

#include "metrics/meaning.h"
#include "model/interval.h"

/* In the order of their columns. */
enum metric_id {
	M_READ_MIB,
	M_WRITE_MIB,
	M_TOTAL_MIB,
	M_MIB_PER_S,
	M_CPUS_UTILIZED,
	M_RATE,			/* of any event; its binding names it */
	M_GHZ,
	M_IPC,
	M_STALLS_PER_INSN,
	M_FRONTEND_IDLE,
	M_BACKEND_IDLE,
	M_BRANCH_MISSES,
	M_CACHE_MISSES,
	M_L1D_MISSES,
	M_L1I_MISSES,
	M_LLC_MISSES,
	M_DTLB_MISSES,
	M_ITLB_MISSES,
	/* Topdown level 1 */
	M_RETIRING,
	M_BAD_SPECULATION,
	M_FRONTEND_BOUND,
	M_BACKEND_BOUND,
	M_SMT_CONTENTION,
	/* Topdown level 2: two for each of the first four, in their order */
	M_HEAVY_OPERATIONS,
	M_LIGHT_OPERATIONS,
	M_BRANCH_MISPREDICT,
	M_MACHINE_CLEARS,
	M_FETCH_LATENCY,
	M_FETCH_BANDWIDTH,
	M_MEMORY_BOUND,
	M_CORE_BOUND,
	NR_METRICS,
};

struct metric {
	const char *id;		/* for gates, wide CSV and JSON */
	const char *title;	/* for people */
	const char *unit;	/* perf's words beside a count; NULL: the title */
	int decimals;
	bool share;		/* a percentage, which changes in points */
	int level;		/* of topdown, or 0 */
	/* A plain ratio of two quantities; others leave these at Q_NONE. */
	enum quantity above, below;
	/* Topdown: the share is coloured past this, if its parent is. */
	double threshold;
};

extern const struct metric metric_table[NR_METRICS];

/* Those that are only a count, or a count over the time. */
static inline bool metric_is_rate(enum metric_id id)
{
	return id <= M_RATE && id != M_CPUS_UTILIZED;
}

/* A metric that this run's events allow. */
struct binding {
	enum metric_id metric;
	char *id;		/* the metric's, or for M_RATE "page_faults_per_s" */
	char *title;
	const char *pmu;	/* as in struct meaning */
	unsigned int exclude;
	int event;		/* the event that it is shown beside */
	int context;		/* private */
};

enum colour {
	COLOUR_NONE,
	COLOUR_GREEN,
	COLOUR_RED,
};

struct figure {
	double value;		/* NAN if unknown, never infinite */
	double noise;		/* in a summary of runs: standard error, in the value's unit */
	double slots;		/* of a topdown share: the slots that 100% stands for */
	bool doubtful;
	enum colour colour;
};

struct memory_event;
struct metric_context;

struct metrics {
	const struct run *run;
	struct binding *bindings;	/* by metric, then PMU and modifiers */
	int nr;
	int clock;			/* the cpu-clock or task-clock event, or -1 */
	/* private */
	struct metric_context *contexts;
	int nr_contexts;
	struct memory_event *memory_events;
	int nr_memory_events;
};

/* Bind what the run's events allow, with topdown down to @level. */
void metrics_init(struct metrics *metrics, const struct run *run, int level);
void metrics_free(struct metrics *metrics);

/* The first binding of @metric for @pmu (NULL: any), or -1. */
int metrics_find(const struct metrics *metrics, enum metric_id metric, const char *pmu);

/* False if it is known that pstat cannot split this level-1 @share on that CPU. */
bool metrics_may_have_level2(const struct metrics *metrics, const struct binding *share);

/*
 * Level 2 on four counters gives each event about a fifth of the time, and
 * that must pass. Much less is too thin a sample.
 */
#define MIN_PERCENT_RUNNING	15

/* Whether every figure that is built on @value must be marked, whatever time it covers. */
static inline bool count_unsound(const struct value *value)
{
	return value->flags & (READING_MARKS | VALUE_STARVED) ||
	       (value->running < value->enabled &&
		value_percent_running(value) < MIN_PERCENT_RUNNING);
}

/* Whether a figure must be marked that takes @value for its whole interval. */
static inline bool value_unsound(const struct value *value)
{
	return value->flags & VALUE_MISTIMED || count_unsound(value);
}

/* One scope's @values over @duration ns give one figure per binding, perhaps but for @rates. */
void metrics_compute(const struct metrics *metrics, const struct scope *scope,
		     const struct value *values, u64 duration, bool rates, struct figure *figures);

#endif
