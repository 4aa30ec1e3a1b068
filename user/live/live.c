// SPDX-License-Identifier: GPL-2.0
/* Setting a live count up, repeating it, and taking it down. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/path.h"
#include "source/sample/symbolizer.h"
#include "render/files.h"
#include "live/live.h"
#include "live/signals.h"

static int use(struct live *live, const struct record *record)
{
	if (live->recorder)
		recorder_write(live->recorder, record);
	return aggr_add(&live->aggr, record);
}

/* The screen looks at the symbols whenever a key is pressed, so it gets them at once. */
static noinline int use_named(struct live *live, bool waits)
{
	const struct record *record;
	int nr = 0;

	for (; (record = symbolizer_next(live->request.symbolizer, waits || live->top)); nr++)
		if ((record->type == RECORD_RUN_END || !aggr_satisfied(&live->aggr)) && use(live, record))
			return -1;
	return nr;
}

int live_add(struct live *live, const struct record *record)
{
	if (live->passes) {
		passes_add(live->passes, record);
		return 0;
	}
	if (live->descent && descent_add(live->descent, record))
		return -1;
	if (!live->request.symbolizer)
		return use(live, record);
	symbolizer_add(live->request.symbolizer, record);
	return use_named(live, record->type == RECORD_RUN_END) < 0 ? -1 : 0;
}

int live_catch_up(struct live *live)
{
	return use_named(live, false);
}

int live_flush(struct live *live)
{
	if (live->recorder && recorder_flush(live->recorder))
		return -1;
	return aggr_flush(&live->aggr);
}

static void close_source(struct live *live)
{
	source_close(live->source);
	live->source = NULL;
}

/* One run of the workload, with only the event @set unless that is 0. */
static int measure(struct live *live, int set, struct outcome *outcome)
{
	/* These have followed the threads that began since, and not the ids that were reused. */
	if (set || (live->source_is_used && !live->plan->pids && !live->plan->tids))
		close_source(live);
	live->source = live->source ?: source_reopen(&live->request, live->plan, set);
	live->source_is_used = true;
	return live->source ? live_measure(live, outcome) : -1;
}

static int end_run(struct live *live, const struct outcome *outcome)
{
	const struct targets *targets = live->source->record.targets ?: &live->source->plan->targets;

	return live_add(live, &(struct record){ .type = RECORD_RUN_END, .targets = targets, .outcome = *outcome });
}

/* The cursor goes back to the start of the line, so that the workload's output replaces it. */
static void show_progress(const struct live *live, int done, int set)
{
	int nr_sets = live->plan->nr_sets;

	if (live->options->quiet || !isatty(STDERR_FILENO))
		return;
	if (set)
		fprintf(stderr, "\033[Krun %d of %d\r", done * nr_sets + set, live->plan->nr_runs * nr_sets);
	else
		fputs("\033[K", stderr);
}

static int take_mean(void *live, const struct record *record)
{
	return live_add(live, record);
}

static int measure_in_passes(struct live *live, int done, struct outcome *outcome)
{
	struct passes passes;
	int err;

	passes_init(&passes, live->plan);
	live->passes = &passes;
	do {
		show_progress(live, done, passes.nr + 1);
		err = measure(live, passes.nr + 1, outcome) ?: end_run(live, outcome);
	} while (!err && passes.nr < live->plan->nr_sets && !outcome_failure(outcome) && !live->interrupted);
	live->ended_early |= passes.nr < live->plan->nr_sets;
	live->passes = NULL;
	show_progress(live, done, 0);
	err = err ?: passes_replay(&passes, outcome, live->may_advise, take_mean, live);
	passes_free(&passes);
	return err;
}

/* Returns the workload's status, or -1. */
static int run_once(struct live *live, int done)
{
	bool in_passes = live->options->no_multiplex && live->plan->nr_sets > 1;
	struct outcome outcome = {};

	if (live->recorder)
		recorder_begin_run(live->recorder, clock_ns(CLOCK_REALTIME));
	if (in_passes ? measure_in_passes(live, done, &outcome) : measure(live, 0, &outcome))
		return -1;
	live->failed = outcome_failure(&outcome);
	/* Nothing was counted, so the output files keep what they held. */
	if (!live->started)
		return outcome.status;
	return end_run(live, &outcome) ?: live_flush(live) ?: outcome.status;
}

/* Whether there is to be a further run, after @done of them that have left this @status. */
static bool goes_on(struct live *live, int done, int status)
{
	int nr_runs = live->options->nr_runs;

	if (live->pacer) {
		/* Another process counts between our runs, and needs the counters that ours would hold. */
		close_source(live);
		return live->pacer->await_run(live, status);
	}
	if (!done || done == nr_runs)
		return !done;
	if (live->failed && live->may_advise && nr_runs)
		note("run %d of %d ended with status %d, so it was the last", done, nr_runs, status);
	live->ended_early |= live->interrupted;
	return !live->failed && !live->interrupted && !live->aggr.closed && (nr_runs || !status);
}

/* Returns the status of the first run that fails, which is the last, or -1 after printing an error. */
static int repeat(struct live *live)
{
	int status = 0;

	for (int done = 0; status >= 0 && goes_on(live, done, status); done++) {
		/* With -r 0, each run has its own totals. The last one's are shown at the close. */
		if (done && !live->options->nr_runs && aggr_start_over(&live->aggr))
			return -1;
		status = run_once(live, done) ?: live->pacer ? 0 : status;
	}
	return status;
}

/* Where the values are printed, unless a flag says otherwise. */
static int usual_fd(const struct options *options, const char *recording)
{
	bool stdout_taken = options->command ||
			    (recording && (!strcmp(recording, "-") ||
					   path_descriptor(recording) == STDOUT_FILENO));

	return stdout_taken ? STDERR_FILENO : STDOUT_FILENO;
}

/* Two outputs in one file would destroy each other. @fd is where the values are printed, or -1. */
static int check_apart(const struct options *options, const char *recording, int fd)
{
	const char *prometheus = options->prometheus;
	const char *file = recording ?: options->output;

	if (file && !strcmp(file, "-"))
		file = "/dev/stdout";
	if (prometheus && ((file && path_same(prometheus, file)) || path_is_open_as(prometheus, fd) ||
			   (recording && lockfile_moves_to(file, prometheus))))
		return fail("--prometheus would replace %s, which this run also writes: name another file",
			    prometheus);
	if (recording && path_is_open_as(file, fd))
		return fail("the counts would be printed into the recording %s: redirect them elsewhere, or use -q",
			    file);
	if (recording && lockfile_applies(file) &&
	    (path_is_open_as(file, STDERR_FILENO) ||
	     (options->command && path_is_open_as(file, STDOUT_FILENO))))
		return fail("other output is redirected into the recording %s: name another file", file);
	return 0;
}

static int open_layout(struct live *live, struct sink **sink)
{
	const struct options *options = live->options;
	bool to_stderr = usual_fd(options, live->recording) == STDERR_FILENO;
	int fd = options->log_fd >= 0 ? options->log_fd : usual_fd(options, live->recording);
	const char *path = live->recording ? NULL : options->output;
	bool text = style_is_text(&options->style);
	struct renderer *renderer;

	live->may_advise = options->verbose || text || path || fd != STDERR_FILENO || !to_stderr;
	if (check_apart(options, live->recording, options->quiet || path ? -1 : fd))
		return -1;
	if (options->quiet)
		return 0;
	renderer = options->top ? screen_new(style_wants_colour(&options->style, fd)) :
		   options_printer(options, !options_sample(options) &&
				    !options->layout.explains &&
				    layout_has_columns(&options->layout, text, live->plan->request,
							       live->plan->split), path, fd);
	if (!renderer)
		return -1;
	*sink = options->top ? top_sink(renderer, options->selection.order.key) :
			       layout_sink(&options->layout, renderer, path);
	live->top = options->top ? *sink : NULL;
	live->reopened = path ? renderer : NULL;
	return 0;
}

/* Files are opened only once something can be counted, and changed only once it is. */
static int open_outputs(struct live *live, struct recorder *recorder)
{
	const struct options *options = live->options;
	struct planning *planning = &live->planning;
	struct aggregate *aggr = &live->aggr;
	struct sink *export;

	if (aggr_init(aggr, live->source->plan, &planning->selection) ||
	    metrics_note_unmet(&aggr->views->metrics, &planning->selection.metrics,
			       live->plan->per_task ? "a task" : "this machine"))
		return -1;
	/* This completes the plan: only the metrics tell whether there is topdown. */
	if (options->no_multiplex && live->plan->nr_sets > 1)
		passes_assign(&planning->plan, metrics_depth(&aggr->views->metrics) ? planning->nr_named :
			      live->plan->nr_events, options->selection.aggr);
	if (open_layout(live, &aggr->sinks))
		return -1;
	if (options->prometheus) {
		live->prometheus = prometheus_new(options->prometheus, live->started);
		if (!live->prometheus)
			return -1;
		export = export_sink(live->prometheus);
		export->next = aggr->sinks;
		aggr->sinks = export;
	}
	if (aggr_begin(aggr, aggr->sinks))
		return -1;
	if (!live->recording)
		return 0;
	/* The recording is what was asked for, whoever stops reading the values. */
	aggr->outlives_readers = has_an_end(options);
	live->recorder = recorder;
	return recorder_open(recorder, live->recording, &options->storage, &aggr->views->metrics);
}

/* As in perf, a run on tasks ends with them, unless a workload says how long it lasts. */
static int await_exits(struct live *live)
{
	if (!live->plan->per_task || live->options->command)
		return 0;
	return exits_open(&live->exits, live->plan);
}

/* The answer of --explain says itself what it could not see. */
static void note_start(const struct live *live)
{
	const struct options *options = live->options;

	if (live->plan->explains && !has_an_end(options) && !options->interval && isatty(STDERR_FILENO))
		note("measuring; Ctrl-C gives the answer");
	if (live->plan->explains)
		return;
	if (!options->quiet && !options->null)
		note_privilege(&live->planning);
	if (live->may_advise)
		note_shortfall(&live->planning, live->aggr.views);
}

/* With the source open. */
static int count(struct live *live)
{
	struct recorder recorder;
	int status = -1;

	if (!check_countable(&live->planning) && !await_exits(live) && !open_outputs(live, &recorder)) {
		note_start(live);
		live->descent = descent_new(live->plan);
		status = repeat(live);
		descent_free(live->descent);
	}
	exits_close(&live->exits);
	if (live->recorder && recorder_close(&recorder, status >= 0 && !live->ended_early))
		status = status ?: -1;
	live->recorder = NULL;
	close_source(live);
	live->replan &= !status && !live->interrupted && !live->aggr.closed;
	if (live->replan)
		prometheus_hand_over(live->prometheus);
	return aggr_close(&live->aggr, status < 0) ? status ?: -1 : status;
}

/*
 * The module adds the CPUs up to the scope that is shown or, when recording, to the one that is
 * stored. It scales what it adds, and the passes of --no-multiplex are put together CPU by CPU.
 * Returns 1 if it is to add nothing up.
 */
static int plan_sums(const struct live *live, struct sums *sums)
{
	const struct options *options = live->options;
	const struct plan *plan = live->plan;
	enum aggr aggr = live->recording ? options->storage.store : options->selection.aggr;

	if (!aggr_keys[aggr].is_summed || (live->recording && aggr == AGGR_CPU) || plan->unscaled ||
	    plan->follows || plan->split || plan->sampling.plan || options->no_multiplex)
		return 1;
	/* Text may have a row or a verdict for each socket. Only the machine's sum takes in a new CPU. */
	if (!live->recording && aggr == AGGR_GLOBAL && style_is_text(&options->style) && !options->quiet &&
	    !plan->machine.nr_spare_cpus && scopes_count_sockets(plan) > 1)
		aggr = AGGR_SOCKET;
	return sums_init(sums, plan, aggr, false);
}

/* Returns 1 if permission or an event was lacking, and a plan for less is to be tried. */
static int open_source(struct live *live, struct sums *sums)
{
	const struct options *options = live->options;
	int ret = plan_sums(live, sums);
	struct reason why;

	if (ret < 0)
		return ret;
	live->request = (struct source_request){
		.choice = options->source,
		.sums = ret ? NULL : sums,
		.metrics = options->no_groups ? NULL : &live->planning.selection.metrics,
		.no_multiplex = options->no_multiplex,
		.symbolizer = live->plan->sampling.plan ? symbolizer_new(live->plan) : NULL,
	};
	ret = source_open(&live->source, &live->request, &live->planning.plan, &why);
	live->source_is_used = false;
	if ((ret == -EPERM || ret == -EACCES) && plan_ask_for_less(&live->planning))
		return 1;
	if (!ret && plan_ask_for_software(&live->planning)) {
		close_source(live);
		return 1;
	}
	if (ret)
		return *why.text ? fail("%s", why.text) : -1;
	if (options->verbose && live->plan->nr_sets)
		note("the events are multiplexed in %d sets", live->plan->nr_sets);
	if (options->verbose)
		note("source: %s (%s)", live->request.choice == SOURCE_MODULE ? "module" : "direct", why.text);
	return 0;
}

static int plan_and_count(struct live *live)
{
	int status = 0;

	for (bool again = true; again;) {
		struct sums sums = {};

		live->replan = false;
		live->newcomers = (struct newcomers){};
		status = plan_make(&live->planning) ?: open_source(live, &sums);
		again = status > 0;
		status = status ?: count(live);
		sums_free(&sums);
		symbolizer_free(live->request.symbolizer);
		live->request.symbolizer = NULL;
		plan_free(&live->planning.plan);
		if (live->replan)
			note("the machine has new counters or CPUs, so counting starts afresh");
		again |= live->replan;
	}
	return status;
}

int live_count(const struct options *options, const char *recording, const struct pacer *pacer)
{
	struct live live = {
		.options = options,
		.recording = recording,
		.pacer = pacer,
		.planning = { .options = options, .experiment = pacer ? pacer->experiment : NULL },
		.plan = &live.planning.plan,
		.exits.fd = -1,
	};
	int status;

	live.signal_fd = control_open(&live.control, options) ?:
			 signals_open(options->output && !recording, options->top);
	if (live.signal_fd < 0) {
		control_close(&live.control);
		return EXIT_FAILURE;
	}
	/* Opening a FIFO waits for its reader. */
	if (options->timeout)
		signals_expect_end(options->delay + options->timeout);
	live.changes_fd = changes_open();
	live.may_replan = options->prometheus && !recording && !has_an_end(options) &&
			     !options_follow_tasks(options) && !options->control.given &&
			     (options->quiet || (style_is_text(&options->style) && !options->output));
	status = plan_and_count(&live);
	if (live.changes_fd >= 0)
		close(live.changes_fd);
	control_close(&live.control);
	return abs(status);
}
