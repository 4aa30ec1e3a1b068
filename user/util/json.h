/* SPDX-License-Identifier: GPL-2.0 */
/* JSON: the one writer, and json-c's parser. */
#ifndef PSTAT_UTIL_JSON_H
#define PSTAT_UTIL_JSON_H

#include <json.h>

#include "util/buffer.h"

/* It appends to @out, and puts the commas in. */
struct json_writer {
	struct buf *out;
	bool compact;		/* without the blanks that perf has around ':' and after ',' */
};

/*
 * Each adds a member to the object that is open or, with a @key of NULL, an element to the array.
 * After jsonw_key() the caller adds the value itself. A @bracket is one of "{[" or "}]".
 */
void jsonw_key(const struct json_writer *json, const char *key);
void jsonw_begin(const struct json_writer *json, const char *key, char bracket);
void jsonw_end(const struct json_writer *json, char bracket);
/* NULL is null. */
void jsonw_text(const struct json_writer *json, const char *key, const char *text);
void jsonw_int(const struct json_writer *json, const char *key, long value);
void jsonw_bool(const struct json_writer *json, const char *key, bool value);
/* What is not finite is null. With JSON_EXACT for @decimals, it reads back as the same double. */
#define JSON_EXACT	(-1)
void jsonw_number(const struct json_writer *json, const char *key, double value, int decimals);

/*
 * The value that @text begins with, or NULL if it is not JSON. @rest, unless NULL,
 * is set to what follows. Exits when memory runs out, as xcalloc() does.
 */
struct json_object *json_parse(const char *text, const char **rest);

#endif
