// SPDX-License-Identifier: GPL-2.0
/*
 * A live count owns its process's signals and hands its descriptors to the workload, so two of them
 * take a process each. Their messages go to the parent, which has the terminal.
 */
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/path.h"
#include "live/permission.h"
#include "live/repeat.h"
#include "live/runner.h"
#include "live/signals.h"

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
		permission_note(live->options);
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

static int child(struct options *options, const char *recording, bool shows_output)
{
	signals_ignore_write_errors();
	note_divert(forward_note);
	live_set_pace(await_parent);
	/* A recording takes only a descriptor that looks inherited. It is hidden again once open. */
	recording_fd = recording ? path_descriptor(recording) : -1;
	if (recording_fd >= 0)
		fcntl(recording_fd, F_SETFD, 0);
	return replace_streams(shows_output) ? EXIT_FAILURE : live_count(options, recording);
}

int runner_start(struct runner *runner, struct options *options, const char *recording,
		 bool shows_output)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start counting: %s", strerror(errno));
	pid = signals_fork();
	if (!pid) {
		close(ends[0]);
		parent = ends[1];
		_exit(child(options, recording, shows_output));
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

void runner_go(const struct runner *runner)
{
	TEMP_FAILURE_RETRY(send(runner->channel, "g", 1, MSG_NOSIGNAL));
}

/* Closing our end would not do, as the runners that were started later have copies of it. */
void runner_dismiss(const struct runner *runner)
{
	shutdown(runner->channel, SHUT_WR);
}

void runner_read(const struct runner *runner, struct news *news)
{
	if (TEMP_FAILURE_RETRY(read(runner->channel, news, sizeof(*news))) != sizeof(*news))
		news->kind = NEWS_GONE;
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
