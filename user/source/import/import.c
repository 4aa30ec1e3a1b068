// SPDX-License-Identifier: GPL-2.0
/*
 * What perf printed, as a replay. The file is read twice, once to describe the
 * run and once for its counts, so that memory does not grow with its length.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "source/import/import.h"
#include "source/import/scan.h"
#include "source/import/walk.h"

/* Stands for the enabled time where a row gives only the share of it that the event ran. */
#define NOMINAL_TIME	NSEC_PER_SEC
/* A count that a spreadsheet has left fewer digits of may be off by several percent. */
#define LEAST_DIGITS	3

struct import {
	struct replay replay;
	struct inventory inventory;
	struct printed printed;
	struct walk walk;
	bool in_interval;
	bool in_run;
};

/* The enabled time of a row that was not counted: as in the intervals before. */
static u64 lost_time(const struct replay *replay, const struct perf_row *row,
		     const struct reading *reading)
{
	if (replay->source.record.snapshot.seq && reading->enabled)
		return reading->enabled / replay->source.record.snapshot.seq + 1;
	if (replay->plan.ratio_only || !replay->plan.interval)
		return NOMINAL_TIME;
	return replay->plan.interval * row->cpus;
}

static void add_times(const struct replay *replay, const struct perf_row *row,
		      struct reading *reading)
{
	double share = row_share(row);

	if (row->flags) {
		/* At 100% it was never enabled, as when the workload slept. */
		if (row->flags == READING_NOT_COUNTED && share < 1) {
			u64 lost = lost_time(replay, row, reading);

			reading->enabled += lost;
			reading->starved += lost;
		}
		return;
	}
	if (row->running) {
		reading->running += row->running;
		reading->enabled += row->running;
		reading->enabled += (u64)fmin((double)row->running * (1 / share - 1), 0x1p62);
	} else {
		reading->running += llround(share * NOMINAL_TIME);
		reading->enabled += NOMINAL_TIME;
	}
}

/* perf stat has scaled the count, and gives it for this interval alone. */
static bool add_counted(struct import *import, int event, struct reading *reading)
{
	const struct perf_row *row = &import->walk.row;
	u64 count;

	if (!inventory_count(&import->inventory, row, event, &count))
		return false;
	reading->count += count;
	reading->flags = row->flags;
	if (row->tail.doubtful || (count && row->count.digits && row->count.digits < LEAST_DIGITS))
		reading->flags |= READING_DOUBTFUL;
	reading->noise = (float)row->tail.noise;
	add_times(&import->replay, row, reading);
	return true;
}

/* Fields wrap, so one that "advances" by half its range has gone back. */
static bool went_back(u64 from, u64 to)
{
	return to < from && to - from > INT64_MAX;
}

static bool set_raw(const struct perf_row *row, struct reading *reading)
{
	if (went_back(reading->count, row->count.whole) ||
	    went_back(reading->enabled, row->enabled) || went_back(reading->running, row->running))
		return false;
	*reading = (struct reading){
		.count = row->count.whole,
		.enabled = row->enabled,
		.running = row->running,
	};
	return true;
}

static int take_row(struct import *import)
{
	struct replay *replay = &import->replay;
	const struct walk *walk = &import->walk;
	const struct counter *counter;
	struct reading *reading;
	struct position position;

	if (!*walk->row.event) {
		printed_take(&import->printed, &walk->row, NULL);
		return 0;
	}
	if (!inventory_find(&import->inventory, &walk->row, &position))
		return replay->cut ? 0 : fail("%s changed while it was read", replay->in->name);
	counter = inventory_counter(&import->inventory, &position);
	printed_take(&import->printed, &walk->row, counter);
	reading = &replay->source.record.snapshot.readings[counter->reading];
	if (replay->plan.from_perf_stat ? add_counted(import, position.event, reading) :
				    set_raw(&walk->row, reading))
		return 0;
	return fail("%s:%" PRIu64 ": %s; the file is damaged here", replay->in->name,
		    walk->row_line, replay->plan.from_perf_stat ? "the count is too large" :
		    "a cumulative reading is less than the one before");
}

static void begin_interval(struct import *import)
{
	struct snapshot *snapshot = &import->replay.source.record.snapshot;
	size_t nr = import->replay.plan.targets.nr_readings;

	if (!import->in_run) {
		memset(snapshot->readings, 0, nr * sizeof(*snapshot->readings));
		snapshot->seq = 0;
		snapshot->time = import->replay.plan.start;
	}
	for (size_t i = 0; i < nr; i++)
		snapshot->readings[i].flags = READING_ABSENT;
	inventory_next_interval(&import->inventory);
	import->in_interval = true;
	import->in_run = true;
}

static enum record_type import_next(struct source *source)
{
	struct replay *replay = container_of(source, struct replay, source);
	struct import *import = container_of(replay, struct import, replay);
	enum walk_step step;

	while ((step = walk_next(&import->walk)) == WALK_ROW) {
		if (!import->in_interval)
			begin_interval(import);
		if (take_row(import))
			return RECORD_ERROR;
	}
	switch (step) {
	case WALK_INTERVAL_END:
		import->in_interval = false;
		/* Whole runs weigh the same, as they do in the mean of their counts. */
		printed_end_interval(&import->printed, replay->source.record.snapshot.readings,
				     replay->plan.whole_run ? NOMINAL_TIME :
				     import->walk.time - replay->source.record.snapshot.time);
		replay->source.record.snapshot.seq++;
		replay->source.record.snapshot.time = import->walk.time;
		return RECORD_SNAPSHOT;
	case WALK_RUN_END:
		import->in_run = false;
		replay->source.record.outcome = import->walk.outcome;
		return RECORD_RUN_END;
	case WALK_END:
		return RECORD_NONE;
	default:
		return RECORD_ERROR;
	}
}

static void import_close(struct source *source)
{
	struct replay *replay = container_of(source, struct replay, source);
	struct import *import = container_of(replay, struct import, replay);

	walk_free(&import->walk);
	printed_free(&import->printed);
	inventory_free(&import->inventory);
	free(replay->source.record.snapshot.readings);
	plan_free(&replay->plan);
	free(import);
}

static const struct source_ops import_ops = {
	.next = import_next,
	.close = import_close,
};

struct replay *import_open(struct input *in)
{
	struct import_kind kind;
	struct import *import;
	struct replay *replay;

	if (import_recognise(in, &kind))
		return NULL;
	if (kind.format == IMPORT_PROFILE) {
		note("%s is a profile, not counts: report lists it, with no flag but -x or -j, and diff compares two",
		     in->name);
		return NULL;
	}

	import = xcalloc(1, sizeof(*import));
	replay = &import->replay;
	replay->source.ops = &import_ops;
	replay->source.plan = &replay->plan;
	replay->in = in;
	plan_init(&replay->plan);
	import->inventory.plan = &replay->plan;
	import->printed.inventory = &import->inventory;
	if (import_scan(replay, &kind, &import->printed) ||
	    walk_start(&import->walk, in, &kind, in->number)) {
		import_close(&replay->source);
		return NULL;
	}
	replay->source.record.snapshot.readings = xcalloc(replay->plan.targets.nr_readings, sizeof(struct reading));
	return replay;
}
