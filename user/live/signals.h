/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Signals arrive through a descriptor, so that none is lost between two waits.
 *
 * A write to a full pipe or the opening of a FIFO is no such wait. So once the run
 * should have ended, a timer interrupts every blocking call twice a second.
 */
#ifndef PSTAT_LIVE_SIGNALS_H
#define PSTAT_LIVE_SIGNALS_H

#include <sys/types.h>

#include "util/util.h"

/* A closed pipe or a full quota becomes an error from write(). */
void signals_ignore_write_errors(void);

/*
 * A descriptor for SIGINT, SIGTERM, SIGCHLD, SIGIO and SIGHUP, or -1 after printing an
 * error. Under nohup SIGHUP stays ignored, unless it is to @reopen the output.
 * With @resize, SIGWINCH comes too.
 */
int signals_open(bool reopen, bool resize);

/* The next signal's number, or 0. @from_terminal: the workload has had it too. */
int signals_next(int fd, bool *from_terminal);

/* The run is to end @ns from now, unless a signal ends it sooner. */
void signals_expect_end(u64 ns);
/* Whether a signal has told the run to end, or it is well past that time. */
bool signals_overdue(void);

/* fork(), with all of the above undone in the child. */
pid_t signals_fork(void);

#endif
