// SPDX-License-Identifier: GPL-2.0
/* Checking -M and --metric, as far as that needs neither a machine nor a file. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "cli/metric_args.h"
#include "metrics/compiler.h"
#include "core/generic.h"

/*
 * The most ids in -M, and the most uses of --metric. With the built-in metrics, they fit a
 * recording.
 */
#define MAX_GIVEN	256

#define DECIMALS	3
#define DIGITS_WIDE	9

int arg_select_metrics(struct metric_choice *choice, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;
	int err = 0;

	while (!err && rest) {
		struct span word = span_trim(span_of(strsep(&rest, ",")));
		char *id = xstrndup(word.at, word.len);

		if (!*id)
			err = fail("-M takes ids with commas between them, as in ipc,mib_per_s: not '%.200s'",
				   list);
		else if (choice->selected.nr == MAX_GIVEN)
			err = fail("-M names too many metrics: the limit is %d", MAX_GIVEN);
		else if (names_find(&choice->selected, id) < 0)
			names_add(&choice->selected, id);
		free(id);
	}
	free(copy);
	return err;
}

/* A flat record has these keys beside its metrics, now or in a later release. */
static bool is_key(const char *id)
{
	static const char * const keys[] = {
		"time", "duration", "cpu", "core", "die", "socket", "node", "cpus", "pmu",
		"doubtful", "gap", "timestamp", "pid", "tid", "comm", "cgroup", "channel", "phase",
		TRAFFIC_BASIS, PEAK_KEY, PEAK_BASIS_KEY,
	};
	const char *suffix = strrchr(id, '_');

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(id, keys[i]))
			return true;
	return suffix && !strcasecmp(suffix, "_stddev");
}

/* What already goes by this name, or NULL. */
static const char *owner_of(const struct metric_choice *choice, const char *id)
{
	struct generic_event generic;
	struct metric_list all = {};
	struct event_id event;
	bool built_in;

	catalog_all_metrics(&all);
	built_in = metric_list_find(&all, id) || catalog_group_of(id) || !strcasecmp(id, "pipeline_slots");
	metric_list_free(&all);
	event_identify(&event, id, NULL);
	if (built_in)
		return "a built-in metric";
	if (metric_list_find(&choice->defined, id))
		return "an earlier --metric";
	if (catalog_event_name(&event) || generic_find(id, &generic) ||
	    timer_find(id, NULL))
		return "an event";
	if (expr_is_reserved(id))
		return "a word of formulas";
	return is_key(id) ? "another field of the output" : NULL;
}

static int define(struct metric_choice *choice, const char *id, const char *formula)
{
	struct expr_error error;
	const char *owner;

	if (!metric_id_is_valid(id))
		return fail("--metric: an id is up to %d letters, digits and '_', with no digit first: not '%.100s'",
			    MAX_METRIC_ID, id);
	owner = owner_of(choice, id);
	if (owner)
		return fail("--metric: '%s' is the name of %s; choose another id", id, owner);
	if (choice->defined.nr == MAX_GIVEN)
		return fail("too many --metric: the limit is %d", MAX_GIVEN);
	if (!expr_check(formula, &error)) {
		formula_note(id, formula, error.column, error.why.text);
		return -1;
	}
	metric_list_add(&choice->defined, &(struct metric){
		.id = id,
		.formula = formula,
		.flags = METRIC_USERS,
		.decimals = DECIMALS,
		.digits = DIGITS_WIDE,
	});
	return 0;
}

int arg_define_metric(struct metric_choice *choice, const char *text)
{
	const char *equals = strchr(text, '=');
	struct span word;
	char *id;
	int err;

	if (!equals)
		return fail("--metric takes ID=FORMULA, as in 'cpi=cycles/instructions': not '%.200s'",
			    text);
	word = span_trim(span_between(text, equals));
	id = xstrndup(word.at, word.len);
	err = define(choice, id, equals + 1);
	free(id);
	return err;
}

void arg_free_metrics(struct metric_choice *choice)
{
	metric_list_free(&choice->defined);
	names_free(&choice->selected);
}
