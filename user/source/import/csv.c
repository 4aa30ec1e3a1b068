// SPDX-License-Identifier: GPL-2.0
/*
 * perf stat -x SEP. A row is
 *
 *	[TIME] [LABEL [CPUS]] COUNT UNIT EVENT [CGROUP] [NOISE%] RUN PERCENT METRIC METRIC-UNIT
 *
 * perf quotes nothing. An event's terms may hold the separator, and with -x, so
 * does every decimal in a locale that writes commas; such fields are joined again.
 */
#include <ctype.h>

#include "source/import/table.h"

#define MAX_FIELDS	64
/* Places to look for the separator: a thread's name may hold several marks. */
#define MAX_TRIES	6

struct fields {
	const char *separator;
	int nr;
	struct span list[MAX_FIELDS];
	bool quoted[MAX_FIELDS];
};

static const char *closing_quote(const char *open)
{
	const char *at = strchr(open + 1, '"');

	while (at && at[1] == '"')
		at = strchr(at + 2, '"');
	return at;
}

static void split(struct fields *fields, const char *line, const char *separator)
{
	const char *at = line + strspn(line, " ");

	fields->separator = separator;
	for (fields->nr = 0; at && fields->nr < MAX_FIELDS; fields->nr++) {
		const char *start = *separator == ' ' ? at : at + strspn(at, " ");
		const char *quote = *start == '"' ? closing_quote(start) : NULL;
		const char *from = quote ?: skip_prefix(start, "<not ") ?: at;
		const char *end = strstr(from, separator);

		fields->quoted[fields->nr] = quote;
		fields->list[fields->nr] = span_trim(quote ? span_between(start + 1, quote) :
						     end ? span_between(at, end) : span_of(at));
		at = end ? end + strlen(separator) : NULL;
	}
}

static struct span field(const struct fields *fields, int i)
{
	return i >= 0 && i < fields->nr ? fields->list[i] : span_of("");
}

/* Field *@i, with the decimals that a comma has split from it. Moves *@i past it. */
static struct span take_decimal(const struct fields *fields, int *i, const char *suffix)
{
	struct span whole = field(fields, *i), next = field(fields, *i + 1);
	u64 value;

	++*i;
	if (*i >= fields->nr || strcmp(fields->separator, ",") != 0 ||
	    next.at != span_end(whole) + 1 || !number_integer(whole, &value) ||
	    next.len != 2 + strlen(suffix) || !is_digit(next.at[0]) || !is_digit(next.at[1]) ||
	    memcmp(next.at + 2, suffix, strlen(suffix)) != 0)
		return whole;
	++*i;
	return span_between(whole.at, span_end(next));
}

static void take_noise(const struct fields *fields, int *i, struct tail *tail)
{
	struct number noise;
	int next = *i;

	if (!number_percent(take_decimal(fields, &next, "%"), &noise))
		return;
	tail->has_noise = true;
	tail->noise = number_value(&noise);
	*i = next;
}

static bool take_percent(const struct fields *fields, int *i, struct number *percent)
{
	int start = *i;

	if (number_plain(take_decimal(fields, i, ""), percent) && number_value(percent) <= 100)
		return true;
	/* A spreadsheet saves 100.00 as 100; the two digits after it were the metric. */
	*i = start + 1;
	return number_plain(field(fields, start), percent) && number_value(percent) <= 100;
}

/* The fields from NOISE to PERCENT, if they begin at @i. Returns where they end, or 0. */
static int read_times(const struct fields *fields, int i, struct perf_row *row)
{
	struct tail tail = { .has_percent = true };
	struct span running;

	take_noise(fields, &i, &tail);
	running = field(fields, i++);
	if (!take_percent(fields, &i, &tail.percent))
		return 0;
	/* The run time is empty in our own rows, if they were made from perf's text. */
	if (running.len ? !number_whole(running, &row->running) : tail.percent.decimals != 2)
		return 0;
	/* Some versions of perf print the noise here instead. */
	take_noise(fields, &i, &tail);
	row->tail = tail;
	return i;
}

static bool has_mark(const struct fields *fields, int i)
{
	for (; i < fields->nr; i++)
		if (span_is(fields->list[i], "doubtful") || span_is(fields->list[i], "doubtful gap"))
			return true;
	return false;
}

static bool starts_count(struct span text)
{
	return text.len && (is_digit(*text.at) || *text.at == '<');
}

/* The time, also after output that lacked its newline: perf pads it. */
static bool read_time(const struct fields *fields, struct perf_row *row)
{
	struct span time = field(fields, 0);
	const char *blank = memrchr(time.at, ' ', time.len);
	struct number number;

	if (blank)
		time = span_between(blank + 1, span_end(time));
	if (span_is(time, "summary"))
		return true;
	if (!number_plain(time, &number) || !number.decimals)
		return false;
	/*
	 * A time has nine decimals. Any other number is the count, if a unit and a name follow
	 * it.
	 */
	if (number.decimals != 9 && !starts_count(field(fields, 1)) &&
	    !starts_count(field(fields, 2)))
		return false;
	row->timed = number_seconds(time, &row->time);
	return row->timed;
}

/* Returns the index of the count. */
static int read_prefix(const struct fields *fields, struct perf_row *row)
{
	int i = read_time(fields, row);

	if (row_set_label(row, field(fields, i))) {
		if (row->has_cpus && row_set_cpus(row, field(fields, i + 1)))
			i++;
		return i + 1;
	}
	return i + row_set_thread(row, field(fields, i));
}

static void add_field(const struct fields *fields, int i, struct perf_row *row,
		      void (*add)(struct perf_row *row, const char *joint, struct span text))
{
	struct span text = fields->list[i];

	if (!fields->quoted[i] || text.len > 2 * (size_t)MAX_NAME) {
		add(row, fields->separator, text);
		return;
	}
	for (size_t at = 0; at < text.len; at += 1 + (text.at[at] == '"'))
		add(row, "", (struct span){ text.at + at, 1 });
}

static bool inside_terms(const char *name)
{
	const char *slash = strchr(name, '/');

	return slash && !strchr(slash + 1, '/');
}

/* Whether field @i is the cgroup, and not more of a name that holds the separator. */
static bool starts_cgroup(const struct fields *fields, int i, const struct perf_row *row)
{
	struct span text = fields->list[i];

	if (fields->quoted[i - 1] || fields->quoted[i])
		return true;
	if (inside_terms(row->event) || *text.at == '[')
		return false;
	if (fields->separator[1] || !strchr(":-_./= ", *fields->separator))
		return true;
	return strchr(": ", *fields->separator) && names_event(span_of(row->event)) &&
	       strspn(text.at, PERF_MODIFIERS) < text.len;
}

/* The event's name is fields @first to @end - 1, with the cgroup if there is one. */
static void read_name(const struct fields *fields, int first, int end, struct perf_row *row)
{
	for (int i = first; i < end; i++) {
		if (!fields->list[i].len)
			continue;
		if (*row->cgroup || (i > first && starts_cgroup(fields, i, row)))
			add_field(fields, i, row, row_add_cgroup);
		else
			add_field(fields, i, row, row_add_name);
	}
}

/* Returns the index of the metric, or 0. */
static int read_row(const struct fields *fields, int i, struct perf_row *row)
{
	struct span unit;

	if (!row_set_count(row, take_decimal(fields, &i, "")))
		return 0;
	unit = field(fields, i++);
	if (starts_count(unit) || unit.len >= sizeof(row->unit) || !field(fields, i).len)
		return 0;
	span_append(row->unit, sizeof(row->unit), unit);
	for (int end = i + 1; end < fields->nr; end++) {
		int metric = read_times(fields, end, row);

		if (metric) {
			read_name(fields, i, end, row);
			return *row->event ? metric : 0;
		}
	}
	return 0;
}

/* The figure whose value is field @i. With -x ' ', its title is the rest of the line. */
static void read_figure(const struct fields *fields, int i, struct perf_row *row)
{
	struct span title = field(fields, i + 1);

	if (title.len && *fields->separator == ' ' && title.at[-1] != '"')
		title = span_of(title.at);
	figures_add(row->figures, field(fields, i), title);
}

/*
 * A line without a count holds a further figure, or the name of a group of them. perf's
 * versions differ in how many fields are empty, and put the hidden event's times among them.
 */
static enum line_kind read_countless(const struct fields *fields, int count, struct perf_row *row)
{
	int i = count + 1;
	const char *rest;

	if (field(fields, i).len)
		i = read_times(fields, i, row);
	if (!i)
		return LINE_OTHER;
	while (i < fields->nr && !fields->list[i].len)
		i++;
	rest = row_set_group(row, field(fields, i));
	if (rest && rest != span_end(field(fields, i)))
		row->names_group = false;
	if (row->names_group && ++i < fields->nr && row->states_cgroup && fields->list[i].len)
		add_field(fields, i++, row, row_add_cgroup);
	while (i < fields->nr && !fields->list[i].len)
		i++;
	read_figure(fields, i, row);
	row->tail.doubtful = has_mark(fields, count);
	if (!row->names_group)
		return LINE_TAIL;
	row->certain = row->states_cgroup || row->tail.percent.decimals == 2;
	return row->certain ? LINE_ROW : LINE_OTHER;
}

static enum line_kind read_other(const struct fields *fields, int count, struct perf_row *row)
{
	if (fields->nr > count + 3 && !field(fields, count).len) {
		enum line_kind kind = read_countless(fields, count, row);

		if (kind == LINE_ROW || (kind == LINE_TAIL && (row->figures->nr ||
							       !field(fields, count + 2).len)))
			return kind;
		row->names_group = false;
	}
	if (row->timed && starts_count(field(fields, count)))
		return LINE_UNREADABLE;
	for (int i = 2; i < fields->nr; i++)
		if (names_event(fields->list[i]) ||
		    (i > 2 && read_times(fields, i, row) && row->tail.percent.decimals == 2 &&
		     row->running > MILLION))
			return LINE_UNREADABLE;
	return LINE_OTHER;
}

/* What follows the row's fields, from @metric on, and whether that makes it a row at all. */
static enum line_kind finish_row(const struct fields *fields, int metric, struct perf_row *row)
{
	bool exact = row->tail.percent.decimals == 2, complete = fields->nr > metric + 1;

	row->certain = row->flags || (exact && (row->timed || complete)) ||
		       names_event(first_word(row->event));
	if (!row->certain && !exact && !complete)
		return LINE_OTHER;
	row->tail.doubtful = has_mark(fields, metric);
	read_figure(fields, metric, row);
	return LINE_ROW;
}

static enum line_kind read_line(const struct dialect *dialect, const char *line,
				struct perf_row *row)
{
	struct fields fields;
	int count, metric;

	split(&fields, line, dialect->separator);
	count = read_prefix(&fields, row);
	metric = read_row(&fields, count, row);
	/* With -x ' ' the empty fields of a second metric's row look like padding. */
	if (!metric && !count && *dialect->separator == ' ' && *line == ' ') {
		read_figure(&fields, 0, row);
		return LINE_TAIL;
	}
	if (!metric)
		return read_other(&fields, count, row);
	/* The end of the file may have cut a percentage short, as "100.00" to "10". */
	if (dialect->unfinished && metric >= fields.nr && row->tail.percent.decimals != 2)
		return LINE_UNREADABLE;
	return finish_row(&fields, metric, row);
}

static bool separates_row(const char *separator, const char *line, struct perf_row *row)
{
	struct fields fields;
	int count, metric;

	row_clear(row);
	split(&fields, line, separator);
	count = read_prefix(&fields, row);
	metric = read_row(&fields, count, row);
	/* With blanks for a separator, any indented line would begin with empty fields. */
	if (!metric)
		return *separator != ' ' && !field(&fields, count).len &&
		       read_countless(&fields, count, row) == LINE_ROW;
	return finish_row(&fields, metric, row) == LINE_ROW && row->certain;
}

static bool may_separate(char c)
{
	return c && !isalnum((unsigned char)c) && c != '"';
}

/* Try the longest separator first, or "::" would be taken for ":" around an empty field. */
static bool separator_at(const char *at, struct dialect *dialect, const char *line,
			 struct perf_row *row)
{
	char *separator = dialect->separator;
	size_t len = 0;

	for (; len < sizeof(dialect->separator) - 1 && may_separate(at[len]); len++)
		separator[len] = at[len];
	for (separator[len] = '\0'; len; separator[--len] = '\0')
		if (separates_row(separator, line, row))
			return true;
	return false;
}

/* -x takes any string: try those that end one of the line's first fields. */
static enum line_kind find_separator(struct dialect *dialect, const char *line,
				     struct perf_row *row)
{
	const char *start = line + strspn(line, " ");
	int tries = 0;

	for (const char *at = start; *at && tries < MAX_TRIES; at++) {
		if (!may_separate(*at) || (at > start && may_separate(at[-1]) && at[-1] != '>'))
			continue;
		if (separator_at(at, dialect, line, row))
			return LINE_ROW;
		tries++;
	}
	return LINE_OTHER;
}

enum line_kind parse_csv(struct dialect *dialect, const char *line, struct perf_row *row)
{
	/* perf stat -o FILE, which --append repeats. */
	if (skip_prefix(line, "# started on "))
		return LINE_HEADING;
	if (*line == '#')
		return LINE_OTHER;
	if (dialect->is_table && table_csv_titles(dialect, line))
		return LINE_TITLES;
	if (!strpbrk(line, DIGITS))
		return LINE_OTHER;
	if (dialect->is_table)
		return dialect->titles.nr ? table_csv_row(dialect, line, row) : LINE_OTHER;
	if (!*dialect->separator)
		return find_separator(dialect, line, row);
	return read_line(dialect, line, row);
}
