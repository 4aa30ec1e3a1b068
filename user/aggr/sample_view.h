/* SPDX-License-Identifier: GPL-2.0 */
/* The sorted view of samples: a row for each function, line or datum, and a column for each event. */
#ifndef PSTAT_AGGR_SAMPLE_VIEW_H
#define PSTAT_AGGR_SAMPLE_VIEW_H

#include "aggr/result.h"

/* With so many, a count's 95% interval is within half of it. */
#define LEAST_SAMPLES	16

struct weight {
	u64 samples, period;
};

struct sample_column {
	char *name;
	const struct event *event;	/* a hybrid part has one for each kind of core; this is the first */
	/* Of the last sorting: */
	struct weight total;
	u64 throttled;
	bool doubtful;			/* all its rows are */
};

struct sample_cell {
	struct weight self;
	struct weight children;		/* with a call graph: all the stacks that it is in */
	u32 first_caller, nr_callers;
};

struct sample_row {
	struct frame frame;		/* with only what its key goes by */
	bool has_namesake;		/* only its variant tells it from another row */
	bool is_others;			/* those that the limit leaves out, added up */
	/* private */
	u32 seen_in, caller;
	struct sample_cell cells[];	/* per column */
};

/* Of a row of data, it is the line that has touched that. */
struct caller {
	u32 row, column;
	struct frame frame;
	struct weight weight;
};

enum rank_by { RANK_SELF, RANK_CHILDREN, RANK_TRAFFIC };

struct sample_view {
	const struct plan *plan;
	enum sort_key key;
	struct sample_column columns[MAX_SAMPLED];
	int nr_columns;
	int column_of[MAX_SAMPLED];	/* per event; -1 if it is not shown */
	bool has_children, has_traffic;
	int sort_column;		/* these two a sink may change */
	enum rank_by rank_by;
	int limit;			/* as given, or 0 */
	const bool *stands_alone;	/* per name: that function has a row even where it is inlined; or NULL */

	/* Of the last sorting: */
	const struct symbols *symbols;
	struct sample_row **rows;
	int nr_rows;
	u64 lost;

	/* private */
	struct hashset all, callers;
	struct sample_row *blank, *others;
};

/* False for those events of --explain that have no stacks, or are sampled only for a finding. */
bool sample_view_suits(const struct event *event);

/* Fails as metrics_init() does. sample_view_free() is due either way. */
int sample_view_init(struct sample_view *view, const struct plan *plan, const struct order *order);
void sample_view_free(struct sample_view *view);

/*
 * Make the first @limit rows of the @samples, and one for the others. With @keeps_notable, those
 * stay too that have much of another column. They hold until the next call.
 */
void sample_view_sort(struct sample_view *view, const struct samples *samples, int limit, bool keeps_notable);
/* Sort the rows that there are by another @column. */
void sample_view_resort(struct sample_view *view, int column);

/* The frame whose row has the own samples of a @stack, once the view has been sorted. */
const struct frame *sample_view_owner(const struct sample_view *view, u32 stack);

/* What the view's key keeps of a @frame. */
struct frame sample_view_key(const struct sample_view *view, const struct frame *frame);

/* The callers of one of a row's cells, from the most frequent. */
static inline const struct caller *sample_callers(const struct sample_view *view,
						  const struct sample_cell *cell)
{
	return hashset_at(&view->callers, cell->first_caller);
}

static inline const char *sample_name(const struct sample_view *view, u32 name)
{
	return name ? view->symbols->names[name] : NULL;
}

/* The name of its source file, without the folder; NULL if it has no line. */
static inline const char *sample_file(const struct sample_view *view, const struct frame *frame)
{
	return frame->line ? basename(view->symbols->names[frame->path]) : NULL;
}

/* Of a @column's total. NAN if that has no samples. */
double sample_percent(const struct sample_view *view, int column, struct weight weight);
bool sample_is_doubtful(const struct sample_view *view, int column, struct weight weight);
/* The MiB/s that its last-level misses in @duration ns stand for, or NAN; and whether that is @doubtful. */
double sample_traffic(const struct sample_view *view, const struct sample_row *row, u64 duration, bool *doubtful);

#endif
