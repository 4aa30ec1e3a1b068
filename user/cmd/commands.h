/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. argv[0] is the subcommand's name; each returns the exit status. */
#ifndef PSTAT_CMD_COMMANDS_H
#define PSTAT_CMD_COMMANDS_H

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *help;
};

/* Up to an empty entry. */
extern const struct command commands[];

int cmd_stat(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_script(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_info(int argc, char **argv);
int cmd_verify(int argc, char **argv);

#endif
