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
void item_label(const struct item *item, struct buf *text);

static inline void pair_label(const struct pair *pair, struct buf *text)
{
	item_label(pair_item(pair), text);
}

static inline bool pair_has_bounds(const struct pair *pair)
{
	return !isnan(pair->bounds.low);
}

static inline bool pair_is_significant(const struct pair *pair)
{
	return bounds_leave_out_zero(pair->bounds);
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

/* What the command line gives, and the files. */
struct diff {
	const struct options *options;
	const struct gate *gates;	/* one for each of options->gates */
	struct dataset *sets;
	int nr;
	bool is_profile;	/* functions were asked for, so they are the rows of CSV */
	double shell_time;	/* the seconds of each run of --run that went to starting a shell */
	struct names warnings;	/* that have been printed */
};

/* Whether they are the recordings of one diff --run, whose runs of one index belong together. */
bool have_alternated(const struct dataset *one, const struct dataset *other);

/* Two data sets, which it borrows, and their rows. */
struct comparison {
	const struct options *options;
	struct dataset sets[NR_SETS];
	bool alternated;
	bool significant;	/* its gates trip only beyond the noise */
	bool of_levels;		/* its noise is that between files, which more runs would not lessen */
	double tail;		/* the chance of a false alarm that it may take */
	struct pair *pairs;
	int nr_pairs;
	struct functions *functions;	/* or NULL */
	struct gate_result *results;
	int nr_results;
};

/* It is one of @nr that share the chance of a false alarm. */
void comparison_init(struct comparison *comparison, const struct options *options, const struct dataset *old,
		     const struct dataset *new, int nr);
void comparison_free(struct comparison *comparison);

/* Give it a new array of pairs, by rank. */
void pair_up(struct comparison *comparison);
/* The same, with nothing but their items. */
void match_up(struct comparison *comparison);
/* Work out the rest of a pair from its items, with an interval that has @tail beyond each end. */
void pair_compute(struct pair *pair, const struct comparison *comparison, double tail);
/* The first that both data sets have, and that a gate of this @name means; or NULL. */
const struct pair *pair_find(const struct comparison *comparison, const char *name);
const struct pair *pair_of_elapsed(const struct comparison *comparison);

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
