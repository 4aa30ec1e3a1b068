/* SPDX-License-Identifier: GPL-2.0 */
/* One line of perf's output, whatever its format, and the parsers that read one. */
#ifndef PSTAT_SOURCE_IMPORT_ROW_H
#define PSTAT_SOURCE_IMPORT_ROW_H

#include "model/run.h"
#include "model/snapshot.h"
#include "source/import/number.h"

enum line_kind {
	LINE_OTHER,		/* holds no count: a comment, the workload's output */
	LINE_UNREADABLE,	/* looks like a row, and is none */
	LINE_ROW,
	LINE_TAIL,		/* more about the row before: only row.tail is set */
	LINE_HEADING,		/* a run begins */
	LINE_ELAPSED,		/* these three set row.time */
	LINE_USER,
	LINE_SYSTEM,
};

/* What may come after the event's name. */
struct tail {
	bool has_percent;
	bool has_noise;
	bool doubtful;		/* our own output's mark */
	struct number percent;	/* of the enabled time that the event ran */
	double noise;		/* percent of the count */
};

struct perf_row {
	bool certain;		/* no other program is likely to have printed this */

	bool timed;
	u64 time;		/* ns */

	char label[64];		/* "S0-D0-C1"; empty for the whole machine */
	enum aggr grain;
	struct target_id target;
	bool has_cpus;		/* the label is followed by a number of CPUs */
	unsigned int cpus;

	unsigned int flags;	/* READING_NOT_COUNTED or READING_NOT_SUPPORTED */
	struct number count;
	char written[48];	/* the count, for messages */
	u64 enabled;		/* ns; only a dump has it */
	u64 running;		/* ns; text does not have it */
	struct number utilized;	/* perf's "CPUs utilized", or 0 */
	struct tail tail;

	/* Of a heading; the spans point into the line. */
	struct span command;
	struct span cpu_list;
	bool per_task;
	int repeats;

	char unit[32];
	char event[MAX_NAME + 2];	/* one byte over, so that the limit is noticed */
};

/* What a parser remembers from line to line. */
struct dialect {
	char separator[8];	/* CSV: empty until a row has shown it */
	bool headless;		/* text: an excerpt that has lost its heading */
	bool in_block;		/* text: between the heading and the elapsed time */
	bool indented;		/* text: the lines have kept their leading blanks */
	bool unfinished;	/* the file ends in this line */
};

/* Each takes a row that row_clear() has prepared. */
enum line_kind parse_text(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_csv(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_json(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_dump(struct dialect *dialect, const char *line, struct perf_row *row);

void row_clear(struct perf_row *row);

/* These return whether @text is such a field. */
bool row_set_label(struct perf_row *row, struct span text);
bool row_set_thread(struct perf_row *row, struct span text);
bool row_set_cpus(struct perf_row *row, struct span text);
bool row_set_count(struct perf_row *row, struct span text);

/* Add @text to the event's name, after @joint unless it is the first part. */
void row_add_name(struct perf_row *row, const char *joint, struct span text);

/* Whether @word can be told to be an event's name. */
bool names_event(struct span word);
/* Whether perf gives counts in @unit decimals. */
bool unit_has_decimals(const char *unit);

#endif
