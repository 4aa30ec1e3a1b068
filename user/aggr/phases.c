// SPDX-License-Identifier: GPL-2.0
/*
 * Each phase has a sluice that is open while it goes on. What has come through is measured at
 * each deadline, just as a whole run is, so these totals are those that --phase gives.
 */
#include <stdlib.h>

#include "core/meter.h"
#include "core/sluice.h"
#include "aggr/audit.h"
#include "aggr/phases.h"
#include "aggr/summary.h"

/*
 * A mark takes the workload about as long again as it takes the reader, and each time that a phase
 * comes it holds one. It is doubtful if those are a tenth of it.
 */
#define LEAST_TIME_PER_COST	20

struct tally {
	struct sluice sluice;
	struct meter meter;
	struct audit audit;
	struct interval step, total;
	struct summary summary;
	struct roster *roster;	/* with --by, or NULL */
	struct ledger ledger;
	bool in_interval;	/* the phase has a part in the interval that is going on */
	bool counted;		/* in this run */
};

struct phase {
	struct mark mark;
	u64 nr_times;
	u64 cost;		/* of its marks in this run */
	bool brief;		/* beside that, in any run */
	struct tally *tally;	/* or NULL */
};

static struct tally *tally_new(const struct view *view, const struct selection *selection)
{
	struct tally *tally = xcalloc(1, sizeof(*tally));

	sluice_init(&tally->sluice, view->plan);
	meter_init(&tally->meter, view->plan, &view->scopes);
	tally->meter.for_total = selection_is_one_total(selection);
	audit_init(&tally->audit, view->plan, &view->scopes);
	interval_init(&tally->step, view->plan, &view->scopes);
	interval_init(&tally->total, view->plan, &view->scopes);
	summary_init(&tally->summary, view);
	tally->roster = view->rosters[view->by];
	if (tally->roster) {
		ledger_init(&tally->ledger, view->plan, view->by, tally->roster->ledger.clock);
		tally->ledger.keeps[PERIOD_INTERVAL] = false;
	}
	return tally;
}

static void tally_free(struct tally *tally)
{
	if (!tally)
		return;
	if (tally->roster)
		ledger_free(&tally->ledger);
	summary_free(&tally->summary);
	interval_free(&tally->total);
	interval_free(&tally->step);
	audit_free(&tally->audit);
	meter_free(&tally->meter);
	sluice_free(&tally->sluice);
	free(tally);
}

void phases_init(struct phases *phases, const struct view *view, const struct selection *selection)
{
	*phases = (struct phases){ .view = view, .selection = selection };
}

void phases_free(struct phases *phases)
{
	for (int i = 0; i < phases->nr; i++) {
		tally_free(phases->list[i]->tally);
		free(phases->list[i]);
	}
	free(phases->list);
}

void phases_take(struct phases *phases, const struct snapshot *snapshot, bool wanted)
{
	struct tally *current = phases->current ? phases->current->tally : NULL;

	if (!current)
		return;
	sluice_take(&current->sluice, snapshot, true);
	current->in_interval = true;
	if (current->roster)
		roster_take(current->roster, &current->ledger, snapshot, wanted);
	for (int i = 0; !snapshot->interim && i < phases->nr; i++) {
		struct tally *tally = phases->list[i]->tally;

		if (tally->in_interval && tally != current)
			sluice_take(&tally->sluice, snapshot, false);
	}
}

void phases_end_interval(struct phases *phases, bool wanted)
{
	const struct view *view = phases->view;

	for (int i = 0; phases->keeps_totals && i < phases->nr; i++) {
		struct tally *tally = phases->list[i]->tally;

		if (!tally->in_interval)
			continue;
		tally->in_interval = false;
		if (tally->meter.generation != view->plan->targets.generation) {
			meter_update(&tally->meter);
			audit_update(&tally->audit, view->plan, &view->scopes);
		}
		meter_read(&tally->meter, &tally->sluice.out, &tally->step);
		audit_interval(&tally->audit, &tally->step);
		if (wanted)
			interval_add(&tally->total, &tally->step);
		tally->counted |= wanted;
	}
}

static struct phase *find(const struct phases *phases, const char *name)
{
	for (int i = 0; i < phases->nr; i++)
		if (!strcmp(phases->list[i]->mark.name, name))
			return phases->list[i];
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
	phase = xcalloc(1, sizeof(*phase));
	mark_init(&phase->mark, name);
	phase->tally = phases->keeps_totals ? tally_new(phases->view, phases->selection) : NULL;
	phases->list = xreallocarray(phases->list, phases->nr + 1, sizeof(struct phase *));
	phases->list[phases->nr++] = phase;
	if (is_selected(phases, name))
		phases->selected = phase;
	return phase;
}

static void end_current(struct phases *phases, u64 time)
{
	const struct selection *selection = phases->selection;

	if (phases->current && time >= selection->from &&
	    (!selection->to || phases->since < selection->to)) {
		phases->current->nr_times++;
		phases->current->cost += phases->current->mark.cost;
	}
	phases->current = NULL;
}

void phases_lack_marks(struct phases *phases, const char *flaw)
{
	phases->flaw = phases->flaw ?: flaw;
	phases->run_flawed = true;
}

void phases_mark(struct phases *phases, const struct mark *mark, const struct snapshot *snapshot)
{
	struct tally *tally;

	end_current(phases, snapshot->time);
	phases->current = find_or_add(phases, mark->name);
	phases->since = snapshot->time;
	phases->current->mark.cost = mark->cost;
	if (mark->overrun || mark->lost)
		phases_lack_marks(phases, mark->lost ? "a mark was lost" : "the marks came too fast");
	tally = phases->current->tally;
	if (!tally)
		return;
	sluice_take(&tally->sluice, snapshot, false);
	if (tally->roster)
		roster_take(tally->roster, &tally->ledger, snapshot, false);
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

/* @phase may be NULL. It is judged by its @total so far. */
static void doubt(const struct phases *phases, const struct phase *phase, const struct interval *total,
		  struct interval *interval)
{
	const struct plan *plan = phases->view->plan;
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

void phases_doubt_selected(const struct phases *phases, const struct interval *total,
			   struct interval *interval)
{
	doubt(phases, phases->selected, total, interval);
}

bool phases_selected_is_brief(const struct phases *phases)
{
	return phases->selected && phases->selected->brief;
}

/* A phase's total has no place in time, and is as long as its parts together. */
static void settle_total(const struct phases *phases, struct phase *phase, struct interval *total)
{
	total->time = total->duration;
	total->paused = 0;
	phase->brief |= is_brief(phase, total);
	doubt(phases, phase, total, total);
}

static void end_tally_run(const struct phases *phases, struct phase *phase)
{
	struct tally *tally = phase->tally;
	struct result result = { .interval = &tally->total, .figures = tally->summary.figures };

	settle_total(phases, phase, &tally->total);
	if (tally->counted)
		summary_add(&tally->summary, &tally->total, &(struct outcome){});
	if (tally->counted && tally->roster)
		roster_complete(tally->roster, &tally->ledger, PERIOD_RUN, phases->view, &result);
	interval_clear(&tally->total);
	meter_restart(&tally->meter);
	sluice_restart(&tally->sluice);
	tally->in_interval = false;
	tally->counted = false;
}

void phases_end_run(struct phases *phases, u64 time, struct interval *total)
{
	end_current(phases, time);
	if (phases->selected)
		settle_total(phases, phases->selected, total);
	for (int i = 0; i < phases->nr; i++) {
		if (phases->keeps_totals)
			end_tally_run(phases, phases->list[i]);
		phases->list[i]->cost = 0;
	}
	phases->run_flawed = false;
}

u64 phases_times_selected(const struct phases *phases)
{
	return phases->selected ? phases->selected->nr_times : 0;
}

void phases_list(const struct phases *phases, struct buf *text)
{
	for (int i = 0; i < phases->nr; i++) {
		buf_text(text, i ? ", '" : "'");
		buf_label(text, phases->list[i]->mark.name, 0);
		buf_char(text, '\'');
	}
	if (phases->too_many)
		buf_text(text, " and more");
}

bool phases_finish(struct phases *phases, int index, struct result *result)
{
	const struct phase *phase = phases->list[index];
	struct tally *tally = phase->tally;

	if (!tally || !tally->summary.nr_runs)
		return false;
	summary_finish(&tally->summary, result);
	result->phase = phase->mark.name;
	result->phase_count = (double)phase->nr_times / result->nr_runs;
	result->owners = tally->roster ? &tally->ledger.books[PERIOD_RUN] : NULL;
	return true;
}
