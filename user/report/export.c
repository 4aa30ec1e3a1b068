// SPDX-License-Identifier: GPL-2.0
/*
 * The report of --prometheus. A series that comes and goes is of no use to rate(), so with --by a
 * cgroup keeps its slot until it is removed, or until one without a slot uses twice as much CPU time
 * as it has used lately. The rest add to "(other)".
 */
#include <stdlib.h>

#include "aggr/task_view.h"
#include "report/layout.h"
#include "report/series.h"

#define DEFAULT_CGROUPS	100
#define FADE		0.9	/* of a slot's weight, in each interval */

/* The first slots are never given away. */
enum { SLOT_OTHERS, SLOT_UNATTRIBUTED, FIRST_CGROUP };

struct cgroup_slot {
	char *name;		/* as it prints; NULL while the slot is free */
	double weight;		/* CPU time in an interval */
	u64 doubtful;		/* ns */
	bool is_there;		/* these two are for the present interval */
	bool is_unsound;
};

struct export {
	struct sink sink;
	struct renderer *renderer;
	struct table tables[NR_FAMILIES];
	struct series_set series;
	u64 doubtful[NR_FAMILIES];	/* ns */
	const struct binding *of_peak;	/* or NULL */
	double *percents;	/* of the peak, per scope, in the last interval; NAN if doubtful */
	u64 wall;
	bool changed;

	/* With --by: */
	struct task_view *tasks;
	struct series_set of_cgroups;
	struct cgroup_slot *slots;
	struct buf name;
};

static struct export *to_export(struct sink *sink)
{
	return container_of(sink, struct export, sink);
}

static const char *printable(struct export *export, const char *name)
{
	export->name.len = 0;
	buf_label(&export->name, name, 0);
	return buf_string(&export->name);
}

/* With a @task of NULL, the slot is free. */
static void assign(struct export *export, int slot, const struct task_id *task)
{
	free(export->slots[slot].name);
	export->slots[slot] = (struct cgroup_slot){
		.name = task ? xstrdup(printable(export, task_id_name(task))) : NULL,
	};
	export->of_cgroups.slots[slot].of[L_CGROUP] = export->slots[slot].name;
	series_reset(&export->of_cgroups, slot);
}

/* Those whose names print alike share a slot. -1 if it has none. */
static int find_slot(struct export *export, const struct task_id *task)
{
	const char *name = printable(export, task_id_name(task));

	for (int slot = 0; slot < export->of_cgroups.nr_slots; slot++)
		if (export->slots[slot].name && !strcmp(export->slots[slot].name, name))
			return slot;
	return -1;
}

static int take_slot(struct export *export, const struct task_id *task, double weight)
{
	const struct cgroup_slot *slots = export->slots;
	int least = FIRST_CGROUP;

	for (int slot = FIRST_CGROUP; slots[least].name && slot < export->of_cgroups.nr_slots; slot++)
		if (!slots[slot].name || slots[slot].weight < slots[least].weight)
			least = slot;
	if (slots[least].name && weight <= 2 * slots[least].weight)
		return SLOT_OTHERS;
	assign(export, least, task);
	return least;
}

static double weight_of(const struct result *result, int scope)
{
	return wide_to_double(result_values(result, scope)[result->view->metrics.clock].count);
}

static void keep_slot(struct export *export, int slot, double weight)
{
	if (slot < 0)
		return;
	export->slots[slot].is_there = true;
	export->slots[slot].weight = fmax(export->slots[slot].weight, weight);
}

/* One that has run in this interval stays for it, so that its last counts are published. */
static void review_slots(struct export *export, const struct result *result, const struct targets *targets)
{
	const struct scopes *scopes = &result->view->scopes;

	for (int slot = 0; slot < export->of_cgroups.nr_slots; slot++) {
		export->slots[slot].weight *= FADE;
		export->slots[slot].is_there = false;
		export->slots[slot].is_unsound = false;
	}
	for_each_target(target, targets)
		if (target->task.kind == TASK_CGROUP)
			keep_slot(export, find_slot(export, &target->task), 0);
	for (int i = 0; i < scopes->nr; i++)
		keep_slot(export, find_slot(export, &scopes->list[i].task), weight_of(result, i));
	for (int slot = FIRST_CGROUP; slot < export->of_cgroups.nr_slots; slot++)
		if (export->slots[slot].name && !export->slots[slot].is_there)
			assign(export, slot, NULL);
}

static void count_cgroups(struct export *export, const struct result *machine)
{
	const struct result *result = task_view_sort(export->tasks, &machine->tasks[TASK_CGROUP], NULL, MAX_LIMIT);
	const struct scopes *scopes = &result->view->scopes;

	review_slots(export, result, machine->targets);
	/* Slots change hands first, so that no count goes to one that is then given away. */
	for (int i = 0; i < scopes->nr; i++)
		if (find_slot(export, &scopes->list[i].task) < 0)
			keep_slot(export, take_slot(export, &scopes->list[i].task, weight_of(result, i)),
				  weight_of(result, i));
	for (int i = 0; i < scopes->nr; i++) {
		int found = find_slot(export, &scopes->list[i].task), index = found < 0 ? SLOT_OTHERS : found;
		struct cgroup_slot *slot = &export->slots[index];

		if (series_count(&export->of_cgroups, result, i, index) && !slot->is_unsound) {
			slot->doubtful += result->interval->duration;
			slot->is_unsound = true;
		}
	}
}

static void label_scope(struct export *export, int index)
{
	struct series_set *series = &export->series;
	const struct scopes *scopes = &series->view->scopes;
	const char *cgroup = scope_cgroup(scopes, series->view->plan, index);
	struct labels *labels = &series->slots[index];

	labels->of[L_SCOPE] = scopes->aggr != AGGR_GLOBAL ?
			      names_take(&series->held, xstrdup(scopes->list[index].name)) : NULL;
	labels->of[L_CGROUP] = cgroup;
	/* Two names may differ only in what cannot be printed. */
	if (cgroup && strcmp(printable(export, cgroup), cgroup) != 0)
		labels->of[L_INDEX] = names_take(&series->held, xasprintf("%d", scopes->list[index].id.cgroup));
}

static int export_begin(struct sink *sink, const struct view *view)
{
	struct export *export = to_export(sink);

	families_init(export->tables, aggr_keys[view->scopes.aggr].name);
	series_init(&export->series, view, view->scopes.nr);
	for (int scope = 0; scope < view->scopes.nr; scope++)
		label_scope(export, scope);
	export->of_peak = metrics_find(&view->metrics, "percent_of_peak");
	/* The file is the same whether or not text is printed as well. */
	if (export->of_peak && !export->of_peak->asked && !export->of_peak->flagged)
		export->of_peak = NULL;
	export->percents = xcalloc(view->scopes.nr, sizeof(*export->percents));
	export->tasks = view->tasks[view->by];
	if (!export->tasks)
		return 0;
	series_init(&export->of_cgroups, &export->tasks->view,
		    FIRST_CGROUP + (export->tasks->order.limit ?: DEFAULT_CGROUPS));
	export->slots = xcalloc(export->of_cgroups.nr_slots, sizeof(*export->slots));
	assign(export, SLOT_OTHERS, &(struct task_id){ .kind = TASK_OTHERS });
	assign(export, SLOT_UNATTRIBUTED, &(struct task_id){ .kind = TASK_UNATTRIBUTED });
	return 0;
}

static int export_interval(struct sink *sink, const struct result *result)
{
	struct export *export = to_export(sink);
	unsigned int unsound = 0;

	for (int scope = 0; scope < export->series.nr_slots; scope++) {
		const struct metric_value *percent = export->of_peak ? result_mval(result, scope, export->of_peak) :
								       NULL;

		unsound |= series_count(&export->series, result, scope, scope);
		export->percents[scope] = !percent || percent->doubtful ? NAN : percent->value;
	}
	for (int id = 0; id < NR_FAMILIES; id++)
		export->doubtful[id] += unsound & BIT(id) ? result->interval->duration : 0;
	if (export->tasks)
		count_cgroups(export, result);
	export->wall = result->interval->wall;
	export->changed = true;
	return 0;
}

static void fill_tables(struct export *export)
{
	const struct view *view = export->series.view;
	struct labels basis = { .of[L_BASIS] = peak_basis_words[view->plan->machine.peak.basis] };
	struct table *tables = export->tables;

	series_put(&export->series, tables);
	for (int id = 0; id < X_ENABLED; id++)
		if (tables[id].nr_cells || export->doubtful[id])
			family_put(tables, X_DOUBTFUL, &(struct labels){ .of[L_METRIC] = tables[id].name }, NULL,
				   (double)export->doubtful[id] / NSEC_PER_SEC);
	for (int i = 0; export->of_peak && i < view->scopes.nr; i++) {
		family_put(tables, X_PEAK, &basis, &export->series.slots[i], view->scopes.list[i].peak * BYTES_PER_MIB);
		family_put(tables, X_PERCENT_OF_PEAK, &basis, &export->series.slots[i], export->percents[i]);
	}
	series_put(&export->of_cgroups, tables);
	for (int i = 0; i < export->of_cgroups.nr_slots; i++)
		if (export->slots[i].name)
			family_put(tables, X_CGROUP_DOUBTFUL, NULL, &export->of_cgroups.slots[i],
				   (double)export->slots[i].doubtful / NSEC_PER_SEC);
	family_put(tables, X_UPDATED, NULL, NULL, (double)export->wall / NSEC_PER_SEC);
}

static int export_flush(struct sink *sink)
{
	struct export *export = to_export(sink);
	struct report report = {};
	int err;

	if (!export->changed)
		return 0;
	export->changed = false;
	fill_tables(export);
	for (int id = 0; id < NR_FAMILIES; id++)
		report_table(&report, &export->tables[id]);
	err = report_render(&report, export->renderer);
	report_free(&report);
	return err;
}

static int export_close(struct sink *sink)
{
	struct export *export = to_export(sink);
	int err = renderer_close(export->renderer);

	for (int id = 0; id < NR_FAMILIES; id++)
		table_free(&export->tables[id]);
	for (int i = 0; i < export->of_cgroups.nr_slots; i++)
		free(export->slots[i].name);
	series_free(&export->of_cgroups);
	series_free(&export->series);
	buf_free(&export->name);
	free(export->slots);
	free(export->percents);
	free(export);
	return err;
}

struct sink *export_sink(struct renderer *renderer)
{
	static const struct sink_ops ops = {
		.begin = export_begin, .interval = export_interval, .flush = export_flush, .close = export_close,
	};
	struct export *export = xcalloc(1, sizeof(*export));

	export->sink.ops = &ops;
	export->renderer = renderer;
	return &export->sink;
}
