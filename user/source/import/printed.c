// SPDX-License-Identifier: GPL-2.0
/*
 * A printed figure travels as a reading whose count is the figure times a weight, and whose
 * enabled time is that weight. So any sum of readings gives their weighted mean. A share of
 * slots is weighted by the cycles where the file has them, and all else by time.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/import/printed_event.h"

#define MAX_DECIMALS	6
#define NS_PER_WEIGHT	1e5
#define CYCLES_PER_WEIGHT	4096
#define LEAST_WEIGHT	100	/* so that it can carry a percentage of running time */

void printed_free(struct printed *printed)
{
	free(printed->events);
	free(printed->amounts);
	free(printed->shares);
}

/*
 * A rate only restates the count beside it. perf prints a ratio of zero if the event to
 * divide by was not counted.
 */
static bool is_kept(const struct perf_row *row, const struct printed_figure *figure)
{
	if (isnan(figure->value) || row->flags)
		return false;
	return !*row->event || (figure->kind != TITLE_RATE &&
				(figure->kind != TITLE_GENERAL || figure->value != 0));
}

void printed_spell(char *name, size_t size, const char *pmu, const char *id, unsigned int exclude)
{
	snprintf(name, size, "%s%s" PRINTED_PREFIX "%s%s%s", pmu, *pmu ? "/" : "", id,
		 *pmu ? "/" : "", exclude_modifiers(exclude));
}

/* Make printed->row stand for @figure, which takes its PMU and modifiers from @host. */
static void stand_in(struct printed *printed, const struct perf_row *row,
		     const struct event_id *host, const struct printed_figure *figure)
{
	struct perf_row *to = &printed->row;
	bool on_core = host && host->kind == PMU_CORE;

	row_copy_place(to, row);
	printed_spell(to->event, sizeof(to->event),
		      !host ? printed->group_pmu : on_core ? pmu_label(&host->pmu) : "", figure->id,
		      !host || on_core ? printed->core_exclude : 0);
}

/* Returns @host, or NULL for a row without a count. */
static const struct event_id *follow_row(struct printed *printed, const struct perf_row *row,
					 struct event_id *host)
{
	if (row->names_group)
		memcpy(printed->group_pmu, row->pmu, sizeof(row->pmu));
	if (!*row->event)
		return NULL;
	event_identify(host, row->event, NULL);
	if (host->kind == PMU_CORE)
		printed->core_exclude = host->exclude;
	return host;
}

static int decimals_needed(const struct printed_figure *figure)
{
	int decimals = MIN(figure->decimals, MAX_DECIMALS);

	/* JSON gives every figure six. */
	while (figure->decimals == MAX_DECIMALS && decimals > 1 &&
	       fmod(round(figure->value * pow(10, decimals)), 10) == 0)
		decimals--;
	return decimals;
}

void printed_grow(struct printed *printed)
{
	int nr = printed->inventory->plan->nr_events;

	if (printed->nr_events < nr)
		printed->events = xreallocarray(printed->events, nr, sizeof(*printed->events));
	while (printed->nr_events < nr)
		printed->events[printed->nr_events++] = (struct printed_event){ .weigher = -1 };
}

int printed_add(struct printed *printed, const struct perf_row *row)
{
	struct event_id id;
	const struct event_id *host = follow_row(printed, row, &id);

	for (int i = 0; i < row->figures->nr; i++) {
		const struct printed_figure *figure = &row->figures->list[i];
		struct printed_event *event;
		struct position position;

		if (!is_kept(row, figure))
			continue;
		stand_in(printed, row, host, figure);
		if (inventory_add(printed->inventory, &printed->row, &position))
			return -1;
		printed->inventory->plan->events[position.event].id.traits |= EVENT_PRINTED;
		inventory_counter(printed->inventory, &position)->parts = 1;
		printed_grow(printed);
		event = &printed->events[position.event];
		if (event->title.kind == TITLE_NONE)
			event->title = *figure;
		event->least = fmin(event->least, figure->value);
		event->most = fmax(event->most, figure->value);
		event->decimals = MAX(event->decimals, decimals_needed(figure));
		event->in_table = row->in_table;
	}
	return 0;
}

bool printed_has(const struct printed *printed, const char *id)
{
	for (int i = 0; i < printed->nr_events; i++)
		if (!strcmp(printed->events[i].title.id, id))
			return true;
	return false;
}

int printed_finish(struct printed *printed, const char *name)
{
	const struct plan *plan = printed->inventory->plan;

	if (printed_make_metrics(printed, name))
		return -1;
	printed->amounts = xcalloc(plan->targets.nr_readings, sizeof(double));
	printed->shares = xcalloc(plan->targets.nr_readings, sizeof(double));
	*printed->group_pmu = '\0';
	printed->core_exclude = 0;
	return 0;
}

void printed_take(struct printed *printed, const struct perf_row *row,
		  const struct counter *counter)
{
	const struct event_id *host;
	struct event_id id;

	if (!printed->inventory->plan->formulas.recorded.nr)
		return;
	host = follow_row(printed, row, &id);
	if (counter)
		printed->amounts[counter->reading] = number_value(&row->count);
	for (int i = 0; i < row->figures->nr; i++) {
		const struct printed_figure *figure = &row->figures->list[i];
		struct position position;
		int reading;

		if (!is_kept(row, figure))
			continue;
		stand_in(printed, row, host, figure);
		if (!inventory_find(printed->inventory, &printed->row, &position))
			continue;
		reading = inventory_counter(printed->inventory, &position)->reading;
		printed->amounts[reading] = figure->value;
		printed->shares[reading] = row->tail.doubtful ? -1 : row_share(row);
	}
}

static void add_reading(const struct printed *printed, const struct target *target,
			const struct counter *counter, struct reading *reading, u64 duration)
{
	const struct printed_event *figure = &printed->events[counter->event];
	double scale = printed->inventory->plan->events[counter->event].scale;
	double steps = round((printed->amounts[counter->reading] + figure->offset) / scale);
	double share = printed->shares[counter->reading];
	double amount = figure->weigher < 0 ? (double)duration / NS_PER_WEIGHT :
		printed->amounts[target_counter(target, figure->weigher)->reading] /
		CYCLES_PER_WEIGHT;
	u64 weight = (u64)fmin(fmax(amount, LEAST_WEIGHT), 0x1p62 / fmax(steps, 1));

	/* A figure beyond all that a count can hold stays unknown. */
	if (!weight || steps < 0)
		return;
	reading->count += (u64)steps * weight;
	reading->enabled += weight;
	reading->running += (u64)ceil((double)weight * fabs(share));
	reading->flags = share < 0 ? READING_DOUBTFUL : 0;
}

void printed_end_interval(struct printed *printed, struct reading *readings, u64 duration)
{
	const struct plan *plan = printed->inventory->plan;

	if (!plan->formulas.recorded.nr)
		return;
	for (const struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr;
	     target++)
		for_each_counter(counter, target)
			if (printed->shares[counter->reading] != 0)
				add_reading(printed, target, counter, &readings[counter->reading],
					    duration);
	memset(printed->amounts, 0, plan->targets.nr_readings * sizeof(double));
	memset(printed->shares, 0, plan->targets.nr_readings * sizeof(double));
}
