/* SPDX-License-Identifier: GPL-2.0 */
/* Processes and threads, as /proc shows them. */
#ifndef PSTAT_PLATFORM_TASKS_H
#define PSTAT_PLATFORM_TASKS_H

#include "lib/util.h"

/* Its name, to be freed; NULL if there is no such thread. */
char *task_name(int tid);
/* The process that thread @tid is a part of, or 0 if there is no such thread. */
int task_process(int tid);
/* Whether process @pid has a thread @tid, if only as a zombie. */
bool task_exists(int pid, int tid);

/* The *@nr threads of a process, to be freed. There are none if it has gone. */
int *task_threads(int pid, int *nr);

#endif
