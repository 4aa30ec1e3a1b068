/* SPDX-License-Identifier: GPL-2.0 */
/* A session of the module, as the reader opens it for a run. */
#ifndef PSTAT_SOURCE_MODULE_SESSION_H
#define PSTAT_SOURCE_MODULE_SESSION_H

#include "core/sums.h"
#include "source/module/client.h"

struct module_session {
	struct client client;
	const struct plan *plan;
	int pmu_type;
	bool attaches;		/* the reader opens the counters, and hands them over */
	bool counts_spares;

	int *events;		/* the run's index of each of its events; a group's are together */
	int nr_events;
	/* For each bucket, the reading that each of those goes into. */
	int *readings;
	u32 nr_buckets;
};

/* Returns as source_open_module() does. module_session_close() is due either way. */
int module_session_open(struct module_session *session, struct plan *plan, const struct sums *sums,
			struct reason *why);
void module_session_close(struct module_session *session);

#endif
