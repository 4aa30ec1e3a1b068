/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A probe counts user mode on a site. It is planned, opened, scaled and turned into shares by the
 * code that serves any other run, since that is what verify is to check.
 */
#ifndef PSTAT_VERIFY_PROBE_H
#define PSTAT_VERIFY_PROBE_H

#include "metrics/metrics.h"
#include "live/choice.h"
#include "verify/site.h"

/* Level 1 of topdown. */
enum share_id {
	SHARE_RETIRING,
	SHARE_BAD_SPECULATION,
	SHARE_FRONTEND,
	SHARE_BACKEND,
	NR_SHARES,
};

extern const struct wording share_wordings[NR_SHARES];

struct probe {
	/* The caller sets these, and the rest to zero. */
	const struct site *site;
	const char *events;		/* as for -e; NULL for level 1 of topdown */
	struct source_request request;
	bool own_thread;		/* follow the calling thread, instead of counting the CPU */

	struct interval counted;	/* between the last start and stop */
	/* private */
	struct plan plan;
	struct scopes scopes;
	struct metrics metrics;
	struct source *source;
};

/* Returns 0, or a negative number with @why. Only then is probe_close() not due. */
int probe_open(struct probe *probe, struct reason *why);
void probe_close(struct probe *probe);

struct origin probe_origin(const struct probe *probe);

/* These may take turns any number of times. They return 0, or -1 after printing an error. */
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
double probe_shares(const struct probe *probe, double shares[NR_SHARES]);

/* Whether some event had a counter for only a part of the time. */
bool probe_took_turns(const struct probe *probe);
/* The first event for which count_is_filtered(), or NULL. */
const struct event *probe_filtered_event(const struct probe *probe);
/* Whether some count is one that pstat would mark as doubtful, or is missing. */
bool probe_is_unsound(const struct probe *probe);

/* Stop a source that has run with no interval, and put all that it counted into @interval. */
int read_whole_run(struct source *source, const struct scopes *scopes, struct interval *interval);

#endif
