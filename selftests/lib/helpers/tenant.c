// SPDX-License-Identifier: GPL-2.0
/*
 * A workload with a chosen name, that does a known amount of work.
 *
 *   tenant NAME spin
 *   tenant NAME touch PAGES			a page fault for each
 *   tenant NAME poke TIMES			a write to the address 0x10000000 for each
 *   tenant NAME spawn CHILDREN PAGES		one after the other, each named NAME.child
 *   tenant NAME threads PAGES...		NAME.1 and so on, once a line has come in
 *   tenant NAME bounce ROUNDS			two context switches each, on one CPU
 *   tenant NAME crowd FOLDER N PER_SECOND	N cgroups that share so many wake-ups
 *   tenant NAME phases ROUNDS [PHASE PAGES]...	a mark, and then the page faults
 *   tenant NAME ask ROUNDS [COMMAND PAGES]...	the same with commands, to fd 3 and acked on 4
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/util.h"
#include "pstat_mark.h"

#define MAX_THREADS 8

static pthread_barrier_t start;

static long number(const char *text)
{
	u64 value;

	if (!parse_u64(text, 10, &value))
		errx(EXIT_USAGE, "'%s' is no count", text);
	return (long)value;
}

static void touch(long pages)
{
	size_t page = getpagesize(), size = (pages + 1) * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		memory[i * page] = 1;
}

static void poke(long times)
{
	volatile int *word = mmap((void *)0x10000000, sizeof(*word), PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (word == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	while (times--)
		*word = 1;
}

static pid_t must_fork(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	return pid;
}

static void spawn(const char *name, long children, long pages)
{
	for (; children; children--) {
		if (!must_fork()) {
			prctl(PR_SET_NAME, xasprintf("%s.child", name));
			touch(pages);
			_exit(0);
		}
		wait(NULL);
	}
}

static void *work(void *pages)
{
	pthread_barrier_wait(&start);
	touch(number(pages));
	return NULL;
}

static void run_threads(const char *stem, int nr, char **pages)
{
	pthread_t threads[MAX_THREADS];

	pthread_barrier_init(&start, NULL, nr + 1);
	for (int i = 0; i < nr; i++) {
		char *name = xasprintf("%s.%d", stem, i + 1);

		pthread_create(&threads[i], NULL, work, pages[i]);
		pthread_setname_np(threads[i], name);
		free(name);
	}
	getchar();
	pthread_barrier_wait(&start);
	for (int i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
}

static void bounce(long rounds)
{
	int there[2], back[2];
	cpu_set_t one;
	char ball = 0;
	pid_t pid;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (sched_setaffinity(0, sizeof(one), &one) || pipe(there) || pipe(back))
		err(EXIT_FAILURE, "cannot set the game up");
	pid = must_fork();
	/* There is one ball. With two, the number of switches would be the scheduler's choice. */
	for (; rounds; rounds--)
		if (pid ? write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1 :
			  read(there[0], &ball, 1) != 1 || write(back[1], &ball, 1) != 1)
			err(EXIT_FAILURE, "the ball is lost");
	wait(NULL);
}

static _Noreturn void tick(const char *cgroup, u64 next, u64 period)
{
	char *path = xasprintf("%s/cgroup.procs", cgroup);
	FILE *procs = fopen(path, "we");

	if (!procs || fputs("0", procs) < 0 || fclose(procs))
		err(EXIT_FAILURE, "%s", path);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;; next += period) {
		struct timespec deadline = to_timespec(next);

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
	}
}

/* Each wakes at a moment of its own, so that a wake-up is two switches. */
static void crowd(const char *folder, long nr, long per_second)
{
	u64 first = clock_ns(CLOCK_MONOTONIC), step = NSEC_PER_SEC / per_second;

	for (long i = 0; i < nr; i++) {
		char *cgroup = xasprintf("%s/%ld", folder, i);

		mkdir(cgroup, 0755);
		if (!must_fork())
			tick(cgroup, first + i * step, nr * step);
		free(cgroup);
	}
	wait(NULL);
}

static int ask(const char *command)
{
	char reply[sizeof("ack\n")];

	if (dprintf(3, "%s\n", command) < 0 || read(4, reply, sizeof(reply)) != sizeof(reply))
		err(EXIT_FAILURE, "no reply to %s", command);
	return memcmp(reply, "ack\n", sizeof(reply)) ? -EPROTO : 0;
}

/* The first error is printed, and the work goes on. */
static void take_turns(int (*begin)(const char *word), long rounds, char **pairs)
{
	int first = 0;

	/* The program's own pages are to be in before anything is marked. */
	mlockall(MCL_CURRENT);
	for (; rounds; rounds--) {
		for (char **pair = pairs; *pair; pair += 2) {
			int ret = begin(pair[0]);

			first = first ?: ret;
			if (number(pair[1]))
				touch(number(pair[1]));
		}
	}
	if (first)
		puts(strerrorname_np(-first));
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[2] : "";

	if (argc > 2)
		prctl(PR_SET_NAME, argv[1]);
	if (!strcmp(mode, "spin"))
		for (;;)
			;
	else if (!strcmp(mode, "touch") && argc == 4)
		touch(number(argv[3]));
	else if (!strcmp(mode, "poke") && argc == 4)
		poke(number(argv[3]));
	else if (!strcmp(mode, "spawn") && argc == 5)
		spawn(argv[1], number(argv[3]), number(argv[4]));
	else if (!strcmp(mode, "threads") && argc - 3 <= MAX_THREADS)
		run_threads(argv[1], argc - 3, argv + 3);
	else if (!strcmp(mode, "bounce") && argc == 4)
		bounce(number(argv[3]));
	else if (!strcmp(mode, "crowd") && argc == 6)
		crowd(argv[3], number(argv[4]), number(argv[5]));
	else if (!strcmp(mode, "phases") && argc > 4 && argc % 2 == 0)
		take_turns(pstat_mark, number(argv[3]), argv + 4);
	else if (!strcmp(mode, "ask") && argc > 4 && argc % 2 == 0)
		take_turns(ask, number(argv[3]), argv + 4);
	else
		errx(EXIT_USAGE, "the top of tenant.c lists what it can do");
	return 0;
}
