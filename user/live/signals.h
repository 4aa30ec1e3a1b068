/* SPDX-License-Identifier: GPL-2.0 */
/* Signals arrive through a descriptor, so that none is lost between two waits. */
#ifndef PSTAT_LIVE_SIGNALS_H
#define PSTAT_LIVE_SIGNALS_H

#include <stdbool.h>

/* A closed pipe or a full quota becomes an error from write(). */
void signals_ignore_write_errors(void);

/*
 * A descriptor for SIGINT, SIGTERM, SIGCHLD and SIGHUP, or -1 after printing an
 * error. Under nohup SIGHUP stays ignored, unless it is to @reopen the output.
 */
int signals_open(bool reopen);

/* The next signal's number, or 0. @from_terminal: the workload has had it too. */
int signals_next(int fd, bool *from_terminal);

/* In a child: undo all of the above. */
void signals_restore(void);

#endif
