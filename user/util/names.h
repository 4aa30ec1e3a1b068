/* SPDX-License-Identifier: GPL-2.0 */
/* A list of strings that it owns. */
#ifndef PSTAT_UTIL_NAMES_H
#define PSTAT_UTIL_NAMES_H

#include "util/util.h"

/* Starts as all zero. */
struct names {
	char **list;
	int nr;
};

/* Returns the index of the copy. */
int names_add(struct names *names, const char *name);
/* The same for a @name that is already allocated, which it returns. */
char *names_take(struct names *names, char *name);
/* The index of @name in any case, or -1. */
int names_find(const struct names *names, const char *name);
/* The same, in exactly its case. */
int names_find_exact(const struct names *names, const char *name);
void names_free(struct names *names);

#endif
