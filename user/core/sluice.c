// SPDX-License-Identifier: GPL-2.0
/*
 * Raw differences are added up, and corrected for multiplexing only once an interval ends.
 * So many brief stretches are estimated as well as one long one.
 */
#include <stdlib.h>

#include "core/sluice.h"

void sluice_init(struct sluice *sluice, const struct plan *plan)
{
	*sluice = (struct sluice){ .plan = plan, .holds_flags = true };
}

void sluice_free(struct sluice *sluice)
{
	free(sluice->out.readings);
	free(sluice->last.readings);
}

void sluice_restart(struct sluice *sluice)
{
	if (!sluice->nr_readings)
		return;
	snapshot_clear(&sluice->out, sluice->nr_readings);
	snapshot_clear(&sluice->last, sluice->nr_readings);
}

static void make_room(struct sluice *sluice)
{
	/* There is always one, so that a snapshot has readings to point to. */
	int nr = sluice->plan->targets.nr_readings + 1;

	if (sluice->nr_readings >= nr)
		return;
	snapshot_grow(&sluice->out, sluice->nr_readings, nr);
	snapshot_grow(&sluice->last, sluice->nr_readings, nr);
	sluice->nr_readings = nr;
}

static void let_through(struct reading *out, const struct reading *last, const struct reading *now,
			bool gauge)
{
	out->count = gauge ? now->count : out->count + now->count - last->count;
	out->enabled += now->enabled - last->enabled;
	out->running += now->running - last->running;
	out->starved += now->starved - last->starved;
	out->flags |= now->flags;
}

static void take_target(struct sluice *sluice, const struct target *target,
			const struct snapshot *now, bool open)
{
	for_each_counter(counter, target) {
		struct reading *last = &sluice->last.readings[counter->reading];
		struct reading *out = &sluice->out.readings[counter->reading];

		/* A new target may have taken over the readings of one that has gone. */
		if (target->since > sluice->generation) {
			*last = (struct reading){};
			*out = (struct reading){};
		}
		if (!sluice->holds_flags || !sluice->out.interim)
			out->flags = 0;
		if (open && !(sluice->shut && sluice->shut[counter->event]))
			let_through(out, last, &now->readings[counter->reading],
				    sluice->plan->events[counter->event].gauge);
		*last = now->readings[counter->reading];
	}
}

const struct snapshot *sluice_take(struct sluice *sluice, const struct snapshot *now, bool open)
{
	struct snapshot *out = &sluice->out, *last = &sluice->last;

	make_room(sluice);
	for (int i = 0; i < sluice->plan->targets.nr; i++)
		take_target(sluice, &sluice->plan->targets.list[i], now, open);
	sluice->generation = sluice->plan->targets.generation;

	out->paused += open ? now->paused - last->paused : now->time - last->time;
	out->seq = now->seq;
	out->time = now->time;
	out->wall = now->wall;
	out->interim = now->interim;
	last->time = now->time;
	last->paused = now->paused;
	return out;
}
