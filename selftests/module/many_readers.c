// SPDX-License-Identifier: GPL-2.0
/* 32 clients that start, stop and are killed at once do not change each other's counts. */
#include <pthread.h>
#include <sys/mman.h>

#include "lib/fixtures.h"

#define STEADY	16
#define CHURN	16
#define ROUNDS	12
#define LINES	1000003ULL

static struct session session;

static int begin(int n)
{
	const struct event_spec events[] = { data_reads(), context_switches, instructions };

	return session_begin(&session, &(struct session_spec){
		.events = events, .nr_events = 3, .scope = n % (PSTAT_SCOPE_CPU + 1),
		.interval = MSEC(200 + 10 * n) });
}

/* Counts from the first meeting to the second. */
static int steady_reader(int n, pthread_barrier_t *meeting)
{
	int err = begin(n);

	pthread_barrier_wait(meeting);
	pthread_barrier_wait(meeting);
	return err || session_read(&session) || session.values[0].count != ROUNDS * LINES;
}

/* Leaves in a different way each time, until it is killed in the middle of one. */
static int churning_reader(int n)
{
	for (;; n++) {
		if (begin(n % 32) || (n % 3 && session_next(&session)) ||
		    (n % 2 && session_read(&session)) ||
		    (n % 5 == 0 && session_command(&session, PSTAT_CMD_CLOSE)))
			return 1;
		session_disconnect(&session);
	}
}

static pid_t spawn(int n, pthread_barrier_t *meeting)
{
	pid_t child = fork();

	if (!child)
		_exit(meeting ? steady_reader(n, meeting) : churning_reader(n));
	return child;
}

static int wait_status(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child ? status : -1;
}

TEST_F_TIMEOUT(board, counts_are_independent, SLOW)
{
	pthread_barrier_t *meeting = mmap(NULL, sizeof(*meeting), PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t steady[STEADY], churn[CHURN];
	pthread_barrierattr_t shared;

	ASSERT_NE(MAP_FAILED, meeting);
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(meeting, &shared, STEADY + 1);

	for (int i = 0; i < CHURN; i++)
		churn[i] = spawn(i, NULL);
	for (int i = 0; i < STEADY; i++)
		steady[i] = spawn(i, meeting);
	pthread_barrier_wait(meeting);

	for (int round = 0; round < ROUNDS; round++) {
		EXPECT_EQ(0, board_set("data_reads/step", "%llu", LINES));
		usleep(150000);
		for (int i = round % 4; i < CHURN; i += 4)
			kill(churn[i], SIGKILL);
		for (int i = round % 4; i < CHURN; i += 4) {
			EXPECT_EQ(SIGKILL, wait_status(churn[i]));
			churn[i] = spawn(i + round, NULL);
		}
	}

	pthread_barrier_wait(meeting);
	for (int i = 0; i < CHURN; i++)
		kill(churn[i], SIGKILL);
	for (int i = 0; i < CHURN; i++)
		EXPECT_EQ(SIGKILL, wait_status(churn[i]));
	for (int i = 0; i < STEADY; i++)
		EXPECT_EQ(0, wait_status(steady[i]));
	EXPECT_EQ(0, open_sessions());
}

TEST_HARNESS_MAIN
