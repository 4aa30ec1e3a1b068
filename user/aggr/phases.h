/* SPDX-License-Identifier: GPL-2.0 */
/* The phases of a run: their names, how often they came, and whether their counts can be trusted. */
#ifndef PSTAT_AGGR_PHASES_H
#define PSTAT_AGGR_PHASES_H

#include "util/buffer.h"
#include "aggr/result.h"

#define MAX_PHASES	100	/* names; further ones are added up as OTHER_PHASE */

struct totals;

struct phase {
	struct mark mark;
	u64 nr_times;		/* in all runs */
	u64 cost;		/* of its marks in this run */
	bool brief;		/* beside that, in any run */
	struct totals *totals;	/* the aggregate's, or NULL */
};

struct phases {
	const struct selection *selection;
	struct phase *list;	/* they do not move */
	int nr;
	struct phase *current;	/* NULL before the run's first mark */
	struct phase *selected;	/* NULL until it has come */
	bool too_many;		/* some name found no room */
	const char *flaw;	/* why some run lacks marks, as in "the marks came too fast"; or NULL */
	/* private */
	u64 since;		/* when the current one began */
	bool run_flawed;
};

/* With a @mark of NULL, the current phase just ends. */
void phases_mark(struct phases *phases, const struct mark *mark, u64 time);
/* Some of this run's marks are missing, so no phase is sure to hold only its own counts. */
void phases_lack_marks(struct phases *phases, const char *flaw);
/* Mark what is not to be trusted in an @interval of @phase, which may be NULL, by its @total so far. */
void phases_doubt(const struct phases *phases, const struct phase *phase, const struct plan *plan,
		  const struct interval *total, struct interval *interval);
/* At the end of a run, make the @total of a @phase one that has no place in time, and mark it. */
void phases_settle(const struct phases *phases, struct phase *phase, const struct plan *plan,
		   struct interval *total);
void phases_end_run(struct phases *phases);

/* Whether the phase of the selection, if it has one, is going on. */
static inline bool phases_in_selected(const struct phases *phases)
{
	return !phases->selection->phase || (phases->current && phases->current == phases->selected);
}

/* Their names, for a message. */
void phases_list(const struct phases *phases, struct buf *text);

#endif
