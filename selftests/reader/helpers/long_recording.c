// SPDX-License-Identifier: GPL-2.0
/*
 * long_recording INTERVALS RUNS COMMAND: write a recording of 10 ms intervals to
 * standard output. Reads and writes are noise below 1000 MiB/s and the shares are
 * noise too, which is the worst case for a plot's size. In each run, one interval
 * at 30% reads 5000 MiB/s, a deadline is missed at 60%, and one at 80% is late.
 */
#include <locale.h>
#include <stdlib.h>

#include "source/file/writer.h"

#define STEP		(10 * NSEC_PER_MSEC)
#define LINES_PER_MIB	16384

static const char * const names[] = {
	"pstat_uncore/data_reads/", "pstat_uncore/data_writes/",
	"topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound",
};

static void describe(struct plan *plan, const char *command)
{
	plan_init(plan);
	plan->grain = AGGR_CPU;
	plan->interval = STEP;
	plan->command = xstrdup(command);
	plan_add_target(plan, (struct target_id){ .thread = -1 });
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		plan_add_event(plan, names[i]);
		targets_add_counter(&plan->targets, 0, (int)i);
		if (i < 2)
			event_set_unit(&plan->events[i], "MiB", 1.0 / LINES_PER_MIB);
	}
}

static int write_run(struct recorder *recorder, u64 nr)
{
	struct reading readings[ARRAY_SIZE(names)] = {};
	struct snapshot snapshot = { .readings = readings };

	recorder_begin_run(recorder, 0);
	for (snapshot.seq = 1; snapshot.seq <= nr; snapshot.seq++) {
		if (snapshot.seq == nr * 6 / 10)
			continue;
		snapshot.time = snapshot.seq * STEP;
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			bool spike = !i && snapshot.seq == nr * 3 / 10;

			readings[i].count += spike ? 50L * LINES_PER_MIB :
						     1 + lrand48() % (10L * LINES_PER_MIB);
			readings[i].enabled = snapshot.time;
			readings[i].running = snapshot.time;
			readings[i].flags = snapshot.seq == nr * 8 / 10 ? READING_LATE : 0;
		}
		recorder_write(recorder, &(struct record){
			.type = RECORD_SNAPSHOT, .targets = &recorder->plan->targets, .snapshot = snapshot,
		});
		if (snapshot.seq % 256 == 0 && recorder_flush(recorder))
			return -1;
	}
	recorder_write(recorder, &(struct record){ .type = RECORD_RUN_END });
	return 0;
}

int main(int argc, char **argv)
{
	struct recorder recorder;
	struct metrics metrics;
	u64 intervals, runs;
	struct plan plan;
	int err;

	if (argc != 4 || !parse_u64(argv[1], 10, &intervals) || !parse_u64(argv[2], 10, &runs))
		return EXIT_USAGE;
	setlocale(LC_CTYPE, "C.UTF-8");
	describe(&plan, argv[3]);
	if (metrics_init(&metrics, &plan, &(struct metric_choice){}))
		return EXIT_FAILURE;
	err = recorder_open(&recorder, "-", &(struct storage){ .store = AGGR_CPU }, &metrics);
	while (!err && runs--)
		err = write_run(&recorder, intervals);
	err |= recorder_close(&recorder, true);
	metrics_free(&metrics);
	plan_free(&plan);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
