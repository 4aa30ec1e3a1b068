/* SPDX-License-Identifier: GPL-2.0 */
/* --top: a sink that fills the terminal, for a run that is split by tasks, cgroups and CPUs. */
#ifndef PSTAT_SCREEN_TOP_H
#define PSTAT_SCREEN_TOP_H

#include "aggr/sink.h"

struct sink *top_sink(bool colour);

/* The descriptor to poll for keys, or -1. */
int top_keyboard(void);
/* Returns whether the user has left. */
bool top_take_keys(struct sink *sink);
void top_redraw(struct sink *sink);

#endif
