// SPDX-License-Identifier: GPL-2.0
/*
 * While a CPU's counters all fit, its thread sleeps, and the timer gives the times that perf has.
 * guest: --icount
 */
#include <glob.h>

#include "lib/fixtures.h"
#include "source/perf/attr.h"

#define RECORDS	20

/* 200 and 6 a microsecond, on general counters. */
static const struct event_spec branches = { .type = PERF_TYPE_RAW, .config = 0xc4 };
static const struct event_spec misses = { .type = PERF_TYPE_RAW, .config = 0xc5 };

static long sleeps_in(const char *status_path)
{
	FILE *status = fopen(status_path, "re");
	long sleeps = -1;
	char line[256];

	if (!status)
		return -1;
	if (fgets(line, sizeof(line), status) && !strcmp(line, "Name:\tpstat/0\n"))
		while (fgets(line, sizeof(line), status))
			if (skip_prefix(line, "voluntary_ctxt_switches:"))
				sleeps = strtol(strchr(line, '\t'), NULL, 10);
	fclose(status);
	return sleeps;
}

/* How often the sampler's thread has gone to sleep, or -1 if there is none. */
static long thread_sleeps(void)
{
	long sleeps = -1;
	glob_t tasks;

	if (glob("/proc/[0-9]*/status", 0, NULL, &tasks))
		return -1;
	for (size_t i = 0; sleeps < 0 && i < tasks.gl_pathc; i++)
		sleeps = sleeps_in(tasks.gl_pathv[i]);
	globfree(&tasks);
	return sleeps;
}

/* Holds each record against the board's rate, and returns how often the thread ran meanwhile. */
static long check_records(struct __test_metadata *_metadata, struct session *session, bool fit)
{
	const struct pstat_value *value = session_value(session, 0, 0);
	long sleeps;

	EXPECT_EQ(0, session_catch_up(session));
	sleeps = thread_sleeps();
	EXPECT_GT(sleeps, 0);
	for (int i = 0; i < RECORDS; i++) {
		struct pstat_value before = *value;
		u64 time = session->time;

		EXPECT_EQ(0, session_next(session));
		EXPECT_EQ(0, session->flags[0]);
		EXPECT_NEAR(session->time - time, value->enabled - before.enabled);
		EXPECT_NEAR((value->enabled - before.enabled) / 5, value->scaled - before.scaled);
		EXPECT_EQ(fit, value->running - before.running == value->enabled - before.enabled);
	}
	return thread_sleeps() - sleeps;
}

TEST_F_TIMEOUT(board, the_thread_runs_only_while_others_take_counters, SLOW)
{
	const struct event_spec events[] = { branches, instructions, context_switches, data_reads() };
	struct session *session = &self->session;
	int rival;

	IS_OK(board_set("counters", "all 1"));
	IS_OK(session_begin(session, &(struct session_spec){
		.events = events, .nr_events = ARRAY_SIZE(events), .interval = MSEC(200) }));
	EXPECT_EQ(0, check_records(_metadata, session, true));

	rival = open_counter(&misses, 0, -1);
	ASSERT_GE(rival, 0);
	EXPECT_GT(check_records(_metadata, session, false), 0);
	close(rival);
	EXPECT_EQ(0, check_records(_metadata, session, true));
}

/* The counter is off the PMU for a while between two ticks, and on it at both. */
TEST_F_TIMEOUT(board, time_lost_between_two_ticks_is_seen, SLOW)
{
	struct perf_event_attr pinned = {
		.size = sizeof(pinned), .type = misses.type, .config = misses.config, .pinned = 1
	};
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = branches.type, .config = branches.config,
		.read_format = READ_TIMES,
	};
	const struct event_spec event = { .attached = true };
	struct session *session = &self->session;
	const struct pstat_value *value;
	u64 perfs[3];
	long sleeps;
	int fd, rival;

	IS_OK(board_set("counters", "all 1"));
	fd = attr_open(&attr, -1, 0, -1, 0);
	IS_OK(session_open(session, &(struct session_spec){
		.events = &event, .nr_events = 1, .interval = MSEC(2000) }));
	IS_OK(session_attach(session, 0, &fd) ?: session_start(session) ?: usleep(10000));
	sleeps = thread_sleeps();
	rival = attr_open(&pinned, -1, 0, -1, 0);
	usleep(500000);
	close(rival);

	IS_OK(session_next(session));
	ASSERT_EQ(sizeof(perfs), read(fd, perfs, sizeof(perfs)));
	value = session_value(session, 0, 0);
	EXPECT_EQ(sleeps, thread_sleeps());
	EXPECT_GE(value->enabled - value->running, MSEC(500));
	EXPECT_EQ(perfs[1] - perfs[2], value->enabled - value->running);
	EXPECT_NEAR(MSEC(2000) / 5, value->scaled);
	close(fd);
}

TEST_HARNESS_MAIN
