// SPDX-License-Identifier: GPL-2.0
/*
 * Running totals in node_exporter's textfile format. All are counters in base
 * units, never rates or shares, so that any scrape period averages rightly.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/buffer.h"
#include "lib/path.h"
#include "output/prometheus.h"

#define MIB	(1024.0 * 1024.0)

enum export_id {
	X_MEMORY,
	X_LEVEL1,
	X_LEVEL2,
	X_EVENTS,
	X_EVENT_BYTES,
	X_EVENT_SECONDS,
	X_EVENT_JOULES,
	X_ENABLED,
	X_RUNNING,
	NR_EXPORTS,
};

static const struct export {
	const char *name;
	int decimals;
	const char *help;
} exports[NR_EXPORTS] = {
	[X_MEMORY] = { "pstat_memory_bytes_total", 0, "Bytes read from or written to DRAM." },
	[X_LEVEL1] = { "pstat_topdown_slots_total", 0, "Pipeline slots by level-1 category." },
	[X_LEVEL2] = { "pstat_topdown_level2_slots_total", 0,
		       "Pipeline slots by level-2 category." },
	[X_EVENTS] = { "pstat_events_total", 0, "Events, corrected for multiplexing." },
	[X_EVENT_BYTES] = { "pstat_event_bytes_total", 0, "Events that measure data." },
	[X_EVENT_SECONDS] = { "pstat_event_seconds_total", 9, "Events that measure time." },
	[X_EVENT_JOULES] = { "pstat_event_joules_total", 6, "Events that measure energy." },
	[X_ENABLED] = { "pstat_event_enabled_seconds_total", 9,
			"Time for which an event was enabled, summed over CPUs." },
	[X_RUNNING] = { "pstat_event_running_seconds_total", 9,
			"Time for which an event held a counter, summed over CPUs." },
};

/* The units of sysfs, in Prometheus's base units. */
static const struct unit {
	const char *name;
	enum export_id export;
	double factor;
} units[] = {
	{ "",		X_EVENTS,		1 },
	{ "Bytes",	X_EVENT_BYTES,		1 },
	{ "MiB",	X_EVENT_BYTES,		MIB },
	{ "ns",		X_EVENT_SECONDS,	1e-9 },
	{ "msec",	X_EVENT_SECONDS,	1e-3 },
	{ "Joules",	X_EVENT_JOULES,		1 },
};

struct total {
	double value;
	bool known;
};

struct series {
	enum export_id export;
	int source;		/* the index of a binding, or of an event from X_EVENTS on */
	double factor;
	char *labels;		/* all but the scope's */
	struct total *totals;	/* per scope */
};

struct prometheus {
	struct sink sink;
	const char *path;
	const struct view *view;
	bool ours;		/* the file at @path is one that this run wrote */
	struct series *series;
	int nr_series;
	u64 doubtful[NR_EXPORTS];	/* ns */
	u64 wall;
	bool changed;
	struct buf text;
};

static void add_label(struct buf *labels, const char *key, const char *value)
{
	struct buf printable = {};

	buf_label(&printable, value, 0);
	buf_printf(labels, "%s%s=\"", labels->len ? "," : "", key);
	for (const char *c = buf_string(&printable); *c; c++) {
		if (*c == '"' || *c == '\\')
			buf_char(labels, '\\');
		buf_char(labels, *c);
	}
	buf_char(labels, '"');
	buf_free(&printable);
}

static bool has_series(const struct prometheus *prom, enum export_id export, const char *labels)
{
	for (int i = 0; i < prom->nr_series; i++)
		if (prom->series[i].export == export && !strcmp(prom->series[i].labels, labels))
			return true;
	return false;
}

static void add_series(struct prometheus *prom, enum export_id export, int source, double factor,
		       const char *labels)
{
	char *unique = xstrdup(labels);

	/* An event may be named twice, and a repeated series spoils the whole scrape. */
	for (int copy = 2; has_series(prom, export, unique); copy++) {
		free(unique);
		unique = xasprintf("%s,copy=\"%d\"", labels, copy);
	}
	prom->series = xreallocarray(prom->series, prom->nr_series + 1, sizeof(*prom->series));
	prom->series[prom->nr_series++] = (struct series){
		.export = export,
		.source = source,
		.factor = factor,
		.labels = unique,
		.totals = xcalloc(prom->view->scopes.nr, sizeof(struct total)),
	};
}

static void add_category(struct prometheus *prom, int index)
{
	const struct binding *binding = &prom->view->metrics.bindings[index];
	const struct metric *metric = binding->metric;
	struct buf labels = {};

	add_label(&labels, "category", metric->id);
	if (binding->pmu->hybrid)
		add_label(&labels, "pmu", binding->pmu->name);
	if (binding->exclude & EXCLUDE_KERNEL)
		add_label(&labels, "mode", "user");
	else if (binding->exclude & EXCLUDE_USER)
		add_label(&labels, "mode", "kernel");
	add_series(prom, metric->level == 1 ? X_LEVEL1 : X_LEVEL2, index, 0.01,
		   buf_string(&labels));
	buf_free(&labels);
}

static const struct unit *find_unit(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(units[i].name, name))
			return &units[i];
	return NULL;
}

static void add_event(struct prometheus *prom, int index)
{
	const struct event *event = &prom->view->run->events[index];
	const struct unit *unit = find_unit(event->unit);
	struct buf labels = {};

	add_label(&labels, "event", event->name);
	add_series(prom, X_ENABLED, index, 1e-9, buf_string(&labels));
	add_series(prom, X_RUNNING, index, 1e-9, buf_string(&labels));
	if (!unit) {
		add_label(&labels, "unit", event->unit);
		unit = find_unit("");
	}
	add_series(prom, unit->export, index, unit->factor, buf_string(&labels));
	buf_free(&labels);
}

static void choose_series(struct prometheus *prom)
{
	const struct metrics *metrics = &prom->view->metrics;
	const struct run *run = prom->view->run;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];
		int index = binding_index(metrics, binding);

		if (!strcmp(binding->id, "read_mib"))
			add_series(prom, X_MEMORY, index, MIB, "direction=\"read\"");
		else if (!strcmp(binding->id, "write_mib"))
			add_series(prom, X_MEMORY, index, MIB, "direction=\"write\"");
		else if (binding->metric->level && binding->metric->level <= 2)
			add_category(prom, index);
		else if (binding->asked && metrics_find(metrics, binding->metric->id) == binding)
			note("--prometheus exports only counters, so not %s: compute it in a query, from its events",
			     binding->metric->id);
	}
	for (int i = 0; i < run->nr_events; i++) {
		const struct event *event = &run->events[i];

		if (metrics->event_shown[i] && !event->unsupported)
			add_event(prom, i);
	}
}

/* The collector reads only *.prom, so it never sees the file half written. */
static int write_file(const char *path, const struct buf *text, bool publish)
{
	char *temporary = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int err = fd < 0 ? -errno : 0;

	if (!err) {
		err = fchmod(fd, 0644) ? -errno : write_all(fd, text->data, text->len);
		if (close(fd) && !err)
			err = -errno;
		if (!err && publish && rename(temporary, path))
			err = -errno;
		if (err || !publish)
			unlink(temporary);
	}
	free(temporary);
	if (err)
		return fail("cannot write %s: %s; --prometheus needs room in a writable folder",
			    path, strerror(-err));
	return 0;
}

static int refuse_if_recorded_to(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return 0;
	err = refuse_held(path, fd);
	close(fd);
	return err;
}

static int prometheus_begin(struct sink *sink, const struct view *view)
{
	struct prometheus *prom = container_of(sink, struct prometheus, sink);
	struct stat old;

	if (!lstat(prom->path, &old) && !S_ISREG(old.st_mode))
		return fail("--prometheus would replace %s, which is not a regular file; %s",
			    prom->path, "name a file such as DIRECTORY/pstat.prom");
	if (refuse_if_recorded_to(prom->path))
		return -1;
	/* Write the file once now, so that a bad path is an error before anything is counted. */
	if (write_file(prom->path, &prom->text, false))
		return -1;
	prom->view = view;
	choose_series(prom);
	return 0;
}

/* The next three add one scope's interval to @total, and return whether it was sound. */
static bool count_memory(struct total *total, double factor, const struct figure *figure,
			 const struct value *value)
{
	if (!(value->flags & VALUE_PRESENT) && isnan(figure->value))
		return true;
	if (!isnan(figure->value)) {
		total->value += figure->value * factor;
		total->known = true;
	}
	/* A frozen total would read as an idle machine. */
	if (value->flags & READING_DEAD)
		total->known = false;
	return !isnan(figure->value) && !figure->doubtful;
}

static bool count_event(struct total *total, const struct series *series,
			const struct event *event, const struct value *value, bool unsound)
{
	double amount = value_amount(value, event);

	if (!(value->flags & VALUE_PRESENT))
		return true;
	if (series->export == X_ENABLED)
		amount = wide_to_double(value->enabled);
	else if (series->export == X_RUNNING)
		amount = wide_to_double(value->running);
	total->value += amount * series->factor;
	total->known = (total->known || value_counted(value)) && !(value->flags & READING_DEAD);
	return series->export >= X_ENABLED || (value_counted(value) && !unsound);
}

/*
 * A doubtful share may be negative, and a counter cannot carry a mark. With such a
 * share, or an unknown one, the whole level sits this interval out and keeps its ratios.
 */
static bool count_slots(struct total *total, const struct series *series,
			const struct metrics *metrics, const struct figure *figures)
{
	const struct binding *own = &metrics->bindings[series->source];
	const struct figure *figure = &figures[series->source];

	if (isnan(figure->value))
		return true;
	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *other = &metrics->bindings[i];

		if (other->context == own->context && other->metric->level == own->metric->level &&
		    (figures[i].doubtful || isnan(figures[i].value)))
			return false;
	}
	total->value += fmax(figure->value, 0) * figure->slots * series->factor;
	total->known = true;
	return true;
}

static bool count(const struct view *view, const struct series *series,
		  const struct result *result, size_t scope)
{
	const struct value *values = &result->interval->values[scope * view->run->nr_events];
	const struct figure *figures = &result->figures[scope * view->metrics.nr];
	struct total *total = &series->totals[scope];
	int source = series->source;

	if (series->export >= X_EVENTS)
		return count_event(total, series, &view->run->events[source], &values[source],
				   value_unsound(&view->metrics, &values[source],
						 result->interval->duration));
	if (series->export == X_MEMORY)
		return count_memory(total, series->factor, &figures[source],
				    &values[view->metrics.bindings[source].event]);
	return count_slots(total, series, &view->metrics, figures);
}

static int prometheus_interval(struct sink *sink, const struct result *result)
{
	struct prometheus *prom = container_of(sink, struct prometheus, sink);
	bool doubtful[NR_EXPORTS] = {};

	for (int i = 0; i < prom->nr_series; i++)
		for (int scope = 0; scope < prom->view->scopes.nr; scope++)
			if (!count(prom->view, &prom->series[i], result, scope))
				doubtful[prom->series[i].export] = true;
	for (int export = 0; export < NR_EXPORTS; export++)
		if (doubtful[export])
			prom->doubtful[export] += result->interval->duration;
	prom->wall = result->interval->wall;
	prom->changed = true;
	return 0;
}

static void print_heading(struct buf *text, const char *name, const char *type, const char *help)
{
	buf_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Returns whether the export has any known series. */
static bool print_export(struct prometheus *prom, enum export_id id)
{
	const struct scopes *scopes = &prom->view->scopes;
	const struct export *export = &exports[id];
	struct buf *text = &prom->text;
	bool any = false;

	for (int i = 0; i < prom->nr_series; i++) {
		const struct series *series = &prom->series[i];

		for (int scope = 0; series->export == id && scope < scopes->nr; scope++) {
			if (!series->totals[scope].known)
				continue;
			if (!any)
				print_heading(text, export->name, "counter", export->help);
			any = true;
			buf_printf(text, "%s{%s", export->name, series->labels);
			if (scopes->aggr != AGGR_GLOBAL)
				buf_printf(text, ",%s=\"%s\"", aggr_names[scopes->aggr],
					   scopes->list[scope].name);
			buf_printf(text, "} %.*f\n", export->decimals, series->totals[scope].value);
		}
	}
	return any;
}

static void print_totals(struct prometheus *prom)
{
	static const char doubtful[] = "pstat_doubtful_seconds_total";
	static const char updated[] = "pstat_last_update_timestamp_seconds";
	struct buf *text = &prom->text;
	bool shown[NR_EXPORTS], any = false;

	text->len = 0;
	for (int id = 0; id < NR_EXPORTS; id++)
		shown[id] = print_export(prom, id);
	for (int id = 0; id < X_ENABLED; id++) {
		if (!shown[id] && !prom->doubtful[id])
			continue;
		if (!any)
			print_heading(text, doubtful, "counter",
				      "Time in which some series of a metric could not be relied on.");
		any = true;
		buf_printf(text, "%s{metric=\"%s\"} %.9f\n", doubtful, exports[id].name,
			   (double)prom->doubtful[id] / 1e9);
	}
	print_heading(text, updated, "gauge", "When the counters were last read.");
	buf_printf(text, "%s %.3f\n", updated, (double)prom->wall / 1e9);
}

static int prometheus_flush(struct sink *sink)
{
	struct prometheus *prom = container_of(sink, struct prometheus, sink);

	if (!prom->changed)
		return 0;
	prom->changed = false;
	print_totals(prom);
	if (write_file(prom->path, &prom->text, true))
		return -1;
	prom->ours = true;
	return 0;
}

static int prometheus_close(struct sink *sink)
{
	struct prometheus *prom = container_of(sink, struct prometheus, sink);
	int err = 0;

	if (prom->ours && unlink(prom->path) && errno != ENOENT)
		err = fail("cannot remove %s: %s", prom->path, strerror(errno));
	for (int i = 0; i < prom->nr_series; i++) {
		free(prom->series[i].labels);
		free(prom->series[i].totals);
	}
	free(prom->series);
	buf_free(&prom->text);
	free(prom);
	return err;
}

static const struct sink_ops prometheus_ops = {
	.begin = prometheus_begin,
	.interval = prometheus_interval,
	.flush = prometheus_flush,
	.close = prometheus_close,
};

struct sink *prometheus_sink(const char *path, bool handed_over)
{
	struct prometheus *prom = xcalloc(1, sizeof(*prom));

	prom->sink.ops = &prometheus_ops;
	prom->path = path;
	prom->ours = handed_over;
	return &prom->sink;
}

void prometheus_hand_over(struct sink *sink)
{
	container_of(sink, struct prometheus, sink)->ours = false;
}
