// SPDX-License-Identifier: GPL-2.0
/* The board zeroes its registers in a suspend. That is no traffic, for a session or for perf. */
#include <sys/syscall.h>

#include "lib/fixtures.h"

/* perf stops a CPU's events for good when it goes offline. */
static bool has_stopped(int fd)
{
	u64 first, second;

	return read(fd, &first, sizeof(first)) == sizeof(first) && !usleep(10000) &&
	       read(fd, &second, sizeof(second)) == sizeof(second) && first == second;
}

TEST_F_TIMEOUT(board, no_false_spike, SLOW)
{
	const struct event_spec events[] = { data_reads(), instructions, context_switches };
	struct perf_event_attr attr = { .size = sizeof(attr), .type = events[0].type, .config = 1 };
	struct session *session = &self->session;
	struct perf_event_attr clock = { .size = sizeof(clock), .type = PERF_TYPE_SOFTWARE };
	u64 count, before[2];
	int fd, witness;

	IS_OK(board_set("data_reads/value", "0x40000000"));
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	witness = (int)syscall(SYS_perf_event_open, &clock, -1, 1, -1, 0);
	ASSERT_TRUE(fd >= 0 && witness >= 0 && !has_stopped(witness));
	IS_OK(session_begin(session, &(struct session_spec){
		.events = events, .nr_events = 3, .scope = PSTAT_SCOPE_CPU, .interval = MSEC(100) }));

	STEP("data_reads", 1000);
	IS_OK(suspend_machine() ?: board_get("data_reads/value", &count));
	ASSERT_EQ(0, count);
	STEP("data_reads", 234);
	EXPECT_TRUE(has_stopped(witness));
	close(witness);

	IS_OK(session_catch_up(session));
	EXPECT_TRUE(session->flags_seen & PSTAT_SAMPLE_PARTIAL);
	for (int cpu = 0; cpu < 2; cpu++)
		before[cpu] = session_value(session, cpu, 1)->count;
	IS_OK(session_catch_up(session) ?: session_read(session));
	EXPECT_EQ(1234, session_value(session, 0, 0)->count);
	for (int cpu = 0; cpu < 2; cpu++) {
		const struct pstat_value *value = session_value(session, cpu, 1);

		EXPECT_FALSE(session->flags[cpu] & PSTAT_SAMPLE_PARTIAL);
		EXPECT_GT(value->count, before[cpu]);
		EXPECT_NEAR(value->enabled * 11 / 10, value->count);
	}

	ASSERT_EQ(sizeof(count), read(fd, &count, sizeof(count)));
	EXPECT_EQ(1234, count);
	close(fd);
}

TEST_HARNESS_MAIN
