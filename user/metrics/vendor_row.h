/* SPDX-License-Identifier: GPL-2.0 */
/* From a metric of the catalogue to a row of plan.adopted. */
#ifndef PSTAT_METRICS_VENDOR_ROW_H
#define PSTAT_METRICS_VENDOR_ROW_H

#include "catalog/vendor.h"

/*
 * Add @entry, all that it names and, for a share, all of level 1, unless the run has them. They
 * are shown only on request. Returns 0, or -1 after printing an error.
 */
int vendor_row_add(struct plan *plan, struct vendor *vendor, const struct entry *entry);

/* Once all rows are there: give our thresholds to the shares whose vendor has none. */
void vendor_rows_complete(struct metric_list *rows);

#endif
