// SPDX-License-Identifier: GPL-2.0
/*
 * perf stat -x SEP. A row is
 *
 *	[TIME] [LABEL [CPUS]] COUNT UNIT EVENT [CGROUP] [NOISE%] RUN PERCENT METRIC METRIC-UNIT
 *
 * perf quotes nothing. An event's terms may hold the separator, and with -x, so
 * does every decimal in a locale that writes commas; such fields are joined again.
 * With --metric-only there is a line of titles, and lines of values under it.
 */
#include <ctype.h>

#include "source/import/row.h"

/* A table of --metric-only has a few before its metrics. */
#define MAX_FIELDS	(MAX_EVENTS + 8)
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

static int skip_empty(const struct fields *fields, int i)
{
	while (i < fields->nr && !fields->list[i].len)
		i++;
	return i;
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
	int next = *i;
	struct span text = take_decimal(fields, &next, "%");

	if (text.len && text.at[--text.len] == '%' && tail_set_noise(tail, text))
		*i = next;
}

static bool take_percent(const struct fields *fields, int *i, struct tail *tail)
{
	int start = *i;

	if (tail_set_percent(tail, take_decimal(fields, i, "")))
		return true;
	/* A spreadsheet saves 100.00 as 100; the two digits after it were the metric. */
	*i = start + 1;
	return tail_set_percent(tail, field(fields, start));
}

/* The fields from NOISE to PERCENT, if they begin at @i. Returns where they end, or 0. */
static int read_times(const struct fields *fields, int i, struct perf_row *row)
{
	struct tail tail = {};
	struct span running;

	take_noise(fields, &i, &tail);
	running = field(fields, i++);
	if (!take_percent(fields, &i, &tail))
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

/* The label or the thread, if field @i is one. Returns the index of what follows. */
static int read_target(const struct fields *fields, int i, struct perf_row *row)
{
	if (!row_set_label(row, field(fields, i)))
		return i + row_set_thread(row, field(fields, i));
	return i + 1 + (row->has_cpus && row_set_cpus(row, field(fields, i + 1)));
}

/* @name is the event's or the cgroup's. */
static void add_field(const struct fields *fields, int i, char name[NAME_ROOM])
{
	struct span text = fields->list[i];

	if (!fields->quoted[i] || text.len > 2 * (size_t)MAX_NAME) {
		span_join(name, NAME_ROOM, fields->separator, text);
		return;
	}
	for (size_t at = 0; at < text.len; at += 1 + (text.at[at] == '"'))
		span_append(name, NAME_ROOM, (struct span){ text.at + at, 1 });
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
			add_field(fields, i, row->cgroup);
		else
			add_field(fields, i, row->event);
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
	ARRAY_APPEND(row->unit, unit);
	for (int end = i + 1; end < fields->nr; end++) {
		int metric = read_times(fields, end, row);

		if (metric) {
			read_name(fields, i, end, row);
			return *row->event ? metric : 0;
		}
	}
	return 0;
}

/* The metric whose value is field @i. With -x ' ', its title is the rest of the line. */
static void read_metric(const struct fields *fields, int i, struct perf_row *row)
{
	struct span title = field(fields, i + 1);

	if (title.len && *fields->separator == ' ' && title.at[-1] != '"')
		title = span_of(title.at);
	value_list_add(&row->metrics, field(fields, i), title);
}

/*
 * A line without a count holds a further metric, or the name of a group of them. perf's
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
	i = skip_empty(fields, i);
	rest = row_set_group(row, field(fields, i));
	if (rest && rest != span_end(field(fields, i)))
		row->names_group = false;
	if (row->names_group && ++i < fields->nr && row->states_cgroup && fields->list[i].len)
		add_field(fields, i++, row->cgroup);
	read_metric(fields, skip_empty(fields, i), row);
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

		if (kind == LINE_ROW || (kind == LINE_TAIL && (row->metrics.nr ||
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

/* While the separator is only a @guess, nothing but a row that is certain counts. */
static enum line_kind read_line(const struct dialect *dialect, const char *line, bool guess,
				struct perf_row *row)
{
	bool blank = *dialect->separator == ' ', exact, complete;
	struct fields fields;
	int count, metric;

	split(&fields, line, dialect->separator);
	count = read_target(&fields, read_time(&fields, row), row);
	metric = read_row(&fields, count, row);
	/* With blanks for a separator, any indented line would begin with empty fields. */
	if (!metric && guess)
		return blank || field(&fields, count).len ? LINE_OTHER :
							    read_countless(&fields, count, row);
	/* And the empty fields of a second metric's row look like padding. */
	if (!metric && !count && blank && *line == ' ') {
		read_metric(&fields, 0, row);
		return LINE_TAIL;
	}
	if (!metric)
		return read_other(&fields, count, row);

	exact = row->tail.percent.decimals == 2;
	complete = fields.nr > metric + 1;
	/* The end of the file may have cut a percentage short, as "100.00" to "10". */
	if (!guess && dialect->unfinished && metric >= fields.nr && !exact)
		return LINE_UNREADABLE;
	row->certain = row->flags || (exact && (row->timed || complete)) ||
		       names_event(first_word(row->event));
	if (!row->certain && (guess || (!exact && !complete)))
		return LINE_OTHER;
	row->tail.doubtful = has_mark(&fields, metric);
	read_metric(&fields, metric, row);
	return LINE_ROW;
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
	for (separator[len] = '\0'; len; separator[--len] = '\0') {
		row_clear(row);
		if (read_line(dialect, line, true, row) == LINE_ROW)
			return true;
	}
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

static bool titles_at(struct dialect *dialect, const char *line, const char *separator)
{
	struct value_list titles = {};
	struct fields fields;
	bool timed = false;

	split(&fields, line, separator);
	for (int i = 0; i < fields.nr; i++) {
		struct span title = fields.list[i];

		/* Our own flat records are no input. */
		if (title.len && (is_digit(*title.at) || span_is(title, "doubtful"))) {
			value_list_free(&titles);
			return false;
		}
		timed |= span_is_any_case(title, "time");
		if (title.len && (titles.nr || !is_prefix_title(title)))
			value_list_append(&titles, title_parse(title));
	}
	return dialect_take_titles(dialect, &titles, !field(&fields, fields.nr - 1).len, timed);
}

static bool read_titles(struct dialect *dialect, const char *line)
{
	const char *common = strpbrk(line, ",;|\t"), *end = line + strlen(line);
	char separator[sizeof(dialect->separator)] = "";

	/* perf ends the line with its separator, which a spreadsheet drops. */
	while (end > line && !isalnum((unsigned char)end[-1]))
		end--;
	ARRAY_APPEND(separator, *dialect->separator ? span_of(dialect->separator) :
				common ? span_between(common, common + 1) : span_of(end));
	if (!*separator || strpbrk(separator, " .") || !titles_at(dialect, line, separator))
		return false;
	memcpy(dialect->separator, separator, sizeof(separator));
	return true;
}

/* With @sparse, the empty fields are those of events that have no metric. */
static bool read_cells(const struct dialect *dialect, const struct fields *fields, int i,
		       bool sparse, struct perf_row *row)
{
	struct span last = field(fields, fields->nr - 1);
	int column = 0;

	row->metrics.nr = 0;
	for (; i < fields->nr; i++)
		if ((fields->list[i].len || (!sparse && column < dialect->titles.nr)) &&
		    !row_add_cell(row, dialect, column++, fields->list[i]))
			return false;
	return column == dialect->titles.nr &&
	       !(dialect->unfinished && last.len && !memchr(last.at, '.', last.len));
}

static enum line_kind read_table_row(const struct dialect *dialect, const char *line,
				     struct perf_row *row)
{
	struct fields fields;
	int values, first;

	split(&fields, line, dialect->separator);
	row->timed = dialect->timed_titles && number_seconds(field(&fields, 0), &row->time);
	values = read_target(&fields, row->timed, row);
	/* A line of values has lost its time or its CPUs. --summary repeats the intervals. */
	if (row->timed != dialect->timed_titles || (row->has_cpus && values != row->timed + 2) ||
	    (values && values >= fields.nr))
		return fields.nr > 1 && !strstr(line, "summary") ? LINE_UNREADABLE : LINE_OTHER;
	first = skip_empty(&fields, values);
	if (first == fields.nr || (!values && !is_value(fields.list[first])))
		return LINE_OTHER;
	row->in_table = true;
	return read_cells(dialect, &fields, values, true, row) ||
	       read_cells(dialect, &fields, values, false, row) ? LINE_ROW : LINE_UNREADABLE;
}

enum line_kind parse_csv(struct dialect *dialect, const char *line, struct perf_row *row)
{
	if (*line == '#')
		return LINE_OTHER;
	if (dialect->is_table && read_titles(dialect, line))
		return LINE_TITLES;
	if (!strpbrk(line, DIGITS))
		return LINE_OTHER;
	if (dialect->is_table)
		return dialect->titles.nr ? read_table_row(dialect, line, row) : LINE_OTHER;
	if (!*dialect->separator)
		return find_separator(dialect, line, row);
	return read_line(dialect, line, false, row);
}
