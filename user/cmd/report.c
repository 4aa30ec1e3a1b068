// SPDX-License-Identifier: GPL-2.0
/* pstat-read report: replay a recording, or what perf printed. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "cli/targets.h"
#include "cmd/commands.h"
#include "cmd/replaying.h"
#include "core/event_list.h"
#include "metrics/adopt.h"
#include "output/svg.h"

static bool reveal(const struct plan *plan, bool *hidden, const char *name)
{
	bool found = false;

	for (int i = 0; i < plan->nr_events; i++) {
		if (event_matches(&plan->events[i], name)) {
			hidden[plan->events[i].head] = false;
			found = true;
		}
	}
	return found;
}

static int no_such_event(const struct replay *replay, const char *name)
{
	struct buf held = {};

	for (int i = 0; i < replay->plan.nr_events; i++) {
		if (replay->plan.events[i].head != i ||
		    replay->plan.events[i].id.traits & EVENT_PRINTED)
			continue;
		buf_text(&held, held.len ? ", " : "");
		buf_label(&held, replay->plan.events[i].name, 0);
	}
	note("%s has no event '%s'; it has %s", replay->in->name, name,
	     held.len ? buf_string(&held) : "only figures");
	buf_free(&held);
	return -1;
}

static int reveal_list(const struct replay *replay, bool *hidden, const char *list)
{
	struct event_list events;
	int err;

	/* Try the whole text as one name first: a label from name= need not parse as a list. */
	if (!strchr(list, ',') && reveal(&replay->plan, hidden, list))
		return 0;
	for (int i = 0; i < replay->plan.nr_events; i++)
		if (!strcmp(replay->plan.events[i].name, list))
			return !reveal(&replay->plan, hidden, list);
	err = event_list_parse(&events, list);
	for (int i = 0; !err && i < events.nr; i++)
		if (!reveal(&replay->plan, hidden, events.list[i].label ?: events.list[i].text))
			err = no_such_event(replay, events.list[i].text);
	event_list_free(&events);
	return err;
}

/* @hidden has a flag for each event. */
static int select_events(struct options *options, struct replay *replay, bool *hidden)
{
	struct metric_choice *choice = &options->selection.metrics;
	struct plan *plan = &replay->plan;
	int err = 0;

	if (!options->nr_events) {
		plan->request = choice->selected.nr ? REQUEST_METRICS : plan->request;
		choice->narrows_events = true;
		return 0;
	}
	plan->request = REQUEST_EVENTS;
	choice->hidden = hidden;
	for (int i = 0; i < plan->nr_events; i++)
		hidden[i] = !(choice->topdown && catalog_is_topdown(&plan->machine.cpu, &plan->events[i].id));
	for (int i = 0; !err && i < options->nr_events; i++)
		err = reveal_list(replay, hidden, options->events[i]);
	return err;
}

static int select_cgroup(const struct options *options, struct replay *replay)
{
	const struct names *held = &replay->plan.cgroups;
	struct buf names = {};
	int index;

	if (!options->cgroups.nr)
		return 0;
	index = names_find_exact(held, options->cgroups.list[0]);
	if (index >= 0) {
		plan_keep_cgroup(&replay->plan, index);
		return 0;
	}
	for (int i = 0; i < held->nr; i++) {
		buf_text(&names, i ? ", " : "it has ");
		buf_label(&names, held->list[i], 0);
	}
	note("%s has no cgroup '%s'; %s", replay->in->name, options->cgroups.list[0],
	     names.len ? buf_string(&names) : "-G chooses among those of -G or --for-each-cgroup");
	buf_free(&names);
	return -1;
}

/* A run that was recorded with --by is shown that way, unless the machine is asked for. */
static int select_owners(struct options *options, const struct replay *replay)
{
	enum task_kind recorded = plan_split_by(&replay->plan);
	struct order *order = &options->selection.order;
	bool asked = order->by || order->limit || order->sort;

	if (asked && (!recorded || (order->by && order->by != recorded)))
		return fail("%s has no line for each %s: those take 'record --by %s'", replay->in->name,
			    task_kind_names[order->by ?: TASK_PROCESS],
			    task_kind_names[order->by ?: TASK_PROCESS]);
	if (options->selection.aggr == AGGR_TASK && recorded == TASK_THREAD)
		options_list_threads(options);
	else if (!options->has_aggr && !options->all_cpus && !options->svg)
		order->by = recorded;
	else if (asked)
		return refuse_usage("--by, --limit and --sort are for a line per %s: drop %s",
				    task_kind_names[recorded], options->svg ? "--svg" :
				    options->all_cpus ? "-a" : "the aggregation flag");
	return 0;
}

static int select_scope(struct options *options, const struct replay *replay)
{
	const struct plan *plan = &replay->plan;
	enum aggr *aggr = &options->selection.aggr;

	if (options->svg && plan->cgroups.nr > 1)
		return fail("%s holds several cgroups, and --svg plots one: choose it with -G NAME",
			    replay->in->name);
	/* What perf printed per CPU or socket is shown that way, unless -a asks for the sum. */
	if (plan->from_perf_stat && !options->has_aggr && !options->all_cpus && !options->svg &&
	    plan->grain != AGGR_NODE)
		*aggr = plan->grain;
	if (options->no_scale && plan->prescaled)
		return fail("the counts in %s were scaled before they were stored: --no-scale takes a recording without --store",
			    replay->in->name);
	if (options->cache_level && plan->targets.nr && plan->targets.list->id.cache_level &&
	    plan->targets.list->id.cache_level != options->cache_level)
		return fail("%s knows only the L%d caches: those of L%d take 'record --per-cache=L%d'",
			    replay->in->name, plan->targets.list->id.cache_level, options->cache_level,
			    options->cache_level);
	if (*aggr > plan->grain && *aggr != AGGR_CHANNEL && plan->prescaled && !plan->from_perf_stat)
		return fail("%s was recorded with --store %s, so it has no figures per %s: those take 'record --store %s'",
			    replay->in->name, aggr_names[plan->grain], aggr_names[*aggr],
			    aggr_names[aggr_is_readers_own(*aggr) ? AGGR_CORE : *aggr]);
	return 0;
}

static int select_intervals(struct options *options, const struct replay *replay)
{
	const struct plan *plan = &replay->plan;
	bool asked = options->interval || options->selection.count || options->svg;

	if (asked && !plan->interval)
		return fail("%s holds only totals: count with -I to get intervals", replay->in->name);
	if (options->interval && options->interval % plan->interval)
		return refuse_usage("%s has an interval of %" PRIu64 " ms: -I must be a multiple of that",
				    replay->in->name, plan->interval / NSEC_PER_MSEC);
	options->style.intervals = asked || !plan->whole_run;
	options->selection.merge = options->interval ? options->interval / plan->interval :
						       options->style.intervals;
	return 0;
}

/* The file may be from another machine, so this one's peak is never taken for it. */
static void select_extras(struct options *options, struct plan *plan)
{
	if (options->peak > 0)
		plan_peak_set(plan, &(struct peak){ .basis = PEAK_GIVEN, .mib_per_s = options->peak });
	/* With a choice of events or metrics, the recording's own flags no longer hold. */
	if (options->nr_events || options->selection.metrics.selected.nr)
		plan->groups = 0;
	plan->groups |= options_extras(options);
	if (options->svg)
		options->selection.metrics.offered = GROUP_PEAK;
	else if (options_print_to_terminal(options, options->output, STDOUT_FILENO))
		options->selection.metrics.offered = GROUP_RATES | GROUP_PEAK |
						     (plan->follows || plan->per_task ? 0 : GROUP_BUSY);
}

static void note_extras(const struct options *options, const struct replay *replay,
			const struct metrics *metrics)
{
	const struct plan_peak *peak = &replay->plan.machine.peak;

	if (options->auto_peak && !peak->basis)
		note("left out: percent_of_peak (%s has no peak: give --peak MIB_PER_S)", replay->in->name);
	else if (options_extras(options) & GROUP_PEAK && !metrics_find(metrics, "percent_of_peak"))
		note("left out: percent_of_peak (%s lacks the memory traffic)", replay->in->name);
	else if (options->auto_peak)
		note("%s has the %s peak of %.0f MiB/s", replay->in->name, peak_adjective(peak->basis),
		     peak->mib_per_s);
	if (options->power && !metrics_find(metrics, "package_watts") &&
	    !metrics_find(metrics, "dram_watts"))
		note("left out: power (%s lacks its events: record with --power)", replay->in->name);
}

static int check_outputs(const struct options *options, const struct input *in)
{
	int fd = options->log_fd >= 0 ? options->log_fd : STDOUT_FILENO;
	bool finer = options->has_aggr && options->selection.aggr != AGGR_SOCKET;
	char *redirected = xasprintf("/dev/fd/%d", fd);
	int err = refuse_overwrite(options->svg ?: options->output ?: redirected, &in->stat);

	free(redirected);
	if (!err && options->svg && (finer || options->output))
		return refuse_usage("--svg plots the whole machine and prints nothing: drop %s",
				    finer ? "the aggregation flag" : "-o");
	return err;
}

/* The plot has one look, whatever else is asked for. */
static void note_unplotted(const struct options *options)
{
	const struct metric_choice *choice = &options->selection.metrics;
	const struct style *style = &options->style;

	if (choice->level > LAST_BUILT_IN_LEVEL)
		note("--svg plots topdown down to level 2; without --svg, --td-level prints the rest");
	if (!style_is_text(style) || style->metric_only || style->big_num || style->colour ||
	    style->summary || style->timestamp || options->log_fd >= 0)
		note("--svg prints nothing, so the flags for printed output have no effect");
}

static int show(const struct options *options, struct replay *replay, struct pipeline *pipe)
{
	const struct metric_choice *choice = &options->selection.metrics;
	const char *missing = metrics_missing_level(&pipe->view.metrics, choice->level);
	struct sink *sink;

	if (metrics_note_unmet(&pipe->view.metrics, choice, replay->in->name))
		return -1;
	note_extras(options, replay, &pipe->view.metrics);
	if (options->svg)
		note_unplotted(options);
	if ((!options->svg || choice->level == LAST_BUILT_IN_LEVEL) && choice->topdown && missing)
		note("left out: %s (%s lacks its events)", missing, replay->in->name);
	sink = options->svg ? svg_sink(options->svg) :
			      options_layout(options, options->output, STDOUT_FILENO);
	return sink ? pipeline_replay(pipe, replay, sink) : -1;
}

static int report(struct options *options, struct replay *replay)
{
	bool *hidden = xcalloc(replay->plan.nr_events, sizeof(*hidden));
	struct pipeline pipe;
	int err;

	if (options->no_merge)
		plan_unmerge(&replay->plan);
	replay->plan.unscaled = options->no_scale;
	select_extras(options, &replay->plan);
	err = check_outputs(options, replay->in) ?: select_events(options, replay, hidden) ?:
	      select_intervals(options, replay) ?: select_cgroup(options, replay) ?:
	      select_owners(options, replay) ?: select_scope(options, replay) ?:
	      adopt_for_file(&replay->plan, &options->selection.metrics);
	if (!err) {
		err = pipeline_init(&pipe, &replay->plan, &options->selection) ?:
		      show(options, replay, &pipe);
		err = pipeline_close(&pipe, err) ?: err;
	}
	free(hidden);
	return err;
}

int cmd_report(int argc, char **argv)
{
	return with_replay(CMD_REPORT, argc, argv, report);
}
