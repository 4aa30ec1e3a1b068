// SPDX-License-Identifier: GPL-2.0
/* Reading the counters at a command, answering it, and keeping marks within their limits. */
#include <stdio.h>
#include <sys/param.h>

#include "live/control.h"

/* A run takes so many marks at once, and so many more with each second. */
#define MARKS_AT_ONCE		10000
#define MARKS_PER_SECOND	1000
#define TIME_PER_MARK		(NSEC_PER_SEC / MARKS_PER_SECOND)

int control_open(struct control *control, const struct options *options)
{
	*control = (struct control){ .marks = NO_MARKS, .quiet = options->quiet || options->top };
	return fifos_open(&control->fifos, &options->control);
}

void control_close(struct control *control)
{
	fifos_close(&control->fifos);
}

/* These lines are perf's, which scripts may wait for. */
static void announce(const struct control *control, const char *event, bool enabled)
{
	if (!control->quiet)
		fprintf(stderr, "Event%s%s %s\n", *event ? " " : "s", event,
			enabled ? "enabled" : "disabled");
}

static bool is_named(const struct plan *plan, int index, const char *name)
{
	return !*name || event_matches(&plan->events[plan->events[index].head], name);
}

/* As in perf, a group that the user has written follows its leader. */
static void switch_events(struct control *control, const char *name, bool on)
{
	const struct plan *plan = control->plan;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct encoding *encoding = &plan->events[i].encoding;

		if (is_named(plan, i, name) ||
		    (encoding->leader >= 0 && !encoding->set && is_named(plan, encoding->leader, name)))
			control->shut[plan_counted_as(plan, i)] = !on;
	}
	control->enabled = false;
	for (int i = 0; i < plan->nr_events; i++)
		control->enabled |= !control->shut[plan_counted_as(plan, i)];
}

void control_begin(struct control *control, const struct plan *plan, const struct options *options)
{
	control->plan = plan;
	control->awaits_read = false;
	control->has_early_mark = false;
	control->overrun = false;
	control->paid_until = 0;
	if (options->command)
		marks_open(&control->marks);
	if (!plan->controlled)
		return;
	delta_init(&control->delta, plan);
	control->shut = xcalloc(plan->nr_events, sizeof(*control->shut));
	control->holds_flags = false;
	switch_events(control, "", !options->starts_disabled);
	if (options->starts_disabled)
		announce(control, "", false);
}

void control_end(struct control *control)
{
	marks_close(&control->marks);
	delta_free(&control->delta);
	counts_free(&control->gated);
	free(control->shut);
	control->shut = NULL;
}

static int read_now(struct control *control, struct source *source)
{
	int err = source->ops->read_now(source);

	control->awaits_read = !err;
	return err;
}

static bool is_too_fast(struct control *control)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	control->paid_until = MAX(control->paid_until, now) + TIME_PER_MARK;
	return control->paid_until - now > MARKS_AT_ONCE * TIME_PER_MARK;
}

/* Making a fast caller wait would change what is measured, so its marks end instead. */
static int serve_mark(struct control *control, struct source *source, enum stage stage)
{
	if (control->command.kind == COMMAND_LOST_MARK) {
		control->command.kind = COMMAND_MARK;
		control->mark = (struct mark){ .name = OTHER_PHASE, .lost = true };
		if (!control->noted_loss)
			note("a mark of the workload was lost, so the phases are doubtful: if it changes its user, build it with today's pstat_mark.h and run pstat-read as root");
		control->noted_loss = true;
	} else if (!mark_init(&control->mark, control->command.text)) {
		if (!control->noted_name)
			note("a mark's name was refused, so what follows it counts as " OTHER_PHASE ": " PHASE_NAME_RULE);
		control->noted_name = true;
		control->refusal = EINVAL;
	}
	if (stage == STAGE_DELAY) {
		control->has_early_mark = true;
		return 0;
	}
	if (is_too_fast(control)) {
		note("marks came too fast: the limit is %d at once and %d more each second, so the phases are doubtful and the rest of the run is " OTHER_PHASE,
		     MARKS_AT_ONCE, MARKS_PER_SECOND);
		control->mark = (struct mark){ .name = OTHER_PHASE, .overrun = true };
		control->overrun = true;
		control->refusal = EBUSY;
	}
	return read_now(control, source);
}

static int serve_switch(struct control *control, struct source *source)
{
	const char *name = control->command.text;

	for (int i = 0; i < control->plan->nr_events; i++) {
		if (!is_named(control->plan, i, name))
			continue;
		if (read_now(control, source))
			return -1;
		announce(control, name, control->command.kind == COMMAND_ENABLE);
		return 0;
	}
	note("--control: this run has no event '%s'; evlist lists those that it has", name);
	return 0;
}

static void list_events(const struct plan *plan)
{
	struct buf names = {};

	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].head != i)
			continue;
		buf_label(&names, plan->events[i].name, 0);
		buf_char(&names, '\n');
	}
	fputs(buf_string(&names), stderr);
	buf_free(&names);
}

static int serve_command(struct control *control, struct source *source, enum stage stage)
{
	enum command_kind kind = control->command.kind;

	if (kind == COMMAND_LIST)
		list_events(control->plan);
	if (kind == COMMAND_LIST || kind == COMMAND_PING || stage == STAGE_OVER)
		return 0;
	if (kind == COMMAND_ENABLE || kind == COMMAND_DISABLE)
		return serve_switch(control, source);
	return control->overrun ? 0 : serve_mark(control, source, stage);
}

int control_serve(struct control *control, struct source *source, enum stage stage,
		  bool control_ready, bool marks_ready)
{
	u64 began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int ret;

	/* They take turns, so that neither can shut the other out. */
	control->from_control = control_ready && !(marks_ready && control->from_control);
	if (control->from_control ? !fifos_next(&control->fifos, &control->command) :
				    !marks_next(&control->marks, &control->command))
		return 0;
	control->refusal = 0;
	ret = serve_command(control, source, stage);
	if (control->from_control)
		fifos_answer(&control->fifos);
	else
		marks_answer(&control->marks, ret ? EIO : control->refusal);
	control->mark.cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;
	if (control->overrun)
		marks_close(&control->marks);
	return ret;
}

int control_catch_up(struct control *control, struct source *source)
{
	control->command.kind = COMMAND_MARK;
	return control->has_early_mark ? read_now(control, source) : 0;
}

struct record *control_filter(struct control *control, struct record *record)
{
	struct counts *gated = &control->gated;
	const struct snapshot *gain;

	if (!control->shut)
		return record;
	gain = delta_take(&control->delta, record->targets, &record->snapshot);
	for (int i = 0; !control->holds_flags && i < gated->nr; i++)
		gated->snapshot.readings[i].flags = 0;
	if (control->enabled)
		counts_add(gated, control->plan, record->targets, gain, control->shut);
	else
		counts_skip(gated, record->targets, gain);
	control->record = *record;
	control->record.snapshot = gated->snapshot;
	control->record.samples = control->enabled ? record->samples : NULL;
	/* A switch takes no line in a recording, unless that has the last readings of some task, or samples. */
	control->holds_flags = gain->on_demand && control->command.kind != COMMAND_MARK &&
			       !control->plan->split && !control->record.samples;
	return control->holds_flags ? NULL : &control->record;
}

const struct mark *control_take_effect(struct control *control)
{
	control->awaits_read = false;
	if (control->command.kind == COMMAND_MARK)
		return &control->mark;
	switch_events(control, control->command.text, control->command.kind == COMMAND_ENABLE);
	return NULL;
}
