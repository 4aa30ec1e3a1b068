/* SPDX-License-Identifier: GPL-2.0 */
/* perf stat's layout, a row per event and scope: what is in a row, whatever its format. */
#ifndef PSTAT_OUTPUT_ROWS_H
#define PSTAT_OUTPUT_ROWS_H

#include "output/layout.h"

#define NR_MARKS	4	/* doubtful, gap, both or neither */

/* The kinds of remark that belong to no metric. */
enum {
	KIND_NONE,
	KIND_MIB_PER_SECOND,
	KIND_PER_SECOND,	/* then with K, M and G */
	NR_PLAIN_KINDS = KIND_PER_SECOND + 4,
};

struct remark_kind {
	char *unit;
	struct buf label;	/* the unit, made safe for text or JSON */
	int decimals;
	bool percent;
	bool added;		/* it comes from -M or --metric, beside what the row says anyway */
	struct buf endings[NR_MARKS];	/* CSV: the fields after the figure, once needed */
};

/* A derived figure beside a count. */
struct remark {
	double value;
	struct remark_kind *kind;
	bool doubtful;
	enum colour colour;
};

/* What is the same in every row of an event. */
struct row_plan {
	struct buf label;	/* its unit and name, ready to print */
	int label_width;	/* in text */
	int *bindings;		/* of the metrics that stand beside it */
	int nr_bindings;
	char *name;		/* with --hybrid-merge, that of its event on any PMU; or NULL */
	int next;		/* the next event that is merged into its row, or 0 */
	int row;		/* the event in whose row it is shown */
	bool counted;		/* it is shown, and is no figure that perf printed */
	bool has_rate;		/* unless a built-in figure takes its place */
	bool is_memory;
	double rate_scale;	/* turns a count into the unit of its rate */
	u64 multiplier;		/* the scale if that is a whole number, else 0 */
};

struct row {
	const struct result *result;
	int scope;
	const struct event *event;
	const struct row_plan *rplan;
	const struct value *value;
	struct remark *remarks;	/* without any, the first is of KIND_NONE */
	int nr_remarks;
};

struct rows {
	const struct view *view;
	struct row_plan *rplans;
	int nr_plans;
	struct remark_kind *kinds;	/* the plain ones, and then one for each binding */
	int nr_kinds;
	struct remark *remarks;		/* scratch, for one row */
	struct value merged;		/* the same */
	bool has_shares;
	bool is_special;	/* there are cgroups, merged rows, or figures that perf printed */
	bool narrow;		/* the terminal has no room for perf's columns */
	int unit_width;
	int name_width;
	int cgroup_width;
	int empty_fields;	/* CSV: before the figure, in a row without a count */
	bool plain_separator;	/* it occurs in none of our own words */
	struct buf always;	/* CSV: 100% running, between its separators */
	struct buf ran;		/* CSV: the same behind the time ran_for, as last printed */
	u64 ran_for;
	struct buf notes;	/* scratch: what a line of text ends with */
	struct buf prefix;	/* scratch: what the rows of one interval begin with */
};

struct printer;

/* @width is that of the terminal that text goes to, or 0. */
void rows_init(struct rows *rows, const struct view *view, const struct style *style, int width);
void rows_free(struct rows *rows);
/* CSV rows are to end with other fields from now on. */
void rows_forget_endings(struct rows *rows);
/*
 * Call @print for each row with a count. Then call @print_figure for each figure that is taken
 * as perf printed it, which is the only remark of its row.
 */
void rows_walk(struct printer *printer, const struct result *result,
	       void (*print)(struct printer *printer, const struct row *row),
	       void (*print_figure)(struct printer *printer, const struct row *row));

/* "<not counted>", "<not supported>", or NULL if there is a count. */
static inline const char *row_absence(const struct row *row)
{
	if (value_counted(row->value))
		return NULL;
	return row->value->flags & VALUE_UNSUPPORTED ? "<not supported>" : "<not counted>";
}

/* The count in the event's unit. A whole number has no @decimals. */
static inline void row_put_count(struct buf *out, const struct row *row, int decimals, int width,
				 const struct numerals *numerals)
{
	if (row->rplan->multiplier == 1 && !width)
		buf_integer(out, row->value->count);
	else if (row->rplan->multiplier)
		buf_decimal(out, row->value->count * row->rplan->multiplier, 0, width, numerals);
	else
		buf_fixed(out, value_amount(row->value, row->event), decimals, width, numerals);
}

#endif
