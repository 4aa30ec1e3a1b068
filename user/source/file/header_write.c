// SPDX-License-Identifier: GPL-2.0
/* Writing a recording's header. */
#include <stdlib.h>

#include "pstat_version.h"
#include "source/file/format.h"
#include "source/file/header.h"

const char * const request_words[] = {
	[REQUEST_EVENTS] = "events", [REQUEST_DEFAULT] = "default", [REQUEST_TOPDOWN] = "topdown",
	[REQUEST_METRICS] = "metrics", [REQUEST_NOTHING] = "nothing", NULL
};

const char * const target_kind_words[] = {
	[TARGET_CPUS] = "cpus", [TARGET_TASK] = "task", [TARGET_CGROUP] = "cgroup",
	[TARGET_RESCTRL] = "resctrl", [TARGET_CHANNEL] = "channel", [TARGET_OTHER] = NULL
};

/* In the order of the METRIC_* bits. */
const char * const metric_flag_words[] = {
	"percent", "restates", "each_event", "helper", "on_request", "not_in_table", "users",
	"good", "whole_cores", "smt_only", "vendors", "of_peak", NULL
};

/* In the order of the GROUP_* bits. */
const char * const extra_words[] = { "rates", "peak", "power", "busy", NULL };

/* Each value is followed by a comma, which the bracket after the last one replaces. */
static void close_with(struct buf *buf, const char *bracket)
{
	if (buf->data[buf->len - 1] == ',')
		buf->len--;
	buf_text(buf, bracket);
}

static void put_text(struct buf *buf, const char *key, const char *text)
{
	buf_printf(buf, "\"%s\":", key);
	if (text)
		buf_json(buf, text);
	else
		buf_text(buf, "null");
	buf_char(buf, ',');
}

static void put_int(struct buf *buf, const char *key, long value)
{
	buf_printf(buf, "\"%s\":%ld,", key, value);
}

static void put_bool(struct buf *buf, const char *key, bool value)
{
	buf_printf(buf, "\"%s\":%s,", key, value ? "true" : "false");
}

static void put_double(struct buf *buf, const char *key, double value)
{
	if (isfinite(value))
		buf_printf(buf, "\"%s\":%.17g,", key, value);
	else
		put_text(buf, key, NULL);
}

/* The word of each bit that is set. */
static void put_bits(struct buf *buf, const char *key, const char * const *words, unsigned int bits)
{
	buf_printf(buf, "\"%s\":[", key);
	for (int i = 0; words[i]; i++)
		if (bits & BIT(i))
			buf_printf(buf, "\"%s\",", words[i]);
	close_with(buf, "],");
}

static void put_peak(struct buf *buf, const struct plan_peak *peak)
{
	int nr = MAX_PEAK_SOCKETS;

	while (nr && peak->of_socket[nr - 1] <= 0)
		nr--;
	buf_text(buf, "\"peak\":{");
	put_text(buf, "basis", peak_basis_words[peak->basis]);
	put_double(buf, "mib_per_s", peak->mib_per_s);
	buf_text(buf, "\"sockets\":[");
	for (int i = 0; i < nr; i++)
		buf_printf(buf, "%.17g,", peak->of_socket[i]);
	close_with(buf, "]},");
}

static void put_machine(struct buf *buf, const struct plan *plan)
{
	put_text(buf, "cpu_vendor", plan->machine.cpu.vendor);
	put_text(buf, "cpu_name", plan->machine.cpu.name);
	put_int(buf, "cpu_family", plan->machine.cpu.family);
	put_int(buf, "cpu_model", plan->machine.cpu.model);
	put_int(buf, "cpu_stepping", plan->machine.cpu.stepping);
	if (plan->machine.cpu.midr)
		put_int(buf, "cpu_midr", (long)plan->machine.cpu.midr);
	if (plan->machine.cpu.no_perf_metrics)
		put_bool(buf, "no_perf_metrics", true);
	put_bool(buf, "smt", plan->machine.smt);
	put_bool(buf, "only_level1", plan->machine.only_level1);
	buf_text(buf, "\"cores\":[");
	for (int i = 0; i < plan->machine.cores.nr; i++) {
		buf_char(buf, '{');
		put_text(buf, "name", plan->machine.cores.list[i].name);
		put_bool(buf, "hybrid", plan->machine.cores.list[i].hybrid);
		put_bool(buf, "small", plan->machine.cores.list[i].small);
		close_with(buf, "},");
	}
	close_with(buf, "],\"constants\":{");
	for (int i = 0; i < plan->machine.constants.names.nr; i++)
		put_double(buf, plan->machine.constants.names.list[i], plan->machine.constants.values[i]);
	close_with(buf, "},");
}

static void put_known(struct buf *buf, const char *key, int id)
{
	if (id >= 0)
		put_int(buf, key, id);
}

static void put_owner(struct buf *buf, const struct task_id *owner)
{
	put_text(buf, "owner", task_kind_names[owner->kind]);
	put_known(buf, "pid", owner->pid ?: -1);
	put_known(buf, "tid", owner->tid ?: -1);
	put_text(buf, "name", owner->name);
}

static void put_target(struct buf *buf, int version, const struct target *target)
{
	buf_char(buf, '{');
	put_known(buf, "cpu", target->id.cpu);
	put_known(buf, "socket", target->id.socket);
	put_known(buf, "die", target->id.die);
	put_known(buf, "core", target->id.core);
	put_known(buf, "node", target->id.node);
	if (target->id.cache_level) {
		put_int(buf, "cache_level", target->id.cache_level);
		put_known(buf, "cache", target->id.cache);
		put_known(buf, "cluster", target->id.cluster);
	}
	if (version > 1) {
		put_text(buf, "kind", target_kind_words[target->kind]);
		if (target->id.cgroup)
			put_int(buf, "cgroup", target->id.cgroup);
		if (target->task.kind)
			put_owner(buf, &target->task);
		if (target->of_task)
			put_bool(buf, "detail", true);
		if (target->nr_cpus) {
			put_int(buf, "nr_cpus", target->nr_cpus);
			put_bool(buf, "half_core", target->half_core);
		}
		buf_text(buf, "\"counters\":[");
		for_each_counter(counter, target)
			buf_printf(buf, "[%d,%u,%u],", counter->event, counter->cpus,
				   counter->parts);
		close_with(buf, "]");
	}
	close_with(buf, "},");
}

void header_write_target(struct buf *buf, const struct target *target)
{
	put_target(buf, RECORDING_VERSION, target);
	buf->len--;
}

void header_write_name(struct buf *buf, const struct target *target)
{
	buf_char(buf, '{');
	put_text(buf, "name", task_id_name(&target->task));
	close_with(buf, "}");
}

void header_write_mark(struct buf *buf, const struct mark *mark)
{
	buf_char(buf, '{');
	put_text(buf, "name", mark->name);
	if (mark->overrun)
		put_bool(buf, "overrun", true);
	if (mark->lost)
		put_bool(buf, "lost", true);
	put_int(buf, "cost", (long)mark->cost);
	close_with(buf, "}");
}

static void put_event(struct buf *buf, int version, const struct plan *plan, int index)
{
	const struct event *event = &plan->events[index];

	buf_char(buf, '{');
	put_text(buf, "name", event->name);
	put_text(buf, "meaning", event->spelling);
	put_text(buf, "unit", event->unit);
	/* Readers refuse a scale that looks like a whole number. */
	buf_printf(buf, "\"scale\":%.17e,", event->scale);
	put_int(buf, "head", event->head);
	put_int(buf, "twin", event->twin);
	put_bool(buf, "supported", !event->unsupported);
	if (event->pass)
		put_int(buf, "pass", event->pass);
	if (event->paced)
		put_text(buf, "paced_by", aggr_keys[plan->paced_by].name);
	if (version == 1) {
		buf_text(buf, "\"places\":[");
		for (int i = 0; i < plan->targets.nr; i++)
			if (target_counter(&plan->targets.list[i], index))
				buf_printf(buf, "%d,", i);
		close_with(buf, "]");
	}
	close_with(buf, "},");
}

static void put_metric(struct buf *buf, struct metric metric)
{
	buf_char(buf, '{');
	for (const struct metric_string *string = metric_strings; string->key; string++)
		if (*metric_string(&metric, string))
			put_text(buf, string->key, *metric_string(&metric, string));
	if (metric.scale != 0)
		put_double(buf, "scale", metric.scale);
	put_int(buf, "decimals", metric.decimals);
	put_int(buf, "digits", metric.digits);
	put_int(buf, "level", metric.level);
	put_bits(buf, "flags", metric_flag_words, metric.flags);
	close_with(buf, "},");
}

/* The metrics that the events allow, and the helpers of the methods that those belong to. */
static bool is_used(const struct metrics *metrics, const struct metric *metric)
{
	for (int i = 0; i < metrics->nr; i++) {
		const struct metric *bound = metrics->bindings[i].metric;

		if (bound == metric)
			return true;
		if (metric->flags & METRIC_HELPER &&
		    (!metric->method || (bound->method && !strcmp(bound->method, metric->method))))
			return true;
	}
	return false;
}

static void put_metrics(struct buf *buf, const struct metrics *metrics)
{
	struct names selected = {};

	buf_text(buf, "\"metrics\":[");
	for (int i = 0; i < metrics->list.nr; i++)
		if (is_used(metrics, &metrics->list.list[i]))
			put_metric(buf, metrics->list.list[i]);
	close_with(buf, "],\"selected\":[");
	/* With --by, the machine keeps all its metrics beside those that the owners were asked for. */
	for (int i = 0; (metrics->selective || metrics->plan->split) && i < metrics->nr_shown; i++) {
		char *id = xstrndup(metrics->shown[i]->id, metrics->shown[i]->id_len);

		if (names_find(&selected, id) < 0 &&
		    (metrics->shown[i]->asked || (metrics->selective && !metrics->shown[i]->flagged))) {
			names_add(&selected, id);
			buf_json(buf, id);
			buf_char(buf, ',');
		}
		free(id);
	}
	close_with(buf, "],");
	names_free(&selected);
}

static void put_subject(struct buf *buf, const struct plan *plan)
{
	if (plan->per_task) {
		put_bool(buf, "per_task", true);
		put_text(buf, "pids", plan->pids);
		put_text(buf, "tids", plan->tids);
	}
	if (plan->split)
		put_text(buf, "by", task_kind_names[plan_split_by(plan)]);
	if (!plan->cgroups.nr)
		return;
	buf_text(buf, "\"cgroups\":[");
	for (int i = 0; i < plan->cgroups.nr; i++) {
		buf_json(buf, plan->cgroups.list[i]);
		buf_char(buf, ',');
	}
	close_with(buf, "],");
}

void header_write(struct buf *buf, int version, const struct plan *plan,
		  const struct metrics *metrics)
{
	buf_text(buf, RECORDING_MAGIC ",");
	put_int(buf, "version", version);
	put_text(buf, "writer", PSTAT_VERSION);
	put_text(buf, "request", request_words[plan->request]);
	put_text(buf, "command", plan->command);
	put_text(buf, "cpu_list", plan->cpu_list);
	if (plan->no_inherit)
		put_bool(buf, "no_inherit", true);
	if (plan->experiment)
		put_text(buf, "experiment", plan->experiment);
	put_machine(buf, plan);
	if (plan->machine.peak.basis)
		put_peak(buf, &plan->machine.peak);
	if (plan->groups)
		put_bits(buf, "extras", extra_words, plan->groups);
	put_bool(buf, "timed", plan->timed);
	put_int(buf, "interval_ms", (long)(plan->interval / NSEC_PER_MSEC));
	put_bool(buf, "whole_run", plan->whole_run);
	put_int(buf, "runs", plan->nr_runs);
	if (version > 1) {
		put_text(buf, "store", aggr_keys[plan->grain].name);
		put_bool(buf, "scaled", plan->prescaled);
		put_subject(buf, plan);
	}
	buf_text(buf, version > 1 ? "\"targets\":[" : "\"places\":[");
	for (int i = 0; i < plan->targets.nr; i++)
		put_target(buf, version, &plan->targets.list[i]);
	close_with(buf, "],\"events\":[");
	for (int i = 0; i < plan->nr_events; i++)
		put_event(buf, version, plan, i);
	close_with(buf, "],");
	put_metrics(buf, metrics);
	close_with(buf, "}");
}
