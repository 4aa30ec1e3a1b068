// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded malformed and out-of-order requests on several sockets, beside a session
 * that must not notice. $PSTAT_MESSAGES and $PSTAT_SEED change the run.
 */
#include "lib/fixtures.h"

#define SOCKETS	4
#define ROOM	128	/* bytes, for one event or for all that is not one */

static struct session clients[SOCKETS];
static unsigned int imc_type;
/* Perf events on CPUs 0 and 1. */
static int counters[2];

struct tally {
	unsigned long sent, refused, served[PSTAT_CMD_MAX + 1];
};

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static bool one_in(unsigned int n)
{
	return !below(n);
}

/* Mostly @usual, sometimes a number from the edges. */
static u64 or_wild(u64 usual)
{
	if (!one_in(8))
		return usual;
	return one_in(3) ? (u64)random() << 33 ^ random() : (UINT64_C(1) << below(64)) - below(2);
}

static void put_junk(struct nl_msg *msg)
{
	char bytes[40];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (char)random();
	nla_put(msg, (int)below(PSTAT_A_MAX + 3) | (one_in(4) ? NLA_F_NESTED : 0),
		(int)below(sizeof(bytes)), bytes);
}

static void put_event(struct nl_msg *msg)
{
	struct nlattr *nest = nla_nest_start(msg, NLA_F_NESTED | PSTAT_A_EVENT);
	u64 cpus = or_wild(below(4));
	bool attached = one_in(3);

	if (attached)
		nla_put_flag(msg, PSTAT_A_EVENT_ATTACHED);
	if (one_in(30) == attached)
		nla_put_u32(msg, PSTAT_A_EVENT_TYPE, or_wild(one_in(4) ? imc_type : below(12)));
	if (one_in(30) == attached)
		nla_put_u64(msg, PSTAT_A_EVENT_CONFIG, or_wild(below(12)));
	if (one_in(4))
		nla_put_u32(msg, PSTAT_A_EVENT_EXCLUDE, or_wild(below(64)));
	if (one_in(3))
		nla_put(msg, PSTAT_A_EVENT_CPUS, (int)below(9), &cpus);
	if (one_in(30))
		put_junk(msg);
	nla_nest_end(msg, nest);
}

static void put_open(struct nl_msg *msg, unsigned int nr_events)
{
	while (nr_events--)
		put_event(msg);
	if (one_in(2))
		nla_put_u32(msg, PSTAT_A_SCOPE, or_wild(below(6)));
	if (one_in(2))
		nla_put_u64(msg, PSTAT_A_INTERVAL, or_wild(MSEC(20 * below(10))));
	if (one_in(2))
		nla_put_u64(msg, PSTAT_A_LATENCY, or_wild(MSEC(below(100))));
}

/* The low descriptors are the test's own files and sockets. */
static void put_attach(struct nl_msg *msg)
{
	unsigned int cpu = below(2);
	int fds[3];

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = one_in(3) ? PSTAT_NO_FD : one_in(4) ? (int)or_wild(below(16)) : counters[cpu];
	if (!one_in(30))
		nla_put_u32(msg, PSTAT_A_CPU, or_wild(cpu));
	if (!one_in(8))
		nla_put(msg, PSTAT_A_FDS, (int)(one_in(8) ? below(sizeof(fds)) : 4 + 4 * below(3)), fds);
}

/* Anything but the netlink type, which would take the message to another family. */
static void damage(struct nlmsghdr *header)
{
	unsigned int payload = header->nlmsg_len - NLMSG_HDRLEN;

	switch (below(4)) {
	case 0:
		header->nlmsg_len = NLMSG_HDRLEN + below(payload);
		break;
	case 1:
		header->nlmsg_flags ^= NLM_F_ECHO << below(10);
		break;
	default:
		for (unsigned int n = 1 + below(3); n; n--)
			((unsigned char *)nlmsg_data(header))[below(payload)] ^= 1U << below(8);
	}
}

/* Ending a session, or reading other CPUs, costs as much as many other requests. */
static unsigned int choose_command(void)
{
	static const enum pstat_cmd cheap[] = {
		PSTAT_CMD_OPEN, PSTAT_CMD_OPEN, PSTAT_CMD_OPEN, PSTAT_CMD_DESCRIBE, PSTAT_CMD_PULL,
		PSTAT_CMD_ATTACH,
	};

	if (one_in(300))
		return PSTAT_CMD_CLOSE;
	if (one_in(20))
		return one_in(3) ? PSTAT_CMD_START : one_in(2) ? PSTAT_CMD_READ : PSTAT_CMD_MARK;
	if (one_in(10))
		return one_in(2) ? PSTAT_CMD_READY : below(256);
	return cheap[below(ARRAY_SIZE(cheap))];
}

static struct nl_msg *generate(struct client *client)
{
	unsigned int cmd = choose_command(), nr_events = one_in(500) ? 250 + below(12) : below(4);
	struct nl_msg *msg = client_request(client, cmd, (nr_events + 1) * ROOM);

	nlmsg_hdr(msg)->nlmsg_flags |= NLM_F_ACK;
	if (cmd == PSTAT_CMD_OPEN || one_in(10))
		put_open(msg, nr_events);
	if (cmd == PSTAT_CMD_ATTACH)
		put_attach(msg);
	if (one_in(10))
		put_junk(msg);
	if (one_in(3))
		damage(nlmsg_hdr(msg));
	return msg;
}

/* Every request asks for an ack, so each must end in one. */
static int exchange(struct session *session, struct tally *tally)
{
	int fd = nl_socket_get_fd(session->client.sock);
	struct nl_msg *msg = generate(&session->client);
	unsigned int cmd = genlmsg_hdr(nlmsg_hdr(msg))->cmd;
	ssize_t len = send(fd, nlmsg_hdr(msg), nlmsg_hdr(msg)->nlmsg_len, 0);

	nlmsg_free(msg);
	tally->sent++;
	while (len > 0) {
		len = recv(fd, &session->reply, sizeof(session->reply), MSG_DONTWAIT | MSG_TRUNC);
		if (len < 0)
			break;
		if (len > PSTAT_MAX_MESSAGE || !nlmsg_ok(&session->reply.header, (int)len))
			return -EPROTO;
		if (session->reply.header.nlmsg_type != NLMSG_ERROR)
			continue;

		if (((struct nlmsgerr *)nlmsg_data(&session->reply.header))->error) {
			tally->refused++;
			return 0;
		}
		if (cmd > PSTAT_CMD_MAX || cmd == PSTAT_CMD_READY)
			return -EPROTO;
		tally->served[cmd]++;
		return 0;
	}
	return -errno;
}

static unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 0) : otherwise;
}

TEST_F_TIMEOUT(board, survives, 10 * SLOW)
{
	const struct event_spec events[] = { data_reads(), context_switches };
	unsigned long messages = setting("PSTAT_MESSAGES", 100000);
	struct session *witness = &self->session;
	struct tally tally = { 0 };

	imc_type = events[0].type;
	for (int cpu = 0; cpu < 2; cpu++) {
		counters[cpu] = open_counter(&instructions, cpu, -1);
		ASSERT_GE(counters[cpu], 0);
	}
	srandom(setting("PSTAT_SEED", 1));
	IS_OK(session_begin(witness, &(struct session_spec){
		.events = events, .nr_events = 2, .interval = MSEC(500) }));

	while (tally.sent < messages) {
		struct session *client = &clients[below(SOCKETS)];

		IS_OK(session_connect(client));
		ASSERT_EQ(0, exchange(client, &tally)) TH_LOG("message %lu", tally.sent);
		if (one_in(2000))
			session_disconnect(client);
		if (tally.sent % 1000 == 0)
			STEP("data_reads", 1);
	}

	TH_LOG("%lu sent, %lu refused, %lu sessions opened", tally.sent, tally.refused,
	       tally.served[PSTAT_CMD_OPEN]);
	EXPECT_GT(tally.refused, messages / 4);
	for (int cmd = PSTAT_CMD_DESCRIBE; cmd <= PSTAT_CMD_MAX; cmd++)
		if (cmd != PSTAT_CMD_READY)
			EXPECT_GT(tally.served[cmd], messages / 2000);

	for (int i = 0; i < SOCKETS; i++)
		session_disconnect(&clients[i]);
	close(counters[0]);
	close(counters[1]);
	EXPECT_EQ(1, open_sessions());
	IS_OK(session_read(witness));
	EXPECT_EQ(messages / 1000, session_value(witness, 0, 0)->count);
}

TEST_HARNESS_MAIN
