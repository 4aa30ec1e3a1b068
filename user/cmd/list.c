// SPDX-License-Identifier: GPL-2.0
/* pstat-read list: the events that -e takes here, and the ids of the metrics. */
#include <libsmartcols.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"
#include "cli/args.h"
#include "cmd/commands.h"
#include "model/generic.h"
#include "platform/machine.h"
#include "platform/memory.h"
#include "platform/pmu.h"

static const char usage[] =
	"Usage: pstat-read list [TEXT]\n\n"
	"Lists the events that -e takes on this machine, and the metrics by their ids.\n"
	"With TEXT, only the lines that hold it.\n";

struct listing {
	struct libscols_table *table;
	const char *filter;
};

static void add_line(const struct listing *listing, const char *name, const char *kind,
		     const char *detail)
{
	const char * const cells[] = { name, kind, detail };
	struct libscols_line *line;
	bool wanted = false;

	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		wanted |= strcasestr(cells[i], listing->filter) != NULL;
	line = wanted ? scols_table_new_line(listing->table, NULL) : NULL;
	for (size_t i = 0; line && i < ARRAY_SIZE(cells); i++)
		scols_line_set_data(line, i, cells[i]);
}

static void list_builtin(const struct listing *listing)
{
	const struct family *family;
	struct generic_event event;
	struct cores cores = {};
	struct cpu_id cpu;

	pmu_find_cores(&cores);
	for (size_t n = 0; generic_nth(n, &event); n++) {
		char *detail = event.alias ? xasprintf("or %s", event.alias) : xstrdup("");

		if (event.type == PERF_TYPE_SOFTWARE)
			add_line(listing, event.name, "software", detail);
		else if (cores.nr)
			add_line(listing, event.name,
				 event.type == PERF_TYPE_HARDWARE ? "hardware" : "cache", detail);
		free(detail);
	}
	machine_cpu_id(&cpu);
	family = cores.nr ? family_of(&cpu) : NULL;
	for (const struct raw_event *raw = family ? family->events : NULL; raw && raw->name; raw++) {
		char *code = xasprintf("r%llx", (unsigned long long)raw->config);

		add_line(listing, raw->name, "raw", code);
		free(code);
	}
	free(cores.list);
}

static void list_pmu(const struct listing *listing, const char *pmu)
{
	struct names aliases;

	pmu_list_aliases(pmu, &aliases);
	for (int i = 0; i < aliases.nr; i++) {
		char *name = xasprintf("%s/%s/", pmu, aliases.list[i]);
		char *terms = sysfs_text(PMU_DIR "/%s/events/%s", pmu, aliases.list[i]);

		add_line(listing, name, "pmu", terms ?: "");
		free(terms);
		free(name);
	}
	names_free(&aliases);
}

static void list_all(const struct listing *listing)
{
	const struct memory_driver *driver = memory_driver_find();
	struct metric_list metrics = {};
	struct names pmus;

	list_builtin(listing);
	if (driver) {
		add_line(listing, MEMORY_READS, "memory", driver->pmu);
		add_line(listing, MEMORY_WRITES, "memory", driver->pmu);
	}
	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++)
		list_pmu(listing, pmus.list[i]);
	names_free(&pmus);
	catalog_all_metrics(&metrics);
	for (int i = 0; i < metrics.nr; i++)
		add_line(listing, metrics.list[i].id, "metric", metric_title(&metrics.list[i]));
	metric_list_free(&metrics);
}

int cmd_list(int argc, char **argv)
{
	static const struct option longs[] = { { "help", no_argument, NULL, 'h' }, {} };
	static const char * const headings[] = { "NAME", "KIND", "DETAIL" };
	int id = getopt_long(argc, argv, ":h", longs, NULL);
	struct listing listing;

	if (id == 'h') {
		fputs(usage, stdout);
		return finish_stdout();
	}
	if (id != -1 ? arg_bad_option(id, argv, longs) :
		       argc - optind > 1 && fail("list takes one text to look for"))
		return EXIT_USAGE;

	listing = (struct listing){ scols_new_table(), argv[optind] ?: "" };
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		scols_table_new_column(listing.table, headings[i], 0, 0);
	list_all(&listing);
	scols_print_table(listing.table);
	scols_unref_table(listing.table);
	return finish_stdout();
}
