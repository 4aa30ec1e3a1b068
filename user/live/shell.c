// SPDX-License-Identifier: GPL-2.0
/* Telling plain words from the shell's language, and timing the shell. */
#include <errno.h>
#include <math.h>
#include <paths.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "util/path.h"
#include "live/shell.h"

/* wordexp() refuses the shell's operators, but would expand these once for all runs, or ignore them. */
#define EXPANDED	"$`*?[~#\n"
#define NR_TIMINGS	5

/* It also ends a word at an empty pair of quotes. */
static bool split(const char *command, wordexp_t *words)
{
	return !strpbrk(command, EXPANDED) && !strstr(command, "''") && !strstr(command, "\"\"") &&
	       !wordexp(command, words, WRDE_NOCMD);
}

bool shell_is_needed(const char *command)
{
	wordexp_t words;
	bool plain;

	if (!split(command, &words))
		return true;
	/* An assignment or one of the shell's own commands is no program. */
	plain = words.we_wordc && !strchr(*words.we_wordv, '=') && path_is_program(*words.we_wordv);
	wordfree(&words);
	return !plain;
}

void shell_add_words(struct names *words, const char *command, bool through_shell)
{
	wordexp_t own;

	if (through_shell || !split(command, &own)) {
		names_add(words, _PATH_BSHELL);
		names_add(words, "-c");
		names_add(words, command);
		return;
	}
	for (size_t i = 0; i < own.we_wordc; i++)
		names_add(words, own.we_wordv[i]);
	wordfree(&own);
}

double shell_time(void)
{
	char shell[] = _PATH_BSHELL, flag[] = "-c", none[] = "", *argv[] = { shell, flag, none, NULL };
	double least = INFINITY;

	for (int i = 0; i < NR_TIMINGS; i++) {
		u64 start = clock_ns(CLOCK_MONOTONIC);
		pid_t pid;

		if (posix_spawn(&pid, shell, NULL, NULL, argv, environ))
			return 0;
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
		least = fmin(least, (double)(clock_ns(CLOCK_MONOTONIC) - start) / NSEC_PER_SEC);
	}
	return least;
}
