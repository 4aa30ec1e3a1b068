/* SPDX-License-Identifier: GPL-2.0 */
/* Saying why the catalogue has nothing by a name. */
#ifndef PSTAT_CATALOG_NEAREST_H
#define PSTAT_CATALOG_NEAREST_H

#include "catalog/vendor.h"

/*
 * Set @why to "did you mean ...?" with the nearest names of @vendor's events, or of its
 * @metrics and their groups; or else to how to get a catalogue. False if there is nothing to say.
 */
bool vendor_explain_unknown(struct vendor *vendor, const char *typed, bool metrics,
			    struct reason *why);

#endif
