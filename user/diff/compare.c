// SPDX-License-Identifier: GPL-2.0
/* Matching one file's items with the other's. */
#include <stdlib.h>

#include "diff/functions.h"
#include "diff/gate.h"
#include "diff/stopping.h"

/* A change of at most this many standard errors is noise: about 95% confidence. */
#define NOISE_ERRORS	2
/* Outliers are worth a remark if they move a change by this part of the baseline. */
#define NOTABLE_OUTLIERS	0.01

static bool same_meaning(const struct item *a, const struct item *b)
{
	return a->kind == b->kind && !strcmp(a->meaning, b->meaning) && !strcmp(a->pmu, b->pmu);
}

/* A file does not say what an event that was given a name= really counted. */
static bool same_name(const struct item *a, const struct item *b)
{
	return a->kind == ITEM_EVENT && b->kind == ITEM_EVENT && !strcmp(a->name, b->name);
}

/* An event that was never counted may lack its unit. */
static bool same_unit(const struct item *a, const struct item *b)
{
	return !strcmp(a->unit, b->unit) || isnan(a->value) || isnan(b->value);
}

/* Some items of a data set that follow each other: those of one cgroup, or all. */
struct item_range {
	const char *cgroup;
	int first, end;
};

static int count_alike(const struct dataset *set, const struct item_range *section,
		       const struct item *item)
{
	int nr = 0;

	for (int i = section->first; i < section->end; i++)
		nr += same_meaning(&set->items[i], item);
	return nr;
}

static void match(struct pair *pair, const struct dataset *new, const struct item_range *section,
		  bool *taken, bool (*same)(const struct item *, const struct item *))
{
	for (int i = section->first; i < section->end && !pair->items[NEW]; i++) {
		const struct item *item = &new->items[i];

		if (!taken[i] && same(pair->items[OLD], item) && same_unit(pair->items[OLD], item)) {
			pair->items[NEW] = item;
			taken[i] = true;
		}
	}
}

static void match_section(struct comparison *comparison, const struct item_range *from,
			  const struct item_range *among, bool *taken)
{
	const struct dataset *old = &comparison->sets[OLD], *new = &comparison->sets[NEW];
	struct pair *pairs = comparison->pairs;

	for (int i = from->first; i < from->end; i++)
		match(&pairs[i], new, among, taken, same_name);
	/* One memory controller of several is not the counterpart of their sum. */
	for (int i = from->first; i < from->end; i++)
		if (!pairs[i].items[NEW] &&
		    count_alike(old, from, &old->items[i]) == count_alike(new, among, &old->items[i]))
			match(&pairs[i], new, among, taken, same_meaning);
}

static int by_cgroup_name(const void *a, const void *b)
{
	return strcmp(((const struct item_range *)a)->cgroup, ((const struct item_range *)b)->cgroup);
}

/* A new array of *@nr, by their names. The times, which come first, share theirs with the machine. */
static struct item_range *sections_of(const struct dataset *set, bool by_cgroup, int *nr)
{
	struct item_range *sections = xcalloc(set->nr_items, sizeof(*sections));

	*nr = 0;
	for (int i = 0; i < set->nr_items; i++) {
		const char *cgroup = by_cgroup ? set->items[i].cgroup : "";

		if (!i || strcmp(cgroup, sections[*nr - 1].cgroup) != 0)
			sections[(*nr)++] = (struct item_range){ cgroup, i, i };
		sections[*nr - 1].end++;
	}
	qsort(sections, *nr, sizeof(*sections), by_cgroup_name);
	return sections;
}

static void match_all(struct comparison *comparison, bool *taken)
{
	const struct dataset *sets = comparison->sets;
	/* Two files of one cgroup each are compared whatever its name. */
	bool by_cgroup = sets[OLD].replay->plan.cgroups.nr > 1 || sets[NEW].replay->plan.cgroups.nr > 1;
	int nr_old, nr_new, next = 0;
	struct item_range *old = sections_of(&sets[OLD], by_cgroup, &nr_old);
	struct item_range *new = sections_of(&sets[NEW], by_cgroup, &nr_new);

	for (int i = 0; i < nr_old; i++) {
		while (next < nr_new && by_cgroup_name(&new[next], &old[i]) < 0)
			next++;
		for (int j = next; j < nr_new && !by_cgroup_name(&new[j], &old[i]); j++)
			match_section(comparison, &old[i], &new[j], taken);
	}
	free(new);
	free(old);
}

/* The values are those that report prints, unless the interval is not theirs. */
static void choose_values(struct pair *pair, bool significant)
{
	const struct mean *old = &pair->items[OLD]->mean, *new = &pair->items[NEW]->mean;
	double plain = new->plain - old->plain, change = new->value - old->value;
	double delta = pair->values[NEW] - pair->values[OLD];

	pair->trimmed = significant || delta < pair->bounds.low || delta > pair->bounds.high;
	if (!pair->trimmed)
		return;
	pair->values[OLD] = old->value;
	pair->values[NEW] = new->value;
	pair->has_outliers = (plain < pair->bounds.low || plain > pair->bounds.high) &&
			     fabs(plain - change) > NOTABLE_OUTLIERS * fabs(old->value);
}

void pair_compute(struct pair *pair, const struct comparison *comparison, double tail)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];
	const struct dataset *sets = comparison->sets;

	pair->values[OLD] = old ? old->value : NAN;
	pair->values[NEW] = new ? new->value : NAN;
	pair->bounds = (struct bounds){ NAN, NAN };
	if (old && new)
		pair->bounds = shift_bounds(&old->mean, &new->mean, comparison->alternated, tail);
	if (old && new && pair_has_bounds(pair) && (old->mean.series || new->mean.series))
		choose_values(pair, comparison->significant);
	pair->delta = pair->values[NEW] - pair->values[OLD];
	pair->ratio = ratio_of(pair->values[NEW], pair->values[OLD]);
	if (pair_has_bounds(pair))
		pair->within_noise = !pair_is_significant(pair);
	else if (old && new && (dataset_is_repeated(&sets[OLD]) || dataset_is_repeated(&sets[NEW])))
		pair->within_noise = fabs(pair->delta) <=
				     NOISE_ERRORS * hypot(old->noise, new->noise);
}

bool have_alternated(const struct dataset *one, const struct dataset *other)
{
	const char *a = one->replay->plan.experiment, *b = other->replay->plan.experiment;

	return a && b && !strcmp(a, b);
}

void comparison_init(struct comparison *comparison, const struct options *options, const struct dataset *old,
		     const struct dataset *new, int nr)
{
	bool alternated = have_alternated(old, new), sequential = alternated && new->replay->plan.sequential;

	*comparison = (struct comparison){
		.options = options,
		.sets = { *old, *new },
		.alternated = alternated,
		.significant = options->significant || sequential,
		.tail = USUAL_TAIL * (sequential ? RESULTS_PART : 1) / nr,
	};
}

void comparison_free(struct comparison *comparison)
{
	for (int i = 0; i < comparison->nr_results; i++)
		free(comparison->results[i].subject);
	free(comparison->results);
	free(comparison->pairs);
	functions_free(comparison->functions);
}

void match_up(struct comparison *comparison)
{
	const struct dataset *old = &comparison->sets[OLD], *new = &comparison->sets[NEW];
	struct pair *pairs = xcalloc(old->nr_items + new->nr_items, sizeof(*pairs));
	bool *taken = xcalloc(new->nr_items, sizeof(*taken));
	int nr = old->nr_items;

	comparison->pairs = pairs;
	for (int i = 0; i < nr; i++)
		pairs[i].items[OLD] = &old->items[i];
	match_all(comparison, taken);
	for (int i = 0; i < new->nr_items; i++)
		if (!taken[i])
			pairs[nr++].items[NEW] = &new->items[i];
	comparison->nr_pairs = nr;
	free(taken);
}

void pair_up(struct comparison *comparison)
{
	match_up(comparison);
	for (int i = 0; i < comparison->nr_pairs; i++) {
		comparison->pairs[i].rank = i;
		pair_compute(&comparison->pairs[i], comparison, comparison->tail);
	}
}

const struct pair *pair_find(const struct comparison *comparison, const char *name)
{
	for (const struct pair *pair = comparison->pairs; pair < comparison->pairs + comparison->nr_pairs; pair++)
		if (item_is(pair->items[OLD], name) && isfinite(pair->delta))
			return pair;
	return NULL;
}

const struct pair *pair_of_elapsed(const struct comparison *comparison)
{
	const struct pair *pair = comparison->pairs;

	while (pair_item(pair)->kind != ITEM_TIME)
		pair++;
	return pair;
}

bool pair_formulas_differ(const struct pair *pair)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];

	return old && new && strcmp(old->formula ?: "", new->formula ?: "") != 0;
}

void item_label(const struct item *item, struct buf *text)
{
	buf_label(text, item->function ? item->title : item->name, 0);
	if (*item->pmu && !strstr(item->name, item->pmu)) {
		buf_text(text, " [");
		buf_label(text, item->pmu, 0);
		buf_char(text, ']');
	}
	buf_text(text, *item->cgroup ? " in " : "");
	buf_label(text, item->cgroup, 0);
}

bool pair_is_wanted(const struct pair *pair, const struct options *options)
{
	const struct item *item = pair_item(pair);

	if (item_is_usage(item) && isnan(pair->values[OLD]) && isnan(pair->values[NEW]))
		return false;
	return (pair->items[OLD] || !options->baseline_only) &&
	       (item->asked || !options->selection.metrics.selected.nr || options->run);
}

void pair_remarks(const struct pair *pair, struct buf *text)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];

	if (!old || !new)
		buf_printf(text, ", only in %s", old ? "baseline" : "new");
	if (old && isnan(old->value))
		buf_printf(text, ", %s%s", old->unknown,
			   isnan(pair->values[NEW]) ? "" : " in baseline");
	else if (new && isnan(new->value))
		buf_printf(text, ", %s%s", new->unknown, old ? " in new" : "");
	if (pair_is_doubtful(pair))
		buf_text(text, ", doubtful");
	if (pair_is_printed(pair))
		buf_printf(text, ", " PRINTED_LABEL "%s", !old || !new || old->printed == new->printed ?
			   "" : old->printed ? " in baseline" : " in new");
	if (pair->has_outliers)
		buf_text(text, ", outliers are left out");
	if (pair_formulas_differ(pair))
		buf_text(text, ", the formulas differ");
}
