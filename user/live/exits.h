/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for the processes of -p, or the threads of -t, to end. */
#ifndef PSTAT_LIVE_EXITS_H
#define PSTAT_LIVE_EXITS_H

#include "core/plan.h"

struct exit_watch;

struct exits {
	int fd;			/* to poll; -1 if nothing is waited for */
	/* private */
	struct exit_watch *watches;
	int nr, nr_left;
};

/* Returns 0, or -1 after printing an error. exits_close() is due either way. */
int exits_open(struct exits *exits, const struct plan *plan);
void exits_close(struct exits *exits);

/* Whether all have ended. */
bool exits_read(struct exits *exits);

#endif
