/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text on its way out. Numbers are formatted here, with printf()'s rounding,
 * because printf() costs more per value than sampling the value does.
 */
#ifndef PSTAT_UTIL_BUFFER_H
#define PSTAT_UTIL_BUFFER_H

#include <string.h>

#include "util/util.h"

/*
 * A copy of this constant length is two stores and no call. That many bytes are
 * allocated beyond buf.size, so a copy's last block may run over.
 */
#define BUF_BLOCK	32

/* Starts as all zero. Not NUL-terminated until buf_string(). */
struct buf {
	char *data;
	size_t len;
	size_t size;
};

void buf_grow(struct buf *buf, size_t more);
void buf_free(struct buf *buf);

/* Room for @more bytes at the end, which the caller then adds to buf->len. */
static inline char *buf_room(struct buf *buf, size_t more)
{
	if (buf->size - buf->len <= more)
		buf_grow(buf, more);
	return buf->data + buf->len;
}

static inline void buf_add(struct buf *buf, const char *data, size_t len)
{
	memcpy(buf_room(buf, len), data, len);
	buf->len += len;
}

static inline void buf_char(struct buf *buf, char c)
{
	*buf_room(buf, 1) = c;
	buf->len++;
}

static inline void buf_text(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_append_any(struct buf *buf, const struct buf *more);

/* The usual case is one block, for which there is room. */
static inline void buf_append(struct buf *buf, const struct buf *more)
{
	size_t len = more->len, at = buf->len;

	if (len - 1 >= BUF_BLOCK || at + len >= buf->size) {
		buf_append_any(buf, more);
		return;
	}
	buf->len = at + len;
	memcpy(buf->data + at, more->data, BUF_BLOCK);
}

/* None if @nr is negative. */
static inline void buf_spaces(struct buf *buf, int nr)
{
	for (; nr > 0; nr -= BUF_BLOCK) {
		memset(buf_room(buf, BUF_BLOCK), ' ', BUF_BLOCK);
		buf->len += nr < BUF_BLOCK ? nr : BUF_BLOCK;
	}
}

/* A line's padding is dropped. */
static inline void buf_end_line(struct buf *buf)
{
	while (buf->len && buf->data[buf->len - 1] == ' ')
		buf->len--;
	buf_char(buf, '\n');
}

const char *buf_string(struct buf *buf);
__printf(2, 3) void buf_printf(struct buf *buf, const char *fmt, ...);

/* How a locale writes numbers. Where one is taken, NULL is the C locale. */
struct numerals {
	char point[8];
	char separator[8];	/* empty: no grouping */
	char grouping[8];
	bool local;		/* not as the C locale writes them */
};

/* Those of the user's LC_NUMERIC. The process itself stays in the C locale. */
void numerals_init(struct numerals *numerals, bool grouped);

/* @units / 10^@decimals, right-aligned in @width columns. */
void buf_decimal(struct buf *buf, u128 units, int decimals, int width,
		 const struct numerals *numerals);
/* A finite @value with up to 9 @decimals; zero has no sign. */
void buf_fixed(struct buf *buf, double value, int decimals, int width,
	       const struct numerals *numerals);

/* Nanoseconds since 1970 as "2026-01-02T03:04:05.678Z". */
void buf_utc(struct buf *buf, u64 wall);

/* The columns that UTF-8 @text takes on a terminal. */
int text_width(const char *text);

/* A user's text: for a terminal, padded to @width; as a CSV field; as a JSON string. */
void buf_label(struct buf *buf, const char *text, int width);
void buf_csv(struct buf *buf, const char *text, const char *separator);
void buf_json(struct buf *buf, const char *text);
/* Other people's text as a CSV field, which is safe on a terminal and takes one line. */
void buf_csv_label(struct buf *buf, const char *text, const char *separator);

#endif
