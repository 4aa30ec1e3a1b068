// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's multiplexing is of no use here: while it has a group off the counters, switches go
 * unseen, and the next sample mixes several tasks. So a CPU's one group is pinned, and where the
 * events outnumber the counters, the reader exchanges some of its members itself.
 *
 * The sets are found by trial, which needs no table and allows for the counters that others hold.
 */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "pmu/counters.h"
#include "source/perf/attr.h"
#include "source/switch/rota.h"

/* A set that has refused this many events is full. */
#define MOST_REFUSALS	16

/* From the most wanted on. Those before RANK_OTHER never take turns. */
enum rank {
	RANK_SLOTS,		/* it must lead, and its group takes no general counter */
	RANK_UNDER_SLOTS,
	RANK_TRAFFIC,
	RANK_IPC,
	RANK_OTHER,
	RANK_SOFTWARE,		/* it takes no counter */
};

/* A pinned group on one CPU. */
struct trial {
	struct plan *plan;
	int cpu;
	int *fds;
	int nr;
	int err;		/* the first that was not for want of a counter */
	const struct event *refused;	/* with that */
	const struct event *crowded_out;
};

static enum rank rank_of(const struct plan *plan, const struct event *event)
{
	if (!counters_pmu_of(plan, event))
		return RANK_SOFTWARE;
	if (event_id_is(&event->id, "slots"))
		return RANK_SLOTS;
	if (event->id.traits & EVENT_UNDER_SLOTS && event->encoding.leader >= 0 &&
	    event_id_is(&plan->events[event->encoding.leader].id, "slots"))
		return RANK_UNDER_SLOTS;
	if (event->encoding.last_level)
		return RANK_TRAFFIC;
	if (event_id_is(&event->id, "cycles") || event_id_is(&event->id, "instructions"))
		return RANK_IPC;
	return RANK_OTHER;
}

static void shrink(struct trial *trial, int nr)
{
	while (trial->nr > nr)
		close(trial->fds[--trial->nr]);
}

/* A pinned group that does not get its counters reads as empty, until it is enabled again. */
static bool grow(struct trial *trial, int index)
{
	struct event *event = &trial->plan->events[index];
	struct perf_event_attr attr = attr_of_event(event);
	u64 count;
	int fd;

	attr.pinned = !trial->nr;
	fd = attr_open_event(event, &attr, -1, trial->cpu, trial->nr ? trial->fds[0] : -1, 0);
	if (fd < 0) {
		trial->refused = trial->err ? trial->refused : event;
		trial->err = trial->err ?: attr_is_lacking(fd) ? 0 : fd;
		return false;
	}
	trial->fds[trial->nr++] = fd;
	if (read(trial->fds[0], &count, sizeof(count)) > 0)
		return true;
	trial->crowded_out = event;
	shrink(trial, trial->nr - 1);
	if (trial->nr)
		ioctl(trial->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	return false;
}

static bool fits_beside_residents(struct trial *trial, int index)
{
	int nr = trial->nr;
	bool fits = grow(trial, index);

	shrink(trial, nr);
	return fits;
}

/* Add those of @rank that count. With @stay, they keep their counters in the trial. */
static void add_rank(struct rota *rota, struct trial *trial, enum rank rank, bool stay)
{
	for_each_counter(counter, rota->cpu) {
		struct event *event = &trial->plan->events[counter->event];

		if (!rota_wants(event) || event->unsupported || rank_of(trial->plan, event) != rank ||
		    (rota->has_leader && counter->event == rota->events[0]))
			continue;
		trial->crowded_out = NULL;
		if (stay ? grow(trial, counter->event) : fits_beside_residents(trial, counter->event))
			rota->events[rota->nr++] = counter->event;
		else
			event->unsupported = true;
		if (trial->crowded_out && rank != RANK_OTHER)
			note("%s gets no counter: another program holds them, as a second --by or --top does",
			     event->name);
	}
}

/* Those that have had no turn come first. The others fill what is left, each in its turn. */
static int add_set(struct rota *rota, struct trial *trial, int *turns)
{
	int nr_held = trial->nr, nr_new = 0, refusals = 0;
	bool *set;

	rota->sets = xreallocarray(rota->sets, (size_t)(rota->nr_sets + 1) * rota->nr, sizeof(*set));
	set = memset(&rota->sets[(size_t)rota->nr_sets * rota->nr], 0, rota->nr * sizeof(*set));
	for (int had = 0; had <= rota->nr_sets; had++) {
		for (int n = rota->nr_resident; n < rota->nr && refusals < MOST_REFUSALS; n++) {
			if (set[n] || turns[n] != had)
				continue;
			set[n] = grow(trial, rota->events[n]);
			refusals += !set[n];
			nr_new += set[n] && !had;
			turns[n] += set[n];
		}
	}
	rota->nr_sets++;
	shrink(trial, nr_held);
	return nr_new;
}

static void make_sets(struct rota *rota, struct trial *trial)
{
	int *turns = xcalloc(rota->nr, sizeof(*turns));
	int left = rota->nr - rota->nr_resident, added = 1;

	for (; left && added; left -= added)
		added = add_set(rota, trial, turns);
	if (!left && rota->nr_sets <= 1) {
		rota->nr_resident = rota->nr;
		rota->nr_sets = 0;
	}
	free(turns);
}

/* A group that is to hold hardware events needs one of them to lead it for good. */
static void find_leader(struct rota *rota, struct trial *trial)
{
	for_each_counter(counter, rota->cpu) {
		const struct event *event = &trial->plan->events[counter->event];

		if (!rota->nr && rota_wants(event) && !event->unsupported &&
		    rank_of(trial->plan, event) == RANK_OTHER && grow(trial, counter->event))
			rota->events[rota->nr++] = counter->event;
	}
	rota->has_leader = rota->nr;
}

int rota_plan(struct rota *rota, struct plan *plan, const struct target *cpu, struct reason *why)
{
	struct trial trial = {
		.plan = plan,
		.cpu = cpu->id.cpu,
		.fds = xcalloc(plan->nr_events + 1, sizeof(int)),
	};

	*rota = (struct rota){ .cpu = cpu, .events = xcalloc(plan->nr_events + 1, sizeof(int)) };
	for (int rank = 0; rank < RANK_OTHER; rank++)
		add_rank(rota, &trial, rank, true);
	find_leader(rota, &trial);
	add_rank(rota, &trial, RANK_SOFTWARE, false);
	rota->nr_resident = rota->nr;
	add_rank(rota, &trial, RANK_OTHER, false);
	make_sets(rota, &trial);
	shrink(&trial, 0);
	free(trial.fds);
	if (trial.err == -EFILTER)
		return refuse(why, trial.err, BAD_FILTER, trial.refused->encoding.filter,
			      trial.refused->name);
	return trial.err ? refuse(why, trial.err, "cannot open the counters: %s",
				  strerror(-trial.err)) : 0;
}

void rota_free(struct rota *rota)
{
	free(rota->events);
	free(rota->sets);
}

bool rota_serves(const struct rota *rota, const struct plan *plan, const struct target *cpu)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (rota_wants(&plan->events[i]) &&
		    !target_counter(cpu, i) != !target_counter(rota->cpu, i))
			return false;
	return true;
}
