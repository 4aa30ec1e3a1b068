/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics, derived from counts. Pure: the same counts give the same values anywhere. */
#ifndef PSTAT_METRICS_METRICS_H
#define PSTAT_METRICS_METRICS_H

#include "core/scope.h"
#include "metrics/expr.h"

/* What the command line says about metrics and events. All zero: whatever the events give. */
struct metric_choice {
	struct metric_list defined;	/* --metric */
	struct names selected;		/* -M */
	bool topdown;			/* with a selection: show topdown too */
	int level;			/* of topdown; 0: the deepest */
	unsigned int groups;		/* the GROUP_* to show wherever the counts allow it */
	const bool *hidden;		/* per event: report -e leaves it out; may be NULL */
	bool narrows_events;		/* with a selection: show only the events behind it */
	bool keeps_the_rest;		/* with a selection: only mark it, and show all as usual */
	bool for_tasks;			/* leave out what only a whole machine has */
	bool for_channels;		/* leave out all but memory traffic */
	const char *sort;		/* for tasks: the id of one more metric to show, or NULL */
};

struct terms {
	struct term *list;
	int nr;
};

/* A metric, compiled for the events of one context. */
struct binding {
	const struct metric *metric;
	char *id;		/* the metric's own, or as in "ipc:u" and "page_faults_per_s" */
	int id_len;		/* less any modifiers */
	char *title;
	const struct pmu *pmu;	/* its events' core PMU; pmu_label() tells whether that matters */
	unsigned int exclude;
	int context;		/* nodes with the same one are parts of the same slots */
	int event;		/* in whose row it stands */
	unsigned int group;	/* the GROUP_* that it belongs to, or 0 */
	bool usual;		/* it is shown unless the command line chooses otherwise */
	bool asked;		/* by -M or --metric */
	bool flagged;		/* by a flag such as --power */
	bool shown;
	/* private */
	int place;		/* among the columns */
	int value, whole, threshold;	/* steps */
	double scale;		/* the metric's, and 1 for none */
	struct terms counts;	/* that its doubt comes from */
	struct indices percentages;	/* the other bindings that it is computed from */
	struct binding *parent;	/* the topdown node that it is a part of, or NULL */
	struct binding *sibling;	/* the next node that makes up that parent exactly, or NULL */
	bool follows;		/* it is some node's @sibling */
	bool is_ratio;		/* its counts need only cover the same time as each other */
	bool is_rate;		/* it is counts over the elapsed time, or over the CPU time */
	bool doubted;		/* in the scope that is being computed, even if it is unknown there */
};

enum colour {
	COLOUR_NONE,
	COLOUR_GREEN,
	COLOUR_RED,
};

struct metric_value {
	double value;		/* NAN if unknown, never infinite */
	double noise;		/* in a summary of runs: standard error, in the value's unit */
	double slots;		/* of a topdown node: the slots that 100% stands for */
	bool doubtful;
	enum colour colour;
};

/* Why a metric has no binding. */
struct lack {
	const char *name;	/* what its formula names and the plan lacks, or NULL */
	int column;
};

struct metrics {
	const struct plan *plan;
	struct metric_list list;	/* all that were tried */
	struct lack *lacks;		/* for each of those */
	struct binding *bindings;	/* by metric, then by context; so are their values */
	int nr;
	const struct binding **shown;	/* in the order of their columns */
	int nr_shown;
	bool *event_shown;
	bool selective;			/* a selection has decided what is shown */
	bool adopts;			/* some of its formulas are the catalogue's */
	bool peak_exceeded;		/* there has been more traffic than the peak allows */
	int clock;			/* the cpu-clock or task-clock event, or -1 */
	/* private */
	bool *zero_is_suspect;		/* per event */
	struct program program;
	struct operand *operands;
	int nr_operands;
	int seconds;			/* the step for duration_time */
	int peak;			/* and for #peak_mib_per_s */
	struct schedule *schedules;	/* for all that are shown, and for those in rows */
	double *values;			/* scratch, per step */
	struct value *scaled;		/* scratch, per event, for a plan that is unscaled */
};

/*
 * Bind every metric that the plan's events allow, and choose those to show. After printing
 * what is wrong with a formula it returns -EXIT_USAGE, or -1 if only a recording's can be.
 * @metrics must not move, and metrics_free() is due either way.
 */
int metrics_init(struct metrics *metrics, const struct plan *plan,
		 const struct metric_choice *choice);
void metrics_free(struct metrics *metrics);

/*
 * Print what stands in the way of each metric that was asked for and has no binding.
 * @source is what lacks the events, such as a file's name. Returns how many there are, less
 * those that only a group has brought in, unless nothing at all is left.
 */
int metrics_note_unmet(const struct metrics *metrics, const struct metric_choice *choice,
		       const char *source);

/* Whether a formula can take event @index: it is supported, and not added to another. */
bool event_is_usable(const struct plan *plan, int index);

static inline int binding_index(const struct metrics *metrics, const struct binding *binding)
{
	return (int)(binding - metrics->bindings);
}

/* Whether its value is taken as perf printed it, and not computed from counts. */
static inline bool binding_is_printed(const struct metrics *metrics, const struct binding *binding)
{
	return metrics->plan->events[binding->event].id.traits & EVENT_PRINTED;
}

/* Whether its value is that of a socket as a whole, as those of memory and energy are. */
static inline bool binding_is_of_socket(const struct metrics *metrics, const struct binding *binding)
{
	enum pmu_kind kind = metrics->plan->events[binding->event].id.kind;

	return kind == PMU_MEMORY || kind == PMU_POWER;
}

/* The first binding that is shown of the metric @id, or NULL. */
const struct binding *metrics_find(const struct metrics *metrics, const char *id);

/* Whether a terminal shows a better metric in the place of this one, which nobody has asked for. */
bool binding_gives_way(const struct metrics *metrics, const struct binding *binding);

/* Set the flag in @events of each event that the binding is computed from. */
void metrics_mark_events(struct metrics *metrics, const struct binding *binding, bool *events);

/* The deepest level of topdown that is shown, or 0. */
int metrics_depth(const struct metrics *metrics);
/* Whether shown[@nth] is the first node of level 1 for its PMU and modifiers. */
bool metrics_leads_level1(const struct metrics *metrics, int nth);
/* "topdown" or "topdown level N", the first that is not shown although @level needs it; or NULL. */
const char *metrics_missing_level(const struct metrics *metrics, int level);
/* False if it is known that pstat cannot split this level-1 @node on that CPU. */
bool metrics_may_have_level2(const struct metrics *metrics, const struct binding *node);

/*
 * Level 2 on four counters gives each event about a fifth of the time, and
 * that must pass. Much less is too thin a sample.
 */
#define MIN_PERCENT_RUNNING	15

/*
 * The catalogue's metrics have up to some twenty event sets in rotation. Then a smaller part
 * of the time passes too, if it lasts for this long: five of the kernel's usual time slices.
 */
#define MIN_TIME_RUNNING	(20 * NSEC_PER_MSEC)

static inline bool count_is_thin(const struct metrics *metrics, const struct value *value,
				 u64 duration)
{
	double percent = value_percent_running(value);
	double ns = value->flags & VALUE_FOLLOWS ? wide_to_double(value->running) :
						   percent / 100 * (double)duration;

	return percent < MIN_PERCENT_RUNNING && !(metrics->adopts && ns >= MIN_TIME_RUNNING);
}

/* Whether every metric that is built on @value, from @duration ns, must be marked. */
static inline bool count_unsound(const struct metrics *metrics, const struct value *value,
				 u64 duration)
{
	return value->flags & (READING_MARKS | VALUE_STARVED) ||
	       (value->running < value->enabled && count_is_thin(metrics, value, duration));
}

/* The same for a metric that takes @value for all of that time, as a ratio does not. */
static inline bool value_unsound(const struct metrics *metrics, const struct value *value,
				 u64 duration)
{
	return value->flags & VALUE_MISTIMED || count_unsound(metrics, value, duration);
}

/*
 * Whether @event counted nothing in a scope whose @values show work. That is how an event looks
 * that the hypervisor filters, and a node that is a remainder would hide it.
 */
bool count_is_filtered(const struct metrics *metrics, const struct value *values, int event);

/* Whether the layout with a row per event prints the value of a binding that is shown. */
static inline bool binding_in_rows(const struct binding *binding)
{
	/* An event's row has its own amount and rate already. */
	return binding->asked || !(binding->metric->flags & METRIC_RESTATES) ||
	       (binding->group & ~GROUP_RATES && !(binding->metric->flags & METRIC_NOT_IN_TABLE));
}

/*
 * From one scope's @values over @duration ns, compute the value of each binding that is
 * shown, and of all of topdown's level 1 if any node is. With @for_rows, leave out those
 * that are not binding_in_rows(). The other @results stay as they are.
 */
void metrics_compute(const struct metrics *metrics, const struct scope *scope,
		     const struct value *values, u64 duration, bool for_rows,
		     struct metric_value *results);

#endif
