// SPDX-License-Identifier: GPL-2.0
/* A plan as JSON: its plain members as tables, then the writing and the reading of the rest. */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "pstat_version.h"
#include "source/file/fields.h"
#include "source/file/format.h"
#include "source/file/header.h"

static const char * const request_words[] = {
	[REQUEST_EVENTS] = "events", [REQUEST_DEFAULT] = "default", [REQUEST_TOPDOWN] = "topdown",
	[REQUEST_METRICS] = "metrics", [REQUEST_NOTHING] = "nothing", NULL
};

static const char * const target_kind_words[] = {
	[TARGET_CPUS] = "cpus", [TARGET_TASK] = "task", [TARGET_CGROUP] = "cgroup",
	[TARGET_RESCTRL] = "resctrl", [TARGET_CHANNEL] = "channel", [TARGET_OTHER] = NULL
};

/* In the order of the METRIC_* bits, and of the GROUP_* bits. */
static const char * const metric_flag_words[] = {
	"percent", "restates", "each_event", "helper", "on_request", "not_in_table", "users",
	"good", "whole_cores", "smt_only", "vendors", "of_peak", NULL
};

static const char * const group_words[] = { "rates", "peak", "power", "busy", "pressure", "states", NULL };

#define PLAN(member)	FIELD_OF(struct plan, member)
#define PMU(member)	FIELD_OF(struct pmu, member)
#define EVENT(member)	FIELD_OF(struct event, member)
#define TARGET(member)	FIELD_OF(struct target, member)
#define METRIC(member)	FIELD_OF(struct metric, member)

static const struct field plan_fields[] = {
	{ "whole_run", FIELD_BOOL, PLAN(whole_run), .needed = true },
	{ "runs", FIELD_INT, PLAN(nr_runs), .needed = true, .min = 1 },
	{ "request", FIELD_WORD, PLAN(request), .needed = true, .words = request_words },
	{ "command", FIELD_STRING, PLAN(command) },
	{ "cpu_list", FIELD_STRING, PLAN(cpu_list) },
	{ "pids", FIELD_STRING, PLAN(pids) },
	{ "tids", FIELD_STRING, PLAN(tids) },
	{ "per_task", FIELD_BOOL, PLAN(per_task) },
	{ "sizes", FIELD_BOOL, PLAN(has_sizes) },
	{ "no_inherit", FIELD_BOOL, PLAN(no_inherit) },
	{ "experiment", FIELD_STRING, PLAN(experiment) },
	{ "sequential", FIELD_BOOL, PLAN(sequential) },
	{ "label", FIELD_STRING, PLAN(label) },
	{ "cpu_vendor", FIELD_CHARS, PLAN(machine.cpu.vendor), .needed = true },
	{ "cpu_name", FIELD_CHARS, PLAN(machine.cpu.name), .needed = true },
	{ "cpu_family", FIELD_INT, PLAN(machine.cpu.family), .needed = true },
	{ "cpu_model", FIELD_INT, PLAN(machine.cpu.model), .needed = true },
	{ "cpu_stepping", FIELD_INT, PLAN(machine.cpu.stepping) },
	{ "no_perf_metrics", FIELD_BOOL, PLAN(machine.cpu.no_perf_metrics) },
	{ "only_level1", FIELD_BOOL, PLAN(machine.only_level1) },
	{ "extras", FIELD_BITS, PLAN(groups), .words = group_words },
	{ "timed", FIELD_BOOL, PLAN(timed) },
	{ "explains", FIELD_BOOL, PLAN(explains) },
	{}
};

static const struct field peak_fields[] = {
	{ "basis", FIELD_WORD, PLAN(machine.peak.basis), .needed = true, .words = peak_basis_words,
	  .fallback = PEAK_GIVEN },
	{ "mib_per_s", FIELD_DOUBLE, PLAN(machine.peak.mib_per_s) },
	{}
};

static const struct field core_fields[] = {
	{ "name", FIELD_CHARS, PMU(name), .needed = true },
	{ "hybrid", FIELD_BOOL, PMU(hybrid), .needed = true },
	{ "small", FIELD_BOOL, PMU(small), .needed = true },
	{}
};

static const struct field event_fields[] = {
	{ "head", FIELD_INT, EVENT(head), .needed = true },
	{ "twin", FIELD_INT, EVENT(twin), .needed = true, .min = -1 },
	{ "gauge", FIELD_BOOL, EVENT(gauge) },
	{ "on_demand", FIELD_BOOL, EVENT(encoding.on_demand) },
	{ "pass", FIELD_INT, EVENT(pass), .max = MAX_EVENTS },
	{}
};

static const struct field sampling_fields[] = {
	{ "by", FIELD_WORD, PLAN(sampling.key), .needed = true, .words = sort_key_words, .fallback = SORT_FUNCTION },
	{ "call_graph", FIELD_WORD, PLAN(sampling.call_graph), .words = call_graph_words },
	{ "frequency", FIELD_INT, PLAN(sampling.frequency), .needed = true, .min = 1 },
	{ "waits", FIELD_BOOL, PLAN(sampling.has_waits) },
	{}
};

static const struct field sampled_fields[] = {
	{ "precision", FIELD_WORD, EVENT(precision), .needed = true, .words = precision_words, .fallback = PRECISION_SKID },
	{ "period", FIELD_INT, EVENT(encoding.period) },
	{ "last_level", FIELD_BOOL, EVENT(encoding.last_level) },
	{ "locates", FIELD_STRING, EVENT(locates) },
	{}
};

static const struct field target_id_fields[] = {
	{ "cpu", FIELD_INT, TARGET(id.cpu), .fallback = -1 },
	{ "socket", FIELD_INT, TARGET(id.socket), .fallback = -1 },
	{ "die", FIELD_INT, TARGET(id.die), .fallback = -1 },
	{ "core", FIELD_INT, TARGET(id.core), .fallback = -1 },
	{ "node", FIELD_INT, TARGET(id.node), .fallback = -1 },
	{ "cache_level", FIELD_INT, TARGET(id.cache_level), .min = 1 },
	{}
};

static const struct field cache_fields[] = {
	{ "cache", FIELD_INT, TARGET(id.cache), .fallback = -1 },
	{ "cluster", FIELD_INT, TARGET(id.cluster), .fallback = -1 },
	{}
};

static const struct field target_fields[] = {
	{ "kind", FIELD_WORD, TARGET(kind), .needed = true, .words = target_kind_words,
	  .fallback = TARGET_OTHER },
	{ "cgroup", FIELD_INT, TARGET(id.cgroup) },
	{ "pid", FIELD_INT, TARGET(task.pid) },
	{ "tid", FIELD_INT, TARGET(task.tid) },
	{ "detail", FIELD_BOOL, TARGET(of_task) },
	{ "nr_cpus", FIELD_INT, TARGET(nr_cpus), .min = 1, .max = MAX_CPUS },
	{ "half_core", FIELD_BOOL, TARGET(half_core) },
	{}
};

static const struct field metric_fields[] = {
	{ "scale", FIELD_DOUBLE, METRIC(scale) },
	{ "decimals", FIELD_INT, METRIC(decimals), .max = 9 },
	{ "digits", FIELD_INT, METRIC(digits), .max = 40 },
	{ "level", FIELD_INT, METRIC(level), .max = MAX_LEVELS - 1 },
	{ "flags", FIELD_BITS, METRIC(flags), .words = metric_flag_words },
	{}
};

static const struct field mark_fields[] = {
	{ "overrun", FIELD_BOOL, FIELD_OF(struct mark, overrun) },
	{ "lost", FIELD_BOOL, FIELD_OF(struct mark, lost) },
	{}
};

static void write_names(const struct json_writer *json, const char *key, const struct names *names)
{
	jsonw_begin(json, key, '[');
	for (int i = 0; i < names->nr; i++)
		jsonw_text(json, NULL, names->list[i]);
	jsonw_end(json, ']');
}

static void write_peak(const struct json_writer *json, const struct plan *plan)
{
	const double *of_socket = plan->machine.peak.of_socket;
	int nr = MAX_PEAK_SOCKETS;

	while (nr && of_socket[nr - 1] <= 0)
		nr--;
	jsonw_begin(json, "peak", '{');
	fields_write(json, peak_fields, plan);
	jsonw_begin(json, "sockets", '[');
	for (int i = 0; i < nr; i++)
		jsonw_number(json, NULL, of_socket[i], JSON_EXACT);
	jsonw_end(json, ']');
	jsonw_end(json, '}');
}

static void write_machine(const struct json_writer *json, const struct machine *machine)
{
	const struct constants *constants = &machine->constants;

	if (machine->cpu.midr)
		jsonw_int(json, "cpu_midr", (long)machine->cpu.midr);
	jsonw_bool(json, "smt", machine->smt);
	jsonw_begin(json, "cores", '[');
	for (int i = 0; i < machine->cores.nr; i++) {
		jsonw_begin(json, NULL, '{');
		fields_write(json, core_fields, &machine->cores.list[i]);
		jsonw_end(json, '}');
	}
	jsonw_end(json, ']');
	jsonw_begin(json, "constants", '{');
	for (int i = 0; i < constants->names.nr; i++)
		jsonw_number(json, constants->names.list[i], constants->values[i], JSON_EXACT);
	jsonw_end(json, '}');
}

void header_write_target(struct buf *buf, const struct target *target)
{
	const struct json_writer json = { buf, .compact = true };

	jsonw_begin(&json, NULL, '{');
	fields_write(&json, target_id_fields, target);
	if (target->id.cache_level)
		fields_write(&json, cache_fields, target);
	fields_write(&json, target_fields, target);
	if (target->task.kind) {
		jsonw_text(&json, "owner", task_kind_names[target->task.kind]);
		jsonw_text(&json, "name", target->task.name);
	}
	jsonw_begin(&json, "counters", '[');
	for_each_counter(counter, target) {
		jsonw_key(&json, NULL);
		buf_printf(buf, "[%d,%u,%u]", counter->event, counter->cpus, counter->parts);
	}
	jsonw_end(&json, ']');
	jsonw_end(&json, '}');
}

void header_write_name(struct buf *buf, const struct target *target)
{
	const struct json_writer json = { buf, .compact = true };

	jsonw_begin(&json, NULL, '{');
	jsonw_text(&json, "name", task_id_name(&target->task));
	jsonw_end(&json, '}');
}

void header_write_mark(struct buf *buf, const struct mark *mark)
{
	const struct json_writer json = { buf, .compact = true };

	jsonw_begin(&json, NULL, '{');
	jsonw_text(&json, "name", mark->name);
	fields_write(&json, mark_fields, mark);
	jsonw_int(&json, "cost", (long)mark->cost);
	jsonw_end(&json, '}');
}

static void write_event(const struct json_writer *json, const struct plan *plan,
			const struct event *event, bool sampled)
{
	jsonw_begin(json, NULL, '{');
	jsonw_text(json, "name", event->name);
	jsonw_text(json, "meaning", event->spelling);
	jsonw_text(json, "unit", event->unit);
	/* In the format, a scale never looks like a whole number. */
	jsonw_key(json, "scale");
	buf_printf(json->out, "%.17e", event->scale);
	fields_write(json, event_fields, event);
	jsonw_bool(json, "supported", !event->unsupported);
	if (sampled)
		fields_write(json, sampled_fields, event);
	if (event->paced)
		jsonw_text(json, "paced_by", aggr_keys[plan->paced_by].name);
	jsonw_end(json, '}');
}

static void write_events(const struct json_writer *json, const struct plan *plan, bool sampled)
{
	jsonw_begin(json, "events", '[');
	for (int i = 0; i < plan->nr_events; i++)
		write_event(json, plan, &plan->events[i], sampled);
	jsonw_end(json, ']');
}

static void write_sampling(const struct json_writer *json, const struct plan *plan)
{
	jsonw_begin(json, "sampling", '{');
	fields_write(json, sampling_fields, plan);
	write_events(json, plan->sampling.plan, true);
	jsonw_end(json, '}');
}

static void write_metric(const struct json_writer *json, struct metric metric)
{
	jsonw_begin(json, NULL, '{');
	for (const struct metric_string *string = metric_strings; string->key; string++)
		if (*metric_string(&metric, string))
			jsonw_text(json, string->key, *metric_string(&metric, string));
	fields_write(json, metric_fields, &metric);
	jsonw_end(json, '}');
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

static void write_metrics(const struct json_writer *json, const struct metrics *metrics)
{
	/* With --by, the machine keeps all its metrics beside those asked for of the tasks. */
	bool selects = metrics->selective || metrics->plan->split;
	struct names selected = {};

	jsonw_begin(json, "metrics", '[');
	for (int i = 0; i < metrics->list.nr; i++)
		if (is_used(metrics, &metrics->list.list[i]))
			write_metric(json, metrics->list.list[i]);
	jsonw_end(json, ']');
	for (int i = 0; selects && i < metrics->nr_shown; i++) {
		char *id = xstrndup(metrics->shown[i]->id, metrics->shown[i]->id_len);
		bool chosen = metrics->selective && !metrics->shown[i]->flagged;

		if ((chosen || metrics->shown[i]->asked) && names_find(&selected, id) < 0)
			names_add(&selected, id);
		free(id);
	}
	write_names(json, "selected", &selected);
	names_free(&selected);
}

void header_write(struct buf *buf, const struct plan *plan, const struct metrics *metrics)
{
	const struct json_writer json = { buf, .compact = true };

	buf_text(buf, RECORDING_MAGIC);
	jsonw_int(&json, "version", RECORDING_VERSION);
	jsonw_text(&json, "writer", PSTAT_VERSION);
	jsonw_int(&json, "interval_ms", (long)(plan->interval / NSEC_PER_MSEC));
	fields_write(&json, plan_fields, plan);
	write_machine(&json, &plan->machine);
	if (plan->machine.peak.basis)
		write_peak(&json, plan);
	jsonw_text(&json, "store", aggr_keys[plan->grain].name);
	jsonw_bool(&json, "scaled", plan->prescaled);
	if (plan->split)
		jsonw_text(&json, "by", task_kind_names[plan_split_by(plan)]);
	write_names(&json, "cgroups", &plan->cgroups);
	jsonw_begin(&json, "targets", '[');
	for_each_target(target, &plan->targets)
		header_write_target(buf, target);
	jsonw_end(&json, ']');
	write_events(&json, plan, false);
	if (plan->sampling.plan)
		write_sampling(&json, plan);
	write_metrics(&json, metrics);
	jsonw_end(&json, '}');
}

static bool read_bool(struct node from, const char *key)
{
	return json_object_get_boolean(node_member(from, key, json_type_boolean, true).json);
}

static int read_positive(struct node from, const char *key)
{
	return node_int(node_member(from, key, json_type_int, true), key, 1, INT_MAX);
}

/* 0 if it is absent. */
static double read_number(struct node from, const char *key)
{
	return json_object_get_double(node_member(from, key, json_type_double, false).json);
}

static void read_names(struct node from, const char *key, size_t most, struct names *names)
{
	struct node list;

	for (size_t i = 0, nr = node_list(from, key, most, &list); i < nr; i++)
		names_add(names, json_object_get_string(node_at(list, i).json) ?: "");
}

/* Both this and @read_one return 0, or -1 after naming a limit that was passed. */
static int read_list(struct node header, const char *key, size_t least, size_t most,
		     struct plan *plan, int (*read_one)(struct node, struct plan *))
{
	struct node list;
	size_t nr = node_list(header, key, most, &list);

	if (nr < least)
		node_reject(header, key);
	for (size_t i = 0; !*header.bad && i < nr; i++)
		if (read_one(node_at(list, i), plan))
			return -1;
	return 0;
}

static int read_core(struct node from, struct plan *plan)
{
	struct pmu pmu = { .kind = PMU_CORE };

	fields_read(from, core_fields, &pmu);
	if (pmu.hybrid && !pmu_name_is_plain(pmu.name))
		node_reject(from, "cores");
	cores_add(&plan->machine.cores, &pmu);
	return 0;
}

static void read_constants(struct node from, struct constants *constants)
{
	if (json_object_object_length(from.json) > MAX_CONSTANTS) {
		node_reject(from, "constants");
		return;
	}
	json_object_object_foreach(from.json, name, value) {
		if (value && !json_object_is_type(value, json_type_int) &&
		    !json_object_is_type(value, json_type_double))
			node_reject(from, "constants");
		constants_set(constants, name, value ? json_object_get_double(value) : NAN);
	}
}

static void read_peak(struct node from, struct plan *plan)
{
	struct plan_peak *peak = &plan->machine.peak;
	struct node list;
	bool sound;

	fields_read(from, peak_fields, plan);
	sound = peak->mib_per_s > 0 && peak->mib_per_s <= MAX_PEAK_MIB_PER_S;
	for (size_t i = 0, nr = node_list(from, "sockets", MAX_PEAK_SOCKETS, &list); i < nr; i++) {
		peak->of_socket[i] = json_object_get_double(node_at(list, i).json);
		sound &= peak->of_socket[i] >= 0 && peak->of_socket[i] <= MAX_PEAK_MIB_PER_S;
	}
	if (!sound)
		node_reject(from, "peak");
}

static void read_machine(struct node header, struct plan *plan)
{
	struct node constants = node_member(header, "constants", json_type_object, false);
	struct node peak = node_member(header, "peak", json_type_object, false);

	plan->machine.cpu.midr = (u32)fmin(fabs(read_number(header, "cpu_midr")), UINT32_MAX);
	plan->machine.smt = read_bool(header, "smt");
	read_list(header, "cores", 0, MAX_EVENTS, plan, read_core);
	if (constants.json)
		read_constants(constants, &plan->machine.constants);
	if (peak.json)
		read_peak(peak, plan);
}

static int read_event(struct node from, struct plan *plan)
{
	int index = plan_add_event(plan, node_text(from, "name", true));
	const char *paced_by = node_text(from, "paced_by", false);
	struct event *event;

	if (index < 0)
		return -1;
	event = &plan->events[index];
	event_set_spelling(event, node_text(from, "meaning", true), &plan->machine.cores);
	event_set_unit(event, node_text(from, "unit", true), read_number(from, "scale"));
	if (!(event->scale > 0 && event->scale < 1e18))
		node_reject(from, "scale");
	fields_read(from, event_fields, event);
	if (event->head > index || event->twin >= index)
		node_reject(from, event->head > index ? "head" : "twin");
	event->unsupported = !read_bool(from, "supported");
	event->paced = paced_by;
	if (paced_by)
		aggr_find(paced_by, &plan->paced_by);
	plan->in_passes |= event->pass || event->paced;
	return 0;
}

static int read_sampled(struct node from, struct plan *plan)
{
	if (read_event(from, plan))
		return -1;
	fields_read(from, sampled_fields, &plan->events[plan->nr_events - 1]);
	return 0;
}

static int read_sampling(struct node header, struct plan *plan)
{
	struct node from = node_member(header, "sampling", json_type_object, false);
	struct plan *events;

	if (!from.json)
		return 0;
	fields_read(from, sampling_fields, plan);
	events = xcalloc(1, sizeof(*events));
	plan->sampling.plan = events;
	plan_init(events);
	read_machine(header, events);
	if (read_list(from, "events", 1, MAX_SAMPLED, events, read_sampled))
		return -1;
	if (!plan->sampling.key || plan->split || !plan_has_supported(events))
		node_reject(header, "sampling");
	return 0;
}

/* "[EVENT, CPUS, PARTS]", in the order of the events. */
static void read_counters(struct node from, int nr_events, struct targets *targets, int index)
{
	struct node list;
	int event = -1;

	for (size_t i = 0, nr = node_list(from, "counters", MAX_EVENTS, &list); i < nr; i++) {
		struct node item = node_at(list, i);
		struct counter *counter;

		if (json_object_is_type(item.json, json_type_array) &&
		    targets->nr_readings - targets->nr_free_readings < MAX_COUNTERS)
			event = node_int(node_at(item, 0), "counters", event + 1, nr_events - 1);
		else
			node_reject(from, "counters");
		if (*from.bad)
			return;
		counter = targets_add_counter(targets, index, event);
		counter->cpus = node_int(node_at(item, 1), "counters", 1, MAX_CPUS);
		counter->parts = node_int(node_at(item, 2), "counters", 0, MAX_COUNTERS);
	}
}

static void describe_target(struct node from, const struct plan *plan, struct targets *targets,
			    int index)
{
	struct target *target = &targets->list[index];

	fields_read(from, target_id_fields, target);
	fields_read(from, cache_fields, target);
	fields_read(from, target_fields, target);
	if (target->id.cgroup >= MAX(plan->cgroups.nr, 1))
		node_reject(from, "cgroup");
	target->id.thread = target->task.tid ?: -1;
	target->task.kind = task_kind_of(node_text(from, "owner", false) ?: "");
	task_id_rename(&target->task, node_text(from, "name", false));
	read_counters(from, plan->nr_events, targets, index);
}

static int read_target(struct node from, struct plan *plan)
{
	int index = plan_add_target(plan, NO_TARGET_ID);

	if (index >= 0)
		describe_target(from, plan, &plan->targets, index);
	return index < 0 ? -1 : 0;
}

bool header_read_target(const char *text, const struct plan *plan, struct targets *targets,
			int index)
{
	const char *bad = NULL;
	struct node from = { json_parse(text, NULL), &bad };

	targets_come(targets, index);
	describe_target(from, plan, targets, index);
	if (bad)
		targets_go(targets, index);
	json_object_put(from.json);
	return !bad;
}

void header_read_name(const char *text, struct target *target)
{
	const char *bad = NULL;
	struct node from = { json_parse(text, NULL), &bad };
	const char *name = node_text(from, "name", false);

	if (name) {
		task_id_rename(&target->task, name);
		target->renamed = true;
	}
	json_object_put(from.json);
}

bool header_read_mark(const char *text, struct mark *mark)
{
	const char *bad = NULL;
	struct node from = { json_parse(text, NULL), &bad };

	mark_init(mark, node_text(from, "name", true));
	fields_read(from, mark_fields, mark);
	mark->cost = (u64)fmin(fmax(read_number(from, "cost"), 0), NSEC_PER_SEC);
	json_object_put(from.json);
	return !bad;
}

static int read_metric(struct node from, struct plan *plan)
{
	struct metric metric = {};

	for (const struct metric_string *string = metric_strings; string->key; string++)
		*metric_string(&metric, string) = node_text(from, string->key, false);
	fields_read(from, metric_fields, &metric);
	if (!metric.id || !metric.formula ||
	    !(metric.flags & METRIC_VENDORS ? vendor_name_is_valid :
					      metric_id_is_valid)(metric.id) ||
	    (metric.level && (!metric.method || metric.flags & METRIC_EACH_EVENT)))
		node_reject(from, "metrics");
	else
		metric_list_add(&plan->formulas.recorded, &metric);
	return 0;
}

static int read_v1_cpu(struct node from, struct plan *plan)
{
	struct target cpu = { .id = NO_TARGET_ID };

	fields_read(from, target_id_fields, &cpu);
	fields_read(from, cache_fields, &cpu);
	if (cpu.id.cpu < 0 || cpu.id.socket < 0 || cpu.id.die < 0 || cpu.id.core < 0)
		node_reject(from, "places");
	return plan_add_target(plan, cpu.id) < 0 ? -1 : 0;
}

static int read_v1_event(struct node from, struct plan *plan)
{
	struct targets *cpus = &plan->targets;
	struct node list;

	if (read_event(from, plan))
		return -1;
	node_member(from, "places", json_type_array, true);
	for (size_t i = 0, nr = node_list(from, "places", SIZE_MAX, &list); i < nr; i++)
		targets_add_counter(cpus, node_int(node_at(list, i), "places", 0, cpus->nr - 1),
				    plan->nr_events - 1);
	return 0;
}

/* A file may have no constants, but a run of the whole machine shows its parts. */
static void infer_constants(struct plan *plan)
{
	struct target_id *cpus = xcalloc(plan->targets.nr, sizeof(*cpus));

	for (int i = 0; i < plan->targets.nr; i++)
		cpus[i] = plan->targets.list[i].id;
	constants_count_cpus(&plan->machine.constants, cpus, plan->targets.nr);
	constants_set(&plan->machine.constants, "core_wide", 1);
	free(cpus);
}

/* Each target is a CPU, and each event lists those that count it. */
static int read_version1(struct node header, struct plan *plan)
{
	plan->grain = AGGR_CPU;
	if (read_list(header, "places", 1, SIZE_MAX, plan, read_v1_cpu))
		return -1;
	if (!plan->machine.constants.names.nr && !plan->cpu_list)
		infer_constants(plan);
	return read_list(header, "events", 1, SIZE_MAX, plan, read_v1_event);
}

static int read_version2(struct node header, struct plan *plan)
{
	enum task_kind by = task_kind_of(node_text(header, "by", false) ?: "");
	const char *store = node_text(header, "store", true);

	if (!aggr_parse(store, &plan->grain))
		plan->grain = strcmp(store, aggr_keys[AGGR_TASK].name) ? AGGR_GLOBAL : AGGR_TASK;
	plan->prescaled = read_bool(header, "scaled");
	plan->split = by && by <= TASK_CGROUP ? BIT(by) : 0;
	read_names(header, "cgroups", MAX_TARGETS, &plan->cgroups);
	plan->follows = plan->per_task || plan->cgroups.nr;
	return read_list(header, "events", 1, SIZE_MAX, plan, read_event) ?:
	       read_list(header, "targets", 0, SIZE_MAX, plan, read_target) ?: read_sampling(header, plan);
}

static int read_plan(struct node header, int version, struct plan *plan)
{
	fields_read(header, plan_fields, plan);
	read_machine(header, plan);
	plan->interval = read_positive(header, "interval_ms") * NSEC_PER_MSEC;
	read_list(header, "metrics", 0, MAX_METRICS, plan, read_metric);
	read_names(header, "selected", MAX_METRICS + MAX_EVENTS, &plan->formulas.selected);
	return version == 1 ? read_version1(header, plan) : read_version2(header, plan);
}

int header_read(const struct input *in, struct plan *plan)
{
	const char *bad = NULL;
	struct node header = { json_parse(in->line, NULL), &bad };
	int version, err;

	if (!header.json)
		return input_fail(in, in->unfinished ?
				  "the recording is cut short inside its header, so it holds no interval" :
				  "the recording's header is damaged: it is not valid JSON");
	version = read_positive(header, "version");
	/* A file of version 1 that has marks may call itself version 2. */
	if (version == 2 && json_object_object_get(header.json, "places") &&
	    !json_object_object_get(header.json, "targets"))
		version = 1;
	if (version > RECORDING_VERSION)
		err = input_fail(in, "the recording has format version %d, but this pstat-read knows up to version %d: use a newer one",
				 version, RECORDING_VERSION);
	else
		err = read_plan(header, version, plan);
	if (!err && bad)
		err = input_fail(in, "the recording's header is damaged: \"%s\" is missing or wrong",
				 bad);
	json_object_put(header.json);
	return err ?: version;
}
