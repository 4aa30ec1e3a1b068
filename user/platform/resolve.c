// SPDX-License-Identifier: GPL-2.0
/* Encoding named events, placing their counters, and forming their groups. */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/event_list.h"
#include "platform/aliases.h"
#include "platform/arm.h"
#include "platform/lookup.h"
#include "platform/memory.h"
#include "platform/pmu.h"
#include "platform/resolve.h"
#include "platform/tracepoints.h"

static bool is_hybrid(const struct run *run, const char *name)
{
	const struct pmu *pmu = name ? cores_find(&run->cores, name) : NULL;

	return pmu && pmu->hybrid;
}

static char *spell(const char *pmu, const char *base, const char *modifiers, int mode)
{
	char letters[16];

	snprintf(letters, sizeof(letters), "%s%c", modifiers, mode);
	return pmu ? xasprintf("%s/%s/%s", pmu, base, letters) :
		     xasprintf("%s%s%s", base, *letters ? ":" : "", letters);
}

/* As perf names an event that it may count only in user mode: "cycles:u" and "cpu/r3c/u". */
static char *with_mode(const char *name, const char *modifiers, char mode)
{
	return xasprintf("%s%s%c", name, *modifiers || strchr(name, '/') ? "" : ":", mode);
}

/* @pmu may be NULL. With @qualified, the name says which PMU the event was found on. */
static struct event *add_event(struct run *run, const struct listed_event *listed, const char *pmu,
			       const char *base, bool qualified)
{
	char *full = spell(pmu, base, listed->name.modifiers, 0);
	/* Devices have no modes. */
	bool by_mode = !strpbrk(listed->name.modifiers, "ukh") &&
		       (!pmu || cores_find(&run->cores, pmu));
	char *spelling = spell(pmu, base, listed->name.modifiers, by_mode ? run->mode : 0);
	/* The parser cuts terms that are too long, and a label would hide that. */
	const char *name = strlen(base) > MAX_NAME ? full :
			   listed->label ?: qualified ? full : listed->text;
	char *marked = by_mode && run->names_mode && !listed->label ?
		       with_mode(name, listed->name.modifiers, run->mode) : NULL;
	int index = run_add_event(run, marked ?: name);

	if (index >= 0) {
		event_set_spelling(&run->events[index], spelling, &run->cores);
		run->events[index].encoding.pinned = listed->name.pinned;
		run->events[index].encoding.weak = listed->name.weak;
		if (is_hybrid(run, pmu))
			run->events[index].encoding.core = (int)(cores_find(&run->cores, pmu) - run->cores.list) + 1;
		pmu_add_counters(pmu, run, index);
	}
	free(marked);
	free(spelling);
	free(full);
	return index < 0 ? NULL : &run->events[index];
}

static int add_builtin(struct run *run, const struct listed_event *listed, const char *pmu,
		       const struct generic_event *builtin)
{
	struct event *event = add_event(run, listed, pmu, listed->name.base,
					pmu && strcmp(pmu, listed->name.pmu) != 0);
	struct encoding *encoding;

	if (!event || (is_hybrid(run, pmu) && pmu_configure(pmu, "", event)))
		return -1;
	encoding = &event->encoding;
	encoding->config[0] = builtin->config;
	/* A hybrid PMU's type stays as that of a raw event, and extends a generic one's config. */
	if (is_hybrid(run, pmu) && builtin->type == PERF_TYPE_RAW)
		return 0;
	if (is_hybrid(run, pmu) && skip_prefix(pmu, "armv") && builtin->type == PERF_TYPE_HARDWARE) {
		encoding->own_type = encoding->type;
		encoding->own_config = arm_event_code(builtin->config);
	}
	encoding->config[0] |= (u64)encoding->type << PERF_PMU_TYPE_SHIFT;
	encoding->type = builtin->type;
	if (builtin->type == PERF_TYPE_SOFTWARE && builtin->config <= PERF_COUNT_SW_TASK_CLOCK)
		event_set_unit(event, "msec", 1e-6);
	return 0;
}

static int add_builtin_to_cores(struct run *run, const struct listed_event *listed,
				const struct meaning *meaning)
{
	const struct generic_event *builtin = &meaning->built_in;
	int err = 0;

	for (int i = 0; !err && i < meaning->pmus.nr; i++)
		err = add_builtin(run, listed, meaning->pmus.list[i], builtin);
	if (meaning->pmus.nr)
		return err;
	if (builtin->type == PERF_TYPE_SOFTWARE || !pmu_must_be_named(run))
		return add_builtin(run, listed, NULL, builtin);
	for (int i = 0; !err && i < run->cores.nr; i++)
		err = add_builtin(run, listed, run->cores.list[i].name, builtin);
	return err;
}

/*
 * An event for each PMU. Those of one kind of device are added up in the first. Otherwise each
 * has its row: two drivers may be counting the same thing.
 */
static int add_to_pmus(struct run *run, const struct listed_event *listed,
		       const struct meaning *meaning)
{
	int head = run->nr_events, err = 0;

	for (int i = 0; !err && i < meaning->pmus.nr; i++) {
		const char *pmu = meaning->pmus.list[i], *terms = listed->name.base;
		bool qualified = !meaning->one_sum && strcmp(pmu, listed->name.pmu) != 0 &&
				 (meaning->pmus.nr > 1 || is_hybrid(run, pmu));
		struct event *event = add_event(run, listed, pmu, terms, qualified);

		err = event ? alias_configure(run, pmu, terms, event) : -1;
		if (!err && meaning->one_sum)
			event->head = head;
	}
	return err;
}

/* It has one counter, whichever CPUs are counted; but each of those has its own idle time. */
static int add_timer(struct run *run, const struct listed_event *listed)
{
	int index = run_add_event(run, listed->label ?: listed->text);
	enum timer timer;

	if (index < 0 || !timer_find(listed->name.base, &timer))
		return -1;
	event_set_spelling(&run->events[index], timer_names[timer], &run->cores);
	event_set_unit(&run->events[index], "ns", 1);
	run->events[index].encoding.type = TYPE_TIMER;
	run->events[index].encoding.config[0] = timer;
	for (int target = 0; target < (timer == TIMER_IDLE ? run->nr_targets : 1); target++)
		run_add_counter(run, target, index);
	return 0;
}

static int add_tracepoints(struct run *run, const struct listed_event *listed)
{
	const char *pattern = listed->name.base;
	struct reason why;
	struct names found;
	int err = tracepoints_find(pattern, &found, &why);

	if (err == -ENOENT)
		return refuse_usage("there is no tracepoint '%s'; %s", pattern, why.text);
	if (err)
		return fail("cannot count the tracepoint %s: %s", pattern, why.text);
	for (int i = 0; !err && i < found.nr; i++) {
		struct event *event = add_event(run, listed, NULL, found.list[i],
						strpbrk(pattern, WILDCARDS));
		long id = tracepoint_id(found.list[i]);

		if (event && id >= 0) {
			event->encoding.type = PERF_TYPE_TRACEPOINT;
			event->encoding.config[0] = id;
		} else {
			err = event ? fail("cannot read the id of the tracepoint %s: run as root",
					   found.list[i]) : -1;
		}
	}
	names_free(&found);
	return err;
}

static int add_memory_part(struct run *run, const struct listed_event *listed,
			   const struct memory_role *role, const char *pmu, int head)
{
	const struct memory_driver *driver = role->driver;
	char *base = driver->bytes ? memory_base(driver, role->flow, role->channel) :
				     xstrdup(driver->events[role->flow][role->scheduler]);
	struct event *event = add_event(run, listed, pmu, base, false);
	char *terms = memory_terms(role, pmu);
	int err = event ? pmu_configure(pmu, terms, event) : -1;

	if (!err)
		event->head = head;
	if (!err && driver->bytes)
		event_set_unit(event, "MiB", driver->bytes / BYTES_PER_MIB);
	free(terms);
	free(base);
	return err;
}

/* One event for each part of each channel of each controller, all added up in the first. */
static int add_controllers(struct run *run, const struct listed_event *listed,
			   const struct memory_driver *driver, enum flow flow)
{
	bool alone = *constants_find(&run->constants, "num_packages") < 2;
	int nr_parts = driver->events[flow][1] && !(driver->has_remote && alone) ? 2 : 1;
	struct memory_role role = { .driver = driver, .flow = flow };
	int head = run->nr_events, err = 0;
	struct names pmus;

	pmu_list_instances(driver->pmu, &pmus);
	for (int i = 0; i < pmus.nr; i++)
		for (role.channel = 0; role.channel < (driver->channels ?: 1); role.channel++)
			for (role.scheduler = 0; !err && role.scheduler < nr_parts; role.scheduler++)
				err = add_memory_part(run, listed, &role, pmus.list[i], head);
	names_free(&pmus);
	return err;
}

/* A further kind of memory has other bytes to a count, and so a row of its own. */
static int add_memory(struct run *run, const struct listed_event *listed, enum flow flow)
{
	const struct memory_driver *driver = memory_driver_find();
	struct listed_event further = *listed;
	struct reason why;
	int err;

	if (!driver || !driver->events[flow][0]) {
		memory_explain_lack(flow, &why);
		return fail("cannot count %s: %s", listed->name.base, why.text);
	}
	err = add_controllers(run, listed, driver, flow);
	driver = memory_driver_find_additional();
	if (err || !driver)
		return err;
	further.label = xasprintf("%s [%s]", listed->label ?: listed->text, driver->pmu);
	err = add_controllers(run, &further, driver, flow);
	free(further.label);
	return err;
}

/* "ADDRESS[/LENGTH][:ACCESS]", which is what follows BREAKPOINT. */
static int add_breakpoint(struct run *run, const struct listed_event *listed)
{
	const char *text = listed->name.base + strlen(BREAKPOINT), *access;
	struct event *event;
	char *end;
	u64 address = strtoull(text, &end, 0), length = 0;
	bool valid = end > text;
	u32 kinds;

	if (*end == '/')
		length = strtoull(end + 1, &end, 0);
	access = *end == ':' ? end + 1 : *end ? "?" : "rw";
	kinds = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) | (strchr(access, 'w') ? HW_BREAKPOINT_W : 0) |
		(strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
	if (!valid || !kinds || access[strspn(access, "rwx")] || length > HW_BREAKPOINT_LEN_8)
		return refuse_usage("a breakpoint is mem:ADDRESS[/LENGTH][:ACCESS], as in mem:0x601040/8:w: not '%.100s'",
				    listed->text);
	event = add_event(run, listed, NULL, listed->name.base, false);
	if (!event)
		return -1;
	event->encoding.type = PERF_TYPE_BREAKPOINT;
	event->encoding.config[0] = kinds;
	event->encoding.config[1] = address;
	event->encoding.config[2] = length ?: kinds == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	return 0;
}

static int add_listed(struct run *run, struct listed_event *listed)
{
	struct meaning meaning;
	int err;

	if (skip_prefix(listed->name.base, BREAKPOINT))
		return add_breakpoint(run, listed);
	lookup_name(run, &listed->name, true, &meaning);
	switch (meaning.kind) {
	case NAME_MEMORY:
		return add_memory(run, listed, flow_of(listed->name.base));
	case NAME_TIMER:
		return add_timer(run, listed);
	case NAME_TRACEPOINT:
		return add_tracepoints(run, listed);
	case NAME_BUILT_IN:
		err = add_builtin_to_cores(run, listed, &meaning);
		break;
	case NAME_ON_PMUS:
		err = add_to_pmus(run, listed, &meaning);
		break;
	default:
		err = lookup_refuse(run, &listed->name);
	}
	names_free(&meaning.pmus);
	return err;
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
		if (run->events[i].encoding.type == TYPE_TIMER)
			continue;
		run->events[i].encoding.leader = leader;
		/* Only a leader can be pinned, and then its whole group is. */
		run->events[leader].encoding.pinned |= run->events[i].encoding.pinned;
	}
}

/*
 * Guests count, unless :H leaves them out. With KVM's mediated PMU a guest owns the counters while it
 * runs, and the kernel allows no event beside it that would count there. Other PMUs refuse the bit.
 */
static void choose_guests(struct event *event, const char *modifiers)
{
	if (!is_core(event) || strchr(modifiers, 'G'))
		return;
	event->encoding.exclude_guest = strchr(modifiers, 'H');
	event->encoding.may_exclude_guest = !event->encoding.exclude_guest &&
					    event->id.kind == PMU_CORE;
}

int resolve_events(struct run *run, const char *list)
{
	struct event_list events;
	int err = event_list_parse(&events, list), first = run->nr_events;

	for (int i = 0; !err && i < events.nr; i++) {
		struct listed_event *listed = &events.list[i];
		int added = run->nr_events;

		err = add_listed(run, listed);
		for (; added < run->nr_events; added++) {
			run->events[added].encoding.place = run->nr_listed;
			choose_guests(&run->events[added], listed->name.modifiers);
		}
		run->nr_listed++;
		if (err || (listed->group && i + 1 < events.nr && listed[1].group == listed->group))
			continue;
		if (listed->group)
			form_group(run, first);
		first = run->nr_events;
	}
	event_list_free(&events);
	return err;
}
