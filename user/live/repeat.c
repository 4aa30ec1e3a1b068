// SPDX-License-Identifier: GPL-2.0
/* Repeating the workload, and ending each run. */
#include <stdio.h>
#include <unistd.h>

#include "live/choice.h"
#include "live/repeat.h"

static bool (*await_next_run)(const struct live *live, int status);

void live_set_pace(bool (*pace)(const struct live *live, int status))
{
	await_next_run = pace;
}

void live_close_source(struct live *live)
{
	if (live->source)
		live->source->ops->close(live->source);
	live->source = NULL;
}

static int reopen(struct live *live, enum source_choice choice, const struct sums *sums, int set)
{
	/* These have followed the threads that began since, and not the ids that were reused. */
	if (live->plan.pids || live->plan.tids)
		return 0;
	live_close_source(live);
	live->source = source_reopen(&(struct source_request){ .choice = choice, .sums = sums },
				     &live->plan, set);
	return live->source ? 0 : -1;
}

/* The cursor goes back to the start of the line, so that the workload's output replaces it. */
static void show_progress(const struct live *live, int done, int set)
{
	int nr_sets = live->plan.nr_sets;

	if (live->options->quiet || !isatty(STDERR_FILENO))
		return;
	if (set)
		fprintf(stderr, "\033[Krun %d of %d\r", done * nr_sets + set,
			live->plan.nr_runs * nr_sets);
	else
		fputs("\033[K", stderr);
}

static int measure_in_passes(struct live *live, enum source_choice choice, int done,
			     struct outcome *outcome)
{
	struct plan *plan = &live->plan;
	struct snapshot *merged;
	struct parts parts;
	int err = 0;

	parts_init(&parts, plan);
	live->passes = &parts;
	do {
		int set = parts.whole.nr + 1;

		show_progress(live, done, set);
		err = reopen(live, choice, NULL, set) ?: live_measure(live, outcome);
		parts_end_one(&parts, outcome);
	} while (!err && parts.whole.nr < plan->nr_sets && !outcome_failure(outcome) &&
		 !live->interrupted);
	live->ended_early |= parts.whole.nr < plan->nr_sets;
	live->passes = NULL;
	show_progress(live, done, 0);
	merged = err ? NULL : passes_merge(&parts.whole, outcome);
	if (merged && live->may_advise)
		passes_note_spread(&parts.whole);
	if (merged)
		err = parts_feed(&parts, live, merged);
	parts_free(&parts);
	return err;
}

/* Returns the workload's status, or -1. */
static int run_once(struct live *live, enum source_choice choice, int done)
{
	bool in_passes = live->options->no_multiplex && live->plan.nr_sets > 1;
	struct outcome outcome = {};

	if (live->recorder)
		recorder_begin_run(live->recorder, clock_ns(CLOCK_REALTIME));
	if (in_passes ? measure_in_passes(live, choice, done, &outcome) :
			live_measure(live, &outcome))
		return -1;
	live->failed = outcome_failure(&outcome);
	/* Nothing was counted, so the output files keep what they held. */
	if (!live->started)
		return outcome.status;
	if (live->recorder)
		recorder_write(live->recorder, &(struct record){ .type = RECORD_RUN_END, .outcome = outcome });
	return pipeline_end_run(&live->pipe, &outcome) ?: live_flush(live) ?: outcome.status;
}

/* Another process counts between our runs, and needs the counters that ours would hold. */
static int repeat_paced(struct live *live, enum source_choice choice, const struct sums *sums)
{
	int status = 0, done = 0;

	for (;; done++) {
		live_close_source(live);
		if (!await_next_run(live, status) || done == live->plan.nr_runs)
			break;
		status = reopen(live, choice, sums, 0) ?: run_once(live, choice, done);
		if (status < 0)
			return status;
	}
	live->ended_early |= done < live->plan.nr_runs;
	return status;
}

/* The last run's totals are shown as any others are, when the pipeline is closed. */
static int repeat_forever(struct live *live, enum source_choice choice, const struct sums *sums)
{
	int status = run_once(live, choice, 0);

	while (!status && !live->interrupted && !live->pipe.closed)
		status = pipeline_start_over(&live->pipe) ?: reopen(live, choice, sums, 0) ?:
			 run_once(live, choice, 0);
	return status;
}

int live_repeat(struct live *live, enum source_choice choice, const struct sums *sums)
{
	int status;

	if (await_next_run)
		return repeat_paced(live, choice, sums);
	if (live->options->forever)
		return repeat_forever(live, choice, sums);
	status = run_once(live, choice, 0);
	for (int done = 1; done < live->plan.nr_runs && status >= 0; done++) {
		if (live->failed && live->may_advise)
			note("run %d of %d ended with status %d, so it was the last", done,
			     live->plan.nr_runs, status);
		live->ended_early |= live->interrupted;
		if (live->failed || live->interrupted || live->pipe.closed)
			break;
		status = reopen(live, choice, sums, 0) ?: run_once(live, choice, done) ?: status;
	}
	return status;
}
