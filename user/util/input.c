// SPDX-License-Identifier: GPL-2.0
/* Lines from a file or a pipe. getline() would not do: it has no length limit. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/compress.h"
#include "util/input.h"

#define CHUNK	((size_t)64 * 1024)
#define BOM	"\xef\xbb\xbf"

int input_open(struct input *in, const char *path)
{
	bool is_stdin = !strcmp(path, "-");

	*in = (struct input){
		.name = is_stdin ? "standard input" : path,
		.max_line = MAX_LINE,
		.fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
	};
	if (in->fd < 0 || fstat(in->fd, &in->stat)) {
		note("cannot open %s: %s", in->name, strerror(errno));
		input_close(in);
		return -1;
	}
	in->origin = lseek(in->fd, 0, SEEK_CUR);
	in->size = 2 * CHUNK;
	in->buf = xcalloc(in->size, 1);
	return 0;
}

void input_close(struct input *in)
{
	if (in->fd >= 0)
		close(in->fd);
	decompressor_free(in->decompressor);
	free(in->buf);
	in->decompressor = NULL;
	in->fd = -1;
	in->buf = NULL;
}

void input_note(const struct input *in, const char *fmt, ...)
{
	char text[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	note("%s:%" PRIu64 ": %s", in->name, in->number, text);
}

/* Read more, keeping what is not yet consumed and room for a final NUL. */
static int fill(struct input *in)
{
	ssize_t got;

	if (in->start) {
		memmove(in->buf, in->buf + in->start, in->end - in->start);
		in->end -= in->start;
		in->start = 0;
	}
	if (in->size - in->end <= CHUNK) {
		in->size *= 2;
		in->buf = xreallocarray(in->buf, in->size, 1);
	}
	got = in->decompressor ? decompressor_read(in->decompressor, in->buf + in->end, CHUNK) :
				 read(in->fd, in->buf + in->end, CHUNK);
	if (got < 0)
		return fail("cannot read %s: %s", in->name, strerror(errno));
	in->end += got;
	in->eof = !got;
	return 0;
}

static size_t bom_length(const char *text, size_t len)
{
	return len >= strlen(BOM) && !memcmp(text, BOM, strlen(BOM)) ? strlen(BOM) : 0;
}

int input_starts_with(struct input *in, const char *magic)
{
	size_t len = strlen(magic), skip;

	while (!in->eof && in->end < len + strlen(BOM))
		if (fill(in))
			return -1;
	skip = bom_length(in->buf, in->end);
	return in->end - skip >= len && !memcmp(in->buf + skip, magic, len);
}

void input_decompress(struct input *in)
{
	in->decompressor = decompressor_new(in->fd, in->buf, in->end);
	in->end = 0;
	in->eof = false;
}

static void take_line(struct input *in, size_t len, bool unfinished)
{
	char *line = in->buf + in->start;
	size_t skip = bom_length(line, len);

	in->start += len + !unfinished;
	while (len > skip && line[len - 1] == '\r')
		len--;
	line[len] = '\0';
	in->line = line + skip;
	in->len = len - skip;
	in->unfinished = unfinished;
}

int input_line(struct input *in)
{
	size_t searched = 0;

	for (;;) {
		char *line = in->buf + in->start;
		size_t held = in->end - in->start;
		char *newline = memchr(line + searched, '\n', held - searched);
		size_t len = newline ? (size_t)(newline - line) : held;

		if (len > in->max_line) {
			in->number++;
			return input_fail(in, "line too long: the limit is %zu bytes",
					  in->max_line);
		}
		if (newline || (in->eof && held)) {
			in->number++;
			take_line(in, len, !newline);
			return 1;
		}
		if (in->eof)
			return 0;
		searched = held;
		if (fill(in))
			return -1;
	}
}

/* Lines are checked on the way, so that endless junk cannot fill the disk. */
static int copy_lines(struct input *in, FILE *copy)
{
	int ret;

	while ((ret = input_line(in)) > 0 && !ferror(copy)) {
		fwrite(in->line, 1, in->len, copy);
		if (!in->unfinished)
			putc('\n', copy);
	}
	return ret < 0 ? -1 : 0;
}

static int spool(struct input *in)
{
	FILE *copy = tmpfile();
	int err;

	if (!copy)
		return fail("cannot make a temporary copy of %s: %s", in->name, strerror(errno));
	err = copy_lines(in, copy);
	if (!err && (fflush(copy) || ferror(copy) || dup2(fileno(copy), in->fd) < 0))
		err = fail("cannot make a temporary copy of %s: %s", in->name, strerror(errno));
	fclose(copy);
	in->origin = 0;
	return err;
}

int input_rewind(struct input *in)
{
	if (in->origin < 0 && spool(in))
		return -1;
	if (lseek(in->fd, in->origin, SEEK_SET) < 0)
		return fail("cannot rewind %s: %s", in->name, strerror(errno));
	in->start = 0;
	in->end = 0;
	in->number = 0;
	in->eof = false;
	return 0;
}
