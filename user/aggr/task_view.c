// SPDX-License-Identifier: GPL-2.0
/* Sorting the entries of a hist, and making scopes with metric values of them. */
#include <stdlib.h>
#include <sys/param.h>

#include "aggr/task_view.h"

/* Entries that have ended are sorted only once there are this many more than twice the limit. */
#define TRIM_SLACK	64

static void make_room(struct task_view *tasks, int nr)
{
	struct view *view = &tasks->view;
	size_t nr_values = (size_t)nr * view->plan->nr_events;

	if (nr <= tasks->room)
		return;
	tasks->room = nr;
	view->scopes.list = xreallocarray(view->scopes.list, nr, sizeof(struct scope));
	tasks->cpus = xreallocarray(tasks->cpus, nr_values, sizeof(*tasks->cpus));
	tasks->interval.values = xreallocarray(tasks->interval.values, nr_values,
					       sizeof(struct value));
	free(tasks->mvals);
	tasks->mvals = xcalloc((size_t)nr * view->metrics.nr, sizeof(*tasks->mvals));
}

static int choose_sort(struct task_view *tasks)
{
	const struct metrics *metrics = &tasks->view.metrics;
	const char *asked = tasks->order.sort;
	struct suggestion hint = { .typed = asked };

	if (!asked) {
		tasks->order.sort = metrics_find(metrics, TRAFFIC_METRIC) ? TRAFFIC_METRIC : CPU_METRIC;
		return 0;
	}
	for (int i = 0; i < metrics->nr_shown; i++) {
		tasks->order.sort = metrics->shown[i]->id;
		if (!strcasecmp(asked, tasks->order.sort))
			return 0;
		suggestion_offer(&hint, tasks->order.sort);
	}
	return refuse_usage("--sort: these counts give no metric '%s'; try %s, or another that -j prints",
			    asked, *hint.best ? hint.best : CPU_METRIC);
}

int task_view_init(struct task_view *tasks, const struct plan *plan, const struct order *order,
		   const struct metric_choice *choice)
{
	struct metric_choice own = *choice;
	struct view *view = &tasks->view;
	int err;

	*tasks = (struct task_view){
		.view = { .plan = plan, .scopes = { .aggr = AGGR_TASK, .by = order->by } },
		.order = *order,
		.parts = xcalloc(plan->nr_events, sizeof(*tasks->parts)),
	};
	own.for_tasks = true;
	own.sort = order->sort;
	err = metrics_init(&view->metrics, plan, &own);
	if (!err && view->metrics.clock < 0)
		return fail("these counts lack cpu-clock, without which they cannot be shown by %s",
			    task_kind_names[order->by]);
	make_room(tasks, 2);
	return err ?: choose_sort(tasks);
}

void task_view_free(struct task_view *tasks)
{
	metrics_free(&tasks->view.metrics);
	free(tasks->view.scopes.list);
	free(tasks->interval.values);
	free(tasks->mvals);
	free(tasks->parts);
	free(tasks->cpus);
}

static struct value *values_of(const struct task_view *tasks, int scope)
{
	return &tasks->interval.values[(size_t)scope * tasks->view.plan->nr_events];
}

static struct metric_value *mvals_of(const struct task_view *tasks, int scope)
{
	return &tasks->mvals[(size_t)scope * tasks->view.metrics.nr];
}

static void set_value(struct value *value, const struct reading *sum, unsigned int marks)
{
	*value = (struct value){
		.count = scale_count(sum->count, sum->enabled, sum->running),
		.enabled = sum->enabled,
		/* "Unavailable" is not zero. */
		.running = sum->flags & READING_DEAD && !sum->count ? 0 : sum->running,
		.flags = VALUE_PRESENT | VALUE_FOLLOWS | (sum->enabled ? sum->flags | marks : 0),
	};
}

/* Leave the traffic in one value. A sum of both kinds is an estimate. */
static enum basis unite_traffic(const struct hist *hist, struct value *values)
{
	struct value *measured = hist->measured < 0 ? NULL : &values[hist->measured];
	struct value *estimated = hist->estimated < 0 ? NULL : &values[hist->estimated];

	if (estimated && (!measured || !measured->enabled || estimated->enabled)) {
		if (measured && measured->enabled)
			value_add(estimated, measured);
		if (measured)
			*measured = (struct value){};
		return BASIS_ESTIMATE;
	}
	if (estimated)
		*estimated = (struct value){};
	if (measured && !measured->enabled)
		*measured = (struct value){};
	return measured && measured->enabled ? BASIS_MEASURED : BASIS_NONE;
}

/* A task's starved time is that in which some other task may have run in its place. */
static bool is_mixed(const struct reading *clock)
{
	return clock->starved > clock->enabled / STARVED_TOLERANCE;
}

static void fill_scope(struct task_view *tasks, int index, const struct hist_entry *entry,
		       const struct hist *hist)
{
	const struct plan *plan = tasks->view.plan;
	struct scope *scope = &tasks->view.scopes.list[index];
	struct value *values = values_of(tasks, index);
	const struct reading *clock = &entry->sums[tasks->view.metrics.clock];
	unsigned int marks = hist->marks | (is_mixed(clock) ? READING_DOUBTFUL : 0);
	bool ran = clock->enabled;

	*scope = (struct scope){
		.id = NO_TARGET_ID,
		.task = entry->task,
		.cpus = &tasks->cpus[(size_t)index * plan->nr_events],
		.parts = tasks->parts,
		.nr_cpus = 1,
		.half_core = plan->machine.smt == 1,
	};
	for (int i = 0; i < plan->nr_events; i++) {
		int counted = plan_counted_as(plan, i);

		set_value(&values[i], &entry->sums[counted], marks);
		if (plan->unscaled)
			values[i].count = entry->sums[counted].count;
		scope->cpus[i] = values[i].enabled || !plan->events[i].id.pmu.hybrid;
		/* A device's counter does not follow the tasks. */
		if (plan->events[counted].unsupported || (ran && scope->cpus[i] && !values[i].enabled))
			values[i].flags = VALUE_PRESENT | VALUE_UNSUPPORTED;
	}
	scope->basis = unite_traffic(hist, values);
}

static void compute_scope(struct task_view *tasks, int index, u64 duration)
{
	metrics_compute(&tasks->view.metrics, &tasks->view.scopes.list[index],
			values_of(tasks, index), duration, false, mvals_of(tasks, index));
}

const struct metric_value *task_view_mval(const struct task_view *tasks, int scope, const char *id)
{
	const struct metrics *metrics = &tasks->view.metrics;
	const struct value *values = values_of(tasks, scope);
	const struct binding *best = NULL;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];

		if (!strcmp(binding->id, id) &&
		    (!best || values[binding->event].enabled > values[best->event].enabled))
			best = binding;
	}
	return best ? &mvals_of(tasks, scope)[binding_index(metrics, best)] : NULL;
}

static int by_rank(const void *a, const void *b, void *clock)
{
	const struct hist_entry *x = *(struct hist_entry * const *)a, *y = *(struct hist_entry * const *)b;
	u64 x_ran = x->sums[*(int *)clock].enabled, y_ran = y->sums[*(int *)clock].enabled;

	return (x->key < y->key) - (x->key > y->key) ?: compare_u64(y_ran, x_ran) ?:
	       x->task.pid - y->task.pid ?: x->task.tid - y->task.tid ?:
	       strcmp(task_id_name(&x->task), task_id_name(&y->task));
}

/* The largest value comes first, and one that is unknown last. */
static void sort_hist(struct task_view *tasks, struct hist *hist, u64 duration)
{
	for (int i = 0; i < hist->nr; i++) {
		const struct metric_value *mval;

		fill_scope(tasks, 0, hist->ended[i], hist);
		compute_scope(tasks, 0, duration);
		mval = task_view_mval(tasks, 0, tasks->order.sort);
		hist->ended[i]->key = mval ? fmax(mval->value, -INFINITY) : 0;
	}
	if (hist->nr)
		qsort_r(hist->ended, hist->nr, sizeof(struct hist_entry *), by_rank,
			&tasks->view.metrics.clock);
}

/* An entry that has ended and is past the limit among those can never be shown on its own. */
void task_view_add(struct task_view *tasks, struct hist *hist, const struct targets *targets,
		   const struct snapshot *gain)
{
	int limit = tasks->order.limit ?: DEFAULT_LIMIT;

	hist_add(hist, targets, gain);
	if (hist->nr <= 2 * limit + TRIM_SLACK)
		return;
	hist_merge_namesakes(hist);
	sort_hist(tasks, hist, NSEC_PER_SEC);
	hist_keep_first(hist, limit);
}

static void note_faults(struct task_view *tasks, const struct hist *hist, bool lost)
{
	if (lost && !tasks->noted_loss)
		note("records of context switches were lost, so the counts up to %.3f s are doubtful; count fewer events, or fewer CPUs with -C",
		     (double)hist->span.time / NSEC_PER_SEC);
	tasks->noted_loss |= lost;
	for (int i = 0; !tasks->noted_mixing && i < hist->nr; i++) {
		tasks->noted_mixing = is_mixed(&hist->ended[i]->sums[tasks->view.metrics.clock]);
		if (tasks->noted_mixing)
			note("some lines may have another's time, and are doubtful: a task changed its cgroup as it ran, or this kernel withholds the records of some tasks");
	}
}

void task_view_close(struct task_view *tasks, struct hist *hist, const struct result *result)
{
	const struct binding *total = metrics_find(&result->view->metrics, "total_mib");
	int clock = tasks->view.metrics.clock;
	unsigned int lost;

	hist_close(hist);
	hist_merge_namesakes(hist);
	lost = hist->unattributed->sums[clock].flags & READING_FAULTY;
	hist->span = *result->interval;
	hist->span.values = NULL;
	hist->marks = lost | (result->interval->values[clock].flags & (READING_MARKS | VALUE_MISTIMED));
	if (total)
		hist->total_mib = *result_mval(result, 0, total);
	if (hist->kind == plan_split_by(hist->plan))
		note_faults(tasks, hist, lost);
}

static struct value *traffic_of(const struct task_view *tasks, const struct hist *hist, int scope)
{
	enum basis basis = tasks->view.scopes.list[scope].basis;

	return basis ? &values_of(tasks, scope)[basis == BASIS_MEASURED ? hist->measured : hist->estimated] :
		       NULL;
}

/* What the memory controllers saw, less the traffic of the @nr scopes before this one. */
static void find_unattributed(struct task_view *tasks, int nr, const struct hist *hist)
{
	struct scope *scopes = tasks->view.scopes.list;
	enum basis basis = hist->measured < 0 ? BASIS_ESTIMATE : BASIS_MEASURED;
	double all = hist->total_mib.value * BYTES_PER_MIB, rest = all;
	bool doubtful = hist->total_mib.doubtful || hist->marks;
	u128 ran = 0, unknown = 0;

	for (int i = 0; i < nr; i++) {
		const struct value *traffic = traffic_of(tasks, hist, i);
		u128 time = values_of(tasks, i)[tasks->view.metrics.clock].enabled;

		ran += time;
		if (traffic && value_counted(traffic))
			rest -= wide_to_double(traffic->count);
		if (!traffic || !value_counted(traffic) || value_doubtful(traffic))
			unknown += time;
		if (scopes[i].basis == BASIS_ESTIMATE)
			basis = BASIS_ESTIMATE;
	}
	if (scopes[nr].basis)
		*traffic_of(tasks, hist, nr) = (struct value){};
	scopes[nr].basis = BASIS_NONE;
	if (isnan(rest) || (hist->measured < 0 && hist->estimated < 0))
		return;
	doubtful |= -rest * TIME_TOLERANCE > all || unknown * STARVED_TOLERANCE > ran;
	scopes[nr].basis = basis;
	*traffic_of(tasks, hist, nr) = (struct value){
		.count = (u128)fmax(rest, 0),
		.enabled = hist->span.duration,
		.running = hist->span.duration,
		.flags = VALUE_PRESENT | (doubtful ? READING_DOUBTFUL : 0),
	};
}

/* Its counts are mostly the idle task's, whose metrics would tell nothing. */
static void add_unattributed(struct task_view *tasks, int index, const struct hist *hist)
{
	const struct metrics *metrics = &tasks->view.metrics;

	fill_scope(tasks, index, hist->unattributed, hist);
	find_unattributed(tasks, index, hist);
	compute_scope(tasks, index, hist->span.duration);
	for (int i = 0; i < metrics->nr; i++)
		if (strcmp(metrics->bindings[i].metric->id, TRAFFIC_METRIC) != 0)
			mvals_of(tasks, index)[i] = (struct metric_value){ .value = NAN };
}

static int add_others(struct task_view *tasks, int index, const struct hist *hist)
{
	struct hist_entry *others = hist_entry_new(hist, TASK_OTHERS);
	bool any;

	readings_add(others->sums, hist->others->sums, hist->plan->nr_events);
	for (int i = index; i < hist->nr; i++)
		readings_add(others->sums, hist->ended[i]->sums, hist->plan->nr_events);
	any = others->sums[tasks->view.metrics.clock].enabled;
	if (any)
		fill_scope(tasks, index, others, hist);
	free(others);
	return any;
}

const struct result *task_view_sort(struct task_view *tasks, struct hist *hist,
				    const struct result *totals, int limit)
{
	struct scopes *scopes = &tasks->view.scopes;
	int nr = MIN(hist->nr, limit);
	struct value *values;

	make_room(tasks, nr + 2);
	sort_hist(tasks, hist, hist->span.duration);
	for (int i = 0; i < nr; i++)
		fill_scope(tasks, i, hist->ended[i], hist);
	nr += add_others(tasks, nr, hist);
	for (int i = 0; i < nr; i++)
		compute_scope(tasks, i, hist->span.duration);
	add_unattributed(tasks, nr, hist);
	scopes->nr = nr + !tasks->view.plan->follows;
	for (int i = 0; i < scopes->nr; i++)
		scope_name_by_task(&scopes->list[i]);

	values = tasks->interval.values;
	tasks->interval = hist->span;
	tasks->interval.values = values;
	tasks->interval.nr_values = scopes->nr * hist->plan->nr_events;
	tasks->result = totals ? *totals : (struct result){};
	tasks->result.view = &tasks->view;
	tasks->result.interval = &tasks->interval;
	tasks->result.mvals = tasks->mvals;
	tasks->result.sockets = NULL;
	tasks->result.nr_runs = !!totals;
	return &tasks->result;
}
