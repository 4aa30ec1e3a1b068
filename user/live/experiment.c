// SPDX-License-Identifier: GPL-2.0
/*
 * The order is old, new, new, old, and so on. A steady drift then adds the same to both commands,
 * and each command follows itself as often as it follows the other.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <paths.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/experiment.h"
#include "live/signals.h"
#include "live/workload.h"
#include "util/path.h"
#include "util/buffer.h"
#include "live/live.h"

enum { OLD, NEW, NR_COMMANDS };

/* A line on standard error, drawn only between runs, so that drawing it is not counted. */
struct progress {
	int columns;		/* of the terminal; with 0, nothing is shown */
	int nr_warmups;		/* these are the first of the runs */
	int nr_runs;
	int done;
	u64 start;
	bool is_shown;
};

#define BAR_WIDTH	20
#define ERASE_LINE	"\r\033[K"

static void add_time_left(struct buf *line, const struct progress *progress)
{
	double spent = (double)(clock_ns(CLOCK_MONOTONIC) - progress->start) / NSEC_PER_SEC;
	double left = spent / progress->done * (progress->nr_runs - progress->done);

	if (left >= 120)
		buf_printf(line, ", about %.0f min left", left / 60);
	else if (left >= 1)
		buf_printf(line, ", about %.0f s left", left);
}

static void progress_step(struct progress *progress)
{
	int warmups = progress->nr_warmups, done = progress->done;
	struct buf line = {};

	if (!progress->columns)
		return;
	buf_char(&line, '[');
	for (int i = 0; i < BAR_WIDTH; i++)
		buf_char(&line, i < done * BAR_WIDTH / progress->nr_runs ? '#' : '.');
	if (done < warmups)
		buf_printf(&line, "] warm-up %d of %d", done + 1, warmups);
	else
		buf_printf(&line, "] run %d of %d", done - warmups + 1, progress->nr_runs - warmups);
	if (done)
		add_time_left(&line, progress);
	else
		progress->start = clock_ns(CLOCK_MONOTONIC);
	fprintf(stderr, ERASE_LINE "%.*s", progress->columns - 1, buf_string(&line));
	buf_free(&line);
	progress->is_shown = true;
	progress->done++;
}

static void progress_clear(struct progress *progress)
{
	if (progress->is_shown)
		fputs(ERASE_LINE, stderr);
	progress->is_shown = false;
}

/*
 * A runner is a child process that counts one command, and does each of its runs when it is told to.
 * A live count owns its process's signals and hands its descriptors to the workload, so two of them
 * take a process each. Their messages go to the parent, which has the terminal.
 */
struct runner {
	pid_t pid;		/* 0 unless it was started and has not been collected */
	int channel;		/* readable when it has news */
};

enum news_kind {
	NEWS_NOTE,		/* a message, which it has not printed */
	NEWS_WAITING,		/* it is set up, or has done a run */
	NEWS_GONE,		/* it has ended */
};

struct news {
	enum news_kind kind;
	int status;		/* with NEWS_WAITING, of the last run */
	bool interrupted;
	char text[2048];
};

/* In the child: */
static int parent;
static int recording_fd;	/* -1 if it records to a path, or not at all */

static void tell(const struct news *news)
{
	TEMP_FAILURE_RETRY(send(parent, news, sizeof(*news), MSG_NOSIGNAL));
}

static void forward_note(const char *text)
{
	struct news news = { .kind = NEWS_NOTE };

	snprintf(news.text, sizeof(news.text), "%s", text);
	tell(&news);
}

static bool await_parent(const struct live *live, int status)
{
	char go;

	if (!live->started)
		note_privilege(&live->planning);
	if (recording_fd >= 0)
		fcntl(recording_fd, F_SETFD, FD_CLOEXEC);
	tell(&(struct news){ .kind = NEWS_WAITING, .status = status, .interrupted = live->interrupted });
	return TEMP_FAILURE_RETRY(read(parent, &go, 1)) == 1;
}

static int replace_streams(bool shows_output)
{
	int null = open(_PATH_DEVNULL, O_RDWR | O_CLOEXEC), out = shows_output ? STDERR_FILENO : null;

	if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(out, STDOUT_FILENO) < 0 ||
	    dup2(out, STDERR_FILENO) < 0)
		return fail("cannot redirect the commands to " _PATH_DEVNULL ": %s", strerror(errno));
	return close(null);
}

static int child(const struct options *options, const char *recording, const char *id)
{
	struct pacer pacer = { id, await_parent };

	signals_ignore_write_errors();
	note_divert(forward_note);
	/* A recording takes only a descriptor that looks inherited. It is hidden again once open. */
	recording_fd = recording ? path_descriptor(recording) : -1;
	if (recording_fd >= 0)
		fcntl(recording_fd, F_SETFD, 0);
	return replace_streams(options->show_output) ? EXIT_FAILURE : live_count(options, recording, &pacer);
}

/* Start to count as live_count() does. The commands read nothing, and print only with --show-output. */
static int runner_start(struct runner *runner, const struct options *options, const char *recording,
			const char *id)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start counting: %s", strerror(errno));
	pid = signals_fork();
	if (!pid) {
		close(ends[0]);
		parent = ends[1];
		_exit(child(options, recording, id));
	}
	if (pid < 0) {
		note("cannot start counting: %s", strerror(errno));
		close(ends[0]);
	} else {
		*runner = (struct runner){ pid, ends[0] };
	}
	close(ends[1]);
	return pid < 0 ? -1 : 0;
}

/* These two are for a runner that is waiting. It answers the first with another NEWS_WAITING. */
static void runner_go(const struct runner *runner)
{
	TEMP_FAILURE_RETRY(send(runner->channel, "g", 1, MSG_NOSIGNAL));
}

/* Closing our end would not do, as the runners that were started later have copies of it. */
static void runner_dismiss(const struct runner *runner)
{
	shutdown(runner->channel, SHUT_WR);
}

static void runner_read(const struct runner *runner, struct news *news)
{
	if (TEMP_FAILURE_RETRY(read(runner->channel, news, sizeof(*news))) != sizeof(*news))
		news->kind = NEWS_GONE;
}

/* After NEWS_GONE. Returns its exit status. */
static int runner_collect(struct runner *runner)
{
	int status = 0;

	TEMP_FAILURE_RETRY(waitpid(runner->pid, &status, 0));
	close(runner->channel);
	runner->pid = 0;
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	note("the process that was counting has died: %s", strsignal(WTERMSIG(status)));
	return EXIT_FAILURE;
}

/* The warm-up is counted too, so that it leaves the machine as a run does, but is not recorded. */
enum series { MEASURING, WARMING_UP, NR_STAGES };

static const char *const command_names[NR_COMMANDS] = { "old", "new" };

struct conductor {
	const struct experiment *experiment;
	struct runner runners[NR_COMMANDS][NR_STAGES];
	struct progress progress;
	struct names notes;	/* that have been printed; every runner has much the same ones */
	char id[40];		/* by which diff knows that the runs of two recordings alternated */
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
	for (int which = OLD; which < NR_COMMANDS && !status && options.nr_runs; which++) {
		struct runner *runner = &conductor->runners[which][stage];

		options.command = experiment->commands[which];
		if (runner_start(runner, &options, stage == MEASURING ? experiment->recordings[which] : NULL,
				 conductor->id))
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
	note("the %s command ended with status %d in %s %d, so nothing is compared: %s",
	     command_names[which], news->status, stage == MEASURING ? "run" : "warm-up", round + 1, advice);
}

static int run_stage(struct conductor *conductor, enum series stage)
{
	for (int step = 0; step < NR_COMMANDS * runs_in(conductor->experiment, stage); step++) {
		int round = step / NR_COMMANDS, which = (step + round) % NR_COMMANDS, status;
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

/* Only now is a recording's last line written, so this too can fail. */
static int end_stage(struct conductor *conductor, enum series stage)
{
	int status = 0;

	for (int which = OLD; which < NR_COMMANDS; which++) {
		struct runner *runner = &conductor->runners[which][stage];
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
			.columns = experiment->options->show_output ? 0 : terminal_columns(STDERR_FILENO),
			.nr_warmups = NR_COMMANDS * experiment->options->nr_warmups,
			.nr_runs = NR_COMMANDS * (experiment->options->nr_warmups + experiment->options->nr_runs),
		},
	};
	int status;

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
