/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a user's file line by line, in bounded memory. */
#ifndef PSTAT_UTIL_INPUT_H
#define PSTAT_UTIL_INPUT_H

#include <sys/stat.h>

#include "util/util.h"

/* Bytes in a line, unless the format raises input.max_line. */
#define MAX_LINE	(1024 * 1024)

struct decompressor;

struct input {
	const char *name;	/* for messages */
	struct stat stat;	/* as opened */
	size_t max_line;
	struct decompressor *decompressor;	/* NULL until input_decompress() */

	/* The current line, without its line end or a leading BOM. */
	char *line;		/* may be changed in place */
	size_t len;		/* more than strlen() if the line holds a NUL */
	u64 number;		/* from 1 */
	bool unfinished;	/* the file ends before the line does */

	/* private */
	int fd;
	off_t origin;
	char *buf;
	size_t size, start, end;
	bool eof;
};

/* All print their own errors and return -1. @path "-" is standard input. */
int input_open(struct input *in, const char *path);
void input_close(struct input *in);

/* Before the first line is read: whether the file begins with @magic, 1 or 0. */
int input_starts_with(struct input *in, const char *magic);

/* Before the first line is read: take the file for Zstandard's. It cannot then be rewound. */
void input_decompress(struct input *in);

/* 1 with the next line, 0 at the end. */
int input_line(struct input *in);

/*
 * Go back to the first line. On a pipe this works only if it is also called
 * before any line is read, which copies the pipe to a temporary file.
 */
int input_rewind(struct input *in);

/* Print "FILE:LINE: MESSAGE". */
__printf(2, 3) void input_note(const struct input *in, const char *fmt, ...);
#define input_fail(in, ...)	(input_note(in, __VA_ARGS__), -1)

#endif
