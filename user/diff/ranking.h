/* SPDX-License-Identifier: GPL-2.0 */
/* One profile alone, as diff sees it. */
#ifndef PSTAT_DIFF_RANKING_H
#define PSTAT_DIFF_RANKING_H

#include "diff/table.h"
#include "source/import/profile.h"

/* Print the profile in @in. Returns the exit status. */
int ranking_print(struct input *in, const struct table_style *style);

/* Four cells: the shared object, the symbol for people and for programs, and @event. */
void ranking_add_names(struct diff_table *table, const struct profile_entry *entry, const char *event);

#endif
