/* SPDX-License-Identifier: GPL-2.0 */
/* The first pass over a file of counts, which describes its run. */
#ifndef PSTAT_SOURCE_IMPORT_SCAN_H
#define PSTAT_SOURCE_IMPORT_SCAN_H

#include "source/import/format.h"
#include "source/import/printed.h"
#include "source/source.h"

/*
 * Fills in @printed and its inventory, and the members run, cut and damaged of @replay.
 * Returns 0, or -1 after printing an error.
 */
int import_scan(struct replay *replay, const struct import_kind *kind, struct printed *printed);

#endif
