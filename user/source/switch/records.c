// SPDX-License-Identifier: GPL-2.0
/* Using the CPUs' records in the order of their times, and crediting each task with what it has counted. */
#include <stdlib.h>

#include "pmu/events.h"
#include "pmu/tasks.h"
#include "source/switch/records.h"

/* What the kernel writes for the id of a task that its parent has collected. */
#define COLLECTED	(-1)
/* For percpu.exiting. */
#define OUTSIDE		(-2)

/* A thread that moves within a shorter time slice has most likely not done its work there. */
#define LONG_SLICE	(10 * NSEC_PER_MSEC)

/*
 * The rest is a switch's counts, which a tick lacks; with REPORT_REGISTER, 0 or else a word and the
 * register; and with REPORT_CGROUPS the cgroup.
 */
struct sample_record {
	struct perf_event_header header;
	int pid, tid;
	u64 time;
	u64 rest[];
};

struct cgroup_record {
	struct perf_event_header header;
	u64 id;
	char path[];
};

static unsigned int choose_reports(const struct plan *plan, bool measures)
{
	bool of_tasks = plan->split & (BIT(TASK_PROCESS) | BIT(TASK_THREAD)) || plan->per_task;

	return (of_tasks || measures ? REPORT_TASKS : 0) |
	       (cgroups_are_needed(plan) ? REPORT_CGROUPS : 0) |
	       (tasks_are_confined() ? REPORT_REGISTER : 0);
}

void records_init(struct records *records, const struct plan *plan, struct targets *targets,
		  struct snapshot *snapshot)
{
	*records = (struct records){
		.cpus = xcalloc(targets->nr, sizeof(*records->cpus)),
		.merge = {
			.heap = xcalloc(targets->nr, sizeof(struct ring *)),
			.sample_time_at = offsetof(struct sample_record, time) / sizeof(u64),
			.clock_offset = task_clock_offset(),
		},
		.clocks = xcalloc(plan->nr_events, sizeof(*records->clocks)),
		.estimate = plan_find_spelling(plan, TRAFFIC_ESTIMATED),
		.nobody = entity_new(&(struct task_id){ .kind = TASK_UNATTRIBUTED }),
		.outsider.wanted = !plan->per_task,
		.nameless.wanted = !plan->per_task,
	};
	if (plan->split & BIT(TASK_PROCESS))
		records->outsider.process = entity_new_outside(TASK_PROCESS);
	if (plan->split & BIT(TASK_THREAD))
		records->outsider.thread = entity_new_outside(TASK_THREAD);
	entities_init(&records->entities, plan, targets, snapshot);
	tasks_init(&records->tasks, &records->entities);
	cgroups_init(&records->cgroups, &records->entities);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].id.traits & EVENT_CLOCK && records->entities.counter_of[i] >= 0)
			records->clocks[records->nr_clocks++] = i;
	if (plan->measured_by)
		records->mbm = mbm_open(&records->entities, &records->tasks);
	records->reports = choose_reports(plan, records->mbm);
}

void records_add_cpu(struct records *records, const struct rotation *rotation)
{
	struct percpu *cpu = &records->cpus[records->nr_cpus];

	percpu_init(cpu, &records->entities, records->nr_cpus++, rotation, records->reports);
	if (records->entities.plan->split & BIT(TASK_CPU)) {
		char *name = xasprintf("CPU%d", cpu->group.cpu);

		cpu->entity = entity_new(&(struct task_id){ .kind = TASK_CPU, .name = name });
		free(name);
	}
}

void records_free(struct records *records)
{
	mbm_close(records->mbm);
	for_each_cpu(records) {
		percpu_free(cpu);
		entity_put(&records->entities, cpu->entity);
	}
	tasks_free(&records->tasks);
	cgroups_free(&records->cgroups);
	entity_put(&records->entities, records->outsider.process);
	entity_put(&records->entities, records->outsider.thread);
	entity_put(&records->entities, records->nobody);
	entities_free(&records->entities);
	free(records->clocks);
	free(records->merge.heap);
	free(records->cpus);
}

/* Add to what is pending all that the group does not count by itself. */
static void complete_pending(const struct records *records, struct percpu *cpu)
{
	const struct rotation *rotation = cpu->rotation;
	const int *counter_of = records->entities.counter_of;
	u64 time = cpu->time;

	for (int i = 0; i < records->nr_clocks; i++)
		cpu->pending[counter_of[records->clocks[i]]] =
			(struct reading){ .count = time, .enabled = time, .running = time };
	for (int n = 0; n < rotation->nr_rotating; n++)
		cpu->pending[counter_of[rotation->rotating[n]]].enabled = time;
	for (int n = 0; n < rotation->nr_residents; n++) {
		struct reading *gain = &cpu->pending[counter_of[rotation->residents[n]]];

		gain->enabled = time;
		if (records->entities.plan->events[rotation->residents[n]].encoding.last_level) {
			struct reading *estimate = &cpu->pending[counter_of[records->estimate]];

			estimate->count += gain->count * BYTES_PER_MISS;
			estimate->enabled = gain->enabled;
			estimate->running = gain->running;
		}
	}
}

static void clear_pending(const struct records *records, struct percpu *cpu)
{
	memset(cpu->pending, 0, records->entities.nr_events * sizeof(*cpu->pending));
	cpu->time = 0;
	cpu->lost = false;
	cpu->mixed = false;
}

static void credit_cpu(struct records *records, const struct percpu *cpu)
{
	struct reading *readings = records->entities.snapshot->readings;

	for (int i = 0; i < records->entities.nr_events; i++)
		if (cpu->own_readings[i] >= 0)
			readings_add(&readings[cpu->own_readings[i]], &cpu->pending[i], 1);
}

static bool credit(struct records *records, const struct percpu *cpu, struct entity *entity)
{
	struct entities *entities = &records->entities;
	const struct counter *counters;
	struct reading *readings;

	if (!entity)
		return false;
	if (entity->target < 0 && !entity_get_target(entities, entity)) {
		records->lost = true;
		return false;
	}
	counters = entities->targets->list[entity->target].counters;
	readings = entities->snapshot->readings;
	for (int i = 0; i < entities->nr_events; i++)
		readings_add(&readings[counters[i].reading], &cpu->pending[i], 1);
	entity->ran += cpu->time;
	return true;
}

void records_abandon(struct records *records, struct percpu *cpu)
{
	records->lost |= cpu->lost;
	if (!records->entities.plan->follows) {
		complete_pending(records, cpu);
		credit_cpu(records, cpu);
		credit(records, cpu, records->nobody);
	}
	clear_pending(records, cpu);
}

static bool is_tick(const struct records *records, const struct sample_record *sample)
{
	size_t most = !!(records->reports & REPORT_CGROUPS) +
		      (records->reports & REPORT_REGISTER ? 2 : 0);

	return sample->header.size <= sizeof(*sample) + most * sizeof(u64);
}

/*
 * NULL for the idle task. That has the id 0, but so has every task outside our PID namespace. A
 * thread's last switch comes after its exit, and by then it may have lost its ids.
 */
static struct task *task_of(struct records *records, const struct percpu *cpu,
			    const struct sample_record *sample)
{
	const struct group_values *counts = (const void *)sample->rest;
	bool collected = sample->tid == COLLECTED || sample->pid == COLLECTED;

	if (!sample->tid)
		return records->reports & REPORT_REGISTER &&
		       *(is_tick(records, sample) ? sample->rest : counts->counts + counts->nr) ?
		       &records->outsider : NULL;
	if (!(records->reports & REPORT_TASKS))
		return NULL;
	if (collected && cpu->exiting == OUTSIDE)
		return &records->outsider;
	return collected ? tasks_find(&records->tasks, cpu->exiting) :
			   tasks_get(&records->tasks, sample->pid, sample->tid, cpu->ring.time);
}

static u64 last_field(const struct perf_event_header *record)
{
	return ((const u64 *)record)[record->size / sizeof(u64) - 1];
}

/* It may have run for any part of @ns, so it is given a line for that doubt. */
static void doubt_entity(struct records *records, struct entity *entity, u64 ns)
{
	if (!entity || !records->nr_clocks || !entity_get_target(&records->entities, entity))
		return;
	for (int i = 0; i < records->nr_clocks; i++)
		readings_add(entity_reading(&records->entities, entity, records->clocks[i]),
			     &(struct reading){ .enabled = 1, .running = 1, .starved = ns }, 1);
}

/* The task has gone @from one cgroup @to another within @ns. NULL is one that is not wanted. */
static noinline void doubt_move(struct records *records, const struct task *task,
				struct entity *from, struct entity *to, u64 ns)
{
	if (from == to || !task->wanted)
		return;
	if (records->entities.plan->split & BIT(TASK_CGROUP)) {
		doubt_entity(records, from, ns);
		doubt_entity(records, to, ns);
	}
	if (!from || !to) {
		doubt_entity(records, task->process, ns);
		doubt_entity(records, task->thread, ns);
	}
}

static void credit_entities(struct records *records, struct percpu *cpu, struct task *task,
			    struct entity *cgroup)
{
	const struct plan *plan = records->entities.plan;
	struct entity *entities[NR_TASK_KINDS] = {
		[TASK_PROCESS] = task->process,
		[TASK_THREAD] = task->thread,
		[TASK_CGROUP] = plan->split & BIT(TASK_CGROUP) ? cgroup : NULL,
		[TASK_CPU] = cpu->entity,
	};

	for (int kind = TASK_PROCESS; kind <= TASK_CPU; kind++)
		if (credit(records, cpu, entities[kind]) && task->tid && records->mbm &&
		    kind == (int)plan->measured_by)
			mbm_ran(records->mbm, task, entities[kind], cpu->time, cpu->ring.time);
}

static void attribute(struct records *records, struct percpu *cpu, const struct sample_record *sample)
{
	u64 id = records->reports & REPORT_CGROUPS ? last_field(&sample->header) : 0;
	u64 left = id && sample->tid > 0 ? cgroups_see_thread(&records->cgroups, sample->tid, id) : 0;
	struct task *task = task_of(records, cpu, sample);
	u64 ns = cpu->time;
	struct entity *cgroup;

	/* A task whose record we lack still has its cgroup. */
	if (!task && id && (sample->tid || id != ROOT_CGROUP_ID))
		task = &records->nameless;
	if (cpu->lost || !task) {
		records_abandon(records, cpu);
		return;
	}
	cgroup = id ? cgroups_get(&records->cgroups, id) : NULL;
	if (left && ns >= LONG_SLICE)
		doubt_move(records, task, cgroups_get(&records->cgroups, left), cgroup, ns);
	if (task->wanted && (cgroup || !id)) {
		complete_pending(records, cpu);
		credit_cpu(records, cpu);
		/* A hardened kernel may sample only some tasks, which get the counts of the rest. */
		for (int i = 0; cpu->mixed && i < records->nr_clocks; i++)
			cpu->pending[records->entities.counter_of[records->clocks[i]]].starved = ns;
		credit_entities(records, cpu, task, cgroup);
	}
	clear_pending(records, cpu);
}

/* Returns false if the sample is to stay, as the first of the next interval. */
static bool use_sample(struct records *records, struct percpu *cpu,
		       const struct sample_record *sample)
{
	const struct group_values *counts = (const void *)sample->rest;
	bool tick = is_tick(records, sample);

	if (tick)
		percpu_take_reads_until(cpu, cpu->ring.time);
	else
		percpu_take_reads_before(cpu, counts);
	cpu->closed = cpu->closing && percpu_has_taken_all(cpu) &&
		      (!tick || cpu->ring.time >= cpu->closed_at);
	if (!tick && cpu->closed)
		cpu->mixed |= !percpu_leads_up_to(cpu, counts);
	else if (!tick)
		percpu_take_sample(cpu, counts);
	if (cpu->time)
		attribute(records, cpu, sample);
	return tick || !cpu->closed;
}

static void use_side_band(struct records *records, struct percpu *cpu,
			  const struct perf_event_header *record)
{
	const struct cgroup_record *cgroup = (const void *)record;
	const struct task_record *task = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	u64 time = cpu->ring.time;

	if (record->type == PERF_RECORD_FORK && task->tid > 0) {
		if (records->reports & REPORT_CGROUPS && task->parent_tid >= 0)
			cgroups_fork(&records->cgroups, task->tid, task->parent_tid);
		if (records->reports & REPORT_TASKS)
			tasks_fork(&records->tasks, task->pid, task->tid, task->parent_pid,
				   task->parent_tid, time);
	} else if (record->type == PERF_RECORD_EXIT && records->reports & REPORT_TASKS) {
		if (task->tid > 0)
			tasks_exit(&records->tasks, task->pid, task->tid, time);
		cpu->exiting = task->tid ?: OUTSIDE;
	} else if (record->type == PERF_RECORD_COMM && comm->tid > 0) {
		tasks_rename(&records->tasks, comm->pid, comm->tid, comm->name,
			     record->misc & PERF_RECORD_MISC_COMM_EXEC, time);
	} else if (record->type == PERF_RECORD_CGROUP) {
		cgroups_made(&records->cgroups, cgroup->id, cgroup->path);
	} else if (record->type == PERF_RECORD_LOST) {
		records->lost = true;
		cpu->lost = true;
	}
}

void records_drain(struct records *records)
{
	struct ring_merge *merge = &records->merge;

	merge_begin(merge);
	for_each_cpu(records)
		if (!cpu->closed)
			merge_add(merge, &cpu->ring);
	while (merge->nr) {
		struct percpu *cpu = container_of(*merge->heap, struct percpu, ring);
		const struct perf_event_header *record = ring_peek(&cpu->ring);

		if (record->type != PERF_RECORD_SAMPLE)
			use_side_band(records, cpu, record);
		if (record->type != PERF_RECORD_SAMPLE ||
		    use_sample(records, cpu, (const void *)record))
			ring_drop(&cpu->ring, record);
		merge_advance(merge, !cpu->closed);
	}
	for_each_cpu(records) {
		ring_sync(&cpu->ring);
		percpu_take_reads_until(cpu, merge->horizon);
	}
	if (records->mbm)
		mbm_arrange(records->mbm);
	tasks_reap(&records->tasks, merge->horizon);
}
