// SPDX-License-Identifier: GPL-2.0
/* Sorting a book's accounts, and making scopes with figures of them. */
#include <stdlib.h>
#include <sys/param.h>

#include "aggr/roster.h"

/* Accounts that have ended are sorted only once there are this many more than twice the limit. */
#define TRIM_SLACK	64

static void make_room(struct roster *roster, int nr)
{
	struct view *view = &roster->view;
	size_t nr_values = (size_t)nr * view->plan->nr_events;

	if (nr <= roster->room)
		return;
	roster->room = nr;
	view->scopes.list = xreallocarray(view->scopes.list, nr, sizeof(struct scope));
	roster->cpus = xreallocarray(roster->cpus, nr_values, sizeof(*roster->cpus));
	roster->interval.values = xreallocarray(roster->interval.values, nr_values,
						sizeof(struct value));
	free(roster->figures);
	roster->figures = xcalloc((size_t)nr * view->metrics.nr, sizeof(*roster->figures));
}

static int choose_sort(struct roster *roster)
{
	const struct metrics *metrics = &roster->view.metrics;
	const char *asked = roster->order.sort;
	struct suggestion hint = { .typed = asked };

	if (!asked) {
		roster->order.sort = metrics_find(metrics, TRAFFIC_METRIC) ? TRAFFIC_METRIC : CPU_METRIC;
		return 0;
	}
	for (int i = 0; i < metrics->nr_shown; i++) {
		roster->order.sort = metrics->shown[i]->id;
		if (!strcasecmp(asked, roster->order.sort))
			return 0;
		suggestion_offer(&hint, roster->order.sort);
	}
	return refuse_usage("--sort: these counts give no metric '%s'; try %s, or another that -j prints",
			    asked, *hint.best ? hint.best : CPU_METRIC);
}

int roster_init(struct roster *roster, const struct plan *plan, const struct order *order,
		const struct metric_choice *choice)
{
	struct metric_choice own = *choice;
	struct view *view = &roster->view;
	int err;

	*roster = (struct roster){
		.view = { .plan = plan, .scopes = { .aggr = AGGR_TASK, .by = order->by } },
		.order = *order,
		.parts = xcalloc(plan->nr_events, sizeof(*roster->parts)),
	};
	own.for_owners = true;
	own.sort = order->sort;
	err = metrics_init(&view->metrics, plan, &own);
	ledger_init(&roster->ledger, plan, order->by, view->metrics.clock);
	for (int period = 0; period < NR_PERIODS; period++)
		book_init(&roster->closed[period], plan);
	if (!err && view->metrics.clock < 0)
		return fail("these counts lack cpu-clock, without which they cannot be shown by %s",
			    task_kind_names[order->by]);
	make_room(roster, 2);
	return err ?: choose_sort(roster);
}

void roster_free(struct roster *roster)
{
	for (int period = 0; period < NR_PERIODS; period++)
		book_free(&roster->closed[period]);
	ledger_free(&roster->ledger);
	metrics_free(&roster->view.metrics);
	free(roster->view.scopes.list);
	free(roster->interval.values);
	free(roster->figures);
	free(roster->parts);
	free(roster->cpus);
}

static struct value *values_of(const struct roster *roster, int scope)
{
	return &roster->interval.values[(size_t)scope * roster->view.plan->nr_events];
}

static struct metric_value *figures_of(const struct roster *roster, int scope)
{
	return &roster->figures[(size_t)scope * roster->view.metrics.nr];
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
static enum basis unite_traffic(const struct ledger *ledger, struct value *values)
{
	struct value *measured = ledger->measured < 0 ? NULL : &values[ledger->measured];
	struct value *estimated = ledger->estimated < 0 ? NULL : &values[ledger->estimated];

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

/* An owner's starved time is that in which some other task may have run in its place. */
static bool is_mixed(const struct reading *clock)
{
	return clock->starved > clock->enabled / STARVED_TOLERANCE;
}

static void fill_scope(struct roster *roster, int index, const struct account *account,
		       const struct book *book)
{
	const struct plan *plan = roster->view.plan;
	struct scope *scope = &roster->view.scopes.list[index];
	struct value *values = values_of(roster, index);
	const struct reading *clock = &account->sums[roster->ledger.clock];
	unsigned int marks = book->marks | (is_mixed(clock) ? READING_DOUBTFUL : 0);
	bool ran = clock->enabled;

	*scope = (struct scope){
		.id = NO_TARGET_ID,
		.task = account->task,
		.cpus = &roster->cpus[(size_t)index * plan->nr_events],
		.parts = roster->parts,
		.nr_cpus = 1,
		.half_core = plan->machine.smt == 1,
	};
	for (int i = 0; i < plan->nr_events; i++) {
		int counted = plan_counted_as(plan, i);

		set_value(&values[i], &account->sums[counted], marks);
		if (plan->unscaled)
			values[i].count = account->sums[counted].count;
		scope->cpus[i] = values[i].enabled || !plan->events[i].id.pmu.hybrid;
		/* A device's counter does not follow the tasks. */
		if (plan->events[counted].unsupported || (ran && scope->cpus[i] && !values[i].enabled))
			values[i].flags = VALUE_PRESENT | VALUE_UNSUPPORTED;
	}
	scope->basis = unite_traffic(&roster->ledger, values);
}

static void compute_scope(struct roster *roster, int index, u64 duration)
{
	metrics_compute(&roster->view.metrics, &roster->view.scopes.list[index],
			values_of(roster, index), duration, false, figures_of(roster, index));
}

const struct metric_value *roster_figure(const struct roster *roster, int scope, const char *id)
{
	const struct metrics *metrics = &roster->view.metrics;
	const struct value *values = values_of(roster, scope);
	const struct binding *best = NULL;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];

		if (!strcmp(binding->id, id) &&
		    (!best || values[binding->event].enabled > values[best->event].enabled))
			best = binding;
	}
	return best ? &figures_of(roster, scope)[binding_index(metrics, best)] : NULL;
}

static int by_rank(const void *a, const void *b, void *clock)
{
	const struct account *x = a, *y = b;
	u64 x_ran = x->sums[*(int *)clock].enabled, y_ran = y->sums[*(int *)clock].enabled;

	return (x->key < y->key) - (x->key > y->key) ?: (x_ran < y_ran) - (x_ran > y_ran) ?:
	       x->task.pid - y->task.pid ?: x->task.tid - y->task.tid ?:
	       strcmp(task_id_name(&x->task), task_id_name(&y->task));
}

/* The largest figure comes first, and one that is unknown last. */
static void sort_book(struct roster *roster, struct book *book, u64 duration)
{
	if (!book->nr)
		return;
	for (struct account *account = book->accounts; account < book->accounts + book->nr; account++) {
		const struct metric_value *figure;

		fill_scope(roster, 0, account, book);
		compute_scope(roster, 0, duration);
		figure = roster_figure(roster, 0, roster->order.sort);
		account->key = figure ? fmax(figure->value, -INFINITY) : 0;
	}
	qsort_r(book->accounts, book->nr, sizeof(*book->accounts), by_rank, &roster->ledger.clock);
}

/* An account that has ended and is past the limit among those can never be shown on its own. */
void roster_take(struct roster *roster, struct ledger *ledger, const struct snapshot *snapshot,
		 bool wanted)
{
	int limit = roster->order.limit ?: DEFAULT_LIMIT;

	ledger_take(ledger, snapshot, wanted);
	for (int period = 0; period < NR_PERIODS; period++) {
		struct book *book = &ledger->books[period];

		if (book->nr <= 2 * limit + TRIM_SLACK)
			continue;
		if (roster->order.by == TASK_CGROUP)
			book_merge_namesakes(book);
		sort_book(roster, book, NSEC_PER_SEC);
		book_keep_first(book, limit);
	}
}

static void describe_machine(struct roster *roster, struct book *book, const struct view *machine,
			     const struct result *result)
{
	const struct binding *total = metrics_find(&machine->metrics, "total_mib");
	unsigned int lost = book->nobody.sums[roster->ledger.clock].flags & READING_FAULTY;

	book->span = *result->interval;
	book->span.values = NULL;
	book->marks = lost | (result->interval->values[roster->ledger.clock].flags &
			      (READING_MARKS | VALUE_MISTIMED));
	if (total)
		book->total_mib = *result_figure(machine, result, 0, total);
	if (lost && !roster->noted_loss && roster->order.by == plan_split_by(machine->plan))
		note("records of context switches were lost, so the figures up to %.3f s are doubtful; count fewer events, or fewer CPUs with -C",
		     (double)book->span.time / NSEC_PER_SEC);
	roster->noted_loss |= lost;
	for (int i = 0; !roster->noted_mixing && i < book->nr; i++) {
		roster->noted_mixing = is_mixed(&book->accounts[i].sums[roster->ledger.clock]);
		if (roster->noted_mixing && roster->order.by == plan_split_by(machine->plan))
			note("some lines may have another's time, and are doubtful: a task changed its cgroup as it ran, or this kernel withholds the records of some tasks");
	}
}

void roster_complete(struct roster *roster, struct ledger *ledger, enum period period,
		     const struct view *machine, const struct result *result)
{
	ledger_complete(ledger, period);
	describe_machine(roster, &ledger->books[period], machine, result);
}

void roster_close(struct roster *roster, enum period period, const struct view *machine,
		  const struct result *result)
{
	struct book *open = &roster->ledger.books[period], older = roster->closed[period];

	roster_complete(roster, &roster->ledger, period, machine, result);
	if (!roster->held) {
		roster->closed[period] = *open;
		*open = older;
	}
	book_clear(open);
	open->marks = 0;
}

static struct value *traffic_of(const struct roster *roster, int scope, enum basis basis)
{
	const struct ledger *ledger = &roster->ledger;

	return &values_of(roster, scope)[basis == BASIS_MEASURED ? ledger->measured :
								   ledger->estimated];
}

/* What the memory controllers saw, less the traffic of the @nr scopes before this one. */
static void find_unattributed(struct roster *roster, int nr, const struct book *book)
{
	struct scope *scopes = roster->view.scopes.list;
	enum basis basis = roster->ledger.measured < 0 ? BASIS_ESTIMATE : BASIS_MEASURED;
	double all = book->total_mib.value * BYTES_PER_MIB, rest = all;
	bool doubtful = book->total_mib.doubtful || book->marks;
	u128 ran = 0, unknown = 0;

	for (int i = 0; i < nr; i++) {
		const struct value *traffic = scopes[i].basis ? traffic_of(roster, i, scopes[i].basis) :
								NULL;
		u128 time = values_of(roster, i)[roster->ledger.clock].enabled;

		ran += time;
		if (traffic && value_counted(traffic))
			rest -= wide_to_double(traffic->count);
		if (!traffic || !value_counted(traffic) || value_doubtful(traffic))
			unknown += time;
		if (scopes[i].basis == BASIS_ESTIMATE)
			basis = BASIS_ESTIMATE;
	}
	if (scopes[nr].basis)
		*traffic_of(roster, nr, scopes[nr].basis) = (struct value){};
	scopes[nr].basis = BASIS_NONE;
	if (isnan(rest) || (roster->ledger.measured < 0 && roster->ledger.estimated < 0))
		return;
	doubtful |= -rest * TIME_TOLERANCE > all || unknown * STARVED_TOLERANCE > ran;
	scopes[nr].basis = basis;
	*traffic_of(roster, nr, basis) = (struct value){
		.count = (u128)fmax(rest, 0),
		.enabled = book->span.duration,
		.running = book->span.duration,
		.flags = VALUE_PRESENT | (doubtful ? READING_DOUBTFUL : 0),
	};
}

/* Its counts are mostly the idle task's, whose figures would tell nothing. */
static void add_nobody(struct roster *roster, int index, const struct book *book)
{
	const struct metrics *metrics = &roster->view.metrics;

	fill_scope(roster, index, &book->nobody, book);
	find_unattributed(roster, index, book);
	compute_scope(roster, index, book->span.duration);
	for (int i = 0; i < metrics->nr; i++)
		if (strcmp(metrics->bindings[i].metric->id, TRAFFIC_METRIC) != 0)
			figures_of(roster, index)[i] = (struct metric_value){ .value = NAN };
}

static int add_others(struct roster *roster, int index, const struct book *book)
{
	struct account others = {
		.task = book->others.task,
		.sums = xcalloc(book->nr_events, sizeof(*others.sums)),
	};
	bool any;

	readings_add(others.sums, book->others.sums, book->nr_events);
	for (int i = index; i < book->nr; i++)
		readings_add(others.sums, book->accounts[i].sums, book->nr_events);
	any = others.sums[roster->ledger.clock].enabled;
	if (any)
		fill_scope(roster, index, &others, book);
	free(others.sums);
	return any;
}

const struct result *roster_rank(struct roster *roster, const struct result *summary, int limit)
{
	struct book *book = !summary ? &roster->closed[PERIOD_INTERVAL] :
			    summary->owners ?: &roster->closed[PERIOD_RUN];
	struct scopes *scopes = &roster->view.scopes;
	int nr = MIN(book->nr, limit);
	struct value *values;

	make_room(roster, nr + 2);
	sort_book(roster, book, book->span.duration);
	for (int i = 0; i < nr; i++)
		fill_scope(roster, i, &book->accounts[i], book);
	nr += add_others(roster, nr, book);
	for (int i = 0; i < nr; i++)
		compute_scope(roster, i, book->span.duration);
	add_nobody(roster, nr, book);
	scopes->nr = nr + !roster->view.plan->follows;
	for (int i = 0; i < scopes->nr; i++)
		scope_name_by_owner(&scopes->list[i]);

	values = roster->interval.values;
	roster->interval = book->span;
	roster->interval.values = values;
	roster->interval.nr_values = scopes->nr * book->nr_events;
	roster->result = (struct result){ .interval = &roster->interval, .figures = roster->figures };
	if (summary) {
		roster->result.nr_runs = 1;
		roster->result.outcome = summary->outcome;
		roster->result.phase = summary->phase;
		roster->result.phase_count = summary->phase_count;
		roster->result.disabled = summary->disabled;
	}
	return &roster->result;
}
