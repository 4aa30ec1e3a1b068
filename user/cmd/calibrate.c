// SPDX-License-Identifier: GPL-2.0
/* pstat-read --calibrate: measure what memory can move, print that, and keep it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "peak/loops.h"
#include "peak/workers.h"

#define PROGRESS_WIDTH	40

static void show_progress(int percent, const char *step)
{
	char line[PROGRESS_WIDTH + 1] = "";

	if (step)
		snprintf(line, sizeof(line), "Calibrating, %2d%%: %s", percent, step);
	fprintf(stderr, "\r%-*s%s", PROGRESS_WIDTH, line, step ? "" : "\r");
}

static void print_heading(const struct style *style)
{
	const char *comma = style->separator;

	if (comma)
		printf("node%scpus%s%s%s%s\n", comma, comma, DIRECTION_KEY(DIRECTION_READ), comma,
		       DIRECTION_KEY(DIRECTION_WRITE));
	else if (!style->json)
		printf("%-6s%6s%14s%14s\n", "Node", "CPUs", "Read MiB/s", "Write MiB/s");
}

/* NO_NODE is for all of them together. */
static void print_row(const struct style *style, int node, const struct throughput *throughput)
{
	double read = throughput->mib_per_s[DIRECTION_READ];
	double written = throughput->mib_per_s[DIRECTION_WRITE];
	const char *comma = style->separator;
	char *name = node == NO_NODE ? xstrdup(style->json ? "null" : comma ? "" : "all") :
				       xasprintf("%d", node);

	if (style->json)
		printf("{\"node\" : %s, \"cpus\" : %d, \"%s\" : %.0f, \"%s\" : %.0f}\n", name,
		       throughput->nr_cpus, DIRECTION_KEY(DIRECTION_READ), read,
		       DIRECTION_KEY(DIRECTION_WRITE), written);
	else if (comma)
		printf("%s%s%d%s%.0f%s%.0f\n", name, comma, throughput->nr_cpus, comma, read, comma,
		       written);
	else
		printf("%-6s%6d%14.0f%14.0f\n", name, throughput->nr_cpus, read, written);
	free(name);
}

static int print(const struct style *style, const struct calibration *calibration)
{
	print_heading(style);
	print_row(style, NO_NODE, &calibration->whole);
	for (int node = 0; node < MAX_NODES; node++)
		if (calibration->of_node[node].nr_cpus)
			print_row(style, node, &calibration->of_node[node]);
	return finish_stdout();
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

static int keep(const struct options *options, const struct workers *workers,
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
	bool watched = !options->quiet && isatty(STDERR_FILENO);
	struct calibration calibration;
	int status;

	if (options->verbose)
		note("%d threads go over %" PRIu64 " MiB each with %s; sysfs lists %" PRIu64
		     " MiB of caches", workers->nr, workers->mib, mem_loop_best()->name,
		     workers->cache_mib);
	if (measure_memory(workers, &calibration, watched ? show_progress : NULL))
		return EXIT_FAILURE;
	status = print(&options->style, &calibration);
	return keep(options, workers, &calibration) ?: status;
}

int cmd_calibrate(const struct options *options)
{
	struct workers workers;
	int status = workers_init(&workers) ? EXIT_FAILURE : calibrate_with(options, &workers);

	free(workers.list);
	return status;
}
