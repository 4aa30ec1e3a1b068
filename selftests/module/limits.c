// SPDX-License-Identifier: GPL-2.0
/* A request at each limit is served, and one past it is refused by name. */
#include "lib/fixtures.h"

static struct session others[PSTAT_MAX_SESSIONS];

static int open_copies(struct session *session, int copies, u64 interval)
{
	struct event_spec event = context_switches;

	event.cpus = 1;
	return session_open(session, &(struct session_spec){
		.events = &event, .nr_events = 1, .copies = copies, .interval = interval });
}

TEST_F(module, events)
{
	EXPECT_EQ(-E2BIG, open_copies(&self->session, 257, 0));
	EXPECT_TRUE(says(&self->session, "256 events"));
	IS_OK(open_copies(&self->session, 256, 0));
}

TEST_F(module, interval)
{
	const u64 year = MSEC(1000) * 3600 * 24 * 365;
	struct session *session = &self->session;

	EXPECT_EQ(-ERANGE, open_copies(session, 1, MSEC(1) - 1));
	EXPECT_TRUE(says(session, "1 ms"));
	EXPECT_EQ(-ERANGE, open_copies(session, 1, year + 1));
	EXPECT_EQ(-ERANGE, open_copies(session, 1, UINT64_MAX));

	IS_OK(open_copies(session, 1, year) ?: session_start(session) ?: session_read(session));
	EXPECT_EQ(1, session->seq);
}

TEST_F_TIMEOUT(module, sessions, SLOW)
{
	int room = 64 - open_sessions();

	for (int i = 0; i < room; i++)
		IS_OK(open_copies(&others[i], 1, 0));
	EXPECT_EQ(-EBUSY, open_copies(&self->session, 1, 0));
	EXPECT_TRUE(says(&self->session, "64 sessions"));

	for (int i = 0; i < room; i++)
		session_disconnect(&others[i]);
	IS_OK(open_copies(&self->session, 1, 0));
}

/* The board, because another session on a real machine would take a share of the rate. */
TEST_F(board, rate)
{
	IS_OK(open_copies(&others[0], 255, MSEC(1)));
	EXPECT_EQ(-EBUSY, open_copies(&self->session, 2, MSEC(1)));
	EXPECT_TRUE(says(&self->session, "256000 event reads a second"));
	IS_OK(open_copies(&self->session, 1, MSEC(1)));

	session_disconnect(&others[0]);
	IS_OK(open_copies(&others[0], 255, MSEC(1)));
	session_disconnect(&others[0]);
}

TEST_HARNESS_MAIN
