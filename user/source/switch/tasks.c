// SPDX-License-Identifier: GPL-2.0
/*
 * Names come from the kernel's records, since a short-lived task has left /proc before we could
 * look. A fork under an id that is known begins a new task, and so a reused id gets its own line.
 */
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "pmu/tasks.h"
#include "source/switch/tasks.h"

/* A task that its parent has collected still has to leave its CPU. */
#define LAST_SWITCH_WITHIN	(50 * NSEC_PER_MSEC)
/* Pruning looks at this many, and at one in PRUNE_PART of the rest. */
#define PRUNE_LEAST		64
#define PRUNE_PART		32

static int by_tid(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

void tasks_init(struct tasks *tasks, struct entities *entities)
{
	*tasks = (struct tasks){ .entities = entities };
	TAILQ_INIT(&tasks->living);
	TAILQ_INIT(&tasks->exited);
	/* Those of -p and -t may have left /proc before their first record is read. */
	for_each_target(target, entities->targets)
		if (target->task.tid)
			tasks_get(tasks, target->task.pid, target->task.tid,
				  clock_ns(CLOCK_MONOTONIC));
}

struct task *tasks_find(const struct tasks *tasks, int tid)
{
	struct task **found = tfind(&tid, &tasks->tree, by_tid);

	return found ? *found : NULL;
}

static struct task_list *list_of(struct tasks *tasks, const struct task *task)
{
	return task->exited ? &tasks->exited : &tasks->living;
}

static void set_exited(struct tasks *tasks, struct task *task, u64 time)
{
	TAILQ_REMOVE(list_of(tasks, task), task, link);
	task->exited = time;
	TAILQ_INSERT_TAIL(list_of(tasks, task), task, link);
}

static void forget(struct tasks *tasks, struct task_list *list, struct task *task)
{
	TAILQ_REMOVE(list, task, link);
	tdelete(task, &tasks->tree, by_tid);
	tasks->nr--;
	entity_put(tasks->entities, task->thread);
	entity_put(tasks->entities, task->process);
	free(task->name);
	free(task);
}

static void forget_all(struct tasks *tasks, struct task_list *list)
{
	for (struct task *task = TAILQ_FIRST(list), *next; task; task = next) {
		next = TAILQ_NEXT(task, link);
		forget(tasks, list, task);
	}
}

void tasks_free(struct tasks *tasks)
{
	forget_all(tasks, &tasks->living);
	forget_all(tasks, &tasks->exited);
}

/* The workload's orphans come to us. What -p and -t name are the first targets. */
static bool is_wanted(const struct tasks *tasks, int pid, int tid, const struct task *parent)
{
	const struct plan *plan = tasks->entities->plan;

	if (!plan->per_task || (parent && parent->wanted && !plan->no_inherit))
		return true;
	if (!plan->pids && !plan->tids)
		return tid == tasks->workload ||
		       (!parent && !plan->no_inherit && pid != getpid() &&
			task_descends(pid, getpid()));
	for_each_target(target, tasks->entities->targets) {
		if (target->since)
			break;
		if (target->task.tid == tid ||
		    (plan->pids && !plan->no_inherit && target->task.pid == pid))
			return true;
	}
	return false;
}

/* A process goes by the name of its first thread, as in ps. Takes @name over. */
static struct task *add(struct tasks *tasks, int pid, int tid, char *name, u64 time)
{
	unsigned int kinds = tasks->entities->plan->split;
	struct task *task = xcalloc(1, sizeof(*task));

	*task = (struct task){ .tid = tid, .pid = pid, .name = name, .first_seen = time };
	if (kinds & BIT(TASK_THREAD))
		task->thread = entity_new(&(struct task_id){ TASK_THREAD, pid, tid, name });
	if (kinds & BIT(TASK_PROCESS) && tid == pid) {
		task->process = entity_new(&(struct task_id){ TASK_PROCESS, pid, 0, name });
	} else if (kinds & BIT(TASK_PROCESS)) {
		task->process = tasks_get(tasks, pid, pid, time)->process;
		task->process->nr_users++;
	}
	if (!tsearch(task, &tasks->tree, by_tid))
		out_of_memory();
	TAILQ_INSERT_TAIL(&tasks->living, task, link);
	tasks->nr++;
	return task;
}

struct task *tasks_get(struct tasks *tasks, int pid, int tid, u64 time)
{
	struct task *task = tasks_find(tasks, tid);

	if (task && task->pid == pid)
		return task;
	/* The record of its birth was lost. */
	if (task)
		forget(tasks, list_of(tasks, task), task);
	task = add(tasks, pid, tid, task_name(pid, tid), time);
	task->wanted = is_wanted(tasks, pid, tid, NULL);
	if (!task->name)
		set_exited(tasks, task, time);
	return task;
}

static void set_name(struct tasks *tasks, struct task *task, const char *name, u64 time)
{
	if (time < task->named)
		return;
	task->named = time;
	free(task->name);
	task->name = xstrdup(name);
	if (task->thread)
		entity_rename(tasks->entities, task->thread, name);
	if (task->process && task->tid == task->pid)
		entity_rename(tasks->entities, task->process, name);
}

void tasks_fork(struct tasks *tasks, int pid, int tid, int parent_pid, int parent_tid, u64 time)
{
	const struct task *parent = parent_tid > 0 ? tasks_get(tasks, parent_pid, parent_tid, time) :
						     NULL;
	char *name = parent && parent->name ? xstrdup(parent->name) : NULL;
	bool wanted = is_wanted(tasks, pid, tid, parent);
	struct placement placement = {};
	struct task *task = tasks_find(tasks, tid);

	if (parent && parent->placement.since <= time)
		placement.monitor = parent->placement.monitor;
	/* At the end of an interval, one CPU's records may be read after later ones of another. */
	if (task && task->first_seen > time) {
		if (name && !task->name)
			set_name(tasks, task, name, time);
		task->wanted |= wanted;
		free(name);
		return;
	}
	if (task)
		forget(tasks, list_of(tasks, task), task);
	task = add(tasks, pid, tid, name, time);
	task->placement = placement;
	task->wanted = wanted;
}

/* A thread that runs a new program takes over the id of its process's first, which has exited. */
void tasks_rename(struct tasks *tasks, int pid, int tid, const char *name, bool by_exec, u64 time)
{
	struct task *task = tasks_get(tasks, pid, tid, time);

	set_name(tasks, task, name, time);
	if (by_exec && task->exited && task->exited <= time)
		set_exited(tasks, task, 0);
}

void tasks_exit(struct tasks *tasks, int pid, int tid, u64 time)
{
	set_exited(tasks, tasks_get(tasks, pid, tid, time), time);
}

/* Freeing a large process's memory takes long, and a zombie may wait for ever. */
void tasks_reap(struct tasks *tasks, u64 time)
{
	struct task *task = TAILQ_FIRST(&tasks->exited), *next;

	for (; task && task->exited + LAST_SWITCH_WITHIN < time; task = next) {
		next = TAILQ_NEXT(task, link);
		if (task_exists(task->pid, task->tid))
			set_exited(tasks, task, time);
		else
			forget(tasks, &tasks->exited, task);
	}
}

void tasks_prune(struct tasks *tasks, u64 time)
{
	int left = tasks->nr < PRUNE_LEAST ? tasks->nr : PRUNE_LEAST + tasks->nr / PRUNE_PART;

	for (; left && !TAILQ_EMPTY(&tasks->living); left--) {
		struct task *task = TAILQ_FIRST(&tasks->living);

		set_exited(tasks, task, task_exists(task->pid, task->tid) ? 0 : time);
	}
}
