/* SPDX-License-Identifier: GPL-2.0 */
/* --no-multiplex with marks: the passes of each phase are put together on their own. */
#ifndef PSTAT_LIVE_PARTS_H
#define PSTAT_LIVE_PARTS_H

#include "live/passes.h"
#include "core/record.h"

struct live;
struct part;

struct parts {
	struct passes whole;
	/* private */
	struct part **list;	/* the first is what comes before any mark */
	int nr;
	struct part *current;
};

void parts_init(struct parts *parts, const struct plan *plan);
void parts_free(struct parts *parts);

/* As for the whole passes. A mark was made at the last @snapshot. */
void parts_take(struct parts *parts, const struct snapshot *snapshot);
void parts_mark(struct parts *parts, const struct mark *mark, const struct snapshot *snapshot);
void parts_end_one(struct parts *parts, const struct outcome *outcome);

/* Feed @live the mean run, which is @merged if there were no marks. -1 after printing an error. */
int parts_feed(struct parts *parts, struct live *live, const struct snapshot *merged);

#endif
