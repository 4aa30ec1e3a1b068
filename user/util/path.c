// SPDX-License-Identifier: GPL-2.0
/* Following links, comparing files, and the lock that guards a recording. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/path.h"
#include "util/util.h"

#define MAX_LINKS	40	/* the kernel's own limit */

bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_regular_as(const char *path, const struct stat *other)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && same_file(&st, other);
}

static int folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

static bool stat_folder(const char *path, struct stat *st)
{
	char *folder = xasprintf("%.*s.", folder_length(path), path);
	bool found = !stat(folder, st);

	free(folder);
	return found;
}

static bool names_descriptor(const char *path)
{
	struct stat folder, ours;

	return stat_folder(path, &folder) && !stat("/proc/self/fd", &ours) && same_file(&folder, &ours);
}

/* A name such as /dev/fd/1 is not followed: it means the descriptor, and only looks like a link. */
char *path_follow(const char *path)
{
	char *now = xstrdup(path), target[PATH_MAX];

	for (int i = 0; i < MAX_LINKS; i++) {
		ssize_t len = readlink(now, target, sizeof(target));
		char *next;

		if (len <= 0 || names_descriptor(now))
			break;
		next = xasprintf("%.*s%.*s", *target == '/' ? 0 : folder_length(now), now, (int)len,
				 target);
		free(now);
		now = next;
	}
	return now;
}

int path_descriptor(const char *path)
{
	char *end = path_follow(path);
	u64 fd = UINT64_MAX;

	if (names_descriptor(end))
		parse_u64(basename(end), 10, &fd);
	free(end);
	return fd <= INT_MAX ? (int)fd : -1;
}

bool path_same(const char *a, const char *b)
{
	struct stat st_a, st_b;
	char *end_a, *end_b;
	bool same;

	if (!stat(b, &st_b))
		return is_regular_as(a, &st_b);
	end_a = path_follow(a);
	end_b = path_follow(b);
	same = !strcmp(basename(end_a), basename(end_b)) && stat_folder(end_a, &st_a) &&
	       stat_folder(end_b, &st_b) && same_file(&st_a, &st_b);
	free(end_b);
	free(end_a);
	return same;
}

bool path_is_open_as(const char *path, int fd)
{
	struct stat st;

	return !fstat(fd, &st) && is_regular_as(path, &st);
}

int refuse_overwrite(const char *path, const struct stat *input)
{
	if (is_regular_as(path, input))
		return fail("%s is the input, and writing to it would destroy it: name another file",
			    path);
	return 0;
}

/*
 * The lock is on the last possible byte. Unlike flock(), which a user's script may hold for
 * its own ends, such a lock can be tested without being taken.
 */
static struct flock last_byte(short type)
{
	return (struct flock){ .l_type = type, .l_start = INT64_MAX, .l_len = 1 };
}

void file_hold(int fd)
{
	struct flock lock = last_byte(F_RDLCK);

	fcntl(fd, F_OFD_SETLK, &lock);
}

int refuse_held(const char *path, int fd)
{
	struct flock lock = last_byte(F_WRLCK);

	if (!fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK)
		return fail("%s is in use by a 'pstat-read record' that is still running: wait for it, or name another file",
			    path);
	return 0;
}

bool path_is_program(const char *name)
{
	char *path = xstrdup(getenv("PATH") ?: "/bin:/usr/bin"), *rest = path;
	bool found = strchr(name, '/');

	while (!found && rest) {
		const char *folder = strsep(&rest, ":");
		char *file = xasprintf("%s/%s", *folder ? folder : ".", name);
		struct stat st;

		found = !access(file, X_OK) && !stat(file, &st) && S_ISREG(st.st_mode);
		free(file);
	}
	free(path);
	return found;
}
