// SPDX-License-Identifier: GPL-2.0
/* A line for each metric, and topdown as a tree, where a column for each would be too wide. */
#include <stdlib.h>

#include "report/fields.h"
#include "report/topdown.h"

#define INDENT		2
#define VALUE_WIDTH	8	/* at least */

/* One scope's metrics on one PMU. */
struct block {
	struct layout *layout;
	struct table *table;
	const struct flat_record *record;
	const struct metrics *metrics;
	const struct metric_value *mvals;
	struct path path;
};

static const struct metric_value *mval_of(const struct block *block, const struct binding *binding)
{
	return &block->mvals[binding_index(block->metrics, binding)];
}

static bool is_in_block(const struct block *block, const struct binding *binding)
{
	for (int i = 0; i < block->record->nr; i++)
		if (block->record->bindings[i] == binding)
			return true;
	return false;
}

/* Outside the tree, a vendor's metric goes by the name that -M has for it. */
static const char *label_of(const struct metrics *metrics, const struct binding *binding)
{
	return binding->metric->level > 2 && !is_in_tree(metrics, binding) ? binding->id : binding->title;
}

/* What follows a value that is known. */
static void add_remarks(struct buf *out, const struct block *block, const struct binding *binding,
			const struct metric_value *mval)
{
	const struct flat_record *record = block->record;
	enum basis basis = record->result->view->scopes.list[record->scope].basis;
	const struct metric *metric = binding->metric;
	/* A vendor's metric has its unit before its id, as in "MB/s  memory_bandwidth_read". */
	const char *unit_end = metric->flags & METRIC_VENDORS && metric->unit ? strstr(metric->unit, "  ") : NULL;
	int level = metric->level;

	if (unit_end)
		buf_printf(out, " %.*s", (int)(unit_end - metric->unit), metric->unit);
	if (basis && !strcmp(metric->id, TRAFFIC_METRIC))
		buf_printf(out, "  (%s)", basis_word(basis));
	if (binding_is_printed(block->metrics, binding)) {
		buf_text(out, "  (" PRINTED_LABEL ")");
	} else if (record->result->nr_runs > 1) {
		buf_text(out, "  +- ");
		buf_fixed(out, mval->noise, metric->decimals, 0, block->layout->numerals);
	}
	if (mval->doubtful)
		buf_text(out, "  (doubtful)");
	if (!level || level > block->path.nr || block->path.nodes[level - 1] != binding)
		return;
	buf_text(out, "  <");
	if (level == block->path.nr && metric->meaning && *metric->meaning)
		buf_printf(out, "   %s", metric->meaning);
}

static void add_line(const struct block *block, const struct binding *binding,
		     const struct metric_value *mval, int indent)
{
	const struct metric *metric = binding->metric;
	struct table *table = block->table;
	struct buf remarks = {};

	if (!isnan(mval->value))
		add_remarks(&remarks, block, binding, mval);
	else if (mval->doubtful)
		buf_text(&remarks, "  (too brief for a turn on the counters)");
	else if (metric->level && !block->metrics->plan->from_perf_stat)
		buf_text(&remarks, "  (what it divides by did not occur)");
	table_put(table, table_printf(table, "%*s%s", indent, "", label_of(block->metrics, binding)));
	table_put(table, cell_number(mval->value, metric->decimals, colour_flags(mval->colour) |
				     (metric->flags & METRIC_PERCENT ? CELL_PERCENT : 0)));
	table_put(table, table_printf(table, "%s", buf_string(&remarks)));
	buf_free(&remarks);
}

/* The largest comes first, and one that is unknown last. */
static int by_size(const void *a, const void *b, void *block)
{
	const struct binding *x = *(const struct binding * const *)a;
	const struct binding *y = *(const struct binding * const *)b;
	double first = fmax(mval_of(block, x)->value, -INFINITY);
	double second = fmax(mval_of(block, y)->value, -INFINITY);

	return (first < second) - (first > second) ?: (int)(x - y);
}

/* The children of @parent, or else level 1 of @context, each with all that is below it. */
static void add_children(struct block *block, int context, const struct binding *parent)
{
	const struct metrics *metrics = block->metrics;
	const struct binding **children = xcalloc(metrics->nr_shown, sizeof(const struct binding *));
	int nr = 0;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *node = metrics->shown[i];

		if (parent ? is_part_of(node, parent) : node->metric->level == 1 && node->context == context)
			children[nr++] = node;
	}
	qsort_r(children, nr, sizeof(const struct binding *), by_size, block);
	for (int i = 0; i < nr; i++) {
		add_line(block, children[i], mval_of(block, children[i]), INDENT * (children[i]->metric->level - 1));
		add_children(block, context, children[i]);
	}
	free(children);
}

static void add_heading(struct layout *layout, const struct flat_record *record)
{
	const struct interval *interval = record->result->interval;
	const struct view *view = record->result->view;
	const char * const parts[] = {
		record->name, scope_cgroup(&view->scopes, view->plan, record->scope), record->pmu,
		interval->gap ? "(gap)" : NULL,
	};
	struct buf *out = report_text(&layout->report);
	size_t start;

	buf_text(out, layout->nr_blocks++ ? "\n" : "");
	start = out->len;
	if (layout->options.timestamp && interval->wall)
		buf_utc(out, interval->wall);
	if (!record->result->nr_runs)
		buf_printf(out, " %.3f s", (double)interval->time / NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i] && *parts[i]) {
			buf_char(out, ' ');
			buf_label(out, parts[i], 0);
		}
	}
	buf_text(out, out->len > start ? ":\n" : "");
}

static struct table *add_table(struct layout *layout)
{
	static const struct column columns[] = {
		{ .forms = { FORM("", 0, 0) }, .priority = PRIORITY_PINNED, .flags = COLUMN_LEFT },
		{ .forms = { FORM("", -VALUE_WIDTH, OWN_DECIMALS) }, .priority = PRIORITY_PINNED },
		{ .forms = { FORM("", 0, 0) }, .flags = COLUMN_NOTE },
	};
	struct table *table = xcalloc(1, sizeof(*table));

	table->indent = 1;
	table->tight = true;
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	layout->trees = xreallocarray(layout->trees, layout->nr_trees + 1, sizeof(struct table *));
	layout->trees[layout->nr_trees++] = table;
	report_table(&layout->report, table);
	return table;
}

static void add_block(struct layout *layout, const struct flat_record *record, void *arg)
{
	const struct metrics *metrics = &layout->view->metrics;
	struct block block = {
		.layout = layout, .record = record, .metrics = metrics,
		.mvals = result_mvals(record->result, record->scope),
	};

	(void)arg;
	/* After rows, only topdown is left to show. */
	if (record->of_socket && layout->rows)
		return;
	add_heading(layout, record);
	block.table = add_table(layout);
	for (int i = 0; i < record->nr && !layout->rows; i++)
		if (record->bindings[i] && !is_in_tree(metrics, record->bindings[i]))
			add_line(&block, record->bindings[i], record->mvals[i], 0);
	for (int i = 0; i < metrics->nr_shown; i++) {
		if (!metrics_leads_level1(metrics, i) || !is_in_block(&block, metrics->shown[i]))
			continue;
		if (block.table->nr_cells)
			table_add_row(block.table);
		block.path = path_find(metrics, block.mvals, metrics->shown[i]->context);
		add_children(&block, metrics->shown[i]->context, NULL);
	}
}

void trees_add(struct layout *layout, const struct result *result)
{
	trees_free(layout);
	flat_walk(layout, result, NULL, add_block);
}

void trees_free(struct layout *layout)
{
	while (layout->nr_trees) {
		table_free(layout->trees[--layout->nr_trees]);
		free(layout->trees[layout->nr_trees]);
	}
	free(layout->trees);
	layout->trees = NULL;
}
