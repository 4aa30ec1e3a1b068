// SPDX-License-Identifier: GPL-2.0
/* Adding gains up by task or cgroup, as those come and go. */
#include <stdlib.h>

#include "aggr/hist.h"

/* Traffic is measured if its monitor was wrong about at most 1 / this of the task's CPU time. */
#define MONITOR_TOLERANCE	20

struct hist_entry *hist_entry_new(const struct hist *hist, enum task_kind kind)
{
	struct hist_entry *entry =
		xcalloc(1, sizeof(*entry) + hist->plan->nr_events * sizeof(*entry->sums));

	entry->task.kind = kind;
	return entry;
}

static void entry_free(struct hist_entry *entry)
{
	if (entry)
		free(entry->task.name);
	free(entry);
}

/* @entry is freed. */
static void merge(const struct hist *hist, struct hist_entry *into, struct hist_entry *entry)
{
	readings_add(into->sums, entry->sums, hist->plan->nr_events);
	entry_free(entry);
}

void hist_init(struct hist *hist, const struct plan *plan, enum task_kind kind)
{
	*hist = (struct hist){
		.plan = plan,
		.kind = kind,
		.measured = plan_find_counted(plan, TRAFFIC_MEASURED),
		.estimated = plan_find_counted(plan, TRAFFIC_ESTIMATED),
		.total_mib.value = NAN,
	};
	hist->others = hist_entry_new(hist, TASK_OTHERS);
	hist->unattributed = hist_entry_new(hist, TASK_UNATTRIBUTED);
}

void hist_clear(struct hist *hist)
{
	if (!hist->plan)
		return;
	hist_close(hist);
	hist_keep_first(hist, 0);
	memset(hist->others->sums, 0, hist->plan->nr_events * sizeof(struct reading));
	memset(hist->unattributed->sums, 0, hist->plan->nr_events * sizeof(struct reading));
	hist->marks = 0;
	hist->is_closed = false;
}

void hist_free(struct hist *hist)
{
	hist_clear(hist);
	entry_free(hist->others);
	entry_free(hist->unattributed);
	free(hist->ended);
	free(hist->of_target);
}

/* Keep only one of a task's two readings of traffic, so that entries can be added up. */
static void choose_traffic(const struct hist *hist, struct reading *sums)
{
	struct reading *measured = &sums[hist->measured];
	u64 wrong = measured->enabled - measured->running + measured->starved;

	if (!measured->enabled || wrong > measured->enabled / MONITOR_TOLERANCE) {
		*measured = (struct reading){};
		return;
	}
	measured->running = measured->enabled;
	measured->starved = 0;
	if (hist->estimated >= 0)
		sums[hist->estimated] = (struct reading){};
}

static void end_entry(struct hist *hist, int target)
{
	struct hist_entry *entry = hist->of_target[target];

	hist->of_target[target] = NULL;
	if (hist->measured >= 0)
		choose_traffic(hist, entry->sums);
	if (entry->task.kind == TASK_UNATTRIBUTED) {
		merge(hist, hist->unattributed, entry);
		return;
	}
	/* A monitor may also count while its task does not run. */
	if (!entry->ran) {
		entry_free(entry);
		return;
	}
	if (hist->nr == hist->room) {
		hist->room = 2 * hist->room + 16;
		hist->ended = xreallocarray(hist->ended, hist->room, sizeof(struct hist_entry *));
	}
	hist->ended[hist->nr++] = entry;
}

static void add_target(struct hist *hist, int index, const struct target *target,
		       const struct snapshot *gain)
{
	struct hist_entry *entry = hist->of_target[index];
	bool has_news = false;

	for_each_counter(counter, target) {
		const struct reading *reading = &gain->readings[counter->reading];

		if (!reading_has_news(reading, &(struct reading){}))
			continue;
		entry = entry ?: hist_entry_new(hist, target->task.kind);
		readings_add(&entry->sums[counter->event], reading, 1);
		entry->sums[counter->event].flags |= reading->count > INT64_MAX ? READING_FAULTY : 0;
		entry->sums[counter->event].flags &= READING_MARKS;
		entry->ran |= reading->enabled;
		has_news = true;
	}
	if (!entry || !(has_news || target->renamed))
		return;
	task_id_copy(&entry->task, &target->task);
	entry->since = target->since;
	hist->of_target[index] = entry;
}

void hist_add(struct hist *hist, const struct targets *targets, const struct snapshot *gain)
{
	if (hist->is_closed)
		hist_clear(hist);
	if (hist->nr_targets < targets->nr)
		hist->of_target = xreallocarray(hist->of_target, targets->nr, sizeof(struct hist_entry *));
	while (hist->nr_targets < targets->nr)
		hist->of_target[hist->nr_targets++] = NULL;
	for (int i = 0; i < targets->nr; i++) {
		const struct target *target = &targets->list[i];
		enum task_kind kind = target->task.kind;

		if (hist->of_target[i] && (target->gone || hist->of_target[i]->since != target->since))
			end_entry(hist, i);
		if (target->of_task && (kind == hist->kind || kind == TASK_UNATTRIBUTED))
			add_target(hist, i, target, gain);
	}
}

void hist_close(struct hist *hist)
{
	for (int i = 0; i < hist->nr_targets; i++)
		if (hist->of_target[i])
			end_entry(hist, i);
	hist->is_closed = true;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(task_id_name(&(*(struct hist_entry * const *)a)->task),
		      task_id_name(&(*(struct hist_entry * const *)b)->task));
}

void hist_merge_namesakes(struct hist *hist)
{
	struct hist_entry **last = hist->ended;

	if (!hist->nr || hist->kind != TASK_CGROUP)
		return;
	qsort(hist->ended, hist->nr, sizeof(struct hist_entry *), by_name);
	for (struct hist_entry **next = last + 1; next < hist->ended + hist->nr; next++) {
		if (by_name(last, next))
			*++last = *next;
		else
			merge(hist, *last, *next);
	}
	hist->nr = (int)(last - hist->ended) + 1;
}

void hist_keep_first(struct hist *hist, int nr)
{
	while (hist->nr > nr)
		merge(hist, hist->others, hist->ended[--hist->nr]);
}
