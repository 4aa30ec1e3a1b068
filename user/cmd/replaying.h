/* SPDX-License-Identifier: GPL-2.0 */
/* The frame of a subcommand that reads one file. */
#ifndef PSTAT_CMD_REPLAYING_H
#define PSTAT_CMD_REPLAYING_H

#include "cli/options.h"
#include "aggr/replay.h"

/*
 * Parse the flags, open the input and hand it to @use, which returns 0 or,
 * after printing an error, -1 or -EXIT_USAGE. Returns the exit status.
 */
int with_replay(unsigned int command, int argc, char **argv,
		int (*use)(struct options *options, struct replay *replay));

#endif
