// SPDX-License-Identifier: GPL-2.0
/* PMUs, their events and their formats, as sysfs describes them. */
#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/machine.h"
#include "pmu/pmu.h"

#define SLOTS		0x0400
#define RETIRING	0x8000
/* Enough work for Retiring to be well over the register's step, which is 1/255 of the slots. */
#define ROUNDS		100000

static bool has_file(const char *pmu, const char *folder, const char *name)
{
	char *path = xasprintf(PMU_DIR "/%s/%s%s", pmu, folder, name);
	bool found = *name && !strpbrk(name, "./") && !access(path, F_OK);

	free(path);
	return found;
}

/* On the reader itself and in user mode, which takes the least privilege. */
static int open_own(u64 config, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* An event that was never scheduled, because another program holds "slots", proves nothing. */
static bool counts_nothing(int leader, int fd)
{
	struct {
		u64 count, enabled, running;
	} data;

	if (ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		return false;
	for (int i = 0; i < ROUNDS; i++)
		asm volatile("");
	return read(fd, &data, sizeof(data)) == sizeof(data) && data.running && !data.count;
}

static bool fails_trial(void)
{
	int leader = open_own(SLOTS, -1), fd = leader < 0 ? -1 : open_own(RETIRING, leader);
	bool fails = fd < 0 ? errno == EINVAL || errno == ENOENT : counts_nothing(leader, fd);

	if (fd >= 0)
		close(fd);
	if (leader >= 0)
		close(leader);
	return fails;
}

/*
 * A kernel without td_is_visible() in arch/x86/events/intel/core.c lists "slots" and "topdown-*"
 * by the CPU's model, also in a guest that lacks the PERF_METRICS register. Only a trial tells.
 * Such an event is taken to be absent, as it is under a kernel that knows better.
 */
static bool is_dead(const char *pmu, const char *alias)
{
	static int dead = -1;

	if (strcmp(pmu, "cpu") != 0 || !(!strcmp(alias, "slots") || skip_prefix(alias, "topdown-")))
		return false;
	if (dead < 0)
		dead = has_file(pmu, "events/", "slots") && machine_is_virtual() && fails_trial();
	return dead;
}

void pmu_list(struct names *pmus)
{
	sysfs_list(pmus, PMU_DIR);
}

static struct names all_pmus;

void pmu_rescan(void)
{
	names_free(&all_pmus);
	pmu_list(&all_pmus);
	all_pmus.list = xreallocarray(all_pmus.list, all_pmus.nr + 1, sizeof(*all_pmus.list));
	all_pmus.list[all_pmus.nr] = NULL;
}

char * const *pmu_names(void)
{
	if (!all_pmus.list)
		pmu_rescan();
	return all_pmus.list;
}

void pmu_list_aliases(const char *pmu, struct names *aliases)
{
	struct names listed;

	*aliases = (struct names){};
	sysfs_list(&listed, PMU_DIR "/%s/events", pmu);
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
	*pmus = (struct names){};
	if (pmu_exists(name))
		names_add(pmus, name);
	for (int shortened = 0; !pmus->nr && shortened <= 1; shortened++) {
		for_each_pmu(pmu) {
			const char *stem = shortened ? skip_prefix(pmu, "uncore_") : pmu;

			if (stem && pmu_is_called(stem, name))
				names_add(pmus, pmu);
		}
	}
}

bool pmu_exists(const char *pmu)
{
	return has_file(pmu, "", "type");
}

/* Every core PMU lists its CPUs, under whatever name, unless it is the plain "cpu". */
void pmu_find_cores(struct cores *cores)
{
	for_each_pmu(name) {
		struct pmu pmu = { .kind = PMU_CORE };

		snprintf(pmu.name, sizeof(pmu.name), "%s", name);
		if (!strcmp(pmu.name, "cpu") || has_file(pmu.name, "", "cpus"))
			cores_add(cores, &pmu);
	}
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
	const struct cores *cores = &plan->machine.cores;

	return cores->nr && cores->list->hybrid && (!cores->list->small || plan_opens_on_tasks(plan));
}

bool pmu_has_alias(const char *pmu, const char *alias)
{
	return has_file(pmu, "events/", alias) && !is_dead(pmu, alias);
}

void pmu_suggest(const char *pmu, const char *folder, struct suggestion *hint)
{
	struct names names;

	sysfs_list(&names, PMU_DIR "/%s/%s", pmu, folder);
	for (int i = 0; i < names.nr; i++)
		if (!is_dead(pmu, names.list[i]))
			suggestion_offer(hint, names.list[i]);
	names_free(&names);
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

static int unknown_term(const char *pmu, const char *term, struct reason *why)
{
	struct suggestion hint = { .typed = term };

	pmu_suggest(pmu, "events", &hint);
	pmu_suggest(pmu, "format", &hint);
	if (*hint.best)
		return refuse(why, -EXIT_USAGE, "%s has no event or term '%s'; did you mean '%s'?",
			      pmu, term, hint.best);
	return refuse(why, -EXIT_USAGE, "%s has no event or term '%s'; 'pstat-read list' shows its events",
		      pmu, term);
}

/* "NAME=VALUE", or "NAME" for a value of 1. */
static int apply_term(const char *pmu, char *text, struct encoding *encoding, struct reason *why)
{
	const char *term = strsep(&text, "=");
	int field = config_index(term), width;
	u64 value = 1;
	char *format;

	if (text && !parse_u64(text, skip_prefix(text, "0x") ? 16 : 10, &value))
		return refuse(why, -EXIT_USAGE, "'%s' takes a number such as 12 or 0x0c, not '%s'",
			      term, text);
	if (field >= 0) {
		encoding->config[field] = value;
		return 0;
	}
	format = sysfs_text(PMU_DIR "/%s/format/%s", pmu, term);
	if (!format)
		return unknown_term(pmu, term, why);
	width = fill_bits(format, value, encoding);
	free(format);
	if (width < 0)
		return refuse(why, -1, "the term '%s' has a format that is not supported", term);
	if (width < 64 && value >> width)
		return refuse(why, -EXIT_USAGE, "the value of '%s' is too large: the most is %#llx",
			      term, (1ULL << width) - 1);
	return 0;
}

static int apply_alias(const char *pmu, const char *alias, struct event *event, struct reason *why)
{
	char *terms = sysfs_text(PMU_DIR "/%s/events/%s", pmu, alias), *rest = terms;
	char *scale = sysfs_text(PMU_DIR "/%s/events/%s.scale", pmu, alias);
	char *unit = sysfs_text(PMU_DIR "/%s/events/%s.unit", pmu, alias);
	int err = terms ? 0 : refuse(why, -1, "cannot read " PMU_DIR "/%s/events/%s", pmu, alias);

	event_set_unit(event, unit ?: "", scale ? strtod(scale, NULL) : 1);
	while (!err && rest)
		err = apply_term(pmu, strsep(&rest, ","), &event->encoding, why);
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

/* Apply either the terms that set a whole config word, or all the others. */
static int apply_terms(const char *pmu, const char *terms, bool whole_words, struct event *event,
		       struct reason *why)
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
			err = apply_alias(pmu, term, event, why);
		else
			err = apply_term(pmu, term, &event->encoding, why);
	}
	free(copy);
	return err;
}

/* As in perf, "cmask=1,r10e" keeps its cmask: whole words go in first, and fields on top. */
int pmu_configure(const char *pmu, const char *terms, struct event *event, struct reason *why)
{
	event->encoding.type = sysfs_number(-1, PMU_DIR "/%s/type", pmu);
	return apply_terms(pmu, terms, true, event, why) ?:
	       apply_terms(pmu, terms, false, event, why);
}
