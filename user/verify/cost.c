// SPDX-License-Identifier: GPL-2.0
/*
 * The program's CPU clock is read while it runs, after its first interval and after its last.
 * The difference of two whole runs would drown in what starting takes.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/buffer.h"
#include "util/descriptors.h"
#include "live/signals.h"
#include "live/workload.h"
#include "pmu/sysfs.h"
#include "verify/cost.h"

#define PATIENCE_S	30

struct subject {
	pid_t pid;
	int fd;			/* its stdout and its stderr */
	u64 deadline;
	struct buf line;	/* that is not yet whole */
	double time;		/* of its last interval */
	int intervals;
	char complaint[200];	/* the start of what it printed besides */
};

static _Noreturn void become(const char * const *argv, int fd)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	descriptors_restore();
	dup2(fd, STDOUT_FILENO);
	dup2(fd, STDERR_FILENO);
	/* perf's CSV follows the locale. */
	setenv("LC_ALL", "C", 1);
	execvp(argv[0], (char * const *)argv);
	dprintf(STDERR_FILENO, "%s\n", strerror(errno));
	_exit(EXIT_CANNOT_RUN);
}

static int launch(struct subject *subject, const char * const *argv, struct reason *why)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return refuse(why, -1, "cannot make a pipe: %s", strerror(errno));
	subject->pid = signals_fork();
	if (!subject->pid)
		become(argv, ends[1]);
	if (subject->pid < 0) {
		reason_set(why, "cannot start it: %s", strerror(errno));
		close(ends[0]);
	}
	close(ends[1]);
	subject->fd = ends[0];
	subject->deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_S * NSEC_PER_SEC;
	return subject->pid < 0 ? -1 : 0;
}

static void take_line(struct subject *subject, const char *line)
{
	size_t used = strlen(subject->complaint);
	char *end;
	double time = strtod(line, &end);

	if (end != line && *end == ',') {
		subject->intervals += time != subject->time;
		subject->time = time;
	} else if (*line) {
		snprintf(subject->complaint + used, sizeof(subject->complaint) - used, "%s%s",
			 used ? " " : "", skip_prefix(line, "pstat-read: ") ?: line);
	}
}

static void take_text(struct subject *subject, const char *text, ssize_t len)
{
	for (ssize_t i = 0; i < len; i++) {
		if (text[i] == '\n') {
			take_line(subject, buf_string(&subject->line));
			subject->line.len = 0;
		} else if (subject->line.len < sizeof(subject->complaint)) {
			buf_char(&subject->line, text[i]);
		}
	}
}

/* Read on until it has printed so many intervals in all. */
static int await(struct subject *subject, int intervals, struct reason *why)
{
	struct pollfd output = { .fd = subject->fd, .events = POLLIN };
	char text[65536];

	while (subject->intervals < intervals) {
		u64 now = clock_ns(CLOCK_MONOTONIC);
		ssize_t got;

		if (now >= subject->deadline ||
		    !TEMP_FAILURE_RETRY(poll(&output, 1, (int)((subject->deadline - now) / NSEC_PER_MSEC))))
			return refuse(why, -1, "it printed too few intervals in %d s", PATIENCE_S);
		got = TEMP_FAILURE_RETRY(read(subject->fd, text, sizeof(text)));
		if (got <= 0) {
			take_text(subject, "\n", 1);
			return refuse(why, -1, "%s", *subject->complaint ? subject->complaint :
				      "it ended early, with no message");
		}
		take_text(subject, text, got);
	}
	return 0;
}

static double cpu_time(pid_t pid)
{
	clockid_t clock;
	struct timespec time;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return NAN;
	return (double)time.tv_sec * NSEC_PER_SEC + (double)time.tv_nsec;
}

/*
 * The module may sample in threads of its own, and hands work to the kernel's, so its reader's
 * time is only a part of its cost.
 */
struct workers {
	pid_t *pids;
	int nr;		/* 0 in a container, which hides them */
};

static void find_workers(struct workers *workers)
{
	glob_t found = {};

	glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &found);
	*workers = (struct workers){ .pids = xcalloc(found.gl_pathc + 1, sizeof(pid_t)) };
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *name = sysfs_text("%s/comm", found.gl_pathv[i]);

		if (name && (skip_prefix(name, "pstat/") || skip_prefix(name, "kworker/")))
			workers->pids[workers->nr++] =
				(pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		free(name);
	}
	globfree(&found);
}

/* To be freed. */
static double *read_workers(const struct workers *workers)
{
	double *times = xcalloc(workers->nr + 1, sizeof(*times));

	for (int i = 0; i < workers->nr; i++)
		times[i] = cpu_time(workers->pids[i]);
	return times;
}

/* One that has ended meanwhile adds nothing. */
static double workers_gain(const struct workers *workers, const double *before)
{
	double sum = workers->nr ? 0 : NAN;

	for (int i = 0; i < workers->nr; i++)
		sum += fmax(cpu_time(workers->pids[i]) - before[i], 0);
	return sum;
}

/* The figure of wait4() would be our own from before the exec, if that is larger. */
static double peak_kib(pid_t pid)
{
	char *path = xasprintf("/proc/%d/status", pid), line[256];
	FILE *file = fopen(path, "re");
	double kib = NAN;

	while (file && fgets(line, sizeof(line), file))
		if (skip_prefix(line, "VmHWM:"))
			kib = strtod(line + strlen("VmHWM:"), NULL);
	if (file)
		fclose(file);
	free(path);
	return kib;
}

static int watch(struct subject *subject, struct cost *cost, int intervals, struct reason *why)
{
	struct workers workers;
	double own, *before;
	int first, err;

	if (await(subject, 1, why))
		return -1;
	cost->start = cpu_time(subject->pid);
	/* The module's threads exist by now. Listing them may take some intervals. */
	find_workers(&workers);
	err = await(subject, subject->intervals + 1, why);
	first = subject->intervals;
	own = cpu_time(subject->pid);
	before = read_workers(&workers);

	err = err ?: await(subject, first + intervals, why);
	if (!err) {
		cost->own = (cpu_time(subject->pid) - own) / (subject->intervals - first);
		cost->workers = workers_gain(&workers, before) / (subject->intervals - first);
		cost->peak_kib = peak_kib(subject->pid);
	}
	free(before);
	free(workers.pids);
	return err;
}

int cost_measure(struct cost *cost, const char * const *argv, int intervals, struct reason *why)
{
	struct subject subject = {};
	int err;

	if (launch(&subject, argv, why))
		return -1;
	err = watch(&subject, cost, intervals, why);
	kill(subject.pid, SIGKILL);
	close(subject.fd);
	TEMP_FAILURE_RETRY(waitpid(subject.pid, NULL, 0));
	buf_free(&subject.line);
	return err;
}
