/* SPDX-License-Identifier: GPL-2.0 */
/* The reports of pstat-read diff. */
#ifndef PSTAT_DIFF_DIFF_H
#define PSTAT_DIFF_DIFF_H

#include "source/import/profile.h"
#include "report/finding.h"
#include "diff/gate.h"

/*
 * These print, and return the exit status. @comparison has only what the command
 * line gives it. A profile is of its replay's samples or, where that is NULL, perf's text.
 */
int diff_counts(struct comparison *comparison, struct replay *replays[NR_SETS]);
int diff_profiles(const struct options *options, struct input inputs[NR_SETS], struct replay *replays[NR_SETS]);
/* By the key of the @selection. Returns as profile_read() does. */
int profile_from_samples(struct profile *profile, struct replay *replay, const struct selection *selection);
/* One profile alone, by overhead, without commands and call graphs. */
int print_profile(const struct style *style, struct input *in);

/* For a terminal of @width or, with 0, for Markdown. It fills @table, which the report borrows. */
void report_summary(struct report *report, struct table *table, const struct comparison *comparison,
		    int width);
/* The finding that ends a comparison. Its percent is the change of the time. */
void find_change(struct finding *finding, const struct comparison *comparison);

#endif
