/* SPDX-License-Identifier: GPL-2.0 */
/* A line on standard error that says how far an experiment is. */
#ifndef PSTAT_LIVE_PROGRESS_H
#define PSTAT_LIVE_PROGRESS_H

#include "util/util.h"

struct progress {
	int columns;		/* of the terminal; with 0, nothing is shown */
	int nr_warmups;		/* these are the first of the runs */
	int nr_runs;
	/* private */
	int done;
	u64 start;
	bool is_shown;
};

/* Before each run. */
void progress_step(struct progress *progress);
/* Before anything else is printed. */
void progress_clear(struct progress *progress);

#endif
