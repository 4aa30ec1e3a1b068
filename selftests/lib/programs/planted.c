// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: planted STEP...
 *
 * A program to profile, which the tests compile in many ways, and as C++ too. Its steps:
 *
 *	split ROUNDS	three functions take 60, 30 and 10% of the time, and two 75 and 25% of the faults
 *	data		touch 1024, 2048, 512, 256, 128 and 64 pages: a variable, two allocations, a
 *			file, the stack and a thread's stack
 *	calls		spin under two callers, under 40 levels of recursion, and in a signal handler
 *	spin MS		in heavy()
 *	storm MS	fault again and again, in an allocation of 2 MiB
 *	load LIBRARY	open it, spin in its work(), and close it
 *	jit		run generated code, name it only then, and run other code in its place
 *	clock		read the clock, again and again
 *	run SHELL	run that
 *
 * "split" prints the ns of CPU time that each of its three has really taken.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define APART	__attribute__((noinline))
#else
#define APART	__attribute__((noipa))
#endif
#define PAGE	((size_t)4096)
#define MSEC	1000000L
#define STEPS	20000L

#ifdef __cplusplus
namespace shop {
#endif

char table[1024 * PAGE] __attribute__((aligned(4096)));
static unsigned long sink = 12345;

static long cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 * MSEC + now.tv_nsec;
}

static inline __attribute__((always_inline)) unsigned long churn(unsigned long x)
{
	return ~0UL / (~0UL / (~0UL / (~0UL / (x | 3) | 5) | 7) | 9); /* the planted line */
}

static APART void heavy(long steps)
{
	unsigned long x = sink;

	while (steps--)
		x = churn(x);
	sink = x;
}

static APART void middling(long steps)
{
	while (steps--)
		sink = ~0UL / (sink | 3);
}

static APART void light(long steps)
{
	while (steps--)
		sink = ~0UL / (sink | 5);
}

/* Returns the time that it has taken, which is a little more than @ns. */
static inline __attribute__((always_inline)) long spin(void (*work)(long), long ns)
{
	long start = cpu_time(), now;

	do {
		work(STEPS);
		now = cpu_time();
	} while (now - start < ns);
	return now - start;
}

static inline __attribute__((always_inline)) void touch(char *at, size_t pages)
{
	for (; pages--; at += PAGE)
		__atomic_store_n(at, 1, __ATOMIC_RELAXED);
}

static APART void fault_often(char *at, size_t pages)
{
	touch(at, pages);
}

static APART void fault_seldom(char *at, size_t pages)
{
	touch(at, pages);
}

static char *map(size_t pages, int fd)
{
	return (char *)mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
}

static void split(long rounds)
{
	char *pages = map(400, -1);
	long times[3] = {};

	while (rounds--) {
		times[0] += spin(heavy, 30 * MSEC);
		fault_often(pages, 300);
		times[1] += spin(middling, 15 * MSEC);
		fault_seldom(pages + 300 * PAGE, 100);
		times[2] += spin(light, 5 * MSEC);
		madvise(pages, 400 * PAGE, MADV_DONTNEED);
	}
	printf("%ld %ld %ld\n", times[0], times[1], times[2]);
}

static void storm(long ns)
{
	char *pages = map(512, -1);

	for (long end = cpu_time() + ns; cpu_time() < end;) {
		fault_often(pages, 512);
		madvise(pages, 512 * PAGE, MADV_DONTNEED);
	}
}

static APART void *use_stack(void *pages)
{
	fault_often((char *)__builtin_alloca((size_t)pages * PAGE), (size_t)pages);
	__asm__ volatile("" : : : "memory");
	return NULL;
}

static void data(void)
{
	char *large = map(2048, -1), *small = map(512, -1);
	FILE *file = fopen("mapped.bin", "w+");
	pthread_t thread;

	if (!file || ftruncate(fileno(file), 256 * PAGE))
		exit(1);
	fault_often(table, 1024);
	fault_seldom(large, 2048);
	fault_often(small, 512);
	fault_often(map(256, fileno(file)), 256);
	fclose(file);
	use_stack((void *)128);
	pthread_create(&thread, NULL, use_stack, (void *)64);
	pthread_join(thread, NULL);
}

static APART void first_caller(void)
{
	spin(heavy, 300 * MSEC);
}

static APART void second_caller(void)
{
	spin(heavy, 100 * MSEC);
}

static APART void recur(int depth)
{
	if (depth)
		recur(depth - 1);
	else
		spin(middling, 200 * MSEC);
	sink++;
}

static APART void on_signal(int number)
{
	spin(light, 200 * MSEC + number);
}

static APART void calls(void)
{
	first_caller();
	second_caller();
	recur(40);
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	sink++;
}

static void load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	if (!library)
		exit(1);
	spin((void (*)(long))dlsym(library, "work"), 200 * MSEC);
	dlclose(library);
}

/* It counts its argument down. */
static void jit(void)
{
#ifdef __aarch64__
	static const char loop[] = "\x00\x04\x00\xf1\xe1\xff\xff\x54\xc0\x03\x5f\xd6";
#else
	static const char loop[] = "\x48\xff\xcf\x75\xfb\xc3";
#endif
	static const char * const names[] = { "first one;\033[2J,\"<b>", "=second" };
	char *code = (char *)mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
				  -1, 0);
	char path[32];
	FILE *file;

	memcpy(code, loop, sizeof(loop));
	__builtin___clear_cache(code, code + sizeof(loop));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	spin((void (*)(long))code, 300 * MSEC);
	file = fopen(path, "w");
	for (int i = 0; file && i < 2; i++) {
		fprintf(file, "not a line\n%lx %x %s\r\n", (unsigned long)code, 64, names[i]);
		fflush(file);
		spin((void (*)(long))code, 400 * MSEC);
	}
	if (file)
		fclose(file);
	puts(path);
}

static APART void read_clock(long steps)
{
	struct timespec now;

	while (steps--)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

#ifdef __cplusplus
}

using namespace shop;
#endif

int main(int argc, char **argv)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (char **step = argv + 1; step < argv + argc; step++) {
		if (!strcmp(*step, "split"))
			split(strtol(*++step, NULL, 10));
		else if (!strcmp(*step, "data"))
			data();
		else if (!strcmp(*step, "calls"))
			calls();
		else if (!strcmp(*step, "spin"))
			spin(heavy, strtol(*++step, NULL, 10) * MSEC);
		else if (!strcmp(*step, "storm"))
			storm(strtol(*++step, NULL, 10) * MSEC);
		else if (!strcmp(*step, "load"))
			load(*++step);
		else if (!strcmp(*step, "jit"))
			jit();
		else if (!strcmp(*step, "clock"))
			spin(read_clock, 200 * MSEC);
		else if (strcmp(*step, "run") != 0 || system(*++step))
			return 1;
	}
	return 0;
}
