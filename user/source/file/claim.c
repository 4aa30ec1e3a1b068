// SPDX-License-Identifier: GPL-2.0
/*
 * A run that fails to start must not push the last recording out of PATH, nor the
 * one before it out of PATH.old. So while PATH holds one, the new recording begins
 * as a draft beside it. Every file involved is held, which keeps other runs away.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/path.h"
#include "source/file/claim.h"

#define WRITE_FLAGS	(O_RDWR | O_APPEND | O_CLOEXEC)
/* A recording has the command line, and counts that took privilege. */
#define PRIVATE		0600

bool claim_applies(const char *path)
{
	struct stat st;

	return path_descriptor(path) < 0 && (stat(path, &st) || S_ISREG(st.st_mode));
}

static char *old_name(const char *path)
{
	char *end = path_follow(path), *old = xasprintf("%s.old", end);

	free(end);
	return old;
}

bool claim_moves_to(const char *path, const char *other)
{
	char *old = old_name(path);
	bool same = path_same(old, other);

	free(old);
	return same;
}

static int cannot_write(const char *path)
{
	return fail("cannot write to %s: %s", path, strerror(errno));
}

static int hold(const char *path, int fd)
{
	file_hold(fd);
	return refuse_held(path, fd);
}

/*
 * A file that cannot be read can still be moved. Keeping PATH.old open also puts
 * off the freeing of its blocks until nothing is being measured.
 */
static int hold_existing(const char *path, int *fd)
{
	*fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	return *fd < 0 ? 0 : hold(path, *fd);
}

static int open_draft(struct claim *claim)
{
	struct stat st;

	if (hold_existing(claim->path, &claim->held[0]) || hold_existing(claim->old, &claim->held[1]))
		return -1;
	if (!lstat(claim->old, &st) && S_ISDIR(st.st_mode))
		return fail("cannot move %s to %s, which is a folder; name another file with -o",
			    claim->path, claim->old);
	claim->draft = xasprintf("%s.XXXXXX", claim->path);
	claim->fd = mkostemp(claim->draft, O_APPEND | O_CLOEXEC);
	if (claim->fd < 0)
		return fail("cannot move %s to %s: %s; name another file with -o", claim->path,
			    claim->old, strerror(errno));
	file_hold(claim->fd);
	return 0;
}

static int open_file(struct claim *claim, const char *path)
{
	struct stat st;

	*claim = (struct claim){ .path = path_follow(path), .old = old_name(path), .held = { -1, -1 } };
	claim->fd = open(claim->path, WRITE_FLAGS | O_CREAT | O_EXCL, PRIVATE);
	claim->created = claim->fd >= 0;
	if (!claim->created && (errno != EEXIST || stat(claim->path, &st)))
		return cannot_write(path);
	if (!claim->created && st.st_size)
		return open_draft(claim);
	if (!claim->created)
		claim->fd = open(claim->path, WRITE_FLAGS);
	if (claim->fd < 0)
		return cannot_write(path);
	if (!hold(path, claim->fd))
		return 0;
	/* It is the other run's, and must not be tidied away. */
	close(claim->fd);
	claim->fd = -1;
	return -1;
}

/* Some file systems have no owners, and are then as private as they were mounted. */
int claim_open(struct claim *claim, const char *path)
{
	uid_t uid;

	if (open_file(claim, path))
		return -1;
	fchmod(claim->fd, PRIVATE);
	if (sudo_user(&uid) && fchown(claim->fd, uid, (gid_t)-1))
		note("%s stays root's, and takes sudo to read: %s", path, strerror(errno));
	return 0;
}

int claim_commit(struct claim *claim)
{
	if (claim->committed)
		return 0;
	claim->committed = true;
	if (claim->draft && ((rename(claim->path, claim->old) && errno != ENOENT) ||
			     rename(claim->draft, claim->path)))
		return fail("cannot move %s to %s: %s; what was recorded is in %s", claim->path,
			    claim->old, strerror(errno), claim->draft);
	return 0;
}

static int abandon(const struct claim *claim)
{
	if (claim->draft || claim->created ? unlink(claim->draft ?: claim->path) : ftruncate(claim->fd, 0))
		return cannot_write(claim->draft ?: claim->path);
	return 0;
}

static int check_kept(const struct claim *claim)
{
	struct stat st;

	if (!fstat(claim->fd, &st) && !st.st_nlink)
		return fail("%s was removed or replaced during the run, so the recording is lost",
			    claim->path);
	return 0;
}

int claim_close(struct claim *claim)
{
	int err = 0;

	if (claim->fd >= 0) {
		err = claim->committed ? check_kept(claim) : abandon(claim);
		if (close(claim->fd))
			err = cannot_write(claim->path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(claim->held); i++)
		if (claim->held[i] >= 0)
			close(claim->held[i]);
	free(claim->draft);
	free(claim->old);
	free(claim->path);
	return err;
}
