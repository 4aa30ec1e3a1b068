// SPDX-License-Identifier: GPL-2.0
/* Finding, reading and replacing the files under $XDG_STATE_HOME/pstat. */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "peak/state.h"

#define BELOW_HOME	"/.local/state"
#define MAX_STATE_SIZE	(256 << 10)

/* The XDG specification has a relative path ignored. */
static bool add_path(struct names *paths, const char *base, const char *below, const char *name)
{
	char *path;

	if (!base || *base != '/')
		return false;
	path = xasprintf("%s%s/pstat/%s", base, below, name);
	names_add(paths, path);
	free(path);
	return true;
}

static const char *home_of(uid_t uid)
{
	const struct passwd *user = getpwuid(uid);

	return user ? user->pw_dir : NULL;
}

void state_paths(const char *name, struct names *paths)
{
	bool named = add_path(paths, getenv("XDG_STATE_HOME"), "", name);
	uid_t uid;

	if (sudo_user(&uid))
		add_path(paths, home_of(uid), BELOW_HOME, name);
	/* A system service has no $HOME. */
	if (!named)
		add_path(paths, getenv("HOME") ?: home_of(geteuid()), BELOW_HOME, name);
}

/*
 * In a user's folder, root acts as that user. It then leaves nothing that the user cannot replace,
 * follows no link that the user could not, and gets into a home that NFS closes to root. The user
 * is the owner of the first folder on the way that is not root's.
 */
static void act_as_owner(const char *path)
{
	struct stat st = {};

	if (geteuid())
		return;
	for (const char *end = path; !st.st_uid && (end = strchr(end + 1, '/')); ) {
		char *folder = xstrndup(path, end - path);
		int err = stat(folder, &st);

		free(folder);
		if (err)
			return;
	}
	if (st.st_uid) {
		setfsgid(st.st_gid);
		setfsuid(st.st_uid);
	}
}

static void act_as_self(void)
{
	setfsuid(geteuid());
	setfsgid(getegid());
}

static int read_small(int fd, char **text)
{
	struct stat st;

	if (fstat(fd, &st))
		return -errno;
	if (!S_ISREG(st.st_mode) || st.st_size > MAX_STATE_SIZE)
		return -EINVAL;
	*text = xcalloc(st.st_size + 1, 1);
	return read(fd, *text, st.st_size) < 0 ? -errno : 0;
}

char *state_read(const char *path)
{
	char *text = NULL;
	int fd, err;

	act_as_owner(path);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	err = fd < 0 ? -errno : read_small(fd, &text);
	if (fd >= 0)
		close(fd);
	act_as_self();
	if (!err)
		return text;
	free(text);
	errno = -err;
	return NULL;
}

static int make_folders(const char *path)
{
	int err = 0;

	for (const char *end = path; !err && (end = strchr(end + 1, '/')); ) {
		char *folder = xstrndup(path, end - path);

		if (mkdir(folder, 0700) && errno != EEXIST)
			err = -errno;
		free(folder);
	}
	return err;
}

static int replace(const char *path, const char *text)
{
	char *draft = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	int err = fd < 0 ? -errno : write_all(fd, text, strlen(text));

	if (!err && (fsync(fd) || rename(draft, path)))
		err = -errno;
	if (fd >= 0) {
		close(fd);
		if (err)
			unlink(draft);
	}
	free(draft);
	return err;
}

int state_write(const char *path, const char *text)
{
	sigset_t all, before;
	int err;

	/* Ctrl-C must not leave the draft behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	act_as_owner(path);
	err = make_folders(path) ?: replace(path, text);
	act_as_self();
	sigprocmask(SIG_SETMASK, &before, NULL);
	return err;
}
