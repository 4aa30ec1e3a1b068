// SPDX-License-Identifier: GPL-2.0
/* Open addressing, in a table that is at most half full. */
#include <stdlib.h>
#include <string.h>

#include "util/hashset.h"

#define FIRST_ROOM	16
#define GOLDEN_RATIO	UINT64_C(0x9e3779b97f4a7c15)

/* The slot that has the key of @item, or the empty one where it belongs. */
static u32 *find_slot(const struct hashset *set, const void *item)
{
	u32 mask = 2 * set->room - 1, word;
	u64 hash = 0;

	for (size_t at = 0; at < set->key_size; at += sizeof(word)) {
		memcpy(&word, (const char *)item + at, sizeof(word));
		hash = (hash ^ hash >> 29 ^ word) * GOLDEN_RATIO;
	}
	for (u32 at = hash >> 32;; at++) {
		u32 *slot = &set->slots[at & mask];

		if (!*slot || !memcmp(hashset_at(set, *slot - 1), item, set->key_size))
			return slot;
	}
}

static void grow(struct hashset *set)
{
	u32 *old = set->slots, nr_old = 2 * set->room;

	if (set->room > UINT32_MAX / 4)
		out_of_memory();
	set->room = 2 * set->room ?: FIRST_ROOM;
	set->items = xreallocarray(set->items, set->room, set->item_size);
	set->slots = xcalloc(set->room, 2 * sizeof(*set->slots));
	for (u32 i = 0; i < nr_old; i++)
		if (old[i])
			*find_slot(set, hashset_at(set, old[i] - 1)) = old[i];
	free(old);
}

void *hashset_find(const struct hashset *set, const void *key)
{
	u32 slot = set->nr ? *find_slot(set, key) : 0;

	return slot ? hashset_at(set, slot - 1) : NULL;
}

u32 hashset_append(struct hashset *set, const void *item)
{
	if (set->nr == set->room)
		grow(set);
	memcpy(hashset_at(set, set->nr), item, set->item_size);
	return set->nr++;
}

u32 hashset_add(struct hashset *set, const void *item)
{
	u32 *slot;

	if (set->nr == set->room)
		grow(set);
	slot = find_slot(set, item);
	if (!*slot)
		*slot = hashset_append(set, item) + 1;
	return *slot - 1;
}

void hashset_free(struct hashset *set)
{
	free(set->items);
	free(set->slots);
	*set = (struct hashset){ .item_size = set->item_size, .key_size = set->key_size };
}

/* A set that once was large must not make each later clearing slow. */
void hashset_clear(struct hashset *set)
{
	if (set->nr <= set->room / 8)
		hashset_free(set);
	else
		memset(set->slots, 0, 2 * sizeof(*set->slots) * set->room);
	set->nr = 0;
}
