/* SPDX-License-Identifier: GPL-2.0 */
/* The phases of a run, and the totals of each. */
#ifndef PSTAT_AGGR_PHASES_H
#define PSTAT_AGGR_PHASES_H

#include "core/record.h"
#include "aggr/selection.h"

#define MAX_PHASES	100	/* names; further ones are added up as OTHER_PHASE */

struct phase;

struct phases {
	const struct view *view;
	const struct selection *selection;
	bool keeps_totals;	/* otherwise only the names are kept; set before the first mark */
	int nr;
	struct phase *selected;	/* NULL until it has come */
	bool too_many;		/* some name found no room */
	const char *flaw;	/* why marks are missing in some run, as in "the marks came too fast"; or NULL */
	/* private */
	struct phase **list;
	struct phase *current;	/* or NULL, before the run's first mark */
	u64 since;		/* when the current one began */
	bool run_flawed;
};

void phases_init(struct phases *phases, const struct view *view, const struct selection *selection);
void phases_free(struct phases *phases);

/* Every snapshot. An owner's counts are added up only if they are @wanted. */
void phases_take(struct phases *phases, const struct snapshot *snapshot, bool wanted);
/* After one that is not interim, once the view's scopes are up to date. */
void phases_end_interval(struct phases *phases, bool wanted);
/* The mark was made at @snapshot, which was the last. Here too the scopes are up to date. */
void phases_mark(struct phases *phases, const struct mark *mark, const struct snapshot *snapshot);
/* Some of this run's marks are missing, so no phase is sure to hold only its own counts. */
void phases_lack_marks(struct phases *phases, const char *flaw);
/* Mark what is not to be trusted in an @interval of the selected phase, whose @total is that so far. */
void phases_doubt_selected(const struct phases *phases, const struct interval *total,
			   struct interval *interval);
/* Whether the marks have taken too much of the selected phase's time, in any run. */
bool phases_selected_is_brief(const struct phases *phases);
/* The run has ended at @time. Its @total is marked, if that is the selected phase's and lacks some. */
void phases_end_run(struct phases *phases, u64 time, struct interval *total);

/* Whether the phase of the selection, if it has one, is going on. */
static inline bool phases_in_selected(const struct phases *phases)
{
	return !phases->selection->phase || (phases->current && phases->current == phases->selected);
}

/* How often the selected phase has come, in all runs. */
u64 phases_times_selected(const struct phases *phases);
/* Their names, for a message. */
void phases_list(const struct phases *phases, struct buf *text);
/* Once for each, after the last run. False if it has no totals. */
bool phases_finish(struct phases *phases, int index, struct result *result);

#endif
