// SPDX-License-Identifier: GPL-2.0
/* From Tiger Lake on, a count is the sum of two 64-bit registers, or is marked. */
#include <sys/syscall.h>

#include "lib/fixtures.h"

#define ALDER_LAKE	"0x4660"
#define FIRST		"1"
#define SECOND		"2"
#define LINES_PER_GIB	(1ULL << 24)

/* The module goes by the bridge alone, so any guest will do. */
static int plug(void)
{
	return uncore_unload() ?: board_set("device", ALDER_LAKE) ?: uncore_load();
}

static int begin(struct session *session)
{
	const struct event_spec event = data_reads();

	session_disconnect(session);
	return session_begin(session, &(struct session_spec){ .events = &event, .nr_events = 1 });
}

static int bridge_state(void)
{
	struct module_description description = { 0 };

	return describe(&description) ?: (int)description.bridge_state;
}

#define EXPECT_RECORD(lines, sample_flags) do {					\
	IS_OK(session_read(&self->session));					\
	EXPECT_EQ(lines, session_value(&self->session, 0, 0)->count);		\
	EXPECT_EQ(sample_flags, self->session.flags[0]);			\
} while (0)

TEST_F(board, only_reads_and_writes_open)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };

	IS_OK(plug());
	attr.type = data_reads().type;
	for (attr.config = 0; attr.config <= 6; attr.config++) {
		int fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

		EXPECT_EQ(attr.config == 1 || attr.config == 2 ? 0 : EINVAL, fd < 0 ? errno : 0);
		if (fd >= 0)
			close(fd);
	}
}

TEST_F(board, either_controller_may_be_unused)
{
	static const char * const reads_as[] = { "zeros", "ones" };

	IS_OK(plug());
	for (int i = 0; i < 4; i++) {
		IS_OK(board_set("data_reads/value", "0") ?:
		      board_set(reads_as[i / 2], i % 2 ? FIRST : SECOND));
		/* A second controller that holds zero could itself be the unused one. */
		STEP("data_reads", i % 2);
		IS_OK(begin(&self->session));
		EXPECT_RECORD(0, 0);
		STEP("data_reads", 1001);
		EXPECT_RECORD(1001, 0);
		EXPECT_EQ(PSTAT_BRIDGE_OK, bridge_state());
		IS_OK(board_set(reads_as[i / 2], "0"));
	}
}

TEST_F(board, an_unused_controller_turns_from_zero_to_all_ones)
{
	IS_OK(plug() ?: board_set("zeros", SECOND) ?: begin(&self->session));
	IS_OK(board_set("ones", SECOND));
	STEP("data_reads", 1001);
	EXPECT_RECORD(1001, 0);
}

TEST_F(board, no_controller_answers)
{
	IS_OK(plug() ?: begin(&self->session));
	STEP("data_reads", 1000);
	EXPECT_RECORD(1000, 0);

	IS_OK(board_set("dead", "1"));
	STEP("data_reads", 50000);
	EXPECT_RECORD(1000, PSTAT_SAMPLE_DEAD);
	EXPECT_EQ(PSTAT_BRIDGE_DEAD, bridge_state());

	IS_OK(board_set("dead", "0"));
	EXPECT_RECORD(1000, PSTAT_SAMPLE_DEAD);
	STEP("data_reads", 234);
	EXPECT_RECORD(1234, 0);
	EXPECT_EQ(PSTAT_BRIDGE_OK, bridge_state());
}

TEST_F(board, an_unused_controller_does_not_hide_a_dead_one)
{
	IS_OK(plug() ?: board_set("zeros", SECOND) ?: begin(&self->session));
	IS_OK(board_set("ones", FIRST));
	EXPECT_RECORD(0, PSTAT_SAMPLE_DEAD);
	EXPECT_EQ(PSTAT_BRIDGE_DEAD, bridge_state());
}

TEST_F(board, one_controller_stops_answering)
{
	IS_OK(plug() ?: board_set("data_reads/value", "5000") ?: begin(&self->session));
	IS_OK(board_set("ones", SECOND));
	STEP("data_reads", 1000);
	EXPECT_RECORD(1000, PSTAT_SAMPLE_JUMPED);
	EXPECT_RECORD(1000, PSTAT_SAMPLE_JUMPED);
	EXPECT_EQ(PSTAT_BRIDGE_OK, bridge_state());

	/* What it holds on its return is a baseline, not traffic. */
	IS_OK(board_set("ones", "0"));
	EXPECT_RECORD(1000, PSTAT_SAMPLE_JUMPED);
	STEP("data_reads", 234);
	EXPECT_RECORD(1234, 0);
}

TEST_F(board, a_reset_adds_nothing)
{
	IS_OK(plug() ?: board_set("data_reads/value", "0x500000000") ?: begin(&self->session));
	STEP("data_reads", 1000);
	EXPECT_RECORD(1000, 0);
	IS_OK(board_set("data_reads/value", "7"));
	EXPECT_RECORD(1000, PSTAT_SAMPLE_JUMPED);
	STEP("data_reads", 234);
	EXPECT_RECORD(1234, 0);
}

/* The limit is 1 TiB/s, and a tenth of a second is always allowed for. */
TEST_F(board, only_an_impossible_rate_is_a_jump)
{
	const u64 possible = 100 * LINES_PER_GIB, impossible = 1024 * 1024 * LINES_PER_GIB;

	IS_OK(plug() ?: begin(&self->session));
	STEP("data_reads", possible);
	EXPECT_RECORD(possible, 0);
	STEP("data_reads", impossible);
	EXPECT_RECORD(possible + impossible, PSTAT_SAMPLE_JUMPED);
}

TEST_F(board, the_bridge_is_removed_while_counting)
{
	IS_OK(plug() ?: begin(&self->session));
	STEP("data_reads", 1000);
	IS_OK(board_set("device", "0"));
	STEP("data_reads", 50000);
	EXPECT_RECORD(1000, PSTAT_SAMPLE_DEAD);
	EXPECT_EQ(PSTAT_BRIDGE_REMOVED, bridge_state());

	IS_OK(board_set("device", ALDER_LAKE));
	STEP("data_reads", 234);
	EXPECT_RECORD(1234, PSTAT_SAMPLE_DEAD);
	EXPECT_RECORD(1234, 0);
}

TEST_F_TIMEOUT(board, a_suspend_is_no_jump, SLOW)
{
	struct session *session = &self->session;
	u64 value;

	IS_OK(plug() ?: board_set("data_reads/value", "0x500000000") ?: begin(session));
	STEP("data_reads", 1000);
	IS_OK(suspend_machine() ?: board_get("data_reads/value", &value));
	ASSERT_EQ(0, value);
	STEP("data_reads", 234);
	IS_OK(session_read(session));
	EXPECT_EQ(1234, session_value(session, 0, 0)->count);
	EXPECT_FALSE(session->flags_seen & PSTAT_SAMPLE_JUMPED);
}

TEST_HARNESS_MAIN
