// SPDX-License-Identifier: GPL-2.0
/* Comparing two profiles, event by event and symbol by symbol. */
#include <stdlib.h>

#include "diff/options.h"
#include "diff/ranking.h"

struct line {
	const struct profile_entry *entries[NR_SIDES];	/* one may be NULL */
	size_t rank;
	double result;		/* NAN if there is none */
};

static const struct section no_section = { .event = "" };

static const struct profile_entry *find_entry(const struct section *section, const struct profile_entry *entry)
{
	return !section->nr ? NULL :
	       bsearch(entry, section->entries, section->nr, sizeof(*entry), entry_compare);
}

static int compare_lines(const void *a, const void *b, void *sorted)
{
	const struct line *x = a, *y = b;
	int order = *(bool *)sorted ? compare_results(x->result, y->result) : 0;

	return order ?: (x->rank > y->rank) - (x->rank < y->rank);
}

static double result_of(const struct profile_entry *old, const struct profile_entry *new, bool ratio)
{
	if (!new)
		return NAN;
	/* Round off the error of the subtraction, so that equal deltas keep their order. */
	return ratio ? ratio_of(new->period, old->period) :
		       round((new->overhead - old->overhead) * 1e6) / 1e6;
}

static size_t match_entries(const struct diff_options *options, const struct section *old,
			    const struct section *new, struct line *lines)
{
	size_t nr = 0;

	for (size_t i = 0; i < old->nr; i++) {
		const struct profile_entry *entry = &old->entries[i], *other = find_entry(new, entry);

		lines[nr++] = (struct line){
			{ entry, other }, entry->rank, result_of(entry, other, options->ratio)
		};
	}
	for (size_t i = 0; i < new->nr && !options->baseline_only; i++) {
		const struct profile_entry *entry = &new->entries[i];

		if (!find_entry(old, entry))
			lines[nr++] = (struct line){ { NULL, entry }, old->nr + entry->rank, NAN };
	}
	return nr;
}

static void add_line(struct diff_table *table, const struct line *line, const char *event, bool ratio)
{
	const struct profile_entry *old = line->entries[OLD], *new = line->entries[NEW];
	const struct figure_style share = { 2, false, "%" };

	diff_table_figure(table, old ? old->overhead : NAN, share);
	diff_table_figure(table, new ? new->overhead : NAN, share);
	diff_table_figure(table, line->result, (struct figure_style){ 2, !ratio, ratio ? "" : "%" });
	ranking_add_names(table, old ?: new, event);
}

static void add_lines(struct diff_table *table, const struct diff_options *options,
		      const struct section *old, const struct section *new)
{
	struct line *lines = xcalloc(old->nr + new->nr, sizeof(*lines));
	size_t nr = match_entries(options, old, new, lines);
	bool sorted = options->sorted;

	if (options->ratio && old->nr && new->nr &&
	    (isnan(old->entries->period) || isnan(new->entries->period)))
		note("warning: a ratio needs each profile's Period column or its \"# Event count\" line");
	qsort_r(lines, nr, sizeof(*lines), compare_lines, &sorted);
	for (size_t i = 0; i < nr; i++)
		add_line(table, &lines[i], *old->event ? old->event : new->event, options->ratio);
	free(lines);
}

/* The section of the same event; in files of one event each, whichever that is. */
static const struct section *counterpart(const struct profile *own, int index,
					 const struct profile *other)
{
	const char *event = own->sections[index].event;
	int earlier = 0;

	if (own->nr == 1 && other->nr == 1)
		return other->sections;
	for (int i = 0; i < index; i++)
		earlier += !strcmp(own->sections[i].event, event);
	for (int i = 0; i < other->nr; i++)
		if (!strcmp(other->sections[i].event, event) && !earlier--)
			return &other->sections[i];
	return &no_section;
}

static int print_profiles(const struct diff_options *options, const struct profile *old,
			  const struct profile *new)
{
	bool several = old->nr > 1 || new->nr > 1;
	const struct table_column columns[] = {
		{ "Baseline", "old", true },
		{ NULL, "new", true },
		{ options->ratio ? "Ratio" : "Delta", options->ratio ? "ratio" : "delta", true },
		{ "Shared Object", "shared_object", false },
		{ "Symbol", NULL, false },
		{ NULL, "symbol", false },
		{ several ? "Event" : NULL, "event", false },
	};
	const char *old_event = old->sections->event, *new_event = new->sections->event;
	struct diff_table table;

	if (!several && *old_event && *new_event && strcmp(old_event, new_event) != 0)
		note("warning: the event differs: %s in the baseline, %s in the new profile",
		     old_event, new_event);
	diff_table_init(&table, &options->style, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < old->nr; i++)
		add_lines(&table, options, &old->sections[i], counterpart(old, i, new));
	for (int i = 0; i < new->nr; i++)
		if (counterpart(new, i, old) == &no_section)
			add_lines(&table, options, &no_section, &new->sections[i]);
	return diff_table_finish(&table);
}

int diff_profiles(const struct diff_options *options, struct input inputs[NR_SIDES])
{
	struct profile old = {}, new = {};
	int err;

	if (options->nr_gates || options->selection.from || options->selection.to ||
	    options->selection.phase) {
		note("%s applies to counts, and these files are profiles",
		     options->nr_gates ? "--fail-if" : options->selection.phase ? "--phase" : "--time");
		return EXIT_FAILURE;
	}
	err = profile_read(&old, &inputs[OLD]) ?: profile_read(&new, &inputs[NEW]) ?:
	      print_profiles(options, &old, &new);
	profile_free(&new);
	profile_free(&old);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
