// SPDX-License-Identifier: GPL-2.0
/* An object's symbols and lines are read when the first place in it needs them. */
#include <stdlib.h>

#include "symbols/demangle.h"
#include "source/sample/resolve.h"

/* A module or a BPF program may have come since the kernel's symbols were read. */
#define KERNEL_READ_EVERY	(2 * NSEC_PER_SEC)
/* The maps of generated code may be large and grow all the time, and get only this part of ours. */
#define MAPS_PART		20

void resolver_init(struct resolver *resolver, bool wants_lines)
{
	*resolver = (struct resolver){ .wants_lines = wants_lines };
	symbols_init(&resolver->symbols);
}

void resolver_free(struct resolver *resolver)
{
	symbols_free(&resolver->symbols);
	free(resolver->stacks);
	free(resolver->frames);
	free(resolver->ends);
	free(resolver->jits.list);
	free(resolver->nameless);
}

struct batch resolver_fetch(const struct resolver *resolver, struct stacks *stacks)
{
	struct batch batch = {};

	pthread_mutex_lock(&stacks->lock);
	batch.nr_places = stacks->places.nr - resolver->nr_places;
	batch.nr_nodes = stacks->nodes.nr - resolver->nr_nodes;
	batch.places = xmemdup(hashset_at(&stacks->places, resolver->nr_places),
			       batch.nr_places * sizeof(struct place));
	batch.nodes = xmemdup(hashset_at(&stacks->nodes, resolver->nr_nodes),
			      batch.nr_nodes * sizeof(struct node));
	objects_retire(&stacks->objects, &batch.idle);
	stacks->has_news = false;
	pthread_mutex_unlock(&stacks->lock);
	return batch;
}

static void add_frame_index(struct resolver *resolver, u32 frame)
{
	resolver->frames = xgrow(resolver->frames, resolver->nr_frames, sizeof(*resolver->frames));
	resolver->frames[resolver->nr_frames++] = frame;
}

static void add_frame(struct resolver *resolver, struct frame frame)
{
	add_frame_index(resolver, symbols_add_frame(&resolver->symbols, &frame));
}

/* As in perf, a name has no parameters. Those, or the file of a static function, are its variant. */
static void set_name(struct symbols *symbols, struct frame *frame, struct symbol symbol)
{
	char brief[MAX_SYMBOL + 1], full[MAX_SYMBOL + 1];
	bool is_mangled = symbol.name && demangle(symbol.name, false, brief, sizeof(brief));
	bool has_full = is_mangled && demangle(symbol.name, true, full, sizeof(full));
	const char *rest = has_full ? strstr(full, brief) : NULL;
	char *variant = xasprintf(*symbol.unit ? "%s (%s)" : "%s%s", rest ? rest + strlen(brief) : "",
				  symbol.unit);

	frame->symbol = symbols_add_name(symbols, is_mangled ? brief : symbol.name);
	frame->variant = symbols_add_name(symbols, variant);
	free(variant);
}

static void set_line(struct symbols *symbols, struct frame *frame, const struct source_line *line)
{
	bool is_known = line->path && line->line > 0;
	char *path = is_known && *line->path != '/' && line->folder && !skip_prefix(line->path, line->folder) ?
		     xasprintf("%s/%s", line->folder, line->path) : NULL;

	frame->path = is_known ? symbols_add_name(symbols, path ?: line->path) : 0;
	frame->line = is_known ? line->line : 0;
	free(path);
}

static void add_binary_code(struct resolver *resolver, const struct place *place, struct frame frame)
{
	struct symbols *symbols = &resolver->symbols;
	struct object *object = place->object;
	const struct symtab *symtab = object_symtab(object);
	struct symbol symbol = symtab_find(symtab, &symtab->code, place->address);
	struct source_line lines[MAX_INLINED];
	int nr;

	if (resolver->wants_lines && !object->has_lines)
		object->lines = lines_open(object->binary);
	object->has_lines = true;
	nr = lines_find(object->lines, place->address, lines);
	set_name(symbols, &frame, symbol);
	if (!frame.symbol)
		frame.variant = symbols_add_name(symbols, symtab->lack);
	while (nr--) {
		set_line(symbols, &frame, &lines[nr]);
		add_frame(resolver, frame);
		if (nr)
			set_name(symbols, &frame, (struct symbol){ lines[nr - 1].function, "" });
		frame.flags = FRAME_INLINED;
	}
}

static void add_kernel_code(struct resolver *resolver, const struct place *place, struct frame frame)
{
	struct symtab *symtab = &place->object->symtab;
	struct symbol symbol = symtab_find(symtab, &symtab->code, place->address);
	struct symbols *symbols = &resolver->symbols;

	if (!symbol.name && !symtab->lack &&
	    (!resolver->kernel_read_at ||
	     clock_ns(CLOCK_MONOTONIC) - resolver->kernel_read_at > KERNEL_READ_EVERY)) {
		symtab_free(symtab);
		symtab_read_kernel(symtab);
		resolver->kernel_read_at = clock_ns(CLOCK_MONOTONIC);
		symbol = symtab_find(symtab, &symtab->code, place->address);
	}
	frame.object = symbols_add_name(symbols, symbol.unit) ?: frame.object;
	set_name(symbols, &frame, (struct symbol){ symbol.name, "" });
	frame.variant = frame.variant ?: symbols_add_name(symbols, symtab->lack);
	add_frame(resolver, frame);
}

static bool name_generated(struct symbols *symbols, struct frame *frame, const struct object *object,
			   u64 address)
{
	const struct symtab *symtab = &object->perf_map->symtab;
	const char *name = symtab_find(symtab, &symtab->code, address).name;

	frame->symbol = symbols_add_name(symbols, name);
	frame->variant = name ? 0 : symbols_add_name(symbols, symtab->lack);
	return name;
}

/* Code may run long before its name is written. Until then it has a frame to itself, to be renamed. */
static void add_generated_code(struct resolver *resolver, const struct place *place, struct frame frame)
{
	struct symbols *symbols = &resolver->symbols;
	struct object *object = place->object;

	if (!object->has_symtab) {
		object_list_add(&resolver->jits, object);
		perf_map_update(object->perf_map);
		object->has_symtab = true;
	}
	if (name_generated(symbols, &frame, object, place->address) || symbols->frames.nr >= MAX_STACKS / 2) {
		add_frame(resolver, frame);
		return;
	}
	add_frame_index(resolver, hashset_append(&symbols->frames, &frame));
	resolver->nameless = xgrow(resolver->nameless, resolver->nr_nameless, sizeof(*resolver->nameless));
	resolver->nameless[resolver->nr_nameless++] = (struct nameless){ object, place->address,
									 symbols->frames.nr - 1 };
}

static void rename_generated(struct resolver *resolver)
{
	struct symbols *symbols = &resolver->symbols;
	bool has_news = false;
	size_t nr = 0;

	for (size_t i = 0; i < resolver->jits.nr; i++) {
		if (!resolver->jits.list[i]->perf_map)
			continue;
		has_news |= perf_map_update(resolver->jits.list[i]->perf_map);
		resolver->jits.list[nr++] = resolver->jits.list[i];
	}
	resolver->jits.nr = nr;
	for (size_t i = 0; has_news && i < resolver->nr_nameless; i++) {
		struct nameless *one = &resolver->nameless[i];

		if (one->object->perf_map) {
			if (!name_generated(symbols, symbols_frame(symbols, one->frame), one->object,
					    one->address))
				continue;
			symbols->renamed = xgrow(symbols->renamed, symbols->nr_renamed,
						 sizeof(*symbols->renamed));
			symbols->renamed[symbols->nr_renamed++] = one->frame;
		}
		resolver->nameless[i--] = resolver->nameless[--resolver->nr_nameless];
	}
}

/* What is in a binary but in no variable goes by the file's name, as any mapped file does. */
static void add_data(struct resolver *resolver, const struct place *place, struct frame frame)
{
	const struct symtab *symtab = object_symtab(place->object);

	set_name(&resolver->symbols, &frame, symtab_find(symtab, &symtab->data, place->address));
	if (!frame.symbol)
		frame = (struct frame){ .symbol = symbols_add_name(&resolver->symbols, place->object->name) };
	frame.flags = FRAME_DATA;
	add_frame(resolver, frame);
}

static void add_label(struct resolver *resolver, const struct place *place, u32 name)
{
	static const u32 flags[] = { [PLACE_DATA] = FRAME_DATA, [PLACE_COMMAND] = FRAME_COMMAND, [PLACE_NOTE] = 0 };
	char *pid = place->generation ? xasprintf("%u", place->generation) : NULL;

	add_frame(resolver, (struct frame){
		.symbol = name,
		.variant = symbols_add_name(&resolver->symbols, pid),
		.object = place->kind == PLACE_WCHAN ? symbols_add_name(&resolver->symbols, KERNEL_OBJECT) : 0,
		.flags = flags[place->kind],
	});
	free(pid);
}

static void add_place(struct resolver *resolver, const struct place *place)
{
	enum object_kind kind = place->object ? place->object->kind : OBJECT_LABEL;
	const char *name = place->object ? place->object->name : "";
	u32 index = symbols_add_name(&resolver->symbols, kind == OBJECT_BINARY ? basename(name) : name);
	struct frame code = { .object = index };

	if (kind == OBJECT_BINARY && place->kind == PLACE_DATA)
		add_data(resolver, place, code);
	else if (kind == OBJECT_BINARY)
		add_binary_code(resolver, place, code);
	else if (kind == OBJECT_JIT)
		add_generated_code(resolver, place, code);
	else if (kind == OBJECT_KERNEL)
		add_kernel_code(resolver, place, code);
	else if (place->kind == PLACE_CODE)
		add_frame(resolver, code);
	else
		add_label(resolver, place, index);
	resolver->ends = xgrow(resolver->ends, resolver->nr_places, sizeof(*resolver->ends));
	resolver->ends[resolver->nr_places++] = resolver->nr_frames;
}

static void add_node(struct resolver *resolver, const struct node *node)
{
	u32 stack = node->caller ? resolver->stacks[node->caller] : 0;

	for (u32 i = node->place ? resolver->ends[node->place - 1] : 0; i < resolver->ends[node->place]; i++)
		stack = symbols_add_stack(&resolver->symbols, stack, resolver->frames[i]);
	resolver->stacks = xgrow(resolver->stacks, resolver->nr_nodes, sizeof(*resolver->stacks));
	resolver->stacks[resolver->nr_nodes++] = stack;
}

void resolver_take(struct resolver *resolver, struct batch *batch, bool is_last)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	if (is_last || batch->idle.nr || now >= resolver->maps_due_at) {
		rename_generated(resolver);
		resolver->maps_due_at = now + (clock_ns(CLOCK_MONOTONIC) - now) * MAPS_PART;
	}
	for (u32 i = 0; i < batch->nr_places; i++)
		add_place(resolver, &batch->places[i]);
	for (u32 i = 0; i < batch->nr_nodes; i++)
		add_node(resolver, &batch->nodes[i]);
	for (size_t i = 0; i < batch->idle.nr; i++)
		object_release(batch->idle.list[i]);
	free(batch->places);
	free(batch->nodes);
	free(batch->idle.list);
}
