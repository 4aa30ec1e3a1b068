// SPDX-License-Identifier: GPL-2.0
/* A stack is cut at the frame that matters, and the sorted view then adds the samples up as ever. */
#include <stdlib.h>

#include "report/locate.h"

/* A function with less than this part of the first one's samples is not worth a row. */
#define LEAST_PART	0.03
#define FEWEST_SAMPLES	3
#define MOST_PERCENT	50

/* The frames of one stack, each as the stack that ends in it; 0 where it has none. */
struct frames {
	u32 own;		/* the program's innermost; or @call, if that has no name */
	u32 call;		/* what that has called */
	u32 caller;		/* in that case: the program's innermost that has a name */
	u32 command;
	bool in_kernel, in_fault;
};

enum cut { AT_OWN, AT_CALL, AT_CALLER, AT_COMMAND };

static const struct frame *frame_of(const struct symbols *symbols, u32 stack)
{
	return symbols_frame(symbols, symbols_stack(symbols, stack)->frame);
}

/* @prefixes ends with NULL. */
static bool begins_with_any(const char *text, const char * const *prefixes)
{
	while (*prefixes && !skip_prefix(text, *prefixes))
		prefixes++;
	return *prefixes;
}

/* A module's name is in brackets too. */
static bool is_kernel(const struct symbols *symbols, const struct frame *frame)
{
	static const char * const others[] = { "[vdso]", "[vsyscall]", "[JIT]", "[guest]", NULL };
	const char *object = symbols->names[frame->object];

	return *object == '[' && !begins_with_any(object, others);
}

/* The names are for what is linked in statically, and the folder for what is inlined from headers. */
static bool is_system(const struct symbols *symbols, const struct frame *frame)
{
	static const char * const objects[] = {
		"libc.so", "libc-", "libm.so", "libm-", "libpthread", "librt", "ld-", "libstdc++", "libc++", "libgcc_s",
		"[vdso]", NULL
	};
	static const char * const names[] = {
		"_start", "__libc_", "__lll_", "__futex_", "__pthread_", "___pthread_", "pthread_", "_IO_", "__mem", "__str",
		"std::", "__gnu_cxx::", NULL
	};
	const char *name = symbols->names[frame->symbol];

	return !frame->object || begins_with_any(symbols->names[frame->object], objects) ||
	       begins_with_any(name, names) || strstr(name, "@plt") ||
	       skip_prefix(symbols->names[frame->path], "/usr/include/");
}

static struct frames frames_of(const struct symbols *symbols, u32 stack)
{
	u32 leaf = stack, first_in_user_mode = 0;
	struct frames found = {};

	while (frame_of(symbols, leaf)->flags & FRAME_DATA)
		leaf = symbols_stack(symbols, leaf)->caller;
	found.in_kernel = is_kernel(symbols, frame_of(symbols, leaf));
	for (; stack; stack = symbols_stack(symbols, stack)->caller) {
		const struct frame *frame = frame_of(symbols, stack);
		const char *name = symbols->names[frame->symbol];

		if (frame->flags & FRAME_COMMAND) {
			found.command = stack;
		} else if (is_kernel(symbols, frame)) {
			found.in_fault |= strstr(name, "_page_fault") || !strcmp(name, "handle_mm_fault");
		} else if (found.own) {
			found.caller = found.caller ?: frame->symbol && !is_system(symbols, frame) ? stack : 0;
		} else if (!(frame->flags & FRAME_DATA)) {
			first_in_user_mode = first_in_user_mode ?: frame->object ? stack : 0;
			if (!is_system(symbols, frame))
				found.own = stack;
			else if (frame->symbol && frame->object && !(frame->flags & FRAME_INLINED))
				found.call = stack;
		}
	}
	if (!found.own) {
		found.own = first_in_user_mode ?: leaf;
		found.call = 0;
	}
	if (found.call && !frame_of(symbols, found.own)->symbol)
		found.own = found.call;
	else
		found.caller = 0;
	return found;
}

/* With its debug symbols, the C library's functions go by inner names such as __GI___libc_write. */
static const char *public_name(const char *name)
{
	if (!name)
		return NULL;
	name = skip_prefix(name, "__GI_") ?: name;
	name += strspn(name, "_");
	return skip_prefix(name, "libc_") ?: name;
}

bool call_is_locking(const char *call)
{
	return strstr(call, "mutex") || strstr(call, "_rwlock") || strstr(call, "lll_lock");
}

static bool may_enter_kernel(const struct symbols *symbols, const struct frames *frames)
{
	static const char * const pure[] = { "mem", "str", NULL };
	const struct frame *frame = frame_of(symbols, frames->call ?: frames->own);

	return is_system(symbols, frame) && !begins_with_any(public_name(symbols->names[frame->symbol]), pure) &&
	       !skip_prefix(symbols->names[frame->object], "libm");
}

static bool is_chosen(const struct symbols *symbols, const struct frames *frames, const struct sample_choice *choice)
{
	const char *call = public_name(symbols->names[frame_of(symbols, frames->call)->symbol]);
	const bool is[] = {
		[ANY_SAMPLE] = true,
		[IN_USER_MODE] = !frames->in_kernel,
		[IN_LIBRARY] = !frames->in_kernel && may_enter_kernel(symbols, frames),
		[IN_KERNEL] = frames->in_kernel,
		[IN_FAULT] = frames->in_fault,
		[NOT_IN_FAULT] = frames->in_kernel && !frames->in_fault,
	};

	return is[choice->kind] &&
	       (!choice->call || !strcmp(call, choice->call) || (call_is_locking(call) && call_is_locking(choice->call)));
}

static bool is_of_event(const struct locator *locator, const struct hit *hit, int event)
{
	return event >= 0 && locator->view.column_of[hit->event] == locator->view.column_of[event];
}

struct weight locator_weigh(const struct locator *locator, struct sample_choice choice)
{
	const struct symbols *symbols = locator->samples->symbols;
	struct weight sum = {};

	for_each_hit(hit, locator->samples) {
		struct frames frames;

		if (!is_of_event(locator, hit, choice.event))
			continue;
		frames = frames_of(symbols, hit->stack);
		if (is_chosen(symbols, &frames, &choice))
			sum = (struct weight){ sum.samples + hit->samples, sum.period + hit->period };
	}
	return sum;
}

static bool is_in_function(const struct symbols *symbols, u32 stack, const struct frame *function)
{
	const struct frame *frame;

	while ((frame = frame_of(symbols, stack))->flags & FRAME_INLINED)
		stack = symbols_stack(symbols, stack)->caller;
	return frame->symbol == function->symbol && frame->variant == function->variant &&
	       frame->object == function->object;
}

/* Sort the chosen samples, or those of them in one @function, by one of their frames. */
static const struct sample_row *sort(struct locator *locator, const struct sample_choice *choice,
				     const struct frame *function, enum cut cut, enum sort_key key)
{
	const struct symbols *symbols = locator->samples->symbols;

	samples_clear(&locator->chosen);
	locator->chosen.symbols = symbols;
	for_each_hit(hit, locator->samples) {
		struct frames frames;

		if (!is_of_event(locator, hit, choice->event))
			continue;
		frames = frames_of(symbols, hit->stack);
		if (is_chosen(symbols, &frames, choice) && (!function || is_in_function(symbols, frames.own, function)))
			samples_add_hit(&locator->chosen, &(struct hit){
				cut == AT_OWN ? frames.own : cut == AT_CALL ? frames.call :
				cut == AT_CALLER ? frames.caller : frames.command,
				hit->event, hit->samples, hit->period
			});
	}
	locator->view.key = key;
	locator->view.sort_column = locator->view.column_of[choice->event];
	sample_view_sort(&locator->view, &locator->chosen, MAX_LIMIT, false);
	return locator->view.nr_rows ? *locator->view.rows : NULL;
}

static double percent_of(const struct sample_view *view, const struct sample_row *row)
{
	return sample_percent(view, view->sort_column, row->cells[view->sort_column].self);
}

/* The name that most of the samples in a @function have for one of their frames, or NULL. */
static const char *usual_name(struct locator *locator, const struct sample_choice *choice,
			      const struct frame *function, enum cut cut)
{
	const struct sample_row *row = sort(locator, choice, function, cut, SORT_FUNCTION);

	return cut == AT_COMMAND || percent_of(&locator->view, row) > MOST_PERCENT ?
	       sample_name(&locator->view, row->frame.symbol) : NULL;
}

/* The lines of a library's function are of no use to those who call it. */
static void describe(struct locator *locator, const struct sample_choice *choice, const struct frame *function,
		     struct location *at)
{
	const struct sample_view *view = &locator->view;
	const struct sample_row *row = sort(locator, choice, function, AT_OWN, SORT_LINE);
	struct frame line = row->frame;

	at->symbol = sample_name(view, function->symbol);
	at->object = sample_name(view, function->object);
	at->call = public_name(usual_name(locator, choice, function, AT_CALL));
	at->caller = usual_name(locator, choice, function, AT_CALLER);
	at->comm = usual_name(locator, choice, function, AT_COMMAND);
	if (at->call && at->call == public_name(at->symbol)) {
		at->symbol = at->call;
		return;
	}
	at->path = sample_name(view, line.path);
	at->line = line.line;
	at->inlined = line.symbol == function->symbol ? NULL : sample_name(view, line.symbol);
}

/* There is a row for each process, and those of one name count together. */
static void find_who(struct locator *locator, const struct sample_choice *choice, struct locations *found)
{
	const struct sample_view *view = &locator->view;
	double *percents = xcalloc(locator->samples->symbols->nr_names, sizeof(*percents));
	u32 most = 0;

	sort(locator, choice, NULL, AT_COMMAND, SORT_FUNCTION);
	for (int i = 0; i < view->nr_rows; i++) {
		u32 name = view->rows[i]->frame.symbol;

		percents[name] += percent_of(view, view->rows[i]);
		most = percents[name] > percents[most] ? name : most;
	}
	found->comm = sample_name(view, most);
	found->comm_percent = percents[most];
	for (int i = 0; i < view->nr_rows; i++)
		if (view->rows[i]->frame.symbol == most && 100 * percent_of(view, view->rows[i]) > MOST_PERCENT * percents[most])
			found->pid = (int)strtol(sample_name(view, view->rows[i]->frame.variant) ?: "", NULL, 10);
	free(percents);
}

struct locations locator_find(struct locator *locator, struct sample_choice choice)
{
	const struct sample_view *view = &locator->view;
	struct frame functions[MAX_LOCATIONS];
	struct locations found = {};

	if (choice.event < 0 || !sort(locator, &choice, NULL, AT_OWN, SORT_FUNCTION))
		return found;
	if (view->columns[view->sort_column].total.samples < FEWEST_SAMPLES)
		return found;
	found.event = view->columns[view->sort_column].name;
	found.samples = view->columns[view->sort_column].total.samples;
	for (int i = 0; i < view->nr_rows && found.nr < MAX_LOCATIONS; i++) {
		const struct sample_row *row = view->rows[i];

		if (found.nr && !(percent_of(view, row) >= LEAST_PART * found.list->percent))
			break;
		if (!row->frame.object)
			continue;
		functions[found.nr] = row->frame;
		found.list[found.nr++] = (struct location){
			.percent = percent_of(view, row), .samples = row->cells[view->sort_column].self.samples
		};
	}
	for (int i = 0; i < found.nr; i++)
		describe(locator, &choice, &functions[i], &found.list[i]);
	find_who(locator, &choice, &found);
	return found;
}

void locator_init(struct locator *locator, const struct result *result)
{
	*locator = (struct locator){ .samples = result->samples, .chosen = NO_SAMPLES };
	if (result->view->plan->sampling.plan)
		sample_view_init(&locator->view, result->view->plan, &(struct order){});
	locator->view.has_children = false;
}

void locator_free(struct locator *locator)
{
	sample_view_free(&locator->view);
	samples_free(&locator->chosen);
}
