// SPDX-License-Identifier: GPL-2.0
/* A column per metric: the flat records of CSV and JSON, and the table like vmstat's. */
#include <stdlib.h>

#include "report/fields.h"

#define ID_WIDTH	7
#define NAME_WIDTH	14	/* the least that is kept free for a task's */

struct metric_column {
	const struct binding *named;	/* gives the column its id and title */
	const struct binding *shared;	/* the one that is of no hybrid PMU, or NULL */
	const struct binding **of_pmu;	/* for each of records.pmus, or NULL */
	struct metric_value part;	/* of @shared, for the record in hand */
	bool printed;			/* on some PMU it is taken as perf printed it */
	bool apart;			/* in text: it is a socket's, and goes in a record of that socket */
};

struct flat {
	struct metric_column *list;
	int nr;
	struct cores pmus;	/* of a hybrid part, where each scope has a record per PMU */
	struct buf printed;	/* the ids of the printed columns, with blanks between */
	bool has_sockets;	/* some are apart */
	bool has_own;		/* and some are not */
	const struct binding *first;	/* of all the view's */
	const struct binding **bindings;	/* these two are those of the record in hand */
	const struct metric_value **mvals;
};

static struct metric_column *find_column(const struct flat *flat, const char *id)
{
	for (int i = 0; i < flat->nr; i++)
		if (!strcmp(flat->list[i].named->id, id))
			return &flat->list[i];
	return NULL;
}

bool flat_have(const struct flat *flat, const char *id)
{
	return find_column(flat, id);
}

int flat_count_columns(const struct flat *flat)
{
	return flat->nr;
}

bool flat_have_sockets(const struct flat *flat)
{
	return flat->has_sockets;
}

static bool is_in_table(const struct view *view, const struct binding *binding)
{
	const char *id = binding->metric->id;

	if (binding->asked)
		return true;
	/* Tasks' names need the room more than their clock does. */
	if (view->plan->split && view->scopes.by && metrics_find(&view->metrics, "ipc") && !strcmp(id, "ghz"))
		return false;
	/* Of whole CPUs, that is their number, however idle they are. */
	if (!strcmp(id, CPU_METRIC) && !view->plan->follows && !view->plan->split &&
	    metrics_find(&view->metrics, "busy_percent"))
		return false;
	return !(binding->metric->flags & METRIC_NOT_IN_TABLE) && !binding_gives_way(&view->metrics, binding);
}

static int by_place(const void *a, const void *b)
{
	const struct binding *x = ((const struct metric_column *)a)->named;
	const struct binding *y = ((const struct metric_column *)b)->named;

	return metric_place(x) - metric_place(y) ?: (int)(x - y);
}

/* Whether a value of the socket would stand beside those of only a part of it. */
static bool needs_own_row(const struct flat *flat, const struct view *view,
			  const struct binding *binding)
{
	const struct scopes *scopes = &view->scopes;
	bool needs = flat->pmus.nr || aggr_is_within_die(scopes->aggr);

	if (!binding_is_of_socket(&view->metrics, binding) || view->plan->follows || scopes->by ||
	    scopes->aggr == AGGR_CHANNEL || binding->metric->flags & (METRIC_USERS | METRIC_VENDORS))
		return false;
	for (int i = 0; scopes->aggr != AGGR_SOCKET && i < scopes->nr; i++)
		needs |= !scopes->list[i].cpus[binding->event];
	return needs;
}

static void add_binding(struct flat *flat, const struct view *view, const struct binding *binding)
{
	struct metric_column *column = find_column(flat, binding->id);
	const struct pmu *pmu = cores_find(&flat->pmus, pmu_label(binding->pmu));
	const struct binding **own;

	if (!column) {
		column = &flat->list[flat->nr++];
		column->named = binding;
		column->of_pmu = xcalloc(flat->pmus.nr, sizeof(const struct binding *));
	}
	own = pmu ? &column->of_pmu[pmu - flat->pmus.list] : &column->shared;
	/* An event that is listed twice has the same rate twice. */
	*own = *own ?: binding;
	column->printed |= binding_is_printed(&view->metrics, binding);
}

struct flat *flat_new(const struct layout *layout)
{
	const struct view *view = layout->view;
	const struct metrics *metrics = &view->metrics;
	struct flat *flat = xcalloc(1, sizeof(*flat));
	bool text = layout->format == FORMAT_TEXT;

	flat->first = metrics->bindings;
	flat->list = xcalloc(metrics->nr_shown, sizeof(*flat->list));
	flat->bindings = xcalloc(metrics->nr_shown, sizeof(const struct binding *));
	flat->mvals = xcalloc(metrics->nr_shown, sizeof(const struct metric_value *));
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->pmu->hybrid && !cores_find(&flat->pmus, metrics->shown[i]->pmu->name))
			cores_add(&flat->pmus, metrics->shown[i]->pmu);
	/* Nothing tells how a socket's peak is shared by its channels. */
	for (int i = 0; i < metrics->nr_shown; i++)
		if ((!text || is_in_table(view, metrics->shown[i])) &&
		    !(view->scopes.aggr == AGGR_CHANNEL && metrics->shown[i]->group & GROUP_PEAK))
			add_binding(flat, view, metrics->shown[i]);
	if (text && !metrics->selective && !view->scopes.by)
		qsort(flat->list, flat->nr, sizeof(*flat->list), by_place);
	for (struct metric_column *column = flat->list; column < flat->list + flat->nr; column++) {
		column->apart = text && needs_own_row(flat, view, column->named);
		flat->has_sockets |= column->apart;
		flat->has_own |= !column->apart;
		if (column->printed)
			buf_printf(&flat->printed, "%s%s", flat->printed.len ? " " : "", column->named->id);
	}
	return flat;
}

void flat_free(struct flat *flat)
{
	if (!flat)
		return;
	for (int i = 0; i < flat->nr; i++)
		free(flat->list[i].of_pmu);
	free(flat->list);
	free(flat->pmus.list);
	free(flat->bindings);
	free(flat->mvals);
	buf_free(&flat->printed);
	free(flat);
}

static bool scope_has_pmu(const struct flat *flat, const struct scope *scope, int pmu)
{
	for (int i = 0; i < flat->nr; i++)
		if (flat->list[i].of_pmu[pmu] && scope->cpus[flat->list[i].of_pmu[pmu]->event])
			return true;
	return false;
}

/* A task's misses on one kind of core, or else its time there; or with NULL, on all. */
static double weight_on(const struct plan *plan, const struct value *values, const char *pmu, bool misses)
{
	const struct cores *cores = &plan->machine.cores;
	double sum = 0;

	for (const struct pmu *core = cores->list; core < cores->list + cores->nr; core++) {
		u128 own = 0;

		for (int i = 0; (!pmu || !strcmp(pmu, core->name)) && i < plan->nr_events; i++)
			if (!strcmp(plan->events[i].id.pmu.name, core->name) &&
			    (!misses || event_id_is(&plan->events[i].id, "cache-misses")))
				own = MAX(own, misses ? values[i].count : values[i].enabled);
		sum += wide_to_double(own);
	}
	return sum;
}

/* A task or a cgroup has one clock and one traffic, of which each kind of core gets its own part. */
static noinline void divide_by_pmu(const struct flat *flat, struct flat_record *record)
{
	const struct value *values = result_values(record->result, record->scope);
	const struct plan *plan = record->result->view->plan;

	for (int i = 0; i < flat->nr; i++) {
		const struct binding *shared = flat->list[i].shared;
		struct metric_value *part = &flat->list[i].part;
		const char *id = shared ? shared->metric->id : "";
		bool misses = !strcmp(id, TRAFFIC_METRIC) && weight_on(plan, values, NULL, true) > 0;

		if ((strcmp(id, TRAFFIC_METRIC) != 0 && strcmp(id, CPU_METRIC) != 0) ||
		    weight_on(plan, values, NULL, misses) <= 0)
			continue;
		record->bindings[i] = shared;
		record->mvals[i] = part;
		*part = *result_mval(record->result, record->scope, shared);
		part->value *= weight_on(plan, values, record->pmu, misses) / weight_on(plan, values, NULL, misses);
	}
}

/* @pmu is -1 for none. A metric that belongs to no PMU goes only in a scope's @first record. */
static void fill(const struct flat *flat, struct flat_record *record, int pmu, bool first)
{
	static const struct metric_value unknown = { .value = NAN };
	const struct view *view = record->result->view;
	const struct metric_value *mvals = result_mvals(record->result, record->scope);

	record->name = view->scopes.list[record->scope].name;
	record->pmu = pmu < 0 ? "" : flat->pmus.list[pmu].name;
	for (int i = 0; i < flat->nr; i++) {
		const struct metric_column *column = &flat->list[i];
		const struct binding *binding = pmu < 0 ? NULL : column->of_pmu[pmu];

		if (!binding && first && column->apart == record->of_socket)
			binding = column->shared;
		record->bindings[i] = binding;
		/* The sockets' bindings are in the same order. */
		record->mvals[i] = binding ? &mvals[binding - flat->first] : &unknown;
	}
	if (pmu >= 0 && (view->plan->split ? view->scopes.by : view->plan->follows && !view->plan->from_perf_stat))
		divide_by_pmu(flat, record);
}

/* Whether a socket's record is due before the scope @next, or with NULL before all. */
static bool next_socket(const struct flat *flat, struct flat_record *socket, const struct scope *next)
{
	const struct view *view = socket->result ? socket->result->view : NULL;

	if (!view || socket->scope + 1 == view->scopes.nr ||
	    (next && view->scopes.list[socket->scope + 1].id.socket > next->id.socket))
		return false;
	socket->scope++;
	fill(flat, socket, -1, true);
	if (view->scopes.aggr == AGGR_GLOBAL)
		socket->name = scopes_count_sockets(view->plan) == 1 ? "socket" : "all";
	return true;
}

void flat_walk(struct layout *layout, const struct result *result, void *arg,
	       void (*use)(struct layout *layout, const struct flat_record *record, void *arg))
{
	const struct flat *flat = layout->flat;
	const struct scopes *scopes = &result->view->scopes;
	struct flat_record record = {
		.result = result, .nr = flat->nr, .bindings = flat->bindings, .mvals = flat->mvals,
	};
	struct flat_record socket = record;

	socket.result = flat->has_sockets ? result->sockets : NULL;
	socket.scope = -1;
	socket.of_socket = true;
	for (; record.scope < scopes->nr; record.scope++) {
		const struct scope *scope = &scopes->list[record.scope];
		bool first = true, unattributed = scope->task.kind == TASK_UNATTRIBUTED;

		while (socket.result && next_socket(flat, &socket, scopes->aggr > AGGR_NODE ? scope : NULL))
			use(layout, &socket, arg);
		/* It has no metric but its traffic. */
		if (unattributed && !scope->basis)
			continue;
		for (int pmu = 0; !unattributed && pmu < flat->pmus.nr; pmu++) {
			if (!scope_has_pmu(flat, scope, pmu))
				continue;
			fill(flat, &record, pmu, first);
			use(layout, &record, arg);
			first = false;
		}
		if (first) {
			fill(flat, &record, -1, true);
			use(layout, &record, arg);
		}
	}
}

/* A line of tasks on a terminal has room only for "core" and "atom". */
static const char *pmu_word(const struct layout *layout, const char *pmu)
{
	return (layout->tasks && layout->renderer->width ? skip_prefix(pmu, "cpu_") : NULL) ?: pmu;
}

static void add_metric_columns(const struct layout *layout, struct table *table, bool of_noise)
{
	const struct flat *flat = layout->flat;
	int level = 2;

	for (const struct metric_column *own = flat->list; own < flat->list + flat->nr; own++) {
		struct column column = metric_column(layout->view, own->named, layout->tasks);
		char *key = xasprintf("%s%s", column.key, of_noise ? "_stddev" : "");

		column.key = table_keep(table, key);
		free(key);
		if (own->apart)
			continue;
		column.flags |= own->named->metric->level > 1 && level <= 1 ? COLUMN_BREAKS : 0;
		level = own->named->metric->level;
		table_add_columns(table, &column, 1);
	}
}

/* Whether there will be totals of a command. Its tasks each have only a part of those. */
static bool has_sizes(const struct layout *layout)
{
	return layout->view->plan->has_sizes && !scopes_are_tasks(&layout->view->scopes) && layout->sink.wants_phases;
}

static bool add_column(const struct layout *layout, struct field_table *to, enum field field)
{
	const struct flat *flat = layout->flat;
	const struct view *view = layout->view;
	bool text = layout->format == FORMAT_TEXT;
	struct column column = { .priority = PRIORITY_PINNED };

	switch (field) {
	case F_METRICS:
	case F_NOISES:
		if (field == F_METRICS || plan_repeated(view->plan))
			add_metric_columns(layout, &to->table, field == F_NOISES);
		/* A socket's record needs a place for its words. */
		if (to->table.nr_columns > to->at[field] || !flat->has_sockets)
			return true;
		column.forms[0] = (struct form)FORM("", 1, 0);
		break;
	case F_TIME:
		column.key = "time";
		column.forms[0] = (struct form)FORM("time", 8, 3);
		column.forms[1] = (struct form)FORM("time", 7, 3);
		column.flags = COLUMN_SQUEEZED;
		break;
	case F_PMU:
		column = (struct column){ "pmu", .forms = { FORM("PMU", 0, 0) }, PRIORITY_PINNED, COLUMN_LEFT };
		for (int i = 0; i < flat->pmus.nr; i++)
			column.forms->width = MAX(column.forms->width,
						  text_width(pmu_word(layout, flat->pmus.list[i].name)));
		if (!flat->pmus.nr)
			return true;
		break;
	case F_PID:
		if (!text)
			return false;
		column.forms[0] = (struct form){ .title = view->scopes.by == TASK_THREAD ? "TID" : "PID",
						 .width = ID_WIDTH };
		column.flags = COLUMN_PLAIN;
		break;
	case F_COMM:
	case F_CGROUP:
		if (!text || !layout->tasks)
			return false;
		if (field == F_CGROUP && view->scopes.by != TASK_CGROUP)
			return true;
		column.forms[0] = (struct form){ .title = task_kind_names[view->scopes.by], .width = NAME_WIDTH };
		column.flags = COLUMN_LEFT | COLUMN_ELASTIC | COLUMN_CUT;
		break;
	case F_PRINTED:
		column.key = "printed";
		if (!flat->printed.len)
			return true;
		break;
	case F_SIZES:
		for (int i = 0; has_sizes(layout) && i < NR_SIZES; i++)
			table_add_columns(&to->table, &(struct column){ .key = size_keys[i], .decimals = DATA_DECIMALS }, 1);
		return true;
	case F_SCOPE:
		return !text && scopes_are_tasks(&view->scopes);
	case F_BASIS:
		return !view->plan->split || !metrics_find(&view->metrics, TRAFFIC_METRIC);
	case F_PEAK:
	case F_PEAK_BASIS:
		return !flat_have(flat, "percent_of_peak");
	default:
		return false;
	}
	table_add_columns(&to->table, &column, 1);
	return true;
}

static void add_caption(const struct layout *layout, struct table *table)
{
	const char *lead = "# Taken as perf printed them, not computed from counts: ";
	const struct flat *flat = layout->flat;
	const struct plan *plan = layout->view->plan;
	struct buf text = {};

	for (int i = 0; i < flat->nr; i++) {
		if (!flat->list[i].printed)
			continue;
		buf_text(&text, text.len ? ", " : lead);
		buf_label(&text, flat->list[i].named->title, 0);
	}
	buf_text(&text, text.len ? "\n" : "");
	if (machine_legend(layout->view) && table == &layout->intervals.table)
		buf_printf(&text, "# %s\n", machine_legend(layout->view));
	if (flat_have(flat, "percent_of_peak"))
		buf_printf(&text, "# The %s peak is %.0f MiB/s.\n", peak_adjective(plan->machine.peak.basis),
			   plan->machine.peak.mib_per_s);
	if (layout->tasks && flat_have(flat, TRAFFIC_METRIC))
		buf_printf(&text, "# MiB/s: %s" ESTIMATE_LEGEND "\n",
			   plan_find_counted(plan, TRAFFIC_MEASURED) >= 0 ? "measured by resctrl; " : "");
	table->caption = table_keep(table, buf_string(&text));
	buf_free(&text);
}

void flat_init_table(const struct layout *layout, struct field_table *table)
{
	static const enum field fields[][NR_FIELDS] = {
		[FORMAT_TEXT] = {
			F_TIMESTAMP, F_TIME, F_SCOPE, F_CPUS, F_CGROUP, F_PMU, F_METRICS, F_DOUBTFUL, F_GAP,
		},
		[FORMAT_CSV] = {
			F_TIME, F_DURATION, F_PID, F_TID, F_COMM, F_SCOPE, F_CPUS, F_PMU, F_METRICS, F_NOISES,
			F_DOUBTFUL, F_GAP, F_TIMESTAMP, F_CGROUP, F_BASIS, F_PRINTED, F_PEAK, F_PEAK_BASIS,
			F_PHASE, F_PHASE_COUNT, F_SIZES,
		},
		[FORMAT_JSON] = {
			F_TIME, F_DURATION, F_PID, F_TID, F_COMM, F_SCOPE, F_CPUS, F_PMU, F_METRICS, F_NOISES,
			F_DOUBTFUL, F_GAP, F_CGROUP, F_BASIS, F_PRINTED, F_PEAK, F_PEAK_BASIS, F_TIMESTAMP,
			F_PHASE, F_PHASE_COUNT, F_SIZES,
		},
	};
	/* The name comes last, since it may be of any length. */
	static const enum field of_tasks[] = {
		F_TIMESTAMP, F_TIME, F_PMU, F_METRICS, F_PID, F_COMM, F_CGROUP, F_DOUBTFUL, F_GAP, NO_FIELD
	};
	bool text = layout->format == FORMAT_TEXT;

	fields_init(table, layout, text && layout->tasks ? of_tasks : fields[layout->format], add_column);
	table->table.commented = true;
	table->table.headings = !text ? HEADINGS_STREAM : table == &layout->totals ? HEADINGS_ALWAYS :
				layout->tasks ? HEADINGS_BLOCKS : HEADINGS_STREAM;
	if (text)
		add_caption(layout, &table->table);
}

/* The spread over runs, or NAN. perf gives that of its counts, and not that of its metrics. */
static double noise_of(const struct layout *layout, const struct flat_record *record, int column)
{
	if (record->result->nr_runs <= 1 || isnan(record->mvals[column]->value) ||
	    (layout->flat->list[column].printed && layout->view->plan->repeats))
		return NAN;
	return record->mvals[column]->noise;
}

/* A socket's record has no columns, so each value says what it is. */
static noinline struct cell socket_cell(const struct layout *layout, struct table *table,
					const struct flat_record *record, bool of_noise)
{
	static const struct wording {
		const char *id, *before, *after;
		int width, decimals;
	} wordings[] = {
		{ "read_mib_per_s",	"read ",	"",		6, 0 },
		{ "write_mib_per_s",	"write ",	"",		6, 0 },
		{ "mib_per_s",		"total ",	" MiB/s",	6, 0 },
		{ "percent_of_peak",	"",		"% of peak",	3, 0 },
		{ "package_watts",	"package ",	" W",		0, 1 },
		{ "dram_watts",		"DRAM ",	" W",		0, 1 },
		{ NULL,			"",		NULL,		0, 2 },
	};
	struct buf text = {};
	struct cell cell;

	for (int i = 0; i < record->nr; i++) {
		double value = of_noise ? noise_of(layout, record, i) : record->mvals[i]->value;
		const struct binding *binding = record->bindings[i];
		const struct wording *wording = wordings;

		if (!binding)
			continue;
		while (wording->id && strcmp(wording->id, binding->id) != 0)
			wording++;
		buf_printf(&text, "%s%s", text.len ? "  " : "", wording->before);
		if (isnan(value))
			buf_printf(&text, "%*s", wording->width, "-");
		else
			buf_fixed(&text, value, wording->decimals, wording->width, layout->numerals);
		buf_printf(&text, "%s%s%s", wording->after ?: " ", wording->after ? "" : binding->title,
			   record->mvals[i]->doubtful && !of_noise ? "?" : "");
	}
	cell = table_printf(table, "%s", buf_string(&text));
	cell.flags = CELL_SPANS;
	buf_free(&text);
	return cell;
}

static void put_socket(const struct layout *layout, struct field_table *table, struct cell *row,
		       const struct flat_record *record, bool of_noise)
{
	const int *at = table->at;

	row[at[F_CPUS]] = ABSENT_CELL;
	row[at[F_PMU]] = ABSENT_CELL;
	row[at[at[F_SCOPE] < table->table.nr_columns ? F_SCOPE : F_PMU]] =
		(struct cell){ .text = record->name, .type = CELL_TEXT, .flags = CELL_SPANS };
	row[at[F_METRICS]] = socket_cell(layout, &table->table, record, of_noise);
}

/* Returns whether any is doubtful. */
static __always_inline bool put_metrics(const struct layout *layout, struct cell *cell,
					const struct flat_record *record, bool of_noise)
{
	const struct scope *scope = &record->result->view->scopes.list[record->scope];
	bool blank = layout->format == FORMAT_TEXT && scope->task.kind == TASK_UNATTRIBUTED, doubtful = false;

	for (int i = 0; i < record->nr; i++) {
		const struct metric_column *column = &layout->flat->list[i];
		const struct metric_value *mval = record->mvals[i];

		doubtful |= mval->doubtful;
		if (column->apart || record->of_socket)
			continue;
		if (of_noise)
			*cell++ = metric_cell(column->named,
					      &(struct metric_value){ .value = noise_of(layout, record, i) }, scope);
		else
			*cell++ = blank && isnan(mval->value) ? ABSENT_CELL : metric_cell(column->named, mval, scope);
	}
	return doubtful;
}

/* In text, the spread over runs has a row of its own. */
static noinline void add_noise(struct layout *layout, struct field_table *table,
			       const struct flat_record *record)
{
	struct cell *row = fields_add_row(table);

	row[table->at[F_TIME]] = cell_text("+-");
	row[table->at[F_GAP]] = ABSENT_CELL;
	put_metrics(layout, row + table->at[F_METRICS], record, true);
	if (record->of_socket)
		put_socket(layout, table, row, record, true);
}

static noinline void set_scope(struct layout *layout, struct field_table *table,
			       const struct flat_record *record)
{
	const struct task_id *task = &record->result->view->scopes.list[record->scope].task;
	struct cell *cells = table->common;

	fields_set_scope(table, layout, record->scope);
	cells[table->at[F_PMU]] = cell_text(pmu_word(layout, record->pmu));
	if (layout->format == FORMAT_TEXT)
		cells[table->at[F_PID]] = task->pid ? cell_integer(task->tid ?: task->pid) : ABSENT_CELL;
}

static void add_record(struct layout *layout, const struct flat_record *record, void *arg)
{
	struct field_table *table = arg;
	const int *at = table->at;
	struct cell *row;

	if (layout->format == FORMAT_TEXT && !record->of_socket && !layout->flat->has_own)
		return;
	if (!record->of_socket && table->has_scopes)
		set_scope(layout, table, record);
	row = fields_add_row(table);
	row[at[F_DOUBTFUL]] = cell_flag(put_metrics(layout, row + at[F_METRICS], record, false));
	if (record->of_socket)
		put_socket(layout, table, row, record, false);
	if (at[F_NOISES] < table->table.nr_columns)
		put_metrics(layout, row + at[F_NOISES], record, true);
	else if (record->result->nr_runs > 1 && layout->format == FORMAT_TEXT)
		add_noise(layout, table, record);
}

void flat_add(struct layout *layout, struct field_table *table, const struct result *result)
{
	const struct interval *interval = result->interval;
	u64 time = result->nr_runs && layout->options.intervals ? 0 : interval->time;
	struct cell *common = table->common;

	fields_set_result(table, layout, result);
	common[table->at[F_TIME]] = !time && layout->format == FORMAT_TEXT ? cell_text("summary") :
									   cell_seconds(time);
	common[table->at[F_DURATION]] = cell_seconds(interval->duration);
	common[table->at[F_GAP]] = cell_flag(interval->gap);
	for (int i = 0; table->at[F_SIZES] < table->table.nr_columns && i < NR_SIZES; i++)
		common[table->at[F_SIZES] + i] = result->nr_runs ? cell_number(outcome_mib(&result->outcome, i), 0, 0) :
								   ABSENT_CELL;
	if (layout->flat->printed.len)
		common[table->at[F_PRINTED]] = cell_text(buf_string(&layout->flat->printed));
	flat_walk(layout, result, table, add_record);
}
