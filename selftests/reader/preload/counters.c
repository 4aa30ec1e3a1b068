// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded, this stands in for perf_event_open(), so that a live run needs neither
 * privilege nor counters. lib/counters.sh sets it up, in the folder $COUNTERS:
 *
 *   rates    lines of "TYPE CONFIG PER_SECOND"; any other event counts zero
 *   opened   gets a line for each event that is opened
 *   details  gets a line for each too, with its group and all its other settings
 *   targets  and one with whom it counts: "TYPE cpu|cgroup|task|family PID", where a family inherits
 *   calls    if it exists, gets a line for each filter that is set, and one in place of each sync()
 *   mounts   if it exists, it is the table of mounts
 *   paranoid if it exists, only tasks may be counted, and only in user mode
 *   ceiling  if it exists, no counter gets past 2^48
 *   absent   lines of "TYPE CONFIG ERRNO" for events that the kernel refuses
 *   width    if it exists, a group with more members than its number is refused
 *   free     once it exists, a group with more members than its number stops running
 *   half     if it exists, counters run for half of their time
 *   reads    if it exists, gets a line for each reading: its CPU, and "reader" or "thread"
 *   still    if it exists, time stands still, but for one second for each workload
 *   slow     with that, each reading after a workload's end takes 10 ms, and no thread starts
 *   slept    once it exists, the machine has slept, and older counters hold garbage
 *   precise  if it exists, an event is refused if its precise_ip is above that number
 *   rings    if it exists, ring buffers can be mapped; they stay empty
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <mntent.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/util.h"

#define REAL(function)	((typeof(function) *)dlsym(RTLD_NEXT, #function))
#define MAX_FDS		1024
#define SLOTS		0x400
#define SLEEP_SECONDS	100
#define CEILING		(UINT64_C(1) << 48)
#define GARBAGE		(UINT64_C(1) << 47)

static struct counter {
	bool open, grouped, before_sleep;
	int cpu;
	int next;		/* member of its group, or 0 */
	unsigned long long config;
	u64 per_second;
	u64 enabled_at, disabled_at;
	u64 running;		/* at the last reading */
} counters[MAX_FDS];

static int folder = -1;
static bool still;
static u64 still_time = NSEC_PER_SEC;

static void __attribute__((constructor)) set_up(void)
{
	folder = open(getenv("COUNTERS") ?: "", O_PATH | O_CLOEXEC);
	/* Out of the way of the descriptors that a test closes or redirects. */
	if (folder < 0 || dup3(folder, 50, O_CLOEXEC) < 0 || REAL(close)(folder))
		abort();
	folder = 50;
	still = !faccessat(folder, "still", F_OK, 0);
	unsetenv("LD_PRELOAD");
}

static bool has_slept(void)
{
	return folder >= 0 && !faccessat(folder, "slept", F_OK, 0);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	int err = (int)REAL(syscall)(SYS_clock_gettime, clock_id, tp);

	if (still && (clock_id == CLOCK_MONOTONIC || clock_id == CLOCK_BOOTTIME))
		*tp = to_timespec(still_time);
	if (clock_id == CLOCK_BOOTTIME && has_slept())
		tp->tv_sec += SLEEP_SECONDS;
	return err;
}

pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage)
{
	pid_t ended = REAL(wait4)(pid, stat_loc, options, usage);

	if (ended > 0)
		still_time += NSEC_PER_SEC;
	return ended;
}

/* There is one clock, so a slow reading in one thread would hold up those of the others. */
int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
		   void *arg)
{
	bool slow = folder >= 0 && !faccessat(folder, "slow", F_OK, 0);

	return slow ? EAGAIN : REAL(pthread_create)(newthread, attr, start_routine, arg);
}

static u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The number after the event's type and config in the file @name, or 0. */
static u64 look_up(const char *name, const struct perf_event_attr *attr)
{
	FILE *file = fdopen(openat(folder, name, O_RDONLY | O_CLOEXEC), "r");
	char line[128], *at;
	u64 found = 0;

	while (file && fgets(line, sizeof(line), file))
		if (strtoul(line, &at, 0) == attr->type && strtoull(at, &at, 0) == attr->config)
			found = strtoull(at, NULL, 0);
	if (file)
		fclose(file);
	return found;
}

/* The number in the file @name, or INT_MAX. */
static long limit_in(const char *name)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	char text[16] = "";

	if (fd < 0 || REAL(read)(fd, text, sizeof(text) - 1) < 0 || REAL(close)(fd))
		return INT_MAX;
	return strtol(text, NULL, 10);
}

/* Whether the group, with that many more @members, is above the number in the file @limit. */
static bool is_too_wide(int leader, int members, const char *limit)
{
	if (leader < 0)
		return false;
	for (int member = leader; member; member = counters[member].next)
		members++;
	/* The events under "slots" take no counters. */
	return counters[leader].config != SLOTS && members > limit_in(limit);
}

/* "CPU TYPE CONFIG CONFIG1 LEADER PINNED MODES", where a leader is named by its config. */
static void add_details(const struct perf_event_attr *attr, int cpu, int leader)
{
	int fd = openat(folder, "details", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	dprintf(fd, "%d %u 0x%llx 0x%llx 0x%llx %d %s%s\n", cpu, attr->type, attr->config,
		attr->config1, leader < 0 ? attr->config : counters[leader].config, attr->pinned,
		attr->exclude_user ? "" : "u", attr->exclude_kernel ? "" : "k");
	REAL(close)(fd);
}

static void add_target(const struct perf_event_attr *attr, int pid, long flags)
{
	int fd = openat(folder, "targets", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	const char *task = attr->inherit ? "family" : "task";

	dprintf(fd, "%u %s %d\n", attr->type,
		flags & PERF_FLAG_PID_CGROUP ? "cgroup" : pid < 0 ? "cpu" : task, pid);
	REAL(close)(fd);
}

static void add_call(const char *call, const char *argument)
{
	int fd = openat(folder, "calls", O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return;
	dprintf(fd, "%s(%s)\n", call, argument);
	REAL(close)(fd);
}

void sync(void)
{
	if (faccessat(folder, "calls", F_OK, 0))
		REAL(sync)();
	add_call("sync", "");
}

FILE *setmntent(const char *file, const char *mode)
{
	int fd = openat(folder, "mounts", O_RDONLY | O_CLOEXEC);

	return fd < 0 ? REAL(setmntent)(file, mode) : fdopen(fd, mode);
}

static bool is_denied(const struct perf_event_attr *attr, int pid, long flags)
{
	return !faccessat(folder, "paranoid", F_OK, 0) &&
	       (pid < 0 || flags & PERF_FLAG_PID_CGROUP || !attr->exclude_kernel);
}

static long open_counter(const struct perf_event_attr *attr, int pid, int cpu, int leader,
			 long flags)
{
	u64 per_second = look_up("rates", attr), refusal = look_up("absent", attr);
	int fd;

	if (attr->precise_ip > limit_in("precise"))
		refusal = EOPNOTSUPP;
	if (is_denied(attr, pid, flags))
		refusal = EACCES;
	if (refusal || is_too_wide(leader, 1, "width")) {
		errno = (int)refusal ?: EINVAL;
		return -1;
	}
	fd = openat(folder, "opened", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (fd < 0)
		return -1;
	add_details(attr, cpu, leader);
	add_target(attr, pid, flags);
	dprintf(fd, "type=%u config=%#" PRIx64 " cpu=%d exclude_host=%d exclude_guest=%d\n", attr->type,
		(u64)attr->config, cpu, attr->exclude_host, attr->exclude_guest);
	counters[fd] = (struct counter){
		.open = true,
		.cpu = cpu,
		.grouped = attr->read_format & PERF_FORMAT_GROUP,
		.before_sleep = !has_slept(),
		.per_second = per_second,
		.config = attr->config,
		.enabled_at = attr->enable_on_exec ? now_ns() : 0,
	};
	while (leader >= 0 && counters[leader].next)
		leader = counters[leader].next;
	if (leader >= 0)
		counters[leader].next = fd;
	return fd;
}

long syscall(long sysno, ...)
{
	long arg[6];
	va_list args;

	va_start(args, sysno);
	for (size_t i = 0; i < ARRAY_SIZE(arg); i++)
		arg[i] = va_arg(args, long);
	va_end(args);
	if (sysno == SYS_perf_event_open)
		return open_counter((struct perf_event_attr *)arg[0], (int)arg[1], (int)arg[2],
				    (int)arg[3], arg[4]);
	return REAL(syscall)(sysno, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}

static bool is_counter(int fd)
{
	return fd >= 0 && fd < MAX_FDS && counters[fd].open;
}

static u64 time_enabled(int fd)
{
	return (counters[fd].disabled_at ?: now_ns()) - counters[fd].enabled_at;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);
	if (!is_counter(fd))
		return REAL(ioctl)(fd, request, arg);
	if (request == PERF_EVENT_IOC_SET_FILTER) {
		add_call("filter", arg);
		return 0;
	}
	if (request == PERF_EVENT_IOC_ID) {
		*(u64 *)arg = fd;
		return 0;
	}
	if (request == PERF_EVENT_IOC_DISABLE) {
		counters[fd].disabled_at = now_ns();
		return 0;
	}
	counters[fd].enabled_at = now_ns() - (counters[fd].disabled_at ? time_enabled(fd) : 0);
	counters[fd].disabled_at = 0;
	return 0;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	if (is_counter(fd) && !faccessat(folder, "rings", F_OK, 0)) {
		flags |= MAP_ANONYMOUS;
		fd = -1;
	}
	return mmap64(addr, len, prot, flags, fd, offset);
}

int epoll_ctl(int epfd, int op, int fd, struct epoll_event *event)
{
	return is_counter(fd) ? 0 : REAL(epoll_ctl)(epfd, op, fd, event);
}

/* A ring is never ready. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
	for (nfds_t i = 0; i < nfds; i++)
		fds[i].fd = is_counter(fds[i].fd) ? -1 : fds[i].fd;
	return REAL(poll)(fds, nfds, timeout);
}

static void add_reading(int cpu)
{
	int fd = openat(folder, "reads", O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return;
	dprintf(fd, "%d %s\n", cpu, gettid() == getpid() ? "reader" : "thread");
	REAL(close)(fd);
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	u64 *data = buf, nr = 0;

	if (!is_counter(fd))
		return REAL(read)(fd, buf, nbytes);
	if (still_time > NSEC_PER_SEC && !faccessat(folder, "slow", F_OK, 0))
		still_time += 10 * NSEC_PER_MSEC;
	add_reading(counters[fd].cpu);
	data[1] = time_enabled(fd);
	if (!is_too_wide(fd, 0, "free"))
		counters[fd].running = data[1] / (faccessat(folder, "half", F_OK, 0) ? 1 : 2);
	data[2] = counters[fd].running;
	for (int member = fd; member; member = counters[member].next) {
		u64 count = (u128)data[2] * counters[member].per_second / NSEC_PER_SEC;

		if (count > CEILING && !faccessat(folder, "ceiling", F_OK, 0))
			count = CEILING;
		count += counters[member].before_sleep && has_slept() ? GARBAGE : 0;
		data[counters[fd].grouped ? 3 + nr++ : 0] = count;
		if (!counters[fd].grouped)
			break;
	}
	if (counters[fd].grouped)
		data[0] = nr;
	return (ssize_t)((3 + nr) * sizeof(*data));
}

int close(int fd)
{
	if (is_counter(fd))
		counters[fd].open = false;
	return REAL(close)(fd);
}
