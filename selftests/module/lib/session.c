// SPDX-License-Identifier: GPL-2.0
/* Drive a session, and check on the way that its samples keep to the protocol. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"
#include "session.h"
#include "source/perf/attr.h"

#define PATIENCE_MS	30000

const struct event_spec cpu_clock = {
	.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK
};

const struct event_spec context_switches = {
	.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES
};

const struct event_spec instructions = {
	.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS
};

struct event_spec pmu_event(const char *pmu, u64 config, u64 cpus)
{
	return (struct event_spec){
		.type = read_number("/sys/bus/event_source/devices/%s/type", pmu),
		.config = config,
		.cpus = cpus,
	};
}

struct event_spec data_reads(void)
{
	return pmu_event(PSTAT_PMU_NAME, 0x01, 1);
}

int session_connect(struct session *session)
{
	return session->client.sock ? 0 : client_open(&session->client, &session->why);
}

void session_disconnect(struct session *session)
{
	client_close(&session->client);
	free(session->values);
	session->values = NULL;
}

static void put_event(struct nl_msg *request, const struct event_spec *event)
{
	struct nlattr *nest = nla_nest_start(request, NLA_F_NESTED | PSTAT_A_EVENT);

	if (event->attached) {
		nla_put_flag(request, PSTAT_A_EVENT_ATTACHED);
	} else {
		nla_put_u32(request, PSTAT_A_EVENT_TYPE, event->type);
		nla_put_u64(request, PSTAT_A_EVENT_CONFIG, event->config);
	}
	if (event->exclude)
		nla_put_u32(request, PSTAT_A_EVENT_EXCLUDE, event->exclude);
	if (event->cpus)
		nla_put_u64(request, PSTAT_A_EVENT_CPUS, event->cpus);
	nla_nest_end(request, nest);
}

struct nl_msg *session_request(struct session *session, const struct session_spec *spec)
{
	struct nl_msg *request = client_request(&session->client, PSTAT_CMD_OPEN, 32768);

	for (int i = 0; i < spec->nr_events * (spec->copies ?: 1); i++)
		put_event(request, &spec->events[i % spec->nr_events]);
	nla_put_u32(request, PSTAT_A_SCOPE, spec->scope);
	nla_put_u64(request, PSTAT_A_LATENCY, spec->latency);
	if (spec->interval)
		nla_put_u64(request, PSTAT_A_INTERVAL, spec->interval);
	return request;
}

int session_call(struct session *session, struct nl_msg *request)
{
	int err = client_call(&session->client, nlmsg_hdr(request), &session->reply, &session->why);

	nlmsg_free(request);
	return err;
}

int session_command(struct session *session, enum pstat_cmd cmd)
{
	return session_connect(session) ?:
	       client_command(&session->client, cmd, &session->reply, &session->why);
}

int session_open(struct session *session, const struct session_spec *spec)
{
	struct nlattr *attrs[PSTAT_A_MAX + 1];
	int err;

	err = session_connect(session) ?: session_call(session, session_request(session, spec));
	if (err)
		return err;

	if (genlmsg_parse(&session->reply.header, 0, attrs, PSTAT_A_MAX, NULL))
		return -EPROTO;
	session->nr_events = nla_memcpy(session->errors, attrs[PSTAT_A_EVENT_ERRORS],
					sizeof(session->errors)) / (int)sizeof(u32);
	session->nr_buckets = nla_memcpy(session->bucket_cpus, attrs[PSTAT_A_BUCKET_CPUS],
					 sizeof(session->bucket_cpus)) / (int)sizeof(u32);
	session->depth = nla_get_u32(attrs[PSTAT_A_QUEUE_DEPTH]);
	session->values = xreallocarray(session->values,
					(size_t)session->nr_buckets * session->nr_events,
					sizeof(*session->values));
	return 0;
}

int open_counter(const struct event_spec *event, int cpu, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = event->type, .config = event->config
	};

	return attr_open(&attr, -1, cpu, leader, 0);
}

static u64 bitmap_in_reply(struct session *session, int type)
{
	struct nlattr *attr = nlmsg_find_attr(&session->reply.header, GENL_HDRLEN, type);
	u64 bits = 0;

	nla_memcpy(&bits, attr, sizeof(bits));
	return bits;
}

/* What is left of the last reply would be overwritten by the next. */
static int use_up_reply(struct session *session)
{
	while (nla_ok(session->attr, session->left) && nla_type(session->attr) == PSTAT_A_SAMPLE)
		if (session_next(session))
			return -EPROTO;
	return 0;
}

int session_attach(struct session *session, int cpu, const int *fds)
{
	struct nl_msg *request = client_request(&session->client, PSTAT_CMD_ATTACH, 2048);
	int err = use_up_reply(session);

	nla_put_u32(request, PSTAT_A_CPU, cpu);
	if (fds)
		nla_put(request, PSTAT_A_FDS, session->nr_events * (int)sizeof(*fds), fds);
	err = session_call(session, request) ?: err;
	session->left = 0;
	session->more |= session->client.passed_ready;
	if (!err)
		session->vacant_events = bitmap_in_reply(session, PSTAT_A_VACANT_EVENTS);
	return err;
}

int session_attach_group(struct session *session, int cpu, const struct event_spec *events,
			 u64 which)
{
	int fds[64] = {}, leader = -1, nr = session->nr_events, err = 0;

	for (int i = 0; i < nr; i++) {
		fds[i] = which >> i & 1 ? open_counter(&events[i], cpu, leader) : PSTAT_NO_FD;
		if (which >> i & 1 && fds[i] < 0)
			err = fds[i];
		if (leader < 0)
			leader = fds[i];
	}
	err = err ?: session_attach(session, cpu, fds);
	for (int i = 0; i < nr; i++)
		if (fds[i] >= 0)
			close(fds[i]);
	return err;
}

int session_start(struct session *session)
{
	int err;

	session->seq = 0;
	session->time = 0;
	session->flags_seen = 0;
	session->replies = 0;
	session->left = 0;
	session->stopped = false;
	session->started_after = clock_ns(CLOCK_MONOTONIC);
	err = session_command(session, PSTAT_CMD_START);
	session->more = session->client.passed_ready;
	return err;
}

int session_begin(struct session *session, const struct session_spec *spec)
{
	return session_open(session, spec) ?: session_start(session);
}

static int fetch(struct session *session, enum pstat_cmd cmd)
{
	struct nlmsghdr *reply = &session->reply.header;
	int err = session_command(session, cmd);

	if (err)
		return err;
	session->attr = nlmsg_attrdata(reply, GENL_HDRLEN);
	session->left = nlmsg_attrlen(reply, GENL_HDRLEN);
	session->more = nlmsg_find_attr(reply, GENL_HDRLEN, PSTAT_A_MORE);
	session->vacant_cpus = bitmap_in_reply(session, PSTAT_A_VACANT_CPUS);
	session->replies += session->left > 0;
	return 0;
}

static int next_sample(struct session *session, struct nlattr **attrs)
{
	struct pollfd ready = { .fd = nl_socket_get_fd(session->client.sock), .events = POLLIN };

	for (;;) {
		struct nlattr *attr = session->attr;
		int err;

		if (nla_ok(attr, session->left)) {
			session->attr = nla_next(attr, &session->left);
			if (nla_type(attr) == PSTAT_A_SAMPLE)
				return nla_parse_nested(attrs, PSTAT_A_SAMPLE_MAX, attr, NULL);
			continue;
		}
		if (!session->more && session->stopped)
			return -ENODATA;
		if (!session->more && poll(&ready, 1, PATIENCE_MS) != 1)
			return -ETIMEDOUT;
		err = fetch(session, PSTAT_CMD_PULL);
		if (err)
			return err;
	}
}

/* Records go forward, and exactly those that skip a number are marked as merged. */
static bool follows(const struct session *session, int bucket, u64 seq, u64 time, u32 flags)
{
	if (bucket)
		return seq == session->seq && time == session->time;
	return (flags & PSTAT_SAMPLE_MARK ? seq == session->seq : seq > session->seq) &&
	       time > session->time &&
	       !!(flags & PSTAT_SAMPLE_MERGED) == (seq > session->seq + 1);
}

int session_next(struct session *session)
{
	int size = session->nr_events * (int)sizeof(struct pstat_value);
	struct nlattr *attrs[PSTAT_A_SAMPLE_MAX + 1];

	for (int bucket = 0; bucket < session->nr_buckets; bucket++) {
		int err = next_sample(session, attrs);
		u64 seq, time;
		u32 flags;

		if (err)
			return bucket && err == -ENODATA ? -EPROTO : err;
		seq = nla_get_u64(attrs[PSTAT_A_SAMPLE_SEQ]);
		time = nla_get_u64(attrs[PSTAT_A_SAMPLE_TIME]);
		flags = nla_get_u32(attrs[PSTAT_A_SAMPLE_FLAGS]);
		if ((int)nla_get_u32(attrs[PSTAT_A_SAMPLE_BUCKET]) != bucket ||
		    nla_len(attrs[PSTAT_A_SAMPLE_VALUES]) != size ||
		    !follows(session, bucket, seq, time, flags))
			return -EPROTO;

		session->seq = seq;
		session->time = time;
		session->flags[bucket] = flags;
		session->flags_seen |= flags;
		nla_memcpy(session->values + (size_t)bucket * session->nr_events,
			   attrs[PSTAT_A_SAMPLE_VALUES], size);
	}
	return 0;
}

int session_catch_up(struct session *session)
{
	u64 now = clock_ns(CLOCK_MONOTONIC) - session->started_after;
	int err = 0;

	while (!err && session->time <= now)
		err = session_next(session);
	return err ?: session_next(session);
}

int session_stop(struct session *session)
{
	if (use_up_reply(session))
		return -EPROTO;
	session->stopped = true;
	return fetch(session, PSTAT_CMD_READ);
}

int session_mark(struct session *session)
{
	int err = use_up_reply(session) ?: fetch(session, PSTAT_CMD_MARK) ?: session_next(session);

	while (!err && !(session->flags[0] & PSTAT_SAMPLE_MARK))
		err = session_next(session);
	return err;
}

int session_read(struct session *session)
{
	int err = session_stop(session) ?: session_next(session);

	if (err)
		return err;
	do
		err = session_next(session);
	while (!err);
	return err == -ENODATA ? 0 : err;
}

const struct pstat_value *session_value(const struct session *session, int bucket, int event)
{
	return &session->values[bucket * session->nr_events + event];
}

int describe(struct module_description *description)
{
	struct client client;
	struct reason why;
	int err = client_open(&client, &why);

	if (err)
		return err;
	err = client_describe(&client, description, &why);
	client_close(&client);
	return err;
}

int open_sessions(void)
{
	struct module_description description = { 0 };

	return describe(&description) ?: (int)description.sessions;
}
