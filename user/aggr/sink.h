/* SPDX-License-Identifier: GPL-2.0 */
/* Where intervals and summaries end up: a layout, a metrics file, a plot, a comparison. */
#ifndef PSTAT_AGGR_SINK_H
#define PSTAT_AGGR_SINK_H

#include "util/stream.h"
#include "metrics/metrics.h"
#include "core/record.h"

struct book;
struct roster;

/* What stays the same from the first interval to the last. */
struct view {
	const struct plan *plan;
	struct scopes scopes;
	struct metrics metrics;
	/*
	 * The same by socket, or for the machine if its sockets are not told apart. This is the
	 * view itself, unless a sink has set @wants_sockets and they differ.
	 */
	const struct view *sockets;
	const char *phase;	/* the only one that is shown, or NULL */
	/* With --by: */
	enum task_kind by;
	struct roster *rosters[NR_TASK_KINDS];	/* for each kind that the run is split by */
};

/* An interval or a whole run, with its figures. */
struct result {
	const struct interval *interval;
	const struct metric_value *figures;	/* [scope * metrics.nr + binding_index()] */
	const struct metric_value *socket_figures;	/* the same for view->sockets, or NULL */

	/* The rest is for a summary. Over several runs, all are means. */
	int nr_runs;			/* 0 for an interval */
	double elapsed_noise;		/* standard error, seconds */
	const u64 *durations;		/* of each run; NULL if only their mean is known */
	struct outcome outcome;		/* .status is the first that was not 0 */
	u64 disabled;			/* ns in which counting was switched off */
	bool has_phases;		/* their totals follow */
	const char *phase;		/* that these totals are of, or NULL */
	double phase_count;		/* how often that came in a run */
	const char *flaw;		/* of the selected phase, as phases.flaw */
	bool brief;			/* its marks have taken much of its time */
	struct book *owners;		/* with --by, those of a phase; or NULL */
};

/* The figure of a binding that is shown. */
static inline const struct metric_value *result_figure(const struct view *view,
						       const struct result *result, int scope,
						       const struct binding *binding)
{
	return &result->figures[(size_t)scope * view->metrics.nr +
				binding_index(&view->metrics, binding)];
}

struct sink;

/*
 * Any of these may be NULL. They return 0, or -1 after printing an
 * error, or SINK_CLOSED when nobody is reading any more.
 */
#define SINK_CLOSED	STREAM_CLOSED

struct sink_ops {
	int (*begin)(struct sink *sink, const struct view *view);
	/* Each interval that -I asks for. The time restarts with each run. */
	int (*interval)(struct sink *sink, const struct result *result);
	/* The totals of each run in which anything was counted. */
	void (*run)(struct sink *sink, const struct result *result);
	/* At the end, if anything was counted. With @wants_phases, then once more for each phase. */
	int (*summary)(struct sink *sink, const struct result *result);
	/* A phase begins in the interval that is going on. With @mark NULL, the run has ended. */
	void (*mark)(struct sink *sink, const struct mark *mark, u64 time);
	/* Nothing more is due for now: write out what is held. */
	int (*flush)(struct sink *sink);
	/* Frees the sink, also if begin() was not called or failed. */
	int (*close)(struct sink *sink);
};

enum want {
	WANT_NONE,
	WANT_IN_SUMMARY,
	WANT_ALWAYS,
};

struct sink {
	const struct sink_ops *ops;
	struct sink *next;
	/*
	 * begin() may set this if it needs no figure of an interval but those of
	 * binding_in_rows(), which saves computing the others.
	 */
	bool prints_rows;
	bool wants_phases;		/* begin() may set this */
	enum want wants_sockets;	/* set before begin(): result.socket_figures */
};

#endif
