// SPDX-License-Identifier: GPL-2.0
/*
 * What perf script prints for perf stat record: raw, cumulative readings.
 *
 *	CPU THREAD VAL ENA RUN TIME EVENT
 */
#include <limits.h>
#include <stdio.h>

#include "source/import/row.h"

static const char *const columns[] = { "CPU", "THREAD", "VAL", "ENA", "RUN", "TIME", "EVENT" };

static bool is_heading(const struct span *words)
{
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (!span_is(words[i], columns[i]))
			return false;
	return true;
}

static bool read_id(struct span word, int *id)
{
	u64 value;

	*id = -1;
	if (span_is(word, "-1"))
		return true;
	if (!number_integer(word, &value) || value > INT_MAX)
		return false;
	*id = (int)value;
	return true;
}

static bool read_reading(const struct span *words, struct perf_row *row)
{
	return number_integer(words[2], &row->count.whole) &&
	       number_integer(words[3], &row->enabled) &&
	       number_integer(words[4], &row->running) &&
	       number_integer(words[5], &row->time) && row->time <= INT64_MAX &&
	       strspn(words[6].at, DIGITS) < words[6].len;
}

enum line_kind parse_dump(struct dialect *dialect, const char *line, struct perf_row *row)
{
	struct span words[ARRAY_SIZE(columns)];
	const char *at = line;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		words[i] = first_word(at);
		at = span_end(words[i]);
	}
	if (is_heading(words)) {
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
	row_add_name(row, "", span_trim(span_of(words[6].at)));
	row->certain = row->target.cpu < 0 || row->target.thread < 0;
	return LINE_ROW;
}
