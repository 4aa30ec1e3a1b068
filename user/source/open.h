/* SPDX-License-Identifier: GPL-2.0 */
/* Opening the live sources. */
#ifndef PSTAT_SOURCE_OPEN_H
#define PSTAT_SOURCE_OPEN_H

#include "core/sums.h"
#include "source/source.h"

struct open_args {
	const struct plan *plan;
	/*
	 * The first time, the same plan, in which to mark the events that the machine cannot count.
	 * Later it is NULL, and what cannot be opened just stays uncounted.
	 */
	struct plan *draft;
	int set;			/* the only event set to open, or 0 for all */
	const struct sums *sums;	/* that the module is to add the CPUs up to; or NULL */
	struct symbolizer *symbolizer;	/* if the plan has sampling */
};

/* Whether the kernel is to be asked for @event. */
static inline bool open_wants(const struct open_args *args, const struct event *event)
{
	const struct encoding *encoding = &event->encoding;

	return !event->unsupported && encoding->type != TYPE_TIMER &&
	       (!args->set || !encoding->set || encoding->set == args->set);
}

/*
 * These return 0, or a negative errno with the cause and the fix in @why. -EPERM or -EACCES is a
 * missing permission, and -E2BIG an event set for which the PMU has too few counters.
 */

/* Through perf_event_open(). */
int source_open_direct(struct source **source, const struct open_args *args, struct reason *why);
/* For --by. Beside the CPUs, it has a target for each task or cgroup of the kinds in plan.split. */
int source_open_switch(struct source **source, const struct open_args *args, struct reason *why);
/*
 * Put one in the place of the open *@source that adds plan.sampling to it. A failure closes that.
 * Its records then get their names from args->symbolizer.
 */
int source_add_sampling(struct source **source, const struct open_args *args, struct reason *why);
/* -ENOENT is a module that is not loaded, and -EPROTONOSUPPORT one of another release. */
int source_open_module(struct source **source, const struct open_args *args, struct reason *why);

/* Whether this process may open counters and attach them to the module, as a group needs. */
bool module_may_attach(void);

#endif
