/* SPDX-License-Identifier: GPL-2.0 */
/* --no-multiplex: a pass of the workload for each event set, put together as one run. */
#ifndef PSTAT_LIVE_PASSES_H
#define PSTAT_LIVE_PASSES_H

#include "core/delta.h"

struct pass_part;

struct passes {
	const struct plan *plan;
	int nr;			/* that have ended */
	/* private */
	struct delta delta;
	struct outcome *outcomes;	/* per pass */
	struct pass_part *parts;	/* the whole pass, what comes before any mark, and then each phase */
	int nr_parts, current;
};

/*
 * Once the event sets are planned: give each event that keeps its count its event.pass. Those of the
 * cores from index @first_paced on are instead taken to grow with the cycles of their pass, in
 * each scope of @aggr.
 */
void passes_assign(struct plan *plan, int first_paced, enum aggr aggr);

void passes_init(struct passes *passes, const struct plan *plan);
void passes_free(struct passes *passes);

/* The records of each pass, up to its RECORD_RUN_END. */
void passes_add(struct passes *passes, const struct record *record);

/*
 * Hand the snapshots and marks of a mean run to @take, and set its @outcome. With @advises, say so
 * if the passes took such different times that their counts may not agree. Returns as @take does.
 */
int passes_replay(struct passes *passes, struct outcome *outcome, bool advises,
		  int (*take)(void *arg, const struct record *record), void *arg);

#endif
