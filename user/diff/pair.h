/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a comparison: each item with its counterpart, and the change between them. */
#ifndef PSTAT_DIFF_PAIR_H
#define PSTAT_DIFF_PAIR_H

#include "diff/options.h"
#include "diff/side.h"

struct pair {
	const struct item *items[NR_SIDES];	/* one may be NULL */
	int rank;		/* the baseline's order, then the rest in theirs */
	/* NAN where there is no such figure. */
	double values[NR_SIDES];
	double delta;
	double ratio;
	bool trimmed;		/* those are of the items' means, and not of their values */
	bool has_outliers;	/* which would have made the change another */
	bool within_noise;	/* by its interval or, without one, by two standard errors */
	struct bounds bounds;	/* the 95% confidence interval of the change */
};

/* The item that describes the row. */
static inline const struct item *pair_item(const struct pair *pair)
{
	return pair->items[OLD] ?: pair->items[NEW];
}

/* Whether each file was recorded with its own --metric of this id. */
bool pair_formulas_differ(const struct pair *pair);

/* Its name for people, with the PMU where the name does not tell. A new string. */
char *pair_label(const struct pair *pair);

static inline bool pair_has_bounds(const struct pair *pair)
{
	return !isnan(pair->bounds.low);
}

static inline bool pair_is_significant(const struct pair *pair)
{
	return pair->bounds.low > 0 || pair->bounds.high < 0;
}

static inline bool pair_is_doubtful(const struct pair *pair)
{
	return (pair->items[OLD] && pair->items[OLD]->doubtful) ||
	       (pair->items[NEW] && pair->items[NEW]->doubtful);
}

static inline bool pair_is_printed(const struct pair *pair)
{
	return (pair->items[OLD] && pair->items[OLD]->printed) ||
	       (pair->items[NEW] && pair->items[NEW]->printed);
}

/* Whether the flags leave its row in. With --run, -M says what to count, and leaves none out. */
bool pair_is_wanted(const struct pair *pair, const struct diff_options *options);

/* What there is to say of its figures, but for their noise. Each remark begins with ", ". */
void pair_remarks(const struct pair *pair, struct buf *text);

/* Two files, and their rows. */
struct comparison {
	const struct diff_options *options;
	struct side sides[NR_SIDES];
	struct pair *pairs;
	int nr_pairs;
	bool alternated;	/* the runs took turns, so those of one index belong together */
};

/* Once it has its sides, give it a new array of pairs, by rank. */
void pair_up(struct comparison *comparison);

/* The key of the cgroup's column, or NULL if neither file has one. */
static inline const char *cgroup_key(const struct side sides[NR_SIDES])
{
	return sides[OLD].replay->plan.cgroups.nr || sides[NEW].replay->plan.cgroups.nr ? "cgroup" :
											  NULL;
}

#endif
