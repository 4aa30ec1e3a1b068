// SPDX-License-Identifier: GPL-2.0
/* Each wrong request gets the errno that pstat.h promises, and a text that names the cause. */
#include "lib/fixtures.h"
#include "pstat_version.h"

static const struct session_spec one_event = { .events = &cpu_clock, .nr_events = 1 };

static int open_one(struct session *session, struct event_spec event)
{
	return session_open(session, &(struct session_spec){ .events = &event, .nr_events = 1 });
}

TEST_F(module, describe_gives_versions_and_limits)
{
	struct module_description description;

	IS_OK(describe(&description));
	EXPECT_EQ(1, description.protocol);
	EXPECT_STREQ(PSTAT_VERSION, description.version);
	EXPECT_TRUE(description.can_attach);
	EXPECT_EQ(256, description.limits[PSTAT_A_LIMIT_EVENTS]);
	EXPECT_EQ(64, description.limits[PSTAT_A_LIMIT_SESSIONS]);
	EXPECT_EQ(MSEC(1), description.limits[PSTAT_A_LIMIT_MIN_INTERVAL]);
	EXPECT_GE(description.limits[PSTAT_A_LIMIT_CPUS], 1024);
	EXPECT_GE(description.limits[PSTAT_A_LIMIT_COUNTERS], 1024 * 64);
}

TEST_F(module, commands_out_of_order)
{
	struct session *session = &self->session;

	for (int cmd = PSTAT_CMD_START; cmd <= PSTAT_CMD_CLOSE; cmd++) {
		EXPECT_EQ(-ENOTCONN, session_command(session, cmd));
		EXPECT_TRUE(says(session, "no session"));
	}

	IS_OK(session_open(session, &one_event));
	EXPECT_EQ(-EEXIST, session_open(session, &one_event));
	EXPECT_TRUE(says(session, "already has a session"));
	EXPECT_EQ(-EINVAL, session_command(session, PSTAT_CMD_READ));
	EXPECT_TRUE(says(session, "not been started"));

	/* None of that harmed the session, and the socket can have another after it. */
	IS_OK(session_start(session) ?: session_read(session));
	IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	EXPECT_EQ(-ENOTCONN, session_command(session, PSTAT_CMD_PULL));
	IS_OK(session_open(session, &one_event));
}

TEST_F(module, unknown_commands_and_attributes)
{
	struct session *session = &self->session;
	struct nl_msg *request;

	EXPECT_EQ(-EOPNOTSUPP, session_command(session, PSTAT_CMD_READY));
	EXPECT_EQ(-EOPNOTSUPP, session_command(session, PSTAT_CMD_MAX + 1));

	request = client_request(&session->client, PSTAT_CMD_PULL, 0);
	nlmsg_hdr(request)->nlmsg_flags |= NLM_F_DUMP;
	EXPECT_EQ(-EOPNOTSUPP, session_call(session, request));

	for (int cmd = PSTAT_CMD_DESCRIBE; cmd <= PSTAT_CMD_CLOSE; cmd++) {
		request = session_request(session, &one_event);
		genlmsg_hdr(nlmsg_hdr(request))->cmd = cmd;
		nla_put_u32(request, PSTAT_A_MAX + 1, 0);
		EXPECT_EQ(-EINVAL, session_call(session, request));
		EXPECT_TRUE(says(session, "Unknown attribute"));
	}
}

TEST_F(module, bad_open_requests)
{
	struct session_spec bad_scope = one_event;
	struct session *session = &self->session;
	char cpus[1024] = "";
	struct nl_msg *request;
	struct nlattr *nest;

	EXPECT_EQ(-EINVAL, session_command(session, PSTAT_CMD_OPEN));
	EXPECT_TRUE(says(session, "at least one event"));

	bad_scope.scope = PSTAT_SCOPE_CPU + 1;
	EXPECT_EQ(-ERANGE, session_open(session, &bad_scope));
	EXPECT_EQ(-EINVAL, open_one(session, (struct event_spec){ .exclude = 1 << 6 }));

	/* No config; then no CPU; then CPU 8191. */
	for (int step = 0; step < 3; step++) {
		static const char * const causes[] = { "a config", "one CPU", "machine lacks" };

		request = client_request(&session->client, PSTAT_CMD_OPEN, 2 * sizeof(cpus));
		nest = nla_nest_start(request, NLA_F_NESTED | PSTAT_A_EVENT);
		nla_put_u32(request, PSTAT_A_EVENT_TYPE, PERF_TYPE_SOFTWARE);
		if (step)
			nla_put_u64(request, PSTAT_A_EVENT_CONFIG, 0);
		cpus[sizeof(cpus) - 1] = step == 2 ? '\x80' : '\0';
		nla_put(request, PSTAT_A_EVENT_CPUS, sizeof(cpus), cpus);
		nla_nest_end(request, nest);
		EXPECT_EQ(-EINVAL, session_call(session, request));
		EXPECT_TRUE(says(session, causes[step]));
	}
	EXPECT_EQ(-ENOTCONN, session_command(session, PSTAT_CMD_START));
}

TEST_F(module, tracing_pmus_are_refused)
{
	static const char * const probes[] = { "kprobe", "uprobe" };
	struct session *session = &self->session;

	EXPECT_EQ(-EOPNOTSUPP, open_one(session, (struct event_spec){ .type = PERF_TYPE_TRACEPOINT }));
	EXPECT_TRUE(says(session, "tracepoint"));
	EXPECT_EQ(-EOPNOTSUPP, open_one(session, (struct event_spec){ .type = PERF_TYPE_BREAKPOINT }));

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		IS_OK(open_one(session, pmu_event(probes[i], 0, 0)));
		EXPECT_NE(0, session->errors[0]);
		IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	}
}

TEST_F(module, an_unsupported_event_spares_the_others)
{
	const struct event_spec events[] = {
		{ .type = PERF_TYPE_SOFTWARE, .config = 1000 }, cpu_clock
	};
	struct session *session = &self->session;

	IS_OK(session_begin(session, &(struct session_spec){ .events = events, .nr_events = 2 }));
	EXPECT_EQ(ENOENT, session->errors[0]);
	EXPECT_EQ(0, session->errors[1]);

	IS_OK(session_read(session));
	EXPECT_EQ(0, session_value(session, 0, 0)->enabled);
	EXPECT_GT(session_value(session, 0, 1)->count, 0);
}

TEST_HARNESS_MAIN
