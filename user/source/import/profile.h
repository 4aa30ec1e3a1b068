/* SPDX-License-Identifier: GPL-2.0 */
/* What perf report --stdio prints: for each event, a percentage per shared object and symbol. */
#ifndef PSTAT_SOURCE_IMPORT_PROFILE_H
#define PSTAT_SOURCE_IMPORT_PROFILE_H

#include "util/input.h"

#define MAX_ENTRIES	(1024 * 1024)	/* in a file */

struct profile_entry {
	char *object;		/* either is empty if the report was not sorted by it */
	char *symbol;
	char level;		/* the letter in "[k]", or 0 */
	double overhead;	/* percent; Self, where there are Children */
	double period;		/* NAN if unknown */
	size_t rank;		/* by overhead, from 0 */
	/* Only a recording has these. */
	char *file;		/* or NULL */
	unsigned int line;
	u64 samples;
	bool doubtful;
};

struct section {
	char *event;		/* empty if unknown */
	struct profile_entry *entries;	/* in entry_compare() order, and all different */
	size_t nr;
};

struct profile {
	struct section *sections;
	int nr;
	bool damaged;		/* a row could not be read, and was left out */
};

/* Whether @line is part of a report's heading. */
bool profile_starts(const char *line);

/* Returns 0, or -1 after printing an error. profile_free() is due either way. */
int profile_read(struct profile *profile, struct input *in);
void profile_free(struct profile *profile);

/* Add up its entries that are alike, rank them by overhead, and put them in order. */
void section_settle(struct section *section);

void entry_free(struct profile_entry *entry);

/* By symbol, object and line, for qsort() and bsearch(). */
int entry_compare(const void *a, const void *b);

#endif
