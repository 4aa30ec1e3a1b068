// SPDX-License-Identifier: GPL-2.0
/* The fields that perf's text, CSV and JSON have in common. */
#include <ctype.h>
#include <math.h>

#include "catalog/catalog.h"
#include "source/import/row.h"

/* The ratio that perf's "0.00%" is taken for. */
#define MIN_RATIO	1e-5

/*
 * In a pattern m, s, d, c and p stand for the number of a node, socket, die, core and
 * CPU, and n for one that we have no id for: such rows are added up.
 */
static const struct {
	const char *pattern;
	enum aggr grain;
} labels[] = {
	{ "CPUp",		AGGR_CPU },
	{ "Ss",			AGGR_SOCKET },
	{ "Ss-Dd",		AGGR_DIE },
	{ "Ss-Dd-Cc",		AGGR_CORE },
	{ "Ss-Cc",		AGGR_CORE },	/* before Linux 5.3 */
	{ "Ss-Dd-CLSn",		AGGR_DIE },
	{ "Ss-Dd-Ln-IDn",	AGGR_DIE },
	{ "Nm",			AGGR_NODE },
};

void row_clear(struct perf_row *row)
{
	memset(row, 0, offsetof(struct perf_row, event) + 1);
	row->target = NO_TARGET_ID;
	row->cpus = 1;
	*row->cgroup = '\0';
	row->metrics.nr = 0;
}

double row_running_ratio(const struct perf_row *row)
{
	return row->tail.has_percent ? fmax(number_value(&row->tail.percent) / 100, MIN_RATIO) : 1;
}

static bool match_label(const char *pattern, struct span text, struct target_id *id)
{
	static const char letters[] = "msdcpn";
	int unused, *ids[] = { &id->node, &id->socket, &id->die, &id->core, &id->cpu, &unused };
	const char *at = text.at, *end = span_end(text);

	*id = NO_TARGET_ID;
	for (; *pattern; pattern++) {
		const char *start = at;

		if (!islower((unsigned char)*pattern)) {
			if (at == end || *at++ != *pattern)
				return false;
			continue;
		}
		while (at < end && is_digit(*at))
			at++;
		if (!number_id(span_between(start, at), ids[strchr(letters, *pattern) - letters]))
			return false;
	}
	return at == end;
}

bool row_set_label(struct perf_row *row, struct span text)
{
	struct target_id target;

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		if (text.len >= sizeof(row->label) ||
		    !match_label(labels[i].pattern, text, &target))
			continue;
		if (target.core >= 0 && target.die < 0)
			target.die = 0;
		row->target = target;
		row->grain = labels[i].grain;
		row->has_cpus = row->grain != AGGR_CPU;
		ARRAY_APPEND(row->label, text);
		return true;
	}
	return false;
}

/* --per-thread: "bash-1234". A thread may change its name, so only the number counts. */
bool row_set_thread(struct perf_row *row, struct span text)
{
	const char *dash = memrchr(text.at, '-', text.len);

	if (!dash || dash == text.at ||
	    !number_id(span_between(dash + 1, span_end(text)), &row->target.thread))
		return false;
	ARRAY_APPEND(row->label, span_between(dash, span_end(text)));
	return true;
}

bool row_set_cpus(struct perf_row *row, struct span text)
{
	u64 cpus;

	if (!number_whole(text, &cpus) || cpus > MAX_COUNTERS)
		return false;
	row->cpus = cpus;
	return true;
}

bool row_set_count(struct perf_row *row, struct span text)
{
	if (span_is(text, "<not counted>"))
		row->flags = READING_NOT_COUNTED;
	else if (span_is(text, "<not supported>"))
		row->flags = READING_NOT_SUPPORTED;
	else if (!number_grouped(text, &row->count))
		return false;
	ARRAY_APPEND(row->written, text);
	return true;
}

/* Both take a number without its '%'. */
bool tail_set_percent(struct tail *tail, struct span text)
{
	struct number number;

	if (!number_plain(text, &number) || number_value(&number) > 100)
		return false;
	tail->has_percent = true;
	tail->percent = number;
	return true;
}

bool tail_set_noise(struct tail *tail, struct span text)
{
	struct number number;

	if (!number_plain(text, &number))
		return false;
	tail->has_noise = true;
	tail->noise = number_value(&number);
	return true;
}

const char *row_set_group(struct perf_row *row, struct span text)
{
	const char *ours = skip_prefix(text.at, PRINTED_LABEL), *at = ours ?: text.at, *close;

	/* perf's groups have names such as TopdownL1, PipelineL2 and Default. */
	if (!ours && !isupper((unsigned char)*at))
		return NULL;
	while (!ours && at < span_end(text) && isalnum((unsigned char)*at))
		at++;
	if (at > span_end(text) || (at < span_end(text) && !is_blank(*at)))
		return NULL;
	*row->pmu = '\0';
	close = skip_prefix(at, " (") ? memchr(at, ')', span_end(text) - at) : NULL;
	if (close)
		ARRAY_APPEND(row->pmu, span_between(at + 2, close));
	if (!pmu_name_is_plain(row->pmu))
		*row->pmu = '\0';
	row->names_group = true;
	row->states_cgroup = ours;
	return close ? close + 1 : at;
}

bool is_prefix_title(struct span word)
{
	static const char *const titles[] = {
		"time", "cpu", "core", "die", "socket", "node", "cache", "cluster", "cpus", "comm-pid",
	};

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (span_is_any_case(word, titles[i]))
			return true;
	return false;
}

bool dialect_take_titles(struct dialect *dialect, struct value_list *titles, bool sure, bool timed)
{
	bool any = false;

	for (int i = 0; i < titles->nr; i++) {
		sure |= title_is_perfs(&titles->list[i]);
		any |= titles->list[i].kind != TITLE_NONE;
	}
	if (!sure || !any) {
		value_list_free(titles);
		return false;
	}
	value_list_free(&dialect->titles);
	dialect->titles = *titles;
	dialect->timed_titles = timed;
	return true;
}

/*
 * perf's columns drift away from their titles, so values are matched with titles by their
 * order. A line with another number of values than there are titles is not guessed at.
 */
bool row_add_cell(struct perf_row *row, const struct dialect *dialect, int column, struct span text)
{
	struct printed_value metric;

	if (column >= dialect->titles.nr)
		return false;
	metric = dialect->titles.list[column];
	if (!value_parse(&metric, text))
		return false;
	if (metric.kind != TITLE_NONE)
		value_list_append(&row->metrics, metric);
	return true;
}

bool names_event(struct span word)
{
	struct event_id id;
	char name[128] = "";
	const char *slash;

	if (!word.len || !isalpha((unsigned char)*word.at))
		return false;
	ARRAY_APPEND(name, word);
	if (strstr(name, "/event="))
		return true;
	/* "pmu/event/" and its modifiers, which a path with a file's name is not. */
	slash = strrchr(name, '/');
	if (slash && slash != strchr(name, '/') && !slash[1 + strspn(slash + 1, PERF_MODIFIERS)])
		return true;
	event_identify(&id, name, NULL);
	return catalog_event_name(&id) || !strcmp(id.base, "duration_time");
}

bool unit_has_decimals(const char *unit)
{
	return !strcmp(unit, "msec") || !strcmp(unit, "MiB") || !strcmp(unit, "Joules");
}
