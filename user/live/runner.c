// SPDX-License-Identifier: GPL-2.0
/* Both ends of a runner's channel. */
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/path.h"
#include "live/live.h"
#include "live/runner.h"
#include "live/signals.h"

struct message {
	bool go;
	/* Otherwise it is to end: */
	bool is_whole;
	struct machine_load load;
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

static u64 cpu_time(void)
{
	struct rusage children = {};

	getrusage(RUSAGE_CHILDREN, &children);
	return clock_ns(CLOCK_PROCESS_CPUTIME_ID) + from_timeval(children.ru_utime) + from_timeval(children.ru_stime);
}

static bool await_parent(struct live *live, int status)
{
	struct message message = {};

	if (!live->started)
		note_privilege(&live->planning);
	if (recording_fd >= 0)
		fcntl(recording_fd, F_SETFD, FD_CLOEXEC);
	tell(&(struct news){ .kind = NEWS_WAITING, .status = status, .interrupted = live->interrupted,
			     .cpu_time = cpu_time() });
	if (TEMP_FAILURE_RETRY(read(parent, &message, sizeof(message))) == sizeof(message) && message.go)
		return true;
	live->ended_early |= !message.is_whole;
	if (live->recorder)
		live->recorder->load = message.load;
	return false;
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

int runner_start(struct runner *runner, const struct options *options, const char *recording, const char *id)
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
		*runner = (struct runner){ .pid = pid, .channel = ends[0] };
	}
	close(ends[1]);
	return pid < 0 ? -1 : 0;
}

static void ask(const struct runner *runner, struct message message)
{
	TEMP_FAILURE_RETRY(send(runner->channel, &message, sizeof(message), MSG_NOSIGNAL));
}

void runner_go(const struct runner *runner)
{
	ask(runner, (struct message){ .go = true });
}

void runner_dismiss(const struct runner *runner, const struct machine_load *load)
{
	ask(runner, load ? (struct message){ .is_whole = true, .load = *load } : (struct message){});
}

void runner_read(struct runner *runner, struct news *news)
{
	if (TEMP_FAILURE_RETRY(read(runner->channel, news, sizeof(*news))) != sizeof(*news))
		news->kind = NEWS_GONE;
	if (news->kind == NEWS_WAITING)
		runner->cpu_time = news->cpu_time;
}

int runner_collect(struct runner *runner)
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
