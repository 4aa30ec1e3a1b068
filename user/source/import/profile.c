// SPDX-License-Identifier: GPL-2.0
/*
 * perf report --stdio. Columns are two blanks apart, or divided by the
 * character given to -t; a command or a symbol may hold single blanks.
 */
#include <math.h>
#include <stdlib.h>

#include "core/plan.h"
#include "source/import/lines.h"
#include "source/import/number.h"
#include "source/import/profile.h"

#define MAX_COLUMNS	32

enum column {
	COLUMN_OVERHEAD,
	COLUMN_PERIOD,
	COLUMN_OBJECT,
	COLUMN_SYMBOL,
	NR_COLUMNS,
};

struct reader {
	struct lines lines;
	struct profile *profile;
	size_t nr_entries;

	/* From the comments above a table. */
	char *event;
	char *object, *symbol;	/* perf leaves out a column that it has filtered to one value */
	double event_count;

	char separator;		/* 0: blanks */
	int nr_cells;		/* that an entry has at least; 0 outside a table */
	int cell_of[NR_COLUMNS];	/* or -1 */
};

static const char *column_titles(const char *line)
{
	line = skip_prefix(skip_blanks(line), "#");
	if (!line)
		return NULL;
	line = skip_blanks(line);
	return skip_prefix(line, "Overhead") || skip_prefix(line, "Children") ? line : NULL;
}

bool profile_starts(const char *line)
{
	return column_titles(line) ||
	       (skip_prefix(skip_blanks(line), "# Samples: ") && strstr(line, " of event"));
}

static const char *cell_end(const char *at, char separator)
{
	if (separator)
		return strchrnul(at, separator);
	while (*at && *at != '\t' && !(*at == ' ' && is_blank(at[1])))
		at++;
	return at;
}

static int split(const char *line, char separator, struct span *cells)
{
	int nr = 0;

	for (const char *at = skip_blanks(line); *at && nr < MAX_COLUMNS; nr++) {
		const char *end = cell_end(at, separator);

		cells[nr] = span_trim(span_between(at, end));
		at = skip_blanks(end + !!*end);
	}
	return nr;
}

static int begin_section(struct reader *reader)
{
	struct profile *profile = reader->profile;

	if (profile->nr == MAX_EVENTS)
		return input_fail(reader->lines.in, "too many events: the limit is %d", MAX_EVENTS);
	profile->sections = xreallocarray(profile->sections, profile->nr + 1,
					  sizeof(*profile->sections));
	profile->sections[profile->nr++] = (struct section){
		.event = xstrdup(reader->event ?: ""),
	};
	return 0;
}

static int read_titles(struct reader *reader, const char *titles)
{
	static const struct {
		const char *title;
		enum column column;
	} known[] = {
		{ "Overhead", COLUMN_OVERHEAD },
		{ "Self", COLUMN_OVERHEAD },
		{ "Period", COLUMN_PERIOD },
		{ "Shared Object", COLUMN_OBJECT },
		{ "Symbol", COLUMN_SYMBOL },
	};
	char after = titles[strlen("Overhead")];
	struct span cells[MAX_COLUMNS];
	int nr, *cell_of = reader->cell_of;

	reader->separator = is_blank(after) ? '\0' : after;
	nr = split(titles, reader->separator, cells);
	for (int i = 0; i < NR_COLUMNS; i++)
		cell_of[i] = -1;
	for (int i = 0; i < nr; i++) {
		for (size_t k = 0; k < ARRAY_SIZE(known); k++) {
			if (span_is(cells[i], known[k].title)) {
				cell_of[known[k].column] = i;
				reader->nr_cells = i + 1;
			}
		}
	}
	if (cell_of[COLUMN_OVERHEAD] < 0 ||
	    (cell_of[COLUMN_OBJECT] < 0 && cell_of[COLUMN_SYMBOL] < 0))
		return input_fail(reader->lines.in,
				  "these columns cannot be compared; save 'perf report --stdio --sort dso,symbol' with its spacing unchanged");
	return begin_section(reader);
}

static void replace(char **string, struct span text)
{
	free(*string);
	*string = xstrndup(text.at, text.len);
}

/* "40K of event 'cycles'" */
static int read_samples(struct reader *reader, const char *text)
{
	const char *open = strchr(text, '\''), *close = strrchr(text, '\'');

	if (strstr(text, " of events ") || strstr(text, "group {"))
		return input_fail(reader->lines.in,
				  "events in a group share a table; save 'perf report --stdio --no-group'");
	replace(&reader->event, open < close ? span_between(open + 1, close) : span_of(""));
	reader->event_count = NAN;
	reader->nr_cells = 0;
	return 0;
}

static int read_comment(struct reader *reader, const char *line)
{
	const char *samples = skip_prefix(line, "# Samples: ");
	const char *count = skip_prefix(line, "# Event count (approx.):");
	const char *object = skip_prefix(line, "# dso:"), *symbol = skip_prefix(line, "# symbol:");
	struct number number;

	if (samples)
		return read_samples(reader, samples);
	if (column_titles(line))
		return read_titles(reader, column_titles(line));
	if (count && number_grouped(span_trim(span_of(count)), &number))
		reader->event_count = number_value(&number);
	if (object)
		replace(&reader->object, span_trim(span_of(object)));
	if (symbol)
		replace(&reader->symbol, span_trim(span_of(symbol)));
	return 0;
}

static struct span name_in(const struct reader *reader, const struct span *cells,
			   enum column column, const char *otherwise)
{
	return reader->cell_of[column] < 0 ? span_of(otherwise ?: "") :
					     cells[reader->cell_of[column]];
}

static bool read_overhead(const struct reader *reader, const struct span *cells, struct profile_entry *entry)
{
	int period = reader->cell_of[COLUMN_PERIOD];
	struct span overhead = cells[reader->cell_of[COLUMN_OVERHEAD]];
	struct number number;

	if (!number_percent(overhead, &number))
		return false;
	entry->overhead = number_value(&number);
	entry->period = entry->overhead / 100 * reader->event_count;
	if (period < 0)
		return true;
	if (!number_grouped(cells[period], &number))
		return false;
	entry->period = number_value(&number);
	return true;
}

static int add_entry(struct reader *reader, const struct span *cells, struct profile_entry *entry)
{
	struct section *section = &reader->profile->sections[reader->profile->nr - 1];
	struct span object = name_in(reader, cells, COLUMN_OBJECT, reader->object);
	struct span symbol = name_in(reader, cells, COLUMN_SYMBOL, reader->symbol);

	if (++reader->nr_entries > MAX_ENTRIES)
		return input_fail(reader->lines.in, "too many entries: the limit is %d",
				  MAX_ENTRIES);
	if (symbol.len > 4 && symbol.at[0] == '[' && symbol.at[2] == ']' && symbol.at[3] == ' ') {
		entry->level = symbol.at[1];
		symbol = span_between(symbol.at + 4, span_end(symbol));
	}
	entry->object = xstrndup(object.at, object.len);
	entry->symbol = xstrndup(symbol.at, symbol.len);
	entry->rank = section->nr;
	section->entries = xgrow(section->entries, section->nr, sizeof(*entry));
	section->entries[section->nr++] = *entry;
	return 0;
}

static int read_line(struct reader *reader)
{
	const char *line = skip_blanks(reader->lines.text);
	struct span cells[MAX_COLUMNS];
	struct profile_entry entry = {};
	int nr;

	if (*line == '#')
		return read_comment(reader, line);
	if (!reader->nr_cells || !is_digit(*line) || line[strspn(line, DIGITS ".,")] != '%')
		return 0;
	nr = split(line, reader->separator, cells);
	/* A flat or folded call graph gives each chain a percentage too. */
	if (nr == 1 && !reader->lines.unfinished)
		return 0;
	if (nr >= reader->nr_cells && read_overhead(reader, cells, &entry))
		return add_entry(reader, cells, &entry);
	lines_unreadable(&reader->lines);
	return 0;
}

int entry_compare(const void *a, const void *b)
{
	const struct profile_entry *x = a, *y = b;

	return strcmp(x->symbol, y->symbol) ?: strcmp(x->object, y->object) ?:
	       strcmp(x->file ?: "", y->file ?: "") ?: compare_u64(x->line, y->line);
}

static int compare_overheads(const void *a, const void *b)
{
	const struct profile_entry *x = a, *y = b;

	if (x->overhead != y->overhead)
		return x->overhead < y->overhead ? 1 : -1;
	return compare_u64(x->rank, y->rank);
}

void entry_free(struct profile_entry *entry)
{
	free(entry->object);
	free(entry->symbol);
	free(entry->file);
}

/* A symbol has an entry for each command that ran it. Add them up, then rank the sums. */
void section_settle(struct section *section)
{
	struct profile_entry *entries = section->entries, *last = entries;

	if (!section->nr)
		return;
	qsort(entries, section->nr, sizeof(*entries), entry_compare);
	for (size_t i = 1; i < section->nr; i++) {
		if (entry_compare(last, &entries[i])) {
			*++last = entries[i];
			continue;
		}
		last->overhead += entries[i].overhead;
		last->period += entries[i].period;
		last->samples += entries[i].samples;
		last->doubtful &= entries[i].doubtful;
		if (entries[i].rank < last->rank)
			last->rank = entries[i].rank;
		entry_free(&entries[i]);
	}
	section->nr = last - entries + 1;
	qsort(entries, section->nr, sizeof(*entries), compare_overheads);
	for (size_t i = 0; i < section->nr; i++)
		entries[i].rank = i;
	qsort(entries, section->nr, sizeof(*entries), entry_compare);
}

int profile_read(struct profile *profile, struct input *in)
{
	struct reader reader = { .profile = profile, .event_count = NAN };
	int ret;

	*profile = (struct profile){};
	ret = lines_start(&reader.lines, in);
	while (!ret && (ret = lines_next(&reader.lines)) > 0)
		ret = read_line(&reader);
	free(reader.event);
	free(reader.object);
	free(reader.symbol);
	if (ret)
		return -1;
	profile->damaged = reader.lines.nr_unreadable;
	if (!reader.nr_entries)
		return fail("%s is a profile without entries", in->name);
	for (int i = 0; i < profile->nr; i++)
		section_settle(&profile->sections[i]);
	return 0;
}

void profile_free(struct profile *profile)
{
	for (int i = 0; i < profile->nr; i++) {
		struct section *section = &profile->sections[i];

		for (size_t k = 0; k < section->nr; k++)
			entry_free(&section->entries[k]);
		free(section->entries);
		free(section->event);
	}
	free(profile->sections);
}
