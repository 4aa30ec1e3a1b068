/* SPDX-License-Identifier: GPL-2.0 */
/* What every source delivers: cumulative readings at one moment. */
#ifndef PSTAT_MODEL_SNAPSHOT_H
#define PSTAT_MODEL_SNAPSHOT_H

#include <string.h>

#include "lib/util.h"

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
	u64 count;		/* with run.prescaled, a sum of scale_count() */
	u64 enabled;		/* ns */
	u64 running;
	u64 starved;		/* time that went uncounted: with run.prescaled, in those that never ran */
	unsigned int flags;
	float noise;		/* with run.repeats: perf's "+- N%", as N */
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
	/* It ends no interval. Unless @time has moved on, only its details are up to date. */
	bool interim;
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

#endif
