/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of two builds as rows of their comparison, by the first event that was sampled. */
#ifndef PSTAT_DIFF_FUNCTIONS_H
#define PSTAT_DIFF_FUNCTIONS_H

#include "report/finding.h"
#include "diff/samples.h"

struct function {
	const struct profile_entry *entries[NR_SETS];	/* one may be NULL */
	struct item items[NR_SETS];	/* but neither of these, whose runs then have zeros */
	bool is_rare;			/* it has too few samples to be tested, or blamed */
};

struct functions {
	struct sampled sampled[NR_SETS];
	struct function *list;
	int nr;
	double totals[NR_SETS];		/* of a run, in the items' unit */
	double per_second;		/* of CPU time, in that unit; NAN unless the event tells the time */
	double tail;			/* of each one's interval */
};

static inline const struct profile_entry *function_entry(const struct function *function)
{
	return function->entries[NEW] ?: function->entries[OLD];
}

/* After pair_up(): add their pairs, if both data sets have samples. The @gates are its options'. */
void functions_add(struct comparison *comparison, const struct gate *gates);
void functions_free(struct functions *functions);

/* Add a sentence on those that account for a change of so many @seconds of CPU time, which may be 0. */
void functions_blame(struct finding *finding, const struct comparison *comparison, double seconds);
/* Whether further runs would name no others. The test has this @part of their chance of a false alarm. */
bool functions_are_settled(const struct comparison *comparison, double part);

/* Set the line of the new build on which a @function has gained most or, unless it @has_gained, has most. */
void function_locate(struct location *at, const struct functions *functions, const struct dataset sets[NR_SETS],
		     const struct function *function, bool has_gained);

#endif
