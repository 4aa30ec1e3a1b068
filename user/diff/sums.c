// SPDX-License-Identifier: GPL-2.0
/* On a hybrid part a count has a row for each kind of core, and the work is their sum. */
#include <stdlib.h>
#include <string.h>

#include "diff/side.h"

/* A sum is sound while at most this part of it is not. */
#define DOUBT_TOLERANCE		0.01
/* Each percentage that perf prints is rounded. */
#define WHOLE_TIME		101

static bool is_alike(const struct item *a, const struct item *b)
{
	if (a->kind != b->kind || !b->additive || !*b->pmu || b->in_sum)
		return false;
	if (!a->event)
		return !strcmp(a->meaning, b->meaning);
	return a->event->id.exclude == b->event->id.exclude && event_id_alike(&a->event->id, &b->event->id);
}

/* Put the first item like @parts[0] of each further PMU after it, and return how many there are. */
static int find_parts(struct item **parts, const struct item *end)
{
	int nr = 1;

	for (struct item *item = *parts + 1; item < end; item++) {
		int known = 0;

		if (!is_alike(*parts, item))
			continue;
		while (known < nr && strcmp(parts[known]->pmu, item->pmu) != 0)
			known++;
		if (known == nr)
			parts[nr++] = item;
	}
	return nr;
}

/*
 * perf scales what a task counted on each kind of core up to the task's whole time. Where the kinds
 * have had no more than that between them, this returns their percentages, added up; and else 0.
 */
static double shared_time(const struct plan *plan, struct item **parts, int nr)
{
	double sum = 0;

	for (int i = 0; i < nr; i++)
		sum += parts[i]->elsewhere ? 0 : parts[i]->running;
	return plan->from_perf_stat && (plan->per_task || plan->target_unstated) && sum <= WHOLE_TIME ?
	       sum : 0;
}

static struct mean add_means(const struct side *side, const struct item *sum, struct item **parts,
			     int nr)
{
	double *series = xcalloc(side->runs, sizeof(*series));
	struct mean mean = mean_as_printed(sum->value, side_is_repeated(side) ? sum->noise : NAN,
					   side->runs);
	bool has_runs = !isnan(sum->value);

	for (int i = 0; has_runs && i < nr; i++) {
		if (parts[i]->elsewhere)
			continue;
		has_runs = parts[i]->mean.series && parts[i]->mean.runs == side->runs;
		for (int run = 0; has_runs && run < side->runs; run++)
			series[run] += parts[i]->mean.series[run];
	}
	if (has_runs)
		mean = mean_of_runs(series, side->runs);
	free(series);
	return mean;
}

static void add_up(const struct plan *plan, struct item *sum, struct item **parts, int nr)
{
	double time = shared_time(plan, parts, nr), doubtful = 0;

	for (int i = 0; i < nr; i++) {
		struct item *part = parts[i];
		double weight = time > 0 ? part->running / time : 1;

		part->in_sum = true;
		if (part->elsewhere)
			continue;
		sum->value += weight * part->value;
		sum->noise = hypot(sum->noise, weight * part->noise);
		sum->count += part->count;
		sum->whole &= part->whole && weight == 1;
		doubtful += part->doubtful ? weight * part->value : 0;
		/* A whole machine's events may have been multiplexed instead. */
		sum->doubtful |= weight < 1 && !plan->per_task;
	}
	sum->doubtful |= doubtful > DOUBT_TOLERANCE * sum->value;
}

static void add_sum(struct side *side, struct item **parts, int nr)
{
	struct item *sum = &side->items[side->nr_items++];
	const struct item *first = *parts;
	const struct event_id *id = first->event ? &first->event->id : NULL;

	*sum = (struct item){
		.kind = first->kind,
		.name = id && strcmp(first->name, parts[1]->name) != 0 ?
			xasprintf("%s%s", id->base, exclude_modifiers(id->exclude)) :
			xstrdup(first->name),
		.meaning = id && !id->usual ? xasprintf("%s%s", id->base, exclude_modifiers(id->exclude)) :
					      xstrdup(first->meaning),
		.pmu = "",
		.cgroup = "",
		.unit = first->unit,
		.event = first->event,
		.whole = true,
		.decimals = first->decimals,
		.asked = first->asked,
		.redundant = first->redundant,
		.is_sum = true,
		.unknown = first->unknown,
	};
	sum->title = xstrdup(id ? sum->name : first->title);
	add_up(&side->replay->plan, sum, parts, nr);
	sum->mean = add_means(side, sum, parts, nr);
}

void side_add_sums(struct side *side, int first)
{
	struct item *end = side->items + side->nr_items;
	struct item **parts = xcalloc(side->nr_items - first, sizeof(struct item *));

	for (struct item *item = side->items + first; item < end; item++) {
		int nr;

		if (!is_alike(item, item))
			continue;
		*parts = item;
		nr = find_parts(parts, end);
		if (nr > 1)
			add_sum(side, parts, nr);
	}
	free(parts);
}
