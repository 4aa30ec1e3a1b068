// SPDX-License-Identifier: GPL-2.0
/* The part of pstat-read list that comes from the catalogue. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "cmd/listing.h"
#include "pmu/lookup.h"
#include "pmu/machine.h"
#include "pmu/pmu.h"

struct lister {
	struct listing *listing;
	struct vendor *vendor;
	struct plan plan;		/* with only the CPU and its cores */
	struct names pmus;
};

static bool is_on_a_pmu(const struct lister *lister, const struct entry *entry)
{
	for (int i = 0; i < lister->pmus.nr; i++)
		if (alias_is_for(&lister->plan, entry, lister->pmus.list[i]))
			return true;
	return false;
}

/* Both kinds of core may have one name, and the table needs it once. */
static bool repeats_a_name(const struct lister *lister, const struct entries *entries,
			   const struct entry *entry)
{
	int at = 0;

	return !lister->listing->json && lister->plan.machine.cores.nr > 1 &&
	       entries_next(entries, span_of(entry->name), &at) != entry;
}

static void list_event(const struct lister *lister, const struct entry *entry)
{
	char *name = lower_case(xstrdup(entry->name)), *terms = NULL, pmu[MAX_UNIT];
	struct listed line = {
		.name = name,
		.kind = "vendor",
		.detail = entry_description(entry, false),
		.description = entry_description(entry, true),
	};

	if (listing_wants(lister->listing, &line) && is_on_a_pmu(lister, entry) &&
	    !repeats_a_name(lister, &lister->vendor->events, entry)) {
		entry_pmu(entry, pmu);
		terms = entry_terms(lister->vendor, entry);
		line.pmu = *pmu ? pmu : lister->plan.machine.cores.list->name;
		line.encoding = terms;
		listing_add(lister->listing, line);
	}
	free(terms);
	free(name);
}

/* Returns whether it is for this machine. */
static bool list_metric(const struct lister *lister, const struct entry *entry)
{
	char *name = lower_case(xstrdup(entry->name));
	char *formula = errata_formula(entry->name, entry_field(entry, "MetricExpr"));
	bool applies = !entry_field(entry, "Compat") || is_on_a_pmu(lister, entry);

	if (applies && !catalog_node(name) && !catalog_is_general(name) &&
	    !repeats_a_name(lister, &lister->vendor->metrics, entry))
		listing_add(lister->listing, (struct listed){
			.name = name,
			.kind = "metric",
			.detail = entry_description(entry, false),
			.description = entry_description(entry, true),
			.groups = entry_field(entry, "MetricGroup"),
			.pmu = entry_field(entry, "Unit"),
			.formula = formula,
		});
	free(formula);
	free(name);
	return applies;
}

static int by_name(const void *a, const void *b)
{
	return strcasecmp(*(char * const *)a, *(char * const *)b);
}

static void list_metrics(const struct lister *lister)
{
	const struct entries *metrics = &lister->vendor->metrics;
	struct names groups = {};

	for (int i = 0; i < metrics->nr; i++) {
		const char *rest = entry_field(metrics->list[i], "MetricGroup");

		for (bool applies = list_metric(lister, metrics->list[i]);
		     applies && rest && *rest;) {
			struct span word = next_item(&rest, ';');
			char *group = xstrndup(word.at, word.len);

			if (*group && names_find(&groups, group) < 0)
				names_add(&groups, group);
			free(group);
		}
	}
	if (groups.nr)
		qsort(groups.list, groups.nr, sizeof(*groups.list), by_name);
	for (int i = 0; i < groups.nr; i++)
		listing_add(lister->listing, (struct listed){
			.name = groups.list[i],
			.kind = "group",
			.detail = "metrics that -M takes together",
		});
	names_free(&groups);
}

int list_vendor(struct listing *listing)
{
	struct lister lister = { .listing = listing };

	plan_init(&lister.plan);
	lister.plan.machine.cpu = *machine_cpu();
	pmu_find_cores(&lister.plan.machine.cores);
	pmu_list(&lister.pmus);
	lister.vendor = vendor_of(&lister.plan.machine.cpu);
	vendor_read_more(lister.vendor, "");
	for (int i = 0; !lister.vendor->broken && i < lister.vendor->events.nr; i++)
		list_event(&lister, lister.vendor->events.list[i]);
	if (!lister.vendor->broken)
		list_metrics(&lister);
	if (!listing->nr && !lister.vendor->folder && !lister.vendor->broken &&
	    strpbrk(listing->filter, "._"))
		note("nothing is listed for '%s'; %s", listing->filter,
		     lister.vendor->absence.text);
	names_free(&lister.pmus);
	plan_free(&lister.plan);
	return lister.vendor->broken ? -1 : 0;
}
