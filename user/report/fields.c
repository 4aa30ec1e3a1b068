// SPDX-License-Identifier: GPL-2.0
/* The fields that rows and flat records share: when, where and whose. And a metric's column. */
#include <stdlib.h>

#include "report/fields.h"

#define TIMESTAMP_WIDTH		((int)sizeof("2026-01-02T03:04:05.678Z") - 1)
#define MOST_NAME_WIDTH		24
#define TASK_NAME_WIDTH		23
#define LEAST_METRIC_WIDTH	6

#define PINNED			.priority = PRIORITY_PINNED

static const struct column common_columns[NR_FIELDS] = {
	[F_DURATION] = { .key = "duration" },
	[F_TIMESTAMP] = { "timestamp", .forms = { FORM("  timestamp", TIMESTAMP_WIDTH, 0) }, PINNED,
			  .flags = COLUMN_LEFT },
	[F_PHASE] = { .key = "phase" },
	[F_PHASE_COUNT] = { .key = "phase_count", .decimals = OWN_DECIMALS },
	[F_CPUS] = { "cpus", .forms = { FORM("cpus", 4, 0) }, .priority = PRIORITY_SPARE, .flags = COLUMN_PLAIN },
	[F_PID] = { .key = "pid" },
	[F_TID] = { .key = "tid" },
	[F_COMM] = { .key = "comm" },
	[F_BASIS] = { .key = TRAFFIC_BASIS },
	[F_PEAK] = { .key = PEAK_KEY, .decimals = DATA_DECIMALS },
	[F_PEAK_BASIS] = { .key = PEAK_BASIS_KEY },
	[F_DOUBTFUL] = { "doubtful", .forms = { FORM("  (doubtful)", 0, 0), FORM("", 0, 0) }, .flags = COLUMN_NOTE },
	[F_GAP] = { "gap", .forms = { FORM("  (gap)", 0, 0) }, .flags = COLUMN_NOTE },
};

/* Whether a scope holds several CPUs, whose number is then printed. */
static bool counts_cpus(const struct scopes *scopes)
{
	return scopes->aggr != AGGR_GLOBAL && aggr_keys[scopes->aggr].grain < AGGR_CPU;
}

static bool has_field(const struct layout *layout, enum field field)
{
	const struct scopes *scopes = &layout->view->scopes;

	switch (field) {
	case F_TIMESTAMP:
		return layout->options.timestamp;
	case F_PHASE:
	case F_PHASE_COUNT:
		return layout->has_phases;
	case F_SCOPE:
		return scopes_are_named(scopes);
	case F_CPUS:
		return counts_cpus(scopes);
	case F_PID:
	case F_COMM:
		return scopes_are_tasks(scopes);
	case F_TID:
		return scopes->by == TASK_THREAD;
	case F_CGROUP:
		return scopes_have_cgroups(scopes, layout->view->plan);
	default:
		return true;
	}
}

/* Where room is short, names such as S0 speak for themselves. */
static struct column name_column(const char *key, const char *title, int longest)
{
	int width = MIN(longest, MOST_NAME_WIDTH);

	return (struct column){
		key, .forms = { FORM(title, MAX(longest, text_width(title)), 0),
				FORM(text_width(title) > width ? "" : title, width, 0) },
		PINNED, .flags = COLUMN_LEFT | COLUMN_CUT,
	};
}

static struct column column_for(const struct view *view, enum field field)
{
	const struct scopes *scopes = &view->scopes;
	const char *key = aggr_keys[scopes->aggr].name;
	int longest = view->by || (scopes->by && view->plan->split) ? TASK_NAME_WIDTH : 1;

	for (int i = 0; field == F_SCOPE && i < scopes->nr; i++)
		longest = MAX(longest, text_width(scopes->list[i].name));
	for (int i = 0; field == F_CGROUP && i < view->plan->cgroups.nr; i++)
		longest = MAX(longest, text_width(view->plan->cgroups.list[i]));
	if (field == F_CGROUP)
		return name_column("cgroup", "cgroup", longest);
	if (field != F_SCOPE)
		return common_columns[field];
	return name_column(key, scopes->by ? task_kind_names[scopes->by] :
				scopes->aggr == AGGR_CPU ? "CPU" : key, longest);
}

void fields_init(struct field_table *to, const struct layout *layout, const enum field *fields,
		 bool (*own)(const struct layout *layout, struct field_table *to, enum field field))
{
	struct table *table = &to->table;
	bool has[NR_FIELDS] = {};

	for (; *fields; fields++) {
		struct column column = column_for(layout->view, *fields);

		to->at[*fields] = table->nr_columns;
		if (has_field(layout, *fields) && !own(layout, to, *fields))
			table_add_columns(table, &column, 1);
		has[*fields] = table->nr_columns > to->at[*fields];
		to->has_scopes |= has[*fields] && *fields >= F_SCOPE && *fields <= F_PMU;
	}
	for (int field = 0; field < NR_FIELDS; field++)
		to->at[field] = has[field] ? to->at[field] : table->nr_columns;
	to->common = xcalloc(table->nr_columns + SPARE_CELLS, sizeof(*to->common));
}

void fields_free(struct field_table *table)
{
	table_free(&table->table);
	free(table->common);
	table->common = NULL;
}

static noinline struct cell timestamp_cell(struct table *table, u64 wall)
{
	struct buf stamp = {};
	struct cell cell;

	buf_utc(&stamp, wall);
	cell = wall ? table_printf(table, "%s", buf_string(&stamp)) : UNKNOWN_CELL;
	buf_free(&stamp);
	return cell;
}

static noinline void set_phase(struct field_table *table, const struct layout *layout,
			       const struct result *result)
{
	const char *phase = result->phase ?: layout->view->phase;

	/* CSV also names the phase that all of an interval lies in. */
	if (!phase && layout->format == FORMAT_CSV && !result->nr_runs && !layout->nr_marks)
		phase = layout->mark.name;
	table->common[table->at[F_PHASE]] = cell_text(phase);
	table->common[table->at[F_PHASE_COUNT]] =
		result->phase ? cell_number(result->phase_count, phase_count_decimals(result), 0) : ABSENT_CELL;
}

void fields_set_result(struct field_table *table, const struct layout *layout,
		       const struct result *result)
{
	if (layout->options.timestamp)
		table->common[table->at[F_TIMESTAMP]] = timestamp_cell(&table->table, result->interval->wall);
	if (layout->has_phases)
		set_phase(table, layout, result);
}

static struct cell id_cell(int id)
{
	return id ? cell_integer(id) : UNKNOWN_CELL;
}

void fields_set_scope(struct field_table *table, const struct layout *layout, int index)
{
	const struct view *view = layout->view;
	const struct scope *scope = &view->scopes.list[index];
	const char *number = view->scopes.aggr == AGGR_CPU && layout->format == FORMAT_JSON ?
			     skip_prefix(scope->name, "CPU") : NULL;
	struct cell *cells = table->common;
	const int *at = table->at;

	cells[at[F_SCOPE]] = cell_text(number ?: scope->name);
	cells[at[F_CPUS]] = cell_integer(scope->nr_cpus);
	cells[at[F_PID]] = id_cell(scope->task.pid);
	cells[at[F_TID]] = id_cell(scope->task.tid);
	cells[at[F_COMM]] = cell_text(task_id_name(&scope->task));
	cells[at[F_CGROUP]] = cell_text(scope_cgroup(&view->scopes, view->plan, index));
	cells[at[F_BASIS]] = scope->basis ? cell_text(basis_word(scope->basis)) : UNKNOWN_CELL;
	cells[at[F_PEAK]] = cell_number(scope->peak, 0, 0);
	cells[at[F_PEAK_BASIS]] = cell_text(peak_basis_words[view->plan->machine.peak.basis]);
}

const char *machine_legend(const struct view *view)
{
	static const char *const legends[] = {
		NULL,
		"Memory traffic is that of the whole machine, not of the command alone.",
		"Power is that of the whole machine, not of the command alone.",
		"Memory traffic and power are those of the whole machine, not of the command alone.",
	};
	const struct plan *plan = view->plan;
	unsigned int has = 0;

	for (int i = 0; plan->per_task && !plan->split && !plan->from_perf_stat && i < plan->nr_events; i++)
		if (view->scopes.list->parts[i] && view->metrics.event_shown[i])
			has |= (plan->events[i].id.kind == PMU_MEMORY) | (plan->events[i].id.kind == PMU_POWER) << 1;
	return legends[has];
}

enum place {
	PLACE_READS,
	PLACE_WRITES,
	PLACE_TRAFFIC,
	PLACE_PEAK,
	PLACE_SOFTWARE,
	PLACE_BUSY,
	PLACE_CLOCK,
	PLACE_OTHER,
	PLACE_LEVEL1,
	PLACE_POWER,
	PLACE_DEEPER,
	PLACE_STATES,
	PLACE_PRESSURE,
};

#define SHORT(title, width, decimals)	{ title, width, decimals, 0, true }
#define GIB(title, width)		{ title, width, 2, 1024, true }

/* The second form is for where the first is still too long. A narrow screen drops low priorities. */
static const struct short_forms {
	const char *id;
	enum place place;
	int priority;
	struct form forms[NR_FORMS - 1];
} short_forms[] = {
	{ "read_mib_per_s",	PLACE_READS, 1,	{ SHORT("Read/s", 6, 0), GIB("Rd/s", 4) } },
	{ "write_mib_per_s",	PLACE_WRITES, 1, { SHORT("Write/s", 7, 0), GIB("Wr/s", 4) } },
	{ "mib_per_s",		PLACE_TRAFFIC, 1, { SHORT("MiB/s", 6, 0), GIB("GiB/s", 5) } },
	{ "percent_of_peak",	PLACE_PEAK, 1,	{ SHORT("Peak%", 5, 1), SHORT("Pk%", 3, 0) } },
	{ CPU_METRIC,		PLACE_SOFTWARE, 4, { SHORT("CPUs", 6, 2), SHORT("CPUs", 4, 2) } },
	{ "context_switches_per_s", PLACE_SOFTWARE, 1, { SHORT("Switch/s", 8, 0), SHORT("Sw/s", 5, 0) } },
	{ "cpu_migrations_per_s", PLACE_SOFTWARE, 1, { SHORT("Migr/s", 6, 0), SHORT("Mig/s", 5, 0) } },
	{ "page_faults_per_s",	PLACE_SOFTWARE, 1, { SHORT("Fault/s", 8, 0), SHORT("Flt/s", 5, 0) } },
	{ "busy_percent",	PLACE_BUSY, 1,	{ SHORT("Busy%", 5, 1) } },
	{ "busy_ghz",		PLACE_CLOCK, 1,	{ SHORT("BzyGHz", 6, 2), SHORT("GHz", 4, 2) } },
	{ "ghz",		PLACE_CLOCK, 0,	{ SHORT("GHz", 4, 2) } },
	{ "ipc",		PLACE_OTHER, 2,	{ SHORT("IPC", 4, 2) } },
	{ "retiring",		PLACE_LEVEL1, 1, { SHORT("Ret%", 4, 1) } },
	{ "bad_speculation",	PLACE_LEVEL1, 1, { SHORT("Bad%", 4, 1) } },
	{ "frontend_bound",	PLACE_LEVEL1, 1, { SHORT("FE%", 4, 1) } },
	{ "backend_bound",	PLACE_LEVEL1, 3, { SHORT("BE%", 4, 1) } },
	{ "smt_contention",	PLACE_LEVEL1, 1, { SHORT("SMT%", 4, 1) } },
	{ "package_watts",	PLACE_POWER, 1,	{ SHORT("PkgW", 5, 1) } },
	{ "dram_watts",		PLACE_POWER, 1,	{ SHORT("RAMW", 4, 1) } },
	{ "heavy_operations",	PLACE_DEEPER, 1, { SHORT("Heavy%", 6, 1) } },
	{ "light_operations",	PLACE_DEEPER, 1, { SHORT("Light%", 6, 1) } },
	{ "branch_mispredict",	PLACE_DEEPER, 1, { SHORT("Mispr%", 6, 1) } },
	{ "machine_clears",	PLACE_DEEPER, 1, { SHORT("Clear%", 6, 1) } },
	{ "fetch_latency",	PLACE_DEEPER, 1, { SHORT("FLat%", 5, 1) } },
	{ "fetch_bandwidth",	PLACE_DEEPER, 1, { SHORT("FBW%", 4, 1) } },
	{ "memory_bound",	PLACE_DEEPER, 1, { SHORT("Mem%", 4, 1) } },
	{ "core_bound",		PLACE_DEEPER, 1, { SHORT("Core%", 5, 1) } },
	{ "on_cpu_percent",	PLACE_STATES, 1, { SHORT("OnCPU%", 6, 1) } },
	{ "runnable_percent",	PLACE_STATES, 1, { SHORT("RunQ%", 5, 1) } },
	{ "io_wait_percent",	PLACE_STATES, 1, { SHORT("IO%", 5, 1) } },
	{ "sleep_percent",	PLACE_STATES, 1, { SHORT("Sleep%", 6, 1) } },
	{ "lock_wait_percent",	PLACE_STATES, 1, { SHORT("Lock%", 5, 1) } },
	{ "user_percent",	PLACE_STATES, 1, { SHORT("Usr%", 5, 1) } },
	{ "kernel_percent",	PLACE_STATES, 1, { SHORT("Sys%", 5, 1) } },
	{ "steal_percent",	PLACE_PRESSURE, 1, { SHORT("Steal%", 6, 1), SHORT("St%", 3, 0) } },
	{ "cpu_pressure_percent", PLACE_PRESSURE, 1, { SHORT("CPUpsi", 6, 1), SHORT("Cpsi", 4, 0) } },
	{ "io_pressure_percent", PLACE_PRESSURE, 1, { SHORT("IOpsi", 5, 1), SHORT("Ipsi", 4, 0) } },
	{ "memory_pressure_percent", PLACE_PRESSURE, 1, { SHORT("MemPsi", 6, 1), SHORT("Mpsi", 4, 0) } },
	/* A task's traffic is what its line is about, and all that "(unattributed)" has. */
	{ TRAFFIC_METRIC,	PLACE_OTHER, PRIORITY_PINNED,
	  { SHORT("MiB/s", 7, OWN_DECIMALS), SHORT("MiB/s", 6, OWN_DECIMALS) } },
};

static const struct short_forms *find_short_forms(const char *id)
{
	for (size_t i = 0; i < ARRAY_SIZE(short_forms); i++)
		if (!strcmp(short_forms[i].id, id))
			return &short_forms[i];
	return NULL;
}

int metric_place(const struct binding *binding)
{
	const struct short_forms *known = find_short_forms(binding->metric->id);

	return known ? known->place : binding->metric->level ? PLACE_DEEPER : PLACE_OTHER;
}

struct column metric_column(const struct view *view, const struct binding *binding, bool is_short)
{
	const struct short_forms *known = find_short_forms(binding->id);
	const struct metric *metric = binding->metric;
	int digits = known ? known->forms->width + !!(metric->flags & METRIC_PERCENT) : LEAST_METRIC_WIDTH;
	struct column column = {
		binding->id, DATA_DECIMALS,
		.forms = { FORM(binding->title, MAX(MAX(metric->digits, digits), text_width(binding->title)),
				known ? MIN(metric->decimals, 2) : metric->decimals) },
		.priority = known ? known->priority : 1,
		.flags = COLUMN_SQUEEZED,
	};

	if (known)
		memcpy(&column.forms[1], known->forms, sizeof(known->forms));
	if (known && is_short)
		column.forms[0] = column.forms[1];
	/* An idle CPU brings the machine's mean down, which must not pass for a slow clock. */
	if (!strcmp(binding->id, "ghz") && !view->plan->follows && !view->scopes.by) {
		column.forms[0] = (struct form)FORM("Avg GHz", 7, 2);
		column.forms[1] = (struct form)FORM("AvgGHz", 6, 2);
	}
	return column;
}
