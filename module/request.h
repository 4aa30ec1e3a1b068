/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_REQUEST_H
#define PSTAT_REQUEST_H

#include <net/genetlink.h>

#include "counter.h"

/* An OPEN request that is within the limits on one session. */
struct pstat_request {
	enum pstat_scope scope;
	u64 interval;		/* 0 for none */
	u64 latency;
	cpumask_var_t cpus;	/* those of all events */
	unsigned int nr_events;
	struct pstat_event events[];
};

extern const struct nla_policy pstat_request_policy[PSTAT_A_LATENCY + 1];

struct pstat_request *pstat_request_parse(const struct genl_info *info);
void pstat_request_free(struct pstat_request *request);

#endif
