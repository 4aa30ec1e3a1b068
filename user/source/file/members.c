// SPDX-License-Identifier: GPL-2.0
/* Taking members from JSON that may have been damaged. */
#include "source/file/members.h"

struct json_object *get_member(struct members from, const char *key, enum json_type type)
{
	struct json_object *member = NULL;

	if (json_object_object_get_ex(from.object, key, &member) &&
	    json_object_is_type(member, type))
		return member;
	member_is_bad(from, key);
	return NULL;
}

int as_int(struct members from, const char *key, struct json_object *value, int min, int max)
{
	int64_t number = json_object_get_int64(value);

	if (json_object_is_type(value, json_type_int) && number >= min && number <= max)
		return (int)number;
	member_is_bad(from, key);
	return min;
}

int get_int(struct members from, const char *key, int min, int max)
{
	return as_int(from, key, get_member(from, key, json_type_int), min, max);
}

bool get_bool(struct members from, const char *key)
{
	return json_object_get_boolean(get_member(from, key, json_type_boolean));
}

const char *get_text(struct members from, const char *key)
{
	return json_object_get_string(get_member(from, key, json_type_string)) ?: "";
}

int get_optional_int(struct members from, const char *key, int min, int max, int fallback)
{
	return has_member(from, key) ? get_int(from, key, min, max) : fallback;
}

double get_optional_number(struct members from, const char *key, double fallback)
{
	struct json_object *member = NULL;

	if (!json_object_object_get_ex(from.object, key, &member) || !member)
		return fallback;
	if (!json_object_is_type(member, json_type_int) &&
	    !json_object_is_type(member, json_type_double))
		member_is_bad(from, key);
	return json_object_get_double(member);
}

bool get_optional_bool(struct members from, const char *key)
{
	return has_member(from, key) && get_bool(from, key);
}

const char *get_optional_text(struct members from, const char *key)
{
	return has_member(from, key) ? get_text(from, key) : NULL;
}

size_t get_length(struct members from, const char *key, size_t most)
{
	struct json_object *array = has_member(from, key) ? get_member(from, key, json_type_array) :
							    NULL;
	size_t len = array ? json_object_array_length(array) : 0;

	if (len <= most)
		return len;
	member_is_bad(from, key);
	return 0;
}

struct members get_element(struct members from, const char *key, size_t index)
{
	return (struct members){
		json_object_array_get_idx(json_object_object_get(from.object, key), index), from.bad
	};
}
