// SPDX-License-Identifier: GPL-2.0
/* A run's description to and from the JSON line that heads a recording. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/json_parse.h"
#include "pstat_version.h"
#include "source/recording/format.h"

static const char * const requests[] = {
	[REQUEST_EVENTS] = "events",
	[REQUEST_DEFAULT] = "default",
	[REQUEST_TOPDOWN] = "topdown",
};

static void put_text(struct buf *buf, const char *key, const char *text)
{
	buf_printf(buf, "\"%s\":", key);
	if (text)
		buf_json(buf, text);
	else
		buf_text(buf, "null");
	buf_char(buf, ',');
}

static void put_event(struct buf *buf, const struct run *run, const struct event *event)
{
	const char *comma = "";

	buf_char(buf, '{');
	put_text(buf, "name", event->name);
	put_text(buf, "meaning", event->meaning);
	put_text(buf, "unit", event->unit);
	buf_printf(buf, "\"scale\":%.17e,\"head\":%d,\"twin\":%d,\"supported\":%s,\"places\":[",
		   event->scale, event->head, event->twin, event->unsupported ? "false" : "true");
	for (int place = 0; place < run->nr_places; place++) {
		if (event->cpus[place]) {
			buf_printf(buf, "%s%d", comma, place);
			comma = ",";
		}
	}
	buf_text(buf, "]}");
}

void header_write(struct buf *buf, const struct run *run)
{
	buf_printf(buf, RECORDING_MAGIC ",\"version\":%d,", RECORDING_VERSION);
	put_text(buf, "writer", PSTAT_VERSION);
	put_text(buf, "request", requests[run->request]);
	put_text(buf, "command", run->command);
	put_text(buf, "cpu_list", run->cpu_list);
	put_text(buf, "cpu_vendor", run->cpu.vendor);
	put_text(buf, "cpu_name", run->cpu.name);
	buf_printf(buf, "\"cpu_family\":%d,\"cpu_model\":%d,\"smt\":%s,", run->cpu.family,
		   run->cpu.model, run->smt ? "true" : "false");
	buf_printf(buf, "\"only_level1\":%s,\"timed\":%s,", run->only_level1 ? "true" : "false",
		   run->timed ? "true" : "false");
	buf_printf(buf, "\"interval_ms\":%d,\"whole_run\":%s,\"runs\":%d,\"places\":[",
		   (int)(run->interval / NSEC_PER_MSEC), run->whole_run ? "true" : "false",
		   run->nr_runs);
	for (int i = 0; i < run->nr_places; i++) {
		const struct place *place = &run->places[i];

		buf_printf(buf, "%s{\"cpu\":%d,\"socket\":%d,\"die\":%d,\"core\":%d}", i ? "," : "",
			   place->cpu, place->socket, place->die, place->core);
	}
	buf_text(buf, "],\"events\":[");
	for (int i = 0; i < run->nr_events; i++) {
		buf_text(buf, i ? "," : "");
		put_event(buf, run, &run->events[i]);
	}
	buf_text(buf, "]}");
}

/* Getters give a harmless value for a bad member, and note the first such key in @bad. */
static struct json_object *get(struct json_object *object, const char *key, enum json_type type,
			       const char **bad)
{
	struct json_object *member = NULL;

	if (json_object_object_get_ex(object, key, &member) && json_object_is_type(member, type))
		return member;
	*bad = *bad ?: key;
	return NULL;
}

static int in_range(struct json_object *number, int min, int max, const char *key, const char **bad)
{
	int64_t value = json_object_get_int64(number);

	if (json_object_is_type(number, json_type_int) && value >= min && value <= max)
		return (int)value;
	*bad = *bad ?: key;
	return min;
}

static int get_int(struct json_object *object, const char *key, int min, int max, const char **bad)
{
	return in_range(get(object, key, json_type_int, bad), min, max, key, bad);
}

static bool get_bool(struct json_object *object, const char *key, const char **bad)
{
	return json_object_get_boolean(get(object, key, json_type_boolean, bad));
}

/* For a member that the first release did not write. */
static bool get_optional_bool(struct json_object *object, const char *key, const char **bad)
{
	return json_object_object_get(object, key) && get_bool(object, key, bad);
}

static const char *get_text(struct json_object *object, const char *key, const char **bad)
{
	return json_object_get_string(get(object, key, json_type_string, bad)) ?: "";
}

static char *copy_optional(struct json_object *object, const char *key, const char **bad)
{
	return json_object_object_get(object, key) ? xstrdup(get_text(object, key, bad)) : NULL;
}

static size_t length_of(struct json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static int read_place(struct json_object *object, struct run *run, const char **bad)
{
	int index = run_add_place(run);

	if (index < 0)
		return -1;
	run->places[index].cpu = get_int(object, "cpu", 0, INT_MAX, bad);
	run->places[index].socket = get_int(object, "socket", 0, INT_MAX, bad);
	run->places[index].die = get_int(object, "die", 0, INT_MAX, bad);
	run->places[index].core = get_int(object, "core", 0, INT_MAX, bad);
	return 0;
}

static int read_event(struct json_object *object, struct run *run, const char **bad)
{
	double scale = json_object_get_double(get(object, "scale", json_type_double, bad));
	struct json_object *places = get(object, "places", json_type_array, bad);
	int index = run_add_event(run, get_text(object, "name", bad));
	struct event *event;

	if (index < 0)
		return -1;
	event = &run->events[index];
	free(event->meaning);
	event->meaning = xstrdup(get_text(object, "meaning", bad));
	event_set_unit(event, get_text(object, "unit", bad), scale);
	if (!(scale > 0 && scale < 1e18))
		*bad = *bad ?: "scale";
	event->head = get_int(object, "head", 0, index, bad);
	event->twin = get_int(object, "twin", -1, index - 1, bad);
	event->unsupported = !get_bool(object, "supported", bad);
	for (size_t i = 0; i < length_of(places); i++)
		event->cpus[in_range(json_object_array_get_idx(places, i), 0, run->nr_places - 1,
				     "places", bad)] = 1;
	return 0;
}

static int read_list(struct json_object *header, const char *key, struct run *run,
		     int (*read_one)(struct json_object *, struct run *, const char **),
		     const char **bad)
{
	struct json_object *list = get(header, key, json_type_array, bad);

	if (!length_of(list))
		*bad = *bad ?: key;
	for (size_t i = 0; !*bad && i < length_of(list); i++)
		if (read_one(json_object_array_get_idx(list, i), run, bad))
			return -1;
	return 0;
}

static int read_run(struct json_object *header, struct run *run, const char **bad)
{
	const char *request = get_text(header, "request", bad);

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		if (!strcmp(request, requests[i]))
			run->request = i;
	run->command = copy_optional(header, "command", bad);
	run->cpu_list = copy_optional(header, "cpu_list", bad);
	snprintf(run->cpu.vendor, sizeof(run->cpu.vendor), "%s", get_text(header, "cpu_vendor", bad));
	snprintf(run->cpu.name, sizeof(run->cpu.name), "%s", get_text(header, "cpu_name", bad));
	run->cpu.family = get_int(header, "cpu_family", 0, INT_MAX, bad);
	run->cpu.model = get_int(header, "cpu_model", 0, INT_MAX, bad);
	run->smt = get_bool(header, "smt", bad);
	run->only_level1 = get_optional_bool(header, "only_level1", bad);
	run->timed = get_optional_bool(header, "timed", bad);
	run->interval = get_int(header, "interval_ms", 1, INT_MAX, bad) * NSEC_PER_MSEC;
	run->whole_run = get_bool(header, "whole_run", bad);
	run->nr_runs = get_int(header, "runs", 1, INT_MAX, bad);
	run->grain = AGGR_CPU;
	return read_list(header, "places", run, read_place, bad) ?:
	       read_list(header, "events", run, read_event, bad);
}

int header_read(const struct input *in, struct run *run)
{
	struct json_object *header = json_parse(in->line, NULL);
	const char *bad = NULL;
	int version, err;

	if (!header)
		return input_fail(in, in->unfinished ?
				  "the recording is cut short inside its header, so it holds no interval" :
				  "the recording's header is damaged: it is not valid JSON");
	version = get_int(header, "version", 1, INT_MAX, &bad);
	if (version > RECORDING_VERSION)
		err = input_fail(in, "the recording has format version %d, but this pstat-read knows up to version %d: use a newer one",
				 version, RECORDING_VERSION);
	else
		err = read_run(header, run, &bad);
	if (!err && bad)
		err = input_fail(in, "the recording's header is damaged: \"%s\" is missing or wrong",
				 bad);
	json_object_put(header);
	return err;
}
