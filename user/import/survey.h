/* SPDX-License-Identifier: GPL-2.0 */
/* The first pass over a file of counts, which describes its run. */
#ifndef PSTAT_IMPORT_SURVEY_H
#define PSTAT_IMPORT_SURVEY_H

#include "import/format.h"
#include "import/layout.h"
#include "source/replay.h"

/* Fills in @layout and replay's run, cut and damaged. Returns 0, or -1 after printing an error. */
int import_survey(struct replay *replay, const struct import_kind *kind, struct layout *layout);

#endif
