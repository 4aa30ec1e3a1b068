/* SPDX-License-Identifier: GPL-2.0 */
/* The two halves of pstat-read diff. Both return the exit status. */
#ifndef PSTAT_CMD_DIFF_H
#define PSTAT_CMD_DIFF_H

#include "diff/diff.h"

struct operand {
	const char *path;
	const char *name;	/* for messages; or NULL */
};

/*
 * Compare a file for each of the command line's operands. Recordings that @are_growing are only
 * looked at: it prints nothing, and returns EXIT_UNDECIDED if they need further runs.
 */
int diff_files(struct diff *diff, const struct operand *operands, bool are_growing);
int diff_commands(struct diff *diff);

#endif
