/* SPDX-License-Identifier: GPL-2.0 */
/* A source of records: live counters, or a file. */
#ifndef PSTAT_SOURCE_SOURCE_H
#define PSTAT_SOURCE_SOURCE_H

#include "util/input.h"
#include "core/plan.h"
#include "core/record.h"
#include "core/sums.h"

struct source;

/* These print their own errors and return -1. A file has only next() and close(). */
struct source_ops {
	/*
	 * Before start(): the workload has been forked as @pid. With @at_exec, counting begins when
	 * it runs its program. NULL if the source has no use for that.
	 */
	int (*attach)(struct source *source, int pid, bool at_exec);
	/* Time zero is now. A snapshot falls due at each multiple of plan.interval. */
	int (*start)(struct source *source);
	/*
	 * Put the next record in source->record. A live source does not wait for one, and gives only
	 * snapshots. Only after RECORD_NONE may the caller poll source->fd.
	 */
	enum record_type (*next)(struct source *source);
	/*
	 * Read the counters now, between two deadlines. next() then gives all that is still
	 * queued, and then that snapshot, as the first on-demand one.
	 */
	int (*read_now)(struct source *source);
	/*
	 * End the last, partial interval now. next() then gives all that is
	 * still queued, then that one, with the next seq, and only then 0.
	 */
	int (*stop)(struct source *source);
	/* A CPU has come or gone. NULL if the source sees to that itself. */
	int (*refresh)(struct source *source);
	/* With sampling.awaits_focus: sample @task, or with TASK_NONE the machine, or with NULL nothing. */
	void (*focus)(struct source *source, const struct task_id *task);
	/* With plan.explains: have just those events on that are on demand and have their flags set here. */
	int (*select)(struct source *source, const bool *counted, const bool *sampled);
	void (*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	/* What the readings are of: the run that was opened, or the sums that were allowed. */
	const struct plan *plan;
	int fd;
	bool counts_spares;	/* plan.spare_cpus, for the events with any_cpu */
	struct record record;	/* it may leave out .targets if they are the plan's, and .snapshot.wall */
};

static inline enum record_type source_next(struct source *source)
{
	source->record.targets = source->record.targets ?: &source->plan->targets;
	source->record.type = source->ops->next(source);
	return source->record.type;
}

static inline void source_close(struct source *source)
{
	if (source)
		source->ops->close(source);
}

/* The source of a recording, or of what perf printed. Each of its runs has its RECORD_RUN_END. */
struct replay {
	struct source source;
	struct input *in;	/* closing the source leaves it open */
	struct plan plan;	/* complete once the file is open */
	struct machine_load load;	/* final at RECORD_NONE */
	bool is_growing;	/* its recorder is between two runs, so it is not cut short */
	/* Both are final at RECORD_NONE, and were warned of. */
	bool cut;		/* the file ends early */
	bool damaged;		/* a part could not be read, and was left out */
};

enum source_choice {
	SOURCE_AUTO,
	SOURCE_MODULE,
	SOURCE_DIRECT,
};

#endif
