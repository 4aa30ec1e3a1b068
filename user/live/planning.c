// SPDX-License-Identifier: GPL-2.0
/* Deciding what a live run counts, and saying what it cannot. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "live/workload.h"
#include "metrics/adopt.h"
#include "pmu/cgroups.h"
#include "pmu/machine.h"
#include "pmu/events.h"
#include "pmu/explain.h"
#include "pmu/retarget.h"
#include "pmu/groups.h"
#include "pmu/sampling.h"
#include "pstat.h"
#include "core/generic.h"
#include "peak/peak.h"
#include "live/planning.h"

#define RECORDED_INTERVAL	(100 * NSEC_PER_MSEC)

/* --explain goes down a level of topdown with each, as soon as the counts allow. */
#define EXPLAINED_INTERVAL	(50 * NSEC_PER_MSEC)
/* So many take about 2% of that to read. Thousands of threads or CPUs' events get a longer one. */
#define READINGS_PER_INTERVAL	1000
#define EXPLAINED_LEVEL		3
/* It holds the frames of the C library and several of the program's, and is a quarter of a profile's. */
#define EXPLAINED_STACK		(8 * 1024)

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

	for (int i = first; !err && *filter && i < plan->nr_events; i++) {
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

static bool formulas_name_peak(const struct metric_choice *choice)
{
	bool named = names_find(&choice->selected, "percent_of_peak") >= 0;

	for (int i = 0; i < choice->defined.nr; i++)
		named |= strcasestr(choice->defined.list[i].formula, "percent_of_peak") ||
			 strcasestr(choice->defined.list[i].formula, "#" PEAK_KEY);
	return named;
}

/* A recording keeps it even unasked, since its machine may be out of reach when it is read. */
static int find_peak(struct planning *planning)
{
	const struct metric_choice *choice = &planning->selection.metrics;
	const struct options *options = planning->options;
	struct peak peak = { .basis = PEAK_GIVEN, .mib_per_s = options->peak };
	bool needed = formulas_name_peak(choice);

	if (options->peak <= 0 && !(needed || options->auto_peak || options->subcommand == CMD_RECORD ||
				    choice->groups & GROUP_PEAK))
		return 0;
	if (options->peak > 0 || !peak_find(&peak, &planning->no_peak))
		plan_peak_set(&planning->plan, &peak);
	else if (needed)
		return fail("there is no percent_of_peak: %s", planning->no_peak.text);
	return 0;
}

/* ref-cycles has a fixed counter wherever the kernel lists it, and the MSRs need none. */
static int plan_busy(struct plan *plan)
{
	static const char * const by_msrs[] = { "msr/aperf/", "msr/mperf/", "msr/tsc/", NULL };
	static const char * const by_core[] = { "ref-cycles", "msr/tsc/", NULL };
	bool has_ref = plan->machine.cores.nr && !strcmp(plan->machine.cpu.vendor, INTEL) &&
		       pmu_has_alias(plan->machine.cores.list->name, "ref-cycles");
	bool has_msrs = pmu_has_alias("msr", "mperf") && pmu_has_alias("msr", "aperf");
	bool knows_tsc = !isnan(*constants_find(&plan->machine.constants, "system_tsc_freq"));
	int err = 0;

	if (plan_find(plan, "cycles") < 0 || !(has_ref || has_msrs))
		return 0;
	for (const char * const *name = has_ref ? by_core : by_msrs; !err && *name; name++)
		if (strcmp(*name, "msr/tsc/") != 0 || (!knows_tsc && pmu_has_alias("msr", "tsc")))
			err = plan_find_spelling(plan, *name) < 0 ? plan_event_once(plan, *name) : 0;
	return err;
}

/* For a table without topdown. Without counters for it, /proc/stat tells, which the module does not read. */
static int plan_load(struct plan *plan, const struct options *options)
{
	int first = plan->nr_events, err = plan->mode ? 0 : plan_busy(plan);

	plan->groups |= GROUP_BUSY;
	if (err || plan->nr_events > first || options->source == SOURCE_MODULE)
		return err;
	return resolve_events(plan, timer_names[TIMER_IDLE]);
}

static bool module_is_loaded(void)
{
	return !access("/sys/module/" PSTAT_PMU_NAME, F_OK);
}

/* The module does not read /proc, and CSV's fields stay as they are. */
static int plan_pressure(struct plan *plan, const struct options *options)
{
	if (options->source == SOURCE_MODULE || options->style.separator || options->subcommand != CMD_STAT ||
	    options->selection.aggr != AGGR_GLOBAL || options->prometheus)
		return 0;
	plan->groups |= GROUP_PRESSURE;
	return plan_timers(plan, TIMER_STEAL, TIMER_MEMORY_PRESSURE);
}

/* The events of the groups of metrics that flags ask for, and of those that text shows by default. */
static int plan_groups(struct planning *planning)
{
	struct plan *plan = &planning->plan;
	bool usual = plan->request == REQUEST_DEFAULT || plan->request == REQUEST_TOPDOWN;
	unsigned int shown = usual ? planning->selection.metrics.groups : 0;
	int err = plan->groups & GROUP_RATES ? plan_bandwidth(plan, &planning->no_bandwidth) : 0;

	if (plan_lacks(err) && planning->selection.aggr == AGGR_CHANNEL)
		return fail("--per-channel needs memory counters: %s", planning->no_bandwidth.text);
	if (!optional(err) && (plan->groups | shown) & GROUP_POWER)
		err = plan_power(plan, &planning->no_power);
	return optional(err) ?: shown & GROUP_BUSY ? optional(plan_busy(plan)) : 0;
}

/* Whether the memory controllers are counted: for the machine, or beside a command. */
static bool has_machine(const struct planning *planning)
{
	const struct options *options = planning->options;

	if (options_follow_tasks(options) || options_name_cgroups(options))
		return options->with_machine && planning->privilege == PRIVILEGE_ALL;
	return true;
}

/*
 * What to count when no event or metric is named. Rows get perf stat's default events, so that
 * scripts find theirs; the two branch events come only without -I, since they force
 * multiplexing on four counters, which only a whole run averages out. The table gets software
 * events only if it has no topdown of our own to show, so that a catalogue takes no column away.
 * A task or a cgroup gets the CPU time that it used.
 */
static int plan_default(struct planning *planning, int level)
{
	const struct options *options = planning->options;
	struct plan *plan = &planning->plan;
	bool topdown = options->selection.metrics.topdown;
	bool rows = !topdown && !plan->split &&
		    !layout_has_columns(&options->layout, style_is_text(&options->style), plan->request, false);
	bool followed = plan->per_task || options_name_cgroups(options);
	int adopted = plan->formulas.adopted.nr, err;

	if (options->selection.aggr == AGGR_CHANNEL)
		return optional(plan_bandwidth(plan, &planning->no_bandwidth));
	err = rows ? plan_software(plan) : 0;
	if (!err && followed)
		err = plan_clock(plan);
	err = err ?: resolve_events(plan, "cycles,instructions");
	if (!err && rows && !options->interval)
		err = resolve_events(plan, "branches,branch-misses");
	if (!err && has_machine(planning))
		err = optional(plan_bandwidth(plan, &planning->no_bandwidth));
	err = err ?: plan_topdown(plan, level, &planning->no_topdown);
	if ((plan_lacks(err) || (!err && plan->formulas.adopted.nr > adopted)) && !rows && !topdown)
		return plan_software(plan) ?: followed || plan->split ? 0 : plan_load(plan, options) ?: plan_pressure(plan, options);
	/* Without the traffic, as in a virtual machine, a table has the room. */
	if (!err && !rows && !topdown && !followed && !plan->split && *planning->no_bandwidth.text && !module_is_loaded())
		return plan_pressure(plan, options);
	return optional(err);
}

static int plan_explained(struct planning *planning)
{
	const struct options *options = planning->options;
	struct plan *plan = &planning->plan;
	int level = options->has_level ? options->selection.metrics.level : EXPLAINED_LEVEL;
	int err = plan_clock(plan) ?: resolve_events(plan, "page-faults,cycles,instructions") ?:
		  plan_timers(plan, TIMER_STEAL, TIMER_STEAL) ?: plan_timers(plan, TIMER_IN_USER, TIMER_SLEEP);

	plan->groups |= GROUP_STATES;
	/* The intervals of -I have only what is counted all the time. */
	planning->selection.metrics.level = 1;
	if (!err && has_machine(planning))
		err = optional(plan_bandwidth(plan, &planning->no_bandwidth));
	return err ?: optional(plan_topdown(plan, level, &planning->no_topdown));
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
static int plan_split(struct planning *planning)
{
	const struct options *options = planning->options;
	const struct selection *selection = &options->selection;
	struct plan *plan = &planning->plan;
	int err = plan_clock(plan);

	if (err || ((options->events.nr || selection->metrics.selected.nr) && !options->resctrl &&
		    names_find(&selection->metrics.selected, TRAFFIC_METRIC) < 0 &&
		    strcasecmp(selection->order.sort ?: "", TRAFFIC_METRIC) != 0))
		return err;
	if (!*planning->no_bandwidth.text && has_machine(planning))
		err = optional(plan_bandwidth(plan, &planning->no_bandwidth));
	return err ?: plan_traffic(plan, &planning->no_traffic);
}

static int count_devices(const struct plan *plan)
{
	int nr = 0;

	for (int i = 0; i < plan->nr_events; i++)
		nr += plan->events[i].encoding.on_device;
	return nr;
}

static int retarget(struct planning *planning)
{
	const struct options *options = planning->options;
	struct plan *plan = &planning->plan;

	/* As in perf, a command only times events that are all the machine's. */
	if (options->with_machine && count_devices(plan) == plan->nr_events)
		plan->per_task = false;
	plan->has_sizes = plan->per_task && options->task;
	if (plan->split && (plan->per_task || options->cgroups.nr))
		return retarget_within(plan, plan->per_task ? NULL : options->cgroups.list[0]);
	if (plan->per_task)
		return retarget_to_tasks(plan, options->task && plan->whole_run && !plan->no_inherit &&
					       !plan->controlled && !options->delay, has_machine(planning));
	if (options->each_cgroup)
		return retarget_to_each_cgroup(plan, options->each_cgroup);
	return options->cgroups.nr ? retarget_to_cgroups(plan, &options->cgroups, planning->nr_named) : 0;
}

static bool has_counters_that_stop(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (pmu_is_instance(plan->events[i].id.pmu.name, PSTAT_STOPPING_PMU))
			return true;
	return false;
}

/*
 * The groups of metrics that are shown wherever the counts give them. A recording has the events
 * of CSV, whichever format is printed, and for a task GHz is already that of its busy time.
 */
static unsigned int default_groups(const struct planning *planning)
{
	const struct options *options = planning->options;
	bool busy = options->subcommand == CMD_STAT && !options->all_user && !options->all_kernel &&
		    !options->selection.order.by && !options_follow_tasks(options) &&
		    !options_name_cgroups(options);

	if (options->top)
		return GROUP_PEAK | GROUP_POWER;
	if (options->layout.explains)
		return has_machine(planning) ? GROUP_RATES | GROUP_PEAK : 0;
	if (!style_is_text(&options->style) || options->quiet || !has_machine(planning))
		return 0;
	return GROUP_RATES | GROUP_PEAK | (busy ? GROUP_BUSY : 0);
}

static void describe(struct planning *planning)
{
	const struct options *options = planning->options;
	const struct metric_choice *choice = &options->selection.metrics;
	bool recording = options->subcommand == CMD_RECORD;
	struct plan *plan = &planning->plan;

	if (recording || !aggr_keys[options->selection.aggr].is_summed)
		machine_find_caches(plan, options->cache_level);
	plan->timed = true;
	plan->unscaled = options->no_scale;
	plan->controlled = options->control.given || options->starts_disabled;
	plan->whole_run = !options->interval;
	plan->explains = options->layout.explains;
	plan->interval = options->interval ?: plan->explains ? EXPLAINED_INTERVAL : recording ? RECORDED_INTERVAL : 0;
	plan->nr_runs = options->nr_runs ?: 1;
	plan->command = options->command ? workload_describe(options->command) : NULL;
	plan->experiment = planning->experiment ? xstrdup(planning->experiment) : NULL;
	plan->sequential = options->sequential;
	plan->label = options->label ? xstrdup(options->label) : NULL;
	plan->names_mode = planning->privilege == PRIVILEGE_USER_MODE;
	plan->mode = options->all_user || plan->names_mode ? 'u' : options->all_kernel ? 'k' : 0;
	plan->groups = options_groups(options);
	plan->request = options->null ? REQUEST_NOTHING : options->events.nr ? REQUEST_EVENTS :
			choice->selected.nr ? REQUEST_METRICS :
			choice->topdown ? REQUEST_TOPDOWN : REQUEST_DEFAULT;
	describe_subject(plan, options);
}

static int plan_events(struct planning *planning)
{
	const struct metric_choice *choice = &planning->selection.metrics;
	const struct options *options = planning->options;
	int level = options->has_level ? choice->level : 1, err = 0;
	struct plan *plan = &planning->plan;

	for (int i = 0; !err && i < options->events.nr; i++)
		err = plan_named(plan, options->events.list[i], options->filters.list[i]);
	planning->nr_named = plan->nr_events;
	err = err ?: find_peak(planning) ?: adopt_named(plan, choice);
	if (!err && plan->explains)
		err = plan_explained(planning);
	else if (!err && !options->events.nr && !choice->selected.nr)
		err = plan_default(planning, level);
	else if (!err && choice->topdown)
		err = optional(plan_topdown(plan, level, &planning->no_topdown));
	if (!err && plan->split)
		err = plan_split(planning);
	if (!err && options->top)
		err = plan_pressure(plan, options);
	err = err ?: plan_details(plan, options->details) ?: plan_metrics(plan, choice) ?:
	      plan_groups(planning) ?: plan_slots_groups(plan);
	/* In the places of -G, an event that is named twice is counted twice. */
	if (!err && plan->formulas.adopted.nr && options->cgroups.nr <= 1)
		plan_twins(plan);
	if (!err && options->no_merge)
		plan_unmerge(plan);
	if (!plan->interval && has_counters_that_stop(plan))
		plan->interval = UPKEEP_INTERVAL;
	return err;
}

/* Under --top, -e names what is counted. */
static int plan_sampling(struct planning *planning)
{
	const struct options *options = planning->options;
	struct sampling *sampling = &planning->plan.sampling;
	int nr_named = options->top ? 0 : options->events.nr, err;
	struct plan *events = xcalloc(1, sizeof(*events));

	*sampling = options->sampling;
	sampling->key = options->selection.order.key ?: SORT_FUNCTION;
	sampling->awaits_focus = options->top;
	sampling->has_lines = sampling->key != SORT_FUNCTION || sampling->call_graph ||
			      options->subcommand == CMD_RECORD;
	sampling->plan = events;
	plan_init(events);
	err = machine_describe(events, options->cpu_list);
	events->mode = planning->plan.mode;
	events->names_mode = planning->plan.names_mode;
	for (int i = 0; !err && i < nr_named; i++)
		err = plan_named(events, options->events.list[i], options->filters.list[i]);
	if (!err && !nr_named)
		err = sampling_add_defaults(sampling, !planning->samples_in_software);
	return err ?: sampling_settle(&planning->plan);
}

/* The time is split by looking at the threads, and takes samples of the CPU's clock and their maps. */
static int plan_waits(struct planning *planning)
{
	struct plan *plan = &planning->plan, *events = xcalloc(1, sizeof(*events));
	const struct sampling *asked = &planning->options->sampling;

	plan->sampling = (struct sampling){
		.key = SORT_FUNCTION,
		.call_graph = asked->call_graph ?: CALL_GRAPH_DWARF,
		.frequency = asked->frequency,
		.stack_size = asked->call_graph ? asked->stack_size : EXPLAINED_STACK,
		.has_lines = plan->explains || planning->options->subcommand == CMD_RECORD,
		.has_waits = true,
		.has_pids = !plan->per_task,
		.plan = events,
	};
	if (plan->explains && plan->whole_run)
		plan->interval *= 1 + plan->targets.nr_readings / READINGS_PER_INTERVAL;
	plan_init(events);
	events->mode = plan->mode;
	events->names_mode = plan->names_mode;
	return machine_describe(events, NULL) ?:
	       resolve_events(events, plan->explains ? "cpu-clock,page-faults" : "cpu-clock") ?:
	       (plan->explains ? plan_descent(plan) : 0) ?: sampling_settle(plan) ?:
	       plan_timers(events, TIMER_IN_USER, TIMER_SLEEP);
}

static int check_states(const struct options *options)
{
	if (options->cpu_list || options->selection.aggr != AGGR_GLOBAL || options->selection.order.by ||
	    options->cgroups.nr > 1 || options->each_cgroup || options->no_multiplex || options->storage.store != AGGR_CPU)
		return refuse_usage("on_cpu_percent and its kin split the time of one whole target: drop -C, --by, --store, --no-multiplex, the scope or the further cgroups");
	return 0;
}

/* A profile counts only the CPU time. A comparison also wants the counts that may be steadier than that. */
static int plan_counts(struct planning *planning)
{
	struct plan *plan = &planning->plan;

	if (planning->options->null)
		return resolve_events(plan, "duration_time");
	if (!options_sample(planning->options))
		return plan_events(planning);
	plan->request = REQUEST_EVENTS;
	return plan_clock(plan) ?: planning->experiment ? resolve_events(plan, SOFTWARE_EVENTS ",instructions") : 0;
}

int plan_make(struct planning *planning)
{
	const struct options *options = planning->options;
	int err;

	*planning = (struct planning){
		.options = options,
		.privilege = planning->privilege,
		.lost_devices = planning->lost_devices,
		.samples_in_software = planning->samples_in_software,
		.experiment = planning->experiment,
		.selection = options->selection,
		.nr_named = 1,
	};
	planning->selection.metrics.groups = default_groups(planning);
	plan_init(&planning->plan);
	err = machine_describe(&planning->plan, options->cpu_list);
	if (err)
		return err;
	describe(planning);
	err = plan_counts(planning);
	planning->plan.sampling.has_waits = plan_has_states(&planning->plan);
	if (!err && planning->plan.sampling.has_waits)
		return check_states(options) ?: retarget(planning) ?: plan_waits(planning);
	err = err ?: retarget(planning);
	return err || !(options->selection.order.key || options->top) ? err : plan_sampling(planning);
}

bool plan_ask_for_software(struct planning *planning)
{
	const struct options *options = planning->options;
	const struct plan *events = planning->plan.sampling.plan;
	bool was = planning->samples_in_software, has_first = false;

	if (!events || (options->events.nr && !options->top) || planning->plan.sampling.has_waits)
		return false;
	for (int i = 0; i < events->nr_events; i++)
		has_first |= !events->events[i].encoding.place && !events->events[i].unsupported;
	planning->samples_in_software |= !has_first;
	return !has_first && !was;
}

bool plan_ask_for_less(struct planning *planning)
{
	const struct plan *plan = &planning->plan;

	if (!plan_opens_on_tasks(plan))
		return false;
	if (has_machine(planning) && count_devices(plan)) {
		planning->privilege = PRIVILEGE_OWN_TASKS;
		planning->lost_devices = true;
		return true;
	}
	planning->privilege = PRIVILEGE_USER_MODE;
	return !plan->mode;
}

void note_privilege(const struct planning *planning)
{
	bool user_mode = planning->privilege == PRIVILEGE_USER_MODE;

	if (planning->lost_devices && user_mode)
		note("without privilege only the command is counted, and only in user mode; --task --all-user hides this line");
	else if (planning->lost_devices)
		note("without privilege only the command is counted, not the machine's traffic; --task hides this line");
	else if (user_mode)
		note("without privilege only user mode is %s; --all-user hides this line",
		     options_sample(planning->options) ? "sampled" : "counted");
}

static void note_devices(const struct planning *planning)
{
	const struct plan *plan = &planning->plan;
	bool named = plan->split && plan->request == REQUEST_EVENTS && !plan->measured_by &&
		     plan_find_spelling(plan, TRAFFIC_ESTIMATED) < 0;

	for (int i = 0; ((plan->per_task && !planning->options->with_machine) || named) && i < plan->nr_events; i++) {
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

static const char *why_unsampled(const struct plan *plan)
{
	return plan->sampling.key == SORT_DATA ? "cannot be sampled here with the address of its data" :
						 "cannot be sampled here";
}

int check_countable(const struct planning *planning)
{
	const struct plan *plan = &planning->plan;

	if (options_sample(planning->options) && !plan_has_supported(plan->sampling.plan))
		return fail("%s %s; without -e, pstat takes what this machine has",
			    plan->sampling.plan->events->name, why_unsampled(plan));
	note_devices(planning);
	for (int i = 0; i < plan->targets.nr; i++)
		for_each_counter(counter, &plan->targets.list[i])
			if (is_wanted(plan, &plan->events[counter->event]))
				return 0;
	if (plan->cgroups.nr && !*planning->no_topdown.text)
		return fail("nothing can be counted for these cgroups: if 'pstat-read list' has the events, " NO_CONTROLLER,
			    cgroups_root());
	if (*planning->no_topdown.text)
		return fail("nothing can be counted, and there is no topdown: %s",
			    planning->no_topdown.text);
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

static bool has_nodes_on(const struct metrics *metrics, const char *pmu)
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
		if (!refused || has_nodes_on(metrics, core->name))
			continue;
		what = xasprintf("topdown of %s", core->name);
		add_missing(line, what, &(struct reason){});
		free(what);
	}
}

static void add_missing_samples(struct buf *line, const struct plan *plan)
{
	const struct plan *events = plan->sampling.plan;
	struct reason why;

	reason_set(&why, "it %s", why_unsampled(plan));
	for (int i = 0; i < events->nr_events; i++)
		if (events->events[i].unsupported)
			add_missing(line, events->events[i].name, &why);
}

void note_shortfall(const struct planning *planning, const struct view *view)
{
	const struct options *options = planning->options;
	const struct plan_peak *peak = &view->plan->machine.peak;
	const struct metrics *metrics = &view->metrics;
	const struct metric_choice *choice = &options->selection.metrics;
	const char *level = metrics_missing_level(metrics, choice->level);
	enum request request = view->plan->request;
	bool channels = view->scopes.aggr == AGGR_CHANNEL;
	bool defaults = (request == REQUEST_DEFAULT || request == REQUEST_TOPDOWN) && !channels;
	unsigned int groups = view->plan->groups;
	struct buf line = {};

	if (options->auto_peak && peak->basis)
		note("the peak is %.0f MiB/s, %s", peak->mib_per_s, peak->basis == PEAK_DIMMS ?
		     "from the DIMMs' speed in SMBIOS; --calibrate measures what a program can reach" :
		     "as calibrated on this machine");
	if ((defaults && !metrics_find(metrics, "mib_per_s") && has_machine(planning)) ||
	    (groups & GROUP_RATES && *planning->no_bandwidth.text))
		add_missing(&line, view->plan->split ? "the machine's traffic" : "memory bandwidth",
			    &planning->no_bandwidth);
	if (groups & GROUP_PEAK && !view->plan->machine.peak.basis)
		add_missing(&line, "percent_of_peak", &planning->no_peak);
	if (groups & GROUP_POWER && !metrics_find(metrics, "package_watts") && has_machine(planning))
		add_missing(&line, "power", &planning->no_power);
	if (groups && view->by && !options->top && !options->prometheus)
		add_missing(&line, "the machine's peak and power",
			    &(struct reason){ "--by has no line for those: use --top, or record and 'report -a'" });
	for (int i = 0; channels && i < view->plan->nr_events; i++) {
		if (!view->plan->events[i].id.memory.driver) {
			add_missing(&line, "other events than traffic", &(struct reason){ "they have no channel" });
			break;
		}
	}
	if (*planning->no_traffic.text)
		add_missing(&line, "the estimate of traffic", &planning->no_traffic);
	if (defaults && !metrics_find(metrics, "ipc") && metrics_find(metrics, "ghz"))
		add_missing(&line, "IPC",
			    &(struct reason){ "the kernel cannot count instructions" });
	else if (defaults && !metrics_find(metrics, "ipc") && metrics_missing_level(metrics, 1))
		level = "GHz, IPC and topdown";
	if (level && (defaults || choice->topdown))
		add_missing(&line, level, &planning->no_topdown);
	if (!metrics_missing_level(metrics, 1))
		add_missing_cores(&line, metrics);
	add_missing_nodes(&line, metrics);
	if (options_sample(options))
		add_missing_samples(&line, view->plan);
	if (line.len)
		note("left out: %s", buf_string(&line));
	buf_free(&line);
}
