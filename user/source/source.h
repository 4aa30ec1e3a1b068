/* SPDX-License-Identifier: GPL-2.0 */
/* Live counters, through the module or through perf_event_open(). */
#ifndef PSTAT_SOURCE_SOURCE_H
#define PSTAT_SOURCE_SOURCE_H

#include "core/scope.h"
#include "core/snapshot.h"

struct source;

/* These print their own errors and return -1. */
struct source_ops {
	/* Time zero is now. A snapshot falls due at each multiple of run.interval. */
	int (*start)(struct source *source);
	/*
	 * Returns 1 with the next snapshot in source->snapshot, or 0 when none
	 * is left: only then may the caller poll source->fd. Does not wait for one.
	 */
	int (*next)(struct source *source);
	/*
	 * End the last, partial interval now. next() then gives all that is
	 * still queued, then that one, with the next seq, and only then 0.
	 */
	int (*stop)(struct source *source);
	/* A CPU has come or gone. NULL if the source sees to that itself. */
	int (*refresh)(struct source *source);
	void (*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	int fd;
	bool counts_spares;	/* run.spare_cpus, for the events with any_cpu */
	struct snapshot snapshot;	/* all but .wall */
};

/*
 * Open run->events, not yet counting, each on the places where its .cpus is
 * not 0, and set .unsupported on those that the machine cannot count. Once
 * the run is settled, what cannot be opened just stays uncounted. With
 * @buckets, the source may add the CPUs up and deliver bucketed snapshots.
 *
 * Returns 0, or a negative errno with the cause and the fix in @why; -EPERM or
 * -EACCES is a missing permission, and -ENOENT a module that is not loaded.
 */
int source_open_module(struct source **source, struct run *run, const struct scopes *buckets,
		       struct reason *why);
int source_open_direct(struct source **source, struct run *run, struct reason *why);

enum source_choice {
	SOURCE_AUTO,
	SOURCE_MODULE,
	SOURCE_DIRECT,
};

/*
 * Open the chosen source, and settle SOURCE_AUTO. Returns as the two above; on
 * success @why says why that source was taken.
 */
int source_try(struct source **source, enum source_choice *choice, struct run *run,
	       const struct scopes *buckets, struct reason *why);
/* The same, but NULL after printing the error. */
struct source *source_open(enum source_choice *choice, struct run *run,
			   const struct scopes *buckets, bool verbose);

#endif
