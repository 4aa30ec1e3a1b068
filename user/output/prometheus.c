// SPDX-License-Identifier: GPL-2.0
/* Keeping a file of series up to date, in node_exporter's textfile format. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/path.h"
#include "output/prometheus.h"
#include "output/seats.h"

struct prometheus {
	struct sink sink;
	const char *path;
	bool ours;		/* the file at @path is one that this run wrote */
	struct series_set series;
	struct seats *seats;	/* with --by */
	u64 doubtful[NR_EXPORTS];	/* ns */
	const struct binding *of_peak;	/* or NULL */
	double *percents;	/* of the peak, per scope, in the last interval; NAN if doubtful */
	u64 wall;
	bool changed;
	struct buf text;
};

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

static void label_scope(struct series_set *series, int index)
{
	const struct scopes *scopes = &series->view->scopes;
	const char *cgroup = scope_cgroup(scopes, series->view->plan, index);
	struct buf labels = {}, printable = {};

	if (scopes->aggr != AGGR_GLOBAL)
		export_add_label(&labels, aggr_names[scopes->aggr], scopes->list[index].name);
	if (cgroup) {
		export_add_label(&labels, "cgroup", cgroup);
		buf_label(&printable, cgroup, 0);
		/* Two names may differ only in what cannot be printed. */
		if (strcmp(buf_string(&printable), cgroup) != 0)
			buf_printf(&labels, ",index=\"%d\"", scopes->list[index].id.cgroup);
	}
	series_assign(series, index, buf_string(&labels));
	buf_free(&printable);
	buf_free(&labels);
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
	series_init(&prom->series, view, view->scopes.nr);
	for (int scope = 0; scope < view->scopes.nr; scope++)
		label_scope(&prom->series, scope);
	prom->of_peak = metrics_find(&view->metrics, "percent_of_peak");
	/* The file is the same whether or not a terminal is printed to as well. */
	if (prom->of_peak && !prom->of_peak->asked && !prom->of_peak->flagged)
		prom->of_peak = NULL;
	prom->percents = xcalloc(view->scopes.nr, sizeof(*prom->percents));
	if (view->by)
		prom->seats = seats_new(view->rosters[view->by]);
	return 0;
}

static int prometheus_interval(struct sink *sink, const struct result *result)
{
	struct prometheus *prom = container_of(sink, struct prometheus, sink);
	unsigned int unsound = 0;

	for (int scope = 0; scope < prom->series.nr_slots; scope++)
		unsound |= series_count(&prom->series, result, scope, scope);
	for (int id = 0; id < NR_EXPORTS; id++)
		if (unsound & BIT(id))
			prom->doubtful[id] += result->interval->duration;
	for (int scope = 0; prom->of_peak && scope < prom->series.nr_slots; scope++) {
		const struct metric_value *figure =
			result_figure(prom->series.view, result, scope, prom->of_peak);

		prom->percents[scope] = figure->doubtful ? NAN : figure->value;
	}
	if (prom->seats)
		seats_count(prom->seats);
	prom->wall = result->interval->wall;
	prom->changed = true;
	return 0;
}

static void print_gauge(struct prometheus *prom, const char *name, int scope, double value)
{
	const char *labels = prom->series.slots[scope];

	if (!isnan(value))
		buf_printf(&prom->text, "%s{basis=\"%s\"%s%s} %.3f\n", name,
			   peak_basis_words[prom->series.view->plan->machine.peak.basis], *labels ? "," : "",
			   labels, value);
}

static void print_peak(struct prometheus *prom)
{
	static const char peak[] = "pstat_memory_peak_bytes_per_second";
	static const char percent[] = "pstat_memory_percent_of_peak";
	const struct scopes *scopes = &prom->series.view->scopes;

	export_print_heading(&prom->text, peak, "gauge", "The most that DRAM can move.");
	for (int i = 0; i < scopes->nr; i++)
		print_gauge(prom, peak, i, scopes->list[i].peak * BYTES_PER_MIB);
	export_print_heading(&prom->text, percent, "gauge",
			     "DRAM traffic in the last interval, unless it or the peak is doubtful.");
	for (int i = 0; i < scopes->nr; i++)
		print_gauge(prom, percent, i, prom->percents[i]);
}

static void print_totals(struct prometheus *prom)
{
	static const char doubtful[] = "pstat_doubtful_seconds_total";
	static const char updated[] = "pstat_last_update_timestamp_seconds";
	struct buf *text = &prom->text;
	unsigned int shown;
	bool any = false;

	text->len = 0;
	shown = series_print(&prom->series, text);
	for (int id = 0; id < X_ENABLED; id++) {
		if (!(shown & BIT(id)) && !prom->doubtful[id])
			continue;
		if (!any)
			export_print_heading(text, doubtful, "counter",
					     "Time in which some series of a metric could not be relied on.");
		any = true;
		buf_printf(text, "%s{metric=\"%s\"} %.9f\n", doubtful, export_name(id),
			   (double)prom->doubtful[id] / 1e9);
	}
	if (prom->of_peak)
		print_peak(prom);
	if (prom->seats)
		seats_print(prom->seats, text);
	export_print_heading(text, updated, "gauge", "When the counters were last read.");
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
	seats_free(prom->seats);
	free(prom->percents);
	series_free(&prom->series);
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
