// SPDX-License-Identifier: GPL-2.0
/* What is compared is always the recordings, so kept ones give the same result again. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/diff_run.h"
#include "util/path.h"
#include "live/shell.h"
#include "source/file/claim.h"

static const char *const kept_names[NR_SIDES] = { "old.data", "new.data" };
static const char *const unkept_names[NR_SIDES] = { "the old command", "the new command" };

/* Where one side's recording goes. */
struct place {
	char *path;		/* where it is to be kept, or NULL */
	struct claim claim;	/* on that */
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
		return claim_open(&place->claim, path) ?: place->claim.fd;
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
	bool displaces = places[OLD].claim.draft || places[NEW].claim.draft;
	int err = 0;

	for (struct place *place = places; place < places + NR_SIDES; place++) {
		struct stat st;

		if (!place->path)
			continue;
		if (succeeded || (!displaces && !fstat(place->fd, &st) && st.st_size))
			err |= claim_commit(&place->claim);
		err |= claim_close(&place->claim);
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

int diff_run(struct diff_options *options, struct experiment *experiment, const char *keep)
{
	struct place places[NR_SIDES] = { { .fd = -1 }, { .fd = -1 } };
	int status = 0, number = 0;

	for (int side = OLD; side < NR_SIDES && !status; side++) {
		struct place *place = &places[side];

		place->fd = keep ? place_in_folder(place, keep, side) : place_in_memory(side);
		status = place->fd < 0 ? EXIT_FAILURE : 0;
		snprintf(place->name, sizeof(place->name), "/dev/fd/%d", place->fd);
		experiment->recordings[side] = place->name;
		/* If one needs a shell, both get one, so that it is no part of the difference. */
		experiment->through_shell |= shell_is_needed(experiment->commands[side]);
	}
	/* The readings of each CPU would fill the memory of a large machine, and are not compared. */
	if (!keep && experiment->whole_machine)
		names_add(&experiment->flags, "--store=machine");
	if (!status && experiment->through_shell)
		options->shell_time = shell_time();
	status = status ?: experiment_run(experiment, &number);
	status = settle_kept(places, !status) ?: status ?: compare_recordings(options, places);
	for (int side = OLD; side < NR_SIDES; side++) {
		if (!keep && places[side].fd >= 0)
			close(places[side].fd);
		free(places[side].path);
	}
	/* A shell leaves its own loop only if its child has died of the signal. */
	if (number) {
		signal(number, SIG_DFL);
		raise(number);
	}
	return status;
}
