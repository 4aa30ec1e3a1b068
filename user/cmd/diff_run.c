// SPDX-License-Identifier: GPL-2.0
/* What is compared is always the recordings, so kept ones give the same result again. */
#include <errno.h>
#include <math.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "cmd/commands.h"
#include "util/path.h"
#include "diff/options.h"
#include "live/experiment.h"
#include "source/file/lockfile.h"

static const char *const kept_names[NR_SIDES] = { "old.data", "new.data" };
static const char *const unkept_names[NR_SIDES] = { "the old command", "the new command" };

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

/* Where one side's recording goes. */
struct place {
	char *path;		/* where it is to be kept, or NULL */
	struct lockfile lock;	/* on that */
	int fd;
	char name[32];		/* of the descriptor */
};

static int place_in_folder(struct place *place, const char *folder, int side)
{
	char *path = xasprintf("%s/%s", folder, kept_names[side]);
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
static int place_in_memory(int side)
{
	int fd = memfd_create(kept_names[side], MFD_CLOEXEC);

	return fd < 0 ? fail("cannot hold the recordings in memory: %s; use --keep", strerror(errno)) : fd;
}

/* The recordings of an experiment that failed are kept only where they push no others aside. */
static int settle_kept(struct place *places, bool succeeded)
{
	bool displaces = places[OLD].lock.draft || places[NEW].lock.draft;
	int err = 0;

	for (struct place *place = places; place < places + NR_SIDES; place++) {
		struct stat st;

		if (!place->path)
			continue;
		if (succeeded || (!displaces && !fstat(place->fd, &st) && st.st_size))
			err |= lockfile_commit(&place->lock);
		err |= lockfile_close(&place->lock);
	}
	return err ? EXIT_FAILURE : 0;
}

static int compare_recordings(const struct diff_options *options, const struct place *places)
{
	const char *paths[NR_SIDES] = { places[OLD].path ?: places[OLD].name,
					places[NEW].path ?: places[NEW].name };
	struct input inputs[NR_SIDES];
	int status = EXIT_FAILURE;

	if (input_open(&inputs[OLD], paths[OLD]))
		return status;
	if (!input_open(&inputs[NEW], paths[NEW])) {
		for (int side = OLD; side < NR_SIDES && !places->path; side++)
			inputs[side].name = unkept_names[side];
		status = diff_counts(options, inputs);
		input_close(&inputs[NEW]);
	}
	input_close(&inputs[OLD]);
	return status;
}

int diff_run(const struct options *flags, struct diff_options *options)
{
	/* If one needs a shell, both get one, so that it is no part of the difference. */
	bool through_shell = shell_is_needed(flags->operands[OLD]) || shell_is_needed(flags->operands[NEW]);
	struct experiment experiment = { .options = flags };
	struct names words[NR_SIDES] = {};
	const char *keep = flags->keep;
	struct place places[NR_SIDES] = { { .fd = -1 }, { .fd = -1 } };
	int status = 0, number = 0;

	for (int side = OLD; side < NR_SIDES && !status; side++) {
		struct place *place = &places[side];

		place->fd = keep ? place_in_folder(place, keep, side) : place_in_memory(side);
		status = place->fd < 0 ? EXIT_FAILURE : 0;
		snprintf(place->name, sizeof(place->name), "/dev/fd/%d", place->fd);
		experiment.recordings[side] = place->name;
		shell_add_words(&words[side], flags->operands[side], through_shell);
		names_take(&words[side], NULL);
		experiment.commands[side] = words[side].list;
	}
	if (!status && through_shell)
		options->shell_time = shell_time();
	status = status ?: experiment_run(&experiment, &number);
	status = settle_kept(places, !status) ?: status ?: compare_recordings(options, places);
	for (int side = OLD; side < NR_SIDES; side++) {
		if (!keep && places[side].fd >= 0)
			close(places[side].fd);
		free(places[side].path);
		names_free(&words[side]);
	}
	/* A shell leaves its own loop only if its child has died of the signal. */
	if (number) {
		signal(number, SIG_DFL);
		raise(number);
	}
	return status;
}
