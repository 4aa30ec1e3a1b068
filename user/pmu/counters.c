// SPDX-License-Identifier: GPL-2.0
/* Facts about counters, from the catalogue where it has them. */
#include <linux/perf_event.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "pmu/counters.h"
#include "pmu/lookup.h"
#include "pmu/sysfs.h"

/* Intel's encodings of the events of its fixed counters 0 to 3. */
static const u64 fixed_configs[] = { 0xc0, 0x3c, 0x300, 0x400 };
#define FIXED_CYCLES	1

#define NMI_WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

/* An uncore's fixed and free-running counters. */
#define UNCORE_FIXED	0xff

static bool is_intel(const struct plan *plan)
{
	return !strcmp(plan->machine.cpu.vendor, INTEL);
}

const char *counters_pmu_of(const struct plan *plan, const struct event *event)
{
	const struct encoding *encoding = &event->encoding;

	if (event->id.pmu.kind == PMU_CORE)
		return event->id.pmu.name;
	if (encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE ||
	    encoding->type == PERF_TYPE_RAW)
		return plan->machine.cores.nr ? plan->machine.cores.list->name : NULL;
	if (!encoding->on_device || (is_intel(plan) && (encoding->config[0] & 0xff) == UNCORE_FIXED))
		return NULL;
	return event->id.pmu.name;
}

/* A generic event as Intel's raw one, where we know that; else a number that no raw one has. */
static u64 raw_config(const struct plan *plan, const struct event *event)
{
	static const u32 generics[] = {
		PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES
	};
	const struct encoding *encoding = &event->encoding;

	if (encoding->type != PERF_TYPE_HARDWARE && encoding->type != PERF_TYPE_HW_CACHE)
		return encoding->config[0];
	for (size_t i = 0; is_intel(plan) && i < ARRAY_SIZE(generics); i++)
		if (encoding->type == PERF_TYPE_HARDWARE && (u32)encoding->config[0] == generics[i])
			return fixed_configs[i];
	return ~((u64)encoding->type << 32 | (u32)encoding->config[0]);
}

bool counters_same(const struct plan *plan, const struct event *a, const struct event *b)
{
	const char *pmu = counters_pmu_of(plan, a);

	return pmu && raw_config(plan, a) == raw_config(plan, b) && a->id.exclude == b->id.exclude &&
	       a->encoding.exclude_guest == b->encoding.exclude_guest &&
	       a->encoding.config[1] == b->encoding.config[1] &&
	       a->encoding.config[2] == b->encoding.config[2] &&
	       !strcmp(pmu, counters_pmu_of(plan, b) ?: "");
}

int counters_fixed(const struct plan *plan, const struct event *event)
{
	if (event->encoding.on_device)
		return -1;
	if (plan->machine.cpu.midr)
		return event_id_is(&event->id, "cycles") ? FIXED_CYCLES : -1;
	for (size_t i = 0; is_intel(plan) && i < ARRAY_SIZE(fixed_configs); i++)
		if (raw_config(plan, event) == fixed_configs[i])
			return (int)i;
	return -1;
}

static const struct entry *entry_of(const struct plan *plan, const struct event *event,
				    const char *pmu)
{
	const char *terms = event->id.base;

	return alias_find_loaded(plan, pmu, next_item(&terms, ','));
}

static int count_bits(u32 counters)
{
	return counters ? MAX_GENERAL - __builtin_clz(counters) : 0;
}

/* Only the events of the catalogue tell that a device's counters are few. */
static int general_on_device(const struct plan *plan, const char *pmu)
{
	int nr = 0;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];
		const struct entry *entry =
			strcmp(event->id.pmu.name, pmu) ? NULL : entry_of(plan, event, pmu);

		if (entry)
			nr = MAX(nr, count_bits(entry_counters(entry)) ?: 4);
	}
	return nr;
}

/* Where the catalogue does not say, it is what AMD's and Arm's cores have, or Intel's least. */
int counters_general(const struct plan *plan, const char *pmu)
{
	const struct entries *events = &vendor_of(&plan->machine.cpu)->events;
	const struct pmu *core = cores_find(&plan->machine.cores, pmu);
	u32 counters = 0;

	if (!core)
		return general_on_device(plan, pmu);
	for (int i = 0; i < events->nr; i++)
		if (entry_is_for_core(events->list[i], core))
			counters |= entry_counters(events->list[i]);
	return count_bits(counters) ?: is_intel(plan) ? 4 : 6;
}

/*
 * Up to Haswell, the events on retired loads and stores leak into the sibling thread's counters.
 * While one is counted, the kernel gives each thread only half of its own.
 */
static bool leaks_to_sibling(const struct plan *plan, u32 code)
{
	static const char * const leaky[] = { "Sandy Bridge", "Ivy Bridge", "Haswell" };
	const struct family *family = family_of(&plan->machine.cpu);

	for (size_t i = 0; family && plan->machine.smt == 1 && i < ARRAY_SIZE(leaky); i++)
		if (!strcmp(family->name, leaky[i]))
			return code >= 0xd0 && code <= 0xd3;
	return false;
}

struct item counters_item(const struct plan *plan, const struct event *event, const char *pmu, int nr)
{
	const struct entry *entry = entry_of(plan, event, pmu);
	u32 code = raw_config(plan, event) & 0xff, first = 0;
	int nr_registers = entry ? entry_registers(entry, &first) : 1;

	/* Without the catalogue's word, the events of one code are taken to share a register. */
	return (struct item){
		.counters = (entry ? entry_counters(entry) : 0) ?: (u32)(BIT(nr - 1) * 2 - 1),
		.bank = first ?: code,
		.value = event->encoding.config[1],
		.nr_registers = nr_registers,
		.halves = !event->encoding.on_device && leaks_to_sibling(plan, code),
	};
}

bool watchdog_is_on(void)
{
	return sysfs_number(0, NMI_WATCHDOG) == 1;
}

static bool competes(const struct event *event, bool intel)
{
	const struct event_id *id = &event->id;
	u32 type = event->encoding.type;

	if (event->twin >= 0 || id->pmu.small ||
	    (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE && type != PERF_TYPE_RAW))
		return false;
	/* These have fixed counters of their own. */
	return !intel || !(event_id_is(id, "instructions") || event_id_is(id, "slots") ||
			   id->traits & EVENT_UNDER_SLOTS || event_matches(event, "ref-cycles"));
}

/*
 * The fractions of time that events went without a counter add up to the number of
 * counters that were lacking. So no table of counters per CPU model is needed.
 */
void watchdog_check(const struct plan *plan, const struct interval *total)
{
	bool intel = is_intel(plan);
	/* On Intel it holds the fixed counter that only cycles can use. */
	bool would_help = !intel;
	double lacking = 0;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];
		struct value sum = {};

		if (!competes(event, intel))
			continue;
		for (int j = i; j < total->nr_values; j += plan->nr_events)
			value_add(&sum, &total->values[j]);
		lacking += 1 - value_percent_running(&sum) / 100;
		would_help |= event_id_is(&event->id, "cycles") ||
			      event_id_is(&event->id, "topdown-total-slots");
	}
	if (would_help && lacking > 0.5 && lacking < 1.5 && watchdog_is_on() && !plan->nr_sets)
		note("events are multiplexed for want of one counter, which the NMI watchdog holds: free it with 'echo 0 > " NMI_WATCHDOG "'");
}
