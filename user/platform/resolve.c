// SPDX-License-Identifier: GPL-2.0
/* Encoding named events, placing their counters, and forming their groups. */
#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"
#include "model/event_list.h"
#include "model/generic.h"
#include "platform/memory.h"
#include "platform/pmu.h"
#include "platform/resolve.h"

static bool is_hybrid(const struct run *run, const char *name)
{
	const struct pmu *pmu = name ? cores_find(&run->cores, name) : NULL;

	return pmu && pmu->hybrid;
}

/* @pmu may be NULL. With @qualified, the name says which PMU the event was found on. */
static struct event *add_event(struct run *run, const struct listed_event *listed, const char *pmu,
			       const char *base, bool qualified)
{
	const char *modifiers = listed->name.modifiers;
	char *full = pmu ? xasprintf("%s/%s/%s", pmu, base, modifiers) :
			   xasprintf("%s%s%s", base, *modifiers ? ":" : "", modifiers);
	/* The parser cuts terms that are too long, and a label would hide that. */
	const char *name = strlen(base) > MAX_NAME ? full :
			   listed->label ?: qualified ? full : listed->text;
	int index = run_add_event(run, name);

	if (index >= 0) {
		event_set_spelling(&run->events[index], full, &run->cores);
		pmu_add_counters(pmu, run, index);
	}
	free(full);
	return index < 0 ? NULL : &run->events[index];
}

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

/* A generic name, rNNN, or a name from the CPU family's table. */
static bool find_builtin(const struct run *run, const char *name, struct generic_event *builtin)
{
	const struct raw_event *raw = family_event(family_of(&run->cpu), name);

	if (generic_find(name, builtin))
		return true;
	*builtin = (struct generic_event){ .type = PERF_TYPE_RAW, .config = raw ? raw->config : 0 };
	return raw || parse_raw(name, &builtin->config);
}

static int add_builtin(struct run *run, const struct listed_event *listed, const char *pmu,
		       const struct generic_event *builtin)
{
	struct event *event = add_event(run, listed, pmu, listed->name.base,
					pmu && !*listed->name.pmu);
	struct encoding *encoding;

	if (!event || (is_hybrid(run, pmu) && pmu_configure(pmu, "", event)))
		return -1;
	encoding = &event->encoding;
	encoding->config[0] = builtin->config;
	/* A hybrid PMU's type stays as that of a raw event, and extends a generic one's config. */
	if (is_hybrid(run, pmu) && builtin->type == PERF_TYPE_RAW)
		return 0;
	encoding->config[0] |= (u64)encoding->type << PERF_PMU_TYPE_SHIFT;
	encoding->type = builtin->type;
	if (builtin->type == PERF_TYPE_SOFTWARE && builtin->config <= PERF_COUNT_SW_TASK_CLOCK)
		event_set_unit(event, "msec", 1e-6);
	return 0;
}

static int add_builtin_to_cores(struct run *run, const struct listed_event *listed,
				const struct generic_event *builtin)
{
	int err = 0;

	if (builtin->type == PERF_TYPE_SOFTWARE || !pmu_must_be_named(&run->cores))
		return add_builtin(run, listed, NULL, builtin);
	for (int i = 0; !err && i < run->cores.nr; i++)
		err = add_builtin(run, listed, run->cores.list[i].name, builtin);
	return err;
}

static int add_from_sysfs(struct run *run, const struct listed_event *listed, const char *pmu,
			  const char *terms, bool qualified)
{
	struct event *event = add_event(run, listed, pmu, terms, qualified);

	return event ? pmu_configure(pmu, terms, event) : -1;
}

/* One event for each controller, all added up in the first. */
static int add_to_instances(struct run *run, const struct listed_event *listed,
			    const struct names *pmus, const char *terms)
{
	int head = run->nr_events;

	for (int i = 0; i < pmus->nr; i++) {
		int err = add_from_sysfs(run, listed, pmus->list[i], terms, false);

		if (err)
			return err;
		run->events[run->nr_events - 1].head = head;
	}
	return 0;
}

static int unknown_pmu(const char *name)
{
	struct suggestion hint = { .typed = name };
	struct reason why;
	struct names pmus;

	if (!strcmp(name, memory_drivers[0].pmu)) {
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

static int add_to_pmu(struct run *run, const struct listed_event *listed)
{
	const char *name = listed->name.pmu, *terms = listed->name.base;
	struct generic_event builtin;
	struct names pmus;
	int err;

	pmu_list_instances(name, &pmus);
	if (!pmus.nr)
		err = unknown_pmu(name);
	else if (cores_find(&run->cores, name) && find_builtin(run, terms, &builtin) &&
		 builtin.type != PERF_TYPE_SOFTWARE)
		err = add_builtin(run, listed, name, &builtin);
	else
		err = add_to_instances(run, listed, &pmus, terms);
	names_free(&pmus);
	return err;
}

/* One event for each scheduler of each controller, all added up in the first. */
static int add_memory(struct run *run, const struct listed_event *listed, bool reads)
{
	const struct memory_driver *driver = memory_driver_find();
	int head = run->nr_events, err = 0;
	const char * const *aliases;
	struct reason why;
	struct names pmus;

	if (!driver) {
		memory_explain_absence(&why);
		return fail("cannot count %s: %s", listed->name.base, why.text);
	}
	aliases = reads ? driver->reads : driver->writes;
	pmu_list_instances(driver->pmu, &pmus);
	for (int i = 0; !err && i < pmus.nr; i++) {
		for (int n = 0; !err && n < MAX_SCHEDULERS && aliases[n]; n++) {
			const char *pmu = pmus.list[i];
			struct event *event = add_event(run, listed, pmu, aliases[n], false);

			err = event ? pmu_configure(pmu, memory_terms(driver, pmu, reads, n), event) : -1;
			if (!err)
				event->head = head;
		}
	}
	names_free(&pmus);
	return err;
}

void resolve_suggest(struct suggestion *hint)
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

static int unknown_event(const char *name)
{
	struct suggestion hint = { .typed = name };

	resolve_suggest(&hint);
	if (*hint.best)
		return refuse_usage("unknown event '%s'; did you mean '%s'? 'pstat-read list' shows them all",
				    name, hint.best);
	return refuse_usage("unknown event '%s'; 'pstat-read list' shows what this machine has",
			    name);
}

/* A row for each PMU that has the alias: two drivers may be counting the same thing. */
static int add_alias(struct run *run, const struct listed_event *listed)
{
	int nr = 0, err = 0;
	struct names pmus;

	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++)
		nr += pmu_has_alias(pmus.list[i], listed->name.base);
	for (int i = 0; !err && i < pmus.nr; i++)
		if (pmu_has_alias(pmus.list[i], listed->name.base))
			err = add_from_sysfs(run, listed, pmus.list[i], listed->name.base,
					     nr > 1 || is_hybrid(run, pmus.list[i]));
	if (!nr)
		err = unknown_event(listed->name.base);
	names_free(&pmus);
	return err;
}

static int add_listed(struct run *run, const struct listed_event *listed)
{
	bool reads = !strcmp(listed->name.base, MEMORY_READS);
	struct generic_event builtin;

	if (*listed->name.pmu)
		return add_to_pmu(run, listed);
	if (reads || !strcmp(listed->name.base, MEMORY_WRITES))
		return add_memory(run, listed, reads);
	if (find_builtin(run, listed->name.base, &builtin))
		return add_builtin_to_cores(run, listed, &builtin);
	return add_alias(run, listed);
}

static bool is_core(const struct event *event)
{
	return event->encoding.type < PERF_TYPE_MAX || event->id.pmu.kind == PMU_CORE;
}

/* A group cannot span PMUs, so one that names several is split. */
static bool may_lead(const struct run *run, int leader, int member)
{
	const struct event *a = &run->events[leader], *b = &run->events[member];

	for (int i = 0; i < run->nr_targets; i++)
		if (!target_counter(&run->targets[i], leader) !=
		    !target_counter(&run->targets[i], member))
			return false;
	return a->encoding.type == b->encoding.type || (is_core(a) && is_core(b));
}

static void form_group(struct run *run, int first)
{
	for (int i = first; i < run->nr_events; i++) {
		int leader = first;

		while (leader < i && (run->events[leader].encoding.leader != leader ||
				      !may_lead(run, leader, i)))
			leader++;
		run->events[i].encoding.leader = leader;
	}
}

/*
 * With KVM's mediated PMU a guest owns the counters while it runs, and the kernel
 * allows no event beside it that would count there. Other PMUs refuse the bit.
 */
static void leave_out_guests(struct run *run, int first)
{
	for (struct event *event = run->events + first; event < run->events + run->nr_events; event++)
		event->encoding.exclude_guest =
			is_core(event) && !(event->id.exclude & (EXCLUDE_HOST | INCLUDE_GUEST));
}

int resolve_events(struct run *run, const char *list)
{
	struct event_list events;
	int err = event_list_parse(&events, list), first = run->nr_events;

	for (int i = 0; !err && i < events.nr; i++) {
		const struct listed_event *listed = &events.list[i];

		err = add_listed(run, listed);
		if (err || (listed->group && i + 1 < events.nr && listed[1].group == listed->group))
			continue;
		if (listed->group)
			form_group(run, first);
		leave_out_guests(run, first);
		first = run->nr_events;
	}
	event_list_free(&events);
	return err;
}

/* Whether any PMU but the cores' has an event of this name. */
static bool device_has_alias(const struct run *run, const char *alias)
{
	bool found = false;
	struct names pmus;

	pmu_list(&pmus);
	for (int i = 0; !found && i < pmus.nr; i++)
		found = !cores_find(&run->cores, pmus.list[i]) &&
			pmu_has_alias(pmus.list[i], alias);
	names_free(&pmus);
	return found;
}

enum availability resolve_probe(const struct run *run, const struct pmu *core, const char *text)
{
	struct generic_event builtin;
	struct event_name name;
	struct names pmus;
	bool found;

	if (event_name_parse(&name, &text) || *text || name.unsupported)
		return UNAVAILABLE;
	if (*name.pmu) {
		pmu_list_instances(name.pmu, &pmus);
		found = pmus.nr;
		names_free(&pmus);
		return found ? AVAILABLE : UNAVAILABLE;
	}
	if (!strcmp(name.base, MEMORY_READS) || !strcmp(name.base, MEMORY_WRITES))
		return memory_driver_find() ? AVAILABLE : UNAVAILABLE;
	found = find_builtin(run, name.base, &builtin);
	if (found && builtin.type == PERF_TYPE_SOFTWARE)
		return AVAILABLE;
	if (core && (found || pmu_has_alias(core->name, name.base)))
		return AVAILABLE_ON_CORE;
	return device_has_alias(run, name.base) ? AVAILABLE : UNAVAILABLE;
}
