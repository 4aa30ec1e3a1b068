// SPDX-License-Identifier: GPL-2.0
/* One live run: wait for intervals, for signals, for commands and for the workload. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "live/live.h"
#include "live/signals.h"
#include "live/timers.h"
#include "pmu/counters.h"
#include "render/files.h"

#define KILL_GRACE	(2 * NSEC_PER_SEC)
/* Enough rotations of the counters to tell how many are lacking. */
#define WATCHDOG_AFTER	(200 * NSEC_PER_MSEC)
/* Commands that were sent without waiting for their replies belong to the run that ends. */
#define MOST_LAST_COMMANDS	64

struct loop {
	struct live *live;
	struct workload workload;
	struct timers timers;
	int further_fd;		/* the keyboard, or the ends of tasks; or -1 */
	struct control *control;	/* NULL for a hook */
	enum stage stage;
	u64 zero;		/* when counting began, on the monotonic clock */
	u64 last_seq;
	u64 last_time;
	bool expired;
	bool finished;		/* its tasks have ended, or the user has left the screen */
	bool stopped;		/* the source has taken its last snapshot */
	bool timed_out;		/* the workload had to be ended */
	bool outlasted;		/* the workload ran for longer than was counted */
};

static bool workload_ended(const struct loop *loop)
{
	return loop->workload.argv && !loop->workload.pid;
}

static int handle_changes(struct loop *loop)
{
	struct live *live = loop->live;
	struct source *source = live->source;
	unsigned int changes = changes_read(live->changes_fd, live->plan, &live->newcomers);

	if (live->may_replan && changes & (CHANGE_NEWCOMER | CHANGE_PMU))
		live->replan = true;
	if (changes & CHANGE_CPU && source->ops->refresh && loop->zero)
		return source->ops->refresh(source);
	return 0;
}

static int handle_signals(struct loop *loop)
{
	struct live *live = loop->live;
	bool from_terminal;
	int number;

	while ((number = signals_next(live->signal_fd, &from_terminal))) {
		if (number == SIGCHLD) {
			workload_reap(&loop->workload);
		} else if (number == SIGIO) {
			if (handle_changes(loop))
				return -1;
		} else if (number == SIGWINCH) {
			top_take_key(live->top, 0);
		} else if (number == SIGHUP && live->reopened) {
			if (printer_reopen(live->reopened))
				return -1;
		} else {
			live->interrupted = true;
			if (!from_terminal)
				workload_signal(&loop->workload, number);
		}
	}
	return 0;
}

static int keyboard(void)
{
	return isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
}

/* Returns whether the user has left. After a hangup, there is no terminal any more. */
static bool take_keys(struct sink *top)
{
	for (int key; (key = screen_key());) {
		if (key == 'q' || key == 'Q')
			return true;
		top_take_key(top, key);
	}
	return keyboard() < 0;
}

static void follow_focus(const struct live *live)
{
	const struct task_id *task;

	if (live->top && top_changes_focus(live->top, &task))
		live->source->ops->focus(live->source, task);
}

static noinline void handle_further(struct loop *loop)
{
	struct live *live = loop->live;

	loop->finished |= live->top ? take_keys(live->top) : exits_read(&live->exits);
	if (loop->zero)
		follow_focus(live);
}

enum { POLL_SIGNALS, POLL_SOURCE, POLL_MARKS, POLL_CONTROL, POLL_FURTHER };

/*
 * Sleep until a signal, a command, input on @fd unless that is -1, or @deadline unless that is 0.
 * As in perf, commands wait for the end of -D's delay.
 */
static int wait_for(struct loop *loop, int fd, u64 deadline)
{
	struct control *control = loop->control;
	struct pollfd fds[] = {
		[POLL_SIGNALS] = { loop->live->signal_fd, POLLIN, 0 },
		[POLL_SOURCE] = { fd, POLLIN, 0 },
		[POLL_MARKS] = { control ? marks_fd(&control->marks) : -1, POLLIN, 0 },
		[POLL_CONTROL] = { control && loop->stage ? control->fifos.fd : -1, POLLIN, 0 },
		[POLL_FURTHER] = { loop->finished ? -1 : loop->further_fd, POLLIN, 0 },
	};
	nfds_t nr = ARRAY_SIZE(fds);
	struct timespec left = {};
	int ready;

	while (fds[nr - 1].fd < 0)
		nr--;
	if (deadline) {
		u64 now = clock_ns(CLOCK_MONOTONIC);

		loop->expired = now >= deadline;
		if (loop->expired)
			return 0;
		left = to_timespec(deadline - now);
	}
	ready = ppoll(fds, nr, deadline ? &left : NULL, NULL);
	if (ready < 0 && errno != EINTR)
		return fail("cannot wait: %s", strerror(errno));
	if (fds[POLL_FURTHER].revents)
		handle_further(loop);
	if ((ready < 0 || fds[POLL_SIGNALS].revents) && handle_signals(loop))
		return -1;
	if (!fds[POLL_CONTROL].revents && !fds[POLL_MARKS].revents)
		return 0;
	return control_serve(control, loop->live->source, loop->stage, fds[POLL_CONTROL].revents,
			     fds[POLL_MARKS].revents);
}

static void check_watchdog(struct live *live)
{
	if (!live->checked_watchdog && live->may_advise && !live->plan->split && !live->plan->explains)
		watchdog_check(live->plan, &live->aggr.whole.of->run);
	live->checked_watchdog = true;
}

/*
 * The totals so far tell whether the NMI watchdog causes multiplexing. After that, they are
 * kept up only if a summary needs them.
 */
static noinline void use_first_totals(struct live *live)
{
	check_watchdog(live);
	if (!layout_has_summary(&live->options->layout, live->plan->nr_runs))
		live->aggr.skips_totals = true;
}

static void check_gap(struct loop *loop, const struct snapshot *snapshot)
{
	struct live *live = loop->live;

	if (snapshot->seq > loop->last_seq + 1 && !live->noted_gap && live->may_advise &&
	    live->options->interval) {
		note("a gap before %.3f s: deadlines were missed, so that interval is longer; no count is lost",
		     (double)snapshot->time / NSEC_PER_SEC);
		live->noted_gap = true;
	}
	loop->last_seq = snapshot->seq;
}

static noinline void check_newcomers(struct loop *loop)
{
	struct live *live = loop->live;

	if (!newcomers_mark(&live->newcomers, live->source))
		return;
	if (!live->noted_newcomer && live->may_advise && !live->replan)
		note("a CPU has come online that this run does not count, so its counts are doubtful: start it again");
	live->noted_newcomer = true;
}

/* It is read each time, so that timestamps follow a step or a suspend, but only if any are shown. */
static u64 wall_at_zero(const struct loop *loop)
{
	const struct live *live = loop->live;

	if (!live->options->layout.timestamp && !live->recorder && !live->prometheus)
		return 0;
	return clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - loop->zero);
}

static noinline int add_controlled(struct live *live, struct record *raw)
{
	struct record *record = control_filter(&live->control, raw);
	const struct mark *mark;

	if (record && live_add(live, record))
		return -1;
	mark = live->control.awaits_read && raw->snapshot.on_demand ? control_take_effect(&live->control) : NULL;
	if (!mark || !record)
		return 0;
	record->type = RECORD_MARK;
	record->mark = *mark;
	return live_add(live, record);
}

/* Take all that the source has, and write it out in one go. */
static int drain(struct loop *loop)
{
	struct live *live = loop->live;
	struct source *source = live->source;
	u64 zero = wall_at_zero(loop);
	bool fed = false;
	int ret = 0;

	while (!aggr_satisfied(&live->aggr) && (ret = source_next(source)) > 0) {
		source->record.snapshot.wall = zero + source->record.snapshot.time;
		check_gap(loop, &source->record.snapshot);
		if (live->newcomers.until > loop->zero + loop->last_time)
			check_newcomers(loop);
		loop->last_time = source->record.snapshot.time;
		if (loop->timers.kinds)
			timers_read(&loop->timers, source->plan, &loop->workload, &source->record);
		if (live->plan->controlled || live->control.awaits_read ?
		    add_controlled(live, &source->record) : live_add(live, &source->record))
			return -1;
		fed = !live->passes;
		/*
		 * If our output is read slowly, the source always has more, so signals are
		 * checked here too.
		 */
		if (signals_overdue() && !loop->stopped && !live->control.awaits_read)
			break;
	}
	if (live->descent && fed && !loop->stopped && descent_steer(live->descent, source))
		return -1;
	if (live->request.symbolizer && ret >= 0) {
		ret = live_catch_up(live);
		fed |= ret > 0;
	}
	if (!live->checked_watchdog && live->aggr.whole.of->run.duration >= WATCHDOG_AFTER)
		use_first_totals(live);
	return (fed && live_flush(live)) || ret < 0 ? -1 : 0;
}

static int start_counting(struct loop *loop)
{
	struct source *source = loop->live->source;

	timers_start(&loop->timers, source->plan, &loop->workload);
	if (source->ops->start(source) || (loop->live->descent && descent_steer(loop->live->descent, source)))
		return -1;
	loop->zero = clock_ns(CLOCK_MONOTONIC);
	loop->stage = STAGE_COUNTING;
	follow_focus(loop->live);
	if (loop->live->options->timeout)
		signals_expect_end(loop->live->options->timeout);
	return 0;
}

static bool is_over(const struct loop *loop)
{
	return loop->expired || loop->finished || loop->live->interrupted || workload_ended(loop);
}

/* A driver registers its PMUs one by one, so the interval is waited out. */
static bool is_due_for_replan(const struct loop *loop, u64 seq_before)
{
	return loop->live->replan && loop->last_seq > seq_before;
}

static int serve_last_commands(struct loop *loop)
{
	struct control *control = loop->control;
	int err = 0;

	for (int i = 0; !err && i < MOST_LAST_COMMANDS && fifos_has_input(&control->fifos) &&
			!aggr_satisfied(&loop->live->aggr); i++)
		err = control_serve(control, loop->live->source, loop->stage, true, false) ?:
		      drain(loop);
	return err;
}

static int count_to_the_end(struct loop *loop)
{
	struct live *live = loop->live;
	u64 timeout = live->options->timeout;
	int err = live->plan->interval || live->control.awaits_read ? drain(loop) : 0;

	while (!err && !is_over(loop) && !aggr_satisfied(&live->aggr)) {
		u64 seq = loop->last_seq;

		err = wait_for(loop, live->source->fd, timeout ? loop->zero + timeout : 0) ?:
		      drain(loop);
		if (is_due_for_replan(loop, seq))
			break;
	}
	err = err ?: serve_last_commands(loop);
	if (err || aggr_satisfied(&live->aggr)) {
		loop->outlasted |= loop->workload.pid;
		live->ended_early |= live->aggr.closed;
		return err;
	}
	live->ended_early |= live->interrupted && has_an_end(live->options);
	loop->stopped = true;
	err = live->source->ops->stop(live->source) ?: drain(loop);
	check_watchdog(live);
	return err;
}

static int count_after_delay(struct loop *loop)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + loop->live->options->delay;

	while (!is_over(loop))
		if (wait_for(loop, -1, deadline))
			return -1;
	if (loop->expired) {
		loop->expired = false;
		return start_counting(loop) ?: control_catch_up(loop->control, loop->live->source) ?:
		       count_to_the_end(loop);
	}
	note("nothing was counted: the run ended before the delay of -D was over");
	return 0;
}

static int end_workload(struct loop *loop)
{
	u64 end = clock_ns(CLOCK_MONOTONIC) + KILL_GRACE;
	int err = 0;

	workload_signal(&loop->workload, SIGTERM);
	for (loop->expired = false; workload_lingers(&loop->workload) && !loop->expired;) {
		err |= wait_for(loop, -1, end);
		workload_reap(&loop->workload);
	}
	loop->outlasted |= loop->workload.pid;
	workload_finish(&loop->workload);
	return err;
}

/* As under perf stat, the workload outlasts the counting, even if that has failed, but not --timeout. */
static int await_workload(struct loop *loop)
{
	u64 timeout = loop->live->options->timeout;
	int err = 0;

	loop->stage = STAGE_OVER;
	workload_reap(&loop->workload);
	while (loop->workload.pid && !loop->expired) {
		err |= wait_for(loop, -1, timeout && loop->zero ? loop->zero + timeout : 0);
		workload_reap(&loop->workload);
	}
	loop->timed_out = loop->expired && loop->workload.pid && !loop->live->interrupted;
	return err;
}

/* Run the shell command of @flag, if it has one. Returns its status, or -1. */
static int run_hook(struct live *live, const char *flag, const char *command)
{
	char shell[] = "/bin/sh", option[] = "-c", *argv[] = { shell, option, (char *)command, NULL };
	struct loop loop = { .live = live, .further_fd = -1 };
	int err;

	if (!command)
		return 0;
	err = workload_prepare(&loop.workload, argv, NULL, false);
	if (!err && workload_start(&loop.workload))
		err = await_workload(&loop);
	err |= end_workload(&loop);
	if (!err && loop.workload.outcome.status)
		note("the command of %s ended with status %d", flag, loop.workload.outcome.status);
	return err ?: loop.workload.outcome.status;
}

/* Before counting starts. With a delay, that is after the workload has run its program. */
static int attach(struct loop *loop)
{
	struct live *live = loop->live;
	struct source *source = live->source;

	loop->further_fd = live->top ? keyboard() : live->exits.fd;
	loop->finished = live->exits.fd >= 0 && exits_read(&live->exits);
	if (!source->ops->attach || !loop->workload.pid)
		return 0;
	return source->ops->attach(source, loop->workload.pid, !live->options->delay);
}

static int run_workload(struct live *live, struct outcome *outcome)
{
	const struct options *options = live->options;
	struct loop loop = {
		.live = live,
		.control = &live->control,
		.further_fd = -1,
		.outlasted = options->delay,
	};
	int err;

	control_begin(loop.control, live->source->plan, options);
	err = workload_prepare(&loop.workload, options->command, live->control.marks.setting, live->pacer) ?:
	      attach(&loop);
	if (options->timeout)
		signals_expect_end(options->delay + options->timeout);
	if (!err && !options->delay)
		err = start_counting(&loop);
	if (!err && workload_start(&loop.workload)) {
		live->started = true;
		err = options->delay ? count_after_delay(&loop) : count_to_the_end(&loop);
		err |= await_workload(&loop);
	}
	err |= end_workload(&loop);
	control_end(loop.control);
	timers_free(&loop.timers);
	*outcome = loop.workload.outcome;
	outcome->timed_out = loop.timed_out;
	/* The CPU time of a workload that ran on, or only timed other tasks, does not belong here. */
	outcome->has_usage &= !loop.outlasted && !options->pids && !options->tids;
	return err ? -1 : 0;
}

int live_measure(struct live *live, struct outcome *outcome)
{
	int status = run_hook(live, "--pre", live->options->pre);

	*outcome = (struct outcome){};
	if (live->options->sync)
		sync();
	if (!status && !(live->options->pre && live->interrupted))
		status = run_workload(live, outcome) ?:
			 run_hook(live, "--post", live->options->post);
	if (status > 0 && !outcome_failure(outcome)) {
		outcome->status = status;
		outcome->timed_out = false;
	}
	return status < 0 ? -1 : 0;
}
