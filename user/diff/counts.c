// SPDX-License-Identifier: GPL-2.0
/* Comparing the totals and metrics of two files. Programs rely on the columns, so new ones go last. */
#include <stdlib.h>
#include <unistd.h>

#include "diff/change.h"
#include "diff/diff.h"

/* A shell's start is worth a note if it is more than this part of the shorter run. */
#define NOTABLE_SHELL	0.01

/* CSV spells it out, as JSON does. */
static struct cell flag_cell(const struct style *style, bool flag)
{
	return style_is_json(style) ? cell_flag(flag) : cell_text(flag ? "true" : "false");
}

static struct cell delta_cell(struct table *table, const struct style *style, const struct pair *pair)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];
	struct cell cell;

	if (!old || !new || !old->whole || !new->whole || pair->trimmed)
		return value_cell(style, pair->delta, pair_item(pair)->decimals, CELL_SIGNED);
	cell = table_integer(table, MAX(old->count, new->count) - MIN(old->count, new->count));
	if (new->count != old->count)
		cell.flags = new->count < old->count ? CELL_NEGATIVE : CELL_SIGNED;
	return cell;
}

/* The cells that say how sure the change is. */
static void put_noise(struct table *table, const struct style *style, const struct pair *pair)
{
	const struct item *const *items = pair->items;
	struct cell unknown = value_cell(style, NAN, 0, 0);
	int decimals = pair_item(pair)->decimals;

	for (int i = OLD; i < NR_SETS; i++)
		table_put(table, items[i] ? value_cell(style, items[i]->mean.deviation, decimals, 0) :
					    unknown);
	for (int i = OLD; i < NR_SETS; i++)
		table_put(table, items[i] && items[i]->mean.runs && !isnan(pair->values[i]) ?
				 cell_integer(items[i]->mean.runs) : unknown);
	table_put(table, value_cell(style, pair->bounds.low, decimals, CELL_SIGNED));
	table_put(table, value_cell(style, pair->bounds.high, decimals, CELL_SIGNED));
	table_put(table, pair_has_bounds(pair) ? flag_cell(style, pair_is_significant(pair)) : unknown);
}

static void add_pair(struct table *table, const struct options *options, const struct pair *pair)
{
	const struct style *style = &options->style;
	const struct item *item = pair_item(pair);
	struct buf text = {};

	pair_label(pair, &text);
	table_put(table, take_cell(table, &text));
	table_put(table, cell_text(item->name));
	table_put(table, cell_text(item->unit));
	for (int i = OLD; i < NR_SETS; i++) {
		const struct item *own = pair->items[i];

		table_put(table, own && own->whole && !pair->trimmed ?
				 table_integer(table, own->count) :
				 value_cell(style, pair->values[i], own ? own->decimals : 0, 0));
	}
	table_put(table, wants_ratio(options) ? value_cell(style, pair->ratio, 3, 0) :
						delta_cell(table, style, pair));
	/* The delta of a percentage already gives its change, in points. */
	table_put(table, value_cell(style, item->is_percent ? NAN : 100 * (pair->ratio - 1), 2,
				    CELL_SIGNED | CELL_PERCENT));
	table_put(table, flag_cell(style, pair->within_noise));
	table_put(table, flag_cell(style, pair_is_doubtful(pair)));
	table_put(table, cell_text(item->kind == ITEM_EVENT ? "event" : "metric"));
	table_put(table, cell_text(item->pmu));
	table_put(table, cell_text(item->cgroup));
	table_put(table, flag_cell(style, pair_is_printed(pair)));
	put_noise(table, style, pair);
	pair_remarks(pair, &text);
	buf_text(&text, pair->within_noise ? ", within noise" : "");
	table_put(table, text.len ? table_printf(table, "%s", buf_string(&text) + strlen(", ")) :
				    ABSENT_CELL);
	buf_free(&text);
}

static bool is_usage_or_sum(const struct item *item)
{
	return !item || item->is_sum || item_is_usage(item);
}

static const char *cgroup_key(const struct dataset *sets)
{
	return sets[OLD].replay->plan.cgroups.nr || sets[NEW].replay->plan.cgroups.nr ? "cgroup" : NULL;
}

/* CSV and JSON have the usage and the sums over PMUs only with --significant or --run. */
static void fill_pairs(struct table *table, const struct comparison *comparison)
{
	const struct options *options = comparison->options;
	const struct dataset *sets = comparison->sets, *old = &sets[OLD], *new = &sets[NEW];
	bool ratio = wants_ratio(options), extended = options->significant || options->run;
	bool keys = extended || (dataset_is_repeated(old) && dataset_is_repeated(new));
	bool runs = dataset_is_repeated(old) || dataset_is_repeated(new);
	const struct column columns[] = {
		TEXT_COLUMN("Name", NULL),
		TEXT_COLUMN(NULL, "name"),
		TEXT_COLUMN("Unit", "unit"),
		NUMBER_COLUMN("Baseline", "old"),
		NUMBER_COLUMN("New", "new"),
		NUMBER_COLUMN(ratio ? "Ratio" : "Delta", ratio ? "ratio" : "delta"),
		NUMBER_COLUMN(ratio ? NULL : "Change", "percent"),
		TEXT_COLUMN(NULL, "within_noise"),
		TEXT_COLUMN(NULL, "doubtful"),
		TEXT_COLUMN(NULL, "kind"),
		TEXT_COLUMN(NULL, "pmu"),
		TEXT_COLUMN(NULL, cgroup_key(sets)),
		TEXT_COLUMN(NULL, old->has_printed || new->has_printed ? "printed" : NULL),
		NUMBER_COLUMN(runs ? "OldSpread" : NULL, keys ? "old_spread" : NULL),
		NUMBER_COLUMN(runs ? "NewSpread" : NULL, keys ? "new_spread" : NULL),
		NUMBER_COLUMN(runs ? "OldRuns" : NULL, keys ? "old_runs" : NULL),
		NUMBER_COLUMN(runs ? "NewRuns" : NULL, keys ? "new_runs" : NULL),
		NUMBER_COLUMN(runs ? "DeltaLow" : NULL, keys ? "delta_low" : NULL),
		NUMBER_COLUMN(runs ? "DeltaHigh" : NULL, keys ? "delta_high" : NULL),
		TEXT_COLUMN(NULL, keys ? "significant" : NULL),
		TEXT_COLUMN("", NULL),
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (pair_is_wanted(pair, options) &&
		    (extended || style_is_text(&options->style) ||
		     !is_usage_or_sum(pair->items[OLD]) || !is_usage_or_sum(pair->items[NEW])))
			add_pair(table, options, pair);
	}
}

static void add_gate(struct table *table, const struct style *style, const struct gate_result *result)
{
	static const char *const words[] = { "passed", "tripped", "error" };
	const struct item *item = result->pair ? pair_item(result->pair) : NULL;
	double old = result->values[OLD], new = result->values[NEW];
	const struct gate *gate = result->gate;
	int decimals = item ? item->decimals : 2;
	struct buf label = {};

	/* Show as many digits as it takes to see on which side of the limit the value is. */
	while (decimals < 9 && gate_trips(gate, old, new) &&
	       fabs(new - result->limit) * pow(10, decimals) < 1)
		decimals++;
	if (item)
		pair_label(result->pair, &label);
	table_put(table, cell_text(gate->text));
	table_put(table, item ? take_cell(table, &label) : cell_text(gate->name));
	table_put(table, cell_text(item ? item->name : gate->name));
	table_put(table, value_cell(style, old, decimals, 0));
	table_put(table, value_cell(style, new, decimals, 0));
	table_put(table, value_cell(style, result->limit, decimals, 0));
	table_put(table, cell_text(words[result->status]));
	table_put(table, cell_text(result->why.text));
	table_put(table, cell_text("gate"));
	table_put(table, cell_text(item ? item->pmu : ""));
	table_put(table, cell_text(item ? item->cgroup : ""));
}

static void fill_gates(struct table *table, const struct style *style,
		       const struct comparison *comparison)
{
	const struct column columns[] = {
		TEXT_COLUMN("Gate", "gate"),
		TEXT_COLUMN("Name", NULL),
		TEXT_COLUMN(NULL, "name"),
		NUMBER_COLUMN("Baseline", "old"),
		NUMBER_COLUMN("New", "new"),
		NUMBER_COLUMN("Limit", "limit"),
		TEXT_COLUMN("Result", "result"),
		TEXT_COLUMN("", "reason"),
		TEXT_COLUMN(NULL, "kind"),
		TEXT_COLUMN(NULL, "pmu"),
		TEXT_COLUMN(NULL, cgroup_key(comparison->sets)),
	};

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < comparison->nr_results; i++)
		add_gate(table, style, &comparison->results[i]);
}

/* A CSV file has one header, so its gates go to standard error as text. */
static void print_gates_as_text(const struct comparison *comparison)
{
	struct table table = { .headings = HEADINGS_ALWAYS };
	struct style text = {};
	struct renderer *renderer = printer_for(&text, STDERR_FILENO);
	struct report report = {};

	fill_gates(&table, &text, comparison);
	report_table(&report, &table);
	if (renderer)
		report_render(&report, renderer);
	renderer_close(renderer);
	report_free(&report);
	table_free(&table);
}

/* People get the summary, unless they ask for every row. */
static int print_comparison(const struct comparison *comparison)
{
	struct table pairs = { .headings = HEADINGS_ALWAYS }, gates = pairs, cause = {};
	struct finding finding;
	const struct style *style = &comparison->options->style;
	struct report report = {};
	int status;

	if (style->syntax == &markdown_syntax) {
		report_summary(&report, &pairs, comparison, 0);
	} else if (style_is_text(style) && !comparison->options->verbose) {
		report_summary(&report, &pairs, comparison, terminal_columns(STDOUT_FILENO) ?: INT_MAX);
	} else {
		fill_pairs(&pairs, comparison);
		report_table(&report, &pairs);
		if (comparison->nr_results && !style->separator) {
			fill_gates(&gates, style, comparison);
			buf_char(report_text(&report), '\n');
			report_table(&report, &gates);
		}
	}
	find_change(&finding, comparison);
	buf_char(report_text(&report), '\n');
	finding_report(&report, &finding);
	if (style_is_json(style)) {
		finding_add_columns(&cause);
		finding_add_record(&cause, &finding);
		report_table(&report, &cause);
	}
	status = print_report(style, &report);
	if (comparison->nr_results && style->separator)
		print_gates_as_text(comparison);
	finding_free(&finding);
	table_free(&cause);
	table_free(&gates);
	table_free(&pairs);
	return status;
}

static int judge_and_print(struct comparison *comparison)
{
	enum gate_status worst = gates_judge(comparison);
	int status = print_comparison(comparison);

	/* A terminal has just been told so. */
	if (worst == GATE_ERROR && !isatty(STDOUT_FILENO))
		note("a gate cannot be judged on these files");
	if (status || worst == GATE_ERROR)
		return EXIT_FAILURE;
	return worst == GATE_TRIPPED ? EXIT_GATE : EXIT_SUCCESS;
}

static int by_result(const void *a, const void *b, void *ratio)
{
	const struct pair *x = a, *y = b;
	int order = *(bool *)ratio ? compare_results(x->ratio, y->ratio) :
				     compare_results(x->delta, y->delta);

	return order ?: x->rank - y->rank;
}

static bool has_row(const char *id, const struct pair *pairs, int nr)
{
	for (int i = 0; i < nr; i++)
		if (pair_item(&pairs[i])->asked && item_is(pair_item(&pairs[i]), id))
			return true;
	note("neither file gives the metric %s", id);
	return false;
}

static bool has_all_asked(const struct metric_choice *choice, const struct pair *pairs, int nr)
{
	bool all = true;

	for (int i = 0; all && i < choice->selected.nr; i++)
		all = has_row(choice->selected.list[i], pairs, nr);
	for (int i = 0; all && i < choice->defined.nr; i++)
		all = has_row(choice->defined.list[i].id, pairs, nr);
	return all;
}

static void note_shell(const struct comparison *comparison)
{
	double shorter = fmin(comparison->sets[OLD].items->value, comparison->sets[NEW].items->value);
	double shell = comparison->shell_time;

	if (shell > NOTABLE_SHELL * shorter)
		note("both times include about %.1f ms for starting a shell; commands of plain words need none",
		     1000 * shell);
}

int diff_counts(struct comparison *comparison, struct replay *replays[NR_SETS])
{
	const struct options *options = comparison->options;
	struct selection selection = options->selection;
	struct dataset *sets = comparison->sets;
	bool ratio = wants_ratio(options);
	int status;

	/* --topdown and --td-level say what to count, and all that was counted is compared. */
	selection.metrics.topdown = false;
	selection.metrics.level = 0;
	selection.metrics.keeps_the_rest = true;
	status = -(dataset_load(&sets[OLD], replays[OLD], &selection) ?:
		   dataset_load(&sets[NEW], replays[NEW], &selection));
	if (status)
		goto free_sets;
	warn_unlike(comparison);
	note_shell(comparison);
	pair_up(comparison);
	if (wants_sorted(options))
		qsort_r(comparison->pairs, comparison->nr_pairs, sizeof(struct pair), by_result,
			&ratio);
	if (has_all_asked(&selection.metrics, comparison->pairs, comparison->nr_pairs))
		status = judge_and_print(comparison);
	else
		status = EXIT_FAILURE;
	free(comparison->results);
	free(comparison->pairs);
free_sets:
	dataset_free(&sets[NEW]);
	dataset_free(&sets[OLD]);
	return status;
}
