/* SPDX-License-Identifier: GPL-2.0 */
/* A row's values as people read them: a few digits, and only changes that are worth a look. */
#ifndef PSTAT_DIFF_CHANGE_H
#define PSTAT_DIFF_CHANGE_H

#include "diff/compare.h"

#define USUAL_DIGITS	4

/* Without an interval, a row counts as changed from this many percent on, or points of a percentage. */
#define LEAST_CHANGE	1

/* A data set's value, or NAN. The mean of a small count keeps its fraction. */
double change_value(const struct pair *pair, int set);
/* In percent, or in points for a percentage. It is infinite from a baseline of zero. */
double change_size(const struct pair *pair);
/* Whether the change is beyond the noise or, where that is not known, LEAST_CHANGE. */
bool change_is_real(const struct pair *pair);

/* @value in the unit of @item, or a larger or smaller one, as in "12.34 ms" or "1.205 G". */
void change_write_amount(struct buf *out, const struct item *item, double value, int digits);
/* " (BEFORE1.50 to 1.20AFTER)" */
void change_write_from_to(struct buf *out, const char *before, const struct item *item,
			  const double values[NR_SETS], const char *after);
/* "12.3%" */
void change_write_percent(struct buf *out, double percent);
/* @before and the standard deviation, as "1.2%" of the mean or in points, if it is known. */
void change_write_spread(struct buf *out, const char *before, const struct item *item);
/* @delta from the baseline, as "+12.3%", in points, or with @ratio as "1.123". */
void change_write(struct buf *out, const struct pair *pair, double delta, bool ratio);
/* "+1.2% to +3.4%" */
void change_write_bounds(struct buf *out, const struct pair *pair, bool ratio);

/* What @text has, which is then emptied. An empty one is absent. */
struct cell take_cell(struct table *table, struct buf *text);
/* CSV spells it out, as JSON does. */
struct cell flag_cell(const struct style *style, bool flag);
/* The key of the column of cgroups, if any of @nr @sets has those; else NULL. */
const char *cgroup_key(const struct dataset *sets, int nr);
/* In full. Text has @decimals, and a blank if it is unknown; CSV and JSON have six or more. */
struct cell value_cell(const struct style *style, double value, int decimals, unsigned int flags);

/* A column of a table that has such cells. It is left out of the formats that it has no name for. */
#define VALUE_COLUMN(title, key_, flags_)						\
	{ .key = (key_), .decimals = OWN_DECIMALS, .forms = { FORM(title, 0, OWN_DECIMALS) },	\
	  .priority = PRIORITY_PINNED, .flags = (flags_) }
#define NUMBER_COLUMN(title, key)	VALUE_COLUMN(title, key, 0)
#define TEXT_COLUMN(title, key)		VALUE_COLUMN(title, key, COLUMN_LEFT)

#endif
