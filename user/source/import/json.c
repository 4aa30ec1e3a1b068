// SPDX-License-Identifier: GPL-2.0
/* perf stat -j: an object to a line, which is not always valid JSON. */
#include <stdlib.h>

#include "util/json.h"
#include "source/import/row.h"

static const char *const label_keys[] = {
	"core", "die", "socket", "node", "cluster", "cache", NULL
};

static const char *const other_target_keys[] = {
	"interval", "cpu", "thread", "cgroup", "aggregate-number", "counters", NULL
};

/* The object that is all of @text, but for the punctuation of an array around it. */
static struct json_object *parse_object(const char *text)
{
	struct json_object *object = json_parse(text, &text);

	if (!object || !text[strspn(text, BLANKS ",]")])
		return object;
	json_object_put(object);
	return NULL;
}

/*
 * perf writes bare numbers with the locale's comma, a metric as -nan or inf,
 * and in some versions no closing brace after the last comma.
 */
static struct json_object *parse_mended(const char *text)
{
	char *copy = xasprintf("%s}", text), *end = copy + strlen(text);
	struct json_object *object;
	bool quoted = false;

	for (char *at = copy + 1; at < end; at++) {
		if (*at == '"')
			quoted = !quoted;
		else if (!quoted && *at == ',' && is_digit(at[-1]) && is_digit(at[1]))
			*at = '.';
		else if (!quoted && (skip_prefix(at, "nan") || skip_prefix(at, "inf")))
			*(char *)memset(at, ' ', 3) = '0';
	}
	if (span_end(span_trim(span_of(text)))[-1] != ',')
		*end = '\0';
	object = parse_object(copy);
	free(copy);
	return object;
}

/* A string, or a number as it was written; empty if there is none. */
static struct span member(struct json_object *object, const char *key)
{
	return span_of(json_object_get_string(json_object_object_get(object, key)) ?: "");
}

static bool read_target(struct json_object *object, struct perf_row *row)
{
	struct span cpu = member(object, "cpu"), thread = member(object, "thread");
	struct span cpus = member(object, "aggregate-number");
	char label[sizeof(row->label)] = "CPU";

	/* One of our own rows for a memory controller would pass for the machine's. */
	if (member(object, "channel").len)
		return false;
	if (thread.len)
		return row_set_thread(row, thread);
	if (cpu.len) {
		ARRAY_APPEND(label, cpu);
		return row_set_label(row, span_of(label));
	}
	/* Linux 6.13 renamed this key. */
	if (!cpus.len)
		cpus = member(object, "counters");
	for (size_t i = 0; label_keys[i]; i++) {
		struct span name = member(object, label_keys[i]);

		if (name.len)
			return row_set_label(row, name) && (!cpus.len || row_set_cpus(row, cpus));
	}
	return true;
}

/* Every count has six decimals here. Keep those that perf's other formats would. */
static bool read_count(struct span text, struct perf_row *row)
{
	struct number *count = &row->count;

	if (!number_plain(text, count)) {
		*count = (struct number){};
		return row_set_count(row, text);
	}
	ARRAY_APPEND(row->written, text);
	if (!unit_has_decimals(row->unit) && (!count->billionths || row->tail.has_noise)) {
		bool round_up = count->billionths >= NSEC_PER_SEC / 2 && count->whole < UINT64_MAX;

		*count = (struct number){ .whole = count->whole + round_up };
	}
	return true;
}

static bool read_tail(struct json_object *object, struct perf_row *row)
{
	struct span percent = member(object, "pcnt-running");
	struct span running = member(object, "event-runtime");

	tail_set_noise(&row->tail, member(object, "variance"));
	if (percent.len && !tail_set_percent(&row->tail, percent))
		return false;
	return !running.len || number_integer(running, &row->running);
}

/* All but the count and its event. */
static bool read_context(struct json_object *object, struct perf_row *row)
{
	struct span time = member(object, "interval");

	row->timed = time.len;
	ARRAY_APPEND(row->cgroup, member(object, "cgroup"));
	return (!row->timed || number_seconds(time, &row->time)) && read_target(object, row) &&
	       read_tail(object, row);
}

static bool has_key(struct json_object *object, const char *key)
{
	return json_object_object_get_ex(object, key, NULL);
}

/* A further metric, the name of a group of them, or one of our own rows for a printed metric. */
static enum line_kind read_countless(struct json_object *object, struct perf_row *row)
{
	if (!read_context(object, row))
		return LINE_UNREADABLE;
	if (has_key(object, "printed")) {
		row_set_group(row, span_of(PRINTED_LABEL));
		if (pmu_name_is_plain(member(object, "pmu").at))
			ARRAY_APPEND(row->pmu, member(object, "pmu"));
	} else {
		row_set_group(row, member(object, "metricgroup"));
	}
	row->certain |= row->names_group;
	return row->names_group ? LINE_ROW : LINE_TAIL;
}

/* With --metric-only each title is a key, and each value a string. Ours are numbers. */
static enum line_kind read_table_row(struct json_object *object, struct perf_row *row)
{
	if (has_key(object, "counter-value") || has_key(object, "metric-value"))
		return LINE_OTHER;
	json_object_object_foreach(object, key, value) {
		if (span_in(span_of(key), label_keys) || span_in(span_of(key), other_target_keys))
			continue;
		if (!json_object_is_type(value, json_type_string) ||
		    !value_list_add(&row->metrics, span_trim(member(object, key)), span_of(key)))
			return LINE_OTHER;
		row->certain |= title_is_perfs(&row->metrics.list[row->metrics.nr - 1]);
	}
	if (!row->metrics.nr || (!row->certain && !has_key(object, "interval")))
		return LINE_OTHER;
	row->in_table = true;
	return read_context(object, row) ? LINE_ROW : LINE_UNREADABLE;
}

static enum line_kind read_object(struct json_object *object, struct perf_row *row)
{
	struct span count = member(object, "counter-value");

	row->tail.doubtful = json_object_get_boolean(json_object_object_get(object, "doubtful"));
	value_list_add(&row->metrics, member(object, "metric-value"), member(object, "metric-unit"));
	/* Newer versions give a second metric's line a count of "none". */
	if (!has_key(object, "counter-value") || span_is(count, "none"))
		return read_countless(object, row);

	ARRAY_APPEND(row->unit, member(object, "unit"));
	ARRAY_APPEND(row->event, member(object, "event"));
	if (!*row->event || !read_context(object, row) || !read_count(count, row))
		return LINE_UNREADABLE;
	return LINE_ROW;
}

enum line_kind parse_json(struct dialect *dialect, const char *line, struct perf_row *row)
{
	const char *start = strchr(line, '{');
	struct json_object *object = NULL;
	enum line_kind kind;
	bool is_row;

	row->certain = !dialect->is_table && strstr(line, "\"counter-value\"");
	is_row = row->certain || strstr(line, "\"metric-unit\"") || strstr(line, "\"metricgroup\"");
	if (start && (is_row || dialect->is_table))
		object = parse_object(start) ?: dialect->unfinished ? NULL : parse_mended(start);
	if (!object)
		return row->certain || (dialect->unfinished && (is_row || start)) ?
			       LINE_UNREADABLE :
			       LINE_OTHER;
	kind = dialect->is_table ? read_table_row(object, row) : read_object(object, row);
	json_object_put(object);
	return kind;
}
