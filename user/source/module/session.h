/* SPDX-License-Identifier: GPL-2.0 */
/* A session of the module, as the reader opens it for a plan. */
#ifndef PSTAT_SOURCE_MODULE_SESSION_H
#define PSTAT_SOURCE_MODULE_SESSION_H

#include "source/module/client.h"
#include "source/open.h"

struct module_session {
	struct client client;
	struct open_args args;
	int pmu_type;
	bool attaches;		/* the reader opens the counters, and attaches them to the session */
	bool counts_spares;
	bool passed_ready;	/* one was dropped while attaching; for the caller to clear */

	int *events;		/* the plan's index of each of its events; a group's are together */
	int nr_events;
	/* For each bucket, the reading that each of those goes into. */
	int *readings;
	u32 nr_buckets;
};

/* Returns as source_open_module() does. module_session_close() is due either way. */
int module_session_open(struct module_session *session, const struct open_args *args,
			struct reason *why);
void module_session_close(struct module_session *session);

/* Attach the counters that are lacking on the @cpus that a reply has named, or before the start. */
int module_session_attach(struct module_session *session, const struct nlattr *cpus,
			  struct reason *why);
int module_session_attach_all(struct module_session *session, struct reason *why);

#endif
