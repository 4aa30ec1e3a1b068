// SPDX-License-Identifier: GPL-2.0
/*
 * perf stat's text. A row is
 *
 *	[TIME] [LABEL [CPUS]] COUNT [UNIT] EVENT [CGROUP] [# METRIC] [( +- N% )] [(N%)]
 *
 * A group of figures whose events perf hides has its name in the place of all from COUNT on.
 * The workload may print "42 files copied" to the same place, so a row has to
 * begin with a time or lie between the heading and the elapsed time.
 */
#include <limits.h>

#include "source/import/table.h"

#define HEADING		"Performance counter stats for "
#define MAX_COMM_WORDS	4
#define LEAST_NAME_WIDTH	25	/* that any perf pads an event's name to */
#define OLD_CLOCK_UNIT	"-msecs"

static void read_repeats(const char *text, struct perf_row *row)
{
	struct span number;
	u64 repeats;

	text = skip_prefix(skip_blanks(text), "(");
	if (!text)
		return;
	number = first_word(text);
	if (number_integer(number, &repeats) && repeats > 1 && repeats <= INT_MAX)
		row->repeats = (int)repeats;
}

/* "'sleep 1' (5 runs):", "'system wide':", "'CPU(s) 0-3':" or "process id '1':" */
static void read_heading(const char *text, struct perf_row *row)
{
	const char *close = strrchr(text, '\''), *cpus = skip_prefix(text, "'CPU(s) ");

	/* Our own heading for a file that had none has no quotes. */
	if (!close) {
		read_repeats(strchr(text, '(') ?: "", row);
		return;
	}
	row->states_target = true;
	row->per_task = !cpus && !skip_prefix(text, "'system wide'");
	if (close == text)
		return;
	read_repeats(close + 1, row);
	if (cpus && cpus <= close)
		row->cpu_list = span_between(cpus, close);
	else if (row->per_task && *text == '\'')
		row->command = span_between(text + 1, close);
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
	struct number number;
	struct span text;

	text.at = skip_blanks(noise ?: skip_words(at, "scaled from") ?: at);
	text.len = strspn(text.at, DIGITS ".,%");
	if (!number_percent(text, &number) || (!noise && number_value(&number) > 100))
		return false;
	if (noise) {
		tail->has_noise = true;
		tail->noise = number_value(&number);
	} else {
		tail->has_percent = true;
		tail->percent = number;
	}
	return true;
}

static bool read_tail(const char *text, struct tail *tail)
{
	/* Before Linux 4.1 the share of time was in square brackets. */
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

/* Whether @text is a group's name or nothing, and then a figure. */
static bool starts_figures(const char *text)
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
	return count_extent(text).len || starts_figures(text);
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
static void read_figures(const char *text, struct perf_row *row)
{
	for (const char *hash = strchr(text, '#'); hash;) {
		struct span value = first_word(hash + 1), word = first_word(span_end(value));
		const char *start = word.at;

		while (!ends_name(word))
			word = first_word(span_end(word));
		if (value.len)
			figures_add(row->figures, value, span_between(start, word.at));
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
	span_append(row->unit, sizeof(row->unit), span_of("msec"));
}

static bool read_row(const char *text, struct perf_row *row)
{
	struct span count = count_extent(text), word = first_word(span_end(count));

	if (word.at == span_end(count) || *word.at == '(' || ends_name(word) ||
	    !row_set_count(row, count))
		return false;
	if (is_unit(word, count, row)) {
		span_append(row->unit, sizeof(row->unit), word);
		word = first_word(span_end(word));
	}
	/* What is left of a count that was broken in two is no name. */
	if (strspn(word.at, DIGITS ".,") >= word.len || strspn(row->unit, DIGITS ".,"))
		return false;
	for (; !ends_name(word); word = first_word(span_end(word))) {
		/* Before Linux 4.20: "task-clock (msec)". */
		if (span_is(word, "(msec)") && !*row->unit)
			span_append(row->unit, sizeof(row->unit), span_of("msec"));
		else if (*row->cgroup || starts_cgroup(word, row))
			row_add_cgroup(row, " ", word);
		else
			row_add_name(row, " ", word);
	}
	split_old_unit(row);
	read_figures(word.at, row);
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
	if (hash == text || !starts_figures(text))
		return false;
	cgroup = span_trim(span_between(row_set_group(row, span_between(text, hash)), hash));
	row_add_cgroup(row, "", cgroup);
	read_figures(hash, row);
	read_tail(hash, &row->tail);
	row->certain = row->figures->nr && title_is_perfs(row->figures->list);
	row->names_group = row->figures->nr;
	return row->names_group;
}

/* Whether more than numbers follow the first word, which may be a cgroup. */
static bool has_name(const char *text)
{
	struct printed_figure figure;

	for (struct span word = first_word(span_end(first_word(text))); word.len;
	     word = first_word(span_end(word)))
		if (!figure_set_value(&figure, word))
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
		read_figures(text, row);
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
	return !dialect->has_units || (*row->unit && strchr(row->event, ' ') && !strchr(row->event, '['));
}

static enum line_kind read_body(struct dialect *dialect, const char *line, struct perf_row *row)
{
	const char *text = read_target(read_time(line, row), row);
	bool stray;

	if (!row->timed && !dialect->in_block && !dialect->headless)
		return LINE_OTHER;
	if (!read_group(text, row)) {
		if (dialect->titles.nr && !has_name(text))
			return table_text_row(dialect, text, row);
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
	bool has_titles = !text && table_text_titles(dialect, line);
	enum line_kind kind;

	dialect->at_top = text;
	if (has_titles)
		return LINE_TITLES;
	if (text) {
		/* The summary of intervals has titles of its own. */
		dialect->titles.nr = 0;
		read_heading(skip_blanks(text), row);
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
