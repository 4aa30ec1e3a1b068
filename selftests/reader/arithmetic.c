// SPDX-License-Identifier: GPL-2.0
/* On random readings, intervals sum to the total and scopes to the machine, across any wrap. */
#include "kselftest_harness.h"
#include "core/sums.h"
#include "aggr/aggr.h"

#define ROUNDS		200
#define ALL_CPUS		12
#define NR_EVENTS	3
#define NR_SNAPSHOTS	20

struct seen {
	struct sink sink;
	u128 intervals[NR_EVENTS];
	u128 total[NR_EVENTS];
	u64 duration;
};

static void add_up(u128 *sums, const struct interval *interval)
{
	for (int i = 0; i < interval->nr_values; i++)
		sums[i % NR_EVENTS] += interval->values[i].count;
}

static int on_interval(struct sink *sink, const struct result *result)
{
	struct seen *sums = container_of(sink, struct seen, sink);

	add_up(sums->intervals, result->interval);
	sums->duration += result->interval->duration;
	return 0;
}

static int on_summary(struct sink *sink, const struct result *result)
{
	add_up(container_of(sink, struct seen, sink)->total, result->interval);
	return 0;
}

static const struct sink_ops sums_ops = {
	.interval = on_interval, .summary = on_summary,
};

static void describe(struct plan *plan, unsigned short *seed)
{
	plan_init(plan);
	plan->grain = AGGR_CPU;
	for (int cpu = 0; cpu < ALL_CPUS; cpu++) {
		int socket = (int)nrand48(seed) % 2, die = (int)nrand48(seed) % 2;

		plan_add_target(plan, (struct target_id){ cpu, socket, die, (int)nrand48(seed) % 3,
							  -1, 0, 0, 3, cpu / 4, cpu / 2 });
	}
	for (int i = 0; i < NR_EVENTS; i++)
		plan_add_event(plan, "event");
	for (int i = 0; i < ALL_CPUS * NR_EVENTS; i++)
		targets_add_counter(&plan->targets, i / NR_EVENTS, i % NR_EVENTS);
}

/*
 * Advance @reading by up to 2^63 of everything, so that it soon wraps. It runs
 * for 1/1 to 1/4 of the time, or not at all, which makes the scaled count exact.
 */
static u128 advance(struct reading *reading, unsigned short *seed)
{
	u64 count = (u64)nrand48(seed) << nrand48(seed) % 31;
	u64 running = ((u64)nrand48(seed) + 1) << nrand48(seed) % 31;
	u64 factor = nrand48(seed) % 5;

	reading->count += factor ? count : 0;
	reading->enabled += running * (factor ?: 1);
	reading->running += factor ? running : 0;
	return (u128)count * factor;
}

TEST(sums_agree)
{
	unsigned short seed[3] = { 1, 2, 3 };
	bool wrapped = false;

	for (int round = 0; round < ROUNDS; round++) {
		struct selection selection = { .aggr = round % (AGGR_CPU + 1), .merge = 1 + round % 7 };
		struct reading readings[ALL_CPUS * NR_EVENTS] = {};
		struct snapshot snapshot = { .readings = readings };
		struct seen sums = { .sink.ops = &sums_ops };
		u128 expected[NR_EVENTS] = {};
		struct aggregate aggr;
		struct plan plan;

		describe(&plan, seed);
		ASSERT_EQ(0, aggr_init(&aggr, &plan, &selection));
		ASSERT_EQ(0, aggr_begin(&aggr, &sums.sink));
		for (int n = 0; n < NR_SNAPSHOTS; n++) {
			snapshot.seq += 1 + (nrand48(seed) % 8 == 0);
			snapshot.time += 1 + nrand48(seed);
			for (int i = 0; i < ALL_CPUS * NR_EVENTS; i++) {
				u64 before = readings[i].enabled;

				expected[i % NR_EVENTS] += advance(&readings[i], seed);
				wrapped |= readings[i].enabled < before;
			}
			ASSERT_EQ(0, aggr_add(&aggr, &(struct record){
				.type = RECORD_SNAPSHOT, .targets = &plan.targets, .snapshot = snapshot,
			}));
		}
		ASSERT_EQ(0, aggr_add(&aggr, &(struct record){ .type = RECORD_RUN_END }));
		ASSERT_EQ(0, aggr_close(&aggr, false));
		plan_free(&plan);

		ASSERT_EQ(snapshot.time, sums.duration);
		for (int i = 0; i < NR_EVENTS; i++) {
			ASSERT_TRUE(sums.intervals[i] == expected[i]);
			ASSERT_TRUE(sums.total[i] == expected[i]);
		}
	}
	EXPECT_TRUE(wrapped);
}

/* As the module delivers them, with every cumulative field about to wrap. */
TEST(sums_wrap)
{
	unsigned short seed[3] = { 4, 5, 6 };
	struct reading readings[NR_EVENTS];
	struct snapshot now = { .readings = readings };
	struct interval interval;
	struct scopes scopes;
	struct delta delta;
	struct sums whole;
	struct plan plan;

	describe(&plan, seed);
	ASSERT_EQ(0, sums_init(&whole, &plan, AGGR_GLOBAL, false));
	ASSERT_EQ(0, scopes_init(&scopes, &whole.plan, AGGR_GLOBAL));
	scopes_init_interval(&scopes, &whole.plan, &interval);
	delta_init(&delta, &whole.plan);
	for (u64 back = 1; back < 1000; back++) {
		for (int i = 0; i < NR_EVENTS; i++)
			readings[i] = (struct reading){ -back, -back, -back, -back, 0, 0 };
		delta_take(&delta, &whole.plan.targets, &now);
		for (int i = 0; i < NR_EVENTS; i++)
			readings[i] = (struct reading){
				450 - back, 800 - back, 200 - back, 7 - back, 0, 0
			};
		scopes_add_up(&scopes, &whole.plan, delta_take(&delta, &whole.plan.targets, &now), &interval);
		ASSERT_TRUE(interval.values->count == 450 && interval.values->enabled == 800);
		ASSERT_TRUE(interval.values->running == 200 && interval.values->starved == 7);
	}
	delta_free(&delta);
	interval_free(&interval);
	scopes_free(&scopes);
	sums_free(&whole);
	plan_free(&plan);
}

TEST(scaling_rounds_down_and_saturates)
{
	EXPECT_EQ(33, scale_count(10, 10, 3));
	EXPECT_EQ(10, scale_count(10, 5, 6));
	EXPECT_EQ(0, scale_count(10, 5, 0));
	EXPECT_EQ(3ULL << 62, scale_count(1ULL << 63, 3ULL << 62, 1ULL << 63));
	EXPECT_EQ(UINT64_MAX, scale_count(1ULL << 63, 4, 1));
}

TEST_HARNESS_MAIN
