// SPDX-License-Identifier: GPL-2.0
/* Records fall on absolute deadlines, come in batches, and end with the partial one. */
#include <poll.h>

#include "lib/fixtures.h"

static int begin(struct session *session, u64 interval, u64 latency)
{
	return session_begin(session, &(struct session_spec){
		.events = &cpu_clock, .nr_events = 1, .interval = interval, .latency = latency });
}

static int is_ready(const struct session *session, int wait_ms)
{
	struct pollfd ready = { .fd = nl_socket_get_fd(session->client.sock), .events = POLLIN };

	return poll(&ready, 1, wait_ms);
}

/* If it overtook the ack of START, it has been received already. */
static bool receives_first_ready(struct session *session)
{
	int fd = nl_socket_get_fd(session->client.sock);

	if (session->client.passed_ready)
		return true;
	return is_ready(session, 20000) == 1 &&
	       recv(fd, &session->reply, sizeof(session->reply), 0) > 0 &&
	       genlmsg_hdr(&session->reply.header)->cmd == PSTAT_CMD_READY;
}

/* The errors of a relative timer would add up, and soon carry the times past their numbers. */
TEST_F(module, times_do_not_drift)
{
	struct session *session = &self->session;
	int on_time = 0;

	IS_OK(begin(session, MSEC(20), 0));
	while (session->seq < 100) {
		IS_OK(session_next(session));
		ASSERT_GE(session->time, session->seq * MSEC(20));
		if (session->flags[0] & PSTAT_SAMPLE_LATE)
			continue;
		ASSERT_LE(session->time, session->seq * MSEC(20) + MSEC(10));
		on_time++;
	}
	EXPECT_GT(on_time, 0);
	EXPECT_LE(session->time, clock_ns(CLOCK_MONOTONIC) - session->started_after);
}

TEST_F(module, latency_batches_the_wake_ups)
{
	struct session *session = &self->session;

	IS_OK(begin(session, MSEC(10), MSEC(90)));
	while (session->seq < 100)
		IS_OK(session_next(session));
	EXPECT_LE(session->replies, 10);
}

TEST_F(module, ready_comes_once_until_a_pull)
{
	struct session *session = &self->session;

	IS_OK(begin(session, MSEC(10), 0));
	ASSERT_TRUE(receives_first_ready(session));
	EXPECT_EQ(0, is_ready(session, 200));

	session->more = true;
	IS_OK(session_catch_up(session));
}

TEST_F(module, marks_leave_the_deadlines_alone)
{
	struct session *session = &self->session;
	u64 before, counted = 0;

	IS_OK(begin(session, MSEC(10), 0));
	/* Back to back, so that many of them fall inside a tick. */
	while (session->time < MSEC(500)) {
		IS_OK(session_mark(session));
		ASSERT_GE(session->time, session->seq * MSEC(10));
		ASSERT_GT(session_value(session, 0, 0)->count, counted);
		counted = session_value(session, 0, 0)->count;
	}
	before = session->seq;
	EXPECT_GT(before, 0);
	IS_OK(session_catch_up(session));
	EXPECT_GT(session->seq, before);
	EXPECT_EQ(0, session->flags[0] & PSTAT_SAMPLE_MARK);
	EXPECT_GE(session->time, session->seq * MSEC(10));
}

TEST_F(module, a_mark_takes_no_number)
{
	struct session *session = &self->session;

	IS_OK(session_open(session, &(struct session_spec){ .events = &cpu_clock, .nr_events = 1 }));
	EXPECT_EQ(-EINVAL, session_command(session, PSTAT_CMD_MARK));
	IS_OK(session_start(session));
	IS_OK(session_mark(session));
	EXPECT_EQ(0, session->seq);
	IS_OK(session_read(session));
	EXPECT_EQ(1, session->seq);
	EXPECT_EQ(0, session->flags[0]);
}

TEST_F(module, read_comes_last_and_ends_the_sampling)
{
	struct session *session = &self->session;
	int records = 0;
	u64 seq;

	IS_OK(begin(session, MSEC(100), 0));
	ASSERT_TRUE(receives_first_ready(session));
	usleep(250000);
	IS_OK(session_stop(session));
	while (!session_next(session))
		records++;
	EXPECT_GE(records, 2);
	EXPECT_GE(session->time, MSEC(350));
	EXPECT_EQ(0, is_ready(session, 300));

	seq = session->seq;
	IS_OK(session_read(session));
	EXPECT_EQ(seq + 1, session->seq);
}

TEST_F(board, counting_starts_at_start)
{
	struct event_spec event = data_reads();
	struct session *session = &self->session;

	IS_OK(session_open(session, &(struct session_spec){ .events = &event, .nr_events = 1 }));
	STEP("data_reads", 1000);

	for (int run = 1; run <= 2; run++) {
		IS_OK(session_start(session));
		STEP("data_reads", 7 * run);
		IS_OK(session_read(session));
		EXPECT_EQ(1, session->seq);
		EXPECT_EQ(7 * run, session_value(session, 0, 0)->count);
		EXPECT_LE(session->time, clock_ns(CLOCK_MONOTONIC) - session->started_after);
	}
}

TEST_HARNESS_MAIN
