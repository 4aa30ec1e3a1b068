/* SPDX-License-Identifier: GPL-2.0 */
/* Taking a recording's file over from what is there, without ever losing that. */
#ifndef PSTAT_SOURCE_FILE_CLAIM_H
#define PSTAT_SOURCE_FILE_CLAIM_H

#include "util/util.h"

struct claim {
	char *path;		/* past any links */
	char *old;		/* PATH.old */
	char *draft;		/* where the recording is until it is committed, or NULL */
	int fd;			/* the recording */
	int held[2];		/* what PATH and PATH.old were, or -1 */
	bool created;		/* PATH was not there */
	bool committed;
};

/* Whether @path is, or will be, a regular file that a claim can be made on. */
bool claim_applies(const char *path);
/* Whether a claim on @path could move a file to @other. */
bool claim_moves_to(const char *path, const char *other);

/* These return 0, or -1 after printing an error. claim_close() is due either way. */
int claim_open(struct claim *claim, const char *path);
/* The run has begun: an earlier file moves to PATH.old, and the recording takes its name. */
int claim_commit(struct claim *claim);
/* Without a commit, all is left as it was found. */
int claim_close(struct claim *claim);

#endif
