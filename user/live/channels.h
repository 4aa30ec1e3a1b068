/* SPDX-License-Identifier: GPL-2.0 */
/* The two channels of control commands: --control, and the socket on which a workload makes its marks. */
#ifndef PSTAT_LIVE_CHANNELS_H
#define PSTAT_LIVE_CHANNELS_H

#include "pstat_mark.h"
#include "cli/options.h"
#include "util/util.h"

enum command_kind {
	COMMAND_ENABLE,
	COMMAND_DISABLE,
	COMMAND_MARK,
	COMMAND_LOST_MARK,		/* a caller has left without a name */
	COMMAND_LIST,
	COMMAND_PING,
};

struct control_command {
	enum command_kind kind;
	char text[PSTAT_MARK_MESSAGE];	/* the name of a phase, or of the one event; or empty */
};

/* --control: perf stat's commands, and "mark". */
struct control_fifos {
	int fd;			/* to poll; -1 without one, or after a hang-up */
	int ack_fd;		/* or -1 */
	bool owns_fds;
	bool noted_unknown;
};

/* Before any other file is opened. -1 after printing an error; control_close() is due either way. */
int fifos_open(struct control_fifos *fifos, const struct control_place *place);
void fifos_close(struct control_fifos *fifos);

bool fifos_has_input(const struct control_fifos *fifos);
/* Neither waits. Call the first only if there is input, and the second for each @command. */
bool fifos_next(struct control_fifos *fifos, struct control_command *command);
void fifos_answer(struct control_fifos *fifos);

/* pstat_mark.h has the other end. */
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

/* Neither waits. If the first gives a @command, its caller waits for the second. */
bool marks_next(struct marks *marks, struct control_command *command);
void marks_answer(struct marks *marks, int err);

/* pstat-read --mark. Returns the exit status. */
int marks_make(const char *name);

#endif
