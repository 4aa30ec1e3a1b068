/* SPDX-License-Identifier: GPL-2.0 */
/* A line on standard error, drawn only between runs, so that drawing it is not counted. */
#ifndef PSTAT_LIVE_PROGRESS_H
#define PSTAT_LIVE_PROGRESS_H

#include "util/util.h"

struct progress {
	int columns;		/* of the terminal; with 0, nothing is shown */
	int nr_warmups;		/* these are the first of the runs */
	int nr_runs;		/* that there will be, as far as is known */
	u64 start;		/* on the monotonic clock */
	u64 limit;		/* ns from there, for as long as further runs may follow; or 0 */
	/* private */
	int done;
	bool is_shown;
};

/* Before each run. */
void progress_step(struct progress *progress);
void progress_clear(struct progress *progress);

#endif
