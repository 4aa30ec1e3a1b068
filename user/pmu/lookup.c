// SPDX-License-Identifier: GPL-2.0
/* Looking a name up: among the kernel's events first, and then in the catalogue. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/fields.h"
#include "catalog/nearest.h"
#include "core/event_list.h"
#include "pmu/aliases.h"
#include "pmu/lookup.h"
#include "pmu/memory.h"
#include "pmu/pmu.h"
#include "pmu/tracepoints.h"

static bool parse_raw(const char *name, u64 *config)
{
	bool raw = pmu_parse_raw("cpu", name, config);
	struct names pmus;

	if (!raw)
		return false;
	pmu_list(&pmus);
	for (int i = 0; raw && i < pmus.nr; i++)
		raw = !pmu_has_alias(pmus.list[i], name);
	names_free(&pmus);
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

static void find_in_sysfs(const char *alias, struct names *found)
{
	struct names pmus;

	if (strchr(alias, '.'))
		return;
	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++)
		if (pmu_has_alias(pmus.list[i], alias))
			names_add(found, pmus.list[i]);
	names_free(&pmus);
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
		alias_list_pmus(plan, event, &meaning->pmus);
		meaning->one_sum = meaning->pmus.nr &&
				   !cores_find(&plan->machine.cores, *meaning->pmus.list);
	}
	meaning->kind = meaning->pmus.nr ? NAME_ON_PMUS : NAME_UNKNOWN;
	free(event);
}

/* A wildcard may take in PMUs of other kinds, which lack the event. */
static void keep_accepting(const struct plan *plan, const char *terms, struct names *pmus)
{
	struct names kept = {};

	for (int i = 0; i < pmus->nr; i++)
		if (alias_accepts(plan, pmus->list[i], terms))
			names_add(&kept, pmus->list[i]);
	if (kept.nr) {
		names_free(pmus);
		*pmus = kept;
	}
}

static void find_on_named_pmus(const struct plan *plan, struct event_name *name, bool with_catalog,
			       struct meaning *meaning)
{
	struct event_name turned = *name;
	bool on_cores;

	pmu_list_instances(name->pmu, &meaning->pmus);
	if (!meaning->pmus.nr) {
		event_name_drop_pmu(&turned, span_of(name->pmu));
		find_on_pmus(plan, &turned, with_catalog, meaning);
		*name = meaning->kind ? turned : *name;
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

static enum availability probe_pmus(const struct plan *plan, const struct pmu *core,
				    const struct event_name *name, const struct names *pmus)
{
	bool on_core = !*name->pmu && cores_find(&plan->machine.cores, *pmus->list);
	const char *pmu = on_core ? core->name : *pmus->list;

	if (names_find(pmus, pmu) < 0 || !alias_accepts(plan, pmu, name->base))
		return UNAVAILABLE;
	return on_core ? AVAILABLE_ON_CORE : AVAILABLE;
}

static enum availability probe_memory(enum flow flow)
{
	const struct memory_driver *driver = memory_driver_find();

	return driver && driver->events[flow][0] ? AVAILABLE : UNAVAILABLE;
}

enum availability lookup_probe(const struct plan *plan, const struct pmu *core, const char *text,
			       bool with_catalog)
{
	enum availability found = UNAVAILABLE;
	struct event_name name;
	struct meaning meaning;
	struct reason why;

	if (event_name_parse(&name, &text) || *text || name.unsupported)
		return UNAVAILABLE;
	lookup_name(plan, &name, with_catalog, &meaning);
	if (meaning.kind == NAME_ON_PMUS)
		found = probe_pmus(plan, core, &name, &meaning.pmus);
	else if (meaning.kind == NAME_MEMORY)
		found = probe_memory(flow_of(name.base));
	else if (meaning.kind == NAME_TRACEPOINT)
		found = tracepoints_find(name.base, &meaning.pmus, &why) ? UNAVAILABLE : AVAILABLE;
	else if (meaning.kind == NAME_BUILT_IN && !*name.pmu &&
		 meaning.built_in.type != PERF_TYPE_SOFTWARE)
		found = core ? AVAILABLE_ON_CORE : UNAVAILABLE;
	else if (meaning.kind != NAME_UNKNOWN)
		found = AVAILABLE;
	names_free(&meaning.pmus);
	return found;
}

void lookup_suggest(struct suggestion *hint)
{
	struct names pmus, aliases;
	struct generic_event generic;

	suggestion_offer(hint, MEMORY_READS);
	suggestion_offer(hint, MEMORY_WRITES);
	for (size_t n = 0; generic_nth(n, &generic); n++) {
		suggestion_offer(hint, generic.name);
		suggestion_offer(hint, generic.alias ?: generic.name);
	}
	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++) {
		pmu_list_aliases(pmus.list[i], &aliases);
		for (int j = 0; j < aliases.nr; j++)
			suggestion_offer(hint, aliases.list[j]);
		names_free(&aliases);
	}
	names_free(&pmus);
}

static int unknown_pmu(const char *name)
{
	struct suggestion hint = { .typed = name };
	struct reason why;
	struct names pmus;

	if (!strcmp(name, PSTAT_PMU_NAME)) {
		memory_explain_absence(&why);
		return fail("there is no PMU '%s': %s", name, why.text);
	}
	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++)
		suggestion_offer(&hint, pmus.list[i]);
	names_free(&pmus);
	if (*hint.best)
		return refuse_usage("there is no PMU '%s'; did you mean '%s'?", name, hint.best);
	return refuse_usage("there is no PMU '%s'; 'pstat-read list' shows what this machine has",
			    name);
}

bool lookup_explain_absent_pmu(const struct plan *plan, const char *name, struct reason *why)
{
	struct vendor *vendor = vendor_of(&plan->machine.cpu);
	char unit[MAX_UNIT];
	struct names pmus;
	int at = 0, nr;

	alias_list_pmus(plan, name, &pmus);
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
	struct suggestion hint = { .typed = name };
	struct reason why;

	if (lookup_explain_absent_pmu(plan, name, &why))
		return fail("cannot count %s: %s", name, why.text);
	lookup_suggest(&hint);
	if (!*hint.best && vendor_explain_unknown(vendor_of(&plan->machine.cpu), name, false, &why) &&
	    (strpbrk(name, "._") || vendor_of(&plan->machine.cpu)->folder))
		return vendor_any_broken() ? -1 :
					     refuse_usage("unknown event '%s'; %s", name, why.text);
	if (vendor_any_broken())
		return -1;
	if (*hint.best)
		return refuse_usage("unknown event '%s'; did you mean '%s'? 'pstat-read list' shows them all",
				    name, hint.best);
	return refuse_usage("unknown event '%s'; 'pstat-read list' shows what this machine has",
			    name);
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
