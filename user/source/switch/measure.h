/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --resctrl: a monitor, which is a group with an RMID, for each of the busiest holders.
 *
 * A holder's reading of TRAFFIC_MEASURED is enabled while it runs, and running while it does so
 * inside its monitor. Its starved time is that which other holders' threads spend in there, and its
 * own whose traffic the CPU did not tell.
 */
#ifndef PSTAT_SOURCE_SWITCH_MEASURE_H
#define PSTAT_SOURCE_SWITCH_MEASURE_H

#include "source/switch/tasks.h"

#define MOST_MONITORS	256

struct measure;

/* NULL, after a note on why, if this machine cannot measure. */
struct measure *measure_open(struct holders *holders, struct tasks *tasks);
/* Removes every group. Before the holders are freed. */
void measure_close(struct measure *measure);

/* @task has run for @ns up to @time, on behalf of @holder, which has a target. */
void measure_ran(struct measure *measure, struct task *task, struct holder *holder, u64 ns, u64 time);
/* Give @holder a monitor before it has shown any need of one, and put @task there. */
void measure_reserve(struct measure *measure, struct task *task, struct holder *holder);
/* Move the threads that have run in the wrong place. Before any holder is put. */
void measure_arrange(struct measure *measure);

/* Bring the readings of the holders that have ended up to date, or with @all those of the rest too. */
void measure_read(struct measure *measure, bool all);

#endif
