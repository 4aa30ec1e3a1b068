// SPDX-License-Identifier: GPL-2.0
/* Making rows of the catalogue's metrics. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/errata.h"
#include "catalog/fields.h"
#include "catalog/nodes.h"
#include "util/buffer.h"
#include "metrics/expr.h"
#include "metrics/vendor_row.h"

/* With the built-in metrics and the user's, they fit a recording. */
#define MAX_ADOPTED	(MAX_METRICS - 384)

#define SLOTS_ID	"pipeline_slots"
#define PERCENT_OF	"100 * "	/* as a built-in threshold names a share */

struct adoption {
	struct plan *plan;
	struct vendor *vendor;
	bool hybrid;
};

static int adopt(const struct adoption *adoption, const struct entry *entry);

static bool is_hybrid(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.pmu.hybrid)
			return true;
	return plan->machine.cores.nr && plan->machine.cores.list->hybrid;
}

static struct metric *find_row(const struct metric_list *rows, const char *id, const char *pmu)
{
	for (struct metric *row = rows->list; row && row < rows->list + rows->nr; row++)
		if (!strcmp(row->id, id) && !strcmp(row->pmu ?: "", pmu ?: "") &&
		    (row->flags & METRIC_VENDORS || !strcmp(row->method ?: "", CATALOG_METHOD)))
			return row;
	return NULL;
}

static int adopt_references(const struct adoption *adoption, const struct entry *user,
			    const char *text)
{
	struct span name;

	while (text && (name = expr_next_name(&text)).len) {
		const struct entry *named = metric_named(adoption->vendor, user, name);

		if (named && adopt(adoption, named))
			return -1;
	}
	return 0;
}

/* The slots that 100% stands for. Where no metric gives them, Retiring's divisor may. */
static char *slots_formula(const struct vendor *vendor, const struct entry *retiring)
{
	static const char * const names[] = { "tma_info_thread_slots", "total_dispatch_slots" };
	const char *formula = entry_field(retiring, "MetricExpr"), *slash = strchr(formula, '/');
	struct expr_error error;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (metric_named(vendor, retiring, span_of(names[i])))
			return xstrdup(names[i]);
	if (slash && expr_check(slash + 1, &error))
		return xstrdup(slash + 1);
	return xstrdup("first_known(#slots, 8) * cycles");
}

static int add_slots(const struct adoption *adoption, const struct entry *retiring, const char *pmu)
{
	char *formula;
	int err;

	if (find_row(&adoption->plan->formulas.adopted, SLOTS_ID, pmu))
		return 0;
	formula = slots_formula(adoption->vendor, retiring);
	metric_list_add(&adoption->plan->formulas.adopted, &(struct metric){
		.id = SLOTS_ID,
		.formula = formula,
		.flags = METRIC_HELPER | METRIC_VENDORS,
		.pmu = pmu,
		.method = CATALOG_METHOD,
	});
	err = adopt_references(adoption, retiring, formula);
	free(formula);
	return err;
}

/* Every share stands on all of level 1 of its kind of core. */
static int adopt_level1(const struct adoption *adoption, const struct entry *share)
{
	const struct entries *metrics = &adoption->vendor->metrics;

	for (int i = 0; i < metrics->nr; i++) {
		const struct entry *entry = metrics->list[i];

		if (node_stated_level(entry) == 1 &&
		    metric_named(adoption->vendor, share, span_of(entry->name)) == entry &&
		    node_of(adoption->vendor, entry).level && adopt(adoption, entry))
			return -1;
	}
	return 0;
}

/* Up to Comet Lake, the slots are those of a core, which its two threads cannot tell apart. */
static bool counts_whole_cores(const struct adoption *adoption, const struct entry *share)
{
	const double *core_wide = constants_find(&adoption->plan->machine.constants, "core_wide");
	const struct entry *clocks =
		metric_named(adoption->vendor, share, span_of("tma_info_core_core_clks"));

	return clocks && strstr(entry_field(clocks, "MetricExpr"), "#core_wide") && core_wide &&
	       *core_wide == 1;
}

/* The strings that are made for a row, to be freed once the list has its own copies. */
struct made {
	char *formula, *unit, *title, *parent, *meaning;
};

static void describe_share(const struct adoption *adoption, const struct entry *entry,
			   struct node node, struct metric *row, struct made *made)
{
	struct node above = node;

	row->level = node.level;
	row->method = CATALOG_METHOD;
	row->whole = SLOTS_ID;
	row->decimals = 1;
	row->digits = 0;
	row->scale = entry_field(entry, "ScaleUnit") ? row->scale : 100;
	row->threshold = entry_field(entry, "MetricThreshold");
	while (!above.ours)
		above = node_of(adoption->vendor, above.parent);
	row->flags |= METRIC_PERCENT | (above.ours->flags & (METRIC_GOOD | METRIC_SMT_ONLY));
	if (node.level == 1 && counts_whole_cores(adoption, entry))
		row->flags |= METRIC_WHOLE_CORES;
	if (node.ours) {
		row->title = node.ours->title;
		row->unit = NULL;
		row->parent = node.ours->parent;
		row->cause = node.ours->cause;
		return;
	}
	row->unit = row->id;
	row->title = made->title = node_title(entry);
	row->parent = made->parent = node_id(adoption->vendor, node.parent);
	row->meaning = made->meaning = node_meaning(entry);
}

/* Without the small cores there is no "cpu_core", and "cpu" stands in its place. */
static char *formula_of(const struct adoption *adoption, const struct entry *entry)
{
	char *formula = errata_formula(entry->name, entry_field(entry, "MetricExpr")), *at;

	while (!adoption->hybrid && (at = strstr(formula, "cpu_core@")))
		memmove(at + strlen("cpu"), at + strlen("cpu_core"),
			strlen(at + strlen("cpu_core")) + 1);
	return formula;
}

static int check_row(const struct adoption *adoption, const struct entry *entry,
		     const struct metric *row)
{
	struct expr_error error;

	if (!expr_check(row->formula, &error))
		return vendor_refuse(adoption->vendor, entry, "MetricExpr");
	if (row->threshold && !expr_check(row->threshold, &error))
		return vendor_refuse(adoption->vendor, entry, "MetricThreshold");
	if (adoption->plan->formulas.adopted.nr < MAX_ADOPTED)
		return 0;
	adoption->vendor->broken = true;
	return fail("too many of the catalogue's metrics are needed, from %s: the limit is %d",
		    entry->file, MAX_ADOPTED);
}

static int add_row(const struct adoption *adoption, const struct entry *entry, const char *id,
		   const char *pmu)
{
	struct node node = node_of(adoption->vendor, entry);
	struct made made = { .formula = formula_of(adoption, entry) };
	struct metric row = {
		.id = id,
		.formula = made.formula,
		.flags = METRIC_VENDORS | METRIC_ON_REQUEST,
		.decimals = 3,
		.digits = 9,
		.alias = entry->name,
		.groups = entry_field(entry, "MetricGroup"),
		.pmu = pmu,
		.constraint = entry_field(entry, "MetricConstraint"),
	};
	int err = entry_scale(adoption->vendor, entry, &row.scale, &row.unit);

	if (*row.unit == '%' || skip_prefix(row.unit, "percent")) {
		row.flags |= METRIC_PERCENT;
		row.decimals = 1;
		row.unit = "";
	}
	row.unit = made.unit = xasprintf("%s%s%s", row.unit, *row.unit ? "  " : "", id);
	if (node.level)
		describe_share(adoption, entry, node, &row, &made);
	err = err ?: check_row(adoption, entry, &row);
	if (!err)
		metric_list_add(&adoption->plan->formulas.adopted, &row);
	err = err ?: adopt_references(adoption, entry, row.formula) ?:
	      adopt_references(adoption, entry, row.threshold);
	if (!err && node.level)
		err = node.parent ? adopt(adoption, node.parent) : adopt_level1(adoption, entry);
	if (!err && node.level && !strcmp(id, "retiring"))
		err = add_slots(adoption, entry, pmu);
	free(made.formula);
	free(made.unit);
	free(made.title);
	free(made.parent);
	free(made.meaning);
	return err;
}

static int adopt(const struct adoption *adoption, const struct entry *entry)
{
	char *id = node_id(adoption->vendor, entry), unit[MAX_UNIT];
	const char *pmu;
	struct metric *row;
	int err = 0;

	entry_pmu(entry, unit);
	pmu = *unit && unit_is_core(unit) ? unit : NULL;
	if (pmu && !adoption->hybrid && !strcmp(pmu, "cpu_core"))
		pmu = NULL;
	row = find_row(&adoption->plan->formulas.adopted, id, pmu);
	if (row && !row->alias) {
		row->alias = xstrdup(entry->name);
		row->groups = xstrdup(entry_field(entry, "MetricGroup") ?: "");
	}
	if (!row && !find_row(&adoption->plan->formulas.recorded, id, pmu) && (!pmu || adoption->hybrid))
		err = add_row(adoption, entry, id, pmu);
	free(id);
	return err;
}

int vendor_row_add(struct plan *plan, struct vendor *vendor, const struct entry *entry)
{
	return adopt(&(struct adoption){ plan, vendor, is_hybrid(plan) }, entry);
}

/* Our thresholds take each share for a fraction, but Arm's are percentages already. */
static char *rescale(const struct metric_list *rows, const char *text, const char *pmu)
{
	struct buf scaled = {};
	const char *at;

	while ((at = strstr(text, PERCENT_OF))) {
		char *id = xstrndup(at + strlen(PERCENT_OF), strcspn(at + strlen(PERCENT_OF), " "));
		const struct metric *share = find_row(rows, id, pmu);

		buf_printf(&scaled, "%.*s%g * ", (int)(at - text), text,
			   share ? share->scale : 100);
		text = at + strlen(PERCENT_OF);
		free(id);
	}
	buf_text(&scaled, text);
	buf_string(&scaled);
	return scaled.data;
}

void vendor_rows_complete(struct metric_list *rows)
{
	for (int i = 0; i < rows->nr; i++) {
		struct metric *row = &rows->list[i];
		const struct metric *ours = row->level ? catalog_share(row->id) : NULL;

		if (ours && ours->threshold && !row->threshold)
			row->threshold = rescale(rows, ours->threshold, row->pmu);
	}
}
