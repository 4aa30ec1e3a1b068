// SPDX-License-Identifier: GPL-2.0
/* Encoding named events, placing their counters, and forming their groups. */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>

#include "catalog/vendor.h"
#include "core/event_list.h"
#include "pmu/events.h"
#include "pmu/lookup.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/procstat.h"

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
	struct target_id *devices = xcalloc(MAX_CPUS, sizeof(*devices));
	int nr = 0;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (mask->has[cpu])
			devices[nr++] = machine_locate(cpu);
	for (int i = 0; i < nr; i++) {
		int best = 0, chosen = -1;

		for (int j = 0; j < nr; j++)
			if (j != i && closeness(&devices[i], &devices[j]) > best)
				best = closeness(&devices[i], &devices[j]);
		for (int target = 0; target < plan->targets.nr; target++) {
			if (closeness(&devices[i], &plan->targets.list[target].id) > best) {
				best = closeness(&devices[i], &plan->targets.list[target].id);
				chosen = target;
			}
		}
		if (chosen >= 0)
			targets_add_counter(&plan->targets, chosen, index);
	}
	free(devices);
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
	if (!cpuset_parse(&named, value) && !sysfs_cpus(&named, PMU_DIR "/%s/cpus", value))
		named = (struct cpuset){};
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		set->has[cpu] = named.has[cpu] && (!limited || set->has[cpu]);
	free(value);
	return true;
}

/* Give event @index a counter on each of the plan's CPUs that @pmu serves; NULL serves all. */
static void add_counters(const char *pmu, struct plan *plan, int index)
{
	struct event *event = &plan->events[index];
	struct cpuset set;
	bool limited;

	if (pmu && sysfs_cpus(&set, PMU_DIR "/%s/cpumask", pmu)) {
		event->encoding.on_device = true;
		count_on_devices(&set, plan, index);
		return;
	}
	limited = narrow_by_term(event, &set, pmu && sysfs_cpus(&set, PMU_DIR "/%s/cpus", pmu));
	for (int target = 0; target < plan->targets.nr; target++)
		if (!limited || set.has[plan->targets.list[target].id.cpu])
			targets_add_counter(&plan->targets, target, index);
	event->encoding.any_cpu = !limited && !plan->cpu_list;
}

static bool is_hybrid(const struct plan *plan, const char *name)
{
	const struct pmu *pmu = name ? cores_find(&plan->machine.cores, name) : NULL;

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
static struct event *add_event(struct plan *plan, const struct listed_event *listed, const char *pmu,
			       const char *base, bool qualified)
{
	const struct cores *cores = &plan->machine.cores;
	char *full = spell(pmu, base, listed->name.modifiers, 0);
	/* Devices have no modes. */
	bool by_mode = !strpbrk(listed->name.modifiers, "ukh") && (!pmu || cores_find(cores, pmu));
	char *spelling = spell(pmu, base, listed->name.modifiers, by_mode ? plan->mode : 0);
	/* The parser truncates terms that are too long, and a label would hide that. */
	const char *name = strlen(base) > MAX_NAME ? full :
			   listed->label ?: qualified ? full : listed->text;
	char *marked = by_mode && plan->names_mode && !listed->label ?
		       with_mode(name, listed->name.modifiers, plan->mode) : NULL;
	int index = plan_add_event(plan, marked ?: name);

	if (index >= 0) {
		struct event *event = &plan->events[index];

		event_set_spelling(event, spelling, cores);
		event->encoding.pinned = listed->name.pinned;
		event->encoding.weak = listed->name.weak;
		if (is_hybrid(plan, pmu))
			event->encoding.core = (int)(cores_find(cores, pmu) - cores->list) + 1;
		add_counters(pmu, plan, index);
	}
	free(marked);
	free(spelling);
	free(full);
	return index < 0 ? NULL : &plan->events[index];
}

/* As pmu_configure(), but it prints the error, and one of @terms may be the catalogue's event. */
static int configure(const struct plan *plan, const char *pmu, const char *terms, struct event *event)
{
	const struct entry *entry;
	char *all = alias_expand(plan, pmu, terms, &entry);
	struct reason why;
	const char *unit;
	double scale;
	int err;

	if (!all)
		return -1;
	err = pmu_configure(pmu, all, event, &why);
	free(all);
	if (err)
		note("%s", why.text);
	if (err || !entry)
		return err;
	if (entry_scale(vendor_of(&plan->machine.cpu), entry, &scale, &unit))
		return -1;
	event_set_unit(event, unit, scale);
	return 0;
}

/* The architecture's number for a PERF_COUNT_HW_ event, or 0. */
static u64 arm_event_code(u64 generic)
{
	static const unsigned char codes[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = 0x11,
		[PERF_COUNT_HW_INSTRUCTIONS] = 0x08,
		[PERF_COUNT_HW_CACHE_REFERENCES] = 0x04,
		[PERF_COUNT_HW_CACHE_MISSES] = 0x03,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x21,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0x10,
		[PERF_COUNT_HW_BUS_CYCLES] = 0x1d,
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 0x23,
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = 0x24,
	};

	return generic < ARRAY_SIZE(codes) ? codes[generic] : 0;
}

static int add_builtin(struct plan *plan, const struct listed_event *listed, const char *pmu,
		       const struct generic_event *builtin)
{
	struct event *event = add_event(plan, listed, pmu, listed->name.base,
					pmu && strcmp(pmu, listed->name.pmu) != 0);
	struct encoding *encoding;

	if (!event || (is_hybrid(plan, pmu) && configure(plan, pmu, "", event)))
		return -1;
	encoding = &event->encoding;
	encoding->config[0] = builtin->config;
	/* A hybrid PMU's type stays as that of a raw event, and extends a generic one's config. */
	if (is_hybrid(plan, pmu) && builtin->type == PERF_TYPE_RAW)
		return 0;
	if (is_hybrid(plan, pmu) && skip_prefix(pmu, "armv") && builtin->type == PERF_TYPE_HARDWARE) {
		encoding->own_type = encoding->type;
		encoding->own_config = arm_event_code(builtin->config);
	}
	encoding->config[0] |= (u64)encoding->type << PERF_PMU_TYPE_SHIFT;
	encoding->type = builtin->type;
	if (builtin->type == PERF_TYPE_SOFTWARE && builtin->config <= PERF_COUNT_SW_TASK_CLOCK)
		event_set_unit(event, "msec", 1e-6);
	return 0;
}

static int add_builtin_to_cores(struct plan *plan, const struct listed_event *listed,
				const struct meaning *meaning)
{
	const struct generic_event *builtin = &meaning->built_in;
	const struct names *named = &meaning->pmus;
	const struct cores *cores = &plan->machine.cores;
	int err = 0;

	if (!named->nr && (builtin->type == PERF_TYPE_SOFTWARE || !pmu_must_be_named(plan)))
		return add_builtin(plan, listed, NULL, builtin);
	for (int i = 0; !err && i < (named->nr ?: cores->nr); i++)
		err = add_builtin(plan, listed, named->nr ? named->list[i] : cores->list[i].name,
				  builtin);
	return err;
}

/*
 * An event for each PMU. Those of one kind of device are added up in the first. Otherwise each
 * has its row: two drivers may be counting the same thing.
 */
static int add_to_pmus(struct plan *plan, const struct listed_event *listed,
		       const struct meaning *meaning)
{
	int head = plan->nr_events, err = 0;

	for (int i = 0; !err && i < meaning->pmus.nr; i++) {
		const char *pmu = meaning->pmus.list[i], *terms = listed->name.base;
		bool qualified = !meaning->one_sum && strcmp(pmu, listed->name.pmu) != 0 &&
				 (meaning->pmus.nr > 1 || is_hybrid(plan, pmu));
		struct event *event = add_event(plan, listed, pmu, terms, qualified);

		err = event ? configure(plan, pmu, terms, event) : -1;
		if (!err && meaning->one_sum)
			event->head = head;
	}
	return err;
}

/* It has one counter, whichever CPUs are counted; but each of those has its own idle and steal time. */
static int add_timer(struct plan *plan, const struct listed_event *listed)
{
	int index = plan_add_event(plan, listed->label ?: listed->text);
	enum timer timer;
	u64 ns;

	if (index < 0 || !timer_find(listed->name.base, &timer))
		return -1;
	event_set_spelling(&plan->events[index], timer_names[timer], &plan->machine.cores);
	event_set_unit(&plan->events[index], "ns", 1);
	plan->events[index].encoding.type = TYPE_TIMER;
	plan->events[index].encoding.config[0] = timer;
	plan->events[index].unsupported = timer_resource(timer) && !procstat_pressure(timer_resource(timer), NULL, &ns);
	for (int target = 0; target < (timer == TIMER_IDLE || timer == TIMER_STEAL ? plan->targets.nr : 1); target++)
		targets_add_counter(&plan->targets, target, index);
	return 0;
}

static int add_tracepoints(struct plan *plan, const struct listed_event *listed)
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
		struct event *event = add_event(plan, listed, NULL, found.list[i],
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

static int add_memory_part(struct plan *plan, const struct listed_event *listed,
			   const struct memory_role *role, const char *pmu, int head)
{
	const struct memory_driver *driver = role->driver;
	char *base = driver->bytes ? memory_base(driver, role->flow, role->channel) :
				     xstrdup(driver->events[role->flow][role->scheduler]);
	struct event *event = add_event(plan, listed, pmu, base, false);
	char *terms = memory_terms(role, pmu);
	int err = event ? configure(plan, pmu, terms, event) : -1;

	if (!err)
		event->head = head;
	if (!err && driver->bytes)
		event_set_unit(event, "MiB", driver->bytes / BYTES_PER_MIB);
	free(terms);
	free(base);
	return err;
}

/* One event for each part of each channel of each controller, all added up in the first. */
static int add_controllers(struct plan *plan, const struct listed_event *listed,
			   const struct memory_driver *driver, enum flow flow)
{
	bool alone = *constants_find(&plan->machine.constants, "num_packages") < 2;
	int nr_parts = driver->events[flow][1] && !(driver->has_remote && alone) ? 2 : 1;
	struct memory_role role = { .driver = driver, .flow = flow };
	int head = plan->nr_events, err = 0;
	struct names pmus;

	pmu_list_instances(driver->pmu, &pmus);
	for (int i = 0; i < pmus.nr; i++)
		for (role.channel = 0; role.channel < (driver->channels ?: 1); role.channel++)
			for (role.scheduler = 0; !err && role.scheduler < nr_parts; role.scheduler++)
				err = add_memory_part(plan, listed, &role, pmus.list[i], head);
	names_free(&pmus);
	return err;
}

/* A further kind of memory has other bytes to a count, and so a row of its own. */
static int add_memory(struct plan *plan, const struct listed_event *listed, enum flow flow)
{
	const struct memory_driver *driver = memory_driver_find();
	struct listed_event further = *listed;
	struct reason why;
	int err;

	if (!driver || !driver->events[flow][0]) {
		memory_explain_lack(flow, &why);
		return fail("cannot count %s: %s", listed->name.base, why.text);
	}
	err = add_controllers(plan, listed, driver, flow);
	driver = memory_driver_find_additional();
	if (err || !driver)
		return err;
	further.label = xasprintf("%s [%s]", listed->label ?: listed->text, driver->pmu);
	err = add_controllers(plan, &further, driver, flow);
	free(further.label);
	return err;
}

/* "ADDRESS[/LENGTH][:ACCESS]", which is what follows BREAKPOINT. */
static int add_breakpoint(struct plan *plan, const struct listed_event *listed)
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
	kinds = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
		(strchr(access, 'w') ? HW_BREAKPOINT_W : 0) |
		(strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
	if (!valid || !kinds || access[strspn(access, "rwx")] || length > HW_BREAKPOINT_LEN_8)
		return refuse_usage("a breakpoint is mem:ADDRESS[/LENGTH][:ACCESS], as in mem:0x601040/8:w: not '%.100s'",
				    listed->text);
	event = add_event(plan, listed, NULL, listed->name.base, false);
	if (!event)
		return -1;
	event->encoding.type = PERF_TYPE_BREAKPOINT;
	event->encoding.config[0] = kinds;
	event->encoding.config[1] = address;
	event->encoding.config[2] = length ?:
				    kinds == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	return 0;
}

static int add_listed(struct plan *plan, struct listed_event *listed)
{
	struct meaning meaning;
	int err;

	if (skip_prefix(listed->name.base, BREAKPOINT))
		return add_breakpoint(plan, listed);
	lookup_name(plan, &listed->name, true, &meaning);
	switch (meaning.kind) {
	case NAME_MEMORY:
		return add_memory(plan, listed, flow_of(listed->name.base));
	case NAME_TIMER:
		return add_timer(plan, listed);
	case NAME_TRACEPOINT:
		return add_tracepoints(plan, listed);
	case NAME_BUILT_IN:
		err = add_builtin_to_cores(plan, listed, &meaning);
		break;
	case NAME_ON_PMUS:
		err = add_to_pmus(plan, listed, &meaning);
		break;
	default:
		err = lookup_refuse(plan, &listed->name);
	}
	names_free(&meaning.pmus);
	return err;
}

static bool is_core(const struct event *event)
{
	return event->encoding.type < PERF_TYPE_MAX || event->id.pmu.kind == PMU_CORE;
}

/* A group cannot span PMUs, so one that names several is split. */
static bool may_lead(const struct plan *plan, int leader, int member)
{
	const struct event *a = &plan->events[leader], *b = &plan->events[member];

	for (int i = 0; i < plan->targets.nr; i++)
		if (!target_counter(&plan->targets.list[i], leader) !=
		    !target_counter(&plan->targets.list[i], member))
			return false;
	return a->encoding.type == b->encoding.type || (is_core(a) && is_core(b));
}

static void form_group(struct plan *plan, int first)
{
	for (int i = first; i < plan->nr_events; i++) {
		int leader = first;

		while (leader < i && (plan->events[leader].encoding.leader != leader ||
				      !may_lead(plan, leader, i)))
			leader++;
		if (plan->events[i].encoding.type == TYPE_TIMER)
			continue;
		plan->events[i].encoding.leader = leader;
		/* Only a leader can be pinned, and then its whole group is. */
		plan->events[leader].encoding.pinned |= plan->events[i].encoding.pinned;
	}
}

/*
 * Guests count, unless :H leaves them out. With KVM's mediated PMU a guest owns the counters while
 * it runs, and the kernel allows no other event that would count there. Other PMUs refuse the bit.
 */
static void choose_guests(struct event *event, const char *modifiers)
{
	if (!is_core(event) || strchr(modifiers, 'G'))
		return;
	event->encoding.exclude_guest = strchr(modifiers, 'H');
	event->encoding.may_exclude_guest = !event->encoding.exclude_guest &&
					    event->id.kind == PMU_CORE;
}

int resolve_events(struct plan *plan, const char *list)
{
	struct event_list events;
	int err = event_list_parse(&events, list), first = plan->nr_events;

	for (int i = 0; !err && i < events.nr; i++) {
		struct listed_event *listed = &events.list[i];
		int added = plan->nr_events;

		err = add_listed(plan, listed);
		for (; added < plan->nr_events; added++) {
			plan->events[added].encoding.place = plan->nr_listed;
			choose_guests(&plan->events[added], listed->name.modifiers);
		}
		plan->nr_listed++;
		if (err || (listed->group && i + 1 < events.nr && listed[1].group == listed->group))
			continue;
		if (listed->group)
			form_group(plan, first);
		first = plan->nr_events;
	}
	event_list_free(&events);
	return err;
}
