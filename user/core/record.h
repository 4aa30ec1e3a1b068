/* SPDX-License-Identifier: GPL-2.0 */
/* What every source delivers, live or replayed: snapshots of its counters, marks, and the ends of runs. */
#ifndef PSTAT_CORE_RECORD_H
#define PSTAT_CORE_RECORD_H

#include <string.h>

#include "core/samples.h"
#include "core/target.h"

/* Flags describe the time since the last snapshot. Recordings store these three. */
#define READING_LATE		BIT(0)	/* sampled well after its deadline */
#define READING_DEAD		BIT(1)	/* the device stopped answering */
#define READING_FAULTY		BIT(2)	/* it lacks counts, or holds a jump */
/* Only what perf printed has these. */
#define READING_ABSENT		BIT(3)	/* no row in this interval */
#define READING_NOT_COUNTED	BIT(4)
#define READING_NOT_SUPPORTED	BIT(5)
#define READING_DOUBTFUL	BIT(6)	/* our own output had marked the row */

#define READING_STORED		(READING_LATE | READING_DEAD | READING_FAULTY)
#define READING_MARKS		(READING_STORED | READING_DOUBTFUL)

/*
 * Each field starts at zero with the run and wraps modulo 2^64. An interval in
 * which @running does not advance is "not counted".
 */
struct reading {
	u64 count;		/* with plan.prescaled, a sum of scale_count() */
	u64 enabled;		/* ns */
	u64 running;
	u64 starved;		/* time that went uncounted: with plan.prescaled, in those that never ran */
	unsigned int flags;
	float noise;		/* with plan.repeats: perf's "+- N%", as N */
};

static inline void readings_add(struct reading *sums, const struct reading *more, int nr)
{
	for (; nr; nr--, sums++, more++) {
		sums->count += more->count;
		sums->enabled += more->enabled;
		sums->running += more->running;
		sums->starved += more->starved;
		sums->flags |= more->flags;
	}
}

static inline bool reading_has_news(const struct reading *now, const struct reading *last)
{
	return now->enabled != last->enabled || now->count != last->count ||
	       now->starved != last->starved || now->flags;
}

struct snapshot {
	u64 seq;		/* which deadline, from 1; a jump is a gap */
	u64 time;		/* measured ns since the start; 0 if unknown */
	u64 wall;		/* the same moment in ns since 1970; 0 if unknown */
	u64 paused;		/* the part of @time in which counting was switched off */
	/* It ends no interval. Unless @time has moved on, only the targets of --by are up to date. */
	bool on_demand;
	struct reading *readings;	/* by counter.reading */
};

/* Make room for @nr readings where there was room for @had. The new ones are zero. */
static inline void snapshot_grow(struct snapshot *snapshot, int had, int nr)
{
	snapshot->readings = xreallocarray(snapshot->readings, nr, sizeof(struct reading));
	memset(snapshot->readings + had, 0, (nr - had) * sizeof(struct reading));
}

/* Set it and its @nr readings to zero, as they are when a run begins. */
static inline void snapshot_clear(struct snapshot *snapshot, int nr)
{
	*snapshot = (struct snapshot){ .readings = snapshot->readings };
	memset(snapshot->readings, 0, nr * sizeof(struct reading));
}

/* One CPU's count over one interval, corrected for multiplexing. */
static inline u64 scale_count(u64 count, u64 enabled, u64 running)
{
	u128 scaled;

	if (!running)
		return 0;
	if (running >= enabled)
		return count;
	scaled = (u128)count * enabled / running;
	return scaled > UINT64_MAX ? UINT64_MAX : scaled;
}

#define MAX_PHASE_NAME	64	/* bytes */
#define PHASE_NAME_RULE	"a phase's name has 1 to 64 bytes of UTF-8, and no control characters"

/* What follows a mark that is past a limit, so that it does not pass for the phase before. */
#define OTHER_PHASE	"(other)"

/* A mark begins a phase, which lasts until the next mark or the run's end. */
struct mark {
	char name[MAX_PHASE_NAME + 1];
	bool overrun;		/* marks came too fast, so the run's later ones are missing */
	bool lost;		/* it stands for one whose name did not arrive */
	u64 cost;		/* ns of CPU time that the reader took for it; 0 if unknown */
};

/* If @name breaks PHASE_NAME_RULE, the mark is for OTHER_PHASE and this returns false. */
bool mark_init(struct mark *mark, const char *name);

/* What a workload has used beside CPU time. Recordings have them in this order. */
enum resource {
	RESOURCE_MAX_RSS,	/* bytes, of its largest process; 0 if unknown */
	RESOURCE_READ,		/* bytes, from and to storage */
	RESOURCE_WRITTEN,
	NR_SIZES,
	RESOURCE_WAITS = NR_SIZES,	/* how often it has given up its CPU */
	NR_RESOURCES,
};

/* Of the first NR_SIZES. */
extern const char * const size_keys[];

/* How one run of the workload, or of the counters alone, ended. */
struct outcome {
	int status;		/* as a shell reports it; 0 without a workload */
	bool timed_out;		/* --timeout ended it, so the status is no failure */
	bool has_usage;
	u64 user;		/* the workload's CPU time, ns */
	u64 system;
	bool has_resources;	/* these too need @has_usage */
	u64 resources[NR_RESOURCES];
};

/* Add the usage of a run to the @sum of @nr others. It is known only if that of each is. */
void outcome_add(struct outcome *sum, int nr, const struct outcome *outcome);
void outcome_divide(struct outcome *sum, int nr);
/* NAN if it is unknown. */
double outcome_mib(const struct outcome *outcome, enum resource resource);

static inline int outcome_failure(const struct outcome *outcome)
{
	return outcome->timed_out ? 0 : outcome->status;
}

enum record_type {
	RECORD_ERROR = -1,	/* it has been printed */
	RECORD_NONE,
	RECORD_SNAPSHOT,
	RECORD_MARK,		/* made at the last snapshot, which the record still has */
	RECORD_RUN_END,		/* readings then start from zero again */
};

struct record {
	enum record_type type;
	/* As they are now. Their generation tells whether any has come or gone. */
	const struct targets *targets;
	struct snapshot snapshot;
	const struct samples *samples;	/* since the snapshot before; NULL if there are none */
	struct mark mark;
	struct outcome outcome;
};

#endif
