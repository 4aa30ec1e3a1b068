/* SPDX-License-Identifier: GPL-2.0 */
/* What processes have mapped. Each is kept once, and is held open for as long as any has it. */
#ifndef PSTAT_SOURCE_SAMPLE_OBJECTS_H
#define PSTAT_SOURCE_SAMPLE_OBJECTS_H

#include <pthread.h>

#include "symbols/lines.h"
#include "symbols/symtab.h"
#include "symbols/unwind.h"

enum object_kind {
	OBJECT_LABEL,		/* it has only a name */
	OBJECT_KERNEL,
	OBJECT_BINARY,
	OBJECT_JIT,
};

struct object {
	char *name;		/* of a binary, its path */
	enum object_kind kind;
	struct file_id id;

	/* Under the lock of the stacks */
	int nr_users;
	u64 last_use;
	bool is_replaced;	/* no further mapping gets it */
	struct cfi cfi;

	/* These do not change while it has users, or samples without names. */
	struct binary *binary;
	struct perf_map *perf_map;

	/* The resolver's. Any may read @symtab of a binary once it sees @has_symtab. */
	pthread_mutex_t symtab_lock;
	bool has_symtab, has_lines;
	struct symtab symtab;
	struct lines *lines;
};

struct object_list {
	struct object **list;
	size_t nr;
};

/* Starts as all zero. An object's address stays valid for as long as this does. */
struct objects {
	void *tree;
	struct object_list all, open;
	u64 clock;
};

void objects_free(struct objects *objects);
void object_list_add(struct object_list *list, struct object *object);

struct object *objects_label(struct objects *objects, const char *name);
struct object *objects_kernel(struct objects *objects);
/* A @mapping whose path is "[vdso]" is that. */
struct object *objects_binary(struct objects *objects, const struct mapping *mapping);
struct object *objects_new_jit(struct objects *objects, int pid, int in_proc);

/* Of a binary. The first thread that asks reads it. */
const struct symtab *object_symtab(struct object *object);

/* Add to @idle those that have long had no user. No mapping gets them again. */
void objects_retire(struct objects *objects, struct object_list *idle);
/* Once its last sample has its names. */
void object_release(struct object *object);

#endif
