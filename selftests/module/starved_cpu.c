// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU that a real-time task never leaves is still counted, and holds up no record.
 * It is late only if a counter is waiting for its turn, since that takes the thread.
 */
#include <sched.h>

#include "lib/fixtures.h"

static pid_t hog(int cpu)
{
	struct sched_param priority = { .sched_priority = 50 };
	int ready[2];
	pid_t child;
	char byte;

	if (pipe(ready))
		return -1;
	child = fork();
	if (!child) {
		alarm(25);
		if (run_on_cpu(cpu) || sched_setscheduler(0, SCHED_FIFO, &priority) ||
		    write(ready[1], "", 1) != 1)
			_exit(1);
		for (;;)
			;
	}
	close(ready[1]);
	return read(ready[0], &byte, 1) == 1 ? child : -1;
}

static void count_beside_hog(struct __test_metadata *_metadata, struct session *session, u64 cpus,
			     bool waiting)
{
	struct event_spec events[] = { instructions, { .type = PERF_TYPE_RAW, .config = 0xc4 } };
	const struct pstat_value *value;
	int last, late = 0;
	u64 before;
	pid_t child;

	events[0].cpus = cpus;
	events[1].cpus = cpus;
	ASSERT_EQ(0, board_set("counters", "1 %d", !waiting));
	ASSERT_EQ(0, run_on_cpu(0));
	ASSERT_EQ(0, session_begin(session, &(struct session_spec){
		.events = events, .nr_events = 2, .scope = PSTAT_SCOPE_CPU,
		.interval = MSEC(100) }));
	last = session->nr_buckets - 1;
	value = session_value(session, last, 0);

	child = hog(1);
	ASSERT_GT(child, 0);
	EXPECT_EQ(0, session_catch_up(session));
	before = value->enabled;
	for (int i = 0; i < 5; i++) {
		EXPECT_EQ(0, session_next(session));
		late += !!(session->flags[last] & PSTAT_SAMPLE_LATE);
	}
	/* A busy host can delay an interrupt, and that marks up to two records. */
	EXPECT_TRUE(waiting ? late == 5 : late <= 2) TH_LOG("%d were late", late);
	EXPECT_GT(value->enabled - before, MSEC(200));
	EXPECT_NEAR(value->running * 11 / 10, value->count);

	/* Neither waits for the hog to end. */
	EXPECT_EQ(0, session_read(session));
	EXPECT_EQ(0, session_command(session, PSTAT_CMD_CLOSE));
	EXPECT_EQ(0, waitpid(child, NULL, WNOHANG));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

TEST_F_TIMEOUT(board, among_others, SLOW)
{
	count_beside_hog(_metadata, &self->session, BIT(0) | BIT(1), false);
}

TEST_F_TIMEOUT(board, with_a_waiting_counter, SLOW)
{
	count_beside_hog(_metadata, &self->session, BIT(0) | BIT(1), true);
}

TEST_F_TIMEOUT(board, as_the_only_cpu, SLOW)
{
	count_beside_hog(_metadata, &self->session, BIT(1), true);
}

TEST_HARNESS_MAIN
