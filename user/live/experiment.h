/* SPDX-License-Identifier: GPL-2.0 */
/* diff --run: recording commands, whose runs alternate. */
#ifndef PSTAT_LIVE_EXPERIMENT_H
#define PSTAT_LIVE_EXPERIMENT_H

#include "cli/options.h"

#define MAX_COMMANDS	64

struct command {
	struct names words;	/* up to a NULL */
	char name[32];		/* for messages, as "the old command" */
	char recording[32];	/* as for record -o */
};

struct experiment {
	const struct options *options;	/* diff's */
	struct command commands[MAX_COMMANDS];
	int nr;
	/* With options.sequential: whether the runs that the recordings have so far are enough. */
	bool (*is_settled)(const struct experiment *experiment);
};

/*
 * Returns 0 if all runs have succeeded, or else the status to exit with, after printing an error.
 * If a signal has ended the experiment, that is in *@signal, for the caller to die of. It can be
 * called only once.
 */
int experiment_run(const struct experiment *experiment, int *signal);

#endif
