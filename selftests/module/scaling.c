// SPDX-License-Identifier: GPL-2.0
/* Multiplexing is scaled for each CPU and interval, before the CPUs are added. */
#include "lib/fixtures.h"

#define EVENTS	4

/* Events of the board that need a general counter: 200 and 6 a microsecond. */
static const struct event_spec branches[] = {
	{ .type = PERF_TYPE_RAW, .config = 0xc4 }, { .type = PERF_TYPE_RAW, .config = 0xc5 }
};

static struct pstat_value delta(const struct pstat_value *now, const struct pstat_value *before)
{
	return (struct pstat_value){
		.count = now->count - before->count,
		.scaled = now->scaled - before->scaled,
		.enabled = now->enabled - before->enabled,
		.running = now->running - before->running,
		.starved = now->starved - before->starved,
	};
}

/* On demand, since then a record is exactly one reading of each CPU. */
TEST_F(board, each_interval_follows_the_formula)
{
	struct pstat_value before[2 * EVENTS] = { 0 };
	struct session *session = &self->session;
	int multiplexed = 0;

	IS_OK(board_set("counters", "all 1"));
	IS_OK(session_begin(session, &(struct session_spec){
		.events = branches, .nr_events = 2, .copies = 2, .scope = PSTAT_SCOPE_CPU }));

	for (int round = 0; round < 40; round++) {
		usleep(round * 1000);
		IS_OK(session_read(session));
		for (int i = 0; i < 2 * EVENTS; i++) {
			struct pstat_value d = delta(&session->values[i], &before[i]);
			u64 scaled = d.running ? (u128)d.count * d.enabled / d.running : 0;

			ASSERT_EQ(scaled, d.scaled);
			ASSERT_EQ(d.running ? 0 : d.enabled, d.starved);
			multiplexed += d.running && d.running < d.enabled;
			before[i] = session->values[i];
		}
	}
	EXPECT_GT(multiplexed, 0);
}

/*
 * CPU 0 is busy and has a quarter of a counter for each event; CPU 1 is idle and
 * has enough. Scaling their sum would give two fifths of the truth.
 */
TEST_F(board, a_busy_and_an_idle_cpu)
{
	struct event_spec events[EVENTS] = { branches[0], branches[1], branches[1], branches[1] };
	struct session *session = &self->session;
	const struct pstat_value *value;

	IS_OK(board_set("counters", "0 1") ?: board_set("speed", "1 0"));
	IS_OK(session_begin(session, &(struct session_spec){
		.events = events, .nr_events = EVENTS }));
	sleep(2);
	IS_OK(session_read(session));

	value = session_value(session, 0, 0);
	EXPECT_LT(value->running, value->enabled);
	EXPECT_GT(value->scaled, value->enabled / 2 / 5 * 8 / 10);
	EXPECT_LT(value->scaled, value->enabled / 2 / 5 * 12 / 10);
}

TEST_F(board, a_cpu_without_a_counter_is_starved)
{
	struct session *session = &self->session;
	const struct pstat_value *value;

	IS_OK(board_set("counters", "1 0"));
	IS_OK(session_begin(session, &(struct session_spec){
		.events = branches, .nr_events = 1, .interval = MSEC(50) }));
	IS_OK(session_catch_up(session) ?: session_read(session));

	value = session_value(session, 0, 0);
	EXPECT_GT(value->starved, 0);
	EXPECT_EQ(value->enabled, value->running + value->starved);
	EXPECT_EQ(value->count, value->scaled);
	EXPECT_NEAR(value->running / 5, value->count);
}

/* The product of count and enabled time is far beyond 64 bits. */
TEST_F(board, large_counts)
{
	struct session *session = &self->session;
	const struct pstat_value *value;

	IS_OK(board_set("counters", "all 1") ?: board_set("rate", "all c4 1000000000"));
	IS_OK(session_begin(session, &(struct session_spec){ .events = branches, .nr_events = 2 }));
	sleep(1);
	IS_OK(session_read(session));

	value = session_value(session, 0, 0);
	EXPECT_LT(value->running, value->enabled);
	EXPECT_NEAR((value->enabled - value->starved) * 1000000, value->scaled);
}

/* The board spends three quarters of its time in user mode. */
TEST_F(board, exclude_bits_reach_the_pmu)
{
	struct event_spec events[] = { branches[0], branches[0] };
	struct session *session = &self->session;

	events[0].exclude = PSTAT_EXCLUDE_KERNEL;
	events[1].exclude = PSTAT_EXCLUDE_USER;
	IS_OK(session_begin(session, &(struct session_spec){ .events = events, .nr_events = 2 }));
	usleep(100000);
	IS_OK(session_read(session));
	EXPECT_NEAR(session->values[0].enabled * 3 / 20, session->values[0].count);
	EXPECT_NEAR(session->values[1].enabled / 20, session->values[1].count);
}

TEST_HARNESS_MAIN
