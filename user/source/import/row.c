// SPDX-License-Identifier: GPL-2.0
/* The fields that perf's text, CSV and JSON have in common. */
#include <ctype.h>
#include <limits.h>
#include <math.h>

#include "catalog/catalog.h"
#include "source/import/row.h"

/* The share that perf's "0.00%" is taken for. */
#define MIN_SHARE	1e-5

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
	row->figures->nr = 0;
}

void row_copy_place(struct perf_row *to, const struct perf_row *from)
{
	memcpy(to->label, from->label, sizeof(to->label));
	memcpy(to->cgroup, from->cgroup, strlen(from->cgroup) + 1);
	to->grain = from->grain;
	to->target = from->target;
	to->cpus = from->cpus;
}

double row_share(const struct perf_row *row)
{
	return row->tail.has_percent ? fmax(number_value(&row->tail.percent) / 100, MIN_SHARE) : 1;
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
		else if (*pattern == 'm')
			target->node = (int)id;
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

void row_add_cgroup(struct perf_row *row, const char *joint, struct span text)
{
	if (*row->cgroup)
		span_append(row->cgroup, sizeof(row->cgroup), span_of(joint));
	span_append(row->cgroup, sizeof(row->cgroup), text);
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
		span_append(row->pmu, sizeof(row->pmu), span_between(at + 2, close));
	if (!pmu_name_is_plain(row->pmu))
		*row->pmu = '\0';
	row->names_group = true;
	row->states_cgroup = ours;
	return close ? close + 1 : at;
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
	return catalog_event_name(&id) || !strcmp(id.base, "duration_time");
}

bool unit_has_decimals(const char *unit)
{
	return !strcmp(unit, "msec") || !strcmp(unit, "MiB") || !strcmp(unit, "Joules");
}
