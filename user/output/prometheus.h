/* SPDX-License-Identifier: GPL-2.0 */
/* --prometheus: running totals in a file for node_exporter's textfile collector. */
#ifndef PSTAT_OUTPUT_PROMETHEUS_H
#define PSTAT_OUTPUT_PROMETHEUS_H

#include "aggr/sink.h"

/*
 * Replaces @path at each flush. On closing it removes the file if it wrote one, or if
 * an earlier sink @handed_over its own.
 */
struct sink *prometheus_sink(const char *path, bool handed_over);
/* Leave the file in place at the close, for the next sink to replace and remove. */
void prometheus_hand_over(struct sink *sink);

#endif
