// SPDX-License-Identifier: GPL-2.0
/* pstat-read --calibrate: measure what memory can move, print that, and keep it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "peak/loops.h"
#include "peak/workers.h"
#include "render/printer.h"

#define PROGRESS_WIDTH	40

static void show_progress(int percent, const char *step)
{
	char line[PROGRESS_WIDTH + 1] = "";

	if (step)
		snprintf(line, sizeof(line), "Calibrating, %2d%%: %s", percent, step);
	fprintf(stderr, "\r%-*s%s", PROGRESS_WIDTH, line, step ? "" : "\r");
}

/* NO_NODE is for all of them together. */
static void add_row(struct table *table, int node, const struct throughput *throughput)
{
	table_put(table, node == NO_NODE ? cell_text("all") : cell_integer(node));
	table_put(table, node == NO_NODE ? UNKNOWN_CELL : cell_integer(node));
	table_put(table, cell_integer(throughput->nr_cpus));
	table_put(table, cell_number(throughput->mib_per_s[DIRECTION_READ], 0, 0));
	table_put(table, cell_number(throughput->mib_per_s[DIRECTION_WRITE], 0, 0));
}

static int print(const struct style *style, const struct calibration *calibration)
{
	const struct column columns[] = {
		{ .forms = { FORM("Node", 6, 0) }, .flags = COLUMN_LEFT },
		{ .key = "node" },
		{ "cpus", .forms = { FORM("CPUs", 4, 0) }, .flags = COLUMN_PLAIN },
		{ DIRECTION_KEY(DIRECTION_READ), .forms = { FORM("Read MiB/s", 12, 0) } },
		{ DIRECTION_KEY(DIRECTION_WRITE), .forms = { FORM("Write MiB/s", 12, 0) } },
	};
	struct table table = { .headings = HEADINGS_ALWAYS };
	struct report report = {};
	int status;

	table_add_columns(&table, columns, ARRAY_SIZE(columns));
	add_row(&table, NO_NODE, &calibration->whole);
	for (int node = 0; node < MAX_NODES; node++)
		if (calibration->of_node[node].nr_cpus)
			add_row(&table, node, &calibration->of_node[node]);
	report_table(&report, &table);
	status = print_report(style, &report);
	table_free(&table);
	return status;
}

/* Other work can only lower the rates, so of two disturbed results the higher is the better. */
static bool is_worse_than_cached(const struct calibration *calibration)
{
	struct calibration cached;
	struct reason why;

	return calibration->disturbed && !peak_cache_load(&cached, &why) &&
	       (!cached.disturbed ||
		cached.whole.mib_per_s[DIRECTION_READ] > calibration->whole.mib_per_s[DIRECTION_READ]);
}

static int save(const struct options *options, const struct workers *workers,
		const struct calibration *calibration)
{
	char *path;

	if (*workers->partial.text) {
		note("this is not the machine's peak%s, since %s",
		     options->no_save ? "" : " and is not kept", workers->partial.text);
		return options->no_save ? EXIT_SUCCESS : EXIT_FAILURE;
	}
	if (options->no_save)
		return EXIT_SUCCESS;
	if (is_worse_than_cached(calibration)) {
		note("these figures are not kept, since the earlier calibration was less disturbed");
		return EXIT_FAILURE;
	}
	path = peak_cache_save(calibration);
	if (!path)
		return EXIT_FAILURE;
	if (!options->quiet)
		note("saved in %s", path);
	free(path);
	return EXIT_SUCCESS;
}

static int calibrate_with(const struct options *options, const struct workers *workers)
{
	bool shows_progress = !options->quiet && isatty(STDERR_FILENO);
	struct calibration calibration;
	int status;

	if (options->verbose)
		note("%d threads go over %" PRIu64 " MiB each with %s; sysfs lists %" PRIu64
		     " MiB of caches", workers->nr, workers->mib, mem_loop_best()->name,
		     workers->cache_mib);
	if (measure_memory(workers, &calibration, shows_progress ? show_progress : NULL))
		return EXIT_FAILURE;
	status = print(&options->style, &calibration);
	return save(options, workers, &calibration) ?: status;
}

int cmd_calibrate(const struct options *options)
{
	struct workers workers;
	int status = workers_init(&workers) ? EXIT_FAILURE : calibrate_with(options, &workers);

	free(workers.list);
	return status;
}
