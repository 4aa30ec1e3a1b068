/* SPDX-License-Identifier: GPL-2.0 */
/* From places in objects to frames with names. This is the slow part, and is done once for each place. */
#ifndef PSTAT_SOURCE_SAMPLE_RESOLVE_H
#define PSTAT_SOURCE_SAMPLE_RESOLVE_H

#include "source/sample/stacks.h"

/* What has come since the last batch. */
struct batch {
	struct place *places;
	struct node *nodes;
	u32 nr_places, nr_nodes;
	struct object_list idle;
};

/* Generated code whose name has yet to be written. */
struct nameless {
	struct object *object;
	u64 address;
	u32 frame;
};

struct resolver {
	struct symbols symbols;
	bool wants_lines;
	u32 *stacks, nr_nodes;	/* by node */
	/* private */
	u32 nr_places;
	u32 *frames, nr_frames;	/* those of each place in turn, from the outermost */
	u32 *ends;		/* by place: where its frames end */
	struct object_list jits;
	struct nameless *nameless;
	size_t nr_nameless;
	u64 kernel_read_at, maps_due_at;
};

void resolver_init(struct resolver *resolver, bool wants_lines);
void resolver_free(struct resolver *resolver);

/* This alone takes the lock of the @stacks. */
struct batch resolver_fetch(const struct resolver *resolver, struct stacks *stacks);
/* Give each of its nodes a stack, and free it. */
void resolver_take(struct resolver *resolver, struct batch *batch, bool is_last);

#endif
