// SPDX-License-Identifier: GPL-2.0
/*
 * The text of perf stat, and of perf script. A row of the first is
 *
 *	[TIME] [LABEL [CPUS]] COUNT [UNIT] EVENT [CGROUP] [# METRIC] [( +- N% )] [(N%)]
 *
 * A group of metrics whose events perf hides has its name in the place of all from COUNT on.
 * The workload may print "42 files copied" to the same place, so a row has to
 * begin with a time or lie between the heading and the elapsed time.
 * With --metric-only there is a line of titles, and lines of values under it.
 */
#include <stdio.h>

#include "source/import/row.h"

#define HEADING		"Performance counter stats for "
#define MAX_COMM_WORDS	4
#define LEAST_NAME_WIDTH	25	/* that any perf pads an event's name to */
#define OLD_CLOCK_UNIT	"-msecs"

/* "'sleep 1' (5 runs):", "'system wide':", "'CPU(s) 0-3':" or "process id '1':" */
void parse_subject(const char *text, struct plan *plan)
{
	const char *close = strrchr(text, '\''), *cpus = skip_prefix(text, "'CPU(s) ");
	const char *runs = strchr(close ?: text, '(');

	if (runs && number_id(first_word(runs + 1), &plan->repeats) && plan->repeats < 2)
		plan->repeats = 0;
	/* Our own heading for a file that had none has no quotes. */
	if (!close)
		return;
	plan->target_unstated = false;
	plan->per_task = !cpus && !skip_prefix(text, "'system wide'");
	if (cpus && cpus <= close)
		plan->cpu_list = xstrndup(cpus, close - cpus);
	else if (plan->per_task && *text == '\'' && close > text)
		plan->command = xstrndup(text + 1, close - text - 1);
}

/* The text after @words, which may have any blanks between them, or NULL. */
static const char *skip_words(const char *text, const char *words)
{
	do {
		struct span want = first_word(words), got = first_word(text);

		if (got.len != want.len || memcmp(got.at, want.at, want.len) != 0)
			return NULL;
		text = span_end(got);
		words = skip_blanks(span_end(want));
	} while (*words);
	return text;
}

/* "( +- 0.66% )" or "(38.46%)" at @open, or before Linux 3.0 "(scaled from 38.46%)". */
static bool read_bracket(const char *open, struct tail *tail)
{
	const char *at = skip_blanks(open + 1), *noise = skip_prefix(at, "+-");
	struct span text;

	text.at = skip_blanks(noise ?: skip_words(at, "scaled from") ?: at);
	text.len = strspn(text.at, DIGITS ".,");
	return *span_end(text) == '%' &&
	       (noise ? tail_set_noise(tail, text) : tail_set_percent(tail, text));
}

static bool read_tail(const char *text, struct tail *tail)
{
	/* Before Linux 4.1 the part of the time was in square brackets. */
	for (const char *at = strpbrk(text, "(["); at; at = strpbrk(at + 1, "(["))
		read_bracket(at, tail);
	tail->doubtful = strstr(text, "doubtful");
	return tail->has_noise || tail->has_percent || tail->doubtful;
}

/* "1.013683125 seconds time elapsed", "22.374 +- 0.149 seconds ...", "0.1 seconds user" */
static enum line_kind read_footer(const char *line, struct perf_row *row)
{
	struct span mean = first_word(line), error = {};
	const char *at = span_end(mean), *rest = skip_words(at, "+-");
	u64 noise;

	if (rest) {
		error = first_word(rest);
		at = span_end(error);
	}
	at = skip_words(at, "seconds");
	if (!at || !number_seconds(mean, &row->time))
		return LINE_OTHER;
	number_plain(mean, &row->count);
	if (skip_words(at, "user"))
		return LINE_USER;
	if (skip_words(at, "sys"))
		return LINE_SYSTEM;
	if (!skip_words(at, "time elapsed"))
		return LINE_OTHER;
	read_tail(at, &row->tail);
	if (rest && row->time && number_seconds(error, &noise)) {
		row->tail.has_noise = true;
		row->tail.noise = 100.0 * (double)noise / (double)row->time;
	}
	return LINE_ELAPSED;
}

/* perf pads the time, so it can be found after output that lacked its newline. */
static const char *read_time(const char *line, struct perf_row *row)
{
	for (struct span word = first_word(line); word.len; word = first_word(span_end(word))) {
		bool padded = word.at - line >= 2 && is_blank(word.at[-2]);

		if (word.len > 10 && strchr(".,", word.at[word.len - 10]) &&
		    (padded || word.at == skip_blanks(line)) && number_seconds(word, &row->time)) {
			row->timed = true;
			return span_end(word);
		}
	}
	return line;
}

static struct span count_extent(const char *text)
{
	const char *close;

	text = skip_blanks(text);
	close = skip_prefix(text, "<not ") ? strchr(text, '>') : NULL;
	return close ? span_between(text, close + 1) : number_extent(text);
}

/* Whether @text is a group's name or nothing, and then a metric. */
static bool starts_metrics(const char *text)
{
	const char *hash = strchr(text, '#'), *rest;
	struct perf_row group;

	text = skip_blanks(text);
	if (!hash || hash == text)
		return hash;
	rest = row_set_group(&group, span_between(text, hash));
	return rest && (group.states_cgroup || skip_blanks(rest) == hash);
}

static bool starts_values(const char *text)
{
	return count_extent(text).len || starts_metrics(text);
}

static const char *read_target(const char *text, struct perf_row *row)
{
	struct span word = first_word(text);
	const char *start = word.at;

	if (row_set_label(row, word)) {
		struct span cpus = first_word(span_end(word));

		/* An event with the "percore" term has a core's label and no CPUs. */
		if (row->has_cpus && starts_values(span_end(cpus)) && row_set_cpus(row, cpus))
			return span_end(cpus);
		return span_end(word);
	}
	if (count_extent(start).len && is_blank(*span_end(count_extent(start))))
		return text;
	for (int i = 0; i < MAX_COMM_WORDS && word.len; i++, word = first_word(span_end(word)))
		if (starts_values(span_end(word)) &&
		    row_set_thread(row, span_between(start, span_end(word))))
			return span_end(word);
	return text;
}

static bool ends_name(struct span word)
{
	struct tail tail;

	return !word.len || *word.at == '#' || span_is(word, "(doubtful)") ||
	       span_is(word, "(gap)") || (strchr("([", *word.at) && read_bracket(word.at, &tail));
}

/* A unit is one blank away from its count, and a name without a unit at least two. */
static bool is_unit(struct span word, struct span count, const struct perf_row *row)
{
	struct span next = first_word(span_end(word));

	if (ends_name(next) || strchr("([", *next.at) || word.len >= sizeof(row->unit))
		return false;
	return span_is(word, "msec") || span_is(word, "MiB") ||
	       (!names_event(word) && (names_event(next) || word.at == span_end(count) + 1));
}

/* Each "# VALUE TITLE" of @text. */
static void read_metrics(const char *text, struct perf_row *row)
{
	for (const char *hash = strchr(text, '#'); hash;) {
		struct span value = first_word(hash + 1), word = first_word(span_end(value));
		const char *start = word.at;

		while (!ends_name(word))
			word = first_word(span_end(word));
		if (value.len)
			value_list_add(&row->metrics, value, span_between(start, word.at));
		hash = strchr(word.at, '#');
	}
}

/* A name may hold blanks. A cgroup comes after its padding, or after a name that is known. */
static bool starts_cgroup(struct span word, const struct perf_row *row)
{
	if (!*row->event || strchr("([", *word.at))
		return false;
	return is_blank(word.at[-2]) || strlen(row->event) >= LEAST_NAME_WIDTH ||
	       names_event(span_of(row->event));
}

/* Before Linux 3.0: "task-clock-msecs". */
static void split_old_unit(struct perf_row *row)
{
	char *unit = strstr(row->event, "-clock" OLD_CLOCK_UNIT);

	if (!unit || *row->unit)
		return;
	unit += strlen("-clock");
	memmove(unit, unit + strlen(OLD_CLOCK_UNIT), strlen(unit + strlen(OLD_CLOCK_UNIT)) + 1);
	ARRAY_APPEND(row->unit, span_of("msec"));
}

static bool read_row(const char *text, struct perf_row *row)
{
	struct span count = count_extent(text), word = first_word(span_end(count));

	if (word.at == span_end(count) || *word.at == '(' || ends_name(word) ||
	    !row_set_count(row, count))
		return false;
	if (is_unit(word, count, row)) {
		ARRAY_APPEND(row->unit, word);
		word = first_word(span_end(word));
	}
	/* What is left of a count that was broken in two is no name. */
	if (strspn(word.at, DIGITS ".,") >= word.len || strspn(row->unit, DIGITS ".,"))
		return false;
	for (; !ends_name(word); word = first_word(span_end(word))) {
		/* Before Linux 4.20: "task-clock (msec)". */
		if (span_is(word, "(msec)") && !*row->unit)
			ARRAY_APPEND(row->unit, span_of("msec"));
		else if (*row->cgroup || starts_cgroup(word, row))
			span_join(row->cgroup, NAME_ROOM, " ", word);
		else
			span_join(row->event, NAME_ROOM, " ", word);
	}
	split_old_unit(row);
	read_metrics(word.at, row);
	row->certain = read_tail(word.at, &row->tail) || *word.at == '#' || row->flags;
	return true;
}

static bool mentions_event(const char *text)
{
	for (struct span word = first_word(text); word.len && *word.at != '#';
	     word = first_word(span_end(word)))
		if (names_event(word))
			return true;
	return false;
}

/* "TopdownL1 (cpu_core)  # 45.0 %  tma_backend_bound" */
static bool read_group(const char *text, struct perf_row *row)
{
	const char *hash = strchr(text, '#');
	struct span cgroup;

	text = skip_blanks(text);
	if (hash == text || !starts_metrics(text))
		return false;
	cgroup = span_trim(span_between(row_set_group(row, span_between(text, hash)), hash));
	ARRAY_APPEND(row->cgroup, cgroup);
	read_metrics(hash, row);
	read_tail(hash, &row->tail);
	row->certain = row->metrics.nr && title_is_perfs(row->metrics.list);
	row->names_group = row->metrics.nr;
	return row->names_group;
}

/* Whether more than numbers follow the first word, which may be a cgroup. */
static bool has_name(const char *text)
{
	for (struct span word = first_word(span_end(first_word(text))); word.len;
	     word = first_word(span_end(word)))
		if (!is_value(word))
			return true;
	return false;
}

/* A line where a row could be, which is not one. @text follows its time and label. */
static enum line_kind read_other(const char *line, const char *text, struct perf_row *row)
{
	bool placed = row->timed || *row->label || is_blank(*line);
	const char *digit = strpbrk(text, DIGITS "<");

	text = skip_blanks(text);
	if (*text == '#' && placed)
		read_metrics(text, row);
	if (*text == '#')
		return read_tail(text, &row->tail) || digit ? LINE_TAIL : LINE_OTHER;
	/* --table: "9.800 (-0.200) #" */
	if (strstr(text, ") #") && *skip_blanks(span_end(first_word(text))) == '(')
		return LINE_OTHER;
	if ((placed && digit == text) || (digit && mentions_event(text)))
		return LINE_UNREADABLE;
	/* The end of a row that a mail program has wrapped. */
	if (!strchr(text, '#') && read_tail(text, &row->tail))
		return LINE_TAIL;
	return LINE_OTHER;
}

/*
 * perf writes a row in pieces, and the workload may print between the count and the name. Its words
 * then stand where a unit would. They are told from a unit and a name by their number, or because
 * the first interval had no such row.
 */
static bool is_torn(struct dialect *dialect, const char *text, const struct perf_row *row)
{
	const char *after = span_end(count_extent(text));
	bool aligned = is_blank(text[0]) && is_blank(text[1]);

	dialect->first_time = dialect->first_time ?: row->time;
	if (!aligned || is_blank(after[1]) || names_event(first_word(row->event)))
		return false;
	dialect->has_units |= row->time == dialect->first_time;
	if (row->certain || dialect->unfinished)
		return false;
	return !dialect->has_units ||
	       (*row->unit && strchr(row->event, ' ') && !strchr(row->event, '['));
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

static bool read_titles(struct dialect *dialect, const char *line)
{
	struct span word = first_word(line);
	struct value_list titles = {};
	bool timed = span_is(word, "#");

	if (timed) {
		word = first_word(span_end(word));
		if (!span_is(word, "time") || strstr(line, " counts "))
			return false;
	} else if (!dialect->at_top) {
		return false;
	}
	while (timed && is_prefix_title(word))
		word = first_word(span_end(word));
	for (struct span rest = word; rest.len; rest = first_word(span_end(rest)))
		if (strchr("#<", *rest.at) || strspn(rest.at, DIGITS ".,") >= rest.len)
			return false;
	while (word.len) {
		struct span title = next_title(word.at);

		value_list_append(&titles, title_parse(title));
		word = first_word(span_end(title));
	}
	return dialect_take_titles(dialect, &titles, timed || is_blank(*line), timed);
}

static enum line_kind read_table_row(const struct dialect *dialect, const char *text,
				     struct perf_row *row)
{
	struct span word = first_word(text), cgroup = span_of("");
	int column = 0;

	if (!is_value(word)) {
		cgroup = word;
		word = first_word(span_end(word));
	}
	if (!is_value(word) || (dialect->timed_titles && !row->timed))
		return LINE_OTHER;
	for (; word.len; word = first_word(span_end(word)))
		if (!row_add_cell(row, dialect, column++, word))
			return LINE_UNREADABLE;
	/* perf ends each value with a blank, so without one the last may have been cut. */
	if (column < dialect->titles.nr || (dialect->unfinished && !is_blank(word.at[-1])))
		return LINE_UNREADABLE;
	ARRAY_APPEND(row->cgroup, cgroup);
	row->in_table = true;
	return LINE_ROW;
}

static enum line_kind read_body(struct dialect *dialect, const char *line, struct perf_row *row)
{
	const char *text = read_target(read_time(line, row), row);
	bool stray;

	if (!row->timed && !dialect->in_block && !dialect->headless)
		return LINE_OTHER;
	if (!read_group(text, row)) {
		if (dialect->titles.nr && !has_name(text))
			return read_table_row(dialect, text, row);
		if (!read_row(text, row))
			return row->timed || dialect->in_block ? read_other(line, text, row) :
								 LINE_OTHER;
		if ((row->timed || dialect->in_block) && is_torn(dialect, text, row))
			return LINE_UNREADABLE;
	}
	row->certain = row->certain || (row->timed && is_blank(*line)) ||
		       names_event(first_word(row->event));
	if (row->timed)
		return LINE_ROW;
	/* Only a label starts at the margin. */
	stray = dialect->indented && !is_blank(*line) && row->target.cpu < 0 && !row->has_cpus;
	if (!row->certain && (stray || !dialect->in_block))
		return LINE_OTHER;
	dialect->in_block = true;
	return LINE_ROW;
}

enum line_kind parse_text(struct dialect *dialect, const char *line, struct perf_row *row)
{
	const char *text = skip_words(line, HEADING);
	bool has_titles = !text && read_titles(dialect, line);
	enum line_kind kind;

	dialect->at_top = text;
	if (has_titles)
		return LINE_TITLES;
	if (text) {
		/* The summary of intervals has titles of its own. */
		dialect->titles.nr = 0;
		row->subject = skip_blanks(text);
		dialect->in_block = true;
		dialect->indented = is_blank(*line);
		row->certain = true;
		return LINE_HEADING;
	}
	kind = read_footer(line, row);
	if (kind != LINE_OTHER) {
		dialect->in_block &= kind != LINE_ELAPSED;
		return kind;
	}
	return read_body(dialect, line, row);
}

static bool read_id(struct span word, int *id)
{
	return span_is(word, "-1") || number_id(word, id);
}

static bool read_reading(const struct span *words, struct perf_row *row)
{
	return number_integer(words[2], &row->count.whole) &&
	       number_integer(words[3], &row->enabled) &&
	       number_integer(words[4], &row->running) &&
	       number_integer(words[5], &row->time) && row->time <= INT64_MAX &&
	       strspn(words[6].at, DIGITS) < words[6].len;
}

/* What perf script prints for perf stat record: raw, cumulative readings. */
enum line_kind parse_dump(struct dialect *dialect, const char *line, struct perf_row *row)
{
	static const char *const columns[] = { "CPU", "THREAD", "VAL", "ENA", "RUN", "TIME", "EVENT" };
	struct span words[ARRAY_SIZE(columns)];
	const char *at = line;
	bool is_heading = true;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		words[i] = first_word(at);
		at = span_end(words[i]);
		is_heading = is_heading && span_is(words[i], columns[i]);
	}
	if (is_heading) {
		row->certain = true;
		return LINE_HEADING;
	}
	if (!read_id(words[0], &row->target.cpu) || !read_id(words[1], &row->target.thread)) {
		if (dialect->unfinished && words[0].len && !words[2].len)
			return LINE_UNREADABLE;
		return words[5].len && names_event(words[6]) ? LINE_UNREADABLE : LINE_OTHER;
	}
	if (!read_reading(words, row))
		return LINE_UNREADABLE;

	row->timed = true;
	row->grain = row->target.cpu < 0 ? AGGR_GLOBAL : AGGR_CPU;
	snprintf(row->label, sizeof(row->label), "%d %d", row->target.cpu, row->target.thread);
	ARRAY_APPEND(row->event, span_trim(span_of(words[6].at)));
	row->certain = row->target.cpu < 0 || row->target.thread < 0;
	return LINE_ROW;
}
