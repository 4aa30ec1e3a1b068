// SPDX-License-Identifier: GPL-2.0
/* Choosing the subcommand. */
#include <locale.h>

#include "util/descriptors.h"
#include "util/path.h"
#include "source/file/format.h"
#include "cli/flags.h"
#include "live/live.h"
#include "live/signals.h"
#include "cmd/commands.h"

static int cmd_stat(const struct options *options)
{
	if (options->mark)
		return marks_make(options->mark);
	return options->calibrate ? cmd_calibrate(options) : live_count(options, NULL, NULL);
}

static int cmd_record(const struct options *options)
{
	return live_count(options, options->output ?: RECORDING_DEFAULT_PATH, NULL);
}

/* In the order of subcommands[]. */
static int (*const functions[])(const struct options *options) = {
	cmd_stat, cmd_record, cmd_report, cmd_script, cmd_diff, cmd_list, cmd_info, cmd_verify,
};

/* -1 if there is none of that @name. */
static int find_subcommand(const char *name, struct suggestion *hint)
{
	for (int i = 0; subcommands[i].name; i++) {
		if (!strcmp(name, subcommands[i].name))
			return i;
		suggestion_offer(hint, subcommands[i].name);
	}
	return -1;
}

/* argv[0] is the name of the program or of the subcommand. */
static int run(int index, int argc, char **argv)
{
	/* perf's users write "stat record" and "stat report", also after some flags. "--" names a program. */
	int at = index ? argc : options_first_operand(argc, argv), status;
	struct options options;

	if (at < argc && strcmp(argv[at - 1], "--") != 0 &&
	    (!strcmp(argv[at], "record") || !strcmp(argv[at], "report"))) {
		index = __builtin_ctz(strcmp(argv[at], "record") ? CMD_REPORT : CMD_RECORD);
		memmove(argv + 1, argv, at * sizeof(*argv));
		return run(index, argc - 1, argv + 1);
	}
	status = options_parse(&options, BIT(index), argc, argv);
	if (status < 0)
		status = functions[index](&options);
	options_free(&options);
	return status;
}

int cmd_main(int argc, char **argv)
{
	struct suggestion hint = { .typed = argc > 1 ? argv[1] : "-" };
	int index = find_subcommand(hint.typed, &hint);

	descriptors_hold_standard();
	/* Names are UTF-8 in every locale. Only text output looks at the user's. */
	setlocale(LC_CTYPE, "C.UTF-8");
	signals_ignore_write_errors();

	if (index >= 0)
		return run(index, argc - 1, argv + 1);
	/* As in perf, "help" is --help, and "help record" that of record. */
	if (argc <= 3 && !strcmp(hint.typed, "help") && !path_is_program("help")) {
		index = argv[2] ? find_subcommand(argv[2], &hint) : -1;
		return index < 0 ? print_help(CMD_STAT, argv[2]) : print_help(BIT(index), NULL);
	}
	if (*hint.typed != '-' && *hint.best && !path_is_program(hint.typed)) {
		note("'%s' is no subcommand and no program; did you mean '%s'?", hint.typed, hint.best);
		return EXIT_USAGE;
	}
	return run(0, argc, argv);
}
