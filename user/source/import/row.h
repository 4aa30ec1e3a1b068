/* SPDX-License-Identifier: GPL-2.0 */
/* One line of perf's output, whatever its format, and the parsers that read one. */
#ifndef PSTAT_SOURCE_IMPORT_ROW_H
#define PSTAT_SOURCE_IMPORT_ROW_H

#include "core/plan.h"
#include "core/record.h"
#include "source/import/figure.h"

enum line_kind {
	LINE_OTHER,		/* holds no count: a comment, the workload's output */
	LINE_UNREADABLE,	/* looks like a row, and is none */
	LINE_ROW,		/* a count, or without row.event only figures */
	LINE_TAIL,		/* more about the row before: figures, and row.tail */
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
	bool in_table;		/* the figures are those of --metric-only */
	bool names_group;	/* they follow a heading such as "TopdownL1 (cpu_core)" */
	bool states_cgroup;	/* perf's own groups do not, and are of the cgroup before */
	char pmu[64];		/* of that heading; may be empty */

	/* Of a heading; the spans point into the line. */
	struct span command;
	struct span cpu_list;
	bool per_task;
	bool states_target;
	int repeats;

	char unit[32];
	char event[MAX_NAME + 2];	/* one byte over, so that the limit is noticed */
	char cgroup[MAX_NAME + 2];	/* may be empty */
	struct figure_list *figures;	/* the caller's, which row_clear() empties */
};

/* What a parser remembers from line to line. */
struct dialect {
	char separator[8];	/* CSV: empty until a row has shown it */
	bool headless;		/* text: an excerpt that has lost its heading */
	bool in_block;		/* text: between the heading and the elapsed time */
	bool indented;		/* text: the lines have kept their leading blanks */
	bool unfinished;	/* the file ends in this line */
	bool at_top;		/* text: the line before was the heading */
	u64 first_time;		/* text: of the first row */
	bool has_units;		/* text: its interval had an unknown word in the place of a unit */
	bool is_table;		/* CSV and JSON: the file is from --metric-only */
	struct figure_list titles;	/* of --metric-only; figures_free() is due */
	bool timed_titles;	/* they begin with the time */
};

/* Each takes a row that row_clear() has prepared. */
enum line_kind parse_text(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_csv(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_json(struct dialect *dialect, const char *line, struct perf_row *row);
enum line_kind parse_dump(struct dialect *dialect, const char *line, struct perf_row *row);

void row_clear(struct perf_row *row);
/* Give @to the target and the cgroup of @from. */
void row_copy_place(struct perf_row *to, const struct perf_row *from);

/* The part of its enabled time that the row's event ran; above 0. */
double row_share(const struct perf_row *row);

/* These return whether @text is such a field. */
bool row_set_label(struct perf_row *row, struct span text);
bool row_set_thread(struct perf_row *row, struct span text);
bool row_set_cpus(struct perf_row *row, struct span text);
bool row_set_count(struct perf_row *row, struct span text);

/* Add @text to the event's name, after @joint unless it is the first part. */
void row_add_name(struct perf_row *row, const char *joint, struct span text);
/* The same for its cgroup. */
void row_add_cgroup(struct perf_row *row, const char *joint, struct span text);

/*
 * If @text begins with the heading of a group of figures, as in "TopdownL1 (cpu_core)", note
 * that in @row and return what follows. Otherwise NULL.
 */
const char *row_set_group(struct perf_row *row, struct span text);

/* Whether @word can be told to be an event's name. */
bool names_event(struct span word);
/* Whether perf gives counts in @unit decimals. */
bool unit_has_decimals(const char *unit);

#endif
