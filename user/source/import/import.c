// SPDX-License-Identifier: GPL-2.0
/*
 * What perf printed, as a replay. The file is read twice, once to make the
 * plan and once for its counts, so that memory does not grow with its length.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "source/import/import.h"
#include "source/import/printed.h"
#include "source/import/walk.h"

/* Stands for the enabled time where a row gives only the part of it that the event ran. */
#define NOMINAL_TIME	NSEC_PER_SEC
/* A count that a spreadsheet has left fewer digits of may be off by several percent. */
#define LEAST_DIGITS	3

/* The interval is estimated from this many at the start. */
#define MAX_STEPS	15

struct import {
	struct replay replay;
	struct counter_map map;
	struct printed printed;
	struct walk walk;
	bool in_run;
};

/* What the first pass gathers. */
struct scan {
	struct import *import;
	struct walk *walk;
	u64 nr_intervals, nr_runs;
	bool has_noise, has_times, has_rounded, lacks_time;

	u64 first_time, last_time;
	u64 steps[MAX_STEPS];
	int nr_steps;

	/* This interval, the one before it, and the one before that with the fewest rows. */
	struct {
		int nr_rows;
		u64 line;	/* where it ended */
	} now, last, fewest;
};

static int scan_row(struct scan *scan)
{
	struct import *import = scan->import;
	struct walk *walk = scan->walk;
	const struct perf_row *row = &walk->row;
	/* A name that the end of the file has cut short is not a new event. */
	bool add = !walk->row_unfinished || !scan->nr_intervals;
	const struct counter *counter;

	if (!*row->event)
		return printed_add(&import->printed, row, NULL);
	counter = counter_map_get(&import->map, row, row->event, add);
	if (!counter) {
		walk->cut = true;
		return add ? -1 : 0;
	}
	if (add)
		counter_map_describe(&import->map, row, counter);
	scan->now.nr_rows++;
	scan->has_noise |= row->tail.has_noise;
	scan->has_times |= row->running != 0;
	if (row->count.digits && !scan->has_rounded)
		note("%s:%" PRIu64 ": a spreadsheet has saved counts in exponent form, so %s and its like are good only to the digits that are left",
		     import->replay.in->name, walk->row_line, row->written);
	scan->has_rounded |= row->count.digits != 0;
	return printed_add(&import->printed, row, NULL);
}

static void scan_interval(struct scan *scan)
{
	u64 time = scan->walk->time;

	if (!scan->nr_intervals)
		scan->first_time = time;
	else if (!scan->nr_runs && scan->nr_steps < MAX_STEPS)
		scan->steps[scan->nr_steps++] = time - scan->last_time;
	if (!scan->fewest.line || scan->last.nr_rows < scan->fewest.nr_rows)
		scan->fewest = scan->last;
	scan->lacks_time |= !time;
	scan->last_time = time;
	scan->last = scan->now;
	scan->last.line = scan->walk->row_line;
	scan->now.nr_rows = 0;
	scan->nr_intervals++;
	scan->import->map.interval++;
}

static int compare_steps(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

/* The median. A single step tells nothing: the last is often a part of an interval. */
static u64 usual_step(struct scan *scan)
{
	if (scan->nr_steps < 2)
		return scan->first_time;
	qsort(scan->steps, scan->nr_steps, sizeof(*scan->steps), compare_steps);
	return scan->steps[scan->nr_steps / 2];
}

/* perf sleeps for the interval after its own work, so take the roundest time just below. */
static u64 requested_interval(u64 step)
{
	static const u64 units_ms[] = { 1000, 100, 10, 5 };
	u64 ms = (step + NSEC_PER_MSEC / 4) / NSEC_PER_MSEC;
	u64 slack = step / 100 + NSEC_PER_MSEC * 9 / 10;

	for (size_t i = 0; i < ARRAY_SIZE(units_ms); i++) {
		u64 round = (ms - ms % units_ms[i]) * NSEC_PER_MSEC;

		if (round && round + slack >= step)
			return round;
	}
	return (ms ?: 1) * NSEC_PER_MSEC;
}

static void describe_time(struct scan *scan, struct plan *plan)
{
	u64 step = usual_step(scan);

	/* A dump gives a whole run a time too. */
	plan->whole_run = !scan->walk->timed ||
			  (!plan->prescaled && scan->nr_intervals == scan->nr_runs);
	if (plan->whole_run)
		return;
	plan->interval = requested_interval(step);
	/* The tail of a log: its first counts do not reach back to time zero. */
	if (plan->prescaled && scan->nr_runs == 1 && scan->first_time / 19 > step / 10 &&
	    scan->first_time - step > NSEC_PER_SEC / 2) {
		plan->start = scan->first_time - step;
		note("%s begins in the middle of a run; its first interval is taken to be as long as the others",
		     scan->walk->lines.in->name);
	}
}

/* An Arm machine's core PMU has a name of its own even if there is only one kind of core. */
static void find_only_core(struct plan *plan)
{
	struct pmu only = {};

	for (int i = 0; i < plan->nr_events; i++) {
		const struct pmu *pmu = &plan->events[i].id.pmu;

		if (!pmu->hybrid)
			continue;
		if (!pmu_is_arm_core(pmu->name) ||
		    (only.hybrid && strcmp(only.name, pmu->name) != 0))
			return;
		only = *pmu;
	}
	if (!only.hybrid)
		return;
	only.hybrid = false;
	only.small = false;
	cores_add(&plan->machine.cores, &only);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.pmu.hybrid)
			plan->events[i].id.pmu = only;
}

/* Where reads and writes are counted apart, an event for both would only say it again. */
static void prefer_directions(struct plan *plan)
{
	bool has[NR_FLOWS] = {};

	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.memory.driver && !plan->events[i].unsupported)
			has[plan->events[i].id.memory.flow] = true;
	for (struct event *event = plan->events; event < plan->events + plan->nr_events; event++)
		if (has[FLOW_READS] && has[FLOW_WRITES] && event->id.memory.vendors &&
		    event->id.memory.flow == FLOW_BOTH)
			event_identify(&event->id, event->spelling, &plan->machine.cores);
}

/* The file does not name its CPU, but the names of its events and PMUs tell something. */
static void identify_events(struct plan *plan)
{
	find_only_core(plan);
	for (int i = 0; i < plan->nr_events; i++)
		event_identify_vendor_traffic(&plan->events[i].id);
	prefer_directions(plan);
}

static bool has_event(const struct plan *plan, const char *name)
{
	struct event_id wanted;

	event_identify(&wanted, name, NULL);
	for (int i = 0; i < plan->nr_events; i++)
		if (!plan->events[i].unsupported && event_id_alike(&wanted, &plan->events[i].id))
			return true;
	return false;
}

static bool has_all(const struct plan *plan, const char *const *names)
{
	while (*names && has_event(plan, *names))
		names++;
	return !*names;
}

/* Whether perf printed all of level 1, in which it went by the CPU's model. */
static bool has_printed_topdown(const struct plan *plan)
{
	const struct metric *retiring = metric_list_find(&plan->formulas.recorded, "retiring");

	return retiring && retiring->whole;
}

static void add_method(struct metric_list *metrics, const struct modelless_topdown *method)
{
	for (const struct metric *node = method->level1; node->id; node++) {
		struct metric row = *node;

		row.method = method->name;
		row.flags |= METRIC_FALLBACK;
		metric_list_add(metrics, &row);
	}
}

/* The topdown that the events allow. @name is the file's. */
static void add_topdown(struct plan *plan, const char *name)
{
	struct metric_list metrics = {};

	if (has_printed_topdown(plan))
		return;
	for (const struct modelless_topdown *method = modelless_topdown; method->name; method++) {
		if (!has_all(plan, method->events))
			continue;
		if (has_event(plan, method->rest))
			add_method(&metrics, method);
		else
			note("%s does not say how many slots its %s core has, so its counts give no topdown: count %s too, or let perf print the shares with -M",
			     name, method->name, method->rest);
	}
	/* These come before a level 1 that perf printed only a part of. */
	for (int i = 0; i < plan->formulas.recorded.nr; i++)
		metric_list_add(&metrics, &plan->formulas.recorded.list[i]);
	metric_list_free(&plan->formulas.recorded);
	plan->formulas.recorded = metrics;
}

/* Metrics come and go, as perf leaves out those that it cannot compute. */
static int count_counters(const struct plan *plan)
{
	int nr = 0;

	for_each_target(target, &plan->targets)
		for_each_counter(counter, target)
			nr += !(plan->events[counter->event].id.traits & EVENT_PRINTED);
	return nr;
}

static int check_complete(struct scan *scan)
{
	struct replay *replay = &scan->import->replay;
	const char *name = replay->in->name;
	int nr_counters = count_counters(&replay->plan);
	/* perf leaves out the threads that counted nothing. */
	bool sparse = replay->plan.from_perf_stat && replay->plan.targets.list[0].id.thread >= 0;
	bool holes = !sparse && scan->fewest.line && scan->fewest.nr_rows < nr_counters;
	bool short_end = !sparse && scan->last.nr_rows < nr_counters;

	if (replay->plan.whole_run && (holes || short_end))
		return fail("%s holds runs with different events; put each in a file of its own",
			    name);
	if (holes)
		note("%s:%" PRIu64 ": the interval that ends here has only %d of the %d rows, so the totals are short",
		     name, scan->fewest.line, scan->fewest.nr_rows, nr_counters);
	replay->damaged = holes || scan->walk->lines.nr_unreadable;
	replay->cut = short_end || scan->walk->cut;
	if (replay->cut)
		note("%s is cut short: %s", name, replay->plan.whole_run ?
		     "the end of perf's output is missing" : "its last interval lacks rows");
	return 0;
}

static int describe_plan(struct scan *scan, enum import_format format)
{
	struct plan *plan = &scan->import->replay.plan;
	struct walk *walk = scan->walk;
	const char *name = scan->walk->lines.in->name;

	if (!plan->nr_events)
		return fail("%s holds no counts that can be read; %s", name, format == IMPORT_JSON ?
			    "JSON must have one object to a line, as perf writes it" :
			    "save perf's output unchanged");
	plan->from_perf_stat = format != IMPORT_DUMP;
	plan->prescaled = plan->from_perf_stat;
	plan->ratio_only = plan->prescaled && !scan->has_times;
	plan->per_task |= plan->targets.list[0].id.thread >= 0;
	plan->target_unstated &= !plan->per_task;
	if (scan->nr_runs > 1)
		note("%s holds %" PRIu64 " runs, which are taken as repeats of one", name,
		     scan->nr_runs);
	if (scan->nr_runs > 1 || walk->timed)
		plan->repeats = 0;
	else if (!plan->repeats && scan->has_noise)
		plan->repeats = REPEATS_UNKNOWN;
	plan->elapsed_noise = walk->elapsed_noise;
	identify_events(plan);
	counter_map_finish(&scan->import->map, !plan->prescaled);
	describe_time(scan, plan);
	if (printed_finish(&scan->import->printed, name))
		return -1;
	add_topdown(plan, name);
	if (scan->lacks_time && !walk->cut && printed_has(&scan->import->printed, "cpus_utilized"))
		note("%s does not state the elapsed time, so perf's CPUs utilized is left out: add -e duration_time",
		     name);
	return check_complete(scan);
}

/* The first pass: the events, the targets, the interval, and what is missing. */
static int scan_file(struct import *import, const struct dialect *dialect)
{
	struct scan scan = { .import = import, .walk = &import->walk };
	enum walk_step step;

	if (walk_start(scan.walk, &import->replay, dialect, 0))
		return -1;
	while ((step = walk_next(scan.walk)) != WALK_END) {
		if (step == WALK_ERROR || (step == WALK_ROW && scan_row(&scan)))
			return -1;
		if (step == WALK_INTERVAL_END)
			scan_interval(&scan);
		scan.nr_runs += step == WALK_RUN_END;
	}
	return describe_plan(&scan, dialect->format);
}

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
	double ratio = row_running_ratio(row);

	if (row->flags) {
		/* At 100% it was never enabled, as when the workload slept. */
		if (row->flags == READING_NOT_COUNTED && ratio < 1) {
			u64 lost = lost_time(replay, row, reading);

			reading->enabled += lost;
			reading->starved += lost;
		}
		return;
	}
	if (row->running) {
		reading->running += row->running;
		reading->enabled += row->running;
		reading->enabled += (u64)fmin((double)row->running * (1 / ratio - 1), 0x1p62);
	} else {
		reading->running += llround(ratio * NOMINAL_TIME);
		reading->enabled += NOMINAL_TIME;
	}
}

/* perf stat has scaled the count, and gives it for this interval alone. */
static bool add_counted(struct import *import, int event, struct reading *reading)
{
	const struct perf_row *row = &import->walk.row;
	u64 count;

	if (!counter_map_count(&import->map, row, event, &count))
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

	if (!*walk->row.event)
		return printed_add(&import->printed, &walk->row, NULL);
	counter = counter_map_get(&import->map, &walk->row, walk->row.event, false);
	if (!counter)
		return replay->cut ? 0 : fail("%s changed while it was read", replay->in->name);
	printed_add(&import->printed, &walk->row, counter);
	reading = &replay->source.record.snapshot.readings[counter->reading];
	if (replay->plan.from_perf_stat ? add_counted(import, counter->event, reading) :
					  set_raw(&walk->row, reading))
		return 0;
	return fail("%s:%" PRIu64 ": %s; the file is damaged here", replay->in->name,
		    walk->row_line, replay->plan.from_perf_stat ? "the count is too large" :
		    "a cumulative reading is less than the one before");
}

static void begin_interval(struct import *import)
{
	struct snapshot *snapshot = &import->replay.source.record.snapshot;
	int nr = import->replay.plan.targets.nr_readings;

	if (!import->in_run) {
		snapshot_clear(snapshot, nr);
		snapshot->time = import->replay.plan.start;
	}
	for (int i = 0; i < nr; i++)
		snapshot->readings[i].flags = READING_ABSENT;
	import->map.interval++;
	import->in_run = true;
}

static void end_interval(struct import *import)
{
	struct snapshot *snapshot = &import->replay.source.record.snapshot;
	/* Whole runs weigh the same, as they do in the mean of their counts. */
	u64 length = import->replay.plan.whole_run ? NOMINAL_TIME :
						     import->walk.time - snapshot->time;

	printed_end_interval(&import->printed, snapshot->readings, length);
	snapshot->seq++;
	snapshot->time = import->walk.time;
}

static enum record_type import_next(struct source *source)
{
	struct import *import = container_of(source, struct import, replay.source);
	enum walk_step step;

	for (bool first = true; (step = walk_next(&import->walk)) == WALK_ROW; first = false) {
		if (first)
			begin_interval(import);
		if (take_row(import))
			return RECORD_ERROR;
	}
	if (step == WALK_INTERVAL_END) {
		end_interval(import);
		return RECORD_SNAPSHOT;
	}
	import->in_run = false;
	source->record.outcome = import->walk.outcome;
	return step == WALK_RUN_END ? RECORD_RUN_END : step == WALK_END ? RECORD_NONE : RECORD_ERROR;
}

static void import_close(struct source *source)
{
	struct import *import = container_of(source, struct import, replay.source);

	walk_free(&import->walk);
	free(import->printed.readings);
	counter_map_free(&import->map);
	free(source->record.snapshot.readings);
	plan_free(&import->replay.plan);
	free(import);
}

static const struct source_ops import_ops = {
	.next = import_next,
	.close = import_close,
};

static int start_replay(struct import *import, const struct dialect *dialect)
{
	struct replay *replay = &import->replay;

	replay->source.record.snapshot.readings = xcalloc(replay->plan.targets.nr_readings,
							  sizeof(struct reading));
	walk_free(&import->walk);
	return walk_start(&import->walk, replay, dialect, replay->in->number);
}

struct replay *import_open(struct input *in)
{
	struct dialect dialect;
	struct import *import;
	struct replay *replay;

	if (import_recognise(in, &dialect))
		return NULL;
	if (dialect.format == IMPORT_PROFILE) {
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
	import->map.plan = &replay->plan;
	import->printed.map = &import->map;
	import->printed.plan = &replay->plan;
	replay->plan.target_unstated = true;
	if (!scan_file(import, &dialect) && !start_replay(import, &dialect))
		return replay;
	import_close(&replay->source);
	return NULL;
}
