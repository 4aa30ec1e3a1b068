// SPDX-License-Identifier: GPL-2.0
/* Finding, once per run, which metrics its events allow. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/context.h"
#include "metrics/family.h"

static bool usable(const struct run *run, int index)
{
	const struct event *event = &run->events[index];

	return event->head == index &&
	       !run->events[event->twin < 0 ? index : event->twin].unsupported;
}

static struct metric_context *context_for(struct metrics *metrics, const struct meaning *meaning)
{
	struct metric_context *context;

	for (int i = 0; i < metrics->nr_contexts; i++) {
		context = &metrics->contexts[i];
		if (!strcmp(context->pmu, meaning->pmu) && context->exclude == meaning->exclude)
			return context;
	}
	metrics->contexts = xreallocarray(metrics->contexts, metrics->nr_contexts + 1,
					  sizeof(*context));
	context = &metrics->contexts[metrics->nr_contexts++];
	*context = (struct metric_context){ .pmu = meaning->pmu, .exclude = meaning->exclude };
	memset(context->event, -1, sizeof(context->event));
	memset(context->binding, -1, sizeof(context->binding));
	return context;
}

static bool is_repeat(const struct metrics *metrics, const struct event *event)
{
	for (int i = 0; i < metrics->nr_memory_events; i++)
		if (!strcmp(event->meaning,
			    metrics->run->events[metrics->memory_events[i].event].meaning))
			return true;
	return false;
}

/* Some kernels name one of two schedulers cas_count_read, as if it were the whole channel. */
static bool lacks_a_scheduler(const struct run *run, const struct meaning *wanted)
{
	if (!driver_is_split(wanted->driver))
		return wanted->driver->per_channel && cpu_has_two_schedulers(&run->cpu);
	for (int i = 0; i < run->nr_events; i++) {
		struct meaning other;

		meaning_of(run->events[i].meaning, &other);
		if (other.quantity == wanted->quantity && other.rank == wanted->rank &&
		    other.scheduler != wanted->scheduler && !run->events[i].unsupported)
			return false;
	}
	return true;
}

/* Every controller of one driver: another driver would count the same traffic again. */
static int choose_memory(struct metrics *metrics, const struct meaning *meanings,
			 enum quantity quantity)
{
	const struct run *run = metrics->run;
	int best = INT_MAX, shown = -1;

	for (int i = 0; i < run->nr_events; i++)
		if (meanings[i].quantity == quantity && meanings[i].rank < best)
			best = meanings[i].rank;
	for (int i = 0; i < run->nr_events; i++) {
		const struct event *event = &run->events[i];

		if (meanings[i].quantity != quantity || meanings[i].rank != best ||
		    is_repeat(metrics, event))
			continue;
		metrics->memory_events[metrics->nr_memory_events++] = (struct memory_event){
			.event = i,
			.reads = quantity == Q_MEM_READS,
			.half = shown < 0 && lacks_a_scheduler(run, &meanings[i]),
			.to_mib = memory_mib_per_count(event),
		};
		if (shown < 0)
			shown = i;
	}
	return shown;
}

static bool has_level1(const struct metric_context *context, const struct level1 *level1)
{
	for (const enum quantity *need = level1->needs; *need; need++)
		if (context->event[*need] < 0 && *need != Q_ZEN_SMT)
			return false;
	return true;
}

static void choose_topdown(struct metric_context *context, const struct run *run, int level)
{
	const struct family *family = family_of(&run->cpu);

	if (has_level1(context, &level1_slots)) {
		context->level1 = &level1_slots;
		context->level2 = &level2_slots;
	} else if (family && has_level1(context, family->level1)) {
		context->level1 = family->level1;
		context->level2 = family->level2;
	} else if (has_level1(context, &level1_bubbles)) {
		context->level1 = &level1_bubbles;
	}
	if (level == 1 || (context->level2 && context->event[context->level2->beside[0]] < 0 &&
			   context->level2 != &level2_slots))
		context->level2 = NULL;
}

/* The event that @id is shown beside, or -1 if @context lacks what it needs. */
static int anchor(const struct metric_context *context, enum metric_id id)
{
	const struct metric *metric = &metric_table[id];
	const int *event = context->event;

	if (metric->above)
		return event[metric->below] < 0 ? -1 : event[metric->above];
	if (metric->level == 1 && context->level1)
		return event[context->level1->beside[id - M_RETIRING]];
	if (metric->level == 2 && context->level2)
		return event[context->level2->beside[topdown_parent(id) - M_RETIRING]];
	if (id == M_GHZ)
		return event[Q_CYCLES];
	if (id == M_STALLS_PER_INSN &&
	    (event[Q_STALLED_FRONTEND] >= 0 || event[Q_STALLED_BACKEND] >= 0))
		return event[Q_INSTRUCTIONS];
	return -1;
}

static struct binding *add_binding(struct metrics *metrics, enum metric_id id, int event)
{
	struct binding *binding;

	if (event < 0 || metrics->run->events[event].hidden)
		return NULL;
	metrics->bindings = xreallocarray(metrics->bindings, metrics->nr + 1, sizeof(*binding));
	binding = &metrics->bindings[metrics->nr++];
	*binding = (struct binding){
		.metric = id,
		.id = xstrdup(metric_table[id].id),
		.title = xstrdup(metric_table[id].title),
		.pmu = "",
		.event = event,
		.context = -1,
	};
	return binding;
}

static void rename_binding(struct binding *binding, char *id, char *title)
{
	free(binding->id);
	free(binding->title);
	binding->id = id;
	binding->title = title;
}

/* Where the same metric stands twice, as "ipc:u" and "ipc:k". */
static void show_modifiers(struct binding *binding)
{
	const char *modifiers = exclude_modifiers(binding->exclude);

	rename_binding(binding, xasprintf("%s%s", binding->id, modifiers),
		       xasprintf("%s%s", binding->title, modifiers));
}

static void bind_core_metric(struct metrics *metrics, enum metric_id id)
{
	int first = metrics->nr;
	bool mixed = false;

	for (int i = 0; i < metrics->nr_contexts; i++) {
		struct metric_context *context = &metrics->contexts[i];
		struct binding *binding = add_binding(metrics, id, anchor(context, id));

		if (!binding)
			continue;
		binding->pmu = context->pmu;
		binding->exclude = context->exclude;
		binding->context = i;
		context->binding[id] = metrics->nr - 1;
		mixed |= binding->exclude != metrics->bindings[first].exclude;
	}
	for (int i = first; mixed && i < metrics->nr; i++)
		show_modifiers(&metrics->bindings[i]);
}

/* A rate is the figure of last resort, for an event that gives no other. */
static bool wants_rate(const struct metrics *metrics, const struct meaning *meaning, int event)
{
	if (meaning->quantity == Q_CLOCK)
		return false;
	/* A single scheduler's event has a rate of its own, beside the bandwidth. */
	if (meaning->driver)
		return driver_is_split(meaning->driver) &&
		       strcmp(metrics->run->events[event].name, quantity_name(meaning->quantity));
	for (int i = 0; i < metrics->nr_contexts; i++) {
		const struct metric_context *context = &metrics->contexts[i];

		if (context->event[meaning->quantity] != event)
			continue;
		if (meaning->quantity >= Q_SLOTS && context->level1)
			return false;
		for (int id = M_GHZ; id < NR_METRICS; id++)
			if (anchor(context, id) == event)
				return false;
	}
	return true;
}

static void bind_rate(struct metrics *metrics, const struct meaning *meaning, int index)
{
	const struct event *event = &metrics->run->events[index];
	bool by_name = !meaning->quantity || meaning->driver ||
		       strcmp(event->name, event->meaning) != 0;
	const char *name = by_name ? event->name : quantity_name(meaning->quantity);
	struct binding *binding = add_binding(metrics, M_RATE, index);

	if (!binding)
		return;
	rename_binding(binding, xasprintf("%s_per_s", name), xasprintf("%s/s", name));
	for (char *dash = strchr(binding->id, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	binding->pmu = meaning->pmu;
	binding->exclude = by_name ? 0 : meaning->exclude;
}

static void bind_rates(struct metrics *metrics, const struct meaning *meanings)
{
	int first = metrics->nr;
	bool mixed = false;

	for (int i = 0; i < metrics->run->nr_events; i++)
		if (usable(metrics->run, i) && wants_rate(metrics, &meanings[i], i))
			bind_rate(metrics, &meanings[i], i);
	for (int i = first; i < metrics->nr; i++)
		for (int j = first; j < i; j++)
			mixed |= metrics->bindings[i].exclude != metrics->bindings[j].exclude &&
				 !strcmp(metrics->bindings[i].id, metrics->bindings[j].id);
	for (int i = first; mixed && i < metrics->nr; i++)
		show_modifiers(&metrics->bindings[i]);
}

static void bind_memory(struct metrics *metrics, const struct meaning *meanings)
{
	int reads = choose_memory(metrics, meanings, Q_MEM_READS);
	int writes = choose_memory(metrics, meanings, Q_MEM_WRITES);

	add_binding(metrics, M_READ_MIB, reads);
	add_binding(metrics, M_WRITE_MIB, writes);
	if (metrics->nr == 2) {
		add_binding(metrics, M_TOTAL_MIB, reads);
		add_binding(metrics, M_MIB_PER_S, reads);
	}
}

void metrics_init(struct metrics *metrics, const struct run *run, int level)
{
	struct meaning *meanings = xcalloc(run->nr_events, sizeof(*meanings));

	*metrics = (struct metrics){ .run = run, .clock = -1 };
	metrics->memory_events = xcalloc(run->nr_events, sizeof(*metrics->memory_events));
	for (int i = 0; i < run->nr_events; i++) {
		if (!usable(run, i))
			continue;
		meaning_of(run->events[i].meaning, &meanings[i]);
		if (meanings[i].quantity == Q_CLOCK && metrics->clock < 0)
			metrics->clock = i;
		if (meanings[i].quantity >= Q_CYCLES) {
			int *first = &context_for(metrics, &meanings[i])->event[meanings[i].quantity];

			if (*first < 0)
				*first = i;
		}
	}
	for (int i = 0; i < metrics->nr_contexts; i++)
		choose_topdown(&metrics->contexts[i], run, level);

	bind_memory(metrics, meanings);
	add_binding(metrics, M_CPUS_UTILIZED, metrics->clock);
	bind_rates(metrics, meanings);
	for (int id = M_GHZ; id < NR_METRICS; id++)
		bind_core_metric(metrics, id);
	free(meanings);
}

void metrics_free(struct metrics *metrics)
{
	for (int i = 0; i < metrics->nr; i++)
		rename_binding(&metrics->bindings[i], NULL, NULL);
	free(metrics->bindings);
	free(metrics->contexts);
	free(metrics->memory_events);
	*metrics = (struct metrics){};
}

bool metrics_may_have_level2(const struct metrics *metrics, const struct binding *share)
{
	const struct family *family = family_of(&metrics->run->cpu);

	return !metrics->run->only_level1 && hybrid_index(share->pmu) <= 0 &&
	       (!family || family->level2);
}

int metrics_find(const struct metrics *metrics, enum metric_id metric, const char *pmu)
{
	for (int i = 0; i < metrics->nr; i++)
		if (metrics->bindings[i].metric == metric &&
		    (!pmu || !strcmp(pmu, metrics->bindings[i].pmu)))
			return i;
	return -1;
}
