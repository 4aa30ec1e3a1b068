/* SPDX-License-Identifier: GPL-2.0 */
/* A metric: a formula, and all that the outputs need to know to show its value. */
#ifndef PSTAT_CORE_METRIC_H
#define PSTAT_CORE_METRIC_H

#include <strings.h>

#include "util/util.h"

#define MAX_METRICS	1024
#define MAX_LEVELS	17	/* with level 0, which is no node's */
#define MAX_METRIC_ID	64	/* bytes */
#define MAX_VENDOR_NAME	128

/* In the id, title and formula of a METRIC_EACH_EVENT, this stands for the event. */
#define EACH_EVENT	"EVENT"
#define RATE_SUFFIX	"_per_s"

/* A percentage. It changes in points, and is doubtful outside 0 to 100. */
#define METRIC_PERCENT		BIT(0)
/* It says again what its events' rows say, so it is shown only with them and not in them. */
#define METRIC_RESTATES		BIT(1)
/* Each event that gives no other value has its own copy. */
#define METRIC_EACH_EVENT	BIT(2)
/* It exists for other formulas to name, and is never shown. */
#define METRIC_HELPER		BIT(3)
/* It is shown only if -M names it. */
#define METRIC_ON_REQUEST	BIT(4)
/* The text table leaves it out unless -M names it, since terminals are narrow. */
#define METRIC_NOT_IN_TABLE	BIT(5)
/* From --metric. It sees other metrics as they are printed, that is, after their scale. */
#define METRIC_USERS		BIT(6)
/* Topdown: being past the threshold is good news. */
#define METRIC_GOOD		BIT(7)
/* Topdown: with SMT on, the formula does not hold for one thread of a core. */
#define METRIC_WHOLE_CORES	BIT(8)
/* Topdown: the node is zero with SMT off, and its level is complete without it. */
#define METRIC_SMT_ONLY		BIT(9)
/* From the catalogue. Its formula sees raw counts, whatever unit their events are printed in. */
#define METRIC_VENDORS		BIT(10)
/* A percentage of the peak, which may be a little above 100, and is doubtful if the peak is. */
#define METRIC_OF_PEAK		BIT(11)
/* From perf's output: it comes after the built-in rows, and yields to one with its id. */
#define METRIC_FALLBACK		BIT(15)

/* Sets of built-in metrics that a flag adds, or that a terminal shows of its own accord. */
#define GROUP_RATES	BIT(0)
#define GROUP_PEAK	BIT(1)
#define GROUP_POWER	BIT(2)
#define GROUP_BUSY	BIT(3)
#define GROUP_PRESSURE	BIT(4)
#define GROUP_STATES	BIT(5)

/* The method of every topdown node that the catalogue has a part in. */
#define CATALOG_METHOD	"catalog"

/* Any string but the first two may be NULL. */
struct metric {
	const char *id;		/* its key in flat records, and its name in gates and formulas */
	const char *formula;	/* in the grammar of metrics/expr.h */
	double scale;		/* the value is this times the formula; 0 stands for 1 */
	unsigned int flags;
	int level;		/* of topdown, from 1; 0 for any other metric */

	const char *title;	/* for people; the id by default */
	const char *unit;	/* perf's words beside a count; the title by default */
	const char *beside;	/* the event in whose row it stands; by default its first */
	int decimals;
	int digits;		/* the least width of its column in the table */

	/* These come from the catalogue. */
	const char *alias;	/* the vendor's name, by which other formulas know it */
	const char *groups;	/* that -M selects it by, with ';' between them */
	const char *pmu;	/* the only kind of core that it holds for */
	const char *constraint;	/* its MetricConstraint */

	/* The rest is for topdown. */
	const char *method;	/* rows with the same method are used together or not at all */
	const char *parent;	/* the id of the node that it is a part of */
	const char *whole;	/* a formula for the slots that 100% stands for */
	const char *threshold;	/* a formula that is true if the node deserves attention */
	const char *cause;	/* completes "The main bottleneck is" */
	const char *meaning;	/* of a node without a cause: what happens if it is large */
};

static inline const char *metric_title(const struct metric *metric)
{
	return metric->title ?: metric->id;
}

static inline bool metric_is_called(const struct metric *metric, const char *name)
{
	return !strcasecmp(metric->id, name) || (metric->alias && !strcasecmp(metric->alias, name));
}

/* Whether @id is a letter or '_' and then more of those or digits, within the limit. */
bool metric_id_is_valid(const char *id);
/* Vendors' names also have such signs as '.' and '%', and may be longer. */
bool vendor_name_is_valid(const char *name);

/* Starts as all zero, and owns its strings. */
struct metric_list {
	struct metric *list;
	int nr;
};

/* Add a copy. It may move the list. */
void metric_list_add(struct metric_list *metrics, const struct metric *metric);
/* The first with @id in any case, or NULL. */
const struct metric *metric_list_find(const struct metric_list *metrics, const char *id);
void metric_list_free(struct metric_list *metrics);

/* Each string of a metric, for code that treats them alike. Up to an empty entry. */
extern const struct metric_string {
	const char *key;
	size_t offset;
} metric_strings[];

static inline const char **metric_string(struct metric *metric, const struct metric_string *string)
{
	return (const char **)((char *)metric + string->offset);
}

#endif
