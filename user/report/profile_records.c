// SPDX-License-Identifier: GPL-2.0
/* A profile for scripts. CSV has the same fields whatever it is by, and JSON leaves out those that do not apply. */
#include "report/profile.h"

enum {
	P_EVENT, P_PERCENT, P_SAMPLES, P_PERIOD, P_SYMBOL, P_OBJECT, P_FILE, P_LINE, P_PATH, P_DATA, P_VARIANT,
	P_INLINED, P_CHILDREN_PERCENT, P_CHILDREN_SAMPLES, P_CALLER, P_CALLER_PERCENT, P_TRAFFIC, P_BASIS,
	P_PRECISION, P_LOST, P_THROTTLED,
};

#define KEY(name)	{ .key = (name), .decimals = DATA_DECIMALS }

static const struct column columns[] = {
	KEY("event"), KEY("percent"), KEY("samples"), KEY("period"), KEY("symbol"), KEY("shared_object"),
	KEY("file"), KEY("line"), KEY("path"), KEY("data"), KEY("variant"), KEY("inlined"),
	KEY("children_percent"), KEY("children_samples"), KEY("caller"), KEY("caller_percent"),
	KEY(TRAFFIC_METRIC), KEY(TRAFFIC_BASIS), KEY("precision"), KEY("lost"), KEY("throttled"),
};

static bool add_column(const struct layout *layout, struct field_table *to, enum field field)
{
	(void)layout;
	if (field == F_TIME)
		table_add_columns(&to->table, &(struct column){ .key = "time" }, 1);
	if (field == F_METRICS)
		table_add_columns(&to->table, columns, ARRAY_SIZE(columns));
	return field == F_TIME || field == F_METRICS;
}

void profile_init_records(const struct layout *layout, struct field_table *table)
{
	static const enum field fields[] = {
		F_TIME, F_DURATION, F_METRICS, F_DOUBTFUL, F_GAP, F_TIMESTAMP, F_PHASE, F_PHASE_COUNT, NO_FIELD
	};

	fields_init(table, layout, fields, add_column);
	table->table.headings = HEADINGS_STREAM;
}

static struct cell symbol_cell(const struct sample_view *view, const struct frame *frame)
{
	return cell_text(sample_name(view, frame->symbol) ?: UNKNOWN_SYMBOL);
}

static void put_line(struct cell *cells, const struct sample_view *view, const struct frame *frame)
{
	const char *path = frame->line ? view->symbols->names[frame->path] : NULL;

	cells[P_FILE] = path ? cell_text(sample_file(view, frame)) : UNKNOWN_CELL;
	cells[P_LINE] = path ? cell_integer(frame->line) : UNKNOWN_CELL;
	cells[P_PATH] = path ? cell_text(path) : UNKNOWN_CELL;
}

/* Data has the function and the line that touch it most. */
static void put_names(struct cell *cells, const struct sample_view *view, const struct sample_row *row,
		      int column)
{
	const struct sample_cell *cell = &row->cells[column];
	const struct caller *caller = cell->nr_callers ? sample_callers(view, cell) : NULL;
	const struct frame *frame = &row->frame;

	cells[view->key == SORT_DATA ? P_DATA : P_SYMBOL] = row->is_others ? cell_text(OTHER_ROWS) :
									     symbol_cell(view, frame);
	cells[P_OBJECT] = frame->object ? cell_text(sample_name(view, frame->object)) : UNKNOWN_CELL;
	if (row->has_namesake || !frame->symbol)
		cells[P_VARIANT] = cell_text(sample_name(view, frame->variant));
	if (view->key == SORT_LINE)
		put_line(cells, view, frame);
	if (view->key == SORT_DATA) {
		cells[P_SYMBOL] = caller ? symbol_cell(view, &caller->frame) : UNKNOWN_CELL;
		put_line(cells, view, caller ? &caller->frame : &(struct frame){});
	}
	if (!view->has_children || row->is_others)
		return;
	if (view->key == SORT_FUNCTION)
		cells[P_INLINED] = cell_flag(frame->flags & FRAME_INLINED);
	cells[P_CHILDREN_PERCENT] = cell_number(sample_percent(view, column, cell->children), 0, 0);
	cells[P_CHILDREN_SAMPLES] = cell_integer(cell->children.samples);
	cells[P_CALLER] = caller ? symbol_cell(view, &caller->frame) : UNKNOWN_CELL;
	cells[P_CALLER_PERCENT] = cell_number(
		caller ? 100 * (double)caller->weight.period / (double)cell->children.period : NAN, 0, 0);
}

static void add_record(struct field_table *table, const struct sample_view *view, const struct sample_row *row,
		       int column, u64 duration)
{
	const struct sample_column *own = &view->columns[column];
	const struct sample_cell *cell = &row->cells[column];
	struct cell *record = fields_add_row(table), *cells = record + table->at[F_METRICS];
	bool doubtful;

	cells[P_EVENT] = cell_text(own->name);
	cells[P_PERCENT] = cell_number(sample_percent(view, column, cell->self), 0, 0);
	cells[P_SAMPLES] = cell_integer(cell->self.samples);
	cells[P_PERIOD] = cell_integer(cell->self.period);
	put_names(cells, view, row, column);
	if (view->has_traffic) {
		cells[P_TRAFFIC] = cell_number(sample_traffic(view, row, duration, &doubtful), 0, 0);
		cells[P_BASIS] = cell_text(basis_word(BASIS_ESTIMATE));
	}
	cells[P_PRECISION] = cell_text(precision_words[own->event->precision]);
	cells[P_LOST] = cell_integer(view->lost);
	cells[P_THROTTLED] = cell_integer(own->throttled);
	record[table->at[F_DOUBTFUL]] =
		cell_flag(sample_is_doubtful(view, column, cell->self.samples ? cell->self : cell->children));
}

/* Event by event, from the one that is sorted by, and each in its own order. */
void profile_add_records(struct layout *layout, struct field_table *table, const struct result *result)
{
	const struct interval *interval = result->interval;
	struct sample_view *view = layout->view->samples;
	int first = view->sort_column;

	fields_set_result(table, layout, result);
	table->common[table->at[F_TIME]] =
		cell_seconds(result->nr_runs && layout->options.intervals ? 0 : interval->time);
	table->common[table->at[F_DURATION]] = cell_seconds(interval->duration);
	table->common[table->at[F_GAP]] = cell_flag(interval->gap);
	for (int nth = 0; nth < view->nr_columns; nth++) {
		int column = (first + nth) % view->nr_columns;

		if (nth)
			sample_view_resort(view, column);
		for (int i = 0; i < view->nr_rows; i++)
			if (view->rows[i]->cells[column].self.samples ||
			    view->rows[i]->cells[column].children.samples)
				add_record(table, view, view->rows[i], column, result_sampled_time(result));
	}
	view->sort_column = first;
}
