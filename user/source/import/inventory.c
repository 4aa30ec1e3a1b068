// SPDX-License-Identifier: GPL-2.0
/* Building a run's description from the rows of a file. */
#include <search.h>
#include <stdlib.h>

#include "metrics/meaning.h"
#include "source/import/inventory.h"

#define MIB_PER_LINE	6.103515625e-5

/* Bitmaps, by event. */
struct inventory_place {
	u32 known[MAX_EVENTS / 32];
	u32 used[MAX_EVENTS / 32];
};

struct key {
	const char *text;
	int index;
	char copy[];
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct key *)a)->text, ((const struct key *)b)->text);
}

static int key_find(void *const *tree, const char *text)
{
	struct key wanted = { .text = text };
	struct key **found = tfind(&wanted, tree, compare_keys);

	return found ? (*found)->index : -1;
}

static int key_add(void **tree, const char *text, int index)
{
	struct key *key = xcalloc(1, sizeof(*key) + strlen(text) + 1);

	key->text = memcpy(key->copy, text, strlen(text) + 1);
	key->index = index;
	if (tsearch(key, tree, compare_keys))
		return index;
	free(key);
	return fail("out of memory");
}

static bool test_bit(const u32 *map, int bit)
{
	return map[bit / 32] & BIT(bit % 32);
}

static void set_bit(u32 *map, int bit)
{
	map[bit / 32] |= BIT(bit % 32);
}

void inventory_free(struct inventory *inventory)
{
	tdestroy(inventory->names, free);
	tdestroy(inventory->labels, free);
	free(inventory->places);
}

void inventory_next_interval(struct inventory *inventory)
{
	for (int i = 0; i < inventory->run->nr_places; i++)
		memset(inventory->places[i].used, 0, sizeof(inventory->places[i].used));
}

/* The first event called @name that @place has not used, or -1; *@last is the last tried. */
static int free_event(const struct inventory *inventory, int place, const char *name, int *last)
{
	int event = key_find(&inventory->names, name);

	*last = -1;
	while (event >= 0 && test_bit(inventory->places[place].used, event)) {
		*last = event;
		event = inventory->namesake[event] ?: -1;
	}
	return event;
}

bool inventory_find(struct inventory *inventory, const struct perf_row *row, struct position *position)
{
	int last;

	position->place = key_find(&inventory->labels, row->label);
	if (position->place < 0)
		return false;
	position->event = free_event(inventory, position->place, row->event, &last);
	if (position->event < 0 || !test_bit(inventory->places[position->place].known, position->event))
		return false;
	set_bit(inventory->places[position->place].used, position->event);
	return true;
}

static int add_place(struct inventory *inventory, const struct perf_row *row)
{
	struct run *run = inventory->run;
	int place = run_add_place(run);

	if (place < 0)
		return -1;
	run->places[place] = row->place;
	/* Rows of different grains have only the whole machine in common. */
	run->grain = !place || run->grain == row->grain ? row->grain : AGGR_GLOBAL;
	inventory->places = xreallocarray(inventory->places, place + 1, sizeof(*inventory->places));
	inventory->places[place] = (struct inventory_place){};
	return key_add(&inventory->labels, row->label, place);
}

static int add_event(struct inventory *inventory, const struct perf_row *row, int namesake)
{
	int event = run_add_event(inventory->run, row->event);

	if (event < 0)
		return -1;
	inventory->run->events[event].unsupported = true;
	if (namesake < 0)
		return key_add(&inventory->names, row->event, event);
	inventory->namesake[namesake] = event;
	return event;
}

static void describe(struct inventory *inventory, const struct perf_row *row, const struct position *position)
{
	struct event *event = &inventory->run->events[position->event];
	unsigned int cpus = row->cpus ?: !row->flags;

	if (!*event->unit && *row->unit)
		event_set_unit(event, row->unit, 1);
	if (cpus > event->cpus[position->place])
		event->cpus[position->place] = cpus;
	event->unsupported &= row->flags == READING_NOT_SUPPORTED;
	inventory->fractional[position->event] |= row->count.billionths || row->count.decimals > 1 ||
					   unit_has_decimals(row->unit);
}

int inventory_add(struct inventory *inventory, const struct perf_row *row)
{
	struct inventory_place *place;
	struct position position;
	int last;

	position.place = key_find(&inventory->labels, row->label);
	if (position.place < 0)
		position.place = add_place(inventory, row);
	if (position.place < 0)
		return -1;
	position.event = free_event(inventory, position.place, row->event, &last);
	if (position.event < 0)
		position.event = add_event(inventory, row, last);
	if (position.event < 0)
		return -1;

	place = &inventory->places[position.place];
	inventory->nr_positions += !test_bit(place->known, position.event);
	set_bit(place->known, position.event);
	set_bit(place->used, position.event);
	describe(inventory, row, &position);
	return 0;
}

static bool is_memory(enum quantity quantity)
{
	return quantity == Q_MEM_READS || quantity == Q_MEM_WRITES;
}

/* A dump has no scales. Supply those that are the same on every machine. */
static void scale_raw(struct event *event, enum quantity quantity)
{
	if (is_memory(quantity)) {
		event_set_unit(event, "MiB", MIB_PER_LINE);
	} else if (quantity == Q_TOTAL_SLOTS || quantity == Q_RECOVERY_BUBBLES) {
		note("a dump does not say whether to multiply %s by 2 or by 4, so it gives no topdown shares",
		     event->name);
		*event->meaning = '\0';
	}
}

void inventory_finish(struct inventory *inventory, bool raw)
{
	for (int i = 0; i < inventory->run->nr_events; i++) {
		struct event *event = &inventory->run->events[i];
		struct meaning meaning;

		meaning_of(event->meaning, &meaning);
		if (inventory->fractional[i])
			event->scale = 1.0 / MILLION;
		/* Without a unit a clock is in ns, or in old versions in ms with decimals. */
		if (meaning.quantity == Q_CLOCK && !*event->unit)
			event_set_unit(event, "msec", 1.0 / MILLION);
		/* Lines come whole, so these are MiB that have lost their unit. */
		else if (is_memory(meaning.quantity) && !*event->unit && inventory->fractional[i])
			event_set_unit(event, "MiB", 1.0 / MILLION);
		else if (raw)
			scale_raw(event, meaning.quantity);
	}
}

bool inventory_count(const struct inventory *inventory, const struct perf_row *row, int event, u64 *count)
{
	*count = row->count.whole;
	return !inventory->fractional[event] ||
	       (!__builtin_mul_overflow(*count, MILLION, count) &&
		!__builtin_add_overflow(*count, row->count.billionths / 1000, count));
}
