/* SPDX-License-Identifier: GPL-2.0 */
/* Counting now: what "stat" and "record" share. */
#ifndef PSTAT_LIVE_SESSION_H
#define PSTAT_LIVE_SESSION_H

#include "cli/options.h"
#include "recording/writer.h"

struct session {
	const struct options *options;
	struct run run;
	struct source *source;
	struct pipeline pipe;
	struct recorder *recorder;	/* or NULL */
	struct sink *reopened;		/* the sink that SIGHUP is for, or NULL */
	int signal_fd;
	bool interrupted;
	bool may_advise;	/* stderr is not where CSV or JSON goes */
	bool checked_watchdog;
	bool noted_gap;
};

/* Count, recording to @recording unless that is NULL. Returns the exit status. */
int live_count(struct options *options, const char *recording);

/* One run with the open source. Returns the workload's status, or -1 after printing an error. */
int live_run_once(struct session *session);

#endif
