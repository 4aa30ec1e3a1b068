// SPDX-License-Identifier: GPL-2.0
/* The module unloads whenever nothing uses it, and never while something does. */
#include <fcntl.h>
#include <sys/syscall.h>

#include "lib/fixtures.h"

static const struct session_spec spec = {
	.events = &context_switches, .nr_events = 1, .interval = MSEC(10)
};

/* One try, where uncore_unload() would wait. */
static int rmmod(void)
{
	return syscall(SYS_delete_module, "pstat_uncore", O_NONBLOCK) ? -errno : 0;
}

TEST_F_TIMEOUT(board, a_hundred_cycles, SLOW)
{
	struct session *session = &self->session;

	IS_OK(set_other_cpus_online(false));
	for (int cycle = 0; cycle < 100; cycle++) {
		struct event_spec event = data_reads();

		IS_OK(session_begin(session, &(struct session_spec){
			.events = &event, .nr_events = 1, .interval = MSEC(10) }));
		STEP("data_reads", cycle);
		IS_OK(session_read(session));
		ASSERT_EQ(cycle, session_value(session, 0, 0)->count);
		session_disconnect(session);
		IS_OK(rmmod() ?: uncore_load());
	}
}

TEST_F(board, not_under_a_session)
{
	IS_OK(session_begin(&self->session, &spec));
	EXPECT_EQ(-EWOULDBLOCK, rmmod());
	IS_OK(session_catch_up(&self->session));

	/* A socket without a session does not hold it. */
	IS_OK(session_command(&self->session, PSTAT_CMD_CLOSE));
	IS_OK(rmmod());
	EXPECT_EQ(-ENOENT, session_command(&self->session, PSTAT_CMD_DESCRIBE));
}

TEST_F(board, not_under_a_perf_event)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = data_reads().type, .config = 1 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	u64 count;

	ASSERT_GE(fd, 0);
	EXPECT_EQ(-EWOULDBLOCK, rmmod());
	STEP("data_reads", 42);
	ASSERT_EQ(sizeof(count), read(fd, &count, sizeof(count)));
	EXPECT_EQ(42, count);
	close(fd);
	IS_OK(rmmod());
}

TEST_F(board, after_sigkill)
{
	pid_t child = fork();
	int status;

	if (!child) {
		if (!session_begin(&self->session, &spec) && !session_next(&self->session))
			raise(SIGKILL);
		_exit(1);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	ASSERT_EQ(SIGKILL, WTERMSIG(status));
	IS_OK(rmmod());
}

static void keep_opening(struct session *session)
{
	for (;;) {
		session_begin(session, &spec);
		session_disconnect(session);
		usleep(2000);
	}
}

/* Whichever comes first wins, and the kernel's own checks judge the rest. */
TEST_F_TIMEOUT(board, racing_with_open, SLOW)
{
	pid_t child = fork();

	if (!child)
		keep_opening(&self->session);
	for (int cycle = 0; cycle < 10; cycle++) {
		int err;

		usleep(20000);
		do
			err = rmmod();
		while (err == -EWOULDBLOCK);
		EXPECT_EQ(0, err ?: uncore_load());
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_EQ(0, open_sessions());
}

TEST_HARNESS_MAIN
