/* SPDX-License-Identifier: GPL-2.0 */
/* The system call that opens an event. */
#ifndef PSTAT_SOURCE_PERF_ATTR_H
#define PSTAT_SOURCE_PERF_ATTR_H

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/descriptors.h"
#include "core/event.h"

#define READ_TIMES	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* The kernel has refused an event's filter, or has refused us any. It does not use these errnos itself. */
#define EFILTER		EBADMSG
#define ENOFILTERS	ENOKEY

/* What to count, and in which modes. */
static inline struct perf_event_attr attr_of_event(const struct encoding *encoding, unsigned int exclude)
{
	bool breakpoint = encoding->type == PERF_TYPE_BREAKPOINT;

	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = encoding->type,
		.config = breakpoint ? 0 : encoding->config[0],
		.bp_type = breakpoint ? (u32)encoding->config[0] : 0,
		.config1 = encoding->config[1],
		.config2 = encoding->config[2],
		.exclude_user = !!(exclude & EXCLUDE_USER),
		.exclude_kernel = !!(exclude & EXCLUDE_KERNEL),
		.exclude_hv = !!(exclude & EXCLUDE_HV),
		.exclude_host = !!(exclude & EXCLUDE_HOST),
		.exclude_guest = encoding->exclude_guest,
	};
}

/* One of PERF_COUNT_SW_*. */
static inline struct perf_event_attr attr_of_software(u64 config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = config,
	};
}

/* A descriptor, or a negative errno. */
static inline int attr_open(struct perf_event_attr *attr, int pid, int cpu, int leader,
			    unsigned long flags)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader,
			      flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* An event that counts nothing on thread @tid, and takes the least privilege that any can. */
static inline int attr_open_dummy(int tid)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_DUMMY);

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	return attr_open(&attr, tid, -1, -1, 0);
}

/* Whether a failure only means that the machine lacks the event, or that the CPU is offline. */
static inline bool attr_is_lacking(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -ENXIO || err == -EINVAL ||
	       err == -EOPNOTSUPP;
}

/*
 * The kernel has refused an event with @err. Change it to the next best way of counting the same,
 * and return whether there is one.
 */
static inline bool attr_fall_back(struct encoding *encoding, int err)
{
	/* Only from Linux 6.6 on does Arm's driver take a generic event that names its PMU. */
	if (err == -ENOENT && encoding->own_config) {
		encoding->type = encoding->own_type;
		encoding->config[0] = encoding->own_config;
		encoding->own_config = 0;
		return true;
	}
	if (err != -EOPNOTSUPP || !encoding->may_exclude_guest || encoding->exclude_guest)
		return false;
	encoding->exclude_guest = true;
	return true;
}

/* Give @fd the event's filter, if it has one. Returns @fd, or closes that and returns a negative errno. */
static inline int attr_filter(int fd, const struct encoding *encoding)
{
	int err;

	if (!encoding->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, encoding->filter))
		return fd;
	err = errno == EACCES || errno == EPERM ? -ENOFILTERS : -EFILTER;
	close(fd);
	return err;
}

static inline bool attr_is_denied(int err)
{
	return err == -EACCES || err == -EPERM;
}

#endif
