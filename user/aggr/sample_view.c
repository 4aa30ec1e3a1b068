// SPDX-License-Identifier: GPL-2.0
/* Adding the hits of stacks up by a key. */
#include <stdlib.h>

#include "core/generic.h"
#include "pmu/events.h"
#include "aggr/sample_view.h"

#define NOTABLE_PERCENT	5
#define CHILDREN	"children"

bool sample_view_suits(const struct event *event)
{
	enum timer timer;

	return !event->encoding.on_demand && !(timer_find(event->id.base, &timer) && timer <= TIMER_RUNNABLE);
}

static int find_column(const struct sample_view *view, const struct event *event)
{
	for (int i = 0; event->id.pmu.hybrid && i < view->nr_columns; i++) {
		const struct event_id *first = &view->columns[i].event->id;

		if (first->pmu.hybrid && strcmp(first->pmu.name, event->id.pmu.name) != 0 &&
		    event_id_alike(first, &event->id) && first->exclude == event->id.exclude)
			return i;
	}
	return view->nr_columns;
}

static void add_columns(struct sample_view *view, bool merges)
{
	const struct plan *plan = view->plan->sampling.plan;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct event *event = &plan->events[i];
		struct sample_column *column;

		view->column_of[i] = -1;
		if (event->unsupported)
			continue;
		view->column_of[i] = merges ? find_column(view, event) : view->nr_columns;
		column = &view->columns[view->column_of[i]];
		if (!column->name) {
			*column = (struct sample_column){ .name = xstrdup(event->name), .event = event };
			view->nr_columns++;
		} else if (strcmp(column->event->name, event->name) != 0) {
			free(column->name);
			column->name = xasprintf("%s%s", event->id.base, exclude_modifiers(event->id.exclude));
		}
		view->has_traffic |= event->encoding.last_level;
	}
}

static int choose_sort(struct sample_view *view, const char *asked)
{
	struct buf known = {};

	for (int i = 0; i < view->nr_columns; i++) {
		view->sort_column = i;
		if (!strcmp(asked, view->columns[i].name) || event_matches(view->columns[i].event, asked))
			return 0;
	}
	view->sort_column = 0;
	if (view->has_children && !strcmp(asked, CHILDREN))
		view->rank_by = RANK_CHILDREN;
	if (view->has_traffic && !strcasecmp(asked, TRAFFIC_METRIC))
		view->rank_by = RANK_TRAFFIC;
	if (view->rank_by)
		return 0;
	for (int i = 0; i < view->nr_columns; i++) {
		buf_text(&known, i ? ", " : "");
		buf_label(&known, view->columns[i].name, 0);
	}
	note("--sort: this profile has no column '%s'; it has %s%s%s", asked, buf_string(&known),
	     view->has_children ? ", " CHILDREN : "", view->has_traffic ? ", " TRAFFIC_METRIC : "");
	buf_free(&known);
	return -EXIT_USAGE;
}

int sample_view_init(struct sample_view *view, const struct plan *plan, const struct order *order)
{
	*view = (struct sample_view){
		.plan = plan,
		.key = order->key ?: plan->sampling.key,
		.limit = order->limit,
		.all = HASHSET(struct sample_row, frame),
		.callers = HASHSET(struct caller, frame),
	};
	add_columns(view, !order->no_merge);
	view->has_children = plan->sampling.call_graph && view->key != SORT_DATA;
	view->all.item_size += view->nr_columns * sizeof(struct sample_cell);
	view->blank = xcalloc(1, view->all.item_size);
	view->others = xcalloc(1, view->all.item_size);
	return order->sort && !order->by ? choose_sort(view, order->sort) : 0;
}

void sample_view_free(struct sample_view *view)
{
	for (int i = 0; i < view->nr_columns; i++)
		free(view->columns[i].name);
	hashset_free(&view->all);
	hashset_free(&view->callers);
	free(view->rows);
	free(view->blank);
	free(view->others);
}

/* A line is one row, whether or not its function was inlined. */
struct frame sample_view_key(const struct sample_view *view, const struct frame *frame)
{
	struct frame key = *frame;

	if (view->key == SORT_FUNCTION) {
		key.path = 0;
		key.line = 0;
	} else if (key.line) {
		key.variant = key.symbol ? 0 : key.variant;
		key.flags = 0;
	}
	return key;
}

static void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

static struct sample_row *row_at(const struct sample_view *view, u32 index)
{
	return hashset_at(&view->all, index);
}

static u32 find_row(struct sample_view *view, const struct frame *frame)
{
	view->blank->frame = sample_view_key(view, frame);
	return hashset_add(&view->all, view->blank);
}

static const struct frame *frame_of(const struct sample_view *view, u32 stack)
{
	return symbols_frame(view->symbols, symbols_stack(view->symbols, stack)->frame);
}

/* The first stack from @stack outwards whose frame has none of the @flags. */
static u32 skip_frames(const struct sample_view *view, u32 stack, u32 flags)
{
	while (frame_of(view, stack)->flags & flags)
		stack = symbols_stack(view->symbols, stack)->caller;
	return stack;
}

static void add_caller(struct sample_view *view, u32 row, u32 stack, int column, struct weight weight)
{
	struct caller key = { row, column, sample_view_key(view, frame_of(view, stack)), {} };
	u32 index;

	if (!stack || frame_of(view, stack)->flags & FRAME_COMMAND)
		return;
	index = hashset_add(&view->callers, &key);
	weight_add(&((struct caller *)hashset_at(&view->callers, index))->weight, weight);
}

/* A function that recurs is in a stack once, and its caller is that of its outermost frame. */
static void add_children(struct sample_view *view, u32 stack, u32 hit, int column, struct weight weight)
{
	u32 rows[MAX_DEPTH], nr = 0;

	for (; stack && !(frame_of(view, stack)->flags & FRAME_COMMAND);
	     stack = symbols_stack(view->symbols, stack)->caller) {
		u32 index = find_row(view, frame_of(view, stack));
		struct sample_row *row = row_at(view, index);

		if (row->seen_in != hit)
			rows[nr++] = index;
		row->seen_in = hit;
		row->caller = symbols_stack(view->symbols, stack)->caller;
	}
	while (nr--) {
		weight_add(&row_at(view, rows[nr])->cells[column].children, weight);
		add_caller(view, rows[nr], row_at(view, rows[nr])->caller, column, weight);
	}
}

/* As in perf, a function's own samples are those in its code, with all that it has inlined. */
const struct frame *sample_view_owner(const struct sample_view *view, u32 stack)
{
	stack = skip_frames(view, stack, FRAME_DATA);
	while (view->key == SORT_FUNCTION && frame_of(view, stack)->flags & FRAME_INLINED &&
	       !(view->stands_alone && view->stands_alone[frame_of(view, stack)->symbol]))
		stack = symbols_stack(view->symbols, stack)->caller;
	return frame_of(view, stack);
}

static void add_hit(struct sample_view *view, const struct hit *hit, u32 nth)
{
	struct weight weight = { hit->samples, hit->period };
	u32 code = skip_frames(view, hit->stack, FRAME_DATA), row;
	int column = view->column_of[hit->event];

	if (column < 0)
		return;
	if (view->key == SORT_DATA)
		row = find_row(view, code == hit->stack ? &(struct frame){ .flags = FRAME_DATA } :
							  frame_of(view, hit->stack));
	else
		row = find_row(view, sample_view_owner(view, code));
	weight_add(&row_at(view, row)->cells[column].self, weight);
	weight_add(&view->columns[column].total, weight);
	if (view->key == SORT_DATA)
		add_caller(view, row, code, column, weight);
	else if (view->has_children)
		add_children(view, code, nth, column, weight);
}

/* By their names, so that a replay has the order that the live run had. */
static int compare_frames(const struct sample_view *view, const struct frame *x, const struct frame *y)
{
	char * const *names = view->symbols->names;

	return strcmp(names[x->symbol], names[y->symbol]) ?: strcmp(names[x->object], names[y->object]) ?:
	       strcmp(names[x->path], names[y->path]) ?: compare_u64(x->line, y->line) ?:
	       compare_u64(x->flags, y->flags) ?: strcmp(names[x->variant], names[y->variant]);
}

static int by_cell(const void *a, const void *b, void *view)
{
	const struct caller *x = a, *y = b;

	return compare_u64(x->row, y->row) ?: compare_u64(x->column, y->column) ?:
	       compare_u64(y->weight.period, x->weight.period) ?:
	       compare_frames(view, &x->frame, &y->frame);
}

/* They are not looked for after this. */
static void sort_callers(struct sample_view *view)
{
	struct caller *callers = view->callers.items;

	if (view->callers.nr)
		qsort_r(callers, view->callers.nr, sizeof(*callers), by_cell, view);
	for (u32 i = view->callers.nr; i--;) {
		struct sample_cell *cell = &row_at(view, callers[i].row)->cells[callers[i].column];

		cell->first_caller = i;
		cell->nr_callers++;
	}
}

static void find_namesakes(const struct sample_view *view)
{
	struct first_row {
		struct frame frame;
		u32 row;
	} first;
	struct hashset names = HASHSET(struct first_row, frame);

	for (u32 i = 0; i < view->all.nr; i++) {
		u32 index;

		first = (struct first_row){ row_at(view, i)->frame, i };
		first.frame.variant = 0;
		index = hashset_add(&names, &first);
		first = *(struct first_row *)hashset_at(&names, index);
		row_at(view, i)->has_namesake = first.row != i;
		row_at(view, first.row)->has_namesake = first.row != i;
	}
	hashset_free(&names);
}

static u64 misses_of(const struct sample_view *view, const struct sample_row *row)
{
	u64 misses = 0;

	for (int i = 0; i < view->nr_columns; i++)
		misses += view->columns[i].event->encoding.last_level ? row->cells[i].self.period : 0;
	return misses;
}

static int by_rank(const void *a, const void *b, void *arg)
{
	const struct sample_row *x = *(struct sample_row * const *)a, *y = *(struct sample_row * const *)b;
	const struct sample_view *view = arg;
	int order = x->is_others - y->is_others;

	if (view->rank_by == RANK_TRAFFIC)
		order = order ?: compare_u64(misses_of(view, y), misses_of(view, x));
	for (int i = 0; !order && i < view->nr_columns; i++) {
		int column = (view->sort_column + i) % view->nr_columns;
		int self = compare_u64(y->cells[column].self.period, x->cells[column].self.period);
		int children = compare_u64(y->cells[column].children.period,
					   x->cells[column].children.period);

		order = view->rank_by == RANK_CHILDREN ? children ?: self : self ?: children;
	}
	return order ?: compare_frames(view, &x->frame, &y->frame);
}

void sample_view_resort(struct sample_view *view, int column)
{
	view->sort_column = column;
	if (view->nr_rows)
		qsort_r(view->rows, view->nr_rows, sizeof(struct sample_row *), by_rank, view);
}

double sample_percent(const struct sample_view *view, int column, struct weight weight)
{
	u64 all = view->columns[column].total.period;

	return all ? 100 * (double)weight.period / (double)all : NAN;
}

/* Where each occurrence is a sample, even a few are exact. */
bool sample_is_doubtful(const struct sample_view *view, int column, struct weight weight)
{
	const struct sample_column *own = &view->columns[column];

	return own->doubtful || (weight.samples < LEAST_SAMPLES && own->event->encoding.period != 1);
}

double sample_traffic(const struct sample_view *view, const struct sample_row *row, u64 duration, bool *doubtful)
{
	u64 nr = 0, nr_in_all = 0;

	*doubtful = false;
	for (int i = 0; i < view->nr_columns; i++) {
		if (!view->columns[i].event->encoding.last_level)
			continue;
		nr += row->cells[i].self.samples;
		nr_in_all += view->columns[i].total.samples;
		*doubtful |= view->columns[i].doubtful;
	}
	*doubtful |= nr < LEAST_SAMPLES;
	if (!nr_in_all || !duration)
		return NAN;
	return (double)misses_of(view, row) * BYTES_PER_MISS / BYTES_PER_MIB * NSEC_PER_SEC / (double)duration;
}

static bool is_notable(const struct sample_view *view, const struct sample_row *row)
{
	for (int i = 0; i < view->nr_columns; i++)
		if (row->cells[i].self.samples >= LEAST_SAMPLES &&
		    sample_percent(view, i, row->cells[i].self) >= NOTABLE_PERCENT)
			return true;
	return false;
}

static void apply_limit(struct sample_view *view, int limit, bool keeps_notable)
{
	struct sample_row *others = memset(view->others, 0, view->all.item_size);
	int nr = limit;

	if (view->nr_rows <= limit)
		return;
	for (int i = limit; i < view->nr_rows; i++) {
		struct sample_row *row = view->rows[i];

		if (keeps_notable && is_notable(view, row)) {
			view->rows[nr++] = row;
			continue;
		}
		for (int column = 0; column < view->nr_columns; column++) {
			weight_add(&others->cells[column].self, row->cells[column].self);
			others->is_others |= row->cells[column].self.samples;
		}
	}
	view->rows[nr] = others;
	view->nr_rows = nr + others->is_others;
}

/* A throttled event waits for the next tick, which is at most a hundredth of a second away. */
static void judge_columns(struct sample_view *view, const struct samples *samples)
{
	for (int i = 0; i < view->plan->sampling.plan->nr_events; i++)
		if (view->column_of[i] >= 0)
			view->columns[view->column_of[i]].throttled += samples->throttled[i];
	for (struct sample_column *column = view->columns; column < view->columns + view->nr_columns; column++)
		column->doubtful = samples->lost ||
				   column->throttled * view->plan->sampling.frequency > column->total.samples;
}

void sample_view_sort(struct sample_view *view, const struct samples *samples, int limit, bool keeps_notable)
{
	u32 nth = 0;

	hashset_clear(&view->all);
	hashset_clear(&view->callers);
	view->symbols = samples->symbols;
	view->lost = samples->lost;
	for (int i = 0; i < view->nr_columns; i++)
		view->columns[i] = (struct sample_column){ .name = view->columns[i].name,
							   .event = view->columns[i].event };
	for_each_hit(hit, samples)
		add_hit(view, hit, ++nth);
	judge_columns(view, samples);
	sort_callers(view);
	find_namesakes(view);
	view->nr_rows = (int)view->all.nr;
	view->rows = xreallocarray(view->rows, view->nr_rows + 1, sizeof(struct sample_row *));
	for (int i = 0; i < view->nr_rows; i++)
		view->rows[i] = row_at(view, i);
	sample_view_resort(view, view->sort_column);
	apply_limit(view, limit, keeps_notable);
}
