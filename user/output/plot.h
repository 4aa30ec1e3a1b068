/* SPDX-License-Identifier: GPL-2.0 */
/* Drawing a timeline as one self-contained SVG image. */
#ifndef PSTAT_OUTPUT_PLOT_H
#define PSTAT_OUTPUT_PLOT_H

#include "util/buffer.h"
#include "core/metric.h"
#include "output/band.h"
#include "output/strip.h"

/* Neighbouring tracks on one y axis: rates as lines, or shares as a stack. */
struct panel {
	char title[96];
	int level;		/* of the shares; 0 for rates */
	bool plain;		/* it has one figure as it is, which its title names */
	double peak;		/* MiB/s that the rates' sum can reach; NAN if unknown */
	const char *peak_words;	/* what stands before "peak" */
	bool peak_doubtful;
	int first;
	int nr;
};

struct plot {
	const char *title;
	const char *subtitle;
	double origin;			/* the time axis starts here, seconds */
	struct strip strip;
	struct band band;		/* on the strip's time; empty without marks */
	const struct metric **metrics;	/* per track */
	struct panel *panels;
	int nr_panels;
};

void plot_draw(const struct plot *plot, struct buf *out);

#endif
