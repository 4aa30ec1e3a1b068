// SPDX-License-Identifier: GPL-2.0
/* Which of a core's events counts the lines that it fetches from memory. */
#include "platform/plan.h"
#include "platform/traffic.h"

/* On AMD and Arm, the kernel's cache-misses are those of a nearer cache. */
static const char *last_level_misses(const struct run *run)
{
	const struct cpu_id *cpu = &run->cpu;

	if (!run->cores.nr)
		return NULL;
	if (cpu->midr)
		return pmu_has_alias(run->cores.list->name, "ll_cache_miss_rd") ?
		       "ll_cache_miss_rd" : NULL;
	if (strcmp(cpu->vendor, AMD) != 0)
		return "cache-misses";
	/* Fills from local and remote DRAM: from Zen 3 on all of them, and before only on demand. */
	if (cpu->family >= 0x19)
		return "cpu/event=0x44,umask=0x48,name=dram-fills/";
	return cpu->family == 0x17 ? "cpu/event=0x43,umask=0x48,name=dram-fills/" : NULL;
}

static int add_traffic(struct run *run, const char *name)
{
	int index = run_add_event(run, name);

	if (index < 0)
		return -1;
	event_set_unit(&run->events[index], "MiB", 1 / BYTES_PER_MIB);
	run->events[index].encoding.type = TYPE_TRAFFIC;
	return 0;
}

static int plan_estimate(struct run *run, const char *name)
{
	int first = run->nr_events, err = plan_event_once(run, name);
	int found = err || run->nr_events == first ? plan_find(run, name) : first;

	if (err)
		return err;
	/* A hybrid part has one for each kind of core. */
	for (int i = found; i < run->nr_events; i++)
		run->events[i].encoding.last_level =
			run->events[i].encoding.place == run->events[found].encoding.place;
	return add_traffic(run, TRAFFIC_ESTIMATED);
}

int plan_traffic(struct run *run, struct reason *why)
{
	const char *misses = last_level_misses(run);
	int err = misses ? plan_estimate(run, misses) : 0;

	if (!misses)
		reason_set(why, "%s", run->cores.nr ? "these cores do not count last-level misses" :
						      "it needs hardware counters");
	return err || !run->measured_by ? err : add_traffic(run, TRAFFIC_MEASURED);
}
