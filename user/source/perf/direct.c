// SPDX-License-Identifier: GPL-2.0
/* Counting through perf_event_open(), woken by a timer at absolute deadlines. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "source/perf/direct.h"
#include "source/perf/sweeper.h"

struct direct {
	struct source source;
	struct watches watches;
	struct sweeper sweeper;
	int timer_fd;		/* which is source.fd too, unless cgroups are watched beside it */
	u64 start;
	bool just_gave;
	bool stopped;
	bool due;		/* the snapshot has been taken, and not yet given */
};

static struct direct *to_direct(struct source *source)
{
	return container_of(source, struct direct, source);
}

/* The events have been tried on the reader itself, as the workload was not yet there. */
static int direct_attach(struct source *source, int pid, bool at_exec)
{
	struct direct *direct = to_direct(source);

	for_each_watch(&direct->watches) {
		struct group *group = &watch->group;
		int err;

		if (!group_is_of_task(group) || group->place.pid)
			continue;
		group->place.pid = pid;
		group->place.at_exec = at_exec;
		err = group_open(group);
		if (err)
			return fail("cannot count %s for the command: %s", group->members->event->name,
				    strerror(-err));
	}
	return 0;
}

static int direct_start(struct source *source)
{
	struct direct *direct = to_direct(source);
	u64 interval = direct->source.plan->interval;
	struct itimerspec timer;

	if (sweeper_start(&direct->sweeper, &direct->start))
		return -1;
	source->record.snapshot = (struct snapshot){ .readings = direct->watches.readings };
	direct->stopped = false;
	direct->just_gave = false;

	timer.it_interval = to_timespec(interval);
	timer.it_value = to_timespec(direct->start + interval);
	if (interval && timerfd_settime(direct->timer_fd, TFD_TIMER_ABSTIME, &timer, NULL))
		return fail("cannot set the interval timer: %s", strerror(errno));
	return 0;
}

static int take_snapshot(struct direct *direct, u64 deadlines)
{
	struct snapshot *snapshot = &direct->source.record.snapshot;
	u64 deadline = direct->start + (snapshot->seq + deadlines) * direct->source.plan->interval;
	bool timely = deadlines && !direct->stopped;

	if (sweeper_read(&direct->sweeper, timely ? deadline : 0, &snapshot->time))
		return -1;
	snapshot->time -= direct->start;
	snapshot->seq += deadlines;
	snapshot->interim = !deadlines;
	return 0;
}

static u64 deadlines_passed(const struct direct *direct)
{
	u64 nr;

	return read(direct->timer_fd, &nr, sizeof(nr)) == sizeof(nr) ? nr : 0;
}

static enum record_type direct_next(struct source *source)
{
	struct direct *direct = to_direct(source);
	u64 deadlines;

	if (direct->stopped || direct->due) {
		bool due = direct->due;

		direct->due = false;
		return due;
	}
	/*
	 * Give one snapshot for each wake-up, so that signals are seen even if a sweep takes
	 * longer than the interval.
	 */
	deadlines = direct->just_gave ? 0 : deadlines_passed(direct);
	direct->just_gave = deadlines;
	if (!deadlines)
		return sweeper_follow_cgroups(&direct->sweeper);
	return take_snapshot(direct, deadlines) ?: 1;
}

static int direct_cut(struct source *source)
{
	struct direct *direct = to_direct(source);

	direct->due = true;
	return take_snapshot(direct, 0);
}

static int direct_stop(struct source *source)
{
	struct direct *direct = to_direct(source);

	direct->stopped = true;
	direct->due = true;
	return take_snapshot(direct, deadlines_passed(direct) ?: 1);
}

static int direct_refresh(struct source *source)
{
	return sweeper_refresh(&to_direct(source)->sweeper);
}

static void direct_close(struct source *source)
{
	struct direct *direct = to_direct(source);

	sweeper_free(&direct->sweeper);
	watches_close(&direct->watches);
	if (source->fd != direct->timer_fd)
		close(source->fd);
	close(direct->timer_fd);
	free(direct);
}

static const struct source_ops direct_ops = {
	.attach = direct_attach,
	.start = direct_start,
	.next = direct_next,
	.read_now = direct_cut,
	.stop = direct_stop,
	.refresh = direct_refresh,
	.close = direct_close,
};

/* A descriptor that is readable when either is; or else @timer. */
static int join(int timer, int news)
{
	struct epoll_event input = { .events = EPOLLIN };
	int fd = news < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC);

	if (fd < 0)
		return timer;
	epoll_ctl(fd, EPOLL_CTL_ADD, timer, &input);
	epoll_ctl(fd, EPOLL_CTL_ADD, news, &input);
	return fd;
}

int source_open_direct(struct source **source, struct plan *plan, struct reason *why)
{
	int err, timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	struct direct *direct;

	if (timer < 0)
		return refuse(why, -EIO, "cannot make a timer: %s", strerror(errno));
	direct = xcalloc(1, sizeof(*direct));
	err = watches_open(&direct->watches, plan, why);
	if (err) {
		free(direct);
		close(timer);
		return err;
	}
	sweeper_init(&direct->sweeper, plan, &direct->watches);
	direct->timer_fd = timer;
	direct->source = (struct source){
		.ops = &direct_ops,
		.plan = plan,
		.fd = join(timer, direct->watches.cgroups.news_fd),
		.record.snapshot.readings = direct->watches.readings,
	};
	*source = &direct->source;
	return 0;
}
