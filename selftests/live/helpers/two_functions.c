// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: two_functions [MS]
 *
 * Spend three quarters of MS of CPU time in often(), and the rest in seldom(). With no argument,
 * print the address and the size of seldom(), for the board's task_rate.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS	100000

/* Each function starts a page, so no other hot code shares it. */
#define PAGE	4096

static volatile unsigned long sink;

/* The steps differ, or the compiler could make one function of the two. */
static inline __attribute__((always_inline)) void spin(unsigned long step)
{
	for (int i = 0; i < ROUNDS; i++)
		sink += step;
}

static __attribute__((noinline, aligned(PAGE))) void often(void)
{
	spin(3);
}

static __attribute__((noinline, aligned(PAGE))) void seldom(void)
{
	spin(5);
}

int main(int argc, char **argv)
{
	clock_t end;

	if (argc < 2) {
		printf("%p %x\n", seldom, PAGE);
		return 0;
	}
	end = clock() + strtol(argv[1], NULL, 10) * CLOCKS_PER_SEC / 1000;
	while (clock() < end) {
		often();
		often();
		often();
		seldom();
	}
	return 0;
}
