/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_NETLINK_H
#define PSTAT_NETLINK_H

int pstat_netlink_init(void);
void pstat_netlink_uninit(void);

#endif
