// SPDX-License-Identifier: GPL-2.0
/* Breaking long lines at their blanks. */
#include <stdlib.h>
#include <sys/param.h>

#include "util/fold.h"
#include "util/span.h"

#define INDENT		4	/* of a field that goes on in the next line */
#define LEAST_ROOM	30	/* for words to hang under the start of their field */
#define CUT_MARK	"..."

int fold_width(const char *text)
{
	int width = text_width(text);

	for (text = strchr(text, '\033'); text; text = strchr(text + 1, '\033'))
		width -= (int)strcspn(text, "mHJ") + 1;
	return width;
}

static int visible_width(const char *text, const char *end)
{
	char *part = xstrndup(text, end - text);
	int width = fold_width(part);

	free(part);
	return width;
}

/* A value stays with the '#' or "+-" before it, and with its colour, however it is padded. */
static bool binds(const char *word)
{
	return *word == '#' || skip_prefix(word, "+- ") ||
	       (*word == '\033' && strcspn(word, "m") + 1 == strcspn(word, " "));
}

static const char *field_end(const char *text)
{
	for (;;) {
		const char *word = text;
		size_t blanks;

		text += strcspn(text, " ");
		blanks = strspn(text, " ");
		if (!blanks || text[blanks] == '#' || (blanks > 1 && !binds(word)))
			return text;
		text += blanks;
	}
}

static int new_line(struct buf *out, int indent)
{
	buf_char(out, '\n');
	buf_spaces(out, indent);
	return indent;
}

/* Returns the column after the field, whose words hang under its start at @column. */
static int put_words(struct buf *out, const char *text, const char *end, int column, int columns)
{
	int indent = column;

	while (text < end) {
		int blanks = (int)strspn(text, " ");
		const char *word = text + blanks, *after = word + strcspn(word, " ");
		int width;

		/* A flag keeps its number, as in "-I 100". */
		if (*word == '-' && after < end && is_digit(after[1]))
			after += 1 + strcspn(after + 1, " ");
		width = visible_width(word, after);
		if (column > indent && column + blanks + width > columns) {
			column = new_line(out, MAX(MIN(indent, columns - width), 0));
			blanks = 0;
		}
		buf_add(out, word - blanks, after - word + blanks);
		column += blanks + width;
		text = after;
	}
	return column;
}

static void fold_line(struct buf *out, const char *line, int columns)
{
	int column = 0;

	for (const char *end; line[strspn(line, " ")]; line = end) {
		int blanks = (int)strspn(line, " "), width, first, rest;

		line += blanks;
		end = field_end(line);
		width = visible_width(line, end);
		first = visible_width(line, line + strcspn(line, " "));
		rest = columns - fold_width(line);
		if (column + blanks + width <= columns ||
		    (width > LEAST_ROOM && column + blanks + MAX(first, LEAST_ROOM) <= columns)) {
			buf_spaces(out, blanks);
			column += blanks;
		} else if (column) {
			/* What is left of the line stands at the right, where it would have been. */
			column = new_line(out, MAX(rest, INDENT));
		}
		column = put_words(out, line, end, column, columns);
	}
}

void fold_lines(struct buf *buf, size_t start, int columns)
{
	char *text = xstrdup(buf_string(buf) + start), *rest = text;

	buf->len = start;
	while (rest) {
		const char *line = strsep(&rest, "\n");

		if (fold_width(line) <= columns)
			buf_text(buf, line);
		else
			fold_line(buf, line, columns);
		if (rest)
			buf_char(buf, '\n');
	}
	free(text);
}

void buf_label_end(struct buf *buf, const char *text, int columns)
{
	if (text_width(text) > columns) {
		buf_text(buf, CUT_MARK);
		while (*text && (text_width(text) > columns - (int)strlen(CUT_MARK) ||
				 (*text & 0xc0) == 0x80))
			text++;
	}
	buf_label(buf, text, 0);
}
