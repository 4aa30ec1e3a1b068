// SPDX-License-Identifier: GPL-2.0
/* Comparing two profiles, event by event and symbol by symbol. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"

struct line {
	const struct profile_entry *entries[NR_SETS];	/* one may be NULL */
	size_t rank;
	double result;		/* NAN if there is none */
};

static const struct section no_section = { .event = "" };

static const struct profile_entry *find_entry(const struct section *section,
					      const struct profile_entry *entry)
{
	return !section->nr ? NULL :
	       bsearch(entry, section->entries, section->nr, sizeof(*entry), entry_compare);
}

static int compare_lines(const void *a, const void *b, void *sorted)
{
	const struct line *x = a, *y = b;
	int order = *(bool *)sorted ? compare_results(x->result, y->result) : 0;

	return order ?: compare_u64(x->rank, y->rank);
}

static double result_of(const struct profile_entry *old, const struct profile_entry *new, bool ratio)
{
	if (!new)
		return NAN;
	/* Round off the error of the subtraction, so that equal deltas keep their order. */
	return ratio ? ratio_of(new->period, old->period) :
		       round((new->overhead - old->overhead) * 1e6) / 1e6;
}

static size_t match_entries(const struct options *options, const struct section *old,
			    const struct section *new, struct line *lines)
{
	size_t nr = 0;

	for (size_t i = 0; i < old->nr; i++) {
		const struct profile_entry *entry = &old->entries[i], *other = find_entry(new, entry);

		lines[nr++] = (struct line){ { entry, other },
					     entry->rank,
					     result_of(entry, other, wants_ratio(options)) };
	}
	for (size_t i = 0; i < new->nr && !options->baseline_only; i++) {
		const struct profile_entry *entry = &new->entries[i];

		if (!find_entry(old, entry))
			lines[nr++] = (struct line){ { NULL, entry }, old->nr + entry->rank, NAN };
	}
	return nr;
}

/* The cells of add_name_columns(). */
static void put_names(struct table *table, const struct style *style,
		      const struct profile_entry *entry, const char *event)
{
	table_put(table, cell_text(entry->object));
	table_put(table, entry->file ? table_printf(table, "%s:%u", entry->file, entry->line) : ABSENT_CELL);
	table_put(table, entry->level && style_is_text(style) ?
			 table_printf(table, "[%c] %s", entry->level, entry->symbol) :
			 cell_text(entry->symbol));
	table_put(table, cell_text(entry->symbol));
	table_put(table, cell_text(event));
	table_put(table, entry->file ? cell_text(entry->file) : UNKNOWN_CELL);
	table_put(table, entry->file ? cell_integer(entry->line) : UNKNOWN_CELL);
}

/* For a profile of one event or of @several. */
static void add_name_columns(struct table *table, bool several, enum sort_key key)
{
	const struct column columns[] = {
		TEXT_COLUMN("Shared Object", "shared_object"),
		TEXT_COLUMN(key == SORT_LINE ? "Line" : NULL, NULL),
		TEXT_COLUMN(key == SORT_DATA ? "Data" : "Symbol", NULL),
		TEXT_COLUMN(NULL, key == SORT_DATA ? "data" : "symbol"),
		TEXT_COLUMN(several ? "Event" : NULL, "event"),
		TEXT_COLUMN(NULL, key == SORT_LINE ? "file" : NULL),
		NUMBER_COLUMN(NULL, key == SORT_LINE ? "line" : NULL),
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
}

/* Frees @table. Returns the exit status. */
static int print_table(const struct style *style, struct table *table)
{
	struct report report = {};
	int status;

	table->headings = HEADINGS_ALWAYS;
	report_table(&report, table);
	status = print_report(style, &report);
	table_free(table);
	return status;
}

static void add_line(struct table *table, const struct line *line, const char *event,
		     const struct options *options)
{
	const struct profile_entry *old = line->entries[OLD], *new = line->entries[NEW];
	bool doubtful = (!old || old->doubtful) && (!new || new->doubtful);
	const struct style *style = &options->style;

	table_put(table, value_cell(style, old ? old->overhead : NAN, 2,
				    CELL_PERCENT | (old && old->doubtful ? CELL_DOUBTFUL : 0)));
	table_put(table, value_cell(style, new ? new->overhead : NAN, 2, CELL_PERCENT));
	table_put(table, value_cell(style, line->result, 2, (doubtful ? CELL_DOUBTFUL : 0) |
				    (wants_ratio(options) ? 0 : CELL_SIGNED | CELL_PERCENT)));
	put_names(table, style, old ?: new, event);
	table_put(table, cell_integer(old ? old->samples : 0));
	table_put(table, cell_integer(new ? new->samples : 0));
	table_put(table, cell_flag(doubtful));
}

static void add_lines(struct table *table, const struct options *options,
		      const struct section *old, const struct section *new)
{
	struct line *lines = xcalloc(old->nr + new->nr, sizeof(*lines));
	size_t nr = match_entries(options, old, new, lines);
	bool sorted = wants_sorted(options);

	if (wants_ratio(options) && old->nr && new->nr &&
	    (isnan(old->entries->period) || isnan(new->entries->period)))
		note("warning: a ratio needs each profile's Period column or its \"# Event count\" line");
	qsort_r(lines, nr, sizeof(*lines), compare_lines, &sorted);
	for (size_t i = 0; i < nr; i++)
		add_line(table, &lines[i], *old->event ? old->event : new->event, options);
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

static int print_profiles(const struct options *options, const struct profile *old,
			  const struct profile *new, enum sort_key key, bool has_samples)
{
	bool several = old->nr > 1 || new->nr > 1, ratio = wants_ratio(options);
	const struct column columns[] = {
		NUMBER_COLUMN("Baseline", "old"),
		NUMBER_COLUMN(NULL, "new"),
		NUMBER_COLUMN(ratio ? "Ratio" : "Delta", ratio ? "ratio" : "delta"),
	};
	const struct column samples[] = {
		NUMBER_COLUMN(NULL, has_samples ? "old_samples" : NULL),
		NUMBER_COLUMN(NULL, has_samples ? "new_samples" : NULL),
		NUMBER_COLUMN(NULL, has_samples ? "doubtful" : NULL),
	};
	const char *old_event = old->sections->event, *new_event = new->sections->event;
	struct table table = {};

	if (!several && *old_event && *new_event && strcmp(old_event, new_event) != 0)
		note("warning: the event differs: %s in the baseline, %s in the new profile",
		     old_event, new_event);
	table_add_columns(&table, columns, ARRAY_SIZE(columns));
	add_name_columns(&table, several, key);
	table_add_columns(&table, samples, ARRAY_SIZE(samples));
	for (int i = 0; i < old->nr; i++)
		add_lines(&table, options, &old->sections[i], counterpart(old, i, new));
	for (int i = 0; i < new->nr; i++)
		if (counterpart(new, i, old) == &no_section)
			add_lines(&table, options, &no_section, &new->sections[i]);
	return print_table(&options->style, &table);
}

/* Unless --by says otherwise, two recordings are compared by the key that both were made with. */
static enum sort_key choose_key(const struct options *options, struct replay *replays[NR_SETS])
{
	bool agree = replays[OLD] && replays[NEW] && replays[OLD]->plan.sampling.key &&
		     replays[OLD]->plan.sampling.key == replays[NEW]->plan.sampling.key;

	return options->selection.order.key ?: agree ? replays[OLD]->plan.sampling.key : SORT_FUNCTION;
}

int diff_profiles(const struct options *options, struct input inputs[NR_SETS], struct replay *replays[NR_SETS])
{
	struct selection selection = options->selection;
	bool are_recordings = replays[OLD] && replays[NEW];
	struct profile profiles[NR_SETS] = {};
	int err = 0;

	selection.order.key = choose_key(options, replays);
	if (!are_recordings && (options->gates.nr || selection.from || selection.to || selection.phase)) {
		note("%s applies to counts, and these files are profiles",
		     options->gates.nr ? "--fail-if" : selection.phase ? "--phase" : "--time");
		return EXIT_FAILURE;
	}
	if (!are_recordings && selection.order.key != SORT_FUNCTION)
		err = fail("perf's profiles have only functions: drop --by %s", sort_key_words[selection.order.key]);
	for (int set = OLD; !err && set < NR_SETS; set++)
		err = replays[set] ? profile_from_samples(&profiles[set], replays[set], &selection) :
				     profile_read(&profiles[set], &inputs[set]);
	if (!err)
		err = print_profiles(options, &profiles[OLD], &profiles[NEW], selection.order.key,
				     are_recordings);
	for (int set = OLD; set < NR_SETS; set++) {
		err |= replays[set] && profiles[set].damaged;
		profile_free(&profiles[set]);
	}
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void add_ranked(struct table *table, const struct style *style, const struct section *section)
{
	const struct profile_entry **ranked = xcalloc(section->nr, sizeof(*ranked));

	for (size_t i = 0; i < section->nr; i++)
		ranked[section->entries[i].rank] = &section->entries[i];
	for (size_t i = 0; i < section->nr; i++) {
		table_put(table, value_cell(style, ranked[i]->overhead, 2, CELL_PERCENT));
		put_names(table, style, ranked[i], section->event);
	}
	free(ranked);
}

int print_profile(const struct style *style, struct input *in)
{
	static const struct column overhead = NUMBER_COLUMN("Overhead", "overhead");
	int status = EXIT_FAILURE;
	struct table table = {};
	struct profile profile;

	if (!profile_read(&profile, in)) {
		table_add_columns(&table, &overhead, 1);
		add_name_columns(&table, profile.nr > 1, SORT_FUNCTION);
		for (int i = 0; i < profile.nr; i++)
			add_ranked(&table, style, &profile.sections[i]);
		status = print_table(style, &table) ?: profile.damaged;
	}
	profile_free(&profile);
	return status;
}
