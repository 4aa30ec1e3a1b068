// SPDX-License-Identifier: GPL-2.0
/* Replaying a file into a sink that keeps its summary. */
#include <paths.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "diff/dataset.h"
#include "metrics/adopt.h"

enum { ELAPSED, USER, SYSTEM, FIRST_SIZE, NR_OF_RUN = FIRST_SIZE + NR_SIZES };

/* perf prints a standard error to a hundredth of a percent, so a smaller one reads as none. */
#define LEAST_PRINTED_ERROR	0.00005
/* A sum is sound while at most this part of it is not. */
#define DOUBT_TOLERANCE		0.01
/* Each percentage that perf prints is rounded. */
#define WHOLE_TIME		101

struct collector {
	struct sink sink;
	struct dataset *set;
	const struct view *view;
	bool *redundant;	/* per event */
	double *runs;		/* of each: its times and sizes, its counts and its metric values */
	size_t width;		/* of one of those rows */
	int nr_runs;
};

static struct item *add_item(struct dataset *set, enum item_kind kind, const char *name,
			     const char *title)
{
	struct item *item = &set->items[set->nr_items++];

	*item = (struct item){
		.kind = kind,
		.name = xstrdup(name),
		.title = xstrdup(title),
		.pmu = "",
		.cgroup = "",
		.unit = "",
		.unknown = "unknown",
	};
	return item;
}

/* From this @column of the runs. Unless the file holds several, the noise is what perf printed. */
static void set_mean(const struct collector *collector, struct item *item, size_t column)
{
	const struct dataset *set = collector->set;
	double *series;

	if (collector->nr_runs < 2 || isnan(item->value)) {
		/* Of its runs, perf keeps no more than one CPU time. */
		bool unknown = !dataset_is_repeated(set) || item->printed || item_is_usage(item);
		double error = fmax(item->noise, fabs(item->value) * LEAST_PRINTED_ERROR);

		item->mean = mean_as_printed(item->value, unknown ? NAN : error, set->runs);
		return;
	}
	series = xcalloc(collector->nr_runs, sizeof(*series));
	for (int i = 0; i < collector->nr_runs; i++)
		series[i] = collector->runs[i * collector->width + column];
	item->mean = mean_of_runs(series, collector->nr_runs);
	free(series);
}

static struct item *add_time(struct dataset *set, enum item_kind kind, const char *name,
			     const char *title, double ns)
{
	struct item *item = add_item(set, kind, name, title);

	item->meaning = xstrdup(name);
	item->unit = "s";
	item->value = ns / NSEC_PER_SEC;
	item->decimals = 6;
	return item;
}

static void add_elapsed(const struct collector *collector, const struct result *result)
{
	u64 duration = result->interval->duration;
	struct item *item = add_time(collector->set, ITEM_TIME, "elapsed", "Elapsed",
				     duration ? (double)duration : NAN);

	item->noise = result->elapsed_noise;
	item->doubtful = result->brief;
	set_mean(collector, item, ELAPSED);
}

/* A user's own metric or event keeps its name. */
static bool name_is_taken(const struct view *view, const char *name)
{
	for (int i = 0; i < view->plan->nr_events; i++)
		if (!strcasecmp(view->plan->events[i].name, name))
			return true;
	return metric_list_find(&view->metrics.list, name);
}

static void add_cpu_time(const struct collector *collector, const struct result *result, bool system)
{
	const struct outcome *outcome = &result->outcome;
	const char *name = system ? "system" : "user";
	u64 ns = system ? outcome->system : outcome->user;
	struct item *item;

	if (name_is_taken(collector->view, name))
		return;
	item = add_time(collector->set, ITEM_CPU_TIME, name, system ? "sys" : name,
			outcome->has_usage ? (double)ns : NAN);
	item->unknown = "not measured";
	set_mean(collector, item, system ? SYSTEM : USER);
	item->noise = fmax(item->mean.error, 0);
}

static void add_size(const struct collector *collector, const struct result *result, enum resource size)
{
	static const char * const titles[] = { "Max RSS", "I/O read", "I/O written" };
	struct item *item;

	if (name_is_taken(collector->view, size_keys[size]))
		return;
	item = add_item(collector->set, ITEM_SIZE, size_keys[size], titles[size]);
	item->meaning = xstrdup(item->name);
	item->unit = "MiB";
	item->decimals = 2;
	item->value = outcome_mib(&result->outcome, size);
	item->unknown = "not measured";
	set_mean(collector, item, FIRST_SIZE + size);
	item->noise = fmax(item->mean.error, 0);
}

static struct item *add_event(struct dataset *set, const struct event *event,
			      const struct value *value, bool unsound)
{
	struct item *item = add_item(set, ITEM_EVENT, event->name, event->name);
	const char *known = catalog_event_name(&event->id);

	item->meaning = known ? xasprintf("%s:%u", known, event->id.exclude) :
				xstrdup(event->spelling);
	item->pmu = pmu_label(&event->id.pmu);
	item->unit = event->unit;
	item->event = event;
	item->unknown = value->flags & VALUE_UNSUPPORTED ? "not supported" : "not counted";
	item->value = value_counted(value) ? value_amount(value, event) : NAN;
	item->noise = item->value * value->noise / 100;
	item->doubtful = value_counted(value) && unsound;
	item->additive = true;
	item->whole = value_counted(value) && event->scale == 1;
	item->count = value->count;
	item->decimals = floor(event->scale) == event->scale ? 0 : 2;
	return item;
}

static struct item *add_metric(struct dataset *set, const struct binding *binding,
			       const struct metric_value *mval, bool printed)
{
	struct item *item = add_item(set, ITEM_METRIC, binding->id, binding->title);
	const struct metric *metric = binding->metric;

	/*
	 * An id has modifiers only if its file has several sets, so match on them apart from
	 * the id.
	 */
	item->meaning = xasprintf("%.*s:%u", binding->id_len, binding->id, binding->exclude);
	item->formula = metric->flags & METRIC_USERS ? xstrdup(metric->formula) : NULL;
	item->pmu = pmu_label(binding->pmu);
	item->is_percent = metric->flags & METRIC_PERCENT;
	item->unit = item->is_percent ? "%" : "";
	item->asked = binding->asked;
	item->value = mval->value;
	item->noise = mval->noise;
	item->doubtful = mval->doubtful;
	item->decimals = metric->decimals;
	item->printed = printed;
	item->redundant = metric->flags & METRIC_EACH_EVENT && !binding->asked;
	item->additive = metric->flags & METRIC_EACH_EVENT;
	item->level = metric->level;
	item->parent = metric->parent ? xstrdup(metric->parent) : NULL;
	item->slots = mval->slots;
	set->has_printed |= printed;
	return item;
}

static int collect_begin(struct sink *sink, const struct view *view)
{
	container_of(sink, struct collector, sink)->view = view;
	return 0;
}

/* A task that has not run has counted nothing, which is not the same as not being counted. */
static double amount_of(const struct value *value, const struct event *event)
{
	return value_counted(value) || value_rested(value) ? value_amount(value, event) : NAN;
}

/* A hit keeps its place as the samples of further runs are added. */
static void collect_hits(struct dataset *set, const struct samples *so_far)
{
	struct run_hits run = {};

	for (u32 i = 0; i < so_far->hits.nr; i++) {
		struct hit hit = *(const struct hit *)hashset_at(&so_far->hits, i);
		const struct hit *before = i < set->samples.hits.nr ? hashset_at(&set->samples.hits, i) : NULL;

		hit.samples -= before ? before->samples : 0;
		hit.period -= before ? before->period : 0;
		if (before && !hit.samples)
			continue;
		samples_add_hit(&set->samples, &hit);
		run.list = xgrow(run.list, run.nr, sizeof(hit));
		run.list[run.nr++] = hit;
	}
	set->hits = xgrow(set->hits, set->nr_hits, sizeof(run));
	set->hits[set->nr_hits++] = run;
}

static void collect_run(struct sink *sink, const struct result *result)
{
	struct collector *collector = container_of(sink, struct collector, sink);
	const struct view *view = collector->view;
	const struct interval *total = result->interval;
	const struct outcome *outcome = &result->outcome;
	size_t nr_mvals = (size_t)view->scopes.nr * view->metrics.nr;
	double *row;

	collector->width = NR_OF_RUN + total->nr_values + nr_mvals;
	collector->runs = xreallocarray(collector->runs, collector->nr_runs + 1,
					collector->width * sizeof(*row));
	row = &collector->runs[collector->nr_runs++ * collector->width];
	row[ELAPSED] = (double)total->duration / NSEC_PER_SEC;
	row[USER] = outcome->has_usage ? (double)outcome->user / NSEC_PER_SEC : NAN;
	row[SYSTEM] = outcome->has_usage ? (double)outcome->system / NSEC_PER_SEC : NAN;
	for (int i = 0; i < NR_SIZES; i++)
		row[FIRST_SIZE + i] = outcome_mib(outcome, i);
	row += NR_OF_RUN;
	for (int i = 0; i < total->nr_values; i++)
		*row++ = amount_of(&total->values[i], &view->plan->events[i % view->plan->nr_events]);
	for (size_t i = 0; i < nr_mvals; i++)
		*row++ = result->mvals[i].value;
	collect_hits(collector->set, result->samples);
}

/*
 * Whether the @values of a scope were all counted on other kinds of core than @pmu. perf's output
 * does not tell that from events which never got a counter.
 */
static bool ran_elsewhere(const struct plan *plan, const struct value *values, const struct pmu *pmu)
{
	bool other = false;

	for (int i = 0; pmu->hybrid && i < plan->nr_events; i++) {
		const struct pmu *own = &plan->events[i].id.pmu;

		if (strcmp(own->name, pmu->name) != 0)
			other |= own->hybrid && value_counted(&values[i]);
		else if (value_counted(&values[i]) || (values[i].enabled && !plan->from_perf_stat))
			return false;
	}
	return other;
}

static bool is_alike(const struct item *a, const struct item *b)
{
	if (a->kind != b->kind || !b->additive || !*b->pmu || b->in_sum)
		return false;
	if (!a->event)
		return !strcmp(a->meaning, b->meaning);
	return a->event->id.exclude == b->event->id.exclude &&
	       event_id_alike(&a->event->id, &b->event->id);
}

/* Put the first item like @parts[0] of each further PMU after it, and return how many there are. */
static int find_parts(struct item **parts, const struct item *end)
{
	int nr = 1;

	for (struct item *item = *parts + 1; item < end; item++) {
		int known = 0;

		if (!is_alike(*parts, item))
			continue;
		while (known < nr && strcmp(parts[known]->pmu, item->pmu) != 0)
			known++;
		if (known == nr)
			parts[nr++] = item;
	}
	return nr;
}

/*
 * perf scales what a task counted on each kind of core up to the task's whole time. Where the kinds
 * have had no more than that between them, this returns their percentages, added up; and else 0.
 */
static double shared_time(const struct plan *plan, struct item **parts, int nr)
{
	double sum = 0;

	for (int i = 0; i < nr; i++)
		sum += parts[i]->elsewhere ? 0 : parts[i]->running;
	return plan->from_perf_stat && (plan->per_task || plan->target_unstated) && sum <= WHOLE_TIME ?
	       sum : 0;
}

static struct mean add_means(const struct dataset *set, const struct item *sum, struct item **parts,
			     int nr)
{
	double *series = xcalloc(set->runs, sizeof(*series));
	struct mean mean = mean_as_printed(sum->value, dataset_is_repeated(set) ? sum->noise : NAN,
					   set->runs);
	bool has_runs = !isnan(sum->value);

	for (int i = 0; has_runs && i < nr; i++) {
		if (parts[i]->elsewhere)
			continue;
		has_runs = parts[i]->mean.series && parts[i]->mean.runs == set->runs;
		for (int run = 0; has_runs && run < set->runs; run++)
			series[run] += parts[i]->mean.series[run];
	}
	if (has_runs)
		mean = mean_of_runs(series, set->runs);
	free(series);
	return mean;
}

static void add_up(const struct plan *plan, struct item *sum, struct item **parts, int nr)
{
	double time = shared_time(plan, parts, nr), doubtful = 0;

	for (int i = 0; i < nr; i++) {
		struct item *part = parts[i];
		double weight = time > 0 ? part->running / time : 1;

		part->in_sum = true;
		if (part->elsewhere)
			continue;
		sum->value += weight * part->value;
		sum->noise = hypot(sum->noise, weight * part->noise);
		sum->count += part->count;
		sum->whole &= part->whole && weight == 1;
		doubtful += part->doubtful ? weight * part->value : 0;
		/* A whole machine's events may have been multiplexed instead. */
		sum->doubtful |= weight < 1 && !plan->per_task;
	}
	sum->doubtful |= doubtful > DOUBT_TOLERANCE * sum->value;
}

static void add_sum(struct dataset *set, struct item **parts, int nr)
{
	struct item *sum = &set->items[set->nr_items++];
	const struct item *first = *parts;
	const struct event_id *id = first->event ? &first->event->id : NULL;

	*sum = (struct item){
		.kind = first->kind,
		.name = id && strcmp(first->name, parts[1]->name) != 0 ?
			xasprintf("%s%s", id->base, exclude_modifiers(id->exclude)) :
			xstrdup(first->name),
		.meaning = id && !id->usual ?
			   xasprintf("%s%s", id->base, exclude_modifiers(id->exclude)) :
			   xstrdup(first->meaning),
		.pmu = "",
		.cgroup = "",
		.unit = first->unit,
		.event = first->event,
		.whole = true,
		.decimals = first->decimals,
		.asked = first->asked,
		.redundant = first->redundant,
		.is_sum = true,
		.unknown = first->unknown,
	};
	sum->title = xstrdup(id ? sum->name : first->title);
	add_up(&set->replay->plan, sum, parts, nr);
	sum->mean = add_means(set, sum, parts, nr);
}

/*
 * On a hybrid part a count has a row for each kind of core, and the work is their sum. The items of
 * the scope begin at @first.
 */
static void add_sums(struct dataset *set, int first)
{
	struct item *end = set->items + set->nr_items;
	struct item **parts = xcalloc(set->nr_items - first, sizeof(struct item *));

	for (struct item *item = set->items + first; item < end; item++) {
		int nr;

		if (!is_alike(item, item))
			continue;
		*parts = item;
		nr = find_parts(parts, end);
		if (nr > 1)
			add_sum(set, parts, nr);
	}
	free(parts);
}

/* There is one scope, or one for each cgroup. Those list only what was counted for them. */
static void add_scope(const struct collector *collector, const struct result *result, int index)
{
	const struct view *view = collector->view;
	const struct scope *scope = &view->scopes.list[index];
	const struct metrics *metrics = &view->metrics;
	const struct plan *plan = view->plan;
	const struct value *values = &result->interval->values[(size_t)index * plan->nr_events];
	struct dataset *set = collector->set;
	bool all = view->scopes.nr == 1;
	int first = set->nr_items;
	struct item *item;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct value *value = &values[i];

		if (!metrics->event_shown[i] || plan->events[i].id.traits & EVENT_PRINTED ||
		    !(all || scope->cpus[i]))
			continue;
		item = add_event(set, &plan->events[i], value,
				 value_unsound(metrics, value, result->interval->duration));
		item->redundant = collector->redundant[i];
		item->elsewhere = ran_elsewhere(plan, values, &plan->events[i].id.pmu);
		item->running = value_percent_running(value);
		set_mean(collector, item, NR_OF_RUN + (value - result->interval->values));
	}
	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *binding = metrics->shown[i];
		const struct metric_value *mval = result_mval(result, index, binding);

		if (!strcmp(binding->id, set->items->name)) {
			set->items->asked = true;
		} else if (all || scope->cpus[binding->event]) {
			item = add_metric(set, binding, mval, binding_is_printed(metrics, binding));
			item->elsewhere = ran_elsewhere(plan, values, binding->pmu);
			item->running = value_percent_running(&values[binding->event]);
			set_mean(collector, item,
				 NR_OF_RUN + result->interval->nr_values + (mval - result->mvals));
		}
	}
	add_sums(set, first);
	for (int i = first; plan->cgroups.nr && i < set->nr_items; i++)
		set->items[i].cgroup = plan->cgroups.list[scope->id.cgroup];
}

static int collect_summary(struct sink *sink, const struct result *result)
{
	struct collector *collector = container_of(sink, struct collector, sink);
	const struct view *view = collector->view;
	size_t rows = view->plan->nr_events + view->metrics.nr_shown;
	/* Each sum has two parts or more. */
	size_t per_scope = rows + rows / 2;
	struct dataset *set = collector->set;

	set->runs = result->nr_runs == REPEATS_UNKNOWN ? 0 : result->nr_runs;
	set->status = result->outcome.status;
	set->flaw = result->flaw;
	samples_clear(&set->samples);
	samples_add(&set->samples, result->samples);
	set->items = xcalloc(NR_OF_RUN + view->scopes.nr * per_scope, sizeof(*set->items));
	add_elapsed(collector, result);
	add_cpu_time(collector, result, false);
	add_cpu_time(collector, result, true);
	for (int i = 0; i < NR_SIZES; i++)
		add_size(collector, result, i);
	for (int i = 0; i < view->scopes.nr; i++)
		add_scope(collector, result, i);
	return 0;
}

/*
 * The events that only repeat a row: those behind topdown's nodes, memory's totals and the parts of
 * the time, and the elapsed time. Where events were named, any but topdown's own may be
 * what the user wants to see.
 */
static bool *find_redundant(struct metrics *metrics)
{
	const struct plan *plan = metrics->plan;
	bool *redundant = xcalloc(plan->nr_events, sizeof(*redundant));

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct metric *metric = metrics->shown[i]->metric;

		if (metric->level || metrics->shown[i]->group & (GROUP_STATES | GROUP_PRESSURE) ?
		    plan->request != REQUEST_EVENTS :
		    metric->flags & METRIC_RESTATES && !(metric->flags & METRIC_EACH_EVENT) &&
		    binding_is_of_socket(metrics, metrics->shown[i]))
			metrics_mark_events(metrics, metrics->shown[i], redundant);
	}
	for (int i = 0; i < plan->nr_events; i++) {
		const struct event_id *id = &plan->events[i].id;

		if (catalog_is_topdown(&plan->machine.cpu, id))
			redundant[i] = metrics_depth(metrics);
		else if (id->usual && id->kind != PMU_MEMORY)
			redundant[i] = false;
		redundant[i] |= !strcmp(id->base, "duration_time");
	}
	return redundant;
}

bool dataset_is_sound(const struct dataset *set, struct reason *why)
{
	const char *name = set->replay->in->name;

	if (set->replay->damaged)
		return refuse(why, false, "%s is damaged", name);
	if (set->replay->cut)
		return refuse(why, false, "%s is cut short", name);
	if (set->flaw)
		return refuse(why, false, "in %s, %s", name, set->flaw);
	if (set->status)
		return refuse(why, false, "the workload in %s failed, with status %d", name,
			      set->status);
	return true;
}

const char *dataset_command(const struct dataset *set)
{
	const char *command = set->replay->plan.command;

	return command ? skip_prefix(command, _PATH_BSHELL " -c ") ?: command : NULL;
}

bool item_is(const struct item *item, const char *name)
{
	size_t len = strlen(name);

	if (!item || (strchr(name, '/') ? item->is_sum : item->in_sum))
		return false;
	if (item->function)
		return !strcmp(item->name, name);
	if (item->event)
		return event_matches(item->event, name);
	/* "ipc" is also "ipc:u" and "ipc:k". */
	return !strcasecmp(item->title, name) ||
	       (!strncasecmp(item->name, name, len) && strchr(":", item->name[len]));
}

int dataset_load(struct dataset *set, struct replay *replay, const struct selection *selection)
{
	static const struct sink_ops ops = {
		.begin = collect_begin,
		.run = collect_run,
		.summary = collect_summary,
	};
	struct collector collector = { .sink.ops = &ops, .set = set };
	struct aggregate aggr;
	int err;

	*set = (struct dataset){ .replay = replay, .samples = NO_SAMPLES };
	if (adopt_for_file(&set->replay->plan, &selection->metrics))
		return -1;
	err = aggr_init(&aggr, &set->replay->plan, selection);
	if (!err) {
		/*
		 * A metric that this file lacks is only noted: the other may have it, and a
		 * gate on it fails anyway.
		 */
		metrics_note_unmet(&aggr.views->metrics, &selection->metrics, replay->in->name);
		collector.redundant = find_redundant(&aggr.views->metrics);
		err = aggr_replay(&aggr, set->replay, &collector.sink);
	}
	err = aggr_close(&aggr, err) ?: err;
	free(collector.redundant);
	free(collector.runs);
	if (err)
		return err;
	if (set->status)
		note("warning: the workload in %s failed, with status %d", replay->in->name, set->status);
	return 0;
}

void item_free(struct item *item)
{
	free(item->name);
	free(item->title);
	free(item->meaning);
	free(item->formula);
	free(item->parent);
	mean_free(&item->mean);
}

void dataset_free(struct dataset *set)
{
	for (int i = 0; i < set->nr_items; i++)
		item_free(&set->items[i]);
	free(set->items);
	for (int i = 0; i < set->nr_hits; i++)
		free(set->hits[i].list);
	free(set->hits);
	samples_free(&set->samples);
}
