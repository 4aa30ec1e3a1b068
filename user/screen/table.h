/* SPDX-License-Identifier: GPL-2.0 */
/* The screen's table of owners. */
#ifndef PSTAT_SCREEN_TABLE_H
#define PSTAT_SCREEN_TABLE_H

#include "aggr/roster.h"

/*
 * Fill the @nr lines from @first with a heading and as many owners as fit. Returns whether any
 * figure there is doubtful.
 */
bool owners_draw(struct roster *roster, int first, int nr);

/* The id of the column after the one that it is sorted by or, with a @step of -1, before it. */
const char *owners_next_sort(const struct roster *roster, int step);

#endif
