// SPDX-License-Identifier: GPL-2.0
/*
 * perf's columns drift away from their titles, so values are matched with titles by their
 * order. A line with another number of values than there are titles is not guessed at.
 */
#include <ctype.h>

#include "source/import/table.h"

/* The titles of the columns that come before the figures. */
static const char *const prefixes[] = {
	"time", "cpu", "core", "die", "socket", "node", "cache", "cluster", "cpus", "comm-pid",
};

static bool is_prefix(struct span word)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (span_is_any_case(word, prefixes[i]))
			return true;
	return false;
}

/* Takes @titles over if they are perf's, and frees them if not. */
static bool adopt(struct dialect *dialect, struct figure_list *titles, bool sure)
{
	bool any = false;

	for (int i = 0; i < titles->nr; i++) {
		sure |= title_is_perfs(&titles->list[i]);
		any |= titles->list[i].kind != TITLE_NONE;
	}
	if (sure && any) {
		figures_free(&dialect->titles);
		dialect->titles = *titles;
		return true;
	}
	figures_free(titles);
	return false;
}

static void add_title(struct figure_list *titles, struct span text)
{
	struct printed_figure title;

	figure_set_title(&title, text);
	figures_append(titles, &title);
}

/* One blank may part two titles, or the words of one. Two part a unit from its name. */
static struct span next_title(const char *text)
{
	struct span word = first_word(text);
	size_t known = known_title_length(word.at);
	const char *start = word.at;

	for (;;) {
		struct span next = first_word(span_end(word));
		size_t gap = next.at - span_end(word);
		bool is_name = memchr(word.at, '_', word.len);

		if (span_is(word, "%"))
			return span_between(start, span_end(next));
		/* "GHz  cycles_frequency" is one title, and "GHz  insn per cycle" two. */
		if (gap == 2 && !is_name && (!known || (memchr(next.at, '_', next.len) &&
							word.at == start && known == word.len)))
			return span_between(start, span_end(next));
		if (known)
			return (struct span){ start, known };
		if (!next.len || gap > 1 || is_name)
			return span_between(start, span_end(word));
		word = next;
	}
}

bool table_text_titles(struct dialect *dialect, const char *line)
{
	struct span word = first_word(line);
	struct figure_list titles = {};
	bool timed = span_is(word, "#");

	if (timed) {
		word = first_word(span_end(word));
		if (!span_is(word, "time") || strstr(line, " counts "))
			return false;
	} else if (!dialect->at_top) {
		return false;
	}
	while (timed && is_prefix(word))
		word = first_word(span_end(word));
	for (struct span rest = word; rest.len; rest = first_word(span_end(rest)))
		if (strchr("#<", *rest.at) || strspn(rest.at, DIGITS ".,") >= rest.len)
			return false;
	while (word.len) {
		struct span title = next_title(word.at);

		add_title(&titles, title);
		word = first_word(span_end(title));
	}
	if (!adopt(dialect, &titles, timed || is_blank(*line)))
		return false;
	dialect->timed_titles = timed;
	return true;
}

static bool add_value(const struct dialect *dialect, int column, struct span text,
		      struct perf_row *row)
{
	struct printed_figure figure;

	if (column >= dialect->titles.nr)
		return false;
	figure = dialect->titles.list[column];
	if (!figure_set_value(&figure, text))
		return false;
	if (figure.kind != TITLE_NONE)
		figures_append(row->figures, &figure);
	return true;
}

static bool is_value(struct span word)
{
	struct printed_figure figure;

	return word.len && figure_set_value(&figure, word);
}

enum line_kind table_text_row(const struct dialect *dialect, const char *text, struct perf_row *row)
{
	struct span word = first_word(text), cgroup = {};
	int column = 0;

	if (!word.len)
		return LINE_OTHER;
	if (!is_value(word)) {
		cgroup = word;
		word = first_word(span_end(word));
		if (!is_value(word))
			return LINE_OTHER;
	}
	if (dialect->timed_titles && !row->timed)
		return LINE_OTHER;
	for (; word.len; word = first_word(span_end(word)))
		if (!add_value(dialect, column++, word, row))
			return LINE_UNREADABLE;
	/* perf ends each value with a blank, so without one the last may have been cut. */
	if (column < dialect->titles.nr || (dialect->unfinished && !is_blank(word.at[-1])))
		return LINE_UNREADABLE;
	if (cgroup.len)
		row_add_cgroup(row, "", cgroup);
	row->in_table = true;
	return LINE_ROW;
}

/* Moves *@at past the field, and to NULL after the last. */
static struct span take_field(const char **at, const char *separator)
{
	const char *end = *at ? strstr(*at, separator) : NULL;
	struct span field = span_trim(end ? span_between(*at, end) : span_of(*at ?: ""));

	*at = end ? end + strlen(separator) : NULL;
	if (field.len >= 2 && *field.at == '"' && span_end(field)[-1] == '"')
		field = span_between(field.at + 1, span_end(field) - 1);
	return field;
}

static bool csv_titles_at(struct dialect *dialect, const char *line, const char *separator)
{
	struct figure_list titles = {};
	bool timed = false, closed = false;

	for (const char *at = line; at;) {
		struct span field = take_field(&at, separator);

		/* Our own flat records are no input. */
		if (field.len && (is_digit(*field.at) || span_is(field, "doubtful"))) {
			figures_free(&titles);
			return false;
		}
		closed = !field.len;
		timed |= span_is_any_case(field, "time");
		if (field.len && (titles.nr || !is_prefix(field)))
			add_title(&titles, field);
	}
	if (!adopt(dialect, &titles, closed))
		return false;
	dialect->timed_titles = timed;
	*dialect->separator = '\0';
	span_append(dialect->separator, sizeof(dialect->separator), span_of(separator));
	return true;
}

bool table_csv_titles(struct dialect *dialect, const char *line)
{
	struct span end = span_of(line);
	char separator[sizeof(dialect->separator)] = "";
	const char *common = strpbrk(line, ",;|\t");

	/* perf ends the line with its separator, which a spreadsheet drops. */
	while (end.len && !isalnum((unsigned char)*(span_end(end) - 1)))
		end.len--;
	if (*dialect->separator)
		span_append(separator, sizeof(separator), span_of(dialect->separator));
	else
		span_append(separator, sizeof(separator),
			    common ? (struct span){ common, 1 } : span_of(span_end(end)));
	return *separator && !strpbrk(separator, " .") && csv_titles_at(dialect, line, separator);
}

/* Returns the first field after the time and the label. */
static const char *read_csv_prefix(const struct dialect *dialect, const char *at,
				   struct perf_row *row)
{
	const char *next = at;
	struct span field = take_field(&next, dialect->separator);

	if (dialect->timed_titles) {
		row->timed = number_seconds(field, &row->time);
		if (!row->timed)
			return NULL;
		at = next;
		field = take_field(&next, dialect->separator);
	}
	if (!row_set_label(row, field))
		return row_set_thread(row, field) ? next : at;
	if (row->has_cpus && !row_set_cpus(row, take_field(&next, dialect->separator)))
		return NULL;
	return next;
}

/* With @skip_empty, the empty fields are those of events that have no figure. */
static bool read_csv_values(const struct dialect *dialect, const char *at, bool skip_empty,
			    struct perf_row *row)
{
	int column = 0;

	row->figures->nr = 0;
	while (at) {
		struct span field = take_field(&at, dialect->separator);

		if (!field.len && (skip_empty || column == dialect->titles.nr))
			continue;
		if (!add_value(dialect, column++, field, row) ||
		    (!at && field.len && dialect->unfinished && !memchr(field.at, '.', field.len)))
			return false;
	}
	return column == dialect->titles.nr;
}

enum line_kind table_csv_row(const struct dialect *dialect, const char *line, struct perf_row *row)
{
	const char *values = read_csv_prefix(dialect, line, row), *at = values;
	struct span first = {};

	while (at && !first.len)
		first = take_field(&at, dialect->separator);
	/* A line of values has lost its time or its label. --summary repeats the intervals. */
	if (!values && strstr(line, dialect->separator) && !strstr(line, "summary"))
		return LINE_UNREADABLE;
	if (!first.len || (!row->timed && !*row->label && !is_value(first)))
		return LINE_OTHER;
	row->in_table = true;
	return read_csv_values(dialect, values, true, row) ||
	       read_csv_values(dialect, values, false, row) ? LINE_ROW : LINE_UNREADABLE;
}
