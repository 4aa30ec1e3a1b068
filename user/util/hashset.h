/* SPDX-License-Identifier: GPL-2.0 */
/* An array of items with different keys, in which an item is found by its key. */
#ifndef PSTAT_UTIL_HASHSET_H
#define PSTAT_UTIL_HASHSET_H

#include "util/util.h"

/* An item begins with its key, which is whole 32-bit words and has no padding. */
struct hashset {
	size_t item_size, key_size;
	void *items;		/* in the order in which they came; they move as the set grows */
	u32 nr;
	/* private */
	u32 room;
	u32 *slots;		/* twice as many; an item's index plus 1, or 0 */
};

/* An empty set of items of this @type, whose key ends with @member. */
#define HASHSET(type, member) ((struct hashset){				\
	.item_size = sizeof(type),						\
	.key_size = offsetof(type, member) + sizeof(((type *)0)->member),	\
})

static inline void *hashset_at(const struct hashset *set, u32 index)
{
	return (char *)set->items + index * set->item_size;
}

/* NULL if no item has the @key. */
void *hashset_find(const struct hashset *set, const void *key);
/* The index of the item that has the key of @item, which is copied in if there is none. */
u32 hashset_add(struct hashset *set, const void *item);
/* Copy @item in whatever its key, by which it will not be found. */
u32 hashset_append(struct hashset *set, const void *item);
/* Both leave it empty, and fit for use. */
void hashset_clear(struct hashset *set);
void hashset_free(struct hashset *set);

#endif
