// SPDX-License-Identifier: GPL-2.0
/* pstat-read list: the events that -e takes here, and the ids of the metrics. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "cmd/commands.h"
#include "cmd/listing.h"
#include "core/generic.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/pmu.h"
#include "pmu/lookup.h"

static void add_line(struct listing *listing, const char *name, const char *kind,
		     const char *detail)
{
	listing_add(listing, (struct listed){ .name = name, .kind = kind, .detail = detail });
}

static void list_builtin(struct listing *listing)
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
	cpu = *machine_cpu();
	family = cores.nr ? family_of(&cpu) : NULL;
	for (const struct raw_event *raw = family ? family->events : NULL; raw && raw->name; raw++) {
		char *code = xasprintf("r%llx", (unsigned long long)raw->config);

		add_line(listing, raw->name, "raw", code);
		free(code);
	}
	free(cores.list);
}

static void list_pmu(struct listing *listing, const char *pmu)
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

static void list_own(struct listing *listing)
{
	const struct memory_driver *driver = memory_driver_find();
	struct metric_list metrics = {};
	struct names pmus;

	list_builtin(listing);
	for (enum flow flow = 0; driver && flow < NR_FLOWS; flow++)
		if (driver->events[flow][0])
			add_line(listing, flow_names[flow], "memory", driver->pmu);
	pmu_list(&pmus);
	for (int i = 0; i < pmus.nr; i++)
		list_pmu(listing, pmus.list[i]);
	names_free(&pmus);
	catalog_all_metrics(&metrics);
	for (int i = 0; i < metrics.nr; i++)
		add_line(listing, metrics.list[i].id, "metric", metric_title(&metrics.list[i]));
	metric_list_free(&metrics);
}

static void list_timers_and_tracepoints(struct listing *listing)
{
	struct names tracepoints;
	struct reason why;

	for (const char * const *name = timer_names; *name; name++)
		add_line(listing, *name, "timer", "in nanoseconds");
	if (tracepoints_find("*:*", &tracepoints, &why) && !strcmp(listing->filter, "tracepoint"))
		note("no tracepoints can be listed: %s", why.text);
	for (int i = 0; i < tracepoints.nr; i++)
		add_line(listing, tracepoints.list[i], "tracepoint", NULL);
	names_free(&tracepoints);
}

int cmd_list(const struct options *options)
{
	struct listing listing = { .filter = *options->operands ?: "", .json = options->style.json };
	bool has_headings;
	int err;

	list_own(&listing);
	has_headings = listing.nr;
	listing_flush(&listing, true);
	list_timers_and_tracepoints(&listing);
	err = list_vendor(&listing);
	listing_flush(&listing, !has_headings);
	return finish_stdout() ?: abs(err);
}
