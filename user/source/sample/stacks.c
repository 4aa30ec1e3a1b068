// SPDX-License-Identifier: GPL-2.0
/* Finding the places of a sample's code, its callers and its data. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "util/descriptors.h"
#include "source/sample/stacks.h"

/* This leaves room for what they have inlined. */
#define MAX_CALLS	(MAX_DEPTH / 2)
/* A binary's data is among this many maps on either side of its code. */
#define NEAR_MAPS	8
/* How far below the stack pointer a function may touch its stack, and below the stack it may grow. */
#define BELOW_SP	(UINT64_C(64) * 1024)
#define STACK_GROWTH	(UINT64_C(64) * 1024 * 1024)

/* One sample's places, from the innermost on. */
struct walk {
	struct stacks *stacks;
	struct processes *processes;
	struct process *process;
	bool lacks_fp;		/* and no frame has saved it so far */
	int nr;
	u32 places[MAX_CALLS + 3];
};

void stacks_init(struct stacks *stacks)
{
	*stacks = (struct stacks){
		.news_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.places = HASHSET(struct place, generation),
		.nodes = HASHSET(struct node, place),
	};
	stacks->kernel = objects_kernel(&stacks->objects);
	hashset_add(&stacks->places, &(struct place){});
	hashset_append(&stacks->nodes, &(struct node){});
}

void stacks_free(struct stacks *stacks)
{
	for (u32 i = 0; i < stacks->places.nr; i++)
		free(((struct place *)hashset_at(&stacks->places, i))->rule);
	hashset_free(&stacks->places);
	hashset_free(&stacks->nodes);
	objects_free(&stacks->objects);
	close_fd(&stacks->news_fd);
}

bool stacks_have_news(struct stacks *stacks)
{
	bool has_news;

	pthread_mutex_lock(&stacks->lock);
	has_news = stacks->has_news;
	pthread_mutex_unlock(&stacks->lock);
	return has_news;
}

void stacks_mute(struct stacks *stacks, bool mutes)
{
	pthread_mutex_lock(&stacks->lock);
	stacks->is_muted = mutes;
	pthread_mutex_unlock(&stacks->lock);
}

static u32 add_place(const struct walk *walk, struct object *object, u64 address, enum place_kind kind)
{
	struct place place = { .object = object, .address = address, .kind = kind };

	if (object && object->perf_map) {
		place.generation = __atomic_load_n(&object->perf_map->generation, __ATOMIC_RELAXED);
		walk->stacks->has_news = true;
	}
	return walk->stacks->places.nr < MAX_STACKS ? hashset_add(&walk->stacks->places, &place) : 0;
}

static u32 label(const struct walk *walk, const char *name, enum place_kind kind)
{
	return add_place(walk, objects_label(walk->processes->objects, name), 0, kind);
}

/* 0 if no code is mapped there. */
static u32 user_place(const struct walk *walk, u64 ip)
{
	const struct map *map = process_find_map(NULL, walk->process, ip);
	u64 address = ip;

	if (!map || !map->is_code)
		return 0;
	if (map->object->kind != OBJECT_JIT &&
	    !(map->object->binary &&
	      binary_address(map->object->binary, ip - map->start + map->offset, &address)))
		address = NO_ADDRESS;
	return add_place(walk, map->object, address, PLACE_CODE);
}

static const struct unwind_rule *rule_of(const struct walk *walk, u32 index)
{
	struct place *place = hashset_at(&walk->stacks->places, index);

	if (!place->knows_rule && place->object && place->object->binary && place->address != NO_ADDRESS)
		place->rule = unwind_find_rule(&place->object->cfi, place->object->binary, place->address);
	place->knows_rule = true;
	return place->rule;
}

static bool push(struct walk *walk, u32 place)
{
	walk->places[walk->nr++] = place;
	return walk->nr < MAX_CALLS;
}

/* Push the callers in the kernel, and leave @sample's chain at its first address in user mode. */
static void walk_kernel(struct walk *walk, struct sample *sample)
{
	bool is_first = true;

	for (; sample->nr_chain; sample->nr_chain--, sample->chain++) {
		u64 address = *sample->chain;

		if (address == PERF_CONTEXT_USER) {
			sample->nr_chain--;
			sample->chain++;
			return;
		}
		if (address < PERF_CONTEXT_MAX && !is_first && walk->nr < MAX_CALLS / 2)
			push(walk, add_place(walk, walk->stacks->kernel, address - 1, PLACE_CODE));
		is_first &= address >= PERF_CONTEXT_MAX;
	}
}

/* A return address may be past the end of a function that never returns, so it is the call that counts. */
static u32 caller_place(const struct walk *walk, const struct unwinding *unwinding)
{
	return user_place(walk, unwinding->registers[REGISTER_PC] - !unwinding->interrupted);
}

static bool is_code(u64 address, const void *walk)
{
	const struct map *map = process_find_map(NULL, ((const struct walk *)walk)->process, address);

	return map && map->is_code;
}

static void walk_dwarf(struct walk *walk, struct unwinding *unwinding, u32 place)
{
	enum unwound step;

	do {
		walk->lacks_fp &= !unwinding->registers[REGISTER_FP];
		if (walk->lacks_fp && unwind_has_frame_pointer(rule_of(walk, place)))
			unwind_find_frame_record(unwinding, is_code, walk);
		step = unwind_step(unwinding, rule_of(walk, place));
		place = step == UNWOUND_CALLER ? caller_place(walk, unwinding) : 0;
	} while (place && push(walk, place));
	if (step != UNWOUND_OUTERMOST)
		push(walk, label(walk, "[truncated]", PLACE_NOTE));
}

/*
 * Unwind for as long as the copy of the stack lasts, and keep pace with the kernel's chain.
 * Returns the index in that of the next frame record's return address, or 0 if it does not lead on.
 */
static u64 walk_copy(struct walk *walk, struct unwinding *unwinding, u32 *place, const struct sample *sample)
{
	u64 record = unwinding->registers[REGISTER_FP], next = 1;

	for (;;) {
		bool has_record = unwind_has_frame_pointer(rule_of(walk, *place));
		bool is_in_step = unwinding->registers[REGISTER_FP] == record;

		if (unwind_step(unwinding, rule_of(walk, *place)) != UNWOUND_CALLER)
			return is_in_step ? next : 0;
		if (has_record && is_in_step && next < sample->nr_chain &&
		    sample->chain[next] == unwinding->registers[REGISTER_PC]) {
			record = unwinding->registers[REGISTER_FP];
			next++;
		}
		*place = caller_place(walk, unwinding);
		if (!*place || !push(walk, *place))
			return 0;
	}
}

/*
 * The kernel's chain skips the caller of each function that has no frame record, which even with
 * frame pointers is true of leaves and prologues. The innermost frames are therefore unwound by their
 * rules. Further out, a gap is shown, so that no function is given a caller that is not its own.
 */
static void walk_frame_pointers(struct walk *walk, struct unwinding *unwinding, u32 place,
				const struct sample *sample)
{
	for (u64 i = sample->registers ? walk_copy(walk, unwinding, &place, sample) : 1;
	     i && i < sample->nr_chain; i++) {
		bool has_gap = sample->registers && !unwind_has_frame_pointer(rule_of(walk, place));

		place = user_place(walk, sample->chain[i] - 1);
		if (!place || (has_gap && !push(walk, 0)) || !push(walk, place))
			return;
	}
}

static void walk_callers(struct walk *walk, enum call_graph how, struct sample sample)
{
	struct unwinding unwinding = {};
	u32 place;

	walk_kernel(walk, &sample);
	if (sample.registers)
		unwind_begin(&unwinding, sample.registers, sample.stack, sample.stack_size);
	else if (!sample.nr_chain)
		return;
	place = user_place(walk, sample.registers ? unwinding.registers[REGISTER_PC] : *sample.chain);
	if (sample.mode != PERF_RECORD_MISC_USER)
		push(walk, place);
	if (how == CALL_GRAPH_DWARF && sample.registers)
		walk_dwarf(walk, &unwinding, place);
	else
		walk_frame_pointers(walk, &unwinding, place, &sample);
}

/* Once the symbols are known, all of a variable is one place. */
static u32 variable_place(const struct walk *walk, struct object *object, u64 address)
{
	const struct extent *variable;

	if (__atomic_load_n(&object->has_symtab, __ATOMIC_ACQUIRE)) {
		variable = extents_find(&object->symtab.data, address);
		address = variable ? variable->start : NO_ADDRESS;
	}
	return add_place(walk, object, address, PLACE_DATA);
}

/* In the binary that has loaded @map, whose zeroed variables are in anonymous memory; or 0. */
static u32 image_place(const struct walk *walk, const struct map *map, u64 address)
{
	size_t index = map - walk->process->maps;

	for (size_t i = index - MIN(index, NEAR_MAPS); i < MIN(index + NEAR_MAPS, walk->process->nr_maps);
	     i++) {
		const struct map *code = &walk->process->maps[i];
		const struct binary *binary = code->object->binary;
		u64 own;

		if (!binary || !binary_address(binary, code->offset, &own))
			continue;
		own += address - code->start;
		if (own >= binary->low && own < binary->high &&
		    (map->is_anonymous || !strcmp(map->object->name, code->object->name) ||
		     !strcmp(map->object->name, "[heap]")))
			return variable_place(walk, code->object, own);
	}
	return 0;
}

/* The fault that makes a stack grow comes before the record of that. */
static u32 data_place(const struct walk *walk, const struct sample *sample)
{
	const struct map *map = process_map_from(walk->process, sample->address);
	u64 address = sample->address, sp = sample->sp;

	if (!address || (int64_t)address < 0)
		return label(walk, address ? "[kernel]" : "[no address]", PLACE_DATA);
	if (map && sp && map->start > address && map->start - address < STACK_GROWTH &&
	    address + BELOW_SP >= sp && !strcmp(map->object->name, STACK_LABEL))
		return add_place(walk, map->object, 0, PLACE_DATA);
	map = process_find_map(walk->processes, walk->process, address);
	if (!map)
		return add_place(walk, NULL, 0, PLACE_DATA);
	if (map->is_anonymous && sp >= map->start && sp < map->end && address + BELOW_SP >= sp)
		return label(walk, "[thread stack]", PLACE_DATA);
	return image_place(walk, map, address) ?: label(walk, map->object->name, PLACE_DATA);
}

static u32 code_place(const struct walk *walk, const struct sample *sample)
{
	if (sample->mode == PERF_RECORD_MISC_KERNEL)
		return add_place(walk, walk->stacks->kernel, sample->ip, PLACE_CODE);
	return sample->mode == PERF_RECORD_MISC_USER ? user_place(walk, sample->ip) :
						       label(walk, "[guest]", PLACE_CODE);
}

static void walk_begin(struct walk *walk, struct stacks *stacks, struct processes *processes, int pid)
{
	walk->stacks = stacks;
	walk->processes = processes;
	walk->process = processes_get(processes, pid);
	walk->lacks_fp = false;
	walk->nr = 0;
}

static u32 command_place(const struct walk *walk, const struct sampling *sampling)
{
	struct place place = {
		.object = walk->process->command,
		.kind = PLACE_COMMAND,
		.generation = sampling->has_pids ? walk->process->pid : 0,
	};

	return walk->stacks->places.nr < MAX_STACKS ? hashset_add(&walk->stacks->places, &place) : 0;
}

static u32 walk_end(struct walk *walk)
{
	struct stacks *stacks = walk->stacks;
	u32 node = 0, nr_before = stacks->nodes.nr;

	while (walk->nr--) {
		if (stacks->nodes.nr == MAX_STACKS)
			return 0;
		node = hashset_add(&stacks->nodes, &(struct node){ node, walk->places[walk->nr] });
	}
	stacks->has_news |= stacks->nodes.nr > nr_before;
	return node;
}

u32 stacks_add(struct stacks *stacks, struct processes *processes, const struct sampling *sampling,
	       const struct sample *sample)
{
	struct walk walk;

	walk_begin(&walk, stacks, processes, sample->pid);
	if (sampling->key == SORT_DATA)
		push(&walk, data_place(&walk, sample));
	push(&walk, code_place(&walk, sample));
	if (sampling->call_graph) {
		if (sample->mode == PERF_RECORD_MISC_KERNEL || sample->mode == PERF_RECORD_MISC_USER)
			walk_callers(&walk, sampling->call_graph, *sample);
		push(&walk, command_place(&walk, sampling));
	}
	return walk_end(&walk);
}

static const char *function_at(const struct walk *walk, u32 index)
{
	const struct place *place = hashset_at(&walk->stacks->places, index);
	const struct symtab *symtab = place->object && place->object->binary ? object_symtab(place->object) : NULL;

	return symtab ? symtab_find(symtab, &symtab->code, place->address).name : NULL;
}

u32 stacks_add_blocked(struct stacks *stacks, struct processes *processes, const struct sampling *sampling,
		       const struct sample *sample, const char *wchan, const char *callers[NR_CALLERS])
{
	struct unwinding unwinding;
	struct walk walk;
	u32 place;

	walk_begin(&walk, stacks, processes, sample->pid);
	walk.lacks_fp = true;
	if (wchan)
		push(&walk, label(&walk, wchan, PLACE_WCHAN));
	place = user_place(&walk, sample->ip);
	if (place || !wchan)
		push(&walk, place);
	unwind_begin_at(&unwinding, sample->ip, sample->sp, sample->stack, sample->stack_size);
	if (place)
		walk_dwarf(&walk, &unwinding, place);
	for (int i = 0; callers && i < NR_CALLERS && i + !!wchan < walk.nr; i++)
		callers[i] = function_at(&walk, walk.places[i + !!wchan]);
	push(&walk, command_place(&walk, sampling));
	return walk_end(&walk);
}
