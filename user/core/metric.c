// SPDX-License-Identifier: GPL-2.0
/* Lists of metrics. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/metric.h"

#define STRING(member)	{ #member, offsetof(struct metric, member) }

const struct metric_string metric_strings[] = {
	STRING(id), STRING(formula), STRING(title), STRING(unit), STRING(beside), STRING(method),
	STRING(parent), STRING(whole), STRING(threshold), STRING(cause), STRING(meaning),
	STRING(alias), STRING(groups), STRING(pmu), STRING(constraint), {}
};

bool metric_id_is_valid(const char *id)
{
	size_t len = 0;

	while (isalnum((unsigned char)id[len]) || id[len] == '_')
		len++;
	return len && len <= MAX_METRIC_ID && !id[len] && !isdigit((unsigned char)*id);
}

bool vendor_name_is_valid(const char *name)
{
	size_t len = 0;

	while (name[len] >= ' ' && name[len] <= '~')
		len++;
	return len && len <= MAX_VENDOR_NAME && !name[len];
}

void metric_list_add(struct metric_list *metrics, const struct metric *metric)
{
	struct metric copy = *metric;

	for (const struct metric_string *string = metric_strings; string->key; string++) {
		const char **text = metric_string(&copy, string);

		*text = *text ? xstrdup(*text) : NULL;
	}
	metrics->list = xreallocarray(metrics->list, metrics->nr + 1, sizeof(copy));
	metrics->list[metrics->nr++] = copy;
}

const struct metric *metric_list_find(const struct metric_list *metrics, const char *id)
{
	for (int i = 0; i < metrics->nr; i++)
		if (!strcasecmp(metrics->list[i].id, id))
			return &metrics->list[i];
	return NULL;
}

void metric_list_free(struct metric_list *metrics)
{
	for (int i = 0; i < metrics->nr; i++)
		for (const struct metric_string *string = metric_strings; string->key; string++)
			free((char *)*metric_string(&metrics->list[i], string));
	free(metrics->list);
	*metrics = (struct metric_list){};
}
