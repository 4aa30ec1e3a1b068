/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined calls, from a binary's DWARF. */
#ifndef PSTAT_SYMBOLS_LINES_H
#define PSTAT_SYMBOLS_LINES_H

#include "symbols/binary.h"

#define MAX_INLINED	64	/* functions at one address */

/* The texts last as long as the lines do. Each may be NULL. */
struct source_line {
	const char *function;	/* mangled */
	const char *folder;	/* of the compilation, which @path may be relative to */
	const char *path;
	int line;
};

struct lines;

/* NULL if it has none that can be read. */
struct lines *lines_open(const struct binary *binary);
void lines_close(struct lines *lines);

/*
 * The line of @address, and then each line that has inlined the one before. The last is in the
 * function that has the code. Returns how many there are, which is at least 1.
 */
int lines_find(struct lines *lines, u64 address, struct source_line found[MAX_INLINED]);

#endif
