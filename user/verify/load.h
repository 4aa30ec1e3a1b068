/* SPDX-License-Identifier: GPL-2.0 */
/* Steady work of one kind, for a given time. */
#ifndef PSTAT_VERIFY_LOAD_H
#define PSTAT_VERIFY_LOAD_H

#include "util/util.h"

enum load_kind {
	LOAD_STRAIGHT,
	LOAD_BRANCHY,
	LOAD_CHASE,
	LOAD_MISPREDICT,
	NR_LOADS,
};

struct load {
	enum load_kind kind;
	const char *title;
	char old_name[16];	/* of the thread */
	struct link *ring;	/* that a chase goes round */
	void *at;
	u64 seed;
};

/* Until it is freed, the calling thread is named after it. */
void load_init(struct load *load, enum load_kind kind);
void load_free(struct load *load);

void load_run_rounds(struct load *load, u64 rounds);
/* Until the calling thread has run for @ns more. */
void load_run_for(struct load *load, u64 ns);

#endif
