// SPDX-License-Identifier: GPL-2.0
/*
 * The passes' marks do not fall at the same times. So in the mean run each phase is one stretch,
 * which begins with as many marks as a pass had of it.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "live/live.h"
#include "live/parts.h"

struct part {
	struct mark mark;
	u64 nr_marks;		/* in all passes */
	struct sluice sluice;
	struct passes passes;
};

static struct part *add_part(struct parts *parts)
{
	struct part *part = xcalloc(1, sizeof(*part));

	sluice_init(&part->sluice, parts->whole.plan);
	passes_init(&part->passes, parts->whole.plan);
	part->passes.nr = parts->whole.nr;
	parts->list = xreallocarray(parts->list, parts->nr + 1, sizeof(struct part *));
	parts->list[parts->nr++] = part;
	return part;
}

void parts_init(struct parts *parts, const struct plan *plan)
{
	*parts = (struct parts){};
	passes_init(&parts->whole, plan);
	parts->current = add_part(parts);
}

void parts_free(struct parts *parts)
{
	for (int i = 0; i < parts->nr; i++) {
		sluice_free(&parts->list[i]->sluice);
		passes_free(&parts->list[i]->passes);
		free(parts->list[i]);
	}
	free(parts->list);
	passes_free(&parts->whole);
}

void parts_take(struct parts *parts, const struct snapshot *snapshot)
{
	passes_take(&parts->whole, snapshot);
	passes_take(&parts->current->passes, sluice_take(&parts->current->sluice, snapshot, true));
}

static struct part *find(const struct parts *parts, const char *name)
{
	for (int i = 1; i < parts->nr; i++)
		if (!strcmp(parts->list[i]->mark.name, name))
			return parts->list[i];
	return NULL;
}

void parts_mark(struct parts *parts, const struct mark *mark, const struct snapshot *snapshot)
{
	const char *name = parts->nr <= MAX_PHASES || find(parts, mark->name) ? mark->name : OTHER_PHASE;
	struct part *part = find(parts, name);

	if (!part) {
		part = add_part(parts);
		mark_init(&part->mark, name);
	}
	part->mark.overrun |= mark->overrun;
	part->mark.lost |= mark->lost;
	part->mark.cost = (part->mark.cost * part->nr_marks + mark->cost) / (part->nr_marks + 1);
	part->nr_marks++;
	sluice_take(&part->sluice, snapshot, false);
	parts->current = part;
}

void parts_end_one(struct parts *parts, const struct outcome *outcome)
{
	passes_end_one(&parts->whole, outcome);
	for (int i = 0; i < parts->nr; i++) {
		passes_end_one(&parts->list[i]->passes, outcome);
		sluice_restart(&parts->list[i]->sluice);
	}
	parts->current = parts->list[0];
}

static void add_mean(struct snapshot *sum, struct part *part)
{
	const struct snapshot *mean = passes_merge(&part->passes, &(struct outcome){});
	int nr = part->passes.plan->targets.nr_readings;

	for (int i = 0; i < nr; i++)
		sum->readings[i].flags = 0;
	if (!mean)
		return;
	readings_add(sum->readings, mean->readings, nr);
	sum->time += mean->time - mean->paused;
}

int parts_feed(struct parts *parts, struct live *live, const struct snapshot *merged)
{
	struct snapshot sum = { .wall = merged->wall, .interim = true };
	u64 nr_passes = parts->whole.nr;
	int err = 0;

	if (parts->nr == 1)
		return live_feed(live, merged);
	snapshot_grow(&sum, 0, parts->whole.plan->targets.nr_readings);
	for (int i = 0; !err && i < parts->nr; i++) {
		struct part *part = parts->list[i];
		u64 left = i ? MAX((part->nr_marks + nr_passes / 2) / nr_passes, 1) : 0;

		while (!err && left--)
			err = live_mark(live, &part->mark, &sum);
		add_mean(&sum, part);
		if (i + 1 == parts->nr) {
			sum.seq = merged->seq;
			sum.interim = false;
			sum.paused = merged->paused;
			sum.time += merged->paused;
		}
		err = err ?: live_feed(live, &sum);
	}
	free(sum.readings);
	return err;
}
