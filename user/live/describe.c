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
		err = plan_events(run, options->events[i]);
	if (!err && options->topdown)
		err = optional(plan_topdown(run, level, &shortfall->topdown));
	return err ?: plan_slots_groups(run);
}

/* Unless it was asked for, topdown does not stand in the way of the source that was. */
static int plan_default_topdown(struct run *run, const struct options *options, int level,
				struct reason *why)
{
	if (options->source == SOURCE_MODULE && !options->topdown && plan_topdown_needs_group())
		return refuse(why, -EOPNOTSUPP,
			      "it needs a group on this CPU, which takes --source direct");
	return plan_topdown(run, level, why);
}

/*
 * Rows hold perf stat's default events, so that scripts find theirs. The two
 * branch events would force multiplexing on four counters, which only a whole
 * run averages out. The table turns to software events for want of topdown.
 */
static int plan_default(struct run *run, const struct options *options, int level,
			struct shortfall *shortfall)
{
	bool rows = !style_has_columns(&options->style, run->request) && !options->topdown;
	int err = rows ? plan_events(run, SOFTWARE_EVENTS) : 0;

	err = err ?: plan_events(run, "cycles,instructions");
	if (!err && rows && !options->interval)
		err = plan_events(run, "branches,branch-misses");
	err = err ?: optional(plan_bandwidth(run, &shortfall->bandwidth));
	err = err ?: plan_default_topdown(run, options, level, &shortfall->topdown);
	if (plan_lacks(err) && !rows && !options->topdown)
		return plan_events(run, SOFTWARE_EVENTS);
	return optional(err);
}

int describe_run(struct run *run, const struct options *options, bool recording,
		 struct shortfall *shortfall)
{
	int level = options->has_level ? options->selection.level : 1;
	int err = machine_describe(run, options->cpu_list);

	if (err)
		return err;
	run->timed = true;
	run->whole_run = !options->interval;
	run->interval = options->interval ?: recording ? RECORDED_INTERVAL : 0;
	run->nr_runs = options->nr_runs;
	run->command = options->command ? workload_describe(options->command) : NULL;
	if (options->nr_events)
		return plan_named(run, options, level, shortfall);
	run->request = options->topdown ? REQUEST_TOPDOWN : REQUEST_DEFAULT;
	return plan_default(run, options, level, shortfall);
}

int check_countable(const struct run *run, const struct shortfall *shortfall)
{
	for (int i = 0; i < run->nr_events; i++)
		for (int place = 0; !run->events[i].unsupported && place < run->nr_places; place++)
			if (run->events[i].cpus[place])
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
	bool defaults = view->run->request != REQUEST_EVENTS;
	bool no_ipc = defaults && metrics_find(metrics, M_IPC, NULL) < 0;
	struct buf line = {};

	if (defaults && metrics_find(metrics, M_MIB_PER_S, NULL) < 0)
		add_missing(&line, "memory bandwidth", &shortfall->bandwidth);
	if ((defaults || options->topdown) && metrics_find(metrics, M_RETIRING, NULL) < 0)
		add_missing(&line, no_ipc ? "GHz, IPC and topdown" : "topdown", &shortfall->topdown);
	else if (options->selection.level == 2 && metrics_find(metrics, M_MEMORY_BOUND, NULL) < 0)
		add_missing(&line, "topdown level 2", &shortfall->topdown);
	if (line.len)
		note("left out: %s", buf_string(&line));
	buf_free(&line);
}
