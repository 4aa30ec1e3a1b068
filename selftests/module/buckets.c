// SPDX-License-Identifier: GPL-2.0
/*
 * Each scope adds up the CPUs that sysfs says belong together.
 * guest: --cpus 4 --threads 2
 * guest with --all: --cpus 4 --sockets 2 --dies 2
 */
#include "lib/fixtures.h"

#define CPUS		4
#define TOPOLOGY	"/sys/devices/system/cpu/cpu%d/topology/%s"

/* By the IDs, as perf goes: on Linux 6.1 the guest's package_cpus_list holds only a die. */
static bool together(enum pstat_scope scope, int a, int b)
{
	static const char * const ids[] = { "physical_package_id", "die_id", "core_id" };

	if (scope == PSTAT_SCOPE_CPU)
		return a == b;
	for (unsigned int level = 0; level < scope && level < ARRAY_SIZE(ids); level++)
		if (read_number(TOPOLOGY, a, ids[level]) != read_number(TOPOLOGY, b, ids[level]))
			return false;
	return true;
}

/* The lowest CPU of the bucket. */
static u32 leader(enum pstat_scope scope, int cpu)
{
	int lowest = 0;

	while (!together(scope, lowest, cpu))
		lowest++;
	return lowest;
}

/* Event n counts one exact step on CPU n alone, and event CPUS counts it on every CPU. */
TEST_F_TIMEOUT(board, every_scope, SLOW)
{
	struct session *session = &self->session;
	struct event_spec events[CPUS + 1];

	for (int i = 0; i <= CPUS; i++)
		events[i] = pmu_event(PSTAT_PMU_NAME, 0x01, i < CPUS ? BIT(i) : 0);

	for (int scope = PSTAT_SCOPE_GLOBAL; scope <= PSTAT_SCOPE_CPU; scope++) {
		int leaders = 0;

		IS_OK(session_begin(session, &(struct session_spec){
			.events = events, .nr_events = CPUS + 1, .scope = scope,
			.interval = MSEC(50) }));
		STEP("data_reads", 1000);
		IS_OK(session_catch_up(session) ?: session_read(session));

		for (int cpu = 0; cpu < CPUS; cpu++)
			if (leader(scope, cpu) == (u32)cpu)
				EXPECT_EQ(cpu, session->bucket_cpus[leaders++]);
		ASSERT_EQ(leaders, session->nr_buckets);

		for (int bucket = 0; bucket < leaders; bucket++) {
			u64 sum = 0;

			for (int cpu = 0; cpu < CPUS; cpu++) {
				bool inside = leader(scope, cpu) == session->bucket_cpus[bucket];
				u64 own = inside ? 1000 : 0;

				EXPECT_EQ(own, session_value(session, bucket, cpu)->count);
				sum += own;
			}
			EXPECT_EQ(sum, session_value(session, bucket, CPUS)->scaled);
		}
		IS_OK(session_command(session, PSTAT_CMD_CLOSE));
	}
}

TEST_HARNESS_MAIN
