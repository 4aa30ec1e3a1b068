// SPDX-License-Identifier: GPL-2.0
/* A session reads the fast way, unless one of its counters then differs from perf's reading. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/fixtures.h"
#include "source/perf/attr.h"

#define RECORDS	3
#define STARTS	20

/* As in selftests/board/skewed.c. */
enum skew { SKEW_NONE, SKEW_STALE_COUNT, SKEW_COUNT, SKEW_ENABLED, SKEW_RUNNING };

static const struct event_spec attached = { .attached = true, .cpus = 1 };

FIXTURE(skewed) {
	struct session session;
};

FIXTURE_SETUP(skewed)
{
	const char *path = getenv("PSTAT_SKEWED_KO");
	int fd;

	if (!path || !board_present())
		SKIP(return, "needs the modelled board of scripts/vm");
	fd = open(path, O_RDONLY | O_CLOEXEC);
	IS_OK(syscall(SYS_finit_module, fd, "", 0));
	close(fd);
	/* Emulated CPUs take turns, so a reading of another one can last too long to tell much. */
	IS_OK(board_imc_stop() ?: uncore_load() ?: run_on_cpu(0));
	module_log();
}

FIXTURE_TEARDOWN(skewed)
{
	/* CLOSE lets go of the counters before it returns. */
	session_command(&self->session, PSTAT_CMD_CLOSE);
	session_disconnect(&self->session);
	EXPECT_EQ(0, board_reset());
	EXPECT_EQ(0, syscall(SYS_delete_module, "pstat_skewed", O_NONBLOCK));
}

static int module_readout(void)
{
	struct module_description description;

	return describe(&description) ?: description.readout;
}

/* As the last reply with samples has it. */
static int session_readout(struct session *session)
{
	struct nlattr *attr = nlmsg_find_attr(&session->reply.header, GENL_HDRLEN, PSTAT_A_READOUT);

	return attr ? (int)nla_get_u32(attr) : PSTAT_READOUT_FAST;
}

static int open_skewed(enum skew skew, u64 config1, bool disabled)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = pmu_event("skewed", 0, 0).type, .config = skew,
		.config1 = config1, .disabled = disabled,
	};

	return attr_open(&attr, -1, 0, -1, 0);
}

/* A fast reading of the first event would lag its running time by an interval, or be 0. */
static void check_slow_records(struct __test_metadata *_metadata, struct session *session)
{
	const struct pstat_value *value = session_value(session, 0, 0);

	for (int i = 0; i < RECORDS; i++) {
		ASSERT_EQ(0, session_next(session));
		EXPECT_EQ(PSTAT_READOUT_SLOW, session_readout(session));
		EXPECT_GT(value->count, 0);
		EXPECT_EQ(value->running, value->count);
		EXPECT_EQ(value->enabled, value->scaled);
	}
	EXPECT_EQ(0, session->flags_seen & ~(PSTAT_SAMPLE_LATE | PSTAT_SAMPLE_MERGED));
}

TEST_F_TIMEOUT(skewed, multiplexed_counters_and_groups_are_read_fast, SLOW)
{
	struct event_spec events[] = {
		{ .type = PERF_TYPE_RAW, .config = 0xc4, .attached = true },
		{ .type = PERF_TYPE_RAW, .config = 0xc5, .attached = true },
		{ .type = PERF_TYPE_RAW, .config = 0xc4 },
		{ .type = PERF_TYPE_RAW, .config = 0xc5 },
		instructions, cpu_clock, context_switches, data_reads(), pmu_event("power", 2, 1),
	};
	struct session *session = &self->session;

	IS_OK(board_set("counters", "all 2"));
	for (int i = 0; i < STARTS; i++) {
		IS_OK(session_open(session, &(struct session_spec){
			.events = events, .nr_events = ARRAY_SIZE(events) }));
		for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
			IS_OK(session_attach_group(session, cpu, events, 0x3));
		IS_OK(session_start(session) ?: session_read(session));
		EXPECT_EQ(PSTAT_READOUT_FAST, session_readout(session));
		IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	}
	EXPECT_EQ(PSTAT_READOUT_FAST, module_readout());
	EXPECT_STREQ("", module_log());
}

/* Some of these periods are about as long as a reading, and so end in the middle of a check. */
TEST_F_TIMEOUT(skewed, a_count_that_seldom_moves_is_not_stale, SLOW)
{
	struct session *session = &self->session;

	for (int i = 0; i < STARTS * 10; i++) {
		int fd = open_skewed(SKEW_NONE, 10 + i % 10, false);

		IS_OK(session_open(session, &(struct session_spec){
			.events = &attached, .nr_events = 1 }));
		IS_OK(session_attach(session, 0, &fd) ?: session_command(session, PSTAT_CMD_CLOSE));
		close(fd);
	}
	EXPECT_EQ(PSTAT_READOUT_FAST, module_readout());
}

TEST_F_TIMEOUT(skewed, a_wrong_count_is_left_to_perf, SLOW)
{
	struct session *session = &self->session;
	const char *log;

	for (enum skew skew = SKEW_STALE_COUNT; skew <= SKEW_COUNT; skew++) {
		const struct event_spec events[] = { pmu_event("skewed", skew, 1), data_reads() };

		IS_OK(session_begin(session, &(struct session_spec){
			.events = events, .nr_events = ARRAY_SIZE(events), .interval = MSEC(20) }));
		STEP("data_reads", 1234);
		check_slow_records(_metadata, session);
		IS_OK(session_read(session));
		EXPECT_EQ(1234, session_value(session, 0, 1)->count);
		IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	}
	EXPECT_EQ(PSTAT_READOUT_SLOW, module_readout());

	log = module_log();
	EXPECT_TRUE(strstr(log, "PMU skewed differ"));
	EXPECT_EQ(strchr(log, '\n'), strrchr(log, '\n'));
}

TEST_F_TIMEOUT(skewed, a_wrong_time_is_left_to_perf, SLOW)
{
	struct session *session = &self->session;

	for (enum skew skew = SKEW_ENABLED; skew <= SKEW_RUNNING; skew++) {
		const struct event_spec event = pmu_event("skewed", skew, 1);
		const struct pstat_value *value;

		IS_OK(session_begin(session, &(struct session_spec){
			.events = &event, .nr_events = 1 }) ?: session_read(session));
		value = session_value(session, 0, 0);
		EXPECT_EQ(PSTAT_READOUT_SLOW, session_readout(session));
		EXPECT_GT(value->running, 0);
		EXPECT_EQ(value->running, value->enabled);
		EXPECT_LT(value->enabled, clock_ns(CLOCK_MONOTONIC) - session->started_after);
		IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	}
}

TEST_F_TIMEOUT(skewed, a_counter_that_is_enabled_late_is_checked_at_the_start, SLOW)
{
	int fd = open_skewed(SKEW_COUNT, 0, true);
	struct session *session = &self->session;

	IS_OK(session_open(session, &(struct session_spec){
		.events = &attached, .nr_events = 1, .interval = MSEC(20) }));
	IS_OK(session_attach(session, 0, &fd));
	EXPECT_EQ(PSTAT_READOUT_FAST, module_readout());
	IS_OK(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ?: close(fd) ?: session_start(session));
	check_slow_records(_metadata, session);
}

TEST_F_TIMEOUT(skewed, a_counter_that_is_attached_late_is_checked, SLOW)
{
	const struct event_spec events[] = { attached, cpu_clock };
	int fds[] = { open_skewed(SKEW_STALE_COUNT, 0, false), PSTAT_NO_FD };
	struct session *session = &self->session;
	const struct pstat_value *value;

	IS_OK(session_begin(session, &(struct session_spec){
		.events = events, .nr_events = ARRAY_SIZE(events) }) ?: session_mark(session));
	EXPECT_EQ(PSTAT_READOUT_FAST, session_readout(session));
	IS_OK(session_attach(session, 0, fds) ?: close(fds[0]) ?: session_read(session));
	EXPECT_EQ(PSTAT_READOUT_SLOW, session_readout(session));
	value = session_value(session, 0, 0);
	EXPECT_GT(value->count, 0);
	EXPECT_EQ(value->running, value->count);
}

TEST_F_TIMEOUT(skewed, other_sessions_stay_fast, SLOW)
{
	const struct event_spec event = pmu_event("skewed", SKEW_COUNT, 1);
	struct session *session = &self->session;

	IS_OK(session_open(session, &(struct session_spec){ .events = &event, .nr_events = 1 }));
	EXPECT_EQ(PSTAT_READOUT_SLOW, module_readout());
	IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	IS_OK(session_begin(session, &(struct session_spec){
		.events = &cpu_clock, .nr_events = 1 }) ?: session_read(session));
	EXPECT_EQ(PSTAT_READOUT_FAST, session_readout(session));
}

TEST_HARNESS_MAIN
