/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a run measures. */
#ifndef PSTAT_LIVE_WORKLOAD_H
#define PSTAT_LIVE_WORKLOAD_H

#include <sys/types.h>

#include "core/plan.h"
#include "core/record.h"
#include "pmu/tasks.h"

/* As a shell gives them. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

struct workload {
	char **argv;
	pid_t pid;		/* 0 once it has ended */
	int channel;
	pid_t holder;		/* of the memory that it had before it ran its program; or at most 0 */
	int release;		/* closing this ends the holder */
	struct outcome outcome;
	long inherited_kib;	/* what it had of our memory before it ran its program */
	u64 switches;		/* of context, once it has ended */
	struct handles descendants;	/* as of when it was told to end */
};

/*
 * Fork ahead of time, so that this is not counted. Its environment gets @setting, unless that is
 * NULL. With @has_holder, a further process sees to it that freeing the fork's memory is not
 * counted either. Returns -1 after printing an error.
 */
int workload_prepare(struct workload *workload, char **argv, char *setting, bool has_holder);
/* False, with a message and status 126 or 127, if the command cannot be run. */
bool workload_start(struct workload *workload);
/* Collect its outcome if it has ended. */
void workload_reap(struct workload *workload);
/* With SIGTERM it has the first word on its descendants, and those that outlive it get one too. */
void workload_signal(struct workload *workload, int number);
/* Whether it, or any of those, is still there. */
bool workload_lingers(const struct workload *workload);
/* Kill it, unless it has ended, and collect it. */
void workload_finish(struct workload *workload);

/* @argv as one line, to be freed. */
char *workload_describe(char **argv);

#endif
