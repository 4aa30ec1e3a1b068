// SPDX-License-Identifier: GPL-2.0
/*
 * While a task is on the other kind of core, the kernel has its events enabled but not running,
 * just as if they were multiplexed. Scaling would then make up counts for time in which there were
 * none. The event that ran longest on each kind tells how the task's time was divided.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "source/perf/hybrid.h"

struct kind {
	bool counted;
	u64 longest;
};

bool hybrid_applies(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].encoding.core)
			return true;
	return false;
}

static struct kind *kind_of(const struct plan *plan, const struct counter *counter, struct kind *kinds)
{
	const struct event *event = &plan->events[counter->event];

	return event->encoding.core && !event->unsupported ? &kinds[event->encoding.core - 1] : NULL;
}

static void share(const struct plan *plan, const struct target *task, struct kind *kinds,
		  const struct reading *before, struct reading *now)
{
	bool all_counted = true;
	u64 sum = 0;

	for_each_counter(counter, task) {
		struct kind *kind = kind_of(plan, counter, kinds);
		u64 running = now[counter->reading].running - before[counter->reading].running;

		if (kind)
			*kind = (struct kind){ true, MAX(kind->longest, running) };
	}
	for (int i = 0; i < plan->machine.cores.nr; i++) {
		all_counted &= kinds[i].counted;
		sum += kinds[i].longest;
	}
	for_each_counter(counter, task) {
		const struct kind *kind = kind_of(plan, counter, kinds);
		u64 *enabled = &now[counter->reading].enabled;
		u64 was = before[counter->reading].enabled;

		/* With no counter on any kind, the events have starved, and that must show. */
		if (!kind || (all_counted && !sum))
			continue;
		*enabled = was + (all_counted ? scale_count(kind->longest, *enabled - was, sum) :
						kind->longest);
	}
}

void hybrid_share_time(const struct plan *plan, const struct reading *before, struct reading *now)
{
	struct kind *kinds = xcalloc(plan->machine.cores.nr, sizeof(*kinds));

	for (int i = 0; i < plan->targets.nr; i++) {
		memset(kinds, 0, plan->machine.cores.nr * sizeof(*kinds));
		share(plan, &plan->targets.list[i], kinds, before, now);
	}
	free(kinds);
}
