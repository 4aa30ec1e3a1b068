// SPDX-License-Identifier: GPL-2.0
/* Looking a name up: among the kernel's events first, and then in the catalogue. */
#include <errno.h>
#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "util/buffer.h"
#include "core/event_list.h"
#include "pmu/lookup.h"
#include "pmu/memory.h"
#include "pmu/pmu.h"
#include "pmu/sysfs.h"

static bool is_compatible(const char *pmu, const char *pattern)
{
	char *identifier = sysfs_text(PMU_DIR "/%s/identifier", pmu);
	char *whole = xasprintf("^(%s)$", pattern);
	bool found = false;
	regex_t regex;

	if (identifier && !strchr(pattern, '{') &&
	    !regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB)) {
		found = !regexec(&regex, identifier, 0, NULL, 0);
		regfree(&regex);
	}
	free(whole);
	free(identifier);
	return found;
}

bool alias_is_for(const struct plan *plan, const struct entry *entry, const char *pmu)
{
	const struct pmu *core = cores_find(&plan->machine.cores, pmu);
	const char *compat = entry_field(entry, "Compat");
	char unit[MAX_UNIT];

	/* On Arm the catalogue is that of one kind of core. */
	if (core)
		return entry_is_for_core(entry, core) &&
		       (!plan->machine.cpu.midr || core == plan->machine.cores.list);
	entry_pmu(entry, unit);
	return !unit_is_core(unit) && pmu_is_called(pmu, unit) &&
	       (!compat || is_compatible(pmu, compat));
}

const struct entry *alias_find_loaded(const struct plan *plan, const char *pmu, struct span name)
{
	const struct entries *events = &vendor_of(&plan->machine.cpu)->events;
	const struct entry *entry;
	int at = 0;

	while ((entry = entries_next(events, name, &at)))
		if (alias_is_for(plan, entry, pmu))
			break;
	return entry;
}

/* Add the PMUs that have the catalogue's event @name to the empty @pmus. */
static void find_in_catalog(const struct plan *plan, const char *name, struct names *pmus)
{
	const struct cores *cores = &plan->machine.cores;

	if (!vendor_has_event(vendor_of(&plan->machine.cpu), name))
		return;
	for (int i = 0; i < cores->nr; i++)
		if (alias_find_loaded(plan, cores->list[i].name, span_of(name)))
			names_add(pmus, cores->list[i].name);
	if (pmus->nr)
		return;
	for_each_pmu(pmu)
		if (alias_find_loaded(plan, pmu, span_of(name)))
			names_add(pmus, pmu);
}

char *alias_expand(const struct plan *plan, const char *pmu, const char *terms,
		   const struct entry **found)
{
	struct buf rest = {};
	char *own, *all;

	*found = NULL;
	for (const char *at = terms; *at;) {
		struct span term = next_item(&at, ',');
		char *name = xstrndup(term.at, term.len);
		const struct entry *entry = NULL;

		if (!*found && !strchr(name, '=') && !pmu_has_term(pmu, term) &&
		    vendor_has_event(vendor_of(&plan->machine.cpu), name))
			entry = alias_find_loaded(plan, pmu, term);
		if (entry)
			*found = entry;
		else
			buf_printf(&rest, ",%s", name);
		free(name);
	}
	own = *found ? entry_terms(vendor_of(&plan->machine.cpu), *found) : NULL;
	all = own ? xasprintf("%s%s", own, buf_string(&rest)) :
		    vendor_any_broken() ? NULL : xstrdup(terms);
	free(own);
	buf_free(&rest);
	return all;
}

/* Whether @pmu has every one of @terms, and every term of a catalogue's event among them. */
static bool alias_accepts(const struct plan *plan, const char *pmu, const char *terms)
{
	const struct entry *entry;
	char *all = alias_expand(plan, pmu, terms, &entry);
	bool accepted = all;

	for (const char *at = all; accepted && *at;)
		accepted = pmu_has_term(pmu, next_item(&at, ','));
	free(all);
	return accepted;
}

/* Where tracefs is mounted by itself, and where debugfs brings it along. */
static const char * const tracefs[] = {
	"/sys/kernel/tracing/events", "/sys/kernel/debug/tracing/events"
};

/* NULL with errno set, to EACCES if any is there but closed to us. */
static const char *tracefs_events(void)
{
	int err = ENOENT;

	for (size_t i = 0; i < ARRAY_SIZE(tracefs); i++) {
		if (!access(tracefs[i], R_OK | X_OK))
			return tracefs[i];
		err = errno == EACCES ? EACCES : err;
	}
	errno = err;
	return NULL;
}

static void match_tracepoints(const char *folder, const char *pattern, struct names *found)
{
	const char *colon = strchr(pattern, ':');
	char *path = xasprintf("%s/%.*s/%s/id", folder, (int)(colon - pattern), pattern, colon + 1);
	glob_t matches = {};

	glob(path, 0, NULL, &matches);
	for (size_t i = 0; i < matches.gl_pathc; i++) {
		char *name = matches.gl_pathv[i] + strlen(folder) + 1;

		*strrchr(name, '/') = '\0';
		*strchr(name, '/') = ':';
		names_add(found, name);
	}
	globfree(&matches);
	free(path);
}

int tracepoints_find(const char *pattern, struct names *found, struct reason *why)
{
	const char *folder = tracefs_events();
	struct suggestion hint = { .typed = pattern };
	struct names all = {};

	*found = (struct names){};
	if (!folder)
		return refuse(why, -EACCES, errno == EACCES ?
			      "tracefs is closed to this user: run as root" :
			      "tracefs is not mounted: run 'mount -t tracefs none /sys/kernel/tracing'");
	if (!strchr(pattern, '/'))
		match_tracepoints(folder, pattern, found);
	if (found->nr)
		return 0;
	match_tracepoints(folder, "*:*", &all);
	for (int i = 0; i < all.nr; i++)
		suggestion_offer(&hint, all.list[i]);
	names_free(&all);
	if (*hint.best)
		return refuse(why, -ENOENT, "did you mean '%s'?", hint.best);
	return refuse(why, -ENOENT, "'pstat-read list tracepoint' shows those that there are");
}

long tracepoint_id(const char *name)
{
	const char *colon = strchr(name, ':'), *folder = tracefs_events();

	return !folder ? -1 :
	       sysfs_number(-1, "%s/%.*s/%s/id", folder, (int)(colon - name), name, colon + 1);
}

static bool parse_raw(const char *name, u64 *config)
{
	bool raw = pmu_parse_raw("cpu", name, config);

	for_each_pmu(pmu)
		raw = raw && !pmu_has_alias(pmu, name);
	return raw;
}

static bool find_built_in(const struct plan *plan, const char *name, struct generic_event *event)
{
	const struct raw_event *raw = family_event(family_of(&plan->machine.cpu), name);

	if (generic_find(name, event))
		return true;
	*event = (struct generic_event){ .type = PERF_TYPE_RAW, .config = raw ? raw->config : 0 };
	return raw || parse_raw(name, &event->config);
}

/* The event in "EVENT,TERMS". To be freed. */
static char *first_term(const struct event_name *name)
{
	return xstrndup(name->base, strcspn(name->base, ","));
}

/* Add the PMUs for which sysfs lists the event @alias. */
static void find_in_sysfs(const char *alias, struct names *found)
{
	for_each_pmu(pmu)
		if (pmu_has_alias(pmu, alias))
			names_add(found, pmu);
}

/* Vendors write CPU_CYCLES and TSC for what sysfs calls cpu_cycles and tsc. */
static void find_on_pmus(const struct plan *plan, struct event_name *name, bool with_catalog,
			 struct meaning *meaning)
{
	char *event = first_term(name);

	find_in_sysfs(event, &meaning->pmus);
	if (!meaning->pmus.nr) {
		lower_case(event);
		if (strncmp(event, name->base, strlen(event)) != 0)
			find_in_sysfs(event, &meaning->pmus);
		if (meaning->pmus.nr)
			memcpy(name->base, event, strlen(event));
	}
	if (!meaning->pmus.nr && with_catalog) {
		find_in_catalog(plan, event, &meaning->pmus);
		meaning->one_sum = meaning->pmus.nr &&
				   !cores_find(&plan->machine.cores, *meaning->pmus.list);
	}
	meaning->kind = meaning->pmus.nr ? NAME_ON_PMUS : NAME_UNKNOWN;
	free(event);
}

/* A wildcard may take in PMUs of other kinds, which lack the event. */
static void keep_accepting(const struct plan *plan, const char *terms, struct names *pmus)
{
	struct names accepting = {};

	for (int i = 0; i < pmus->nr; i++)
		if (alias_accepts(plan, pmus->list[i], terms))
			names_add(&accepting, pmus->list[i]);
	if (accepting.nr) {
		names_free(pmus);
		*pmus = accepting;
	}
}

static void find_on_named_pmus(const struct plan *plan, struct event_name *name, bool with_catalog,
			       struct meaning *meaning)
{
	struct event_name bare = *name;
	bool on_cores;

	pmu_list_instances(name->pmu, &meaning->pmus);
	if (!meaning->pmus.nr) {
		event_name_drop_pmu(&bare, span_of(name->pmu));
		find_on_pmus(plan, &bare, with_catalog, meaning);
		*name = meaning->kind ? bare : *name;
		return;
	}
	on_cores = cores_find(&plan->machine.cores, *meaning->pmus.list);
	if (on_cores && find_built_in(plan, name->base, &meaning->built_in) &&
	    meaning->built_in.type != PERF_TYPE_SOFTWARE) {
		meaning->kind = NAME_BUILT_IN;
		return;
	}
	if (strpbrk(name->pmu, WILDCARDS))
		keep_accepting(plan, name->base, &meaning->pmus);
	meaning->kind = NAME_ON_PMUS;
	meaning->one_sum = !cores_find(&plan->machine.cores, *meaning->pmus.list);
}

/* In "cycles:x" the letters are meant for modifiers. */
static bool has_bad_modifier(const struct plan *plan, const struct event_name *name)
{
	struct event_name before = {};
	struct meaning meaning;

	span_append(before.base, sizeof(before.base),
		    (struct span){ name->base, strcspn(name->base, ":") });
	lookup_name(plan, &before, strchr(before.base, '.'), &meaning);
	names_free(&meaning.pmus);
	return meaning.kind != NAME_UNKNOWN;
}

void lookup_name(const struct plan *plan, struct event_name *name, bool with_catalog,
		 struct meaning *meaning)
{
	*meaning = (struct meaning){};
	if (*name->pmu)
		find_on_named_pmus(plan, name, with_catalog, meaning);
	else if (flow_of(name->base) < NR_FLOWS)
		meaning->kind = NAME_MEMORY;
	else if (find_built_in(plan, name->base, &meaning->built_in))
		meaning->kind = NAME_BUILT_IN;
	else if (timer_find(name->base, NULL))
		meaning->kind = NAME_TIMER;
	else if (strchr(name->base, ':'))
		meaning->kind = has_bad_modifier(plan, name) ? NAME_UNKNOWN : NAME_TRACEPOINT;
	else
		find_on_pmus(plan, name, with_catalog, meaning);
}

static enum availability probe(const struct plan *plan, const struct pmu *core,
			       const struct event_name *name, struct meaning *meaning)
{
	const struct memory_driver *driver;
	struct reason why;
	const char *pmu;
	bool on_core;

	switch (meaning->kind) {
	case NAME_ON_PMUS:
		on_core = !*name->pmu && cores_find(&plan->machine.cores, *meaning->pmus.list);
		pmu = on_core ? core->name : *meaning->pmus.list;
		if (names_find(&meaning->pmus, pmu) < 0 || !alias_accepts(plan, pmu, name->base))
			return UNAVAILABLE;
		return on_core ? AVAILABLE_ON_CORE : AVAILABLE;
	case NAME_MEMORY:
		driver = memory_driver_find();
		return driver && driver->events[flow_of(name->base)][0] ? AVAILABLE : UNAVAILABLE;
	case NAME_TRACEPOINT:
		return tracepoints_find(name->base, &meaning->pmus, &why) ? UNAVAILABLE : AVAILABLE;
	case NAME_BUILT_IN:
		if (*name->pmu || meaning->built_in.type == PERF_TYPE_SOFTWARE)
			return AVAILABLE;
		return core ? AVAILABLE_ON_CORE : UNAVAILABLE;
	default:
		return meaning->kind == NAME_UNKNOWN ? UNAVAILABLE : AVAILABLE;
	}
}

enum availability lookup_probe(const struct plan *plan, const struct pmu *core, const char *text,
			       bool with_catalog)
{
	enum availability found;
	struct event_name name;
	struct meaning meaning;

	if (event_name_parse(&name, &text) || *text || name.unsupported)
		return UNAVAILABLE;
	lookup_name(plan, &name, with_catalog, &meaning);
	found = probe(plan, core, &name, &meaning);
	names_free(&meaning.pmus);
	return found;
}

void lookup_suggest(struct suggestion *hint)
{
	struct generic_event generic;

	suggestion_offer(hint, MEMORY_READS);
	suggestion_offer(hint, MEMORY_WRITES);
	for (size_t n = 0; generic_nth(n, &generic); n++) {
		suggestion_offer(hint, generic.name);
		suggestion_offer(hint, generic.alias ?: generic.name);
	}
	for_each_pmu(pmu)
		pmu_suggest(pmu, "events", hint);
}

static int unknown_pmu(const char *name)
{
	struct suggestion hint = { .typed = name };
	struct reason why;

	if (!strcmp(name, PSTAT_PMU_NAME)) {
		memory_explain_absence(&why);
		return fail("there is no PMU '%s': %s", name, why.text);
	}
	for_each_pmu(pmu)
		suggestion_offer(&hint, pmu);
	if (*hint.best)
		return refuse_usage("there is no PMU '%s'; did you mean '%s'?", name, hint.best);
	return refuse_usage("there is no PMU '%s'; 'pstat-read list' shows what this machine has",
			    name);
}

bool lookup_explain_absent_pmu(const struct plan *plan, const char *name, struct reason *why)
{
	struct vendor *vendor = vendor_of(&plan->machine.cpu);
	char unit[MAX_UNIT];
	struct names pmus = {};
	int at = 0, nr;

	find_in_catalog(plan, name, &pmus);
	nr = pmus.nr;
	names_free(&pmus);
	if (nr || !vendor_has_event(vendor, name))
		return false;
	entry_pmu(entries_next(&vendor->events, span_of(name), &at), unit);
	if (unit_is_core(unit) && !plan->machine.cores.nr)
		reason_set(why, NO_CORE_PMU);
	else
		reason_set(why, "this machine does not show the PMU %s that %.100s is on%s",
			   *unit ? unit : "of the cores", name,
			   unit_is_core(unit) ? "" :
			   ": load its driver, or measure outside a virtual machine");
	return true;
}

static int unknown_event(const struct plan *plan, const char *name)
{
	struct vendor *vendor = vendor_of(&plan->machine.cpu);
	struct suggestion hint = { .typed = name };
	struct reason why;

	if (lookup_explain_absent_pmu(plan, name, &why))
		return fail("cannot count %s: %s", name, why.text);
	lookup_suggest(&hint);
	if (*hint.best)
		reason_set(&why, "did you mean '%s'? 'pstat-read list' shows them all", hint.best);
	else if (!vendor_explain_unknown(vendor, name, false, &why) ||
		 !(strpbrk(name, "._") || vendor->folder))
		reason_set(&why, "'pstat-read list' shows what this machine has");
	return vendor_any_broken() ? -1 : refuse_usage("unknown event '%s'; %s", name, why.text);
}

int lookup_refuse(const struct plan *plan, const struct event_name *name)
{
	const char *colon = strchr(name->base, ':');
	char *event;
	int err;

	if (vendor_any_broken())
		return -1;
	if (*name->pmu)
		return unknown_pmu(name->pmu);
	if (colon)
		return refuse_usage("in '%.200s', '%.20s' is not supported: " MODIFIERS_ARE,
				    name->base, colon + 1);
	event = first_term(name);
	err = unknown_event(plan, event);
	free(event);
	return err;
}
