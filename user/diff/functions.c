// SPDX-License-Identifier: GPL-2.0
/*
 * A function's value is what its own samples in one run stand for, and not its percentage, which
 * falls whenever another function's rises.
 */
#include <stdlib.h>

#include "diff/functions.h"

static const struct event *event_of(const struct sampled *sampled)
{
	return sampled->view.columns->event;
}

static bool is_clock(const struct sampled *sampled)
{
	return event_of(sampled)->id.traits & EVENT_CLOCK;
}

/* A new array of [entry][run], in periods. */
static double *split_by_run(const struct sampled *sampled, const struct dataset *set)
{
	double *runs = xcalloc(sampled->profile.sections->nr * set->nr_hits, sizeof(*runs));
	int *entries = xcalloc(set->samples.hits.nr, sizeof(*entries));
	const struct hit *all = set->samples.hits.items;

	for_each_hit(hit, &set->samples)
		entries[hit - all] = sampled_entry_of(sampled, hit);
	for (int run = 0; run < set->nr_hits; run++) {
		for (u32 i = 0; i < set->hits[run].nr; i++) {
			const struct hit *own = &set->hits[run].list[i], *sum = hashset_find(&set->samples.hits, own);

			if (entries[sum - all] >= 0)
				runs[(size_t)entries[sum - all] * set->nr_hits + run] += (double)own->period;
		}
	}
	free(entries);
	return runs;
}

static void match_entries(struct functions *functions)
{
	const struct section *old = functions->sampled[OLD].profile.sections;
	const struct section *new = functions->sampled[NEW].profile.sections;
	size_t at[NR_SETS] = {};

	functions->list = xcalloc(old->nr + new->nr, sizeof(*functions->list));
	while (at[OLD] < old->nr || at[NEW] < new->nr) {
		struct function *function = &functions->list[functions->nr++];
		int order = at[OLD] == old->nr ? 1 : at[NEW] == new->nr ? -1 :
			    entry_compare(&old->entries[at[OLD]], &new->entries[at[NEW]]);

		function->entries[OLD] = order <= 0 ? &old->entries[at[OLD]++] : NULL;
		function->entries[NEW] = order >= 0 ? &new->entries[at[NEW]++] : NULL;
		function->is_rare = (!function->entries[OLD] || function->entries[OLD]->doubtful) &&
				    (!function->entries[NEW] || function->entries[NEW]->doubtful);
	}
}

/* The list is in the order of the symbols. */
static bool has_namesake(const struct functions *functions, const struct function *function)
{
	const char *symbol = function_entry(function)->symbol;

	return (function > functions->list && !strcmp(function_entry(function - 1)->symbol, symbol)) ||
	       (function + 1 < functions->list + functions->nr && !strcmp(function_entry(function + 1)->symbol, symbol));
}

static void name_item(struct item *item, const struct functions *functions, const struct function *function)
{
	const struct sampled *sampled = &functions->sampled[NEW];
	const struct profile_entry *entry = function_entry(function);
	bool is_unknown = !strcmp(entry->symbol, UNKNOWN_SYMBOL);
	struct buf title = {};

	*item = (struct item){
		.kind = ITEM_FUNCTION,
		.name = xasprintf("%s%s", entry->symbol, is_unknown ? "" : "()"),
		.pmu = "",
		.cgroup = "",
		.unit = is_clock(sampled) ? "s" : "",
		.decimals = is_clock(sampled) ? 6 : 0,
		.function = function,
	};
	buf_text(&title, item->name);
	if (*entry->object && (is_unknown || has_namesake(functions, function)))
		buf_printf(&title, " in %s", entry->object);
	if (!is_clock(sampled))
		buf_printf(&title, " [%s]", sampled->view.columns->name);
	item->title = (char *)buf_string(&title);
}

/*
 * However steady the runs happen to be, which samples fall into a function is a matter of chance. Their
 * number is taken to be binomial.
 */
static void add_items(struct functions *functions, const struct dataset *set, int index)
{
	const struct sampled *sampled = &functions->sampled[index];
	double *periods = split_by_run(sampled, set), *runs = xcalloc(set->nr_hits, sizeof(*runs));
	double scale = is_clock(sampled) ? 1.0 / NSEC_PER_SEC : 1;

	for (struct function *function = functions->list; function < functions->list + functions->nr; function++) {
		const struct profile_entry *entry = function->entries[index];
		size_t first = entry ? (entry - sampled->profile.sections->entries) * set->nr_hits : 0;
		struct item *item = &function->items[index];
		double error = 0;

		for (int run = 0; run < set->nr_hits; run++)
			runs[run] = entry ? scale * periods[first + run] : 0;
		if (entry && entry->samples && event_of(sampled)->encoding.period != 1)
			error = scale * entry->period * sqrt(fmax(1 - entry->overhead / 100, 0) / (double)entry->samples);
		name_item(item, functions, function);
		item->mean = mean_of_samples(runs, set->nr_hits, error);
		item->value = item->mean.value;
		item->noise = fmax(item->mean.error, error);
		item->doubtful = sampled->view.columns->doubtful;
		functions->totals[index] += item->value;
	}
	free(runs);
	free(periods);
}

static double find_per_second(const struct comparison *comparison)
{
	const struct functions *functions = comparison->functions;
	const struct pair *clock = pair_find(comparison, "task-clock");

	if (is_clock(functions->sampled))
		return 1;
	return clock && event_id_is(&event_of(functions->sampled)->id, "cycles") ?
	       functions->totals[OLD] / (clock->values[OLD] / 1000) : NAN;
}

static bool have_one_event(const struct sampled sampled[NR_SETS])
{
	return sampled[OLD].profile.nr && sampled[NEW].profile.nr &&
	       !strcmp(sampled[OLD].profile.sections->event, sampled[NEW].profile.sections->event);
}

/* Any one of them could be named in error, so they share that risk (Bonferroni). */
void functions_add(struct comparison *comparison, const struct gate *gates)
{
	const struct dataset *sets = comparison->sets;
	struct functions *functions;
	int nr_tested = 0;

	if (!sets[OLD].replay->plan.sampling.plan || !sets[NEW].replay->plan.sampling.plan)
		return;
	functions = xcalloc(1, sizeof(*functions));
	functions->per_second = NAN;
	comparison->functions = functions;
	sampled_init(functions->sampled, sets, SORT_FUNCTION, gates, comparison->options->gates.nr);
	if (!have_one_event(functions->sampled))
		return;
	match_entries(functions);
	for (int set = OLD; set < NR_SETS; set++)
		add_items(functions, &sets[set], set);
	functions->per_second = find_per_second(comparison);
	for (int i = 0; i < functions->nr; i++)
		nr_tested += !functions->list[i].is_rare;
	functions->tail = comparison->tail / MAX(nr_tested, 1);
	comparison->pairs = xreallocarray(comparison->pairs, comparison->nr_pairs + functions->nr, sizeof(struct pair));
	for (const struct function *function = functions->list; function < functions->list + functions->nr; function++) {
		struct pair *pair = &comparison->pairs[comparison->nr_pairs];

		*pair = (struct pair){ .items = { &function->items[OLD], &function->items[NEW] },
				       .rank = comparison->nr_pairs++ };
		/* The rare ones are many, and share a risk of their own. */
		pair_compute(pair, comparison, function->is_rare ? functions->tail / functions->nr : functions->tail);
	}
}

void functions_free(struct functions *functions)
{
	for (int set = OLD; functions && set < NR_SETS; set++) {
		for (int i = 0; i < functions->nr; i++)
			item_free(&functions->list[i].items[set]);
		sampled_free(&functions->sampled[set]);
	}
	free(functions ? functions->list : NULL);
	free(functions);
}
