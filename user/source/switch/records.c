// SPDX-License-Identifier: GPL-2.0
/*
 * A task may be born on one CPU, change its name on a second and run on a third, so the lanes are
 * merged by time. Only records from before the heads were read are used: whatever led up to one of
 * those had been written by then.
 */
#include <stdlib.h>

#include "pmu/events.h"
#include "pmu/tasks.h"
#include "source/switch/records.h"

/* What the kernel writes for the id of a task that its parent has collected. */
#define COLLECTED	(-1)
/* For feed.exiting. */
#define OUTSIDE		(-2)

/* A thread that moves within a shorter stretch than this has most likely not done its work there. */
#define LONG_STRETCH	(10 * NSEC_PER_MSEC)

/*
 * The rest is a switch's counts, which a probe lacks; with LANE_REGISTER, 0 or else a word and the
 * register; and with LANE_CGROUPS the cgroup.
 */
struct sample_record {
	struct perf_event_header header;
	int pid, tid;
	u64 time;
	u64 rest[];
};

struct task_record {
	struct perf_event_header header;
	int pid, parent_pid, tid, parent_tid;
};

struct comm_record {
	struct perf_event_header header;
	int pid, tid;
	char name[];
};

struct cgroup_record {
	struct perf_event_header header;
	u64 id;
	char path[];
};

static unsigned int choose_reports(const struct plan *plan, bool measures)
{
	bool of_tasks = plan->split & (BIT(TASK_PROCESS) | BIT(TASK_THREAD)) || plan->per_task;

	return (of_tasks || measures ? LANE_TASKS : 0) | (cgroups_are_needed(plan) ? LANE_CGROUPS : 0) |
	       (tasks_are_confined() ? LANE_REGISTER : 0);
}

void records_init(struct records *records, struct plan *plan, struct snapshot *snapshot)
{
	*records = (struct records){
		.feeds = xcalloc(plan->targets.nr, sizeof(*records->feeds)),
		.heap = xcalloc(plan->targets.nr, sizeof(struct feed *)),
		.clocks = xcalloc(plan->nr_events, sizeof(*records->clocks)),
		.gains = xcalloc(plan->nr_events, sizeof(*records->gains)),
		.estimate = plan_find_spelling(plan, TRAFFIC_ESTIMATED),
		.nobody = holder_new(&(struct task_id){ .kind = TASK_UNATTRIBUTED }),
		.clock_offset = task_clock_offset(),
		.outsider = {
			.process = plan->split & BIT(TASK_PROCESS) ? holder_new_outside(TASK_PROCESS) : NULL,
			.thread = plan->split & BIT(TASK_THREAD) ? holder_new_outside(TASK_THREAD) : NULL,
			.wanted = !plan->per_task,
		},
		.nameless.wanted = !plan->per_task,
	};
	holders_init(&records->holders, plan, snapshot);
	tasks_init(&records->tasks, &records->holders);
	cgroups_init(&records->cgroups, &records->holders);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.traits & EVENT_CLOCK && records->holders.counter_of[i] >= 0)
			records->clocks[records->nr_clocks++] = i;
	if (plan->measured_by)
		records->measure = measure_open(&records->holders, &records->tasks);
	records->reports = choose_reports(plan, records->measure);
	if (records->reports & LANE_CGROUPS)
		moves_init(&records->moves);
}

struct feed *records_add_feed(struct records *records, int target, const struct rota *rota)
{
	const struct holders *holders = &records->holders;
	struct feed *feed = &records->feeds[records->nr_feeds++];
	const struct plan *plan = holders->plan;

	lane_init(&feed->lane, plan, target, rota, records->reports);
	feed->machine_readings = xcalloc(holders->nr_events, sizeof(int));
	for (int i = 0; i < holders->nr_events; i++) {
		const struct counter *own = target_counter(&plan->targets.list[target], holders->events[i]);

		feed->machine_readings[i] = own ? own->reading : -1;
	}
	if (plan->split & BIT(TASK_CPU)) {
		char *name = xasprintf("CPU%d", feed->lane.cpu);

		feed->holder = holder_new(&(struct task_id){ .kind = TASK_CPU, .name = name });
		free(name);
	}
	return feed;
}

void records_free(struct records *records)
{
	measure_close(records->measure);
	for (int i = 0; i < records->nr_feeds; i++) {
		lane_free(&records->feeds[i].lane);
		holder_put(&records->holders, records->feeds[i].holder);
		free(records->feeds[i].machine_readings);
	}
	tasks_free(&records->tasks);
	cgroups_free(&records->cgroups);
	moves_free(&records->moves);
	holder_put(&records->holders, records->outsider.process);
	holder_put(&records->holders, records->outsider.thread);
	holder_put(&records->holders, records->nobody);
	holders_free(&records->holders);
	free(records->gains);
	free(records->clocks);
	free(records->heap);
	free(records->feeds);
}

/* Move what is pending to records->gains. */
static void collect(struct records *records, struct feed *feed)
{
	const struct holders *holders = &records->holders;
	struct reading *gains = records->gains;
	struct lane *lane = &feed->lane;
	u64 time = lane->time;

	memset(gains, 0, holders->nr_events * sizeof(*gains));
	for (int i = 0; i < records->nr_clocks; i++)
		gains[holders->counter_of[records->clocks[i]]] =
			(struct reading){ .count = time, .enabled = time, .running = time };
	for (struct seat *seat = lane->seats; seat < lane->seats + lane->rota->nr; seat++) {
		struct reading *gain = &gains[holders->counter_of[seat->event]];

		gain->count = seat->count;
		gain->enabled = time;
		gain->running = seat->running;
		if (holders->plan->events[seat->event].encoding.last_level) {
			struct reading *estimate = &gains[holders->counter_of[records->estimate]];

			estimate->count += gain->count * BYTES_PER_MISS;
			estimate->enabled = gain->enabled;
			estimate->running = gain->running;
		}
		seat->count = 0;
		seat->running = 0;
	}
	lane->time = 0;
}

static void credit_cpu(struct records *records, const struct feed *feed)
{
	struct reading *readings = records->holders.snapshot->readings;

	for (int i = 0; i < records->holders.nr_events; i++)
		if (feed->machine_readings[i] >= 0)
			readings_add(&readings[feed->machine_readings[i]], &records->gains[i], 1);
}

static bool credit(struct records *records, struct holder *holder, u64 ns)
{
	struct holders *holders = &records->holders;
	const struct counter *counters;
	struct reading *readings;

	if (!holder)
		return false;
	if (holder->target < 0 && !holder_get_target(holders, holder)) {
		records->lost = true;
		return false;
	}
	counters = holders->plan->targets.list[holder->target].counters;
	readings = holders->snapshot->readings;
	for (int i = 0; i < holders->nr_events; i++)
		readings_add(&readings[counters[i].reading], &records->gains[i], 1);
	holder->ran += ns;
	return true;
}

void records_abandon(struct records *records, struct feed *feed)
{
	u64 ns = feed->lane.time;

	records->lost |= feed->lane.lost;
	feed->lane.lost = false;
	feed->lane.mixed = false;
	collect(records, feed);
	if (records->holders.plan->follows)
		return;
	credit_cpu(records, feed);
	credit(records, records->nobody, ns);
}

static bool is_probe(const struct records *records, const struct sample_record *sample)
{
	size_t most = !!(records->reports & LANE_CGROUPS) + (records->reports & LANE_REGISTER ? 2 : 0);

	return sample->header.size <= sizeof(*sample) + most * sizeof(u64);
}

/*
 * NULL for the idle task. That has the id 0, but so has every task outside our PID namespace. A
 * thread's last switch comes after its exit, and by then it may have lost its ids.
 */
static struct task *task_of(struct records *records, const struct feed *feed,
			    const struct sample_record *sample)
{
	const struct group_counts *counts = (const void *)sample->rest;
	bool collected = sample->tid == COLLECTED || sample->pid == COLLECTED;

	if (!sample->tid)
		return records->reports & LANE_REGISTER &&
		       *(is_probe(records, sample) ? sample->rest : counts->counts + counts->nr) ?
		       &records->outsider : NULL;
	if (!(records->reports & LANE_TASKS))
		return NULL;
	if (collected && feed->exiting == OUTSIDE)
		return &records->outsider;
	return collected ? tasks_find(&records->tasks, feed->exiting) :
			   tasks_get(&records->tasks, sample->pid, sample->tid, feed->next_time);
}

static u64 last_field(const struct perf_event_header *record)
{
	return ((const u64 *)record)[record->size / sizeof(u64) - 1];
}

/* For this long, the gains may be someone else's. */
static void doubt_gains(struct records *records, u64 ns)
{
	for (int i = 0; i < records->nr_clocks; i++)
		records->gains[records->holders.counter_of[records->clocks[i]]].starved = ns;
}

/* It may have run for any part of @ns, so it is given a line for that doubt. */
static void doubt_holder(struct records *records, struct holder *holder, u64 ns)
{
	for (int i = 0; holder && i < records->nr_clocks && holder_get_target(&records->holders, holder); i++)
		readings_add(holder_reading(&records->holders, holder, records->clocks[i]),
			     &(struct reading){ .enabled = 1, .running = 1, .starved = ns }, 1);
}

/* The task has gone @from one cgroup @to another at some time in @ns. NULL is one that is not wanted. */
static noinline void doubt_move(struct records *records, const struct task *task, struct holder *from,
				struct holder *to, u64 ns)
{
	if (from == to || !task->wanted)
		return;
	if (records->holders.plan->split & BIT(TASK_CGROUP)) {
		doubt_holder(records, from, ns);
		doubt_holder(records, to, ns);
	}
	if (!from || !to) {
		doubt_holder(records, task->process, ns);
		doubt_holder(records, task->thread, ns);
	}
}

static void credit_owners(struct records *records, struct feed *feed, struct task *task,
			  struct holder *cgroup, u64 ns)
{
	const struct plan *plan = records->holders.plan;
	struct holder *holders[NR_TASK_KINDS] = {
		[TASK_PROCESS] = task->process,
		[TASK_THREAD] = task->thread,
		[TASK_CGROUP] = plan->split & BIT(TASK_CGROUP) ? cgroup : NULL,
		[TASK_CPU] = feed->holder,
	};

	for (int kind = TASK_PROCESS; kind <= TASK_CPU; kind++)
		if (credit(records, holders[kind], ns) && task->tid && records->measure &&
		    kind == (int)plan->measured_by)
			measure_ran(records->measure, task, holders[kind], ns, feed->next_time);
}

static void hand_over(struct records *records, struct feed *feed, const struct sample_record *sample)
{
	u64 id = records->reports & LANE_CGROUPS ? last_field(&sample->header) : 0;
	u64 left = id && sample->tid > 0 ? moves_see(&records->moves, sample->tid, id) : 0;
	struct task *task = task_of(records, feed, sample);
	u64 ns = feed->lane.time;
	struct holder *cgroup;

	/* A task whose record we lack still has its cgroup. */
	if (!task && id && (sample->tid || id != ROOT_CGROUP_ID))
		task = &records->nameless;
	if (feed->lane.lost || !task) {
		records_abandon(records, feed);
		return;
	}
	collect(records, feed);
	cgroup = id ? cgroups_get(&records->cgroups, id) : NULL;
	if (left && ns >= LONG_STRETCH)
		doubt_move(records, task, cgroups_get(&records->cgroups, left), cgroup, ns);
	if (task->wanted && (cgroup || !id)) {
		credit_cpu(records, feed);
		/* A hardened kernel may write no sample for some tasks, whose counts go to the next. */
		if (feed->lane.mixed)
			doubt_gains(records, ns);
		credit_owners(records, feed, task, cgroup, ns);
	}
	feed->lane.mixed = false;
}

/* Returns false if the sample is to stay, as the first of the next interval. */
static bool use_sample(struct records *records, struct feed *feed, const struct sample_record *sample)
{
	const struct group_counts *counts = (const void *)sample->rest;
	bool probe = is_probe(records, sample);
	struct lane *lane = &feed->lane;

	if (probe)
		lane_take_cuts_until(lane, feed->next_time);
	else
		lane_take_cuts_before(lane, counts);
	feed->closed = feed->closing && lane_is_past_cuts(lane) &&
		       (!probe || feed->next_time >= feed->closed_at);
	if (!probe && feed->closed)
		lane->mixed |= !lane_leads_up_to(lane, counts);
	else if (!probe)
		lane_take_sample(lane, counts);
	if (lane->time)
		hand_over(records, feed, sample);
	return probe || !feed->closed;
}

static void use_news(struct records *records, struct feed *feed,
		     const struct perf_event_header *record)
{
	const struct cgroup_record *cgroup = (const void *)record;
	const struct task_record *task = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	u64 time = feed->next_time;

	if (record->type == PERF_RECORD_FORK && task->tid > 0) {
		if (records->reports & LANE_CGROUPS && task->parent_tid >= 0)
			moves_fork(&records->moves, task->tid, task->parent_tid);
		if (records->reports & LANE_TASKS)
			tasks_fork(&records->tasks, task->pid, task->tid, task->parent_pid,
				   task->parent_tid, time);
	} else if (record->type == PERF_RECORD_EXIT && records->reports & LANE_TASKS) {
		if (task->tid > 0)
			tasks_exit(&records->tasks, task->pid, task->tid, time);
		feed->exiting = task->tid ?: OUTSIDE;
	} else if (record->type == PERF_RECORD_COMM && comm->tid > 0) {
		tasks_rename(&records->tasks, comm->pid, comm->tid, comm->name,
			     record->misc & PERF_RECORD_MISC_COMM_EXEC, time);
	} else if (record->type == PERF_RECORD_CGROUP) {
		cgroups_made(&records->cgroups, cgroup->id, cgroup->path);
	} else if (record->type == PERF_RECORD_LOST) {
		records->lost = true;
		feed->lane.lost = true;
	}
}

/* Whether the feed has a record from before @horizon, whose time it then notes. */
static bool has_next(const struct records *records, struct feed *feed, u64 horizon)
{
	const struct perf_event_header *record = feed->closed ? NULL : ring_peek(&feed->lane.ring);

	if (!record)
		return false;
	feed->next_time = record->type == PERF_RECORD_SAMPLE ?
			  ((const struct sample_record *)record)->time : last_field(record);
	feed->next_time += records->clock_offset;
	return feed->next_time <= horizon;
}

static void sift_down(struct feed **heap, int nr, int at)
{
	for (int child; (child = 2 * at + 1) < nr; at = child) {
		struct feed *parent = heap[at];

		if (child + 1 < nr && heap[child + 1]->next_time < heap[child]->next_time)
			child++;
		if (parent->next_time <= heap[child]->next_time)
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void records_drain(struct records *records)
{
	u64 horizon = clock_ns(CLOCK_MONOTONIC);
	struct feed **heap = records->heap;
	int nr = 0;

	for (struct feed *feed = records->feeds; feed < records->feeds + records->nr_feeds; feed++) {
		ring_sync(&feed->lane.ring);
		if (has_next(records, feed, horizon))
			heap[nr++] = feed;
	}
	for (int at = nr / 2 - 1; at >= 0; at--)
		sift_down(heap, nr, at);
	while (nr) {
		struct feed *feed = heap[0];
		const struct perf_event_header *record = ring_peek(&feed->lane.ring);

		if (record->type != PERF_RECORD_SAMPLE)
			use_news(records, feed, record);
		if (record->type != PERF_RECORD_SAMPLE || use_sample(records, feed, (const void *)record))
			ring_drop(&feed->lane.ring, record);
		if (!has_next(records, feed, horizon))
			heap[0] = heap[--nr];
		sift_down(heap, nr, 0);
	}
	for (struct feed *feed = records->feeds; feed < records->feeds + records->nr_feeds; feed++) {
		ring_sync(&feed->lane.ring);
		lane_take_cuts_until(&feed->lane, horizon);
	}
	if (records->measure)
		measure_arrange(records->measure);
	tasks_reap(&records->tasks, horizon);
}
