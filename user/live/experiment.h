/* SPDX-License-Identifier: GPL-2.0 */
/* diff --run: recording two commands, whose runs alternate. */
#ifndef PSTAT_LIVE_EXPERIMENT_H
#define PSTAT_LIVE_EXPERIMENT_H

#include "diff/options.h"

struct experiment {
	const char *commands[NR_SIDES];		/* as typed */
	const char *recordings[NR_SIDES];	/* as for record -o */
	struct names flags;			/* the words of record's flags */
	bool whole_machine;			/* those have -a or -C */
	bool through_shell;
	bool shows_output;
	int nr_runs;				/* of each command */
	int nr_warmups;
};

/*
 * Returns 0 if all runs have succeeded, or else the status to exit with, after printing an error.
 * If a signal has ended the experiment, that is in *@signal, for the caller to die of. It can be
 * called only once.
 */
int experiment_run(const struct experiment *experiment, int *signal);

#endif
