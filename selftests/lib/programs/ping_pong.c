// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: ping_pong ROUNDS STEPS
 *
 * Two processes on one CPU hand a byte back and forth, and each computes for STEPS in between. So each
 * round has two context switches. It prints the microseconds that all of them took.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

static void play(long rounds, long steps, int in, int out)
{
	char byte;

	while (rounds-- && read(in, &byte, 1) == 1) {
		unsigned long value = sink;

		for (long i = 0; i < steps; i++)
			value = value * 6364136223846793005UL + 1;
		sink = value + write(out, &byte, 1);
	}
}

int main(int argc, char **argv)
{
	struct timespec start, end;
	int ping[2], pong[2];
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(sched_getcpu(), &set);
	if (argc != 3 || sched_setaffinity(0, sizeof(set), &set) || pipe(ping) || pipe(pong) || write(ping[1], "", 1) != 1)
		return 2;
	clock_gettime(CLOCK_MONOTONIC, &start);
	if (!fork()) {
		play(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10), pong[0], ping[1]);
		return 0;
	}
	play(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10), ping[0], pong[1]);
	wait(NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.0f\n", (end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3);
	return 0;
}
