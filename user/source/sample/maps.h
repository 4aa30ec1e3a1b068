/* SPDX-License-Identifier: GPL-2.0 */
/* What each process has at which address, as of the record that is being read. */
#ifndef PSTAT_SOURCE_SAMPLE_MAPS_H
#define PSTAT_SOURCE_SAMPLE_MAPS_H

#include "source/perf/ring.h"
#include "source/sample/objects.h"

#define STACK_LABEL	"[stack]"

struct map {
	u64 start, end;
	u64 offset;		/* in its file, of @start */
	struct object *object;
	bool is_code, is_anonymous;
};

struct process {
	int pid, parent;
	struct object *command;		/* its name */
	struct object *jit;		/* or NULL */
	struct map *maps;		/* sorted, and none overlaps another */
	size_t nr_maps;
	bool is_stale;			/* records were lost since /proc was read */
	u64 read_at;			/* when that was */
};

struct departure {
	int pid;
	bool is_gone;
};

/* Starts as all zero but for the first members. */
struct processes {
	struct objects *objects;
	bool has_data;			/* mappings that hold no code are wanted too */
	/* private */
	void *tree;
	struct process *last;
	struct departure *departures;
	size_t nr_departures;
};

/* Leaves it empty, and fit for use. */
void processes_free(struct processes *processes);

/* One that is not known yet is read from /proc. */
struct process *processes_get(struct processes *processes, int pid);
void processes_read_all(struct processes *processes);
/* Any @record that is no sample. @wall is its time, in ns since 1970. */
void processes_take(struct processes *processes, const struct perf_event_header *record, u64 wall);
/* Records were lost, so each is to be read again. */
void processes_doubt(struct processes *processes);
/* After each pass over the records: forget those that had gone before it. */
void processes_reap(struct processes *processes);

/* The first map that ends after @address, or NULL. It need not hold that. */
const struct map *process_map_from(const struct process *process, u64 address);
/* The one that holds it, or NULL. mremap() leaves no record, so with @processes, /proc may be asked. */
const struct map *process_find_map(struct processes *processes, struct process *process, u64 address);

#endif
