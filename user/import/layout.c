// SPDX-License-Identifier: GPL-2.0
/* Building a run's description from the rows of a file. */
#include <search.h>
#include <stdlib.h>

#include "import/layout.h"
#include "metrics/meaning.h"

#define MIB_PER_LINE	6.103515625e-5

/* Bitmaps, by event. */
struct layout_place {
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

void layout_free(struct layout *layout)
{
	tdestroy(layout->names, free);
	tdestroy(layout->labels, free);
	free(layout->places);
}

void layout_next_interval(struct layout *layout)
{
	for (int i = 0; i < layout->run->nr_places; i++)
		memset(layout->places[i].used, 0, sizeof(layout->places[i].used));
}

/* The first event called @name that @place has not used, or -1; *@last is the last tried. */
static int free_event(const struct layout *layout, int place, const char *name, int *last)
{
	int event = key_find(&layout->names, name);

	*last = -1;
	while (event >= 0 && test_bit(layout->places[place].used, event)) {
		*last = event;
		event = layout->namesake[event] ?: -1;
	}
	return event;
}

bool layout_find(struct layout *layout, const struct row *row, struct cell *cell)
{
	int last;

	cell->place = key_find(&layout->labels, row->label);
	if (cell->place < 0)
		return false;
	cell->event = free_event(layout, cell->place, row->event, &last);
	if (cell->event < 0 || !test_bit(layout->places[cell->place].known, cell->event))
		return false;
	set_bit(layout->places[cell->place].used, cell->event);
	return true;
}

static int add_place(struct layout *layout, const struct row *row)
{
	struct run *run = layout->run;
	int place = run_add_place(run);

	if (place < 0)
		return -1;
	run->places[place] = row->place;
	/* Rows of different grains have only the whole machine in common. */
	run->grain = !place || run->grain == row->grain ? row->grain : AGGR_GLOBAL;
	layout->places = xreallocarray(layout->places, place + 1, sizeof(*layout->places));
	layout->places[place] = (struct layout_place){};
	return key_add(&layout->labels, row->label, place);
}

static int add_event(struct layout *layout, const struct row *row, int namesake)
{
	int event = run_add_event(layout->run, row->event);

	if (event < 0)
		return -1;
	layout->run->events[event].unsupported = true;
	if (namesake < 0)
		return key_add(&layout->names, row->event, event);
	layout->namesake[namesake] = event;
	return event;
}

static void describe(struct layout *layout, const struct row *row, const struct cell *cell)
{
	struct event *event = &layout->run->events[cell->event];
	unsigned int cpus = row->cpus ?: !row->flags;

	if (!*event->unit && *row->unit)
		event_set_unit(event, row->unit, 1);
	if (cpus > event->cpus[cell->place])
		event->cpus[cell->place] = cpus;
	event->unsupported &= row->flags == READING_NOT_SUPPORTED;
	layout->fractional[cell->event] |= row->count.billionths || row->count.decimals > 1 ||
					   unit_has_decimals(row->unit);
}

int layout_add(struct layout *layout, const struct row *row)
{
	struct layout_place *place;
	struct cell cell;
	int last;

	cell.place = key_find(&layout->labels, row->label);
	if (cell.place < 0)
		cell.place = add_place(layout, row);
	if (cell.place < 0)
		return -1;
	cell.event = free_event(layout, cell.place, row->event, &last);
	if (cell.event < 0)
		cell.event = add_event(layout, row, last);
	if (cell.event < 0)
		return -1;

	place = &layout->places[cell.place];
	layout->nr_cells += !test_bit(place->known, cell.event);
	set_bit(place->known, cell.event);
	set_bit(place->used, cell.event);
	describe(layout, row, &cell);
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

void layout_finish(struct layout *layout, bool raw)
{
	for (int i = 0; i < layout->run->nr_events; i++) {
		struct event *event = &layout->run->events[i];
		struct meaning meaning;

		meaning_of(event->meaning, &meaning);
		if (layout->fractional[i])
			event->scale = 1.0 / MILLION;
		/* Without a unit a clock is in ns, or in old versions in ms with decimals. */
		if (meaning.quantity == Q_CLOCK && !*event->unit)
			event_set_unit(event, "msec", 1.0 / MILLION);
		/* Lines come whole, so these are MiB that have lost their unit. */
		else if (is_memory(meaning.quantity) && !*event->unit && layout->fractional[i])
			event_set_unit(event, "MiB", 1.0 / MILLION);
		else if (raw)
			scale_raw(event, meaning.quantity);
	}
}

bool layout_count(const struct layout *layout, const struct row *row, int event, u64 *count)
{
	*count = row->count.whole;
	return !layout->fractional[event] ||
	       (!__builtin_mul_overflow(*count, MILLION, count) &&
		!__builtin_add_overflow(*count, row->count.billionths / 1000, count));
}
