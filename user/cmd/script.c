// SPDX-License-Identifier: GPL-2.0
/* pstat-read script: raw cumulative readings, in perf script's columns. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/args.h"
#include "cmd/commands.h"
#include "cmd/replaying.h"
#include "lib/path.h"
#include "source/recording/format.h"

static void print_header(void)
{
	printf("%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL", "ENA", "RUN", "TIME",
	       "EVENT");
}

static void print_event(const struct replay *replay, int index, struct buf *label)
{
	const struct run *run = &replay->run;
	const struct event *event = &run->events[index];
	bool merged = false;

	/* Controllers that are added up in one row keep their own names here. */
	for (int i = 0; i < run->nr_events; i++)
		merged |= i != run->events[i].head && run->events[i].head == event->head;
	label->len = 0;
	buf_label(label, merged ? event->spelling : event->name, 0);
	for (int i = 0; i < run->nr_targets; i++) {
		const struct target *target = &run->targets[i];
		const struct counter *counter = target_counter(target, run_counted_as(run, index));
		const struct reading *reading;

		if (!counter || target->detail || !counter->cpus || !is_stored(run, counter))
			continue;
		reading = &replay->snapshot.readings[counter->reading];
		if (reading->flags & READING_ABSENT)
			continue;
		printf("%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %s\n",
		       target->id.cpu, target->id.thread, reading->count, reading->enabled,
		       reading->running, replay->snapshot.time, buf_string(label));
	}
}

static int script(struct options *options, struct replay *replay)
{
	enum replay_step step = REPLAY_END;
	struct buf label = {};

	(void)options;
	if (replay->run.from_perf_stat)
		return fail("%s holds perf stat's figures, not raw readings: use 'pstat-read report'",
			    replay->in->name);
	if (replay->run.prescaled)
		return fail("%s was recorded with --store %s, so it holds sums, not raw readings: use 'pstat-read report'",
			    replay->in->name, aggr_names[replay->run.grain]);
	if (refuse_overwrite("/dev/stdout", &replay->in->stat))
		return -1;
	print_header();
	while (!ferror(stdout) && (step = replay->ops->next(replay)) > REPLAY_END)
		for (int i = 0; step == REPLAY_SNAPSHOT && !replay->snapshot.interim &&
				i < replay->run.nr_events; i++)
			print_event(replay, i, &label);
	buf_free(&label);
	return finish_stdout() || step == REPLAY_ERROR ? -1 : 0;
}

int cmd_script(int argc, char **argv)
{
	return with_replay(CMD_SCRIPT, argc, argv, script);
}
