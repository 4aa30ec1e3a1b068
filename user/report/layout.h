/* SPDX-License-Identifier: GPL-2.0 */
/* The report of stat, record and report: a row per event or a column per metric, and the totals. */
#ifndef PSTAT_REPORT_LAYOUT_H
#define PSTAT_REPORT_LAYOUT_H

#include "aggr/result.h"
#include "report/report.h"

struct layout_options {
	enum toggle metric_only;
	bool intervals;		/* without them there are always totals */
	bool summary;
	bool no_csv_summary;
	bool timestamp;
	bool merges_hybrid;
	bool lists_runs;	/* --table */
	bool explains;
};

static inline bool layout_has_summary(const struct layout_options *options, int nr_runs)
{
	return !options->intervals || options->summary || options->explains || nr_runs > 1;
}

/* Whether metrics get a column each, where otherwise events get a row each. */
bool layout_has_columns(const struct layout_options *options, bool text, enum request request,
			bool by_task);

/* Each of these sinks takes its renderer over. @path is that of the output, for a message. */
struct sink *layout_sink(const struct layout_options *options, struct renderer *renderer,
			 const char *path);
/* A plot of the whole machine's intervals, which is rendered once, with the totals. */
struct sink *timeline_sink(struct renderer *renderer);
/* The stacks of the totals, for flame graph tools. */
struct sink *folded_sink(struct renderer *renderer);
/* Running totals as Prometheus's series, which are rendered at each flush. */
struct sink *export_sink(struct renderer *renderer);
/* The screen of --top, for a plan that is split by tasks, cgroups and CPUs. */
struct sink *top_sink(struct renderer *renderer, bool starts_with_code);
/* Act on a @key, or with 0 just draw again. */
void top_take_key(struct sink *sink, int key);
/* Whether it has come to want other samples since the last call, and then *@task, as source_ops.focus() takes it. */
bool top_changes_focus(struct sink *sink, const struct task_id **task);

#endif
