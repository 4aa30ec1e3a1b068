// SPDX-License-Identifier: GPL-2.0
/* The names of owners and of their kinds. */
#include <stdlib.h>
#include <string.h>

#include "model/owner.h"

const char * const owner_words[NR_OWNER_KINDS] = {
	[OWNER_NONE] = "", [OWNER_PROCESS] = "process", [OWNER_THREAD] = "thread",
	[OWNER_CGROUP] = "cgroup", [OWNER_CPU] = "cpu", [OWNER_OTHERS] = "others",
	[OWNER_NOBODY] = "nobody",
};

enum owner_kind owner_kind_of(const char *word)
{
	for (int kind = 0; kind < NR_OWNER_KINDS; kind++)
		if (!strcmp(word, owner_words[kind]))
			return kind;
	return OWNER_NONE;
}

const char *owner_name(const struct owner *owner)
{
	if (owner->kind == OWNER_OTHERS)
		return "(other)";
	if (owner->kind == OWNER_NOBODY)
		return "(unattributed)";
	return owner->name ?: "(unknown)";
}

void owner_rename(struct owner *owner, const char *name)
{
	if (owner->name && name && !strcmp(owner->name, name))
		return;
	free(owner->name);
	owner->name = name ? xstrdup(name) : NULL;
}

void owner_copy(struct owner *to, const struct owner *from)
{
	to->kind = from->kind;
	to->pid = from->pid;
	to->tid = from->tid;
	owner_rename(to, from->name);
}

const char *basis_word(enum basis basis)
{
	if (basis == BASIS_NONE)
		return NULL;
	return basis == BASIS_MEASURED ? "measured" : "estimate";
}
