/* SPDX-License-Identifier: GPL-2.0 */
/* The frame of a subcommand that reads one file. */
#ifndef PSTAT_CLI_INPUT_H
#define PSTAT_CLI_INPUT_H

#include "cli/options.h"

/*
 * Parse the flags, open the input and hand it to @use, which returns 0 or,
 * after printing an error, -1 or -EXIT_USAGE. Returns the exit status.
 */
int with_input(unsigned int command, int argc, char **argv,
	       int (*use)(struct options *options, struct replay *replay));

#endif
