/* SPDX-License-Identifier: GPL-2.0 */
/* Fitting any table to a width. */
#ifndef PSTAT_RENDER_FIT_H
#define PSTAT_RENDER_FIT_H

#include "render/printer.h"

static inline int table_gap(const struct table *table)
{
	return table->tight ? 1 : 2;
}

/* Set each column's placement, and the table's lines. Off a terminal it has one, with long titles. */
void fit_table(struct printer *printer, struct table *table);

#endif
