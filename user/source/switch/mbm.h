/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory bandwidth monitoring, for --resctrl. Each of the busiest entities gets a monitor, which
 * is a resctrl group with an RMID.
 *
 * An entity's reading of TRAFFIC_MEASURED is enabled while it runs, and running while it does so
 * inside its monitor. Its starved time is that which other entities' threads spend in there, and its
 * own whose traffic the CPU did not tell.
 */
#ifndef PSTAT_SOURCE_SWITCH_MBM_H
#define PSTAT_SOURCE_SWITCH_MBM_H

#include "source/switch/tasks.h"

#define MAX_MONITORS	256

struct mbm;

/* NULL, after a note on why, if this machine cannot measure. */
struct mbm *mbm_open(struct entities *entities, struct tasks *tasks);
/* Removes every group. Before the entities are freed. */
void mbm_close(struct mbm *mbm);

/* @task has run for @ns up to @time, on behalf of @entity, which has a target. */
void mbm_ran(struct mbm *mbm, struct task *task, struct entity *entity, u64 ns, u64 time);
/* Give @entity a monitor before it has shown any need of one, and put @task there. */
void mbm_reserve(struct mbm *mbm, struct task *task, struct entity *entity);
/* Move the threads that have run in the wrong place. Before any entity is put. */
void mbm_arrange(struct mbm *mbm);

/* Bring the readings of the entities that have ended up to date, or those of @all. */
void mbm_read(struct mbm *mbm, bool all);

#endif
