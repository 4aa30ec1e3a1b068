/* SPDX-License-Identifier: GPL-2.0 */
/* The path from level 1 of topdown to the bottleneck, which the tree marks and the verdict ends. */
#ifndef PSTAT_REPORT_TOPDOWN_H
#define PSTAT_REPORT_TOPDOWN_H

#include "metrics/metrics.h"

struct path {
	const struct binding *nodes[MAX_LEVELS];	/* from level 1 down */
	int nr;
};

/* Whether @part is a part of @node. */
bool is_part_of(const struct binding *part, const struct binding *node);

/* Whether @node is shown below all of its ancestors. */
bool is_in_tree(const struct metrics *metrics, const struct binding *node);
/* Whether a tree with more than two levels is shown. */
bool tree_is_deep(const struct metrics *metrics);

/* The largest known part of @node; NULL if there is none, or if no part is shown. */
const struct binding *largest_part(const struct metrics *metrics, const struct metric_value *mvals,
				   const struct binding *node);

/*
 * Start at the largest stall of @context that is past its threshold, whether or not it is shown.
 * With two levels, its larger part follows. A deeper tree is followed through the largest part
 * that is past its own threshold, and from Retiring if no stall is. No node on it is doubtful.
 */
struct path path_find(const struct metrics *metrics, const struct metric_value *mvals, int context);

/*
 * The node of useful work on the PMU that had the most slots, or on @pmu if that is given. NULL
 * if there were none.
 */
const struct binding *busiest_node(const struct metrics *metrics, const struct metric_value *mvals,
				   const struct pmu *pmu);

/* In sampling.plan: the event that finds the deepest node on @path which has one; or -1. */
int path_sampled_event(const struct plan *plan, const struct path *path);

/* All that a plan's counts give, whatever is shown of them. metrics_free() is due. */
void whole_metrics_init(struct metrics *metrics, const struct plan *plan);
/* Their values for all the scopes of @interval together. To be freed. */
struct metric_value *whole_compute(const struct metrics *metrics, const struct interval *interval);

#endif
