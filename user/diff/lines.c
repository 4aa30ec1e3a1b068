// SPDX-License-Identifier: GPL-2.0
/* Where in a function its change is. An edit moves its lines, but leaves them in their order. */
#include <stdlib.h>

#include "diff/functions.h"

/* Lines with less of a function are passed over, so that it has at most a few hundred. */
#define LEAST_PART	0.002
/* A match counts for this much more if the line has not moved. */
#define SAME_PLACE	1.25

struct hot_line {
	u32 path, line;
	u32 inlined;		/* the name of the function that it is from, if that is another; or 0 */
	double period;		/* in a run */
	const char *file;
};

struct hot_lines {
	struct hot_line *list;
	size_t nr;
};

static int by_place(const void *a, const void *b)
{
	const struct hot_line *x = a, *y = b;

	return strcmp(x->file, y->file) ?: compare_u64(x->line, y->line);
}

static struct hot_lines gather(const struct sampled *sampled, const struct dataset *set,
			       const struct profile_entry *entry)
{
	const struct symbols *symbols = set->samples.symbols;
	struct hashset all = HASHSET(struct hot_line, inlined);
	struct hot_lines lines = {};

	if (!entry)
		return lines;
	for_each_hit(hit, &set->samples) {
		const struct stack *stack = symbols_stack(symbols, hit->stack);
		const struct frame *frame;
		struct hot_line key;

		if (sampled_entry_of(sampled, hit) != entry - sampled->profile.sections->entries)
			continue;
		if (symbols_frame(symbols, stack->frame)->flags & FRAME_DATA)
			stack = symbols_stack(symbols, stack->caller);
		frame = symbols_frame(symbols, stack->frame);
		key = (struct hot_line){ frame->path, frame->line,
					 frame == sample_view_owner(&sampled->view, hit->stack) ? 0 : frame->symbol,
					 0, sample_file(&sampled->view, frame) };
		if (frame->line)
			((struct hot_line *)hashset_at(&all, hashset_add(&all, &key)))->period += (double)hit->period / set->runs;
	}
	lines.list = xcalloc(all.nr, sizeof(*lines.list));
	for (const struct hot_line *line = all.items; line && line < (struct hot_line *)all.items + all.nr; line++)
		if (line->period >= LEAST_PART * entry->period)
			lines.list[lines.nr++] = *line;
	qsort(lines.list, lines.nr, sizeof(*lines.list), by_place);
	hashset_free(&all);
	return lines;
}

static double likeness(const struct hot_line *old, const struct hot_line *new)
{
	return fmin(old->period, new->period) * (by_place(old, new) ? 1 : SAME_PLACE);
}

/* Take from each new line what its old one had. They are matched as in a longest common subsequence. */
static void subtract(const struct hot_lines *old, struct hot_lines *new)
{
	size_t width = new->nr + 1;
	double *best = xcalloc((old->nr + 1) * width, sizeof(*best));

	for (size_t i = old->nr; i--;)
		for (size_t j = new->nr; j--;)
			best[i * width + j] = fmax(fmax(best[(i + 1) * width + j], best[i * width + j + 1]),
						   best[(i + 1) * width + j + 1] + likeness(&old->list[i], &new->list[j]));
	for (size_t i = 0, j = 0; i < old->nr && j < new->nr;) {
		if (best[i * width + j] == best[(i + 1) * width + j])
			i++;
		else if (best[i * width + j] == best[i * width + j + 1])
			j++;
		else
			new->list[j++].period -= old->list[i++].period;
	}
	free(best);
}

void function_locate(struct location *at, const struct functions *functions, const struct dataset sets[NR_SETS],
		     const struct function *function, bool has_gained)
{
	struct hot_lines old = gather(&functions->sampled[OLD], &sets[OLD], has_gained ? function->entries[OLD] : NULL);
	struct hot_lines new = gather(&functions->sampled[NEW], &sets[NEW], function->entries[NEW]);
	const struct hot_line *most = new.list;

	subtract(&old, &new);
	for (size_t i = 0; i < new.nr; i++)
		most = new.list[i].period > most->period ? &new.list[i] : most;
	if (new.nr) {
		at->path = sample_name(&functions->sampled[NEW].view, most->path);
		at->line = most->line;
		at->inlined = sample_name(&functions->sampled[NEW].view, most->inlined);
	}
	free(new.list);
	free(old.list);
}
