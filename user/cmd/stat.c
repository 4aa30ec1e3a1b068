// SPDX-License-Identifier: GPL-2.0
/* pstat-read [stat]: count and print. */
#include <stdio.h>

#include "cmd/calibrate.h"
#include "cmd/commands.h"
#include "live/live.h"

static void introduce(void)
{
	puts("Shows DRAM traffic and where the CPU's pipeline slots go. Try: pstat-read -I 500\n");
	puts("Subcommands, each with its own --help:");
	for (const struct command *command = commands; command->name; command++)
		printf("  %-8s%s\n", command->name, command->help);
	puts("");
}

/* perf's users write "stat record" and "stat report", also after some flags. "--" names a program. */
static int find_subcommand(int argc, char **argv)
{
	int at = options_first_operand(CMD_STAT, argc, argv);

	return at < argc && strcmp(argv[at - 1], "--") != 0 &&
	       (!strcmp(argv[at], "record") || !strcmp(argv[at], "report")) ? at : 0;
}

static int count(int argc, char **argv)
{
	struct options options;
	int status = options_parse(&options, CMD_STAT, argc, argv, introduce);

	if (status < 0 && options.mark)
		status = marks_make(options.mark);
	else if (status < 0)
		status = options.calibrate ? calibrate(&options) : live_count(&options, NULL);
	options_free(&options);
	return status;
}

int cmd_stat(int argc, char **argv)
{
	int at = find_subcommand(argc, argv);
	bool records;

	if (!at)
		return count(argc, argv);
	records = !strcmp(argv[at], "record");
	memmove(argv + 1, argv, at * sizeof(*argv));
	return (records ? cmd_record : cmd_report)(argc - 1, argv + 1);
}
