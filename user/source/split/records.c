// SPDX-License-Identifier: GPL-2.0
/*
 * A task may be born on one CPU, change its name on a second and run on a third, so the lanes are
 * merged by time. Only records from before the heads were read are used: whatever led up to one of
 * those had been written by then.
 */
#include <stdlib.h>

#include "platform/traffic.h"
#include "source/split/records.h"

/* What the kernel writes for the id of a task that its parent has collected. */
#define COLLECTED	(-1)

/* A probe's ends here, or with the cgroup. A switch has the group's counts before that. */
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

void records_init(struct records *records, struct run *run, struct snapshot *snapshot)
{
	*records = (struct records){
		.feeds = xcalloc(run->nr_targets, sizeof(*records->feeds)),
		.heap = xcalloc(run->nr_targets, sizeof(struct feed *)),
		.clocks = xcalloc(run->nr_events, sizeof(*records->clocks)),
		.gains = xcalloc(run->nr_events, sizeof(*records->gains)),
		.estimate = run_find_spelling(run, TRAFFIC_ESTIMATED),
		.nobody = holder_new(&(struct owner){ .kind = OWNER_NOBODY }),
	};
	holders_init(&records->holders, run, snapshot);
	tasks_init(&records->tasks, &records->holders);
	cgroups_init(&records->cgroups, &records->holders);
	for (int i = 0; i < run->nr_events; i++)
		if (run->events[i].id.traits & EVENT_CLOCK && records->holders.counter_of[i] >= 0)
			records->clocks[records->nr_clocks++] = i;
	if (run->measured_by)
		records->measure = measure_open(&records->holders, &records->tasks);
}

struct feed *records_add_feed(struct records *records, int target, const struct rota *rota)
{
	const struct holders *holders = &records->holders;
	struct feed *feed = &records->feeds[records->nr_feeds++];
	const struct run *run = holders->run;
	bool of_tasks = run->split & (BIT(OWNER_PROCESS) | BIT(OWNER_THREAD)) || records->measure;

	lane_init(&feed->lane, run, target, rota,
		  (of_tasks ? LANE_TASKS : 0) | (run->split & BIT(OWNER_CGROUP) ? LANE_CGROUPS : 0));
	feed->machine_readings = xcalloc(holders->nr_events, sizeof(int));
	for (int i = 0; i < holders->nr_events; i++) {
		const struct counter *own = target_counter(&run->targets[target], holders->events[i]);

		feed->machine_readings[i] = own ? own->reading : -1;
	}
	if (run->split & BIT(OWNER_CPU)) {
		char *name = xasprintf("CPU%d", feed->lane.cpu);

		feed->holder = holder_new(&(struct owner){ .kind = OWNER_CPU, .name = name });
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
	holder_put(&records->holders, records->nobody);
	holders_free(&records->holders);
	free(records->gains);
	free(records->clocks);
	free(records->heap);
	free(records->feeds);
}

/* Move what is pending to records->gains, and add it to the CPU's own readings. */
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
		if (holders->run->events[seat->event].encoding.last_level) {
			gains[holders->counter_of[records->estimate]] = *gain;
			gains[holders->counter_of[records->estimate]].count *= BYTES_PER_MISS;
		}
		seat->count = 0;
		seat->running = 0;
	}
	for (int i = 0; i < holders->nr_events; i++)
		if (feed->machine_readings[i] >= 0)
			readings_add(&holders->snapshot->readings[feed->machine_readings[i]], &gains[i], 1);
	lane->time = 0;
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
	counters = holders->run->targets[holder->target].counters;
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
	credit(records, records->nobody, ns);
}

/* A thread's last switch comes after its exit, and by then it may have lost its ids. */
static struct task *task_of(struct records *records, const struct feed *feed,
			    const struct sample_record *sample)
{
	if (!(feed->lane.reports & LANE_TASKS) || !sample->tid)
		return NULL;
	if (sample->tid == COLLECTED || sample->pid == COLLECTED)
		return tasks_find(&records->tasks, feed->exiting);
	return tasks_get(&records->tasks, sample->pid, sample->tid, sample->time);
}

static u64 last_field(const struct perf_event_header *record)
{
	return ((const u64 *)record)[record->size / sizeof(u64) - 1];
}

/* A hardened kernel may write no sample for some tasks, whose counts then go to the next one. */
static noinline void doubt_gains(struct records *records, struct lane *lane, u64 ns)
{
	for (int i = 0; i < records->nr_clocks; i++)
		records->gains[records->holders.counter_of[records->clocks[i]]].starved = ns;
	lane->mixed = false;
}

/* The idle task has the id 0, but so has every task outside our PID namespace. */
static void hand_over(struct records *records, struct feed *feed, const struct sample_record *sample)
{
	struct holder *holders[NR_OWNER_KINDS] = { [OWNER_CPU] = feed->holder };
	u64 cgroup = feed->lane.reports & LANE_CGROUPS ? last_field(&sample->header) : 0;
	struct task *task = task_of(records, feed, sample);
	u64 ns = feed->lane.time;

	if (feed->lane.lost || (!task && !cgroup) || (!sample->tid && cgroup == ROOT_CGROUP_ID)) {
		records_abandon(records, feed);
		return;
	}
	collect(records, feed);
	if (feed->lane.mixed)
		doubt_gains(records, &feed->lane, ns);
	holders[OWNER_CGROUP] = cgroup ? cgroups_get(&records->cgroups, cgroup) : NULL;
	holders[OWNER_PROCESS] = task ? task->process : NULL;
	holders[OWNER_THREAD] = task ? task->thread : NULL;
	for (int kind = OWNER_PROCESS; kind <= OWNER_CPU; kind++)
		if (credit(records, holders[kind], ns) && task && records->measure &&
		    kind == (int)records->holders.run->measured_by)
			measure_ran(records->measure, task, holders[kind], ns, sample->time);
}

/* Returns false if the sample is to stay, as the first of the next interval. */
static bool use_sample(struct records *records, struct feed *feed, const struct sample_record *sample)
{
	const struct group_counts *counts = (const void *)sample->rest;
	bool is_probe = sample->header.size <= sizeof(*sample) + sizeof(u64);
	struct lane *lane = &feed->lane;

	if (is_probe)
		lane_take_cuts_until(lane, sample->time);
	else
		lane_take_cuts_before(lane, counts);
	feed->closed = feed->closing && lane_is_past_cuts(lane) &&
		       (!is_probe || sample->time >= feed->closed_at);
	if (!is_probe && feed->closed)
		lane->mixed |= !lane_leads_up_to(lane, counts);
	else if (!is_probe)
		lane_take_sample(lane, counts);
	if (lane->time)
		hand_over(records, feed, sample);
	return is_probe || !feed->closed;
}

static void use_news(struct records *records, struct feed *feed,
		     const struct perf_event_header *record)
{
	const struct cgroup_record *cgroup = (const void *)record;
	const struct task_record *task = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	u64 time = feed->next_time;

	if (record->type == PERF_RECORD_FORK && task->tid > 0) {
		tasks_fork(&records->tasks, task->pid, task->tid, task->parent_pid, task->parent_tid,
			   time);
	} else if (record->type == PERF_RECORD_EXIT && task->tid > 0) {
		tasks_exit(&records->tasks, task->pid, task->tid, time);
		feed->exiting = task->tid;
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
static bool has_next(struct feed *feed, u64 horizon)
{
	const struct perf_event_header *record = feed->closed ? NULL : ring_peek(&feed->lane.ring);

	if (!record)
		return false;
	feed->next_time = record->type == PERF_RECORD_SAMPLE ?
			  ((const struct sample_record *)record)->time : last_field(record);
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
		if (has_next(feed, horizon))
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
		if (!has_next(feed, horizon))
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
