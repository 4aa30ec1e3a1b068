// SPDX-License-Identifier: GPL-2.0
/* Text with a line for each figure, and topdown as a tree, where a table would be too wide. */
#include <stdlib.h>
#include <sys/param.h>

#include "output/path.h"
#include "output/printer.h"

#define INDENT		2
#define FIGURE_WIDTH	8	/* at least */

/* One scope's figures on one PMU. */
struct block {
	struct printer *printer;
	const struct flat *record;
	const struct metrics *metrics;
	const struct metric_value *figures;
	struct path path;
	int title_width, figure_width;
};

static const struct metric_value *figure_of(const struct block *block, const struct binding *binding)
{
	return &block->figures[binding_index(block->metrics, binding)];
}

/* Whether the record has a cell for this binding. */
static bool is_in_block(const struct block *block, const struct binding *binding)
{
	for (int i = 0; i < block->printer->columns.nr; i++)
		if (block->record->cells[i] == figure_of(block, binding))
			return true;
	return false;
}

/* NULL if the record has nothing for that column. */
static const struct binding *binding_in_cell(const struct block *block, int column)
{
	for (int i = 0; i < block->metrics->nr_shown; i++)
		if (block->record->cells[column] == figure_of(block, block->metrics->shown[i]))
			return block->metrics->shown[i];
	return NULL;
}

/* Whether the share is shown below all of its ancestors. */
static bool is_in_tree(const struct metrics *metrics, const struct binding *share)
{
	for (int i = 0; share->metric->level > 1 && i < metrics->nr_shown; i++)
		if (is_part_of(share, metrics->shown[i]))
			return is_in_tree(metrics, metrics->shown[i]);
	return share->metric->level == 1;
}

/* Outside the tree, a vendor's metric goes by the name that -M has for it. */
static const char *label_of(const struct metrics *metrics, const struct binding *binding)
{
	return binding->metric->level > 2 && !is_in_tree(metrics, binding) ? binding->id :
									     binding->title;
}

/* The vendor's unit, which its metric has before its id, as in "MB/s  memory_bandwidth_read". */
static void print_unit(struct buf *out, const struct metric *metric)
{
	const char *end =
		metric->flags & METRIC_VENDORS && metric->unit ? strstr(metric->unit, "  ") : NULL;
	char *unit = end ? xasprintf(" %.*s", (int)(end - metric->unit), metric->unit) : NULL;

	buf_label(out, unit ?: "", 0);
	free(unit);
}

static void print_line(const struct block *block, const struct binding *binding, int indent)
{
	const struct metric_value *figure = figure_of(block, binding);
	const struct metric *metric = binding->metric;
	struct printer *printer = block->printer;
	enum basis basis = printer->roster ? printer->view->scopes.list[block->record->scope].basis : 0;
	bool percent = metric->flags & METRIC_PERCENT;
	struct buf *out = printer->out;
	int level = metric->level;

	buf_spaces(out, 1 + indent);
	buf_label(out, label_of(block->metrics, binding), block->title_width - indent);
	buf_char(out, ' ');
	if (isnan(figure->value)) {
		buf_printf(out, "%*s%s\n", block->figure_width, "-",
			   figure->doubtful ? "  (too brief for a turn on the counters)" :
			   level && !block->metrics->plan->from_perf_stat ?
			   "  (what it divides by did not occur)" : "");
		return;
	}
	print_coloured(printer, figure->colour, figure->value, metric->decimals,
		       block->figure_width - percent, percent ? '%' : 0);
	print_unit(out, metric);
	if (basis && !strcmp(metric->id, TRAFFIC_METRIC))
		buf_printf(out, "  (%s)", basis_word(basis));
	if (block->record->result->nr_runs > 1 && !binding_is_printed(block->metrics, binding)) {
		buf_text(out, "  +- ");
		buf_fixed(out, figure->noise, metric->decimals, 0, &printer->numerals);
	}
	if (binding_is_printed(block->metrics, binding))
		buf_text(out, "  (" PRINTED_LABEL ")");
	if (figure->doubtful)
		buf_text(out, "  (doubtful)");
	if (level && level <= block->path.nr && block->path.nodes[level - 1] == binding) {
		buf_text(out, "  <");
		if (level == block->path.nr && metric->meaning && *metric->meaning) {
			buf_spaces(out, 3);
			buf_label(out, metric->meaning, 0);
		}
	}
	buf_char(out, '\n');
}

/* The largest comes first, and one that is unknown last. */
static int by_size(const void *a, const void *b, void *block)
{
	const struct binding *x = *(const struct binding * const *)a;
	const struct binding *y = *(const struct binding * const *)b;
	double first = fmax(figure_of(block, x)->value, -INFINITY);
	double second = fmax(figure_of(block, y)->value, -INFINITY);

	return (first < second) - (first > second) ?: (int)(x - y);
}

/* The parts of @share, or else level 1 of @context, each with all that is below it. */
static void print_parts(struct block *block, int context, const struct binding *share)
{
	const struct metrics *metrics = block->metrics;
	const struct binding **parts = xcalloc(metrics->nr_shown, sizeof(const struct binding *));
	int nr = 0;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *node = metrics->shown[i];

		if (share ? is_part_of(node, share) :
			    node->metric->level == 1 && node->context == context)
			parts[nr++] = node;
	}
	qsort_r(parts, nr, sizeof(const struct binding *), by_size, block);
	for (int i = 0; i < nr; i++) {
		print_line(block, parts[i], INDENT * (parts[i]->metric->level - 1));
		print_parts(block, context, parts[i]);
	}
	free(parts);
}

static void print_heading(struct printer *printer, const struct flat *record)
{
	const struct interval *interval = record->result->interval;
	const char * const parts[] = { record_name(printer, record),
				      record_cgroup(printer, record), record->pmu,
				      interval->gap ? "(gap)" : NULL };
	struct buf *out = printer->out;
	size_t start = out->len;

	print_timestamp(printer, interval);
	if (!record->result->nr_runs) {
		buf_char(out, ' ');
		buf_decimal(out, ((u128)interval->time + NSEC_PER_MSEC / 2) / NSEC_PER_MSEC, 3, 0,
			    NULL);
		buf_text(out, " s");
	}
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i] && *parts[i]) {
			buf_char(out, ' ');
			buf_label(out, parts[i], 0);
		}
	}
	if (out->len > start)
		buf_text(out, ":\n");
}

static void measure(struct block *block)
{
	for (int i = 0; i < block->metrics->nr_shown; i++) {
		const struct binding *binding = block->metrics->shown[i];
		int depth = is_in_tree(block->metrics, binding) ? binding->metric->level - 1 : 0;
		const char *label = label_of(block->metrics, binding);
		double digits = log10(fmax(fabs(figure_of(block, binding)->value), 1)) + 2;

		block->title_width = MAX(block->title_width,
					 INDENT * depth + text_width(label));
		block->figure_width = MAX(MAX(block->figure_width, FIGURE_WIDTH),
					  (int)digits + 1 + binding->metric->decimals);
	}
}

static void print_block(struct printer *printer, const struct flat *record)
{
	const struct metrics *metrics = &printer->view->metrics;
	struct block block = {
		.printer = printer,
		.record = record,
		.metrics = metrics,
		.figures = record_figures(printer, record),
	};
	bool apart = false;

	/* After rows, only shares are left to show. */
	if (record->of_socket && printer->sink.prints_rows)
		return;
	measure(&block);
	if (printer->nr_blocks++)
		buf_char(printer->out, '\n');
	print_heading(printer, record);
	for (int i = 0; i < printer->columns.nr && !printer->sink.prints_rows; i++) {
		const struct binding *binding = binding_in_cell(&block, i);

		if (binding && !is_in_tree(metrics, binding)) {
			print_line(&block, binding, 0);
			apart = true;
		}
	}
	for (int i = 0; i < metrics->nr_shown; i++) {
		if (!metrics_leads_level1(metrics, i) || !is_in_block(&block, metrics->shown[i]))
			continue;
		if (apart)
			buf_char(printer->out, '\n');
		apart = true;
		block.path = path_find(metrics, block.figures, metrics->shown[i]->context);
		print_parts(&block, metrics->shown[i]->context, NULL);
	}
}

void print_tree(struct printer *printer, const struct result *result)
{
	columns_walk(printer, result, print_block);
}

bool tree_is_deep(const struct metrics *metrics)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->metric->level > 2 && is_in_tree(metrics, metrics->shown[i]))
			return true;
	return false;
}

const struct printer_ops tree_text = { .print = print_tree };
