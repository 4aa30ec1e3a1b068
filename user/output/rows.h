/* SPDX-License-Identifier: GPL-2.0 */
/* perf stat's layout, a row per event and scope: what is in a row, whatever its format. */
#ifndef PSTAT_OUTPUT_ROWS_H
#define PSTAT_OUTPUT_ROWS_H

#include "output/layout.h"

#define MAX_REMARKS	2

/* A derived figure beside a count. */
struct remark {
	double value;
	const char *unit;
	int decimals;
	bool percent;
	bool doubtful;
	enum colour colour;
};

/* What is the same in every row of an event. */
struct row_plan {
	struct buf label;	/* its unit and name, ready to print */
	int bindings[MAX_REMARKS];
	int nr_bindings;
	bool is_memory;
	u64 multiplier;		/* the scale if that is a whole number, else 0 */
};

struct row {
	const struct result *result;
	int scope;
	unsigned int cpus;
	const struct event *event;
	const struct row_plan *plan;
	const struct value *value;
	struct remark remarks[MAX_REMARKS];
	int nr_remarks;
};

struct rows {
	const struct view *view;
	struct row_plan *plans;
	int nr_plans;
	bool has_shares;
	bool plain_separator;	/* it occurs in none of our own words */
	struct buf prefix;	/* scratch: what the rows of one interval begin with */
};

struct printer;

void rows_init(struct rows *rows, const struct view *view, const struct style *style);
void rows_free(struct rows *rows);
void rows_walk(struct printer *printer, const struct result *result,
	       void (*print)(struct printer *printer, const struct row *row));

/* "<not counted>", "<not supported>", or NULL if there is a count. */
const char *row_absence(const struct row *row);
/* The count in the event's unit. A whole number has no @decimals. */
void row_put_count(struct buf *out, const struct row *row, int decimals, int width,
		   const struct numerals *numerals);
/* The percentage of its enabled time that the event ran. */
void row_put_running(struct buf *out, const struct row *row, const struct numerals *numerals);

#endif
