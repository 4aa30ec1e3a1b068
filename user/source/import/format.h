/* SPDX-License-Identifier: GPL-2.0 */
/* Which of perf's outputs a file holds. */
#ifndef PSTAT_SOURCE_IMPORT_FORMAT_H
#define PSTAT_SOURCE_IMPORT_FORMAT_H

#include "util/input.h"
#include "source/import/row.h"

enum import_format {
	IMPORT_JSON,
	IMPORT_DUMP,
	IMPORT_CSV,
	IMPORT_TEXT,
	IMPORT_PROFILE,
};

struct import_kind {
	enum import_format format;
	struct dialect dialect;		/* to begin each pass with */
};

/* Reads @in from its start. Returns 0, or -1 after saying what to do with the file. */
int import_recognise(struct input *in, struct import_kind *kind);

/* Of any unread input: 1, 0, or -1 after printing an error. Leaves it unread. */
int import_is_profile(struct input *in);

/* Not for IMPORT_PROFILE. */
enum line_kind import_parse(struct import_kind *kind, const char *line, struct perf_row *row);

#endif
