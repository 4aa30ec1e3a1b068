/* SPDX-License-Identifier: GPL-2.0 */
/* A mark begins a phase, which lasts until the next mark or the run's end. */
#ifndef PSTAT_MODEL_MARK_H
#define PSTAT_MODEL_MARK_H

#include "lib/util.h"

#define MAX_PHASE_NAME	64	/* bytes */
#define PHASE_NAME_RULE	"a phase's name has 1 to 64 bytes of UTF-8, and no control characters"

/* What follows a mark that is past a limit, so that it does not pass for the phase before. */
#define OTHER_PHASE	"(other)"

struct mark {
	char name[MAX_PHASE_NAME + 1];
	bool overrun;		/* marks came too fast, so the run's later ones are missing */
	bool lost;		/* it stands for one whose name did not arrive */
	u64 cost;		/* ns of CPU time that the reader took for it; 0 if unknown */
};

/* If @name breaks PHASE_NAME_RULE, the mark is for OTHER_PHASE and this returns false. */
bool mark_init(struct mark *mark, const char *name);

#endif
