// SPDX-License-Identifier: GPL-2.0
/* Parsing JSON without blaming the file for a failed allocation. */
#include <errno.h>
#include <string.h>

#include "lib/json_parse.h"
#include "lib/util.h"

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
