// SPDX-License-Identifier: GPL-2.0
/* pstat-read diff --run: from commands to their recordings, which are then compared like any files. */
#include <errno.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "cmd/diff.h"
#include "live/experiment.h"
#include "source/file/lockfile.h"
#include "util/path.h"
#include "util/span.h"

/* wordexp() refuses the shell's operators, but would expand these once for all runs, or ignore them. */
#define EXPANDED	"$`*?[~#\n"
#define NR_TIMINGS	5

/* It also ends a word at an empty pair of quotes. */
static bool split(const char *command, wordexp_t *words)
{
	return !strpbrk(command, EXPANDED) && !strstr(command, "''") && !strstr(command, "\"\"") &&
	       !wordexp(command, words, WRDE_NOCMD);
}

/* Whether @command is more than a program and its arguments, which may be in quotes. */
static bool shell_is_needed(const char *command)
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

static void shell_add_words(struct names *words, const char *command, bool through_shell)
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

/* The seconds that a shell takes to start and end, or 0 if none starts. */
static double shell_time(void)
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

/* Where one data set's recording goes. */
struct place {
	char *path;		/* where it is to be kept, or NULL */
	struct lockfile lock;	/* on that */
	int fd;
};

static int place_in_folder(struct place *place, const char *folder, const char *file)
{
	char *path = xasprintf("%s/%s", folder, file);
	struct stat st;

	if (mkdir(folder, 0777) && errno != EEXIST) {
		note("cannot make the folder %s for --keep: %s", folder, strerror(errno));
	} else if (!stat(path, &st) && !S_ISREG(st.st_mode)) {
		note("%s is no regular file: give --keep another folder", path);
	} else if (path_is_open_as(path, STDOUT_FILENO) || path_is_open_as(path, STDERR_FILENO)) {
		note("other output is redirected into the recording %s: name another file", path);
	} else {
		place->path = path;
		return lockfile_open(&place->lock, path) ?: place->lock.fd;
	}
	free(path);
	return -1;
}

/* A file with no name leaves nothing behind, however this process ends. */
static int place_in_memory(const char *file)
{
	int fd = memfd_create(file, MFD_CLOEXEC);

	return fd < 0 ? fail("cannot hold the recordings in memory: %s; use --keep", strerror(errno)) : fd;
}

/* The recordings of an experiment that failed are kept only where they push no others aside. */
static int settle_kept(struct place *places, int nr, bool succeeded)
{
	bool displaces = false;
	int err = 0;

	for (int i = 0; i < nr; i++)
		displaces |= !!places[i].lock.draft;
	for (struct place *place = places; place < places + nr; place++) {
		struct stat st;

		if (!place->path)
			continue;
		if (succeeded || (!displaces && !fstat(place->fd, &st) && st.st_size))
			err |= lockfile_commit(&place->lock);
		err |= lockfile_close(&place->lock);
	}
	return err ? EXIT_FAILURE : 0;
}

struct session {
	struct experiment experiment;
	struct place places[MAX_COMMANDS];
	struct diff *diff;
};

/* What is compared is always the recordings, so those of --keep give the same result again. */
static int compare_recordings(const struct session *session, bool are_growing)
{
	struct operand operands[MAX_COMMANDS];

	for (int i = 0; i < session->experiment.nr; i++) {
		const struct command *command = &session->experiment.commands[i];
		const char *kept = are_growing ? NULL : session->places[i].path;

		operands[i] = (struct operand){ kept ?: command->recording, kept ?: command->name };
	}
	return diff_files(session->diff, operands, are_growing);
}

static void ignore(const char *text)
{
	(void)text;
}

/* Whatever there is to say of the recordings is said at the end. */
static bool is_settled(const struct experiment *experiment)
{
	int status;

	note_divert(ignore);
	status = compare_recordings(container_of(experiment, struct session, experiment), true);
	note_divert(NULL);
	return status != EXIT_UNDECIDED;
}

static int add_command(struct session *session, bool through_shell)
{
	const struct options *options = session->diff->options;
	int index = session->experiment.nr++;
	struct command *command = &session->experiment.commands[index];
	struct place *place = &session->places[index];
	const char *age = index == OLD ? "old" : "new";
	char *file = options->nr_operands == NR_SETS ? xasprintf("%s.data", age) : xasprintf("%d.data", index + 1);

	if (options->nr_operands == NR_SETS)
		snprintf(command->name, sizeof(command->name), "the %s command", age);
	else
		snprintf(command->name, sizeof(command->name), "command %d", index + 1);
	place->fd = options->keep ? place_in_folder(place, options->keep, file) : place_in_memory(file);
	snprintf(command->recording, sizeof(command->recording), "/dev/fd/%d", place->fd);
	shell_add_words(&command->words, options->operands[index], through_shell);
	names_take(&command->words, NULL);
	free(file);
	return place->fd < 0 ? EXIT_FAILURE : 0;
}

static bool is_runnable(const char *word)
{
	return strchr(word, '/') ? !access(word, X_OK) : path_is_program(word) || !strcmp(word, ":");
}

static int check_commands(const struct options *options)
{
	int nr = options->nr_operands;

	if (nr < NR_SETS || nr > MAX_COMMANDS)
		return fail("--run takes two commands, each in quotes, or up to %d, as in: pstat-read diff --run './old 5' './new 5'",
			    MAX_COMMANDS);
	for (int i = 0; i < nr; i++) {
		const char *command = skip_blanks(options->operands[i]);

		if (!*command)
			return nr == NR_SETS ? fail("the %s command of --run is empty", i == OLD ? "old" : "new") :
					       fail("command %d of --run is empty", i + 1);
		/* It is most likely an argument of the one before, which would then run without it. */
		if (nr > NR_SETS && !command[strcspn(command, " \t'\"=;&|<>()" EXPANDED)] && !is_runnable(command))
			return fail("'%s' is no program: --run takes two commands, each in quotes, or more, as in: pstat-read diff --run './old 5' './new 5'",
				    command);
	}
	if (options->keep && !*options->keep)
		return fail("--keep takes a folder, such as . for this one");
	if (options->significant && options->nr_runs < LEAST_RUNS)
		return fail("-r %d is too few runs for --significant to tell a change from noise: use %d or more",
			    options->nr_runs, LEAST_RUNS);
	return 0;
}

int diff_commands(struct diff *diff)
{
	const struct options *options = diff->options;
	struct session session = { .experiment = { .options = options, .is_settled = is_settled }, .diff = diff };
	int status = 0, number = 0;
	bool through_shell = false;

	if (check_commands(options))
		return EXIT_USAGE;
	/* If one needs a shell, all get one, so that it is no part of the difference. */
	for (int i = 0; i < options->nr_operands; i++)
		through_shell |= shell_is_needed(options->operands[i]);
	while (!status && session.experiment.nr < options->nr_operands)
		status = add_command(&session, through_shell);
	if (!status && through_shell)
		diff->shell_time = shell_time();
	status = status ?: experiment_run(&session.experiment, &number);
	status = settle_kept(session.places, session.experiment.nr, !status) ?: status ?: compare_recordings(&session, false);
	for (int i = 0; i < session.experiment.nr; i++) {
		if (!options->keep && session.places[i].fd >= 0)
			close(session.places[i].fd);
		free(session.places[i].path);
		names_free(&session.experiment.commands[i].words);
	}
	/* A shell leaves its own loop only if its child has died of the signal. */
	if (number) {
		signal(number, SIG_DFL);
		raise(number);
	}
	return status;
}
