// SPDX-License-Identifier: GPL-2.0
/* Choosing the catalogue's metrics for a run. metrics/vendor_row.c makes their rows. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/fields.h"
#include "catalog/mapfile.h"
#include "catalog/nearest.h"
#include "catalog/nodes.h"
#include "metrics/adopt.h"
#include "metrics/vendor_row.h"
#include "core/generic.h"

struct vendor *run_vendor(const struct plan *plan)
{
	const char *given = getenv("PERF_CPUID");
	struct cpu_id cpu;

	if (!cpu_is_known(&plan->machine.cpu) && given && cpu_id_parse(&cpu, given))
		return vendor_of(&cpu);
	return vendor_of(&plan->machine.cpu);
}

static bool answers_to(const struct metric *metric, const char *word)
{
	return metric_is_called(metric, word) || groups_have(metric->groups, word);
}

/* Whether @word means something without the catalogue, which then need not be read. */
static bool is_known(const struct plan *plan, const struct metric_choice *choice, const char *word)
{
	const char *suffix = strcasestr(word, RATE_SUFFIX);

	for (int i = 0; i < plan->formulas.recorded.nr; i++)
		if (answers_to(&plan->formulas.recorded.list[i], word))
			return true;
	return catalog_is_general(word) || catalog_share(word) ||
	       metric_list_find(&choice->defined, word) || (suffix && !suffix[strlen(RATE_SUFFIX)]);
}

static bool is_event(const struct plan *plan, const char *word)
{
	struct generic_event generic;
	struct event_id id;

	for (int i = 0; i < plan->nr_events; i++)
		if (event_matches(&plan->events[i], word))
			return true;
	event_identify(&id, word, NULL);
	return strpbrk(word, "@\\:") || id.usual || generic_find(word, &generic) ||
	       timer_find(word, NULL);
}

static int adopt_word(struct plan *plan, const char *word, bool in_formula)
{
	struct vendor *vendor = run_vendor(plan);
	int at = 0;

	/* A group may have members in any file. */
	if (!entries_next(&vendor->metrics, span_of(word), &at) &&
	    !(in_formula && vendor_has_event(vendor, word)))
		vendor_read_more(vendor, word);
	for (int i = 0; !vendor->broken && i < vendor->metrics.nr; i++) {
		const struct entry *entry = vendor->metrics.list[i];

		if (!strcasecmp(entry->name, word) ||
		    (!in_formula && groups_have(entry_field(entry, "MetricGroup"), word)))
			vendor_row_add(plan, vendor, entry);
	}
	return vendor->broken ? -1 : 0;
}

static int adopt_for_formula(struct plan *plan, const struct metric_choice *choice, const char *text)
{
	struct span name;
	int err = 0;

	while (!err && (name = expr_next_name(&text)).len) {
		char *word = xstrndup(name.at, name.len);

		if (!is_known(plan, choice, word) && !is_event(plan, word))
			err = adopt_word(plan, word, true);
		free(word);
	}
	return err;
}

int adopt_named(struct plan *plan, const struct metric_choice *choice)
{
	int err = 0;

	for (int i = 0; !err && i < choice->selected.nr; i++)
		if (!is_known(plan, choice, choice->selected.list[i]))
			err = adopt_word(plan, choice->selected.list[i], false);
	for (int i = 0; !err && i < choice->defined.nr; i++)
		err = adopt_for_formula(plan, choice, choice->defined.list[i].formula);
	return err;
}

static bool is_share_of(const struct metric *metric, const struct pmu *core)
{
	return metric->level && (!core || !metric->pmu || !strcmp(metric->pmu, pmu_label(core)));
}

/* For a file, @core is NULL, which stands for every kind. */
int adopt_tree(struct plan *plan, const struct pmu *core, int level, bool shown, int *depth)
{
	struct vendor *vendor = run_vendor(plan);

	*depth = 0;
	for (int i = 0; !vendor->broken && i < vendor->metrics.nr; i++) {
		const struct entry *entry = vendor->metrics.list[i];
		int own = node_of(vendor, entry).level;

		if (!own || (core && !entry_is_for_core(entry, core)))
			continue;
		*depth = MAX(*depth, own);
		if (own <= level)
			vendor_row_add(plan, vendor, entry);
	}
	for (struct metric *row = plan->formulas.adopted.list;
	     shown && row && row < plan->formulas.adopted.list + plan->formulas.adopted.nr; row++)
		if (is_share_of(row, core) && row->level <= level)
			row->flags &= ~METRIC_ON_REQUEST;
	return vendor->broken ? -1 : 0;
}

bool adopted_shares(const struct plan *plan, const struct pmu *core)
{
	for (int i = 0; i < plan->formulas.adopted.nr; i++)
		if (is_share_of(&plan->formulas.adopted.list[i], core))
			return true;
	return false;
}

static int rank_of(const struct metric_list *built_in, const struct metric *metric)
{
	const struct metric *ours = metric_list_find(built_in, metric->id);

	return ours ? (int)(ours - built_in->list) : built_in->nr;
}

/* The shares come first, by level, and ours in their usual order. */
static int by_column(const void *a, const void *b, void *built_in)
{
	const struct metric *x = a, *y = b;

	return (x->level ?: MAX_LEVELS) - (y->level ?: MAX_LEVELS) ?:
	       rank_of(built_in, x) - rank_of(built_in, y) ?: strcmp(x->id, y->id) ?:
	       strcmp(x->pmu ?: "", y->pmu ?: "");
}

/* Returns whether @word means any of @rows. */
static bool ask_rows(struct plan *plan, const struct metric_list *rows, const char *word,
		     struct names *named)
{
	bool found = false;

	for (int i = 0; i < rows->nr; i++) {
		const struct metric *row = &rows->list[i];

		if (row->flags & METRIC_HELPER || !answers_to(row, word))
			continue;
		found = true;
		if (metric_is_called(row, word))
			names_add(named, row->id);
		if (names_find(&plan->formulas.asked, row->id) < 0)
			names_add(&plan->formulas.asked, row->id);
	}
	return found;
}

void adopt_finish(struct plan *plan, const struct metric_choice *choice)
{
	struct metric_list built_in = {};
	struct names named = {};

	if (plan->formulas.adopted.nr) {
		vendor_rows_complete(&plan->formulas.adopted);
		catalog_all_metrics(&built_in);
		qsort_r(plan->formulas.adopted.list, plan->formulas.adopted.nr, sizeof(struct metric), by_column,
			&built_in);
		metric_list_free(&built_in);
	}
	for (int i = 0; i < choice->selected.nr; i++) {
		const char *word = choice->selected.list[i];
		bool found = ask_rows(plan, &plan->formulas.recorded, word, &named);

		if (ask_rows(plan, &plan->formulas.adopted, word, &named) || found)
			continue;
		names_add(&named, word);
		if (names_find(&plan->formulas.asked, word) < 0)
			names_add(&plan->formulas.asked, word);
	}
	for (int i = 0; i < plan->formulas.asked.nr; i++)
		if (names_find(&named, plan->formulas.asked.list[i]) < 0)
			names_add(&plan->formulas.optional, plan->formulas.asked.list[i]);
	names_free(&named);
}

int adopt_for_file(struct plan *plan, const struct metric_choice *choice)
{
	int stored = 0, depth, err = adopt_named(plan, choice);

	for (int i = 0; i < plan->formulas.recorded.nr; i++)
		if (!(plan->formulas.recorded.list[i].flags & METRIC_ON_REQUEST))
			stored = MAX(stored, plan->formulas.recorded.list[i].level);
	/* The catalogue's shares take the place of ours, so they must be shown as ours would be. */
	if (!err && (choice->level > MAX(stored, LAST_BUILT_IN_LEVEL) || adopted_shares(plan, NULL)))
		err = adopt_tree(plan, NULL, MAX(choice->level, LAST_BUILT_IN_LEVEL), true, &depth);
	if (!err)
		adopt_finish(plan, choice);
	return err;
}

bool adopt_explain_unknown(const struct plan *plan, const char *id, struct reason *why)
{
	return vendor_explain_unknown(run_vendor(plan), id, true, why);
}
