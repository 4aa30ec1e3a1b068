/* SPDX-License-Identifier: GPL-2.0 */
/* The formulas that split pipeline slots into shares. */
#ifndef PSTAT_METRICS_TOPDOWN_H
#define PSTAT_METRICS_TOPDOWN_H

#include "metrics/metrics.h"

struct topdown_sums {
	double count[NR_QUANTITIES];	/* in: NAN if unknown */
	bool smt;			/* in */
	double slots;			/* out: what 100% is */
	double share[NR_METRICS];	/* out: fractions of it */
};

#define LEVEL1_INPUTS	7
#define LEVEL2_INPUTS	14

/* Lists of quantities end at Q_NONE. */
struct level1 {
	enum quantity needs[LEVEL1_INPUTS];
	/* The event that each share is shown beside, from M_RETIRING on. */
	enum quantity beside[5];
	bool whole_cores;	/* with SMT, it does not hold for one thread */
	void (*solve)(struct topdown_sums *sums);
};

/* Gives the first of each pair of shares; the second is the rest of their parent. */
struct level2 {
	enum quantity needs[LEVEL2_INPUTS];
	enum quantity beside[4];
	void (*solve)(struct topdown_sums *sums);
};

extern const struct level1 level1_slots, level1_bubbles, level1_zen4, level1_zen5;
extern const struct level2 level2_slots, level2_sandybridge, level2_haswell, level2_broadwell,
			   level2_skylake;

static inline enum metric_id topdown_parent(enum metric_id child)
{
	return M_RETIRING + (child - M_HEAVY_OPERATIONS) / 2;
}

static inline enum metric_id topdown_first_child(enum metric_id parent)
{
	return M_HEAVY_OPERATIONS + 2 * (parent - M_RETIRING);
}

#endif
