// SPDX-License-Identifier: GPL-2.0
/* Finding a CPU's folder of the catalogue, and reading it into entries within the stated limits. */
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "util/json.h"

#define MAX_CATALOG_FILE	(16 << 20)	/* bytes */
#define MAX_CATALOG_FILES	256		/* for one CPU */
#define MAX_CATALOG_BYTES	(64 << 20)	/* for one CPU */
#define MAX_ENTRIES		(64 * 1024)
#define MAX_CPU_ID		64		/* bytes */
#define MAX_PATTERN		200

#define MIDR_REVISION	UINT64_C(0x00f0000f)	/* the variant, and the revision within it */

#define NR_NEAREST	3
#define HOLDS_IT	3	/* the distance of a name that holds all of the typed one */

#define BOM	"\xef\xbb\xbf"
#define SPACES	" \t\r\n"
#define REMEDY	"restore it with 'make catalog', or name another catalogue with --catalog"

static const char *chosen;
static struct vendor *vendors;

void folder_choose(const char *path)
{
	chosen = path;
}

static const char *folder_path(void)
{
	const char *named = chosen ?: getenv("PSTAT_CATALOG");
	char program[PATH_MAX] = "";

	if (chosen || (named && *named))
		return named;
	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return "/usr/share/pstat/catalog";
	/* The same rule finds it from PREFIX/bin and from a checkout's user/. */
	chosen = xasprintf("%s/share/pstat/catalog", dirname(dirname(program)));
	return chosen;
}

/* Print that the file at @path is damaged, and how. Returns -1. */
static __printf(2, 3) int note_damage(const char *path, const char *fmt, ...)
{
	struct buf safe = {};
	struct reason why;
	va_list args;

	va_start(args, fmt);
	vsnprintf(why.text, sizeof(why.text), fmt, args);
	va_end(args);
	buf_label(&safe, why.text, 0);
	note("the catalogue's file %s is damaged: %s; " REMEDY, path, buf_string(&safe));
	buf_free(&safe);
	return -1;
}

static int check_file(const char *path, struct stat *st)
{
	if (stat(path, st))
		return fail("cannot read the catalogue's file %s: %s", path, strerror(errno));
	if (!S_ISREG(st->st_mode))
		return fail("the catalogue's %s is no regular file; " REMEDY, path);
	if (st->st_size > MAX_CATALOG_FILE)
		return fail("the catalogue's file %s is too large: the limit is %d MiB; " REMEDY,
			    path, MAX_CATALOG_FILE >> 20);
	return 0;
}

/* NULL after printing an error. */
static char *folder_read(const char *path)
{
	struct stat st;
	char *text;
	FILE *file;
	size_t len;

	if (check_file(path, &st))
		return NULL;
	file = fopen(path, "re");
	if (!file) {
		note("cannot read the catalogue's file %s: %s", path, strerror(errno));
		return NULL;
	}
	text = xreallocarray(NULL, st.st_size + 1, 1);
	len = fread(text, 1, st.st_size, file);
	fclose(file);
	text[len] = '\0';
	if (strlen(text) != (size_t)st.st_size) {
		note_damage(path, "it is not UTF-8 text from end to end");
		free(text);
		return NULL;
	}
	if (skip_prefix(text, BOM))
		memmove(text, text + strlen(BOM), len + 1 - strlen(BOM));
	return text;
}

/* NULL after printing an error. */
static struct json_object *parse(const char *path, const char *text)
{
	const char *rest;
	struct json_object *value = json_parse(text, &rest);
	int line = 1;

	if (value && !rest[strspn(rest, SPACES)])
		return value;
	for (; text < rest; text++)
		line += *text == '\n';
	note_damage(path, *rest ? "line %d is not valid JSON" : "it is cut short in line %d", line);
	json_object_put(value);
	return NULL;
}

/* Add the paths that match @pattern in @folder. Returns 0, or -1 after naming a limit. */
static int folder_list(struct names *paths, const char *folder, const char *pattern)
{
	struct buf whole = {};
	glob_t found = {};
	off_t bytes = 0;
	struct stat st;
	int err = 0;

	/* A folder's name is text, whatever glob() would make of it. */
	for (const char *c = folder; *c; c++) {
		buf_text(&whole, strchr("\\*?[", *c) ? "\\" : "");
		buf_char(&whole, *c);
	}
	buf_printf(&whole, "/%s", pattern);
	glob(buf_string(&whole), 0, NULL, &found);
	for (size_t i = 0; !err && i < found.gl_pathc; i++) {
		err = check_file(found.gl_pathv[i], &st);
		bytes += err ? 0 : st.st_size;
		names_add(paths, found.gl_pathv[i]);
		if (i == MAX_CATALOG_FILES || bytes > MAX_CATALOG_BYTES)
			err = fail("the catalogue's folder %s is too large: the limit is %d files and %d MiB",
				   folder, MAX_CATALOG_FILES, MAX_CATALOG_BYTES >> 20);
	}
	globfree(&found);
	buf_free(&whole);
	return err;
}

static void cpu_id_format(char text[MAX_CPU_ID], const struct cpu_id *cpu)
{
	if (cpu->midr)
		snprintf(text, MAX_CPU_ID, "0x%016" PRIx64, cpu->midr);
	else
		snprintf(text, MAX_CPU_ID, "%s-%d-%X-%X", cpu->vendor, cpu->family, cpu->model,
			 cpu->stepping);
}

bool cpu_id_parse(struct cpu_id *cpu, const char *text)
{
	unsigned int family, model, stepping = 0;

	*cpu = (struct cpu_id){};
	if (skip_prefix(text, "0x"))
		return parse_u64(text, 16, &cpu->midr) && cpu->midr;
	if (sscanf(text, "%15[A-Za-z]-%4u-%4x-%4x", cpu->vendor, &family, &model, &stepping) < 3)
		return false;
	cpu->family = (int)family;
	cpu->model = (int)model;
	cpu->stepping = (int)stepping;
	return true;
}

/* A row holds for its own revision of the part, and for every later one. */
static int midr_matches(u64 midr, const char *pattern)
{
	u64 row;

	if (!parse_u64(pattern, 16, &row))
		return -1;
	return !((midr ^ row) & ~MIDR_REVISION) && (midr & MIDR_REVISION) >= (row & MIDR_REVISION);
}

/* The pattern covers the whole id, with or without its stepping. */
static int model_matches(const struct cpu_id *cpu, const char *pattern)
{
	char id[MAX_CPU_ID], *whole;
	regex_t regex;
	int found;

	cpu_id_format(id, cpu);
	/* No pattern needs a count of repeats, and a large one takes all memory to compile. */
	if (strlen(pattern) > MAX_PATTERN || strchr(pattern, '{'))
		return -1;
	/* Compiling is dear, and most rows differ in the plain text that they begin with. */
	if (!strpbrk(pattern, "?*") && (!strchr(pattern, '|') || strchr(pattern, '(')) &&
	    strncmp(pattern, id, strcspn(pattern, "([.\\^+")) != 0)
		return 0;
	whole = xasprintf("^(%s)(-[0-9A-F]+)?$", pattern);
	found = regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB) ? -1 : 0;
	free(whole);
	if (found)
		return -1;
	found = !regexec(&regex, id, 0, NULL, 0);
	regfree(&regex);
	return found;
}

int cpu_id_matches(const struct cpu_id *cpu, const char *pattern)
{
	return cpu->midr ? midr_matches(cpu->midr, pattern) : model_matches(cpu, pattern);
}

/* "PATTERN,VERSION,FOLDER,core". Returns as cpu_id_matches() does, and sets *@folder. */
static int match_row(char *row, const struct cpu_id *cpu, const char **folder)
{
	const char *pattern = strsep(&row, ","), *version = strsep(&row, ",");
	const char *name = strsep(&row, ",");

	if (!version || !name || !row || !*name || strstr(name, "..") || strchr(row, '\r') ||
	    !isalnum((unsigned char)*pattern) ||
	    !(strchr(pattern, '-') || skip_prefix(pattern, "0x")))
		return -1;
	/* The mapfile gives Zen 4 every model of its family that it does not list under Zen 3. */
	*folder = !strcmp(name, "amdzen4") && !family_of(cpu) ? "amdzen3" : name;
	return strcmp(pattern, "Family-model") ? cpu_id_matches(cpu, pattern) : 0;
}

/* Set vendor.folder if the mapfile at @path has one for the CPU. -1 after printing an error. */
static int read_mapfile(struct vendor *vendor, const char *architecture, const char *path)
{
	char *text = folder_read(path), *rest = text;
	int found = text ? 0 : -1, rows = 0;
	const char *name;

	for (int line = 1; !found && rest; line++) {
		char *row = strsep(&rest, "\n");

		if (*row && row[strlen(row) - 1] == '\r')
			row[strlen(row) - 1] = '\0';
		if (!*skip_blanks(row) || *row == '#')
			continue;
		found = ++rows > MAX_CATALOG_FILES * 4 ? -1 : match_row(row, &vendor->cpu, &name);
		if (found > 0)
			vendor->folder = xasprintf("%s/%s", architecture, name);
		else if (found < 0)
			note_damage(path, "line %d is not one of a list of CPUs and their folders", line);
	}
	if (text && !rows)
		found = note_damage(path, "it is empty");
	free(text);
	return found < 0 ? -1 : 0;
}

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
		note_damage(entry->file, "%.100s has a wrong \"%s\"", entry->name ?: "an entry", key);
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

	if (!json_object_is_type(entry.own, json_type_object))
		return note_damage(entry.file, "it holds something that is no event or metric");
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
	struct json_object *document = parse(path, text);
	int err = 0;

	if (!document)
		return -1;
	json_object_array_add(vendor->documents, document);
	if (!json_object_is_type(document, json_type_array)) {
		/* These describe the groups. Building perf adds "extra-metricgroups.json". */
		if (strstr(strrchr(path, '/'), "metricgroups.json"))
			return 0;
		return note_damage(path, "it is no list of events or metrics");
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

/* Intel's metrics are half of a folder's text, and a run with only events does without them. */
static bool is_for_metrics(const char *path)
{
	return strstr(strrchr(path, '/'), "-metrics.json");
}

void vendor_read_metrics(struct vendor *vendor)
{
	for (int i = 0; i < vendor->paths.nr; i++)
		if (is_for_metrics(vendor->paths.list[i]))
			read_file(vendor, i, "", false);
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
		if (!skip_prefix(strrchr(paths->list[i], '/'), "/uncore") &&
		    (i < standards || !is_for_metrics(paths->list[i])))
			read_file(vendor, i, "", i < standards);
}

static void find_folder(struct vendor *vendor)
{
	char *architecture = xasprintf("%s/%s", folder_path(), vendor->cpu.midr ? "arm64" : "x86");
	char *mapfile = xasprintf("%s/mapfile.csv", architecture);

	if (access(mapfile, F_OK)) {
		reason_set(&vendor->absence,
			   "vendors' events and metrics need the catalogue, and there is no %s: run 'make catalog', or name a kernel's tools/perf/pmu-events/arch with --catalog",
			   mapfile);
	} else if (!cpu_is_known(&vendor->cpu)) {
		reason_set(&vendor->absence,
			   "vendors' events and metrics need the CPU's model, which is not known: set PERF_CPUID to it, as in GenuineIntel-6-8F-8");
	} else if (read_mapfile(vendor, architecture, mapfile)) {
		vendor->broken = true;
	} else {
		reason_set(&vendor->absence,
			   "the catalogue has no events or metrics for the CPU %s: name a newer kernel's tools/perf/pmu-events/arch with --catalog",
			   vendor->id);
		read_folder(vendor, architecture);
	}
	free(mapfile);
	free(architecture);
}

struct vendor *vendor_of(const struct cpu_id *cpu)
{
	struct vendor *vendor;
	char id[MAX_CPU_ID];

	cpu_id_format(id, cpu);
	for (vendor = vendors; vendor; vendor = vendor->next)
		if (!strcmp(vendor->id, id))
			return vendor;
	vendor = xcalloc(1, sizeof(*vendor));
	*vendor = (struct vendor){ .cpu = *cpu, .id = xstrdup(id), .next = vendors };
	vendors = vendor;
	find_folder(vendor);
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

struct nearest {
	const char *typed;
	struct candidate {
		char name[MAX_VENDOR_NAME + 1];
		size_t distance;
	} list[NR_NEAREST + 1];	/* the nearest first; the last is room to drop one */
	int nr;
};

static void offer(struct nearest *nearest, struct span word)
{
	size_t typed = strlen(nearest->typed), most = MAX(2, typed / 4);
	struct candidate candidate = {};
	int at = nearest->nr;

	if (!word.len || word.len > MAX_VENDOR_NAME || typed > word.len + most)
		return;
	span_append(candidate.name, sizeof(candidate.name), word);
	lower_case(candidate.name);
	candidate.distance = edit_distance(nearest->typed, candidate.name);
	if (candidate.distance > HOLDS_IT && typed > HOLDS_IT &&
	    strcasestr(candidate.name, nearest->typed))
		candidate.distance = HOLDS_IT;
	else if (candidate.distance > most || 2 * candidate.distance > word.len)
		return;
	for (int i = 0; i < nearest->nr; i++)
		if (!strcmp(nearest->list[i].name, candidate.name))
			return;
	for (; at && nearest->list[at - 1].distance > candidate.distance; at--)
		nearest->list[at] = nearest->list[at - 1];
	nearest->list[at] = candidate;
	nearest->nr = MIN(nearest->nr + 1, NR_NEAREST);
}

bool vendor_explain_unknown(struct vendor *vendor, const char *typed, bool metrics,
			    struct reason *why)
{
	const struct entries *entries = metrics ? &vendor->metrics : &vendor->events;
	struct nearest nearest = { .typed = typed };
	struct buf text = {};

	vendor_read_more(vendor, "");
	for (int i = 0; i < entries->nr; i++) {
		const char *groups = metrics ? entry_field(entries->list[i], "MetricGroup") : NULL;

		offer(&nearest, span_of(entries->list[i]->name));
		while (groups && *groups)
			offer(&nearest, next_item(&groups, ';'));
	}
	if (!nearest.nr) {
		*why = vendor->absence;
		return !vendor->folder;
	}
	for (int i = 0; i < nearest.nr; i++)
		buf_printf(&text, "%s'%s'", !i ? "" : i + 1 < nearest.nr ? ", " : " or ",
			   nearest.list[i].name);
	reason_set(why, "did you mean %s?", buf_string(&text));
	buf_free(&text);
	return true;
}
