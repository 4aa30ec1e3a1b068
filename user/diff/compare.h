/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a comparison: each item with its counterpart, and the change between them. */
#ifndef PSTAT_DIFF_COMPARE_H
#define PSTAT_DIFF_COMPARE_H

#include "cli/options.h"
#include "diff/dataset.h"

enum { OLD, NEW, NR_SETS };

struct pair {
	const struct item *items[NR_SETS];	/* one may be NULL */
	int rank;		/* the baseline's order, then the rest in theirs */
	/* NAN where there is no such value. */
	double values[NR_SETS];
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

/* Its name for people, with the PMU where the name does not tell. */
void pair_label(const struct pair *pair, struct buf *text);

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
bool pair_is_wanted(const struct pair *pair, const struct options *options);

/* What there is to say of its values, but for their noise. Each remark begins with ", ". */
void pair_remarks(const struct pair *pair, struct buf *text);

/* Two files, and their rows. */
struct comparison {
	const struct options *options;
	struct gate *gates;	/* one for each of options->gates */
	double shell_time;	/* the seconds of each run of --run that went to starting a shell */
	struct dataset sets[NR_SETS];
	struct pair *pairs;
	int nr_pairs;
	bool alternated;	/* the runs of one index belong together */
	struct gate_result *results;
	int nr_results;
};

/* Once it has its data sets, give it a new array of pairs, by rank. */
void pair_up(struct comparison *comparison);

/* Warn where the two were not measured alike. */
void warn_unlike(const struct comparison *comparison);

static inline bool wants_ratio(const struct options *options)
{
	return options->compute == COMPUTE_RATIO || options->compute == COMPUTE_SORTED_RATIO;
}

static inline bool wants_sorted(const struct options *options)
{
	return options->compute >= COMPUTE_SORTED_DELTA;
}

/* For qsort(): the largest result first, deltas by their size, and NAN last. */
static inline int compare_results(double a, double b)
{
	a = isnan(a) ? -1 : fabs(a);
	b = isnan(b) ? -1 : fabs(b);
	return (a < b) - (a > b);
}

/* @new / @old, or NAN where that is no value. */
static inline double ratio_of(double new, double old)
{
	return old > 0 && isfinite(new / old) ? new / old : NAN;
}

#endif
