/* SPDX-License-Identifier: GPL-2.0 */
/* Structures as JSON objects. One table of fields serves both writing and reading. */
#ifndef PSTAT_SOURCE_FILE_FIELDS_H
#define PSTAT_SOURCE_FILE_FIELDS_H

#include "util/json.h"

enum field_type {
	FIELD_BOOL,
	FIELD_INT,
	FIELD_DOUBLE,
	FIELD_CHARS,	/* an array */
	FIELD_STRING,	/* allocated, or NULL */
	FIELD_WORD,	/* an enum, as one of @words */
	FIELD_BITS,	/* as a list of @words; those that are unknown are passed over */
};

/* A table of these ends with an empty one. */
struct field {
	const char *key;
	enum field_type type;
	size_t offset, size;
	bool needed;
	int min, max;		/* of an int; a @max of 0 is no limit */
	int fallback;		/* for an int that is left out, or a word that is unknown */
	const char * const *words;	/* ends with NULL */
};

#define FIELD_OF(type, member) \
	.offset = offsetof(type, member), .size = sizeof(((type *)0)->member)

/* A value that is being read, and may be damaged. What is wrong reads as a harmless value. */
struct node {
	struct json_object *json;
	const char **bad;	/* is set to the key of the first member that is wrong */
};

static inline void node_reject(struct node from, const char *key)
{
	*from.bad = *from.bad ?: key;
}

/* Its .json is NULL if the member is absent, null or wrong. An int passes for a double. */
struct node node_member(struct node from, const char *key, enum json_type type, bool needed);
/* NULL if an optional text is absent. */
const char *node_text(struct node from, const char *key, bool needed);
/* @value, which stands under @key, as a whole number. */
int node_int(struct node value, const char *key, int min, int max);
/* The length of an optional array, which is wrong if it is above @most. */
size_t node_list(struct node from, const char *key, size_t most, struct node *list);

static inline struct node node_at(struct node list, size_t index)
{
	return (struct node){ json_object_array_get_idx(list.json, index), list.bad };
}

void fields_read(struct node from, const struct field *fields, void *object);
/* Adds to the object that is open, but for optional fields that have their fallback. */
void fields_write(const struct json_writer *json, const struct field *fields, const void *object);

#endif
