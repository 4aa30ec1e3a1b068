/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a layout's tables, and what else its parts share. */
#ifndef PSTAT_REPORT_FIELDS_H
#define PSTAT_REPORT_FIELDS_H

#include "report/layout.h"

#define ESTIMATE_LEGEND		"~ is an estimate, from last-level cache misses"

enum field {
	NO_FIELD,
	/* These are the same in all rows of a result, */
	F_TIME, F_DURATION, F_TIMESTAMP, F_PHASE, F_PHASE_COUNT, F_SIZES,
	/* these in all of a scope, */
	F_SCOPE, F_CPUS, F_PID, F_TID, F_COMM, F_CGROUP, F_BASIS, F_PEAK, F_PEAK_BASIS,
	/* and these are a row's own. */
	F_PMU, F_PRINTED, F_DOUBTFUL, F_GAP,
	F_METRICS, F_NOISES,
	F_COUNT, F_UNIT, F_EVENT, F_VARIANCE, F_RUNTIME, F_RUNNING, F_VALUE, F_VALUE_UNIT, F_MARK,
	NR_FIELDS,
};

/* A table whose columns are fields. Starts as all zero. */
struct field_table {
	struct table table;
	int at[NR_FIELDS];	/* a field that it lacks is at the spare cell after a row */
	bool has_scopes;	/* it has a field that tells scopes or their PMUs apart */
	struct cell *common;	/* what the next row starts as */
};

struct rows;
struct flat;

struct layout {
	struct sink sink;
	struct layout_options options;
	struct renderer *renderer;
	const char *path;
	enum format format;
	const struct numerals *numerals;
	struct report report;

	const struct view *view;	/* with --by, that of @tasks */
	struct task_view *tasks;
	int limit;
	struct rows *rows;		/* NULL with a column per metric */
	struct flat *flat;	/* NULL if there are only rows */
	struct field_table intervals, totals;
	struct table profile;	/* of a profile in text, or of findings; it is made anew each time */
	struct table **trees;
	int nr_trees, nr_blocks;	/* blocks have a blank line between them */
	bool has_trees;		/* in the totals: in the place of their table, or after their rows */
	bool has_deep_trees;	/* in the place of the intervals' table too */
	bool has_summary;	/* it was printed, so those of the phases are too */
	bool has_phases;	/* CSV has their fields */
	struct mark mark;	/* the last of @nr_marks since an interval was printed */
	u64 mark_time, nr_marks;
};

/* fields.c */
/*
 * Give @to a column for each of the @fields, up to NO_FIELD, that this layout has. @own comes first:
 * it returns true if it has added the columns of a field, or if there are to be none.
 */
void fields_init(struct field_table *to, const struct layout *layout, const enum field *fields,
		 bool (*own)(const struct layout *layout, struct field_table *to, enum field field));
void fields_free(struct field_table *table);
void fields_set_result(struct field_table *table, const struct layout *layout,
		       const struct result *result);
void fields_set_scope(struct field_table *table, const struct layout *layout, int index);

static inline struct cell *fields_add_row(struct field_table *table)
{
	const struct cell *from = table->common, *end = from + table->table.nr_columns;
	struct cell *row = table_extend(&table->table, table->table.nr_columns);

	for (struct cell *to = row; from < end; from += SPARE_CELLS, to += SPARE_CELLS)
		memcpy(to, from, SPARE_CELLS * sizeof(*to));
	return row;
}

/* If the plan follows a command and has the machine's devices beside it, what says so; or NULL. */
const char *machine_legend(const struct view *view);

/* The column of a metric. With @is_short, it has its short title even where there is room. */
struct column metric_column(const struct view *view, const struct binding *binding, bool is_short);
/* For people, columns stand in the order of these numbers. */
int metric_place(const struct binding *binding);

static inline unsigned int colour_flags(enum colour colour)
{
	return colour == COLOUR_NONE ? 0 : colour == COLOUR_GREEN ? CELL_GOOD : CELL_BAD;
}

static inline struct cell metric_cell(const struct binding *binding, const struct metric_value *mval,
				      const struct scope *scope)
{
	unsigned int flags = colour_flags(mval->colour) | (mval->doubtful ? CELL_DOUBTFUL : 0) |
			     (binding->metric->flags & METRIC_PERCENT ? CELL_PERCENT : 0);

	if (scope->basis == BASIS_ESTIMATE && !strcmp(binding->id, TRAFFIC_METRIC))
		flags |= CELL_ESTIMATE;
	/* A small traffic keeps a decimal. */
	return cell_number(mval->value, mval->value < 9.95, flags);
}

/* It is a mean over the runs, and mostly a whole number. */
static inline int phase_count_decimals(const struct result *result)
{
	return result->phase_count == floor(result->phase_count) ? 0 : 2;
}

/* rows.c: perf stat's layout, a row per event and scope */
struct rows *rows_new(const struct layout *layout);
void rows_free(struct rows *rows);
void rows_init_table(const struct layout *layout, struct field_table *table);
void rows_add(struct layout *layout, struct field_table *table, const struct result *result);

/* flat.c: a flat record per scope and kind of core, with a column per metric */
struct flat_record {
	const struct result *result;
	int scope;
	bool of_socket;		/* @result is by socket, and it has only what a whole socket has */
	const char *name;	/* of the scope */
	const char *pmu;
	int nr;			/* columns */
	const struct binding **bindings;	/* per column; NULL where it has nothing */
	const struct metric_value **mvals;
};

struct flat *flat_new(const struct layout *layout);
void flat_free(struct flat *flat);
int flat_count_columns(const struct flat *flat);
bool flat_have(const struct flat *flat, const char *id);
bool flat_have_sockets(const struct flat *flat);
void flat_init_table(const struct layout *layout, struct field_table *table);
void flat_add(struct layout *layout, struct field_table *table, const struct result *result);
void flat_walk(struct layout *layout, const struct result *result, void *arg,
	       void (*use)(struct layout *layout, const struct flat_record *record, void *arg));

/* tree.c: a line for each metric, and topdown as a tree. After rows, it has only topdown. */
void trees_add(struct layout *layout, const struct result *result);
void trees_free(struct layout *layout);

/* The findings that end the totals in text. */
void verdict_add(struct layout *layout, const struct result *result);
void balance_add(struct layout *layout, const struct result *result);
/* --explain's, in the place of the totals. Returns as report_render() does. */
int explain_render(struct layout *layout, const struct result *result);

#endif
