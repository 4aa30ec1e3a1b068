/* SPDX-License-Identifier: GPL-2.0 */
/* -M and --metric, which counting, report and diff share. */
#ifndef PSTAT_CLI_METRIC_ARGS_H
#define PSTAT_CLI_METRIC_ARGS_H

#include "metrics/metrics.h"

/* Both return 0, or -1 after printing an error. */
int arg_select_metrics(struct metric_choice *choice, const char *list);
int arg_define_metric(struct metric_choice *choice, const char *text);

/* Free what those two have added. */
void arg_free_metrics(struct metric_choice *choice);

#endif
