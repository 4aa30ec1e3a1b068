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
	bool within_noise;
};

/* A new array of *@nr pairs, by rank. */
struct pair *pair_up(const struct side sides[NR_SIDES], int *nr);

/* The item that describes the row. */
static inline const struct item *pair_item(const struct pair *pair)
{
	return pair->items[OLD] ?: pair->items[NEW];
}

/* Whether each file was recorded with its own --metric of this id. */
bool pair_formulas_differ(const struct pair *pair);

/* Its name for people, with the PMU where the name does not tell. A new string. */
char *pair_label(const struct pair *pair);

/* Returns the exit status that the gates call for, after printing each. */
int gates_judge(const struct diff_options *options, const struct side sides[NR_SIDES],
		const struct pair *pairs, int nr_pairs);

/* The key of the cgroup's column, or NULL if neither file has one. */
static inline const char *cgroup_key(const struct side sides[NR_SIDES])
{
	return sides[OLD].replay->run.cgroups.nr || sides[NEW].replay->run.cgroups.nr ? "cgroup" :
											NULL;
}

#endif
