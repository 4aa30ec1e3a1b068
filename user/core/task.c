// SPDX-License-Identifier: GPL-2.0
/* The names of tasks and of their kinds. */
#include <stdlib.h>
#include <string.h>

#include "core/task.h"

const char * const task_kind_names[NR_TASK_KINDS] = {
	[TASK_NONE] = "", [TASK_PROCESS] = "process", [TASK_THREAD] = "thread",
	[TASK_CGROUP] = "cgroup", [TASK_CPU] = "cpu", [TASK_OTHERS] = "others",
	[TASK_UNATTRIBUTED] = "nobody",
};

enum task_kind task_kind_of(const char *word)
{
	for (int kind = 0; kind < NR_TASK_KINDS; kind++)
		if (!strcmp(word, task_kind_names[kind]))
			return kind;
	return TASK_NONE;
}

const char *task_id_name(const struct task_id *task)
{
	if (task->kind == TASK_OTHERS)
		return "(other)";
	if (task->kind == TASK_UNATTRIBUTED)
		return "(unattributed)";
	return task->name ?: "(unknown)";
}

void task_id_rename(struct task_id *task, const char *name)
{
	if (task->name && name && !strcmp(task->name, name))
		return;
	free(task->name);
	task->name = name ? xstrdup(name) : NULL;
}

void task_id_copy(struct task_id *to, const struct task_id *from)
{
	to->kind = from->kind;
	to->pid = from->pid;
	to->tid = from->tid;
	task_id_rename(to, from->name);
}

const char *basis_word(enum basis basis)
{
	if (basis == BASIS_NONE)
		return NULL;
	return basis == BASIS_MEASURED ? "measured" : "estimate";
}
