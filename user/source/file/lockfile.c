// SPDX-License-Identifier: GPL-2.0
/*
 * A run that fails to start must not push the last recording out of PATH, nor the
 * one before it out of PATH.old. So while PATH holds one, the new recording begins
 * as a draft beside it. Every file involved is locked, which keeps other runs away.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/path.h"
#include "source/file/lockfile.h"

#define WRITE_FLAGS	(O_RDWR | O_APPEND | O_CLOEXEC)
/* A recording has the command line, and counts that took privilege. */
#define PRIVATE		0600

bool lockfile_applies(const char *path)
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

bool lockfile_moves_to(const char *path, const char *other)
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

static int take_lock(const char *path, int fd)
{
	file_hold(fd);
	return refuse_held(path, fd);
}

/*
 * A file that cannot be read can still be moved. Keeping PATH.old open also puts
 * off the freeing of its blocks until nothing is being measured.
 */
static int lock_existing(const char *path, int *fd)
{
	*fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	return *fd < 0 ? 0 : take_lock(path, *fd);
}

static int open_draft(struct lockfile *lock)
{
	struct stat st;

	if (lock_existing(lock->path, &lock->locked[0]) ||
	    lock_existing(lock->old, &lock->locked[1]))
		return -1;
	if (!lstat(lock->old, &st) && S_ISDIR(st.st_mode))
		return fail("cannot move %s to %s, which is a folder; name another file with -o",
			    lock->path, lock->old);
	lock->draft = xasprintf("%s.XXXXXX", lock->path);
	lock->fd = mkostemp(lock->draft, O_APPEND | O_CLOEXEC);
	if (lock->fd < 0)
		return fail("cannot move %s to %s: %s; name another file with -o", lock->path,
			    lock->old, strerror(errno));
	file_hold(lock->fd);
	return 0;
}

static int open_file(struct lockfile *lock, const char *path)
{
	struct stat st;

	*lock = (struct lockfile){
		.path = path_follow(path), .old = old_name(path), .locked = { -1, -1 },
	};
	lock->fd = open(lock->path, WRITE_FLAGS | O_CREAT | O_EXCL, PRIVATE);
	lock->created = lock->fd >= 0;
	if (!lock->created && (errno != EEXIST || stat(lock->path, &st)))
		return cannot_write(path);
	if (!lock->created && st.st_size)
		return open_draft(lock);
	if (!lock->created)
		lock->fd = open(lock->path, WRITE_FLAGS);
	if (lock->fd < 0)
		return cannot_write(path);
	if (!take_lock(path, lock->fd))
		return 0;
	/* It is the other run's, and must not be tidied away. */
	close(lock->fd);
	lock->fd = -1;
	return -1;
}

/* Some file systems have no users, and are then as private as they were mounted. */
int lockfile_open(struct lockfile *lock, const char *path)
{
	uid_t uid;

	if (open_file(lock, path))
		return -1;
	fchmod(lock->fd, PRIVATE);
	if (sudo_user(&uid) && fchown(lock->fd, uid, (gid_t)-1))
		note("%s stays root's, and takes sudo to read: %s", path, strerror(errno));
	return 0;
}

int lockfile_commit(struct lockfile *lock)
{
	if (lock->committed)
		return 0;
	lock->committed = true;
	if (lock->draft && ((rename(lock->path, lock->old) && errno != ENOENT) ||
			    rename(lock->draft, lock->path)))
		return fail("cannot move %s to %s: %s; what was recorded is in %s", lock->path,
			    lock->old, strerror(errno), lock->draft);
	return 0;
}

static int abandon(const struct lockfile *lock)
{
	const char *path = lock->draft ?: lock->path;

	if (lock->draft || lock->created ? unlink(path) : ftruncate(lock->fd, 0))
		return cannot_write(path);
	return 0;
}

static int check_linked(const struct lockfile *lock)
{
	struct stat st;

	if (!fstat(lock->fd, &st) && !st.st_nlink)
		return fail("%s was removed or replaced during the run, so the recording is lost",
			    lock->path);
	return 0;
}

int lockfile_close(struct lockfile *lock)
{
	int err = 0;

	if (lock->fd >= 0) {
		err = lock->committed ? check_linked(lock) : abandon(lock);
		if (close(lock->fd))
			err = cannot_write(lock->path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(lock->locked); i++)
		if (lock->locked[i] >= 0)
			close(lock->locked[i]);
	free(lock->draft);
	free(lock->old);
	free(lock->path);
	return err;
}
