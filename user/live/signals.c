// SPDX-License-Identifier: GPL-2.0
/* Taking over signals, and handing them back for a workload. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "live/signals.h"

#define NUDGE_SIGNAL	SIGRTMIN
#define NUDGE_PERIOD	(500 * NSEC_PER_MSEC)

struct notice {
	int number;
	int code;
};

/* The signal actions and mask that we started with, which a workload gets back. */
static struct sigaction first_actions[NSIG];
static sigset_t replaced, first_mask;

static int notices[2];
static timer_t nudges;
static bool hangup_reopens;
static volatile sig_atomic_t told_to_end, nudged, has_input;

static void replace(int number, const struct sigaction *action)
{
	sigaction(number, action, &first_actions[number]);
	sigaddset(&replaced, number);
}

void signals_ignore_write_errors(void)
{
	replace(SIGPIPE, &(struct sigaction){ .sa_handler = SIG_IGN });
	replace(SIGXFSZ, &(struct sigaction){ .sa_handler = SIG_IGN });
}

static void nudge_after(u64 ns)
{
	struct itimerspec times = { to_timespec(NUDGE_PERIOD), to_timespec(ns + NUDGE_PERIOD) };

	timer_settime(nudges, 0, &times, NULL);
}

static void on_nudge(int number)
{
	(void)number;
	nudged = true;
}

static bool ends_the_run(int number)
{
	return number == SIGINT || number == SIGTERM || (number == SIGHUP && !hangup_reopens);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	struct notice notice = { number, info->si_code };
	int saved = errno;

	(void)context;
	/* A flood of these must not crowd the others out of the pipe. */
	if (number == SIGIO && has_input)
		return;
	if (number == SIGIO)
		has_input = true;
	if (ends_the_run(number) && !told_to_end) {
		told_to_end = true;
		nudge_after(0);
	}
	write_all(notices[1], &notice, sizeof(notice));
	errno = saved;
}

int signals_open(bool reopen, bool resize)
{
	struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP,
	};
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = NUDGE_SIGNAL };
	struct sigaction hangup;

	if (pipe2(notices, O_NONBLOCK | O_CLOEXEC) || timer_create(CLOCK_MONOTONIC, &event, &nudges))
		return fail("cannot wait for signals: %s", strerror(errno));
	hangup_reopens = reopen;
	replace(NUDGE_SIGNAL, &(struct sigaction){ .sa_handler = on_nudge });
	replace(SIGINT, &action);
	replace(SIGTERM, &action);
	replace(SIGCHLD, &action);
	replace(SIGIO, &action);
	if (resize)
		replace(SIGWINCH, &action);
	sigaction(SIGHUP, NULL, &hangup);
	if (reopen || hangup.sa_handler != SIG_IGN)
		replace(SIGHUP, &action);
	sigprocmask(SIG_UNBLOCK, &replaced, &first_mask);
	return notices[0];
}

int signals_next(int fd, bool *from_terminal)
{
	struct notice notice;

	if (read(fd, &notice, sizeof(notice)) != sizeof(notice))
		return 0;
	if (notice.number == SIGIO)
		has_input = false;
	*from_terminal = notice.code == SI_KERNEL && notice.number == SIGINT;
	return notice.number;
}

void signals_expect_end(u64 ns)
{
	nudge_after(ns);
	nudged = false;
	if (told_to_end)
		nudge_after(0);
}

bool signals_overdue(void)
{
	return told_to_end || nudged;
}

/* Signals are blocked across the fork, so that the child never runs one of our handlers. */
pid_t signals_fork(void)
{
	pid_t pid;

	sigprocmask(SIG_BLOCK, &replaced, NULL);
	pid = fork();
	if (pid) {
		sigprocmask(SIG_UNBLOCK, &replaced, NULL);
		return pid;
	}
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&replaced, number) == 1)
			sigaction(number, &first_actions[number], NULL);
	sigprocmask(SIG_SETMASK, &first_mask, NULL);
	return 0;
}
