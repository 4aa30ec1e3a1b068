/* SPDX-License-Identifier: GPL-2.0 */
/* The file or descriptor that a layout prints to. */
#ifndef PSTAT_OUTPUT_STREAM_H
#define PSTAT_OUTPUT_STREAM_H

#include <sys/stat.h>

#include "output/buffer.h"

struct stream {
	struct buf buf;		/* not yet written */
	const char *path;	/* NULL for a descriptor that we were handed */
	int fd;
	bool continued;		/* the file already had text when it was opened */
	bool broken;
};

/* These return 0, or -1 after printing an error. */
int stream_open(struct stream *stream, const char *path, bool append);
int stream_adopt(struct stream *stream, int fd);
/* Follow a file that logrotate has moved away. */
int stream_reopen(struct stream *stream);
/* May also return SINK_CLOSED. */
int stream_flush(struct stream *stream);
int stream_close(struct stream *stream);

/* Fails, with a message, if writing to @path would overwrite @input. */
int refuse_overwrite(const char *path, const struct stat *input);

#endif
