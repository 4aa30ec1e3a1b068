/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The aggregate: the one way from records to results. Live and replayed runs both take it, which is
 * why a replay prints what the live run printed.
 */
#ifndef PSTAT_AGGR_AGGR_H
#define PSTAT_AGGR_AGGR_H

#include "source/source.h"
#include "aggr/phases.h"
#include "aggr/totals.h"

struct aggregate {
	struct view views[NR_VIEWS];
	struct selection selection;
	struct sink *sinks;
	struct totals whole;	/* or, with selection.phase, of that */
	struct phases phases;
	bool closed;		/* nobody reads the output any more */
	bool outlives_readers;	/* it goes on even then */
	bool skips_totals;	/* there will be no summary, which saves 1% of a short interval */
	/* private */
	struct delta delta;
	u64 generation;		/* of the targets that the scopes were made of */
	u64 deadline, seq;	/* of the last snapshot that ended an interval */
	bool in_parts;		/* intervals have several gains, or gains that are left out */
	struct hist tasks[NR_TASK_KINDS];	/* of the interval */
	struct samples samples;	/* the same */
	struct interval merged[NR_VIEWS];
	struct metric_value *mvals[NR_VIEWS];
	const struct binding *of_peak[NR_VIEWS];	/* until the peak has been exceeded */
	bool for_rows, keeps_phases, shows_sockets;
	bool left_out;		/* some of this run is not in the totals */
	bool noted_uncounted, noted_filtered;
	u64 nr_merged, nr_shown;
	u64 disabled;		/* ns, in all runs */
};

/*
 * These return 0, or -1 after printing an error; the first may also fail as metrics_init() does.
 * aggr_close() is due either way. The aggregate borrows what @selection points to, and owns the @sinks.
 */
int aggr_init(struct aggregate *aggr, const struct plan *plan, const struct selection *selection);
int aggr_begin(struct aggregate *aggr, struct sink *sinks);
int aggr_add(struct aggregate *aggr, const struct record *record);
int aggr_flush(struct aggregate *aggr);
/* Hands the sinks the summary of the runs so far, which no later one then has. */
int aggr_start_over(struct aggregate *aggr);
/* Hands the sinks the summary, unless @failed, and closes them. */
int aggr_close(struct aggregate *aggr, bool failed);

/* Whether this run has given all that is wanted of it. */
static inline bool aggr_satisfied(const struct aggregate *aggr)
{
	return aggr->closed || (aggr->selection.count && aggr->nr_shown >= aggr->selection.count);
}

/* Recognise an unread input by its content. NULL after printing an error. */
struct replay *replay_open(struct input *in);
/* Fails, with a message, unless the file has samples that can be added up by @key. */
int replay_check_key(const struct replay *replay, enum sort_key key);
/* Begin an aggregate of replay->plan, and add the whole file. */
int aggr_replay(struct aggregate *aggr, struct replay *replay, struct sink *sinks);

#endif
