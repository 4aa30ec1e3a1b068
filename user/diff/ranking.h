/* SPDX-License-Identifier: GPL-2.0 */
/* One profile alone, as diff sees it. */
#ifndef PSTAT_DIFF_RANKING_H
#define PSTAT_DIFF_RANKING_H

#include "diff/table.h"
#include "import/profile.h"

/* Print the profile in @in. Returns the exit status. */
int ranking_print(struct input *in, const struct table_style *style);

/* The last columns of a profile's table; text names the event only if there are @several. */
#define ENTRY_COLUMNS(several)					\
	{ "Shared Object", "shared_object", false },		\
	{ "Symbol", NULL, false },				\
	{ NULL, "symbol", false },				\
	{ (several) ? "Event" : NULL, "event", false }

void ranking_add_names(struct table *table, const struct entry *entry, const char *event);

#endif
