// SPDX-License-Identifier: GPL-2.0
/* pstat-read: choose the subcommand. */
#include <locale.h>
#include <string.h>

#include "cmd/commands.h"
#include "util/descriptors.h"
#include "util/path.h"
#include "util/util.h"
#include "live/signals.h"

/* As in perf, "help" is --help, and "help record" that of record. */
static void take_help(int argc, char **argv)
{
	if (argc < 2 || argc > 3 || strcmp(argv[1], "help") != 0 || path_is_program("help"))
		return;
	argv[1] = argv[argc - 1];
	argv[argc - 1] = (char *)"--help";
}

static int dispatch(int argc, char **argv)
{
	struct suggestion hint = { .typed = argc > 1 ? argv[1] : "-" };

	descriptors_hold_standard();
	/* Names are UTF-8 in every locale. Only text output looks at the user's. */
	setlocale(LC_CTYPE, "C.UTF-8");
	signals_ignore_write_errors();

	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(hint.typed, command->name))
			return command->run(argc - 1, argv + 1);
		suggestion_offer(&hint, command->name);
	}
	if (*hint.typed != '-' && *hint.best && !path_is_program(hint.typed)) {
		note("'%s' is no subcommand and no program; did you mean '%s'?", hint.typed,
		     hint.best);
		return EXIT_USAGE;
	}
	return cmd_stat(argc, argv);
}

int main(int argc, char **argv)
{
	take_help(argc, argv);
	return dispatch(argc, argv);
}
