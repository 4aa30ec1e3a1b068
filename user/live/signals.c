// SPDX-License-Identifier: GPL-2.0
/* Taking over signals, and handing them back for a workload. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/util.h"
#include "live/signals.h"

static sighandler_t first_pipe, first_xfsz;
static sigset_t first_mask;

void signals_ignore_write_errors(void)
{
	first_pipe = signal(SIGPIPE, SIG_IGN);
	first_xfsz = signal(SIGXFSZ, SIG_IGN);
}

int signals_open(bool reopen)
{
	struct sigaction hangup;
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	sigaction(SIGHUP, NULL, &hangup);
	if (reopen || hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	/* Were it ignored, the workload's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, &first_mask);
	fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	return fd < 0 ? fail("cannot wait for signals: %s", strerror(errno)) : fd;
}

int signals_next(int fd, bool *from_terminal)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	*from_terminal = info.ssi_code == SI_KERNEL && info.ssi_signo == SIGINT;
	return (int)info.ssi_signo;
}

void signals_restore(void)
{
	signal(SIGPIPE, first_pipe);
	signal(SIGXFSZ, first_xfsz);
	sigprocmask(SIG_SETMASK, &first_mask, NULL);
}
