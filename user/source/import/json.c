// SPDX-License-Identifier: GPL-2.0
/* perf stat -j: an object to a line, which is not always valid JSON. */
#include <stdlib.h>

#include "lib/json_parse.h"
#include "source/import/row.h"

static const char *const label_keys[] = { "core", "die", "socket", "node", "cluster", "cache" };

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

	if (thread.len)
		return row_set_thread(row, thread);
	if (cpu.len) {
		span_append(label, sizeof(label), cpu);
		return row_set_label(row, span_of(label));
	}
	/* Linux 6.13 renamed this key. */
	if (!cpus.len)
		cpus = member(object, "counters");
	for (size_t i = 0; i < ARRAY_SIZE(label_keys); i++) {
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
	span_append(row->written, sizeof(row->written), text);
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
	struct number noise;

	row->tail.has_noise = number_plain(member(object, "variance"), &noise);
	if (row->tail.has_noise)
		row->tail.noise = number_value(&noise);
	if (span_is(member(object, "metric-unit"), "CPUs utilized") &&
	    !number_plain(member(object, "metric-value"), &row->utilized))
		row->utilized = (struct number){};
	row->tail.has_percent = percent.len;
	if (percent.len && (!number_plain(percent, &row->tail.percent) ||
			    number_value(&row->tail.percent) > 100))
		return false;
	return !running.len || number_integer(running, &row->running);
}

static enum line_kind read_object(struct json_object *object, struct perf_row *row)
{
	struct span count = member(object, "counter-value"), time = member(object, "interval");
	struct span cgroup = member(object, "cgroup");

	row->tail.doubtful = json_object_get_boolean(json_object_object_get(object, "doubtful"));
	/* Newer versions give a second metric's line a count of "none". */
	if (!json_object_object_get_ex(object, "counter-value", NULL) || span_is(count, "none"))
		return LINE_TAIL;

	row->timed = time.len;
	span_append(row->unit, sizeof(row->unit), member(object, "unit"));
	row_add_name(row, "", member(object, "event"));
	if (!*row->event || (row->timed && !number_seconds(time, &row->time)) ||
	    !read_target(object, row) || !read_tail(object, row) || !read_count(count, row))
		return LINE_UNREADABLE;
	if (cgroup.len)
		row_add_name(row, " ", cgroup);
	return LINE_ROW;
}

enum line_kind parse_json(struct dialect *dialect, const char *line, struct perf_row *row)
{
	const char *start = strchr(line, '{');
	struct json_object *object = NULL;
	enum line_kind kind;

	if (skip_prefix(line, "# started on "))
		return LINE_HEADING;
	row->certain = strstr(line, "\"counter-value\"");
	if (!row->certain && !strstr(line, "\"metric-unit\""))
		return start && dialect->unfinished ? LINE_UNREADABLE : LINE_OTHER;
	if (start)
		object = parse_object(start) ?: dialect->unfinished ? NULL : parse_mended(start);
	if (!object)
		return row->certain || dialect->unfinished ? LINE_UNREADABLE : LINE_OTHER;
	kind = read_object(object, row);
	json_object_put(object);
	return kind;
}
