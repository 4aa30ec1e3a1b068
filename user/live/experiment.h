/* SPDX-License-Identifier: GPL-2.0 */
/* diff --run: recording two commands, whose runs alternate. */
#ifndef PSTAT_LIVE_EXPERIMENT_H
#define PSTAT_LIVE_EXPERIMENT_H

#include "cli/options.h"

struct experiment {
	const struct options *options;	/* diff's */
	char **commands[2];		/* the old one's words and the new one's, each up to a NULL */
	const char *recordings[2];	/* as for record -o */
};

/*
 * Returns 0 if all runs have succeeded, or else the status to exit with, after printing an error.
 * If a signal has ended the experiment, that is in *@signal, for the caller to die of. It can be
 * called only once.
 */
int experiment_run(const struct experiment *experiment, int *signal);

#endif
