// SPDX-License-Identifier: GPL-2.0
/* Sorted by start, and outer ones first. */
#include <stdlib.h>

#include "symbols/extents.h"

/* No sound table has so many around one address, and a damaged one must not make each search slow. */
#define MOST_OUTER	4096

void extents_add(struct extents *extents, u64 start, u64 end, u64 what, u32 rank)
{
	if (end <= start)
		return;
	extents->list = xgrow(extents->list, extents->nr, sizeof(*extents->list));
	extents->list[extents->nr++] = (struct extent){ start, end, what, rank, 0 };
}

static int by_start(const void *a, const void *b)
{
	const struct extent *x = a, *y = b;

	return compare_u64(x->start, y->start) ?: compare_u64(y->end, x->end) ?:
	       compare_u64(x->rank, y->rank) ?: compare_u64(y->what, x->what);
}

/* @extent, or the first around it, that ends after @address. */
static const struct extent *reaching(const struct extent *extent, u64 address)
{
	for (int nr = 0; extent->end <= address; nr++) {
		if (!extent->outer || nr == MOST_OUTER)
			return NULL;
		extent -= extent->outer;
	}
	return extent;
}

void extents_sort(struct extents *extents)
{
	struct extent *list = extents->list;

	if (!extents->nr)
		return;
	qsort(list, extents->nr, sizeof(*list), by_start);
	list->outer = 0;
	for (size_t i = 1; i < extents->nr; i++) {
		const struct extent *outer = reaching(&list[i - 1], list[i].start);

		list[i].outer = outer ? &list[i] - outer : 0;
	}
}

void extents_free(struct extents *extents)
{
	free(extents->list);
	*extents = (struct extents){};
}

const struct extent *extents_find(const struct extents *extents, u64 address)
{
	size_t low = 0, high = extents->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (extents->list[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? reaching(&extents->list[low - 1], address) : NULL;
}

const struct extent *extent_outer(const struct extent *extent, u64 address)
{
	return extent->outer ? reaching(extent - extent->outer, address) : NULL;
}
