/* SPDX-License-Identifier: GPL-2.0 */
/* One line of perf's output, whatever its format, and the parsers that read one. */
#ifndef PSTAT_SOURCE_IMPORT_ROW_H
#define PSTAT_SOURCE_IMPORT_ROW_H

#include "util/input.h"
#include "core/plan.h"
#include "core/record.h"
#include "source/import/title.h"

/* One byte over, so that the limit is noticed. */
#define NAME_ROOM	(MAX_NAME + 2)

enum line_kind {
	LINE_OTHER,		/* holds no count: a comment, the workload's output */
	LINE_UNREADABLE,	/* looks like a row, and is none */
	LINE_ROW,		/* a count, or without row.event only metrics */
	LINE_TAIL,		/* more about the row before: metrics, and row.tail */
	LINE_TITLES,		/* of the columns of --metric-only */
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
	struct tail tail;

	bool is_footer;		/* the count is the elapsed time of a run that had no events */
	bool in_table;		/* the metrics are those of --metric-only */
	bool names_group;	/* they follow a heading such as "TopdownL1 (cpu_core)" */
	bool states_cgroup;	/* perf's own groups do not, and are of the cgroup before */
	char pmu[64];		/* of that heading; may be empty */

	/* Of a heading */
	const char *subject;	/* what follows "stats for", in the line */

	char unit[32];
	char event[NAME_ROOM];
	char cgroup[NAME_ROOM];	/* may be empty */
	struct value_list metrics;	/* row_clear() empties it, and keeps its room */
};

enum import_format {
	IMPORT_JSON,
	IMPORT_DUMP,
	IMPORT_CSV,
	IMPORT_TEXT,
	IMPORT_PROFILE,
};

/* A file's format, and what its parser remembers from line to line. */
struct dialect {
	enum import_format format;
	char separator[8];	/* CSV: empty until a row has shown it */
	bool headless;		/* text: an excerpt that has lost its heading */
	bool in_block;		/* text: between the heading and the elapsed time */
	bool indented;		/* text: the lines have kept their leading blanks */
	bool unfinished;	/* the file ends in this line */
	bool at_top;		/* text: the line before was the heading */
	bool has_units;		/* text: its interval had an unknown word in the place of a unit */
	bool is_table;		/* CSV and JSON: the file is from --metric-only */
	bool timed_titles;	/* its titles begin with the time */
	struct value_list titles;	/* of --metric-only; metrics_free() is due */
	u64 first_time;		/* text: of the first row */
};

/* Reads @in from its start. Returns 0, or -1 after saying what to do with the file. */
int import_recognise(struct input *in, struct dialect *dialect);
/* By one of the four below, which take a row that is clear. Not for IMPORT_PROFILE. */
enum line_kind import_parse(struct dialect *dialect, const char *line, struct perf_row *row);

enum line_kind parse_text(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_csv(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_json(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_dump(struct dialect *dialect, const char *line, struct perf_row *row);

/* Describe @plan by the @text of a heading's subject. */
void parse_subject(const char *text, struct plan *plan);

void row_clear(struct perf_row *row);

/* The part of its enabled time that the row's event ran; above 0. */
double row_running_ratio(const struct perf_row *row);

/* These return whether @text is such a field. */
bool row_set_label(struct perf_row *row, struct span text);
bool row_set_thread(struct perf_row *row, struct span text);
bool row_set_cpus(struct perf_row *row, struct span text);
bool row_set_count(struct perf_row *row, struct span text);
bool tail_set_percent(struct tail *tail, struct span text);
bool tail_set_noise(struct tail *tail, struct span text);

/*
 * If @text begins with the heading of a group of metrics, as in "TopdownL1 (cpu_core)", note
 * that in @row and return what follows. Otherwise NULL.
 */
const char *row_set_group(struct perf_row *row, struct span text);

/* --metric-only: whether @word is the title of a column that comes before the metrics. */
bool is_prefix_title(struct span word);
/* If @titles are perf's, or @sure to be, they become those of @dialect. If not, they are freed. */
bool dialect_take_titles(struct dialect *dialect, struct value_list *titles, bool sure, bool timed);
/* Whether @text is a value, and the titles have such a @column. */
bool row_add_cell(struct perf_row *row, const struct dialect *dialect, int column, struct span text);

/* Whether @word can be told to be an event's name. */
bool names_event(struct span word);
/* Whether perf gives counts in @unit decimals. */
bool unit_has_decimals(const char *unit);

#endif
