/* SPDX-License-Identifier: GPL-2.0 */
/* What an aggregate gives: counts and metric values by scope, for an interval or for whole runs. */
#ifndef PSTAT_AGGR_RESULT_H
#define PSTAT_AGGR_RESULT_H

#include "util/stream.h"
#include "metrics/metrics.h"

#define MAX_LIMIT	100000
#define DEFAULT_LIMIT	1000

/* --by, --limit and --sort; 0 where not given. */
struct order {
	enum task_kind by;
	enum sort_key key;	/* of samples */
	int limit;
	const char *sort;
	bool no_merge;		/* each kind of core has its own column of samples */
};

/* What is wanted of a run. All zero: the whole of every run, for the whole machine, as totals only. */
struct selection {
	enum aggr aggr;
	struct metric_choice metrics;
	struct order order;
	u64 merge;		/* snapshots to an interval; 0: no intervals */
	u64 count;		/* intervals per run; 0: all */
	u64 from, to;		/* --time, ns; @to 0: the end */
	bool keeps_samples;	/* in the totals, even without order.key */
	const char *phase;	/* only what was counted in this one; or NULL */
};

struct hist;
struct sample_view;
struct task_view;

/* The scopes of one key, and their metrics. It stays the same from the first interval to the last. */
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
	struct task_view *tasks[NR_TASK_KINDS];	/* for each kind that the plan is split by */
	struct sample_view *samples;	/* if they are to be shown; or NULL */
};

struct result {
	const struct view *view;
	const struct interval *interval;
	const struct metric_value *mvals;	/* [scope * metrics.nr + binding_index()] */
	const struct result *sockets;	/* the same for view->sockets, or NULL */
	const struct targets *targets;	/* of an interval: those that there are at its end */
	struct hist *tasks;		/* with --by: per kind */
	const struct samples *samples;	/* with view->samples, or if they are kept; those of several runs are added up */

	/* The rest is for totals. Over several runs, all are means. */
	int nr_runs;			/* 0 for an interval */
	bool has_phases;		/* their totals follow */
	bool brief;			/* the marks of @phase have taken much of its time */
	double elapsed_noise;		/* standard error, seconds */
	const u64 *durations;		/* of each run; NULL if only their mean is known */
	struct outcome outcome;		/* .status is the first that was not 0 */
	u64 disabled;			/* ns in which counting was switched off */
	const char *phase;		/* that these totals are of, or NULL */
	double phase_count;		/* how often that came in a run */
	const char *flaw;		/* why the selected phase may lack marks, or NULL */
};

/* The ns that its samples are of. */
static inline u64 result_sampled_time(const struct result *result)
{
	return result->interval->duration * (result->nr_runs ?: 1);
}

/* The counts of one scope, per event. */
static inline const struct value *result_values(const struct result *result, int scope)
{
	return &result->interval->values[(size_t)scope * result->view->plan->nr_events];
}

/* Its metric values, by binding_index(). */
static inline const struct metric_value *result_mvals(const struct result *result, int scope)
{
	return &result->mvals[(size_t)scope * result->view->metrics.nr];
}

/* For a binding that is shown. */
static inline const struct metric_value *result_mval(const struct result *result, int scope,
						     const struct binding *binding)
{
	return &result_mvals(result, scope)[binding_index(&result->view->metrics, binding)];
}

struct sink;

/*
 * Any of these may be NULL. They return 0, or -1 after printing an error, or STREAM_CLOSED when
 * nobody is reading any more.
 */
struct sink_ops {
	int (*begin)(struct sink *sink, const struct view *view);
	/* Each interval that -I asks for. The time restarts with each run. */
	int (*interval)(struct sink *sink, const struct result *result);
	/* The totals of each run in which anything was counted, with the samples of all the runs so far. */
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

/* What takes the results, mostly to make a report of them. */
struct sink {
	const struct sink_ops *ops;
	struct sink *next;
	enum want wants_sockets;	/* not WANT_NONE before begin(), which may change it */
	/* begin() may set these. */
	bool wants_phases;
	bool prints_rows;	/* of an interval's metrics it needs only those of binding_in_rows() */
};

#endif
