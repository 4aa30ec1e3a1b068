/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one place where readings are subtracted. A gain is a snapshot of differences: of the readings,
 * and of .seq, .time and .paused. Everything else only adds gains up.
 */
#ifndef PSTAT_CORE_DELTA_H
#define PSTAT_CORE_DELTA_H

#include "core/plan.h"
#include "core/record.h"

/* A snapshot that keeps room for the readings of targets that come and go. Starts as all zero. */
struct counts {
	struct snapshot snapshot;
	int nr;
	u64 generation;
};

/* Make room. A new target may have taken over the readings of one that has gone, and gets zeros. */
void counts_follow(struct counts *counts, const struct targets *targets);
void counts_clear(struct counts *counts);
void counts_free(struct counts *counts);

/*
 * Add a @gain, but for the events that are @shut, which may be NULL. Raw gains are added up, and
 * corrected for multiplexing only later, so many brief stretches are estimated as well as a long one.
 */
void counts_add(struct counts *sum, const struct plan *plan, const struct targets *targets,
		const struct snapshot *gain, const bool *shut);
/* Add only the time of a @gain, as paused. */
void counts_skip(struct counts *sum, const struct targets *targets, const struct snapshot *gain);

struct delta {
	const struct plan *plan;
	struct counts last, gain;
	bool has_gauges;
};

void delta_init(struct delta *delta, const struct plan *plan);
void delta_free(struct delta *delta);
/* The readings start from zero again, as they do with each run. */
void delta_restart(struct delta *delta);
/* The gain since the last snapshot, which the caller may change. A gauge's is its whole reading. */
struct snapshot *delta_take(struct delta *delta, const struct targets *targets,
			    const struct snapshot *now);

/*
 * Correct each of the @nr readings of a @gain for multiplexing, unless the plan says otherwise.
 * If the gains only go into one total, pass @so_far, which this keeps.
 */
void scale_gain(const struct plan *plan, struct snapshot *gain, int nr, struct counts *so_far);

#endif
