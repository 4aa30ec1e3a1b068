/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What commands do to a run. Counters are never stopped: while counting is disabled, a gate leaves
 * out what they gain. That is exact with every source and target.
 */
#ifndef PSTAT_LIVE_CONTROL_H
#define PSTAT_LIVE_CONTROL_H

#include "core/delta.h"
#include "live/channels.h"

struct control {
	struct control_fifos fifos;
	struct marks marks;
	bool quiet;

	/* The command that is being served. */
	struct control_command command;
	struct mark mark;
	bool awaits_read;	/* it takes effect at the source's next on-demand snapshot */

	/* private */
	const struct plan *plan;
	struct delta delta;
	struct counts gated;	/* what the counters have gained while they were enabled */
	bool holds_flags;	/* of a snapshot that was not passed on */
	struct record record;
	bool *shut;		/* per event; NULL unless the run is controlled */
	bool enabled;		/* any event is */
	bool from_control;
	int refusal;		/* an errno for whoever made the mark, or 0 */
	bool has_early_mark;	/* @mark came before counting began */
	bool overrun;
	u64 paid_until;		/* the time that the marks so far would have taken at their limit */
	bool noted_name, noted_loss;
};

/* -1 after printing an error. control_close() is due either way. */
int control_open(struct control *control, const struct options *options);
void control_close(struct control *control);

/* Around each run of the workload. @plan is that of the source's snapshots. */
void control_begin(struct control *control, const struct plan *plan, const struct options *options);
void control_end(struct control *control);

enum stage {
	STAGE_DELAY,
	STAGE_COUNTING,
	STAGE_OVER,
};

/*
 * Serve one command, from a channel that has input. These two may leave @awaits_read, and return 0, or
 * -1 after printing an error.
 */
int control_serve(struct control *control, struct source *source, enum stage stage,
		  bool control_ready, bool marks_ready);
/* Counting has begun after a delay, in whichever phase was marked last. */
int control_catch_up(struct control *control, struct source *source);

/* The source's snapshot, less what was disabled. It is NULL if that has nothing to tell yet. */
struct record *control_filter(struct control *control, struct record *record);
/* The awaited snapshot has come. Returns the mark that was made at it, or NULL. */
const struct mark *control_take_effect(struct control *control);

#endif
