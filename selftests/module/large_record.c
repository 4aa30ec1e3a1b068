// SPDX-License-Identifier: GPL-2.0
/*
 * A record that is too large for one message arrives whole and in order.
 * guest: --cpus 4 --threads 2
 */
#include "lib/fixtures.h"

TEST_F_TIMEOUT(board, spans_messages, SLOW)
{
	const struct event_spec events[] = {
		pmu_event(PSTAT_PMU_NAME, 0x01, 0), pmu_event(PSTAT_PMU_NAME, 0x02, 0)
	};
	struct session *session = &self->session;

	IS_OK(session_begin(session, &(struct session_spec){
		.events = events, .nr_events = 2, .copies = 128, .scope = PSTAT_SCOPE_CPU,
		.interval = MSEC(200) }));
	ASSERT_GT(sizeof(struct pstat_value) * 256 * session->nr_buckets, PSTAT_MAX_MESSAGE);
	STEP("data_reads", 111);
	STEP("data_writes", 222);

	IS_OK(session_next(session));
	EXPECT_EQ(2, session->replies);

	/* With several queued, a message holds the end of one and the start of the next. */
	sleep(1);
	IS_OK(session_catch_up(session) ?: session_read(session));
	for (int bucket = 0; bucket < session->nr_buckets; bucket++)
		for (int event = 0; event < 256; event++)
			ASSERT_EQ(event % 2 ? 222 : 111, session_value(session, bucket, event)->count);
}

TEST_F_TIMEOUT(board, reads_that_outrun_their_replies_fill_the_queue, SLOW)
{
	struct session *session = &self->session;
	int err = 0;

	IS_OK(session_begin(session, &(struct session_spec){
		.events = &context_switches, .nr_events = 1, .copies = 256,
		.scope = PSTAT_SCOPE_CPU }));
	for (int i = 0; i < 100 && !err; i++)
		err = session_command(session, PSTAT_CMD_READ);
	EXPECT_EQ(-EBUSY, err);
	EXPECT_TRUE(says(session, "queue is full"));

	IS_OK(session_command(session, PSTAT_CMD_PULL) ?: session_command(session, PSTAT_CMD_PULL));
	IS_OK(session_command(session, PSTAT_CMD_READ));
}

TEST_HARNESS_MAIN
