// SPDX-License-Identifier: GPL-2.0
/*
 * server_recording INTERVALS STORE [-z]: write to standard output what "record -I 100" would
 * store of a busy server with 256 CPUs, and 8 memory controllers on each of its two sockets.
 *
 * It is made hard to compress. Every count is drawn anew in each interval from a range of
 * two to one, each CPU is read up to 50 us late, and the cores' events are multiplexed.
 */
#include <stdlib.h>

#include "source/file/writer.h"

#define STEP		(100 * NSEC_PER_MSEC)
#define JITTER		50000
#define ALL_CPUS	256
#define NR_SOCKETS	2
#define NR_CONTROLLERS	8

static const struct {
	const char *name;
	double scale;
	u64 most;		/* in an interval */
} core_events[] = {
	{ "cycles", 1, 300000000 },
	{ "instructions", 1, 400000000 },
	{ "topdown-total-slots", 2, 300000000 },
	{ "topdown-slots-issued", 1, 230000000 },
	{ "topdown-slots-retired", 1, 190000000 },
	{ "topdown-fetch-bubbles", 1, 100000000 },
	{ "topdown-recovery-bubbles", 2, 5000000 },
};

#define MOST_LINES	20000000

static void add_controllers(struct plan *plan, const char *name)
{
	int head = plan->nr_events;

	for (int i = 0; i < NR_CONTROLLERS; i++) {
		int index = plan_add_event(plan, name);

		plan->events[index].head = head;
		event_set_unit(&plan->events[index], "MiB", MIB_PER_LINE);
		for (int socket = 0; socket < NR_SOCKETS; socket++)
			targets_add_counter(&plan->targets, socket * ALL_CPUS / NR_SOCKETS, index);
	}
}

static void describe(struct plan *plan)
{
	plan_init(plan);
	plan->grain = AGGR_CPU;
	plan->request = REQUEST_DEFAULT;
	plan->interval = STEP;
	plan->timed = true;
	plan->machine.smt = 1;
	for (int cpu = 0; cpu < ALL_CPUS; cpu++)
		plan_add_target(plan, (struct target_id){
			cpu, cpu * NR_SOCKETS / ALL_CPUS, 0, cpu / 2, -1, 0, 0, 0, 0, 0
		});
	for (size_t i = 0; i < ARRAY_SIZE(core_events); i++) {
		int index = plan_add_event(plan, core_events[i].name);

		plan->events[index].scale = core_events[i].scale;
		for (int cpu = 0; cpu < ALL_CPUS; cpu++)
			targets_add_counter(&plan->targets, cpu, index);
	}
	add_controllers(plan, "uncore_imc/cas_count_read/");
	add_controllers(plan, "uncore_imc/cas_count_write/");
}

/* From 0 to 1. */
static double draw(void)
{
	static u64 state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (double)(state >> 11) / 0x1p53;
}

static void advance(const struct plan *plan, struct snapshot *snapshot)
{
	snapshot->time = ++snapshot->seq * STEP + (u64)(JITTER * draw());
	snapshot->wall = 1800000000 * NSEC_PER_SEC + snapshot->time + (u64)(200 * draw());
	for (int cpu = 0; cpu < ALL_CPUS; cpu++) {
		u64 now = snapshot->seq * STEP + (u64)(JITTER * draw());

		for_each_counter(counter, &plan->targets.list[cpu]) {
			struct reading *reading = &snapshot->readings[counter->reading];
			bool on_core = counter->event < (int)ARRAY_SIZE(core_events);
			double most = on_core ? (double)core_events[counter->event].most :
						MOST_LINES;
			double enabled = (double)(now - reading->enabled) + 500 * draw();
			double share = on_core ? 0.7 + 0.2 * draw() : 1;

			reading->count += (u64)(share * most * (0.5 + draw() / 2));
			reading->enabled += (u64)enabled;
			reading->running += (u64)(share * enabled);
		}
	}
}

static int write_run(const struct plan *plan, const struct storage *storage, u64 intervals)
{
	struct snapshot snapshot = { .readings = xcalloc(plan->targets.nr_readings,
							 sizeof(struct reading)) };
	struct recorder recorder;
	struct metrics metrics;
	int err;

	if (metrics_init(&metrics, plan, &(struct metric_choice){}))
		abort();
	err = recorder_open(&recorder, "-", storage, &metrics);
	if (!err)
		recorder_begin_run(&recorder, 0);
	while (!err && snapshot.seq < intervals) {
		advance(plan, &snapshot);
		recorder_write(&recorder, &(struct record){
			.type = RECORD_SNAPSHOT, .targets = &plan->targets, .snapshot = snapshot,
		});
		err = recorder_flush(&recorder);
	}
	if (!err)
		recorder_write(&recorder, &(struct record){ .type = RECORD_RUN_END });
	err |= recorder_close(&recorder, true);
	metrics_free(&metrics);
	free(snapshot.readings);
	return err;
}

int main(int argc, char **argv)
{
	struct storage storage = { .compressed = argc > 3 };
	struct plan plan;
	u64 intervals;
	int err;

	if (argc < 3 || !aggr_parse(argv[2], &storage.store) || !parse_u64(argv[1], 10, &intervals))
		return EXIT_USAGE;
	describe(&plan);
	err = write_run(&plan, &storage, intervals);
	plan_free(&plan);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
