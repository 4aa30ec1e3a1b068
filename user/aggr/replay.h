/* SPDX-License-Identifier: GPL-2.0 */
/* The pipeline for a file: a recording, or what perf printed. */
#ifndef PSTAT_AGGR_REPLAY_H
#define PSTAT_AGGR_REPLAY_H

#include "aggr/pipeline.h"
#include "source/source.h"

/* Recognise an unread input by its content. NULL after printing an error. */
struct replay *replay_open(struct input *in);

/* Begin a pipeline for replay->run, and feed it the whole file. -1 after printing an error. */
int pipeline_replay(struct pipeline *pipe, struct replay *replay, struct sink *sinks);

#endif
