/* SPDX-License-Identifier: GPL-2.0 */
/* Counting now: what stat, record and diff --run share. */
#ifndef PSTAT_LIVE_LIVE_H
#define PSTAT_LIVE_LIVE_H

#include "aggr/aggr.h"
#include "live/changes.h"
#include "live/choice.h"
#include "live/control.h"
#include "live/descent.h"
#include "live/exits.h"
#include "live/passes.h"
#include "live/planning.h"

struct live;

/* For a run of diff --run, whose runs alternate with other processes'. */
struct pacer {
	const char *experiment;	/* as plan.experiment */
	/*
	 * Called before the first run and after every run, with that run's status. No counter is open
	 * meanwhile. If it returns false, there is no further run, and it may have set @ended_early.
	 */
	bool (*await_run)(struct live *live, int status);
};

struct live {
	const struct options *options;
	const char *recording;		/* or NULL */
	const struct pacer *pacer;	/* or NULL */
	struct planning planning;
	const struct plan *plan;
	struct source_request request;
	struct source *source;
	bool source_is_used;		/* the next run needs a new one */
	struct aggregate aggr;
	struct passes *passes;		/* takes the records in place of @aggr; or NULL */
	struct descent *descent;	/* or NULL */
	struct recorder *recorder;	/* or NULL */
	struct renderer *reopened;	/* the one that SIGHUP is for, or NULL */
	struct renderer *prometheus;	/* or NULL */
	struct sink *top;		/* or NULL */
	struct exits exits;
	struct control control;
	int signal_fd;
	int changes_fd;
	struct newcomers newcomers;
	bool interrupted;
	bool started;		/* a workload was run, or counting began without one */
	bool failed;		/* the last run's workload did */
	bool ended_early;	/* less was counted than was asked for */
	bool may_replan;	/* it serves Prometheus for ever, and nothing needs its columns to stay */
	bool replan;		/* the machine has changed, so the counters are to be chosen anew */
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
int live_count(const struct options *options, const char *recording, const struct pacer *pacer);

/*
 * Run the workload once with the open source, between --pre and --post. Returns 0 with its
 * @outcome, or -1 after printing an error.
 */
int live_measure(struct live *live, struct outcome *outcome);
/* Hand a record to the recording and the aggregate. live_flush() writes those out. */
int live_add(struct live *live, const struct record *record);
int live_flush(struct live *live);
/* With a symbolizer: hand on the records whose samples have got their names. Returns how many, or -1. */
int live_catch_up(struct live *live);

#endif
