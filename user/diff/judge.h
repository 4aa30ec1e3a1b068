/* SPDX-License-Identifier: GPL-2.0 */
/* What each gate makes of each row that it names. */
#ifndef PSTAT_DIFF_JUDGE_H
#define PSTAT_DIFF_JUDGE_H

#include "diff/pair.h"

/* From the best to the worst. */
enum finding {
	FINDING_PASSED,
	FINDING_TRIPPED,
	FINDING_ERROR,
};

struct ruling {
	const struct gate *gate;
	const struct pair *pair;	/* NULL if no row has that name */
	enum finding finding;
	struct reason why;		/* may be empty */
	/* NAN where there is no such figure. */
	double values[NR_SIDES];
	double limit;
};

struct rulings {
	struct ruling *list;		/* to be freed */
	int nr;
	enum finding worst;
};

struct rulings gates_judge(const struct comparison *comparison);

#endif
