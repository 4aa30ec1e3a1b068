// SPDX-License-Identifier: GPL-2.0
/* Starting a workload, and collecting its status as a shell would. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/buffer.h"
#include "util/descriptors.h"
#include "live/signals.h"
#include "live/workload.h"

#define KIB		UINT64_C(1024)
#define BLOCK		UINT64_C(512)
/* A few times what any program takes that is linked with the C library. */
#define SMALL_KIB	4096
#define HOLDER_STACK	(64 * KIB)

/* What the child says once it is ready. */
struct greeting {
	long kib;		/* its size */
	long holder;		/* a pid, or at most 0 */
};

/* It keeps no descriptor but that of the pipe that releases it, since a counter lives as long as one does. */
static int hold(void *release)
{
	char none;

	return dup2(*(int *)release, STDIN_FILENO) < 0 || syscall(SYS_close_range, STDIN_FILENO + 1, ~0U, 0) ||
	       read(STDIN_FILENO, &none, 1);
}

/*
 * exec() frees the copy of our memory that fork() has made, in the workload's time. That takes from
 * 0.1 ms to many, as our memory grows. While another process shares the copy, nothing is freed.
 * This returns once that process has closed its descriptors.
 */
static pid_t start_holder(int release)
{
	static char stack[HOLDER_STACK] __attribute__((aligned(16)));
	int ready[2];
	char none;
	pid_t pid;

	if (release < 0 || pipe2(ready, O_CLOEXEC))
		return 0;
	pid = clone(hold, stack + sizeof(stack), CLONE_VM | CLONE_PARENT | SIGCHLD, &release);
	close(ready[1]);
	TEMP_FAILURE_RETRY(read(ready[0], &none, 1));
	return pid;
}

/*
 * In the child: greet the parent, and wait until it says go. A successful exec closes the channel;
 * a failed one sends its errno.
 */
static void __attribute__((noreturn)) child(char **argv, int channel, int release)
{
	struct greeting greeting = { .holder = start_holder(release) };
	struct rusage usage = {};
	char go;
	int err;

	descriptors_restore();
	getrusage(RUSAGE_SELF, &usage);
	greeting.kib = usage.ru_maxrss;
	if (write_all(channel, &greeting, sizeof(greeting)) || read(channel, &go, 1) != 1)
		_exit(EXIT_CANNOT_RUN);
	execvp(argv[0], argv);
	err = errno;
	write_all(channel, &err, sizeof(err));
	_exit(err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int workload_prepare(struct workload *workload, char **argv, char *setting, bool has_holder)
{
	struct greeting greeting = {};
	int ends[2], release[2] = { -1, -1 };
	pid_t pid;

	*workload = (struct workload){ .argv = argv, .channel = -1, .release = -1 };
	if (!argv)
		return 0;
	if ((has_holder && pipe2(release, O_CLOEXEC)) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("cannot start %s: %s", argv[0], strerror(errno));
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid = signals_fork();
	if (!pid) {
		close(ends[0]);
		if (setting)
			putenv(setting);
		child(argv, ends[1], release[0]);
	}
	if (pid < 0)
		note("cannot start %s: %s", argv[0], strerror(errno));
	close(ends[1]);
	close_fd(&release[0]);
	workload->channel = ends[0];
	workload->release = release[1];
	workload->pid = pid < 0 ? 0 : pid;
	if (TEMP_FAILURE_RETRY(read(workload->channel, &greeting, sizeof(greeting))) == sizeof(greeting)) {
		workload->inherited_kib = greeting.kib;
		workload->holder = (pid_t)greeting.holder;
	}
	return pid < 0 ? -1 : 0;
}

/* The kernel's peak takes in the copy of us that the workload began as, and so hides a smaller one. */
static u64 own_peak(const struct workload *workload, long kib)
{
	return workload->inherited_kib > SMALL_KIB && kib < workload->inherited_kib + SMALL_KIB / 4 ? 0 : kib * KIB;
}

/* Orphans come to us, so that they stay our descendants and can make marks. */
static void collect(struct workload *workload, int flags)
{
	struct rusage usage;
	int status;
	pid_t pid;

	if (!workload->pid && !(flags & WNOHANG))
		return;
	do {
		pid = TEMP_FAILURE_RETRY(wait4(-1, &status, flags, &usage));
	} while (pid > 0 && pid != workload->pid);
	if (pid <= 0)
		return;
	handles_signal(&workload->descendants, SIGTERM);
	workload->pid = 0;
	workload->switches = usage.ru_nvcsw + usage.ru_nivcsw;
	workload->outcome = (struct outcome){
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status),
		.has_usage = true,
		.user = from_timeval(usage.ru_utime),
		.system = from_timeval(usage.ru_stime),
		.has_resources = true,
		.resources = {
			[RESOURCE_MAX_RSS] = own_peak(workload, usage.ru_maxrss),
			[RESOURCE_READ] = usage.ru_inblock * BLOCK,
			[RESOURCE_WRITTEN] = usage.ru_oublock * BLOCK,
			[RESOURCE_WAITS] = usage.ru_nvcsw,
		},
	};
}

bool workload_start(struct workload *workload)
{
	int err;

	if (!workload->argv || write_all(workload->channel, "g", 1) ||
	    TEMP_FAILURE_RETRY(read(workload->channel, &err, sizeof(err))) != sizeof(err))
		return true;
	note("cannot run %s: %s", workload->argv[0],
	     err == ENOENT ? "command not found" : strerror(err));
	collect(workload, 0);
	return false;
}

void workload_reap(struct workload *workload)
{
	collect(workload, WNOHANG);
}

void workload_signal(struct workload *workload, int number)
{
	if (!workload->pid)
		return;
	if (number == SIGTERM)
		handles_add_descendants(&workload->descendants, workload->pid);
	kill(workload->pid, number);
}

bool workload_lingers(const struct workload *workload)
{
	return workload->pid || handles_signal(&workload->descendants, 0);
}

void workload_finish(struct workload *workload)
{
	workload_signal(workload, SIGKILL);
	handles_signal(&workload->descendants, SIGKILL);
	handles_close(&workload->descendants);
	collect(workload, 0);
	close_fd(&workload->channel);
	close_fd(&workload->release);
	if (workload->holder > 0)
		TEMP_FAILURE_RETRY(waitpid(workload->holder, NULL, 0));
}

char *workload_describe(char **argv)
{
	struct buf line = {};

	for (int i = 0; argv[i]; i++)
		buf_printf(&line, "%s%s", i ? " " : "", argv[i]);
	buf_string(&line);
	return line.data;
}
