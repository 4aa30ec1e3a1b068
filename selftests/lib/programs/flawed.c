// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: flawed FUNCTION flawed|mended [MS]
 *
 * Call a function that has one flaw for MS, and then do a fifth as much honest work. Its mended twin
 * gets through the same number of rounds in no time, which leaves the honest work. Files go to the
 * current folder. Beside all that, a pool of threads is idle.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define apart		__attribute__((noinline))
#define PAGE		4096
#define SIDE		2048
#define NR_THREADS	4
#define NR_IDLE		8
#define MENDED_ROUNDS	2

static bool mended;
static double end;
static volatile unsigned long sink;
static int matrix[SIDE][SIDE];
static char text[4 * PAGE];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static inline __attribute__((always_inline)) void compute(int steps)
{
	unsigned long value = sink;

	while (steps--)
		value = value * 6364136223846793005UL + 1;
	sink = value;
}

static apart void honest_work(void)
{
	compute(100001);
}

static apart void hot_loop(void)
{
	compute(mended ? 10 : 1000000);
}

static apart void bad_stride(void)
{
	unsigned long sum = 0;

	for (int i = 0; i < SIDE; i++)
		for (int j = 0; j < SIDE; j++)
			sum += mended ? matrix[i][j] : matrix[j][i]; /* the stride */
	sink = sum;
}

static apart void measure_again(void)
{
	const char *volatile same = text;
	size_t len = strlen(same);

	for (size_t i = 0; i < (mended ? len : strlen(same)); i++)
		sink += text[i];
}

static apart void fresh_memory(void)
{
	static char *memory;
	size_t size = 256 * PAGE;

	if (!memory || !mended)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t at = 0; at < size; at += PAGE)
		memory[at] = 1; /* the fault */
	if (!mended)
		munmap(memory, size);
}

static int scratch(void)
{
	static int fd;

	fd = fd ?: open(".", O_TMPFILE | O_RDWR, 0600);
	if (fd < 0)
		exit(1);
	return fd;
}

static apart void tiny_writes(void)
{
	for (int at = 0; at < PAGE; at += mended ? PAGE : 1)
		sink += pwrite(scratch(), text, mended ? PAGE : 1, at);
}

static apart void sync_each(void)
{
	sink += write(scratch(), text, PAGE);
	if (!mended)
		sink += fsync(scratch()); /* the sync */
}

static apart void nap(void)
{
	if (!mended)
		sink += usleep(10000);
}

static apart void await_silence(void)
{
	sink += poll(NULL, 0, mended ? 0 : 20);
}

static apart void long_hold(void)
{
	if (mended)
		compute(200000);
	pthread_mutex_lock(&mutex); /* the lock */
	compute(mended ? 1 : 200000);
	pthread_mutex_unlock(&mutex);
}

static apart void brief_holds(void)
{
	for (int i = 0; i < (mended ? 1 : 1000); i++) {
		pthread_mutex_lock(&mutex);
		sink++;
		pthread_mutex_unlock(&mutex);
	}
}

static apart void one_writer(void)
{
	static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

	sink += (mended ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&lock);
	compute(200002);
	pthread_rwlock_unlock(&lock);
}

static apart void lock_folder(void)
{
	int fd = open(".", O_RDONLY);

	sink += flock(fd, mended ? LOCK_SH : LOCK_EX);
	compute(400000);
	close(fd);
}

static apart void share_a_cpu(void)
{
	compute(mended ? 11 : 1000001);
}

#define FLAW(function, nr_threads)	{ #function, function, nr_threads }

static const struct flaw {
	const char *name;
	void (*round)(void);
	int nr_threads;
} flaws[] = {
	FLAW(hot_loop, 1), FLAW(bad_stride, 1), FLAW(measure_again, 1), FLAW(fresh_memory, 1), FLAW(tiny_writes, 1),
	FLAW(sync_each, 1), FLAW(nap, 1), FLAW(await_silence, 1), FLAW(long_hold, NR_THREADS),
	FLAW(brief_holds, NR_THREADS), FLAW(one_writer, NR_THREADS), FLAW(lock_folder, NR_THREADS),
	FLAW(share_a_cpu, NR_THREADS), {}
};

static void *repeat(void *arg)
{
	const struct flaw *flaw = arg;

	for (int i = 0; mended ? i < MENDED_ROUNDS : now() < end; i++)
		flaw->round();
	return NULL;
}

static void *idle(void *arg)
{
	static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t work = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&guard);
	while (!arg)
		pthread_cond_wait(&work, &guard);
	return NULL;
}

static void stay_on_this_cpu(void)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(sched_getcpu(), &set);
	sched_setaffinity(0, sizeof(set), &set);
}

int main(int argc, char **argv)
{
	double ms = argc > 3 ? strtod(argv[3], NULL) : 400;
	const struct flaw *flaw = flaws;
	pthread_t threads[NR_IDLE];

	while (argc > 2 && flaw->name && strcmp(flaw->name, argv[1]))
		flaw++;
	if (argc < 3 || !flaw->name)
		return 2;
	mended = !strcmp(argv[2], "mended");
	memset(text, 'a', sizeof(text) - 1);
	if (flaw->round == bad_stride)
		memset(matrix, 1, sizeof(matrix));
	if (flaw->round == share_a_cpu && !mended)
		stay_on_this_cpu();
	for (int i = 0; i < NR_IDLE; i++)
		pthread_create(&threads[i], NULL, idle, NULL);
	end = now() + ms;
	for (int i = 1; i < flaw->nr_threads; i++)
		pthread_create(&threads[i], NULL, repeat, (void *)flaw);
	repeat((void *)flaw);
	for (int i = 1; i < flaw->nr_threads; i++)
		pthread_join(threads[i], NULL);
	for (end = now() + ms / 5; now() < end;)
		honest_work();
	return 0;
}
