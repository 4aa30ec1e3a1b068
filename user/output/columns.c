// SPDX-License-Identifier: GPL-2.0
/* Putting a scope's figures into columns. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/printer.h"

static int text_column_width(const struct binding *binding)
{
	int digits = 4;

	if (binding->metric == M_MIB_PER_S)
		digits = 7;
	else if (binding->metric == M_RATE)
		digits = 10;
	return MAX(digits, text_width(binding->title));
}

static struct column *column_for(struct columns *columns, const struct binding *binding)
{
	struct column *column;

	for (int i = 0; i < columns->nr; i++)
		if (!strcmp(columns->list[i].named->id, binding->id))
			return &columns->list[i];
	column = &columns->list[columns->nr++];
	*column = (struct column){
		.named = binding,
		.shared = -1,
		.width = text_column_width(binding),
		.decimals = MIN(metric_table[binding->metric].decimals, 2),
		.suffix = metric_table[binding->metric].share ? '%' : 0,
	};
	memset(column->of_pmu, -1, sizeof(column->of_pmu));
	buf_json(&column->key, binding->id);
	return column;
}

void columns_init(struct columns *columns, const struct view *view, bool text)
{
	const struct metrics *metrics = &view->metrics;

	*columns = (struct columns){
		.list = xcalloc(metrics->nr, sizeof(*columns->list)),
		.cells = xcalloc(metrics->nr, sizeof(const struct figure *)),
	};
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *binding = &metrics->bindings[i];
		struct column *column;
		int *slot;

		/* People can add two columns, and terminals are narrow. */
		if (text && binding->metric == M_TOTAL_MIB)
			continue;
		column = column_for(columns, binding);
		slot = *binding->pmu ? &column->of_pmu[hybrid_index(binding->pmu)] : &column->shared;
		if (*slot < 0)
			*slot = i;
		columns->hybrid |= *binding->pmu != '\0';
		columns->pmu_width = MAX(columns->pmu_width, text_width(binding->pmu));
	}
}

void columns_free(struct columns *columns)
{
	for (int i = 0; i < columns->nr; i++)
		buf_free(&columns->list[i].key);
	free(columns->list);
	free(columns->cells);
}

static bool scope_has_pmu(const struct printer *printer, int scope, int pmu)
{
	const struct view *view = printer->view;

	for (int i = 0; printer->columns.hybrid && i < printer->columns.nr; i++) {
		int binding = printer->columns.list[i].of_pmu[pmu];

		if (binding >= 0 && view->scopes.list[scope].cpus[view->metrics.bindings[binding].event])
			return true;
	}
	return false;
}

/* @pmu -1: none. What belongs to no PMU goes in a scope's @first record only. */
static void fill_record(const struct printer *printer, struct record *record, int pmu, bool first)
{
	static const struct figure unknown = { .value = NAN };
	const struct figure *figures =
		&record->result->figures[(size_t)record->scope * printer->view->metrics.nr];

	record->pmu = pmu < 0 ? "" : hybrid_pmus[pmu];
	record->doubtful = false;
	for (int i = 0; i < printer->columns.nr; i++) {
		const struct column *column = &printer->columns.list[i];
		int binding = pmu < 0 ? -1 : column->of_pmu[pmu];

		if (binding < 0 && first)
			binding = column->shared;
		record->cells[i] = binding < 0 ? &unknown : &figures[binding];
		record->doubtful |= record->cells[i]->doubtful;
	}
}

void columns_walk(struct printer *printer, const struct result *result,
		  void (*print)(struct printer *printer, const struct record *record))
{
	struct record record = { .result = result, .cells = printer->columns.cells };

	for (; record.scope < printer->view->scopes.nr; record.scope++) {
		bool first = true;

		for (int pmu = 0; pmu < NR_HYBRID_PMUS; pmu++) {
			if (!scope_has_pmu(printer, record.scope, pmu))
				continue;
			fill_record(printer, &record, pmu, first);
			print(printer, &record);
			first = false;
		}
		if (first) {
			fill_record(printer, &record, -1, true);
			print(printer, &record);
		}
	}
}

double record_noise(const struct record *record, int column)
{
	const struct figure *figure = record->cells[column];

	return record->result->nr_runs > 1 && !isnan(figure->value) ? figure->noise : NAN;
}
