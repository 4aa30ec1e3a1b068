// SPDX-License-Identifier: GPL-2.0
/* pstat-read diff: comparing two files or, with --run, the recordings of two commands. */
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

#include "cmd/commands.h"
#include "diff/diff.h"
#include "live/experiment.h"
#include "source/file/lockfile.h"
#include "source/import/import.h"
#include "util/path.h"
#include "util/span.h"

static const char *const kept_names[NR_SETS] = { "old.data", "new.data" };
static const char *const unkept_names[NR_SETS] = { "the old command", "the new command" };

/* wordexp() refuses the shell's operators, but would expand these once for all runs, or ignore them. */
#define EXPANDED	"$`*?[~#\n"
#define NR_TIMINGS	5

static int check_operands(const struct options *options)
{
	char **operands = options->operands;

	if (options->nr_operands != NR_SETS && options->run)
		return fail("--run takes two commands, each in quotes, as in: pstat-read diff --run './old 5' './new 5'");
	if (options->nr_operands != NR_SETS)
		return fail("diff takes two files, OLD and NEW, as in: pstat-read diff pstat.data.old pstat.data");
	if (!options->run)
		return strcmp(operands[OLD], "-") || strcmp(operands[NEW], "-") ? 0 :
		       fail("only one of the two files can be standard input");
	for (int set = OLD; set < NR_SETS; set++)
		if (!*skip_blanks(operands[set]))
			return fail("the %s command of --run is empty", set == OLD ? "old" : "new");
	if (options->keep && !*options->keep)
		return fail("--keep takes a folder, such as . for this one");
	if (options->significant && options->nr_runs < LEAST_RUNS)
		return fail("-r %d is too few runs for --significant to tell a change from noise: use %d or more",
			    options->nr_runs, LEAST_RUNS);
	return 0;
}

/* Recordings with samples also have their time, which is compared where a flag is only for counts. */
static bool has_profile(const struct options *options, const struct replay *replay)
{
	const struct metric_choice *metrics = &options->selection.metrics;

	return !replay || options->selection.order.key ||
	       (replay->plan.sampling.plan && !replay->plan.sampling.has_waits && !options->gates.nr &&
		!metrics->selected.nr && !metrics->defined.nr && !options->significant &&
		options->style.syntax != &markdown_syntax);
}

static int compare_opened(struct comparison *comparison, struct input inputs[NR_SETS],
			  struct replay *replays[NR_SETS])
{
	const struct options *options = comparison->options;
	const struct metric_choice *metrics = &options->selection.metrics;
	bool old = has_profile(options, replays[OLD]), new = has_profile(options, replays[NEW]);

	if (old != new) {
		note("%s is a profile and %s holds counts: compare two of a kind",
		     inputs[old ? OLD : NEW].name, inputs[old ? NEW : OLD].name);
		return EXIT_FAILURE;
	}
	if (old && (metrics->selected.nr || metrics->defined.nr)) {
		note("-M and --metric need counts, and these files are profiles");
		return EXIT_USAGE;
	}
	if (old && (options->style.syntax == &markdown_syntax || options->significant)) {
		note("--%s needs counts, and these files are profiles",
		     options->style.syntax == &markdown_syntax ? "markdown" : "significant");
		return EXIT_USAGE;
	}
	return old ? diff_profiles(options, inputs, replays) : diff_counts(comparison, replays);
}

/* A profile that perf has printed gets no replay. */
static int compare_inputs(struct comparison *comparison, struct input inputs[NR_SETS])
{
	struct replay *replays[NR_SETS] = {};
	int status = 0;

	for (int set = OLD; !status && set < NR_SETS; set++) {
		int is_printed = import_is_profile(&inputs[set]);

		replays[set] = is_printed ? NULL : replay_open(&inputs[set]);
		status = is_printed > 0 || replays[set] ? 0 : EXIT_FAILURE;
	}
	status = status ?: compare_opened(comparison, inputs, replays);
	for (int set = OLD; set < NR_SETS; set++)
		if (replays[set])
			source_close(&replays[set]->source);
	return status;
}

/* Messages call the files by @names, or with NULL by their paths. */
static int compare_files(struct comparison *comparison, char *const *paths, const char *const *names)
{
	struct input inputs[NR_SETS];
	int status = EXIT_FAILURE;

	if (input_open(&inputs[OLD], paths[OLD]))
		return status;
	if (!input_open(&inputs[NEW], paths[NEW])) {
		for (int set = OLD; names && set < NR_SETS; set++)
			inputs[set].name = names[set];
		if (!refuse_overwrite("/dev/stdout", &inputs[OLD].stat) &&
		    !refuse_overwrite("/dev/stdout", &inputs[NEW].stat))
			status = compare_inputs(comparison, inputs);
		input_close(&inputs[NEW]);
	}
	input_close(&inputs[OLD]);
	return status;
}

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
	char name[32];		/* of the descriptor */
};

static int place_in_folder(struct place *place, const char *folder, int set)
{
	char *path = xasprintf("%s/%s", folder, kept_names[set]);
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
static int place_in_memory(int set)
{
	int fd = memfd_create(kept_names[set], MFD_CLOEXEC);

	return fd < 0 ? fail("cannot hold the recordings in memory: %s; use --keep", strerror(errno)) : fd;
}

/* The recordings of an experiment that failed are kept only where they push no others aside. */
static int settle_kept(struct place *places, bool succeeded)
{
	bool displaces = places[OLD].lock.draft || places[NEW].lock.draft;
	int err = 0;

	for (struct place *place = places; place < places + NR_SETS; place++) {
		struct stat st;

		if (!place->path)
			continue;
		if (succeeded || (!displaces && !fstat(place->fd, &st) && st.st_size))
			err |= lockfile_commit(&place->lock);
		err |= lockfile_close(&place->lock);
	}
	return err ? EXIT_FAILURE : 0;
}

/* What is compared is always the recordings, so those of --keep give the same result again. */
static int compare_recordings(struct comparison *comparison, struct place *places)
{
	char *paths[NR_SETS] = { places[OLD].path ?: places[OLD].name,
				 places[NEW].path ?: places[NEW].name };

	return compare_files(comparison, paths, places->path ? NULL : unkept_names);
}

static int compare_commands(struct comparison *comparison)
{
	const struct options *options = comparison->options;
	/* If one needs a shell, both get one, so that it is no part of the difference. */
	bool through_shell = shell_is_needed(options->operands[OLD]) ||
			     shell_is_needed(options->operands[NEW]);
	struct experiment experiment = { .options = options };
	struct names words[NR_SETS] = {};
	const char *keep = options->keep;
	struct place places[NR_SETS] = { { .fd = -1 }, { .fd = -1 } };
	int status = 0, number = 0;

	for (int set = OLD; set < NR_SETS && !status; set++) {
		struct place *place = &places[set];

		place->fd = keep ? place_in_folder(place, keep, set) : place_in_memory(set);
		status = place->fd < 0 ? EXIT_FAILURE : 0;
		snprintf(place->name, sizeof(place->name), "/dev/fd/%d", place->fd);
		experiment.recordings[set] = place->name;
		shell_add_words(&words[set], options->operands[set], through_shell);
		names_take(&words[set], NULL);
		experiment.commands[set] = words[set].list;
	}
	if (!status && through_shell)
		comparison->shell_time = shell_time();
	status = status ?: experiment_run(&experiment, &number);
	status = settle_kept(places, !status) ?: status ?: compare_recordings(comparison, places);
	for (int set = OLD; set < NR_SETS; set++) {
		if (!keep && places[set].fd >= 0)
			close(places[set].fd);
		free(places[set].path);
		names_free(&words[set]);
	}
	/* A shell leaves its own loop only if its child has died of the signal. */
	if (number) {
		signal(number, SIG_DFL);
		raise(number);
	}
	return status;
}

int cmd_diff(const struct options *options)
{
	struct gate *gates = xcalloc(options->gates.nr, sizeof(*gates));
	struct comparison comparison = { .options = options, .gates = gates };
	int status = EXIT_USAGE, nr = 0;

	while (nr < options->gates.nr && !gate_parse(&gates[nr], options->gates.list[nr]))
		nr++;
	if (nr == options->gates.nr && !check_operands(options))
		status = options->run ? compare_commands(&comparison) :
					compare_files(&comparison, options->operands, NULL);
	while (nr--)
		gate_free(&gates[nr]);
	free(gates);
	return status;
}
