/* SPDX-License-Identifier: GPL-2.0 */
/* report --svg: bandwidth above level-1 topdown, on one time axis. */
#ifndef PSTAT_OUTPUT_SVG_H
#define PSTAT_OUTPUT_SVG_H

#include "aggr/sink.h"

/* Takes the whole machine's intervals, and touches @path only with the summary. */
struct sink *svg_sink(const char *path);

#endif
