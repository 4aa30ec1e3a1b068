/* SPDX-License-Identifier: GPL-2.0 */
/* A session as the tests drive it. Errors are negative errnos, with their text in .why. */
#ifndef SELFTESTS_MODULE_SESSION_H
#define SELFTESTS_MODULE_SESSION_H

#include <linux/perf_event.h>

#include "source/module/client.h"

#define MSEC(n)	((n) * NSEC_PER_MSEC)

struct event_spec {
	u32 type;
	u32 exclude;
	u64 config;
	u64 cpus;	/* a mask; 0 for the default */
	bool attached;	/* the test opens it, with open_counter() */
};

extern const struct event_spec cpu_clock, context_switches, instructions;

/* Event @config of the PMU of that name in sysfs, on the CPUs in @cpus. */
struct event_spec pmu_event(const char *pmu, u64 config, u64 cpus);
struct event_spec data_reads(void);

struct session_spec {
	const struct event_spec *events;
	int nr_events;
	int copies;	/* of the whole list, if above 1 */
	enum pstat_scope scope;
	u64 interval;
	u64 latency;
};

struct session {
	struct client client;
	struct reason why;

	int nr_events;
	int nr_buckets;
	u32 errors[PSTAT_MAX_EVENTS];
	u32 bucket_cpus[PSTAT_MAX_CPUS];
	u32 depth;

	/* The record last fetched. */
	u64 seq;
	u64 time;
	u32 flags[PSTAT_MAX_CPUS];
	struct pstat_value *values;
	u32 flags_seen;		/* in any sample since the start */
	int replies;		/* that held samples, since the start */
	u64 vacant_cpus;	/* as the last pull gave them */
	u64 vacant_events;	/* as the last ATTACH gave them */

	union reply reply;
	struct nlattr *attr;
	int left;
	bool more;
	bool stopped;
	u64 started_after;
};

/* @session starts out zeroed. Opening connects it if need be. */
int session_connect(struct session *session);
struct nl_msg *session_request(struct session *session, const struct session_spec *spec);
/* Send @request and free it. */
int session_call(struct session *session, struct nl_msg *request);
int session_command(struct session *session, enum pstat_cmd cmd);
int session_open(struct session *session, const struct session_spec *spec);
int session_start(struct session *session);
/* Open and start. */
int session_begin(struct session *session, const struct session_spec *spec);
void session_disconnect(struct session *session);

/* A descriptor that counts @event on @cpu, in the group of @leader unless that is -1. */
int open_counter(const struct event_spec *event, int cpu, int leader);
/* @fds has one for each event, or is NULL to ask only. */
int session_attach(struct session *session, int cpu, const int *fds);
/* Open the events in the mask @which on @cpu as one group, attach them, and close them. */
int session_attach_group(struct session *session, int cpu, const struct event_spec *events,
			 u64 which);

/* Wait for the next record. */
int session_next(struct session *session);
/* Fetch records up to one whose whole interval is still to come. */
int session_catch_up(struct session *session);
/* Send READ. session_next() then gives what was queued, and at the end -ENODATA. */
int session_stop(struct session *session);
/* MARK, and fetch all records up to its own. */
int session_mark(struct session *session);
/* READ, and fetch all records up to its own. */
int session_read(struct session *session);

const struct pstat_value *session_value(const struct session *session, int bucket, int event);

/* DESCRIBE on a socket of its own. */
int describe(struct module_description *description);
int open_sessions(void);

#endif
