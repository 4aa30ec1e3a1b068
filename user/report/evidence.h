/* SPDX-License-Identifier: GPL-2.0 */
/* What a result's counts and samples tell of where its time went, and which causes weigh the most. */
#ifndef PSTAT_REPORT_EVIDENCE_H
#define PSTAT_REPORT_EVIDENCE_H

#include "report/causes.h"
#include "report/locate.h"
#include "report/topdown.h"

struct evidence {
	const struct result *result;
	struct view view;	/* with every metric that the counts give */
	struct metric_value *mvals;	/* of all its scopes together */
	struct locator locator;
	struct time_use use;
	bool has_split;		/* the rest is known */
	bool has_brief_tasks;	/* the kernel's time stands for tasks that end before their first sample */
	bool locks_in_kernel;	/* a lock shows in the kernel's time, and hardly in waits */
	double percents[NR_CAUSES];
	double weights[NR_CAUSES];	/* the same, with the CPU time that a wait brings along */
	enum cause order[NR_CAUSES];
};

/* It must not move. */
void evidence_init(struct evidence *evidence, const struct result *result);
void evidence_free(struct evidence *evidence);

/* NAN if it is unknown or doubtful. */
double evidence_metric(const struct evidence *evidence, const char *id);
struct locations evidence_locate(struct evidence *evidence, enum cause cause);
/* By the event that was sampled for a node on the @path, or else by the time. */
struct locations evidence_locate_path(struct evidence *evidence, const struct path *path);

#endif
