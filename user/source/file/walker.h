/* SPDX-License-Identifier: GPL-2.0 */
/* Walking a recording's lines: their checksums and numbers, and what to say of damage. */
#ifndef PSTAT_SOURCE_FILE_WALKER_H
#define PSTAT_SOURCE_FILE_WALKER_H

#include "source/source.h"

struct walker {
	/* The current line. */
	char kind;		/* 0 if there is none */
	u64 run;
	u64 *fields;		/* the numbers after RUN */
	size_t nr_fields;
	const char *rest;	/* what follows them, such as a JSON object; or empty */

	bool lost;		/* a line was left out; for the caller to clear */
	bool finished;		/* for the caller to set, at the file's last line */
	/* private */
	struct replay *replay;
	u32 header_sum;
	size_t room;		/* in @fields */
	u64 next_number;
	int nr_complaints;
	bool after_damage;
	bool ended;
};

/* Make the header the input's current line. Returns 0, or -1 after printing an error. */
int walker_init(struct walker *walker, struct replay *replay);
/* The header is still that line, and has turned out to be one of version 1. */
void walker_take_as_version1(struct walker *walker);
void walker_free(struct walker *walker);

/*
 * Unless there is a current line, make the next sound one current. There is none after the
 * file's end. Both return 0, or -1 after printing an error.
 */
int walker_advance(struct walker *walker);
/* Report that the current line makes no sense, and leave it out. */
int walker_reject(struct walker *walker);

#endif
