/* SPDX-License-Identifier: GPL-2.0 */
/* One pass over a file of counts: its rows, sorted into intervals and runs. */
#ifndef PSTAT_SOURCE_IMPORT_WALK_H
#define PSTAT_SOURCE_IMPORT_WALK_H

#include "source/source.h"
#include "source/import/lines.h"
#include "source/import/row.h"

enum walk_step {
	WALK_ERROR = -1,	/* already printed */
	WALK_END,
	WALK_ROW,		/* in walk->row */
	WALK_INTERVAL_END,	/* at walk->time; a whole run is one interval */
	WALK_RUN_END,
};

/* How well a line gives the length of a run that has no intervals. */
enum time_source {
	TIME_UNKNOWN,
	TIME_FROM_UTILIZED,
	TIME_FROM_RUN_TIME,
	TIME_FROM_DURATION,
	TIME_FROM_FOOTER,
};

struct walk {
	struct lines lines;
	struct perf_row row;
	u64 row_line;
	bool row_unfinished;	/* the file ends in that line */
	u64 time;		/* ns; 0 if unknown */
	double elapsed_noise;	/* seconds */
	struct outcome outcome;
	bool timed;		/* the file has intervals */
	bool cut;

	/* private */
	struct replay *replay;
	struct dialect dialect;
	u64 last_line;		/* where the first pass ended; 0 during it */
	struct perf_row next;	/* read ahead, if next_kind is not LINE_OTHER */
	enum line_kind next_kind;
	bool after_row;		/* the line before was @row, or more about it */
	bool lost_rows;
	bool at_end, in_interval, in_run, has_rows, headed;
	enum time_source time_source;
	char point;
	struct {
		u64 line;
		char written[48];
	} unsure[2];		/* the first counts like "1.234" and "1,234" */
};

/*
 * Only the first pass, with @last_line 0, prints warnings. A later one stops
 * where that did, since perf may still be writing. Returns 0 or -1.
 */
int walk_start(struct walk *walk, struct replay *replay, const struct dialect *dialect,
	       u64 last_line);
enum walk_step walk_next(struct walk *walk);
void walk_free(struct walk *walk);

#endif
