// SPDX-License-Identifier: GPL-2.0
/*
 * The sets share the counters, so fewer sets give each event more time. That comes first.
 * Within that, a ratio's events stay together, since they then see the same moments of the load.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "pmu/packing.h"

#define NO_SET		(-1)
#define ON_TRIAL	(-2)

struct matching {
	u32 wanted[MAX_GENERAL];
	int user[MAX_GENERAL];	/* per counter: an index into @wanted, plus 1 */
	u32 visited;
};

/* Find a counter for one more event, by moving those that are in its way. */
static bool find_counter(struct matching *matching, int event)
{
	for (int counter = 0; counter < MAX_GENERAL; counter++) {
		if (!(matching->wanted[event] & ~matching->visited & BIT(counter)))
			continue;
		matching->visited |= BIT(counter);
		if (!matching->user[counter] ||
		    find_counter(matching, matching->user[counter] - 1)) {
			matching->user[counter] = event + 1;
			return true;
		}
	}
	return false;
}

/* Whether member @nth is the first to want its value in its bank. */
static bool takes_register(const struct item * const *members, int nth)
{
	for (int i = 0; i < nth; i++)
		if (members[i]->bank == members[nth]->bank &&
		    members[i]->value == members[nth]->value)
			return false;
	return members[nth]->value;
}

static bool has_registers(const struct item * const *members, int nr)
{
	for (int i = 0; i < nr; i++) {
		int taken = 0;

		for (int j = 0; members[i]->value && j < nr; j++)
			taken += members[j]->bank == members[i]->bank && takes_register(members, j);
		if (taken > members[i]->nr_registers)
			return false;
	}
	return true;
}

/* Whether the items of @set can all be counted at once. A single one is taken to fit. */
static bool fits(const struct packing *packing, int set)
{
	int room = packing->nr_counters - packing->reserved, nr = 0;
	const struct item *members[MAX_GENERAL];
	struct matching matching = {};

	for (const struct item *item = packing->items; item < packing->items + packing->nr;
	     item++) {
		if (item->set != set)
			continue;
		if (item->halves)
			room = MIN(room, packing->nr_counters / 2 - packing->reserved);
		if (nr && nr >= room)
			return false;
		members[nr] = item;
		matching.wanted[nr] = item->counters;
		matching.visited = 0;
		if (!find_counter(&matching, nr) && nr)
			return false;
		nr++;
	}
	return has_registers(members, nr);
}

static int by_size(const void *a, const void *b)
{
	const struct ratio *x = a, *y = b;

	return x->nr - y->nr ?: !x->nr ? 0 : memcmp(x->items, y->items, x->nr * sizeof(*x->items));
}

/* Join the ratios that share an event, from the smallest on, for as long as they fit a set. */
static void find_clusters(struct packing *packing, int *cluster)
{
	struct item *items = packing->items;

	for (int i = 0; i < packing->nr; i++) {
		cluster[i] = i;
		items[i].uses = 0;
	}
	if (packing->nr_ratios)
		qsort(packing->ratios, packing->nr_ratios, sizeof(*packing->ratios), by_size);
	for (const struct ratio *ratio = packing->ratios;
	     ratio && ratio < packing->ratios + packing->nr_ratios; ratio++) {
		for (int i = 0; i < packing->nr; i++) {
			bool used = false;

			items[i].set = NO_SET;
			for (int j = 0; j < ratio->nr; j++) {
				used |= ratio->items[j] == i;
				if (cluster[i] == cluster[ratio->items[j]])
					items[i].set = ON_TRIAL;
			}
			items[i].uses += used;
		}
		for (int i = 0, fitting = fits(packing, ON_TRIAL); fitting && i < packing->nr; i++)
			if (items[i].set == ON_TRIAL)
				cluster[i] = *ratio->items;
	}
}

/* Move the items that are ON_TRIAL into the first of @nr_sets that has room for them all. */
static bool place_together(struct packing *packing, int nr_sets)
{
	int moved[MAX_GENERAL], nr = 0;

	for (int i = 0; i < packing->nr; i++)
		if (packing->items[i].set == ON_TRIAL)
			moved[nr++] = i;
	for (int set = 0; set <= nr_sets; set++) {
		for (int i = 0; i < nr; i++)
			packing->items[moved[i]].set = set < nr_sets ? set : NO_SET;
		if (set < nr_sets && fits(packing, set))
			return true;
	}
	return false;
}

/* Put @item in the place of @other, if that finds room in another set. */
static bool displace(struct packing *packing, struct item *item, struct item *other, int nr_sets)
{
	int set = other->set;

	item->set = set;
	other->set = ON_TRIAL;
	if (fits(packing, set) && place_together(packing, nr_sets))
		return true;
	other->set = set;
	item->set = NO_SET;
	return false;
}

/* Place one item, if need be by moving the one that the fewest ratios would miss. */
static bool place_alone(struct packing *packing, struct item *item, int nr_sets)
{
	item->set = ON_TRIAL;
	if (place_together(packing, nr_sets))
		return true;
	for (int uses = 0; uses <= packing->nr_ratios; uses++)
		for (struct item *other = packing->items; other < packing->items + packing->nr;
		     other++)
			if (other->set >= 0 && other->uses == uses &&
			    displace(packing, item, other, nr_sets))
				return true;
	return false;
}

/* The largest clusters go first. One that no set has room for is split up. */
static bool try_sets(struct packing *packing, const int *cluster, const int *sizes, int nr_sets)
{
	struct item *items = packing->items;

	for (int i = 0; i < packing->nr; i++)
		items[i].set = NO_SET;
	for (int size = MAX_GENERAL; size > 1; size--) {
		for (int first = 0; first < packing->nr; first++) {
			if (sizes[first] != size)
				continue;
			for (int i = 0; i < packing->nr; i++)
				if (cluster[i] == first)
					items[i].set = ON_TRIAL;
			place_together(packing, nr_sets);
		}
	}
	for (int i = 0; i < packing->nr; i++)
		if (items[i].set == NO_SET && !place_alone(packing, &items[i], nr_sets))
			return false;
	return true;
}

int pack(struct packing *packing)
{
	int *cluster = xcalloc(packing->nr, sizeof(int));
	int *sizes = xcalloc(packing->nr, sizeof(int));
	int room = MAX(packing->nr_counters - packing->reserved, 1);
	int nr_sets = (packing->nr + room - 1) / room;

	find_clusters(packing, cluster);
	for (int i = 0; i < packing->nr; i++)
		sizes[cluster[i]]++;
	while (!try_sets(packing, cluster, sizes, nr_sets))
		nr_sets++;
	free(sizes);
	free(cluster);
	return nr_sets;
}
