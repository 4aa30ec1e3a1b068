// SPDX-License-Identifier: GPL-2.0
/* What can only be known after the last line: events, targets, the interval, what is missing. */
#include <inttypes.h>
#include <stdlib.h>

#include "source/import/scan.h"
#include "source/import/vendor.h"
#include "source/import/walk.h"

/* The interval is estimated from this many at the start. */
#define MAX_STEPS	15

struct scan {
	struct replay *replay;
	struct inventory *inventory;
	struct printed *printed;
	struct walk walk;
	u64 nr_intervals, nr_runs;
	bool has_noise, has_times, has_rounded, lacks_time;

	u64 first_time, last_time;
	u64 steps[MAX_STEPS];
	int nr_steps;

	/* Rows of this interval; the fewest that one has had, and where that one ended. */
	int nr_rows, fewest_rows;
	u64 fewest_line;
	int last_rows;
	u64 last_line;
};

static int add_row(struct scan *scan)
{
	struct walk *walk = &scan->walk;
	struct position position;

	if (!*walk->row.event)
		return printed_add(scan->printed, &walk->row);
	/* A name that the end of the file has cut short is not a new event. */
	if (walk->row_unfinished && scan->nr_intervals) {
		if (!inventory_find(scan->inventory, &walk->row, &position)) {
			walk->cut = true;
			return 0;
		}
	} else if (inventory_add(scan->inventory, &walk->row, &position)) {
		return -1;
	}
	scan->nr_rows++;
	scan->has_noise |= walk->row.tail.has_noise;
	scan->has_times |= walk->row.running != 0;
	if (walk->row.count.digits && !scan->has_rounded)
		note("%s:%" PRIu64 ": a spreadsheet has saved counts in exponent form, so %s and its like are good only to the digits that are left",
		     scan->replay->in->name, walk->row_line, walk->row.written);
	scan->has_rounded |= walk->row.count.digits != 0;
	return printed_add(scan->printed, &walk->row);
}

static void end_interval(struct scan *scan)
{
	u64 time = scan->walk.time;

	if (!scan->nr_intervals)
		scan->first_time = time;
	else if (!scan->nr_runs && scan->nr_steps < MAX_STEPS)
		scan->steps[scan->nr_steps++] = time - scan->last_time;
	if (scan->nr_intervals &&
	    (!scan->fewest_line || scan->last_rows < scan->fewest_rows)) {
		scan->fewest_rows = scan->last_rows;
		scan->fewest_line = scan->last_line;
	}
	scan->lacks_time |= !time;
	scan->last_time = time;
	scan->last_rows = scan->nr_rows;
	scan->last_line = scan->walk.row_line;
	scan->nr_rows = 0;
	scan->nr_intervals++;
	inventory_next_interval(scan->inventory);
}

static int walk_file(struct scan *scan)
{
	for (;;) {
		switch (walk_next(&scan->walk)) {
		case WALK_ROW:
			if (add_row(scan))
				return -1;
			break;
		case WALK_INTERVAL_END:
			end_interval(scan);
			break;
		case WALK_RUN_END:
			scan->nr_runs++;
			break;
		case WALK_END:
			return 0;
		default:
			return -1;
		}
	}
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
	plan->whole_run = !scan->walk.timed ||
			  (!plan->prescaled && scan->nr_intervals == scan->nr_runs);
	if (plan->whole_run)
		return;
	plan->interval = requested_interval(step);
	/* The tail of a log: its first counts do not reach back to time zero. */
	if (plan->prescaled && scan->nr_runs == 1 && scan->first_time / 19 > step / 10 &&
	    scan->first_time - step > NSEC_PER_SEC / 2) {
		plan->start = scan->first_time - step;
		note("%s begins in the middle of a run; its first interval is taken to be as long as the others",
		     scan->replay->in->name);
	}
}

/* Figures come and go, as perf leaves out those that it cannot compute. */
static int count_counters(const struct plan *plan)
{
	int nr = 0;

	for (int i = 0; i < plan->targets.nr; i++)
		for_each_counter(counter, &plan->targets.list[i])
			nr += !(plan->events[counter->event].id.traits & EVENT_PRINTED);
	return nr;
}

static int check_complete(struct scan *scan)
{
	struct replay *replay = scan->replay;
	const char *name = replay->in->name;
	int nr_counters = count_counters(&replay->plan);
	/* perf leaves out the threads that counted nothing. */
	bool sparse = replay->plan.from_perf_stat && replay->plan.targets.list[0].id.thread >= 0;
	bool holes = !sparse && scan->fewest_line && scan->fewest_rows < nr_counters;
	bool short_end = !sparse && scan->last_rows < nr_counters;

	if (replay->plan.whole_run && (holes || short_end))
		return fail("%s holds runs with different events; put each in a file of its own",
			    name);
	if (holes)
		note("%s:%" PRIu64 ": the interval that ends here has only %d of the %d rows, so the totals are short",
		     name, scan->fewest_line, scan->fewest_rows, nr_counters);
	replay->damaged = holes || scan->walk.lines.nr_unreadable;
	replay->cut = short_end || scan->walk.cut;
	if (replay->cut)
		note("%s is cut short: %s", name, replay->plan.whole_run ?
		     "the end of perf's output is missing" : "its last interval lacks rows");
	return 0;
}

static int plan_describe(struct scan *scan, enum import_format format)
{
	struct plan *plan = &scan->replay->plan;
	struct walk *walk = &scan->walk;
	const char *name = scan->replay->in->name;

	if (!plan->nr_events)
		return fail("%s holds no counts that can be read; %s", name, format == IMPORT_JSON ?
			    "JSON must have one object to a line, as perf writes it" :
			    "save perf's output unchanged");
	plan->from_perf_stat = format != IMPORT_DUMP;
	plan->prescaled = plan->from_perf_stat;
	plan->ratio_only = plan->prescaled && !scan->has_times;
	plan->per_task = walk->per_task || plan->targets.list[0].id.thread >= 0;
	plan->target_unstated = !plan->per_task && !walk->states_target;
	plan->command = walk->command;
	plan->cpu_list = walk->cpu_list;
	walk->command = NULL;
	walk->cpu_list = NULL;
	if (scan->nr_runs > 1)
		note("%s holds %" PRIu64 " runs, which are taken as repeats of one", name,
		     scan->nr_runs);
	else if (!walk->timed)
		plan->repeats = walk->repeats ?: scan->has_noise ? REPEATS_UNKNOWN : 0;
	plan->elapsed_noise = walk->elapsed_noise;
	vendor_identify(plan);
	inventory_finish(scan->inventory, !plan->prescaled);
	describe_time(scan, plan);
	if (printed_finish(scan->printed, name))
		return -1;
	vendor_add_topdown(plan, name);
	if (scan->lacks_time && !walk->cut && printed_has(scan->printed, "cpus_utilized"))
		note("%s does not state the elapsed time, so perf's CPUs utilized is left out: add -e duration_time",
		     name);
	return check_complete(scan);
}

int import_scan(struct replay *replay, const struct import_kind *kind, struct printed *printed)
{
	struct scan scan = { .replay = replay,
			     .inventory = printed->inventory,
			     .printed = printed };
	int err = walk_start(&scan.walk, replay->in, kind, 0) ?: walk_file(&scan) ?:
		  plan_describe(&scan, kind->format);

	walk_free(&scan.walk);
	return err;
}
