/* SPDX-License-Identifier: GPL-2.0 */
/* The stages of metrics_init(). */
#ifndef PSTAT_METRICS_BIND_H
#define PSTAT_METRICS_BIND_H

#include "metrics/metrics.h"

/* Make the bindings. Returns 0, or -1 after printing an error. */
int metrics_bind(struct metrics *metrics);
/* Decide which bindings and events are shown. Returns 0, or -1 after printing an error. */
int metrics_select(struct metrics *metrics, const struct metric_choice *choice);

/* Work out what each interval has to compute. */
struct evaluator *evaluator_new(struct metrics *metrics);
void evaluator_free(struct evaluator *evaluator);

#endif
