// SPDX-License-Identifier: GPL-2.0
/* CSV: perf stat's rows, and one flat record per interval and scope. */
#include <math.h>

#include "output/printer.h"

#define TIME_WIDTH	16

static inline void separate(struct printer *printer)
{
	const char *separator = printer->style.separator;

	if (separator[1])
		buf_text(printer->out, separator);
	else
		buf_char(printer->out, *separator);
}

static void put_field(struct printer *printer, const char *text)
{
	if (printer->rows.plain_separator)
		buf_text(printer->out, text);
	else
		buf_csv(printer->out, text, printer->style.separator);
}

static void put_scope(struct printer *printer, int scope, unsigned int cpus)
{
	const struct scopes *scopes = &printer->view->scopes;

	if (!scopes_are_named(scopes))
		return;
	if (scopes->aggr == AGGR_TASK)
		buf_csv_label(printer->out, scopes->list[scope].name, printer->style.separator);
	else
		put_field(printer, scopes->list[scope].name);
	separate(printer);
	if (counts_cpus(scopes)) {
		buf_integer(printer->out, cpus);
		separate(printer);
	}
}

static void put_timestamp(struct printer *printer, u64 wall)
{
	struct buf stamp = {};

	separate(printer);
	if (wall)
		buf_utc(&stamp, wall);
	put_field(printer, buf_string(&stamp));
	buf_free(&stamp);
}

static noinline void put_phase(struct printer *printer, const struct result *result)
{
	separate(printer);
	buf_csv_label(printer->out, phase_of(printer, result) ?: printer->steady ?: "",
		      printer->style.separator);
	separate(printer);
	if (result->phase)
		put_phase_count(printer->out, result);
}

static inline void end_line_of(struct printer *printer, const struct result *result)
{
	if (printer->has_phases)
		put_phase(printer, result);
	buf_char(printer->out, '\n');
}

static inline void end_record(struct printer *printer, const struct result *result)
{
	if (printer->style.timestamp)
		put_timestamp(printer, result->interval->wall);
	end_line_of(printer, result);
}

static inline void begin_row(struct printer *printer, const struct row *row)
{
	buf_append(printer->out, &printer->rows.prefix);
	if (printer->view->scopes.aggr != AGGR_GLOBAL)
		put_scope(printer, row->scope, row_cpus(printer, row));
}

static noinline void make_ending(const struct printer *printer, struct remark_kind *kind, int mark)
{
	static const char * const marks[NR_MARKS] = { "", "doubtful", "gap", "doubtful gap" };
	const char *separator = printer->style.separator;
	struct buf *ending = &kind->endings[mark];

	buf_text(ending, separator);
	buf_csv(ending, kind->unit, separator);
	/*
	 * A run with shares, timestamps or phases has the mark's field in every row. Other runs keep
	 * to perf's fields, for the scripts that were written for it, until a row is doubtful.
	 */
	if (printer->rows.has_shares || printer->style.timestamp || printer->has_phases || mark & 1) {
		buf_text(ending, separator);
		buf_csv(ending, marks[mark], separator);
	}
}

static __always_inline void end_row(struct printer *printer, const struct row *row,
				    const struct remark *remark)
{
	const struct interval *interval = row->result->interval;
	int mark = (value_doubtful(row->value) | remark->doubtful) + 2 * interval->gap;
	struct remark_kind *kind = remark->kind;

	if (row->nr_remarks)
		buf_fixed(printer->out, remark->value, kind->decimals, 0, NULL);
	if (!kind->endings[mark].len)
		make_ending(printer, kind, mark);
	buf_append(printer->out, &kind->endings[mark]);
	end_record(printer, row->result);
}

/* Events that were read together have run for the same time. */
static noinline void make_ran(struct printer *printer, u64 running)
{
	struct rows *rows = &printer->rows;

	rows->ran_for = running;
	rows->ran.len = 0;
	if (!printer->view->plan->ratio_only)
		buf_integer(&rows->ran, running);
	buf_append(&rows->ran, &rows->always);
}

static void put_running(struct printer *printer, const struct value *value)
{
	struct rows *rows = &printer->rows;

	if (value->running >= value->enabled && value->running <= UINT64_MAX) {
		if (value->running != rows->ran_for || !rows->ran.len)
			make_ran(printer, value->running);
		buf_append(printer->out, &rows->ran);
		return;
	}
	if (!printer->view->plan->ratio_only)
		buf_integer(printer->out, value->running);
	separate(printer);
	buf_fixed(printer->out, value_percent_running(value), 2, 0, NULL);
	separate(printer);
}

static void print_row(struct printer *printer, const struct row *row)
{
	bool repeated = plan_repeated(printer->view->plan);
	const char *absence = row_absence(row);
	struct buf *out = printer->out;

	begin_row(printer, row);
	if (absence)
		put_field(printer, absence);
	else
		row_put_count(out, row, 2, 0, NULL);
	buf_append(out, &row->rplan->label);
	if (repeated) {
		buf_fixed(out, row->value->noise, 2, 0, NULL);
		buf_char(out, '%');
		separate(printer);
	}
	put_running(printer, row->value);
	end_row(printer, row, row->remarks);

	for (int i = 1; i < row->nr_remarks; i++) {
		begin_row(printer, row);
		for (int field = 0; field < printer->rows.empty_fields; field++)
			separate(printer);
		end_row(printer, row, &row->remarks[i]);
	}
}

static void print_figure(struct printer *printer, const struct row *row)
{
	begin_row(printer, row);
	buf_append(printer->out, &row->rplan->label);
	for (int field = 0; field < 2 + plan_repeated(printer->view->plan); field++)
		separate(printer);
	end_row(printer, row, row->remarks);
}

static void print_rows(struct printer *printer, const struct result *result)
{
	const char *separator = printer->style.separator;
	int width = printer->rows.plain_separator ? TIME_WIDTH : 0;
	struct buf *prefix = &printer->rows.prefix;

	prefix->len = 0;
	if (!result->nr_runs)
		buf_decimal(prefix, result->interval->time, 9, width, NULL);
	else if (printer->style.intervals && !printer->style.no_csv_summary)
		buf_printf(prefix, "%*s", width, "summary");
	if (prefix->len)
		buf_text(prefix, separator);
	rows_walk(printer, result, print_row, print_figure);
}

const struct printer_ops rows_csv = { .print = print_rows };

static void put_heading(struct printer *printer, const char *name, const char *suffix)
{
	struct buf heading = {};

	buf_printf(&heading, "%s%s", name, suffix);
	separate(printer);
	put_field(printer, buf_string(&heading));
	buf_free(&heading);
}

static void put_task_headings(struct printer *printer)
{
	put_heading(printer, "pid", "");
	if (printer->view->scopes.by == TASK_THREAD)
		put_heading(printer, "tid", "");
	put_heading(printer, "comm", "");
}

static void print_headings(struct printer *printer)
{
	const struct columns *columns = &printer->columns;
	const struct view *view = printer->view;

	put_field(printer, "time");
	put_heading(printer, "duration", "");
	if (scopes_are_tasks(&view->scopes))
		put_task_headings(printer);
	else if (scopes_are_named(&view->scopes))
		put_heading(printer, aggr_names[view->scopes.aggr], "");
	if (counts_cpus(&view->scopes))
		put_heading(printer, "cpus", "");
	if (columns->pmus.nr)
		put_heading(printer, "pmu", "");
	for (int i = 0; i < columns->nr; i++)
		put_heading(printer, columns->list[i].named->id, "");
	for (int i = 0; plan_repeated(view->plan) && i < columns->nr; i++)
		put_heading(printer, columns->list[i].named->id, NOISE_SUFFIX);
	put_heading(printer, "doubtful", "");
	put_heading(printer, "gap", "");
	if (printer->style.timestamp)
		put_heading(printer, "timestamp", "");
	if (scopes_have_cgroups(&view->scopes, view->plan))
		put_heading(printer, "cgroup", "");
	if (columns->has_basis)
		put_heading(printer, TRAFFIC_BASIS, "");
	if (columns->printed.len)
		put_heading(printer, "printed", "");
	if (columns->has_peak) {
		put_heading(printer, PEAK_KEY, "");
		put_heading(printer, PEAK_BASIS_KEY, "");
	}
	if (printer->has_phases) {
		put_heading(printer, PHASE_KEY, "");
		put_heading(printer, PHASE_COUNT_KEY, "");
	}
	buf_char(printer->out, '\n');
}

static void put_seconds(struct printer *printer, u64 ns)
{
	if (ns)
		buf_decimal(printer->out, ns, 9, 0, NULL);
	separate(printer);
}

static void put_number(struct printer *printer, double value)
{
	if (!isnan(value))
		buf_fixed(printer->out, value, DATA_DECIMALS, 0, NULL);
	separate(printer);
}

static noinline void end_special_record(struct printer *printer, const struct flat *record)
{
	const char *cgroup = record_cgroup(printer, record);

	if (printer->style.timestamp)
		put_timestamp(printer, record->result->interval->wall);
	if (cgroup) {
		separate(printer);
		buf_csv_label(printer->out, cgroup, printer->style.separator);
	}
	if (printer->columns.has_basis) {
		separate(printer);
		put_field(printer, basis_word(printer->view->scopes.list[record->scope].basis) ?: "");
	}
	if (printer->columns.printed.len) {
		separate(printer);
		buf_csv(printer->out, buf_string(&printer->columns.printed),
			printer->style.separator);
	}
	if (printer->columns.has_peak) {
		separate(printer);
		put_number(printer, printer->view->scopes.list[record->scope].peak);
		put_field(printer, peak_basis_words[printer->view->plan->machine.peak.basis]);
	}
	end_line_of(printer, record->result);
}

static void put_id(struct printer *printer, int id)
{
	if (id)
		buf_integer(printer->out, id);
	separate(printer);
}

static noinline void put_task(struct printer *printer, const struct task_id *owner)
{
	put_id(printer, owner->pid);
	if (printer->view->scopes.by == TASK_THREAD)
		put_id(printer, owner->tid);
	buf_csv_label(printer->out, task_id_name(owner), printer->style.separator);
	separate(printer);
}

static void print_record(struct printer *printer, const struct flat *record)
{
	const struct scope *scope = &printer->view->scopes.list[record->scope];
	const struct interval *interval = record->result->interval;
	int nr = printer->columns.nr;

	put_seconds(printer, follows_intervals(printer, record->result) ? 0 : interval->time);
	put_seconds(printer, interval->duration);
	if (scopes_are_tasks(&printer->view->scopes))
		put_task(printer, &scope->task);
	else
		put_scope(printer, record->scope, scope->nr_cpus);
	if (printer->columns.pmus.nr) {
		put_field(printer, record->pmu);
		separate(printer);
	}
	for (int i = 0; i < nr; i++)
		put_number(printer, record->cells[i]->value);
	for (int i = 0; plan_repeated(printer->view->plan) && i < nr; i++)
		put_number(printer, record_noise(printer, record, i));
	buf_integer(printer->out, record->doubtful);
	separate(printer);
	buf_integer(printer->out, interval->gap);
	if (printer->columns.is_special)
		end_special_record(printer, record);
	else
		end_record(printer, record->result);
}

static void print_records(struct printer *printer, const struct result *result)
{
	columns_walk(printer, result, print_record);
}

const struct printer_ops columns_csv = { .header = print_headings, .print = print_records };
