/* SPDX-License-Identifier: GPL-2.0 */
/* The checks of verify. Each has a file, and none prints anything but errors. */
#ifndef PSTAT_VERIFY_CHECK_H
#define PSTAT_VERIFY_CHECK_H

#include "verify/findings.h"
#include "verify/site.h"

/* What the checks are given. */
struct setting {
	u64 size;		/* of the buffer that is streamed, in MiB; 0 chooses one */
	struct sites sites;	/* found if a check is on_cores */
};

struct check {
	const char *key;	/* for --only and JSON */
	const char *title;	/* in the summary */
	const char *caption;	/* of its table */
	const struct heading *headings;
	const char * const *facts;	/* the keys of findings.facts, up to a NULL; or NULL */
	bool on_cores;		/* it is run only if there are sites */
	void (*run)(const struct setting *setting, struct findings *findings);
};

extern const struct check memory_check, counts_check, topdown_check, sources_check, overhead_check;

/* The figures and the facts of memory_check, which has a layout of its own. */
enum { MEMORY_EXPECTED, MEMORY_COUNTED, MEMORY_BACKGROUND, MEMORY_ERROR };
enum { MEMORY_BUFFER, MEMORY_PASSES, MEMORY_CACHE, MEMORY_READ_TIME, MEMORY_WRITE_TIME };

/* A check that was run. */
struct checked {
	const struct check *check;
	struct findings findings;
};

#endif
