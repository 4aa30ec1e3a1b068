/* SPDX-License-Identifier: GPL-2.0 */
/* The vendors' metrics as nodes of the topdown tree: their places, their ids and their words. */
#ifndef PSTAT_CATALOG_NODES_H
#define PSTAT_CATALOG_NODES_H

#include "catalog/vendor.h"

#define MAX_TD_LEVEL	6

struct node {
	int level;		/* 0 if the metric is not in the tree */
	const struct entry *parent;
	const struct metric *ours;	/* the built-in share of the same meaning, or NULL */
};

/* The first of *@groups, which have ';' between them. Moves *@groups past it. */
static inline struct span groups_next(const char **groups)
{
	return next_item(groups, ';');
}

/* Whether @word is one of them, in any case. @groups may be NULL. */
bool groups_have(const char *groups, const char *word);

/* The metric that @name means in a formula of @user, or NULL. */
const struct entry *metric_named(const struct vendor *vendor, const struct entry *user,
				 struct span name);

/* The level that its groups claim for it, or 0. node_of() also wants a way up to level 1. */
int node_stated_level(const struct entry *metric);
struct node node_of(const struct vendor *vendor, const struct entry *metric);

/* The rest are to be freed. The id is ours on levels 1 and 2, and else the name in lower case. */
char *node_id(const struct vendor *vendor, const struct entry *metric);
/* "DRAM Bound" for tma_dram_bound. */
char *node_title(const struct entry *metric);
/* What it means if the node is large, as a clause. */
char *node_meaning(const struct entry *metric);

#endif
