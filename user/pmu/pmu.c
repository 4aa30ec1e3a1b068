// SPDX-License-Identifier: GPL-2.0
/* PMUs, their events and their formats, as sysfs describes them. */
#include <dirent.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pmu/topology.h"
#include "pmu/perf_metrics.h"
#include "pmu/pmu.h"

#define CPU_TERM	"cpu="

/* Tell an event's own file from those beside it, such as "NAME.scale". */
static int is_name(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

static void list_folder(const char *pmu, const char *folder, struct names *names)
{
	char *path = xasprintf(PMU_DIR "/%s/%s", pmu, folder);
	struct dirent **entries = NULL;
	int nr = scandir(path, &entries, is_name, versionsort);

	*names = (struct names){};
	for (int i = 0; i < nr; i++) {
		names_add(names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(path);
}

static bool has_file(const char *pmu, const char *folder, const char *name)
{
	char *path = xasprintf(PMU_DIR "/%s/%s%s", pmu, folder, name);
	bool found = *name && !strpbrk(name, "./") && !access(path, F_OK);

	free(path);
	return found;
}

/* Such an event is taken to be absent, as it is under a kernel that knows better. */
static bool is_dead(const char *pmu, const char *alias)
{
	return !strcmp(pmu, "cpu") && (!strcmp(alias, "slots") || skip_prefix(alias, "topdown-")) &&
	       has_file(pmu, "events/", "slots") && perf_metrics_are_dead();
}

void pmu_list(struct names *pmus)
{
	list_folder("", "", pmus);
}

void pmu_list_aliases(const char *pmu, struct names *aliases)
{
	struct names listed;

	*aliases = (struct names){};
	list_folder(pmu, "events", &listed);
	for (int i = 0; i < listed.nr; i++)
		if (!is_dead(pmu, listed.list[i]))
			names_add(aliases, listed.list[i]);
	names_free(&listed);
}

/* Short numbers are decimal. Addresses, as in arm_dmc620_10008c, have three digits or more. */
static const char *skip_number(const char *text)
{
	size_t decimal = strspn(text, DIGITS), hex = strspn(text, DIGITS "abcdef");

	return text + (hex >= 3 && strchr("_", text[hex]) ? hex : decimal);
}

bool pmu_is_called(const char *pmu, const char *name)
{
	size_t len = strcspn(name, ",");
	const char *rest = pmu + len;

	if (strpbrk(name, WILDCARDS))
		return !fnmatch(name, pmu, 0);
	if (strncmp(pmu, name, len) != 0)
		return false;
	if (name[len]) {
		rest = skip_number(rest);
		return skip_char(&rest, '_') && pmu_is_called(rest, name + len + 1);
	}
	/* The digits of "uncore_cha_1" are not the start of "uncore_cha_10". */
	if (len && is_digit(name[len - 1]) && is_digit(*rest))
		return false;
	while (*rest && skip_number(rest + (*rest == '_')) > rest + (*rest == '_'))
		rest = skip_number(rest + (*rest == '_'));
	return !*rest;
}

void pmu_list_instances(const char *name, struct names *pmus)
{
	struct names all;

	*pmus = (struct names){};
	if (pmu_exists(name)) {
		names_add(pmus, name);
		return;
	}
	pmu_list(&all);
	for (int shortened = 0; !pmus->nr && shortened <= 1; shortened++) {
		for (int i = 0; i < all.nr; i++) {
			const char *pmu = shortened ? skip_prefix(all.list[i], "uncore_") :
						      all.list[i];

			if (pmu && pmu_is_called(pmu, name))
				names_add(pmus, all.list[i]);
		}
	}
	names_free(&all);
}

bool pmu_exists(const char *pmu)
{
	return has_file(pmu, "", "type");
}

/* Every core PMU lists its CPUs, under whatever name, unless it is the plain "cpu". */
void pmu_find_cores(struct cores *cores)
{
	struct names all;

	pmu_list(&all);
	for (int i = 0; i < all.nr; i++) {
		struct pmu pmu = { .kind = PMU_CORE };

		snprintf(pmu.name, sizeof(pmu.name), "%s", all.list[i]);
		if (!strcmp(pmu.name, "cpu") || has_file(pmu.name, "", "cpus"))
			cores_add(cores, &pmu);
	}
	names_free(&all);
	for (struct pmu *pmu = cores->list; pmu && pmu < cores->list + cores->nr; pmu++) {
		bool biggest = sysfs_number(-1, PMU_DIR "/%s/type", pmu->name) == PERF_TYPE_RAW;

		pmu->hybrid = strcmp(pmu->name, "cpu") != 0 && (biggest || cores->nr > 1);
		pmu->small = pmu->hybrid && !biggest;
	}
	if (cores->list)
		qsort(cores->list, cores->nr, sizeof(*cores->list), pmu_compare);
}

bool pmu_must_be_named(const struct plan *plan)
{
	return plan->machine.cores.nr && plan->machine.cores.list->hybrid &&
	       (!plan->machine.cores.list->small || plan_opens_on_tasks(plan));
}

bool pmu_has_alias(const char *pmu, const char *alias)
{
	return has_file(pmu, "events/", alias) && !is_dead(pmu, alias);
}

static int config_index(const char *name)
{
	static const char * const fields[] = { "config", "config1", "config2" };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!strcmp(name, fields[i]))
			return (int)i;
	return -1;
}

/*
 * @format is like "config:0-7,32-35": the value's bits fill those, lowest first. Returns how many
 * there are, or -1.
 */
static int fill_bits(char *format, u64 value, struct encoding *encoding)
{
	int field = config_index(strsep(&format, ":")), width = 0;
	struct cpuset bits;

	if (field < 0 || !format || !cpuset_parse(&bits, format))
		return -1;
	for (int bit = 0; bit < 64; bit++) {
		if (!bits.has[bit])
			continue;
		encoding->config[field] &= ~(1ULL << bit);
		encoding->config[field] |= (value >> width++ & 1) << bit;
	}
	return width;
}

static int deposit(char *format, const char *term, u64 value, struct encoding *encoding)
{
	int width = fill_bits(format, value, encoding);

	if (width < 0)
		return fail("the term '%s' has a format that is not supported", term);
	if (width < 64 && value >> width)
		return refuse_usage("the value of '%s' is too large: the most is %#llx", term,
				    (1ULL << width) - 1);
	return 0;
}

static int unknown_term(const char *pmu, const char *term)
{
	static const char * const folders[] = { "events", "format" };
	struct suggestion hint = { .typed = term };
	struct names names;

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		list_folder(pmu, folders[i], &names);
		for (int j = 0; j < names.nr; j++)
			suggestion_offer(&hint, names.list[j]);
		names_free(&names);
	}
	if (*hint.best)
		return refuse_usage("%s has no event or term '%s'; did you mean '%s'?", pmu, term,
				    hint.best);
	return refuse_usage("%s has no event or term '%s'; 'pstat-read list' shows its events",
			    pmu, term);
}

/* "NAME=VALUE", or "NAME" for a value of 1. */
static int apply_term(const char *pmu, char *text, struct encoding *encoding)
{
	const char *term = strsep(&text, "=");
	int field = config_index(term), err;
	u64 value = 1;
	char *format;

	if (text && !parse_u64(text, skip_prefix(text, "0x") ? 16 : 10, &value))
		return refuse_usage("'%s' takes a number such as 12 or 0x0c, not '%s'", term, text);
	if (field >= 0) {
		encoding->config[field] = value;
		return 0;
	}
	format = sysfs_text(PMU_DIR "/%s/format/%s", pmu, term);
	if (!format)
		return unknown_term(pmu, term);
	err = deposit(format, term, value, encoding);
	free(format);
	return err;
}

static int apply_alias(const char *pmu, const char *alias, struct event *event)
{
	char *terms = sysfs_text(PMU_DIR "/%s/events/%s", pmu, alias), *rest = terms;
	char *scale = sysfs_text(PMU_DIR "/%s/events/%s.scale", pmu, alias);
	char *unit = sysfs_text(PMU_DIR "/%s/events/%s.unit", pmu, alias);
	int err = terms ? 0 : fail("cannot read " PMU_DIR "/%s/events/%s", pmu, alias);

	event_set_unit(event, unit ?: "", scale ? strtod(scale, NULL) : 1);
	while (!err && rest)
		err = apply_term(pmu, strsep(&rest, ","), &event->encoding);
	free(unit);
	free(scale);
	free(terms);
	return err;
}

bool pmu_parse_raw(const char *pmu, const char *word, u64 *config)
{
	return *word == 'r' && !pmu_has_alias(pmu, word) && !has_file(pmu, "format/", word) &&
	       parse_u64(word + 1, 16, config);
}

bool pmu_has_term(const char *pmu, struct span term)
{
	const char *equals = memchr(term.at, '=', term.len);
	char *name = xstrndup(term.at, equals ? (size_t)(equals - term.at) : term.len);
	u64 config;
	bool found = has_file(pmu, "format/", name) || config_index(name) >= 0 ||
		     skip_prefix(term.at, CPU_TERM) ||
		     (!equals && (pmu_has_alias(pmu, name) || pmu_parse_raw(pmu, name, &config)));

	free(name);
	return found;
}

bool pmu_takes(const char *pmu, const char *terms)
{
	char *copy = xstrdup(terms), *rest = copy;
	bool takes = true;

	while (takes && rest) {
		char *value = strsep(&rest, ","), *term = strsep(&value, "=");
		char *format = value ? sysfs_text(PMU_DIR "/%s/format/%s", pmu, term) : NULL;
		int width = format ? fill_bits(format, 0, &(struct encoding){}) : -1;

		takes = value ? width == 64 || (width > 0 && !(strtoull(value, NULL, 0) >> width)) :
				pmu_has_alias(pmu, term);
		free(format);
	}
	free(copy);
	return takes;
}

/* Apply either the terms that set a whole config word, or all the others. */
static int apply_terms(const char *pmu, const char *terms, bool whole_words, struct event *event)
{
	char *copy = xstrdup(terms), *rest = *copy ? copy : NULL;
	int err = 0;

	while (!err && rest) {
		char *term = strsep(&rest, ",");
		u64 config;
		bool raw = pmu_parse_raw(pmu, term, &config);

		if ((raw || skip_prefix(term, "config")) != whole_words ||
		    skip_prefix(term, CPU_TERM))
			continue;
		if (raw)
			event->encoding.config[0] = config;
		else if (pmu_has_alias(pmu, term))
			err = apply_alias(pmu, term, event);
		else
			err = apply_term(pmu, term, &event->encoding);
	}
	free(copy);
	return err;
}

/* As in perf, "cmask=1,r10e" keeps its cmask: whole words go in first, and fields on top. */
int pmu_configure(const char *pmu, const char *terms, struct event *event)
{
	event->encoding.type = sysfs_number(-1, PMU_DIR "/%s/type", pmu);
	return apply_terms(pmu, terms, true, event) ?: apply_terms(pmu, terms, false, event);
}

static bool read_cpuset(const char *pmu, const char *file, struct cpuset *set)
{
	char *list = sysfs_text(PMU_DIR "/%s/%s", pmu, file);

	if (!list)
		return false;
	cpuset_parse(set, list);
	free(list);
	return true;
}

/* How much two CPUs share: 0 nothing, 1 a socket, 2 a die, 3 a core, 4 everything. */
static int closeness(const struct target_id *a, const struct target_id *b)
{
	if (a->socket != b->socket)
		return 0;
	if (a->die != b->die)
		return 1;
	return a->core != b->core ? 2 : 3 + (a->cpu == b->cpu);
}

/*
 * A cpumask has one CPU for each device. If -C leaves that CPU out, any chosen
 * CPU that is closer to it than to the other devices' CPUs stands in.
 */
static void count_on_devices(const struct cpuset *mask, struct plan *plan, int index)
{
	struct target_id *owners = xcalloc(MAX_CPUS, sizeof(*owners));
	int nr = 0;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (mask->has[cpu])
			owners[nr++] = machine_locate(cpu);
	for (int i = 0; i < nr; i++) {
		int best = 0, chosen = -1;

		for (int j = 0; j < nr; j++)
			if (j != i && closeness(&owners[i], &owners[j]) > best)
				best = closeness(&owners[i], &owners[j]);
		for (int target = 0; target < plan->targets.nr; target++) {
			if (closeness(&owners[i], &plan->targets.list[target].id) > best) {
				best = closeness(&owners[i], &plan->targets.list[target].id);
				chosen = target;
			}
		}
		if (chosen >= 0)
			targets_add_counter(&plan->targets, chosen, index);
	}
	free(owners);
}

/* Narrow @set to what the term "cpu=" names, if the event has it: a range, or a core PMU's CPUs. */
static bool narrow_by_term(const struct event *event, struct cpuset *set, bool limited)
{
	const char *term = strstr(event->id.base, "," CPU_TERM);
	struct cpuset named = {};
	char *value;

	if (!term)
		return limited;
	term += strlen("," CPU_TERM);
	value = xstrndup(term, strcspn(term, ","));
	if (!cpuset_parse(&named, value) && !read_cpuset(value, "cpus", &named))
		named = (struct cpuset){};
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		set->has[cpu] = named.has[cpu] && (!limited || set->has[cpu]);
	free(value);
	return true;
}

void pmu_add_counters(const char *pmu, struct plan *plan, int index)
{
	struct encoding *encoding = &plan->events[index].encoding;
	struct cpuset set;
	bool limited;

	if (pmu && read_cpuset(pmu, "cpumask", &set)) {
		encoding->on_device = true;
		count_on_devices(&set, plan, index);
		return;
	}
	limited = narrow_by_term(&plan->events[index], &set, pmu && read_cpuset(pmu, "cpus", &set));
	for (int target = 0; target < plan->targets.nr; target++)
		if (!limited || set.has[plan->targets.list[target].id.cpu])
			targets_add_counter(&plan->targets, target, index);
	encoding->any_cpu = !limited && !plan->cpu_list;
}
