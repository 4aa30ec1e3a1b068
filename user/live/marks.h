/* SPDX-License-Identifier: GPL-2.0 */
/* The socket on which a workload makes its marks. pstat_mark.h has the other end. */
#ifndef PSTAT_LIVE_MARKS_H
#define PSTAT_LIVE_MARKS_H

#include "util/util.h"
#include "live/cue.h"

struct marks {
	int listener;		/* or -1 */
	int caller;		/* the one whose turn it is, or -1 */
	char setting[64];	/* for the workload's environment */
	bool noted_stranger;
};

#define NO_MARKS	((struct marks){ .listener = -1, .caller = -1 })

/* A run goes on without marks if this fails, so it only says why. */
void marks_open(struct marks *marks);
/* Later marks do nothing, as outside pstat-read. */
void marks_close(struct marks *marks);

/* What to poll; -1 while closed. */
static inline int marks_fd(const struct marks *marks)
{
	return marks->caller >= 0 ? marks->caller : marks->listener;
}

/* Neither waits. If the first gives a @cue, its caller waits for the second. */
bool marks_next(struct marks *marks, struct cue *cue);
void marks_answer(struct marks *marks, int err);

/* pstat-read --mark. Returns the exit status. */
int marks_make(const char *name);

#endif
