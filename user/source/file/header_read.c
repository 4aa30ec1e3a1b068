// SPDX-License-Identifier: GPL-2.0
/* Reading a recording's header, of any version. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/file/format.h"
#include "source/file/header.h"
#include "source/file/members.h"

#define MAX_DECIMALS	9
#define MAX_DIGITS	40

/* The index of @word, or that of the NULL at the list's end. */
static int index_of(const char * const *words, const char *word)
{
	int index = 0;

	while (words[index] && strcmp(words[index], word) != 0)
		index++;
	return index;
}

static char *copy_optional(struct members from, const char *key)
{
	const char *text = get_optional_text(from, key);

	return text ? xstrdup(text) : NULL;
}

static void read_core(struct members from, struct plan *plan)
{
	struct pmu pmu = { .kind = PMU_CORE };

	snprintf(pmu.name, sizeof(pmu.name), "%s", get_text(from, "name"));
	pmu.hybrid = get_bool(from, "hybrid");
	pmu.small = get_bool(from, "small");
	if (pmu.hybrid && !pmu_name_is_plain(pmu.name))
		member_is_bad(from, "cores");
	cores_add(&plan->machine.cores, &pmu);
}

static void read_constants(struct members header, struct plan *plan)
{
	struct members from = { get_member(header, "constants", json_type_object), header.bad };

	if (!from.object || json_object_object_length(from.object) > MAX_CONSTANTS) {
		member_is_bad(header, "constants");
		return;
	}
	json_object_object_foreach(from.object, name, value) {
		if (value && !json_object_is_type(value, json_type_int) &&
		    !json_object_is_type(value, json_type_double))
			member_is_bad(header, "constants");
		constants_set(&plan->machine.constants, name, value ? json_object_get_double(value) : NAN);
	}
}

/* A basis that a later release has added is taken for a figure that was given. */
static void read_peak(struct members header, struct plan_peak *peak)
{
	struct members from = { get_member(header, "peak", json_type_object), header.bad };
	int basis = index_of(peak_basis_words, get_text(from, "basis"));
	bool sound;

	peak->basis = peak_basis_words[basis] ? basis : PEAK_GIVEN;
	peak->mib_per_s = get_optional_number(from, "mib_per_s", 0);
	sound = peak->mib_per_s > 0 && peak->mib_per_s <= MAX_PEAK_MIB_PER_S;
	for (size_t i = 0, nr = get_length(from, "sockets", MAX_PEAK_SOCKETS); i < nr; i++) {
		peak->of_socket[i] = json_object_get_double(get_element(from, "sockets", i).object);
		sound &= peak->of_socket[i] >= 0 && peak->of_socket[i] <= MAX_PEAK_MIB_PER_S;
	}
	if (!sound)
		member_is_bad(header, "peak");
}

static void read_machine(struct members header, struct plan *plan)
{
	snprintf(plan->machine.cpu.vendor, sizeof(plan->machine.cpu.vendor), "%s", get_text(header, "cpu_vendor"));
	snprintf(plan->machine.cpu.name, sizeof(plan->machine.cpu.name), "%s", get_text(header, "cpu_name"));
	plan->machine.cpu.family = get_int(header, "cpu_family", 0, INT_MAX);
	plan->machine.cpu.model = get_int(header, "cpu_model", 0, INT_MAX);
	plan->machine.cpu.stepping = get_optional_int(header, "cpu_stepping", 0, INT_MAX, 0);
	plan->machine.cpu.midr = (u32)fmin(fabs(get_optional_number(header, "cpu_midr", 0)), UINT32_MAX);
	plan->machine.cpu.no_perf_metrics = get_optional_bool(header, "no_perf_metrics");
	plan->machine.smt = get_bool(header, "smt");
	plan->machine.only_level1 = get_optional_bool(header, "only_level1");
	for (size_t i = 0, nr = get_length(header, "cores", MAX_EVENTS); i < nr; i++)
		read_core(get_element(header, "cores", i), plan);
	if (has_member(header, "constants"))
		read_constants(header, plan);
	if (has_member(header, "peak"))
		read_peak(header, &plan->machine.peak);
}

static int read_event(struct members from, struct plan *plan)
{
	double scale = json_object_get_double(get_member(from, "scale", json_type_double));
	int index = plan_add_event(plan, get_text(from, "name"));
	struct event *event;
	const char *paced_by;

	if (index < 0)
		return -1;
	event = &plan->events[index];
	event_set_spelling(event, get_text(from, "meaning"), &plan->machine.cores);
	event_set_unit(event, get_text(from, "unit"), scale);
	if (!(scale > 0 && scale < 1e18))
		member_is_bad(from, "scale");
	event->head = get_int(from, "head", 0, index);
	event->twin = get_int(from, "twin", -1, index - 1);
	event->unsupported = !get_bool(from, "supported");
	event->gauge = get_optional_bool(from, "gauge");
	event->pass = get_optional_int(from, "pass", 0, MAX_EVENTS, 0);
	paced_by = get_optional_text(from, "paced_by");
	event->paced = paced_by;
	if (paced_by)
		aggr_find(paced_by, &plan->paced_by);
	plan->in_passes |= event->pass || event->paced;
	return 0;
}

static void read_neighbours(struct members from, struct target_id *id)
{
	id->node = get_optional_int(from, "node", 0, INT_MAX, -1);
	id->cache_level = get_optional_int(from, "cache_level", 1, INT_MAX, 0);
	id->cache = get_optional_int(from, "cache", 0, INT_MAX, -1);
	id->cluster = get_optional_int(from, "cluster", 0, INT_MAX, -1);
}

/* In version 1 each target is a CPU, and each event lists those that count it. */
static int read_place(struct members from, struct plan *plan)
{
	struct target_id id = { .thread = -1 };

	id.cpu = get_int(from, "cpu", 0, INT_MAX);
	id.socket = get_int(from, "socket", 0, INT_MAX);
	id.die = get_int(from, "die", 0, INT_MAX);
	id.core = get_int(from, "core", 0, INT_MAX);
	read_neighbours(from, &id);
	return plan_add_target(plan, id) < 0 ? -1 : 0;
}

static int read_placed_event(struct members from, struct plan *plan)
{
	if (read_event(from, plan))
		return -1;
	get_member(from, "places", json_type_array);
	for (size_t i = 0, nr = get_length(from, "places", SIZE_MAX); i < nr; i++)
		targets_add_counter(&plan->targets,
					      as_int(from, "places", get_element(from, "places", i).object, 0,
						     plan->targets.nr - 1),
					      plan->nr_events - 1);
	return 0;
}

/* "[EVENT, CPUS, PARTS]" */
static void read_counter(struct members from, struct plan *plan, int target)
{
	struct json_object *array = from.object;
	const struct target *owner = &plan->targets.list[target];
	struct counter *counter;
	int least, event;

	if (!json_object_is_type(array, json_type_array) ||
	    plan->targets.nr_readings - plan->targets.nr_free_readings == MAX_COUNTERS) {
		member_is_bad(from, "counters");
		return;
	}
	least = owner->nr_counters ? owner->counters[owner->nr_counters - 1].event + 1 : 0;
	event = as_int(from, "counters", json_object_array_get_idx(array, 0), least,
		       plan->nr_events - 1);
	if (*from.bad)
		return;
	counter = targets_add_counter(&plan->targets, target, event);
	counter->cpus = as_int(from, "counters", json_object_array_get_idx(array, 1), 1, MAX_CPUS);
	counter->parts = as_int(from, "counters", json_object_array_get_idx(array, 2), 0,
				MAX_COUNTERS);
}

static void read_owner(struct members from, struct task_id *owner)
{
	owner->kind = task_kind_of(get_optional_text(from, "owner") ?: "");
	owner->pid = get_optional_int(from, "pid", 0, INT_MAX, 0);
	owner->tid = get_optional_int(from, "tid", 0, INT_MAX, 0);
	task_id_rename(owner, get_optional_text(from, "name"));
}

static void describe_target(struct members from, struct plan *plan, int index)
{
	struct target *target = &plan->targets.list[index];

	target->kind = index_of(target_kind_words, get_text(from, "kind"));
	target->id.cpu = get_optional_int(from, "cpu", 0, INT_MAX, -1);
	target->id.socket = get_optional_int(from, "socket", 0, INT_MAX, -1);
	target->id.die = get_optional_int(from, "die", 0, INT_MAX, -1);
	target->id.core = get_optional_int(from, "core", 0, INT_MAX, -1);
	read_neighbours(from, &target->id);
	target->id.thread = get_optional_int(from, "tid", 0, INT_MAX, -1);
	target->id.cgroup = get_optional_int(from, "cgroup", 0, MAX(plan->cgroups.nr - 1, 0), 0);
	read_owner(from, &target->task);
	target->nr_cpus = get_optional_int(from, "nr_cpus", 1, MAX_CPUS, 0);
	target->half_core = get_optional_bool(from, "half_core");
	target->of_task = get_optional_bool(from, "detail");
	for (size_t i = 0, nr = get_length(from, "counters", MAX_EVENTS); !*from.bad && i < nr; i++)
		read_counter(get_element(from, "counters", i), plan, index);
}

static int read_target(struct members from, struct plan *plan)
{
	int index = plan_add_target(plan, NO_TARGET_ID);

	if (index >= 0)
		describe_target(from, plan, index);
	return index < 0 ? -1 : 0;
}

bool header_read_target(const char *json, struct plan *plan, int index)
{
	const char *bad = NULL;
	struct members from = { json_parse(json, NULL), &bad };

	targets_come(&plan->targets, index);
	describe_target(from, plan, index);
	if (bad)
		targets_go(&plan->targets, index);
	json_object_put(from.object);
	return !bad;
}

void header_read_name(const char *json, struct target *target)
{
	const char *bad = NULL;
	struct members from = { json_parse(json, NULL), &bad };
	const char *name = get_optional_text(from, "name");

	if (name) {
		task_id_rename(&target->task, name);
		target->renamed = true;
	}
	json_object_put(from.object);
}

bool header_read_mark(const char *json, struct mark *mark)
{
	const char *bad = NULL;
	struct members from = { json_parse(json, NULL), &bad };

	mark_init(mark, get_text(from, "name"));
	mark->overrun = get_optional_bool(from, "overrun");
	mark->lost = get_optional_bool(from, "lost");
	mark->cost = (u64)fmin(fmax(get_optional_number(from, "cost", 0), 0), NSEC_PER_SEC);
	json_object_put(from.object);
	return !bad;
}

/* A flag that a later release has added is passed over. */
static unsigned int read_bits(struct members from, const char *key, const char * const *words)
{
	unsigned int flags = 0;

	for (size_t i = 0, nr = get_length(from, key, SIZE_MAX); i < nr; i++) {
		const char *word = json_object_get_string(get_element(from, key, i).object);
		int bit = index_of(words, word ?: "");

		flags |= words[bit] ? BIT(bit) : 0;
	}
	return flags;
}

static void read_metric(struct members from, struct plan *plan)
{
	struct metric metric = {};

	for (const struct metric_string *string = metric_strings; string->key; string++)
		*metric_string(&metric, string) = get_optional_text(from, string->key);
	metric.scale = get_optional_number(from, "scale", 0);
	metric.decimals = get_optional_int(from, "decimals", 0, MAX_DECIMALS, 0);
	metric.digits = get_optional_int(from, "digits", 0, MAX_DIGITS, 0);
	metric.level = get_optional_int(from, "level", 0, MAX_LEVELS - 1, 0);
	metric.flags = read_bits(from, "flags", metric_flag_words);
	if (!metric.id || !metric.formula ||
	    !(metric.flags & METRIC_VENDORS ? vendor_name_is_valid :
					      metric_id_is_valid)(metric.id) ||
	    (metric.level && (!metric.method || metric.flags & METRIC_EACH_EVENT)))
		member_is_bad(from, "metrics");
	else
		metric_list_add(&plan->formulas.recorded, &metric);
}

static void read_metrics(struct members header, struct plan *plan)
{
	size_t nr_selected = get_length(header, "selected", MAX_METRICS + MAX_EVENTS);

	for (size_t i = 0, nr = get_length(header, "metrics", MAX_METRICS); i < nr; i++)
		read_metric(get_element(header, "metrics", i), plan);
	for (size_t i = 0; i < nr_selected; i++)
		names_add(&plan->formulas.selected,
			  json_object_get_string(get_element(header, "selected", i).object) ?: "");
}

static int read_list(struct members header, const char *key, size_t least, struct plan *plan,
		     int (*read_one)(struct members, struct plan *))
{
	size_t nr = get_length(header, key, SIZE_MAX);

	if (nr < least)
		member_is_bad(header, key);
	for (size_t i = 0; !*header.bad && i < nr; i++)
		if (read_one(get_element(header, key, i), plan))
			return -1;
	return 0;
}

/* The first release wrote no constants, but a run of the whole machine shows its parts. */
static void infer_constants(struct plan *plan)
{
	struct target_id *cpus = xcalloc(plan->targets.nr, sizeof(*cpus));

	for (int i = 0; i < plan->targets.nr; i++)
		cpus[i] = plan->targets.list[i].id;
	constants_count_cpus(&plan->machine.constants, cpus, plan->targets.nr);
	constants_set(&plan->machine.constants, "core_wide", 1);
	free(cpus);
}

static int read_version1(struct members header, struct plan *plan)
{
	plan->grain = AGGR_CPU;
	if (read_list(header, "places", 1, plan, read_place))
		return -1;
	if (!plan->machine.constants.names.nr && !plan->cpu_list)
		infer_constants(plan);
	return read_list(header, "events", 1, plan, read_placed_event);
}

static void read_subject(struct members header, struct plan *plan)
{
	enum task_kind by = task_kind_of(get_optional_text(header, "by") ?: "");

	plan->per_task = get_optional_bool(header, "per_task");
	plan->pids = copy_optional(header, "pids");
	plan->tids = copy_optional(header, "tids");
	plan->split = by && by <= TASK_CGROUP ? BIT(by) : 0;
	for (size_t i = 0, nr = get_length(header, "cgroups", MAX_TARGETS); i < nr; i++)
		names_add(&plan->cgroups,
			  json_object_get_string(get_element(header, "cgroups", i).object) ?: "");
	plan->follows = plan->per_task || plan->cgroups.nr;
}

static int read_version2(struct members header, struct plan *plan)
{
	const char *store = get_text(header, "store");

	if (!aggr_parse(store, &plan->grain))
		plan->grain = strcmp(store, aggr_keys[AGGR_TASK].name) ? AGGR_GLOBAL : AGGR_TASK;
	plan->prescaled = get_bool(header, "scaled");
	read_subject(header, plan);
	return read_list(header, "events", 1, plan, read_event) ?:
	       read_list(header, "targets", 0, plan, read_target);
}

static int read_run(struct members header, int version, struct plan *plan)
{
	int request = index_of(request_words, get_text(header, "request"));

	plan->request = request_words[request] ? request : REQUEST_EVENTS;
	plan->command = copy_optional(header, "command");
	plan->cpu_list = copy_optional(header, "cpu_list");
	plan->no_inherit = get_optional_bool(header, "no_inherit");
	plan->experiment = copy_optional(header, "experiment");
	read_machine(header, plan);
	plan->timed = get_optional_bool(header, "timed");
	plan->interval = get_int(header, "interval_ms", 1, INT_MAX) * NSEC_PER_MSEC;
	plan->whole_run = get_bool(header, "whole_run");
	plan->nr_runs = get_int(header, "runs", 1, INT_MAX);
	plan->groups = read_bits(header, "extras", extra_words);
	read_metrics(header, plan);
	return version == 1 ? read_version1(header, plan) : read_version2(header, plan);
}

int header_read(const struct input *in, struct plan *plan)
{
	const char *bad = NULL;
	struct members header = { json_parse(in->line, NULL), &bad };
	int version, err;

	if (!header.object)
		return input_fail(in, in->unfinished ?
				  "the recording is cut short inside its header, so it holds no interval" :
				  "the recording's header is damaged: it is not valid JSON");
	version = get_int(header, "version", 1, INT_MAX);
	/* It began as version 1, and then came a mark. */
	if (version == 2 && has_member(header, "places") && !has_member(header, "targets"))
		version = 1;
	if (version > RECORDING_VERSION)
		err = input_fail(in, "the recording has format version %d, but this pstat-read knows up to version %d: use a newer one",
				 version, RECORDING_VERSION);
	else
		err = read_run(header, version, plan);
	if (!err && bad)
		err = input_fail(in, "the recording's header is damaged: \"%s\" is missing or wrong",
				 bad);
	json_object_put(header.object);
	return err ?: version;
}
