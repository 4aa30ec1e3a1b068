// SPDX-License-Identifier: GPL-2.0
/* The differences of each detail's readings, added up until its period or its owner ends. */
#include <stdlib.h>
#include <sys/param.h>

#include "aggr/ledger.h"

/* Traffic is measured if its monitor was wrong about at most 1 / this of the owner's CPU time. */
#define MONITOR_TOLERANCE	20

struct tab {
	struct task_id task;
	u64 since;
	struct reading *last;		/* per event; NULL while no target has this tab */
	struct reading *sums[NR_PERIODS];
	bool ran[NR_PERIODS];
};

static int find_traffic(const struct plan *plan, const char *spelling)
{
	int event = plan_find_spelling(plan, spelling);

	return event < 0 || plan->events[event].unsupported ? -1 : event;
}

void ledger_init(struct ledger *ledger, const struct plan *plan, enum task_kind kind, int clock)
{
	*ledger = (struct ledger){
		.plan = plan,
		.kind = kind,
		.clock = clock,
		.measured = find_traffic(plan, TRAFFIC_MEASURED),
		.estimated = find_traffic(plan, TRAFFIC_ESTIMATED),
		.keeps = { true, true },
	};
	for (int period = 0; period < NR_PERIODS; period++)
		book_init(&ledger->books[period], plan);
}

static void tab_free(struct tab *tab)
{
	free(tab->task.name);
	free(tab->last);
	memset(tab, 0, sizeof(*tab));
}

void ledger_free(struct ledger *ledger)
{
	for (int i = 0; i < ledger->nr_tabs; i++)
		tab_free(&ledger->tabs[i]);
	free(ledger->tabs);
	for (int period = 0; period < NR_PERIODS; period++)
		book_free(&ledger->books[period]);
}

/* Keep only one of an owner's two readings of traffic, so that accounts can be added up. */
static void choose_traffic(const struct ledger *ledger, struct reading *sums)
{
	struct reading *measured = &sums[ledger->measured];
	u64 wrong = measured->enabled - measured->running + measured->starved;

	if (!measured->enabled || wrong > measured->enabled / MONITOR_TOLERANCE) {
		*measured = (struct reading){};
		return;
	}
	measured->running = measured->enabled;
	measured->starved = 0;
	if (ledger->estimated >= 0)
		sums[ledger->estimated] = (struct reading){};
}

static void enter(struct ledger *ledger, struct tab *tab, enum period period)
{
	struct reading *sums = tab->sums[period];

	if (!tab->ran[period])
		return;
	if (ledger->measured >= 0)
		choose_traffic(ledger, sums);
	book_enter(&ledger->books[period], &tab->task, sums);
	memset(sums, 0, ledger->plan->nr_events * sizeof(*sums));
	tab->ran[period] = false;
}

static void open_tab(const struct ledger *ledger, struct tab *tab, const struct target *target)
{
	size_t nr = ledger->plan->nr_events;

	tab->since = target->since;
	tab->last = xcalloc((1 + NR_PERIODS) * nr, sizeof(*tab->last));
	for (int period = 0; period < NR_PERIODS; period++)
		tab->sums[period] = tab->last + (1 + period) * nr;
	task_id_copy(&tab->task, &target->task);
}

static void close_tab(struct ledger *ledger, struct tab *tab)
{
	for (int period = 0; period < NR_PERIODS; period++)
		enter(ledger, tab, period);
	tab_free(tab);
}

static void add_gain(struct ledger *ledger, struct tab *tab, int event, const struct reading *now)
{
	const struct reading *last = &tab->last[event];
	struct reading gain = {
		.count = now->count - last->count,
		.enabled = now->enabled - last->enabled,
		.running = now->running - last->running,
		.starved = now->starved - last->starved,
		.flags = now->flags & READING_MARKS,
	};
	bool ran = gain.enabled || tab->task.kind == TASK_UNATTRIBUTED;

	if (gain.count > INT64_MAX)
		gain.flags |= READING_FAULTY;
	for (int period = 0; period < NR_PERIODS; period++) {
		if (!ledger->keeps[period])
			continue;
		readings_add(&tab->sums[period][event], &gain, 1);
		tab->ran[period] |= ran;
	}
}

void ledger_take(struct ledger *ledger, const struct snapshot *snapshot, bool wanted)
{
	const struct plan *plan = ledger->plan;

	if (ledger->nr_tabs < plan->targets.nr)
		ledger->tabs = xreallocarray(ledger->tabs, plan->targets.nr, sizeof(struct tab));
	while (ledger->nr_tabs < plan->targets.nr)
		ledger->tabs[ledger->nr_tabs++] = (struct tab){};
	for (int i = 0; i < plan->targets.nr; i++) {
		const struct target *target = &plan->targets.list[i];
		enum task_kind kind = target->task.kind;
		struct tab *tab = &ledger->tabs[i];

		if (tab->last && (target->gone || tab->since != target->since))
			close_tab(ledger, tab);
		if (!target->of_task || (kind != ledger->kind && kind != TASK_UNATTRIBUTED))
			continue;
		if (!tab->last)
			open_tab(ledger, tab, target);
		else if (target->renamed || !wanted)
			task_id_copy(&tab->task, &target->task);
		for_each_counter(counter, target) {
			const struct reading *now = &snapshot->readings[counter->reading];

			if (!reading_has_news(now, &tab->last[counter->event]))
				continue;
			if (wanted)
				add_gain(ledger, tab, counter->event, now);
			tab->last[counter->event] = *now;
		}
	}
}

void ledger_complete(struct ledger *ledger, enum period period)
{
	for (int i = 0; i < ledger->nr_tabs; i++) {
		struct tab *tab = &ledger->tabs[i];

		enter(ledger, tab, period);
		/* A monitor may also count while its owner does not run. */
		if (tab->last && ledger->measured >= 0)
			tab->sums[period][ledger->measured] = (struct reading){};
	}
	if (ledger->kind == TASK_CGROUP)
		book_merge_namesakes(&ledger->books[period]);
}
