// SPDX-License-Identifier: GPL-2.0
/* Following the marks, and judging each phase by what its marks have cost. */
#include "aggr/phases.h"

/*
 * A mark takes the workload about as long again as it takes the reader, and each time that a phase
 * comes it holds one. It is doubtful if those are a tenth of it.
 */
#define LEAST_TIME_PER_COST	20

static struct phase *find(const struct phases *phases, const char *name)
{
	for (int i = 0; i < phases->nr; i++)
		if (!strcmp(phases->list[i].mark.name, name))
			return &phases->list[i];
	return NULL;
}

static bool is_selected(const struct phases *phases, const char *name)
{
	return phases->selection->phase && !strcmp(name, phases->selection->phase);
}

static struct phase *find_or_add(struct phases *phases, const char *name)
{
	struct phase *phase = find(phases, name);

	if (!phase && phases->nr >= MAX_PHASES && !is_selected(phases, name)) {
		phases->too_many |= strcmp(name, OTHER_PHASE) != 0;
		name = OTHER_PHASE;
		phase = find(phases, name);
	}
	if (phase)
		return phase;
	/* Past the limit come only the selected one and OTHER_PHASE. */
	phases->list = phases->list ?: xcalloc(MAX_PHASES + 2, sizeof(*phase));
	phase = &phases->list[phases->nr++];
	mark_init(&phase->mark, name);
	if (is_selected(phases, name))
		phases->selected = phase;
	return phase;
}

void phases_lack_marks(struct phases *phases, const char *flaw)
{
	phases->flaw = phases->flaw ?: flaw;
	phases->run_flawed = true;
}

void phases_mark(struct phases *phases, const struct mark *mark, u64 time)
{
	const struct selection *selection = phases->selection;

	if (phases->current && time >= selection->from &&
	    (!selection->to || phases->since < selection->to)) {
		phases->current->nr_times++;
		phases->current->cost += phases->current->mark.cost;
	}
	phases->current = mark ? find_or_add(phases, mark->name) : NULL;
	if (!mark)
		return;
	phases->since = time;
	phases->current->mark.cost = mark->cost;
	if (mark->overrun || mark->lost)
		phases_lack_marks(phases, mark->lost ? "a mark was lost" : "the marks came too fast");
}

static bool is_brief(const struct phase *phase, const struct interval *total)
{
	return phase->cost * LEAST_TIME_PER_COST > total->duration;
}

/* A mark is a few system calls and a switch. It takes no page faults, and little memory traffic. */
static bool counts_marks(const struct event *event)
{
	return event->id.kind != PMU_MEMORY && !event_id_is(&event->id, "page-faults");
}

/* A phase that waits, as for a CPU, is long and may still do little beside its marks. */
static bool does_little(const struct plan *plan, const struct phase *phase, const struct interval *total)
{
	for (int event = 0; plan->per_task && plan->command && event < plan->nr_events; event++) {
		struct value cpu_time = {};

		if (!(plan->events[event].id.traits & EVENT_CLOCK))
			continue;
		for (int i = event; i < total->nr_values; i += plan->nr_events)
			value_add(&cpu_time, &total->values[i]);
		if (value_counted(&cpu_time))
			return phase->cost * LEAST_TIME_PER_COST > cpu_time.count;
	}
	return false;
}

void phases_doubt(const struct phases *phases, const struct phase *phase, const struct plan *plan,
		  const struct interval *total, struct interval *interval)
{
	bool brief = phase && is_brief(phase, total);
	bool outweighed = brief || (phase && does_little(plan, phase, total));

	for (int i = 0; (outweighed || phases->run_flawed) && i < interval->nr_values; i++) {
		struct value *value = &interval->values[i];

		if (!(value->flags & VALUE_PRESENT))
			continue;
		if (phases->run_flawed || counts_marks(&plan->events[i % plan->nr_events]))
			value->flags |= READING_DOUBTFUL;
		else if (brief)
			value->flags |= VALUE_PADDED;
	}
}

void phases_settle(const struct phases *phases, struct phase *phase, const struct plan *plan,
		   struct interval *total)
{
	total->time = total->duration;
	total->paused = 0;
	phase->brief |= is_brief(phase, total);
	phases_doubt(phases, phase, plan, total, total);
}

void phases_end_run(struct phases *phases)
{
	for (int i = 0; i < phases->nr; i++)
		phases->list[i].cost = 0;
	phases->run_flawed = false;
}

void phases_list(const struct phases *phases, struct buf *text)
{
	for (int i = 0; i < phases->nr; i++) {
		buf_text(text, i ? ", '" : "'");
		buf_label(text, phases->list[i].mark.name, 0);
		buf_char(text, '\'');
	}
	if (phases->too_many)
		buf_text(text, " and more");
}
