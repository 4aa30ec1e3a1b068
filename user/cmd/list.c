// SPDX-License-Identifier: GPL-2.0
/* pstat-read list: the events that -e takes here, and the ids of the metrics. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "cmd/commands.h"
#include "core/generic.h"
#include "pmu/lookup.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/pmu.h"
#include "render/printer.h"

#define INDENT	8

/* The filter searches those up to GROUPS. */
enum { NAME, KIND, DETAIL, DESCRIPTION, GROUPS, PMU, ENCODING, FORMULA, NR_FIELDS };

#define SHOWN(title, width) \
	.forms = { FORM(title, width, 0) }, .priority = PRIORITY_PINNED, .flags = COLUMN_LEFT

static const struct column columns[NR_FIELDS] = {
	[NAME] = { .key = "name", SHOWN("NAME", 0) },
	[KIND] = { .key = "kind", SHOWN("KIND", 0) },
	/* It runs on to the end of the line, so it need not be measured. */
	[DETAIL] = { .key = "detail", SHOWN("DETAIL", 1) },
	[DESCRIPTION] = { .key = "description" },
	[GROUPS] = { .key = "groups" },
	[PMU] = { .key = "pmu" },
	[ENCODING] = { .key = "encoding" },
	[FORMULA] = { .key = "formula" },
};

struct listing {
	const char *filter;
	struct renderer *renderer;
	struct report report;
	struct table table;
	bool paragraphs;	/* instead of the table */
	bool failed;		/* to write */
	int nr;			/* entries so far */

	struct plan plan;	/* with only the CPU and its cores */
	struct names pmus;
	struct vendor *vendor;
};

static bool is_wanted(const struct listing *listing, const char * const *fields)
{
	for (int i = NAME; i <= GROUPS; i++)
		if (fields[i] && strcasestr(fields[i], listing->filter))
			return true;
	return false;
}

/* Print the entries so far. The first of them all have the headings. */
static void flush(struct listing *listing)
{
	if (listing->table.nr_cells)
		report_table(&listing->report, &listing->table);
	listing->failed |= report_render(&listing->report, listing->renderer) < 0;
	if (listing->nr)
		listing->table.headings = HEADINGS_NONE;
}

/* With one blank between its words. To be freed. */
static char *on_one_line(const char *text)
{
	char *line = xstrdup(text), *end = line;

	if (!strchr(text, '\n') && !strstr(text, "  "))
		return line;
	for (text += strspn(text, "\n "); *text; text += strspn(text, "\n ")) {
		size_t len = strcspn(text, "\n ");

		if (end > line)
			*end++ = ' ';
		end = mempcpy(end, text, len);
		text += len;
	}
	*end = '\0';
	return line;
}

static void add_text(struct listing *listing, const char * const *fields)
{
	char *detail = on_one_line(fields[DETAIL] ?: "");

	if (listing->paragraphs) {
		struct buf *out = report_text(&listing->report);

		buf_printf(out, "%s  (%s)\n", fields[NAME], fields[KIND]);
		if (*detail) {
			buf_spaces(out, INDENT);
			buf_label(out, detail, 0);
			buf_char(out, '\n');
		}
	} else {
		struct cell *row = table_add_row(&listing->table);

		row[NAME] = table_printf(&listing->table, "%s", fields[NAME]);
		row[KIND] = cell_text(fields[KIND]);
		row[DETAIL] = table_printf(&listing->table, "%s", detail);
	}
	free(detail);
}

/* Any of the @fields but the first two may be NULL. */
static void add_entry(struct listing *listing, const char * const fields[NR_FIELDS])
{
	if (!is_wanted(listing, fields))
		return;
	listing->nr++;
	if (listing->renderer->format == FORMAT_TEXT) {
		add_text(listing, fields);
		return;
	}
	for (int i = 0; i < NR_FIELDS; i++)
		table_put(&listing->table, cell_text(i == DETAIL ? fields[i] ?: "" : fields[i]));
	flush(listing);
}

static void add_line(struct listing *listing, const char *name, const char *kind,
		     const char *detail)
{
	const char *fields[NR_FIELDS] = { name, kind, detail };

	add_entry(listing, fields);
}

static void list_builtin(struct listing *listing)
{
	bool has_cores = listing->plan.machine.cores.nr;
	const struct family *family = has_cores ? family_of(&listing->plan.machine.cpu) : NULL;
	struct generic_event event;

	for (size_t n = 0; generic_nth(n, &event); n++) {
		char *detail = event.alias ? xasprintf("or %s", event.alias) : NULL;

		if (event.type == PERF_TYPE_SOFTWARE)
			add_line(listing, event.name, "software", detail);
		else if (has_cores)
			add_line(listing, event.name,
				 event.type == PERF_TYPE_HARDWARE ? "hardware" : "cache", detail);
		free(detail);
	}
	for (const struct raw_event *raw = family ? family->events : NULL; raw && raw->name; raw++) {
		char *code = xasprintf("r%llx", (unsigned long long)raw->config);

		add_line(listing, raw->name, "raw", code);
		free(code);
	}
}

static void list_pmu(struct listing *listing, const char *pmu)
{
	struct names aliases;

	pmu_list_aliases(pmu, &aliases);
	for (int i = 0; i < aliases.nr; i++) {
		char *name = xasprintf("%s/%s/", pmu, aliases.list[i]);
		char *terms = sysfs_text(PMU_DIR "/%s/events/%s", pmu, aliases.list[i]);

		add_line(listing, name, "pmu", terms);
		free(terms);
		free(name);
	}
	names_free(&aliases);
}

static void list_own(struct listing *listing)
{
	const struct memory_driver *driver = memory_driver_find();
	struct metric_list metrics = {};

	list_builtin(listing);
	for (enum flow flow = 0; driver && flow < NR_FLOWS; flow++)
		if (driver->events[flow][0])
			add_line(listing, flow_names[flow], "memory", driver->pmu);
	for (int i = 0; i < listing->pmus.nr; i++)
		list_pmu(listing, listing->pmus.list[i]);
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

static bool is_on_a_pmu(const struct listing *listing, const struct entry *entry)
{
	for (int i = 0; i < listing->pmus.nr; i++)
		if (alias_is_for(&listing->plan, entry, listing->pmus.list[i]))
			return true;
	return false;
}

/* Both kinds of core may have one name, and the table needs it once. */
static bool repeats_a_name(const struct listing *listing, const struct entries *entries,
			   const struct entry *entry)
{
	int at = 0;

	return listing->renderer->format == FORMAT_TEXT && listing->plan.machine.cores.nr > 1 &&
	       entries_next(entries, span_of(entry->name), &at) != entry;
}

static void list_event(struct listing *listing, const struct entry *entry)
{
	char *name = lower_case(xstrdup(entry->name)), *terms = NULL, pmu[MAX_UNIT];
	const char *fields[NR_FIELDS] = {
		name, "vendor", entry_description(entry, false), entry_description(entry, true),
	};

	if (is_wanted(listing, fields) && is_on_a_pmu(listing, entry) &&
	    !repeats_a_name(listing, &listing->vendor->events, entry)) {
		entry_pmu(entry, pmu);
		terms = entry_terms(listing->vendor, entry);
		fields[PMU] = *pmu ? pmu : listing->plan.machine.cores.list->name;
		fields[ENCODING] = terms;
		add_entry(listing, fields);
	}
	free(terms);
	free(name);
}

/* Returns whether it is for this machine. */
static bool list_metric(struct listing *listing, const struct entry *entry)
{
	char *name = lower_case(xstrdup(entry->name));
	char *formula = errata_formula(entry->name, entry_field(entry, "MetricExpr"));
	bool applies = !entry_field(entry, "Compat") || is_on_a_pmu(listing, entry);
	const char *fields[NR_FIELDS] = {
		[NAME] = name,
		[KIND] = "metric",
		[DETAIL] = entry_description(entry, false),
		[DESCRIPTION] = entry_description(entry, true),
		[GROUPS] = entry_field(entry, "MetricGroup"),
		[PMU] = entry_field(entry, "Unit"),
		[FORMULA] = formula,
	};

	if (applies && !catalog_node(name) && !catalog_is_general(name) &&
	    !repeats_a_name(listing, &listing->vendor->metrics, entry))
		add_entry(listing, fields);
	free(formula);
	free(name);
	return applies;
}

static int by_name(const void *a, const void *b)
{
	return strcasecmp(*(char * const *)a, *(char * const *)b);
}

static void list_metrics(struct listing *listing)
{
	const struct entries *metrics = &listing->vendor->metrics;
	struct names groups = {};

	for (int i = 0; i < metrics->nr; i++) {
		const char *rest = entry_field(metrics->list[i], "MetricGroup");

		for (bool applies = list_metric(listing, metrics->list[i]);
		     applies && rest && *rest;) {
			struct span word = next_item(&rest, ';');
			char *group = xstrndup(word.at, word.len);

			if (*group && names_find(&groups, group) < 0)
				names_add(&groups, group);
			free(group);
		}
	}
	if (groups.nr)
		qsort(groups.list, groups.nr, sizeof(*groups.list), by_name);
	for (int i = 0; i < groups.nr; i++)
		add_line(listing, groups.list[i], "group", "metrics that -M takes together");
	names_free(&groups);
}

/* Returns 0, or -1 after printing an error. */
static int list_vendor(struct listing *listing)
{
	struct vendor *vendor = vendor_of(&listing->plan.machine.cpu);

	listing->vendor = vendor;
	vendor_read_more(vendor, "");
	for (int i = 0; !vendor->broken && i < vendor->events.nr; i++)
		list_event(listing, vendor->events.list[i]);
	if (!vendor->broken)
		list_metrics(listing);
	if (!listing->nr && !vendor->folder && !vendor->broken && strpbrk(listing->filter, "._"))
		note("nothing is listed for '%s'; %s", listing->filter, vendor->absence.text);
	return vendor->broken ? -1 : 0;
}

int cmd_list(const struct options *options)
{
	struct listing listing = {
		.filter = *options->operands ?: "",
		.renderer = printer_for(&options->style, STDOUT_FILENO),
		.table.headings = HEADINGS_ALWAYS,
	};
	int err;

	if (!listing.renderer)
		return EXIT_FAILURE;
	table_add_columns(&listing.table, columns, NR_FIELDS);
	plan_init(&listing.plan);
	listing.plan.machine.cpu = *machine_cpu();
	pmu_find_cores(&listing.plan.machine.cores);
	pmu_list(&listing.pmus);

	list_own(&listing);
	flush(&listing);
	/* The rest have far longer names and details: too long to stand side by side on a terminal. */
	listing.paragraphs = listing.renderer->width;
	list_timers_and_tracepoints(&listing);
	err = list_vendor(&listing);
	flush(&listing);

	names_free(&listing.pmus);
	plan_free(&listing.plan);
	table_free(&listing.table);
	report_free(&listing.report);
	return renderer_close(listing.renderer) < 0 || listing.failed || err ? EXIT_FAILURE :
									       EXIT_SUCCESS;
}
