/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the records of all lanes in the order of their times, and crediting the counts. */
#ifndef PSTAT_SOURCE_SWITCH_RECORDS_H
#define PSTAT_SOURCE_SWITCH_RECORDS_H

#include "source/switch/cgroups.h"
#include "source/switch/lane.h"
#include "source/switch/measure.h"
#include "source/switch/moves.h"

/* A lane, and how far its records have been read. */
struct feed {
	struct lane lane;
	struct holder *holder;	/* of all that ran on its CPU; NULL unless the run is split so */
	bool closing;		/* its interval ends at its last cut, as soon as that has an owner */
	bool closed;		/* and that has happened: what follows is for the next */
	u64 closed_at;		/* the time of that cut */
	bool broken;		/* its group has stopped, and is yet to be closed */
	/* private */
	int exiting;		/* the thread that began to exit there last */
	u64 next_time;		/* of its oldest record */
	int *machine_readings;	/* per counter of a holder: the CPU's own, or -1 */
};

struct records {
	struct feed *feeds;
	int nr_feeds;
	struct holders holders;
	struct tasks tasks;
	struct cgroups cgroups;
	struct measure *measure;	/* or NULL */
	struct holder *nobody;
	bool lost;		/* some counts could be given to no one; for the caller to clear */
	/* private */
	unsigned int reports;	/* of each lane */
	u64 clock_offset;	/* from the time of a record to ours */
	struct task outsider;	/* stands for every task outside our PID namespace */
	struct task nameless;	/* and for those of which only the cgroup is known */
	struct moves moves;
	struct feed **heap;
	int *clocks, nr_clocks;	/* events */
	int estimate;		/* the event, or -1 */
	struct reading *gains;	/* per counter of a holder */
};

/* There is room for a feed on each of the run's CPUs. */
void records_init(struct records *records, struct plan *plan, struct snapshot *snapshot);
struct feed *records_add_feed(struct records *records, int target, const struct rota *rota);
void records_free(struct records *records);

/* Use all that has happened so far, and take every cut. */
void records_drain(struct records *records);
/* Give what is pending to nobody, as no record will name its task. */
void records_abandon(struct records *records, struct feed *feed);

#endif
