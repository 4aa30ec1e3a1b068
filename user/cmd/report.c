// SPDX-License-Identifier: GPL-2.0
/* pstat-read report and script: replay a recording, or what perf printed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "cmd/commands.h"
#include "core/event_list.h"
#include "metrics/adopt.h"
#include "diff/diff.h"
#include "util/stream.h"
#include "source/import/import.h"
#include "source/file/format.h"
#include "util/path.h"
#include "aggr/aggr.h"
#include "aggr/sample_view.h"
#include "render/files.h"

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

static int no_such_event(const struct replay *replay, const struct plan *plan, const char *name)
{
	struct buf held = {};

	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].head != i ||
		    plan->events[i].id.traits & EVENT_PRINTED)
			continue;
		buf_text(&held, held.len ? ", " : "");
		buf_label(&held, plan->events[i].name, 0);
	}
	note("%s has no event '%s'; it has %s", replay->in->name, name,
	     held.len ? buf_string(&held) : "only metrics");
	buf_free(&held);
	return -1;
}

static int reveal_list(const struct replay *replay, const struct plan *plan, bool *hidden, const char *list)
{
	struct event_list events;
	int err;

	/* Try the whole text as one name first: a label from name= need not parse as a list. */
	if (!strchr(list, ',') && reveal(plan, hidden, list))
		return 0;
	for (int i = 0; i < plan->nr_events; i++)
		if (!strcmp(plan->events[i].name, list))
			return !reveal(plan, hidden, list);
	err = event_list_parse(&events, list);
	for (int i = 0; !err && i < events.nr; i++)
		if (!reveal(plan, hidden, events.list[i].label ?: events.list[i].text))
			err = no_such_event(replay, plan, events.list[i].text);
	event_list_free(&events);
	return err;
}

/* What is to be shown of a file: the command line's wishes, and the file's own where it has none. */
struct showing {
	const struct options *options;
	struct replay *replay;
	struct plan *plan;
	struct selection selection;
	struct layout_options layout;
};

/* A run of --explain is shown as it was, unless a flag asks for counts or a profile. */
static void select_findings(struct showing *showing)
{
	const struct options *options = showing->options;
	struct selection *selection = &showing->selection;
	const struct metric_choice *choice = &selection->metrics;

	showing->layout.explains |= showing->plan->explains && !selection->order.key && !options->events.nr &&
				    !choice->selected.nr && !choice->defined.nr && !choice->topdown && !options->all_cpus &&
				    !options->has_aggr && !options->svg && !options->folded && !options->has_children &&
				    !selection->order.limit && !selection->order.sort && !selection->order.by &&
				    !options->layout.metric_only && !(options->style.separator && options->interval);
	selection->keeps_samples = showing->layout.explains;
	if (showing->plan->explains && !options->has_level)
		selection->metrics.level = 1;
}

/* A profile is shown as one, unless -a asks for what was counted beside it. */
static bool shows_samples(const struct showing *showing)
{
	const struct options *options = showing->options;
	const struct sampling *sampling = &showing->plan->sampling;
	const struct order *order = &showing->selection.order;

	if (order->key || options->folded || options->has_children)
		return true;
	if (!sampling->plan || showing->layout.explains || (sampling->has_waits && !order->limit && !order->sort))
		return false;
	return !order->by && !options->all_cpus && !options->has_aggr && !options->svg &&
	       !options->selection.metrics.selected.nr && !options->selection.metrics.topdown;
}

static int select_samples(struct showing *showing)
{
	const struct options *options = showing->options;
	const struct replay *replay = showing->replay;
	const struct sampling *sampling = &showing->plan->sampling;
	struct order *order = &showing->selection.order;
	bool hidden[MAX_SAMPLED];
	int err;

	if (!shows_samples(showing))
		return 0;
	order->key = order->key ?: sampling->key ?: SORT_FUNCTION;
	err = replay_check_key(replay, order->key);
	if (!err && options->has_children && !sampling->call_graph)
		return fail("%s has no callers: those take 'record -g', or 'record --call-graph dwarf'", replay->in->name);
	for (int i = 0; !err && i < sampling->plan->nr_events; i++)
		hidden[i] = options->events.nr || !sample_view_suits(&sampling->plan->events[i]);
	for (int i = 0; !err && i < options->events.nr; i++)
		err = reveal_list(replay, sampling->plan, hidden, options->events.list[i]);
	for (int i = 0; !err && i < sampling->plan->nr_events; i++)
		sampling->plan->events[i].unsupported |= hidden[i];
	if (!err && !plan_has_supported(sampling->plan))
		return fail("%s has no samples of those events: its machine lacked them", replay->in->name);
	return err;
}

/* @hidden has a flag for each event. */
static int select_events(struct showing *showing, bool *hidden)
{
	const struct options *options = showing->options;
	const struct replay *replay = showing->replay;
	struct metric_choice *choice = &showing->selection.metrics;
	struct plan *plan = showing->plan;
	int err = 0;

	if (!options->events.nr || showing->selection.order.key) {
		plan->request = choice->selected.nr ? REQUEST_METRICS : plan->request;
		choice->narrows_events = true;
		return 0;
	}
	plan->request = REQUEST_EVENTS;
	choice->hidden = hidden;
	for (int i = 0; i < plan->nr_events; i++)
		hidden[i] = !(choice->topdown && catalog_is_topdown(&plan->machine.cpu, &plan->events[i].id));
	for (int i = 0; !err && i < options->events.nr; i++)
		err = reveal_list(replay, plan, hidden, options->events.list[i]);
	return err;
}

static int select_cgroup(struct showing *showing)
{
	const struct options *options = showing->options;
	const struct replay *replay = showing->replay;
	const struct names *held = &showing->plan->cgroups;
	struct buf names = {};
	int index;

	if (!options->cgroups.nr)
		return 0;
	index = names_find_exact(held, options->cgroups.list[0]);
	if (index >= 0) {
		plan_keep_cgroup(showing->plan, index);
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
static int select_tasks(struct showing *showing)
{
	const struct options *options = showing->options;
	const struct replay *replay = showing->replay;
	enum task_kind recorded = plan_split_by(showing->plan);
	struct order *order = &showing->selection.order;
	bool asked = order->by || order->limit || order->sort;

	if (order->key || showing->layout.explains)
		return 0;
	if (asked && (!recorded || (order->by && order->by != recorded)))
		return fail("%s has no line for each %s: those take 'record --by %s'", replay->in->name,
			    task_kind_names[order->by ?: TASK_PROCESS],
			    task_kind_names[order->by ?: TASK_PROCESS]);
	if (showing->selection.aggr == AGGR_TASK && recorded == TASK_THREAD)
		select_each_thread(&showing->selection, &showing->layout);
	else if (!options->has_aggr && !options->all_cpus && !options->svg)
		order->by = recorded;
	else if (asked)
		return refuse_usage("--by, --limit and --sort are for a line per %s: drop %s",
				    task_kind_names[recorded], options->svg ? "--svg" :
				    options->all_cpus ? "-a" : "the aggregation flag");
	return 0;
}

static int select_scope(struct showing *showing)
{
	const struct options *options = showing->options;
	const struct replay *replay = showing->replay;
	const struct plan *plan = showing->plan;
	enum aggr *aggr = &showing->selection.aggr;

	if ((options->svg || showing->layout.explains) && plan->cgroups.nr > 1)
		return fail("%s holds several cgroups, and %s one: choose it with -G NAME",
			    replay->in->name, options->svg ? "--svg plots" : "--explain looks at");
	/* What perf printed per CPU or socket is shown that way, unless -a asks for the sum. */
	if (plan->from_perf_stat && !options->has_aggr && !options->all_cpus && !options->svg &&
	    !showing->layout.explains && plan->grain != AGGR_NODE)
		*aggr = plan->grain;
	if (options->no_scale && plan->prescaled)
		return fail("the counts in %s were scaled before they were stored: --no-scale takes a recording without --store",
			    replay->in->name);
	if (options->cache_level && plan->targets.nr && plan->targets.list->id.cache_level &&
	    plan->targets.list->id.cache_level != options->cache_level)
		return fail("%s knows only the L%d caches: those of L%d take 'record --per-cache=L%d'",
			    replay->in->name, plan->targets.list->id.cache_level, options->cache_level,
			    options->cache_level);
	if (aggr_keys[*aggr].grain > plan->grain && *aggr != AGGR_CHANNEL && plan->prescaled && !plan->from_perf_stat)
		return fail("%s was recorded with --store %s, so it has no counts per %s: those take 'record --store %s'",
			    replay->in->name, aggr_keys[plan->grain].name, aggr_keys[*aggr].name,
			    aggr_keys[aggr_keys[*aggr].is_summed ? *aggr : AGGR_CORE].name);
	return 0;
}

static int select_intervals(struct showing *showing)
{
	const struct options *options = showing->options;
	const struct replay *replay = showing->replay;
	const struct plan *plan = showing->plan;
	bool asked = options->interval || showing->selection.count || options->svg;

	if (asked && !plan->interval)
		return fail("%s holds only totals: count with -I to get intervals", replay->in->name);
	if (options->interval && options->interval % plan->interval)
		return refuse_usage("%s has an interval of %" PRIu64 " ms: -I must be a multiple of that",
				    replay->in->name, plan->interval / NSEC_PER_MSEC);
	showing->layout.intervals = asked || (!plan->whole_run && !options->layout.explains &&
					      !(showing->layout.explains && options->style.separator));
	showing->selection.merge = options->interval ? options->interval / plan->interval :
						       showing->layout.intervals;
	return 0;
}

/* The file may be from another machine, so this one's peak is never taken for it. */
static void select_groups(struct showing *showing)
{
	const struct options *options = showing->options;
	struct plan *plan = showing->plan;

	if (options->peak > 0)
		plan_peak_set(plan, &(struct peak){ .basis = PEAK_GIVEN, .mib_per_s = options->peak });
	/* With a choice of events or metrics, the recording's own flags no longer hold. */
	if (options->events.nr || showing->selection.metrics.selected.nr)
		plan->groups = 0;
	plan->groups |= options_groups(options);
	if (options->svg)
		showing->selection.metrics.groups = GROUP_PEAK;
	else if (style_is_text(&options->style))
		showing->selection.metrics.groups = GROUP_RATES | GROUP_PEAK |
						     (plan->follows || plan->per_task ? 0 : GROUP_BUSY);
}

static void note_groups(const struct options *options, const struct replay *replay,
			const struct metrics *metrics)
{
	const struct plan_peak *peak = &replay->plan.machine.peak;

	if (options->auto_peak && !peak->basis)
		note("left out: percent_of_peak (%s has no peak: give --peak MIB_PER_S)", replay->in->name);
	else if (options_groups(options) & GROUP_PEAK && !metrics_find(metrics, "percent_of_peak"))
		note("left out: percent_of_peak (%s lacks the memory traffic)", replay->in->name);
	else if (options->auto_peak)
		note("%s has the %s peak of %.0f MiB/s", replay->in->name, peak_adjective(peak->basis),
		     peak->mib_per_s);
	if (options->power && !metrics_find(metrics, "package_watts") &&
	    !metrics_find(metrics, "dram_watts"))
		note("left out: power (%s lacks its events: record with --power)", replay->in->name);
}

static int check_output(const struct options *options, const struct input *in)
{
	char *redirected = xasprintf("/dev/fd/%d", options->log_fd >= 0 ? options->log_fd : STDOUT_FILENO);
	int err = refuse_overwrite(options->svg ?: options->folded ?: options->output ?: redirected, &in->stat);

	free(redirected);
	return err;
}

/* The plot has one look, whatever else is asked for. */
static void note_unplotted(const struct options *options)
{
	const struct metric_choice *choice = &options->selection.metrics;
	const struct style *style = &options->style;

	if (choice->level > LAST_BUILT_IN_LEVEL)
		note("--svg plots topdown down to level 2; without --svg, --td-level prints the rest");
	if (!style_is_text(style) || options->layout.metric_only || style->big_num || style->colour ||
	    options->layout.summary || options->layout.timestamp || options->log_fd >= 0)
		note("--svg prints nothing, so the flags for printed output have no effect");
}

static struct sink *make_sink(const struct showing *showing)
{
	const struct options *options = showing->options;
	bool has_columns = !showing->selection.order.key && !showing->layout.explains &&
			   layout_has_columns(&showing->layout, style_is_text(&options->style),
					      showing->plan->request, showing->selection.order.by);
	struct renderer *renderer;

	if (options->svg)
		return timeline_sink(svg_new(options->svg));
	renderer = options_printer(options, has_columns, options->folded ?: options->output, STDOUT_FILENO);
	if (renderer && options->folded)
		return folded_sink(renderer);
	return renderer ? layout_sink(&showing->layout, renderer, options->output) : NULL;
}

static int show(const struct showing *showing, struct aggregate *aggr)
{
	const struct metric_choice *choice = &showing->selection.metrics;
	const struct metrics *metrics = &aggr->views->metrics;
	const char *missing = metrics_missing_level(metrics, choice->level);
	const struct options *options = showing->options;
	struct replay *replay = showing->replay;
	struct sink *sink;

	if (metrics_note_unmet(metrics, choice, replay->in->name))
		return -1;
	note_groups(options, replay, metrics);
	if (options->svg)
		note_unplotted(options);
	if ((!options->svg || choice->level == LAST_BUILT_IN_LEVEL) && choice->topdown && missing)
		note("left out: %s (%s lacks its events)", missing, replay->in->name);
	sink = make_sink(showing);
	return sink ? aggr_replay(aggr, replay, sink) : -1;
}

static int report(const struct options *options, struct replay *replay)
{
	struct showing showing = { options, replay, &replay->plan, options->selection, options->layout };
	bool *hidden = xcalloc(replay->plan.nr_events, sizeof(*hidden));
	struct aggregate aggr;
	int err;

	if (options->no_merge)
		plan_unmerge(&replay->plan);
	replay->plan.unscaled = options->no_scale;
	select_groups(&showing);
	select_findings(&showing);
	err = check_output(options, replay->in) ?: select_samples(&showing) ?:
	      select_events(&showing, hidden) ?: select_intervals(&showing) ?: select_cgroup(&showing) ?:
	      select_tasks(&showing) ?: select_scope(&showing) ?:
	      adopt_for_file(&replay->plan, &showing.selection.metrics);
	if (!err) {
		err = aggr_init(&aggr, &replay->plan, &showing.selection) ?: show(&showing, &aggr);
		err = aggr_close(&aggr, err) ?: err;
	}
	free(hidden);
	return err;
}

static void print_event(const struct replay *replay, int index, struct buf *label)
{
	const struct targets *targets = replay->source.record.targets;
	const struct plan *plan = &replay->plan;
	const struct event *event = &plan->events[index];
	bool merged = false;

	/* Controllers that are added up in one row keep their own names here. */
	for (int i = 0; i < plan->nr_events; i++)
		merged |= i != plan->events[i].head && plan->events[i].head == event->head;
	label->len = 0;
	buf_label(label, merged ? event->spelling : event->name, 0);
	for (int i = 0; i < targets->nr; i++) {
		const struct target *target = &targets->list[i];
		const struct counter *counter = target_counter(target, plan_counted_as(plan, index));
		const struct reading *reading;

		if (!counter || target->of_task || !counter->cpus || !is_stored(plan, counter))
			continue;
		reading = &replay->source.record.snapshot.readings[counter->reading];
		if (reading->flags & READING_ABSENT)
			continue;
		printf("%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %s\n",
		       target->id.cpu, target->id.thread, reading->count, reading->enabled,
		       reading->running, replay->source.record.snapshot.time, buf_string(label));
	}
}

/* The raw cumulative readings, in perf script's columns. */
static int script(const struct options *options, struct replay *replay)
{
	enum record_type step = RECORD_NONE;
	struct buf label = {};

	(void)options;
	if (replay->plan.from_perf_stat)
		return fail("%s holds perf stat's output, not raw readings: use 'pstat-read report'",
			    replay->in->name);
	if (replay->plan.prescaled)
		return fail("%s was recorded with --store %s, so it holds sums, not raw readings: use 'pstat-read report'",
			    replay->in->name, aggr_keys[replay->plan.grain].name);
	if (refuse_overwrite("/dev/stdout", &replay->in->stat))
		return -1;
	printf("%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL", "ENA", "RUN", "TIME",
	       "EVENT");
	while (!ferror(stdout) && (step = source_next(&replay->source)) > RECORD_NONE)
		for (int i = 0; step == RECORD_SNAPSHOT && !replay->source.record.snapshot.on_demand &&
				i < replay->plan.nr_events; i++)
			print_event(replay, i, &label);
	buf_free(&label);
	return finish_stdout() || step == RECORD_ERROR ? -1 : 0;
}

/* Whether the flags make sense for a profile from perf report, which holds no counts. */
static bool allows_profile(const struct options *options)
{
	const struct selection *selection = &options->selection;

	return !options->events.nr && !options->interval && !options->has_aggr && !options->layout.explains &&
	       !selection->order.by && !selection->order.key && !options->folded && !options->has_children &&
	       !selection->order.limit && !selection->order.sort &&
	       !options->cgroups.nr && !selection->count && !selection->from && !selection->to &&
	       !selection->phase && !selection->metrics.selected.nr && !selection->metrics.defined.nr &&
	       !options_groups(options) && !options->output && options->log_fd < 0 && !options->svg;
}

static int list_profile(const struct options *options, struct input *in)
{
	if (refuse_overwrite("/dev/stdout", &in->stat))
		return EXIT_FAILURE;
	return print_profile(&options->style, in);
}

/* Open the input, and hand it to @use, which returns 0 or, after printing an error, -1 or -EXIT_USAGE. */
static int with_replay(const struct options *options, int (*use)(const struct options *, struct replay *))
{
	int status = EXIT_FAILURE, profile;
	struct replay *replay;
	struct input in;

	if (input_open(&in, options->input ?: RECORDING_DEFAULT_PATH))
		return status;
	profile = use == report && allows_profile(options) ? import_is_profile(&in) : 0;
	if (profile > 0)
		status = list_profile(options, &in);
	replay = profile ? NULL : replay_open(&in);
	if (replay) {
		/* What could be read has been shown, but a script must learn that it was not all. */
		status = abs(use(options, replay)) ?: replay->damaged;
		source_close(&replay->source);
	}
	input_close(&in);
	return status;
}

int cmd_report(const struct options *options)
{
	return with_replay(options, report);
}

int cmd_script(const struct options *options)
{
	return with_replay(options, script);
}
