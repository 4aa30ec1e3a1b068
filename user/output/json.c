// SPDX-License-Identifier: GPL-2.0
/* JSON, an object to a line: perf stat's rows, and one flat record per interval and scope. */
#include <math.h>

#include "output/printer.h"

static void put_id(struct buf *out, const char *key, int id)
{
	if (id)
		buf_printf(out, "\"%s\" : %d, ", key, id);
	else
		buf_printf(out, "\"%s\" : null, ", key);
}

static noinline void put_task(struct printer *printer, const struct scope *scope)
{
	bool threads = printer->view->scopes.by == TASK_THREAD;
	struct buf *out = printer->out;

	/* perf's rows have this key. */
	if (threads && printer->sink.prints_rows) {
		buf_text(out, "\"thread\" : ");
		buf_json(out, scope->name);
		buf_text(out, ", ");
	}
	put_id(out, "pid", scope->task.pid);
	if (threads)
		put_id(out, "tid", scope->task.tid);
	buf_text(out, "\"comm\" : ");
	buf_json(out, task_id_name(&scope->task));
	buf_text(out, ", ");
}

static void put_scope(struct printer *printer, int index, unsigned int cpus, const char *cpus_key)
{
	const struct scopes *scopes = &printer->view->scopes;
	const struct scope *scope = &scopes->list[index];
	struct buf *out = printer->out;

	if (!scopes_are_named(scopes))
		return;
	if (scopes_are_tasks(scopes)) {
		put_task(printer, scope);
		return;
	}
	buf_char(out, '"');
	buf_text(out, aggr_names[scopes->aggr]);
	buf_text(out, "\" : \"");
	buf_text(out, skip_prefix(scope->name, "CPU") ?: scope->name);
	buf_text(out, "\", ");
	if (counts_cpus(scopes)) {
		buf_text(out, cpus_key);
		buf_integer(out, cpus);
		buf_text(out, ", ");
	}
}

static noinline void put_phase(struct printer *printer, const struct result *result)
{
	buf_text(printer->out, ", \"" PHASE_KEY "\" : ");
	buf_json(printer->out, phase_of(printer, result));
	if (!result->nr_runs)
		return;
	buf_text(printer->out, ", \"" PHASE_COUNT_KEY "\" : ");
	put_phase_count(printer->out, result);
}

static void end_object(struct printer *printer, const struct result *result)
{
	const struct interval *interval = result->interval;
	struct buf *out = printer->out;

	if (printer->style.timestamp && interval->wall) {
		buf_text(out, ", \"timestamp\" : \"");
		buf_utc(out, interval->wall);
		buf_char(out, '"');
	} else if (printer->style.timestamp) {
		buf_text(out, ", \"timestamp\" : null");
	}
	if (phase_of(printer, result))
		put_phase(printer, result);
	buf_text(out, "}\n");
}

static void begin_row(struct printer *printer, const struct row *row)
{
	buf_char(printer->out, '{');
	if (!row->result->nr_runs) {
		buf_text(printer->out, "\"interval\" : ");
		buf_decimal(printer->out, row->result->interval->time, 9, 0, NULL);
		buf_text(printer->out, ", ");
	}
	put_scope(printer, row->scope, row_cpus(printer, row), "\"aggregate-number\" : ");
}

static void end_row(struct printer *printer, const struct row *row, const struct remark *remark)
{
	struct buf *out = printer->out;

	buf_text(out, "\"metric-value\" : ");
	buf_fixed(out, remark->value, DATA_DECIMALS, 0, NULL);
	buf_text(out, ", \"metric-unit\" : ");
	buf_append(out, &remark->kind->label);
	if (remark->doubtful || value_doubtful(row->value))
		buf_text(out, ", \"doubtful\" : true");
	if (row->result->interval->gap)
		buf_text(out, ", \"gap\" : true");
	end_object(printer, row->result);
}

static void print_row(struct printer *printer, const struct row *row)
{
	const struct plan *plan = printer->view->plan;
	const char *absence = row_absence(row);
	struct buf *out = printer->out;

	begin_row(printer, row);
	buf_text(out, "\"counter-value\" : \"");
	if (absence)
		buf_text(out, absence);
	else
		row_put_count(out, row, DATA_DECIMALS, 0, NULL);
	if (!absence && row->rplan->multiplier)
		buf_text(out, ".000000");
	buf_append(out, &row->rplan->label);
	if (plan_repeated(plan)) {
		buf_text(out, ", \"variance\" : ");
		buf_fixed(out, row->value->noise, 2, 0, NULL);
	}
	buf_text(out, ", \"event-runtime\" : ");
	if (plan->ratio_only)
		buf_text(out, "null");
	else
		buf_integer(out, row->value->running);
	buf_text(out, ", \"pcnt-running\" : ");
	buf_fixed(out, value_percent_running(row->value), 2, 0, NULL);
	buf_text(out, ", ");
	/* Without a metric, perf too writes a zero and no unit. */
	end_row(printer, row, row->remarks);

	for (int i = 1; i < row->nr_remarks; i++) {
		begin_row(printer, row);
		end_row(printer, row, &row->remarks[i]);
	}
}

static void print_figure(struct printer *printer, const struct row *row)
{
	begin_row(printer, row);
	buf_append(printer->out, &row->rplan->label);
	buf_text(printer->out, ", ");
	end_row(printer, row, row->remarks);
}

static void print_rows(struct printer *printer, const struct result *result)
{
	rows_walk(printer, result, print_row, print_figure);
}

const struct printer_ops rows_json = { .print = print_rows };

static void put_seconds(struct buf *out, const char *key, u64 ns)
{
	buf_text(out, key);
	if (ns)
		buf_decimal(out, ns, 9, 0, NULL);
	else
		buf_text(out, "null");
	buf_text(out, ", ");
}

static void put_number(struct buf *out, const struct column *column, const char *suffix,
		       double value)
{
	buf_add(out, column->key.data, column->key.len - 1);
	buf_text(out, suffix);
	buf_text(out, "\" : ");
	if (isnan(value))
		buf_text(out, "null");
	else
		buf_fixed(out, value, DATA_DECIMALS, 0, NULL);
	buf_text(out, ", ");
}

static void put_peak(struct buf *out, double peak, enum peak_basis basis)
{
	buf_text(out, ", \"" PEAK_KEY "\" : ");
	if (isnan(peak))
		buf_text(out, "null");
	else
		buf_fixed(out, peak, DATA_DECIMALS, 0, NULL);
	buf_printf(out, ", \"" PEAK_BASIS_KEY "\" : \"%s\"", peak_basis_words[basis]);
}

static noinline void put_special(struct printer *printer, const struct flat *record)
{
	const char *basis = basis_word(printer->view->scopes.list[record->scope].basis);
	const char *cgroup = record_cgroup(printer, record);

	if (cgroup) {
		buf_text(printer->out, ", \"cgroup\" : ");
		buf_json(printer->out, cgroup);
	}
	if (printer->columns.has_basis && basis)
		buf_printf(printer->out, ", \"" TRAFFIC_BASIS "\" : \"%s\"", basis);
	else if (printer->columns.has_basis)
		buf_text(printer->out, ", \"" TRAFFIC_BASIS "\" : null");
	if (printer->columns.printed.len) {
		buf_text(printer->out, ", \"printed\" : ");
		buf_json(printer->out, buf_string(&printer->columns.printed));
	}
	if (printer->columns.has_peak)
		put_peak(printer->out, printer->view->scopes.list[record->scope].peak,
			 printer->view->plan->machine.peak.basis);
}

static void print_record(struct printer *printer, const struct flat *record)
{
	const struct interval *interval = record->result->interval;
	const struct columns *columns = &printer->columns;
	struct buf *out = printer->out;

	put_seconds(out, "{\"time\" : ",
		    follows_intervals(printer, record->result) ? 0 : interval->time);
	put_seconds(out, "\"duration\" : ", interval->duration);
	put_scope(printer, record->scope, printer->view->scopes.list[record->scope].nr_cpus,
		  "\"cpus\" : ");
	if (columns->pmus.nr)
		buf_printf(out, "\"pmu\" : \"%s\", ", record->pmu);
	for (int i = 0; i < columns->nr; i++)
		put_number(out, &columns->list[i], "", record->cells[i]->value);
	for (int i = 0; plan_repeated(printer->view->plan) && i < columns->nr; i++)
		put_number(out, &columns->list[i], NOISE_SUFFIX, record_noise(printer, record, i));
	buf_text(out, record->doubtful ? "\"doubtful\" : true" : "\"doubtful\" : false");
	buf_text(out, interval->gap ? ", \"gap\" : true" : ", \"gap\" : false");
	if (columns->is_special)
		put_special(printer, record);
	end_object(printer, record->result);
}

static void print_records(struct printer *printer, const struct result *result)
{
	columns_walk(printer, result, print_record);
}

const struct printer_ops columns_json = { .print = print_records };
