// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of each source, and of perf stat, for the same job. No value of it passes or fails.
 *
 * A program's CPU clock is read while it runs, after its first interval and after its last.
 * The difference of two whole runs would drown in what starting takes.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/descriptors.h"
#include "util/path.h"
#include "live/signals.h"
#include "live/workload.h"
#include "pmu/pmu.h"
#include "pmu/sysfs.h"
#include "verify/check.h"

#define PATIENCE_S	30
#define INTERVAL_MS	"10"
#define INTERVALS	100
#define SOFTWARE_EVENTS	"cpu-clock,context-switches,page-faults"

enum {
	START,		/* the program's CPU time, until it has printed its first interval */
	OWN,		/* the same for each later interval */
	KTHREADS,	/* that of the module's threads and the kernel's workers */
	PEAK,		/* its resident set */
};

static const struct tool {
	const char *name;
	const char *program;
	const char *source;
} tools[] = {
	{ "pstat-read, module", "/proc/self/exe", "module" },
	{ "pstat-read, direct", "/proc/self/exe", "direct" },
	{ "perf stat", "perf", NULL },
};

/* A running program that prints intervals as "perf stat -x, -I" does. */
struct child {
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

static int launch(struct child *child, const char * const *argv, struct reason *why)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return refuse(why, -1, "cannot make a pipe: %s", strerror(errno));
	child->pid = signals_fork();
	if (!child->pid)
		become(argv, ends[1]);
	if (child->pid < 0) {
		reason_set(why, "cannot start it: %s", strerror(errno));
		close(ends[0]);
	}
	close(ends[1]);
	child->fd = ends[0];
	child->deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_S * NSEC_PER_SEC;
	return child->pid < 0 ? -1 : 0;
}

static void take_line(struct child *child, const char *line)
{
	size_t used = strlen(child->complaint);
	char *end;
	double time = strtod(line, &end);

	if (end != line && *end == ',') {
		child->intervals += time != child->time;
		child->time = time;
	} else if (*line) {
		snprintf(child->complaint + used, sizeof(child->complaint) - used, "%s%s",
			 used ? " " : "", skip_prefix(line, "pstat-read: ") ?: line);
	}
}

static void take_text(struct child *child, const char *text, ssize_t len)
{
	for (ssize_t i = 0; i < len; i++) {
		if (text[i] == '\n') {
			take_line(child, buf_string(&child->line));
			child->line.len = 0;
		} else if (child->line.len < sizeof(child->complaint)) {
			buf_char(&child->line, text[i]);
		}
	}
}

/* Read on until it has printed so many intervals in all. */
static int await(struct child *child, int intervals, struct reason *why)
{
	struct pollfd output = { .fd = child->fd, .events = POLLIN };
	char text[65536];

	while (child->intervals < intervals) {
		u64 now = clock_ns(CLOCK_MONOTONIC);
		int left_ms = (int)((child->deadline - now) / NSEC_PER_MSEC);
		ssize_t got;

		if (now >= child->deadline || !TEMP_FAILURE_RETRY(poll(&output, 1, left_ms)))
			return refuse(why, -1, "it printed too few intervals in %d s", PATIENCE_S);
		got = TEMP_FAILURE_RETRY(read(child->fd, text, sizeof(text)));
		if (got <= 0) {
			take_text(child, "\n", 1);
			return refuse(why, -1, "%s", *child->complaint ? child->complaint :
				      "it ended early, with no message");
		}
		take_text(child, text, got);
	}
	return 0;
}

static double cpu_time(pid_t pid)
{
	clockid_t clock;
	struct timespec time;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return NAN;
	return (double)from_timespec(time);
}

/*
 * The module may sample in threads of its own, and hands work to the kernel's, so its reader's
 * time is only a part of its cost.
 */
struct kthread {
	pid_t pid;
	double time;
};

/* Returns their number, which is 0 in a container. *@list is to be freed. */
static int find_kthreads(struct kthread **list)
{
	struct names pids;
	int nr = 0;

	sysfs_list(&pids, "/proc");
	*list = xcalloc(pids.nr + 1, sizeof(**list));
	for (int i = 0; i < pids.nr; i++) {
		char *name = sysfs_text("/proc/%s/comm", pids.list[i]);

		if (name && (skip_prefix(name, "pstat/") || skip_prefix(name, "kworker/")))
			(*list)[nr++].pid = (pid_t)strtol(pids.list[i], NULL, 10);
		free(name);
	}
	names_free(&pids);
	return nr;
}

/* Their CPU time since the last call. One that has ended meanwhile adds nothing. */
static double kthreads_delta(struct kthread *list, int nr)
{
	double sum = nr ? 0 : NAN;

	for (int i = 0; i < nr; i++) {
		double time = cpu_time(list[i].pid);

		sum += fmax(time - list[i].time, 0);
		list[i].time = time;
	}
	return sum;
}

static void observe(struct child *child, struct finding *finding)
{
	struct kthread *kthreads;
	double start, own;
	int nr, first, err;

	if (await(child, 1, &finding->why))
		return;
	start = cpu_time(child->pid);
	/* The module's threads exist by now. Listing them may take some intervals. */
	nr = find_kthreads(&kthreads);
	err = await(child, child->intervals + 1, &finding->why);
	first = child->intervals;
	own = cpu_time(child->pid);
	kthreads_delta(kthreads, nr);

	if (!err && !await(child, first + INTERVALS, &finding->why)) {
		int intervals = child->intervals - first;
		long peak;

		finding->grade = GRADE_MEASURED;
		finding->values[START] = start / 1e6;
		finding->values[OWN] = (cpu_time(child->pid) - own) / intervals / 1e3;
		finding->values[KTHREADS] = kthreads_delta(kthreads, nr) / intervals / 1e3;
		/* That of wait4() would be our own from before the exec, if that is larger. */
		peak = sysfs_to_number(sysfs_field("VmHWM:", "/proc/%d/status", child->pid), -1);
		finding->values[PEAK] = peak < 0 ? NAN : (double)peak;
	}
	free(kthreads);
}

static void measure(const struct tool *tool, const char *events, struct finding *finding)
{
	/* With --log-fd, perf buffers its output as pstat-read does. */
	const char * const argv[] = {
		tool->program, "stat", "-a", "-x,", "-I", INTERVAL_MS, "--log-fd", "1", "-e", events,
		tool->source ? "--source" : NULL, tool->source, NULL
	};
	struct child child = {};

	if (!path_is_program(tool->program)) {
		reason_set(&finding->why, "%s is not installed", tool->program);
		return;
	}
	if (launch(&child, argv, &finding->why))
		return;
	observe(&child, finding);
	kill(child.pid, SIGKILL);
	close(child.fd);
	TEMP_FAILURE_RETRY(waitpid(child.pid, NULL, 0));
	buf_free(&child.line);
}

static double interval_cost(const struct finding *finding)
{
	return finding->values[OWN] + finding->values[KTHREADS];
}

/* For the source that a run would take. */
static void conclude(struct findings *findings)
{
	const struct finding *module = &findings->list[0], *direct = module + 1, *perf = module + 2;
	const struct finding *ours = module->grade == GRADE_MEASURED ? module : direct;
	double ratio = interval_cost(ours) / interval_cost(perf);

	if (ours->grade != GRADE_MEASURED) {
		findings_conclude(findings, GRADE_NOT_CHECKED, ours->why.text);
		return;
	}
	findings->grade = GRADE_MEASURED;
	if (isfinite(ratio))
		reason_set(&findings->why, "an interval takes %.2f times perf's CPU time%s", ratio,
			   ours == module ? ", besides the module's interrupts" : "");
	else if (perf->grade == GRADE_MEASURED)
		reason_set(&findings->why, "the kernel's threads are hidden, so their part is unknown");
	else
		reason_set(&findings->why, "there is no figure of perf to compare with");
}

static void check_overhead(u64 mib __attribute__((unused)), struct findings *findings)
{
	struct cores cores = {};

	pmu_find_cores(&cores);
	for (const struct tool *tool = tools; tool < tools + ARRAY_SIZE(tools); tool++)
		measure(tool, cores.nr ? "cycles,instructions," SOFTWARE_EVENTS : SOFTWARE_EVENTS,
			findings_add(findings, (struct origin){ .source = tool->source }, NULL,
				     tool->name));
	free(cores.list);
	conclude(findings);
}

const struct check overhead_check = {
	.key = "overhead",
	.title = "Overhead",
	.caption = "CPU time at -a -I " INTERVAL_MS,
	.columns = {
		[START] = { "start_ms", .forms = { FORM("start ms", 0, 1) } },
		[OWN] = { "interval_us", .forms = { FORM("us/interval", 0, 1) } },
		[KTHREADS] = { "kernel_threads_us", .forms = { FORM("+ kthreads", 0, 1) } },
		[PEAK] = { "peak_kib", .forms = { FORM("peak KiB", 0, 0) } },
	},
	.run = check_overhead,
};
