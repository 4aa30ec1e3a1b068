// SPDX-License-Identifier: GPL-2.0
/* pstat-read report: replay a recording, or what perf printed. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/replaying.h"
#include "output/svg.h"
#include "platform/spec.h"

static bool reveal(struct run *run, const char *name)
{
	bool found = false;

	for (int i = 0; i < run->nr_events; i++) {
		if (event_matches(&run->events[i], name)) {
			run->events[run->events[i].head].hidden = false;
			found = true;
		}
	}
	return found;
}

static int no_such_event(const struct replay *replay, const char *name)
{
	struct buf held = {};

	for (int i = 0; i < replay->run.nr_events; i++) {
		if (replay->run.events[i].head != i)
			continue;
		buf_text(&held, i ? ", " : "");
		buf_label(&held, replay->run.events[i].name, 0);
	}
	note("%s has no event '%s'; it has %s", replay->in->name, name, buf_string(&held));
	buf_free(&held);
	return -1;
}

static int reveal_list(struct replay *replay, const char *list)
{
	struct specs specs;
	int err;

	/* A name from name= need not be valid as a list. */
	if (!strchr(list, ',') && reveal(&replay->run, list))
		return 0;
	for (int i = 0; i < replay->run.nr_events; i++)
		if (!strcmp(replay->run.events[i].name, list))
			return !reveal(&replay->run, list);
	err = specs_parse(&specs, list);
	for (int i = 0; !err && i < specs.nr; i++)
		if (!reveal(&replay->run, specs.list[i].name ?: specs.list[i].text))
			err = no_such_event(replay, specs.list[i].text);
	specs_free(&specs);
	return err;
}

static int select_events(const struct options *options, struct replay *replay)
{
	struct run *run = &replay->run;
	int err = 0;

	if (!options->nr_events)
		return 0;
	run->request = REQUEST_EVENTS;
	for (int i = 0; i < run->nr_events; i++) {
		struct meaning meaning;

		meaning_of(run->events[i].meaning, &meaning);
		run->events[i].hidden = !(options->topdown && meaning.quantity >= Q_SLOTS);
	}
	for (int i = 0; !err && i < options->nr_events; i++)
		err = reveal_list(replay, options->events[i]);
	return err;
}

static int select_intervals(struct options *options, const struct replay *replay)
{
	const struct run *run = &replay->run;
	bool asked = options->interval || options->selection.count || options->svg;

	if (asked && !run->interval)
		return fail("%s holds only totals: count with -I to get intervals", replay->in->name);
	if (options->interval && options->interval % run->interval)
		return refuse_usage("%s has an interval of %" PRIu64 " ms: -I must be a multiple of that",
				    replay->in->name, run->interval / NSEC_PER_MSEC);
	options->style.intervals = asked || !run->whole_run;
	options->selection.merge = options->interval ? options->interval / run->interval :
						       options->style.intervals;
	return 0;
}

static int check_outputs(const struct options *options, const struct input *in)
{
	int fd = options->log_fd >= 0 ? options->log_fd : STDOUT_FILENO;
	char *redirected = xasprintf("/dev/fd/%d", fd);
	int err = refuse_overwrite(options->svg ?: options->output ?: redirected, &in->stat);

	free(redirected);
	if (!err && options->svg && (options->has_aggr || options->output))
		return refuse_usage("--svg plots the whole machine and prints nothing: drop %s",
				    options->has_aggr ? "the aggregation flag" : "-o");
	return err;
}

/* The plot has one look, whatever else is asked for. */
static void note_unplotted(const struct options *options)
{
	const struct style *style = &options->style;

	if (options->selection.level > 1 || (options->has_level && !options->selection.level))
		note("--svg plots topdown level 1 only; without --svg, --td-level prints level 2");
	if (!style_is_text(style) || style->metric_only || style->big_num || style->colour ||
	    style->summary || style->timestamp || options->log_fd >= 0)
		note("--svg prints nothing, so the flags for printed output have no effect");
}

static void note_missing_level(const struct options *options, const struct replay *replay)
{
	struct metrics metrics;

	metrics_init(&metrics, &replay->run, 0);
	if (metrics_find(&metrics, M_RETIRING, NULL) < 0)
		note("left out: topdown (%s lacks its events)", replay->in->name);
	else if (options->selection.level == 2 && metrics_find(&metrics, M_MEMORY_BOUND, NULL) < 0)
		note("left out: topdown level 2 (%s lacks its events)", replay->in->name);
	metrics_free(&metrics);
}

static int report(struct options *options, struct replay *replay)
{
	int err = check_outputs(options, replay->in) ?: select_events(options, replay) ?:
		  select_intervals(options, replay);
	struct sink *sink;

	if (err)
		return err;
	if (options->svg)
		note_unplotted(options);
	else if (options->topdown)
		note_missing_level(options, replay);
	/* What perf printed per CPU or socket is shown that way, unless -a asks for the sum. */
	if (replay->run.prescaled && !options->has_aggr && !options->all_cpus && !options->svg)
		options->selection.aggr = replay->run.grain;
	sink = options->svg ? svg_sink(options->svg) :
			      options_layout(options, options->output, STDOUT_FILENO);
	return sink ? pipeline_replay(replay, &options->selection, sink) : -1;
}

int cmd_report(int argc, char **argv)
{
	return with_replay(CMD_REPORT, argc, argv, report);
}
