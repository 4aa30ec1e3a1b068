/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe is the counters of a check. They are planned, opened, scaled and turned into metrics by
 * the code that serves any other run, since that is what verify is to check.
 */
#ifndef PSTAT_VERIFY_PROBE_H
#define PSTAT_VERIFY_PROBE_H

#include "live/choice.h"
#include "verify/check.h"

/* Others that ran for more of the time than this may have changed topdown. */
#define MAX_CONTENTION	0.1

/* The nodes of topdown's level 1. */
enum level1 { RETIRING, BAD_SPECULATION, FRONTEND_BOUND, BACKEND_BOUND, NR_LEVEL1 };

extern const struct level1_name {
	const char *id;
	const char *title;
} level1_names[NR_LEVEL1];

struct probe {
	/* The caller sets these, and the rest to zero. */
	const struct test_cpu *cpu;	/* in user mode; NULL for the memory controllers */
	const char *events;		/* as for -e; NULL for level 1 of topdown */
	struct source_request request;
	bool own_thread;		/* follow the calling thread, instead of counting the CPU */

	struct plan plan;
	struct interval counted;	/* between the last start and stop */
	/* private */
	struct scopes scopes;
	struct metrics metrics;
	struct source *source;
};

/*
 * It pins the calling thread to the probe's CPU. Returns 0, or a negative errno with @why. Only
 * then is probe_close() not due.
 */
int probe_open(struct probe *probe, struct reason *why);
void probe_close(struct probe *probe);

struct origin probe_origin(const struct probe *probe);

/* These may alternate any number of times. They return 0, or -1 after printing an error. */
int probe_start(struct probe *probe);
int probe_stop(struct probe *probe);

/* Whether the kernel counts the event with this well-known name. If not, @why says so. */
bool probe_has(const struct probe *probe, const char *event, struct reason *why);
/* NAN if it had no counter. */
double probe_count(const struct probe *probe, const char *event);
/*
 * In percent; NAN if unknown. Returns the sum of level 1, which on AMD also has the slots
 * that went to the SMT sibling.
 */
double probe_topdown(const struct probe *probe, double percents[NR_LEVEL1]);

/* Whether some event had a counter for only a part of the time. */
bool probe_was_multiplexed(const struct probe *probe);
/* Whether some count is one that pstat would mark as doubtful, or is missing. */
bool probe_is_unsound(const struct probe *probe);
/* The first event for which count_is_filtered(), or NULL. */
const struct event *probe_filtered_event(const struct probe *probe);

#endif
