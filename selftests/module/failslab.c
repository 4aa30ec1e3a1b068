// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of each command fails in turn. The command then fails cleanly
 * or does without; kmemleak, after the run, judges whether anything leaked.
 * guest: --kernel debug
 */
#include <fcntl.h>
#include <poll.h>

#include "lib/fixtures.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"

static int fail_nth;

static int prepare(void)
{
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	return write_text("N", FAILSLAB "ignore-gfp-wait") ?: write_text("0", FAILSLAB "verbose");
}

static void arm(int nth)
{
	dprintf(fail_nth, "%d", nth);
}

/* Returns whether the failure was injected. */
static bool disarm(void)
{
	char left[16] = "";

	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 1)
		abort();
	arm(0);
	return left[0] == '0';
}

/* Sending, which is netlink's own affair, is among the things that fail: that gives EIO. */
static bool is_clean_failure(int err)
{
	return err == -ENOMEM || err == -EIO;
}

TEST_F_TIMEOUT(board, open, SLOW)
{
	const struct event_spec events[] = { data_reads(), context_switches, instructions };
	const struct session_spec spec = { .events = events, .nr_events = 3, .interval = MSEC(50) };
	struct session *session = &self->session;
	int failures = 0;
	bool injected = true;

	IS_OK(prepare() ?: session_connect(session));
	for (int nth = 1; injected; nth++) {
		int err;

		arm(nth);
		err = session_open(session, &spec);
		injected = disarm();

		if (err) {
			ASSERT_TRUE(injected && is_clean_failure(err)) TH_LOG("%d: %d", nth, err);
			ASSERT_EQ(0, open_sessions());
			ASSERT_EQ(0, read_number("/sys/module/pstat_uncore/refcnt"));
			failures++;
			continue;
		}
		/* No event may pass for unsupported because memory was short. */
		ASSERT_EQ(0, session->errors[0] | session->errors[1] | session->errors[2]);
		IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	}
	/* The request, the session, lanes, samplers, the queue, five counters, two threads... */
	EXPECT_GE(failures, 15);
}

TEST_F_TIMEOUT(board, other_commands, SLOW)
{
	static const enum pstat_cmd commands[] = {
		PSTAT_CMD_DESCRIBE, PSTAT_CMD_START, PSTAT_CMD_PULL, PSTAT_CMD_READ, PSTAT_CMD_CLOSE
	};
	struct event_spec event = data_reads();
	const struct session_spec spec = { .events = &event, .nr_events = 1, .interval = MSEC(50) };
	struct session *session = &self->session;

	IS_OK(prepare());
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		bool injected = true;
		int nth;

		for (nth = 1; injected; nth++) {
			int err;

			IS_OK(session_begin(session, &spec));
			arm(nth);
			err = session_command(session, commands[i]);
			injected = disarm();
			ASSERT_TRUE(!err || (injected && is_clean_failure(err)));

			/* The session still counts. */
			if (err && commands[i] != PSTAT_CMD_CLOSE) {
				STEP("data_reads", 77);
				IS_OK(session_read(session));
				EXPECT_EQ(77, session_value(session, 0, 0)->count);
			}
			session_disconnect(session);
			ASSERT_EQ(0, open_sessions());
		}
		EXPECT_GT(nth, 2);
	}
}

/* Only the reply can fail once the counters are taken, and the next request then tells. */
TEST_F_TIMEOUT(board, attach, SLOW)
{
	struct event_spec event = data_reads();
	struct session *session = &self->session;
	bool injected = true;
	int nth;

	event.attached = true;
	IS_OK(prepare());
	for (nth = 1; injected; nth++) {
		int err, fd = open_counter(&event, 0, -1);

		IS_OK(session_open(session, &(struct session_spec){
			.events = &event, .nr_events = 1, .interval = MSEC(50) }));
		arm(nth);
		err = session_attach(session, 0, &fd);
		injected = disarm();
		ASSERT_TRUE(!err || (injected && is_clean_failure(err))) TH_LOG("%d: %d", nth, err);

		IS_OK(session_attach(session, 0, NULL));
		if (session->vacant_events)
			IS_OK(err ? session_attach(session, 0, &fd) : -EPROTO);
		close(fd);
		IS_OK(session_start(session));
		STEP("data_reads", 77);
		IS_OK(session_catch_up(session));
		EXPECT_EQ(77, session_value(session, 0, 0)->count);
		session_disconnect(session);
		ASSERT_EQ(0, read_number("/sys/module/pstat_uncore/refcnt"));
	}
	/* The request, the reply, the list of counters and the thread. */
	EXPECT_GT(nth, 4);
}

/* READY is made after the timer's interrupt, where nothing may wait for memory. */
TEST_F_TIMEOUT(board, ready_is_tried_again, SLOW)
{
	struct session *session = &self->session;
	struct pollfd ready = { .events = POLLIN };
	int woken;

	IS_OK(prepare() ?: write_text("Y", FAILSLAB "ignore-gfp-wait"));
	IS_OK(session_open(session, &(struct session_spec){
		.events = &instructions, .nr_events = 1, .interval = MSEC(500) }));
	ready.fd = nl_socket_get_fd(session->client.sock);
	IS_OK(write_text("-1", FAILSLAB "times") ?: write_text("100", FAILSLAB "probability"));
	woken = session_start(session) ?: poll(&ready, 1, 1200);
	IS_OK(write_text("0", FAILSLAB "probability"));
	EXPECT_EQ(0, woken);

	IS_OK(session_next(session));
	EXPECT_EQ(1, session->seq);
}

/* Loading allocates only through the kernel's own functions, many times in each. Ours run last. */
TEST_F_TIMEOUT(board, load, SLOW)
{
	char left[16] = "";
	int total, injected = 0, failures = 0;

	IS_OK(prepare() ?: set_other_cpus_online(false) ?: uncore_unload());
	arm(1000000);
	IS_OK(uncore_load());
	ASSERT_GT(pread(fail_nth, left, sizeof(left) - 1, 0), 0);
	arm(0);
	total = 1000000 - (int)strtol(left, NULL, 10);

	/* Loads differ in their number of allocations, so the first tries may come after the last. */
	for (int nth = total; nth > 0 && (injected < 30 || !failures); nth -= 4) {
		int err;

		IS_OK(uncore_unload());
		arm(nth);
		err = uncore_load();
		injected += disarm();
		failures += err != 0;
		EXPECT_EQ(!err, !access("/sys/bus/event_source/devices/" PSTAT_PMU_NAME, F_OK));
		EXPECT_EQ(err ? -ENOENT : 0, open_sessions());
	}
	EXPECT_GT(failures, 0);
}

TEST_HARNESS_MAIN
