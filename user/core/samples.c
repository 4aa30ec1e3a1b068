// SPDX-License-Identifier: GPL-2.0
/* Keeping each name, frame and stack once, and adding samples up. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/samples.h"

const char * const sort_key_words[] = { "", "function", "line", "data", NULL };
const char * const call_graph_words[] = { "", "fp", "dwarf", NULL };
const char * const precision_words[] = { "timer", "exact", "skid", "p", "pp", "ppp", NULL };

struct known_name {
	const char *text;
	u32 index;
};

void symbols_init(struct symbols *symbols)
{
	*symbols = (struct symbols){
		.frames = HASHSET(struct frame, flags),
		.stacks = HASHSET(struct stack, frame),
	};
	symbols_append_name(symbols, "");
	hashset_add(&symbols->frames, &(struct frame){});
	hashset_append(&symbols->stacks, &(struct stack){});
}

void symbols_free(struct symbols *symbols)
{
	tdestroy(symbols->tree, free);
	while (symbols->nr_names)
		free(symbols->names[--symbols->nr_names]);
	free(symbols->names);
	free(symbols->renamed);
	hashset_free(&symbols->frames);
	hashset_free(&symbols->stacks);
}

u32 symbols_append_name(struct symbols *symbols, const char *name)
{
	if (symbols->nr_names == MAX_STACKS)
		return 0;
	symbols->names = xgrow(symbols->names, symbols->nr_names, sizeof(*symbols->names));
	symbols->names[symbols->nr_names] = xstrndup(name, MAX_SYMBOL);
	return symbols->nr_names++;
}

static int by_text(const void *a, const void *b)
{
	return strncmp(*(const char * const *)a, *(const char * const *)b, MAX_SYMBOL);
}

u32 symbols_add_name(struct symbols *symbols, const char *name)
{
	struct known_name **found = name ? tfind(&name, &symbols->tree, by_text) : NULL, known;

	if (found || !name || !*name)
		return found ? (*found)->index : 0;
	known.index = symbols_append_name(symbols, name);
	known.text = symbols->names[known.index];
	if (known.index && !tsearch(xmemdup(&known, sizeof(known)), &symbols->tree, by_text))
		out_of_memory();
	return known.index;
}

u32 symbols_add_frame(struct symbols *symbols, const struct frame *frame)
{
	return symbols->frames.nr < MAX_STACKS ? hashset_add(&symbols->frames, frame) : 0;
}

u32 symbols_add_stack(struct symbols *symbols, u32 caller, u32 frame)
{
	struct stack stack = { caller, frame, symbols_stack(symbols, caller)->depth + 1 };

	if (symbols->stacks.nr == MAX_STACKS)
		return 0;
	/* The innermost frames matter most, so a stack that is too deep starts again. */
	return stack.depth > MAX_DEPTH ? symbols_add_stack(symbols, 0, frame) :
					 hashset_add(&symbols->stacks, &stack);
}

void samples_add_hit(struct samples *samples, const struct hit *hit)
{
	u32 index = hashset_add(&samples->hits, &(struct hit){ .stack = hit->stack, .event = hit->event });
	struct hit *sum = hashset_at(&samples->hits, index);

	sum->samples += hit->samples;
	sum->period += hit->period;
}

void samples_add(struct samples *sum, const struct samples *more)
{
	sum->symbols = more->symbols;
	sum->lost += more->lost;
	for (int i = 0; i < MAX_SAMPLED; i++)
		sum->throttled[i] += more->throttled[i];
	for_each_hit(hit, more)
		samples_add_hit(sum, hit);
}

void samples_clear(struct samples *samples)
{
	hashset_clear(&samples->hits);
	*samples = (struct samples){ .symbols = samples->symbols, .hits = samples->hits };
}

void samples_free(struct samples *samples)
{
	hashset_free(&samples->hits);
}
