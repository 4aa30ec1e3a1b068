/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the module's netlink family, and their replies. */
#ifndef PSTAT_SOURCE_MODULE_CLIENT_H
#define PSTAT_SOURCE_MODULE_CLIENT_H

#include <netlink/genl/genl.h>

#include "util/util.h"
#include "pstat.h"

struct client {
	struct nl_sock *sock;
	int fd;
	int family;
	bool passed_ready;	/* the last answer came behind a READY, which was dropped */
};

union reply {
	struct nlmsghdr header;
	char bytes[PSTAT_MAX_MESSAGE];
};

/* What PSTAT_CMD_DESCRIBE says; pstat.h explains each field. */
struct module_description {
	u32 protocol;
	char version[32];
	enum pstat_bridge_state bridge_state;
	u32 bridge_vendor;
	u32 bridge_device;
	char bridge_family[64];		/* empty for an unknown bridge */
	bool bridge_inferred;
	int pmu_type;			/* -1 without a PMU */
	u32 sessions;
	bool can_attach;
	int readout;			/* enum pstat_readout, or -1 if it is not told */
	u64 limits[PSTAT_A_LIMIT_MAX + 1];
};

/*
 * All of these return 0, or a negative errno with the cause and the fix in @why.
 * -ENOENT is a module that is not loaded, and -EPERM a missing permission.
 */
int client_open(struct client *client, struct reason *why);
void client_close(struct client *client);

/* A request with room for @payload bytes of attributes, for nlmsg_free(). */
struct nl_msg *client_request(const struct client *client, enum pstat_cmd cmd, size_t payload);
int client_call(struct client *client, struct nlmsghdr *request, union reply *reply,
		struct reason *why);
/* A request without attributes. Allocates nothing. */
int client_command(struct client *client, enum pstat_cmd cmd, union reply *reply,
		   struct reason *why);

int client_describe(struct client *client, struct module_description *description,
		    struct reason *why);

#endif
