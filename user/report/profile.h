/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a profile. Each shows the rows of its view's last sorting. */
#ifndef PSTAT_REPORT_PROFILE_H
#define PSTAT_REPORT_PROFILE_H

#include "aggr/sample_view.h"
#include "report/fields.h"

#define OTHER_ROWS	"(other)"

/* A frame's symbol, with its variant if it is unknown or has a @namesake. */
void profile_put_symbol(struct buf *out, const struct sample_view *view, const struct frame *frame,
			bool namesake);

/*
 * For people: fill the empty @table, with each event's columns side by side. The samples are of
 * @duration ns. A @time that is not absent begins each row.
 */
void profile_fill_table(struct table *table, const struct sample_view *view, u64 duration, struct cell time,
			bool has_callers);
/* What was lost or throttled, in a sentence without a line end; or nothing. */
void profile_put_losses(struct buf *out, const struct sample_view *view);
/* Lines that say how each event was sampled, and what the marks mean. */
void profile_put_legend(struct buf *out, const struct sample_view *view, const struct numerals *numerals);

/* For scripts: a flat record for each event of each row. */
void profile_init_records(const struct layout *layout, struct field_table *table);
void profile_add_records(struct layout *layout, struct field_table *table, const struct result *result);

#endif
