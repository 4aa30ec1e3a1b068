/* SPDX-License-Identifier: GPL-2.0 */
/* The flags that say whose counts are wanted. */
#ifndef PSTAT_CLI_TARGETS_H
#define PSTAT_CLI_TARGETS_H

#include "cli/options.h"

/* Returns 0, or -1 after printing an error, or 1 for a flag that is none of them. */
int targets_take_flag(struct options *options, unsigned int command, int id);

/* After the last flag: refuse those that do not go together, and settle what the rest imply. */
int targets_settle(struct options *options, unsigned int command);

/* Make --per-thread mean --by thread, with every thread and in perf's rows. */
void options_list_threads(struct options *options);

#endif
