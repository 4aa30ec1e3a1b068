// SPDX-License-Identifier: GPL-2.0
/* Reading a CPU's folder of the catalogue into entries. */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/mapfile.h"
#include "catalog/vendor.h"

#define MAX_ENTRIES	(64 * 1024)

static struct vendor *vendors;

static u32 hash_of(struct span name)
{
	u32 hash = 0;

	for (size_t i = 0; i < name.len; i++)
		hash = 31 * hash + (name.at[i] | 0x20);
	return hash;
}

const struct entry *entries_next(const struct entries *entries, struct span name, int *at)
{
	u32 hash = hash_of(name);

	while (*at < entries->nr) {
		const struct entry *entry = entries->list[(*at)++];

		if (entry->hash == hash && span_is_any_case(name, entry->name))
			return entry;
	}
	return NULL;
}

const char *entry_field(const struct entry *entry, const char *key)
{
	return json_object_get_string(json_object_object_get(entry->own, key) ?:
				      json_object_object_get(entry->standard, key));
}

const char *entry_description(const struct entry *entry, bool full)
{
	return entry_field(entry, full ? "PublicDescription" : "BriefDescription") ?:
	       entry_field(entry, full ? "BriefDescription" : "PublicDescription") ?: "";
}

int vendor_refuse(struct vendor *vendor, const struct entry *entry, const char *key)
{
	if (!vendor->broken)
		folder_note_damage(entry->file, "%.100s has a wrong \"%s\"",
				   entry->name ?: "an entry", key);
	vendor->broken = true;
	return -1;
}

static int add_entry(struct vendor *vendor, struct entries *entries, struct entry entry,
		     const char *key)
{
	entry.name = entry_field(&entry, key);
	if (!entry.name)
		return 0;
	if (!vendor_name_is_valid(entry.name) || entries->nr == MAX_ENTRIES)
		return vendor_refuse(vendor, &entry, key);
	entry.hash = hash_of(span_of(entry.name));
	entries->list = xreallocarray(entries->list, entries->nr + 1, sizeof(struct entry *));
	entries->list[entries->nr++] = memcpy(xcalloc(1, sizeof(entry)), &entry, sizeof(entry));
	return 0;
}

/* An entry can be both an event and a metric, or neither, as those on counters are. */
static int add_element(struct vendor *vendor, struct entry entry, bool standard)
{
	const char *inherited = entry_field(&entry, "ArchStdEvent");
	int at = 0;

	if (!json_object_is_type(entry.own, json_type_object)) {
		folder_note_damage(entry.file, "it holds something that is no event or metric");
		return -1;
	}
	if (inherited) {
		const struct entry *model =
			entries_next(&vendor->standards, span_of(inherited), &at);

		if (!model)
			return vendor_refuse(vendor, &entry, "ArchStdEvent");
		entry.standard = model->own;
	}
	entry.name = entry_field(&entry, "MetricName");
	if (entry.name && !entry_field(&entry, "MetricExpr"))
		return vendor_refuse(vendor, &entry, "MetricExpr");
	return add_entry(vendor, standard ? &vendor->standards : &vendor->events, entry,
			 "EventName") ?:
	       add_entry(vendor, standard ? &vendor->standards : &vendor->metrics, entry,
			 "MetricName");
}

static int add_document(struct vendor *vendor, const char *path, const char *text, bool standard)
{
	struct json_object *document = folder_parse(path, text);
	int err = 0;

	if (!document)
		return -1;
	json_object_array_add(vendor->documents, document);
	if (!json_object_is_type(document, json_type_array)) {
		/* These describe the groups. Building perf adds "extra-metricgroups.json". */
		if (strstr(strrchr(path, '/'), "metricgroups.json"))
			return 0;
		folder_note_damage(path, "it is no list of events or metrics");
		return -1;
	}
	for (size_t i = 0; !err && i < json_object_array_length(document); i++)
		err = add_element(vendor, (struct entry){
			.file = path,
			.own = json_object_array_get_idx(document, i),
		}, standard);
	return err;
}

static void read_file(struct vendor *vendor, int index, const char *word, bool standard)
{
	const char *path = vendor->paths.list[index];
	char *text;

	if (vendor->broken || vendor->read[index])
		return;
	text = folder_read(path);
	vendor->read[index] = text && strcasestr(text, word);
	vendor->broken |= !text ||
			  (vendor->read[index] && add_document(vendor, path, text, standard));
	free(text);
}

void vendor_read_more(struct vendor *vendor, const char *word)
{
	for (int i = 0; i < vendor->paths.nr; i++)
		read_file(vendor, i, word, false);
}

/* On Arm, the architecture's standard events come first, and any board's devices last. */
static void read_folder(struct vendor *vendor, const char *architecture)
{
	struct names *paths = &vendor->paths;
	int err = vendor->cpu.midr ? folder_list(paths, architecture, "*.json") : 0;
	int standards = paths->nr, own;

	if (!err && vendor->folder)
		err = folder_list(paths, vendor->folder, "*.json");
	own = paths->nr;
	if (!err && vendor->folder && own == standards)
		err = fail("the catalogue's folder %s is missing or empty; restore it with 'make catalog'",
			   vendor->folder);
	if (!err && vendor->cpu.midr)
		err = folder_list(paths, architecture, "*/*/sys/*.json");
	vendor->broken = err;
	vendor->read = xcalloc(paths->nr, sizeof(*vendor->read));
	vendor->documents = json_object_new_array();
	for (int i = 0; i < own; i++)
		if (!skip_prefix(strrchr(paths->list[i], '/'), "/uncore"))
			read_file(vendor, i, "", i < standards);
}

static void find_folder(struct vendor *vendor, const char *architecture)
{
	char *mapfile = xasprintf("%s/mapfile.csv", architecture), *name = NULL;
	char id[MAX_CPU_ID];

	cpu_id_format(id, &vendor->cpu);
	if (access(mapfile, F_OK)) {
		reason_set(&vendor->absence,
			   "vendors' events and metrics need the catalogue, and there is no %s: run 'make catalog', or name a kernel's tools/perf/pmu-events/arch with --catalog",
			   mapfile);
	} else if (!cpu_is_known(&vendor->cpu)) {
		reason_set(&vendor->absence,
			   "vendors' events and metrics need the CPU's model, which is not known: set PERF_CPUID to it, as in GenuineIntel-6-8F-8");
	} else if (mapfile_find(mapfile, &vendor->cpu, &name)) {
		vendor->broken = true;
	} else {
		reason_set(&vendor->absence,
			   "the catalogue has no events or metrics for the CPU %s: name a newer kernel's tools/perf/pmu-events/arch with --catalog",
			   id);
		vendor->folder = name ? xasprintf("%s/%s", architecture, name) : NULL;
		read_folder(vendor, architecture);
	}
	free(name);
	free(mapfile);
}

static bool is_same_cpu(const struct cpu_id *a, const struct cpu_id *b)
{
	if (a->midr || b->midr)
		return a->midr == b->midr;
	return !strcmp(a->vendor, b->vendor) && a->family == b->family && a->model == b->model &&
	       a->stepping == b->stepping;
}

struct vendor *vendor_of(const struct cpu_id *cpu)
{
	struct vendor *vendor;
	char *architecture;

	for (vendor = vendors; vendor; vendor = vendor->next)
		if (is_same_cpu(&vendor->cpu, cpu))
			return vendor;
	vendor = xcalloc(1, sizeof(*vendor));
	vendor->cpu = *cpu;
	vendor->next = vendors;
	vendors = vendor;
	architecture = xasprintf("%s/%s", folder_path(), cpu_architecture(cpu));
	find_folder(vendor, architecture);
	free(architecture);
	return vendor;
}

bool vendor_any_broken(void)
{
	for (const struct vendor *vendor = vendors; vendor; vendor = vendor->next)
		if (vendor->broken)
			return true;
	return false;
}

bool vendor_has_event(struct vendor *vendor, const char *name)
{
	int at = 0;

	if (entries_next(&vendor->events, span_of(name), &at))
		return true;
	vendor_read_more(vendor, name);
	return entries_next(&vendor->events, span_of(name), &at);
}
