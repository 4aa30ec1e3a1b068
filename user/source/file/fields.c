// SPDX-License-Identifier: GPL-2.0
/* Writing the fields of a table, and taking them from JSON that may have been damaged. */
#include <limits.h>
#include <stdio.h>

#include "source/file/fields.h"

struct node node_member(struct node from, const char *key, enum json_type type, bool needed)
{
	struct json_object *value = json_object_object_get(from.json, key);

	if (json_object_is_type(value, type) ||
	    (type == json_type_double && json_object_is_type(value, json_type_int)))
		return (struct node){ value, from.bad };
	if (value || needed)
		node_reject(from, key);
	return (struct node){ NULL, from.bad };
}

const char *node_text(struct node from, const char *key, bool needed)
{
	return json_object_get_string(node_member(from, key, json_type_string, needed).json) ?:
	       needed ? "" : NULL;
}

int node_int(struct node value, const char *key, int min, int max)
{
	int64_t number = json_object_get_int64(value.json);

	if (json_object_is_type(value.json, json_type_int) && number >= min && number <= max)
		return (int)number;
	node_reject(value, key);
	return min;
}

size_t node_list(struct node from, const char *key, size_t most, struct node *list)
{
	size_t len;

	*list = node_member(from, key, json_type_array, false);
	len = list->json ? json_object_array_length(list->json) : 0;
	if (len <= most)
		return len;
	node_reject(from, key);
	return 0;
}

/* -1 if @value is none of the field's words. */
static int find_word(const struct field *field, struct node value)
{
	for (int i = 0; value.json && field->words[i]; i++)
		if (!strcmp(field->words[i], json_object_get_string(value.json)))
			return i;
	return -1;
}

static unsigned int read_bits(const struct field *field, struct node list)
{
	unsigned int bits = 0;

	for (size_t i = 0; list.json && i < json_object_array_length(list.json); i++) {
		int bit = find_word(field, node_at(list, i));

		bits |= bit < 0 ? 0 : BIT(bit);
	}
	return bits;
}

static void read_field(const struct field *field, struct node value, void *to)
{
	switch (field->type) {
	case FIELD_BOOL:
		*(bool *)to = json_object_get_boolean(value.json);
		break;
	case FIELD_INT:
		*(int *)to = !value.json ? field->fallback :
			     node_int(value, field->key, field->min, field->max ?: INT_MAX);
		break;
	case FIELD_DOUBLE:
		*(double *)to = json_object_get_double(value.json);
		break;
	case FIELD_CHARS:
		snprintf(to, field->size, "%s", json_object_get_string(value.json) ?: "");
		break;
	case FIELD_STRING:
		*(char **)to = value.json ? xstrdup(json_object_get_string(value.json)) : NULL;
		break;
	case FIELD_WORD:
		*(int *)to = find_word(field, value) < 0 ? field->fallback : find_word(field, value);
		break;
	case FIELD_BITS:
		*(unsigned int *)to = read_bits(field, value);
	}
}

void fields_read(struct node from, const struct field *fields, void *object)
{
	static const enum json_type types[] = {
		[FIELD_BOOL] = json_type_boolean, [FIELD_INT] = json_type_int,
		[FIELD_DOUBLE] = json_type_double, [FIELD_CHARS] = json_type_string,
		[FIELD_STRING] = json_type_string, [FIELD_WORD] = json_type_string,
		[FIELD_BITS] = json_type_array,
	};

	for (const struct field *field = fields; field->key; field++)
		read_field(field, node_member(from, field->key, types[field->type], field->needed),
			   (char *)object + field->offset);
}

static void write_field(const struct json_writer *json, const struct field *field, const void *from)
{
	switch (field->type) {
	case FIELD_BOOL:
		if (field->needed || *(const bool *)from)
			jsonw_bool(json, field->key, *(const bool *)from);
		break;
	case FIELD_INT:
		if (field->needed || *(const int *)from != field->fallback)
			jsonw_int(json, field->key, *(const int *)from);
		break;
	case FIELD_DOUBLE:
		if (field->needed || *(const double *)from != 0)
			jsonw_number(json, field->key, *(const double *)from, JSON_EXACT);
		break;
	case FIELD_CHARS:
		jsonw_text(json, field->key, from);
		break;
	case FIELD_STRING:
		jsonw_text(json, field->key, *(char * const *)from);
		break;
	case FIELD_WORD:
		jsonw_text(json, field->key, field->words[*(const int *)from]);
		break;
	case FIELD_BITS:
		jsonw_begin(json, field->key, '[');
		for (int i = 0; field->words[i]; i++)
			if (*(const unsigned int *)from & BIT(i))
				jsonw_text(json, NULL, field->words[i]);
		jsonw_end(json, ']');
	}
}

void fields_write(const struct json_writer *json, const struct field *fields, const void *object)
{
	for (const struct field *field = fields; field->key; field++)
		write_field(json, field, (const char *)object + field->offset);
}
