/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that there are, by the ids that they have in our PID namespace. */
#ifndef PSTAT_PMU_TASKS_H
#define PSTAT_PMU_TASKS_H

#include "util/util.h"

/* False if /proc is not mounted, or is that of a namespace which we are not in. */
bool tasks_are_shown(void);
/* Whether there may be tasks outside our PID namespace. */
bool tasks_are_confined(void);
/* What our time namespace adds to the monotonic clock of perf's records, in ns and modulo 2^64. */
u64 task_clock_offset(void);
/* The number of the thread's folder in /proc, or 0. @pid is its process, or 0 if not known. */
int task_in_proc(int pid, int tid);

/* To be freed; NULL if it has gone. */
char *task_name(int pid, int tid);
/* The process that thread @tid belongs to, or 0 if there is none. */
int task_process(int tid);
/* A zombie still does. */
bool task_exists(int pid, int tid);
/* A new array of the *@nr threads of a process. */
int *task_threads(int pid, int *nr);
/* Whether process @pid is @ancestor, or its child, and so on. */
bool task_descends(int pid, int ancestor);

/* Processes that are held by descriptors, so that no later one with the same id is taken for one. */
struct handles {
	int *fds;
	int nr;
};

void handles_add_descendants(struct handles *handles, int pid);
/* Returns whether any is still there, which is all that the @number 0 does. */
bool handles_signal(const struct handles *handles, int number);
void handles_close(struct handles *handles);

#endif
