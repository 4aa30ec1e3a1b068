/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_SESSION_H
#define PSTAT_SESSION_H

#include <linux/kref.h>

#include "request.h"
#include "sampler.h"

struct net;

typedef int (pstat_send_ready_t)(struct net *net, u32 portid, gfp_t gfp);

struct pstat_session {
	struct kref ref;
	struct sock *sk;	/* held, because a port ID can pass to another socket */
	u32 portid;
	pstat_send_ready_t *send_ready;
	struct pstat_request *request;

	struct mutex lock;	/* held across each command, and each refresh */
	bool closed;
	bool started;
	bool suspended;
	bool slow;		/* only perf reads the counters; never cleared */
	cpumask_var_t vacant;	/* CPUs that wait for the client to attach a counter */
	struct pstat_sampler **samplers;	/* one for each CPU, in order */
	struct pstat_timeline timeline;
};

struct pstat_session *pstat_session_create(struct pstat_request *request, struct sock *sk,
					   u32 portid, pstat_send_ready_t *send_ready);
void pstat_session_put(struct pstat_session *session);

/* With the session's lock held: */
int pstat_session_open(struct pstat_session *session, struct netlink_ext_ack *extack);
void pstat_session_close(struct pstat_session *session);
int pstat_session_attach(struct pstat_session *session, unsigned int cpu, const s32 *fds,
			 unsigned long *vacant, struct netlink_ext_ack *extack);
void pstat_session_start(struct pstat_session *session);
int pstat_session_read(struct pstat_session *session, struct netlink_ext_ack *extack);
int pstat_session_mark(struct pstat_session *session, struct netlink_ext_ack *extack);
void pstat_session_renew(struct pstat_session *session);
void pstat_session_refresh(struct pstat_session *session, bool suspended);

#endif
