/* SPDX-License-Identifier: GPL-2.0 */
/* What topdown and the memory traffic say of a run. */
#ifndef PSTAT_REPORT_VERDICT_H
#define PSTAT_REPORT_VERDICT_H

#include "aggr/result.h"
#include "report/finding.h"
#include "report/topdown.h"

/*
 * By the metrics of @view. It has no id unless a stall stands out, and may have no text. With a
 * @path to set, it is a part of --explain, and says nothing of waiting or of flags to try.
 */
struct finding verdict_find(const struct view *view, const struct result *result, const struct numerals *numerals,
			    struct path *path);

#endif
