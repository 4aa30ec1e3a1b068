// SPDX-License-Identifier: GPL-2.0
/* pstat-read script: raw cumulative readings, in perf script's columns. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/args.h"
#include "cmd/commands.h"
#include "cmd/replaying.h"
#include "util/path.h"
#include "source/file/format.h"

static void print_header(void)
{
	printf("%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL", "ENA", "RUN", "TIME",
	       "EVENT");
}

static void print_event(const struct replay *replay, int index, struct buf *label)
{
	const struct plan *plan = &replay->plan;
	const struct event *event = &plan->events[index];
	bool merged = false;

	/* Controllers that are added up in one row keep their own names here. */
	for (int i = 0; i < plan->nr_events; i++)
		merged |= i != plan->events[i].head && plan->events[i].head == event->head;
	label->len = 0;
	buf_label(label, merged ? event->spelling : event->name, 0);
	for (int i = 0; i < plan->targets.nr; i++) {
		const struct target *target = &plan->targets.list[i];
		const struct counter *counter = target_counter(target, plan_counted_as(plan, index));
		const struct reading *reading;

		if (!counter || target->of_task || !counter->cpus || !is_stored(plan, counter))
			continue;
		reading = &replay->source.record.snapshot.readings[counter->reading];
		if (reading->flags & READING_ABSENT)
			continue;
		printf("%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %s\n",
		       target->id.cpu, target->id.thread, reading->count, reading->enabled,
		       reading->running, replay->source.record.snapshot.time, buf_string(label));
	}
}

static int script(struct options *options, struct replay *replay)
{
	enum record_type step = RECORD_NONE;
	struct buf label = {};

	(void)options;
	if (replay->plan.from_perf_stat)
		return fail("%s holds perf stat's figures, not raw readings: use 'pstat-read report'",
			    replay->in->name);
	if (replay->plan.prescaled)
		return fail("%s was recorded with --store %s, so it holds sums, not raw readings: use 'pstat-read report'",
			    replay->in->name, aggr_names[replay->plan.grain]);
	if (refuse_overwrite("/dev/stdout", &replay->in->stat))
		return -1;
	print_header();
	while (!ferror(stdout) && (step = source_next(&replay->source)) > RECORD_NONE)
		for (int i = 0; step == RECORD_SNAPSHOT && !replay->source.record.snapshot.interim &&
				i < replay->plan.nr_events; i++)
			print_event(replay, i, &label);
	buf_free(&label);
	return finish_stdout() || step == RECORD_ERROR ? -1 : 0;
}

int cmd_script(int argc, char **argv)
{
	return with_replay(CMD_SCRIPT, argc, argv, script);
}
