// SPDX-License-Identifier: GPL-2.0
/* Deciding what a live run counts, and saying what it cannot. */
#include "live/describe.h"
#include "live/workload.h"
#include "platform/machine.h"
#include "platform/plan.h"

#define RECORDED_INTERVAL	(100 * NSEC_PER_MSEC)

#define SOFTWARE_EVENTS		"cpu-clock,context-switches,cpu-migrations,page-faults"

/* What the machine lacks is no error here. */
static int optional(int err)
{
	return plan_lacks(err) ? 0 : err;
}

static int plan_named(struct run *run, const struct options *options, int level,
		      struct shortfall *shortfall)
{
	int err = 0;

	for (int i = 0; !err && i < options->nr_events; i++)
		err = resolve_events(run, options->events[i]);
	if (!err && options->selection.metrics.topdown)
		err = optional(plan_topdown(run, level, &shortfall->topdown));
	return err;
}

/* Topdown that nobody asked for is left out if --source module could not count it. */
static int plan_default_topdown(struct run *run, const struct options *options, int level,
				struct reason *why)
{
	if (options->source == SOURCE_MODULE && !options->selection.metrics.topdown &&
	    plan_topdown_needs_group(run))
		return refuse(why, -EOPNOTSUPP,
			      "it needs a group on this CPU, which takes --source direct");
	return plan_topdown(run, level, why);
}

/*
 * What to count when no event or metric is named. Rows get perf stat's default events, so that
 * scripts find theirs; the two branch events come only without -I, since they force
 * multiplexing on four counters, which only a whole run averages out. The table gets software
 * events only if it has no topdown to show.
 */
static int plan_default(struct run *run, const struct options *options, int level,
			struct shortfall *shortfall)
{
	bool topdown = options->selection.metrics.topdown;
	bool rows = !style_has_columns(&options->style, run->request) && !topdown;
	int err = rows ? resolve_events(run, SOFTWARE_EVENTS) : 0;

	err = err ?: resolve_events(run, "cycles,instructions");
	if (!err && rows && !options->interval)
		err = resolve_events(run, "branches,branch-misses");
	err = err ?: optional(plan_bandwidth(run, &shortfall->bandwidth));
	err = err ?: plan_default_topdown(run, options, level, &shortfall->topdown);
	if (plan_lacks(err) && !rows && !topdown)
		return resolve_events(run, SOFTWARE_EVENTS);
	return optional(err);
}

int describe_run(struct run *run, const struct options *options, bool recording,
		 struct shortfall *shortfall)
{
	const struct metric_choice *choice = &options->selection.metrics;
	int level = options->has_level ? choice->level : 1;
	int err = machine_describe(run, options->cpu_list);

	if (err)
		return err;
	run->timed = true;
	run->whole_run = !options->interval;
	run->interval = options->interval ?: recording ? RECORDED_INTERVAL : 0;
	run->nr_runs = options->nr_runs;
	run->command = options->command ? workload_describe(options->command) : NULL;
	if (options->nr_events || choice->selected.nr) {
		run->request = options->nr_events ? REQUEST_EVENTS : REQUEST_METRICS;
		err = plan_named(run, options, level, shortfall);
	} else {
		run->request = choice->topdown ? REQUEST_TOPDOWN : REQUEST_DEFAULT;
		err = plan_default(run, options, level, shortfall);
	}
	return err ?: plan_metrics(run, choice) ?: plan_slots_groups(run);
}

int check_countable(const struct run *run, const struct shortfall *shortfall)
{
	for (int i = 0; i < run->nr_targets; i++)
		for_each_counter(counter, &run->targets[i])
			if (!run->events[counter->event].unsupported)
				return 0;
	if (*shortfall->topdown.text)
		return fail("nothing can be counted, and there is no topdown: %s",
			    shortfall->topdown.text);
	return fail("%s%s not supported here, so nothing can be counted; 'pstat-read list' shows what is",
		    run->events[0].name, run->nr_events > 1 ? " and the other events are" : " is");
}

static void add_missing(struct buf *line, const char *what, const struct reason *why)
{
	buf_printf(line, "%s%s (%s)", line->len ? "; " : "", what,
		   *why->text ? why->text : "the kernel refused the events");
}

void note_shortfall(const struct view *view, const struct options *options,
		    const struct shortfall *shortfall)
{
	const struct metrics *metrics = &view->metrics;
	const struct metric_choice *choice = &options->selection.metrics;
	const char *level = metrics_missing_level(metrics, choice->level);
	enum request request = view->run->request;
	bool defaults = request == REQUEST_DEFAULT || request == REQUEST_TOPDOWN;
	struct buf line = {};

	if (defaults && !metrics_find(metrics, "mib_per_s"))
		add_missing(&line, "memory bandwidth", &shortfall->bandwidth);
	if (defaults && !metrics_find(metrics, "ipc") && metrics_missing_level(metrics, 1))
		level = "GHz, IPC and topdown";
	if (level && (defaults || choice->topdown))
		add_missing(&line, level, &shortfall->topdown);
	if (line.len)
		note("left out: %s", buf_string(&line));
	buf_free(&line);
}
