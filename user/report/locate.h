/* SPDX-License-Identifier: GPL-2.0 */
/* From samples to the functions that are to blame: the program's own, which have called the system's. */
#ifndef PSTAT_REPORT_LOCATE_H
#define PSTAT_REPORT_LOCATE_H

#include "aggr/sample_view.h"
#include "report/finding.h"

/* Which of an event's samples are meant. */
enum sample_kind {
	ANY_SAMPLE,
	IN_USER_MODE,
	IN_LIBRARY,		/* the same, and in a call of the system's that may enter the kernel */
	IN_KERNEL,
	IN_FAULT,		/* the same, and handling a page fault */
	NOT_IN_FAULT,		/* the rest of those in the kernel */
};

struct sample_choice {
	int event;		/* in sampling.plan; -1 chooses none */
	enum sample_kind kind;
	const char *call;	/* only those under this call, or under any of locking if it is one; or NULL */
};

struct locator {
	const struct samples *samples;
	struct sample_view view;
	/* private */
	struct samples chosen;
};

/* For any @result, even one without samples. */
void locator_init(struct locator *locator, const struct result *result);
void locator_free(struct locator *locator);

struct weight locator_weigh(const struct locator *locator, struct sample_choice choice);
/* Its names last as long as the samples do. */
struct locations locator_find(struct locator *locator, struct sample_choice choice);
/* Whether a function of the C library takes or frees a lock. */
bool call_is_locking(const char *call);

#endif
