// SPDX-License-Identifier: GPL-2.0
/* Deciding what a live run counts, and saying what it cannot. */
#include <linux/perf_event.h>

#include "catalog/catalog.h"
#include "live/describe.h"
#include "live/extras.h"
#include "live/workload.h"
#include "metrics/adopt.h"
#include "pmu/cgroups.h"
#include "pmu/topology.h"
#include "pmu/defaults.h"
#include "pmu/retarget.h"
#include "pmu/traffic.h"
#include "pmu/groups.h"
#include "pstat.h"
#include "source/open.h"

#define RECORDED_INTERVAL	(100 * NSEC_PER_MSEC)

#define SOFTWARE_EVENTS		"context-switches,cpu-migrations,page-faults"

/* What the machine lacks is no error here. */
static int optional(int err)
{
	return plan_lacks(err) ? 0 : err;
}

/* What each -d adds, as in perf stat. */
static int plan_details(struct plan *plan, int details)
{
	static const char * const events[][7] = {
		{ "L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "LLC-load-misses" },
		{ "L1-icache-loads", "L1-icache-load-misses", "dTLB-loads", "dTLB-load-misses",
		  "iTLB-loads", "iTLB-load-misses" },
		{ "L1-dcache-prefetches", "L1-dcache-prefetch-misses" },
	};
	int err = 0;

	for (size_t i = 0; i < (size_t)details && i < ARRAY_SIZE(events); i++)
		for (const char * const *event = events[i]; !err && *event; event++)
			err = plan_event_once(plan, *event);
	return err;
}

static int plan_named(struct plan *plan, const char *list, const char *filter)
{
	int first = plan->nr_events, err = resolve_events(plan, list);

	for (int i = first; !err && filter && i < plan->nr_events; i++) {
		if (plan->events[i].encoding.type != PERF_TYPE_TRACEPOINT)
			return refuse_usage("--filter is for tracepoints, and %s is none: name it in another -e",
					    plan->events[i].name);
		plan->events[i].encoding.filter = filter;
	}
	return err;
}

static int plan_clock(struct plan *plan)
{
	return plan_event_once(plan, plan->per_task ? "task-clock" : "cpu-clock");
}

static int plan_software(struct plan *plan)
{
	return plan_clock(plan) ?: resolve_events(plan, SOFTWARE_EVENTS);
}

/* Topdown that nobody asked for is left out if --source module could not count it. */
static int plan_default_topdown(struct plan *plan, const struct options *options, int level,
				struct reason *why)
{
	if (options->source == SOURCE_MODULE && !options->selection.metrics.topdown &&
	    plan_topdown_needs_group(plan) && !module_may_attach())
		return refuse(why, -EOPNOTSUPP,
			      "it needs a group on this CPU, which takes the right to call perf_event_open()");
	return plan_topdown(plan, level, why);
}

/*
 * What to count when no event or metric is named. Rows get perf stat's default events, so that
 * scripts find theirs; the two branch events come only without -I, since they force
 * multiplexing on four counters, which only a whole run averages out. The table gets software
 * events only if it has no topdown of our own to show, so that a catalogue takes no column away.
 * A task or a cgroup has no bandwidth, and gets the CPU time that it used.
 */
static int plan_default(struct plan *plan, const struct options *options, int level,
			struct shortfall *shortfall)
{
	bool topdown = options->selection.metrics.topdown;
	bool rows = !style_has_columns(&options->style, plan->request, plan->split) && !topdown &&
		    !plan->split;
	bool followed = plan->per_task || options_name_cgroups(options);
	int adopted = plan->formulas.adopted.nr;
	int err;

	if (options->selection.aggr == AGGR_CHANNEL)
		return optional(plan_bandwidth(plan, &shortfall->bandwidth));
	err = rows ? plan_software(plan) : 0;
	if (!err && followed)
		err = plan_clock(plan);
	err = err ?: resolve_events(plan, "cycles,instructions");
	if (!err && rows && !options->interval)
		err = resolve_events(plan, "branches,branch-misses");
	if (!err && !followed)
		err = optional(plan_bandwidth(plan, &shortfall->bandwidth));
	err = err ?: plan_default_topdown(plan, options, level, &shortfall->topdown);
	if ((plan_lacks(err) || (!err && plan->formulas.adopted.nr > adopted)) && !rows && !topdown)
		return plan_software(plan) ?: followed || plan->split ? 0 : extras_plan_load(plan, options);
	return optional(err);
}

static void describe_subject(struct plan *plan, const struct options *options)
{
	enum task_kind by = options->selection.order.by;

	plan->per_task = options_follow_tasks(options);
	plan->pids = options->pids ? xstrdup(options->pids) : NULL;
	plan->tids = options->tids ? xstrdup(options->tids) : NULL;
	plan->no_inherit = options->no_inherit;
	plan->split = by ? BIT(by) : 0;
	if (options->top)
		plan->split |= BIT(by == TASK_THREAD ? by : TASK_PROCESS) | BIT(TASK_CGROUP) |
			       BIT(TASK_CPU);
	plan->measured_by = options->resctrl ? by : TASK_NONE;
	/* The vendors' formulas then estimate a thread's part of its core. */
	if (plan->per_task || plan->split || options_name_cgroups(options))
		constants_set(&plan->machine.constants, "core_wide", !plan->machine.smt);
}

/* Events that were named replace the estimate, unless something else calls for the traffic. */
static int plan_split(struct plan *plan, const struct options *options, struct shortfall *shortfall)
{
	const struct selection *selection = &options->selection;
	int err = plan_clock(plan);

	if (err || ((options->nr_events || selection->metrics.selected.nr) && !options->resctrl &&
		    names_find(&selection->metrics.selected, TRAFFIC_METRIC) < 0 &&
		    strcasecmp(selection->order.sort ?: "", TRAFFIC_METRIC) != 0))
		return err;
	if (!*shortfall->bandwidth.text && !plan->per_task && !options->cgroups.nr)
		err = optional(plan_bandwidth(plan, &shortfall->bandwidth));
	return err ?: plan_traffic(plan, &shortfall->traffic);
}

static int retarget(struct plan *plan, const struct options *options, int nr_named)
{
	if (plan->split && (plan->per_task || options->cgroups.nr))
		return retarget_within(plan, plan->per_task ? NULL : options->cgroups.list[0]);
	if (plan->per_task)
		return retarget_to_tasks(plan, options->task && plan->whole_run && !plan->no_inherit &&
					       !plan->controlled && !options->delay);
	if (options->each_cgroup)
		return retarget_to_each_cgroup(plan, options->each_cgroup);
	return options->cgroups.nr ? retarget_to_cgroups(plan, &options->cgroups, nr_named) : 0;
}

static bool has_counters_that_stop(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (pmu_is_instance(plan->events[i].id.pmu.name, PSTAT_STOPPING_PMU))
			return true;
	return false;
}

int plan_describe(struct plan *plan, const struct options *options, bool recording,
		  struct shortfall *shortfall, int *nr_named)
{
	const struct metric_choice *choice = &options->selection.metrics;
	int level = options->has_level ? choice->level : 1;
	int err = machine_describe(plan, options->cpu_list);

	if (err)
		return err;
	if (recording || aggr_is_readers_own(options->selection.aggr))
		machine_find_caches(plan, options->cache_level);
	plan->timed = true;
	plan->unscaled = options->no_scale;
	plan->controlled = options->control.given || options->starts_disabled;
	plan->whole_run = !options->interval;
	plan->interval = options->interval ?: recording ? RECORDED_INTERVAL : 0;
	plan->nr_runs = options->nr_runs;
	plan->command = options->command ? workload_describe(options->command) : NULL;
	plan->experiment = options->experiment ? xstrdup(options->experiment) : NULL;
	plan->mode = options->mode;
	plan->names_mode = options->forced_mode;
	describe_subject(plan, options);
	plan->request = options->null ? REQUEST_NOTHING : options->nr_events ? REQUEST_EVENTS :
			choice->selected.nr ? REQUEST_METRICS :
			choice->topdown ? REQUEST_TOPDOWN : REQUEST_DEFAULT;
	if (options->null)
		return resolve_events(plan, "duration_time") ?: retarget(plan, options, 1);

	for (int i = 0; !err && i < options->nr_events; i++)
		err = plan_named(plan, options->events[i], options->filters[i]);
	*nr_named = plan->nr_events;
	err = err ?: extras_find_peak(plan, options, recording, shortfall) ?: adopt_named(plan, choice);
	if (!err && !options->nr_events && !choice->selected.nr)
		err = plan_default(plan, options, level, shortfall);
	else if (!err && choice->topdown)
		err = optional(plan_topdown(plan, level, &shortfall->topdown));
	if (!err && plan->split)
		err = plan_split(plan, options, shortfall);
	err = err ?: plan_details(plan, options->details) ?: plan_metrics(plan, choice) ?:
	      extras_plan(plan, options, shortfall) ?: plan_slots_groups(plan);
	/* In the places of -G, an event that is named twice is counted twice. */
	if (!err && plan->formulas.adopted.nr && options->cgroups.nr <= 1)
		plan_twins(plan);
	if (!err && options->no_merge)
		plan_unmerge(plan);
	if (!plan->interval && has_counters_that_stop(plan))
		plan->interval = UPKEEP_INTERVAL;
	return err ?: retarget(plan, options, *nr_named);
}

static void note_devices(const struct plan *plan)
{
	bool named = plan->split && plan->request == REQUEST_EVENTS && !plan->measured_by &&
		     plan_find_spelling(plan, TRAFFIC_ESTIMATED) < 0;

	for (int i = 0; (plan->per_task || named) && i < plan->nr_events; i++) {
		if (plan->events[i].encoding.on_device) {
			note("%s counts for the whole machine, and cannot follow a task: %s",
			     plan->events[i].name, named ? "add -M " TRAFFIC_METRIC :
			     "use -a, or --by process for each one's traffic");
			return;
		}
	}
}

/* The CPU time that comes along with a task or a cgroup is not what --topdown has asked for. */
static bool is_wanted(const struct plan *plan, const struct event *event)
{
	return !event->unsupported && !(plan->request == REQUEST_TOPDOWN && event->id.traits & EVENT_CLOCK);
}

int check_countable(const struct plan *plan, const struct shortfall *shortfall)
{
	note_devices(plan);
	for (int i = 0; i < plan->targets.nr; i++)
		for_each_counter(counter, &plan->targets.list[i])
			if (is_wanted(plan, &plan->events[counter->event]))
				return 0;
	if (plan->cgroups.nr && !*shortfall->topdown.text)
		return fail("nothing can be counted for these cgroups: if 'pstat-read list' has the events, " NO_CONTROLLER,
			    cgroups_root());
	if (*shortfall->topdown.text)
		return fail("nothing can be counted, and there is no topdown: %s",
			    shortfall->topdown.text);
	return fail("%s%s not supported here, so nothing can be counted; 'pstat-read list' shows what is",
		    plan->events[0].name, plan->nr_events > 1 ? " and the other events are" : " is");
}

static void add_missing(struct buf *line, const char *what, const struct reason *why)
{
	buf_printf(line, "%s%s (%s)", line->len ? "; " : "", what,
		   *why->text ? why->text : "the kernel refused the events");
}

/* The nodes of the catalogue's tree that were to be shown, in a tree that is. */
static void add_missing_nodes(struct buf *line, const struct metrics *metrics)
{
	struct buf nodes = {};

	for (int i = 0; i < metrics->list.nr; i++) {
		const struct metric *node = &metrics->list.list[i];

		if (node->flags & METRIC_VENDORS && node->level > 1 && metrics->lacks[i].name &&
		    !(node->flags & METRIC_ON_REQUEST) && !metrics_find(metrics, node->id))
			buf_printf(&nodes, "%s%s", nodes.len ? ", " : "", node->id);
	}
	if (nodes.len)
		buf_printf(line, "%s%s (-M with one of these says why)", line->len ? "; " : "",
			   buf_string(&nodes));
	buf_free(&nodes);
}

static bool has_shares_on(const struct metrics *metrics, const char *pmu)
{
	for (int i = 0; i < metrics->nr; i++)
		if (metrics->bindings[i].metric->level && !strcmp(metrics->bindings[i].pmu->name, pmu))
			return true;
	return false;
}

/* The kinds of core whose topdown the kernel has refused, where others have theirs. */
static void add_missing_cores(struct buf *line, const struct metrics *metrics)
{
	const struct plan *plan = metrics->plan;

	for (const struct pmu *core = plan->machine.cores.list; core < plan->machine.cores.list + plan->machine.cores.nr; core++) {
		bool refused = false;
		char *what;

		for (int i = 0; core->hybrid && i < plan->nr_events; i++)
			refused |= plan->events[i].unsupported &&
				   catalog_is_topdown(&plan->machine.cpu, &plan->events[i].id) &&
				   !strcmp(plan->events[i].id.pmu.name, core->name);
		if (!refused || has_shares_on(metrics, core->name))
			continue;
		what = xasprintf("topdown of %s", core->name);
		add_missing(line, what, &(struct reason){});
		free(what);
	}
}

void note_shortfall(const struct view *view, const struct options *options,
		    const struct shortfall *shortfall)
{
	const struct metrics *metrics = &view->metrics;
	const struct metric_choice *choice = &options->selection.metrics;
	const char *level = metrics_missing_level(metrics, choice->level);
	enum request request = view->plan->request;
	bool channels = view->scopes.aggr == AGGR_CHANNEL;
	bool defaults = (request == REQUEST_DEFAULT || request == REQUEST_TOPDOWN) && !channels;
	unsigned int extras = view->plan->groups;
	struct buf line = {};

	if ((defaults && !metrics_find(metrics, "mib_per_s") && !view->plan->follows) ||
	    (extras & GROUP_RATES && *shortfall->bandwidth.text))
		add_missing(&line, view->plan->split ? "the machine's traffic" : "memory bandwidth",
			    &shortfall->bandwidth);
	if (extras & GROUP_PEAK && !view->plan->machine.peak.basis)
		add_missing(&line, "percent_of_peak", &shortfall->peak);
	if (extras & GROUP_POWER && !metrics_find(metrics, "package_watts"))
		add_missing(&line, "power", &shortfall->power);
	if (extras && view->by && !options->top && !options->prometheus)
		add_missing(&line, "the machine's peak and power",
			    &(struct reason){ "--by has no line for those: use --top, or record and 'report -a'" });
	for (int i = 0; channels && i < view->plan->nr_events; i++) {
		if (!view->plan->events[i].id.memory.driver) {
			add_missing(&line, "other events than traffic", &(struct reason){ "they have no channel" });
			break;
		}
	}
	if (*shortfall->traffic.text)
		add_missing(&line, "the estimate of traffic", &shortfall->traffic);
	if (defaults && !metrics_find(metrics, "ipc") && metrics_find(metrics, "ghz"))
		add_missing(&line, "IPC",
			    &(struct reason){ "the kernel cannot count instructions" });
	else if (defaults && !metrics_find(metrics, "ipc") && metrics_missing_level(metrics, 1))
		level = "GHz, IPC and topdown";
	if (level && (defaults || choice->topdown))
		add_missing(&line, level, &shortfall->topdown);
	if (!metrics_missing_level(metrics, 1))
		add_missing_cores(&line, metrics);
	add_missing_nodes(&line, metrics);
	if (line.len)
		note("left out: %s", buf_string(&line));
	buf_free(&line);
}
