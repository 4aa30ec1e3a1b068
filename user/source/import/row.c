// SPDX-License-Identifier: GPL-2.0
/* The fields that perf's text, CSV and JSON have in common. */
#include <ctype.h>
#include <limits.h>

#include "catalog/catalog.h"
#include "source/import/row.h"

/*
 * In a pattern s, d, c and p stand for the number of a socket, die, core and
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
	{ "Nn",			AGGR_GLOBAL },
};

void row_clear(struct perf_row *row)
{
	memset(row, 0, offsetof(struct perf_row, event) + 1);
	row->target = NO_TARGET_ID;
	row->cpus = 1;
}

static bool match_label(const char *pattern, struct span text, struct target_id *target)
{
	const char *at = text.at, *end = span_end(text);

	*target = NO_TARGET_ID;
	for (; *pattern; pattern++) {
		const char *start = at;
		u64 id;

		if (!islower((unsigned char)*pattern)) {
			if (at == end || *at++ != *pattern)
				return false;
			continue;
		}
		while (at < end && is_digit(*at))
			at++;
		if (!number_integer(span_between(start, at), &id) || id > INT_MAX)
			return false;
		if (*pattern == 's')
			target->socket = (int)id;
		else if (*pattern == 'd')
			target->die = (int)id;
		else if (*pattern == 'c')
			target->core = (int)id;
		else if (*pattern == 'p')
			target->cpu = (int)id;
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
		span_append(row->label, sizeof(row->label), text);
		return true;
	}
	return false;
}

/* --per-thread: "bash-1234". A thread may change its name, so only the number counts. */
bool row_set_thread(struct perf_row *row, struct span text)
{
	const char *dash = memrchr(text.at, '-', text.len);
	u64 tid;

	if (!dash || dash == text.at ||
	    !number_integer(span_between(dash + 1, span_end(text)), &tid) || tid > INT_MAX)
		return false;
	row->target.thread = (int)tid;
	span_append(row->label, sizeof(row->label), span_between(dash, span_end(text)));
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
	span_append(row->written, sizeof(row->written), text);
	return true;
}

void row_add_name(struct perf_row *row, const char *joint, struct span text)
{
	if (*row->event)
		span_append(row->event, sizeof(row->event), span_of(joint));
	span_append(row->event, sizeof(row->event), text);
}

bool names_event(struct span word)
{
	struct event_id id;
	char name[128] = "";
	const char *slash;

	if (!word.len || !isalpha((unsigned char)*word.at))
		return false;
	span_append(name, sizeof(name), word);
	if (strstr(name, "/event="))
		return true;
	/* "pmu/event/" and its modifiers, which a path with a file's name is not. */
	slash = strrchr(name, '/');
	if (slash && slash != strchr(name, '/') && !slash[1 + strspn(slash + 1, PERF_MODIFIERS)])
		return true;
	event_identify(&id, name, NULL);
	return catalog_event_name(&id) || skip_prefix(name, "duration_time");
}

bool unit_has_decimals(const char *unit)
{
	return !strcmp(unit, "msec") || !strcmp(unit, "MiB") || !strcmp(unit, "Joules");
}
