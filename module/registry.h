/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_REGISTRY_H
#define PSTAT_REGISTRY_H

#include "session.h"

int pstat_registry_init(void);
void pstat_registry_uninit(void);
unsigned int pstat_registry_count(void);

int pstat_registry_add(struct pstat_session *session, struct netlink_ext_ack *extack);
void pstat_registry_close(struct pstat_session *session);
struct pstat_session *pstat_registry_acquire(const struct sock *sk);
void pstat_registry_release(struct pstat_session *session);

#endif
