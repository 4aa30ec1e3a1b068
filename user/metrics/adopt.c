// SPDX-License-Identifier: GPL-2.0
/* Choosing the catalogue's metrics for a plan, and making rows of them. */
#include <stdlib.h>
#include <sys/param.h>

#include "catalog/catalog.h"
#include "core/generic.h"
#include "metrics/adopt.h"
#include "util/buffer.h"

/* With the built-in metrics and the user's, they fit a recording. */
#define MAX_ADOPTED	(MAX_METRICS - 384)

#define SLOTS_ID	"pipeline_slots"
#define PERCENT_OF	"100 * "	/* as a built-in threshold names a node */

struct adoption {
	const struct plan *plan;
	struct metric_list *rows;	/* the plan's adopted ones */
	struct vendor *vendor;
	bool hybrid;
};

static int adopt(const struct adoption *adoption, const struct entry *entry);

struct vendor *plan_vendor(const struct plan *plan)
{
	const char *given = getenv("PERF_CPUID");
	struct cpu_id cpu;

	if (!cpu_is_known(&plan->machine.cpu) && given && cpu_id_parse(&cpu, given))
		return vendor_of(&cpu);
	return vendor_of(&plan->machine.cpu);
}

static struct adoption adoption_for(struct plan *plan)
{
	bool hybrid = plan->machine.cores.nr && plan->machine.cores.list->hybrid;

	for (int i = 0; i < plan->nr_events; i++)
		hybrid |= plan->events[i].id.pmu.hybrid;
	vendor_read_metrics(plan_vendor(plan));
	return (struct adoption){ plan, &plan->formulas.adopted, plan_vendor(plan), hybrid };
}

static struct metric *find_row(const struct metric_list *rows, const char *id, const char *pmu)
{
	for (struct metric *row = rows->list; row && row < rows->list + rows->nr; row++)
		if (!strcmp(row->id, id) && !strcmp(row->pmu ?: "", pmu ?: "") &&
		    (row->flags & METRIC_VENDORS || !strcmp(row->method ?: "", CATALOG_METHOD)))
			return row;
	return NULL;
}

/* Adopt the metrics among @names, which are from the formulas of @user. */
static int adopt_references(const struct adoption *adoption, const struct entry *user,
			    const struct names *names)
{
	for (int i = 0; i < names->nr; i++) {
		const struct entry *named =
			metric_named(adoption->vendor, user, span_of(names->list[i]));

		if (named && adopt(adoption, named))
			return -1;
	}
	return 0;
}

/* The slots that 100% stands for. Where no metric gives them, Retiring's divisor may. */
static const char *slots_formula(const struct vendor *vendor, const struct entry *retiring)
{
	static const char * const names[] = { "tma_info_thread_slots", "total_dispatch_slots" };
	const char *formula = entry_field(retiring, "MetricExpr"), *slash = strchr(formula, '/');
	struct expr_error error;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (metric_named(vendor, retiring, span_of(names[i])))
			return names[i];
	return slash && expr_check(slash + 1, &error) ? slash + 1 : "first_known(#slots, 8) * cycles";
}

/* The names in its formula are added to @names. */
static void add_slots(const struct adoption *adoption, const struct entry *retiring,
		      const char *pmu, struct names *names)
{
	struct metric row = {
		.id = SLOTS_ID,
		.formula = slots_formula(adoption->vendor, retiring),
		.flags = METRIC_HELPER | METRIC_VENDORS,
		.pmu = pmu,
		.method = CATALOG_METHOD,
	};
	struct expr_error error;

	metric_list_add(adoption->rows, &row);
	expr_names(row.formula, names, &error);
}

/* Every node stands on all of level 1 of its kind of core. */
static int adopt_level1(const struct adoption *adoption, const struct entry *node)
{
	const struct entries *metrics = &adoption->vendor->metrics;

	for (int i = 0; i < metrics->nr; i++) {
		const struct entry *entry = metrics->list[i];

		if (node_stated_level(entry) == 1 &&
		    metric_named(adoption->vendor, node, span_of(entry->name)) == entry &&
		    node_of(adoption->vendor, entry).level && adopt(adoption, entry))
			return -1;
	}
	return 0;
}

/* Up to Comet Lake, the slots are those of a core, which its two threads cannot tell apart. */
static bool counts_whole_cores(const struct adoption *adoption, const struct entry *node)
{
	const double *core_wide = constants_find(&adoption->plan->machine.constants, "core_wide");
	const struct entry *clocks =
		metric_named(adoption->vendor, node, span_of("tma_info_core_core_clks"));

	return clocks && strstr(entry_field(clocks, "MetricExpr"), "#core_wide") && core_wide &&
	       *core_wide == 1;
}

/* @row is in its list already, and so owns its strings. */
static void describe_node(const struct adoption *adoption, const struct entry *entry,
			  struct node node, struct metric *row)
{
	struct node above = node;

	row->level = node.level;
	row->method = xstrdup(CATALOG_METHOD);
	row->whole = xstrdup(SLOTS_ID);
	row->decimals = 1;
	row->scale = entry_field(entry, "ScaleUnit") ? row->scale : 100;
	while (!above.ours)
		above = node_of(adoption->vendor, above.parent);
	row->flags |= METRIC_PERCENT | (above.ours->flags & (METRIC_GOOD | METRIC_SMT_ONLY));
	if (node.level == 1 && counts_whole_cores(adoption, entry))
		row->flags |= METRIC_WHOLE_CORES;
	if (node.ours) {
		row->title = xstrdup(node.ours->title);
		row->parent = node.ours->parent ? xstrdup(node.ours->parent) : NULL;
		row->cause = node.ours->cause ? xstrdup(node.ours->cause) : NULL;
		return;
	}
	row->unit = xstrdup(row->id);
	row->title = node_title(entry);
	row->parent = node_id(adoption->vendor, node.parent);
	row->meaning = node_meaning(entry);
}

/* The same for any other metric, whose ScaleUnit ends with @unit. */
static void describe_metric(struct metric *row, const char *unit)
{
	bool percent = *unit == '%' || skip_prefix(unit, "percent");

	row->flags |= percent ? METRIC_PERCENT : 0;
	row->decimals = percent ? 1 : 3;
	row->digits = 9;
	row->unit = percent || !*unit ? xstrdup(row->id) : xasprintf("%s  %s", unit, row->id);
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

/* The names in its formulas are added to @names. */
static int check_row(const struct adoption *adoption, const struct entry *entry,
		     const struct metric *row, struct names *names)
{
	struct expr_error error;

	if (!expr_names(row->formula, names, &error))
		return vendor_refuse(adoption->vendor, entry, "MetricExpr");
	if (row->threshold && !expr_names(row->threshold, names, &error))
		return vendor_refuse(adoption->vendor, entry, "MetricThreshold");
	if (adoption->rows->nr < MAX_ADOPTED)
		return 0;
	adoption->vendor->broken = true;
	return fail("too many of the catalogue's metrics are needed, from %s: the limit is %d",
		    entry->file, MAX_ADOPTED);
}

static int add_row(const struct adoption *adoption, const struct entry *entry, const char *id,
		   const char *pmu)
{
	struct node node = node_of(adoption->vendor, entry);
	struct metric_list *rows = adoption->rows;
	char *formula = formula_of(adoption, entry);
	struct metric row = {
		.id = id,
		.formula = formula,
		.flags = METRIC_VENDORS | METRIC_ON_REQUEST,
		.alias = entry->name,
		.groups = entry_field(entry, "MetricGroup"),
		.pmu = pmu,
		.constraint = entry_field(entry, "MetricConstraint"),
		.threshold = node.level ? entry_field(entry, "MetricThreshold") : NULL,
	};
	struct names names = {};
	const char *unit;
	int err = entry_scale(adoption->vendor, entry, &row.scale, &unit) ?:
		  check_row(adoption, entry, &row, &names);

	if (err)
		goto out;
	metric_list_add(rows, &row);
	if (node.level)
		describe_node(adoption, entry, node, &rows->list[rows->nr - 1]);
	else
		describe_metric(&rows->list[rows->nr - 1], unit);
	if (node.level && !strcmp(id, "retiring") && !find_row(rows, SLOTS_ID, pmu))
		add_slots(adoption, entry, pmu, &names);
	err = adopt_references(adoption, entry, &names);
	if (!err && node.level)
		err = node.parent ? adopt(adoption, node.parent) : adopt_level1(adoption, entry);
out:
	names_free(&names);
	free(formula);
	return err;
}

/*
 * Add @entry, all that it names and, for a node, all of level 1, unless the plan has them. They
 * are shown only on request.
 */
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
	row = find_row(adoption->rows, id, pmu);
	if (row && !row->alias) {
		row->alias = xstrdup(entry->name);
		row->groups = xstrdup(entry_field(entry, "MetricGroup") ?: "");
	}
	if (!row && !find_row(&adoption->plan->formulas.recorded, id, pmu) &&
	    (!pmu || adoption->hybrid))
		err = add_row(adoption, entry, id, pmu);
	free(id);
	return err;
}

/* Our thresholds take each node for a fraction, but Arm's are percentages already. */
static char *rescale(const struct metric_list *rows, const char *text, const char *pmu)
{
	struct buf scaled = {};
	const char *at;

	while ((at = strstr(text, PERCENT_OF))) {
		char *id = xstrndup(at + strlen(PERCENT_OF), strcspn(at + strlen(PERCENT_OF), " "));
		const struct metric *node = find_row(rows, id, pmu);

		buf_printf(&scaled, "%.*s%g * ", (int)(at - text), text,
			   node ? node->scale : 100);
		text = at + strlen(PERCENT_OF);
		free(id);
	}
	buf_text(&scaled, text);
	buf_string(&scaled);
	return scaled.data;
}

/* Give our thresholds to the nodes whose vendor has none. */
static void add_thresholds(struct metric_list *rows)
{
	for (int i = 0; i < rows->nr; i++) {
		struct metric *row = &rows->list[i];
		const struct metric *ours = row->level ? catalog_node(row->id) : NULL;

		if (ours && ours->threshold && !row->threshold)
			row->threshold = rescale(rows, ours->threshold, row->pmu);
	}
}

static bool answers_to(const struct metric *metric, const char *word)
{
	return metric_is_called(metric, word) || groups_have(metric->groups, word);
}

/* Whether @word means something without the catalogue, which then need not be read. */
static bool is_known(const struct plan *plan, const struct metric_choice *choice, const char *word)
{
	const char *suffix = strcasestr(word, RATE_SUFFIX);

	for (int i = 0; i < plan->formulas.recorded.nr; i++)
		if (answers_to(&plan->formulas.recorded.list[i], word))
			return true;
	return catalog_is_general(word) || catalog_node(word) ||
	       metric_list_find(&choice->defined, word) || (suffix && !suffix[strlen(RATE_SUFFIX)]);
}

static bool is_event(const struct plan *plan, const char *word)
{
	struct generic_event generic;
	struct event_id id;

	for (int i = 0; i < plan->nr_events; i++)
		if (event_matches(&plan->events[i], word))
			return true;
	event_identify(&id, word, NULL);
	return strpbrk(word, "/-,=:") || id.usual || generic_find(word, &generic) ||
	       timer_find(word, NULL);
}

static int adopt_word(struct plan *plan, const char *word, bool in_formula)
{
	struct adoption adoption = adoption_for(plan);
	struct vendor *vendor = adoption.vendor;
	int at = 0;

	/* A group may have members in any file. */
	if (!entries_next(&vendor->metrics, span_of(word), &at) &&
	    !(in_formula && vendor_has_event(vendor, word)))
		vendor_read_more(vendor, word);
	for (int i = 0; !vendor->broken && i < vendor->metrics.nr; i++) {
		const struct entry *entry = vendor->metrics.list[i];

		if (!strcasecmp(entry->name, word) ||
		    (!in_formula && groups_have(entry_field(entry, "MetricGroup"), word)))
			adopt(&adoption, entry);
	}
	return vendor->broken ? -1 : 0;
}

int adopt_named(struct plan *plan, const struct metric_choice *choice)
{
	struct expr_error error;
	struct names names = {};
	int err = 0;

	for (int i = 0; !err && i < choice->selected.nr; i++)
		if (!is_known(plan, choice, choice->selected.list[i]))
			err = adopt_word(plan, choice->selected.list[i], false);
	for (int i = 0; i < choice->defined.nr; i++)
		expr_names(choice->defined.list[i].formula, &names, &error);
	for (int i = 0; !err && i < names.nr; i++)
		if (!is_known(plan, choice, names.list[i]) && !is_event(plan, names.list[i]))
			err = adopt_word(plan, names.list[i], true);
	names_free(&names);
	return err;
}

static bool is_node_of(const struct metric *metric, const struct pmu *core)
{
	return metric->level && (!core || !metric->pmu || !strcmp(metric->pmu, pmu_label(core)));
}

/* For a file, @core is NULL, which stands for every kind. */
int adopt_tree(struct plan *plan, const struct pmu *core, int level, bool shown, int *depth)
{
	struct adoption adoption = adoption_for(plan);
	struct vendor *vendor = adoption.vendor;

	*depth = 0;
	for (int i = 0; !vendor->broken && i < vendor->metrics.nr; i++) {
		const struct entry *entry = vendor->metrics.list[i];
		int own = node_of(vendor, entry).level;

		if (!own || (core && !entry_is_for_core(entry, core)))
			continue;
		*depth = MAX(*depth, own);
		if (own <= level)
			adopt(&adoption, entry);
	}
	for (int i = 0; shown && i < adoption.rows->nr; i++)
		if (is_node_of(&adoption.rows->list[i], core) &&
		    adoption.rows->list[i].level <= level)
			adoption.rows->list[i].flags &= ~METRIC_ON_REQUEST;
	return vendor->broken ? -1 : 0;
}

bool adopted_nodes(const struct plan *plan, const struct pmu *core)
{
	for (int i = 0; i < plan->formulas.adopted.nr; i++)
		if (is_node_of(&plan->formulas.adopted.list[i], core))
			return true;
	return false;
}

static int rank_of(const struct metric_list *built_in, const struct metric *metric)
{
	const struct metric *ours = metric_list_find(built_in, metric->id);

	return ours ? (int)(ours - built_in->list) : built_in->nr;
}

/* The nodes come first, by level, and ours in their usual order. */
static int by_column(const void *a, const void *b, void *built_in)
{
	const struct metric *x = a, *y = b;

	return (x->level ?: MAX_LEVELS) - (y->level ?: MAX_LEVELS) ?:
	       rank_of(built_in, x) - rank_of(built_in, y) ?: strcmp(x->id, y->id) ?:
	       strcmp(x->pmu ?: "", y->pmu ?: "");
}

static void ask(struct plan *plan, const char *id, bool by_name, struct names *named)
{
	if (by_name)
		names_add(named, id);
	if (names_find(&plan->formulas.asked, id) < 0)
		names_add(&plan->formulas.asked, id);
}

/* Returns how many of @rows @word means. */
static int ask_rows(struct plan *plan, const struct metric_list *rows, const char *word,
		    struct names *named)
{
	int nr = 0;

	for (int i = 0; i < rows->nr; i++) {
		const struct metric *row = &rows->list[i];

		if (!(row->flags & METRIC_HELPER) && answers_to(row, word)) {
			ask(plan, row->id, metric_is_called(row, word), named);
			nr++;
		}
	}
	return nr;
}

void adopt_finish(struct plan *plan, const struct metric_choice *choice)
{
	struct metric_list *rows = &plan->formulas.adopted, built_in = {};
	struct names named = {};

	if (rows->nr) {
		add_thresholds(rows);
		catalog_all_metrics(&built_in);
		qsort_r(rows->list, rows->nr, sizeof(*rows->list), by_column, &built_in);
		metric_list_free(&built_in);
	}
	for (int i = 0; i < choice->selected.nr; i++) {
		const char *word = choice->selected.list[i];
		int recorded = ask_rows(plan, &plan->formulas.recorded, word, &named);

		if (!ask_rows(plan, rows, word, &named) && !recorded)
			ask(plan, word, true, &named);
	}
	for (int i = 0; i < plan->formulas.asked.nr; i++)
		if (names_find(&named, plan->formulas.asked.list[i]) < 0)
			names_add(&plan->formulas.optional, plan->formulas.asked.list[i]);
	names_free(&named);
}

int adopt_for_file(struct plan *plan, const struct metric_choice *choice)
{
	int stored = 0, depth, err = adopt_named(plan, choice);

	for (int i = 0; i < plan->formulas.recorded.nr; i++)
		if (!(plan->formulas.recorded.list[i].flags & METRIC_ON_REQUEST))
			stored = MAX(stored, plan->formulas.recorded.list[i].level);
	/* The catalogue's nodes take the place of ours, so they must be shown as ours would be. */
	if (!err && (choice->level > MAX(stored, LAST_BUILT_IN_LEVEL) || adopted_nodes(plan, NULL)))
		err = adopt_tree(plan, NULL, MAX(choice->level, LAST_BUILT_IN_LEVEL), true, &depth);
	if (!err)
		adopt_finish(plan, choice);
	return err;
}
