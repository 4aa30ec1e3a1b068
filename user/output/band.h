/* SPDX-License-Identifier: GPL-2.0 */
/* Any number of marks, as no more stretches of time than a plot can tell apart. */
#ifndef PSTAT_OUTPUT_BAND_H
#define PSTAT_OUTPUT_BAND_H

#include "core/record.h"

enum stretch_kind {
	STRETCH_NONE,		/* no phase is going on */
	STRETCH_PHASE,
	STRETCH_MIXED,		/* several that are too brief to show */
};

/* It lasts until the next begins. */
struct stretch {
	double start;		/* seconds */
	enum stretch_kind kind;
	struct mark mark;
};

/* Starts as all zero. */
struct band {
	struct stretch *list;
	int nr;
};

void band_add(struct band *band, const struct stretch *stretch);
/* Make one of any neighbours that are each shorter than @least seconds. */
void band_fold(struct band *band, double least);
void band_free(struct band *band);

#endif
