/* SPDX-License-Identifier: GPL-2.0 */
/* Spans as words: looking one up in a list, and joining several in an array. */
#ifndef PSTAT_UTIL_WORDS_H
#define PSTAT_UTIL_WORDS_H

#include "util/span.h"

/* @words ends with NULL. */
static inline bool span_in(struct span span, const char *const *words)
{
	while (*words && !span_is(span, *words))
		words++;
	return *words;
}

/* As span_append(), with @joint before all but the first part. */
static inline void span_join(char *to, size_t size, const char *joint, struct span span)
{
	if (*to)
		span_append(to, size, span_of(joint));
	span_append(to, size, span);
}

#define ARRAY_APPEND(array, span)	span_append(array, sizeof(array), span)

#endif
