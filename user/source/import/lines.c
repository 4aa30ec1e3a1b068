// SPDX-License-Identifier: GPL-2.0
/*
 * Output that was captured from a terminal has perf's colours in it, and a
 * workload's progress meter ends its lines with a carriage return alone. Output
 * that was copied from a web page has no-break spaces.
 */
#include <ctype.h>
#include <string.h>

#include "util/span.h"
#include "source/import/lines.h"

#define NBSP		"\u00a0"
#define MAX_NOTES	5
#define MAX_QUOTED	72

int lines_start(struct lines *lines, struct input *in)
{
	*lines = (struct lines){ .in = in };
	return input_rewind(in);
}

static void make_plain(char *text)
{
	char *to = strpbrk(text, "\033" NBSP);
	const char *from = to;

	if (!to)
		return;
	while (*from) {
		if (from[0] == '\033' && from[1] == '[') {
			from += 2 + strspn(from + 2, DIGITS ";?");
			from += !!*from;
		} else if (skip_prefix(from, NBSP)) {
			*to++ = ' ';
			from += strlen(NBSP);
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
}

/* "2026-01-02T03:04:05.678Z ", as --timestamp and CI logs put before each line. */
static char *skip_timestamp(char *text)
{
	size_t len = strspn(text, DIGITS "-T:.");

	if (len < strlen("2026-01-02T03:04:05") || text[len] != 'Z' || !strchr(" ", text[len + 1]))
		return text;
	return text + len + 1 + !!text[len + 1];
}

static int next_line(struct lines *lines)
{
	struct input *in = lines->in;

	if (!lines->rest) {
		int ret = input_line(in);

		if (ret <= 0)
			return ret;
		lines->rest = in->line;
		lines->binary = strlen(in->line) < in->len;
	}
	lines->text = strsep(&lines->rest, "\r");
	lines->unfinished = in->unfinished && !lines->rest;
	make_plain(lines->text);
	lines->text = skip_timestamp(lines->text);
	return 1;
}

int lines_next(struct lines *lines)
{
	int ret;

	do {
		ret = next_line(lines);
	} while (ret > 0 && !lines->binary && !*skip_blanks(lines->text));
	return ret;
}

void lines_unreadable(struct lines *lines)
{
	char quoted[MAX_QUOTED + 1] = "";

	if (++lines->nr_unreadable > MAX_NOTES) {
		if (lines->nr_unreadable == MAX_NOTES + 1)
			input_note(lines->in, "more rows cannot be read, from here on");
		return;
	}
	span_append(quoted, sizeof(quoted), span_trim(span_of(lines->text)));
	for (char *at = quoted; *at; at++)
		if (!isprint((unsigned char)*at))
			*at = is_blank(*at) ? ' ' : '?';
	input_note(lines->in, "cannot read this row, so it is left out: %s", quoted);
}
