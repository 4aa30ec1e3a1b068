// SPDX-License-Identifier: GPL-2.0
/* A session is its socket's alone, and goes when the socket does. */
#include <sched.h>

#include "lib/fixtures.h"

static const struct session_spec spec = {
	.events = &cpu_clock, .nr_events = 1, .interval = MSEC(50)
};

static struct session other;

/* Open and close a netlink socket that has the port ID of @session's. */
static int borrow_port(const struct session *session, int protocol)
{
	struct sockaddr_nl address = {
		.nl_family = AF_NETLINK,
		.nl_pid = nl_socket_get_local_port(session->client.sock),
	};
	int fd = socket(AF_NETLINK, SOCK_RAW, protocol);
	int err = bind(fd, (struct sockaddr *)&address, sizeof(address));

	close(fd);
	return err;
}

TEST_F(module, another_socket_cannot_reach_it)
{
	struct session *session = &self->session;

	IS_OK(session_begin(session, &spec) ?: session_connect(&other));

	/* Not even by giving the owner's port ID as its own. */
	for (int cmd = PSTAT_CMD_START; cmd <= PSTAT_CMD_CLOSE; cmd++) {
		struct nl_msg *request = client_request(&other.client, cmd, 0);

		nlmsg_hdr(request)->nlmsg_pid = nl_socket_get_local_port(session->client.sock);
		EXPECT_EQ(-ENOTCONN, session_call(&other, request));
	}

	IS_OK(session_begin(&other, &spec) ?: session_read(&other));
	session_disconnect(&other);
	IS_OK(session_catch_up(session));
}

TEST_F(module, the_same_port_elsewhere_does_not_close_it)
{
	struct session *session = &self->session;

	IS_OK(session_begin(session, &spec));
	IS_OK(borrow_port(session, NETLINK_ROUTE));
	IS_OK(unshare(CLONE_NEWNET) ?: borrow_port(session, NETLINK_GENERIC));
	IS_OK(session_catch_up(session));

	/* And the real root is served in any network namespace. */
	IS_OK(session_begin(&other, &spec) ?: session_next(&other));
	session_disconnect(&other);
}

TEST_F(module, the_next_owner_of_a_port_inherits_nothing)
{
	struct session *session = &self->session;
	int before = open_sessions();
	struct nl_sock *heir = nl_socket_alloc();

	IS_OK(session_begin(session, &spec));
	EXPECT_EQ(before + 1, open_sessions());
	nl_socket_set_local_port(heir, nl_socket_get_local_port(session->client.sock));
	session_disconnect(session);

	IS_OK(genl_connect(heir));
	session->client.sock = heir;
	EXPECT_EQ(-ENOTCONN, session_command(session, PSTAT_CMD_PULL));
	EXPECT_EQ(before, open_sessions());
}

TEST_HARNESS_MAIN
