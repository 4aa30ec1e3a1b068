/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of places that figures are shown for: --per-core and its kin. */
#ifndef PSTAT_MODEL_SCOPE_H
#define PSTAT_MODEL_SCOPE_H

#include "model/run.h"

struct scope {
	char name[40];		/* "CPU3", "S0-D0-C1"; empty for the whole machine */
	struct place id;	/* that of its first place */
	unsigned int *cpus;	/* per event: CPUs counted here, 0 if none */
	unsigned int nr_cpus;
	bool half_core;		/* holds one thread of a core without its sibling */
};

struct scopes {
	enum aggr aggr;
	int nr;
	struct scope *list;	/* in the order of their ids */
	int *of_place;		/* index into @list */
};

/* Fails, with a message, if the run's places are too coarse for @aggr. */
int scopes_init(struct scopes *scopes, const struct run *run, enum aggr aggr);
void scopes_free(struct scopes *scopes);

/* "socket", "die", "core" or "cpu": the column heading and the JSON key. */
const char *aggr_name(enum aggr aggr);

#endif
