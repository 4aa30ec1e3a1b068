// SPDX-License-Identifier: GPL-2.0
/* One live run: wait for intervals, for signals and for the workload. */
#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "live/session.h"
#include "live/signals.h"
#include "live/workload.h"
#include "machine/watchdog.h"

#define KILL_GRACE	(2 * NSEC_PER_SEC)
/* Enough rotations of the counters to tell how many are lacking. */
#define WATCHDOG_AFTER	(200 * NSEC_PER_MSEC)

struct loop {
	struct session *session;
	struct workload workload;
	u64 zero;		/* when counting began, on the monotonic clock */
	u64 last_seq;
	bool expired;
};

static bool workload_ended(const struct loop *loop)
{
	return loop->workload.argv && !loop->workload.pid;
}

static int handle_signals(struct loop *loop)
{
	struct session *session = loop->session;
	bool from_terminal;
	int number;

	while ((number = signals_next(session->signal_fd, &from_terminal))) {
		if (number == SIGCHLD) {
			workload_reap(&loop->workload);
		} else if (number == SIGHUP && session->reopened) {
			if (layout_reopen(session->reopened))
				return -1;
		} else {
			session->interrupted = true;
			if (!from_terminal)
				workload_signal(&loop->workload, number);
		}
	}
	return 0;
}

/* Sleep until a signal, input on @fd unless that is -1, or @deadline unless that is 0. */
static int wait_for(struct loop *loop, int fd, u64 deadline)
{
	struct pollfd fds[] = { { loop->session->signal_fd, POLLIN, 0 }, { fd, POLLIN, 0 } };
	struct timespec left = {};

	if (deadline) {
		u64 now = clock_ns(CLOCK_MONOTONIC);

		loop->expired = now >= deadline;
		if (loop->expired)
			return 0;
		left = to_timespec(deadline - now);
	}
	if (ppoll(fds, ARRAY_SIZE(fds), deadline ? &left : NULL, NULL) < 0 && errno != EINTR)
		return fail("cannot wait: %s", strerror(errno));
	return fds[0].revents ? handle_signals(loop) : 0;
}

static void check_watchdog(struct session *session)
{
	if (!session->checked_watchdog && session->may_advise)
		watchdog_check(&session->run, &session->pipe.total);
	session->checked_watchdog = true;
}

static void check_gap(struct loop *loop, const struct snapshot *snapshot)
{
	struct session *session = loop->session;

	if (snapshot->seq > loop->last_seq + 1 && !session->noted_gap && session->may_advise &&
	    session->options->interval) {
		note("a gap before %.3f s: deadlines were missed, so that interval is longer; no count is lost",
		     (double)snapshot->time / NSEC_PER_SEC);
		session->noted_gap = true;
	}
	loop->last_seq = snapshot->seq;
}

/* Take all that the source has, and write it out in one go. */
static int drain(struct loop *loop)
{
	struct session *session = loop->session;
	struct source *source = session->source;
	/* Asked anew each time, to follow a step of the clock or a suspend. */
	u64 wall_at_zero = clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - loop->zero);
	bool fed = false;
	int ret = 0;

	while (!pipeline_satisfied(&session->pipe) && (ret = source->ops->next(source)) > 0) {
		source->snapshot.wall = wall_at_zero + source->snapshot.time;
		check_gap(loop, &source->snapshot);
		if (session->recorder)
			recorder_add(session->recorder, &source->snapshot);
		if (pipeline_feed(&session->pipe, &source->snapshot))
			return -1;
		fed = true;
	}
	if (session->pipe.total.duration >= WATCHDOG_AFTER)
		check_watchdog(session);
	if (fed && ((session->recorder && recorder_flush(session->recorder)) ||
		    pipeline_flush(&session->pipe)))
		return -1;
	return ret < 0 ? -1 : 0;
}

static int start_counting(struct loop *loop)
{
	struct source *source = loop->session->source;

	if (source->ops->start(source))
		return -1;
	loop->zero = clock_ns(CLOCK_MONOTONIC);
	return 0;
}

static bool is_over(const struct loop *loop)
{
	return loop->expired || loop->session->interrupted || workload_ended(loop);
}

static int count_to_the_end(struct loop *loop)
{
	struct session *session = loop->session;
	u64 timeout = session->options->timeout;
	int err = 0;

	while (!err && !is_over(loop) && !pipeline_satisfied(&session->pipe))
		err = wait_for(loop, session->source->fd, timeout ? loop->zero + timeout : 0) ?:
		      drain(loop);
	if (err || pipeline_satisfied(&session->pipe))
		return err;
	err = session->source->ops->stop(session->source) ?: drain(loop);
	check_watchdog(session);
	return err;
}

static int count_after_delay(struct loop *loop)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + loop->session->options->delay;

	while (!is_over(loop))
		if (wait_for(loop, -1, deadline))
			return -1;
	if (loop->expired) {
		loop->expired = false;
		return start_counting(loop) ?: count_to_the_end(loop);
	}
	note("nothing was counted: the run ended before the delay of -D was over");
	return 0;
}

/* The workload may outlast the counting, as under perf stat, but not --timeout or a failure. */
static int await_workload(struct loop *loop, bool failed)
{
	u64 timeout = loop->session->options->timeout;
	int err = 0;

	while (!failed && !err && loop->workload.pid && !loop->expired)
		err = wait_for(loop, -1, timeout && loop->zero ? loop->zero + timeout : 0);
	workload_signal(&loop->workload, SIGTERM);
	loop->expired = false;
	for (u64 end = clock_ns(CLOCK_MONOTONIC) + KILL_GRACE; loop->workload.pid && !loop->expired;)
		err |= wait_for(loop, -1, end);
	return err;
}

int live_run_once(struct session *session)
{
	struct loop loop = { .session = session };
	const struct outcome *outcome = &loop.workload.outcome;
	bool delayed = session->options->delay;
	int err = workload_prepare(&loop.workload, session->options->command);

	if (session->recorder)
		recorder_begin_run(session->recorder, clock_ns(CLOCK_REALTIME));
	if (!err && !delayed)
		err = start_counting(&loop);
	if (!err && workload_start(&loop.workload))
		err = delayed ? count_after_delay(&loop) : count_to_the_end(&loop);
	err |= await_workload(&loop, err);
	workload_finish(&loop.workload);
	if (err)
		return -1;
	if (session->recorder)
		recorder_end_run(session->recorder, outcome);
	return pipeline_end_run(&session->pipe, outcome) ?: outcome->status;
}
