// SPDX-License-Identifier: GPL-2.0
/* Setting a live count up, repeating it, and taking it down. */
#include <stdlib.h>
#include <unistd.h>

#include "live/describe.h"
#include "live/session.h"
#include "live/signals.h"
#include "output/prometheus.h"

#define DEFAULT_INTERVAL	NSEC_PER_SEC
#define PROMETHEUS_INTERVAL	(10 * NSEC_PER_SEC)

static void settle_defaults(struct options *options, bool recording)
{
	if (!options->interval && options->prometheus) {
		options->interval = PROMETHEUS_INTERVAL;
		options->quiet = true;
	}
	/* With nothing to end the run, show it as it goes. */
	if (!options->interval && !options->command && !options->timeout && !recording)
		options->interval = DEFAULT_INTERVAL;
	options->style.intervals = options->interval != 0;
	options->selection.merge = options->interval != 0;
}

/* Files are touched only now, once it is certain that something can be counted. */
static int open_outputs(struct session *session, const char *recording, struct recorder *recorder)
{
	const struct options *options = session->options;
	bool to_stderr = options->command || (recording && !strcmp(recording, "-"));
	const char *path = recording ? NULL : options->output;
	struct sink *sinks = NULL;

	session->may_advise = options->verbose || style_is_text(&options->style) || !to_stderr ||
			      path || (options->log_fd >= 0 && options->log_fd != STDERR_FILENO);
	if (!options->quiet) {
		sinks = options_layout(options, path, to_stderr ? STDERR_FILENO : STDOUT_FILENO);
		if (!sinks)
			return -1;
		session->reopened = path ? sinks : NULL;
	}
	if (options->prometheus) {
		struct sink *sink = prometheus_sink(options->prometheus);

		sink->next = sinks;
		sinks = sink;
	}
	if (pipeline_init(&session->pipe, &session->run, &options->selection, sinks))
		return -1;
	if (!recording)
		return 0;
	session->recorder = recorder;
	return recorder_open(recorder, recording, &session->run);
}

static void close_source(struct session *session)
{
	if (session->source)
		session->source->ops->close(session->source);
	session->source = NULL;
}

/* The first run that fails is the last. */
static int repeat(struct session *session, enum source_choice choice, const struct scopes *buckets)
{
	int status = live_run_once(session);

	for (int done = 1; done < session->run.nr_runs; done++) {
		if (status > 0 && session->may_advise)
			note("run %d of %d ended with status %d, so it was the last", done,
			     session->run.nr_runs, status);
		if (status || session->interrupted || session->pipe.closed)
			break;
		close_source(session);
		session->source = source_open(&choice, &session->run, buckets, false);
		status = session->source ? live_run_once(session) : -1;
	}
	return status;
}

static int count(struct session *session, const char *recording, const struct scopes *buckets,
		 const struct shortfall *shortfall)
{
	const struct options *options = session->options;
	enum source_choice choice = options->source;
	struct recorder recorder;
	int status = -1;

	session->source = source_open(&choice, &session->run, buckets, options->verbose);
	if (session->source && !check_countable(&session->run, shortfall) &&
	    !open_outputs(session, recording, &recorder)) {
		if (options->command && !options->all_cpus && !options->cpu_list && !options->quiet)
			note("counting is system-wide, not for the command alone; -a hides this line");
		if (session->may_advise)
			note_shortfall(&session->pipe.view, options, shortfall);
		status = repeat(session, choice, buckets);
	}
	close_source(session);
	if (session->recorder && recorder_close(&recorder, status >= 0))
		status = status ?: -1;
	session->recorder = NULL;
	if (pipeline_close(&session->pipe, status < 0))
		status = status ?: -1;
	return status;
}

int live_count(struct options *options, const char *recording)
{
	struct session session = { .options = options };
	struct shortfall shortfall = {};
	struct scopes buckets = {};
	int status;

	settle_defaults(options, recording);
	session.signal_fd = signals_open(options->output && !recording);
	if (session.signal_fd < 0)
		return EXIT_FAILURE;
	run_init(&session.run);
	status = describe_run(&session.run, options, recording, &shortfall) ?:
		 scopes_init(&buckets, &session.run, options->selection.aggr) ?:
		 count(&session, recording, recording ? NULL : &buckets, &shortfall);
	scopes_free(&buckets);
	run_free(&session.run);
	close(session.signal_fd);
	return abs(status);
}
