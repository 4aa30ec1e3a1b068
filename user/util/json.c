// SPDX-License-Identifier: GPL-2.0
/* Writing JSON member by member, and parsing it without blaming the file for a failed allocation. */
#include <errno.h>
#include <math.h>

#include "util/json.h"

void jsonw_key(const struct json_writer *json, const char *key)
{
	struct buf *out = json->out;

	if (out->len && !strchr(" {[\n", out->data[out->len - 1]))
		buf_text(out, json->compact ? "," : ", ");
	if (!key)
		return;
	buf_json(out, key);
	buf_text(out, json->compact ? ":" : " : ");
}

void jsonw_begin(const struct json_writer *json, const char *key, char bracket)
{
	jsonw_key(json, key);
	buf_char(json->out, bracket);
}

void jsonw_end(const struct json_writer *json, char bracket)
{
	buf_char(json->out, bracket);
}

void jsonw_text(const struct json_writer *json, const char *key, const char *text)
{
	jsonw_key(json, key);
	if (text)
		buf_json(json->out, text);
	else
		buf_text(json->out, "null");
}

void jsonw_int(const struct json_writer *json, const char *key, long value)
{
	jsonw_key(json, key);
	buf_printf(json->out, "%ld", value);
}

void jsonw_bool(const struct json_writer *json, const char *key, bool value)
{
	jsonw_key(json, key);
	buf_text(json->out, value ? "true" : "false");
}

void jsonw_number(const struct json_writer *json, const char *key, double value, int decimals)
{
	jsonw_key(json, key);
	if (!isfinite(value))
		buf_text(json->out, "null");
	else if (decimals == JSON_EXACT)
		buf_printf(json->out, "%.17g", value);
	else
		buf_fixed(json->out, value, decimals, 0, NULL);
}

/* json-c does not itself tell bad text from a lack of memory. */
struct json_object *json_parse(const char *text, const char **rest)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *value;

	if (!tokener)
		out_of_memory();
	errno = 0;
	value = json_tokener_parse_ex(tokener, text, (int)strlen(text));
	/* It may give up with no error of its own, and with a part of the value. */
	if (errno == ENOMEM)
		out_of_memory();
	if (rest)
		*rest = text + json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	return value;
}
