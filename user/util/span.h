/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of a string that is left unchanged, so that several parsers can try it. */
#ifndef PSTAT_UTIL_SPAN_H
#define PSTAT_UTIL_SPAN_H

#include <string.h>

#include "util/util.h"

#define BLANKS	" \t"
#define DIGITS	"0123456789"

struct span {
	const char *at;
	size_t len;
};

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

static inline struct span span_between(const char *start, const char *end)
{
	return (struct span){ start, end - start };
}

static inline const char *span_end(struct span span)
{
	return span.at + span.len;
}

static inline bool span_is(struct span span, const char *text)
{
	return span.len == strlen(text) && !memcmp(span.at, text, span.len);
}

static inline bool span_is_any_case(struct span span, const char *text)
{
	return span.len == strlen(text) && !strncasecmp(span.at, text, span.len);
}

/* The first item of *@list, which has @separator between them. Moves *@list past it. */
static inline struct span next_item(const char **list, char separator)
{
	struct span item = span_between(*list, strchrnul(*list, separator));

	*list += item.len + !!(*list)[item.len];
	return item;
}

static inline struct span span_trim(struct span span)
{
	while (span.len && is_blank(span.at[span.len - 1]))
		span.len--;
	while (span.len && is_blank(*span.at)) {
		span.at++;
		span.len--;
	}
	return span;
}

/* The next word of @text; empty at its end. */
static inline struct span first_word(const char *text)
{
	text = skip_blanks(text);
	return (struct span){ text, strcspn(text, BLANKS) };
}

/* Add to the string in @to, which has room for @size bytes, as much as fits. */
static inline void span_append(char *to, size_t size, struct span span)
{
	size_t used = strlen(to), len = span.len < size - used ? span.len : size - used - 1;

	memcpy(to + used, span.at, len);
	to[used + len] = '\0';
}

#endif
