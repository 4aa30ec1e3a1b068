// SPDX-License-Identifier: GPL-2.0
/* Telling a run's memory controllers apart, by their PMU and the CPU that it is read on. */
#include <stdio.h>
#include <stdlib.h>

#include "util/buffer.h"
#include "core/channel.h"

int channel_compare(const void *a, const void *b)
{
	const struct channel_counter *x = a, *y = b;
	const struct event_id *first = &x->event->id, *second = &y->event->id;

	return target_id_compare(&x->target->id, &y->target->id, AGGR_DIE) ?:
	       first->memory.driver->additional - second->memory.driver->additional ?:
	       strverscmp(first->pmu.name, second->pmu.name) ?:
	       first->memory.channel - second->memory.channel;
}

int channel_counters(const struct plan *plan, struct channel_counter **list)
{
	int nr = 0;

	*list = xcalloc(plan->targets.nr_readings, sizeof(**list));
	if (plan->prescaled && !plan->from_perf_stat)
		return fail("--store %s has added the memory controllers up: record without it for --per-channel",
			    aggr_names[plan->grain]);
	for (const struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr;
	     target++) {
		for_each_counter(counter, target) {
			const struct event *event = &plan->events[counter->event];

			if (target_in_scopes(target) && counter->cpus && event->id.memory.driver &&
			    *event->id.pmu.name && plan_takes_traffic_from(plan, counter->event))
				(*list)[nr++] = (struct channel_counter){ target, counter, event };
		}
	}
	if (!nr)
		return fail("these counts have no single memory controller's traffic, so they cannot be shown per channel");
	qsort(*list, nr, sizeof(**list), channel_compare);
	return nr;
}

bool channels_span_dies(const struct channel_counter *list, int nr)
{
	for (int i = 1; i < nr; i++)
		if (list[i].target->id.socket == list[i - 1].target->id.socket &&
		    list[i].target->id.die != list[i - 1].target->id.die)
			return true;
	return false;
}

void channel_name(char *name, size_t size, const struct channel_counter *of, bool with_die)
{
	const struct event_id *id = &of->event->id;
	const char *pmu = id->pmu.name;
	struct buf text = {};

	if (of->target->id.socket >= 0)
		buf_printf(&text, "S%d-", of->target->id.socket);
	if (with_die)
		buf_printf(&text, "D%d-", of->target->id.die);
	/* The client's free-running counters are the only ones of their controllers in a run. */
	if (skip_prefix(pmu, "uncore_imc_free_running"))
		buf_printf(&text, "imc%s", skip_prefix(pmu, "uncore_imc_free_running"));
	else
		buf_text(&text, skip_prefix(pmu, "uncore_") ?: skip_prefix(pmu, "amd_") ?: pmu);
	if (id->memory.driver->channels)
		buf_printf(&text, "_%d", id->memory.channel);
	snprintf(name, size, "%s", buf_string(&text));
	buf_free(&text);
}
