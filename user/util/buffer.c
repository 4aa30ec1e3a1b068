// SPDX-License-Identifier: GPL-2.0
/* A growing buffer, and the ways to put a user's text into it. */
#include <json.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include "util/buffer.h"

void buf_grow(struct buf *buf, size_t more)
{
	buf->size = 2 * (buf->len + more) + 64;
	buf->data = xreallocarray(buf->data, buf->size + BUF_BLOCK, 1);
}

void buf_append_any(struct buf *buf, const struct buf *more)
{
	const char *from = more->data;
	size_t len = more->len;
	char *to = buf_room(buf, len);

	buf->len += len;
	for (size_t done = 0; done < len; done += BUF_BLOCK)
		memcpy(to + done, from + done, BUF_BLOCK);
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}

const char *buf_string(struct buf *buf)
{
	*buf_room(buf, 1) = '\0';
	return buf->data;
}

void buf_printf(struct buf *buf, const char *fmt, ...)
{
	va_list args;
	int len;

	va_start(args, fmt);
	len = vsnprintf(NULL, 0, fmt, args);
	va_end(args);
	if (len < 0)
		return;
	va_start(args, fmt);
	vsnprintf(buf_room(buf, len), len + 1, fmt, args);
	va_end(args);
	buf->len += len;
}

void buf_utc(struct buf *buf, u64 wall)
{
	time_t seconds = (time_t)(wall / NSEC_PER_SEC);
	size_t most = sizeof("2026-01-02T03:04:05");
	char *end = buf_room(buf, most);
	struct tm tm;

	buf->len += strftime(end, most, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &tm));
	buf_printf(buf, ".%03dZ", (int)(wall % NSEC_PER_SEC / NSEC_PER_MSEC));
}

/* The character at @text and its length. A byte that is not UTF-8 reads as '?'. */
static size_t decode(const char *text, wchar_t *c)
{
	mbstate_t state = {};
	size_t len = mbrtowc(c, text, strnlen(text, MB_LEN_MAX), &state);

	if (len <= MB_LEN_MAX)
		return len;
	*c = L'?';
	return 1;
}

int text_width(const char *text)
{
	int width = 0;
	wchar_t c;

	/* Nearly all of it is ASCII, which needs no decoding. */
	while ((signed char)text[width] > 0)
		width++;
	for (text += width; *text;) {
		text += decode(text, &c);
		width += iswprint(c) ? wcwidth(c) : 1;
	}
	return width;
}

static void add_utf8(struct buf *buf, const char *text, bool printable)
{
	size_t len;
	wchar_t c;

	for (; *text; text += len) {
		len = decode(text, &c);
		if (c == L'?' || (printable && !iswprint(c)))
			buf_char(buf, '?');
		else
			buf_add(buf, text, len);
	}
}

void buf_label(struct buf *buf, const char *text, int width)
{
	add_utf8(buf, text, true);
	buf_spaces(buf, width - text_width(text));
}

void buf_csv(struct buf *buf, const char *text, const char *separator)
{
	/*
	 * Quote a field that holds any character of the separator, since the end of a field
	 * and the start of a long separator could read as another.
	 */
	bool quoted = strpbrk(text, separator) || strpbrk(text, "\"\r\n");

	if (quoted)
		buf_char(buf, '"');
	/* A spreadsheet would run this as a formula. */
	if (*text && strchr("=+-@\t\r", *text))
		buf_char(buf, '\'');
	for (; *text; text++) {
		if (*text == '"')
			buf_char(buf, '"');
		buf_char(buf, *text);
	}
	if (quoted)
		buf_char(buf, '"');
}

void buf_csv_label(struct buf *buf, const char *text, const char *separator)
{
	struct buf printable = {};

	add_utf8(&printable, text, true);
	buf_csv(buf, buf_string(&printable), separator);
	buf_free(&printable);
}

void buf_json(struct buf *buf, const char *text)
{
	struct json_object *string;
	struct buf valid = {};

	add_utf8(&valid, text, false);
	string = json_object_new_string(buf_string(&valid));
	buf_text(buf, json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(string);
	buf_free(&valid);
}
