/* SPDX-License-Identifier: GPL-2.0 */
/* Arguments that several subcommands take. All return 0, or -1 after printing an error. */
#ifndef PSTAT_CLI_ARGS_H
#define PSTAT_CLI_ARGS_H

#include <getopt.h>

#include "util/util.h"

#define MAX_RUNS	100000

/* The whole number given to @flag. */
int arg_number(const char *flag, const char *text, u64 min, u64 max, u64 *value);
int arg_int(const char *flag, const char *text, int min, int max, int *value);

/* --time START,STOP in seconds, either of which may be empty, as ns. */
int arg_time_range(const char *text, u64 *from, u64 *to);

/* -x SEP, where "\t" is a tab as in perf. */
int arg_separator(const char *text, const char **separator);

/*
 * Explain the '?' or ':' that getopt_long() has just returned, for an option
 * string that begins with ':' or "+:". Always fails.
 */
int arg_bad_option(int result, char **argv, const struct option *known);

/* The exit status of a command that printed through stdio. */
int finish_stdout(void);

#endif
