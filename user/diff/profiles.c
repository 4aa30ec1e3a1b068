// SPDX-License-Identifier: GPL-2.0
/* Comparing two profiles, event by event and symbol by symbol. */
#include <stdlib.h>

#include "diff/change.h"
#include "diff/diff.h"
#include "diff/functions.h"

struct line {
	const struct profile_entry *entries[NR_SETS];	/* one may be NULL */
	size_t rank;
	double result;		/* NAN if there is none */
};

/* What is printed. */
struct profiles {
	const struct options *options;
	const struct profile *old, *new;
	enum sort_key key;
	bool has_samples;
	const struct comparison *comparison;	/* that has the functions of their first event; or NULL */
	const struct pair **pairs[NR_SETS];	/* then those of its entries */
};

static const struct section no_section = { .event = "" };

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
		const struct profile_entry *entry = &old->entries[i], *other = section_find(new, entry);

		lines[nr++] = (struct line){ { entry, other },
					     entry->rank,
					     result_of(entry, other, wants_ratio(options)) };
	}
	for (size_t i = 0; i < new->nr && !options->baseline_only; i++) {
		const struct profile_entry *entry = &new->entries[i];

		if (!section_find(old, entry))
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

/* The cells of add_change_columns(). @pair may be NULL. */
static void put_change(struct table *table, const struct style *style, const struct pair *pair)
{
	struct cell unknown = value_cell(style, NAN, 0, 0);
	const struct item *item = pair ? pair_item(pair) : &(struct item){ .unit = "" };
	const double values[] = { pair ? pair->values[OLD] : NAN, pair ? pair->values[NEW] : NAN };
	struct bounds bounds = pair ? pair->bounds : (struct bounds){ NAN, NAN };

	table_put(table, cell_text("function"));
	table_put(table, cell_text(item->unit));
	for (int set = OLD; set < NR_SETS; set++)
		table_put(table, value_cell(style, values[set], item->decimals, 0));
	table_put(table, value_cell(style, values[NEW] - values[OLD], item->decimals, CELL_SIGNED));
	table_put(table, value_cell(style, bounds.low, item->decimals, CELL_SIGNED));
	table_put(table, value_cell(style, bounds.high, item->decimals, CELL_SIGNED));
	table_put(table, isnan(bounds.low) ? unknown : flag_cell(style, bounds_leave_out_zero(bounds)));
}

/* A percentage falls when another rises, so these have what the samples of a run stand for. */
static void add_change_columns(struct table *table)
{
	static const struct column columns[] = {
		TEXT_COLUMN(NULL, "kind"),
		TEXT_COLUMN("Unit", "unit"),
		NUMBER_COLUMN("OldMean", "old_mean"),
		NUMBER_COLUMN("NewMean", "new_mean"),
		NUMBER_COLUMN("Change", "change"),
		NUMBER_COLUMN("ChangeLow", "change_low"),
		NUMBER_COLUMN("ChangeHigh", "change_high"),
		TEXT_COLUMN(NULL, "significant"),
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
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

static const struct pair *pair_of(const struct profiles *profiles, const struct line *line, const struct section *old,
				  const struct section *new)
{
	int set = line->entries[OLD] ? OLD : NEW;
	const struct section *section = set == OLD ? old : new;

	return section == (set == OLD ? profiles->old : profiles->new)->sections ?
	       profiles->pairs[set][line->entries[set] - section->entries] : NULL;
}

static void add_lines(struct table *table, const struct profiles *profiles, const struct section *old,
		      const struct section *new)
{
	const struct options *options = profiles->options;
	struct line *lines = xcalloc(old->nr + new->nr, sizeof(*lines));
	size_t nr = match_entries(options, old, new, lines);
	bool sorted = wants_sorted(options);

	if (wants_ratio(options) && old->nr && new->nr &&
	    (isnan(old->entries->period) || isnan(new->entries->period)))
		note("warning: a ratio needs each profile's Period column or its \"# Event count\" line");
	qsort_r(lines, nr, sizeof(*lines), compare_lines, &sorted);
	for (size_t i = 0; i < nr; i++) {
		add_line(table, &lines[i], *old->event ? old->event : new->event, options);
		if (profiles->comparison)
			put_change(table, &options->style, pair_of(profiles, &lines[i], old, new));
	}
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

static void fill_profiles(struct table *table, const struct profiles *profiles)
{
	const struct profile *old = profiles->old, *new = profiles->new;
	bool several = old->nr > 1 || new->nr > 1, ratio = wants_ratio(profiles->options);
	bool has_samples = profiles->has_samples;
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
	const char *old_event = old->nr ? old->sections->event : "", *new_event = new->nr ? new->sections->event : "";

	if (!several && *old_event && *new_event && strcmp(old_event, new_event) != 0)
		note("warning: the event differs: %s in the baseline, %s in the new profile",
		     old_event, new_event);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	add_name_columns(table, several, profiles->key);
	table_add_columns(table, samples, ARRAY_SIZE(samples));
	if (profiles->comparison)
		add_change_columns(table);
	for (int i = 0; i < old->nr; i++)
		add_lines(table, profiles, &old->sections[i], counterpart(old, i, new));
	for (int i = 0; i < new->nr; i++)
		if (counterpart(new, i, old) == &no_section)
			add_lines(table, profiles, &no_section, &new->sections[i]);
}

void report_profiles(struct report *report, struct table *table, const struct comparison *comparison)
{
	const struct sampled *sampled = comparison->functions->sampled;
	struct profiles profiles = { comparison->options, &sampled[OLD].profile, &sampled[NEW].profile, SORT_FUNCTION,
				     .has_samples = true, .comparison = comparison };

	for (int set = OLD; set < NR_SETS; set++) {
		const struct section *section = sampled[set].profile.sections;

		profiles.pairs[set] = xcalloc(section->nr, sizeof(const struct pair *));
		for (const struct pair *pair = comparison->pairs; pair < comparison->pairs + comparison->nr_pairs; pair++)
			if (pair_item(pair)->function && pair_item(pair)->function->entries[set])
				profiles.pairs[set][pair_item(pair)->function->entries[set] - section->entries] = pair;
	}
	table->headings = HEADINGS_ALWAYS;
	fill_profiles(table, &profiles);
	report_table(report, table);
	free(profiles.pairs[NEW]);
	free(profiles.pairs[OLD]);
}

int diff_profiles(const struct diff *diff, struct input *inputs[NR_SETS], enum sort_key key)
{
	struct sampled sampled[NR_SETS] = {};
	struct profiles profiles = { diff->options, &sampled[OLD].profile, &sampled[NEW].profile, key,
				     .has_samples = diff->sets[OLD].replay && diff->sets[NEW].replay };
	struct table table = {};
	int err = 0;

	sampled_init(sampled, diff->sets, key, NULL, 0);
	for (int set = OLD; !err && set < NR_SETS; set++)
		err = diff->sets[set].replay ? 0 : profile_read(&sampled[set].profile, inputs[set]);
	if (!err) {
		fill_profiles(&table, &profiles);
		err = print_table(&diff->options->style, &table);
	}
	for (int set = OLD; set < NR_SETS; set++) {
		err |= diff->sets[set].replay && sampled[set].profile.damaged;
		sampled_free(&sampled[set]);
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
