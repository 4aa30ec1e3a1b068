// SPDX-License-Identifier: GPL-2.0
/* The machine's bandwidth and load, each with its recent history, and its topdown. */
#include <sys/param.h>

#include "util/buffer.h"
#include "output/path.h"
#include "aggr/roster.h"
#include "screen/gauges.h"
#include "screen/terminal.h"

#define HISTORY_COLUMN	20
#define SHARES_WIDTH	31
#define LIMIT_WIDTH	15	/* of the share of the peak, and of the watts below it */
#define NR_BARS		8

static const struct {
	const char *id, *title;
} shares[NR_SHARES] = {
	{ "retiring", "Ret" }, { "bad_speculation", "Bad" }, { "frontend_bound", "FE" },
	{ "backend_bound", "BE" },
};

static struct metric_value find_figure(const struct view *view, const struct result *result,
				       const char *id, const char *pmu)
{
	for (int i = 0; i < view->metrics.nr_shown; i++) {
		const struct binding *binding = view->metrics.shown[i];

		if (!strcmp(binding->metric->id, id) && (!*pmu || !strcmp(pmu_label(binding->pmu), pmu)))
			return *result_figure(view, result, 0, binding);
	}
	return (struct metric_value){ .value = NAN };
}

static void remember(double *history, double value)
{
	memmove(history, history + 1, (HISTORY - 1) * sizeof(*history));
	history[HISTORY - 1] = value;
}

void gauges_take(struct gauges *gauges, const struct view *view, const struct result *result)
{
	struct roster *cpus = view->rosters[TASK_CPU];
	const struct binding *busiest = busiest_share(&view->metrics, result->figures, NULL);

	gauges->pmu = busiest ? pmu_label(busiest->pmu) : "";
	gauges->of_peak = find_figure(view, result, "percent_of_peak", "");
	gauges->peak = isnan(gauges->of_peak.value) ? 0 : view->scopes.list->peak;
	gauges->package_watts = find_figure(view, result, "package_watts", "");
	gauges->dram_watts = find_figure(view, result, "dram_watts", "");
	gauges->bandwidth = find_figure(view, result, "mib_per_s", "");
	gauges->ipc = find_figure(view, result, "ipc", gauges->pmu);
	for (int i = 0; i < NR_SHARES; i++)
		gauges->shares[i] = find_figure(view, result, shares[i].id, gauges->pmu);
	gauges->nr_cpus = (int)view->scopes.list->cpus[view->metrics.clock];
	remember(gauges->bandwidths, gauges->bandwidth.doubtful ? NAN : gauges->bandwidth.value);
	/* With a limit of 0, the others are all of them. */
	roster_rank(cpus, NULL, 0);
	remember(gauges->loads, fmax(roster_figure(cpus, 0, CPU_METRIC)->value, 0));
	gauges->nr = MIN(gauges->nr + 1, HISTORY);
}

/* The highest bar stands for @full, or for the largest value if that is more. */
static void draw_history(int line, const double *history, int nr, double full, int end)
{
	static const char * const blocks[NR_BARS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char * const plain[NR_BARS] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	const char * const *bars = terminal_has_utf8() ? blocks : plain;
	int first = HISTORY - MIN(nr, end - HISTORY_COLUMN - 2);

	for (int i = first; i < HISTORY; i++)
		full = fmax(full, history[i]);
	for (int i = first; i < HISTORY; i++)
		if (!isnan(history[i]))
			terminal_put(line, HISTORY_COLUMN + i - first, 1,
				     bars[lround(history[i] / full * (NR_BARS - 1))], A_NORMAL, false);
}

static int draw_figure(int line, int column, const char *title, const struct metric_value *figure,
		       int decimals)
{
	struct buf text = {};

	if (isnan(figure->value))
		return column;
	column = terminal_put(line, column, COLS, title, A_BOLD, false);
	buf_printf(&text, " %2.*f%c", decimals, figure->value, figure->doubtful ? '?' : ' ');
	column = terminal_put(line, column, COLS, buf_string(&text), terminal_colour(figure->colour),
			      false);
	buf_free(&text);
	return column + 1;
}

static void draw_amount(int line, const char *title, struct buf *amount)
{
	terminal_put(line, 0, COLS, title, A_BOLD, false);
	terminal_put(line, 6, COLS, buf_string(amount), A_NORMAL, false);
	amount->len = 0;
}

static void draw_limits(const struct gauges *gauges, int column)
{
	const struct metric_value *package = &gauges->package_watts, *dram = &gauges->dram_watts;
	struct buf text = {};

	if (!isnan(gauges->of_peak.value))
		buf_printf(&text, "%.0f%%%s of peak", gauges->of_peak.value,
			   gauges->of_peak.doubtful ? "?" : "");
	terminal_put(0, column, LIMIT_WIDTH, buf_string(&text), A_NORMAL, false);
	text.len = 0;
	if (!isnan(package->value))
		buf_printf(&text, "%.0f%s W", package->value, package->doubtful ? "?" : "");
	if (!isnan(package->value) && !isnan(dram->value))
		buf_printf(&text, ", RAM %.0f%s", dram->value, dram->doubtful ? "?" : "");
	terminal_put(1, column, LIMIT_WIDTH, buf_string(&text), A_NORMAL, false);
	buf_free(&text);
}

void gauges_draw(const struct gauges *gauges)
{
	int right = MAX(COLS - SHARES_WIDTH, HISTORY_COLUMN), column = right;
	bool has_limits = (gauges->peak > 0 || !isnan(gauges->package_watts.value)) &&
			  right - LIMIT_WIDTH >= HISTORY_COLUMN;
	int end = has_limits ? right - LIMIT_WIDTH : COLS - SHARES_WIDTH;
	double mib = gauges->bandwidth.value;
	struct buf text = {};

	if (isnan(mib))
		buf_text(&text, "not counted");
	else
		buf_printf(&text, "%.1f %s%s", mib < 1024 ? mib : mib / 1024,
			   mib < 1024 ? "MiB/s" : "GiB/s", gauges->bandwidth.doubtful ? "?" : "");
	draw_amount(0, "DRAM", &text);
	draw_history(0, gauges->bandwidths, gauges->nr, fmax(gauges->peak, 1), end);
	if (has_limits)
		draw_limits(gauges, end);
	for (int i = 0; i < NR_SHARES; i++)
		column = draw_figure(0, column, shares[i].title, &gauges->shares[i], 0);

	buf_printf(&text, "%.2f of %d", gauges->loads[HISTORY - 1], gauges->nr_cpus);
	draw_amount(1, "CPUs", &text);
	draw_history(1, gauges->loads, gauges->nr, MAX(gauges->nr_cpus, 1), end);
	column = draw_figure(1, right, "IPC", &gauges->ipc, 2);
	terminal_put(1, column, COLS, gauges->pmu, A_NORMAL, false);
	buf_free(&text);
}
