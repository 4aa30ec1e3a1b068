/* SPDX-License-Identifier: GPL-2.0 */
/* --no-multiplex: a run of the workload for each set of counters, put together as one run. */
#ifndef PSTAT_LIVE_PASSES_H
#define PSTAT_LIVE_PASSES_H

#include "core/plan.h"
#include "core/record.h"

struct pass;

struct passes {
	const struct plan *plan;
	int nr;			/* that have ended */
	/* private */
	struct pass *list;
	struct snapshot merged;
};

/*
 * Once the turns are planned: give each event that keeps its count its event.pass. Those of the
 * cores from index @first_paced on are instead taken to grow with the cycles of their pass, in
 * each scope of @aggr.
 */
void passes_assign(struct plan *plan, int first_paced, enum aggr aggr);

void passes_init(struct passes *passes, const struct plan *plan);
void passes_free(struct passes *passes);

/* Keep the latest snapshot of the present pass, and then its end. */
void passes_take(struct passes *passes, const struct snapshot *snapshot);
void passes_end_one(struct passes *passes, const struct outcome *outcome);

/* The snapshot and the outcome of a mean run; NULL if no pass has counted. */
struct snapshot *passes_merge(struct passes *passes, struct outcome *outcome);

/* Say so if the passes took such different times that their counts may not agree. */
void passes_note_spread(const struct passes *passes);

#endif
