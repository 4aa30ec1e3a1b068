// SPDX-License-Identifier: GPL-2.0
/* The board zeroes its registers in a suspend. That is no traffic, for a session or for perf. */
#include <sys/syscall.h>

#include "lib/fixtures.h"

/* Deeper levels would hang the guest's file system. This one runs the notifiers. */
static int suspend(void)
{
	return write_text("1", "/sys/module/suspend/parameters/pm_test_delay") ?:
	       write_text("0", "/sys/power/sync_on_suspend") ?:
	       write_text("freezer", "/sys/power/pm_test") ?:
	       write_text("freeze", "/sys/power/state") ?: write_text("none", "/sys/power/pm_test");
}

TEST_F_TIMEOUT(board, no_false_spike, SLOW)
{
	const struct event_spec events[] = { data_reads(), instructions, context_switches };
	struct perf_event_attr attr = { .size = sizeof(attr), .type = events[0].type, .config = 1 };
	struct session *session = &self->session;
	u64 count, before;
	int fd;

	IS_OK(board_set("data_reads/value", "0x40000000"));
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	ASSERT_GE(fd, 0);
	IS_OK(session_begin(session, &(struct session_spec){
		.events = events, .nr_events = 3, .interval = MSEC(100) }));

	STEP("data_reads", 1000);
	IS_OK(suspend() ?: board_get("data_reads/value", &count));
	ASSERT_EQ(0, count);
	STEP("data_reads", 234);

	IS_OK(session_catch_up(session));
	EXPECT_TRUE(session->flags_seen & PSTAT_SAMPLE_PARTIAL);
	before = session_value(session, 0, 1)->count;
	IS_OK(session_catch_up(session) ?: session_read(session));
	EXPECT_FALSE(session->flags[0] & PSTAT_SAMPLE_PARTIAL);
	EXPECT_EQ(1234, session_value(session, 0, 0)->count);
	EXPECT_GT(session_value(session, 0, 1)->count, before);
	EXPECT_NEAR(session_value(session, 0, 1)->enabled * 11 / 10,
		    session_value(session, 0, 1)->count);

	ASSERT_EQ(sizeof(count), read(fd, &count, sizeof(count)));
	EXPECT_EQ(1234, count);
	close(fd);
}

TEST_HARNESS_MAIN
