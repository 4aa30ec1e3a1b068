// SPDX-License-Identifier: GPL-2.0
/* A calibration as a JSON file. Each machine has its own, so that several can share a home. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/buffer.h"
#include "util/json.h"
#include "peak/identity.h"
#include "peak/kept.h"
#include "peak/state.h"

#define VERSION		1

static void find_paths(const struct identity *identity, struct names *paths)
{
	char *name = xasprintf("peak-%016" PRIx64 ".json", identity->tag);

	state_paths(name, paths);
	free(name);
}

static void add_throughput(struct buf *text, const struct throughput *throughput)
{
	buf_printf(text, "\"cpus\": %d", throughput->nr_cpus);
	for (int direction = 0; direction < NR_DIRECTIONS; direction++)
		buf_printf(text, ", \"%s\": %.0f", DIRECTION_KEY(direction),
			   throughput->mib_per_s[direction]);
}

static void compose(struct buf *text, const struct identity *identity,
		    const struct calibration *calibration)
{
	const char *comma = "";

	buf_printf(text, "{\n  \"version\": %d,\n  \"date\": \"", VERSION);
	buf_utc(text, clock_ns(CLOCK_REALTIME));
	buf_text(text, "\",\n");
	for (int trait = 0; trait < NR_TRAITS; trait++) {
		buf_printf(text, "  \"%s\": ", trait_names[trait].key);
		buf_json(text, identity->traits[trait]);
		buf_text(text, ",\n");
	}
	if (calibration->disturbed)
		buf_text(text, "  \"disturbed\": true,\n");
	buf_printf(text, "  \"memory_mib\": %" PRIu64 ",\n  \"whole\": { ", identity->memory_mib);
	add_throughput(text, &calibration->whole);
	buf_text(text, " },\n  \"of_node\": [");
	for (int node = 0; node < MAX_NODES; node++) {
		if (!calibration->of_node[node].nr_cpus)
			continue;
		buf_printf(text, "%s\n    { \"node\": %d, ", comma, node);
		add_throughput(text, &calibration->of_node[node]);
		buf_text(text, " }");
		comma = ",";
	}
	buf_text(text, "\n  ]\n}\n");
}

char *kept_save(const struct calibration *calibration)
{
	struct identity identity;
	struct names paths = {};
	struct buf text = {};
	char *path = NULL;
	int err;

	identity_read(&identity);
	find_paths(&identity, &paths);
	compose(&text, &identity, calibration);
	err = paths.nr ? state_write(*paths.list, buf_string(&text)) : 0;
	if (!paths.nr)
		note("there is no home to keep the calibration in: set XDG_STATE_HOME to a folder's full path");
	else if (err)
		note("cannot write %s: %s; set XDG_STATE_HOME to a folder that you can write to",
		     *paths.list, strerror(-err));
	else
		path = xstrdup(*paths.list);
	buf_free(&text);
	names_free(&paths);
	identity_free(&identity);
	return path;
}

/* NULL unless @object has such a member. */
static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

/* -1 unless it is a whole number from 0 to @most. */
static int64_t number(struct json_object *object, const char *key, double most)
{
	struct json_object *value = member(object, key, json_type_int);
	int64_t found = value ? json_object_get_int64(value) : -1;

	return found < 0 || (double)found > most ? -1 : found;
}

static bool take_throughput(struct json_object *object, struct throughput *throughput)
{
	bool valid;

	throughput->nr_cpus = (int)number(object, "cpus", INT32_MAX);
	valid = throughput->nr_cpus > 0;
	for (int direction = 0; direction < NR_DIRECTIONS; direction++) {
		throughput->mib_per_s[direction] = number(object, DIRECTION_KEY(direction),
							  MAX_PEAK_MIB_PER_S);
		valid &= throughput->mib_per_s[direction] > 0;
	}
	return valid;
}

static bool take_figures(struct json_object *root, struct calibration *calibration)
{
	struct json_object *nodes = member(root, "of_node", json_type_array);

	*calibration = (struct calibration){
		.disturbed = json_object_get_boolean(member(root, "disturbed", json_type_boolean)),
	};
	if (!nodes || !take_throughput(member(root, "whole", json_type_object), &calibration->whole))
		return false;
	for (size_t i = 0; i < json_object_array_length(nodes); i++) {
		struct json_object *object = json_object_array_get_idx(nodes, i);
		int64_t node = number(object, "node", MAX_NODES - 1);

		if (node < 0 || !take_throughput(object, &calibration->of_node[node]))
			return false;
	}
	return true;
}

/* Compared as they are written, since that replaces bytes that are not UTF-8. */
static bool same_text(const char *kept, const char *now)
{
	struct buf a = {}, b = {};
	bool same;

	buf_json(&a, kept);
	buf_json(&b, now);
	same = !strcmp(buf_string(&a), buf_string(&b));
	buf_free(&a);
	buf_free(&b);
	return same;
}

static int take(struct json_object *root, const char *path, const struct identity *identity,
		struct calibration *calibration, struct reason *why)
{
	int64_t version = number(root, "version", INFINITY);
	int64_t memory_mib = number(root, "memory_mib", INFINITY);

	if (version > VERSION)
		return refuse(why, -1, "%s is from a newer pstat-read", path);
	if (version != VERSION || memory_mib < 0 || !take_figures(root, calibration))
		return refuse(why, -1, "%s is damaged", path);
	for (int trait = 0; trait < NR_TRAITS; trait++) {
		struct json_object *kept = member(root, trait_names[trait].key, json_type_string);

		if (!kept)
			return refuse(why, -1, "%s is damaged", path);
		if (!same_text(json_object_get_string(kept), identity->traits[trait]))
			return refuse(why, -1, "this machine was calibrated with another %s",
				      trait_names[trait].words);
	}
	if (!identity_same_memory(identity, memory_mib))
		return refuse(why, -1, "this machine was calibrated with another amount of memory");
	return 0;
}

/* Leaves @why as it is if there is no such file. */
static int load(const char *path, const struct identity *identity, struct calibration *calibration,
		struct reason *why)
{
	char *text = state_read(path);
	struct json_object *root;
	int err;

	if (!text && (errno == ENOENT || errno == ENOTDIR))
		return -1;
	if (!text)
		return refuse(why, -1, "cannot read %s (%s)", path,
			      errno == EINVAL ? "it is not a small regular file" : strerror(errno));
	root = json_parse(text, NULL);
	err = take(root, path, identity, calibration, why);
	json_object_put(root);
	free(text);
	return err;
}

int kept_load(struct calibration *calibration, struct reason *why)
{
	struct identity identity;
	struct names paths = {};
	int err = refuse(why, -1, "this machine is not calibrated");

	identity_read(&identity);
	find_paths(&identity, &paths);
	for (int i = 0; err && i < paths.nr; i++)
		err = load(paths.list[i], &identity, calibration, why);
	names_free(&paths);
	identity_free(&identity);
	return err;
}
