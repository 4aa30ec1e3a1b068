/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a sample to its stack, as places in objects. This is all that must keep up with the kernel:
 * it reads no lines, and symbols only to tell a lock from other futexes.
 */
#ifndef PSTAT_SOURCE_SAMPLE_STACKS_H
#define PSTAT_SOURCE_SAMPLE_STACKS_H

#include <pthread.h>

#include "core/samples.h"
#include "source/sample/maps.h"

enum place_kind {
	PLACE_CODE,
	PLACE_DATA,
	PLACE_COMMAND,
	PLACE_WCHAN,		/* its object's name is that of the kernel's function in which a thread waits */
	PLACE_NOTE,		/* its object's name says why frames are missing */
};

#define NO_ADDRESS	UINT64_MAX

struct place {
	struct object *object;	/* NULL if nothing is known to be there */
	u64 address;		/* in a binary, as its file has it */
	u32 kind;
	u32 generation;		/* of generated code; or the pid of a command that has one */
	/* private */
	struct unwind_rule *rule;
	bool knows_rule;
};

/* A place, and the node that has called it. The node 0 is empty. */
struct node {
	u32 caller;
	u32 place;
};

struct stacks {
	int news_fd;		/* an eventfd, or -1 */
	/* All the rest is under this, and so is what a collector has. */
	pthread_mutex_t lock;
	struct objects objects;
	struct hashset places, nodes;
	bool has_news;		/* a new node, or generated code, whose names may change */
	bool is_muted;		/* nobody wants to be woken for that */
	/* private */
	struct object *kernel;
};

/* The parts of a PERF_RECORD_SAMPLE. Those that it lacks are zero. */
struct sample {
	unsigned int mode;	/* PERF_RECORD_MISC_USER and its kin */
	int pid, tid;
	u64 ip, sp, address, period, cgroup;
	const u64 *chain;
	u64 nr_chain;
	const u64 *registers;	/* of user mode, if that has 64 bits */
	const void *stack;
	u64 stack_size;
};

void stacks_init(struct stacks *stacks);
void stacks_free(struct stacks *stacks);
/* These take the lock. */
bool stacks_have_news(struct stacks *stacks);
void stacks_mute(struct stacks *stacks, bool mutes);
/* With the lock held. Returns the sample's node. */
u32 stacks_add(struct stacks *stacks, struct processes *processes, const struct sampling *sampling,
	       const struct sample *sample);

#define NR_CALLERS	4

/*
 * The same for a thread that waits in @wchan, which may be NULL. @sample has no more registers than
 * its .ip and .sp. Unless @callers is NULL, it gets the innermost functions' mangled names.
 */
u32 stacks_add_blocked(struct stacks *stacks, struct processes *processes, const struct sampling *sampling,
		       const struct sample *sample, const char *wchan, const char *callers[NR_CALLERS]);

#endif
