// SPDX-License-Identifier: GPL-2.0
/*
 * In a round, each command runs once, and the next round goes backwards: old, new, new, old, and so
 * on. A steady drift then adds the same to all of them.
 */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pmu/procstat.h"
#include "diff/stopping.h"
#include "live/experiment.h"
#include "live/progress.h"
#include "live/runner.h"
#include "live/signals.h"
#include "live/workload.h"

#define USUAL_MAX_TIME	(30 * NSEC_PER_SEC)

/* The warm-up is counted too, so that it leaves the machine as a run does, but is not recorded. */
enum series { MEASURING, WARMING_UP, NR_STAGES };

struct conductor {
	const struct experiment *experiment;
	struct runner runners[MAX_COMMANDS][NR_STAGES];
	struct progress progress;
	u64 start, max_time;
	struct names notes;	/* that have been printed; every runner has much the same ones */
	char id[40];		/* by which diff knows that the runs of its recordings alternated */
	int signal_fd;
	int signal;		/* that has ended the experiment, or 0 */
};

/* The terminal sends Ctrl-C to all of us. A command that lives through one is ended by the next. */
static void take_signals(struct conductor *conductor, const struct runner *runner)
{
	bool from_terminal;
	int number;

	while ((number = signals_next(conductor->signal_fd, &from_terminal))) {
		if (number == SIGCHLD || number == SIGIO)
			continue;
		if (runner && (!from_terminal || conductor->signal))
			kill(runner->pid, conductor->signal ? SIGTERM : number);
		conductor->signal = conductor->signal ?: number;
	}
}

/* Print its notes, until it has other news. */
static void await_news(struct conductor *conductor, struct runner *runner, struct news *news)
{
	struct pollfd fds[] = { { runner->channel, POLLIN, 0 }, { conductor->signal_fd, POLLIN, 0 } };

	for (;;) {
		int ready = poll(fds, ARRAY_SIZE(fds), -1);
		bool has_news = ready < 0 ? errno != EINTR : fds[0].revents;

		take_signals(conductor, runner);
		if (!has_news)
			continue;
		runner_read(runner, news);
		if (news->kind != NEWS_NOTE)
			return;
		if (names_find_exact(&conductor->notes, news->text) >= 0)
			continue;
		names_add(&conductor->notes, news->text);
		progress_clear(&conductor->progress);
		note("%s", news->text);
	}
}

/* Returns 0 once it waits, or else the status to exit with. */
static int await_runner(struct conductor *conductor, struct runner *runner, struct news *news)
{
	await_news(conductor, runner, news);
	if (news->kind != NEWS_GONE)
		return conductor->signal ? EXIT_FAILURE : 0;
	progress_clear(&conductor->progress);
	return runner_collect(runner) == EXIT_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

static int runs_in(const struct experiment *experiment, enum series stage)
{
	return stage == MEASURING ? experiment->options->nr_runs : experiment->options->nr_warmups;
}

/* One after the other, since each opens its counters to try them. */
static int start_stage(struct conductor *conductor, enum series stage)
{
	const struct experiment *experiment = conductor->experiment;
	struct options options = *experiment->options;
	struct news news;
	int status = 0;

	/* Each is counted as by "record --quiet". */
	options.subcommand = CMD_RECORD;
	options.quiet = true;
	options.task = !options.all_cpus && !options.cpu_list;
	options.nr_runs = runs_in(experiment, stage);
	options.selection = (struct selection){ .metrics = options.selection.metrics,
						.order = options.selection.order };
	/* The readings of each CPU would fill the memory of a large machine, and are not compared. */
	options.storage.store = options.keep || options.task || options_sample(&options) ? AGGR_CPU :
											   AGGR_GLOBAL;
	options.style = (struct style){};
	for (int which = 0; which < experiment->nr && !status && options.nr_runs; which++) {
		const struct command *command = &experiment->commands[which];
		struct runner *runner = &conductor->runners[which][stage];

		options.command = command->words.list;
		if (runner_start(runner, &options, stage == MEASURING ? command->recording : NULL, conductor->id))
			return EXIT_FAILURE;
		status = await_runner(conductor, runner, &news);
	}
	return status;
}

static void note_failure(const struct experiment *experiment, enum series stage, int which, int round,
			 const struct news *news)
{
	const char *advice = experiment->options->show_output ? "add '|| true' to it if that is no failure" :
						       "--show-output shows what it prints";

	if (news->interrupted)
		advice = "a signal interrupted it";
	else if (news->status == EXIT_NOT_FOUND)
		advice = "a program was not found, so check its name and $PATH";
	else if (news->status == EXIT_CANNOT_RUN)
		advice = "check that its program can be executed";
	note("%s ended with status %d in %s %d, so nothing is compared: %s",
	     experiment->commands[which].name, news->status, stage == MEASURING ? "run" : "warm-up", round + 1, advice);
}

/* Of more than two commands, each gets its turn to begin, and so to follow itself. */
static int run_round(struct conductor *conductor, enum series stage, int round)
{
	int nr = conductor->experiment->nr, first = nr > 2 ? round / 2 : 0;

	for (int step = 0; step < nr; step++) {
		int which = (first + (round % 2 ? nr - 1 - step : step)) % nr, status;
		struct runner *runner = &conductor->runners[which][stage];
		struct news news;

		progress_step(&conductor->progress);
		runner_go(runner);
		status = await_runner(conductor, runner, &news);
		if (status)
			return status;
		if (news.status || news.interrupted) {
			progress_clear(&conductor->progress);
			note_failure(conductor->experiment, stage, which, round, &news);
			return EXIT_FAILURE;
		}
	}
	return 0;
}

static int warm_up(struct conductor *conductor)
{
	int status = start_stage(conductor, WARMING_UP);

	for (int round = 0; !status && round < conductor->experiment->options->nr_warmups; round++)
		status = run_round(conductor, WARMING_UP, round);
	return status;
}

/*
 * Whether a further round would end in time, after @done of them from @since on. Only a limit that
 * the user has given cuts the first runs short.
 */
static bool has_time(const struct conductor *conductor, u64 since, int done)
{
	const struct options *options = conductor->experiment->options;
	u64 now = clock_ns(CLOCK_MONOTONIC);

	return (!options->max_time && done < options->nr_runs) ||
	       now + (now - since) / done <= conductor->start + conductor->max_time;
}

static int run_rounds(struct conductor *conductor)
{
	const struct experiment *experiment = conductor->experiment;
	const struct options *options = experiment->options;
	u64 since = clock_ns(CLOCK_MONOTONIC);

	for (int done = 1, look = options->nr_runs; ; done++) {
		int status = run_round(conductor, MEASURING, done - 1);

		if (status || done == MAX_RUNS || !has_time(conductor, since, done))
			return status;
		if (done < look)
			continue;
		if (!options->sequential || experiment->is_settled(experiment))
			return 0;
		look = stopping_next_look(done);
	}
}

/* Where the clocks stand. Those that the kernel keeps for each CPU go by ticks. */
struct clocks {
	u64 now;
	u64 own, busy, steal;
	int nr_cpus;
};

static struct clocks read_clocks(const struct conductor *conductor)
{
	struct clocks clocks = { .now = clock_ns(CLOCK_MONOTONIC), .own = clock_ns(CLOCK_PROCESS_CPUTIME_ID) };
	struct cpu_times *cpus = xcalloc(MAX_CPUS, sizeof(*cpus));
	struct cpuset allowed;

	cpuset_allowed(&allowed);
	procstat_cpus(cpus, MAX_CPUS);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!allowed.has[cpu] || !cpus[cpu].is_known)
			continue;
		clocks.busy += cpus[cpu].user + cpus[cpu].system;
		clocks.steal += cpus[cpu].steal;
		clocks.nr_cpus++;
	}
	for (int which = 0; which < conductor->experiment->nr; which++)
		clocks.own += conductor->runners[which][MEASURING].cpu_time;
	free(cpus);
	return clocks;
}

static int measure(struct conductor *conductor, struct machine_load *load)
{
	struct clocks before = read_clocks(conductor);
	int status = run_rounds(conductor);
	struct clocks after = read_clocks(conductor);
	u64 accounted = before.busy + after.own - before.own;

	if (after.nr_cpus == before.nr_cpus)
		*load = (struct machine_load){
			.capacity = (after.now - before.now) * after.nr_cpus,
			.others = after.busy - MIN(accounted, after.busy),
			.steal = after.steal - MIN(before.steal, after.steal),
		};
	return status;
}

/* Only now is a recording's last line written, so this too can fail. @load is NULL after a failure. */
static int end_stage(struct conductor *conductor, enum series stage, const struct machine_load *load)
{
	int status = 0;

	for (int which = 0; which < conductor->experiment->nr; which++) {
		struct runner *runner = &conductor->runners[which][stage];
		struct news news = { .kind = NEWS_WAITING };

		if (!runner->pid)
			continue;
		runner_dismiss(runner, load);
		while (news.kind != NEWS_GONE)
			await_news(conductor, runner, &news);
		if (runner_collect(runner))
			status = EXIT_FAILURE;
	}
	return status;
}

/* A recording that cannot be written is found out before the warm-up. */
static int conduct(struct conductor *conductor)
{
	int status = start_stage(conductor, MEASURING) ?: warm_up(conductor);
	int late = end_stage(conductor, WARMING_UP, NULL);
	struct machine_load load = {};

	status = status ?: late ?: measure(conductor, &load);
	progress_clear(&conductor->progress);
	late = end_stage(conductor, MEASURING, status ? NULL : &load);
	take_signals(conductor, NULL);
	return status ?: late;
}

int experiment_run(const struct experiment *experiment, int *signal)
{
	const struct options *options = experiment->options;
	struct conductor conductor = {
		.experiment = experiment,
		.start = clock_ns(CLOCK_MONOTONIC),
		.max_time = options->max_time ?: USUAL_MAX_TIME,
	};
	int status;

	conductor.progress = (struct progress){
		.columns = options->show_output ? 0 : terminal_columns(STDERR_FILENO),
		.nr_warmups = experiment->nr * options->nr_warmups,
		.nr_runs = experiment->nr * (options->nr_warmups + options->nr_runs),
		.start = conductor.start,
		.limit = options->sequential ? conductor.max_time : 0,
	};
	snprintf(conductor.id, sizeof(conductor.id), "%" PRIu64 "-%d", clock_ns(CLOCK_REALTIME), getpid());
	conductor.signal_fd = signals_open(false, false);
	status = conductor.signal_fd < 0 ? EXIT_FAILURE : conduct(&conductor);
	names_free(&conductor.notes);
	*signal = conductor.signal;
	if (!conductor.signal)
		return status;
	note("interrupted, so nothing is compared");
	return EXIT_FAILURE;
}
