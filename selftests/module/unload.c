// SPDX-License-Identifier: GPL-2.0
/* The module unloads whenever nothing uses it, and never while something does. */
#include <fcntl.h>
#include <sys/mman.h>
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

TEST_F(board, not_under_an_attached_event_of_its_own)
{
	struct session *session = &self->session;
	struct event_spec event = data_reads();

	event.attached = true;
	IS_OK(session_open(session, &(struct session_spec){
		.events = &event, .nr_events = 1, .interval = MSEC(10) }));
	IS_OK(session_attach_group(session, 0, &event, BIT(0)) ?: session_start(session));
	EXPECT_EQ(-EWOULDBLOCK, rmmod());
	STEP("data_reads", 42);
	IS_OK(session_catch_up(session));
	EXPECT_EQ(42, session_value(session, 0, 0)->count);
	session_disconnect(session);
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

/* Counts the sessions that gave a record, and exits at an error that rmmod does not explain. */
static void keep_opening(struct session *session, volatile int *served)
{
	for (;;) {
		int err = session_open(session, &spec);

		if (!err && (session_start(session) || session_read(session)))
			_exit(1);
		if (err && err != -ENOENT && err != -ENODEV)
			_exit(2);
		*served += !err;
		session_disconnect(session);
		usleep(2000);
	}
}

/* Whichever comes first wins: a session that opens works, and each new module serves one. */
TEST_F_TIMEOUT(board, racing_with_open, SLOW)
{
	volatile int *served = mmap(NULL, sizeof(*served), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;
	int status;

	ASSERT_TRUE(served != MAP_FAILED);
	child = fork();
	if (!child)
		keep_opening(&self->session, served);
	for (int cycle = 0; cycle < 10; cycle++) {
		int err, before = *served;

		for (int i = 0; i < 1000 && *served == before; i++)
			usleep(20000);
		EXPECT_GT(*served, before);
		do
			err = rmmod();
		while (err == -EWOULDBLOCK);
		EXPECT_EQ(0, err ?: uncore_load());
	}
	kill(child, SIGKILL);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(SIGKILL, status);
	EXPECT_EQ(0, open_sessions());
}

TEST_HARNESS_MAIN
