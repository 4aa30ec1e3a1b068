/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_NETLINK_H
#define PSTAT_NETLINK_H

#include <linux/types.h>

struct net;

int pstat_netlink_init(void);
void pstat_netlink_uninit(void);
int pstat_netlink_send_ready(struct net *net, u32 portid);

#endif
