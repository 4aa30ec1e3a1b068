// SPDX-License-Identifier: GPL-2.0
/*
 * A series that comes and goes is of no use to rate(), so a cgroup keeps its seat until it is
 * removed, or until one without a seat uses twice as much CPU time as it has used lately.
 */
#include <stdlib.h>

#include "output/seats.h"
#include "aggr/roster.h"

#define DEFAULT_SEATS	100
#define FADE		0.9	/* of a seat's weight, in each interval */

/* The first slots are never given away. */
enum {
	SLOT_OTHERS,
	SLOT_NOBODY,
	FIRST_SEAT,
};

struct seat {
	double weight;		/* CPU time in an interval */
	u64 doubtful;		/* ns */
	bool is_there;		/* these two are for the present interval */
	bool is_unsound;
};

struct seats {
	struct roster *roster;
	struct series_set series;
	struct seat *list;	/* per slot */
	struct buf label;
};

static const char *label_of(struct seats *seats, const struct task_id *owner)
{
	seats->label.len = 0;
	export_add_label(&seats->label, "cgroup", task_id_name(owner));
	return buf_string(&seats->label);
}

static void assign(struct seats *seats, int slot, const struct task_id *owner)
{
	series_assign(&seats->series, slot, owner ? label_of(seats, owner) : NULL);
	seats->list[slot] = (struct seat){};
}

struct seats *seats_new(struct roster *roster)
{
	int nr = FIRST_SEAT + (roster->order.limit ?: DEFAULT_SEATS);
	struct seats *seats = xcalloc(1, sizeof(*seats));

	seats->roster = roster;
	seats->list = xcalloc(nr, sizeof(*seats->list));
	series_init(&seats->series, &roster->view, nr);
	assign(seats, SLOT_OTHERS, &(struct task_id){ .kind = TASK_OTHERS });
	assign(seats, SLOT_NOBODY, &(struct task_id){ .kind = TASK_UNATTRIBUTED });
	return seats;
}

void seats_free(struct seats *seats)
{
	if (!seats)
		return;
	series_free(&seats->series);
	buf_free(&seats->label);
	free(seats->list);
	free(seats);
}

/* Those whose names print alike share a slot. -1 if it has none. */
static int find_slot(struct seats *seats, const struct task_id *owner)
{
	const char *label = label_of(seats, owner);

	for (int slot = 0; slot < seats->series.nr_slots; slot++)
		if (seats->series.slots[slot] && !strcmp(seats->series.slots[slot], label))
			return slot;
	return -1;
}

static int take_seat(struct seats *seats, const struct task_id *owner, double weight)
{
	int least = FIRST_SEAT;

	for (int slot = FIRST_SEAT; seats->series.slots[least] && slot < seats->series.nr_slots; slot++)
		if (!seats->series.slots[slot] || seats->list[slot].weight < seats->list[least].weight)
			least = slot;
	if (seats->series.slots[least] && weight <= 2 * seats->list[least].weight)
		return SLOT_OTHERS;
	assign(seats, least, owner);
	return least;
}

static double weight_of(const struct seats *seats, const struct result *result, int scope)
{
	const struct view *view = &seats->roster->view;

	return wide_to_double(result->interval->values[scope * view->plan->nr_events +
						       view->metrics.clock].count);
}

static void keep_seat(struct seats *seats, int slot, double weight)
{
	if (slot < 0)
		return;
	seats->list[slot].is_there = true;
	seats->list[slot].weight = fmax(seats->list[slot].weight, weight);
}

/* One that has run in this interval stays for it, so that its last counts are published. */
static void review_seats(struct seats *seats, const struct result *result)
{
	const struct view *view = &seats->roster->view;

	for (int slot = 0; slot < seats->series.nr_slots; slot++) {
		seats->list[slot].weight *= FADE;
		seats->list[slot].is_there = false;
		seats->list[slot].is_unsound = false;
	}
	for (int i = 0; i < view->plan->targets.nr; i++)
		if (view->plan->targets.list[i].task.kind == TASK_CGROUP)
			keep_seat(seats, find_slot(seats, &view->plan->targets.list[i].task), 0);
	for (int i = 0; i < view->scopes.nr; i++)
		keep_seat(seats, find_slot(seats, &view->scopes.list[i].task),
			  weight_of(seats, result, i));
	for (int slot = FIRST_SEAT; slot < seats->series.nr_slots; slot++)
		if (seats->series.slots[slot] && !seats->list[slot].is_there)
			assign(seats, slot, NULL);
}

void seats_count(struct seats *seats)
{
	const struct result *result = roster_rank(seats->roster, NULL, MAX_LIMIT);
	const struct scopes *scopes = &seats->roster->view.scopes;

	review_seats(seats, result);
	/* Seats change hands first, so that no count goes to one that is then given away. */
	for (int i = 0; i < scopes->nr; i++)
		if (find_slot(seats, &scopes->list[i].task) < 0)
			keep_seat(seats, take_seat(seats, &scopes->list[i].task, weight_of(seats, result, i)),
				  weight_of(seats, result, i));
	for (int i = 0; i < scopes->nr; i++) {
		int found = find_slot(seats, &scopes->list[i].task);
		int slot = found < 0 ? SLOT_OTHERS : found;
		struct seat *seat = &seats->list[slot];

		if (series_count(&seats->series, result, i, slot) && !seat->is_unsound) {
			seat->doubtful += result->interval->duration;
			seat->is_unsound = true;
		}
	}
}

void seats_print(const struct seats *seats, struct buf *text)
{
	static const char name[] = "pstat_cgroup_doubtful_seconds_total";

	series_print(&seats->series, text);
	export_print_heading(text, name, "counter",
			     "Time in which some series of a cgroup could not be relied on.");
	for (int slot = 0; slot < seats->series.nr_slots; slot++)
		if (seats->series.slots[slot])
			buf_printf(text, "%s{%s} %.9f\n", name, seats->series.slots[slot],
				   (double)seats->list[slot].doubtful / NSEC_PER_SEC);
}
