// SPDX-License-Identifier: GPL-2.0
/* Setting a live count up, repeating it, and taking it down. */
#include <stdlib.h>
#include <unistd.h>

#include "util/path.h"
#include "live/choice.h"
#include "live/describe.h"
#include "live/extras.h"
#include "live/permission.h"
#include "live/repeat.h"
#include "live/signals.h"
#include "output/prometheus.h"
#include "screen/top.h"

#define DEFAULT_INTERVAL	NSEC_PER_SEC
#define PROMETHEUS_INTERVAL	(10 * NSEC_PER_SEC)

/* Where the figures are printed, unless a flag says otherwise. */
static int usual_fd(const struct options *options, const char *recording)
{
	bool stdout_taken = options->command ||
			    (recording && (!strcmp(recording, "-") ||
					   path_descriptor(recording) == STDOUT_FILENO));

	return stdout_taken ? STDERR_FILENO : STDOUT_FILENO;
}

/*
 * A recording gets no event that a pipe would not, since scripts read it too. For a task, GHz is
 * already that of its busy time.
 */
static unsigned int offered_extras(const struct options *options, const char *recording)
{
	bool busy = !recording && !options->mode && !options->selection.order.by &&
		    !options_follow_tasks(options) && !options_name_cgroups(options);

	if (options->top)
		return GROUP_PEAK | GROUP_POWER;
	if (!options_print_to_terminal(options, recording ? NULL : options->output,
				       usual_fd(options, recording)))
		return 0;
	return GROUP_RATES | GROUP_PEAK | (busy ? GROUP_BUSY : 0);
}

static void settle_defaults(struct options *options, bool recording)
{
	if (!options->interval && options->prometheus) {
		options->interval = PROMETHEUS_INTERVAL;
		options->quiet = true;
	}
	/* With nothing to end the run, show it as it goes. A script that controls it wants totals. */
	if (!options->interval && !recording &&
	    (options->top || !(options->command || options->timeout || options->control.given ||
			       options_follow_tasks(options))))
		options->interval = DEFAULT_INTERVAL;
	options->style.intervals = options->interval != 0;
	options->selection.merge = options->interval != 0;
}

/* Two outputs in one file would destroy each other. @fd is where the figures are printed, or -1. */
static int check_apart(const struct options *options, const char *recording, int fd)
{
	const char *prometheus = options->prometheus;
	const char *file = recording ?: options->output;

	if (file && !strcmp(file, "-"))
		file = "/dev/stdout";
	if (prometheus && ((file && path_same(prometheus, file)) || path_is_open_as(prometheus, fd) ||
			   (recording && claim_moves_to(file, prometheus))))
		return fail("--prometheus would replace %s, which this run also writes: name another file",
			    prometheus);
	if (recording && path_is_open_as(file, fd))
		return fail("the figures would be printed into the recording %s: redirect them elsewhere, or use -q",
			    file);
	if (recording && claim_applies(file) &&
	    (path_is_open_as(file, STDERR_FILENO) ||
	     (options->command && path_is_open_as(file, STDOUT_FILENO))))
		return fail("other output is redirected into the recording %s: name another file", file);
	return 0;
}

static int open_layout(struct live *live, const char *recording, struct sink **sink)
{
	const struct options *options = live->options;
	bool to_stderr = usual_fd(options, recording) == STDERR_FILENO;
	int fd = options->log_fd >= 0 ? options->log_fd : usual_fd(options, recording);
	const char *path = recording ? NULL : options->output;

	live->may_advise = options->verbose || style_is_text(&options->style) || path ||
			      fd != STDERR_FILENO || !to_stderr;
	if (check_apart(options, recording, options->quiet || path ? -1 : fd))
		return -1;
	if (options->quiet)
		return 0;
	if (options->top) {
		live->top = top_sink(style_wants_colour(&options->style, fd));
		*sink = live->top;
		return 0;
	}
	*sink = options_layout(options, path, fd);
	live->reopened = path ? *sink : NULL;
	return *sink ? 0 : -1;
}

/* Files are opened only once something can be counted, and changed only once it is. */
static int open_outputs(struct live *live, const char *recording, struct recorder *recorder)
{
	const struct options *options = live->options;
	struct pipeline *pipe = &live->pipe;
	struct sink *sinks = NULL;

	if (pipeline_init(pipe, live->source->plan, &options->selection) ||
	    metrics_note_unmet(&pipe->view.metrics, &options->selection.metrics,
			       live->plan.per_task ? "a task" : "this machine"))
		return -1;
	if (options->no_multiplex && live->plan.nr_sets > 1)
		passes_assign(&live->plan, metrics_depth(&pipe->view.metrics) ? live->nr_named :
										live->plan.nr_events,
			      options->selection.aggr);
	if (open_layout(live, recording, &sinks))
		return -1;
	if (options->prometheus) {
		live->prometheus = prometheus_sink(options->prometheus, live->started);
		live->prometheus->next = sinks;
		sinks = live->prometheus;
	}
	if (pipeline_begin(pipe, sinks))
		return -1;
	if (!recording)
		return 0;
	/* The recording is what was asked for, whoever stops reading the figures. */
	pipe->outlives_readers = has_an_end(options);
	live->recorder = recorder;
	return recorder_open(recorder, recording, &options->storage, &pipe->view.metrics);
}

static void note_subject(const struct options *options)
{
	if (options->quiet || options->null)
		return;
	if (options->command && !options_name_a_target(options))
		note("counting is system-wide, not for the command alone; -a hides this line");
	permission_note(options);
}

/* As in perf, a run on tasks ends with them, unless a workload says how long it lasts. */
static int watch_exits(struct live *live)
{
	if (!live->plan.per_task || live->options->command)
		return 0;
	return exits_open(&live->exits, &live->plan);
}

static int count(struct live *live, const char *recording, const struct sums *sums,
		 const struct shortfall *shortfall)
{
	struct options *options = live->options;
	enum source_choice choice = options->source;
	struct recorder recorder;
	int status = -1;

	struct source_request request = { choice, sums, options->no_groups ? NULL : &options->selection.metrics, options->no_multiplex };
	struct reason why;
	int err = source_open(&live->source, &request, &live->plan, &why);

	choice = request.choice;
	if ((err == -EPERM || err == -EACCES) && permission_ask_for_less(options, &live->plan))
		live->asks_for_less = true;
	else if (err && *why.text)
		note("%s", why.text);
	if (!err && options->verbose && live->plan.nr_sets)
		note("the events take turns on the counters in %d sets", live->plan.nr_sets);
	if (!err && options->verbose)
		note("source: %s (%s)", choice == SOURCE_MODULE ? "module" : "direct", why.text);
	if (live->source && !check_countable(&live->plan, shortfall) && !watch_exits(live) &&
	    !open_outputs(live, recording, &recorder)) {
		note_subject(options);
		if (live->may_advise) {
			extras_note_peak(&live->plan, options);
			note_shortfall(&live->pipe.view, options, shortfall);
		}
		status = live_repeat(live, choice, sums);
	}
	exits_close(&live->exits);
	live_close_source(live);
	if (live->recorder && recorder_close(&recorder, status >= 0 && !live->ended_early))
		status = status ?: -1;
	live->recorder = NULL;
	live->replan &= !status && !live->interrupted && !live->pipe.closed;
	if (live->replan)
		prometheus_hand_over(live->prometheus);
	if (pipeline_close(&live->pipe, status < 0))
		status = status ?: -1;
	return status;
}

/* Text may have a row or a verdict for each socket. Only the machine's sum takes in a new CPU. */
static enum aggr summed_by(const struct live *live)
{
	const struct options *options = live->options;
	bool sockets = options->selection.aggr == AGGR_GLOBAL && style_is_text(&options->style) &&
		       !options->quiet && !live->plan.machine.nr_spare_cpus && scopes_count_sockets(&live->plan) > 1;

	return sockets ? AGGR_SOCKET : options->selection.aggr;
}

static int plan_and_count(struct live *live, const char *recording)
{
	const struct options *options = live->options;
	struct shortfall shortfall = {};
	/*
	 * The module adds the CPUs up to the scope that is shown or, when recording, to the
	 * one that is stored. It knows no NUMA nodes, caches or channels, it scales what it adds,
	 * and the runs of --no-multiplex are put together CPU by CPU.
	 */
	enum aggr aggr = recording ? options->storage.store : options->selection.aggr;
	bool raw = (recording ? aggr == AGGR_CPU : aggr_is_readers_own(aggr)) ||
		   aggr == AGGR_CHANNEL || options->no_scale ||
		   options_follow_tasks(options) || options_name_cgroups(options) ||
		   options->selection.order.by || options->no_multiplex;
	struct sums sums = {};
	int status;

	live->replan = false;
	live->asks_for_less = false;
	live->newcomers = (struct newcomers){};
	plan_init(&live->plan);
	status = plan_describe(&live->plan, options, recording, &shortfall, &live->nr_named) ?:
		 (raw ? 0 : sums_init(&sums, &live->plan, recording ? aggr : summed_by(live), false)) ?:
		 count(live, recording, raw ? NULL : &sums, &shortfall);
	sums_free(&sums);
	plan_free(&live->plan);
	return status;
}

int live_count(struct options *options, const char *recording)
{
	struct live live = { .options = options, .exits.fd = -1 };
	int status;

	settle_defaults(options, recording);
	live.signal_fd = steering_open(&live.steering, options) ?:
			 signals_open(options->output && !recording, options->top);
	if (live.signal_fd < 0) {
		steering_close(&live.steering);
		return EXIT_FAILURE;
	}
	/* Opening a FIFO waits for its reader. */
	if (options->timeout)
		signals_expect_end(options->delay + options->timeout);
	live.changes_fd = changes_open();
	live.may_replan = options->prometheus && !recording && !has_an_end(options) &&
			     !options_follow_tasks(options) && !options->control.given &&
			     (options->quiet || (style_is_text(&options->style) && !options->output));
	for (;;) {
		options->selection.metrics.offered = offered_extras(options, recording);
		status = plan_and_count(&live, recording);
		if (live.asks_for_less)
			continue;
		if (status || !live.replan)
			break;
		note("the machine has new counters or CPUs, so counting starts afresh");
	}
	if (live.changes_fd >= 0)
		close(live.changes_fd);
	steering_close(&live.steering);
	return abs(status);
}
