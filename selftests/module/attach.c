// SPDX-License-Identifier: GPL-2.0
/*
 * Counters that the client opens and attaches: a slots group, through hotplug, sleep and death.
 * guest: --board sapphirerapids --cpus 4 --sockets 2
 */
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/fixtures.h"

#define CPUS		4
#define CAS_READ	0x0304
/* Controller 0 of each socket sees three quarters of a step. CPUs 2 and 3 are socket 1. */
#define LINES		4000
#define SEEN		3000
/* 31% and 45%. */
#define RETIRING_BYTE	79
#define BACKEND_BYTE	115

enum { SLOTS, RETIRING, BACKEND, CAS, CLOCK, EVENTS };

#define GROUP		(BIT(SLOTS) | BIT(RETIRING) | BIT(BACKEND))

static struct event_spec events[EVENTS];

/* The clock is the module's own counter, so the session has both kinds. */
static int open_session(struct session *session, u64 interval)
{
	events[SLOTS] = pmu_event("cpu", 0x0400, 0);
	events[RETIRING] = pmu_event("cpu", 0x8000, 0);
	events[BACKEND] = pmu_event("cpu", 0x8300, 0);
	events[CAS] = pmu_event("uncore_imc_0", CAS_READ, BIT(2));
	events[CLOCK] = cpu_clock;
	for (int i = 0; i < CLOCK; i++)
		events[i].attached = true;
	return session_open(session, &(struct session_spec){
		.events = events, .nr_events = EVENTS, .scope = PSTAT_SCOPE_CPU, .interval = interval });
}

static int fill(struct session *session)
{
	int err = 0;

	for (int cpu = 0; !err && cpu < CPUS; cpu++) {
		err = session_attach(session, cpu, NULL);
		if (!err && session->vacant_events & BIT(CAS))
			err = session_attach_group(session, cpu, events, BIT(CAS));
		if (!err && session->vacant_events)
			err = session_attach_group(session, cpu, events, GROUP);
	}
	return err;
}

static int begin(struct session *session, u64 interval)
{
	return open_session(session, interval) ?: fill(session) ?: session_start(session);
}

static int await_vacant(struct session *session, u64 cpus)
{
	int err = 0;

	for (int i = 0; i < 200 && !err; i++) {
		err = session_next(session);
		if (session->vacant_cpus == cpus)
			return err ?: session_catch_up(session);
	}
	return err ?: -ETIMEDOUT;
}

/* The slots of @ns, at 6 or 5 a nanosecond, for which the metrics register has @byte of 255. */
static u64 share(u64 ns, unsigned int byte)
{
	const char *board = getenv("PSTAT_BOARD");

	return ns * (board && strstr(board, "icelake") ? 5 : 6) * byte / 255;
}

static void check_shares(struct __test_metadata *_metadata, const struct session *session, int cpu)
{
	u64 enabled = session_value(session, cpu, SLOTS)->enabled;

	EXPECT_GT(enabled, 0);
	EXPECT_EQ(enabled, session_value(session, cpu, RETIRING)->running);
	EXPECT_NEAR(share(enabled, RETIRING_BYTE), session_value(session, cpu, RETIRING)->count);
	EXPECT_NEAR(share(enabled, BACKEND_BYTE), session_value(session, cpu, BACKEND)->scaled);
}

TEST_F_TIMEOUT(board, a_group_counts_after_its_descriptors_are_closed, SLOW)
{
	struct session *session = &self->session;

	IS_OK(begin(session, MSEC(50)));
	STEP("data_reads", LINES);
	sleep(1);
	IS_OK(session_read(session));
	for (int cpu = 0; cpu < CPUS; cpu++)
		check_shares(_metadata, session, cpu);
	EXPECT_EQ(SEEN, session_value(session, 2, CAS)->count);
	EXPECT_EQ(0, session->vacant_cpus);
	EXPECT_EQ(0, session->flags_seen & (PSTAT_SAMPLE_PARTIAL | PSTAT_SAMPLE_REJOINED));
}

TEST_F_TIMEOUT(board, places_that_were_never_filled_are_flagged, SLOW)
{
	struct session *session = &self->session;

	IS_OK(open_session(session, 0) ?: session_attach_group(session, 1, events, GROUP));
	EXPECT_EQ(0, session->vacant_events);
	IS_OK(session_attach(session, 2, NULL));
	EXPECT_EQ(GROUP | BIT(CAS), session->vacant_events);

	IS_OK(session_start(session) ?: session_read(session));
	EXPECT_EQ(BIT(0) | BIT(2) | BIT(3), session->vacant_cpus);
	for (int cpu = 0; cpu < CPUS; cpu++)
		EXPECT_EQ(cpu == 1 ? 0 : PSTAT_SAMPLE_PARTIAL, session->flags[cpu]);
}

static int open_pinned(const struct event_spec *event, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = event->type, .config = event->config, .pinned = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Its times stop with it, so on a large machine nothing else would show in the sum. */
TEST_F_TIMEOUT(board, a_pinned_event_without_a_counter_makes_its_sum_partial, SLOW)
{
	struct event_spec issued = pmu_event("cpu", 0x01ae, BIT(1));
	struct session *session = &self->session;
	int ours, theirs;

	issued.attached = true;
	IS_OK(board_set("counters", "1 1"));
	/* Of two pinned events, the older gets the counter. */
	theirs = open_pinned(&issued, 1);
	ioctl(theirs, PERF_EVENT_IOC_DISABLE, 0);
	ours = open_pinned(&issued, 1);
	IS_OK(session_open(session, &(struct session_spec){ .events = &issued, .nr_events = 1 }) ?:
	      session_attach(session, 1, &ours) ?: session_start(session) ?: session_mark(session));
	EXPECT_EQ(0, session->flags_seen & PSTAT_SAMPLE_PARTIAL);

	ioctl(theirs, PERF_EVENT_IOC_ENABLE, 0);
	IS_OK(session_read(session));
	EXPECT_EQ(PSTAT_SAMPLE_PARTIAL, session->flags[0] & PSTAT_SAMPLE_PARTIAL);
	close(theirs);
	close(ours);
}

TEST_F_TIMEOUT(board, a_cpu_that_returns_is_vacant_until_it_is_filled, SLOW)
{
	struct session *session = &self->session;
	u64 left;

	IS_OK(begin(session, MSEC(50)) ?: session_catch_up(session));
	IS_OK(set_cpu_online(2, false) ?: session_catch_up(session) ?: session_catch_up(session));
	EXPECT_EQ(0, session->vacant_cpus);
	STEP("data_reads", LINES);

	IS_OK(set_cpu_online(2, true) ?: await_vacant(session, BIT(2)) ?: session_catch_up(session));
	EXPECT_TRUE(session->flags[2] & PSTAT_SAMPLE_REJOINED);
	left = session_value(session, 2, SLOTS)->count;
	/* The uncore counter has moved to CPU 3, and must not be doubled. */
	IS_OK(session_attach(session, 2, NULL));
	EXPECT_EQ(GROUP, session->vacant_events);

	IS_OK(fill(session) ?: await_vacant(session, 0) ?: session_catch_up(session));
	EXPECT_FALSE(session->flags[2] & PSTAT_SAMPLE_REJOINED);
	STEP("data_reads", LINES);
	IS_OK(session_read(session));
	EXPECT_GT(session_value(session, 2, SLOTS)->count, left);
	EXPECT_NEAR(share(session_value(session, 2, RETIRING)->running, RETIRING_BYTE),
		    session_value(session, 2, RETIRING)->count);
	EXPECT_EQ(2 * SEEN, session_value(session, 2, CAS)->count);
	EXPECT_FALSE(session->flags_seen & PSTAT_SAMPLE_PARTIAL);
}

TEST_F_TIMEOUT(board, a_resume_wakes_a_client_that_has_no_interval, SLOW)
{
	struct session *session = &self->session;
	struct pollfd ready = { .events = POLLIN };

	IS_OK(begin(session, 0));
	ready.fd = nl_socket_get_fd(session->client.sock);
	STEP("data_reads", LINES);
	EXPECT_EQ(0, poll(&ready, 1, 0));
	IS_OK(suspend_machine());
	ASSERT_EQ(1, poll(&ready, 1, 30000));

	IS_OK(session_mark(session));
	EXPECT_EQ(BIT(CPUS) - 1, session->vacant_cpus);
	EXPECT_TRUE(session->flags[0] & PSTAT_SAMPLE_PARTIAL);
	IS_OK(fill(session) ?: session_mark(session) ?: session_mark(session));
	EXPECT_EQ(PSTAT_SAMPLE_MARK, session->flags[0]);

	STEP("data_reads", LINES);
	IS_OK(session_read(session));
	EXPECT_EQ(2 * SEEN, session_value(session, 2, CAS)->count);
	for (int cpu = 0; cpu < CPUS; cpu++)
		check_shares(_metadata, session, cpu);
}

TEST_F_TIMEOUT(board, the_client_may_stop_and_reset_what_it_has_attached, SLOW)
{
	struct event_spec event = instructions;
	struct session *session = &self->session;
	const struct pstat_value *value;
	struct pstat_value before;
	int fd;

	event.attached = true;
	event.cpus = BIT(1);
	fd = open_counter(&event, 1, -1);
	IS_OK(session_open(session, &(struct session_spec){
		.events = &event, .nr_events = 1, .interval = MSEC(50) }));
	IS_OK(session_attach(session, 1, &fd) ?: session_start(session) ?: session_catch_up(session));
	value = session_value(session, 0, 0);

	IS_OK(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ?: session_catch_up(session));
	before = *value;
	IS_OK(session_catch_up(session));
	EXPECT_EQ(before.enabled, value->enabled);
	EXPECT_FALSE(session->flags_seen & PSTAT_SAMPLE_PARTIAL);

	IS_OK(ioctl(fd, PERF_EVENT_IOC_RESET, 0) ?: session_catch_up(session));
	EXPECT_EQ(before.count, value->count);
	EXPECT_TRUE(session->flags_seen & PSTAT_SAMPLE_PARTIAL);

	IS_OK(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ?: usleep(500000) ?: session_read(session));
	EXPECT_NEAR((value->enabled - before.enabled) * 11 / 10, value->count - before.count);
	close(fd);
}

static void keep_beginning(struct session *session)
{
	while (!begin(session, MSEC(5)) && !session_next(session))
		session_disconnect(session);
	_exit(1);
}

/* An event that was not let go would hold the board's module, or keep a core's counter going. */
TEST_F_TIMEOUT(board, the_client_may_die_at_any_moment, SLOW)
{
	u64 begun = clock_ns(CLOCK_MONOTONIC), life;

	IS_OK(begin(&self->session, MSEC(5)) ?: session_next(&self->session));
	session_disconnect(&self->session);
	life = clock_ns(CLOCK_MONOTONIC) - begun;
	srandom(1);
	for (int round = 0; round < (getenv("PSTAT_LONG") ? 60 : 12); round++) {
		pid_t child = fork();
		int status;

		if (!child)
			keep_beginning(&self->session);
		usleep(life / 1000 * (random() % 1000) / 1000);
		kill(child, SIGKILL);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(SIGKILL, status);
		ASSERT_EQ(0, open_sessions());
	}
	IS_OK(uncore_unload());
	EXPECT_EQ(0, read_number("/sys/module/pstat_board/refcnt"));
	EXPECT_EQ(0, read_number("/sys/kernel/debug/pstat_board/counting"));
}

TEST_HARNESS_MAIN
