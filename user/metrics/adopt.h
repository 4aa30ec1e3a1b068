/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking the catalogue's metrics that a command line calls for into formulas.adopted, with all
 * that their formulas name. From there on they are rows like any other, and a recording keeps
 * them. Those that return a number give 0, or -1 after printing an error.
 */
#ifndef PSTAT_METRICS_ADOPT_H
#define PSTAT_METRICS_ADOPT_H

#include "catalog/vendor.h"
#include "metrics/metrics.h"

/* The catalogue for the plan's CPU. For a file that names none, $PERF_CPUID may. */
struct vendor *plan_vendor(const struct plan *plan);

/* Adopt what -M and --metric name, unless pstat or the plan's file already knows it. */
int adopt_named(struct plan *plan, const struct metric_choice *choice);

/*
 * Adopt the tree of @core down to @level, and set *@depth to the deepest level that it has. Its
 * nodes are @shown without being named. A node that was adopted as a built-in row stays so.
 */
int adopt_tree(struct plan *plan, const struct pmu *core, int level, bool shown, int *depth);
/* Whether any node has been adopted for @core. */
bool adopted_nodes(const struct plan *plan, const struct pmu *core);

/* Last of all: put the rows in order, and spell out formulas.asked. */
void adopt_finish(struct plan *plan, const struct metric_choice *choice);

/* All of those, for the plan of a file. */
int adopt_for_file(struct plan *plan, const struct metric_choice *choice);

#endif
