/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lane is one CPU's group of counters, with a sample of them at each context switch. What they
 * gain between two samples is the outgoing task's.
 *
 * The reader also reads the group itself, which is called a cut. What was gained before a cut is
 * pending until a later record names the task that ran.
 */
#ifndef PSTAT_SOURCE_SWITCH_LANE_H
#define PSTAT_SOURCE_SWITCH_LANE_H

#include "core/record.h"
#include "source/switch/ring.h"
#include "source/switch/rota.h"

#define MAX_CUTS	2

/* A probe that stays on, as when the reader is stopped, costs what "perf record" does by default. */
#define PROBE_PERIOD_NS	250000

/* What the kernel is to report, beside the counts. */
#define LANE_TASKS	BIT(0)
#define LANE_CGROUPS	BIT(1)
#define LANE_REGISTER	BIT(2)	/* one of user mode, which the idle task does not have */

/* A group's counts, as read() and a sample have them. */
struct group_counts {
	u64 nr;
	u64 enabled;
	u64 counts[];
};

/* One event of the rota. */
struct seat {
	int event;
	int fd;			/* -1 while it waits for its turn */
	u64 last;
	u64 count, running;	/* pending */
};

enum cut_kind {
	CUT_PLAIN,
	CUT_BEFORE_TURN,
	CUT_AFTER_TURN,
};

struct cut {
	enum cut_kind kind;
	u64 time;		/* on the monotonic clock, just after it */
	struct group_counts *counts;
};

struct lane {
	const struct plan *plan;
	const struct rota *rota;
	int target;
	int cpu;
	unsigned int reports;	/* LANE_* */
	struct ring ring;
	int sampler_fd;		/* to poll; -1 while the lane is closed */
	struct seat *seats;	/* as in the rota */
	u64 time;		/* pending */
	bool lost;		/* the ring was full, so what is pending is that of many tasks */
	bool mixed;		/* it holds a switch that has no sample, for whatever reason */
	bool faulty;		/* counts are lacking; for the caller to clear */
	/* private */
	int probe_fd;
	bool probing;
	int set;
	int *members, nr_members;	/* seats in the kernel's order; -1 is the sampler */
	int *known, nr_known;		/* the same, as of the counts that were taken last */
	u64 enabled, switches;		/* as of those */
	struct cut cuts[MAX_CUTS];
	int first_cut, nr_cuts;
};

/* It is closed at first. */
void lane_init(struct lane *lane, const struct plan *plan, int target, const struct rota *rota,
	       unsigned int reports);
void lane_free(struct lane *lane);

/* Open it and start counting. Returns 0, or a negative errno with the lane closed. */
int lane_open(struct lane *lane);
void lane_close(struct lane *lane);

static inline bool lane_is_open(const struct lane *lane)
{
	return lane->sampler_fd >= 0;
}

/*
 * A cut, or the next set of events between two. The earlier cuts must have been taken. If the
 * group has stopped, as when its CPU went offline, they return false and the lane is to be closed.
 */
bool lane_cut(struct lane *lane);
bool lane_turn(struct lane *lane);
/* While @on, the CPU writes samples without counts, which tell what task it is running. */
void lane_probe(struct lane *lane, bool on);

/* Add to what is pending: the cuts before @time, or those before a sample. */
void lane_take_cuts_until(struct lane *lane, u64 time);
void lane_take_cuts_before(struct lane *lane, const struct group_counts *sample);
/* Whether all cuts have been taken. */
static inline bool lane_is_past_cuts(const struct lane *lane)
{
	return lane->first_cut == lane->nr_cuts;
}

/* Whether no switch is missing between what was taken last and @sample. */
bool lane_leads_up_to(const struct lane *lane, const struct group_counts *sample);
void lane_take_sample(struct lane *lane, const struct group_counts *sample);

#endif
