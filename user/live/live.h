/* SPDX-License-Identifier: GPL-2.0 */
/* Counting now: what "stat" and "record" share. */
#ifndef PSTAT_LIVE_LIVE_H
#define PSTAT_LIVE_LIVE_H

#include "cli/options.h"
#include "live/changes.h"
#include "live/exits.h"
#include "live/parts.h"
#include "live/steering.h"
#include "source/file/writer.h"

struct live {
	struct options *options;
	struct plan plan;
	struct source *source;
	struct pipeline pipe;
	struct parts *passes;		/* takes the snapshots in place of @pipe; or NULL */
	int nr_named;			/* the first events, which -e has named */
	struct recorder *recorder;	/* or NULL */
	struct sink *reopened;		/* the sink that SIGHUP is for, or NULL */
	struct sink *prometheus;	/* or NULL */
	struct sink *top;		/* or NULL */
	struct exits exits;
	struct steering steering;
	int signal_fd;
	int changes_fd;
	struct newcomers newcomers;
	bool interrupted;
	bool started;		/* a workload was run, or counting began without one */
	bool failed;		/* the last run's workload did */
	bool ended_early;	/* less was counted than was asked for */
	bool may_replan;	/* it serves Prometheus for ever, and nothing needs its columns to stay */
	bool replan;		/* the machine has changed, so the counters are to be chosen anew */
	bool asks_for_less;	/* permission was lacking, so the run is to be planned anew */
	bool may_advise;	/* stderr is not where CSV or JSON goes */
	bool checked_watchdog;
	bool noted_gap;
	bool noted_newcomer;
};

/* Whether the command line says when the run ends. */
static inline bool has_an_end(const struct options *options)
{
	return options->command || options->timeout || options->selection.count;
}

/* Count, recording to @recording unless that is NULL. Returns the exit status. */
int live_count(struct options *options, const char *recording);

/*
 * Run the workload once with the open source, between --pre and --post. Returns 0 with its
 * @outcome, or -1 after printing an error.
 */
int live_measure(struct live *live, struct outcome *outcome);
/* Hand a snapshot to the recording and the pipeline. live_flush() writes those out. */
int live_feed(struct live *live, const struct snapshot *snapshot);
/* The same for a mark that was made at the last @snapshot. */
int live_mark(struct live *live, const struct mark *mark, const struct snapshot *snapshot);
int live_flush(struct live *live);

#endif
