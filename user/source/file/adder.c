// SPDX-License-Identifier: GPL-2.0
/*
 * Each counter is corrected for multiplexing before it is added, just as it is
 * for printing. So the stored sums replay to the values that the live run showed.
 */
#include <stdlib.h>

#include "source/file/adder.h"

int adder_init(struct adder *adder, const struct plan *plan, enum aggr store)
{
	*adder = (struct adder){};
	if (sums_init(&adder->sums, plan, store, true))
		return -1;
	delta_init(&adder->delta, plan);
	scopes_init_interval(&adder->sums.scopes, plan, &adder->step);
	adder->total.readings = xcalloc(adder->sums.plan.targets.nr_readings, sizeof(struct reading));
	return 0;
}

void adder_free(struct adder *adder)
{
	free(adder->total.readings);
	interval_free(&adder->step);
	delta_free(&adder->delta);
	sums_free(&adder->sums);
}

void adder_restart(struct adder *adder)
{
	delta_restart(&adder->delta);
	snapshot_clear(&adder->total, adder->sums.plan.targets.nr_readings);
}

const struct snapshot *adder_add(struct adder *adder, const struct snapshot *snapshot)
{
	struct reading *readings = adder->total.readings;
	const struct plan *summed = &adder->sums.plan;
	const struct plan *plan = adder->delta.plan;
	struct snapshot *gain = delta_take(&adder->delta, &plan->targets, snapshot);

	scale_gain(plan, gain, plan->targets.nr_readings, NULL);
	scopes_add_up(&adder->sums.scopes, plan, gain, &adder->step);
	for (int i = 0; i < summed->targets.nr; i++) {
		for_each_counter(counter, &summed->targets.list[i]) {
			const struct value *value =
				&adder->step.values[i * summed->nr_events + counter->event];
			struct reading *sum = &readings[counter->reading];

			sum->count += (u64)value->count;
			sum->enabled += (u64)value->enabled;
			sum->running += (u64)value->running;
			sum->starved += (u64)value->starved;
			sum->flags = value->flags & READING_STORED;
		}
	}
	adder->total = *snapshot;
	adder->total.readings = readings;
	return &adder->total;
}
