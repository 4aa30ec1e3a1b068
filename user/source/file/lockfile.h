/* SPDX-License-Identifier: GPL-2.0 */
/* Replacing a file under a lock, by way of a draft, so that what is there is never lost. */
#ifndef PSTAT_SOURCE_FILE_LOCKFILE_H
#define PSTAT_SOURCE_FILE_LOCKFILE_H

#include "util/util.h"

struct lockfile {
	char *path;		/* past any links */
	char *old;		/* PATH.old */
	char *draft;		/* where the recording is until it is committed, or NULL */
	int fd;			/* the recording */
	int locked[2];		/* what PATH and PATH.old were, or -1 */
	bool created;		/* PATH was not there */
	bool committed;
};

/* Whether @path is, or will be, a regular file, which can be locked. */
bool lockfile_applies(const char *path);
/* Whether a commit to @path could move a file to @other. */
bool lockfile_moves_to(const char *path, const char *other);

/* These return 0, or -1 after printing an error. lockfile_close() is due either way. */
int lockfile_open(struct lockfile *lock, const char *path);
/* The run has begun: an earlier file moves to PATH.old, and the recording takes its name. */
int lockfile_commit(struct lockfile *lock);
/* Without a commit, all is left as it was found. */
int lockfile_close(struct lockfile *lock);

#endif
