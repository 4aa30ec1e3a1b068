// SPDX-License-Identifier: GPL-2.0
/* Folded stacks, which flame graph tools read: a line has its frames from the root, and then its samples. */
#include <stdlib.h>

#include "report/profile.h"

struct folded {
	struct sink sink;
	struct renderer *renderer;
};

/* A stack of the frames that the view's key tells apart. */
struct branch {
	u32 caller;
	struct frame frame;
	u64 period;
};

static struct branch *branch_at(const struct hashset *branches, u32 index)
{
	return hashset_at(branches, index);
}

/* @known has each stack's branch, or 0. */
static u32 branch_of(struct hashset *branches, u32 *known, const struct sample_view *view, u32 index)
{
	const struct stack *stack = symbols_stack(view->symbols, index);
	struct branch branch = { .frame = sample_view_key(view, symbols_frame(view->symbols, stack->frame)) };

	if (known[index])
		return known[index];
	branch.caller = stack->caller ? branch_of(branches, known, view, stack->caller) : 0;
	branch.frame.variant = 0;
	if (view->key == SORT_DATA) {
		branch.frame.path = 0;
		branch.frame.line = 0;
	}
	known[index] = branch.frame.flags & FRAME_DATA && view->key != SORT_DATA && branch.caller ?
		       branch.caller : hashset_add(branches, &branch);
	return known[index];
}

/* As the flame graph tools have it, code without a symbol goes by its object. */
static void put_frames(struct buf *out, const struct hashset *branches, const struct sample_view *view,
		       u32 index)
{
	const struct branch *branch = branch_at(branches, index);
	const char *symbol = sample_name(view, branch->frame.symbol);
	const char *object = sample_name(view, branch->frame.object);
	bool brackets = !symbol && object && *object != '[';
	size_t start;

	if (branch->caller) {
		put_frames(out, branches, view, branch->caller);
		buf_char(out, ';');
	}
	start = out->len;
	buf_text(out, brackets ? "[" : "");
	buf_label(out, symbol ?: object ?: UNKNOWN_SYMBOL, 0);
	buf_text(out, brackets ? "]" : "");
	if (branch->frame.line) {
		buf_char(out, ' ');
		buf_label(out, sample_file(view, &branch->frame), 0);
		buf_printf(out, ":%u", branch->frame.line);
	}
	for (char *c = out->data + start; (c = memchr(c, ';', out->data + out->len - c));)
		*c = ':';
}

/* Samples of unequal periods are given as so many of the mean period. */
static int put_branches(struct folded *folded, const struct hashset *branches, const struct sample_view *view)
{
	struct weight total = view->columns[view->sort_column].total;
	struct report report = {};
	int ret = 0;

	for (u32 i = 1; !ret && i < branches->nr; i++) {
		u64 period = branch_at(branches, i)->period;

		if (!period)
			continue;
		put_frames(report_text(&report), branches, view, i);
		buf_printf(&report.text, " %.0f\n", fmax((double)period * (double)total.samples / (double)total.period, 1));
		ret = report_render(&report, folded->renderer);
	}
	report_free(&report);
	return ret;
}

static int folded_summary(struct sink *sink, const struct result *result)
{
	struct hashset branches = HASHSET(struct branch, frame);
	struct sample_view *view = result->view->samples;
	struct buf losses = {};
	u32 *known;
	int ret;

	sample_view_sort(view, result->samples, 0, false);
	if (!view->columns[view->sort_column].total.period)
		return fail("there is no sample of %s to fold", view->columns[view->sort_column].name);
	known = xcalloc(view->symbols->stacks.nr, sizeof(*known));
	hashset_append(&branches, &(struct branch){});
	for_each_hit(hit, result->samples) {
		u32 branch;

		if (view->column_of[hit->event] != view->sort_column)
			continue;
		branch = branch_of(&branches, known, view, hit->stack);
		branch_at(&branches, branch)->period += hit->period;
	}
	ret = put_branches(container_of(sink, struct folded, sink), &branches, view);
	profile_put_losses(&losses, view);
	if (view->columns[view->sort_column].doubtful)
		note("warning: the stacks are doubtful, as %s", buf_string(&losses));
	buf_free(&losses);
	hashset_free(&branches);
	free(known);
	return ret;
}

static int folded_close(struct sink *sink)
{
	struct folded *folded = container_of(sink, struct folded, sink);
	int ret = renderer_close(folded->renderer);

	free(folded);
	return ret;
}

struct sink *folded_sink(struct renderer *renderer)
{
	static const struct sink_ops ops = { .summary = folded_summary, .close = folded_close };
	struct folded *folded = xcalloc(1, sizeof(*folded));

	folded->sink.ops = &ops;
	folded->renderer = renderer;
	/* A line must stay whole, also on a terminal. */
	renderer->width = 0;
	return &folded->sink;
}
