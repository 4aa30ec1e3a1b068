/* SPDX-License-Identifier: GPL-2.0 */
/* Counts over a stretch of time, for each scope and event. */
#ifndef PSTAT_CORE_INTERVAL_H
#define PSTAT_CORE_INTERVAL_H

#include <math.h>

#include "core/plan.h"
#include "core/record.h"

/* A value's flags are these and READING_MARKS. */
#define VALUE_PRESENT		BIT(8)	/* the scope has a row for this event */
#define VALUE_UNSUPPORTED	BIT(9)
#define VALUE_STARVED		BIT(10)	/* some CPU's part was never measured */
#define VALUE_MISTIMED		BIT(11)	/* counted over another time than the interval's */
#define VALUE_GAUGE		BIT(12)	/* the count is the amount at the interval's end */
#define VALUE_FOLLOWS		BIT(13)	/* it is enabled only while its task or cgroup runs */

#define VALUE_OWN_TIME		BIT(14)	/* it is from one pass, whose time is off by its skew */
#define VALUE_PADDED		BIT(15)	/* it is sound, but marks have taken much of its time */

/* Two times are the same while they differ by at most 1 / this. */
#define TIME_TOLERANCE		50

struct value {
	u128 count;		/* corrected for multiplexing */
	u128 enabled;
	u128 running;
	u128 starved;
	double skew;		/* ns by which @enabled exceeds the interval, over all counters */
	unsigned int flags;
	float noise;		/* over runs: standard error, % of the mean */
};

struct interval {
	u64 time;		/* its end, ns since the run's start */
	u64 duration;		/* ns that were counted; 0 if unknown */
	u64 paused;		/* ns beside those: disabled, or outside of the phase */
	u64 wall;		/* its end, ns since 1970; 0 if unknown */
	bool gap;		/* longer than asked for: deadlines were missed */
	int nr_values;
	struct value *values;	/* [scope * plan.nr_events + event] */
};

/* In ns since the run's start. */
static inline u64 interval_start(const struct interval *interval)
{
	return interval->time - interval->duration - interval->paused;
}

static inline bool value_counted(const struct value *value)
{
	return value->running != 0;
}

/* Not counted only because its task or cgroup did not run, so that nothing happened. */
static inline bool value_rested(const struct value *value)
{
	return value->flags == (VALUE_PRESENT | VALUE_FOLLOWS) && !value->enabled;
}

/* A sum is sound while at most 1 / this of its time went unmeasured. */
#define STARVED_TOLERANCE	100

static inline bool starving_matters(const struct value *value)
{
	return value->starved * STARVED_TOLERANCE > value->enabled;
}

/* Counted, but not to be relied on. */
static inline bool value_doubtful(const struct value *value)
{
	return value->flags & (READING_MARKS | VALUE_STARVED | VALUE_MISTIMED);
}

static inline double wide_to_double(u128 n)
{
	return n >> 64 ? (double)n : (double)(u64)n;
}

/* Whether @ns is too much to overlook beside the time that @value was counted for. */
static inline bool skew_matters(const struct value *value, double ns)
{
	return fabs(ns) * TIME_TOLERANCE > wide_to_double(value->enabled);
}

/* The time that @value was counted for, over the time that it should have been. */
static inline double value_coverage(const struct value *value)
{
	double enabled = wide_to_double(value->enabled), due = enabled - value->skew;

	return due > 0 ? enabled / due : enabled;
}

/* What to divide a rate by, so that it is one over the time of its own pass. */
static inline double value_pace(const struct value *value)
{
	return value->flags & VALUE_OWN_TIME ? value_coverage(value) : 1;
}

/* With plan.unscaled: what corrects its count for multiplexing. */
static inline double value_scaling(const struct value *value)
{
	return value->running && value->running < value->enabled ?
	       wide_to_double(value->enabled) / wide_to_double(value->running) : 1;
}

/* In the event's unit. */
static inline double value_amount(const struct value *value, const struct event *event)
{
	return wide_to_double(value->count) * event->scale;
}

/* How much of its enabled time the event held a counter, in percent. */
static inline double value_percent_running(const struct value *value)
{
	if (value->running >= value->enabled)
		return 100;
	return 100 * wide_to_double(value->running) / wide_to_double(value->enabled);
}

void interval_free(struct interval *interval);
void interval_clear(struct interval *interval);

void value_add_noisy_count(struct value *sum, u128 count, float noise);

static inline void value_add_count(struct value *sum, u128 count, float noise)
{
	if (sum->noise + noise > 0)
		value_add_noisy_count(sum, count, noise);
	else
		sum->count += count;
}

void value_add(struct value *sum, const struct value *value);

/* Extend @sum by the interval that follows it. */
void interval_add(struct interval *sum, const struct interval *next);

#endif
