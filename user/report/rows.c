// SPDX-License-Identifier: GPL-2.0
/* perf stat's layout: each event's count in a row, with the metrics that stand beside it. */
#include <stdlib.h>

#include "report/fields.h"

#define UNIT_WIDTH	4
#define NAME_WIDTH	32
#define NARROW_NAME	24

enum word {
	WORD_NONE,		/* these are in the order of a CSV row's mark */
	WORD_DOUBTFUL,
	WORD_GAP,
	WORD_DOUBTFUL_GAP,
	WORD_NOT_COUNTED,
	WORD_NOT_SUPPORTED,
	WORD_MIB_PER_SECOND,
	WORD_PER_SECOND,	/* then with K, M and G */
	NR_WORDS = WORD_PER_SECOND + 4,
};

static const char * const words[NR_WORDS] = {
	"", "doubtful", "gap", "doubtful gap", "<not counted>", "<not supported>", "MiB/s",
	"/sec", "K/sec", "M/sec", "G/sec",
};

/* A metric that stands beside a count. */
struct shadow {
	int binding;
	struct label unit;
	int decimals;
	unsigned int flags;	/* of its cell */
};

enum row_kind {
	ROW_NONE,		/* the event is not shown, or is merged into another */
	ROW_COUNT,
	ROW_PRINTED,		/* it is a metric that perf printed */
};

/* What is the same in every row of an event. */
struct event_row {
	struct label unit, name;
	struct shadow *shadows;
	int nr_shadows;
	bool is_merged;		/* with --hybrid-merge: @name is that of its event on any PMU */
	int next;		/* the next event that is merged into its row, or 0 */
	int row;		/* the event in whose row it is shown */
	enum row_kind kind;
	bool needs_sum;		/* of those events' values, or of their CPUs */
	bool has_rate;		/* unless a built-in metric takes its place */
	bool is_memory;
	double rate_scale;	/* turns a count into the unit of its rate */
	u64 multiplier;		/* the scale if that is a whole number, else 0 */
};

struct rows {
	struct event_row *events;
	int nr_events;
	struct label words[NR_WORDS];
	bool has_percents, has_printed;
};

/* The rows of one result, as they are being added. */
struct walk {
	struct layout *layout;
	struct rows *rows;
	struct field_table *table;
	const int *at;
	const struct result *result;
	const struct plan *plan;
	bool is_text, has_noise;
	int scope;
	const struct value *values;
	const struct metric_value *mvals;
	double seconds, cpu_seconds;
};

static bool is_added(const struct binding *binding)
{
	return binding->metric->flags & (METRIC_USERS | METRIC_RESTATES);
}

/* Scripts find what they have asked for by its id. */
static const char *unit_of(const struct binding *binding)
{
	if (is_added(binding) && (binding->asked || binding->flagged))
		return binding->id;
	return binding->metric->unit ?: metric_title(binding->metric);
}

static void add_shadow(struct rows *rows, const struct metrics *metrics, const struct binding *binding)
{
	struct event_row *row = &rows->events[rows->events[binding->event].row];
	bool percent = binding->metric->flags & METRIC_PERCENT;

	row->shadows = xreallocarray(row->shadows, row->nr_shadows + 1, sizeof(*row->shadows));
	row->shadows[row->nr_shadows++] = (struct shadow){
		.binding = binding_index(metrics, binding),
		/* Each kind of core keeps its own. */
		.unit.text = xasprintf(row->is_merged ? "%s (%s)" : "%s", unit_of(binding),
				       pmu_label(binding->pmu)),
		.decimals = binding->metric->decimals,
		.flags = percent ? CELL_PERCENT : 0,
	};
	/* The rows of printed metrics come after all others, and do not change those. */
	rows->has_percents |= percent && !binding_is_printed(metrics, binding);
	rows->has_printed |= binding_is_printed(metrics, binding);
	row->has_rate &= is_added(binding) && !(binding->flagged && binding->group & GROUP_POWER);
}

/* --hybrid-merge: an event goes in the row of the first that is the same on another PMU. */
static void merge_event(struct rows *rows, const struct event *events, int index)
{
	const struct event *event = &events[index];
	const char *terms = skip_prefix(event->name, event->id.pmu.name);
	struct event_row *row = &rows->events[index];

	row->is_merged = true;
	if (terms && *terms == '/') {
		label_free(&row->name);
		row->name.text = xasprintf("%s%s", event->id.base, exclude_modifiers(event->id.exclude));
	}
	for (int i = 0; i < index; i++) {
		struct event_row *last = &rows->events[i];

		if (last->is_merged && !last->next && !strcmp(last->name.text, row->name.text) &&
		    strcmp(events[i].id.pmu.name, event->id.pmu.name) != 0 &&
		    strcmp(events[last->row].id.pmu.name, event->id.pmu.name) != 0) {
			last->next = index;
			row->row = last->row;
			row->kind = ROW_NONE;
			return;
		}
	}
}

static void init_event(struct rows *rows, const struct layout *layout, int index)
{
	const struct event *event = &layout->view->plan->events[index];
	bool in_lines = event->id.memory.vendors && !*event->unit;
	bool printed = event->id.traits & EVENT_PRINTED;

	rows->events[index] = (struct event_row){
		.unit.text = xstrdup(event->unit),
		.name.text = !printed ? xstrdup(event->name) :
			     xasprintf(event->id.pmu.hybrid ? "%s (%s)" : "%s", PRINTED_LABEL, event->id.pmu.name),
		.shadows = xcalloc(1, sizeof(struct shadow)),
		.row = index,
		.kind = !layout->view->metrics.event_shown[index] ? ROW_NONE : printed ? ROW_PRINTED : ROW_COUNT,
		.has_rate = !event->gauge && !printed,
		.is_memory = in_lines || !strcmp(event->unit, "MiB"),
		.rate_scale = in_lines ? event_mib_per_count(event) : event->scale,
		.multiplier = event->scale == floor(event->scale) && event->scale <= UINT32_MAX ?
			      (u64)event->scale : 0,
	};
	if (layout->options.merges_hybrid && event->id.pmu.hybrid && rows->events[index].kind == ROW_COUNT)
		merge_event(rows, layout->view->plan->events, index);
}

struct rows *rows_new(const struct layout *layout)
{
	const struct metrics *metrics = &layout->view->metrics;
	struct rows *rows = xcalloc(1, sizeof(*rows));

	rows->nr_events = layout->view->plan->nr_events;
	rows->events = xcalloc(rows->nr_events, sizeof(*rows->events));
	for (int i = 0; i < NR_WORDS; i++)
		label_set(&rows->words[i], words[i]);
	for (int i = 0; i < rows->nr_events; i++)
		init_event(rows, layout, i);
	/* The metrics of -M and --metric come after those that perf would print. */
	for (int added = 0; added <= 1; added++)
		for (int i = 0; i < metrics->nr_shown; i++)
			if (binding_in_rows(metrics->shown[i]) && is_added(metrics->shown[i]) == added)
				add_shadow(rows, metrics, metrics->shown[i]);
	return rows;
}

void rows_free(struct rows *rows)
{
	if (!rows)
		return;
	for (struct event_row *row = rows->events; row < rows->events + rows->nr_events; row++) {
		while (row->nr_shadows)
			label_free(&row->shadows[--row->nr_shadows].unit);
		label_free(&row->unit);
		label_free(&row->name);
		free(row->shadows);
	}
	for (int i = 0; i < NR_WORDS; i++)
		label_free(&rows->words[i]);
	free(rows->events);
	free(rows);
}

/* The second form is for a terminal that has no room for perf's widths. */
static const struct column columns[NR_FIELDS] = {
	[F_TIME] = { "interval", .forms = { FORM("time", 16, 9), FORM("time", 8, 3) },
		     .flags = COLUMN_OPTIONAL | COLUMN_PADDED | COLUMN_REPEATS },
	[F_CPUS] = { "aggregate-number", .forms = { FORM("cpus", 4, 0) }, .flags = COLUMN_PLAIN },
	[F_COUNT] = { "counter-value", 2, { FORM("counts", 18, 2), FORM("counts", 15, 2) }, .flags = COLUMN_QUOTED },
	[F_UNIT] = { "unit", .forms = { FORM("unit", UNIT_WIDTH, 0) }, .flags = COLUMN_LEFT },
	[F_EVENT] = { "event", .forms = { FORM("events", NAME_WIDTH, 0), FORM("events", 1, 0) }, .flags = COLUMN_LEFT },
	[F_PRINTED] = { .key = "printed" },
	[F_PMU] = { .key = "pmu" },
	[F_CGROUP] = { "cgroup", .forms = { FORM("", 16, 0) }, .flags = COLUMN_LEFT },
	[F_VARIANCE] = { "variance", 2, { FORM("", 0, 2) }, .flags = COLUMN_NOTE, .before = "  ( +- ", .after = "%" },
	[F_RUNTIME] = { "event-runtime", .flags = COLUMN_REPEATS },
	[F_RUNNING] = { "pcnt-running", 2, { FORM("", 10, 2), FORM("", 0, 0) },
			.flags = COLUMN_NOTE | COLUMN_REPEATS, .before = "  (" },
	[F_VALUE] = { "metric-value", OWN_DECIMALS, { FORM("", 10, OWN_DECIMALS) }, .flags = COLUMN_POINTS,
		      .before = "# " },
	[F_VALUE_UNIT] = { "metric-unit", .forms = { FORM("", 23, 0), FORM("", 14, 0) }, .flags = COLUMN_LEFT },
	[F_MARK] = { "mark", .flags = COLUMN_OPTIONAL },
	[F_DOUBTFUL] = { "doubtful", .forms = { FORM("  (doubtful)", 0, 0), FORM(" ?", 0, 0) }, .flags = COLUMN_NOTE },
};

static void widen(struct form *form, const char *text, int most)
{
	form->width = MAX(form->width, MIN(text_width(text), most));
}

static bool add_column(const struct layout *layout, struct field_table *to, enum field field)
{
	const struct plan *plan = layout->view->plan;
	bool text = layout->format == FORMAT_TEXT, json = layout->format == FORMAT_JSON;
	struct column column = columns[field];

	if ((field == F_TIME && text && to == &layout->totals) || (field == F_VARIANCE && !plan_repeated(plan)) ||
	    (field == F_SCOPE && json && layout->view->scopes.by == TASK_PROCESS))
		return true;
	if (!column.key)
		return false;
	for (int i = 0; field == F_UNIT && i < plan->nr_events; i++)
		widen(column.forms, plan->events[i].unit, MAX_NAME);
	for (int i = 0; field == F_EVENT && i < plan->nr_events; i++)
		if (layout->view->metrics.event_shown[i])
			widen(&column.forms[1], plan->events[i].name, NARROW_NAME);
	for (int i = 0; field == F_CGROUP && i < plan->cgroups.nr; i++)
		widen(column.forms, plan->cgroups.list[i], MAX_NAME);
	if (json && (field == F_COUNT || field == F_VALUE))
		column.decimals = DATA_DECIMALS;
	if (text && (field == F_VARIANCE || field == F_RUNNING))
		column.after = field == F_VARIANCE ? "% )" : "%)";
	column.priority = PRIORITY_PINNED;
	table_add_columns(&to->table, &column, 1);
	return true;
}

void rows_init_table(const struct layout *layout, struct field_table *table)
{
	static const enum field fields[][NR_FIELDS] = {
		[FORMAT_TEXT] = {
			F_TIMESTAMP, F_TIME, F_SCOPE, F_CPUS, F_COUNT, F_UNIT, F_EVENT, F_CGROUP, F_VALUE,
			F_VALUE_UNIT, F_VARIANCE, F_RUNNING, F_DOUBTFUL, F_GAP,
		},
		[FORMAT_CSV] = {
			F_TIME, F_SCOPE, F_CPUS, F_COUNT, F_UNIT, F_EVENT, F_CGROUP, F_VARIANCE, F_RUNTIME,
			F_RUNNING, F_VALUE, F_VALUE_UNIT, F_MARK, F_TIMESTAMP, F_PHASE, F_PHASE_COUNT,
		},
		[FORMAT_JSON] = {
			F_TIME, F_SCOPE, F_CPUS, F_PID, F_TID, F_COMM, F_COUNT, F_UNIT, F_EVENT, F_PRINTED,
			F_PMU, F_CGROUP, F_VARIANCE, F_RUNTIME, F_RUNNING, F_VALUE, F_VALUE_UNIT, F_DOUBTFUL,
			F_GAP, F_TIMESTAMP, F_PHASE, F_PHASE_COUNT,
		},
	};

	fields_init(table, layout, fields[layout->format], add_column);
	for (int i = 0; i < layout->rows->nr_events; i++)
		layout->rows->events[i].needs_sum = layout->rows->events[i].next ||
						    table->at[F_CPUS] < table->table.nr_columns;
	table->table.tight = true;
	table->table.commented = true;
	/* As in perf, only the text of intervals has headings. */
	if (layout->format == FORMAT_TEXT && table == &layout->intervals)
		table->table.headings = HEADINGS_STREAM;
	if (machine_legend(layout->view)) {
		char *caption = xasprintf("# %s\n", machine_legend(layout->view));

		table->table.caption = table_keep(&table->table, caption);
		free(caption);
	}
}

/* CSV has one field for both marks. */
static struct cell mark_cell(const struct walk *walk, bool doubtful)
{
	return cell_label(&walk->rows->words[doubtful + 2 * walk->result->interval->gap]);
}

static noinline void mark_doubtful(const struct walk *walk, struct cell *row)
{
	if (walk->layout->format == FORMAT_CSV)
		row[walk->at[F_MARK]] = mark_cell(walk, true);
	else
		row[walk->at[F_DOUBTFUL]] = cell_flag(true);
}

static __always_inline void put_shadow(const struct walk *walk, struct cell *row, struct shadow *shadow)
{
	const struct metric_value *mval = &walk->mvals[shadow->binding];

	row[walk->at[F_VALUE]] = (struct cell){
		.number = mval->value, .type = CELL_NUMBER, .decimals = shadow->decimals,
		.flags = shadow->flags | colour_flags(mval->colour),
	};
	row[walk->at[F_VALUE_UNIT]] = cell_label(&shadow->unit);
}

/*
 * As in perf, "/sec" is per second of the clock event if there is one: per CPU second.
 * Returns whether the rate is known, and adds to *@doubtful what the count's own marks do not say.
 */
static __always_inline bool put_rate(const struct walk *walk, struct cell *row,
				     const struct event_row *event, const struct value *value, bool *doubtful)
{
	double rate = wide_to_double(value->count) * event->rate_scale /
		      (event->is_memory ? walk->seconds : walk->cpu_seconds);
	int word = event->is_memory ? WORD_MIB_PER_SECOND : WORD_PER_SECOND;

	if (!value_counted(value) || !isfinite(rate))
		return false;
	if (walk->plan->unscaled)
		rate *= value_scaling(value);
	if (value->flags & VALUE_OWN_TIME)
		rate /= value_pace(value);
	for (; !event->is_memory && word < NR_WORDS - 1 && rate > 1000; word++)
		rate /= 1000;
	row[walk->at[F_VALUE]] = (struct cell){
		.number = rate, .type = CELL_NUMBER, .decimals = event->is_memory ? 1 : 3,
	};
	row[walk->at[F_VALUE_UNIT]] = cell_label(&walk->rows->words[word]);
	*doubtful |= value->flags & VALUE_PADDED ||
		     (value->running < value->enabled &&
		      count_unsound(&walk->result->view->metrics, value, walk->result->interval->duration));
	return true;
}

static __always_inline void put_count(const struct walk *walk, struct cell *row, int index,
				      const struct value *value)
{
	struct event_row *event = &walk->rows->events[index];
	struct table *table = &walk->table->table;
	const int *at = walk->at;

	if (!value_counted(value))
		row[at[F_COUNT]] = cell_label(&walk->rows->words[value->flags & VALUE_UNSUPPORTED ?
								 WORD_NOT_SUPPORTED : WORD_NOT_COUNTED]);
	else if (event->multiplier == 1)
		row[at[F_COUNT]] = table_integer(table, value->count);
	else if (event->multiplier)
		row[at[F_COUNT]] = table_integer(table, value->count * event->multiplier);
	else
		row[at[F_COUNT]] = cell_number(value_amount(value, &walk->plan->events[index]), 0, 0);
	row[at[F_UNIT]] = cell_label(&event->unit);
	row[at[F_EVENT]] = cell_label(&event->name);
	if (walk->has_noise && (!walk->is_text || value->count))
		row[at[F_VARIANCE]] = cell_number(value->noise, 0, 0);
	row[at[F_RUNTIME]] = walk->plan->ratio_only ? UNKNOWN_CELL : table_integer(table, value->running);
	if (value->running < value->enabled)
		row[at[F_RUNNING]] = cell_number(value_percent_running(value), 0, 0);
}

/* A metric in a row without a count: a further one of its event, or one that perf printed. */
static noinline void add_lone_shadow(const struct walk *walk, int index, struct shadow *shadow,
				     bool count_is_doubtful)
{
	struct event_row *event = &walk->rows->events[index];
	const struct pmu *pmu = &walk->plan->events[index].id.pmu;
	struct cell *row = fields_add_row(walk->table);
	enum format format = walk->layout->format;
	const int *at = walk->at;

	row[at[F_RUNNING]] = ABSENT_CELL;
	if (event->kind == ROW_COUNT) {
		row[at[F_CGROUP]] = ABSENT_CELL;
	} else if (format == FORMAT_JSON) {
		row[at[F_PRINTED]] = cell_flag(true);
		row[at[F_PMU]] = cell_text(pmu->hybrid ? pmu->name : NULL);
	} else {
		row[at[F_UNIT]] = cell_label(&event->unit);
		row[at[F_EVENT]] = cell_label(&event->name);
	}
	if (format == FORMAT_TEXT)
		row[at[F_GAP]] = ABSENT_CELL;
	put_shadow(walk, row, shadow);
	if (walk->mvals[shadow->binding].doubtful || (count_is_doubtful && format != FORMAT_TEXT))
		mark_doubtful(walk, row);
}

/* The event's value, with those that are merged into its row. It also sets the row's CPUs. */
static noinline const struct value *merge_values(const struct walk *walk, int index, struct value *sum)
{
	const unsigned int *cpus = walk->result->view->scopes.list[walk->scope].cpus;
	unsigned int nr_cpus = cpus[index];

	*sum = walk->values[index];
	for (int next = walk->rows->events[index].next; next; next = walk->rows->events[next].next) {
		value_add(sum, &walk->values[next]);
		nr_cpus += cpus[next];
	}
	walk->table->common[walk->at[F_CPUS]] = cell_integer(nr_cpus);
	return sum;
}

static __always_inline void add_event(const struct walk *walk, int index)
{
	struct event_row *event = &walk->rows->events[index];
	struct shadow *shadow = event->shadows, *end = shadow + event->nr_shadows;
	const struct value *value = &walk->values[index];
	bool doubtful, has_metric;
	struct value merged;
	struct cell *row;

	if (event->needs_sum)
		value = merge_values(walk, index, &merged);
	if (!(value->flags & VALUE_PRESENT))
		return;
	doubtful = value_doubtful(value);
	if (event->kind == ROW_COUNT) {
		row = fields_add_row(walk->table);
		put_count(walk, row, index, value);
		has_metric = event->has_rate && put_rate(walk, row, event, value, &doubtful);
		for (; !has_metric && shadow < end; shadow++) {
			has_metric = !isnan(walk->mvals[shadow->binding].value);
			if (has_metric)
				put_shadow(walk, row, shadow);
			doubtful |= has_metric && walk->mvals[shadow->binding].doubtful;
		}
		if (doubtful)
			mark_doubtful(walk, row);
	}
	for (; shadow < end; shadow++)
		if (!isnan(walk->mvals[shadow->binding].value))
			add_lone_shadow(walk, index, shadow, value_doubtful(value));
}

static void enter_scope(struct walk *walk, int scope)
{
	const struct view *view = walk->result->view;
	int clock = view->metrics.clock;

	walk->scope = scope;
	walk->values = result_values(walk->result, scope);
	walk->mvals = result_mvals(walk->result, scope);
	walk->cpu_seconds = clock < 0 ? walk->seconds :
			    value_amount(&walk->values[clock], &walk->plan->events[clock]) / 1000;
	if (walk->table->has_scopes)
		fields_set_scope(walk->table, walk->layout, scope);
}

/* In each scope, the rows of the events from @first to before @end that are of this @kind. */
static void add_events(struct walk *walk, int first, int end, enum row_kind kind)
{
	const struct view *view = walk->result->view;

	for (int scope = 0; scope < view->scopes.nr; scope++) {
		enter_scope(walk, scope);
		for (int i = first; i < end; i++)
			if (walk->rows->events[i].kind == kind)
				add_event(walk, i);
	}
}

void rows_add(struct layout *layout, struct field_table *table, const struct result *result)
{
	const struct layout_options *options = &layout->options;
	struct rows *rows = layout->rows;
	struct walk walk = {
		.layout = layout, .rows = rows, .table = table, .at = table->at, .result = result,
		.plan = result->view->plan,
		.is_text = layout->format == FORMAT_TEXT,
		.has_noise = table->at[F_VARIANCE] < table->table.nr_columns &&
			     (layout->format != FORMAT_TEXT || result->nr_runs > 1),
		.seconds = (double)result->interval->duration / NSEC_PER_SEC,
	};
	/* perf lists CPUs under each event, but events under each core or socket. */
	int step = result->view->scopes.aggr == AGGR_CPU ? 1 : rows->nr_events;
	struct cell *common = table->common;

	fields_set_result(table, layout, result);
	common[walk.at[F_GAP]] = result->interval->gap ? cell_flag(true) : ABSENT_CELL;
	if (!result->nr_runs)
		common[walk.at[F_TIME]] = (struct cell){ .integer = result->interval->time, .type = CELL_SECONDS };
	else if (layout->format == FORMAT_CSV && options->intervals && !options->no_csv_summary)
		common[walk.at[F_TIME]] = cell_text("summary");
	/* Other runs keep to perf's fields, for the scripts written for it, until a row is doubtful. */
	if (rows->has_percents || options->timestamp || layout->has_phases)
		common[walk.at[F_MARK]] = mark_cell(&walk, false);
	if (!walk.is_text)
		common[walk.at[F_RUNNING]] = cell_number(100, 0, 0);
	/* Without a metric, perf too writes a zero and no unit. */
	if (layout->format == FORMAT_JSON)
		common[walk.at[F_VALUE]] = cell_number(0, 0, 0);
	if (layout->format != FORMAT_TEXT)
		common[walk.at[F_VALUE_UNIT]] = cell_label(&rows->words[WORD_NONE]);
	for (int first = 0; first < rows->nr_events; first += step)
		add_events(&walk, first, first + step, ROW_COUNT);
	if (rows->has_printed)
		add_events(&walk, 0, rows->nr_events, ROW_PRINTED);
}
