// SPDX-License-Identifier: GPL-2.0
/*
 * The socket is abstract, so it leaves no file behind, and it is found through the environment,
 * so it serves children that have closed their descriptors. Anyone can reach such a socket:
 * a caller must be of our user, or a part of the workload. Callers are served one by one, and none
 * is waited for.
 */
#include <inttypes.h>
#include <stdio.h>

#include "live/marks.h"
#include "core/record.h"
#include "pmu/tasks.h"

void marks_open(struct marks *marks)
{
	struct sockaddr_un address;
	socklen_t len;

	snprintf(marks->setting, sizeof(marks->setting), PSTAT_MARK_VARIABLE "=pstat-read-%d-%" PRIx64,
		 getpid(), clock_ns(CLOCK_REALTIME));
	len = pstat_mark_address(&address, marks->setting + sizeof(PSTAT_MARK_VARIABLE));
	marks->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (marks->listener >= 0 && !bind(marks->listener, (struct sockaddr *)&address, len) &&
	    !listen(marks->listener, SOMAXCONN))
		return;
	note("the workload's marks will be ignored, as there is no socket for them: %s", strerror(errno));
	marks_close(marks);
}

static void hang_up(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void marks_close(struct marks *marks)
{
	hang_up(&marks->caller);
	hang_up(&marks->listener);
}

static bool is_welcome(int caller)
{
	struct ucred peer;
	socklen_t len = sizeof(peer);

	return !getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &len) &&
	       (peer.uid == geteuid() || task_descends(peer.pid, getpid()));
}

static void take_caller(struct marks *marks)
{
	marks->caller = accept4(marks->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (marks->caller < 0 && errno != EAGAIN && errno != ECONNABORTED) {
		note("the workload's further marks are ignored: %s", strerror(errno));
		marks_close(marks);
	}
	if (marks->caller < 0 || is_welcome(marks->caller))
		return;
	if (!marks->noted_stranger)
		note("a mark from another user was refused: only the workload, and the user who runs pstat-read, can make one");
	marks->noted_stranger = true;
	marks_answer(marks, EPERM);
}

bool marks_next(struct marks *marks, struct cue *cue)
{
	ssize_t len;

	if (marks->caller < 0)
		take_caller(marks);
	if (marks->caller < 0)
		return false;
	*cue = (struct cue){ .kind = CUE_MARK };
	len = recv(marks->caller, cue->text, sizeof(cue->text) - 1, 0);
	if (len < 0 && errno == EAGAIN)
		return false;
	/* It did not trust us, as one that was built with an older header does not another user. */
	if (len <= 0)
		cue->kind = CUE_LOST_MARK;
	return true;
}

void marks_answer(struct marks *marks, int err)
{
	unsigned char answer = err;

	send(marks->caller, &answer, 1, MSG_NOSIGNAL);
	hang_up(&marks->caller);
}

int marks_make(const char *name)
{
	int err = -pstat_mark(name);

	if (!err)
		return EXIT_SUCCESS;
	note("no mark was made: %s",
	     err == EINVAL ? PHASE_NAME_RULE :
	     err == EPERM ? "only the workload, and the user who runs pstat-read, can make one" :
	     err == EBUSY ? "marks have come too fast; make fewer" : strerror(err));
	return EXIT_FAILURE;
}
