/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples, added up by their stacks. A stack is made of names and lines, and never of addresses,
 * so it means the same on any machine.
 */
#ifndef PSTAT_CORE_SAMPLES_H
#define PSTAT_CORE_SAMPLES_H

#include "util/hashset.h"

#define MAX_SAMPLED	64		/* events */
#define MAX_SYMBOL	4096		/* bytes in a name */
#define MAX_DEPTH	1024		/* frames in a stack */
#define MAX_STACKS	(16 * 1024 * 1024)	/* and as many frames, and names */

#define UNKNOWN_SYMBOL	"[unknown]"
#define KERNEL_OBJECT	"[kernel.kallsyms]"

/* What --by adds samples up by. */
enum sort_key {
	SORT_NONE,
	SORT_FUNCTION,
	SORT_LINE,
	SORT_DATA,
};

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

/* How near a sample is to the instruction that caused it. */
enum precision {
	PRECISION_TIMER,
	PRECISION_EXACT,	/* the kernel counts it in software, at that instruction */
	PRECISION_SKID,		/* a counter's interrupt. This plus N is perf's precise_ip of N. */
	PRECISION_BEST = PRECISION_SKID + 3,
};

/* In flags, keys and recordings. Each ends with NULL. */
extern const char * const sort_key_words[], * const call_graph_words[], * const precision_words[];

struct plan;

/* How a run is sampled. */
struct sampling {
	enum sort_key key;
	enum call_graph call_graph;
	int frequency;		/* samples per second, of each event that has no encoding.period */
	int stack_size;		/* bytes that a sample copies, with CALL_GRAPH_DWARF */
	bool has_lines;
	bool has_waits;		/* it splits the elapsed time, and is no profile unless one is asked for */
	bool has_pids;		/* the frame of a command has its pid for a variant */
	bool awaits_focus;	/* --top: nothing is sampled until the screen asks for it */
	struct plan *plan;	/* the sampled events, on the CPUs; NULL if there is no sampling */
};

#define FRAME_INLINED	BIT(0)	/* into the frame that calls it */
#define FRAME_DATA	BIT(1)	/* no code, but what the code that calls it has touched */
#define FRAME_COMMAND	BIT(2)	/* no code, but the process's name, at the root */

/* Each name is an index in symbols.names. The name 0 is empty, and stands for one that is unknown. */
struct frame {
	u32 symbol;
	u32 variant;		/* tells namesakes apart, as "(int)" does; or says why there is no symbol */
	u32 object;		/* the shared object, without its folder */
	u32 path;		/* of the source file */
	u32 line;
	u32 flags;
};

/* A frame, and the stack that has called it. The stack 0 is empty, and the frame 0 is unknown. */
struct stack {
	u32 caller;
	u32 frame;
	u32 depth;
};

/* Whatever the samples of a source refer to. It only grows. */
struct symbols {
	char **names;
	u32 nr_names;
	struct hashset frames, stacks;
	/* Frames that got their symbols late, as generated code may. */
	u32 *renamed;
	u32 nr_renamed;
	/* private */
	void *tree;
};

void symbols_init(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* These return an index. Past the limits, what cannot be added is unknown, or is left out of its stack. */
u32 symbols_add_name(struct symbols *symbols, const char *name);
/* The same without looking for it first. */
u32 symbols_append_name(struct symbols *symbols, const char *name);
u32 symbols_add_frame(struct symbols *symbols, const struct frame *frame);
u32 symbols_add_stack(struct symbols *symbols, u32 caller, u32 frame);

static inline struct frame *symbols_frame(const struct symbols *symbols, u32 index)
{
	return hashset_at(&symbols->frames, index);
}

static inline const struct stack *symbols_stack(const struct symbols *symbols, u32 index)
{
	return hashset_at(&symbols->stacks, index);
}

/* All the samples of one event in one stack. */
struct hit {
	u32 stack;
	u32 event;		/* in sampling.plan */
	u64 samples;
	u64 period;		/* how much of the event they stand for */
};

/* Those of a stretch of time. */
struct samples {
	const struct symbols *symbols;	/* NULL while there has been no sample */
	struct hashset hits;
	u64 lost;			/* records, of any event */
	u64 throttled[MAX_SAMPLED];	/* how often the kernel has held an event up */
};

#define NO_SAMPLES	((struct samples){ .hits = HASHSET(struct hit, event) })

/* Declares @hit. */
#define for_each_hit(hit, samples)					\
	for (const struct hit *(hit) = (samples)->hits.items;		\
	     (hit) && (hit) < (const struct hit *)(samples)->hits.items + (samples)->hits.nr; (hit)++)

void samples_add_hit(struct samples *samples, const struct hit *hit);
void samples_add(struct samples *sum, const struct samples *more);
void samples_clear(struct samples *samples);
void samples_free(struct samples *samples);

#endif
