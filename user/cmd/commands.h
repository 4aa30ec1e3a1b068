/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands, whose flags are in cli/flags.c. Each returns the exit status. */
#ifndef PSTAT_CMD_COMMANDS_H
#define PSTAT_CMD_COMMANDS_H

#include "cli/options.h"

int cmd_calibrate(const struct options *options);
int cmd_report(const struct options *options);
int cmd_script(const struct options *options);
int cmd_diff(const struct options *options);
int cmd_list(const struct options *options);
int cmd_info(const struct options *options);
int cmd_verify(const struct options *options);

/* The whole of pstat-read. */
int cmd_main(int argc, char **argv);

#endif
