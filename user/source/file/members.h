/* SPDX-License-Identifier: GPL-2.0 */
/* The members of a header's JSON objects. */
#ifndef PSTAT_SOURCE_FILE_MEMBERS_H
#define PSTAT_SOURCE_FILE_MEMBERS_H

#include "util/json.h"
#include "util/util.h"

/* An object that is being read. A getter gives a harmless value for a member that is wrong. */
struct members {
	struct json_object *object;
	const char **bad;	/* is set to the first such member's key */
};

static inline void member_is_bad(struct members from, const char *key)
{
	*from.bad = *from.bad ?: key;
}

static inline bool has_member(struct members from, const char *key)
{
	struct json_object *member = NULL;

	return json_object_object_get_ex(from.object, key, &member) && member;
}

struct json_object *get_member(struct members from, const char *key, enum json_type type);
int get_int(struct members from, const char *key, int min, int max);
bool get_bool(struct members from, const char *key);
const char *get_text(struct members from, const char *key);

/* These take a member that is absent or null for @fallback, false or NULL. */
int get_optional_int(struct members from, const char *key, int min, int max, int fallback);
double get_optional_number(struct members from, const char *key, double fallback);
bool get_optional_bool(struct members from, const char *key);
const char *get_optional_text(struct members from, const char *key);

/* The length of an array, which is wrong if it is above @most. An absent one is empty. */
size_t get_length(struct members from, const char *key, size_t most);
/* One of its elements, as an object to get members from or as a value. */
struct members get_element(struct members from, const char *key, size_t index);
/* @value, which stands under @key, as a whole number. */
int as_int(struct members from, const char *key, struct json_object *value, int min, int max);

#endif
