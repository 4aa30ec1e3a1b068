// SPDX-License-Identifier: GPL-2.0
/* Telling objects apart, and letting go of those that are no longer run. */
#include <search.h>
#include <stdlib.h>

#include "core/samples.h"
#include "source/sample/objects.h"

/* So many stay open without a user, since a build runs the same programs again and again. */
#define MAX_IDLE	128

static int by_identity(const void *a, const void *b)
{
	const struct object *x = a, *y = b;

	return (int)x->kind - (int)y->kind ?: strcmp(x->name, y->name) ?: memcmp(&x->id, &y->id, sizeof(x->id));
}

void object_list_add(struct object_list *list, struct object *object)
{
	list->list = xgrow(list->list, list->nr, sizeof(struct object *));
	list->list[list->nr++] = object;
}

static struct object *add(struct objects *objects, const struct object *key)
{
	struct object *object = xmemdup(key, sizeof(*key));

	object->name = xstrdup(key->name);
	object->last_use = ++objects->clock;
	pthread_mutex_init(&object->symtab_lock, NULL);
	object_list_add(&objects->all, object);
	if (object->binary || object->perf_map)
		object_list_add(&objects->open, object);
	if (!object->is_replaced && !tsearch(object, &objects->tree, by_identity))
		out_of_memory();
	return object;
}

static struct object *find(const struct objects *objects, const struct object *key)
{
	struct object **found = tfind(key, &objects->tree, by_identity);

	return found ? *found : NULL;
}

static void replace(struct objects *objects, struct object *object)
{
	if (!object->is_replaced)
		tdelete(object, &objects->tree, by_identity);
	object->is_replaced = true;
}

struct object *objects_label(struct objects *objects, const char *name)
{
	struct object key = { .name = (char *)name, .kind = OBJECT_LABEL };

	return find(objects, &key) ?: add(objects, &key);
}

struct object *objects_kernel(struct objects *objects)
{
	struct object key = { .name = KERNEL_OBJECT, .kind = OBJECT_KERNEL };

	return find(objects, &key) ?: add(objects, &key);
}

struct object *objects_binary(struct objects *objects, const struct mapping *mapping)
{
	struct object key = { .name = (char *)mapping->path, .kind = OBJECT_BINARY, .id = mapping->id };
	struct object *known = find(objects, &key);
	struct binary binary;

	if (known)
		known->last_use = ++objects->clock;
	if (known && elf_file_is_unchanged(&known->binary->file))
		return known;
	if (*mapping->path == '/')
		binary_open(&binary, mapping);
	else
		binary_open_vdso(&binary);
	if (known && known->binary->lack && binary.lack) {
		binary_close(&binary);
		return known;
	}
	if (known)
		replace(objects, known);
	key.binary = xmemdup(&binary, sizeof(binary));
	return add(objects, &key);
}

struct object *objects_new_jit(struct objects *objects, int pid, int in_proc)
{
	struct perf_map *map = xcalloc(1, sizeof(*map));

	perf_map_open(map, pid, in_proc);
	return add(objects, &(struct object){ .name = "[JIT]", .kind = OBJECT_JIT, .is_replaced = true, .perf_map = map });
}

const struct symtab *object_symtab(struct object *object)
{
	pthread_mutex_lock(&object->symtab_lock);
	if (!object->has_symtab) {
		symtab_read_binary(&object->symtab, object->binary);
		__atomic_store_n(&object->has_symtab, true, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&object->symtab_lock);
	return &object->symtab;
}

/* Those with users first, and then the most recent. */
static int by_use(const void *a, const void *b)
{
	const struct object *x = *(struct object * const *)a, *y = *(struct object * const *)b;

	return !x->nr_users - !y->nr_users ?: compare_u64(y->last_use, x->last_use);
}

void objects_retire(struct objects *objects, struct object_list *idle)
{
	struct object_list *open = &objects->open;
	size_t nr_idle = 0;

	for (size_t i = 0; i < open->nr; i++)
		nr_idle += !open->list[i]->nr_users;
	if (nr_idle <= MAX_IDLE)
		return;
	qsort(open->list, open->nr, sizeof(struct object *), by_use);
	for (; nr_idle > MAX_IDLE / 2; nr_idle--) {
		replace(objects, open->list[--open->nr]);
		object_list_add(idle, open->list[open->nr]);
	}
}

void object_release(struct object *object)
{
	cfi_free(&object->cfi);
	lines_close(object->lines);
	symtab_free(&object->symtab);
	if (object->binary)
		binary_close(object->binary);
	if (object->perf_map)
		perf_map_close(object->perf_map);
	free(object->binary);
	free(object->perf_map);
	object->lines = NULL;
	object->binary = NULL;
	object->perf_map = NULL;
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->all.nr; i++) {
		replace(objects, objects->all.list[i]);
		object_release(objects->all.list[i]);
		free(objects->all.list[i]->name);
		free(objects->all.list[i]);
	}
	free(objects->all.list);
	free(objects->open.list);
}
