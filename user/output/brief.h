/* SPDX-License-Identifier: GPL-2.0 */
/* Columns that are as narrow as they have to be: on a terminal, or beside an owner's name. */
#ifndef PSTAT_OUTPUT_BRIEF_H
#define PSTAT_OUTPUT_BRIEF_H

#include "util/buffer.h"
#include "metrics/metrics.h"

#define ESTIMATE_LEGEND		"~ is an estimate, from last-level cache misses"
#define UNATTRIBUTED_LEGEND	"write-backs, prefetches, devices"

enum brevity {
	BREVITY_NONE,
	BREVITY_TITLES,
	BREVITY_UNITS,		/* shorter titles still, and GiB/s for MiB/s */
	NR_BREVITIES,
};

struct brief {
	const char *id;
	const char *title;
	int width;
	int decimals;
	bool in_gib;
	bool is_traffic;
	bool squeezes;		/* a figure gives up digits sooner than be too wide */
	char suffix;		/* or 0 */
};

struct brief brief_of(const struct binding *binding, enum brevity brevity);
/* On a terminal, columns stand in the order of these numbers. */
int brief_place(const struct binding *binding);

/* Both take one more column than the width, for a mark of doubt after the figure. */
void brief_put_title(struct buf *out, const struct brief *brief);
void brief_put_figure(struct buf *out, const struct brief *brief, const struct metric_value *figure,
		      const struct scope *scope, const struct numerals *numerals);

#endif
