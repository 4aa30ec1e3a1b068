/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way from snapshots to sinks. Live and replayed runs both take it,
 * which is why a replay prints what the live run printed.
 */
#ifndef PSTAT_AGGR_PIPELINE_H
#define PSTAT_AGGR_PIPELINE_H

#include "core/meter.h"
#include "core/sluice.h"
#include "aggr/audit.h"
#include "aggr/phases.h"
#include "aggr/summary.h"

struct pipeline {
	struct view view;
	struct selection selection;
	struct sink *sinks;
	struct interval total;	/* of this run so far */
	bool closed;		/* nobody reads the output any more */
	bool outlives_readers;	/* it goes on even when @closed */
	struct phases phases;
	/* private */
	bool is_cut;		/* there are readings between deadlines, so all pass @sluice */
	struct sluice sluice;
	u64 disabled;		/* ns, in all runs */
	bool skips_total;
	bool noted_uncounted, noted_filtered;
	struct pipeline *sockets;	/* it takes the same snapshots, for view.sockets; or NULL */
	const struct binding *of_peak;	/* percent_of_peak, until the peak has been exceeded */
	struct audit audit;
	struct meter meter;
	struct interval step, merged;
	struct metric_value *figures;
	bool for_rows;		/* every sink prints rows */
	bool left_out;		/* some of this run is not in @total */
	struct summary summary;
	u64 nr_merged, nr_shown, nr_steps;
};

/*
 * These return 0, or -1 after printing an error. pipeline_close() is due even if
 * pipeline_init() fails. The pipeline borrows what @selection points to, and owns the @sinks.
 */
/* It may also fail as metrics_init() does. */
int pipeline_init(struct pipeline *pipe, const struct plan *plan, const struct selection *selection);
int pipeline_begin(struct pipeline *pipe, struct sink *sinks);
int pipeline_feed(struct pipeline *pipe, const struct snapshot *snapshot);
/* It was made at @snapshot, which is the last that was fed. */
int pipeline_mark(struct pipeline *pipe, const struct mark *mark, const struct snapshot *snapshot);
int pipeline_flush(struct pipeline *pipe);
int pipeline_end_run(struct pipeline *pipe, const struct outcome *outcome);
/* Hands the sinks the summary of the runs so far, which no later one then has. */
int pipeline_start_over(struct pipeline *pipe);
/* Hands the sinks the summary, unless @failed, and closes them. */
int pipeline_close(struct pipeline *pipe, bool failed);

/* Stop adding up @total, which costs 1% of a short interval. There will be no summary. */
void pipeline_skip_total(struct pipeline *pipe);

/* Whether this run has given all that is wanted of it. */
bool pipeline_satisfied(const struct pipeline *pipe);

#endif
