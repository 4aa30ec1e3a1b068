// SPDX-License-Identifier: GPL-2.0
/*
 * Each is held by a descriptor, so a later task with the same id is not taken for it. A process
 * has a pidfd. A thread has none before Linux 6.9, but an event on it hangs up when it ends,
 * provided that the event has a buffer.
 */
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "util/descriptors.h"
#include "live/exits.h"
#include "source/perf/attr.h"

struct exit_watch {
	int fd;
	void *page;
};

static int open_watch(struct exit_watch *watch, const struct plan *plan, const struct task_id *task)
{
	watch->page = MAP_FAILED;
	if (plan->pids) {
		watch->fd = (int)syscall(SYS_pidfd_open, task->pid, 0);
		return watch->fd < 0 ? -errno : 0;
	}
	watch->fd = attr_open_dummy(task->tid);
	if (watch->fd < 0)
		return watch->fd;
	watch->page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, watch->fd, 0);
	return watch->page == MAP_FAILED ? -errno : 0;
}

int exits_open(struct exits *exits, const struct plan *plan)
{
	*exits = (struct exits){
		.fd = epoll_create1(EPOLL_CLOEXEC),
		.watches = xcalloc(plan->targets.nr, sizeof(*exits->watches)),
	};
	descriptors_make_room(plan->targets.nr_readings + plan->targets.nr);
	for (int i = 0; i < plan->targets.nr; i++) {
		const struct task_id *task = &plan->targets.list[i].task;
		struct epoll_event once = { .events = EPOLLIN | EPOLLONESHOT };
		struct exit_watch *watch = &exits->watches[exits->nr];
		int err;

		if (!task->tid || (plan->pids && task->pid != task->tid))
			continue;
		exits->nr++;
		err = open_watch(watch, plan, task);
		if (!err && epoll_ctl(exits->fd, EPOLL_CTL_ADD, watch->fd, &once))
			err = -errno;
		if (err && err != -ESRCH)
			return fail("cannot wait for %d to end: %s; --timeout or a COMMAND also ends a run",
				    task->tid, strerror(-err));
		exits->nr_left += !err;
	}
	return 0;
}

bool exits_read(struct exits *exits)
{
	struct epoll_event event;

	while (exits->nr_left && epoll_wait(exits->fd, &event, 1, 0) > 0)
		exits->nr_left--;
	return !exits->nr_left;
}

void exits_close(struct exits *exits)
{
	for (int i = 0; i < exits->nr; i++) {
		if (exits->watches[i].page != MAP_FAILED)
			munmap(exits->watches[i].page, getpagesize());
		if (exits->watches[i].fd >= 0)
			close(exits->watches[i].fd);
	}
	if (exits->fd >= 0)
		close(exits->fd);
	free(exits->watches);
	*exits = (struct exits){ .fd = -1 };
}
