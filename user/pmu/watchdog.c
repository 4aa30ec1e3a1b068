// SPDX-License-Identifier: GPL-2.0
/*
 * The shares of time that events went without a counter add up to the number of
 * counters that were lacking. So no table of counters per CPU model is needed.
 */
#include <linux/perf_event.h>
#include <string.h>

#include "pmu/topology.h"
#include "pmu/watchdog.h"

#define NMI_WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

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

void watchdog_check(const struct plan *plan, const struct interval *total)
{
	bool intel = !strcmp(plan->machine.cpu.vendor, INTEL);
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
