// SPDX-License-Identifier: GPL-2.0
/*
 * Talk to the module. libnl connects, builds and parses; replies are received
 * into the caller's buffer, because nl_recvmsgs() allocates for every message
 * and keeps neither the errno nor the extended ack.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <netlink/genl/ctrl.h>

#include "pmu/memory.h"
#include "source/module/client.h"

/* The largest OPEN request: every event with its own list of every CPU. */
#define SOCKET_BUFFER	(PSTAT_MAX_EVENTS * (PSTAT_MAX_CPUS / 8 + 64))

static int explain_absence(struct reason *why)
{
	if (!access("/sys/module/pstat_uncore", F_OK))
		return refuse(why, -ENOENT,
			      "the pstat_uncore module is out of reach from this network namespace: run in the machine's own");
	return refuse(why, -ENOENT, "the pstat_uncore module is not loaded: %s", loading_advice());
}

static int connect_family(struct client *client, struct reason *why)
{
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };
	int on = 1, err = genl_connect(client->sock);

	if (!err)
		err = nl_socket_set_buffer_size(client->sock, SOCKET_BUFFER, SOCKET_BUFFER);
	if (err)
		return refuse(why, -EIO, "cannot open a netlink socket: %s", nl_geterror(err));

	/* Once it is connected to the kernel, nobody else can send to it. */
	client->fd = nl_socket_get_fd(client->sock);
	if (setsockopt(client->fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(client->fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    connect(client->fd, (const struct sockaddr *)&kernel, sizeof(kernel)))
		return refuse(why, -EIO, "cannot set up a netlink socket: %m");

	client->family = genl_ctrl_resolve(client->sock, PSTAT_GENL_NAME);
	if (client->family == -NLE_OBJ_NOTFOUND)
		return explain_absence(why);
	if (client->family < 0)
		return refuse(why, -EIO, "cannot look for the pstat_uncore module: %s",
			      nl_geterror(client->family));
	return 0;
}

int client_open(struct client *client, struct reason *why)
{
	int err;

	client->sock = nl_socket_alloc();
	if (!client->sock)
		out_of_memory();

	err = connect_family(client, why);
	if (err)
		client_close(client);
	return err;
}

void client_close(struct client *client)
{
	nl_socket_free(client->sock);
	client->sock = NULL;
}

struct nl_msg *client_request(const struct client *client, enum pstat_cmd cmd, size_t payload)
{
	struct nl_msg *msg = nlmsg_alloc_size(NLMSG_HDRLEN + GENL_HDRLEN + payload);

	if (!msg)
		out_of_memory();
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, client->family, 0, NLM_F_REQUEST, cmd,
		    PSTAT_GENL_VERSION);
	return msg;
}

static int read_ack(struct nlmsghdr *ack, struct reason *why)
{
	const struct nlmsgerr *result = nlmsg_data(ack);
	struct nlattr *text;

	if (!result->error)
		return 0;
	if (result->error == -EPERM)
		return refuse(why, -EPERM,
			      "no permission to use the pstat_uncore module: run as root, or grant CAP_PERFMON with 'sudo setcap cap_perfmon+ep' on pstat-read");

	text = nlmsg_find_attr(ack, sizeof(*result), NLMSGERR_ATTR_MSG);
	return refuse(why, result->error, "pstat_uncore: %s",
		      text ? nla_get_string(text) : strerror(-result->error));
}

/*
 * The kernel answers while the request is being sent, so this never waits. A READY message
 * that was queued before the answer is dropped: if samples still wait after a pull, the module
 * sends another.
 */
static int receive(struct client *client, u32 seq, union reply *reply, struct reason *why)
{
	for (client->passed_ready = false;; client->passed_ready = true) {
		ssize_t len = recv(client->fd, reply, sizeof(*reply), MSG_DONTWAIT);

		if (len < 0)
			return refuse(why, -EIO, "no answer from pstat_uncore: %m");
		if (!NLMSG_OK(&reply->header, len) || reply->header.nlmsg_seq != seq)
			continue;
		return reply->header.nlmsg_type == NLMSG_ERROR ? read_ack(&reply->header, why) : 0;
	}
}

int client_call(struct client *client, struct nlmsghdr *request, union reply *reply,
		struct reason *why)
{
	/* Sequence number 0 is kept for READY messages. */
	request->nlmsg_seq = nl_socket_use_seq(client->sock) ?: nl_socket_use_seq(client->sock);
	if (send(client->fd, request, request->nlmsg_len, 0) < 0)
		return refuse(why, -EIO, "cannot send to pstat_uncore: %m");
	return receive(client, request->nlmsg_seq, reply, why);
}

int client_command(struct client *client, enum pstat_cmd cmd, union reply *reply,
		   struct reason *why)
{
	bool has_reply = cmd != PSTAT_CMD_START && cmd != PSTAT_CMD_CLOSE;
	struct {
		struct nlmsghdr header;
		struct genlmsghdr genl;
	} request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = client->family,
		.header.nlmsg_flags = NLM_F_REQUEST | (has_reply ? 0 : NLM_F_ACK),
		.genl.cmd = cmd,
		.genl.version = PSTAT_GENL_VERSION,
	};

	return client_call(client, &request.header, reply, why);
}

static u32 number_or(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

int client_describe(struct client *client, struct module_description *description,
		    struct reason *why)
{
	struct nlattr *attrs[PSTAT_A_MAX + 1], *limit;
	union reply reply;
	int left, err = client_command(client, PSTAT_CMD_DESCRIBE, &reply, why);

	if (err)
		return err;
	if (nlmsg_parse(&reply.header, GENL_HDRLEN, attrs, PSTAT_A_MAX, NULL) ||
	    !attrs[PSTAT_A_MODULE_VERSION] || !attrs[PSTAT_A_LIMITS])
		return refuse(why, -EPROTO, "pstat_uncore sent an incomplete reply");

	*description = (struct module_description){
		.protocol = number_or(attrs[PSTAT_A_PROTOCOL], 0),
		.bridge_state = number_or(attrs[PSTAT_A_BRIDGE_STATE], 0),
		.bridge_vendor = number_or(attrs[PSTAT_A_BRIDGE_VENDOR], 0),
		.bridge_device = number_or(attrs[PSTAT_A_BRIDGE_DEVICE], 0),
		.bridge_inferred = attrs[PSTAT_A_BRIDGE_INFERRED],
		.pmu_type = (int)number_or(attrs[PSTAT_A_PMU_TYPE], -1),
		.sessions = number_or(attrs[PSTAT_A_SESSIONS], 0),
		.can_attach = attrs[PSTAT_A_CAN_ATTACH],
		.readout = (int)number_or(attrs[PSTAT_A_READOUT], -1),
	};
	nla_strlcpy(description->version, attrs[PSTAT_A_MODULE_VERSION],
		    sizeof(description->version));
	if (attrs[PSTAT_A_BRIDGE_FAMILY])
		nla_strlcpy(description->bridge_family, attrs[PSTAT_A_BRIDGE_FAMILY],
			    sizeof(description->bridge_family));
	nla_for_each_nested(limit, attrs[PSTAT_A_LIMITS], left)
		if (nla_type(limit) <= PSTAT_A_LIMIT_MAX)
			description->limits[nla_type(limit)] = nla_get_u64(limit);
	return 0;
}
