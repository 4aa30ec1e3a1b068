/* SPDX-License-Identifier: GPL-2.0 */
/* --prometheus: running totals in a file for node_exporter's textfile collector. */
#ifndef PSTAT_OUTPUT_PROMETHEUS_H
#define PSTAT_OUTPUT_PROMETHEUS_H

#include "output/sink.h"

/* Replaces @path at each flush, and removes it on closing. */
struct sink *prometheus_sink(const char *path);

#endif
