// SPDX-License-Identifier: GPL-2.0
/* While the memory controller is dead or removed, its counts stand still and say so. */
#include "lib/fixtures.h"

/* The memory event is on CPU 0, and so in bucket 0 alone. */
static int begin(struct session *session)
{
	const struct event_spec events[] = { data_reads(), cpu_clock };

	return session_begin(session, &(struct session_spec){
		.events = events, .nr_events = 2, .scope = PSTAT_SCOPE_CPU });
}

static int bridge_state(void)
{
	struct module_description description = { 0 };

	return describe(&description) ?: (int)description.bridge_state;
}

static void expect_record(struct __test_metadata *_metadata, struct session *session, u64 count,
			  u32 flags)
{
	ASSERT_EQ(0, session_read(session));
	EXPECT_EQ(count, session_value(session, 0, 0)->count);
	EXPECT_EQ(flags, session->flags[0]);
	EXPECT_EQ(0, session->flags[1]);
}

TEST_F(board, all_five_read_all_ones)
{
	struct session *session = &self->session;

	IS_OK(begin(session));
	STEP("data_reads", 1000);
	expect_record(_metadata, session, 1000, 0);

	/* The model writes its registers one by one, so keep the module from looking meanwhile. */
	IS_OK(set_other_cpus_online(false) ?: board_set("dead", "1"));
	STEP("data_reads", 50000);
	expect_record(_metadata, session, 1000, PSTAT_SAMPLE_DEAD);
	expect_record(_metadata, session, 1000, PSTAT_SAMPLE_DEAD);
	EXPECT_EQ(PSTAT_BRIDGE_DEAD, bridge_state());

	/* What it holds on its return is a baseline, not traffic. */
	IS_OK(board_set("dead", "0"));
	expect_record(_metadata, session, 1000, PSTAT_SAMPLE_DEAD);
	STEP("data_reads", 234);
	expect_record(_metadata, session, 1234, 0);
	EXPECT_EQ(PSTAT_BRIDGE_OK, bridge_state());
}

TEST_F(board, one_register_of_all_ones_is_a_count)
{
	struct session *session = &self->session;

	IS_OK(board_set("data_reads/value", "0xffffff00") ?: begin(session));
	STEP("data_reads", 0xff);
	expect_record(_metadata, session, 0xff, 0);
	STEP("data_reads", 1);
	expect_record(_metadata, session, 0x100, 0);
}

TEST_F(board, a_register_that_is_reset_has_jumped)
{
	struct session *session = &self->session;

	IS_OK(board_set("data_reads/value", "1000") ?: begin(session));
	IS_OK(board_set("data_reads/value", "0"));
	expect_record(_metadata, session, (1ULL << 32) - 1000, PSTAT_SAMPLE_JUMPED);
	STEP("data_reads", 1000);
	expect_record(_metadata, session, 1ULL << 32, 0);
}

TEST_F(board, the_bridge_is_removed_while_counting)
{
	struct session *session = &self->session;

	IS_OK(begin(session));
	STEP("data_reads", 1000);
	IS_OK(write_text("1", "/sys/bus/pci/devices/0000:00:00.0/remove"));
	STEP("data_reads", 50000);
	expect_record(_metadata, session, 1000, PSTAT_SAMPLE_DEAD);
	EXPECT_EQ(PSTAT_BRIDGE_REMOVED, bridge_state());

	/* Another bridge in its place is not the one that was mapped. */
	IS_OK(board_set("device", "0x1604"));
	EXPECT_EQ(PSTAT_BRIDGE_REMOVED, bridge_state());

	IS_OK(board_set("device", "0x0c00"));
	STEP("data_reads", 234);
	expect_record(_metadata, session, 1234, PSTAT_SAMPLE_DEAD);
	expect_record(_metadata, session, 1234, 0);
}

TEST_HARNESS_MAIN
