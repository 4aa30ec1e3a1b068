// SPDX-License-Identifier: GPL-2.0
/* Each name, frame and stack is written once, just before the first samples that need it. */
#include <stdlib.h>
#include <sys/param.h>

#include "util/json.h"
#include "source/file/format.h"
#include "source/file/samples.h"
#include "source/file/writer.h"

/* A line is ended once it is this long. With the longest name after that, it stays within MAX_LINE. */
#define FULL_LINE	((size_t)64 * 1024)
#define FRAME_FIELDS	6
#define STACK_FIELDS	2

static bool has_room(const struct recorder *recorder, size_t start)
{
	return recorder->lines->len - start < FULL_LINE;
}

static void write_names(struct recorder *recorder, const struct symbols *symbols, u32 *next)
{
	const struct json_writer json = { recorder->lines, .compact = true };
	size_t start = line_begin(recorder, LINE_NAMES);

	line_put(recorder, *next);
	buf_text(recorder->lines, " [");
	while (*next < symbols->nr_names && has_room(recorder, start))
		jsonw_text(&json, NULL, symbols->names[(*next)++]);
	jsonw_end(&json, ']');
	line_end(recorder, start);
}

static void write_frames(struct recorder *recorder, const struct symbols *symbols, u32 *next, u32 end)
{
	size_t start = line_begin(recorder, LINE_FRAMES);

	line_put(recorder, *next);
	while (*next < end && has_room(recorder, start)) {
		const struct frame *frame = symbols_frame(symbols, (*next)++);

		line_put(recorder, frame->symbol);
		line_put(recorder, frame->variant);
		line_put(recorder, frame->object);
		line_put(recorder, frame->path);
		line_put(recorder, frame->line);
		line_put(recorder, frame->flags);
	}
	line_end(recorder, start);
}

static void write_stacks(struct recorder *recorder, const struct symbols *symbols, u32 *next)
{
	size_t start = line_begin(recorder, LINE_STACKS);

	line_put(recorder, *next);
	for (; *next < symbols->stacks.nr && has_room(recorder, start); ++*next) {
		const struct stack *stack = symbols_stack(symbols, *next);

		line_put(recorder, stack->caller ? *next - stack->caller : 0);
		line_put(recorder, stack->frame);
	}
	line_end(recorder, start);
}

/* The first of each is the empty one, which every reader has. */
static void write_symbols(struct recorder *recorder, const struct symbols *symbols)
{
	struct symbols_told *told = &recorder->symbols;

	if (!told->names)
		*told = (struct symbols_told){ 1, 1, 1, 0 };
	while (told->names < symbols->nr_names)
		write_names(recorder, symbols, &told->names);
	for (; told->renamed < symbols->nr_renamed; told->renamed++) {
		u32 frame = symbols->renamed[told->renamed];

		if (frame < told->frames)
			write_frames(recorder, symbols, &frame, frame + 1);
	}
	while (told->frames < symbols->frames.nr)
		write_frames(recorder, symbols, &told->frames, symbols->frames.nr);
	while (told->stacks < symbols->stacks.nr)
		write_stacks(recorder, symbols, &told->stacks);
}

static int by_event(const void *a, const void *b)
{
	const struct hit *x = a, *y = b;

	return (int)x->event - (int)y->event ?: (int)x->stack - (int)y->stack;
}

/* The period of each sample from @hit on, as far as they are of its event; 0 if they differ. */
static u64 common_period(const struct hit *hit, const struct hit *end)
{
	u64 period = hit->period / hit->samples;

	for (const struct hit *next = hit; next < end && next->event == hit->event; next++)
		if (next->period != next->samples * period)
			return 0;
	return period;
}

/* One line. Returns the first hit that it does not have. */
static const struct hit *write_hits(struct recorder *recorder, const struct hit *hit, const struct hit *end)
{
	size_t start = line_begin(recorder, LINE_SAMPLES);
	u64 period = common_period(hit, end);
	u32 event = hit->event;

	line_put(recorder, event);
	line_put(recorder, period);
	for (u32 last = 0; hit < end && hit->event == event && has_room(recorder, start); last = hit++->stack) {
		line_put(recorder, hit->stack - last);
		line_put(recorder, hit->samples);
		if (!period)
			line_put(recorder, hit->period);
	}
	line_end(recorder, start);
	return hit;
}

static void write_losses(struct recorder *recorder, const struct samples *samples)
{
	int nr = MAX_SAMPLED;
	size_t start;

	while (nr && !samples->throttled[nr - 1])
		nr--;
	if (!nr && !samples->lost)
		return;
	start = line_begin(recorder, LINE_LOSSES);
	line_put(recorder, samples->lost);
	for (int i = 0; i < nr; i++)
		line_put(recorder, samples->throttled[i]);
	line_end(recorder, start);
}

void samples_write(struct recorder *recorder, const struct samples *samples)
{
	u32 nr = samples->hits.nr;
	struct hit *hits = xmemdup(samples->hits.items, nr * sizeof(*hits));

	write_symbols(recorder, samples->symbols);
	write_losses(recorder, samples);
	if (!hits)
		return;
	qsort(hits, nr, sizeof(*hits), by_event);
	for (const struct hit *hit = hits; hit < hits + nr;)
		hit = write_hits(recorder, hit, hits + nr);
	free(hits);
}

void samples_read_init(struct samples_read *read, const struct plan *plan)
{
	*read = (struct samples_read){ .plan = plan, .samples = NO_SAMPLES };
	symbols_init(&read->symbols);
	read->samples.symbols = &read->symbols;
}

void samples_read_free(struct samples_read *read)
{
	samples_free(&read->samples);
	symbols_free(&read->symbols);
}

/* An index, or 0 if what it stands for has not been defined. */
static u32 within(u64 index, u32 nr)
{
	return index < nr ? index : 0;
}

static bool read_names(struct symbols *symbols, u64 first, const char *text)
{
	struct json_object *list = json_parse(text, NULL);
	bool valid = json_object_is_type(list, json_type_array) && first >= symbols->nr_names &&
		     first + json_object_array_length(list) <= MAX_STACKS;

	while (valid && symbols->nr_names < first)
		symbols_append_name(symbols, "");
	for (size_t i = 0; valid && i < json_object_array_length(list); i++)
		symbols_append_name(symbols, json_object_get_string(json_object_array_get_idx(list, i)) ?: "");
	json_object_put(list);
	return valid;
}

static u32 name_at(const struct symbols *symbols, u64 index)
{
	return *symbols->names[within(index, symbols->nr_names)] ? index : 0;
}

static bool read_frames(struct symbols *symbols, u64 first, const u64 *field, size_t nr)
{
	if (nr % FRAME_FIELDS || first + nr / FRAME_FIELDS > MAX_STACKS)
		return false;
	while (symbols->frames.nr < first + nr / FRAME_FIELDS)
		hashset_append(&symbols->frames, &(struct frame){});
	for (const u64 *end = field + nr; field < end; field += FRAME_FIELDS)
		*symbols_frame(symbols, first++) = (struct frame){
			name_at(symbols, field[0]), name_at(symbols, field[1]), name_at(symbols, field[2]),
			name_at(symbols, field[3]), name_at(symbols, field[3]) ? field[4] : 0,
			field[5] & (FRAME_INLINED | FRAME_DATA | FRAME_COMMAND),
		};
	return true;
}

static bool read_stacks(struct symbols *symbols, u64 first, const u64 *field, size_t nr)
{
	if (nr % STACK_FIELDS || first < symbols->stacks.nr || first + nr / STACK_FIELDS > MAX_STACKS)
		return false;
	while (symbols->stacks.nr < first)
		hashset_append(&symbols->stacks, &(struct stack){ .depth = 1 });
	for (const u64 *end = field + nr; field < end; field += STACK_FIELDS) {
		u32 caller = within(symbols->stacks.nr - field[0], symbols->stacks.nr);
		u32 depth = symbols_stack(symbols, caller)->depth + 1;

		if (depth > MAX_DEPTH)
			return false;
		hashset_append(&symbols->stacks,
			       &(struct stack){ caller, within(field[1], symbols->frames.nr), depth });
	}
	return true;
}

static bool read_hits(struct samples_read *read, u64 event, const u64 *field, size_t nr)
{
	u64 period = nr ? *field++ : 0, stack = 0;
	size_t each = period ? 2 : 3;

	if (event >= (u64)read->plan->nr_events || !nr-- || nr % each)
		return false;
	for (const u64 *end = field + nr; field < end; field += each) {
		stack += field[0];
		samples_add_hit(&read->samples,
				&(struct hit){ within(stack, read->symbols.stacks.nr), event, field[1],
					       period ? period * field[1] : field[2] });
	}
	return true;
}

bool samples_read_line(struct samples_read *read, char kind, const u64 *fields, size_t nr, const char *rest)
{
	bool has_first = nr && *fields && *fields < MAX_STACKS;

	switch (kind) {
	case LINE_NAMES:
		return has_first && read_names(&read->symbols, *fields, rest);
	case LINE_FRAMES:
		return has_first && read_frames(&read->symbols, *fields, fields + 1, nr - 1);
	case LINE_STACKS:
		return has_first && read_stacks(&read->symbols, *fields, fields + 1, nr - 1);
	case LINE_SAMPLES:
		return nr && read_hits(read, *fields, fields + 1, nr - 1);
	case LINE_LOSSES:
		for (size_t i = 0; i < MIN(nr, 1 + MAX_SAMPLED); i++)
			*(i ? &read->samples.throttled[i - 1] : &read->samples.lost) += fields[i];
	}
	return true;
}
