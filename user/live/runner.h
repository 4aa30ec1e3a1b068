/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A runner is a child process that counts one command, and does each of its runs when it is told to.
 * A live count owns its process's signals and hands its descriptors to the workload, so several of
 * them take a process each. Their messages go to the parent, which has the terminal.
 */
#ifndef PSTAT_LIVE_RUNNER_H
#define PSTAT_LIVE_RUNNER_H

#include "cli/options.h"

struct runner {
	pid_t pid;		/* 0 unless it was started and has not been collected */
	int channel;		/* readable when it has news */
	u64 cpu_time;		/* as in its last news */
};

enum news_kind {
	NEWS_NOTE,		/* a message, which it has not printed */
	NEWS_WAITING,		/* it is set up, or has done a run */
	NEWS_GONE,		/* it has ended */
};

struct news {
	enum news_kind kind;
	/* With NEWS_WAITING: */
	int status;		/* of the last run */
	bool interrupted;
	u64 cpu_time;		/* ns so far, of the runner and its workloads */

	char text[2048];
};

/*
 * Start to count as live_count() does. The commands read nothing, and print only with --show-output.
 * Returns 0, or -1 after printing an error.
 */
int runner_start(struct runner *runner, const struct options *options, const char *recording, const char *id);

/* These two are for a runner that is waiting. It answers the first with another NEWS_WAITING. */
void runner_go(const struct runner *runner);
/* It ends. Its recording gets the @load, or with NULL reads as cut short. */
void runner_dismiss(const struct runner *runner, const struct machine_load *load);

void runner_read(struct runner *runner, struct news *news);
/* After NEWS_GONE. Returns its exit status. */
int runner_collect(struct runner *runner);

#endif
