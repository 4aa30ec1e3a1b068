/* SPDX-License-Identifier: GPL-2.0 */
/* A file or descriptor that is written to in whole pieces. */
#ifndef PSTAT_UTIL_STREAM_H
#define PSTAT_UTIL_STREAM_H

#include "util/buffer.h"
#include "util/path.h"

struct stream {
	struct buf buf;		/* not yet written */
	const char *path;	/* NULL for a descriptor that we were handed */
	int fd;
	bool continued;		/* the file already had text when it was opened */
	bool stale;		/* its old text goes at the first flush */
	bool broken;
};

/*
 * These return 0, or -1 after printing an error. A file that is opened and closed
 * again with nothing to write keeps what it had.
 */
int stream_open(struct stream *stream, const char *path, bool append);
int stream_adopt(struct stream *stream, int fd);
/* Follow a file that logrotate has moved away. */
int stream_reopen(struct stream *stream);
/* May also return STREAM_CLOSED, when nobody reads the pipe any more. */
#define STREAM_CLOSED	1
int stream_flush(struct stream *stream);
int stream_close(struct stream *stream);

/* The columns of the terminal that is open as @fd; 0 if it is none. */
int terminal_columns(int fd);

#endif
