// SPDX-License-Identifier: GPL-2.0
/* Each file's items are matched with those of all the files before it, as two files' are. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/trends.h"

static void add_trend(struct trends *trends, const struct item *item)
{
	struct trend *trend;

	trends->list = xgrow(trends->list, trends->nr, sizeof(*trend));
	trend = &trends->list[trends->nr++];
	*trend = (struct trend){ .item = item, .points = xcalloc(trends->diff->nr, sizeof(struct point)) };
	for (int i = 0; i < trends->diff->nr; i++)
		trend->points[i] = (struct point){ .value = NAN, .reference = NAN, .level = NAN, .bounds = { NAN, NAN } };
}

/* A value by another formula is not the same metric. */
static void set_point(struct point *point, const struct pair *pair, const struct dataset *set)
{
	const struct item *item = pair->items[NEW];
	struct reason why;

	point->item = item;
	point->value = isnan(item->value) ? NAN : item->mean.value;
	point->is_sound = isfinite(point->value) && !item->doubtful && !pair_formulas_differ(pair) &&
			  dataset_is_sound(set, &why);
}

/* @known has a copy of the item of each trend. */
static void add_file(struct trends *trends, struct dataset *known, int file)
{
	const struct dataset *set = &trends->diff->sets[file];
	struct comparison comparison;

	comparison_init(&comparison, trends->diff->options, known, set, 1);
	match_up(&comparison);
	for (int i = 0; i < comparison.nr_pairs; i++) {
		const struct pair *pair = &comparison.pairs[i];

		if (!pair->items[NEW])
			continue;
		if (i == trends->nr)
			add_trend(trends, pair->items[NEW]);
		set_point(&trends->list[i].points[file], pair, set);
	}
	comparison_free(&comparison);
	for (; known->nr_items < trends->nr; known->nr_items++) {
		known->items = xgrow(known->items, known->nr_items, sizeof(struct item));
		known->items[known->nr_items] = *trends->list[known->nr_items].item;
	}
}

/* One that no file knows is left out, as is a rate that only repeats a count. */
static bool is_wanted(const struct trend *trend, const struct diff *diff)
{
	bool is_known = false;

	for (int i = 0; i < diff->nr; i++)
		is_known |= !isnan(trend->points[i].value);
	return is_known && !(trend->item->redundant && trend->item->kind == ITEM_METRIC) &&
	       pair_is_wanted(&(struct pair){ .items = { trend->item, trend->item } }, diff->options);
}

void trends_init(struct trends *trends, const struct diff *diff)
{
	struct dataset known = { .replay = diff->sets[diff->nr - 1].replay };

	*trends = (struct trends){ .diff = diff };
	for (int file = 0; file < diff->nr; file++)
		add_file(trends, &known, file);
	free(known.items);
	for (int i = 0; i < trends->nr; i++)
		trends->list[i].is_shown = is_wanted(&trends->list[i], diff);
}

void trends_free(struct trends *trends)
{
	for (int i = 0; i < trends->nr; i++)
		free(trends->list[i].points);
	free(trends->list);
	free(trends->order);
	free(trends->ranks);
}

const char *trends_label(const struct trends *trends, int file)
{
	const struct dataset *set = &trends->diff->sets[file];

	return set->replay->plan.label ?: (trends->order ? dataset_command(set) : NULL) ?: set->replay->in->name;
}

void point_write_change(struct buf *out, const struct point *point, bool bounds)
{
	struct pair pair = {
		.items = { point->item, point->item },
		.values = { point->reference, point->level },
		.trimmed = true,
		.bounds = point->bounds,
	};

	if (bounds)
		change_write_bounds(out, &pair, false);
	else
		change_write(out, &pair, point->level - point->reference, false);
	buf_text(out, point->item->is_percent ? " pt" : "");
}
