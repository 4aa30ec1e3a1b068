// SPDX-License-Identifier: GPL-2.0
/* Opening, reopening and writing the output. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/descriptors.h"
#include "util/stream.h"

static int open_path(struct stream *stream)
{
	/* Always O_APPEND, so that logrotate's copytruncate leaves no hole. */
	int fd = open(stream->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	struct stat st;

	if (fd < 0)
		return fail("cannot write to %s: %s", stream->path,
			    errno == EINTR ? "nobody has opened it for reading" : strerror(errno));
	if (refuse_held(stream->path, fd)) {
		close(fd);
		return -1;
	}
	if (stream->fd >= 0)
		close(stream->fd);
	stream->fd = fd;
	stream->continued = !fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_size;
	return 0;
}

int stream_open(struct stream *stream, const char *path, bool append)
{
	int fd = path_descriptor(path);

	/* Opened anew, /dev/stdout would empty the file that the shell appends to. */
	if (fd >= 0)
		return stream_adopt(stream, fd);
	*stream = (struct stream){ .path = path, .fd = -1 };
	if (open_path(stream))
		return -1;
	stream->stale = stream->continued && !append;
	stream->continued &= append;
	return 0;
}

int stream_adopt(struct stream *stream, int fd)
{
	int mode = descriptors_inherited_mode(fd);

	*stream = (struct stream){ .fd = fd, .broken = mode < 0 || mode == O_RDONLY };
	if (stream->broken)
		return fail("file descriptor %d is not open for writing: redirect it, as in %d>FILE",
			    fd, fd);
	return 0;
}

int stream_reopen(struct stream *stream)
{
	return stream->path ? open_path(stream) : 0;
}

static int write_out(struct stream *stream)
{
	if (stream->stale && ftruncate(stream->fd, 0))
		return -errno;
	stream->stale = false;
	return write_all(stream->fd, stream->buf.data, stream->buf.len);
}

int stream_flush(struct stream *stream)
{
	int err = stream->broken ? 0 : write_out(stream);

	stream->buf.len = 0;
	if (!err)
		return 0;
	stream->broken = true;
	if (err == -EPIPE)
		return STREAM_CLOSED;
	return fail("cannot write to %s: %s", stream->path ?: "the output",
		    err == -EINTR ? "nobody is reading it, and the run has to end" : strerror(-err));
}

int stream_close(struct stream *stream)
{
	int ret = stream->buf.len ? stream_flush(stream) : 0;

	if (stream->path && stream->fd >= 0 && close(stream->fd) && !stream->broken)
		ret = fail("cannot write to %s: %s", stream->path, strerror(errno));
	stream->fd = -1;
	buf_free(&stream->buf);
	return ret;
}

int terminal_columns(int fd)
{
	struct winsize size;

	/* A serial line does not know its size. */
	return ioctl(fd, TIOCGWINSZ, &size) ? 0 : size.ws_col ?: 80;
}
