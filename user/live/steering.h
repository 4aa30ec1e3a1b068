/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What cues do to a run. Counters are never stopped: while counting is disabled, a sluice leaves
 * out what they gain. That is exact with every source and target.
 */
#ifndef PSTAT_LIVE_STEERING_H
#define PSTAT_LIVE_STEERING_H

#include "live/control.h"
#include "live/marks.h"
#include "core/sluice.h"
#include "source/source.h"

struct steering {
	struct control control;
	struct marks marks;
	bool quiet;

	/* The cue that is being served. */
	struct cue cue;
	struct mark mark;
	bool awaits_cut;	/* it takes effect at the source's next interim snapshot */

	/* private */
	const struct plan *plan;
	struct sluice sluice;
	bool *shut;		/* per event; NULL unless the run is controlled */
	bool enabled;		/* any event is */
	bool from_control;
	int refusal;		/* an errno for whoever made the mark, or 0 */
	bool has_early_mark;	/* @mark came before counting began */
	bool overrun;
	u64 paid_until;		/* the time that the marks so far would have taken at their limit */
	bool noted_name, noted_loss;
};

/* -1 after printing an error. steering_close() is due either way. */
int steering_open(struct steering *steering, const struct options *options);
void steering_close(struct steering *steering);

/* Around each run of the workload. @plan is that of the source's snapshots. */
void steering_begin(struct steering *steering, const struct plan *plan, const struct options *options);
void steering_end(struct steering *steering);

enum stage {
	STAGE_DELAY,
	STAGE_COUNTING,
	STAGE_OVER,
};

/*
 * Serve one cue, from a channel that has input. These two may leave @awaits_cut, and return 0, or
 * -1 after printing an error.
 */
int steering_serve(struct steering *steering, struct source *source, enum stage stage,
		   bool control_ready, bool marks_ready);
/* Counting has begun after a delay, in whichever phase was marked last. */
int steering_catch_up(struct steering *steering, struct source *source);

/* The source's snapshot, less what was disabled. It is NULL if that has nothing to tell yet. */
const struct snapshot *steering_filter(struct steering *steering, const struct snapshot *snapshot);
/* The awaited snapshot has come. Returns the mark that was made at it, or NULL. */
const struct mark *steering_take_effect(struct steering *steering);

#endif
