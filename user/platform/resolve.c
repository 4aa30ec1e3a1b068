// SPDX-License-Identifier: GPL-2.0
/* From an event's name to the counters that this machine has for it. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/family.h"
#include "model/generic.h"
#include "platform/memory.h"
#include "platform/plan.h"
#include "platform/pmu.h"
#include "platform/spec.h"

static bool is_hybrid(const char *pmu)
{
	return pmu && skip_prefix(pmu, "cpu_");
}

/* @pmu may be NULL. With @qualified, the name says which PMU the event was found on. */
static struct event *add_event(struct run *run, const struct spec *spec, const char *pmu,
			       const char *base, bool qualified)
{
	const char *modifiers = spec->modifiers;
	char *full = pmu ? xasprintf("%s/%s/%s", pmu, base, modifiers) :
			   xasprintf("%s%s%s", base, *modifiers ? ":" : "", modifiers);
	int index = run_add_event(run, spec->name ?: qualified ? full : spec->text);
	struct event *event;

	if (index < 0) {
		free(full);
		return NULL;
	}
	event = &run->events[index];
	free(event->meaning);
	event->meaning = full;
	event->counter.exclude = modifiers_exclude(modifiers);
	pmu_place(pmu, run, event);
	return event;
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
	const struct raw_event *raw = family_event(family_of(&run->cpu), name, Q_NONE);

	if (generic_find(name, builtin))
		return true;
	*builtin = (struct generic_event){ .type = PERF_TYPE_RAW, .config = raw ? raw->config : 0 };
	return raw || parse_raw(name, &builtin->config);
}

static int add_builtin(struct run *run, const struct spec *spec, const char *pmu, const char *base,
		       const struct generic_event *builtin)
{
	struct event *event = add_event(run, spec, pmu, base, pmu && strcmp(spec->head, pmu) != 0);
	struct counter *counter;

	if (!event || (is_hybrid(pmu) && pmu_configure(pmu, "", event)))
		return -1;
	counter = &event->counter;
	counter->config[0] = builtin->config;
	/* A hybrid PMU's type stays as that of a raw event, and extends a generic one's config. */
	if (is_hybrid(pmu) && builtin->type == PERF_TYPE_RAW)
		return 0;
	counter->config[0] |= (u64)counter->type << PERF_PMU_TYPE_SHIFT;
	counter->type = builtin->type;
	if (builtin->type == PERF_TYPE_SOFTWARE && builtin->config <= PERF_COUNT_SW_TASK_CLOCK)
		event_set_unit(event, "msec", 1e-6);
	return 0;
}

static int add_builtin_to_cores(struct run *run, const struct spec *spec,
				const struct generic_event *builtin)
{
	struct names cores;
	int err = 0;

	if (builtin->type == PERF_TYPE_SOFTWARE || !pmu_exists("cpu_core"))
		return add_builtin(run, spec, NULL, spec->head, builtin);
	pmu_list_cores(&cores);
	for (int i = 0; !err && i < cores.nr; i++)
		err = add_builtin(run, spec, cores.list[i], spec->head, builtin);
	names_free(&cores);
	return err;
}

static int add_from_sysfs(struct run *run, const struct spec *spec, const char *pmu,
			  const char *terms, bool qualified)
{
	struct event *event = add_event(run, spec, pmu, terms, qualified);

	return event ? pmu_configure(pmu, terms, event) : -1;
}

/* One event for each controller, all added up in the first. */
static int add_to_instances(struct run *run, const struct spec *spec, const struct names *pmus,
			    const char *terms)
{
	int head = run->nr_events;

	for (int i = 0; i < pmus->nr; i++) {
		int err = add_from_sysfs(run, spec, pmus->list[i], terms, false);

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

static int add_to_pmu(struct run *run, const struct spec *spec, const char *name, const char *terms)
{
	struct generic_event builtin;
	struct names pmus;
	int err;

	pmu_list_instances(name, &pmus);
	if (!pmus.nr)
		err = unknown_pmu(name);
	else if ((!strcmp(name, "cpu") || is_hybrid(name)) && find_builtin(run, terms, &builtin) &&
		 builtin.type != PERF_TYPE_SOFTWARE)
		err = add_builtin(run, spec, name, terms, &builtin);
	else
		err = add_to_instances(run, spec, &pmus, terms);
	names_free(&pmus);
	return err;
}

/* One event for each scheduler of each controller, all added up in the first. */
static int add_memory(struct run *run, const struct spec *spec, bool reads)
{
	const struct memory_driver *driver = memory_driver_find();
	int head = run->nr_events, err = 0;
	const char * const *aliases;
	struct reason why;
	struct names pmus;

	if (!driver) {
		memory_explain_absence(&why);
		return fail("cannot count %s: %s", spec->head, why.text);
	}
	aliases = reads ? driver->reads : driver->writes;
	pmu_list_instances(driver->pmu, &pmus);
	for (int i = 0; !err && i < pmus.nr; i++) {
		for (int n = 0; !err && n < MAX_SCHEDULERS && aliases[n]; n++) {
			const char *pmu = pmus.list[i];
			struct event *event = add_event(run, spec, pmu, aliases[n], false);

			err = event ? pmu_configure(pmu, memory_terms(driver, pmu, reads, n), event) : -1;
			if (!err)
				event->head = head;
		}
	}
	names_free(&pmus);
	return err;
}

static int unknown_event(const char *name, const struct names *pmus)
{
	struct suggestion hint = { .typed = name };
	struct generic_event generic;
	struct names aliases;

	suggestion_offer(&hint, quantity_name(Q_MEM_READS));
	suggestion_offer(&hint, quantity_name(Q_MEM_WRITES));
	for (size_t n = 0; generic_nth(n, &generic); n++) {
		suggestion_offer(&hint, generic.name);
		suggestion_offer(&hint, generic.alias ?: generic.name);
	}
	for (int i = 0; i < pmus->nr; i++) {
		pmu_list_aliases(pmus->list[i], &aliases);
		for (int j = 0; j < aliases.nr; j++)
			suggestion_offer(&hint, aliases.list[j]);
		names_free(&aliases);
	}
	if (*hint.best)
		return refuse_usage("unknown event '%s'; did you mean '%s'? 'pstat-read list' shows them all",
				    name, hint.best);
	return refuse_usage("unknown event '%s'; 'pstat-read list' shows what this machine has",
			    name);
}

/* A row for each PMU that has the alias: two drivers may be counting the same thing. */
static int add_alias(struct run *run, const struct spec *spec)
{
	int nr = 0, err = 0;
	struct names pmus;

	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++)
		nr += pmu_has_alias(pmus.list[i], spec->head);
	for (int i = 0; !err && i < pmus.nr; i++)
		if (pmu_has_alias(pmus.list[i], spec->head))
			err = add_from_sysfs(run, spec, pmus.list[i], spec->head,
					     nr > 1 || is_hybrid(pmus.list[i]));
	if (!nr)
		err = unknown_event(spec->head, &pmus);
	names_free(&pmus);
	return err;
}

static int add_spec(struct run *run, const struct spec *spec)
{
	bool reads = !strcmp(spec->head, quantity_name(Q_MEM_READS));
	struct generic_event builtin;

	if (spec->terms && *spec->terms)
		return add_to_pmu(run, spec, spec->head, spec->terms);
	if (reads || !strcmp(spec->head, quantity_name(Q_MEM_WRITES)))
		return add_memory(run, spec, reads);
	if (find_builtin(run, spec->head, &builtin))
		return add_builtin_to_cores(run, spec, &builtin);
	return add_alias(run, spec);
}

static bool is_core(const struct event *event)
{
	return event->counter.type < PERF_TYPE_MAX || is_hybrid(event->meaning);
}

/* A group cannot span PMUs, so one that names several is split. */
static bool may_lead(const struct run *run, int leader, int member)
{
	const struct event *a = &run->events[leader], *b = &run->events[member];

	if (memcmp(a->cpus, b->cpus, run->nr_places * sizeof(*a->cpus)) != 0)
		return false;
	return a->counter.type == b->counter.type || (is_core(a) && is_core(b));
}

static void form_group(struct run *run, int first)
{
	for (int i = first; i < run->nr_events; i++) {
		int leader = first;

		while (leader < i && (run->events[leader].counter.leader != leader ||
				      !may_lead(run, leader, i)))
			leader++;
		run->events[i].counter.leader = leader;
	}
}

/*
 * With KVM's mediated PMU a guest owns the counters while it runs, and the kernel
 * allows no event beside it that would count there. Other PMUs refuse the bit.
 */
static void leave_out_guests(struct run *run, int first)
{
	for (struct event *event = run->events + first; event < run->events + run->nr_events; event++)
		event->counter.exclude_guest =
			is_core(event) && !(event->counter.exclude & (EXCLUDE_HOST | INCLUDE_GUEST));
}

int plan_events(struct run *run, const char *list)
{
	struct specs specs;
	int err = specs_parse(&specs, list), first = run->nr_events;

	for (int i = 0; !err && i < specs.nr; i++) {
		const struct spec *spec = &specs.list[i];

		err = add_spec(run, spec);
		if (err || (spec->group && i + 1 < specs.nr && spec[1].group == spec->group))
			continue;
		if (spec->group)
			form_group(run, first);
		leave_out_guests(run, first);
		first = run->nr_events;
	}
	specs_free(&specs);
	return err;
}
