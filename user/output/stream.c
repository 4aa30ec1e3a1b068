// SPDX-License-Identifier: GPL-2.0
/* Opening, reopening and writing the output. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "output/sink.h"
#include "output/stream.h"

static int open_path(struct stream *stream, int how)
{
	int fd = open(stream->path, O_WRONLY | O_CREAT | O_CLOEXEC | how, 0666);
	struct stat st;

	if (fd < 0)
		return fail("cannot write to %s: %s", stream->path, strerror(errno));
	if (stream->fd >= 0)
		close(stream->fd);
	stream->fd = fd;
	stream->continued = !fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_size;
	return 0;
}

int stream_open(struct stream *stream, const char *path, bool append)
{
	*stream = (struct stream){ .path = path, .fd = -1 };
	/* Always O_APPEND, so that logrotate's copytruncate leaves no hole. */
	return open_path(stream, O_APPEND | (append ? 0 : O_TRUNC));
}

int stream_adopt(struct stream *stream, int fd)
{
	int flags = fcntl(fd, F_GETFL);

	*stream = (struct stream){ .fd = fd };
	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
		return fail("file descriptor %d is not open for writing: redirect it, as in %d>FILE",
			    fd, fd);
	return 0;
}

int stream_reopen(struct stream *stream)
{
	return stream->path ? open_path(stream, O_APPEND) : 0;
}

int stream_flush(struct stream *stream)
{
	int err = stream->broken ? 0 : write_all(stream->fd, stream->buf.data, stream->buf.len);

	stream->buf.len = 0;
	if (!err)
		return 0;
	stream->broken = true;
	if (err == -EPIPE)
		return SINK_CLOSED;
	return fail("cannot write to %s: %s", stream->path ?: "the output", strerror(-err));
}

int stream_close(struct stream *stream)
{
	int ret = stream_flush(stream);

	if (stream->path && stream->fd >= 0 && close(stream->fd) && !stream->broken)
		ret = fail("cannot write to %s: %s", stream->path, strerror(errno));
	stream->fd = -1;
	buf_free(&stream->buf);
	return ret;
}

int refuse_overwrite(const char *path, const struct stat *input)
{
	struct stat st;

	if (!stat(path, &st) && S_ISREG(st.st_mode) && st.st_dev == input->st_dev &&
	    st.st_ino == input->st_ino)
		return fail("%s is the input, and writing to it would destroy it: name another file",
			    path);
	return 0;
}
