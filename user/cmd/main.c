// SPDX-License-Identifier: GPL-2.0
/* pstat-read: choose the subcommand. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "lib/descriptors.h"
#include "lib/util.h"
#include "live/signals.h"

static bool is_program(const char *name)
{
	char *path = xstrdup(getenv("PATH") ?: "/bin:/usr/bin"), *rest = path;
	bool found = strchr(name, '/');

	while (!found && rest) {
		const char *folder = strsep(&rest, ":");
		char *file = xasprintf("%s/%s", *folder ? folder : ".", name);

		found = !access(file, X_OK);
		free(file);
	}
	free(path);
	return found;
}

int main(int argc, char **argv)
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
	if (*hint.typed != '-' && *hint.best && !is_program(hint.typed)) {
		note("'%s' is no subcommand and no program; did you mean '%s'?", hint.typed,
		     hint.best);
		return EXIT_USAGE;
	}
	return cmd_stat(argc, argv);
}
