// SPDX-License-Identifier: GPL-2.0
/* Nothing tells of munmap(), so a map stays until another takes its place. */
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "util/span.h"
#include "pmu/sysfs.h"
#include "pmu/tasks.h"
#include "source/sample/maps.h"

#define DELETED		" (deleted)"
#define READ_EVERY	(20 * NSEC_PER_MSEC)
#define KIB		UINT64_C(1024)

struct mmap_record {
	struct perf_event_header header;
	int pid, tid;
	u64 start, size, offset;
	union {
		struct {
			u32 major, minor;
			u64 inode, generation;
		};
		struct {
			unsigned char build_id_size, reserved[3], build_id[20];
		};
	};
	u32 protection, flags;
	char path[];
};

static int by_pid(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static size_t index_from(const struct process *process, u64 address)
{
	size_t low = 0, high = process->nr_maps;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (process->maps[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct map *process_map_from(const struct process *process, u64 address)
{
	size_t index = index_from(process, address);

	return index < process->nr_maps ? &process->maps[index] : NULL;
}

/* Put the @nr maps at @with in the place of those from @first up to @end. */
static void splice_maps(struct process *process, size_t first, size_t end, const struct map *with, size_t nr)
{
	size_t nr_after = process->nr_maps - end;

	for (size_t i = 0; i < nr; i++)
		with[i].object->nr_users++;
	for (size_t i = first; i < end; i++)
		process->maps[i].object->nr_users--;
	if (first + nr > end)
		process->maps = xreallocarray(process->maps, first + nr + nr_after, sizeof(*with));
	if (nr_after)
		memmove(process->maps + first + nr, process->maps + end, nr_after * sizeof(*with));
	if (nr)
		memcpy(process->maps + first, with, nr * sizeof(*with));
	process->nr_maps = first + nr + nr_after;
}

static void insert(struct process *process, struct map map)
{
	size_t first = index_from(process, map.start), end = first, nr = 0;
	const struct map *maps = process->maps;
	struct map parts[3];

	while (maps && end < process->nr_maps && maps[end].start < map.end)
		end++;
	if (end > first && maps[first].start < map.start) {
		parts[nr] = maps[first];
		parts[nr++].end = map.start;
	}
	parts[nr++] = map;
	if (end > first && maps[end - 1].end > map.end) {
		parts[nr] = maps[end - 1];
		parts[nr].offset += map.end - parts[nr].start;
		parts[nr++].start = map.end;
	}
	splice_maps(process, first, end, parts, nr);
}

/* The kernel joins neighbouring allocations, and reports them as one. Only what is new gets a name. */
static void insert_anonymous(struct processes *processes, struct process *process, u64 start, u64 end)
{
	while (start < end) {
		const struct map *known = process_map_from(process, start);
		u64 until, size;
		char name[48];

		while (known && known->start < end && !known->is_anonymous)
			known = process_map_from(process, known->end);
		until = known ? MIN(known->start, end) : end;
		if (until > start) {
			size = (until - start) / KIB;
			snprintf(name, sizeof(name), "[anon heap %" PRIu64 " %s]", size < KIB ? size : (size + KIB / 2) / KIB,
				 size < KIB ? "KiB" : "MiB");
			insert(process, (struct map){ start, until, 0,
						      objects_label(processes->objects, name), false, true });
		}
		start = until > start ? until : known->end;
	}
}

static bool is_anonymous(const char *path)
{
	return !*path || skip_prefix(path, "//") || skip_prefix(path, "/anon_hugepage") ||
	       skip_prefix(path, "/dev/zero");
}

/* A file in memory may hold a program, or generated code. The vDSO below 4 GiB is not ours. */
static struct object *code_of(struct processes *processes, struct process *process, struct mapping *mapping)
{
	const char *path = mapping->path;
	struct object *object = NULL;

	if (*path == '[' && !skip_prefix(path, "[anon") && strcmp(path, "[heap]") != 0 &&
	    (strcmp(path, "[vdso]") != 0 || mapping->start <= UINT32_MAX))
		return objects_label(processes->objects, path);
	mapping->in_proc = task_in_proc(process->pid, process->pid);
	mapping->parent_in_proc = process->parent ? task_in_proc(process->parent, process->parent) : 0;
	if (*path == '/' ? !is_anonymous(path) && !skip_prefix(path, "/SYSV") : !strcmp(path, "[vdso]"))
		object = objects_binary(processes->objects, mapping);
	if (object && !(object->binary->lack && skip_prefix(path, "/memfd:")))
		return object;
	if (!process->jit) {
		process->jit = objects_new_jit(processes->objects, process->pid, mapping->in_proc);
		process->jit->nr_users++;
	}
	return process->jit;
}

static void add_mapping(struct processes *processes, struct process *process, struct mapping mapping,
			u64 offset, bool is_code)
{
	size_t len = strlen(mapping.path);
	bool is_deleted = len > strlen(DELETED) && !strcmp(mapping.path + len - strlen(DELETED), DELETED);
	char *path = xstrndup(mapping.path, is_deleted ? len - strlen(DELETED) : len);
	struct map map = { mapping.start, mapping.end, offset, NULL, is_code, false };

	mapping.path = path;
	if (is_code)
		map.object = code_of(processes, process, &mapping);
	else if (processes->has_data && is_anonymous(path))
		insert_anonymous(processes, process, map.start, map.end);
	else if (processes->has_data)
		map.object = objects_label(processes->objects, path);
	if (map.object && map.start < map.end)
		insert(process, map);
	free(path);
}

static bool is_unmapped(const struct process *process, u64 start, u64 end)
{
	const struct map *map = process_map_from(process, start);

	return !map || map->start >= end;
}

/*
 * "START-END PERMISSIONS OFFSET DEVICE INODE PATH". /proc is ahead of the records, so
 * unless those are in doubt, it only fills the gaps.
 */
static void read_map(struct processes *processes, struct process *process, char *line)
{
	struct mapping mapping = { .start = strtoull(line, &line, 16) };
	struct span permissions;
	u64 offset;

	mapping.end = strtoull(line + !!*line, &line, 16);
	permissions = first_word(line);
	offset = strtoull(span_end(permissions), &line, 16);
	mapping.id.inode = strtoull(span_end(first_word(line)), &line, 10);
	line[strcspn(line, "\n")] = '\0';
	mapping.path = skip_blanks(line);
	if (process->is_stale || !*mapping.path || is_unmapped(process, mapping.start, mapping.end))
		add_mapping(processes, process, mapping, offset, memchr(permissions.at, 'x', permissions.len));
}

static void read_maps(struct processes *processes, struct process *process)
{
	char *line = xasprintf("/proc/%d/maps", task_in_proc(process->pid, process->pid));
	FILE *file = fopen(line, "re");
	size_t size = strlen(line);

	while (file && getline(&line, &size, file) > 0)
		read_map(processes, process, line);
	if (file)
		fclose(file);
	free(line);
	process->is_stale = false;
	process->read_at = clock_ns(CLOCK_MONOTONIC);
}

const struct map *process_find_map(struct processes *processes, struct process *process, u64 address)
{
	const struct map *map = process_map_from(process, address);

	if (map && map->start <= address)
		return map;
	if (!processes || clock_ns(CLOCK_MONOTONIC) - process->read_at < READ_EVERY)
		return NULL;
	read_maps(processes, process);
	return process_find_map(NULL, process, address);
}

static void clear(struct process *process)
{
	splice_maps(process, 0, process->nr_maps, NULL, 0);
	if (process->jit)
		process->jit->nr_users--;
	process->jit = NULL;
	process->is_stale = false;
}

static void process_free(void *process)
{
	clear(process);
	free(((struct process *)process)->maps);
	free(process);
}

void processes_free(struct processes *processes)
{
	tdestroy(processes->tree, process_free);
	free(processes->departures);
	*processes = (struct processes){ .objects = processes->objects, .has_data = processes->has_data };
}

static struct process *find(const struct processes *processes, int pid)
{
	struct process **found = tfind(&pid, &processes->tree, by_pid);

	return found ? *found : NULL;
}

/* Without maps, and no longer about to be forgotten. */
static struct process *begin(struct processes *processes, int pid)
{
	struct process *process = find(processes, pid);

	for (size_t i = 0; process && i < processes->nr_departures; i++)
		if (processes->departures[i].pid == pid)
			processes->departures[i--] = processes->departures[--processes->nr_departures];
	if (!process) {
		process = xmemdup(&(struct process){ .pid = pid }, sizeof(*process));
		if (!tsearch(process, &processes->tree, by_pid))
			out_of_memory();
	}
	clear(process);
	return process;
}

static void depart(struct processes *processes, int pid)
{
	processes->departures = xgrow(processes->departures, processes->nr_departures,
				      sizeof(struct departure));
	processes->departures[processes->nr_departures++] = (struct departure){ pid, false };
}

struct process *processes_get(struct processes *processes, int pid)
{
	struct process *process = processes->last;

	if (!process || process->pid != pid)
		process = find(processes, pid);
	if (!process) {
		char *name = pid > 0 ? task_name(pid, pid) : NULL;

		process = begin(processes, pid);
		process->command = objects_label(processes->objects, name ?: "");
		process->is_stale = name;
		if (!name && pid > 0)
			depart(processes, pid);
		free(name);
	}
	if (process->is_stale)
		read_maps(processes, process);
	processes->last = process;
	return process;
}

/* In another namespace's /proc, the numbers are not ours, and each is read at its first sample. */
void processes_read_all(struct processes *processes)
{
	struct names names;
	u64 pid;

	sysfs_list(&names, "/proc");
	for (int i = 0; i < names.nr; i++)
		if (parse_u64(names.list[i], 10, &pid) && task_in_proc((int)pid, (int)pid) == (int)pid)
			processes_get(processes, (int)pid);
	names_free(&names);
}

static void make_stale(const void *node, VISIT visit, int depth)
{
	(void)depth;
	if (visit == leaf || visit == postorder)
		(*(struct process * const *)node)->is_stale = true;
}

void processes_doubt(struct processes *processes)
{
	twalk(processes->tree, make_stale);
}

/* A first thread that has exited stays for as long as the others do. */
void processes_reap(struct processes *processes)
{
	for (size_t i = 0; i < processes->nr_departures; i++) {
		struct departure *departure = &processes->departures[i];
		struct process *process = departure->is_gone ? find(processes, departure->pid) : NULL;

		if (!departure->is_gone) {
			departure->is_gone = !task_exists(departure->pid, departure->pid);
			continue;
		}
		if (process) {
			tdelete(process, &processes->tree, by_pid);
			process_free(process);
		}
		processes->departures[i--] = processes->departures[--processes->nr_departures];
		processes->last = NULL;
	}
}

static void take_fork(struct processes *processes, const struct task_record *record)
{
	const struct process *parent = processes_get(processes, record->parent_pid);
	struct process *child = begin(processes, record->pid);

	child->parent = parent->pid;
	child->command = parent->command;
	splice_maps(child, 0, 0, parent->maps, parent->nr_maps);
	child->is_stale = !parent->nr_maps;
}

static void take_mmap(struct processes *processes, const struct mmap_record *record, u64 wall)
{
	struct mapping mapping = {
		.path = record->path, .start = record->start, .end = record->start + record->size, .wall = wall,
	};

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping.id.build_id_size = MIN(record->build_id_size, sizeof(record->build_id));
		memcpy(mapping.id.build_id, record->build_id, mapping.id.build_id_size);
	} else {
		mapping.id.inode = record->inode;
	}
	add_mapping(processes, processes_get(processes, record->pid), mapping, record->offset,
		    record->protection & PROT_EXEC);
}

/* Each task outside our PID namespace has the id 0, and no maps here. */
void processes_take(struct processes *processes, const struct perf_event_header *record, u64 wall)
{
	const struct task_record *task = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	struct process *process;

	if (task->pid <= 0)
		return;
	if (record->type == PERF_RECORD_MMAP2) {
		take_mmap(processes, (const void *)record, wall);
	} else if (record->type == PERF_RECORD_FORK && task->pid != task->parent_pid) {
		take_fork(processes, task);
	} else if (record->type == PERF_RECORD_COMM && comm->pid == comm->tid) {
		process = record->misc & PERF_RECORD_MISC_COMM_EXEC ? begin(processes, comm->pid) :
								      processes_get(processes, comm->pid);
		process->command = objects_label(processes->objects, comm->name);
	} else if (record->type == PERF_RECORD_EXIT && task->pid == task->tid) {
		if (find(processes, task->pid))
			depart(processes, task->pid);
	}
}
