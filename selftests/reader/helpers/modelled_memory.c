// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: modelled_memory --calibrate [FLAG...]
 *        modelled_memory peak
 *
 * The reader's calibration on made-up CPUs and memory, or what peak_find() gives. Each thread has
 * a clock of its own, which only loops and sleeps advance, so the values are exact and take no
 * time. CPU N reads (N + 1) * 1000 MiB/s, and writes $WRITE_PERCENT (50) of that.
 *
 * $ALLOWED_CPUS and $ALLOWED_NODES are a cpuset, and $NO_BINDING refuses mbind(). Filling a buffer
 * takes $FILL_MS. Until $SLOW_UNTIL_MS, memory has half its speed. Threads get $CPU_PERCENT of the
 * time. CPU $STOPPED_CPU oversleeps, and $INTERRUPT_MS is when Ctrl-C comes.
 *
 * The file $TRACE gets a line for each CPU: its number, the node that its buffer is bound to, the
 * buffer's MiB, the seconds for which it went over it, and the second at which it stopped.
 */
#include <assert.h>
#include <linux/mempolicy.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "util/cpuset.h"
#include "peak/loops.h"
#include "peak/workers.h"

static struct cpu {
	int node;
	const char *bound, *buffer, *next;
	size_t size;
	u64 busy_ns, stopped;
} cpus[MAX_CPUS];

static __thread struct cpu *this_cpu;
static __thread u64 now;
static _Atomic u64 filled;	/* when the buffers were ready */

static long knob(const char *name, long usual)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : usual;
}

static void set_mask(unsigned long *mask, size_t bits, const char *name)
{
	struct cpuset set;

	assert(cpuset_parse(&set, getenv(name) ?: "0-1023"));
	memset(mask, 0, bits / 8);
	for (size_t i = 0; i < bits; i++)
		mask[i / LONG_BITS] |= (unsigned long)set.has[i] << i % LONG_BITS;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	*tp = to_timespec(clock_id == CLOCK_THREAD_CPUTIME_ID ?
			  this_cpu->busy_ns * knob("CPU_PERCENT", 100) / 100 : MAX(now, filled));
	return 0;
}

int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec *req, struct timespec *rem)
{
	assert(flags == TIMER_ABSTIME);
	now = MAX(now, req->tv_sec * NSEC_PER_SEC + req->tv_nsec);
	if (this_cpu && this_cpu - cpus == knob("STOPPED_CPU", -1))
		now += 60 * NSEC_PER_SEC;
	return 0;
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
	set_mask((unsigned long *)cpuset, cpusetsize * 8, "ALLOWED_CPUS");
	return 0;
}

int pthread_setaffinity_np(pthread_t th, size_t cpusetsize, const cpu_set_t *cpuset)
{
	assert(CPU_COUNT_S(cpusetsize, cpuset) == 1);
	for (this_cpu = cpus; !CPU_ISSET_S(this_cpu - cpus, cpusetsize, cpuset); )
		this_cpu++;
	return 0;
}

static long bind_memory(va_list args)
{
	const char *start = va_arg(args, char *);
	const unsigned long *mask;

	(void)va_arg(args, size_t);
	assert(va_arg(args, int) == MPOL_BIND && !this_cpu->buffer);
	if (knob("NO_BINDING", 0))
		return -1;
	mask = va_arg(args, unsigned long *);
	while (!(mask[this_cpu->node / LONG_BITS] >> this_cpu->node % LONG_BITS & 1))
		this_cpu->node++;
	this_cpu->bound = start;
	return 0;
}

long syscall(long sysno, ...)
{
	long result = 0;
	va_list args;

	va_start(args, sysno);
	if (sysno == SYS_mbind) {
		result = bind_memory(args);
	} else {
		assert(sysno == SYS_get_mempolicy && !va_arg(args, int *));
		set_mask(va_arg(args, unsigned long *), NODE_MASK_BITS, "ALLOWED_NODES");
	}
	va_end(args);
	return result;
}

/* No byte may come round again before all of the buffer has, or a cache could serve it. */
static void advance(const char *start, size_t len, long percent)
{
	double mib_per_s = (this_cpu - cpus + 1) * 1000.0 * percent / 100;
	u64 ns = lround((double)(len >> 20) / mib_per_s * NSEC_PER_SEC);

	assert(start == this_cpu->next && start + len <= this_cpu->buffer + this_cpu->size);
	this_cpu->next = this_cpu->buffer + (start + len - this_cpu->buffer) % this_cpu->size;
	if (now < knob("SLOW_UNTIL_MS", 0) * NSEC_PER_MSEC)
		ns *= 2;
	if (now > knob("INTERRUPT_MS", INT32_MAX) * NSEC_PER_MSEC)
		raise(SIGINT);
	now += ns;
	this_cpu->busy_ns += ns;
	this_cpu->stopped = now;
}

static u64 model_read(const void *start, size_t len)
{
	advance(start, len, 100);
	return 0;
}

static void model_write(void *start, size_t len, u64 word)
{
	assert(word);
	if (this_cpu->buffer) {
		advance(start, len, knob("WRITE_PERCENT", 50));
		return;
	}
	this_cpu->buffer = start;
	this_cpu->next = start;
	this_cpu->size = len;
	filled = knob("FILL_MS", 0) * NSEC_PER_MSEC;
}

/* With this here, the linker leaves the reader's own out. */
const struct mem_loop *mem_loop_best(void)
{
	static const struct mem_loop model = { "a model", NULL, model_read, model_write };

	return &model;
}

static int print_peak(void)
{
	struct reason why;
	struct peak peak;

	if (peak_find(&peak, &why)) {
		puts(why.text);
		return EXIT_FAILURE;
	}
	printf("%s %.0f", peak.basis == PEAK_CALIBRATED ? "calibrated" :
	       peak.basis == PEAK_DIMMS ? "dimms" : "other", peak.mib_per_s);
	for (int node = 0; node < MAX_NODES; node++)
		if (peak.of_node[node])
			printf(" %d:%.0f", node, peak.of_node[node]);
	puts("");
	return EXIT_SUCCESS;
}

static void write_trace(const char *path)
{
	FILE *file = fopen(path, "w");

	assert(file);
	for (const struct cpu *cpu = cpus; cpu < cpus + MAX_CPUS; cpu++)
		if (cpu->buffer)
			fprintf(file, "%td %d %zu %.1f %.1f\n", cpu - cpus,
				cpu->bound == cpu->buffer ? cpu->node : -1, cpu->size >> 20,
				cpu->busy_ns / 1e9, cpu->stopped / 1e9);
	fclose(file);
}

int main(int argc, char **argv)
{
	int status;

	if (argc == 2 && !strcmp(argv[1], "peak"))
		return print_peak();
	status = cmd_main(argc, argv);
	write_trace(getenv("TRACE") ?: "/dev/null");
	return status;
}
