/* SPDX-License-Identifier: GPL-2.0 */
/* Ranges of addresses, which may lie inside each other: symbols, compilation units, inlined calls. */
#ifndef PSTAT_SYMBOLS_EXTENTS_H
#define PSTAT_SYMBOLS_EXTENTS_H

#include "util/util.h"

struct extent {
	u64 start, end;
	u64 what;		/* the user's */
	u32 rank;		/* of those with the same range, the highest is the innermost */
	u32 outer;		/* private: how far before this is the one around it; or 0 */
};

/* Starts as all zero. */
struct extents {
	struct extent *list;
	size_t nr;
};

/* An empty range is passed over. */
void extents_add(struct extents *extents, u64 start, u64 end, u64 what, u32 rank);
/* After the last addition, and before any search. */
void extents_sort(struct extents *extents);
void extents_free(struct extents *extents);

/* The innermost that holds @address, and then each next one around that. NULL if there is none. */
const struct extent *extents_find(const struct extents *extents, u64 address);
const struct extent *extent_outer(const struct extent *extent, u64 address);

#endif
