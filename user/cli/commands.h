/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. argv[0] is the subcommand's name; each returns the exit status. */
#ifndef PSTAT_CLI_COMMANDS_H
#define PSTAT_CLI_COMMANDS_H

int cmd_stat(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_script(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_info(int argc, char **argv);
int cmd_verify(int argc, char **argv);

#endif
