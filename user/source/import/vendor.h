/* SPDX-License-Identifier: GPL-2.0 */
/* What a vendor's names for events and PMUs tell, in a file that does not name its CPU. */
#ifndef PSTAT_SOURCE_IMPORT_VENDOR_H
#define PSTAT_SOURCE_IMPORT_VENDOR_H

#include "core/plan.h"

/* Identify the events anew, now that all of them are known. */
void vendor_identify(struct plan *plan);

/* Add the topdown that the events allow to the run's metrics. @name is the file's. */
void vendor_add_topdown(struct plan *plan, const char *name);

#endif
