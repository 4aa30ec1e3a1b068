// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs come and go under hardware, software and uncore events.
 * guest: --board sapphirerapids --cpus 4 --sockets 2
 */
#include "lib/fixtures.h"

/* Controller 0 of each socket sees three quarters of a step. CPUs 2 and 3 are socket 1. */
#define LINES		4000
#define SEEN		3000
#define CAS_READ	0x0304

enum { HARDWARE, CLOCK, SWITCHES, CAS, IMC, EVENTS };

static int begin(struct session *session, enum pstat_scope scope, u64 interval)
{
	struct event_spec events[EVENTS] = { instructions, cpu_clock, context_switches };
	int err;

	/* This board has the kernel's kind of uncore PMU. Give it a bridge for ours too. */
	err = uncore_unload() ?: board_set("device", "0x0c00") ?: uncore_load();
	events[CAS] = pmu_event("uncore_imc_0", CAS_READ, BIT(2));
	events[IMC] = data_reads();
	return err ?: session_begin(session, &(struct session_spec){
		.events = events, .nr_events = EVENTS, .scope = scope, .interval = interval });
}

/* Counters are made a moment after their CPU is back. */
static int await_counting(struct session *session, int bucket, int event)
{
	int err = session_catch_up(session);
	u64 before = session_value(session, bucket, event)->enabled;

	for (int i = 0; i < 200 && !err; i++) {
		err = session_next(session);
		if (!err && session_value(session, bucket, event)->enabled > before)
			return session_catch_up(session);
	}
	return err ?: -ETIMEDOUT;
}

TEST_F_TIMEOUT(board, a_cpu_leaves_and_returns, SLOW)
{
	struct session *session = &self->session;
	struct pstat_value left[EVENTS];

	IS_OK(begin(session, PSTAT_SCOPE_CPU, MSEC(50)) ?: session_catch_up(session));
	IS_OK(set_cpu_online(1, false) ?: session_catch_up(session) ?: session_catch_up(session));
	memcpy(left, session_value(session, 1, 0), sizeof(left));
	EXPECT_GT(left[HARDWARE].count, 0);

	/* It keeps what it had, and the others go on. */
	IS_OK(await_counting(session, 3, HARDWARE));
	EXPECT_EQ(0, memcmp(left, session_value(session, 1, 0), sizeof(left)));

	IS_OK(set_cpu_online(1, true) ?: await_counting(session, 1, SWITCHES));
	IS_OK(session_read(session));
	for (int event = HARDWARE; event <= SWITCHES; event++)
		EXPECT_GT(session_value(session, 1, event)->count, left[event].count);
	EXPECT_LT(session_value(session, 1, HARDWARE)->enabled, session->time);
	EXPECT_NEAR(session_value(session, 1, HARDWARE)->enabled * 11 / 10,
		    session_value(session, 1, HARDWARE)->count);
	EXPECT_FALSE(session->flags_seen & (PSTAT_SAMPLE_PARTIAL | PSTAT_SAMPLE_DEAD));
	EXPECT_TRUE(session->flags_seen & PSTAT_SAMPLE_REJOINED);
}

TEST_F_TIMEOUT(board, an_uncore_event_moves_and_is_not_doubled, SLOW)
{
	struct session *session = &self->session;

	IS_OK(begin(session, PSTAT_SCOPE_CPU, MSEC(50)));
	STEP("data_reads", LINES);
	IS_OK(set_cpu_online(2, false) ?: session_catch_up(session));
	STEP("data_reads", LINES);
	IS_OK(await_counting(session, 2, CAS));
	IS_OK(set_cpu_online(2, true) ?: await_counting(session, 2, SWITCHES));
	STEP("data_reads", LINES);

	/* With the whole socket gone the event stops, and has to be made again. */
	IS_OK(set_cpu_online(2, false) ?: set_cpu_online(3, false));
	STEP("data_reads", LINES);
	IS_OK(set_cpu_online(2, true) ?: await_counting(session, 2, CAS));
	STEP("data_reads", LINES);

	IS_OK(session_read(session));
	EXPECT_EQ(4 * SEEN, session_value(session, 2, CAS)->count);
	EXPECT_EQ(5 * LINES, session_value(session, 0, IMC)->count);
}

TEST_F_TIMEOUT(board, a_session_starts_while_a_cpu_is_offline, SLOW)
{
	struct session *session = &self->session;

	IS_OK(set_cpu_online(3, false) ?: begin(session, PSTAT_SCOPE_SOCKET, MSEC(50)));
	ASSERT_EQ(3, session->nr_buckets);
	EXPECT_EQ(3, session->bucket_cpus[2]);
	IS_OK(session_catch_up(session));
	EXPECT_EQ(0, session_value(session, 2, HARDWARE)->enabled);

	IS_OK(set_cpu_online(3, true) ?: await_counting(session, 2, SWITCHES));
	EXPECT_GT(session_value(session, 2, HARDWARE)->count, 0);
}

TEST_F_TIMEOUT(board, records_go_on_with_every_cpu_of_the_session_offline, SLOW)
{
	struct session *session = &self->session;
	struct event_spec event = context_switches;

	event.cpus = BIT(1);
	IS_OK(session_begin(session, &(struct session_spec){
		.events = &event, .nr_events = 1, .interval = MSEC(50) }));
	IS_OK(set_cpu_online(1, false) ?: session_catch_up(session) ?: session_catch_up(session));
	IS_OK(set_cpu_online(1, true) ?: await_counting(session, 0, 0));
}

static void flap(int rounds)
{
	for (int i = 0; i < 2 * rounds; i++)
		if (set_cpu_online(1 + i / 2 % 3, i % 2))
			_exit(1);
	_exit(0);
}

/* Software events take the hotplug lock, so this is where lockdep would see an inversion. */
TEST_F_TIMEOUT(board, sessions_open_and_close_meanwhile, SLOW)
{
	const struct event_spec events[] = { context_switches, instructions };
	struct session *session = &self->session;
	static struct session brief;
	int status, steps = 0;
	pid_t child;

	IS_OK(begin(session, PSTAT_SCOPE_GLOBAL, MSEC(20)));
	child = fork();
	if (!child)
		flap(6);

	while (!waitpid(child, &status, WNOHANG)) {
		IS_OK(session_begin(&brief, &(struct session_spec){
			.events = events, .nr_events = 2, .interval = MSEC(20) }));
		EXPECT_EQ(0, brief.errors[0] | brief.errors[1]);
		IS_OK(session_next(&brief));
		session_disconnect(&brief);
		STEP("data_reads", LINES);
		steps++;
	}
	EXPECT_EQ(0, status);

	IS_OK(session_read(session));
	EXPECT_EQ(steps * LINES, session_value(session, 0, IMC)->count);
	EXPECT_NEAR(session_value(session, 0, HARDWARE)->enabled * 11 / 10,
		    session_value(session, 0, HARDWARE)->count);
}

TEST_HARNESS_MAIN
