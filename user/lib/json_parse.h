/* SPDX-License-Identifier: GPL-2.0 */
/* json-c's parser, which does not itself tell bad text from a lack of memory. */
#ifndef PSTAT_LIB_JSON_PARSE_H
#define PSTAT_LIB_JSON_PARSE_H

#include <json.h>

/*
 * The value that @text begins with, or NULL if it is not JSON. @rest, unless NULL,
 * is set to what follows. Exits when memory runs out, as xcalloc() does.
 */
struct json_object *json_parse(const char *text, const char **rest);

#endif
