// SPDX-License-Identifier: GPL-2.0
/* Which of a core's events counts the lines that it fetches from memory. */
#include "pmu/defaults.h"
#include "pmu/traffic.h"

/*
 * The fills of the L1 from local and remote DRAM: from Zen 3 on all of them, and before only on
 * demand. The L2 prefetches by itself, which is most of what a streaming loop moves.
 */
#define ZEN_FILLS(event)	"cpu/event=" event ",umask=0x48,name=dram-fills/"
#define ZEN_PREFETCHES		"cpu/event=0x72,umask=0x1f,name=l2-prefetch-misses/"
#define MAX_MISSES		2

/* The events whose sum that is. On AMD and Arm, the kernel's cache-misses are of a nearer cache. */
static void last_level_misses(const struct plan *plan, const char *names[MAX_MISSES])
{
	const struct cpu_id *cpu = &plan->machine.cpu;

	if (!plan->machine.cores.nr)
		return;
	if (cpu->midr) {
		if (pmu_has_alias(plan->machine.cores.list->name, "ll_cache_miss_rd"))
			names[0] = "ll_cache_miss_rd";
	} else if (strcmp(cpu->vendor, AMD) != 0) {
		names[0] = "cache-misses";
	} else if (cpu->family >= 0x1a) {
		/* These are the fills of the L2, whoever asked for them. */
		names[0] = ZEN_FILLS("0x165");
	} else if (cpu->family >= 0x17) {
		names[0] = cpu->family == 0x19 ? ZEN_FILLS("0x44") : ZEN_FILLS("0x43");
		names[1] = ZEN_PREFETCHES;
	}
}

static int add_traffic(struct plan *plan, const char *name)
{
	int index = plan_add_event(plan, name);

	if (index < 0)
		return -1;
	event_set_unit(&plan->events[index], "MiB", 1 / BYTES_PER_MIB);
	plan->events[index].encoding.type = TYPE_TRAFFIC;
	return 0;
}

static int plan_misses(struct plan *plan, const char *name)
{
	int first = plan->nr_events, err = plan_event_once(plan, name);
	int found = err || plan->nr_events == first ? plan_find(plan, name) : first;

	if (err)
		return err;
	/* A hybrid part has one for each kind of core. */
	for (int i = found; i < plan->nr_events; i++)
		plan->events[i].encoding.last_level |=
			plan->events[i].encoding.place == plan->events[found].encoding.place;
	return 0;
}

int plan_traffic(struct plan *plan, struct reason *why)
{
	const char *misses[MAX_MISSES] = {};
	int err = 0;

	last_level_misses(plan, misses);
	for (int i = 0; !err && i < MAX_MISSES && misses[i]; i++)
		err = plan_misses(plan, misses[i]);
	if (*misses)
		err = err ?: add_traffic(plan, TRAFFIC_ESTIMATED);
	else
		reason_set(why, "%s", plan->machine.cores.nr ? "these cores do not count last-level misses" :
							       "it needs hardware counters");
	return err || !plan->measured_by ? err : add_traffic(plan, TRAFFIC_MEASURED);
}
