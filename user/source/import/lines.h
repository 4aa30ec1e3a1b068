/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of something that perf printed, as a terminal would have shown them. */
#ifndef PSTAT_SOURCE_IMPORT_LINES_H
#define PSTAT_SOURCE_IMPORT_LINES_H

#include "util/input.h"

struct lines {
	struct input *in;
	char *text;		/* the current line */
	bool binary;		/* it holds a NUL */
	bool unfinished;	/* the file ends in it */
	u64 nr_unreadable;
	/* private */
	char *rest;
};

/* Go to the first line of @in. Returns 0, or -1 after printing an error. */
int lines_start(struct lines *lines, struct input *in);

/* As input_line(), but it passes over blank lines. */
int lines_next(struct lines *lines);

/* Say that the current line is left out, unless that was said of many already. */
void lines_unreadable(struct lines *lines);

#endif
