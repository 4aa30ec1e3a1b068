// SPDX-License-Identifier: GPL-2.0
/* Reading the counters at a cue, answering it, and keeping marks within their limits. */
#include <stdio.h>
#include <sys/param.h>

#include "live/steering.h"

/* A run takes so many marks at once, and so many more with each second. */
#define MARKS_AT_ONCE		10000
#define MARKS_PER_SECOND	1000
#define TIME_PER_MARK		(NSEC_PER_SEC / MARKS_PER_SECOND)

int steering_open(struct steering *steering, const struct options *options)
{
	*steering = (struct steering){ .marks = NO_MARKS, .quiet = options->quiet || options->top };
	return control_open(&steering->control, &options->control);
}

void steering_close(struct steering *steering)
{
	control_close(&steering->control);
}

/* These lines are perf's, which scripts may wait for. */
static void announce(const struct steering *steering, const char *event, bool enabled)
{
	if (!steering->quiet)
		fprintf(stderr, "Event%s%s %s\n", *event ? " " : "s", event,
			enabled ? "enabled" : "disabled");
}

static bool is_named(const struct plan *plan, int index, const char *name)
{
	return !*name || event_matches(&plan->events[plan->events[index].head], name);
}

/* As in perf, a group that the user has written follows its leader. */
static void switch_events(struct steering *steering, const char *name, bool on)
{
	const struct plan *plan = steering->plan;

	for (int i = 0; i < plan->nr_events; i++) {
		const struct encoding *encoding = &plan->events[i].encoding;

		if (is_named(plan, i, name) ||
		    (encoding->leader >= 0 && !encoding->set && is_named(plan, encoding->leader, name)))
			steering->shut[plan_counted_as(plan, i)] = !on;
	}
	steering->enabled = false;
	for (int i = 0; i < plan->nr_events; i++)
		steering->enabled |= !steering->shut[plan_counted_as(plan, i)];
}

void steering_begin(struct steering *steering, const struct plan *plan, const struct options *options)
{
	steering->plan = plan;
	steering->awaits_cut = false;
	steering->has_early_mark = false;
	steering->overrun = false;
	steering->paid_until = 0;
	if (options->command)
		marks_open(&steering->marks);
	if (!plan->controlled)
		return;
	sluice_init(&steering->sluice, plan);
	steering->shut = xcalloc(plan->nr_events, sizeof(*steering->shut));
	steering->sluice.shut = steering->shut;
	switch_events(steering, "", !options->starts_disabled);
	if (options->starts_disabled)
		announce(steering, "", false);
}

void steering_end(struct steering *steering)
{
	marks_close(&steering->marks);
	if (steering->shut)
		sluice_free(&steering->sluice);
	free(steering->shut);
	steering->shut = NULL;
}

static int cut(struct steering *steering, struct source *source)
{
	int ret = source->ops->read_now(source);

	steering->awaits_cut = !ret;
	return ret;
}

static bool is_too_fast(struct steering *steering)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	steering->paid_until = MAX(steering->paid_until, now) + TIME_PER_MARK;
	return steering->paid_until - now > MARKS_AT_ONCE * TIME_PER_MARK;
}

/* Making a fast caller wait would change what is measured, so its marks end instead. */
static int serve_mark(struct steering *steering, struct source *source, enum stage stage)
{
	if (steering->cue.kind == CUE_LOST_MARK) {
		steering->cue.kind = CUE_MARK;
		steering->mark = (struct mark){ .name = OTHER_PHASE, .lost = true };
		if (!steering->noted_loss)
			note("a mark of the workload was lost, so the phases are doubtful: if it changes its user, build it with today's pstat_mark.h and run pstat-read as root");
		steering->noted_loss = true;
	} else if (!mark_init(&steering->mark, steering->cue.text)) {
		if (!steering->noted_name)
			note("a mark's name was refused, so what follows it counts as " OTHER_PHASE ": " PHASE_NAME_RULE);
		steering->noted_name = true;
		steering->refusal = EINVAL;
	}
	if (stage == STAGE_DELAY) {
		steering->has_early_mark = true;
		return 0;
	}
	if (is_too_fast(steering)) {
		note("marks came too fast: the limit is %d at once and %d more each second, so the phases are doubtful and the rest of the run is " OTHER_PHASE,
		     MARKS_AT_ONCE, MARKS_PER_SECOND);
		steering->mark = (struct mark){ .name = OTHER_PHASE, .overrun = true };
		steering->overrun = true;
		steering->refusal = EBUSY;
	}
	return cut(steering, source);
}

static int serve_switch(struct steering *steering, struct source *source)
{
	const char *name = steering->cue.text;

	for (int i = 0; i < steering->plan->nr_events; i++) {
		if (!is_named(steering->plan, i, name))
			continue;
		if (cut(steering, source))
			return -1;
		announce(steering, name, steering->cue.kind == CUE_ENABLE);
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

static int serve_cue(struct steering *steering, struct source *source, enum stage stage)
{
	enum cue_kind kind = steering->cue.kind;

	if (kind == CUE_LIST)
		list_events(steering->plan);
	if (kind == CUE_LIST || kind == CUE_PING || stage == STAGE_OVER)
		return 0;
	if (kind == CUE_ENABLE || kind == CUE_DISABLE)
		return serve_switch(steering, source);
	return steering->overrun ? 0 : serve_mark(steering, source, stage);
}

int steering_serve(struct steering *steering, struct source *source, enum stage stage,
		   bool control_ready, bool marks_ready)
{
	u64 began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int ret;

	/* They take turns, so that neither can shut the other out. */
	steering->from_control = control_ready && !(marks_ready && steering->from_control);
	if (steering->from_control ? !control_next(&steering->control, &steering->cue) :
				     !marks_next(&steering->marks, &steering->cue))
		return 0;
	steering->refusal = 0;
	ret = serve_cue(steering, source, stage);
	if (steering->from_control)
		control_answer(&steering->control);
	else
		marks_answer(&steering->marks, ret ? EIO : steering->refusal);
	steering->mark.cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;
	if (steering->overrun)
		marks_close(&steering->marks);
	return ret;
}

int steering_catch_up(struct steering *steering, struct source *source)
{
	steering->cue.kind = CUE_MARK;
	return steering->has_early_mark ? cut(steering, source) : 0;
}

const struct snapshot *steering_filter(struct steering *steering, const struct snapshot *snapshot)
{
	if (!steering->shut)
		return snapshot;
	snapshot = sluice_take(&steering->sluice, snapshot, steering->enabled);
	/* A switch takes no line in a recording, unless that has the last readings of some owner. */
	steering->sluice.holds_flags = snapshot->interim && steering->cue.kind != CUE_MARK &&
				       !steering->plan->split;
	return steering->sluice.holds_flags ? NULL : snapshot;
}

const struct mark *steering_take_effect(struct steering *steering)
{
	steering->awaits_cut = false;
	if (steering->cue.kind == CUE_MARK)
		return &steering->mark;
	switch_events(steering, steering->cue.text, steering->cue.kind == CUE_ENABLE);
	return NULL;
}
