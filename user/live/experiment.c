// SPDX-License-Identifier: GPL-2.0
/*
 * The order is old, new, new, old, and so on. A steady drift then adds the same to both sides,
 * and each command follows itself as often as it follows the other.
 */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "live/experiment.h"
#include "live/progress.h"
#include "live/runner.h"
#include "live/shell.h"
#include "live/signals.h"
#include "live/workload.h"

/* The warm-up is counted too, so that it leaves the machine as a run does, but is not recorded. */
enum stage { MEASURING, WARMING_UP, NR_STAGES };

static const char *const side_names[NR_SIDES] = { "old", "new" };

/* One command, and the command line of record that counts it. */
struct contender {
	struct names words;
	char **argv;
	struct options options;
	struct runner runners[NR_STAGES];
};

struct conductor {
	const struct experiment *experiment;
	struct contender contenders[NR_SIDES];
	struct progress progress;
	struct names notes;	/* that have been printed; every runner has much the same ones */
	char id[40];		/* by which diff knows that the runs of two recordings took turns */
	int signal_fd;
	int signal;		/* that has ended the experiment, or 0 */
};

/* Returns 0, or the status to exit with. */
static int contender_init(struct contender *contender, const struct experiment *experiment, int side)
{
	struct names *words = &contender->words;
	int status;

	names_add(words, "record");
	names_add(words, "--quiet");
	if (!experiment->whole_machine)
		names_add(words, "--task");
	for (int i = 0; i < experiment->flags.nr; i++)
		names_add(words, experiment->flags.list[i]);
	names_add(words, "--");
	shell_add_words(words, experiment->commands[side], experiment->through_shell);
	contender->argv = xcalloc(words->nr + 1, sizeof(*contender->argv));
	memcpy(contender->argv, words->list, words->nr * sizeof(*contender->argv));
	optind = 0;
	status = options_parse(&contender->options, CMD_RECORD, words->nr, contender->argv, NULL);
	return status < 0 ? 0 : status;
}

static void contender_free(struct contender *contender)
{
	options_free(&contender->options);
	free(contender->argv);
	names_free(&contender->words);
}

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
static void await_news(struct conductor *conductor, const struct runner *runner, struct news *news)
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

static int runs_in(const struct experiment *experiment, enum stage stage)
{
	return stage == MEASURING ? experiment->nr_runs : experiment->nr_warmups;
}

/* One after the other, since each opens its counters to try them. */
static int start_stage(struct conductor *conductor, enum stage stage)
{
	const struct experiment *experiment = conductor->experiment;
	struct news news;
	int status = 0;

	for (int side = OLD; side < NR_SIDES && !status && runs_in(experiment, stage); side++) {
		struct contender *contender = &conductor->contenders[side];

		contender->options.nr_runs = runs_in(experiment, stage);
		contender->options.experiment = conductor->id;
		if (runner_start(&contender->runners[stage], &contender->options,
				 stage == MEASURING ? experiment->recordings[side] : NULL,
				 experiment->shows_output))
			return EXIT_FAILURE;
		status = await_runner(conductor, &contender->runners[stage], &news);
	}
	return status;
}

static void note_failure(const struct experiment *experiment, enum stage stage, int side, int round,
			 const struct news *news)
{
	const char *advice = experiment->shows_output ? "add '|| true' to it if that is no failure" :
						       "--show-output shows what it prints";

	if (news->interrupted)
		advice = "a signal interrupted it";
	else if (news->status == EXIT_NOT_FOUND)
		advice = "a program was not found, so check its name and $PATH";
	else if (news->status == EXIT_CANNOT_RUN)
		advice = "check that its program can be executed";
	note("the %s command ended with status %d in %s %d, so nothing is compared: %s",
	     side_names[side], news->status, stage == MEASURING ? "run" : "warm-up", round + 1, advice);
}

static int run_stage(struct conductor *conductor, enum stage stage)
{
	for (int step = 0; step < NR_SIDES * runs_in(conductor->experiment, stage); step++) {
		int round = step / NR_SIDES, side = (step + round) % NR_SIDES, status;
		struct runner *runner = &conductor->contenders[side].runners[stage];
		struct news news;

		progress_step(&conductor->progress);
		runner_go(runner);
		status = await_runner(conductor, runner, &news);
		if (status)
			return status;
		if (news.status || news.interrupted) {
			progress_clear(&conductor->progress);
			note_failure(conductor->experiment, stage, side, round, &news);
			return EXIT_FAILURE;
		}
	}
	return 0;
}

/* Only now is a recording's last line written, so this too can fail. */
static int end_stage(struct conductor *conductor, enum stage stage)
{
	int status = 0;

	for (int side = OLD; side < NR_SIDES; side++) {
		struct runner *runner = &conductor->contenders[side].runners[stage];
		struct news news = { .kind = NEWS_WAITING };

		if (!runner->pid)
			continue;
		runner_dismiss(runner);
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
	int status = start_stage(conductor, MEASURING) ?: start_stage(conductor, WARMING_UP) ?:
		     run_stage(conductor, WARMING_UP);
	int late = end_stage(conductor, WARMING_UP);

	status = status ?: late ?: run_stage(conductor, MEASURING);
	progress_clear(&conductor->progress);
	late = end_stage(conductor, MEASURING);
	take_signals(conductor, NULL);
	return status ?: late;
}

int experiment_run(const struct experiment *experiment, int *signal)
{
	struct conductor conductor = {
		.experiment = experiment,
		.progress = {
			.columns = experiment->shows_output ? 0 : terminal_columns(STDERR_FILENO),
			.nr_warmups = NR_SIDES * experiment->nr_warmups,
			.nr_runs = NR_SIDES * (experiment->nr_warmups + experiment->nr_runs),
		},
	};
	int status = contender_init(&conductor.contenders[OLD], experiment, OLD) ?:
		     contender_init(&conductor.contenders[NEW], experiment, NEW);

	snprintf(conductor.id, sizeof(conductor.id), "%" PRIu64 "-%d", clock_ns(CLOCK_REALTIME), getpid());
	if (!status) {
		conductor.signal_fd = signals_open(false, false);
		status = conductor.signal_fd < 0 ? EXIT_FAILURE : conduct(&conductor);
	}
	for (int side = OLD; side < NR_SIDES; side++)
		contender_free(&conductor.contenders[side]);
	names_free(&conductor.notes);
	*signal = conductor.signal;
	if (!conductor.signal)
		return status;
	note("interrupted, so nothing is compared");
	return EXIT_FAILURE;
}
