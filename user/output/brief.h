/* SPDX-License-Identifier: GPL-2.0 */
/* Narrow columns, for the table of owners and for the screen, which leave room for a name. */
#ifndef PSTAT_OUTPUT_BRIEF_H
#define PSTAT_OUTPUT_BRIEF_H

#include "lib/buffer.h"
#include "metrics/metrics.h"

#define ESTIMATE_LEGEND		"~ is an estimate, from last-level cache misses"
#define UNATTRIBUTED_LEGEND	"write-backs, prefetches, devices"

struct brief {
	const char *id;
	const char *title;
	int width;
	int decimals;
	bool is_traffic;
};

struct brief brief_of(const struct binding *binding);

/* Both take one more column than the width, for a mark of doubt after the figure. */
void brief_put_title(struct buf *out, const struct brief *brief);
void brief_put_figure(struct buf *out, const struct brief *brief, const struct figure *figure,
		      const struct scope *scope, const struct numerals *numerals);

#endif
