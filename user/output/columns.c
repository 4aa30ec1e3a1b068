// SPDX-License-Identifier: GPL-2.0
/* Putting a scope's figures into columns. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/printer.h"

#define LEAST_DIGITS	4
#define MOST_DECIMALS	2	/* of a built-in metric, which keeps the table narrow */

static struct column *column_for(struct columns *columns, const struct binding *binding)
{
	const struct metric *metric = binding->metric;
	struct column *column;

	for (int i = 0; i < columns->nr; i++)
		if (!strcmp(columns->list[i].named->id, binding->id))
			return &columns->list[i];
	column = &columns->list[columns->nr++];
	*column = (struct column){
		.named = binding,
		.of_pmu = xcalloc(columns->pmus.nr, sizeof(const struct binding *)),
		.width = MAX(MAX(metric->digits, LEAST_DIGITS), text_width(binding->title)),
		.decimals = metric->flags & (METRIC_USERS | METRIC_FALLBACK | METRIC_VENDORS) ?
			    metric->decimals : MIN(metric->decimals, MOST_DECIMALS),
		.suffix = metric->flags & METRIC_PERCENT ? '%' : 0,
	};
	buf_json(&column->key, binding->id);
	return column;
}

bool columns_have(const struct columns *columns, const struct binding *binding)
{
	for (int i = 0; binding && i < columns->nr; i++)
		if (!strcmp(columns->list[i].named->id, binding->id))
			return true;
	return false;
}

static void find_special(struct columns *columns, const struct view *view)
{
	const struct plan *plan = view->plan;

	for (int i = 0; i < columns->nr; i++)
		if (columns->list[i].printed)
			buf_printf(&columns->printed, "%s%s", columns->printed.len ? " " : "",
				   columns->list[i].named->id);
	for (int i = 0; i < plan->cgroups.nr; i++)
		columns->cgroup_width = MAX(MAX(columns->cgroup_width, (int)strlen("cgroup")),
					    text_width(plan->cgroups.list[i]));
	columns->has_basis = metrics_find(&view->metrics, TRAFFIC_METRIC) && plan->split;
	columns->has_peak = columns_have(columns, metrics_find(&view->metrics, "percent_of_peak"));
	columns->is_special = columns->printed.len || columns->has_basis || columns->has_peak ||
			      scopes_have_cgroups(&view->scopes, plan);
}

/* Owners' names need the room more than their clock does. */
static bool is_in_table(const struct view *view, const struct binding *binding)
{
	if (binding->asked)
		return true;
	if (view->plan->split && view->scopes.by && metrics_find(&view->metrics, "ipc") &&
	    !strcmp(binding->metric->id, "ghz"))
		return false;
	/* Of whole CPUs, that is their number, however idle they are. */
	if (!strcmp(binding->metric->id, "cpus_utilized") && !view->plan->follows && !view->plan->split &&
	    metrics_find(&view->metrics, "busy_percent"))
		return false;
	return !(binding->metric->flags & METRIC_NOT_IN_TABLE);
}

static int by_place(const void *a, const void *b)
{
	const struct binding *x = ((const struct column *)a)->named;
	const struct binding *y = ((const struct column *)b)->named;

	return brief_place(x) - brief_place(y) ?: (int)(x - y);
}

/* Whether a figure of the socket would stand beside those of only a part of it. */
static bool needs_own_row(const struct columns *columns, const struct view *view,
			  const struct binding *binding)
{
	const struct scopes *scopes = &view->scopes;
	bool needs = columns->pmus.nr || (scopes->aggr > AGGR_DIE && scopes->aggr <= AGGR_CPU);

	if (!binding_is_of_socket(&view->metrics, binding) || view->plan->follows ||
	    scopes->aggr >= AGGR_TASK)
		return false;
	for (int i = 0; scopes->aggr != AGGR_SOCKET && i < scopes->nr; i++)
		needs |= !scopes->list[i].cpus[binding->event];
	return needs;
}

static void arrange_for_terminal(struct columns *columns, const struct view *view)
{
	if (!view->metrics.selective && !view->scopes.by)
		qsort(columns->list, columns->nr, sizeof(*columns->list), by_place);
	for (struct column *column = columns->list; column < columns->list + columns->nr; column++) {
		column->apart = !(column->named->metric->flags & (METRIC_USERS | METRIC_VENDORS)) &&
				needs_own_row(columns, view, column->named);
		columns->has_sockets |= column->apart;
	}
}

void columns_init(struct columns *columns, const struct view *view, bool text, bool terminal)
{
	const struct metrics *metrics = &view->metrics;

	*columns = (struct columns){
		.list = xcalloc(metrics->nr_shown, sizeof(*columns->list)),
		.cells = xcalloc(metrics->nr_shown, sizeof(const struct metric_value *)),
	};
	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct pmu *pmu = metrics->shown[i]->pmu;

		if (pmu->hybrid && !cores_find(&columns->pmus, pmu->name))
			cores_add(&columns->pmus, pmu);
		columns->pmu_width = MAX(columns->pmu_width, text_width(pmu_label(pmu)));
	}
	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i], **own;
		const struct pmu *pmu = cores_find(&columns->pmus, pmu_label(binding->pmu));
		struct column *column;

		if (text && (!is_in_table(view, binding) ||
			     (terminal && binding_gives_way(metrics, binding))))
			continue;
		/* Nothing tells how a socket's peak is shared by its channels. */
		if (view->scopes.aggr == AGGR_CHANNEL && binding->group & GROUP_PEAK)
			continue;
		column = column_for(columns, binding);
		own = binding->pmu->hybrid ? &column->of_pmu[pmu - columns->pmus.list] :
					     &column->shared;
		/* An event that is listed twice has the same rate twice. */
		*own = *own ?: binding;
		column->printed |= binding_is_printed(metrics, binding);
	}
	if (terminal)
		arrange_for_terminal(columns, view);
	find_special(columns, view);
}

void columns_free(struct columns *columns)
{
	for (int i = 0; i < columns->nr; i++) {
		buf_free(&columns->list[i].key);
		free(columns->list[i].of_pmu);
	}
	free(columns->list);
	free(columns->pmus.list);
	free(columns->cells);
	buf_free(&columns->printed);
}

static bool scope_has_pmu(const struct printer *printer, int scope, int pmu)
{
	for (int i = 0; i < printer->columns.nr; i++) {
		const struct binding *binding = printer->columns.list[i].of_pmu[pmu];

		if (binding && printer->view->scopes.list[scope].cpus[binding->event])
			return true;
	}
	return false;
}

static const struct metric_value unknown = { .value = NAN };

/* An owner's misses on one kind of core, or else its time there; or with NULL, on all. */
static double weight_on(const struct plan *plan, const struct value *values, const char *pmu, bool misses)
{
	double sum = 0;

	for (const struct pmu *core = plan->machine.cores.list; core < plan->machine.cores.list + plan->machine.cores.nr; core++) {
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
static noinline void divide_by_pmu(const struct printer *printer, struct flat *record)
{
	const struct view *view = printer->view;
	const struct value *values = &record->result->interval->values[(size_t)record->scope *
								       view->plan->nr_events];

	for (int i = 0; i < printer->columns.nr; i++) {
		struct column *column = &printer->columns.list[i];
		const char *id = column->shared ? column->shared->metric->id : "";
		bool misses = !strcmp(id, TRAFFIC_METRIC) && weight_on(view->plan, values, NULL, true) > 0;

		if ((strcmp(id, TRAFFIC_METRIC) != 0 && strcmp(id, CPU_METRIC) != 0) ||
		    weight_on(view->plan, values, NULL, misses) <= 0)
			continue;
		column->part = *result_figure(view, record->result, record->scope, column->shared);
		column->part.value *= weight_on(view->plan, values, record->pmu, misses) /
				      weight_on(view->plan, values, NULL, misses);
		record->cells[i] = &column->part;
		record->doubtful |= column->part.doubtful;
	}
}

/* @pmu is -1 for none. A figure that belongs to no PMU goes only in a scope's @first record. */
static void fill_record(const struct printer *printer, struct flat *record, int pmu, bool first)
{
	const struct plan *plan = printer->view->plan;
	int nr = printer->columns.nr;
	bool doubtful = false;

	record->pmu = pmu < 0 ? "" : printer->columns.pmus.list[pmu].name;
	for (int i = 0; i < nr; i++) {
		const struct column *column = &printer->columns.list[i];
		const struct binding *binding = pmu < 0 ? NULL : column->of_pmu[pmu];

		if (!binding && first && !column->apart)
			binding = column->shared;
		record->cells[i] = binding ? result_figure(printer->view, record->result,
							   record->scope, binding) :
					     &unknown;
		doubtful |= record->cells[i]->doubtful;
	}
	record->doubtful = doubtful;
	if (pmu >= 0 && (printer->roster || (plan->follows && !plan->from_perf_stat)))
		divide_by_pmu(printer, record);
}

const struct metric_value *record_figures(const struct printer *printer, const struct flat *record)
{
	return (record->of_socket ? record->result->socket_figures : record->result->figures) +
	       (size_t)record->scope * printer->view->metrics.nr;
}

/* Before scope @next, the sockets up to its own that are not yet done. Returns how many then are. */
static noinline int walk_sockets(struct printer *printer, const struct result *result, int done,
				 const struct scope *next,
				 void (*print)(struct printer *printer, const struct flat *record))
{
	const struct scopes *sockets = &printer->view->sockets->scopes;
	const struct columns *columns = &printer->columns;
	struct flat record = {
		.result = result, .scope = done, .of_socket = true, .pmu = "", .cells = columns->cells,
	};

	for (; result->socket_figures && record.scope < sockets->nr; record.scope++) {
		if (next && sockets->list[record.scope].id.socket > next->id.socket)
			break;
		record.doubtful = false;
		for (int i = 0; i < columns->nr; i++) {
			int index = binding_index(&printer->view->metrics, columns->list[i].named);

			record.cells[i] = columns->list[i].apart ?
					  &record_figures(printer, &record)[index] : &unknown;
			record.doubtful |= record.cells[i]->doubtful;
		}
		print(printer, &record);
	}
	return record.scope;
}

void columns_walk(struct printer *printer, const struct result *result,
		  void (*print)(struct printer *printer, const struct flat *record))
{
	struct flat record = { .result = result, .cells = printer->columns.cells };
	const struct scopes *scopes = &printer->view->scopes;
	int sockets_done = 0;

	for (; record.scope < scopes->nr; record.scope++) {
		const struct scope *scope = &scopes->list[record.scope];
		bool first = true, nobody = scope->task.kind == TASK_UNATTRIBUTED;

		if (printer->columns.has_sockets)
			sockets_done = walk_sockets(printer, result, sockets_done,
						    scopes->aggr > AGGR_NODE ? scope : NULL, print);
		/* It has no figure but its traffic. */
		if (nobody && !scope->basis)
			continue;
		for (int pmu = 0; !nobody && pmu < printer->columns.pmus.nr; pmu++) {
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

const char *record_name(const struct printer *printer, const struct flat *record)
{
	const struct view *view = record->of_socket ? printer->view->sockets : printer->view;

	if (record->of_socket && view->scopes.aggr == AGGR_GLOBAL)
		return scopes_count_sockets(view->plan) == 1 ? "socket" : "all";
	return view->scopes.list[record->scope].name;
}

const char *record_cgroup(const struct printer *printer, const struct flat *record)
{
	if (record->of_socket)
		return NULL;
	return scope_cgroup(&printer->view->scopes, printer->view->plan, record->scope);
}

double record_noise(const struct printer *printer, const struct flat *record, int column)
{
	const struct metric_value *figure = record->cells[column];

	/* perf gives the spread of its counts, and not that of its figures. */
	if (printer->columns.list[column].printed && printer->view->plan->repeats)
		return NAN;
	return record->result->nr_runs > 1 && !isnan(figure->value) ? figure->noise : NAN;
}
